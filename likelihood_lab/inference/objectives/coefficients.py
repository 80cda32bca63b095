"""Values to try for a parameter in a regression's formula, in whatever units the data have."""

from typing import Any

import numpy as np

from ... import symbolic
from ...models.batch import Batch
from ...models.dimensions import Dimensions
from ...models.model import Model
from ...numerics.arrays import Array

# Quantiles at which to try a parameter that is a place among a covariate's values, coarse first.
PLACES = np.r_[
    np.concatenate([np.arange(1, 2**depth, 2) / 2**depth for depth in range(1, 6)]), 0, 1
]
# A wave's peaks are narrow. So it is tried at every further quarter turn across the data, up to
# half
# a turn for each row, counting this many rows at most.
LONGEST_WAVE = 200


def _width(column: Array) -> float:
    return float(np.std(column)) or 1.0


def _units(dimensions: dict[str, Dimensions], batch: Batch, spread: Array) -> dict[str, Any]:
    """The spread of x and of each covariate, if the model can do without its unit."""
    return {
        name: spread if name == "x" else _width(batch.covariates[name])
        for name, found in dimensions.items()
        if found.powers is not None
    }


def unit_of(dimensions: dict[str, Dimensions], j: int, batch: Batch, spread: Array) -> Any:
    """What parameter j is multiplied by, from data whose spreads are 1 to these data."""
    unit: Any = 1.0
    for name, size in _units(dimensions, batch, spread).items():
        unit = unit * size ** dimensions[name].powers[j]  # type: ignore[index]
    return unit


def for_coefficient(
    model: Model, j: int, batch: Batch, points: Array, spread: Array
) -> tuple[Array, Array]:
    """(C, B) positions and sizes for parameter j, given the response's quantiles and spread."""
    dimensions = model.all_dimensions
    units, factor = _units(dimensions, batch, spread), unit_of(dimensions, j, batch, spread)
    origin = sum(dimensions[name].logs[j] * np.log(unit) for name, unit in units.items())
    columns = [column / units.get(name, 1) for name, column in batch.covariates.items()]
    positions, sizes = _for_any(columns, points / units.get("x", 1), spread / units.get("x", 1))
    positions, sizes = origin + factor * positions, factor * sizes
    for name in sorted(dimensions.keys() - {"x"}):
        (powers, _, shifts), column = dimensions[name], batch.covariates[name]
        if shifts is not None and shifts[j] and not _pace(model, j, name):
            places = shifts[j] * np.quantile(column, PLACES)[:, None] * np.ones(batch.count)
            return np.vstack([places, positions[:12]]), np.vstack([places, sizes[:6]])
        if powers is not None and powers[j] and (pace := _pace(model, j, name)):
            angles = np.pi / 2 * np.arange(1, 2 * min(len(column), LONGEST_WAVE))
            rates = angles / (np.ptp(column) or 1) / pace
            waves = rates[:, None] ** (-1 / powers[j]) * np.ones(batch.count)
            return np.vstack([waves, positions[:2]]), np.vstack([waves, sizes[:1]])
    return positions, sizes


def _pace(model: Model, j: int, column: str) -> float:
    """If parameter j sets how fast a wave goes along the column, that rate when it is 1; else 0."""
    for formula in model.map.formulas.values():
        for part in symbolic.parts_of(formula):
            if type(part).__name__ in ("sin", "cos"):
                rate = symbolic.derivative(part.args[0], symbolic.Symbol(column))
                if symbolic.names_in(rate) == {model.parameters[j]}:
                    return abs(float(symbolic.evaluate(rate, {model.parameters[j]: 1.0})))
    return 0


def _for_any(columns: list[Array], points: Array, spread: Array) -> tuple[Array, Array]:
    """A coefficient is likely to have the size of the response, of a covariate, or their ratio."""
    y, ones = np.abs(points[[0, 4, 3]]) + spread / 100, np.ones(len(spread))
    sizes: Any = [ones, y[1], 0.3 * ones, y[0], 0.1 * ones, 3 * ones, spread]
    places = [points[3], np.log(y[0]), 2 * np.log(spread)]
    for column in columns:
        finite = column[np.isfinite(column)]
        if column.ndim == 1 and len(finite) and np.ptp(finite):
            width = np.std(finite)
            middle = np.abs(np.median(finite)) or width
            plain = [middle, 1 / width, 1 / middle, width, width / 5, 0.2 / width, 5 / width]
            sizes += [size * ones for size in [*plain, 1 / width**2]]
            sizes += [spread / width, y[1] / middle, y[1] * middle]
            places += [value * ones for value in np.quantile(finite, [0.1, 0.3, 0.7, 0.9])]
    sizes = np.array([*sizes, 10 * ones, 0.01 * ones, 2 * y[1], spread**2])
    signed = np.stack([sizes, -sizes], axis=1).reshape(-1, len(spread))
    return np.vstack([signed[:12], places, signed[12:]]), sizes
