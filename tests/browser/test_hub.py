"""A week of class on a real hub: two students follow a link, work, and pull an update."""

import os
import shutil
from contextlib import ExitStack

import nbformat
import psutil
import pytest
from hub_driver import NoProxy, jupyterhub
from lab_driver import LAPTOP, PATIENCE, Notebook
from playwright.sync_api import expect

from likelihood_lab.classroom import course
from likelihood_lab.classroom.links import hub_link
from likelihood_lab.classroom.publishing import publish

STUDENTS = ["student1", "student2"]
LECTURE, CORRECTED = "01_likelihood.ipynb", "01_likelihood_v2.ipynb"


@pytest.fixture(scope="module")
def hub(browser):
    with ExitStack() as stack:
        try:
            yield stack.enter_context(jupyterhub(STUDENTS))
        except NoProxy as reason:
            if os.environ.get("LIKELIHOOD_LAB_REQUIRE_BROWSER") == "1":
                raise
            pytest.skip(str(reason))


def log_in(browser, url, name, password):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(1000 * PATIENCE)
    page.goto(url)
    page.fill("#username_input", name)
    page.fill("#password_input", password)
    page.click("#login_submit")
    return page


def opened(page, name):
    page.wait_for_function(
        "name => window.jupyterapp?.shell.currentWidget?.context?.path.endsWith(name)", arg=name
    )
    return Notebook(page)


def test_a_name_that_is_not_listed_is_turned_away(browser, hub):
    page = log_in(browser, hub.url, "visitor", hub.password)
    expect(page.locator("body")).to_contain_text("Invalid username or password")
    page.close()


def test_a_week_of_class(browser, hub, tmp_path, monkeypatch):
    originals = shutil.copytree(course.NOTEBOOKS, tmp_path / "originals")
    monkeypatch.setattr(course, "NOTEBOOKS", originals)
    repository = tmp_path / "class"
    publish(repository, ["01"])
    link = hub_link(hub.url, repository.as_uri(), "main", LECTURE)
    pages = {name: log_in(browser, link, name, hub.password) for name in STUDENTS}

    for name, page in pages.items():
        notebook = opened(page, LECTURE)
        notebook.run_all()
        assert notebook.errors() == []
        explorer = notebook.explorers()[0]
        explorer.settle()
        picture, numbers = explorer.pixels(), explorer.readout.inner_text()
        explorer.drag(0, 0.15 if explorer.position(0) > 0.5 else 0.85)
        explorer.settle()
        assert explorer.pixels() != picture
        assert explorer.readout.inner_text() != numbers

        page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
        notebook.command("notebook:enter-edit-mode")
        expect(page.locator(".jp-Cell.jp-mod-active .cm-content")).to_be_focused()
        page.keyboard.insert_text(f"A note by {name}. ")
        notebook.command("docmanager:save")

    kernels = [
        p for p in psutil.Process(hub.pid).children(True) if "ipykernel_launcher" in p.cmdline()
    ]
    assert [kernel.environ()["OPENBLAS_NUM_THREADS"] for kernel in kernels] == ["1", "1"]
    assert len(list(hub.folder.glob("*/.run/kernel-*-ipc-1"))) == 2
    assert pages["student1"].request.get(f"{hub.url}/user/student2/api/contents").status == 403

    # The instructor corrects the very cell that both students have edited.
    lecture = nbformat.read(originals / LECTURE, 4)
    lecture.cells[0].source = "A correction. " + lecture.cells[0].source
    nbformat.write(lecture, originals / LECTURE)
    publish(repository)

    for name, page in pages.items():
        folder = hub.folder / name / "class/notebooks"
        work = (folder / LECTURE).read_text()
        assert [student for student in STUDENTS if f"A note by {student}" in work] == [name]
        page.goto(hub_link(hub.url, repository.as_uri(), "main", CORRECTED))
        opened(page, CORRECTED)
        expect(page.locator(".jp-Notebook:visible")).to_contain_text("A correction.")
        assert (folder / LECTURE).read_text() == work
        page.close()
