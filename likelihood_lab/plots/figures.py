"""Figures that show themselves in a notebook, without pyplot and without global settings."""

from functools import cache
from typing import Any

import matplotlib.axes
import matplotlib.figure
from IPython import get_ipython
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from likelihood_lab.plots import style
from likelihood_lab.plots.sheet import on_the_sheet
from likelihood_lab.plots.stills import SHARP, picture_bundle

_unshown: list["Figure"] = []


class Axes(matplotlib.axes.Axes):
    """A panel in the house style. As a cell's result, it shows its figure."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        style.dress(self)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        figure: Any = self.figure
        return figure._repr_mimebundle_(**options)


class Figure(matplotlib.figure.Figure):
    """A figure whose panels have the house style. Its size is in CSS pixels."""

    def __init__(self, width: int = style.WIDTH, height: int = style.HEIGHT, alt: str = "") -> None:
        size = (width / style.DPI, height / style.DPI)
        super().__init__(size, style.DPI, facecolor="white", layout="constrained")
        FigureCanvasAgg(self)
        self.alt = alt

    def add_subplot(self, *args: Any, **options: Any) -> Any:
        if "projection" not in options and "polar" not in options:
            options.setdefault("axes_class", Axes)
        return super().add_subplot(*args, **options)

    def draw(self, renderer: Any) -> None:
        # Without serifs, the log likelihood l and the information I are the same stroke.
        for text in self.findobj(Text):
            text.set_math_fontfamily("dejavuserif")
        super().draw(renderer)

    def picture(self) -> Image.Image:
        """Its pixels, at double resolution."""
        with on_the_sheet(self, paint_dpi=SHARP * style.DPI) as sheet:
            self.draw(sheet)
            return sheet.picture()

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        if self in _unshown:
            _unshown.remove(self)
        alt = self.alt or "; ".join(
            f"{ax.get_ylabel() or 'A plot'} against {ax.get_xlabel() or 'x'}" for ax in self.axes
        )
        return picture_bundle([self.picture()], alt, f"<Figure: {alt}>")


def new_figure(width: int = style.WIDTH, height: int = style.HEIGHT, alt: str = "") -> Figure:
    """An empty figure in the house style; `figure.subplots(1, 2)` gives it panels.

    In a notebook it appears once: as the cell's result if it is that, or else when the cell ends.
    `alt` describes it to a reader who cannot see it; by default the axis labels do.
    """
    figure = Figure(width, height, alt)
    shell = get_ipython()
    if shell is not None:
        _show_after_cells(shell)
        _unshown.append(figure)
    return figure


def new_axes(ax: matplotlib.axes.Axes | None = None, alt: str = "") -> matplotlib.axes.Axes:
    """The panel to draw on: `ax` if there is one, or else the only panel of a new figure."""
    return new_figure(640, 360, alt).add_subplot() if ax is None else ax


@cache
def _show_after_cells(shell: Any) -> None:
    shell.events.register("post_run_cell", _show_the_rest)


def _show_the_rest(result: Any) -> None:
    figures = _unshown.copy()
    _unshown.clear()
    if result is not None and result.success:
        display(*figures)
