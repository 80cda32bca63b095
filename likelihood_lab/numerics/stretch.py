"""Stretch an interval over the whole real line: by the identity, a log or a logit.

The ends may be arrays, which broadcast with the points.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array

Form = Callable[[], Any]


def _by_ends(low: Any, high: Any, neither: Form, upper: Form, lower: Form, both: Form) -> Array:
    """Choose the form that suits which ends are finite, computing only those that are needed."""
    forms, kind = (neither, upper, lower, both), 2 * np.isfinite(low) + np.isfinite(high)
    if kind.size == 1 or kind.size and not np.count_nonzero(kind != kind.flat[0]):
        return np.asarray(forms[kind.flat[0]]())
    return np.choose(kind, [form() for form in forms])


def from_line(u: Any, low: Any, high: Any) -> Array:
    """The point of (low, high) that u stands for."""

    def between() -> Array:
        share = (high - low) / (1 + np.exp(np.abs(u)))
        return np.where(u < 0, low + share, high - share)

    u = np.asarray(u, dtype=float)
    return _by_ends(
        low, high, lambda: u, lambda: high - np.exp(-u), lambda: low + np.exp(u), between
    )


def to_line(x: Any, low: Any, high: Any) -> Array:
    """The inverse of `from_line`."""
    x = np.asarray(x, dtype=float)
    return _by_ends(
        low,
        high,
        lambda: x,
        lambda: -np.log(high - x),
        lambda: np.log(x - low),
        lambda: np.log(x - low) - np.log(high - x),
    )


def stretching(x: Array, low: Any, high: Any) -> Array:
    """The derivative of `from_line`, at the point x that it gave."""
    return _by_ends(
        low,
        high,
        lambda: np.ones(np.shape(x)),
        lambda: high - x,
        lambda: x - low,
        lambda: (x - low) * ((high - x) / (high - low)),
    )
