"""The grader against nbgrader's scores, and the runner against a real kernel."""

import copy
import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from homework.placeholders import cell, needs_sandbox, run, save, solved, table, typed_number
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from likelihood_lab.grading.authoring.assignment import load
from likelihood_lab.grading.running.sandbox import Sandbox
from likelihood_lab.homework.execution import run_cells
from likelihood_lab.homework.limits import Limits
from likelihood_lab.homework.notebook import Cell
from likelihood_lab.pages.sockets import own_sockets

pytestmark = needs_sandbox

CONFIG = Path(__file__).resolve().parents[2] / "instructor/homework/nbgrader_config.py"
# Tests in nbgrader's usual styles, beside the template's own.
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
EXTRA_TESTS = {
    "asserts": "assert mle([1, 3]) == 2\n" + HIDDEN.format("assert mle([4]) == 4"),
    "number": HIDDEN.format("0.25 + 0.75 * float(kick_rate == 0.61)"),
}
CELLS = [
    "x = 2\nx + 1",
    "_ + 1",
    "x;",
    "print(__name__)\ndisplay([x])",
    "import sys\nprint('to stderr', file=sys.stderr)",
    "1 / 0",
    "def broken(:",
    "%time y = 1",
    "%%capture kept\nprint('hidden')",
    "kept.stdout",
    "%no_such_magic",
    "!echo from the shell",
    "import asyncio\nawait asyncio.sleep(0)\nprint('awaited')",
    "import pickle\ndef f():\n    return 7\npickle.loads(pickle.dumps(f))()",
    "import inspect\ninspect.getsource(f)",
    "%%writefile helper.py\nvalue = 5",
    "import helper\nhelper.value",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "plt.plot([1, 2])\nplt.show()\nplt.plot([2, 1])\nplt.show()",
    "import numpy as np, pandas as pd\npd.DataFrame({'a': np.arange(2)})",
    "from IPython.display import Markdown, clear_output\nprint(1)\nclear_output()\nprint(2)",
    "import ipywidgets\nipywidgets.IntSlider(3)",
    "import multiprocessing\nwith multiprocessing.Pool(2) as p:\n    print(p.map(abs, [-1]))",
    "import logging\nlogging.warning('once')",
    "logging.warning('twice')",
    "sys.exit(1)",
    "x",
]


def test_the_scores_are_nbgraders(tmp_path, sources):
    source = json.loads((sources / "source/demo/demo.ipynb").read_text())
    for name, code in EXTRA_TESTS.items():
        test = copy.deepcopy(cell(source, "q4_real_data")) | {"id": name, "source": code}
        test["metadata"]["nbgrader"]["grade_id"] = name
        source["cells"].append(test)
    assignment = load(save(tmp_path / "source/demo/demo.ipynb", source))
    blank = json.loads(assignment.student_copy)
    notebooks = {
        "right": solved(blank, "right", q2_answer=typed_number("right")),
        "part": solved(
            blank, "part", q3_answer="estimates = [5] * 4000", q4_answer="kick_rate = 1"
        ),
        "errors": solved(
            blank, "errors", q2_answer="def mle(x):\n    return x.no", q4_answer="1/0"
        ),
    }
    for name, notebook in notebooks.items():
        save(tmp_path / f"submitted/{name}/demo/demo.ipynb", notebook)
    run("grade", "demo", tmp_path / "submitted", "--out", tmp_path / "out", "--sources", tmp_path)
    tests = [each.name for each in assignment.source if each.is_test]
    rows = table(tmp_path / "out/scores.csv")
    ours = {(row["name"], test): float(row[test]) for row in rows for test in tests}

    shutil.copy(CONFIG, tmp_path)
    for step in ("generate_assignment", "autograde"):
        command = [sys.executable, "-m", "nbgrader", step, "demo"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "likelihood_lab") as book:
        theirs = {key: book.find_grade(key[1], "demo", "demo", key[0]).auto_score for key in ours}
    assert ours == theirs
    assert {0, 0.25, 1, 2, 3} == set(ours.values())


def seen_in_kernel(outputs):
    errors = [output.ename for output in outputs if output.output_type == "error"]
    data = [output.data for output in outputs if "data" in output]
    text = "".join(
        output.get("text") or output.data["text/plain"] + "\n"
        for output in outputs
        if "text" in output or ("data" in output and "image/png" not in output.data)
    )
    return "".join(errors), text, sum("image/png" in each for each in data)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_a_notebook_behaves_as_in_a_kernel(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS])
    NotebookClient(notebook, config=own_sockets(), allow_errors=True).execute(cwd=tmp_path)
    with closing(Sandbox(Limits(), [])) as place:
        results = run_cells(place, [Cell("code", code) for code in CELLS], Limits())
    differences = {}
    for each, result in zip(notebook.cells, results, strict=True):
        error, text, pictures = seen_in_kernel(each.outputs)
        ours = result.error.partition(":")[0], result.text, len(result.pictures)
        if each.source.startswith(("%time", "%no_such", "sys.exit")):  # their words vary
            error, text = bool(error or "Error" in text), ""
            ours = bool(ours[0]), "", ours[2]
        if ours != (error, text, pictures):
            differences[each.source] = ours, (error, text, pictures)
    assert differences == {}
