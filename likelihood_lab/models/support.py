"""The values that data can take. An end of the support may move with the parameters."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import symbolic
from ..numerics.arrays import Array
from ..numerics.stretch import from_line
from .ranges import Range, RangeLike, make_range, read_ends

LARGEST = 1e100  # The search for where an end meets the data goes no further.


@dataclass(frozen=True)
class Support:
    """The range `fixed`, cut down by the ends `low` and `high` that depend on parameters.

    Such an end is a parameter's name, or an expression.
    """

    fixed: Range
    low: str | symbolic.Expr | None = None
    high: str | symbolic.Expr | None = None

    @classmethod
    def read(cls, given: RangeLike, names: Collection[str], discrete: bool) -> Support:
        ends, closed = read_ends(given, "The support")
        moving: list[Any] = [None, None]
        numbers = [-math.inf, math.inf]
        for side, end in enumerate(ends):
            if isinstance(end, str) and _names(expression := symbolic.parse(end, names)):
                moving[side] = expression.name if expression.is_Symbol else expression
            else:
                numbers[side] = float(expression if isinstance(end, str) else end)
        closed = [end or discrete for end in closed]
        return cls(make_range(numbers[0], numbers[1], closed, "The support"), *moving)

    @cached_property
    def names(self) -> frozenset[str]:
        """The parameters that the ends depend on."""
        return frozenset().union(*(_names(e) for e in (self.low, self.high) if e is not None))

    def substituted(self, swap: Mapping[symbolic.Symbol, symbolic.Expr]) -> Support:
        ends = (symbolic.Symbol(e) if isinstance(e, str) else e for e in (self.low, self.high))
        return Support(self.fixed, *(None if end is None else end.xreplace(swap) for end in ends))

    def ends(self, values: dict[str, Any]) -> tuple[Any, Any]:
        low = self.fixed.low if self.low is None else _value(self.low, values)
        return low, self.fixed.high if self.high is None else _value(self.high, values)

    def given(self, known: dict[str, float]) -> Range:
        """The range that data must lie in whatever the unknown parameters are."""
        if not self.names:
            return self.fixed
        limits = [self.fixed.low, self.fixed.high]
        closed = [self.fixed.closed_low, self.fixed.closed_high]
        for side, end in enumerate((self.low, self.high)):
            if end is not None and _names(end) <= known.keys():
                limits[side], closed[side] = float(_value(end, known)), True
        return Range(limits[0], limits[1], *closed)

    def limits(
        self, name: str, allowed: Range, known: dict[str, Any], smallest: Array, largest: Array
    ) -> tuple[Array, Array]:
        """The values of `name` under which each sample's (B, 1 or n) extremes are possible.

        Only an end that depends on no other unknown parameter sets such a limit.
        """
        low, high = np.full(len(smallest), -np.inf), np.full(len(smallest), np.inf)
        for end, extreme, sign in [(self.low, smallest, -1), (self.high, largest, 1)]:
            if end is None or _names(end) - known.keys() != {name}:
                continue
            if isinstance(end, str) or end.is_Symbol:
                edge, is_floor = sign * (sign * extreme).max(axis=1), sign > 0
            else:
                edge, is_floor = _edge(end, name, allowed, known, extreme, sign)
            low, high = (np.fmax(low, edge), high) if is_floor else (low, np.fmin(high, edge))
        return low, high


def _names(end: str | symbolic.Expr) -> frozenset[str]:
    return frozenset([end]) if isinstance(end, str) else symbolic.names_in(end)


def _value(end: str | symbolic.Expr, values: dict[str, Any]) -> Any:
    return np.float64(values[end]) if isinstance(end, str) else symbolic.evaluate(end, values)


def _edge(
    end: symbolic.Expr, name: str, allowed: Range, known: dict[str, Any], extreme: Array, sign: int
) -> tuple[Array, bool]:
    """Bisect for the very last number at which a monotone end still covers the data."""

    def slack(theta: Array) -> Array:
        return (sign * (_value(end, known | {name: theta[:, None]}) - extreme)).min(axis=1)

    lower, upper = from_line(np.array([[-1.0], [1.0]]), allowed.low, allowed.high)
    is_floor = bool(
        sign * np.mean(_value(end, known | {name: upper}) - _value(end, known | {name: lower})) > 0
    )
    outer = np.clip([allowed.low, allowed.high], -LARGEST, LARGEST)
    bad, good = (np.full(len(extreme), value) for value in (outer if is_floor else outer[::-1]))
    while not ((good == (middle := _halfway(good, bad))) | (bad == middle)).all():
        covers = slack(middle) >= 0
        good, bad = np.where(covers, middle, good), np.where(covers, bad, middle)
    return good, is_floor


def _halfway(one: Array, other: Array) -> Array:
    """Halfway along the list of floating-point numbers, so that 64 halvings find any of them."""
    first, second = (np.abs(x).view(np.int64) * np.sign(x).astype(np.int64) for x in (one, other))
    middle = first // 2 + second // 2 + (first & second & 1)
    return np.copysign(np.abs(middle).view(float), middle)
