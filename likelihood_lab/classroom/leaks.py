"""The last check before a notebook goes into a repository's history for good."""

import hashlib
import re
from pathlib import Path

from likelihood_lab.classroom.editions import read_cells

MARKER = re.compile(r"\b(BEGIN|END) +(SOLUTION|HIDDEN +TESTS?|MARK +SCHEME)\b")


def refuse_solutions(notebook: Path) -> None:
    """Pass only lectures, and homework whose answer cells are still as they were released."""
    for position, cell in enumerate(read_cells(notebook), start=1):
        if reason := _reason(cell):
            raise ValueError(
                f"Nothing was written: cell {position} of {notebook} {reason}. Students get only "
                "the untouched copies that `likelihood-lab homework release` writes."
            )


def _reason(cell: dict) -> str | None:
    if marker := MARKER.search("".join(cell["source"])):
        return f"holds {marker[0]!r}"
    grading = cell.get("metadata", {}).get("nbgrader", {})
    if grading.get("solution") and grading.get("checksum") != _checksum(cell):
        return "is an answer cell that has been filled in, or was never released"
    return None


def _checksum(cell: dict) -> str:
    """The digest that nbgrader stores in a released answer cell; nbgrader may not be installed."""
    grading = cell["metadata"]["nbgrader"]
    graded = bool(grading.get("grade"))
    parts = [
        "".join(cell["source"]),
        cell["cell_type"],
        graded,
        True,
        False,
        grading.get("grade_id"),
    ]
    if graded:
        parts.append(float(grading.get("points", 0)))
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()
