"""Where the mass of each of R functions lies, and how to add it up over one panel.

A function takes (P, m) points and the (P,) indices of their owners, and gives logs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..stretch import from_line, stretching, to_line

LogFunction = Callable[[Array, Array], Array]

NEGLIGIBLE = 45.0  # A log height this far below the top holds no mass that matters.
CLOSEST = 2.0**-44  # Of an end's size. Nearer than this, x cannot resolve its distance from it.
CLOSEST_IF_MOVING = 2.0**-28  # Of the bulk's distance. Nearer, the end itself is not known so well.
LOG_REACH = 230.0  # A factor of 1e100, beyond which powers overflow.
LARGEST_COUNT = 1e12  # Beyond it, log Γ loses the digits that a probability needs.
SMOOTH = 1e-3  # Terms that change by less from one whole number to the next add like an integral.
INSIDE = 1e-10  # The outer nodes lie this share inside a panel, so a jump at its edge is no matter.
NARROWEST = 1e-13  # In t, or of x. Only a panel beside a pole or a jump gets this narrow.
PIECES = 32


def _chebyshev(nodes: Array) -> Array:
    """The polynomial of each degree, in rows, at nodes in [0, 1]."""
    return np.cos(np.outer(np.arange(len(nodes)), np.arccos(2 * nodes - 1)))


def _clenshaw_curtis(order: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]. The nodes include both ends, so no steep edge goes unseen."""
    nodes = -np.cos(np.pi * np.arange(order + 1) / order)
    moments = [0 if degree % 2 else 1 / (1 - degree**2) for degree in range(order + 1)]
    weights = np.linalg.solve(_chebyshev((nodes + 1) / 2), moments)
    return ((nodes + 1) / 2).clip(INSIDE, 1 - INSIDE), weights


NODES, WEIGHTS = _clenshaw_curtis(16)
# The rule on every other node is far less exact, so the gap between the two bounds the error. At a
# kink that gap can vanish by chance. The last two Chebyshev coefficients do not vanish with it.
ERROR_WEIGHTS = np.column_stack([WEIGHTS, np.linalg.inv(_chebyshev(NODES))[:, -2:]])
ERROR_WEIGHTS[::2, 0] -= _clenshaw_curtis(8)[1]


def _cleaned(values: Array) -> Array:
    return np.where(values < np.inf, values, -np.inf)


def _scaled(logs: Array) -> tuple[Array, Array]:
    """Each row's largest log, and the exponentials of the row less that."""
    top = np.maximum(logs.max(axis=1), -1e300)
    return top, np.exp(logs - top[:, None])


