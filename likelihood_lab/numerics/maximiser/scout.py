"""Choose where climbs start, from heights alone. `candidates[j]` is (C, B) values for variable
j."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from ..arrays import Array, any_of
from .surface import SAME_HEIGHT, Surface

QUICK_TRIES, QUICK_RANKS = 48, [0, 2, 7]  # The first climbs start from these among those.
WIDE_TRIES, CHAINS, WIDE_STARTS = 400, 4, 30
FEW_STARTS = 8  # In place of WIDE_STARTS, where each climb costs far more than usual.
MOST_RIVALS = 12


class Scout:
    """It gives (k, S, B) starts that differ only in the `free` variables."""

    def __init__(self, surface: Surface, free: Array) -> None:
        self.surface, self.free = surface, free

    def quick(self, candidates: Sequence[Array], rows: Array) -> Array:
        """A few good points among a few dozen."""
        points = self._ranked(self._drawn(candidates, QUICK_TRIES), rows)[0]
        return points[:, [rank for rank in QUICK_RANKS if rank < points.shape[1]]]

    def _drawn(self, candidates: Sequence[Array], count: int) -> Array:
        """Seeded combinations of the candidates. The first takes the first of each."""
        longest = max(map(len, candidates))
        if len(self.free) == 1:
            return np.array([c[np.arange(longest) % len(c)] for c in candidates])
        places = _places(tuple(map(len, candidates)), count)
        return np.array([c[chosen] for c, chosen in zip(candidates, places, strict=True)])

    def _ranked(self, points: Array, rows: Array) -> tuple[Array, Array]:
        """Best first along axis 1, with repeats last."""
        values, each = self.surface.heights(points, rows), np.arange(len(rows))
        order = np.argsort(-np.where(values < np.inf, values, -np.inf), axis=0)
        points, values = points[:, order, each], values[order, each]
        values[1:][(points[:, 1:] == points[:, :-1]).all(axis=0)] = -np.inf
        order = np.argsort(-np.where(values < np.inf, values, -np.inf), axis=0, kind="stable")
        return points[:, order, each], values[order, each]

    def wide(self, candidates: Sequence[Array], rows: Array, guessed: bool) -> Array:
        """The best of many points tried, and a spread of the rest."""
        drawn = self._ranked(self._drawn(candidates, WIDE_TRIES), rows)[0]
        chains = drawn[:, :CHAINS]
        for j in [*self.free, *self.free] if len(self.free) > 1 else []:
            points = varied(chains, j, candidates[j][:, None])
            best = self.surface.heights(points, rows).argmax(axis=0)
            chains = np.take_along_axis(points, best[None, None], 1)[:, 0]
        best = self._ranked(chains, rows)[0][:, 0]
        pool = [
            chains,
            drawn[:, :WIDE_STARTS],
            *(varied(best, j, candidates[j]) for j in self.free),
        ]
        points, values = self._ranked(np.concatenate(pool, axis=1), rows)
        hopeful = (values > values[0] - 5 * self.surface.size[rows] - 20).sum(axis=0)
        surface = self.surface
        kinked = surface.kinked and not (surface.rounded and len(surface.size) == 1)
        slow = surface.costly or kinked or surface.whole is not None
        half = (FEW_STARTS if slow or (guessed and surface.numerical) else WIDE_STARTS) // 2
        spaced = half + np.linspace(0, 1, half)[:, None] * (hopeful - 1 - half).clip(half - 1)
        places = np.vstack([np.arange(half)[:, None].repeat(len(rows), 1), spaced.round()]).astype(
            int
        )
        starts = np.take_along_axis(points, places.clip(max=points.shape[1] - 1)[None], 1)
        return np.where(places < hopeful.clip(1), starts, np.nan)

    def rivals(self, top: Array, candidates: Sequence[Array], rows: Array) -> Array:
        """Other local maxima along the lines through `top`, as (k, S, B) starts."""
        lines = [
            varied(top, j, np.sort(np.concatenate([candidates[j], top[j, None]]), axis=0))
            for j in self.free
        ]
        points, ends = np.concatenate(lines, axis=1), [*accumulate(len(line[0]) for line in lines)]
        values = self.surface.heights(np.concatenate([points, top[:, None]], axis=1), rows)
        values, height, starts = values[:-1], values[-1], [0, *ends[:-1]]
        # Each point is marked by whether the line rises to it, and by whether it falls after it.
        rises, falls = np.ones((2, *values.shape), bool)
        rises[1:], falls[:-1] = (
            values[1:] > values[:-1] + SAME_HEIGHT,
            values[1:] < values[:-1] - SAME_HEIGHT,
        )
        rises[starts], falls[np.subtract(ends, 1)] = True, True
        # A point is a peak if it falls after it, and last changed by rising.
        changed = rises.copy()
        changed[1:] |= falls[:-1]
        last = np.maximum.accumulate(changed * np.arange(len(values))[:, None])
        peaks = falls & rises[last, np.arange(len(rows))] & np.isfinite(values)
        peaks &= (points != top[:, None]).any(axis=0)
        if len(self.free) > 1:
            peaks &= ~(np.abs(values - height) < SAME_HEIGHT)
        if not any_of(peaks):
            return points[:, :0]
        order = np.argsort(-np.where(peaks, values, -np.inf), axis=0)
        order = order[: min(peaks.sum(axis=0).max(), MOST_RIVALS)]
        return np.take_along_axis(np.where(peaks, points, np.nan), order[None], 1)


@lru_cache(maxsize=100)
def _places(lengths: tuple[int, ...], count: int) -> Array:
    """`count` seeded places in each of some lists, the early ones most often."""
    shares = np.random.default_rng(0).random((len(lengths), count)) ** 2
    shares[:, 0] = 0
    return (shares * np.array(lengths)[:, None]).astype(int)


def varied(points: Array, j: int, options: Array) -> Array:
    """(k, ...) points, with each of the options in turn for variable j: (k, options, ...)."""
    result = points[:, None].repeat(len(options), axis=1)
    result[j] = options
    return result
