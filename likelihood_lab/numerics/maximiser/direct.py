"""Searches that use heights alone, for tops where derivatives say nothing."""

from dataclasses import dataclass

import numpy as np

from .. import work
from ..arrays import Array
from .surface import Surface

ROUNDING = 1e-13  # Of a height's size. Heights that differ by less count as equal.
MAX_ROUNDS = 120  # Enough to widen or narrow a bracket across all that floating point resolves.
BESIDE = 1e-8  # Of a bracket. A corner that is higher than points so near is the top.
SIMPLEX_SPREAD = 1e-10  # A simplex whose heights agree to this has closed on its top.
SIMPLEX_STEPS = 300  # For each variable.


@dataclass
class Slices:
    """Each function's heights along variable j, with the others as they are in theta."""

    surface: Surface
    theta: Array
    rows: Array
    j: int

    def __call__(self, positions: Array) -> Array:
        points = np.empty((len(self.theta), *positions.shape))
        points[:] = self.theta.reshape(len(points), *[1] * (positions.ndim - 1), -1)
        points[self.j] = positions
        return self.surface.heights(points, self.rows)

    def only(self, kept: Array) -> "Slices":
        return Slices(self.surface, self.theta[:, kept], self.rows[kept], self.j)

    @property
    def fractions(self) -> Array:
        """Where to look between two ends. Small problems take few rounds of many points."""
        return np.linspace(0, 1, 33 if self.surface.size[self.rows].sum() < 1000 else 7)[:, None]


def noise_in(surface: Surface, heights: Array, rows: Array) -> Array:
    """How far rounding alone can move each of the heights."""
    return ROUNDING * (np.abs(heights) + surface.size[rows])


