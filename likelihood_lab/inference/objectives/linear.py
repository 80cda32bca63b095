"""A linear regression's maximum where least squares gives it, and otherwise where to start."""

from typing import Any

import numpy as np
import scipy

from ...models.batch import Batch
from ...models.families.continuous import Normal
from ...models.maps import DESIGN, EXPOSURE
from ...models.model import Model
from ...numerics.arrays import Array, inverse, stacked
from .objective import Fixed
from .starts import scoring_steps

SUBSETS = 20  # Lines through a few rows each, for a family that outliers give several peaks.
ALL_BUT_EXACT = 1e-9  # Of the response's size. Residuals so small may be only rounding error.
STEEPEST = 6  # A start is steepened only until some row's η is this far from the average.
MOST_EXPLAINED = 0.8  # A larger R² for 0s and 1s is near separation, and says little of the slope.
LONGEST_STEP = 2  # In η. Over a longer one, the information at a guess is a poor guide.

# Each link for a probability, and its slope.
OF_PROBABILITY: dict[str, tuple[Any, Any]] = {
    "logit": (lambda p: np.log(p / (1 - p)), lambda p: 1 / (p * (1 - p))),
    "probit": (
        lambda p: scipy.special.ndtri(p),
        lambda p: np.sqrt(2 * np.pi * np.exp(scipy.special.ndtri(p) ** 2)),
    ),
    "cloglog": (lambda p: np.log(-np.log1p(-p)), lambda p: 1 / ((p - 1) * np.log1p(-p))),
}


def solved(model: Model, batch: Batch) -> Array | None:
    """The (k, B) maxima for exact observations with normal errors; None if they need a climb."""
    design, y = model.map.design, batch.x
    assert design is not None
    normal = model.family.formula == Normal.formula
    alike = batch.weights is None and not model.map.columns
    if not (normal and design.link == "identity" and alike):
        return None
    if not design.well_conditioned:
        return None
    line = design.least_squares(y)
    residuals = y - line.T @ design.matrix.T
    variance = np.vecdot(residuals, residuals) / batch.n
    if not (variance > ALL_BUT_EXACT**2 * np.vecdot(y, y) / batch.n).all():
        return None
    line += design.least_squares(residuals)  # This wins back what squaring the matrix lost.
    return np.concatenate([line, variance[None]])[: len(model.parameters)]


def may_have_rivals(model: Model) -> bool:
    """Whether the family, or the link of a regression on it, allows more than one peak."""
    design = model.map.design
    return model.family.several_maxima or bool(design and design.link in model.family.bent_links)


def starts(model: Model, batch: Batch, fixed: Fixed, guess: Array | None) -> Array:
    """(k, S, B) points to climb from. A `guess` is given only for exact observations."""
    theta = None
    if guess is not None and model.discrete and batch.weights is None and not fixed:
        theta = _from_guess(model, batch, guess[:, 0])
    if theta is None:
        theta = _from_data(model, batch)
    for j, value in fixed.items():
        theta[j] = value
    return theta


def _from_guess(model: Model, batch: Batch, guess: Array) -> Array | None:
    """(k, 1, B) starts for exact counts, one scoring step from a (k,) guess; None if it is poor.

    A count's score and Hessian are linear in it. So their values at 0 and at 1 serve every sample,
    and the step is a product of matrices.
    """
    matrix = batch.covariates[DESIGN]
    n, p = matrix.shape
    inner = [matrix @ guess[:p], *guess[p:]]
    counts = np.array([[0.0], [1.0]])
    terms = model.composition.inner.derivatives(counts, inner, batch.covariates, None)
    score, bend = stacked([terms[1], terms[1 + len(inner)]], (2, n))
    weights = -bend[0] - (bend[1] - bend[0]) * batch.x.mean(axis=0)
    covariance = inverse((matrix.T * weights @ matrix)[..., None])[..., 0]
    scores = matrix.T * (score[1] - score[0]) @ batch.x.T + matrix.T @ score[0, :, None]
    if (steps := scoring_steps(covariance, scores)) is None:
        return None
    statistics = (scores * steps).sum(axis=0)
    longest = np.sqrt(statistics * np.vecdot(matrix @ covariance, matrix).max())  # Cauchy–Schwarz.
    theta = guess[:, None].repeat(batch.count, axis=1)
    theta[:p] += steps / np.fmax(longest / LONGEST_STEP, 1)
    return theta[:, None]


