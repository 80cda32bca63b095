"""What repeated sampling gives: an expected log likelihood, a test's power, an estimator's bias."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from likelihood_lab.models import Model
from likelihood_lab.numerics.arrays import Array, quietly

NEGLIGIBLE = 1e-25  # a probability too small to count, where a log density may overflow
DOMINANT = 0.1  # of a sum of squares: from one of thousands of values, a sign of no finite variance


class ExpectedLogDensity:
    """E log f(X; θ) as a function of the parameter `name`, with X drawn at the values `truth`."""

    def __init__(self, model: Model, truth: dict[str, float], name: str) -> None:
        self.model, self.truth, self.name = model, truth, name
        table = model.table(truth)
        used = table.probability > NEGLIGIBLE
        self.x, self.probability = table.x[used], table.probability[used]

    def __call__(self, theta: Any) -> Array:
        values = self.truth | {self.name: np.expand_dims(theta, -1)}
        return (self.model.log_density(self.x, values) * self.probability).sum(axis=-1)


def limiting_power(shift: Any, critical: float) -> Array:
    """The chance that an N(`shift`, 1) variable lies beyond ± `critical`."""
    return scipy.special.ndtr(shift - critical) + scipy.special.ndtr(-shift - critical)


def is_erratic(values: Array) -> bool:
    """Whether a few huge values decide the mean and variance, as when the true ones are infinite.

    One value then holds much of the sum of squares, and the s.d. dwarfs the bulk of the values.
    """
    with quietly():
        squares = (values - values.mean()) ** 2
        bulk = np.ptp(np.quantile(values, [0.05, 0.95]))
        return not (squares.max() <= DOMINANT * squares.sum() or squares.mean() <= bulk**2)


@dataclass(frozen=True)
class Bias:
    """A simulated bias and its standard error. Neither can be trusted if it is `erratic`."""

    value: float
    error: float
    erratic: bool

    @classmethod
    @quietly()
    def of(cls, estimates: Array, target: float) -> "Bias":
        """NaN unless every estimate is finite."""
        if not np.isfinite(estimates).all():
            return cls(np.nan, np.nan, False)
        error = estimates.std() / np.sqrt(len(estimates))
        return cls(estimates.mean() - target, error, is_erratic(estimates))
