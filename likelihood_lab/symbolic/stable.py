"""Functions that keep their digits where the textbook's way of writing them does not.

`rewrite` puts them into a formula, and `in_textbook_form` takes them out again for a reader.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from scipy import special

from ..numerics.arrays import log_difference

SERIES = 0.05  # Below this size, 14 terms of a series beat a recurrence that divides by it.
STIRLING = 1e4  # From here on, Stirling's series is exact to rounding error.
FAR_TAIL = -6  # Above it, log φ − log Φ keeps 14 digits, and the slope of φ/Φ keeps 12.
ASYMPTOTIC = 1e4  # Times 1 + order². From here on, so are two terms of a Bessel function's series.


class expit(sympy.Function):
    """The logistic function, 1 / (1 + exp(-u))."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return self * expit(-self.args[0])


class logaddexp(sympy.Function):
    """log(exp(a) + exp(b)), which stays finite when both exponentials underflow."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        a, b = self.args
        return expit(a - b) if argindex == 1 else expit(b - a)


class log_phi(sympy.Function):
    """The log of the standard normal distribution function."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return mills(self.args[0], self)


class mills(sympy.Function):
    """mills(u, log Φ(u)) is φ(u) / Φ(u). The second argument only saves finding Φ twice."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return -self * (self.args[0] + self) if argindex == 1 else sympy.S.Zero


class log1p(sympy.Function):
    """log(1 + u)."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return 1 / (1 + self.args[0])


class expm1(sympy.Function):
    """exp(u) − 1."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.exp(self.args[0])


class log1mexp(sympy.Function):
    """log(1 − exp(u)): from the log of one tail, the log of the other."""

    @classmethod
    def eval(cls, u: sympy.Expr) -> sympy.Expr | None:
        if isinstance(u, log_phi):
            return log_phi(-u.args[0])
        if isinstance(-u, logaddexp) and (-u).args[0] == 0:
            return -logaddexp(0, -(-u).args[1])
        return u.args[0] if isinstance(u, log1mexp) else None

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return -sympy.exp(self.args[0] - self)


class log1p_ratio(sympy.Function):
    """log1p_ratio(n, u): the nth derivative of log(1 + u) / u, which is smooth at 0."""

    def fdiff(self, argindex: int = 2) -> sympy.Expr:
        return self.func(self.args[0] + 1, self.args[1])


class expm1_ratio(sympy.Function):
    """The same for (exp(u) − 1) / u."""

    fdiff = log1p_ratio.fdiff


class log_rising(sympy.Function):
    """log Γ(a + h) − log Γ(a), accurate when a is huge, as degrees of freedom can be."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        a, h = self.args
        return digamma_rise(0, a, h) if argindex == 1 else sympy.polygamma(0, a + h)


class digamma_rise(sympy.Function):
    """digamma_rise(n, a, h): polygamma(n, a + h) − polygamma(n, a)."""

    def fdiff(self, argindex: int = 2) -> sympy.Expr:
        n, a, h = self.args
        return digamma_rise(n + 1, a, h) if argindex == 2 else sympy.polygamma(n + 1, a + h)


class log_bessel(sympy.Function):
    """log_bessel(v, u): the log of the modified Bessel function, which soon overflows itself."""

    def fdiff(self, argindex: int = 2) -> sympy.Expr:
        order, u = self.args
        if argindex == 1:
            raise ValueError("There is no formula for the derivative in the order.")
        return bessel_ratio(0, order, u) + order / u


class bessel_ratio(sympy.Function):
    """bessel_ratio(n, v, u): the nth derivative of I(v + 1, u) / I(v, u), for n of 0 or 1."""

    def fdiff(self, argindex: int = 3) -> sympy.Expr:
        return bessel_ratio(self.args[0] + 1, *self.args[1:])


