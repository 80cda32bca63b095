"""What a wrong model's estimate tends to: the values that maximise the expected log likelihood."""

import numpy as np

from ...errors import DataError, ModelError, NoMaximumError
from ...models.model import Model
from ...models.parameters import Values
from ...models.regression import require_model
from ...numerics.arrays import Array, quietly
from ..maxima import ROW, Maxima, maximise
from ..objectives.sample import Sample
from ..observations import like, reach

SIZE = 1000.0  # The distribution stands in for a sample of this size.
TAILS = (1e-13, 1e-19)  # Points lighter than each are left out in turn...
SETTLED = 1e-3  # ...and the two fits must agree to this in log likelihood, or the tails rule.
REFINEMENTS, REFINED = 12, 1e-10  # Each takes a kink nearer its place, until the gain is so small.
MOST_ROWS = 2000


def require_covered(model: Model, source: Model, x: np.ndarray) -> None:
    """Refuse a model under which the source's values are impossible."""
    low, high = (
        reach(model, model.map.covariates)
        if x.ndim == 2 and model.columns == ("x",)
        else (-np.inf, np.inf)
    )
    inside = model.support.given(model.known).contains(x).all() and ((low <= x) & (x <= high)).all()
    if not inside or (model.discrete and not source.discrete) or model.columns != source.columns:
        raise DataError(f"{source!r} gives values that are impossible under {model!r}.")


def _weighted(model: Model, x: Array, mass: Array, owner: Array) -> Sample:
    model = model.with_rows(owner) if model.rows else model
    return Sample(model, like(model, x[None], SIZE * mass[None] / mass.sum()))


def expected_sample(
    model: Model, source: Model, values: Values, lightest: float, theta: Array | None = None
) -> Sample:
    """A weighted sample whose log likelihood is SIZE times the expected one, under `source`.

    Its points crowd wherever the model's score at the (k, 1) `theta` jumps or bends sharply.
    """
    if model.discrete != source.discrete:
        raise ModelError(
            "One model is for counts and the other for measurements, so they cannot be compared."
        )
    if max(source.rows or 1, model.rows or 1) > MOST_ROWS:
        raise ModelError(
            f"The closest values are found for up to {MOST_ROWS:,} rows of covariates."
        )
    truth = source.at(values)
    if model.rows:
        model.read_size(source.rows)
        truth = truth if source.rows else truth[np.zeros(model.rows, int)]
    x, mass, owner = truth.table().points(lightest)
    require_covered(model.with_rows(owner) if model.rows else model, source, x[None])
    if theta is not None:

        def scores(x: Array, owners: Array) -> Array:
            points = _weighted(model, x.ravel(), np.ones(x.size), owners.repeat(x.shape[1]))
            return points.scores(theta, ROW, None)[0].reshape(-1, *x.shape)

        sizes = np.nansum(np.abs(scores(x[:, None], owner)[..., 0]) * mass, 1) / mass.sum()

        def emphasis(x: Array, owners: Array) -> Array:
            return np.nansum(1 + np.tanh(scores(x, owners) / sizes[:, None, None]), axis=0)

        x, mass, owner = truth.table(emphasis).points(lightest)
    if not (model.regular or model.discrete or source.rows or model.rows):
        ends = np.array(source.family.ends(truth.own), float).ravel().clip(*truth.window)
        ends = ends[np.isfinite(ends)]  # However light, they are what a support must reach.
        x, mass, owner = (
            np.r_[x, ends],
            np.r_[mass, np.full(len(ends), lightest)],
            np.zeros(len(x) + len(ends), int),
        )
    order = np.argsort(-mass)  # Powers are taken about the first.
    return _weighted(model, x[order], mass[order], owner[order])


@quietly()
def closest(model: Model, source: Model, values: Values) -> dict[str, float]:
    """What the MLE of `model` tends to when the data come from `source` at `values`."""
    require_model(model)
    require_model(source)
    values = source.read_values(values, {})
    rough, fine = (maximise(expected_sample(model, source, values, lightest)) for lightest in TAILS)
    settled = _gain(fine, rough.theta) < SETTLED
    may_have_corners = not model.discrete and (model.kinks or not model.family.vouched_for)
    for _ in range(REFINEMENTS if settled and may_have_corners else 0):
        rough, fine = fine, maximise(expected_sample(model, source, values, TAILS[-1], fine.theta))
        if not _gain(fine, rough.theta) > REFINED:
            break
    if not (settled and fine.found[0]):
        raise NoMaximumError(
            f"Under {source!r} the expected log likelihood of {model!r} has no maximum, and its "
            "MLE settles on nothing. Or else the maximum depends on tails too far out to add up."
        )
    return model.named(fine.theta[:, 0].tolist())


def _gain(maxima: Maxima, theta: Array) -> float:
    return float(abs(maxima.value - maxima.objective.values(theta, ROW))[0])
