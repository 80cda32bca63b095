"""What each step of a `Program` does to NumPy arrays, by the name of its function in a formula.

Several keep their digits where the textbook's way of writing them does not.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from .arrays import log_difference

SERIES = 0.05  # Below this size, 14 terms of a series beat a recurrence that divides by it.
STIRLING = 1e4  # From here on, Stirling's series is exact to rounding error.
FAR_TAIL = -6  # Above it, log φ − log Φ keeps 14 digits, and the slope of φ/Φ keeps 12.
CENTRAL = 3.5  # Within it, Φ is far enough from 0 and 1 for its plain log to keep 12 digits.
ASYMPTOTIC = 1e4  # Times 1 + order². From here on, so are two terms of a Bessel function's series.


def _logaddexp(a: Any, b: Any) -> Any:
    # Several times quicker than np.logaddexp, which does not use vector instructions.
    return np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0)))


def _needs_care(u: Any) -> bool:
    """SciPy's careful functions take three times as long, unless the array is short."""
    return np.size(u) < 300 or bool((u < FAR_TAIL).any())


def _log_phi(u: Any) -> Any:
    if _needs_care(u):
        return scipy.special.log_ndtr(u)
    size = np.abs(u)  # SciPy's functions branch on the sign, which is slow when signs are mixed.
    if size.max() < CENTRAL:
        return np.log(0.5 + 0.5 * np.copysign(scipy.special.erf(size * math.sqrt(0.5)), u))
    tail, upper = scipy.special.ndtr(-size), (u > 0).astype(float)
    # One of these logs is 0. Choosing with np.where would take longer than both.
    return np.log1p(-tail * upper) + np.log(np.maximum(tail, upper))


def _mills(u: Any, logged: Any) -> Any:
    if _needs_care(u):
        return math.sqrt(2 / math.pi) / scipy.special.erfcx(u * -math.sqrt(0.5))
    return np.exp(-0.5 * u * u - logged) * (2 * math.pi) ** -0.5


def _ratio(n: float, u: Any, term: Callable[[int], float], top: Callable[[int], Any]) -> Any:
    """The nth derivative of f(u) / u, from f's Taylor coefficients or from its derivatives."""
    value = top(0) / u
    for order in range(1, int(n) + 1):
        value = (top(order) - order * value) / u
    if not np.any(np.abs(u) < SERIES):
        return value
    series = [term(j + 1) * math.perm(j, int(n)) for j in range(int(n) + 13, int(n) - 1, -1)]
    return np.where(np.abs(u) < SERIES, np.polyval(series, u), value)[()]


def _log1p_ratio(n: float, u: Any) -> Any:
    def top(order: int) -> Any:
        return -math.factorial(order - 1) * (-1 / (1 + u)) ** order if order else np.log1p(u)

    return _ratio(n, u, lambda j: -((-1) ** j) / j, top)


def _expm1_ratio(n: float, u: Any) -> Any:
    return _ratio(n, u, lambda j: 1 / math.factorial(j), lambda j: np.exp(u) if j else np.expm1(u))


def polygamma(order: float, u: Any) -> Any:
    if order == 0:
        return scipy.special.digamma(u)
    if order > 1 or np.size(u) < 200:
        return (-1) ** (order + 1) * math.factorial(int(order)) * scipy.special.zeta(order + 1, u)
    # On long arrays the trigamma function's recurrence and series beat zeta twentyfold.
    total = sum(1 / np.square(u + j) for j in range(10))
    r = 1 / (u + 10)
    series = np.polyval([7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6], r * r)
    return total + r * (1 + r * (0.5 + r * series))


def _rise(n: float, a: Any, h: Any) -> Any:
    """The rise from a to a + h of log Γ (n = −1), digamma (n = 0) or trigamma (n = 1)."""
    b = a + h
    plain = (
        scipy.special.gammaln(b) - scipy.special.gammaln(a)
        if n < 0
        else polygamma(n, b) - polygamma(n, a)
    )
    if not np.any(a > STIRLING):
        return plain
    if n < 0:
        far = (a - 0.5) * np.log1p(h / a) + h * (np.log(b) - 1 - 1 / (12 * a * b))
    elif n == 0:
        far = np.log1p(h / a) + h / (a * b) * (0.5 + (1 / a + 1 / b) / 12)
    else:
        far = -h / (a * b) * (1 + (1 / a + 1 / b) / 2 + (1 / a**2 + 1 / (a * b) + 1 / b**2) / 6)
    return np.where((a > STIRLING) & (b > STIRLING), far, plain)[()]


def _log_scaled_bessel(order: Any, u: Any) -> Any:
    """log I(order, u) − |u|, with the leading terms where SciPy's value underflows or gives up."""
    if np.all(order == 0):
        return np.log(scipy.special.i0e(u))
    value = np.log(scipy.special.ive(order, u))
    if np.isfinite(value).all():
        return value
    small = order * np.log(u / 2) - scipy.special.gammaln(order + 1) - u
    small = small + np.log(scipy.special.hyp0f1(order + 1, np.where(u < order, u * u / 4, 0)))
    large = -np.log(2 * np.pi * u) / 2 - (4 * order**2 - 1) / (8 * u)
    return np.where(np.isfinite(value), value, np.where(u < order, small, large))[()]


def _bessel_ratio(n: float, order: Any, u: Any) -> Any:
    if np.all(order == 0):
        r = scipy.special.i1e(u) / scipy.special.i0e(u)
    else:
        r = np.exp(_log_scaled_bessel(order + 1, u) - _log_scaled_bessel(order, u))
    if n == 0:
        return r
    near = np.where(u == 0, 0.5 / (order + 1), 1 - (2 * order + 1) * r / u - r * r)
    far = (2 * order + 1) / (2 * u * u) * (1 - (order - 0.5) / np.abs(u))
    return np.where(np.abs(u) > ASYMPTOTIC * (1 + order**2), far, near)[()]


# SciPy imports `special` when it is first used, which the lambdas put off until a formula needs it.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
    "exp": np.exp,
    "log": np.log,
    "loggamma": lambda *u: scipy.special.gammaln(*u),
    "polygamma": polygamma,
    "erf": lambda *u: scipy.special.erf(*u),
    "erfc": lambda *u: scipy.special.erfc(*u),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "cot": lambda u: 1 / np.tan(u),
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "atanh": np.arctanh,
    "besseli": lambda *u: scipy.special.iv(*u),
    "Abs": np.abs,
    "absolute": lambda u: np.abs(u) + 1e-100,  # So that |u|ᵇ can be differentiated in b at u = 0.
    "larger": np.maximum,
    "smaller": np.minimum,
    "sign": np.sign,
    "step": lambda u: np.heaviside(u, 0.0),
    "where": np.where,
    "times": lambda a, b: np.where(b == 0, 0, a * b)[()],
    "expit": lambda u: 1 / (1 + np.exp(-u)),
    "logaddexp": _logaddexp,
    "log_phi": _log_phi,
    "mills": _mills,
    "log1p": np.log1p,
    "expm1": np.expm1,
    "log1mexp": lambda u: np.where(u > 0, np.nan, log_difference(0, u))[()],
    "log1p_ratio": _log1p_ratio,
    "expm1_ratio": _expm1_ratio,
    "log_rising": lambda a, h: _rise(-1, a, h),
    "digamma_rise": _rise,
    "log_bessel": lambda order, u: _log_scaled_bessel(order, u) + np.abs(u),
    "bessel_ratio": _bessel_ratio,
}
