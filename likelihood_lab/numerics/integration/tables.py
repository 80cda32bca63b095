"""Weighted points that stand for densities, and serve for expectations and for sampling."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import BLOCK, Array, quietly, slices
from .frames import PIECES, Frame, LogFunction
from .panels import beyond, outer_heights, refined

LIGHTEST = 1e-30  # Of the whole. Lighter points change no sum, and a formula may fail at them.
GRID = 4096  # Cells on which many quantiles are interpolated.
ALMOST_ALL = 1 - 1e-9  # Of a piece. Its right edge is the next whole number, which it leaves out.
STRAIGHT = 0.004  # Of a cell's width: the error in probability is then under 1e-6.


class Table:
    """E g(X) is close to `(probability * g(x)).sum()`, when the table is of one density.

    `total` is each density's mass, infinite if that diverges, and `error` bounds its error. Towards
    each end, the mass falls as the `powers` (2, R) of the distance. `emphasis(x, owners)` is the
    size of a function whose expectation must be accurate too.
    """

    def __init__(
        self, log_f: LogFunction, frame: Frame, hints: Array, emphasis: LogFunction | None = None
    ) -> None:
        def weighted(x: Array, owners: Array) -> Array:
            assert emphasis is not None
            return log_f(x, owners) + np.log1p(np.nan_to_num(emphasis(x, owners), posinf=0))

        self.frame, self._log_f, self.count = frame, log_f, len(hints)
        extra = np.clip(
            np.nan_to_num(frame.coordinate(hints)), frame.span[:, :1], frame.span[:, 1:]
        )
        edges = np.sort(np.hstack([frame.ladder(), extra]), axis=1)
        panels = refined(
            weighted if emphasis else log_f, frame, edges, np.arange(self.count), self.count
        )
        mass = np.exp(panels.log_mass)
        self._inner = inner = np.bincount(panels.owner, mass, self.count)
        self._panels, self._kept = panels, mass > LIGHTEST * inner[panels.owner]
        self._outer_x, self._outer_heights, self._distances = outer_heights(log_f, frame)
        self._remainders, doubt, powers = beyond(self._outer_heights, self._distances, inner)
        self.powers, self._emphasis = powers.T, emphasis
        self.total = inner + self._remainders.sum(axis=1)
        self.error = np.bincount(panels.owner, np.exp(panels.log_error), self.count) + doubt.sum(
            axis=1
        )

    @cached_property
    @quietly()
    def _nodes(self) -> tuple[Array, Array, Array]:
        """The (P, m) points of the panels that matter, their masses, and the (P,) owners."""
        panels, kept = self._panels, self._kept
        x, owner = panels.x[kept], panels.owner[kept]
        shares, log_mass = panels.shares[kept], panels.log_mass[kept]
        if self._emphasis:  # It only places the panels, so noise in it does no harm.
            edges = panels.left[kept], panels.right[kept]
            _, shares, log_mass, _ = self.frame.rule(self._log_f, owner, *edges)
        mass = shares * np.exp(log_mass[:, None])
        return x, np.where(mass > LIGHTEST * self._inner[owner, None], mass, 0), owner

    def points(self, lightest: float = 0) -> tuple[Array, Array, Array]:
        """The points with more mass than `lightest`, their masses, and their owners."""
        x, mass, owner = self._nodes
        used = (mass > lightest).nonzero()
        return x[used], mass[used], owner[used[0]]

    @cached_property
    def x(self) -> Array:
        return self.points()[0]

    @cached_property
    def probability(self) -> Array:
        return self.points()[1]

    @quietly()
    def expect(self, g: Callable[[Array, Array], Array], tails: bool = True) -> tuple[Array, Array]:
        """The (q, R) integrals of g against each density, and their errors.

        `g(x, owners)` gives (q, P, m) values for (P, m) points.
        """
        x, mass, owner = self._nodes
        terms = np.where(mass > 0, g(x, owner) * mass, 0)
        widths = (self._panels.right - self._panels.left)[self._kept]
        inner, rough, size = (
            np.array([np.bincount(owner, row, self.count) for row in each])
            for each in (*self.frame.totals(terms, x, widths), np.abs(terms).sum(axis=-1))
        )
        if not tails:
            return inner, rough
        # A point with no mass is left out, or its huge values would set the steps of differences.
        middle, by_mass = np.zeros(self.count), np.argsort(mass.max(axis=1))
        middle[owner[by_mass]] = x[by_mass, x.shape[1] // 2]
        far = np.where(self._outer_heights > 0, self._outer_x, middle[:, None, None])
        outer = g(far.reshape(self.count, -1), np.arange(self.count))
        heights = outer.reshape(-1, *self._outer_x.shape) * self._outer_heights
        remainder, error, _ = beyond(
            np.where(self._outer_heights > 0, heights, 0), self._distances, size
        )
        return inner + remainder.sum(axis=-1), rough + error.sum(axis=-1)

    @cached_property
    def _pieces(self) -> tuple[Array, ...]:
        """Short pieces in order: where each starts, its width, lean, share, and the shares so
        far."""
        panels, kept = self._panels, np.flatnonzero(self._kept)
        kept = kept[np.lexsort((panels.left[kept], panels.owner[kept]))]
        owner = panels.owner[kept]
        edges = self.frame.split(panels.left[kept], panels.right[kept], PIECES)
        mass, lean = self.frame.pieces(self._log_f, owner, edges)
        whole = np.exp(panels.log_mass[kept]) / self.total[owner]
        mass = np.nan_to_num(mass * (whole / mass.sum(axis=1))[:, None]).ravel()
        owner = owner.repeat(PIECES)
        upto = np.cumsum(mass)
        first = np.searchsorted(owner, np.arange(self.count))
        upto += (
            np.arange(self.count) + self._remainders[:, 0] / self.total - (upto - mass)[first]
        )[owner]
        used = mass > 0
        return tuple(
            a[used]
            for a in (
                edges[:, :-1].ravel(),
                np.diff(edges).ravel(),
                lean.ravel(),
                mass,
                upto,
                owner,
            )
        )

    @quietly()
    def quantile(self, u: Any, owners: Any = 0) -> Array:
        """The inverse distribution function, to about 1e-6 in probability."""
        u = np.asarray(u, dtype=float)
        if self.count == 1 and u.size > 8 * GRID:
            return _interpolated(self._inverse, u)
        return self._inverse(u, owners)

    def _inverse(self, u: Array, owners: Any = 0) -> Array:
        start, width, lean, mass, upto, owner = self._pieces
        first, last = np.searchsorted(owner, [owners, owners + 1])
        piece = np.clip(np.searchsorted(upto, u + owners), first, last - 1)
        share, lean = (1 - (upto[piece] - u - owners) / mass[piece]).clip(0, 1), lean[piece]
        # The density is a straight line over a piece, so its mass is a quadratic.
        share = 2 * share / (1 - lean + np.sqrt((1 - lean) ** 2 + 4 * lean * share) + 1e-300)
        t = start[piece] + width[piece] * np.minimum(share, ALMOST_ALL)
        return self.frame.position(t[..., None], owners)[..., 0]


def _interpolated(quantile: Callable[[Array], Array], u: Array) -> Array:
    """For many u, interpolate on an even grid wherever the quantile function is nearly straight."""
    grid = quantile(np.linspace(0, 1, 2 * GRID + 1))
    start, rise = grid[:-1:2], np.diff(grid[::2])
    straight = np.abs(grid[1::2] - start - rise / 2) < STRAIGHT * rise
    rise[~(straight & (start != np.round(start)) | (rise == 0))] = np.nan  # Counts stay whole.
    start, rise = np.append(start, np.nan), np.append(rise, np.nan)  # For u = 1.
    order: Any = "F" if u.flags.f_contiguous else "C"
    flat = u.ravel(order)
    x = flat * GRID
    for part in slices(len(x), BLOCK):
        left = np.floor(x[part])
        cell = left.astype(np.intp)
        x[part] = (x[part] - left) * rise.take(cell, mode="clip") + start.take(cell, mode="clip")
    curved = np.flatnonzero(np.isnan(x))
    x[curved] = quantile(flat[curved])
    return x.reshape(u.shape, order=order)
