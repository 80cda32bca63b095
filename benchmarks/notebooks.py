"""Each lecture's Run All in a fresh kernel, and that kernel's peak memory. Needs Linux.

python -m benchmarks.notebooks [starts of notebook names]
"""

import compileall
import re
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import heading, met, row

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
SECONDS, MEGABYTES = 10, 200

PICTURE = """
import io, anywidget, matplotlib.figure
figure = matplotlib.figure.Figure((8, 3.3), dpi=224)
figure.subplots().set_xlabel("$x$")
figure.savefig(io.BytesIO())
"""
FLOORS = {
    "Nothing": "pass",
    "A picture": PICTURE,
    "SymPy and a picture": "import sympy" + PICTURE,
    "SymPy, pandas and a picture": "import sympy, pandas" + PICTURE,
    "SymPy, pandas, `scipy.special` and a picture": "import sympy, pandas, scipy.special" + PICTURE,
    "SymPy, `scipy.stats` and a picture": "import sympy, scipy.stats" + PICTURE,
}


def run_all(notebook):
    """Seconds from the first cell to the last, and the most resident memory in MB."""
    client = NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": NOTEBOOKS}}
    )
    client.reset_execution_trackers()
    with client.setup_kernel():
        start = time.perf_counter()
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        seconds = time.perf_counter() - start
        status = Path(f"/proc/{client.km.provisioner.pid}/status").read_text()
    return seconds, int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def main(names=()):
    paths = [path for name in names or [""] for path in sorted(NOTEBOOKS.glob(f"{name}*.ipynb"))]
    if not paths:
        sys.exit(f"No notebook's name starts with {' or '.join(names)}.")
    # pip compiles what it installs. An editable install may have to, in the kernel.
    compileall.compile_dir(NOTEBOOKS.with_name("likelihood_lab"), quiet=1)
    columns = "Seconds", f"Under {SECONDS}", "Peak MB", f"Under {MEGABYTES}"
    heading("Run All", "Notebook", *columns)
    for path in paths:
        seconds, peak = run_all(nbformat.read(path, 4))
        row(
            path.stem,
            f"{seconds:.1f}",
            met(seconds < SECONDS),
            f"{peak:.0f}",
            met(peak < MEGABYTES),
        )
    heading("A kernel without this package", "It holds", "Peak MB")
    for name, code in FLOORS.items():
        _, peak = run_all(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
        row(name, f"{peak:.0f}")


if __name__ == "__main__":
    main(sys.argv[1:])
