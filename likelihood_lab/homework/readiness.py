"""The student's own check of a notebook before handing it in."""

from collections import Counter
from pathlib import Path

from .execution import failed_checks, problems, run_cells
from .limits import Limits
from .notebook import ID_CELL, parse
from .sandbox import Unconfined


def find_problems(path: Path, limits: Limits) -> list[str]:
    """Run the saved notebook from the top in a new process, and list what would cost points."""
    try:
        notebook = parse(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} cannot be read: {error}.") from None
    answers = [cell for cell in notebook.cells if cell.is_answer]
    if not answers:
        raise ValueError(f"{path} is not a homework notebook: it has no answer cells.")
    copies = Counter(cell.name for cell in answers)
    found = []
    if ID_CELL in {*copies, *notebook.blanks} and not notebook.typed_id:
        found.append('STUDENT_ID is empty. Put your id between the quotes of STUDENT_ID = "".')
    found += [
        f"Answer cell {name} has been deleted. Copy it back from a fresh copy of the assignment."
        for name in notebook.blanks
        if name not in copies
    ]
    found += [
        f"Answer cell {name} appears {n} times. Keep one." for name, n in copies.items() if n > 1
    ]
    untouched = [
        cell.name
        for cell in answers
        if cell.name != ID_CELL and (cell.is_blank or notebook.blanks.get(cell.name) == cell.digest)
    ]
    if untouched:
        found.append(f"Not yet answered: {', '.join(untouched)}.")
    results = run_cells(Unconfined(path.resolve().parent), notebook.cells, limits)
    return found + problems(notebook.cells, results) + failed_checks(notebook.cells, results)