def top_of_slice(
    surface: Surface, theta: Array, rows: Array, j: int, drop: float
) -> tuple[Array, Array]:
    """The middle of the highest stretch along variable j, and whether lower ground encloses it."""
    heights, limits = Slices(surface, theta, rows, j), surface.limits.at(rows)
    centre = heights(theta[j])
    noise = noise_in(surface, centre, rows)
    reach = np.array([[-0.1], [0.1]]) * surface.length(j, rows)
    for _ in range(MAX_ROUNDS // 2):
        ends = np.clip(theta[j] + reach, *limits.ends[:, j])
        there = heights(ends)  # If a real drop is wanted, overflow to −∞ is not one.
        lower = (there < centre - noise - drop) & (np.isfinite(there) | (drop == 0))
        enclosed = lower | (limits.closed[:, j] & (ends == limits.ends[:, j]))
        if enclosed.all():
            break
        reach = np.where(enclosed, reach, 4 * reach)
    corners = surface.corners(j, rows)
    if corners is None:
        top = np.full(len(rows), np.nan)
    else:
        top = _at_corners(heights, corners, ends, centre, noise)
    if len(todo := np.flatnonzero(np.isnan(top))):
        top[todo] = _zoomed(heights.only(todo), ends[:, todo], centre[todo], noise[todo])
    for end, closed in zip(limits.ends[:, j], limits.closed[:, j], strict=True):
        top = np.where(closed & (np.abs(top - end) < BESIDE * (ends[1] - ends[0])), end, top)
    return top, enclosed.all(axis=0)


def falls_on_both_sides(surface: Surface, theta: Array, rows: Array, j: int) -> Array:
    """Whether each point is on a sharp crest along variable j."""
    moves = BESIDE * surface.length(j, rows) * np.array([[0], [-1], [1]])
    centre, *sides = Slices(surface, theta, rows, j)(theta[j] + moves)
    return np.asarray(np.maximum(*sides) < centre - noise_in(surface, centre, rows))


def _at_corners(heights: Slices, corners: Array, ends: Array, centre: Array, noise: Array) -> Array:
    """The highest of the (C, B) corners between the ends, or the middle of a level pair.

    It is NaN unless the ground falls at once on both sides.
    """
    each, fractions = np.arange(len(centre)), heights.fractions
    low = (corners < ends[0]).sum(axis=0).clip(max=len(corners) - 1)
    high = ((corners <= ends[1]).sum(axis=0) - 1).clip(low)
    while True:
        widest = (high - low).max()
        shares = fractions if widest >= len(fractions) else np.linspace(0, 1, widest + 1)[:, None]
        places = (low + (high - low) * shares).round().astype(int)
        values = heights(corners[places, each])
        best = values.argmax(axis=0)
        if widest < len(fractions):
            break
        apart = np.ceil((high - low) * fractions[1]).astype(int)
        low, high = np.clip([places[best, each] - apart, places[best, each] + apart], low, high)
    level = values[best, each]
    tied, tried = values >= level - noise, corners[places, each]
    left, right = np.where(tied, tried, np.inf).min(0), np.where(tied, tried, -np.inf).max(0)
    gap, middle = BESIDE * (ends[1] - ends[0]), left / 2 + right / 2
    before, between, after = heights(np.array([left - gap, middle, right + gap]))
    sharp = (np.maximum(before, after) < level - noise) & (np.abs(between - level) <= noise)
    inside = (ends[0] <= left - gap) & (right + gap <= ends[1])
    return np.where(sharp & inside & (level >= centre - noise), middle, np.nan)


def _zoomed(heights: Slices, ends: Array, centre: Array, noise: Array) -> Array:
    """Close in on the highest stretch's left end and its right end side by side."""
    fractions, outer, inner = heights.fractions[..., None], ends, ends[::-1]
    for _ in range(MAX_ROUNDS):
        grid = outer + (inner - outer) * fractions
        if (outer == inner[::-1]).all():  # Until the two ends part, one grid serves both.
            grid[:, 1] = grid[::-1, 0]
            values = heights(grid[:, 0])
            values = np.stack([values, values[::-1]], axis=1)
        else:
            values = heights(grid)
        centre = np.maximum(centre, values.max(axis=(0, 1)))
        level = np.where(values.max(axis=0) >= centre - noise, centre, values.max(axis=0))
        first = (values >= level - noise).argmax(axis=0)[None]
        best, outer, inner = (
            np.take_along_axis(grid, (first + shift).clip(0, len(grid) - 1), 0)[0]
            for shift in (0, -1, 1)
        )
        resolved = np.abs(inner - outer) <= 4 * np.spacing(np.abs(best))
        if (resolved | ~(np.ptp(values, axis=0) > noise) & (values[0] > -np.inf)).all():
            break
    options = np.array([best.mean(axis=0), *best, heights.theta[heights.j]])
    values = heights(options)
    values[0] += 10 * noise  # The middle wins, unless a dip lies between the ends.
    return np.take_along_axis(options, values.argmax(axis=0)[None], 0)[0]


def distances_to_fall(surface: Surface, theta: Array, rows: Array, axes: Array) -> Array:
    """How far to go along each of the (k, m, B) axes for the height to fall by about 1."""
    distances = 4.0 ** np.arange(-25, 25)
    moves = axes[:, :, None] * distances[:, None]
    fallen = ~(
        surface.heights(theta[:, None, None] + moves, rows) > surface.values(theta, rows) - 1
    )
    return distances[fallen.argmax(axis=1)] / 2


def simplex(surface: Surface, theta: Array, rows: Array, edges: Array) -> tuple[Array, Array]:
    """Nelder and Mead's method, from simplices with (k, m, B) `edges`: the tops and heights.

    It can follow a sharp ridge that runs between the axes, where slices along them stall.
    """
    corners = np.concatenate([theta[:, None], theta[:, None] + edges], axis=1)
    corners = surface.limits.at(rows).clip(corners)
    values, live = surface.heights(corners, rows), np.arange(len(rows))
    moves = np.array([1, 2, 0.5, -0.5])[:, None]  # Reflect, expand, and contract on either side.
    for _ in range(SIMPLEX_STEPS * edges.shape[1]):
        work.check()
        order = np.argsort(-values[:, live], axis=0)
        corners[:, :, live], values[:, live] = corners[:, order, live], values[order, live]
        live = live[values[0, live] - values[-1, live] > SIMPLEX_SPREAD]
        if not len(live):
            break
        centre = corners[:, :-1, live].mean(axis=1, keepdims=True)
        trials = centre + moves * (centre - corners[:, -1:, live])
        trials = surface.limits.at(rows[live]).clip(trials)
        tried, each = surface.heights(trials, rows[live]), np.arange(len(live))
        best, second_worst, worst = values[[0, -2, -1]][:, live]
        expand = (tried[0] > best) & (tried[1] > tried[0])
        choice = np.select([expand, tried[0] > second_worst, tried[0] > worst], [1, 0, 2], 3)
        taken = (choice < 2) | (tried[choice, each] > np.maximum(worst, tried[0]))
        corners[:, -1, live[taken]] = trials[:, choice, each][:, taken]
        values[-1, live[taken]] = tried[choice, each][taken]
        if len(shrunk := live[~taken]):
            corners[:, :, shrunk] = (corners[:, :, shrunk] + corners[:, :1, shrunk]) / 2
            values[:, shrunk] = surface.heights(corners[:, :, shrunk], rows[shrunk])
    top, each = values.argmax(axis=0), np.arange(len(rows))
    return corners[:, top, each], values[top, each]
