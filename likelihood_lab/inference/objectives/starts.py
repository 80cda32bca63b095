"""Where to start climbing: from the family's own guesses, or from the data's centre and spread."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...models.batch import Batch
from ...models.dimensions import Dimensions
from ...models.model import Model
from ...models.parameters import Values
from ...numerics.arrays import Array, all_of, any_of, inverse, unpack, without
from ...numerics.maximiser.surface import Limits
from ...numerics.stretch import from_line, to_line
from .coefficients import for_coefficient
from .objective import Fixed, Objective

NEAR_GUESS = 3  # At the truth, the score statistic's mean is k. So many times that is too far off.
MOST_POSITIONS = 300  # A location whose scale is known may have a peak near any observation.
SHARES = np.array([0.5, 0.3, 0.7, 0.1, 0.9, 0.2, 0.8, 0.02, 0.98])[:, None]
PLAIN_SIZES = np.array([1, 0.5, 2, 0.2, 4, 10])[:, None]


def from_family(
    model: Model,
    hook: Callable[[Batch, Values], Values | None],
    batch: Batch,
    fixed: Fixed,
    rough: bool = False,
) -> Array | None:
    """The family's `closed_form` or `starts` as (k, S, B) values of θ, if the map allows."""
    named = {model.parameters[j]: value for j, value in fixed.items()}
    held = model.map.held(named, rough)
    found = None if held is None else hook(batch, held)
    if held is None or found is None:
        return None
    values = model.map.renamed(found | held) | named
    columns = [values[name] for name in model.parameters]
    result = np.empty(
        (len(columns), max(len(c) if np.ndim(c) == 2 else 1 for c in columns), batch.count)
    )
    for row, column in zip(result, columns, strict=True):
        row[:] = column
    return result


def scoring_steps(covariance: Array, scores: Array) -> Array | None:
    """The steps of many samples from one guess, with its (k, k) covariance and their (k, B) scores.

    None if the scores show that the guess is far off.
    """
    steps = covariance @ scores
    return steps if np.vdot(scores, steps) < NEAR_GUESS * scores.size else None


def scored(objective: Objective, guess: Array, fixed: Fixed) -> Array:
    """(k, B) starts, a scoring step from a guess that the samples share.

    Their average Hessian stands for the information. It is a better guide than a sample's own.
    """
    if (
        objective.kinked
        or objective.numerical
        or objective.whole is not None
        or not objective.space.regular
        or not all_of(guess == guess[:, :1])
    ):
        return guess
    _, scores, hessians = unpack(objective.derivatives(guess, objective.rows), objective.k)
    held = np.isin(np.arange(objective.k), [*fixed])[:, None]
    information = without(-hessians.mean(axis=2, keepdims=True), held)
    steps = scoring_steps(inverse(information)[..., 0], np.where(held, 0, scores))
    if steps is None:
        return guess
    theta, (low, high) = guess + steps, objective.limits.ends
    inside = ((low < theta) & (theta < high)).all(axis=0)
    return np.where(inside & objective.possible(theta, objective.rows), theta, guess)


def imputed(model: Model, batch: Batch) -> Batch:
    """One censored sample as exact values: each censored one is given a value from its range.

    That is one of the exact values, if any lie there, or else one further out than its end.
    """
    assert batch.bounds is not None
    (lower, upper), x, fixed = batch.bounds[:, 0], batch.x[0], model.support.given(model.known)
    shares, exact = np.random.default_rng(0).random(batch.n), np.sort(x[lower == upper])
    line = to_line(x, fixed.low, fixed.high)
    outwards = np.isinf(upper) * 1.0 - np.isinf(lower)
    spread = np.isfinite(line).any() and np.std(line[np.isfinite(line)]) or 1.0
    guess = from_line(line - outwards * spread * np.log(shares), fixed.low, fixed.high)
    guess = np.where(np.isfinite(line), np.ceil(guess) if model.discrete else guess, x)
    if len(exact) and not batch.covariates:
        first, last = np.searchsorted(exact, [lower, upper], side="right")
        chosen = exact[(first + shares * (last - first)).astype(int).clip(max=len(exact) - 1)]
        guess = np.where(last > first, chosen, guess)
    return Batch(np.where(lower == upper, x, guess)[None], batch.weights, None, batch.covariates)


def _landmarks(batch: Batch) -> tuple[Array, Array]:
    """Five quantiles of each sample, the median first, and its spread."""
    points = batch.quantiles([0.5, 0.25, 0.75, 0, 1])
    spread = np.where(
        points[2] > points[1], (points[2] - points[1]) / 1.35, np.sqrt(batch.variance)
    )
    return points, np.where(spread > 0, spread, np.where(points[0] == 0, 1, np.abs(points[0])))


