"""Each lecture's Run All in a fresh kernel, and that kernel's peak memory. Needs Linux.

python -m benchmarks.notebooks [starts of notebook names]
"""

import re
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import heading, met, row

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
SECONDS, MEGABYTES = 10, 200


def run_all(path):
    """Seconds from the first cell to the last, and the most resident memory in MB."""
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": path.parent}}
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
    columns = "Seconds", f"Under {SECONDS}", "Peak MB", f"Under {MEGABYTES}"
    heading("Run All", "Notebook", *columns)
    for path in paths:
        seconds, peak = run_all(path)
        row(
            path.stem,
            f"{seconds:.1f}",
            met(seconds < SECONDS),
            f"{peak:.0f}",
            met(peak < MEGABYTES),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
