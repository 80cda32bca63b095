"""Check what a user passes as data, and say exactly what is wrong with it."""

import numbers
from decimal import Decimal
from typing import Any

import numpy as np

from ..errors import DataError
from ..numerics.arrays import Array
from .ranges import Range

MAX_SIZE = 1e40  # Beyond it, or below its inverse, the powers in a Hessian overflow.


def _place(index: tuple[Any, ...]) -> str:
    if len(index) == 2:
        return f"row {index[0]}, column {index[1]} (counting from 0)"
    return f"position {index[0]} (counting from 0)"


def refuse_first(values: Array, bad: Array, what: str, problem: str) -> None:
    """Raise DataError for the first value marked as bad, if there is one."""
    if bad.any():
        index = tuple(np.argwhere(bad)[0])
        raise DataError(f"The value {values[index]:.15g} at {_place(index)} of {what} {problem}.")


def as_numbers(data: Any, what: str = "the data", copy: bool = True) -> Array:
    """A float array, new if `copy`, from a number, list, array, pandas column or table."""
    if isinstance(data, str | bytes | dict | set):
        raise DataError(
            f"Give {what} as a list, array or column of numbers, not a {type(data).__name__}. "
            "ll.read_data reads a file."
        )
    data = data.to_numpy() if hasattr(data, "iloc") else data  # np.asarray takes far longer.
    try:
        raw = np.atleast_1d(np.asarray(list(data) if hasattr(data, "__next__") else data))
    except ValueError:
        raise DataError(f"The rows of {what} have different lengths.") from None
    if raw.size == 0:
        raise DataError(f"There are no values in {what}: it is empty.")
    if raw.dtype.kind in "mM":
        raise DataError(f"There are dates or durations in {what}. Convert them to numbers first.")
    if raw.dtype.kind not in "biuf":
        raw = np.atleast_1d(np.asarray(data if raw.dtype.kind != "O" else raw, dtype=object))
        for index, value in np.ndenumerate(raw):
            if value is None or type(value).__name__ == "NAType":
                raise DataError(f"The value at {_place(index)} of {what} is missing ({value}).")
            if not isinstance(value, numbers.Real | Decimal | np.bool_):
                raise DataError(
                    f"The value {value!r} at {_place(index)} of {what} is not a number."
                )
    try:
        values = raw.astype(float, copy=copy)
    except OverflowError:
        raise DataError(
            f"A value in {what} is too large for a floating-point number. Change the units so "
            f"that it is under {MAX_SIZE:g}."
        ) from None
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, values)
    return values


def as_column(data: Any, what: str = "the data") -> Array:
    values = as_numbers(data, what)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        names = f" from {', '.join(map(str, data.columns))}" if hasattr(data, "columns") else ""
        raise DataError(
            f"Expected one column in {what}, but the shape is {values.shape}. Choose one{names}."
        )
    return values


def check_values(
    values: Array, allowed: Range, whole: bool, what: str = "the data", used: Any = True
) -> None:
    """Refuse missing values, values outside `allowed`, and fractions where counts are due."""
    least, most = float(values.min()), float(values.max())
    in_range = allowed.contains(least) and allowed.contains(most)
    size = max(-least, most)
    if in_range and size and not 1 / MAX_SIZE < size < MAX_SIZE:
        raise DataError(
            f"The largest value in {what} has size {size:.3g}, and its powers would overflow. "
            f"Change the units so that it lies between {1 / MAX_SIZE:g} and {MAX_SIZE:g}."
        )
    if in_range and not (whole and (values != np.floor(values)).any()):
        return
    bad = (~allowed.contains(values) | (whole & (values != np.floor(values)))) & used
    first = values[bad][0] if bad.any() else 0.0
    if np.isnan(first):
        problem = "is missing. Remove it or fill it in"
    elif allowed.contains(first):
        problem = "is not a whole number, as a count must be"
    else:
        problem = f"is outside the {'support' if what == 'the data' else 'range'} {allowed}"
    refuse_first(values, bad, what, problem)


def companion(given: Any, name: str, allowed: Range, length: int) -> Array:
    """The whole numbers `counts` or `censored`, one for each observation."""
    values = as_column(given, name)
    if len(values) != length:
        raise DataError(f"There are {length} observations, but {name} has {len(values)} values.")
    check_values(values, allowed, True, name)
    return values


def row_labels(given: Any) -> Any:
    """The index of a pandas column or table, or None."""
    return given.index if hasattr(given, "iloc") else None


def common_labels(labelled: dict[str, Any]) -> Any:
    """The one index that the named inputs share. Rows are paired by place, so it must agree."""
    indexes = [(what, labels) for what, labels in labelled.items() if labels is not None]
    for what, labels in indexes[1:]:
        if len(labels) == len(indexes[0][1]) and not labels.equals(indexes[0][1]):
            raise DataError(
                f"The pandas index of {what} differs from that of {indexes[0][0]}, so their rows "
                "would be paired wrongly. Sort or filter the whole table and then take its "
                "columns, or use .to_numpy() if the rows do match in order."
            )
    return indexes[0][1] if indexes else None
