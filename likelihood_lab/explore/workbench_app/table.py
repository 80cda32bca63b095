"""The table that the workbench's form asks about.

pandas takes 30 MB of a kernel, so a built-in data set is held as NumPy arrays. The columns of an
upload, or of a DataFrame that was passed in, stay pandas columns.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import DataError
from likelihood_lab.models.data import as_numbers


class _Column(np.ndarray):
    """An array with a heading, by which a fit finds its exposure or trials in new rows."""

    name: str | None = None


class Table(dict[Any, Any]):
    """Columns by name. `rows` holds each row's number in its file."""

    def __init__(self, columns: dict[Any, Any], rows: Any) -> None:
        super().__init__(columns)
        self.rows = np.asarray(rows)

    @classmethod
    def built_in(cls, name: str) -> "Table":
        columns = {each: array.view(_Column) for each, array in datasets.arrays(name).items()}
        for heading, column in columns.items():
            column.name = heading
        return cls(columns, np.arange(len(column)) + 1)

    @classmethod
    def of_frame(cls, frame: Any) -> "Table":
        if not frame.columns.is_unique or frame.empty:
            raise DataError("The table needs some rows, and columns with different names.")
        return cls(dict(frame.items()), frame.index)

    def only(self, names: Iterable[Any]) -> "Table":
        return Table({name: self[name] for name in names}, self.rows)

    def where(self, kept: np.ndarray) -> "Table":
        return Table({name: column[kept] for name, column in self.items()}, self.rows[kept])

    def frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self, self.rows)


def is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and data.ndim == 2


def has_numbers(column: Any) -> bool:
    """A column with a mistyped number counts, so that choosing it shows the slip."""
    if isinstance(column, np.ndarray):
        return column.dtype.kind in "biuf"
    from pandas.api.types import infer_dtype

    kind = infer_dtype(column)
    return kind in ("integer", "floating", "boolean") or kind.startswith("mixed")


def is_empty(column: Any) -> np.ndarray:
    """Which cells hold nothing. A built-in data set has none."""
    if isinstance(column, np.ndarray):
        return np.zeros(len(column), bool)
    return column.isna().to_numpy()


def filled_cells(column: Any) -> np.ndarray:
    return np.asarray(column[~is_empty(column)])


def numbers(column: Any, empty: float = np.nan) -> np.ndarray:
    """The column as floats, with `empty` for each cell that holds nothing."""
    values, filled = np.full(len(column), empty), ~is_empty(column)
    if filled.any():
        values[filled] = as_numbers(column[filled], f"the column {column.name}")
    return values
