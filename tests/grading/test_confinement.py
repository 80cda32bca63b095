"""What a notebook can reach, tried with files and a loopback server made here."""

import os
import socket
from contextlib import closing

import pytest
from homework.placeholders import (
    AUTOMATIC,
    FULL,
    needs_sandbox,
    run,
    save,
    solved,
    table,
)

from likelihood_lab.grading.running.sandbox import PACKAGE, Sandbox
from likelihood_lab.homework.execution import run_cells
from likelihood_lab.homework.limits import Limits
from likelihood_lab.homework.notebook import Cell
from likelihood_lab.homework.session import Unconfined

LIMITS = Limits(seconds=20, megabytes=300)
PRIVATE_FILE = PACKAGE / "grading/authoring/template.py"  # stands for a secret among the libraries


def execute(place, *sources, limits=LIMITS):
    return run_cells(place, [Cell("code", source) for source in sources], limits)


@pytest.fixture(scope="module")
def sandbox():
    with pytest.MonkeyPatch.context() as patch, closing(Sandbox(LIMITS, [PRIVATE_FILE])) as place:
        patch.setenv("GRADER_SETTING", "private")
        yield place


@needs_sandbox
def test_a_notebook_reaches_no_file_server_or_variable_of_the_grader(sandbox, tmp_path):
    (tmp_path / "gradebook.csv").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(tmp_path / 'gradebook.csv')!r}).read()",
            f"open({str(tmp_path / 'gradebook.csv')!r}, 'a').close()",
            f"open({__file__!r}).read()",
            f"open({str(PRIVATE_FILE)!r}).read()[0]",
            f"import socket; socket.create_connection({server.getsockname()}, 5).close()",
            "import os; os.environ['GRADER_SETTING']",
        ]
        assert all(result.error for result in execute(sandbox, *attempts))
        # The same attempts succeed outside, so it is the sandbox that stops them.
        assert not any(result.error for result in execute(Unconfined(), *attempts))


@needs_sandbox
def test_the_built_in_families_find_their_programs(sandbox):
    [result] = execute(sandbox, "import likelihood_lab as ll; print(*ll.Poisson().ready.densities)")
    assert result.text.strip() == "('mean',)"


@needs_sandbox
def test_only_the_scratch_folder_can_be_written(sandbox):
    folders = [PACKAGE, os.path.dirname(os.__file__), "/", "/dev", "."]
    results = execute(sandbox, *(f"import os; print(os.access('{f}', os.W_OK))" for f in folders))
    assert [result.text.strip() for result in results] == ["False"] * 4 + ["True"]


@needs_sandbox
def test_a_notebook_leaves_nothing_for_the_next(sandbox):
    first = execute(
        sandbox,
        "import numpy, os, subprocess; numpy.left_behind = answer = 1",
        "os.mkdir('folder'); open('folder/note', 'w').close(); open('note', 'w').close()",
        "open('/dev/shm/note', 'w').close()",
        "subprocess.Popen(['sleep', '100'], start_new_session=True);",
    )
    assert not any(result.problem for result in first)
    (second,) = execute(
        sandbox,
        "import numpy, os\n"
        "print(hasattr(numpy, 'left_behind'), 'answer' in dir(),"
        " os.listdir() + os.listdir('/dev/shm'),"
        " sum(name.isdigit() for name in os.listdir('/proc')))",
    )
    assert second.text == "False False [] 2\n"


@needs_sandbox
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("bytearray(400 * 2**20)", "ran out of memory"),
        (
            "import subprocess\n[subprocess.Popen(['sleep', '9']) for _ in range(40)][0].wait()",
            "or 32 processes",
        ),
        (
            "import time\nfor name in 'abcde':\n    open(name, 'wb').write(bytes(2**27))\n"
            "time.sleep(9)",
            "used over 300 MB",
        ),
    ],
)
def test_a_cell_that_grows_too_large_is_stopped_and_the_rest_run(sandbox, code, reason):
    _, greedy, after = execute(sandbox, "x = 2", code, "x + 1")
    assert reason in greedy.problem
    assert after.number == 3


def test_the_time_limit_holds_without_the_sandbox_too():
    loop, after = execute(Unconfined(), "while True: pass", "2", limits=Limits(seconds=2))
    assert (loop.problem, after.number) == ("ran for over 2 s", 2)


def test_without_bubblewrap_grading_stops_and_names_the_flag(tmp_path, sources, blank, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    save(tmp_path / "in/a.ipynb", solved(blank, "a"))
    command = ["grade", "demo", tmp_path / "in", "--out", tmp_path / "out", "--sources", sources]
    with pytest.raises(ValueError, match="cannot be confined: bubblewrap.*--unconfined"):
        run(*command)
    assert not (tmp_path / "out").exists()
    assert run(*command, "--unconfined") == 0
    assert [table(tmp_path / "out/scores.csv")[0][question] for question in AUTOMATIC] == FULL