def in_textbook_form(expression: Any) -> Any:
    """Write the functions above with ordinary ones, for a reader."""
    log, bessel = sympy.log, sympy.besseli

    def exp(u: sympy.Expr) -> sympy.Expr:
        logs = [factor for factor in sympy.Mul.make_args(u) if isinstance(factor, log)]
        return logs[0].args[0] ** (u / logs[0]) if len(logs) == 1 else sympy.exp(u)

    def ratio(n: int, v: sympy.Expr, u: sympy.Expr) -> sympy.Expr:
        r = bessel(v + 1, u) / bessel(v, u)
        return 1 - (2 * v + 1) * r / u - r**2 if n else r

    for function, plain in [
        (expit, lambda u: 1 / (1 + exp(-u))),
        (logaddexp, lambda a, b: log(exp(a) + exp(b))),
        (log1p, lambda u: log(1 + u)),
        (log1mexp, lambda u: log(1 - exp(u))),
        (mills, lambda u, logged: sympy.exp(-(u**2) / 2 - logged) / sympy.sqrt(2 * sympy.pi)),
        (log_bessel, lambda v, u: log(bessel(v, u))),
        (bessel_ratio, ratio),
    ]:
        expression = expression.replace(function, plain)
    return expression


def _logaddexp(a: Any, b: Any) -> Any:
    # Several times quicker than np.logaddexp, which does not use vector instructions.
    return np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0)))


def _needs_care(u: Any) -> bool:
    """SciPy's careful functions take three times as long, unless the array is short."""
    return np.size(u) < 300 or bool((u < FAR_TAIL).any())


def _log_phi(u: Any) -> Any:
    if _needs_care(u):
        return special.log_ndtr(u)
    tail = special.ndtr(-np.abs(u))
    return np.where(u > 0, np.log1p(-tail), np.log(tail))


def _mills(u: Any, logged: Any) -> Any:
    if _needs_care(u):
        return math.sqrt(2 / math.pi) / special.erfcx(u * -math.sqrt(0.5))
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
        return special.digamma(u)
    if order > 1 or np.size(u) < 200:
        return (-1) ** (order + 1) * math.factorial(int(order)) * special.zeta(order + 1, u)
    # On long arrays the trigamma function's recurrence and series beat zeta twentyfold.
    total = sum(1 / np.square(u + j) for j in range(10))
    r = 1 / (u + 10)
    series = np.polyval([7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6], r * r)
    return total + r * (1 + r * (0.5 + r * series))


def _rise(n: float, a: Any, h: Any) -> Any:
    """The rise from a to a + h of log Γ (n = −1), digamma (n = 0) or trigamma (n = 1)."""
    b = a + h
    plain = special.gammaln(b) - special.gammaln(a) if n < 0 else polygamma(n, b) - polygamma(n, a)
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
        return np.log(special.i0e(u))
    value = np.log(special.ive(order, u))
    if np.isfinite(value).all():
        return value
    small = order * np.log(u / 2) - special.gammaln(order + 1) - u
    small = small + np.log(special.hyp0f1(order + 1, np.where(u < order, u * u / 4, 0)))
    large = -np.log(2 * np.pi * u) / 2 - (4 * order**2 - 1) / (8 * u)
    return np.where(np.isfinite(value), value, np.where(u < order, small, large))[()]


def _bessel_ratio(n: float, order: Any, u: Any) -> Any:
    if np.all(order == 0):
        r = special.i1e(u) / special.i0e(u)
    else:
        r = np.exp(_log_scaled_bessel(order + 1, u) - _log_scaled_bessel(order, u))
    if n == 0:
        return r
    near = np.where(u == 0, 0.5 / (order + 1), 1 - (2 * order + 1) * r / u - r * r)
    far = (2 * order + 1) / (2 * u * u) * (1 - (order - 0.5) / np.abs(u))
    return np.where(np.abs(u) > ASYMPTOTIC * (1 + order**2), far, near)[()]


NUMERIC: dict[Any, Callable[..., Any]] = {
    expit: lambda u: 1 / (1 + np.exp(-u)),
    logaddexp: _logaddexp,
    log_phi: _log_phi,
    mills: _mills,
    log1p: np.log1p,
    expm1: np.expm1,
    log1mexp: lambda u: np.where(u > 0, np.nan, log_difference(0, u))[()],
    log1p_ratio: _log1p_ratio,
    expm1_ratio: _expm1_ratio,
    log_rising: lambda a, h: _rise(-1, a, h),
    digamma_rise: _rise,
    log_bessel: lambda order, u: _log_scaled_bessel(order, u) + np.abs(u),
    bessel_ratio: _bessel_ratio,
}
