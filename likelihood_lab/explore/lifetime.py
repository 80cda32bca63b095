"""Keep an explorer alive while a cell shows it, and no longer.

Widgets refer to their explorer only weakly. What keeps it alive is a variable of the user's, or
the cell that shows it. Running that cell again, or deleting it, ends the cell's claim.
"""

import gc
import re
from functools import cache
from typing import Any, NamedTuple

from IPython import get_ipython


class _Claim(NamedTuple):
    cell: str | None
    run: str
    explorer: object


_claims: list[_Claim] = []


def keep_while_shown(explorer: object) -> None:
    """Record that the running cell shows this explorer."""
    shell = get_ipython()
    if hasattr(shell, "kernel"):
        _watch(shell)
        _claims.append(_Claim(*_cell_and_run(shell.get_parent()), explorer))


def _cell_and_run(request: dict) -> tuple[str | None, str]:
    """A client that gives its cells no ids has them told apart by their code."""
    cell = request["metadata"].get("cellId") or request["content"].get("code")
    return cell, request["header"]["msg_id"]


@cache
def _watch(shell: Any) -> None:
    shell.events.register("post_run_cell", lambda result: _release(shell))


def _release(shell: Any) -> None:
    request = shell.get_parent()
    cell, run = _cell_and_run(request)
    cleared = {cell, *request["metadata"].get("deletedCells", ())}
    kept = [claim for claim in _claims if claim.cell not in cleared or claim.run == run]
    gone = {id(claim.explorer) for claim in _claims} - {id(claim.explorer) for claim in kept}
    _claims[:] = kept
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
