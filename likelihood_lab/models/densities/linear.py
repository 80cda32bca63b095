"""The chain rule through a linear predictor η = design · β."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...numerics.arrays import Array, unpack
from ..batch import Batch, Block, Covariates
from ..maps import DESIGN, ParameterMap
from .density import Density, Total


def directions(block: Block, basis: Array | None) -> Array:
    """How η moves in each row along each of the coefficients, or along the basis."""
    matrix = block.covariates[DESIGN]
    return matrix if basis is None else matrix @ basis[: matrix.shape[1], : matrix.shape[1]]


def add_lifted(total: Array, inner: Any, block: Block, matrix: Array) -> None:
    """To (k, k, B) `total`, add the sum of each row's m × m matrix in (η, the other variables)."""
    p, count = matrix.shape[1], total.shape[-1]
    m, corner = len(total) - p + 1, _weighted(inner[0], block, count)
    if count > p:  # Many samples: one product does for all.
        pairs = (matrix.T[:, None] * matrix.T).reshape(p * p, -1)
        total[:p, :p] += (pairs @ corner.T).reshape(p, p, -1)
    else:
        total[:p, :p] += ((matrix.T * corner[:, None]) @ matrix).T
    for i in range(1, m):
        cross = (_weighted(inner[i], block, count) @ matrix).T
        total[:p, p + i - 1] += cross
        total[p + i - 1, :p] += cross
        for j in range(1, m):
            total[p + i - 1, p + j - 1] += block.sum(inner[i * m + j])


def _weighted(term: Any, block: Block, count: int) -> Array:
    if block.weights is not None:
        term = np.where(block.weights == 0, 0, term * block.weights)
    shape = (count, block.x.shape[1])
    return term if term.shape == shape else np.full(shape, term)


class LinearDensity(Density):
    """A density of θ, from `inner`, the same one as a function of the map's variables."""

    def __init__(self, inner: Density, mapping: ParameterMap) -> None:
        self._inner, self._map, self.precision = inner, mapping, inner.precision

    def log(self, x: Array, theta: Sequence[Any], covariates: Covariates | None = None) -> Array:
        covariates = covariates or self._map.covariates
        return self._inner.log(x, self._map.inner(theta, covariates), covariates)

    def scores(
        self, x: Array, theta: Sequence[Array], covariates: Covariates, weights: Array | None
    ) -> Array:
        inner = self._inner.scores(x, self._map.inner(theta, covariates), covariates, weights)
        return np.concatenate([covariates[DESIGN].T[:, None] * inner[0], inner[1:]])

    def constant(self, batch: Batch) -> Array:
        return self._inner.constant(batch)

    def total(self, batch: Batch) -> Total:
        p = batch.covariates[DESIGN].shape[1]

        def total(
            theta: Array, rows: Array, derivatives: bool, basis: Array | None = None
        ) -> Array:
            k = len(theta)
            result = np.zeros((1 + k + k * k if derivatives else 1, len(rows)))
            for block in batch.blocks(rows):
                at, part = theta[:, block.place], result[:, block.place]
                inner = [at[:p].T @ block.covariates[DESIGN].T, *at[p:, :, None]]
                if not derivatives:
                    part[0] += block.sum(self._inner.varying(block.x, inner, block.covariates))
                    continue
                terms = self._inner.derivatives(block.x, inner, block.covariates, block.weights)
                value, gradient, hessian = unpack(part, k)
                matrix = directions(block, basis)
                value += block.sum(terms[0])
                gradient[:p] += (_weighted(terms[1], block, len(value)) @ matrix).T
                for j in range(p, k):
                    gradient[j] += block.sum(terms[2 + j - p])
                add_lifted(hessian, terms[1 + len(inner) :], block, matrix)
            return result

        return total
