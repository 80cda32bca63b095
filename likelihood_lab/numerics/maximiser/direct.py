"""Searches that use heights alone, for tops where derivatives say nothing."""

import numpy as np

from .. import work
from ..arrays import Array
from .surface import Surface

ROUNDING = 1e-13  # Of a height's size. Heights that differ by less count as equal.
MAX_ROUNDS = 120  # Enough to widen or narrow a bracket across all that floating point resolves.
SIMPLEX_SPREAD = 1e-10  # A simplex whose heights agree to this has closed on its top.
SIMPLEX_STEPS = 300  # For each variable.


def top_of_slice(
    surface: Surface, theta: Array, rows: Array, j: int, drop: float
) -> tuple[Array, Array]:
    """The middle of the highest stretch along variable j, and whether lower ground encloses it."""

    def heights(positions: Array) -> Array:
        points = np.empty((len(theta), *positions.shape))
        points[:] = theta.reshape(len(theta), *[1] * (positions.ndim - 1), -1)
        points[j] = positions
        return surface.heights(points, rows)

    limits = surface.limits.at(rows)
    centre = heights(theta[j])
    noise = ROUNDING * (np.abs(centre) + surface.size[rows])
    reach = np.array([[-0.1], [0.1]]) * surface.length(j, rows)
    for _ in range(MAX_ROUNDS // 2):
        ends = np.clip(theta[j] + reach, *limits.ends[:, j])
        there = heights(ends)  # If a real drop is wanted, overflow to −∞ is not one.
        lower = (there < centre - noise - drop) & (np.isfinite(there) | (drop == 0))
        enclosed = lower | (limits.closed[:, j] & (ends == limits.ends[:, j]))
        if enclosed.all():
            break
        reach = np.where(enclosed, reach, 4 * reach)

    # Zoom in on the stretch's left end and its right end side by side.
    size = 33 if surface.size[rows].sum() < 1000 else 7
    fractions = np.linspace(0, 1, size)[:, None, None]
    outer, inner = ends, ends[::-1]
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
            np.take_along_axis(grid, (first + shift).clip(0, size - 1), 0)[0]
            for shift in (0, -1, 1)
        )
        resolved = np.abs(inner - outer) <= 4 * np.spacing(np.abs(best))
        if (resolved | ~(np.ptp(values, axis=0) > noise) & (values[0] > -np.inf)).all():
            break
    options = np.array([best.mean(axis=0), *best, theta[j]])
    values = heights(options)
    values[0] += 10 * noise  # The middle wins, unless a dip lies between the ends.
    return np.take_along_axis(options, values.argmax(axis=0)[None], 0)[0], enclosed.all(axis=0)


def simplex(surface: Surface, theta: Array, rows: Array, edges: Array) -> tuple[Array, Array]:
    """Nelder and Mead's method, from simplices with (k, m, B) `edges`: the tops and heights.

    It can follow a sharp ridge that runs between the axes, where slices along them stall.
    """
    corners = np.concatenate([theta[:, None], theta[:, None] + edges], axis=1)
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