def _features(points: Array, spread: Array, plain_first: bool) -> tuple[Array, Array]:
    """Plausible positions and plausible sizes for a parameter, each (count, B)."""
    size = np.where(points[0] == 0, spread, np.abs(points[0]))
    ratio, ones = size / spread, np.ones(len(spread))
    sizes: Any = [
        spread,
        size,
        ratio**2,
        ratio,
        1 / size,
        1 / ratio,
        1 / spread,
        spread**2,
        ratio / spread,
    ]
    sizes += [size**2, spread / 3, spread**2 / 9, 1 / spread**2, spread / ratio, size * ratio**2]
    logs = [np.log(size), -np.log(size), np.log(spread), 2 * np.log(spread), -np.log(spread)]
    others = np.array(
        [0.1 * ones, -0.1 * ones, ones, -ones, 3 * ones, -3 * ones, 1 / spread, -1 / spread, *logs]
    )
    plain = PLAIN_SIZES * ones
    sizes = np.concatenate(
        [plain, sizes] if plain_first else [plain[:1], sizes[:8], plain[1:], sizes[8:]]
    )
    beyond = points[3:] + spread * np.array([[-1], [1]])  # Where an end of the support may be.
    return np.concatenate([points[:3], others[:4], points[3:], beyond, others[4:]]), sizes


def within(limits: Limits, j: int, positions: Array, sizes: Array, whole: bool = False) -> Array:
    """Values for parameter j. Those outside its limits give way to one inside."""
    (low, high), options = limits.ends[:, j], []
    floored, capped = all_of(low > -np.inf), all_of(high < np.inf)
    if floored and capped:
        options = [np.broadcast_to(low + (high - low) * SHARES, (len(SHARES), sizes.shape[1]))]
    elif floored or capped:
        options = [low + sizes if floored else high - sizes]
    if not options or any_of(
        low if floored else high
    ):  # At a limit of 0, a position is just a size.
        options.append(positions)
    values = np.concatenate(options)
    values = np.round(values) if whole else values
    valid = (low <= values) & (values <= high) if whole else (low < values) & (values < high)
    return np.where(valid, values, values[valid.argmax(axis=0), np.arange(values.shape[1])])


def candidates(model: Model, batch: Batch, limits: Limits) -> list[Array]:
    """Values to try for each parameter. If the model has dimensions, they follow the data's
    units."""
    columns = (
        [Batch(x, batch.weights) for x in np.moveaxis(batch.x, 2, 0)]
        if batch.x.ndim == 3
        else [batch]
    )
    marks, dimensions = [*map(_landmarks, columns)], model.dimensions
    points, spread = marks[0]
    centre = points[0] if dimensions.shifts is not None else np.zeros(batch.count)
    unit = np.ones(batch.count)
    if dimensions.powers is not None:
        unit = (
            spread
            if dimensions.shifts is not None
            else np.where(points[0] == 0, spread, np.abs(points[0]))
        )
    features = [
        _features((p - centre) / unit, s / unit, dimensions.powers is not None) for p, s in marks
    ]
    positions, sizes = (np.concatenate(each) for each in zip(*features, strict=True))
    if dimensions.powers is None and batch.x.ndim == 2 and not batch.covariates:
        everywhere = batch.quantiles(np.linspace(0, 1, min(batch.n + 1, MOST_POSITIONS)))
        positions = np.concatenate([positions, everywhere - centre])
    elif dimensions.shifts is not None:
        positions = np.concatenate(
            [positions, (batch.quantiles(np.linspace(0.05, 0.95, 10)) - centre) / unit]
        )
    result = []
    for j, name in enumerate(model.parameters):
        origin, factor = _placed(dimensions, j, centre, unit)
        own = origin + factor * positions, factor * sizes
        if model.map.formulas and name not in model.family.ranges and batch.covariates:
            own = for_coefficient(model, j, batch, points, spread)
        result.append(within(limits, j, *own, model.ranges[name].whole))
    return result


def _placed(dimensions: Dimensions, j: int, centre: Array, unit: Array) -> tuple[Array, Array]:
    """What to add to a parameter for standardised data, after multiplying it by what."""
    origin = centre * (0 if dimensions.shifts is None else dimensions.shifts[j])
    if dimensions.powers is None:
        return origin, unit
    return origin + dimensions.logs[j] * np.log(unit), unit ** dimensions.powers[j]
