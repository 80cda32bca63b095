"""What was observed: many samples of one size, held together so that all are fitted at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..numerics import work
from ..numerics.arrays import BLOCK, Array

Covariates = dict[str, Array]  # What is known of each row, by name. Rows run along the first axis.
GROUPS = 150  # A long sample is summed up by about twice this many points.


class Block(NamedTuple):
    """Some observations of some samples. `place` says where those samples are among all asked
    for."""

    place: slice
    x: Array
    weights: Array | None
    covariates: Covariates

    def sum(self, term: Any) -> Array:
        """Add up a term over these observations."""
        if self.weights is not None:
            total = (
                np.vecdot(term, self.weights) if np.shape(term)[-1:] == self.x.shape[1:2] else None
            )
            if total is None or np.isnan(total).any():  # What is not there may be impossible.
                return np.where(self.weights == 0, 0, term * self.weights).sum(axis=-1)
            return total
        if term.ndim and term.shape[-1] == self.x.shape[1]:
            return term @ _ONES[: self.x.shape[1]]
        return term.reshape(-1) * self.x.shape[1]  # It is the same for every observation.


_ONES = np.ones(BLOCK)


def _some_rows(table: Array, cases: slice | Array) -> Array:
    """`table[cases]`, but each column of a design stays together in memory, where it is quick."""
    return table[cases] if isinstance(cases, slice) else table.T.take(cases, axis=-1).T


class Batch:
    """B samples of n observations: `x` is (B, n), or (B, n, d) when an observation is a vector.

    `weights` (B, n) says how often each occurs. If any is censored, `bounds` (2, B, n) holds what
    each lies above and at or below, equal ends being exact, and `x` is a rough value between them.
    Each summary has one entry for each sample.
    """

    def __init__(
        self,
        x: Array,
        weights: Array | None = None,
        bounds: Array | None = None,
        covariates: Covariates | None = None,
    ) -> None:
        self.x, self.weights, self.bounds, self.covariates = x, weights, bounds, covariates or {}
        self.count, self.n = x.shape[:2]
        self.size = np.full(self.count, float(self.n)) if weights is None else weights.sum(axis=1)
        self.remembered: dict[Any, Array] = {}

    @cached_property
    def censored(self) -> Array | None:
        """Which observations are not exact, or None if all are."""
        return None if self.bounds is None else self.bounds[0] < self.bounds[1]

    @property
    def frequencies(self) -> Array:
        """The weights, as an array of ones when there are none."""
        return np.ones((self.count, self.n)) if self.weights is None else self.weights

    def take(self, rows: Any, cases: Any = slice(None)) -> "Batch":
        """Some of the samples, or some of the observations in each."""
        return Batch(
            self.x[rows][:, cases],
            None if self.weights is None else self.weights[rows][:, cases],
            None if self.bounds is None else self.bounds[:, rows][:, :, cases],
            {name: _some_rows(column, cases) for name, column in self.covariates.items()},
        )

    def reweighted(self, weights: Array) -> "Batch":
        """The observations that have any weight, with it. One sample spreads over all its rows."""
        used = np.flatnonzero((weights > 0).any(axis=0))
        some, weights = self.take(slice(None), used), weights[:, used]

        def spread(values: Array) -> Array:
            values = np.broadcast_to(values, weights.shape + values.shape[2:])
            if self.covariates or weights.all():
                return values
            # An observation of weight 0 must not count as the largest, nor as impossible.
            present = values[np.arange(len(values)), weights.argmax(axis=1)][:, None]
            return np.where(
                (weights > 0).reshape(*weights.shape, *[1] * (values.ndim - 2)), values, present
            )

        bounds = None if some.bounds is None else np.array([*map(spread, some.bounds)])
        return Batch(spread(some.x), weights, bounds, some.covariates)

    def blocks(self, rows: Array) -> Iterator[Block]:
        """Walk the samples `rows` in pieces that fit the processor's cache."""
        height = max(1, BLOCK // max(self.n, 1))
        if self.count == 1 and len(rows) <= height and self.n <= BLOCK:
            work.check()
            yield Block(slice(None), self.x, self.weights, self.covariates)
            return
        for left in range(0, self.n, BLOCK):
            cases = slice(left, left + BLOCK)
            covariates = {name: column[cases] for name, column in self.covariates.items()}
            for top in range(0, len(rows), height):
                work.check()
                place = slice(top, top + height)
                piece = (slice(None) if self.count == 1 else rows[place], cases)
                weights = None if self.weights is None else self.weights[piece]
                yield Block(place, self.x[piece], weights, covariates)

    def sums(self, terms: Callable[[Block], Sequence[Any]], width: int, rows: Array) -> Array:
        """Add up over observations each of the `width` arrays that `terms` gives for a block."""
        totals = np.zeros((width, len(rows)))
        for block in self.blocks(rows):
            for total, term in zip(totals[:, block.place], terms(block), strict=True):
                total += block.sum(term)
        return totals

    def average(self, values: Array) -> Array:
        """Each sample's average of a (B, n) array."""
        weighted = values if self.weights is None else values * self.weights
        return np.einsum("bn->b", weighted) / self.size

    def _averages(self, terms: Callable[[Block], list[Array]], width: int) -> Array:
        """Like `average`, but long samples go in blocks and need no large temporary array."""
        if self.n <= BLOCK:
            return np.array([*map(self.average, terms(Block(slice(None), self.x, None, {})))])
        return self.sums(terms, width, np.arange(self.count)) / self.size

    @property
    def mean(self) -> Array:
        if "x" not in self.remembered:
            self.remembered["x"] = self.average(self.x)
        return self.remembered["x"]

    @property
    def mean_log(self) -> Array:
        if "log(x)" not in self.remembered:
            self.remembered["log(x)"] = self._averages(lambda block: [np.log(block.x)], 1)[0]
        return self.remembered["log(x)"]

    @cached_property
    def variance(self) -> Array:
        """The variance with divisor n. It is exactly 0 for constant data."""

        def about_the_first(block: Block) -> list[Array]:
            shifted = block.x - self.x[block.place, :1]
            return [shifted, shifted * shifted]

        centre, square = self._averages(about_the_first, 2)
        self.remembered.setdefault("x", self.x[:, 0] + centre)
        return np.maximum(square - centre**2, 0)

    @cached_property
    def smallest(self) -> Array:
        return self.x.min(axis=1)

    @cached_property
    def largest(self) -> Array:
        return self.x.max(axis=1)

    def quantiles(self, levels: Any) -> Array:
        """Sample quantiles, one row for each level. Each is one of the observations."""
        levels = np.asarray(levels, dtype=float)
        if self.weights is None:
            return np.sort(self.x, axis=1).T[np.minimum(levels * self.n, self.n - 1).astype(int)]
        order = np.argsort(self.x, axis=1)
        below = np.take_along_axis(self.weights, order, 1).cumsum(axis=1) / self.size[:, None]
        places = np.stack([(below[:, :-1] <= level).sum(axis=1) for level in levels], axis=1)
        return np.take_along_axis(np.take_along_axis(self.x, order, 1), places, 1).T

    def condensed(self, whole: bool) -> "Batch":
        """The same exact samples in fewer columns, where values repeat."""
        if self.covariates or self.n == 1:
            # Draws lie in memory observation by observation, which is slow to walk many times.
            return Batch(np.ascontiguousarray(self.x), self.weights, self.bounds, self.covariates)
        if (self.x[:, -1] == self.x[:, 0]).all() and (self.x == self.x[:, :1]).all():
            return Batch(self.x[:, :1], self.size[:, None])
        if not whole or self.x.ndim > 2 or np.ptp(self.x) + 1 >= self.n:
            return self
        low, width = self.x.min(), int(np.ptp(self.x)) + 1
        cells = (self.x - low).astype(np.intp) + width * np.arange(self.count)[:, None]
        if self.weights is None:
            table = np.bincount(cells.ravel(order="K"), minlength=width * self.count)
        else:
            table = np.bincount(cells.ravel(), self.weights.ravel(), width * self.count)
        values = Batch(low + np.arange(width, dtype=float)[None])
        return values.reweighted(table.reshape(self.count, width).astype(float))

    def distinct(self) -> "Batch":
        """Exact samples that all hold the same observations, with each of those only once."""
        if self.covariates or not (self.x == self.x[:1]).all():
            return self
        columns = self.x[0].reshape(self.n, -1)
        order = np.lexsort(columns.T)
        first = np.flatnonzero(np.r_[True, (columns[order[1:]] != columns[order[:-1]]).any(axis=1)])
        weights = np.add.reduceat(self.frequencies[:, order], first, axis=1)
        return Batch(self.x[:, order[first]], weights)

    def summary(self) -> "Batch":
        """A few weighted observations whose likelihood has the same hills as one long sample's.

        Each stands for neighbours that are close both in rank and in value, so no cluster is lost,
        however small.
        """
        x = self.x[0] if self.x.ndim == 2 else self.x[0, :, 0]
        kind = np.zeros(self.n) if self.bounds is None else [1, 2] @ (self.bounds[:, 0] != x)
        order = np.argsort(x)
        order = order if self.bounds is None else order[np.argsort(kind[order], kind="stable")]
        x, weights = x[order], self.frequencies[0, order]
        share = (weights.cumsum() - weights / 2) / self.size[0]
        groups = GROUPS * (10 if self.covariates or self.x.ndim > 2 else 1)
        by_rank = np.floor(groups / np.pi * np.arccos(1 - 2 * share))
        by_value = np.floor(GROUPS * (x - x.min()) / (np.ptp(x) or 1))
        changes = (np.diff(by_rank) != 0) | (np.diff(by_value) != 0) | (np.diff(kind[order]) != 0)
        first = np.flatnonzero(np.r_[True, changes])
        middle = (first + np.r_[first[1:], self.n]) // 2
        middle[[0, -1]] = 0, self.n - 1  # The extremes bound a support that moves.
        return self.take([0], order[middle]).reweighted(np.add.reduceat(weights, first)[None])
