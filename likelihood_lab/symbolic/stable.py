"""Functions that keep their digits where the textbook's way of writing them does not.

`rewrite` puts them into a formula, and `in_textbook_form` takes them out again for a reader.
`numerics/operations.py` evaluates them.
"""

from typing import Any

import sympy


class expit(sympy.Function):
    """The logistic function, 1 / (1 + exp(-u))."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return self * expit(-self.args[0])


class logaddexp(sympy.Function):
    """log(exp(a) + exp(b)), which stays finite when both exponentials underflow."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        a, b = self.args
        return expit(a - b) if argindex == 1 else expit(b - a)


class times(sympy.Function):
    """a·b, which is 0 where b is 0 even if a is infinite. b is a slope, in the chain rule."""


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
        (times, sympy.Mul),
        (log1p, lambda u: log(1 + u)),
        (log1mexp, lambda u: log(1 - exp(u))),
        (mills, lambda u, logged: sympy.exp(-(u**2) / 2 - logged) / sympy.sqrt(2 * sympy.pi)),
        (log_bessel, lambda v, u: log(bessel(v, u))),
        (bessel_ratio, ratio),
    ]:
        expression = expression.replace(function, plain)
    return expression
