"""The functions, constants and operators of a formula, and the expression that each gives."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy import exp, log, loggamma

from .functions import absolute, larger, smaller, step, where
from .stable import expit, log1p, log_phi


def _log_beta(a: Any, b: Any) -> Any:
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def _log_choose(n: Any, k: Any) -> Any:
    return loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1)


def _equal(a: Any, b: Any) -> Any:
    return 1 - step(a - b) - step(b - a)


def _piecewise(*pieces: Any) -> Any:
    result = -sympy.oo
    for value, condition in reversed(pieces):
        result = value if condition == 1 else where(condition, value, result)
    return result


_SPELLINGS: dict[str, Callable[..., Any]] = {
    "log ln log_e": lambda u: log(u),
    "log10": lambda u: log(u) / log(10),
    "log2": lambda u: log(u) / log(2),
    "log1p": lambda u: log1p(u),
    "exp": exp,
    "expm1": lambda u: exp(u) - 1,
    "sqrt": lambda u: sympy.sqrt(u),
    "abs": lambda u: absolute(u),
    "max": lambda a, b, *others: reduce(larger, others, larger(a, b)),
    "min": lambda a, b, *others: reduce(smaller, others, smaller(a, b)),
    "gamma γ": lambda u: exp(loggamma(u)),
    "loggamma lgamma gammaln": loggamma,
    "factorial": lambda u: exp(loggamma(u + 1)),
    "beta b": lambda a, b: exp(_log_beta(a, b)),
    "logbeta lbeta betaln": _log_beta,
    "binomial choose comb": lambda n, k: exp(_log_choose(n, k)),
    "expit logistic": lambda u: expit(u),
    "logit": lambda u: log(u) - log(1 - u),
    "normal_cdf": lambda u: exp(log_phi(u)),
    "i0": lambda u: sympy.besseli(0, u),
    "besseli": sympy.besseli,
    "arctan atan": sympy.atan,
    "arcsin asin": sympy.asin,
    "arcsinh asinh": sympy.asinh,
    "eq kroneckerdelta": _equal,
    "indicator": lambda condition: condition,
    "where": lambda condition, a, b: where(condition, a, b),
    "piecewise": _piecewise,
    "erf": sympy.erf,
    "erfc": sympy.erfc,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "arctanh atanh": sympy.atanh,
}
FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}
CONSTANTS = {"pi": sympy.pi, "π": sympy.pi, "e": sympy.E, "E": sympy.E, "True": sympy.S.One}
USUAL_SPELLINGS = [names.split()[0] for names in _SPELLINGS]
# From other languages and from print. Letter case matters here, and a declared name comes first.
BORROWED: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Φ", "Phi", "pnorm", "ndtr"], FUNCTIONS["normal_cdf"]),
    **dict.fromkeys(["pow", "power", "POWER"], lambda a, b: power(a, b)),
    **dict.fromkeys(["maximum", "pmax"], FUNCTIONS["max"]),
    **dict.fromkeys(["minimum", "pmin"], FUNCTIONS["min"]),
    **dict.fromkeys(["ifelse", "IF"], FUNCTIONS["where"]),
    **dict.fromkeys(["sigmoid", "plogis"], FUNCTIONS["expit"]),
    **dict.fromkeys(["C", "binom"], FUNCTIONS["choose"]),
    **dict.fromkeys(["logΓ", "lnΓ"], loggamma),
    "fabs": FUNCTIONS["abs"],
    "lchoose": _log_choose,
    "lfactorial": lambda u: loggamma(u + 1),
    "square": lambda u: u**2,
    "I": lambda condition: _only_a_condition(condition),
}


def _only_a_condition(u: Any) -> Any:
    if not u.has(step):
        raise ValueError
    return u


def power(base: Any, exponent: Any) -> Any:
    return _equal(exponent, 0) if base == 0 else base**exponent


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">": lambda a, b: step(a - b),
    "<": lambda a, b: step(b - a),
    ">=": lambda a, b: 1 - step(b - a),
    "<=": lambda a, b: 1 - step(a - b),
    "==": _equal,
    "!=": lambda a, b: 1 - _equal(a, b),
}
