"""Derivatives from as few heights as will give them, to steer climbs on a numerical surface.

These are plain central differences in the free variables alone: 7 heights for two of them, where
`Differences` takes 13 or more. They have fewer digits to spare, so a climb that ends anywhere but
on a clear peak goes on with the surface's own.
"""

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Array, all_of, any_of
from .surface import Surface

# Of the distance over which a term changes by 1, or of that to a limit. A slope is then right to
# 1e-8, and a curvature to 1e-6.
STEP = 1e-4
LEEWAY = 8  # A step that turns out more times too long or short than this is taken again.
MOST_CHANGE = 1e3  # A step that is further out than this does not show by how much.
UNSHRUNK = 2  # A step shortened to give a change of 1 gives more than this only through noise.
ROUNDS = 8
ORDINARY = 8  # A term's size. Far below the peak terms are larger, and so is their rounding error.


@cache
def _stencil(m: int) -> tuple[Array, Array]:
    """(m, S) moves, and the weights that turn S changes of height into a gradient and Hessian."""
    pairs, axes = [*combinations(range(m), 2)], np.eye(m)
    ups = np.array([*axes, *(axes[i] + axes[j] for i, j in pairs)])
    count = len(ups)
    each = np.eye(count)
    slopes, bends = np.hstack([each, -each]) / 2, np.hstack([each, each])
    hessian = np.zeros((m, m, 2 * count))
    hessian[range(m), range(m)] = bends[:m]
    for place, (i, j) in enumerate(pairs, m):
        hessian[i, j] = hessian[j, i] = (bends[place] - bends[i] - bends[j]) / 2
    return np.vstack([np.zeros(m), ups, -ups]).T, np.vstack([slopes[:m], *hessian])


class Sketch(Surface):
    """Function i is the base's `rows[i]`, for a climb from `start[:, i]` in the `free`
    variables."""

    precision = 1e-5

    def __init__(self, base: Surface, start: Array, rows: Array, free: Array) -> None:
        self.base, self.rows = base, rows
        self.limits, self.size = base.limits.at(rows), base.size[rows]
        self._free, self._all_free = free, all_of(free)
        k, m = len(start), len(start) if self._all_free else free.sum(axis=0).max()
        self._moves, self._weights = _stencil(m)
        size = np.where(start == 0, 1, np.minimum(np.abs(start), 1))  # Too long might overflow.
        self._steps = np.where(self.limits.unlimited, STEP * size, np.inf)
        self._noisy = np.zeros(len(rows), bool)
        if not self._all_free:  # Each climb's m variables, and the places of their derivatives.
            self._moved = moved = np.argsort(~free, axis=0, kind="stable")[:m]
            self._places = 1 + np.vstack([moved, *(k + k * moved[:, None] + moved)])

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        """They are NaN for a climb that has met too much rounding error for such short steps."""
        result, change, again = self._attempt(theta, rows)
        todo = np.arange(len(rows))
        for _ in range(ROUNDS):
            if not any_of(again):
                break
            todo, smooth = (
                todo[again],
                (change[:, again] > LEEWAY) & (change[:, again] < MOST_CHANGE),
            )
            result[:, todo], change, again = self._attempt(theta[:, todo], rows[todo])
            self._noisy[rows[todo]] |= (smooth & (change > UNSHRUNK)).any(axis=0)
            again &= ~self._noisy[rows[todo]]
        if any_of(self._noisy):
            result[1:, self._noisy[rows]] = np.nan
        return result

    def _attempt(self, theta: Array, rows: Array) -> tuple[Array, Array, Array]:
        """The derivatives; each step's change, which should be about 1; and if any is far out."""
        (k, count), m = theta.shape, len(self._moves)
        moved: Any = slice(None)
        places: Any = slice(1, None)
        if not self._all_free:
            each = np.arange(count)
            moved, places = (self._moved[:, rows], each), (self._places[:, rows], each)
        low, high = self.limits.at(rows).ends
        longest, kept = STEP * np.minimum(theta - low, high - theta), self._steps.take(rows, 1)
        steps = np.maximum(np.minimum(kept, longest), np.spacing(np.abs(theta)))
        steps = (theta + steps) - theta  # So that it adds without rounding.
        free, steps = self._free.take(rows, 1)[moved], steps[moved]
        points = theta[:, :, None].repeat(self._moves.shape[1], axis=2)
        points[moved] += (steps * free)[..., None] * self._moves[:, None]
        heights = self.base.heights(points.swapaxes(1, 2), self.rows[rows])
        found = self._weights @ (heights[1:] - heights[0])

        size = np.abs(found) / (self.size[rows] + np.abs(heights[0]) / ORDINARY)
        change = np.sqrt(size[:m] * size[:m] + size[m :: m + 1]) / STEP
        off = (change > LEEWAY) | (change < 1 / LEEWAY) & (LEEWAY * steps < longest[moved])
        off &= free & (change < np.inf)
        if any_of(off):
            wanted = steps / change.clip(1 / MOST_CHANGE, MOST_CHANGE)
            kept[moved] = np.where(off, wanted, kept[moved])
            self._steps[:, rows] = kept

        result = np.zeros((1 + k + k * k, count))
        found[:m] /= steps
        found[m:] /= (steps[:, None] * steps).reshape(m * m, count)
        result[0], result[places] = heights[0], found
        return result, change, np.logical_or.reduce(off)
