"""Limiting models whose density ends in a cliff, as the skew normal's does when it is a half
normal.

A cliff beside the smallest or largest observation wastes no mass, so it often beats a firm peak.
A valley parts the two, and the way up is too narrow for a climb to find. So it is tried directly.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ...models.batch import Batch
from ...models.model import Model
from ...numerics.arrays import Array, any_of
from ...numerics.maximiser.climb import climb
from ...numerics.maximiser.ends import DOUBT, rounding
from ...numerics.maximiser.newton import Effort
from ...numerics.maximiser.race import MARGIN
from ...numerics.maximiser.surface import Status, Summit
from ...numerics.stretch import from_line, to_line
from .objective import Objective
from .plain_reasons import fate

SIZES = range(3, 6)  # Parameters. With fewer, the limit would have no spread of its own to fit.
DEEP, DEEPER = 15, 18  # How far the parameters go towards their limits, on a log scale.
# Most ways are hopeless by the first depth, and a cliff shows at the second. Further out, some
# densities take seconds to compute.
FIRST_LOOK, SECOND_LOOK = 5, 7
APPROACH = (6, 8, 10, 12)  # Depths past the valley, where the way is still wide enough to walk.
ROOM = 2 / 3  # The gap from the cliff to the data closes this fast, so it dwarfs the cliff's width.
SHEER = 3  # The log likelihood loses more than this if an observation goes over the cliff.
HOPELESS = 8  # For each term. Fitting the limit's spread gains less than this.
LEVEL = 1e-3  # For each term. Going deeper gains less, unless the density is growing a spike.
SPREADS = np.linspace(-1.6, 1.6, 17)[:, None]  # Logs of factors on the guess at a limit's spread.
STEPS = 20


@cache
def _ways(k: int, j: int) -> Array:
    """(k, W) signs: one or two parameters go to a limit, and j goes outside the data.

    The first, for comparison, goes nowhere.
    """
    signs = np.array([*product((0, -1, 1), repeat=k)]).T
    moved = np.count_nonzero(signs, axis=0)
    return signs[:, (signs[j] != 0) & np.isin(moved, (2, 3)) | (moved == 0)]


def position_of(model: Model) -> int | None:
    """The one parameter that could say where a cliff is: a location, or else a scale."""
    if len(model.parameters) not in SIZES or not model.regular:
        return None
    powers, logs, shifts = model.dimensions
    if powers is None:
        return None
    places = np.flatnonzero(powers + logs if shifts is None else shifts)
    return int(places[0]) if len(places) == 1 else None


class Cliffs:
    """Those of an objective's samples, whose parameter j is the `position_of` their model."""

    def __init__(self, objective: Objective, model: Model, batch: Batch, j: int) -> None:
        self.objective, self.j = objective, j
        self._position = np.arange(objective.k)[:, None] == j
        powers, logs, shifts = model.dimensions
        assert powers is not None
        extremes = np.array([batch.smallest, batch.largest])
        rate = (powers + logs if shifts is None else shifts)[j]
        self._extremes = np.sort(
            rate * (np.log(np.abs(extremes)) if shifts is None else extremes), 0
        )
        self._sign = np.sign(rate if shifts is not None else rate * extremes[0, 0])
        self._spread = np.ptp(self._extremes, axis=0) / 4
        self._units = np.outer(powers, np.log(self._spread))
        # Shapes take no units from the logs of tight data, so they have further to go.
        self._further = np.log(self._spread).clip(max=0) * -float(shifts is None)

    def _points(self, ways: Array, rows: Array, depth: float, side: Any = 1) -> Array:
        """θ for (k, ..., B) ways. A `side` of −1 puts the cliff just inside the data."""
        limits, (first, last) = self.objective.limits, self._extremes[:, rows]
        theta = np.empty(np.broadcast_shapes(ways.shape, rows.shape))
        gap, depths = side * self._spread[rows] * np.exp(-ROOM * depth), depth + self._further[rows]
        for i, (way, unit) in enumerate(zip(ways, self._units[:, rows], strict=True)):
            if i == self.j:
                line = (first + last) / 2 + way * ((last - first) / 2 + gap)
            elif limits.unlimited[i, 0]:
                line = way * np.exp(unit + depths)
            else:
                line = unit + way * depths
            theta[i] = from_line(line, *limits.ends[:, i, 0])
        return theta

    def best(self, rows: Array, floor: float = -np.inf) -> tuple[Summit, Array] | None:
        """For each side of each sample, a point far up the highest way, and that way: (k, 2, B).

        It is a plateau, whose value is the limit's, or else unstarted. None if all would be.
        One that cannot reach the `floor` may be left out.
        """
        objective, every = self.objective, _ways(self.objective.k, self.j)
        first = objective.heights(self._points(every[..., None], rows, FIRST_LOOK), rows)
        least = np.fmax(first[0], -1e300) - HOPELESS * objective.size[rows]
        every = every[:, (first > least).any(axis=1) & every.any(axis=0)]
        if not every.size:
            return None
        both = np.broadcast_to(every[:, None, :, None], (len(every), 2, every.shape[1], 1))
        points = self._points(both, rows, SECOND_LOOK, np.array([1, -1])[:, None, None])
        outside, inside = objective.heights(points, rows)
        sheer = (inside < outside - SHEER) & (outside > least)
        if not any_of(sheer):
            return None
        sides = sheer & (every[self.j] == [[-1], [1]])[..., None]
        ends = Summit.unstarted(points[:, 0, :2])
        ways = every[:, np.where(sides, outside, -np.inf).argmax(axis=1)]
        side, place = sides.any(axis=1).nonzero()
        kept = self._promising(ways[:, side, place], rows[place], least[place], floor)
        side, place = side[kept], place[kept]
        if not len(side):
            return None
        ends[side, place] = self._followed(ways[:, side, place], rows[place])
        return ends, ways

    def _promising(self, ways: Array, rows: Array, least: Array, floor: float) -> Array:
        """Which ways are worth following. A density that only fades fast has given out by now.

        If the limit leaves just a spread to fit, a few values of it bound the height.
        """
        objective, theta = self.objective, self._points(ways, rows, DEEP)
        free, limits = ~(self._position | self._leading(ways)), objective.limits
        if floor == -np.inf or objective.k > SIZES[0] or (free & limits.unlimited).any():
            return np.asarray(objective.values(theta, rows) > least)
        ends = limits.ends[:, :, None]
        moved = from_line(to_line(theta[:, None], *ends) + SPREADS, *ends)
        heights = objective.heights(np.where(free[:, None], moved, theta[:, None]), rows)
        best, each = heights.argmax(axis=0), np.arange(len(rows))
        padded = np.pad(heights, ((1, 1), (0, 0)), constant_values=-np.inf)
        # A concave curve rises above its best point by no more than it falls to a neighbour.
        bound = 2 * heights[best, each] - np.minimum(padded[best, each], padded[best + 2, each])
        return np.asarray((heights[best, each] > least) & ~(bound < floor))

    def reason(self, ends: Summit) -> str:
        """Why the first sample has no maximum, if a cliff is as high as any of these ends."""
        if (found := self.best(self.objective.rows[:1])) is None:
            return ""
        higher, real = found[0].value.argmax(), ends[np.isfinite(ends.value[:, 0]), 0]
        far, way = found[0][higher, :], found[1][:, higher]
        noise = DOUBT * rounding(self.objective, real.theta, np.zeros(len(real.value), int))
        if not far.value[0] > (real.value - noise).max(initial=-np.inf) - 2 * MARGIN:
            return ""
        space, limits = self.objective.space, self.objective.limits.ends[..., 0]
        fates = [
            fate(name, limits[int(way[i, 0] > 0), i], space.ranges[name])
            for i, name in enumerate(space.parameters)
            if way[i, 0] and i != self.j
        ]
        side = "smallest" if way[self.j, 0] * self._sign < 0 else "largest"
        return (
            "There is no maximum. The estimate runs off: the likelihood keeps rising as "
            f"{', and '.join(fates)}. In that limit the density stops abruptly at the {side} "
            "observation, which fits better than any peak found."
        )

    def _shifted(self, theta: Array, ways: Array, rows: Array, depth: float, to: float) -> Array:
        """Move points from one depth along their ways to another, keeping what was fitted."""
        limits = self.objective.limits
        old, new = (to_line(self._points(ways, rows, d), *limits.ends) for d in (depth, to))
        growing = limits.unlimited & (ways != 0) & ~self._position
        fitted = (to_line(theta, *limits.ends) - old) * np.where(growing, np.exp(to - depth), 1)
        return from_line(new + fitted, *limits.ends)

    def _leading(self, ways: Array) -> Array:
        """Mark the first parameter that goes to a limit."""
        running = (ways != 0) & ~self._position
        return running & (running.cumsum(axis=0) == 1)

    def approach(self, rows: Array, side: int) -> Array:
        """(k, D, B) points of the profile on the way up, for samples with a cliff on that side."""
        found = self.best(rows)
        assert found is not None
        far, ways, count = found[0][side, :], found[1][:, side], len(APPROACH)
        starts = np.hstack([self._shifted(far.theta, ways, rows, DEEPER, d) for d in APPROACH])
        ends = climb(
            self.objective, starts, np.tile(rows, count), np.tile(self._leading(ways), count)
        )
        return ends.theta.reshape(-1, count, len(rows))

    def _followed(self, ways: Array, rows: Array) -> Summit:
        """Fit what the limit leaves free, and see whether the heights level off further on."""
        objective, pinned = self.objective, self._position | self._leading(ways)
        ends = climb(objective, self._points(ways, rows, DEEP), rows, pinned, Effort(STEPS))
        near = objective.values(ends.theta, rows)
        theta = self._shifted(ends.theta, ways, rows, DEEP, DEEPER)
        rise = objective.values(theta, rows) - near
        level = np.abs(rise) < LEVEL * objective.size[rows]
        # What is left to gain shrinks with the gap.
        limit = near - rise / np.expm1(-ROOM * (DEEPER - DEEP))
        status = np.where(level, Status.PLATEAU, Status.UNSTARTED)
        return Summit(theta, np.where(level, limit, -np.inf), status, np.zeros(len(rows)))
