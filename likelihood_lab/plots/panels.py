"""Where a plot goes: on the caller's Axes, or on a new figure with a legend."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from likelihood_lab.errors import LikelihoodError
from likelihood_lab.plots import style
from likelihood_lab.plots.figures import new_figure
from likelihood_lab.plots.labels import explain

Drawing = Callable[[Axes], object]


def finish(panel: Axes, given: Axes | None) -> Axes:
    """Add a legend if the figure is the plot's own. A caller's figure is theirs to arrange."""
    if given is None:
        figure: Any = panel.figure
        style.legend(figure)
    return panel


def grid_shape(count: int) -> tuple[int, int]:
    """Rows and columns for that many panels, at most three abreast."""
    rows = math.ceil(count / 3)
    return rows, math.ceil(count / rows)


def fill(drawings: Sequence[Drawing], ax: Any, alt: str) -> Any:
    """Draw on as many Axes as are given and return them, or on a new figure and return that.

    A drawing that has no answer leaves its explanation on its panel.
    """
    result = ax
    if ax is None:
        rows, columns = grid_shape(len(drawings))
        result = new_figure(height=70 + 215 * rows, alt=alt)
        ax = [result.add_subplot(rows, columns, i + 1) for i in range(len(drawings))]
    for draw, panel in zip(drawings, np.ravel(ax), strict=False):
        try:
            draw(panel)
        except LikelihoodError as error:
            explain(panel, error)
    if result is not ax:
        style.legend(result)
    return result
