"""Values to try for a parameter in a regression's formula, in whatever units the data have."""

from typing import Any

import numpy as np

from ... import symbolic
from ...models.batch import Batch
from ...models.dimensions import Dimensions
from ...models.model import Model
from ...numerics.arrays import Array

# Quantiles at which to try a parameter that is a place among a covariate's values, coarse first.
PLACES = [odd / 2**depth for depth in range(1, 6) for odd in range(1, 2**depth, 2)] + [0, 1]
WIDTHS = np.array([0.3, 0.1, 1, 0.2, 0.5, 0.05, 2, 0.02, 5])  # About such a place, in spreads.
# A wave's peaks are narrow. So it is tried at every further quarter turn across the data, up to
# half a turn for each row, counting this many rows at most.
LONGEST_WAVE = 200
MOST_STEPS = 500  # A change point is tried between each two neighbouring values, up to so many.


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

    def each(values: Array) -> Array:
        return values[:, None] * np.ones(batch.count)

    for name, column in batch.covariates.items():
        powers, _, shifts = dimensions.get(name, Dimensions())
        if _is_change_point(model, j, name):
            steps = np.unique(column)
            between = each(np.r_[(steps[1:] + steps[:-1]) / 2, steps[-1]])
            between = between[:: 1 + len(between) // MOST_STEPS]
            return between, between
        if len(waves := _waves(model, j, name, column)):
            return np.vstack([each(waves), positions[:2]]), np.vstack([each(waves), sizes[:1]])
        if shift := (name == broken_along(model, j)) or shifts is not None and shifts[j]:
            places = each(shift * np.quantile(column, PLACES))
            return np.vstack([places, positions[:12]]), np.vstack([places, sizes[:6]])
        if shifts is not None and shifts.any() and powers is not None and powers[j]:
            widths = factor * each(WIDTHS ** powers[j])
            return np.stack([widths, -widths], axis=1).reshape(-1, batch.count), widths
    return positions, sizes


def _arguments(model: Model, *functions: str) -> list["symbolic.Expr"]:
    parts = (part for f in model.map.formulas.values() for part in symbolic.parts_of(f))
    return [part.args[0] for part in parts if type(part).__name__ in functions]


def _is_change_point(model: Model, j: int, column: str) -> bool:
    """Whether a formula compares the column with parameter j."""
    gap = symbolic.Symbol(column) - symbolic.Symbol(model.parameters[j])
    return any(test in (gap, -gap) for test in _arguments(model, "step"))


def broken_along(model: Model, j: int) -> str | None:
    """The column at whose values the likelihood has kinks in parameter j, as in max(t − c, 0)."""
    pairs = (symbolic.meetings_in(formula) for formula in model.map.formulas.values())
    met = {other for pair in pairs for name, other in pair if name == model.parameters[j]}
    return min(met & model.map.columns.keys(), default=None)


def _waves(model: Model, j: int, name: str, column: Array) -> Array:
    """Values of parameter j, if it is the rate or the period of a wave along the column."""
    parameter = model.parameters[j]
    for angle in _arguments(model, "sin", "cos"):
        rate = symbolic.derivative(angle, symbolic.Symbol(name))
        if symbolic.names_in(rate) == {parameter}:
            one, two = np.abs(symbolic.evaluate(rate, {parameter: np.array([1.0, 2.0])}))
            angles = np.pi / 2 * np.arange(1, 2 * min(len(column), LONGEST_WAVE))
            return np.asarray((angles / (np.ptp(column) or 1) / one) ** (1 / np.log2(two / one)))
    return np.zeros(0)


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
