"""Run a notebook, and get it back with explorers that are live on a static page."""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from likelihood_lab.pages.settings import named_in
from likelihood_lab.pages.sockets import own_sockets

RECORDING = "text/vnd.likelihood-lab.recording"
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # since several kernels run at once
PREPARE = "import likelihood_lab.pages.recording as _pages; _pages.record_when_shown(*{!r})"


@dataclass(frozen=True)
class Lecture:
    """A notebook whose explorers are HTML, and the recordings that they load, by relative path."""

    notebook: nbformat.NotebookNode
    recordings: dict[str, bytes]


def run_all(
    notebooks: Iterable[Path], companions: Mapping[str, Path], quick: bool = False
) -> list[Lecture]:
    """Run several at a time, each in a temporary folder with copies of the `companions`.

    With `quick`, sliders keep few stops.
    """
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(lambda path: _run(path, companions, quick), notebooks))


def _run(path: Path, companions: Mapping[str, Path], quick: bool) -> Lecture:
    try:
        notebook = nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook ({error}).") from None
    cells, notebook.cells = notebook.cells, []
    for index, cell in enumerate(cells):
        if cell.cell_type == "code":
            arguments = RECORDING, named_in(_prose_around(cells, index)), quick
            notebook.cells.append(nbformat.v4.new_code_cell(PREPARE.format(arguments)))
        notebook.cells.append(cell)
    with tempfile.TemporaryDirectory() as folder:
        for name, source in companions.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, Path(folder, name))
        _execute(notebook, folder, path)
    notebook.cells = cells
    recordings: dict[str, bytes] = {}
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        if RECORDING in output.get("data", {}):
            name = f"frames/{path.stem}-{len(recordings) + 1}.js"
            recordings[name] = output.data[RECORDING].encode()
            still = picture(output)
            html = f'<div class="likelihood-lab-explorer" data-frames="{quote(name)}">{still}</div>'
            output.data, output.metadata = {"text/html": html}, {}
    return Lecture(notebook, recordings)


def _execute(notebook: nbformat.NotebookNode, folder: str, path: Path) -> None:
    # With no folders to search, the one kernel that Jupyter knows is this very Python.
    known = KernelSpecManager(kernel_dirs=[])
    kernel = AsyncKernelManager(config=own_sockets(), kernel_spec_manager=known)
    client = NotebookClient(
        notebook,
        kernel,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    try:
        asyncio.run(client.async_execute(cleanup_kc=True, env=os.environ | ONE_THREAD))
    except CellExecutionError as error:
        raise ValueError(f"{path} stops with {error.ename}: {error.evalue}") from None
    except DeadKernelError:
        raise ValueError(f"The kernel died while running {path}.") from None


def _prose_around(cells: list, index: int) -> str:
    """The text from the explorer before this cell to the one after it."""
    shows = [
        place
        for place, cell in enumerate(cells)
        if cell.cell_type == "code" and re.search(r"explore\.\w+\(", cell.source)
    ]
    start = max((place for place in shows if place < index), default=0)
    end = min((place for place in shows if place > index), default=len(cells))
    return "\n".join(cell.source for cell in cells[start:end] if cell.cell_type == "markdown")


def picture(output: nbformat.NotebookNode) -> str:
    """An output's PNG as HTML."""
    about = output.metadata.get("image/png", {})
    width = f' width="{int(about["width"])}"' if "width" in about else ""
    source = f"data:image/png;base64,{output.data['image/png'].strip()}"
    return f'<img src="{escape(source)}" alt="{escape(about.get("alt", ""))}"{width}>'
