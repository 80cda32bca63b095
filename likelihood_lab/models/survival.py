"""log P(X > x) for a model that has no formula for it, by integrating the density."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from ..arrays import Array
from ..errors import ModelError
from .numerical import FunctionDensity
from .quadrature import NODES, WEIGHTS
from .ranges import from_line, log_stretch, to_line

if TYPE_CHECKING:
    from .model import Model

MAX_COUNT = 100_000
# Panels beyond the censoring time, in units of the distribution's spread. The rule is the same
# for nearby parameter values, so that finite differences of it are smooth.
_EDGES = np.concatenate(
    [[0], np.geomspace(0.002, 0.2, 5), np.arange(0.4, 8, 0.2), 8 * 1.5 ** np.arange(30)]
)
_OFFSETS = (_EDGES[:-1, None] + np.diff(_EDGES)[:, None] * NODES).ravel()
_WIDTHS = (np.diff(_EDGES)[:, None] * WEIGHTS).ravel()


class IntegratedSurvival(FunctionDensity):
    """The tail probability as a function of x and the parameters. `data` sizes the panels."""

    def __init__(self, model: "Model", data: Array) -> None:
        super().__init__(self._log_tail, [model.ranges[name] for name in model.parameters])
        model.require_normalised()
        u = to_line(data[0], model.support.fixed.low, model.support.fixed.high)
        finite = u[np.isfinite(u)]
        self._model, self._spread = model, (float(np.std(finite)) if finite.size else 0) or 1.0

    def _log_tail(self, x: Array, *theta: Any) -> Array:
        # One observation at a time keeps the arrays of integration points small.
        tail = self._sum_above if self._model.discrete else self._integral_above
        return np.concatenate([tail(x[..., [i]], theta) for i in range(x.shape[-1])], axis=-1)

    def _log_density(self, x: Array, theta: Any) -> Array:
        values = self._model.known | dict(zip(self._model.parameters, theta, strict=True))
        low, high = self._model.support.ends(values)
        value = self._model.density.log(x, theta)
        return np.where((low <= x) & (x <= high) & (value < np.inf), value, -np.inf)

    def _integral_above(self, x: Array, theta: Any) -> Array:
        low, high = self._model.support.fixed.low, self._model.support.fixed.high
        u = np.maximum(to_line(x, low, high), -1e300) + self._spread * _OFFSETS
        heights = self._log_density(from_line(u, low, high), theta) + log_stretch(u, low, high)
        tail = special.logsumexp(heights + np.log(self._spread * _WIDTHS), axis=-1, keepdims=True)
        return np.where(x <= low, 0.0, tail)

    def _sum_above(self, x: Array, theta: Any) -> Array:
        low = self._model.support.fixed.low
        if x.max() - low > MAX_COUNT:
            raise ModelError(
                f"A censored count must be within {MAX_COUNT:,} of a fixed lower end of the "
                "support."
            )
        counts = np.arange(low, x.max() + 200)
        mass = np.exp(self._log_density(counts, theta))
        rest = 1 - np.where(counts <= x, mass, 0).sum(axis=-1, keepdims=True)
        # Far out in the tail, subtraction has no digits left and the next terms are nearly all.
        next_terms = np.where(counts > x, mass, 0).sum(axis=-1, keepdims=True)
        return np.log(np.where(rest > 1e-6, rest, next_terms))
