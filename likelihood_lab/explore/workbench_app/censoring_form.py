"""The workbench's questions about which values were not seen exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from likelihood_lab.errors import DataError, ModelError
from likelihood_lab.explore.controls import choice
from likelihood_lab.explore.workbench_app.boxes import Offers, labelled, reveal, text_box
from likelihood_lab.explore.workbench_app.table import Table, filled_cells, has_numbers, numbers
from likelihood_lab.inference import Censored
from likelihood_lab.symbolic.parser import parse

AT_MOST, AT_LEAST, BETWEEN = "at or below a limit", "at or above a limit", "between two columns"
ABOVE, BELOW = "above the one given", "at or below the one given"


@dataclass(frozen=True)
class Censoring:
    """`arguments` gives those of `fit` from the table, and `code` does the same in Python."""

    arguments: Callable[[Table], dict[str, Any]]
    code: list[str]
    filled: list[Any]  # the columns in which every cell is needed
    open_ended: tuple[Any, ...] = ()  # those in which an empty cell means that there is no end
    words: str = ""
    flag: Any = None  # the column that marks censored values, which may hold words


class CensoringForm:
    def __init__(self) -> None:
        self.controls = {
            "censored": Offers("censored if"),
            "side": choice("the true value is", [ABOVE, BELOW]),
            "limit": text_box("limit", hint="like 0"),
            "upper": Offers("upper ends"),
        }

    def read(self, table: Table, column: Any, others: list[Any]) -> Censoring:
        """`others` are the table's other columns of numbers."""
        flags = [(name, mark) for name in table if name != column for mark in _marks(table[name])]
        kinds: dict[Any, str] = {(name, mark): f"{name} is {mark}" for name, mark in flags}
        kinds |= labelled([AT_MOST, AT_LEAST] + [BETWEEN] * bool(others))
        kind = self.controls["censored"].offer_optional(kinds)
        if kind is None:
            return Censoring(lambda t: {"data": t[column]}, [f"data = table[{column!r}]"], [column])
        if kind == BETWEEN:
            after = [name for name in [*table][[*table].index(column) :] if name in others]
            upper = self.controls["upper"].offer(labelled(others), [*after, *others][0])
            return _between(column, upper)
        if kind in (AT_MOST, AT_LEAST):
            return _at_limit(column, self._limit(), kind == AT_MOST)
        reveal(self.controls["side"], True)
        flag, mark = kind
        return _flagged(column, flag, mark, self.controls["side"].value == BELOW)

    def _limit(self) -> float:
        reveal(self.controls["limit"], True)
        try:
            return float(parse(self.controls["limit"].value, ()))
        except ModelError:
            raise DataError('Type one number in the box "limit", such as 0 or 2.5.') from None


def _marks(column: Any) -> list[Any]:
    """The two values of a column that could mark censoring: 1 and 0, 1 and 2, or two words."""
    cells = filled_cells(column)
    if has_numbers(column):
        return next((pair for pair in ([1, 0], [1, 2]) if np.isin(cells, pair).all()), [])
    values = set(cells.tolist())
    are_words = all(isinstance(value, str) for value in values)
    return sorted(map(str, values)) if len(values) == 2 and are_words else []


def _flagged(column: Any, flag: Any, mark: Any, below: bool) -> Censoring:
    def arguments(table: Table) -> dict[str, Any]:
        x, marked = numbers(table[column]), np.asarray(table[flag]) == mark
        if below:
            return {"data": Censored(np.where(marked, -inf, x), x)}
        return {"data": x, "censored": marked}

    marked = f"table[{flag!r}] == {mark!r}"
    code = [f"data = table[{column!r}]", f"censored = {marked}"]
    if below:
        code = [
            f"x = table[{column!r}].astype(float)",
            f"data = ll.Censored(x.mask({marked}, -inf), x)",
        ]
    words = f"Where {flag} is {mark}, the true value is {BELOW if below else ABOVE}."
    return Censoring(arguments, code, [column, flag], words=words, flag=flag)


def _at_limit(column: Any, limit: float, below: bool) -> Censoring:
    def arguments(table: Table) -> dict[str, Any]:
        x = numbers(table[column])
        if below:
            return {"data": Censored(np.where(x <= limit, -inf, x), np.maximum(x, limit))}
        return {"data": Censored(np.minimum(x, limit), np.where(x >= limit, inf, x))}

    ends = f"x.clip(upper={limit!r}), x.mask(x >= {limit!r}, inf)"
    if below:
        ends = f"x.mask(x <= {limit!r}, -inf), x.clip(lower={limit!r})"
    code = [f"x = table[{column!r}].astype(float)", f"data = ll.Censored({ends})"]
    seen, known = ("less", "at most") if below else ("more", "above")
    words = f"A value of {limit:g} or {seen} is known only to be {known} {limit:g}."
    return Censoring(arguments, code, [column], words=words)


def _between(lower: Any, upper: Any) -> Censoring:
    return Censoring(
        lambda table: {"data": Censored(numbers(table[lower], -inf), numbers(table[upper], inf))},
        [f"data = ll.Censored(table[{lower!r}].fillna(-inf), table[{upper!r}].fillna(inf))"],
        [],
        (lower, upper),
        f"Each value is above {lower} and at most {upper}, or exact if they are equal. "
        "An empty cell means no limit on that side.",
    )
