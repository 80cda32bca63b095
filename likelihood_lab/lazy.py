"""Packages whose names are imported on first use. Each one's `__init__.pyi` lists them.

What an import makes is there to stay, so the garbage collector rests meanwhile. Its searches would
add a tenth to the wait for a first picture.
"""

import gc
import threading
from collections.abc import Callable
from typing import Any

import lazy_loader

LONGEST_IMPORT = 10  # Seconds. A thread that takes longer may be waiting for this one.
LARGE_IMPORT = 10_000  # Objects. Fewer are searched in a millisecond.
FROZEN_BY_PYTHON = 1000  # Python 3.12 freezes a few hundred objects. Any more are a program's own.

_importing = threading.RLock()


def attach(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list], list[str]]:
    """The package's `__getattr__`, `__dir__` and `__all__`."""
    load, listing, names = lazy_loader.attach_stub(package, file)

    def get(name: str) -> Any:
        # Two threads that enter a package by different modules can each see it half made.
        mine = _importing.acquire(timeout=LONGEST_IMPORT)
        try:
            return _without_collecting(load, name)
        finally:
            if mine:
                _importing.release()

    return get, listing, names


def _without_collecting(load: Callable[[str], Any], name: str) -> Any:
    if not gc.isenabled():
        return load(name)
    gc.disable()
    try:
        return load(name)
    finally:
        if gc.get_count()[0] > LARGE_IMPORT and gc.get_freeze_count() < FROZEN_BY_PYTHON:
            gc.freeze()  # This pair marks every object as old, and those are seldom searched.
            gc.unfreeze()
        gc.enable()
