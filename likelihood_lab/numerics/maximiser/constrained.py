"""Maximise subject to g(θ) = aim, by the method of multipliers (Hestenes, 1969; Powell, 1969).

A spring pulls g towards an anchor while the surface is climbed. Wherever the climb stops, no
nearby point with the same g is higher. The anchor then moves to close the gap that is left.
"""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ..arrays import Array, unpack
from .climb import climb
from .kinks import Ridge
from .surface import Status, Summit, Surface

# In each round, against a curvature of 1. The first is slack enough to follow a curved valley.
STIFFNESSES = (1e2, 1e4, 1e4, 1e4, 1e4, 1e4, 1e4, 1e4)
CHOOSING = 2  # After so many rounds, the gap is too small for another kink to take the lead.
MET = 1e-8  # A gap of this many standard errors changes no digit that is shown.
FURTHEST = 100  # A gap counts as at most this many, or the spring's energy would swamp the height.


class Function(Protocol):
    """g: its (B,) values, and its derivatives as a surface gives them."""

    def value(self, theta: Array) -> Array: ...

    def derivatives(self, theta: Array, basis: Array | None = None) -> Array: ...


class Pulled(Surface):
    """Function i is the base's function `rows[i]`, less ½ · stiffness · (g − anchor)²."""

    def __init__(self, base: Surface, rows: Array, g: Function, anchor: Array, stiffness: Array):
        self.base, self.rows, self.g = base, rows, g
        self.anchor, self.stiffness = anchor, stiffness
        self.limits, self.size = base.limits.at(rows), base.size[rows]
        self.precision, self.kinked, self.whole = base.precision, base.kinked, base.whole
        self.rounded = base.rounded

    def basis(self, pinned: Any = None) -> Array | None:
        return self.base.basis(pinned)

    def corners(self, j: int, rows: Array) -> Array | None:
        return self.base.corners(j, self.rows[rows])

    def scatter(self, theta: Array, rows: Array) -> Array | None:
        if (matrices := self.base.scatter(theta, self.rows[rows])) is None:
            return None
        slope = unpack(self.g.derivatives(theta), len(theta))[1]
        return matrices + self.stiffness[rows] * slope * slope[:, None]

    def length(self, j: int, rows: Array) -> Array:
        return self.base.length(j, self.rows[rows])

    def lengths(self, rows: Array) -> Array:
        return self.base.lengths(self.rows[rows])

    def values(self, theta: Array, rows: Array) -> Array:
        energy = self.stiffness[rows] * (self.g.value(theta) - self.anchor[rows]) ** 2 / 2
        return np.fmax(self.base.values(theta, self.rows[rows]) - energy, -np.inf)

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        result = self.base.derivatives(theta, self.rows[rows], basis)
        value, gradient, hessian = unpack(result, len(theta))
        g, slope, bend = unpack(self.g.derivatives(theta, basis), len(theta))
        stiffness, gap = self.stiffness[rows], g - self.anchor[rows]
        value -= stiffness * gap**2 / 2
        gradient -= stiffness * gap * slope
        hessian -= stiffness * (gap * bend + slope * slope[:, None])
        return result


def hold(
    surface: Surface,
    start: Array,
    rows: Array,
    g: Function,
    aim: Array,
    spread: Callable[[Array, Array], Array],
    ridge: Ridge | None = None,
) -> tuple[Summit, Array]:
    """The highest points near `start` at which g is `aim`, or as close to it as g can come.

    `spread(theta, columns)` says how large a change in g is natural there. Also gives
    whether each aim was met.
    """
    summit, force, live = Summit.unstarted(start), np.zeros(len(rows)), np.arange(len(rows))
    met, gap = np.zeros(len(rows), bool), aim - g.value(start)
    shift = np.zeros(len(rows))
    for turn, relative in enumerate(STIFFNESSES):
        theta = summit.theta[:, live]
        unit = np.fmax(spread(theta, live), np.abs(gap[live]) / FURTHEST)
        stiffness = relative / np.where(unit > 0, unit, 1) ** 2
        most = np.abs(shift[live])  # The gap that is left, on top of the last shift, closes it.
        anchor = aim[live] + np.clip(force[live] / stiffness, -most, most)
        pulled = Pulled(surface, rows[live], g, anchor, stiffness)
        way = ridge.climb if ridge and turn < CHOOSING else climb
        summit[live] = ends = way(pulled, theta, np.arange(len(live)))
        reached = g.value(ends.theta)
        moved = reached != aim[live] - gap[live]
        force[live], gap[live] = stiffness * (anchor - reached), aim[live] - reached
        shift[live] = anchor - reached
        enough = np.fmax(MET * spread(ends.theta, live), 4 * np.spacing(np.abs(reached)))
        met[live] = np.abs(gap[live]) <= enough
        live = live[moved & ~met[live] & (ends.status <= Status.RISING)]
        if not len(live):
            break
    summit.value = surface.values(summit.theta, rows)
    return summit, met
