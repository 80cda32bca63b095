"""Turn columns of text into numbers, with either decimal mark, without guessing."""

import re

import pandas as pd

from likelihood_lab.errors import DataError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "."}
TRUTH = {"true": True, "false": False}


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '’\u00a0\u202f]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[-+−]?(?:{digits}(?:e[-+]?\d+)?|inf)", re.IGNORECASE | re.ASCII)


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
GROUPING = dict.fromkeys(" '’\u00a0\u202f,.")
TO_PYTHON = {mark: str.maketrans(GROUPING | {mark: ".", "−": "-"}) for mark in NUMBER}


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in NUMBER.values())


def is_text(cell: str) -> bool:
    """Whether the cell is neither a number, a truth value nor a missing value."""
    return not (is_number(cell) or cell.lower() in MISSING or cell.lower() in TRUTH)


def find_decimal(table: pd.DataFrame, separator: str | None) -> str:
    """The decimal mark that the numbers use. A value such as 1,234 alone does not settle it."""
    evidence: dict[str, str] = {}
    doubtful = None
    for _, column in table.items():
        cells = column.tolist()
        if not any("," in cell for cell in cells) and separator != ";":
            cells = cells[:1000]  # without commas, only evidence for the point can turn up
        for cell in cells:
            if "," in cell or "." in cell:
                marks = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell)]
                if len(marks) == 1:
                    evidence.setdefault(marks[0], cell)
                elif marks and ("," in cell or separator == ";"):
                    doubtful = doubtful or cell
    if len(evidence) == 2:
        raise DataError(
            f"it mixes decimal points ({evidence['.']}) with decimal commas ({evidence[',']}). "
            "Use one mark throughout."
        )
    if doubtful and not evidence:
        raise DataError(
            f"the mark in {doubtful} could be a decimal mark or separate thousands. "
            'Say which character is the decimal mark: decimal="," or decimal=".".'
        )
    return next(iter(evidence), ".")


def convert(column: pd.Series, decimal: str) -> pd.Series:
    """Numbers or truth values if every filled cell is one; otherwise the text as it stands."""
    cells = [None if cell.lower() in MISSING else cell for cell in column.tolist()]
    filled = [cell for cell in cells if cell]
    if all(map(NUMBER[decimal].fullmatch, filled)):
        plain = [cell.translate(TO_PYTHON[decimal]) if cell else "nan" for cell in cells]
        whole = all(len(cell) < 19 and cell.lstrip("+-").isdigit() for cell in plain)
        return pd.Series(map(int if whole else float, plain))
    if all(cell.lower() in TRUTH for cell in filled):
        return pd.Series([cell and TRUTH[cell.lower()] for cell in cells])
    return pd.Series([cell or None for cell in column.tolist()])
