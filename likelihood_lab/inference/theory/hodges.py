"""Hodges' estimator of a normal mean: superefficient at zero, and poor close by."""

from typing import Any

import numpy as np
import scipy

from ...models.parameters import whole_number
from ...numerics.arrays import Array


def hodges_threshold(n: int) -> float:
    """Sample means no further than this from zero are replaced by zero."""
    return whole_number(n, "n") ** -0.25


def hodges_estimate(mean: Any, n: int) -> Array:
    """The estimate from a sample of size n with this mean."""
    return np.where(np.abs(mean) > hodges_threshold(n), mean, 0.0)[()]


def hodges_risk(theta: Any, n: int) -> Array:
    """n times the exact mean squared error, for N(θ, 1) data. The sample mean's is 1.

    With Z = √n (mean − θ), the scaled error is −√n θ while a < Z < b, and Z outside.
    """
    cut = hodges_threshold(n) * np.sqrt(n)
    shift = np.sqrt(n) * np.abs(np.asarray(theta, dtype=float))
    a, b = -cut - shift, cut - shift
    inside = scipy.special.ndtr(b) - scipy.special.ndtr(a)
    return shift**2 * inside + _square_below(a) + _square_below(-b)


def _square_below(a: Array) -> Array:
    """E(Z²; Z < a) = Φ(a) − a φ(a)."""
    return scipy.special.ndtr(a) - a * np.exp(-(a**2) / 2) / np.sqrt(2 * np.pi)
