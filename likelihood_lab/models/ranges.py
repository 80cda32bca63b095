"""Ranges of parameters and of data."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import ModelError


@dataclass(frozen=True)
class Range:
    """An interval of the real line. Each end is open unless marked closed."""

    low: float
    high: float
    closed_low: bool = False
    closed_high: bool = False
    whole = False

    def contains(self, values: Any) -> Any:
        above = values >= self.low if self.closed_low else values > self.low
        below = values <= self.high if self.closed_high else values < self.high
        return above & below

    def __str__(self) -> str:
        opening, closing = "[" if self.closed_low else "(", "]" if self.closed_high else ")"
        return f"{opening}{self.low:.15g}, {self.high:.15g}{closing}"


class Integers(Range):
    """The whole numbers from `low` to `high`, both included: the range of a population's size."""

    whole = True

    def __init__(self, low: float, high: float = math.inf) -> None:
        ends = (low, high)
        if not all(isinstance(e, Real) and (math.isinf(e) or e == int(e)) for e in ends):
            raise ModelError(f"Integers takes two whole numbers, or inf, not {low!r} and {high!r}.")
        if not low < high:
            raise ModelError(f"Integers({low:g}, {high:g}) holds fewer than two numbers.")
        super().__init__(float(low), float(high), math.isfinite(low), math.isfinite(high))

    def contains(self, values: Any) -> Any:
        return super().contains(values) & (values == np.floor(values))

    def __str__(self) -> str:
        return f"the whole numbers {super().__str__()}"


REAL = Range(-math.inf, math.inf)
POSITIVE = Range(0, math.inf)
NON_NEGATIVE = Range(0, math.inf, closed_low=True)
PROBABILITY = Range(0, 1, closed_low=True, closed_high=True)

RangeLike = str | Sequence[Any] | Range


def read_ends(given: RangeLike, what: str) -> tuple[list[float | str], list[bool]]:
    """The two ends of `(0, inf)` or `"[0, inf)"`, and whether each is closed.

    An end that is not a number comes back as text.
    """
    if isinstance(given, Range):
        return [given.low, given.high], [given.closed_low, given.closed_high]
    written = isinstance(given, str) and re.fullmatch(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*", given)
    if written:
        ends, closed = [written[2], written[3]], [written[1] == "[", written[4] == "]"]
    elif isinstance(given, tuple | list) and len(given) == 2:
        ends, closed = list(given), [False, False]
    else:
        raise ModelError(f'{what} must be a pair like (0, inf) or text like "[0, 1]": {given!r}.')
    return [_number_or_text(end) for end in ends], closed


def _number_or_text(end: Any) -> float | str:
    text = str(end).strip().replace("−", "-")
    try:
        return float(re.sub("∞|oo", "inf", text))
    except ValueError:
        return text


def make_range(low: float, high: float, closed: Sequence[bool], what: str) -> Range:
    if not low < high:
        raise ModelError(f"{what} is empty: it runs from {low:g} to {high:g}.")
    return Range(low, high, closed[0] and math.isfinite(low), closed[1] and math.isfinite(high))


def read_range(given: RangeLike, name: str) -> Range:
    """The range of the parameter `name`, as a user writes it."""
    if isinstance(given, Range):
        return given
    what = f"The range of {name}"
    (low, high), closed = read_ends(given, what)
    try:
        low, high = (
            float(symbolic.parse(end, ())) if isinstance(end, str) else end for end in (low, high)
        )
    except ModelError:
        raise ModelError(f"{what} must have numbers at both ends: {given!r}.") from None
    return make_range(low, high, closed, what)
