"""What the maximiser climbs, and what it reports.

A surface is a batch of functions of k variables. Column i of `theta` is a point, and `rows[i]`
says which function it belongs to, so many climbs on many functions share each array operation.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array

SAME_HEIGHT = 1e-5  # Climbs to one peak end at heights closer than this.
GENTLE = 0.01  # Rounding error can mimic so slight a curvature, for a step or two.


@dataclass(frozen=True)
class Limits:
    """The lower and upper `ends` of each variable, and which of them are `closed`, so allowed.

    Both are (2, k, B), or (2, k, 1) if all the functions agree.
    """

    ends: Array
    closed: Array

    def at(self, rows: Array) -> "Limits":
        if self.ends.shape[2] == 1:
            return self
        return Limits(self.ends[..., rows], self.closed[..., rows])

    @cached_property
    def unlimited(self) -> Array:
        """Which variables can take any real value, as (k, 1)."""
        return np.isinf(self.ends[0, :, :1]) & np.isinf(self.ends[1, :, :1])

    @cached_property
    def limited(self) -> Array:
        return ~self.unlimited

    @cached_property
    def any_limited(self) -> bool:
        return bool(self.limited.any())

    @cached_property
    def any_closed(self) -> bool:
        return bool(self.closed.any())

    def touched(self, theta: Array) -> Array:
        """Which variables are on a closed end."""
        return (self.closed & (theta == self.ends)).any(axis=0)

    def clip(self, points: Array) -> Array:
        """(k, S, B) points, each moved onto any end that it has passed."""
        return np.asarray(points.clip(*self.ends[:, :, None]))

    def contain(self, theta: Array) -> Array:
        inside = (self.ends[0] < theta) & (theta < self.ends[1])
        return np.asarray((inside | self.touched(theta) if self.any_closed else inside).all(axis=0))


class Surface:
    """Subclasses give `limits`, `size`, `values` and `derivatives`."""

    limits: Limits
    size: Array  # How many terms each function adds up, which sets the size of its changes.
    precision = 1e-12  # Curvature below this share of the whole cannot be told from none.
    kinked: tuple[int, ...] = ()  # The variables in which there are corners.
    rounded = False  # Whether it is like a parabola from afar, so that Newton's method gets near.
    costly = False  # Whether each height takes so long that a search must make do with few climbs.
    thin = False  # Whether it has so few terms for each variable that no peak is safe from rivals.
    hidden = 0  # How many further variables count in judging how wide a search must be.
    spurious = False  # Whether the caller passes over some of the peaks.
    whole: int | None = None  # The variable, if any, that takes only whole numbers.

    @property
    def numerical(self) -> bool:
        """Whether any of its derivatives come from finite differences."""
        return self.precision > Surface.precision

    def values(self, theta: Array, rows: Array) -> Array:
        """The heights, which are −∞ where a function is not defined."""
        raise NotImplementedError

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        """Height, gradient and Hessian, as `arrays.unpack` reads them.

        They are taken along the columns of `basis`, or else along the variables.
        """
        raise NotImplementedError

    def basis(self, pinned: Any = None) -> Array | None:
        """(k, k) directions along which the Hessian keeps its digits; None if the axes will do.

        The directions mix only unlimited variables that the (k,) mask does not pin.
        """
        return None

    def scatter(self, theta: Array, rows: Array) -> Array | None:
        """(k, k, B) matrices like each function's curvature, even at a kink; None if unknown."""
        return None

    def far_plateau(self, rows: Array, top: Array) -> "Summit | None":
        """(k, S, B) level places that climbs would miss. Those far below `top` may be left out."""
        return None

    def kinked_mask(self, k: int) -> Array:
        return np.isin(np.arange(k), self.kinked)

    def corners(self, j: int, rows: Array) -> Array | None:
        """(C, B) rising values at which variable j is likely to have its corners."""
        return None

    def lengths(self, rows: Array) -> Array:
        """A distance over which each function changes much, for a variable that is a position."""
        return np.ones(len(rows))

    def length(self, j: int, rows: Array) -> Array:
        """The same for variable j, which may have units of its own."""
        return self.lengths(rows)

    def heights(self, points: Array, rows: Array) -> Array:
        """`values` at (k, ..., B) points, whose last axis goes with `rows`."""
        flat = points.reshape(len(points), -1)
        every = rows[None].repeat(flat.shape[1] // max(len(rows), 1), axis=0).ravel()
        return self.values(flat, every).reshape(points.shape[1:])


class Status:
    """How a climb ended. NumPy compares plain integers five times as fast as an enumeration."""

    PEAK = 0  # At a local maximum.
    PLATEAU = 1  # On ground too flat to go on.
    RISING = 2  # Still going up when its steps ran out.
    BLOCKED = 3  # Still going up, against a place where the function is not defined.
    OUTRUN = 4  # Given up, as too slow to reach a peak that another climb has found.
    REJECTED = 5  # At a place that the caller passes over.
    UNSTARTED = 6  # Its start was missing, or the function is not defined there.


@dataclass
class Summit:
    """Where climbs ended. `theta` is (k, ...), and the other arrays have its remaining shape.

    `firmness` is the least curvature on a log or logit scale. It is 0 on a kink or a flat top.
    """

    theta: Array
    value: Array
    status: Array
    firmness: Array

    @classmethod
    def unstarted(cls, theta: Array) -> "Summit":
        shape = theta.shape[1:]
        status = np.full(shape, Status.UNSTARTED)
        return cls(theta.copy(), np.full(shape, -np.inf), status, np.zeros(shape))

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        return self.theta, self.value, self.status, self.firmness

    @property
    def peaked(self) -> Array:
        return self.status == Status.PEAK

    @property
    def firm(self) -> Array:
        """Which are peaks that rounding error cannot have made."""
        return self.peaked & (self.firmness > GENTLE)

    def __getitem__(self, chosen: Any) -> "Summit":
        index = (..., *chosen) if isinstance(chosen, tuple) else (..., chosen)
        return Summit(
            self.theta[index], self.value[index], self.status[index], self.firmness[index]
        )

    def __setitem__(self, chosen: Any, other: "Summit") -> None:
        index = (..., *chosen) if isinstance(chosen, tuple) else (..., chosen)
        self.theta[index], self.value[index], self.status[index], self.firmness[index] = (
            other.arrays
        )
