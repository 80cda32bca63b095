"""Split a sample's log likelihood into sums of one kind each.

An exact value adds its log density, and a censored one the log probability of its range. Truncation
takes away the log probability of the window.
"""

from functools import cached_property
from typing import Any

import numpy as np

from ...models.batch import Batch
from ...models.densities.density import Density, Total
from ...models.distribution import Distribution
from ...models.model import Model
from ...numerics.arrays import Array
from ..observations import reach


class Term:
    """`sign` times the sum of `density` over `batch`, which holds the sample's columns `cases`.

    Its values may be `whole`, or likely to be `tied`, as the ends of groups are.
    """

    def __init__(
        self, density: Density, batch: Batch, cases: Any, sign: int, whole: bool, tied: bool = False
    ) -> None:
        self.density, self.batch, self.cases, self.sign = density, batch, cases, sign
        self._whole, self._tied = whole, tied

    @cached_property
    def _condensed(self) -> Batch:
        if not self.density.per_observation:
            return self.batch
        batch = self.batch.condensed(self._whole)
        return batch.distinct() if self._tied and batch.n > 1 else batch

    @cached_property
    def total(self) -> Total:
        return self.density.total(self._condensed)

    @property
    def constant(self) -> Array:
        return self.sign * self.density.constant(self._condensed)

    def add_each(self, result: Array, theta: Array, rows: Array, scores: bool) -> None:
        """To (..., B, n) `result`, add each observation's term, or its score."""
        part, at = self.batch.take(rows), list(theta[:, :, None])
        if scores:
            each = self.density.scores(part.x, at, part.covariates, part.weights)
        else:
            each = self.density.log(part.x, at, part.covariates)
        result[..., self.cases] += self.sign * np.where(part.frequencies > 0, each, 0)


def split(model: Model, batch: Batch, near: Any) -> list[Term]:
    """`near()` gives the data's quartiles, for tails that have to be integrated."""
    if batch.bounds is None and not model.map.truncated:
        return [Term(model.density, batch, slice(None), 1, model.discrete)]
    values = model.map.known | batch.covariates
    window = Distribution.window_of(values, model.discrete)

    def term(density: Density, x: Array, chosen: Array, sign: int, tied: bool = False) -> Term:
        weights = batch.frequencies * chosen
        part = Batch(x, None, None, batch.covariates).reweighted(weights)
        return Term(density, part, (weights > 0).any(axis=0), sign, model.discrete, tied)

    def ranges(lower: Array, upper: Array, chosen: Array, sign: int) -> list[Term]:
        low, high = reach(model, batch.covariates, window=False)
        if model.discrete:
            lower, upper, low = np.floor(lower), np.floor(upper), np.ceil(low) - 1
        lower, upper = (np.broadcast_to(end, batch.x.shape) for end in (lower, upper))
        above, below = chosen & (lower > low), chosen & (upper < high)
        kinds = [
            ("above", lower, above & ~below),
            ("below", upper, below & ~above),
            ("between", np.stack([lower, upper], axis=-1), above & below),
        ]
        return [
            term(model.composition.probability(kind, near()), x, mask, sign, tied=True)
            for kind, x, mask in kinds
            if mask.any()
        ]

    present = batch.frequencies > 0
    exact = present if batch.censored is None else present & ~batch.censored
    terms = [term(model.density, batch.x, exact, 1)] if exact.any() else []
    if batch.bounds is not None:
        lower, upper = (
            np.maximum(batch.bounds[0], window[0]),
            np.minimum(batch.bounds[1], window[1]),
        )
        terms += ranges(lower, upper, present & ~exact, 1)
    return terms + (ranges(*window, present, -1) if model.map.truncated else [])
