"""The one sheet of pixels on which every figure measures its text, and is painted.

A sheet takes 5 MB or more, and a figure's text keeps hold of the last one that it was drawn on. So
this one has its full size only while a picture is being painted.
"""

import ctypes
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from IPython import get_ipython
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from PIL import Image


class Sheet(RendererAgg):
    def resize(self, width: int, height: int, dpi: float) -> None:
        parser = self.mathtext_parser  # It remembers the formulas that it has typeset.
        super().__init__(width, height, dpi)
        self.mathtext_parser = parser

    def picture(self) -> Image.Image:
        """What has been painted. This is no copy: after a `resize`, it alone holds the pixels."""
        return Image.frombuffer("RGBA", (int(self.width), int(self.height)), self.buffer_rgba())


_sheet = Sheet(1, 1, dpi=1)


class _SharedCanvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        return _sheet


@contextmanager
def on_the_sheet(figure: Figure, paint_dpi: float | None = None) -> Iterator[Sheet]:
    """Lend the sheet to a figure. Unless it is to be painted, one pixel is enough."""
    usual = figure.dpi
    _give_back_after_cells(get_ipython())
    try:
        figure.dpi = paint_dpi or usual
        canvas = _SharedCanvas(figure)
        width, height = canvas.get_width_height(physical=True) if paint_dpi else (1, 1)
        _sheet.resize(width, height, figure.dpi)
        yield _sheet
    finally:
        _sheet.resize(1, 1, usual)
        figure.dpi = usual
        FigureCanvasAgg(figure)  # savefig must not use the shared sheet


@cache
def _give_back_after_cells(shell: Any) -> None:
    """The GNU C library keeps the 10 MB that a picture was painted in, unless asked for it."""
    if shell is not None and sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        trim = ctypes.CDLL(None).malloc_trim
        shell.events.register("post_run_cell", lambda result: trim(0))
