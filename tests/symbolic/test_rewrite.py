"""Rewritten formulas, and their derivatives, against the plain ones at 150 digits or more."""

import mpmath
import numpy as np
import pytest
import sympy

from likelihood_lab.symbolic.parser import parse
from likelihood_lab.symbolic.program import evaluate, with_derivatives
from likelihood_lab.symbolic.rewrite import evident_sign, for_evaluation, open_logs

exp, log, phi = mpmath.exp, mpmath.log, mpmath.ncdf
CASES = {
    "log(i0(t))": (lambda t: log(mpmath.besseli(0, t)), [1e-3, 2, 900, 1e6]),
    "log(besseli(2.5, t))": (lambda t: log(mpmath.besseli(2.5, t)), [1e-3, 2, 900]),
    "log(1 - normal_cdf(t))": (lambda t: log(phi(-t)), [-9, 0.3, 50]),
    "log(erfc(t))": (lambda t: log(mpmath.erfc(t)), [-2, 40]),
    "log(1 + erf(t))": (lambda t: log(mpmath.erfc(-t)), [-40, 2]),
    "log(normal_cdf(t + 1) - normal_cdf(t))": (lambda t: log(phi(t + 1) - phi(t)), [-30, 0.2, 12]),
    "log(exp(t) + 2*exp(-3*t))": (lambda t: log(exp(t) + 2 * exp(-3 * t)), [-2, 30]),
    "log(1 - exp(-t))": (lambda t: log(1 - exp(-t)), [1e-30, 1, 80]),
    "log(1 - 0.5^t)": (lambda t: log(1 - mpmath.mpf(0.5) ** t), [1e-20, 3]),
    "log(cosh(t))": (lambda t: log(mpmath.cosh(t)), [0.5, 100]),
    "(1 + 1/t)*log(1 + 3*t)": (lambda t: (1 + 1 / t) * log(1 + 3 * t), [1e-25, -1e-7, 0.01, 2]),
    "(1 + 2*t)^(-1/t)": (lambda t: (1 + 2 * t) ** (-1 / t), [1e-25, -0.02, 2]),
    "(5^t - 1)/t": (lambda t: (5**t - 1) / t, [1e-25, 0.02, 2]),
    "lgamma(t + 1/2) - lgamma(t)": (
        lambda t: mpmath.loggamma(t + 0.5) - mpmath.loggamma(t),
        [3, 2e4, 1e15],
    ),
}


@pytest.mark.parametrize("text", CASES)
def test_a_rewritten_formula_keeps_its_digits(text):
    exact, points = CASES[text]
    t = sympy.Symbol("t")
    formulas = with_derivatives(
        for_evaluation(open_logs(parse(text, ["t"]), evident_sign), [t]), [t]
    )
    for point in points:
        with mpmath.workdps(150 if "gamma" in text else 400), np.errstate(all="ignore"):
            step = mpmath.mpf(point) / 10 ** (30 if "gamma" in text else 60)
            expected = [
                float(mpmath.diff(exact, mpmath.mpf(point), order, h=step)) for order in range(3)
            ]
            found = [evaluate(formula, {"t": point}) for formula in formulas]
        assert found == pytest.approx(expected, rel=1e-7, abs=0), point


@pytest.mark.parametrize("least", [-5.99, -40])
def test_the_normal_tail_keeps_its_digits_on_long_arrays(least):
    t, points = sympy.Symbol("t"), np.linspace(least, 20, 400)
    formulas = with_derivatives(open_logs(parse("log(normal_cdf(t))", ["t"]), evident_sign), [t])
    with mpmath.workdps(150):
        ratios = [(mpmath.mpf(u), mpmath.npdf(u) / phi(u)) for u in points]
        expected = np.array([(log(phi(u)), r, -r * (u + r)) for u, r in ratios], float).T
    for formula, wanted in zip(formulas, expected, strict=True):
        assert evaluate(formula, {"t": points}) == pytest.approx(wanted, rel=1e-12, abs=0)
