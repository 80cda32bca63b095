"""How a model's parameters change with the data's units and origin, found by trying it.

If rescaling x by c is the same as rescaling each parameter θ by cᵖ, or adding q·log c to it, then
x·∂l/∂x + 1 + Σ (p·θ + q)·∂l/∂θ is 0 everywhere. That is linear in p and q. A shift is alike,
and so is a covariate, but for the 1.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, quietly
from .composition import Composition
from .probes import probe_data, probe_values
from .ranges import POSITIVE

STEP = 1e-5  # Central differences are then right to about 1e-9...
HOLDS = 1e-5  # ...so an identity that is off by more than this does not hold.
PROBES = 60


class Dimensions(NamedTuple):
    """`powers` and `logs` are p and q, or None if the model has a fixed unit. `shifts` says how
    far each parameter moves with the data, or is None if the model has a fixed origin."""

    powers: Array | None = None
    logs: Array = np.zeros(0)
    shifts: Array | None = None


@quietly()
def dimensions_of(model: Composition) -> dict[str, Dimensions]:
    """For the units of x, and for those of each covariate in a regression's formulas."""
    mapping, family = model.map, model.family
    columns = [name for name in mapping.columns if name.startswith("column ")]
    data = columns if family.discrete else ["x", *columns]
    if not data or family.columns != ("x",) or mapping.design or (mapping.rows and not columns):
        return {}
    ranges = dict(mapping.ranges) | dict.fromkeys(columns, POSITIVE)
    values = {
        name: value / 4 if name in mapping.variables and np.isinf(ranges[name].low) else value
        for name, value in probe_values(ranges, PROBES, reach=0.8).items()
    }
    values |= {n: np.resize(c, PROBES) for n, c in mapping.columns.items() if n not in columns}
    values["x"] = probe_data(model.support, family.discrete, values, 1)
    names = [*mapping.variables, *data]
    point, k = np.array([values[name] for name in names]), len(mapping.variables)
    moves = STEP * np.eye(len(point))[:, None, :, None] * np.array([1, -1])[:, None, None]
    moved = values | dict(zip(names, point[:, None, None] + moves, strict=True))
    up, down = model.inner.log(moved["x"], [moved[name] for name in names[:k]], moved)
    usable = np.isfinite(up + down).all(axis=0)
    point, slopes = point[:, usable], (up - down)[:, usable] / (2 * STEP)
    if usable.sum() < 4 * len(point) or not slopes[:k].any(axis=1).all():
        return {}
    low, high = model.variables.limits.ends[..., 0]
    free = np.isinf(low) & np.isinf(high)
    scalable = np.isin(low, (0, -np.inf)) & np.isin(high, (0, np.inf))
    in_shift = slopes[:k] * free[:, None]
    in_scale = np.vstack([point[:k] * slopes[:k] * scalable[:, None], in_shift])
    found = {}
    for name, value, slope in zip(data, point[k:], slopes[k:], strict=True):
        scaling = _solution(in_scale, -value * slope - (name == "x"))
        # A place among a covariate's values may have been declared positive.
        shifts = _solution(in_shift if name == "x" else slopes[:k], -slope)
        found[name] = (
            Dimensions(shifts=shifts)
            if scaling is None
            else Dimensions(scaling[:k], scaling[k:], shifts)
        )
    return found


def _solution(columns: Array, wanted: Array) -> Array | None:
    """The weights that make `wanted` from the columns, with no probe counting for more than one."""
    sizes = np.abs(np.vstack([columns, wanted])).max(axis=0)
    columns, wanted = (each / np.fmax(sizes, np.median(sizes) or 1) for each in (columns, wanted))
    weights = np.linalg.lstsq(columns.T, wanted, rcond=HOLDS)[0].round(4)
    return (
        weights
        if np.abs(weights @ columns - wanted).max() < 100 * HOLDS * np.abs(wanted).max()
        else None
    )
