"""Run notebooks and save them with their outputs, so that they read well before they are run.

Nothing that differs between runs is kept, so a second run changes nothing. A notebook that fails
is left as it was.
"""

import argparse
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from likelihood_lab.pages.sockets import own_sockets
from likelihood_lab_server import WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
SLIDE_LINES = 22  # about what fits on a slide
PICTURE_LINES = 13


def refresh(path: Path) -> bool:
    """Run one notebook and save it. Returns whether the file changed."""
    before = path.read_text(encoding="utf-8")
    notebook = nbformat.reads(before, as_version=4)
    NotebookClient(
        notebook,
        config=own_sockets(),
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(nbformat.from_dict(METADATA))
    notebook.nbformat_minor = 5
    for cell in notebook.cells:
        keep_stills(cell)
    name_cells(notebook.cells)
    mark_slides(notebook.cells)
    after = nbformat.writes(notebook) + "\n"
    if after != before:
        path.write_text(after, encoding="utf-8", newline="\n")
    return after != before


def keep_stills(cell: nbformat.NotebookNode) -> None:
    """A saved widget reopens as an error, so keep only its picture, with alt text for the site."""
    for key in ("execution", "mystnb"):
        cell.metadata.pop(key, None)
    for output in cell.get("outputs", []):
        output.get("data", {}).pop(WIDGET_VIEW, None)
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            cell.metadata["mystnb"] = {"image": {"alt": alt}}


def name_cells(cells: list) -> None:
    """Replace random ids. A cell keeps its id for good, because merges match cells by it."""
    taken = {cell.get("id") for cell in cells}
    free = (name for number in range(1, 10_000) if (name := f"cell-{number}") not in taken)
    for cell in cells:
        if not re.fullmatch(r"cell-\d+", cell.get("id", "")):
            cell["id"] = next(free)


def mark_slides(cells: list) -> None:
    """Start a slide at each heading, and continue below it whenever the slide is full."""
    used = 0
    for cell in cells:
        lines = sum(1 + len(line) // 90 for line in cell.source.splitlines())
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = output.get("text") or data.get("text/plain", "")
            lines += PICTURE_LINES if "image/png" in data else len(text.splitlines())
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            kind, used = "slide", lines
        elif used + lines > SLIDE_LINES:
            kind, used = "subslide", lines
        else:
            kind, used = "-", used + lines
        cell.metadata["slideshow"] = {"slide_type": kind}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: notebooks/*.ipynb")
    course = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    failed = False
    for path in parser.parse_args().notebooks or course:
        try:
            print(f"{path.name}: {'saved' if refresh(path) else 'unchanged'}")
        except CellExecutionError as error:
            print(f"{path.name}: failed\n{error}", file=sys.stderr)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
