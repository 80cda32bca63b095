"""Each kink may hold a peak of its own, which shows only once the other variables have adapted."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .climb import climb
from .newton import USUAL, Effort
from .scout import varied
from .surface import Status, Summit, Surface

# Of the range over √n: a few errors.
NEARBY = np.outer([-1, 1], [0.02, 0.05, 0.1, 0.2, 0.4]).ravel()
MOST_CORNERS = 24  # So many are tried beside the top, and as many over the whole range.
SHORT = Effort(30)  # A refit of the ridge that needs more steps is running off.
RELEASED = 3  # A peak between two kinks is beside one of the highest few.


def along_kinks(
    surface: Surface, j: int, top: Array, afar: Array, rows: Array, free: bool = True
) -> Array:
    """(k, S, B) starts with variable j on its kinks. The rest are as at `top`, or else `afar`."""
    error = surface.length(j, rows) / np.sqrt(surface.size[rows]) * free
    starts = [varied(top, j, top[j] + NEARBY[:, None] * error)]
    if free and (corners := surface.corners(j, rows)) is not None:
        spread = np.linspace(0, len(corners) - 1, min(len(corners), MOST_CORNERS))
        starts.append(varied(top, j, _nearest(corners, top[j])))
        starts.append(varied(afar, j, corners[spread.round().astype(int)]))
    elif free and surface.rounded:  # A few values of a covariate set kinks far apart in any sample.
        starts.append(varied(top, j, top[j] + NEARBY[:, None] * surface.length(j, rows) / 2))
    every, limits = np.hstack(starts), surface.limits.at(rows)
    every[j] = np.clip(every[j], *limits.ends[:, j])
    excluded = (every[j] == limits.ends[:, j, None]) & ~limits.closed[:, j, None]
    return np.where(excluded.any(axis=0), np.nan, every)


def _nearest(corners: Array, place: Array) -> Array:
    """A run of the (C, B) corners around each place. If it is not one, the points between them."""
    count = min(len(corners), MOST_CORNERS)
    first = ((corners < place).sum(axis=0) - count // 2).clip(0, len(corners) - count)
    run = np.take_along_axis(corners, first + np.arange(count)[:, None], 0)
    return np.where((run == place).any(axis=0), run, (run + np.vstack([run[1:], run[-1:]])) / 2)


class Ridge(NamedTuple):
    """High (k, S) points of one function, each the best with the kinked variables where they are.

    The `hills` among them are no lower than their neighbours.
    """

    theta: Array
    hills: Array

    def climb(
        self, surface: Surface, start: Array, rows: Array, pinned: Array | None = None
    ) -> Summit:
        """The highest of the climbs from each start, and from the ridge with its pinned values."""
        kinked, each = surface.kinked_mask(len(start))[:, None], np.arange(len(rows))
        pinned = np.zeros(start.shape, bool) if pinned is None else pinned
        if kinked.all() or not (kinked & ~pinned).any():
            return climb(surface, start, rows, pinned)
        starts = np.where(pinned[:, None], start[:, None], self.theta[..., None])
        refitted, heights = _each(surface, starts, rows, pinned | kinked, SHORT)
        best = refitted.theta[:, np.argsort(-heights, axis=0)[:RELEASED], each]
        ends, heights = _each(surface, np.hstack([start[:, None], best]), rows, pinned)
        return ends[heights.argmax(axis=0), each]


def _each(
    surface: Surface, starts: Array, rows: Array, pinned: Array, effort: Effort = USUAL
) -> tuple[Summit, Array]:
    """Climbs from (k, S, B) starts, and their heights, which are −∞ unless they have levelled."""
    count, ends = starts.shape[1], Summit.unstarted(starts)
    flat = starts.reshape(len(starts), -1), np.tile(rows, count), np.tile(pinned, count)
    ends[np.ones(ends.value.shape, bool).nonzero()] = climb(surface, *flat, effort)
    level = (ends.status <= Status.PLATEAU) & np.isfinite(ends.value)
    return ends, np.where(level, ends.value, -np.inf)


def ridge_through(surface: Surface, top: Array, floor: float) -> Ridge | None:
    """That of the first function, above `floor`. None unless its kinks are known."""
    row, points, hills = np.zeros(1, int), [], []
    for j in surface.kinked:
        if surface.corners(j, row) is None:
            continue
        starts = along_kinks(surface, j, top, top, row)
        starts = starts[:, np.unique(starts[j, :, 0], return_index=True)[1]]
        ends, heights = _each(surface, starts, row, surface.kinked_mask(len(top))[:, None])
        padded, high = np.r_[-np.inf, heights[:, 0], -np.inf], heights[:, 0] > floor
        points.append(ends.theta[:, high, 0])
        hills.append(((padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:]))[high])
    return Ridge(np.hstack(points), np.hstack(hills)) if sum(map(len, hills)) else None
