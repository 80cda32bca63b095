"""Every notebook in a real JupyterLab: run it, move each explorer, and see it answer."""

import shutil
from pathlib import Path

import pytest
from lab_driver import jupyterlab, open_notebook

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for path in NOTEBOOKS:
        shutil.copy(path, folder)
    with jupyterlab(folder) as url:
        yield url


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_and_its_explorers_answer(browser, url, path):
    with open_notebook(browser, url(path.name)) as notebook:
        notebook.run_all()
        assert notebook.errors() == []
        explorers = notebook.explorers()
        assert explorers
        for explorer in explorers:
            explorer.settle()
            picture, numbers = explorer.pixels(), explorer.readout.inner_text()
            explorer.drag(0, 0.15 if explorer.position(0) > 0.5 else 0.85)
            explorer.settle()
            assert explorer.pixels() != picture
            assert explorer.readout.inner_text() != numbers

            picture = explorer.pixels()
            key = "ArrowLeft" if explorer.position(0) > 0.5 else "ArrowRight"
            for _ in range(5):
                explorer.handle(0).press(key)
            explorer.settle()
            assert explorer.pixels() != picture
        assert notebook.errors() == []
