"""Tables of covariates: their columns as numbers, and the design matrix of a linear predictor."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import DataError
from ..numerics.arrays import Array
from .data import as_numbers, check_values
from .parameters import Derives
from .ranges import REAL

MAX_COVARIATES = 100
NO_COLUMNS = " For an intercept alone, give a DataFrame with no columns: table[[]]."
COLLINEAR = 1e-7  # A column with less than this share of its length left is one of the others.
ROUNDING = 1e-15  # Relative. The error that a few floating-point operations leave.
WELL_CONDITIONED = 1e3  # The Hessian's condition is its square, and leaves ten digits.


def columns_of(table: Any) -> dict[str, Any]:
    """A table's columns by name. Those of an array are called x1, x2, ..."""
    if isinstance(table, Mapping) or hasattr(table, "columns"):
        columns = {str(name): column for name, column in table.items()}
        if len(columns) < len(getattr(table, "columns", table)):
            raise DataError('The covariates need different names, none of them "intercept".')
        return columns
    if hasattr(table, "iloc") or hasattr(table, "categories") or _is_text(table):
        name = getattr(table, "name", None)
        return {"x1" if name is None else str(name): table}
    array = as_numbers(table, "the covariates", copy=False)
    if array.ndim > 2:
        raise DataError(f"The covariates must be a table, but their shape is {array.shape}.")
    return {f"x{j + 1}": column for j, column in enumerate(array.reshape(len(array), -1).T)}


def _is_text(column: Any) -> bool:
    if getattr(getattr(column, "dtype", None), "kind", "O") not in "OU":
        return False
    if hasattr(column, "cat") or hasattr(column, "categories"):
        return True
    values = np.atleast_1d(np.asarray(column, dtype=object))
    return values.ndim == 1 and any(isinstance(v, str) for v in values)


def _distinct(column: Any) -> tuple[Array, list[Any]]:
    """Each row's place in a list of the column's different values, and that list."""
    if hasattr(column, "factorize"):  # pandas does it several times sooner.
        places, values = column.factorize()
        return places, [*values, None]  # A missing value's place is −1.
    rows = np.atleast_1d(np.asarray(column, dtype=object)).tolist()
    place = {value: j for j, value in enumerate(dict.fromkeys(rows))}
    return np.fromiter(map(place.get, rows), int, len(rows)), list(place)


def levels_of(name: str, column: Any) -> list[Any] | None:
    """The levels of a text or categorical column, in order; None for a column of numbers."""
    if not _is_text(column):
        return None
    values = set(column.unique() if hasattr(column, "unique") else _distinct(column)[1])
    categories = getattr(getattr(column, "dtype", None), "categories", None)
    if categories is not None:
        return [level for level in categories if level in values]
    texts = {value for value in values if isinstance(value, str)}
    if any(isinstance(value, int | float) and value == value for value in values):
        raise DataError(f"The covariate {name} mixes numbers with text, such as {min(texts)!r}.")
    return sorted(texts)


def expanded(
    name: str, column: Any, levels: list[Any] | None, every: bool = False
) -> dict[str, Array]:
    """A column as numbers: itself, or an indicator of each level after the first, or of `every`
    one."""
    what = f"the covariate {name}"
    if levels is None:
        values = as_numbers(column, what)
        check_values(values, REAL, False, what)
        return {name: values}
    codes = {level: code for code, level in enumerate(levels)}
    places, distinct = _distinct(column)
    coded = np.array([codes.get(value, -1) for value in distinct], int)[places]
    if (coded < 0).any():
        place = int(coded.argmin())
        value = np.atleast_1d(np.asarray(column, dtype=object))[place]
        problem = f"is not among its levels, {', '.join(map(str, levels))}"
        if not isinstance(value, str | int):
            problem = "is missing. Remove the row or fill it in"
        raise DataError(
            f"The value {value!r} at position {place} (counting from 0) of {what} {problem}."
        )
    return {
        f"{name}_{level}": (coded == code) * 1.0 for level, code in codes.items() if code or every
    }