@dataclass(frozen=True)
class Continuum:
    """The coordinate t in which panels are laid: x = from_line(centre + width · sinh t).

    `ends` and `moving` are (2, R). `centre` and `width` are (R,), on the stretched scale.
    """

    ends: Array
    moving: Array
    centre: Array
    width: Array
    most_panels = 200  # If more than this are rough at once, it is rounding error.

    @classmethod
    def around(cls, quartiles: Array, ends: Array, moving: Array) -> "Continuum":
        """For mass that is thought to have these (3, 1) quartiles."""
        lower, centre, upper = to_line(quartiles.repeat(ends.shape[1], axis=1), *ends)
        return cls(ends, moving, centre, np.where(upper > lower, upper - lower, np.nan))

    @classmethod
    def find(cls, log_f: LogFunction, ends: Array, moving: Array, hints: Array) -> "Continuum":
        """Find each peak and its width, at any scale. The (R, H) hints are places to look."""
        owners, (low, high) = np.arange(ends.shape[1]), ends[:, :, None]
        furthest = np.where(np.isfinite(low) | np.isfinite(high), LOG_REACH, np.inf)

        def on_line(u: Array) -> Array:
            x = from_line(u, low, high)
            value = log_f(x, owners) + np.log(stretching(x, low, high))
            return _cleaned(
                np.where((low < x) & (x < high) & (np.abs(u) < furthest), value, -np.inf)
            )

        return cls(ends, moving, *_peak(on_line, to_line(hints, low, high)))

    def position(self, t: Array, owners: Any) -> Array:
        u = self.centre[owners, None] + self.width[owners, None] * np.sinh(t)
        return from_line(u, *self.ends[:, owners, None])

    def coordinate(self, x: Array) -> Array:
        u = to_line(np.clip(x, *self.ends[:, :, None]), *self.ends[:, :, None])
        return np.arcsinh((u - self.centre[:, None]) / self.width[:, None])

    @cached_property
    def span(self) -> Array:
        """The (R, 2) range of t in which floating-point numbers can follow the function."""
        finite, sides = np.isfinite(self.ends), np.array([[-1], [1]])
        bulk = np.abs(from_line(self.centre, *self.ends) - self.ends)
        gap = np.maximum(CLOSEST * np.abs(self.ends), CLOSEST_IF_MOVING * bulk * self.moving)
        nearest = np.where(
            finite, sides * (to_line(self.ends - sides * gap, *self.ends) - self.centre), np.inf
        )
        reach = np.fmin(nearest, np.clip(12 * self.width, LOG_REACH, 3 * LOG_REACH))
        reach = np.fmin(reach, 3 * LOG_REACH - sides * self.centre)  # Or x itself would overflow.
        return (sides * np.where(finite.any(axis=0), np.arcsinh(reach / self.width), 110)).T

    def ladder(self) -> Array:
        """The (R, L) edges of the first panels."""
        rungs = np.array([0.9, 1.7, 2.5, 3.5, 6, 14, 40, np.inf])
        return np.clip(np.r_[-rungs[::-1], 0, rungs], self.span[:, :1], self.span[:, 1:])

    def outskirts(self) -> tuple[Array, Array]:
        """(R, 2, 3) points at each end of the span and inside it, and their distances from the end
        or, if it is infinite, from the bulk."""
        owners = np.arange(len(self.centre))
        last, finite = self.position(self.span, owners), np.isfinite(self.ends.T)
        anchor = np.where(finite, self.ends.T, from_line(self.centre, *self.ends)[:, None])
        factors = np.exp(np.where(finite, 2, -2)[..., None] * np.arange(3))
        x = anchor[..., None] + (last - anchor)[..., None] * factors
        return x, np.abs(x - anchor[..., None])

    def heights(self, log_f: LogFunction, owners: Array, t: Array) -> tuple[Array, Array]:
        """The points, and the log of the function there times dx/dt."""
        x = self.position(t, owners)
        slope = stretching(x, *self.ends[:, owners, None]) * np.cosh(t) * self.width[owners, None]
        return x, _cleaned(log_f(x, owners) + np.log(slope))

    def rule(
        self, log_f: LogFunction, owners: Array, left: Array, right: Array
    ) -> tuple[Array, ...]:
        """Each panel's points, their shares of its mass, its log mass and its log error."""
        x, logs = self.heights(log_f, owners, left[:, None] + (right - left)[:, None] * NODES)
        top, terms = _scaled(logs)
        top, total = top + np.log(right - left), terms @ WEIGHTS
        shares = terms * (WEIGHTS / total[:, None])
        return (
            x,
            shares,
            top + np.log(total),
            top + np.log(np.abs(ERROR_WEIGHTS.T @ terms.T).max(axis=0)),
        )

    def totals(self, terms: Array, x: Array, widths: Array) -> tuple[Array, Array]:
        """Each panel's sum of (q, P, m) weighted values of some other function, and its error.

        An outer node may be all but on a pole. So the narrowest panels go without theirs, and all
        that they hold is in doubt.
        """
        narrow = (widths < NARROWEST) | (x[:, -1] - x[:, 0] < NARROWEST * np.abs(x[:, 0]))
        sums = np.where(narrow, terms[..., 1:-1].sum(axis=-1), terms.sum(axis=-1))
        errors = np.abs(terms @ (ERROR_WEIGHTS / WEIGHTS[:, None])).max(axis=-1)
        return sums, np.where(narrow, np.abs(sums), errors)

    def split(self, left: Array, right: Array, parts: int) -> Array:
        return left[:, None] + (right - left)[:, None] * (np.arange(parts + 1) / parts)

    def pieces(self, log_f: LogFunction, owners: Array, edges: Array) -> tuple[Array, Array]:
        """The masses between close edges, by Simpson's rule, and how much each leans right."""
        t = edges[:, :1] + (edges[:, -1:] - edges[:, :1]) * np.linspace(0, 1, 2 * PIECES + 1).clip(
            INSIDE, 1 - INSIDE
        )
        height = np.exp(self.heights(log_f, owners, t)[1])
        left, middle, right = height[:, :-1:2], height[:, 1::2], height[:, 2::2]
        mean = (left + 4 * middle + right) / 6
        return mean * np.diff(edges), np.nan_to_num((right - left) / (2 * mean)).clip(-1, 1)

    def with_hidden_ends(self, log_f: LogFunction, hints: Array) -> "Continuum":
        """If a function stops being defined while it still matters, make that point an end."""
        owners, ends = np.arange(len(self.centre)), self.ends.copy()
        t = self.ladder()
        x, logs = self.heights(log_f, owners, t)
        floor = logs.max(axis=1) - NEGLIGIBLE
        for side, order in enumerate((slice(None), slice(None, None, -1))):
            grid, values, live = x[:, order], logs[:, order], owners
            for _ in range(20):  # Each round narrows the gap sixteenfold.
                first, each = (values > -np.inf).argmax(axis=1), np.arange(len(live))
                outer, inner = grid[each, first - 1], grid[each, first]
                matters = (first > 0) & (values[each, first] > floor[live]) & np.isfinite(outer)
                found = matters & (np.abs(outer - inner) <= 2 * np.spacing(np.abs(inner)))
                ends[side, live[found]] = outer[found]
                live, outer, inner = (a[matters & ~found] for a in (live, outer, inner))
                if not len(live):
                    break
                grid = np.linspace(outer, inner, 17, axis=1)
                slope = stretching(grid, *self.ends[:, live, None]) * self.width[live, None]
                values = _cleaned(log_f(grid, live) + np.log(slope))
            else:
                ends[side, live] = outer
        if (ends == self.ends).all():
            return self
        return self.find(log_f, ends, self.moving | (ends != self.ends), hints)


