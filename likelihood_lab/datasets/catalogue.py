"""The built-in data sets: published measurements, exported from R packages."""

import tomllib
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from likelihood_lab.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

HERE = Path(__file__).parent


@dataclass(frozen=True, repr=False)
class Description:
    """What a data set measures, the unit of each column, and who published it.

    `taken_from` is the R package and data set that this copy was made from, as ``package::name``.
    """

    name: str
    description: str
    units: dict[str, str]
    source: str
    taken_from: str

    def __repr__(self) -> str:
        columns = [f"  {column}: {unit}" for column, unit in self.units.items()]
        return "\n".join([f"{self.name}: {self.description}", *columns, self._credit()])

    def _repr_html_(self) -> str:
        columns = "".join(
            f"<li><code>{escape(column)}</code>: {escape(unit)}</li>"
            for column, unit in self.units.items()
        )
        return (
            f"<p><strong>{escape(self.name)}</strong>: {escape(self.description)}</p>"
            f"<ul>{columns}</ul><p>{escape(self._credit())}</p>"
        )

    def _credit(self) -> str:
        return f"Source: {self.source}. Taken from {self.taken_from} in R."


def _catalogue() -> dict[str, Any]:
    return tomllib.loads((HERE / "catalogue.toml").read_text(encoding="utf-8"))


def names() -> list[str]:
    """The names that `load`, `arrays` and `describe` accept."""
    return list(_catalogue())


def describe(name: str) -> Description:
    """The description, units and source of a built-in data set."""
    if name not in names():
        raise DataError(
            f"There is no data set called {name!r}. Choose from {', '.join(names())}; "
            "or open a file of your own with read_data."
        )
    return Description(name, **_catalogue()[name])


def load(name: str) -> "pd.DataFrame":
    """A fresh copy of a built-in data set.

    >>> len(load("air_conditioning")["hours"])
    24
    """
    import pandas as pd  # Slow to import, and only this needs it.

    return pd.read_csv(_file(name))


def arrays(name: str) -> dict[str, np.ndarray]:
    """A fresh copy of a built-in data set, as a NumPy array for each column.

    >>> arrays("air_conditioning")["hours"][:3]
    array([3, 5, 5])
    """
    rows = np.genfromtxt(_file(name), delimiter=",", names=True, dtype=None, encoding="utf-8")
    return {column: rows[column].copy() for column in rows.dtype.names or ()}


def _file(name: str) -> Path:
    return HERE / "data" / f"{describe(name).name}.csv"