class Design(Derives):
    """An intercept and a table's columns. `matrix` is (n, p), and `names` names its columns."""

    def __init__(self, table: Any, link: str) -> None:
        columns, self.link = columns_of(table), link
        self.levels = {name: levels_of(name, column) for name, column in columns.items()}
        if not (columns or hasattr(table, "index")) or self._width > MAX_COVARIATES:
            many = [n for n, levels in self.levels.items() if levels and len(levels) > 20]
            cause = f" {many[0]} is text, so each of its values counts as one." if many else ""
            cause = cause if columns else NO_COLUMNS
            raise DataError(f"A regression takes 1 to {MAX_COVARIATES} covariates.{cause}")
        self.names, self.matrix = self._read(columns, table)
        if len({*self.names}) < len(self.names):
            raise DataError('The covariates need different names, none of them "intercept".')

    @property
    def _width(self) -> int:
        return sum(1 if levels is None else len(levels) - 1 for levels in self.levels.values())

    def _read(self, columns: dict[str, Any], table: Any) -> tuple[tuple[str, ...], Array]:
        lengths = {np.size(column) for column in columns.values()} or {len(table)}
        if len(lengths) > 1:
            found = ", ".join(f"{name} {np.size(column)}" for name, column in columns.items())
            raise DataError(f"The covariates have different lengths: {found}.")
        names, rows = ["intercept"], np.empty((self._width + 1, lengths.pop()))
        rows[0] = 1
        for name, levels in self.levels.items():
            for word, values in expanded(name, columns[name], levels).items():
                rows[len(names)] = values
                names.append(word)
        return tuple(names), rows.T

    def take(self, cases: Array) -> "Design":
        other = copy(self)  # Like a pickle, it leaves out what was derived.
        other.matrix = self.matrix[cases]
        return other

    def at(self, table: Any) -> Array:
        """The matrix for other rows: a table with these columns, or an array of them in order."""
        if isinstance(table, Mapping) or hasattr(table, "columns"):
            columns = columns_of(table)
            if missing := [name for name in self.levels if name not in columns]:
                raise DataError(f"The new rows lack the covariate {', '.join(missing)}.")
            return self._read({name: columns[name] for name in self.levels}, table)[1]
        array = np.asarray(table, dtype=object if any(self.levels.values()) else None)
        if array.size % len(self.levels) or (array.ndim > 1 and array.shape[1] != len(self.levels)):
            raise DataError(f"Each new row needs a value for {', '.join(self.levels)}.")
        return self._read(
            dict(zip(self.levels, array.reshape(-1, len(self.levels)).T, strict=True)), array
        )[1]

    @cached_property
    def centre(self) -> Array:
        """The columns' means, with 0 for the intercept's."""
        centre = self.matrix[:, 0] @ self.matrix / len(self.matrix)
        centre[0] = 0
        return centre

    @cached_property
    def _factors(self) -> tuple[Array, Array | None]:
        """The R of a QR factorisation of the centred matrix, and R⁻¹ if it is well conditioned."""
        centred = self.matrix - self.centre
        products = centred.T @ centred
        with suppress(np.linalg.LinAlgError):
            triangle = np.linalg.cholesky(products).T  # The same R, many times sooner.
            inverse = np.linalg.inv(triangle)
            if _keeps_digits(triangle, inverse):
                return triangle, inverse
        triangle = np.zeros(products.shape)
        triangle[: len(centred)] = np.linalg.qr(centred, mode="r")
        return triangle, None

    @cached_property
    def root(self) -> Array:
        """A (p, p) matrix whose columns have the same lengths and angles as those of `matrix`."""
        triangle = self._factors[0]
        return triangle + triangle[:, :1] * self.centre

    @cached_property
    def well_conditioned(self) -> bool:
        """Whether the columns, as they stand, are far from collinear."""
        if (inverse := self._factors[1]) is None:
            return False
        uncentred = inverse.copy()  # The inverse of `root`.
        uncentred[0] -= self.centre @ inverse
        return _keeps_digits(self.root, uncentred)

    @cached_property
    def redundant(self) -> str | None:
        """The first column that adds nothing to those before it."""
        if self.well_conditioned:
            return None
        triangle = self._factors[0]
        rounding = ROUNDING * np.abs(self.centre * triangle[0, 0])
        new = np.abs(triangle.diagonal()) > COLLINEAR * np.linalg.norm(triangle, axis=0) + rounding
        return None if new.all() else self.names[new.argmin()]

    def basis(self, free: Array) -> Array | None:
        """Combinations of the free columns that are orthogonal; None if the columns nearly are."""
        if self.well_conditioned or self.redundant or not free.any():
            return None
        basis = np.eye(len(free))
        basis[np.ix_(free, free)] = np.linalg.inv(np.linalg.qr(self.root[:, free], mode="r"))
        return basis

    def least_squares(self, y: Array) -> Array:
        """The (p, B) coefficients for (B, n) responses."""
        triangle, inverse = self._factors
        inverse = np.linalg.inv(triangle) if inverse is None else inverse
        mean = y @ self.matrix[:, 0] / len(self.matrix)
        products = self.matrix.T @ (y.T - mean)
        products[0] = 0
        slopes = inverse @ (inverse.T @ products)
        slopes[0] = mean - self.centre @ slopes
        return slopes

    def spread(self, lines: Array) -> Array:
        """How far η lies from its average in each row, as (B, n), for (p, B) coefficients."""
        return lines[1:].T @ self.matrix.T[1:] - (self.centre @ lines)[:, None]


def _keeps_digits(root: Array, inverse: Array) -> bool:
    """Whether the columns' variance inflation factors are small enough, in all."""
    inflation = np.vecdot(root.T, root.T) @ np.vecdot(inverse, inverse)
    return bool(inflation < WELL_CONDITIONED**2)
