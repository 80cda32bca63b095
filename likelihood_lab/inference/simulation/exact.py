"""Exact coverage for discrete models: add up the probabilities of the samples that cover."""

import math
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import scipy

from ...errors import ModelError
from ...models.model import Model
from ...models.parameters import Values, whole_number
from ...numerics.arrays import Array, quietly
from ...numerics.stretch import from_line
from ..covariance import choose
from ..maxima import maximise
from ..methods.request import NAMES, Request
from ..objectives.sample import Sample
from ..observations import like
from .study import each_interval

MAX_OUTCOMES = 200_000
NEGLIGIBLE = 1e-14  # Less likely outcomes change no digit of the sum.
ALL_THE_MASS = 1 - 1e-9
STRAIGHT = 1e-9  # Second differences below this are rounding error.


def exact_coverage(
    model: Model,
    truth: Values,
    n: int = 1,
    name: str | None = None,
    level: float = 0.95,
    method: str = "likelihood",
    *,
    information: str | None = None,
) -> Any:
    """The probability that the interval holds the truth. A sample with no interval is a miss.

    That includes one with no maximum, such as all zeros when a probability's range is open.
    The values in `truth` may be arrays, which gives a whole coverage curve at once.
    """
    choose(method, NAMES[:3], "method")
    if not model.discrete or model.columns != ("x",) or model.rows:
        raise ModelError(
            "Exact coverage adds up over single counts. For other models, use ll.study."
        )
    n, j = whole_number(n, "n"), model.index(name)
    grid = np.array(np.broadcast_arrays(*model.read_values(truth, {}, arrays=True).values()))
    theta = grid.reshape(len(grid), -1)
    with quietly():
        x = _possible_values(model, theta)
        log_p = model.log_density(x, dict(zip(model.parameters, theta[:, :, None], strict=True)))
        by_sum = _sum_is_sufficient(model, x)
        values, counts, probability = (
            _sums if by_sum and information not in ("sandwich", "opg") else _tables
        )(x, log_p, n)
        maxima = maximise(Sample(model, like(model, values, counts)))
        low, high = each_interval(
            maxima, model.parameters[j], Request(method, level, information=information)
        )
    covers = (low <= theta[j, :, None]) & (theta[j, :, None] <= high)
    result = (probability * covers).sum(axis=1).reshape(grid.shape[1:])
    return result if result.ndim else float(result)


def _too_many(count: float) -> None:
    if count > MAX_OUTCOMES:
        raise ModelError(
            f"There are too many possible samples to add up: the limit is {MAX_OUTCOMES:,}, and "
            "fewer for over 100 true values at once. Use ll.study."
        )


def _possible_values(model: Model, theta: Array) -> Array:
    allowed = model.support.given(model.known)
    low, high = allowed.low, allowed.high
    if high - low > 2000 or model.map.truncated:
        # Begin with the extreme parameter values, and widen for any other that spills over.
        low, high = np.inf, -np.inf
        todo = {*theta.argmin(axis=1), *theta.argmax(axis=1)}
        while todo:
            for column in theta.T[list(todo)]:
                table = model.table(dict(zip(model.parameters, column, strict=True)))
                likely = table.x[table.probability > NEGLIGIBLE]
                low, high = min(low, likely.min()), max(high, likely.max())
            _too_many(high - low)
            values = dict(zip(model.parameters, theta[:, :, None], strict=True))
            held = np.exp(model.log_density(np.arange(low, high + 1), values)).sum(axis=1)
            todo = set() if todo >= (short := {*np.flatnonzero(held < ALL_THE_MASS)}) else short
    return np.arange(low, high + 1)


def _sum_is_sufficient(model: Model, x: Array) -> bool:
    """Whether changing the parameter adds a straight line in x to the log density."""
    if len(model.parameters) > 1 or not model.regular:
        return False
    allowed = model.ranges[model.parameters[0]]
    values = from_line(np.array([[-0.7], [0.2], [1.1]]), allowed.low, allowed.high)
    changes = np.diff(model.log_density(x[:30], {model.parameters[0]: values}), axis=0)
    return bool((np.abs(np.diff(changes, 2)) < STRAIGHT).all())


def _sums(x: Array, log_p: Array, n: int) -> tuple[Array, Array, Array]:
    """When the sum is sufficient, one sample stands for all those with the same sum."""
    width = n * (len(x) - 1) + 1
    _too_many(max(width, width * len(log_p) / 100))
    probability = np.fft.irfft(np.fft.rfft(np.exp(log_p), 2 ** width.bit_length()) ** n)[
        :, :width
    ].clip(0)
    totals = np.flatnonzero(probability.max(axis=0) > NEGLIGIBLE)
    each, extra = np.divmod(totals, n)
    values = x[0] + np.column_stack([each, each + 1])
    return values, np.column_stack([n - extra, extra]).astype(float), probability[:, totals]


def _tables(x: Array, log_p: Array, n: int) -> tuple[Array, Array, Array]:
    """Every sample, in sorted order, with the multinomial probability of all its orderings."""
    _too_many(math.comb(len(x) + n - 1, n) * max(100, len(log_p)) // 100)
    chosen = np.array(list(combinations_with_replacement(range(len(x)), n)))
    repeats = np.ones(chosen.shape)
    for i in range(1, n):
        repeats[:, i] += (chosen[:, i] == chosen[:, i - 1]) * repeats[:, i - 1]
    orderings = scipy.special.gammaln(n + 1) - np.log(repeats).sum(axis=1)
    probability = np.exp(orderings + np.array([row[chosen].sum(axis=1) for row in log_p]))
    return x[chosen], np.ones(chosen.shape), probability
