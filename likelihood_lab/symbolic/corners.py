"""Find where a formula has corners, jumps or narrow peaks, and which parameters move them."""

from functools import lru_cache
from itertools import chain, permutations
from typing import Any

import numpy as np
import sympy

from ..numerics.arrays import Array, quietly
from .functions import absolute, step
from .program import derivative, evaluate, names_in, symbols_in

TRIALS, HALVINGS = 6, 34  # Values at which a join is found, and bisections towards it.
SHRUNK = 1e-7  # They shrink the change across a smooth join by more, and that in √|u| by less.
ROUNDING = 1e-13  # Of a value.
SAME_RATIO = 1e-9  # Ratios of order 1 that differ by less differ only by rounding.


def in_pieces(expression: sympy.Expr) -> bool:
    return bool(expression.has(absolute, step))


def _gaps(expression: sympy.Expr) -> list[sympy.Expr]:
    """For each corner or jump, what is zero there."""
    return [u.args[0] - sum(u.args[1:]) for u in expression.atoms(absolute, step)]


@lru_cache(maxsize=200)
def kinks_of(expression: sympy.Expr, data: tuple[str, ...]) -> frozenset[str]:
    """The names that meet the data at a corner, as the location does in |x − location|."""
    gaps = _gaps(expression)
    met = [g for g in gaps if names_in(g) & set(data) and not _smooth_across(expression, g, data)]
    return frozenset(n for gap in met for n in names_in(gap) if not _only_scales(gap, n, data))


@quietly()
def _smooth_across(expression: sympy.Expr, gap: sympy.Expr, data: tuple[str, ...]) -> bool:
    """Whether the value and slopes are the same on both sides of its zeros, as in Huber's loss."""
    names, rng = sorted(names_in(expression)), np.random.default_rng(0)
    across, values = min(names_in(gap) & set(data)), rng.uniform(0.3, 0.9, (len(names), TRIALS, 1))

    def at(function: sympy.Expr, points: Array, trials: Any = slice(None)) -> Array:
        given = dict(zip(names, values[:, trials], strict=True)) | {across: points}
        return np.broadcast_to(evaluate(function, given), points.shape)

    grid = np.tile(np.sinh(np.linspace(-5, 5, 200)), (TRIALS, 1))
    signs = np.sign(at(gap, grid))
    trials, places = (signs[:, 1:] * signs[:, :-1] < 0).nonzero()
    cells = grid[0, np.column_stack([places, places + 1])]
    sides = cells.copy()
    for _ in range(HALVINGS):
        middle = sides.mean(axis=1, keepdims=True)
        left = np.sign(at(gap, middle, trials))[:, 0] == signs[trials, places]
        sides[np.arange(len(sides)), np.where(left, 0, 1)] = middle[:, 0]

    def continuous(function: sympy.Expr) -> bool:
        wide, narrow = (at(function, points, trials) for points in (cells, sides))
        allowed = SHRUNK * np.ptp(wide, axis=1) + ROUNDING * np.abs(wide).max(axis=1)
        return bool((np.ptp(narrow, axis=1) <= allowed).all())

    slopes = (derivative(expression, sympy.Symbol(name)) for name in names if name not in data)
    return len(set(trials)) == TRIALS and all(map(continuous, chain([expression], slopes)))


@quietly()
def _only_scales(gap: sympy.Expr, name: str, data: tuple[str, ...]) -> bool:
    """Whether a parameter leaves the zeros where they are, as s does in (x − m)/s."""
    rng = np.random.default_rng(0)
    values = {n: rng.uniform(0.3, 0.9, 4 if n in data else 1) for n in sorted(names_in(gap))}
    ratios = evaluate(gap, values) / evaluate(gap, values | {name: values[name] / 2})
    return name not in data and bool(np.ptp(ratios) < SAME_RATIO < np.abs(ratios - 1).min())


@lru_cache(maxsize=200)
def meetings_in(expression: sympy.Expr) -> frozenset[tuple[str, str]]:
    """The pairs of names, both ways round, that make a corner just where they are equal."""
    return frozenset(
        (one.name, other.name)
        for gap in _gaps(expression)
        for one, other in permutations(symbols_in(gap), 2)
        if gap.xreplace({one: other}) == 0
    )


def thresholds_in(expression: sympy.Expr) -> list[float]:
    """The numbers with which x is compared."""
    x = sympy.Symbol("x")
    tests = [u.args[0] for u in expression.atoms(step) if symbols_in(u) == {x}]
    lines = [u.replace(absolute, lambda *v, s=s: s * v[0]) for u in tests for s in (1, -1)]
    straight = [u for u in lines if u.is_polynomial(x) and u.diff(x).is_Number and u.has(x)]
    return sorted({float(-u.subs(x, 0) / u.diff(x)) for u in straight})


def centres_in(expression: sympy.Expr) -> list[float]:
    """The numbers from which x is measured, as 3 is in x − 3. A narrow peak may lie at one."""
    x = sympy.Symbol("x")
    sums = (u for u in expression.atoms(sympy.Add) if symbols_in(u) == {x})
    lines = (u.as_coefficients_dict() for u in sums)
    return sorted({float(-line[1] / line[x]) for line in lines if line.keys() == {1, x}})
