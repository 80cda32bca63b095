"""Differentiate SymPy expressions, and turn them into a list of NumPy steps."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy

from ..errors import ModelError
from ..numerics.operations import OPERATIONS
from ..numerics.program import Line, Program
from .functions import larger, step, where
from .stable import log1mexp, log_bessel, times


@lru_cache(maxsize=50_000)
def symbols_in(expression: sympy.Basic) -> frozenset[sympy.Symbol]:
    """`free_symbols`, remembered: a derivative holds the same parts many times over."""
    if expression.is_Symbol:
        return frozenset([expression])
    return frozenset().union(*map(symbols_in, expression.args))


@lru_cache(maxsize=5000)
def names_in(expression: sympy.Basic) -> frozenset[str]:
    return frozenset(symbol.name for symbol in symbols_in(expression))


@lru_cache(maxsize=200)
def orders_in(expression: sympy.Expr) -> frozenset[str]:
    """The names in the order of a Bessel function, in which no formula gives the derivative."""
    return frozenset().union(
        *(names_in(u.args[0]) for u in expression.atoms(log_bessel, sympy.besseli))
    )


@lru_cache(maxsize=50_000)
def derivative(expression: sympy.Expr, symbol: sympy.Symbol) -> sympy.Expr:
    """The sum, product and chain rules, with each shared part differentiated once."""
    if symbol not in symbols_in(expression):
        return sympy.S.Zero
    if expression == symbol:
        return sympy.S.One
    parts = expression.args
    slopes = [derivative(part, symbol) for part in parts]
    if isinstance(expression, where):
        return where(parts[0], slopes[1], slopes[2])
    if isinstance(expression, times):
        pairs = [(slopes[0], parts[1]), (parts[0], slopes[1])]
        return sympy.Add(*(times(*pair) for pair in pairs if 0 not in pair))
    if expression.is_Pow and parts[0].has(where, larger):  # Its base may stay at 0.
        by_power = times(sympy.log(parts[0]), expression) * slopes[1]
        return by_power + (0 if slopes[0] == 0 else times(_partial(expression, 0), slopes[0]))
    if slopes[0] != 0 and _may_be_log_of_zero(expression):
        return times(_partial(expression, 0), slopes[0])
    return sympy.Add(*(_partial(expression, i) * s for i, s in enumerate(slopes) if s != 0))


def _may_be_log_of_zero(expression: sympy.Expr) -> bool:
    """One term of a sum may stay 0 in some rows, as a dose of 0 or an indicator keeps it."""
    if isinstance(expression, sympy.log):
        return bool(expression.has(where, larger, step))
    return isinstance(expression, log1mexp)


def _partial(expression: sympy.Expr, index: int) -> sympy.Expr:
    parts = expression.args
    if expression.is_Add:
        return sympy.S.One
    if expression.is_Mul:
        return sympy.Mul(*parts[:index], *parts[index + 1 :])
    if expression.is_Pow:
        base, power = parts
        return power * base ** (power - 1) if index == 0 else expression * sympy.log(base)
    try:
        return expression.fdiff(index + 1)
    except ValueError:
        raise ModelError(f"There is no rule to differentiate {expression}.") from None


def with_derivatives(expression: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> list[sympy.Expr]:
    """The expression, its gradient, and its Hessian row by row: the order that `unpack` reads."""
    gradient = [derivative(expression, symbol) for symbol in symbols]
    places = range(len(symbols))
    hessian = [derivative(gradient[min(i, j)], symbols[max(i, j)]) for i in places for j in places]
    return [expression, *gradient, *hessian]


def program_for(
    outputs: Sequence[Any], inputs: Sequence[sympy.Symbol], large: Sequence[Any] = ()
) -> Program:
    """Evaluates expressions on NumPy arrays, computing each repeated part once.

    `large` names the inputs that are big arrays. Sums and products take those last.
    """
    writer = _Writer(inputs, large)
    slots = [writer.slot(sympy.S(output)) for output in outputs]
    return Program(len(inputs), writer.lines, slots)


class _Writer:
    def __init__(self, inputs: Sequence[sympy.Symbol], large: Sequence[Any]) -> None:
        self.lines: list[Line] = []
        self._first, self._large = len(inputs), frozenset(large)
        self._slots: dict[Any, int] = {symbol: slot for slot, symbol in enumerate(inputs)}

    def slot(self, node: sympy.Expr) -> int:
        if node not in self._slots:
            self._slots[node] = self._translate(node)
        return self._slots[node]

    def _translate(self, node: sympy.Expr) -> int:
        if not node.args:
            return self._write(float(node if node.is_extended_real else np.nan))
        if node.is_Add or node.is_Mul:
            combine = "+" if node.is_Add else "*"
            parts = sorted(node.args, key=lambda part: bool(symbols_in(part) & self._large))
            return reduce(lambda a, b: self._step(combine, a, b), map(self.slot, parts))
        if node.is_Pow:
            return self._power(self.slot(node.base), node.exp)
        if isinstance(node, sympy.exp) and (root := sympy.exp(node.exp / 2)) in self._slots:
            return self._power(self._slots[root], sympy.Integer(2))
        if node.func.__name__ not in OPERATIONS:
            raise ModelError(f"The function {node.func} cannot be evaluated.")
        return self._step(node.func.__name__, *map(self.slot, node.args))

    def _power(self, base: int, power: sympy.Expr) -> int:
        if not power.is_Number:  # Its derivative needs this log too.
            logged = self._step("*", self.slot(power), self._step("log", base))
            return self._step("exp", logged)
        if not (power.is_Integer and abs(power) <= 8):
            return self._step("^", base, self.slot(power))
        if power < 0:
            base = self._step("/", self.slot(sympy.S.One), base)
        return reduce(lambda a, b: self._step("*", a, b), [base] * abs(int(power)))

    def _step(self, operation: str, *sources: int) -> int:
        line = (operation, *sources)
        if line not in self._slots:
            self._slots[line] = self._write(line)
        return self._slots[line]

    def _write(self, line: Line) -> int:
        self.lines.append(line)
        return self._first + len(self.lines) - 1


@lru_cache(maxsize=1000)
def compiled(outputs: tuple[sympy.Expr, ...], names: tuple[str, ...]) -> Program:
    """The program for `outputs`, taking the symbols `names` in order."""
    return program_for(outputs, [sympy.Symbol(name) for name in names])


def evaluate(expression: sympy.Expr, values: dict[str, Any]) -> Any:
    """The value of one expression, given a number or an array for each symbol's name."""
    inputs = (np.float64(value) for value in values.values())
    return compiled((expression,), tuple(values))(*inputs)[0]
