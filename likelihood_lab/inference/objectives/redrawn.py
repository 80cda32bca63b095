"""Samples that stand in for an observed one: resampled from it, or simulated from its model."""

import numpy as np

from ...models.batch import Batch
from ...models.model import Model
from ...numerics.arrays import Array
from ..observations import like


def resampled(batch: Batch, rng: np.random.Generator, count: int) -> Batch:
    """Draws with replacement from one sample, held as weights on its observations."""
    if batch.weights is None:
        cells = rng.integers(batch.n, size=(count, batch.n)) + batch.n * np.arange(count)[:, None]
        weights = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
    else:
        weights = rng.multinomial(round(batch.size[0]), batch.weights[0] / batch.size[0], count)
    if not batch.covariates:
        return batch.reweighted(weights.astype(float))
    repeated = batch.take(np.zeros(count, int))
    return Batch(repeated.x, weights.astype(float), repeated.bounds, batch.covariates)


def simulated(
    model: Model, batch: Batch, rng: np.random.Generator, count: int, theta: Array
) -> tuple[Model, Batch]:
    """Samples of the same size, covariates and trials as one, and the model that has their rows."""
    if batch.covariates and batch.weights is not None:  # Each row is drawn as often as it counts.
        cases = np.arange(batch.n).repeat(batch.weights[0].astype(int))
        model, batch = model.with_rows(cases), Batch(batch.x[:, cases])
    values, trials = model.named(theta), model.family.trials_in(batch.x)
    if trials is None:
        return model, like(model, model.simulate(rng, round(batch.size[0]), count, values))
    trials = trials[0] if model.rows else batch.frequencies @ trials[0]
    return model, like(model, model.family.redraw(rng, trials, count, model.at(values).own))
