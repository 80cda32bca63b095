"""Student ids, and the random numbers that follow from one."""

import hashlib
import os
import unicodedata

import numpy as np

# The grader sets this to the id of the submission's owner, whatever the notebook says.
OWNER_VARIABLE = "LIKELIHOOD_LAB_STUDENT_ID"


def normalize(student_id: object) -> str:
    """Return the id in lower case, without spaces or invisible characters."""
    text = unicodedata.normalize("NFKC", str(student_id)).casefold()
    return "".join(c for c in text if not c.isspace() and unicodedata.category(c) != "Cf")


def generator(student_id: object, purpose: str) -> np.random.RandomState:
    """Return the random numbers that belong to one student and one `purpose`.

    Letter case and spaces in the id make no difference. The result is a `RandomState` because
    NumPy keeps its streams fixed between versions, so a student's laptop and the grader draw the
    same data.
    """
    owner = normalize(os.environ.get(OWNER_VARIABLE, student_id))
    digest = hashlib.sha256(f"{owner}\n{purpose}".encode()).digest()
    return np.random.RandomState(np.frombuffer(digest, dtype="<u4"))


def greet(student_id: object) -> None:
    """Say whose data the notebook uses, or that the id is still to be filled in."""
    if normalize(student_id):
        print(f"This notebook uses the data of {normalize(student_id)}.")
    else:
        print("STUDENT_ID is empty, so these are practice data. Fill it in and run all cells.")
