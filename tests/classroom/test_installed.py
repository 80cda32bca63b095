"""The course as a student gets it: installed outside the checkout, from a wheel or a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from contextlib import closing

import pytest
import requests
import websocket
import yaml
from hub_driver import wait_until
from lab_driver import _address

from likelihood_lab.classroom import course
from likelihood_lab.classroom.leaks import refuse_solutions
from likelihood_lab.classroom.repository import commit, git

OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
NOTEBOOKS = course.files_in(course.NOTEBOOKS)

# Makes the server write down whether Nagle's algorithm is off on a kernel's websocket.
WITNESS = """
import socket
from pathlib import Path
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

class Witness(ZMQChannelsWebsocketConnection):
    def connect(self):
        stream = self.websocket_handler.ws_connection.stream
        off = stream.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        Path("nagle off" if off else "nagle on").touch()
        return super().connect()

c.ServerApp.kernel_websocket_connection_class = Witness
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(source, folder):
    """A new environment that borrows this one's dependencies, but not its likelihood_lab."""
    venv.create(folder, symlinks=True)
    (next(folder.glob("lib/*/site-packages")) / "outer.pth").write_text(
        sysconfig.get_path("purelib")
    )
    python = folder / "bin/python"
    run(
        python,
        "-m",
        "pip",
        "install",
        *OFFLINE,
        "--no-compile",
        "--ignore-installed",
        source,
        cwd=folder,
    )
    found = run(python, "-c", "import likelihood_lab; print(likelihood_lab.__file__)", cwd=folder)
    assert found.startswith(str(folder))
    return folder / "bin/likelihood-lab"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """This working tree, solutions and all, as a repository of its own."""
    folder = tmp_path_factory.mktemp("checkout") / "source"
    shutil.copytree(
        course.ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "build")
    )
    commit(folder, course.files_in(folder), "Take a snapshot")
    (folder / "notebooks/.ipynb_checkpoints").mkdir()
    (folder / "notebooks/.ipynb_checkpoints/draft.ipynb").touch()
    return folder


@pytest.fixture(scope="module")
def wheel(checkout):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, checkout, cwd=checkout.parent)
    return next(checkout.parent.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, checkout, wheel):
    source = wheel if request.param == "wheel" else f"git+{checkout.as_uri()}"
    return install(source, checkout.parent / request.param)


def test_the_wheel_holds_the_course_and_no_solution(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    notebooks = {
        name.partition("course/notebooks/")[2] for name in names if name.endswith(".ipynb")
    }
    assert notebooks == {name for name in NOTEBOOKS if name.endswith(".ipynb")}
    assert all(name.startswith("likelihood_lab") for name in names)
    assert set(course.files_in(course.PACKAGE, "likelihood_lab/")) <= set(names)
    assert [name for name in names if "instructor" in name or "/." in name] == []
    for name in notebooks:
        refuse_solutions(NOTEBOOKS[name])


def test_start(installed, tmp_path):
    (tmp_path / "jupyter_server_config.py").write_text(WITNESS)
    environment = {key: value for key, value in os.environ.items() if "JUPYTER" not in key} | {
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "run"),
        "JUPYTERLAB_DIR": f"{sys.prefix}/share/jupyter/lab",
    }
    with (tmp_path / "log").open("w") as log:
        command = [installed, "start", "--no-browser", "--port", "0"]
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)
    try:
        url = _address(server, tmp_path)
        token = yaml.safe_load(next(tmp_path.glob("run/jpserver-*.json")).read_text())["token"]
        headers = {"Authorization": f"token {token}"}
        assert url.startswith("http://localhost:")
        assert requests.get(url + "api/contents").status_code == 403
        page_for_the_browser = next(tmp_path.glob("run/jpserver-*-open.html")).read_text()
        assert f"/lab/tree/00_start_here.ipynb?token={token}" in page_for_the_browser
        kernel = requests.post(url + "api/kernels", headers=headers).json()["id"]
        channels = f"ws{url.removeprefix('http')}api/kernels/{kernel}/channels"
        with closing(websocket.create_connection(channels, header=headers)):
            wait_until(lambda: any(tmp_path.glob("nagle *")), "the websocket")
        assert (tmp_path / "nagle off").exists()
    finally:
        server.terminate()
        server.wait()
    copied = course.files_in(tmp_path / "likelihood-course")
    assert list(copied) == list(NOTEBOOKS)
    assert all(path.read_bytes() == NOTEBOOKS[name].read_bytes() for name, path in copied.items())


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_the_student_repository_stands_alone(installed, tmp_path):
    (tmp_path / "class").mkdir()
    for name in ("README.md", "LICENSE"):  # never committed, so the installation cannot need them
        (tmp_path / "class" / name).write_text("the instructor's")
    run(installed, "publish", "class", "--through", "1", cwd=tmp_path)
    assert "instructor" not in git(tmp_path / "class", "log", "--all", "--name-only", "--format=")
    student = install(f"git+{(tmp_path / 'class').as_uri()}", tmp_path / "laptop")
    run(student, "copy", "mine", cwd=tmp_path)
    lectures = [path.name for path in sorted(tmp_path.glob("mine/*.ipynb"))]
    assert lectures == ["00_start_here.ipynb", "01_likelihood.ipynb"]
    code = "import likelihood_lab as ll; print(len(ll.datasets.load('horse_kicks')))"
    assert run(student.with_name("python"), "-c", code, cwd=tmp_path) == "200\n"
    code = "import likelihood_lab as ll; assert ll.Gamma().ready.densities"
    run(student.with_name("python"), "-c", code, cwd=tmp_path)


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_inside_a_clone_publish_sends_the_clone(installed, checkout, tmp_path, write):
    clone = shutil.copytree(checkout, tmp_path / "clone")
    write(clone / "notebooks/01_likelihood.ipynb", "edited since the installation")
    (clone / "likelihood_lab/ours.py").touch()
    assert str(clone) in run(installed, "publish", tmp_path / "class", "1", cwd=clone / "docs")
    assert "edited since" in git(tmp_path / "class", "show", "HEAD:notebooks/01_likelihood.ipynb")
    assert (tmp_path / "class/likelihood_lab/ours.py").exists()
    assert "site-packages" in run(installed, "publish", "../other", "1", cwd=tmp_path / "class")


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_an_installed_package_publishes_a_site(installed, tmp_path):
    run(installed, "publish", "class", "00", "--site", cwd=tmp_path)
    files = git(tmp_path / "class", "ls-files", "docs").split()
    wanted = ["00_start_here.html", "frames/00_start_here-1.js", "static/explorers.js"]
    assert {f"docs/{name}" for name in wanted} <= set(files)


def test_the_licence_is_in_the_repository_and_the_wheel(wheel):
    licence = (course.ROOT / "LICENSE").read_bytes()
    assert b"BSD 3-Clause" in licence and b"the likelihood_lab contributors" in licence
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = [name for name in archive.namelist() if name.endswith("/METADATA")]
        assert b"License-Expression: BSD-3-Clause" in archive.read(metadata)
        assert archive.read("likelihood_lab/LICENSE") == licence


def test_the_server_extension_imports_no_numpy():
    code = "import sys, likelihood_lab_server; print('numpy' in sys.modules)"
    assert run(sys.executable, "-c", code) == "False\n"
