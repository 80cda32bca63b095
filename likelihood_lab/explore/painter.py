"""From a figure to shapes for the browser, or to pixels for a still."""

import copy
import warnings
from contextlib import suppress
from typing import Any

import matplotlib.figure
from matplotlib.axes import Axes
from PIL import Image

from likelihood_lab.explore.edges import Arrows, announcement
from likelihood_lab.explore.live.layouts import narrow
from likelihood_lab.explore.live.paths import Recorder, Shape
from likelihood_lab.plots import style
from likelihood_lab.plots.figures import Figure
from likelihood_lab.plots.sheet import on_the_sheet
from likelihood_lab.plots.stills import SHARP


class Painter:
    """Owns a figure. What stands still is recorded once for each width, and the rest on each move.

    Moving marks are recorded at full width, panel by panel. The script fits them to the panels of
    the layout that it shows, so one frame serves every width.
    """

    def __init__(self, height: int, alt: str) -> None:
        self.figure = Figure(style.WIDTH, height, alt)
        self.figure.dpi = style.DPI * SHARP
        self.layouts: dict[int, dict[str, Any]] = {}  # by width; empty until `settle`
        self._arrows: list[Arrows] = []
        self._house_legend = False

    def clear(self) -> None:
        """Start again with an empty figure."""
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        self.layouts, self._arrows = {}, []

    def finish(self) -> None:
        """Add what every explorer gets after its `setup`: arrows for the edges, and a legend."""
        figure = self.figure
        self._arrows = [Arrows(ax) for ax in panels(figure)]
        self._house_legend = not figure.legends and not any(ax.get_legend() for ax in figure.axes)
        if self._house_legend:
            style.legend(figure)

    def off_panel(self) -> str:
        """Point an arrow at each mark that has left its panel, and name them."""
        return announcement([stray for arrows in self._arrows for stray in arrows.find()])

    def settle(self) -> None:
        """Place the panels and record the background, unless that is done."""
        if not self.layouts:
            self.layouts = {style.WIDTH: _background(self.figure)}

    def add_layout(self, width: int, owner: object) -> None:
        """Record the background at a narrower width too. If that fails, the full one shrinks."""
        if not self.layouts or width in self.layouts:
            return
        layout = self.layouts[style.WIDTH]
        with suppress(Exception), warnings.catch_warnings(action="error", category=UserWarning):
            # The figure may refer to its owner, through a formatter for instance.
            twin = copy.deepcopy(self.figure, {id(owner): owner})
            twin.set(dpi=self.figure.dpi, visible=True)
            with on_the_sheet(twin):
                narrow(twin, width, self._house_legend)
            layout = _background(twin)
        self.layouts = self.layouts | {width: layout}

    def marks(self) -> list[list[Shape]]:
        """The moving shapes of each panel."""
        recorder, shapes = Recorder(self.figure), []
        for ax in panels(self.figure):
            _draw_moving(ax, recorder)
            shapes.append(recorder.take())
        return shapes

    def paint(self) -> Image.Image:
        """The whole picture, at double resolution."""
        with on_the_sheet(self.figure, paint_dpi=self.figure.dpi) as sheet:
            self.figure.draw(sheet)
            for ax in panels(self.figure):
                _draw_moving(ax, sheet)
            return sheet.picture()


def panels(figure: matplotlib.figure.Figure) -> list[Any]:
    """Every Axes, insets included."""
    return [panel for ax in figure.axes for panel in (ax, *ax.child_axes)]


def _draw_moving(ax: Axes, renderer: Any) -> None:
    moving = [artist for artist in ax.get_children() if artist.get_animated()]
    for artist in sorted(moving, key=lambda artist: artist.get_zorder()):
        artist.draw(renderer)


def _background(figure: matplotlib.figure.Figure) -> dict[str, Any]:
    recorder = Recorder(figure)
    with on_the_sheet(figure):
        figure.draw(recorder)
    figure.set_layout_engine("none")  # from now on nothing may move the panels
    return {
        "width": recorder.width / SHARP,
        "height": recorder.height / SHARP,
        "panels": [recorder.box(ax.bbox) for ax in panels(figure)],
        "shapes": recorder.take(),
    }
