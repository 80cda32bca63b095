"""Run a notebook in JupyterLab, and save each explorer at the start and at its sliders' ends."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from lab_driver import chromium, jupyterlab, open_notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    arguments = parser.parse_args()
    stem = arguments.notebook.stem + ("_dark" if arguments.dark else "")
    with tempfile.TemporaryDirectory() as copy:
        shutil.copy(arguments.notebook, copy)
        with (
            jupyterlab(copy, arguments.dark) as url,
            chromium() as browser,
            open_notebook(browser, url(arguments.notebook.name)) as notebook,
        ):
            notebook.run_all()
            for number, explorer in enumerate(notebook.explorers(), 1):
                for name, end in (("start", None), ("low", 0), ("high", 1)):
                    for index in range(0 if end is None else explorer.sliders.count()):
                        explorer.drag(index, end, steps=2)
                    explorer.settle()
                    path = arguments.folder / f"{stem}_{number}_{name}.png"
                    explorer.root.screenshot(path=path)
                    print(path)
            if errors := notebook.errors():
                sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
