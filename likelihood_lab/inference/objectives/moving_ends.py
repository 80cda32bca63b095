"""What the data say of parameters that move an end of the support."""

import numpy as np

from ...models.batch import Batch
from ...models.model import Model
from ...numerics.arrays import Array
from ...numerics.maximiser.surface import Limits

LEAST_WIDENING = 1e-3  # Of an end of the support. A smaller move would be lost in rounding.
SAME_SHAPE = 1e-6  # Relative. Densities whose logs differ by a constant to this are proportional.


def extremes(model: Model, batch: Batch) -> tuple[Array, Array]:
    """What the support must reach down to and up to: in each row, or else in each sample."""
    lower, upper = (batch.x, batch.x) if batch.bounds is None else batch.bounds
    if batch.covariates:
        present = batch.frequencies > 0
        return np.where(present, upper, np.inf), np.where(present, lower, -np.inf)
    smallest = batch.largest if model.support.low is None else upper.min(axis=1)
    largest = batch.largest if batch.bounds is None else lower.max(axis=1)
    return smallest[:, None], largest[:, None]


def covering(model: Model, batch: Batch, reached: tuple[Array, Array]) -> Limits:
    """The ranges, cut down to where the support covers what each sample has `reached`."""
    ends = model.limits.ends.repeat(batch.count, axis=2)
    closed = model.limits.closed.repeat(batch.count, axis=2)
    known = model.map.known | batch.covariates
    for j, name in enumerate(model.parameters):
        allowed = model.ranges[name]
        if name in model.map.variables:
            low, high = model.support.limits(name, allowed, known, *reached)
            low, high = (np.ceil(low), np.floor(high)) if allowed.whole else (low, high)
            closed[:, j] |= [low > allowed.low, high < allowed.high]
            ends[:, j] = np.maximum(low, allowed.low), np.minimum(high, allowed.high)
    return Limits(ends, closed)


def only_cuts_off(model: Model, estimate: float, low: float, high: float) -> bool:
    """Whether the one parameter, which the data keep from low to high, leaves the density's shape
    as it is, and has its estimate on the data."""
    allowed = model.limits.ends.ravel()
    if (low > allowed[0]) == (high < allowed[1]):
        return False
    x = model.quantile([0.1, 0.3, 0.5, 0.9], model.named([estimate]))
    reach = max(np.ptp(x), LEAST_WIDENING * abs(estimate))
    wider = (
        min(estimate + reach, (estimate + high) / 2)
        if estimate == low
        else max(estimate - reach, (estimate + low) / 2)
    )
    change = model.density.log(x, [wider]) - model.density.log(x, [estimate])
    return bool(estimate in (low, high) and np.ptp(change) < SAME_SHAPE * np.abs(change).max())
