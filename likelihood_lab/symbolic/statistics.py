"""Rearrange a sum over observations, so that it needs only a few statistics of the data."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import sympy

from .program import derivative, symbols_in

MAX_DEGREE = 4  # Higher powers of the data lose more digits than they save time.


def _bare(factor: sympy.Expr) -> list[sympy.Expr]:
    """Take the number out of a sum. SymPy turns −2(x − μ) into 2μ − 2x, a new array to compute."""
    base, power = factor.as_base_exp()
    if not (base.is_Add and power.is_Integer):
        return [factor]
    number, rest = base.primitive()
    if rest.could_extract_minus_sign():
        number, rest = -number, -rest
    return [number**power, rest**power]


def factor_out(
    expressions: Sequence[sympy.Expr], data: Sequence[sympy.Symbol]
) -> tuple[list[sympy.Expr], dict[sympy.Expr, sympy.Symbol]]:
    """Σ c·g(xᵢ) = c·Σ g(xᵢ): write each expression's sum in terms of the sums of a few g."""
    sums: dict[sympy.Expr, sympy.Symbol] = {}

    def summed(term: sympy.Expr) -> sympy.Expr:
        factors = [part for factor in sympy.Mul.make_args(term) for part in _bare(factor)]
        inside = sympy.Mul(*(factor for factor in factors if symbols_in(factor) & set(data)))
        outside = sympy.Mul(*(factor for factor in factors if not symbols_in(factor) & set(data)))
        return outside * sums.setdefault(inside, sympy.Symbol(f"sum {len(sums)}"))

    return [sympy.Add(*map(summed, sympy.Add.make_args(each))) for each in expressions], sums


class Reduction(NamedTuple):
    """A log density in three parts, by what its average over a sample needs.

    `reduced` needs only `averages`: pairs of a symbol and the function of the data whose average
    it stands for. `mixed` needs every observation. `constant` holds no unknown parameter.
    Powers are taken about `origins`, the first observation's values, so that data far from zero
    lose no digits.
    """

    reduced: sympy.Expr
    averages: list[tuple[sympy.Symbol, sympy.Expr]]
    origins: list[tuple[sympy.Symbol, sympy.Expr]]
    mixed: sympy.Expr
    constant: sympy.Expr


def reduce_to_statistics(
    expression: sympy.Expr, data: Sequence[sympy.Symbol], unknown: Sequence[sympy.Symbol]
) -> Reduction:
    """Find the terms that are polynomials in functions of the data alone."""
    constant, varying = expression.as_independent(*unknown, as_Add=True)
    polynomial, mixed = [], []
    statistics: dict[sympy.Expr, sympy.Symbol] = {}

    def degree(u: sympy.Expr) -> float:
        if not symbols_in(u) & set(data):
            return 0
        if u.is_Add or u.is_Mul:
            return max(map(degree, u.args)) if u.is_Add else sum(map(degree, u.args))
        if u.is_Pow and u.exp.is_Integer and u.exp > 0:
            return int(u.exp) * degree(u.base)
        return math.inf if symbols_in(u) & set(unknown) else 1

    def named(u: sympy.Expr) -> sympy.Expr:
        if degree(u) == 0:
            return u
        if u.is_Add or u.is_Mul or degree(u) > 1:
            return u.func(*map(named, u.args))
        return statistics.setdefault(u, sympy.Symbol(f"t {len(statistics)}"))

    for term in sympy.Add.make_args(varying):
        if degree(term) <= MAX_DEGREE:
            polynomial.append(term)
        else:
            mixed.append(term)
    linear = named(sympy.Add(*(term for term in polynomial if degree(term) <= 1)))
    averages = [(symbol, statistic) for statistic, symbol in statistics.items()]
    curved = named(sympy.Add(*(term for term in polynomial if degree(term) > 1)))

    # Taylor's formula about the origins is exact for a polynomial.
    used = {t: statistic for statistic, t in statistics.items() if t in symbols_in(curved)}
    origin = {t: sympy.Symbol(f"origin of {t}") for t in used}
    layer: dict[tuple[sympy.Symbol, ...], sympy.Expr] = {(): curved}
    taylor = [curved]
    while layer:
        order = list(used)
        layer = {
            (*path, t): derivative(slope, t) / (path.count(t) + 1)
            for (path, slope), t in product(layer.items(), order)
            if t in symbols_in(slope) and (not path or order.index(t) >= order.index(path[-1]))
        }
        for path, slope in layer.items():
            moment = sympy.Symbol(f"moment {len(averages)}")
            averages.append((moment, sympy.Mul(*(used[t] - origin[t] for t in path))))
            taylor.append(moment * slope)
    reduced = linear + sympy.Add(*taylor).xreplace(origin)
    origins = [(origin[t], used[t]) for t in used]
    return Reduction(reduced, averages, origins, sympy.Add(*mixed), constant)