def _from_data(model: Model, batch: Batch) -> Array:
    """(k, S, B) starts: least squares on the link's scale, and the family's own guess at the rest
    from what is left."""
    design, family, y = model.map.design, model.family, batch.x
    assert design is not None
    matrix = batch.covariates[DESIGN]
    if model.discrete:
        lines, z = [_for_counts(model, batch)], y
    else:
        z = y if design.link == "identity" else np.log(_positive(y) / _exposure(batch))
        lines = [design.least_squares(z)]
    if may_have_rivals(model):
        rng, p = np.random.default_rng(0), matrix.shape[1]
        subsets = (rng.choice(batch.n, min(batch.n, p + 1), replace=False) for _ in range(SUBSETS))
        lines += [np.linalg.pinv(matrix[rows]) @ z[:, rows].T for rows in subsets]
    p, theta = matrix.shape[1], np.ones((len(model.parameters), len(lines), batch.count))
    for start, line in zip(theta.swapaxes(0, 1), lines, strict=True):
        start[:p] = line
        if len(start) > p and not model.discrete:
            left = z - line.T @ matrix.T
            left = Batch(left if design.link == "identity" else np.exp(left), batch.weights)
            guess: Any = family.closed_form(left, {}) or family.starts(left, {})
            if design.link == "log" and "variance" in guess:
                guess = {"variance": Batch(y - np.exp(line.T @ matrix.T), batch.weights).variance}
            rest = stacked([guess.get(name, 1) for name in model.parameters[p:]], (batch.count,))
            start[p:] = np.where((rest > 0) & (rest < np.inf), rest, 1)
    return theta


def _positive(y: Array) -> Array:
    return np.where(y > 0, y, np.abs(y).mean() / 10)


def _exposure(batch: Batch) -> Any:
    return batch.covariates.get(EXPOSURE, 1)


def _for_counts(model: Model, batch: Batch) -> Array:
    """A half is added to each count, as the link of 0 is infinite. That flattens the line."""
    design, y, known = model.map.design, batch.x, model.known | batch.covariates
    assert design is not None
    mean = (y.sum(axis=1) + 0.5) / (batch.n + 1)
    if design.link == "log":
        line = design.least_squares(np.log((y + 0.5) / _exposure(batch)))
        if EXPOSURE not in known:
            line[1:] *= _steepening(design.spread(line), 1 + 0.5 / mean)
        fitted = np.exp(design.spread(line)) * _exposure(batch)
        line[0] = np.log(mean * batch.n / fitted.sum(axis=1)) - design.centre @ line
        return line
    link, slope = OF_PROBABILITY[design.link]
    if "trials" in known:
        return design.least_squares(link((y + 0.5) / (known["trials"] + 1)))
    if model.support.fixed.high > 1:
        return design.least_squares(link(1 / (y + 2)))
    # The linear discriminant, which is the logit's own slope if each group's covariates are normal.
    line = design.least_squares(y)
    fitted = design.spread(line)
    explained = np.vecdot(fitted, fitted) / (batch.n * mean * (1 - mean))
    growth = 1 / (1 - np.minimum(explained, MOST_EXPLAINED))
    line *= _steepening(fitted, slope(mean) * growth)
    line[0] = link(mean) * growth - design.centre @ line
    return line


def _steepening(spread: Array, wanted: Array) -> Array:
    """The (B,) factors by which to multiply lines whose (B, n) heights lie so far from average."""
    return np.fmax(np.fmin(wanted, STEEPEST / np.abs(spread).max(axis=1)), 1)
