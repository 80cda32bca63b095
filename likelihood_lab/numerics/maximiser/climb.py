"""Climb to a local maximum, including those that Newton's method cannot reach.

They lie on a closed end of a range, on a kink, on a top with no curvature, or at a whole number.
"""

import numpy as np

from ..arrays import Array
from .direct import top_of_slice
from .edges import off_the_edge, staying_on_edge, with_edges
from .newton import USUAL, Effort, newton
from .surface import Status, Summit, Surface
from .turns import with_kinks

FLAT_TOP_DROP = 0.01  # The ground must fall this far on both sides of a top with no curvature.
LARGEST_WHOLE = 1e9  # Past it, one more changes the height by less than rounding error does.
NOISY_LEVEL = 1e-5  # The rounding error of a height at such a number.
TIE = 1e-12  # Whole numbers whose heights differ by less are equally good.


def climb(
    surface: Surface,
    start: Array,
    rows: Array,
    pinned: Array | None = None,
    effort: Effort = USUAL,
) -> Summit:
    """Climb from each column of `start`, holding the variables marked in `pinned`."""
    if surface.kinked or surface.limits.any_closed or surface.whole is not None:
        held = np.zeros(start.shape, bool) if pinned is None else pinned
        way = _in_real_numbers if surface.whole is None else _in_whole_numbers
        smooth = way is _in_real_numbers and not surface.kinked  # Or climbs are only turns.
        return way(
            surface, start, rows, held, Effort(effort.steps, bars=effort.bars if smooth else None)
        )
    summit = newton(surface, start, rows, pinned, effort)
    if len(start) == 1 and pinned is None and summit.status.any():
        _settle_flat_tops(surface, summit, rows)
    return summit


def _in_real_numbers(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    summit = staying_on_edge(surface, start, rows, pinned)
    todo = np.flatnonzero(~summit.peaked)
    start, pinned, rows = start[:, todo], pinned[:, todo], rows[todo]
    start = np.where(pinned, start, off_the_edge(surface, start, rows))
    summit[todo] = (with_kinks if surface.kinked else with_edges)(
        surface, start, rows, pinned, effort
    )
    return summit


def _settle_flat_tops(surface: Surface, summit: Summit, rows: Array) -> None:
    """A peak with no curvature, like that of −θ⁴, looks to Newton's method like a plateau."""
    todo = np.flatnonzero(summit.status == Status.PLATEAU)
    if len(todo) and surface.limits.unlimited.all():
        top, enclosed = top_of_slice(surface, summit.theta[:, todo], rows[todo], 0, FLAT_TOP_DROP)
        todo = todo[enclosed]
        summit.theta[0, todo], summit.firmness[todo] = top[enclosed], 0
        summit.value[todo] = surface.values(summit.theta[:, todo], rows[todo])
        summit.status[todo] = Status.PEAK


def _in_whole_numbers(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    """Try jumps of 1, 2, 4, ... either way, climbing the rest at each, until none is higher."""
    j, start, held = surface.whole, start.copy(), pinned.copy()
    start[j], held[j] = np.round(start[j]), True
    summit = _in_real_numbers(surface, start, rows, held, effort)
    jumps = np.outer(2.0 ** np.arange(8), [1, -1]).reshape(-1, 1)
    live = np.flatnonzero(~pinned[j] & (summit.value > -np.inf))
    while len(live):
        # Half the jumps grow with the number, so that a far top is soon reached.
        theta = summit.theta[:, live]
        moves = np.vstack([np.tile(jumps, len(live)), np.round(theta[j] * jumps / 160)])
        trials = np.tile(theta, len(moves))
        trials[j] = np.clip(theta[j] + moves, *surface.limits.at(rows[live]).ends[:, j]).ravel()
        each = np.tile(live, len(moves))
        tried = _in_real_numbers(surface, trials, rows[each], held[:, each], effort)
        best = tried[tried.value.reshape(moves.shape).argmax(axis=0) * len(live) + range(len(live))]
        # Of two numbers that tie, the larger is the usual choice.
        larger = (best.theta[j] == theta[j] + 1) & (np.abs(best.value - summit.value[live]) < TIE)
        higher = (best.value > summit.value[live] + TIE) | larger
        summit[live[higher]] = best[higher]
        live = live[higher & ~larger]
        gone = np.abs(summit.theta[j, live]) > LARGEST_WHOLE
        summit.status[live[gone]], live = Status.PLATEAU, live[~gone]
    # A number that runs off stalls in rounding error. Then twice the number is no lower.
    todo = np.flatnonzero(~pinned[j] & summit.peaked & (np.abs(summit.theta[j]) > 100))
    doubled = summit.theta[:, todo]
    doubled[j] *= 2
    further = _in_real_numbers(surface, doubled, rows[todo], held[:, todo], effort)
    level = (further.theta[j] == doubled[j]) & (further.value > summit.value[todo] - NOISY_LEVEL)
    summit.status[todo[level]] = Status.PLATEAU
    return summit