@dataclass(frozen=True)
class Lattice:
    """The same for whole numbers. A panel holds those from its left edge to before its right."""

    ends: Array
    moving: Array
    centre: Array
    width: Array
    most_panels = 20_000

    @classmethod
    def around(cls, quartiles: Array, ends: Array, moving: Array) -> "Lattice":
        lower, centre, upper = np.clip(np.round(quartiles), *ends)
        return cls(ends, moving, centre, upper - lower)

    @classmethod
    def find(cls, log_f: LogFunction, ends: Array, moving: Array, hints: Array) -> "Lattice":
        owners, limits = np.arange(ends.shape[1]), ends.clip(-LARGEST_COUNT, LARGEST_COUNT)

        def lifted(u: Array) -> Array:
            inside = np.round(u).clip(*limits[:, :, None])
            return _cleaned(log_f(inside, owners)) - np.abs(np.round(u) - inside)

        centre, width = _peak(lifted, hints)
        return cls(ends, moving, np.round(centre).clip(*limits), width)

    def position(self, t: Array, owners: Any) -> Array:
        return np.floor(t)

    def coordinate(self, x: Array) -> Array:
        return np.floor(x) + 1

    @cached_property
    def span(self) -> Array:
        return self.ends.clip(-LARGEST_COUNT, LARGEST_COUNT).T + [0, 1]

    def ladder(self) -> Array:
        rungs = np.r_[2.0 ** np.arange(6), 8.0 ** np.arange(2, 12), np.inf]
        steps = np.round(np.maximum(self.width, PIECES)[:, None] * np.r_[-rungs[::-1], 0, rungs])
        return np.clip(self.centre[:, None] + steps, self.span[:, :1], self.span[:, 1:])

    def outskirts(self) -> tuple[Array, Array]:
        x = np.round((self.span - [0, 1])[..., None] * np.exp(-2.0 * np.arange(3)))
        x = x.clip(self.span[:, :1, None], self.span[:, 1:, None] - 1)
        return x, np.where(np.abs(self.ends.T) > LARGEST_COUNT, 1, 0)[..., None] * np.abs(x)

    def rule(
        self, log_f: LogFunction, owners: Array, left: Array, right: Array
    ) -> tuple[Array, ...]:
        """A short panel is added term by term. A long one is integrated, if its terms are
        smooth."""
        count, slots = (right - left)[:, None], np.arange(2 * len(NODES))
        nodes = left[:, None] + (count - 1) * NODES.round(9)
        below = np.minimum(np.floor(nodes), right[:, None] - 2)
        short, part = count <= PIECES, nodes - below
        x = np.where(
            short, left[:, None] + np.minimum(slots, count - 1), np.hstack([below, below + 1])
        )
        logs = _cleaned(log_f(x, owners))
        top, terms = _scaled(logs)
        # The sum is the integral of the line through the terms, and half of each end term.
        weights = (count - 1) * WEIGHTS + np.isin(NODES, NODES[[0, -1]]) / 2
        split = np.hstack([1 - part, part])
        masses = terms * np.where(short, slots < count, np.tile(weights, 2) * split)
        total = masses.sum(axis=1)
        error = np.abs((terms * split) @ np.tile(ERROR_WEIGHTS[:, 0], 2)) * count[:, 0]
        steep = np.abs(logs[:, : len(NODES)] - logs[:, len(NODES) :]) > SMOOTH
        error = np.where(short[:, 0], 0, error + (masses * np.tile(steep, 2)).sum(axis=1))
        return x, masses / total[:, None], top + np.log(total), top + np.log(error)

    def totals(self, terms: Array, x: Array, widths: Array) -> tuple[Array, Array]:
        return terms.sum(axis=-1), np.zeros(terms.shape[:-1])  # A sum meets no pole.

    def split(self, left: Array, right: Array, parts: int) -> Array:
        return left[:, None] + np.round((right - left)[:, None] * (np.arange(parts + 1) / parts))

    def pieces(self, log_f: LogFunction, owners: Array, edges: Array) -> tuple[Array, Array]:
        first, last = edges[:, :-1], np.maximum(edges[:, 1:] - 1, edges[:, :-1])
        points = np.hstack([first, np.floor((first + last) / 2), last]).clip(max=edges[:, -1:] - 1)
        left, middle, right = np.split(np.exp(_cleaned(log_f(points, owners))), 3, axis=1)
        mean = np.where(last - first > 1, (left + 4 * middle + right) / 6, (left + right) / 2)
        return mean * np.diff(edges), np.nan_to_num((right - left) / (2 * mean)).clip(-1, 1)

    def with_hidden_ends(self, log_f: LogFunction, hints: Array) -> "Lattice":
        return self  # A sum needs no care at an end.


