"""The one sheet of pixels on which every figure measures its text, and is painted.

A sheet takes 5 MB or more, and a figure's text keeps hold of the last one that it was drawn on. So
this one has its full size only while a picture is being painted.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from PIL import Image


class Sheet(RendererAgg):
    def resize(self, width: int, height: int, dpi: float) -> None:
        parser = self.mathtext_parser  # It remembers the formulas that it has typeset.
        super().__init__(width, height, dpi)
        self.mathtext_parser = parser

    def picture(self, room: int = 0) -> Image.Image:
        """An RGB copy of what has been painted, with `room` rows of white pixels under it."""
        width, height = int(self.width), int(self.height)
        page = Image.new("RGB", (width, height + room), "white")
        page.paste(Image.frombuffer("RGBA", (width, height), self.buffer_rgba()))
        return page


_sheet = Sheet(1, 1, dpi=1)


class _SharedCanvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        return _sheet


@contextmanager
def on_the_sheet(figure: Figure, paint_dpi: float | None = None) -> Iterator[Sheet]:
    """Lend the sheet to a figure. Unless it is to be painted, one pixel is enough."""
    usual = figure.dpi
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
