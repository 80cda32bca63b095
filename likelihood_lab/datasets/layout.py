"""Find the table among a file's rows: below any title, under its heading."""

import re
from itertools import dropwhile

import pandas as pd

from likelihood_lab.datasets.cells import Rows, usual_width
from likelihood_lab.datasets.numbers import is_number, is_text
from likelihood_lab.errors import DataError

SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


def find_table(rows: Rows, header: bool | None) -> pd.DataFrame:
    """The cells as text, under their column names and indexed by line number."""
    if not rows:
        raise DataError("it holds no data.")
    rows = _without_title(rows)
    width = max(map(len, rows.values()))
    padded = [row + ("",) * (width - len(row)) for row in rows.values()]
    table = pd.DataFrame(padded, index=list(rows), dtype=object)
    table = table.loc[:, (table != "").any()]
    if header is None:
        header = _has_header(table)
    _check_widths(rows)
    if header:
        names, table = table.iloc[0].tolist(), table.iloc[1:]
    else:
        names = [""] * table.shape[1]
    if table.empty:
        raise DataError("it has a heading but no data below it.")
    _check_stray_rows(table)
    return table.set_axis(_column_names(names), axis="columns")


def _without_title(rows: Rows) -> Rows:
    """Drop opening comments, and opening lines of one text cell above a wider table."""
    wide = 2 * sum(sum(map(bool, row)) > 1 for row in rows.values()) >= len(rows)

    def is_title(line: int) -> bool:
        first, *others = rows[line]
        if first.startswith("# ") and (len(rows[line]) != usual or not any(others)):
            return True
        if wide or first.startswith("sep="):
            return is_text(first) and not any(others)
        below = rows.get(line + 2, ("",))[0]
        return is_text(first) and line + 1 not in rows and is_text(below) and line < first_number

    usual = usual_width(rows)
    first_number = next((line for line, row in rows.items() if any(map(is_number, row))), 0)
    return {line: rows[line] for line in dropwhile(is_title, rows)} or rows


def _has_header(table: pd.DataFrame) -> bool:
    first = table.iloc[0].tolist()
    if not any(map(is_text, first)):
        return False
    if not any(map(is_number, first)):
        return True
    above_numbers = [
        is_text(top) and is_number(below)
        for top, below in zip(first, table.iloc[:2].iloc[-1], strict=True)
    ]
    if any(above_numbers):
        return True
    raise DataError(
        f"line {table.index[0]} mixes words and numbers, so it could be a heading, a title or "
        "data. Pass header=True or header=False, or skip= the number of title lines."
    )


def _check_widths(rows: Rows) -> None:
    """Refuse a row that is longer than the first, since its cells may be in the wrong columns."""
    top, heading = next(iter(rows.items()))
    for line, row in rows.items():
        if any(row[len(heading) :]):
            raise DataError(
                f"line {line} has {len(row)} cells but line {top} has "
                f"{len(heading)}. Look for a decimal comma, a missing column name, or a title "
                "above the heading (skip= passes over lines)."
            )


def _check_stray_rows(table: pd.DataFrame) -> None:
    """Refuse a second heading or a row of totals, which would pass for observations."""
    first, last = table.iloc[0].tolist(), table.iloc[-1].tolist()
    opening = table.iloc[:50]
    numeric = [
        column for _, column in opening.items() if 2 * sum(map(is_number, column)) >= len(column)
    ]
    if numeric and all(is_text(column.iloc[0]) for column in numeric):
        raise DataError(
            f"line {table.index[0]} has text ({next(filter(is_text, first))!r}) where numbers "
            "belong. Correct that value; or delete the title above the heading (skip= passes "
            "over it), or the row of units below it."
        )
    label = next(filter(None, last))
    if SUMMARY.fullmatch(label) and (table == label).to_numpy().sum() == 1:
        raise DataError(f"line {table.index[-1]} is a summary ({label!r}), not data. Delete it.")
    in_numeric_column = any(column.name == table.columns[last.index(label)] for column in numeric)
    if len(last) > 1 and in_numeric_column and is_text(label) and sum(map(bool, last)) == 1:
        raise DataError(f"line {table.index[-1]} is a note ({label!r}), not data. Delete it.")


def _column_names(names: list[str]) -> list[str]:
    """The headings, with x, or x1, x2, ..., for columns that have none."""
    if names == [""]:
        return ["x"]
    names = [name or f"x{position}" for position, name in enumerate(names, start=1)]
    for name in names:
        if names.count(name) > 1:
            raise DataError(f"two columns are both called {name!r}. Rename one.")
    return names