Frame = Continuum | Lattice


def _peak(log_f: Callable[[Array], Array], hints: Array) -> tuple[Array, Array]:
    """The highest point of each function on the real line, and the distance over which it falls."""
    each = np.arange(len(hints))
    everywhere = np.broadcast_to(np.sinh(np.linspace(-60, 60, 241)), (len(hints), 241))
    grid = np.sort(np.hstack([everywhere, np.where(np.isfinite(hints), hints, 0.1)]), axis=1)
    for _ in range(16):
        values = log_f(grid)
        best = values.argmax(axis=1)
        centre, top = grid[each, best], values[each, best]
        left = (grid < centre[:, None]).sum(axis=1).clip(1) - 1
        right = (grid <= centre[:, None]).sum(axis=1).clip(max=grid.shape[1] - 1)
        if not (top - np.minimum(values[each, left], values[each, right]) > 0.3).any():
            break
        grid = np.linspace([grid[each, left], centre], [centre, grid[each, right]], 12)
        grid = grid.transpose(2, 1, 0).reshape(len(hints), -1)
    distances = 3.0 ** np.arange(-80, 80)
    sides = log_f(centre[:, None] + np.r_[distances, -distances]).reshape(len(hints), 2, -1)
    return centre, distances[(sides.max(axis=1) < top[:, None] - 0.5).argmax(axis=1)] / 1.5
