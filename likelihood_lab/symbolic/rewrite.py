"""Rewrite a formula so that it neither overflows nor cancels away its digits."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product

import sympy
from sympy import Add, Mul, exp, log

from .functions import step, where
from .program import symbols_in
from .stable import (
    expit,
    expm1,
    expm1_ratio,
    log1mexp,
    log1p,
    log1p_ratio,
    log_bessel,
    log_phi,
    log_rising,
    logaddexp,
)

Sign = Callable[[sympy.Expr], int]  # 1 or −1 for a part that keeps its sign, otherwise 0.


def evident_sign(part: sympy.Expr) -> int:
    """For a formula whose parts are positive, unless they are written with a minus."""
    return -1 if part.as_coeff_Mul()[0].is_negative else 1


def _is_exponential(u: sympy.Expr) -> bool:
    return isinstance(u, exp | expit) or (u.is_Pow and not u.exp.is_Number)


def _only_where_indicated(term: sympy.Expr) -> sympy.Expr:
    marks = [
        u
        for u in Mul.make_args(term)
        if u.has(step) and u.replace(step, lambda _: sympy.S.One).is_Number
    ]
    tested = [test.args[0] for mark in marks for test in mark.atoms(step)]
    risky = [u.base for u in term.atoms(sympy.Pow) if not (u.exp.is_Integer and u.exp > 0)]
    risky += [u.args[0] for u in term.atoms(log)]
    for base, test in product(risky, tested):
        if any(not symbols_in(base / u) & symbols_in(test) for u in (test, -test)):
            return where(Mul(*marks), term, 0)
    return term


def guarded(expression: sympy.Expr) -> sympy.Expr:
    """In a sum, I(x > 0)·xᵃ is 0 for a negative x, though xᵃ has no value there."""
    if not expression.has(step):
        return expression
    return expression.replace(
        lambda u: u.is_Add, lambda u: Add(*map(_only_where_indicated, u.args))
    )


def open_logs(expression: sympy.Expr, sign: Sign) -> sympy.Expr:
    """Take each log inside products, powers, sums of exponentials and tail probabilities."""

    def log_of(u: sympy.Expr) -> sympy.Expr:
        if not symbols_in(u):
            return log(u)
        match u:
            case exp(args=(a,)):
                return a
            case expit(args=(a,)):
                return -logaddexp(0, -a)
            case sympy.besseli(args=(order, a)):
                return log_bessel(order, a)
            case sympy.cosh(args=(a,)):
                return logaddexp(a, -a) - log(2)
            case sympy.sinh(args=(a,)):
                return a + log1mexp(-2 * a) - log(2)
            case sympy.erfc(args=(a,)):
                return log_phi(-sympy.sqrt(2) * a) + log(2)
            case sympy.Pow(args=(base, power)) if sign(base) > 0:
                return power * log_of(base)
            case Mul(args=factors) if Mul(*map(sign, factors)) == 1:
                number, rest = u.as_independent(*symbols_in(u))
                return log(abs(number)) + Add(*map(log_of_size, Mul.make_args(rest)))
            case Add():
                return log_of_sum(u)
        return log(u)

    def log_of_size(u: sympy.Expr) -> sympy.Expr:
        return log_of(sign(u) * u) if u.is_Add or sign(u) > 0 else log(-u)

    def log_of_sum(u: sympy.Expr) -> sympy.Expr:
        tails = u.replace(sympy.erf, lambda a: 2 * exp(log_phi(sympy.sqrt(2) * a)) - 1)
        tails = tails.replace(sympy.erfc, lambda a: 2 * exp(log_phi(-sympy.sqrt(2) * a)))
        tails = tails.replace(sympy.tanh, lambda a: 2 * expit(2 * a) - 1)
        if not tails.is_Add:
            return log_of(tails)
        terms = tails.args
        if tails.find(_is_exponential) and all(map(sign, terms)):
            added = [term for term in terms if sign(term) > 0]
            taken = [-term for term in terms if sign(term) < 0]
            if not taken:
                return logaddexp(log_of(added[0]), log_of(Add(*added[1:])))
            if added:
                top = log_of(Add(*added))
                return top + log1mexp(log_of(Add(*taken)) - top)
        return log1p(u - 1) if sympy.S.One in u.args else log(u)

    return expression.replace(log1p, lambda u: log(1 + u)).replace(log, log_of)


def for_evaluation(expression: sympy.Expr, unknown: Sequence[sympy.Symbol]) -> sympy.Expr:
    """The further rewriting that helps a computer, and would only puzzle a reader."""
    expression = _pair_log_gammas(expression.replace(lambda u: u.is_Add, _pair_with_one), unknown)
    for symbol in unknown:
        expression = _remove_singularity(expression, symbol)
    return expression


@lru_cache(maxsize=200)
def for_binary(expression: sympy.Expr) -> sympy.Expr:
    """Where x is 0 or 1, x·f(u) + (1 − x)·f(−u) is f((2x − 1)·u), which takes half the work."""
    x = sympy.Symbol("x")
    one, zero = (expression.xreplace({x: sympy.S(value)}) for value in (1, 0))
    for call in one.atoms(log_phi, logaddexp):
        *others, u = call.args
        if one.xreplace({call: call.func(*others, -u)}) == zero:
            return one.xreplace({call: call.func(*others, (2 * x - 1) * u)})
    return expression


@lru_cache(maxsize=200)
def for_counts(expression: sympy.Expr) -> sympy.Expr:
    """At a count of 0, a positive power of x is 0, and its derivatives are 0 and not 0 · log 0."""
    x = sympy.Symbol("x")

    def vanishes(u: sympy.Expr) -> bool:
        return u.is_Pow and bool(symbols_in(u.exp)) and x in Mul.make_args(u.base)

    return expression.replace(vanishes, lambda u: where(step(u.exp) * (1 - step(x * x)), 0, u))


def _pair_with_one(total: sympy.Expr) -> sympy.Expr:
    """c·exp(u) − c is c·expm1(u)."""
    for term in total.args:
        for factor in Mul.make_args(term):
            if _is_exponential(factor) and not isinstance(factor, expit):
                multiple = term / factor
                if -multiple in total.args:
                    power = factor.exp * (1 if isinstance(factor, exp) else log(factor.base))
                    return total - term + multiple + multiple * expm1(power)
    return total


def _pair_log_gammas(expression: sympy.Expr, unknown: Sequence[sympy.Symbol]) -> sympy.Expr:
    """Join log Γ(a + h) − log Γ(a) into one term, which keeps its digits as a grows."""
    terms = Add.make_args(expression)
    added = [term.args[0] for term in terms if isinstance(term, sympy.loggamma)]
    taken = [(-term).args[0] for term in terms if isinstance(-term, sympy.loggamma)]
    for top, bottom in product(added, taken):
        if symbols_in(top) & set(unknown) and not symbols_in(top - bottom) & set(unknown):
            pair = sympy.loggamma(top) - sympy.loggamma(bottom)
            return _pair_log_gammas(expression - pair, unknown) + log_rising(bottom, top - bottom)
    return expression


def _remove_singularity(expression: sympy.Expr, s: sympy.Symbol) -> sympy.Expr:
    """Write log(1 + s·v) / s and (exp(s·v) − 1) / s so that they pass smoothly through s = 0."""

    def divides(u: sympy.Expr) -> bool:
        return any(1 / s in Mul.make_args(term) for term in Add.make_args(u))

    def cancelled(u: sympy.Expr) -> sympy.Expr:
        if u.is_Pow and divides(u.exp) and s in Mul.make_args(u.base - 1):
            return exp(cancelled(u.exp * log1p(u.base - 1)))
        for factor in u.args if u.is_Mul else ():
            if isinstance(factor, log1p | expm1) and s in Mul.make_args(factor.args[0]):
                rest, inner = u / factor, factor.args[0]
                if any(map(divides, Mul.make_args(rest))):
                    ratio = log1p_ratio if isinstance(factor, log1p) else expm1_ratio
                    return sympy.expand_mul(rest * s, deep=False) * (inner / s) * ratio(0, inner)
        return u

    if 1 / s not in expression.atoms(sympy.Pow):
        return expression
    return expression.replace(lambda u: u.is_Pow or u.is_Mul, cancelled)
