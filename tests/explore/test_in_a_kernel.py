"""Explorers and figures in a real kernel: what is saved, and what is released."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from documented import write_notebook
from nbclient import NotebookClient

from likelihood_lab.pages.sockets import own_sockets

ROOT = Path(__file__).parents[2]
REFRESH = ROOT / "tools" / "refresh_notebooks.py"
COUNT = "from ipywidgets.widgets.widget import _instances as open_widgets; len(open_widgets)"


def python(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_refreshed_notebook_is_stable_and_shows_each_picture_once(tmp_path):
    path = write_notebook(
        tmp_path / "example.ipynb",
        "from likelihood_lab.plots import new_axes, new_figure\nnew_axes(alt='Result')",
        "ax = new_axes(alt='Kept')\nlines = ax.plot([1, 2])",
        "figure = new_figure(alt='Two')\nfigure.subplots(1, 2)\nfigure",
        "import sys\nassert not {'matplotlib.pyplot', 'scipy.stats'} & set(sys.modules)",
    )
    python(REFRESH, path, folder=tmp_path)
    saved = path.read_bytes()
    python(REFRESH, path, folder=tmp_path)
    assert path.read_bytes() == saved
    cells = nbformat.read(path, 4).cells
    assert [[set(output.data) for output in cell.outputs] for cell in cells[1:5]] == 4 * [
        [{"image/png", "text/plain"}]
    ]
    assert cells[0].metadata.slideshow.slide_type == "slide"
    assert b"jupyter.widget" not in saved
    shutil.copy(ROOT / "conftest.py", tmp_path)
    python("-m", "pytest", "--nbval", path, folder=tmp_path)


def test_running_a_cell_again_releases_its_explorer_and_no_other(tmp_path):
    again = ["WaitingTimes(n=3)", "kept = WaitingTimes(n=4)\nkept", "kept", COUNT]
    use = "kept.controls['n'].value = 9\nkept.sentence"
    notebook = nbformat.read(write_notebook(tmp_path / "a.ipynb", *3 * again, "kept", use), 4)
    NotebookClient(notebook, config=own_sockets()).execute()
    results = [cell.outputs[0].data["text/plain"] for cell in notebook.cells[1:]]
    first, second, third = (int(result) for result in results if result.isdigit())
    assert first == second == third
    assert "n = 9" in results[-1]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is asked to")
def test_the_memory_that_a_picture_was_painted_in_is_given_back(tmp_path):
    start = "from likelihood_lab.plots import new_figure\nimport psutil\nnew_figure(9, 9)"
    paint, weigh = "new_figure(1000, 1000)", "psutil.Process().memory_info().rss"  # 16 MB
    path = write_notebook(tmp_path / "a.ipynb", start, weigh, paint, paint, weigh)
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, config=own_sockets()).execute()
    before, after = (int(notebook.cells[i].outputs[0].data["text/plain"]) for i in (-4, -1))
    assert after - before < 4e6
