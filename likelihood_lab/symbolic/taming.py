"""Keep a formula within what SymPy handles at once. Left alone, it can work for ever."""

import math
from functools import lru_cache

import numpy as np
import sympy

from ..errors import ModelError
from .functions import absolute
from .program import evaluate, symbols_in

MAX_PARTS = 3000  # Functions such as logit repeat their argument, so nesting multiplies its parts.
MAX_EXACT = 1000  # Larger numbers become floats, so that SymPy never does exact sums with giants.
MAX_EXACT_PARTS = 20  # So do longer constants, whose sign SymPy would keep trying to prove.
MAX_POWER = 20  # So do higher exponents, or SymPy might multiply the power out.
MAX_TERMS = 2000  # that SymPy may have to write in order to find an argument's real part
COSTLY = {"i0", "besseli", "sinh", "cosh", "tanh"}  # the functions for which it looks for that
NOT_FINITE = "The formula holds a constant that is not a finite real number."


@lru_cache(maxsize=10_000)
def size(expression: sympy.Basic) -> int:
    """How many parts an expression has when written out in full."""
    return 1 + sum(map(size, expression.args))


def tamed(expression: sympy.Expr) -> sympy.Expr:
    """Turn unwieldy constants into floats, and refuse those that are not finite and real.

    The root of a square becomes an absolute value, so that its kink is seen.
    """
    if size(expression) > MAX_PARTS:
        raise ModelError(f"Written out, the formula has more than the limit of {MAX_PARTS} parts.")
    if expression.has(sympy.zoo, sympy.nan, sympy.I):
        raise ModelError(NOT_FINITE)
    if not symbols_in(expression) and not expression.is_Number:
        expression = _constant(expression)
    unwieldy = {}
    for number in expression.atoms(sympy.Number) - {-sympy.oo}:
        if not math.isfinite(number):
            raise ModelError(NOT_FINITE)
        if abs(number) > MAX_EXACT or (number.is_Rational and number.q > MAX_EXACT):
            unwieldy[number] = number.evalf(17)
    expression = expression.xreplace(unwieldy)
    roots = [u for u in expression.atoms(sympy.Pow) if u.base.is_Pow and u.base.exp == 2]
    expression = expression.xreplace({u: absolute(u.base.base) ** (2 * u.exp) for u in roots})
    high = [u for u in expression.atoms(sympy.Pow) if u.exp.is_Integer and abs(u.exp) > MAX_POWER]
    return expression.xreplace({u: u.base ** u.exp.evalf(17) for u in high})


def _constant(expression: sympy.Expr) -> sympy.Expr:
    """A short constant as it stands, such as log(2*pi), and any other as its value."""
    value = expression.evalf(17)
    exact = value.is_Number
    if not exact:  # It holds a function that SymPy does not know, or is complex.
        with np.errstate(all="ignore"):
            number = float(evaluate(expression, {}))
        value = sympy.Integer(number) if number.is_integer() else sympy.Float(number)
    if value != -sympy.oo and not math.isfinite(value):
        raise ModelError(NOT_FINITE)
    short = exact and size(expression) <= MAX_EXACT_PARTS and abs(value) <= MAX_EXACT
    return expression if short else value


def refuse_costly_argument(name: str, arguments: list[sympy.Expr]) -> None:
    giants = all(u.is_Number for u in arguments) and max(map(abs, arguments)) > MAX_EXACT
    if giants or any(_terms(u) > MAX_TERMS for u in arguments):
        raise ModelError(f"The argument of {name} is too involved or too large.")


def _terms(u: sympy.Expr) -> float:
    """About how many terms u has once each symbol is split into a real and an imaginary part."""
    if not u.args:
        return 2 if u.is_Symbol else 1
    parts = [min(_terms(part), MAX_TERMS + 1) for part in u.args]
    if u.is_Pow and u.exp.is_Integer:
        return parts[0] ** min(abs(int(u.exp)), MAX_POWER)
    return math.prod(parts) if u.is_Mul else sum(parts) * (1 if u.is_Add else 2)
