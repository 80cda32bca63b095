"""Keep an explorer alive while a cell shows it, and no longer.

Widgets refer to their explorer only weakly. What keeps it alive is a variable of the user's, or
the cell that shows it. Running that cell again, or deleting it, ends the cell's claim.
"""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from IPython import get_ipython

_shown: dict[str | None, list[object]] = {}  # cell -> its explorers


def keep_while_shown(explorer: object) -> None:
    """Record that the running cell shows this explorer."""
    shell = get_ipython()
    if hasattr(shell, "kernel"):
        _watch(shell)
        _shown.setdefault(_cell(shell.get_parent()), []).append(explorer)


@contextmanager
def clearing_up() -> Iterator[None]:
    """Free a figure that is made and dropped inside this block. Its cycles hold about 3 MB.

    With the collector at rest the figure stays young, and only young objects need be searched.
    A search of them all takes a tenth of a second.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.collect(0)
            gc.enable()


def _cell(request: dict) -> str | None:
    """A client that gives its cells no ids has them told apart by their code."""
    return request["metadata"].get("cellId") or request["content"].get("code")


@cache
def _watch(shell: Any) -> None:
    shell.events.register("pre_run_cell", lambda info: _release(shell))


def _release(shell: Any) -> None:
    request = shell.get_parent()
    cleared = (_cell(request), *request["metadata"].get("deletedCells", ()))
    gone = {id(explorer) for cell in cleared for explorer in _shown.pop(cell, ())}
    gone -= {id(explorer) for explorers in _shown.values() for explorer in explorers}
    if gone:
        _forget_results(shell, gone)
        gc.collect()  # a figure is full of cycles, and large


def _forget_results(shell: Any, gone: set[int]) -> None:
    """IPython remembers every cell's result for ever, as `Out[7]`, `_7` and `_`."""
    for names in (shell.user_ns["Out"], shell.user_ns, shell.user_ns_hidden):
        for name in [name for name, value in names.items() if id(value) in gone]:
            if re.fullmatch(r"_*\d*", str(name)):
                del names[name]
    for name in ("_", "__", "___"):
        if id(getattr(shell.displayhook, name)) in gone:
            setattr(shell.displayhook, name, "")
    if id(getattr(shell.last_execution_result, "result", None)) in gone:
        shell.last_execution_result.result = None
