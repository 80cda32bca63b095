"""Summaries of the data to hold beside a fitted model: survival curves and Q-Q points."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from ..errors import ModelError
from ..models.batch import Batch
from ..models.distribution import Distribution
from ..models.model import Model
from ..models.parameters import Values
from ..numerics.arrays import Array, quietly
from .fit import Fit

MAX_POINTS = 2000
TURNBULL_STEPS = 500  # Enough for a curve that is right to the width of its line.
FURTHEST = 1e-15  # A residual's level is kept this far from 0 and 1, so that it is finite.


class Part(NamedTuple):
    """One model of a fit, its data, and the estimates of its parameters."""

    model: Model
    batch: Batch
    estimate: Values

    @property
    def distribution(self) -> Distribution:
        return self.model.at(self.estimate)


@quietly()
def parts(fit: Fit) -> list[Part]:
    """One for a model, several for a sum of likelihoods."""
    samples = fit.fitted.verified().objective.samples
    if not samples:
        raise ModelError("A likelihood given as a function has no single observations to draw.")
    return [
        Part(s.model, s.batch, {name: fit.estimate[name] for name in s.model.parameters})
        for s in samples
    ]


def kaplan_meier(
    times: Any, censored: Any, counts: Any = 1, entry: Any = None
) -> tuple[Array, Array]:
    """The distinct times in order, and the model-free estimate of P(X > time) at each.

    A value censored at the time of an event counts as still at risk then. With `entry`, each is at
    risk only from then on.
    """
    distinct, place = np.unique(times, return_inverse=True)
    weights = counts * np.ones(len(place))
    at_risk = np.bincount(place, weights)[::-1].cumsum()[::-1]
    if entry is not None:
        late = np.bincount(np.searchsorted(distinct, entry), weights, len(distinct) + 1)
        at_risk = at_risk - late[::-1].cumsum()[::-1][1:]
    events = np.bincount(place, weights * ~np.asarray(censored, bool))
    return distinct, np.cumprod(1 - events / at_risk)


@quietly()
def turnbull(lower: Array, upper: Array, counts: Array) -> tuple[Array, Array]:
    """The same for values in ranges lower < X ≤ upper, by Turnbull's (1976) self-consistency."""
    ends = np.unique(np.r_[lower, upper, np.inf])
    last = np.searchsorted(ends, upper)
    first = np.where(lower == upper, last, np.searchsorted(ends, lower) + 1)
    mass = np.where(ends > -np.inf, 1.0, 0.0)
    for _ in range(TURNBULL_STEPS):
        upto = np.r_[0, mass.cumsum()]
        shares = counts / (upto[last + 1] - upto[first])
        mass *= (
            (np.bincount(first, shares, len(upto)) - np.bincount(last + 1, shares, len(upto)))
            .cumsum()[:-1]
            .clip(0)
        )
    finite = np.isfinite(ends)
    return ends[finite], (1 - mass.cumsum() / mass.sum())[finite]


def _order_statistics(values: Array, weights: Array) -> tuple[Array, Array]:
    """Sorted values and their levels (i − ½)/n. A large sample is thinned, but not in its tails."""
    order, n = np.argsort(values), weights.sum()
    ranks = np.linspace(0, n - 1, int(min(n, MAX_POINTS)))
    tail = np.geomspace(1, n, 200) - 1
    ranks = np.unique(np.concatenate([ranks, tail, n - 1 - tail]).round())
    return values[order][np.searchsorted(weights[order].cumsum(), ranks + 0.5)], (ranks + 0.5) / n


@quietly()
def quantile_residuals(part: Part) -> Array:
    """Each observation's place in its own fitted distribution, as a standard normal value.

    A count or a censored value is placed at random within its range (Dunn and Smyth, 1996).
    """
    model, batch, _ = part
    size = round(batch.size[0])
    spaced = np.linspace(0, size - 1, min(size, max(batch.n, MAX_POINTS))).round()
    rows = np.searchsorted(batch.frequencies[0].cumsum(), spaced + 0.5)
    lower, upper = (batch.x[0], batch.x[0]) if batch.bounds is None else batch.bounds[:, 0]
    lower = np.where(lower == upper, lower - model.discrete, lower)
    model.family.require_normalised()
    low, high = part.distribution.cdf(np.array([lower, upper]))[:, rows]
    levels = low + (high - low) * np.random.default_rng(0).random(len(rows))
    return scipy.special.ndtri(levels.clip(FURTHEST, 1 - FURTHEST))


def quantile_kind(fit: Fit) -> str:
    """What a Q-Q plot shows: the "data" themselves; a multivariate normal's squared Mahalanobis
    "distances", against χ²; or quantile "residuals", against the normal."""
    every = parts(fit)
    model, batch, _ = every[0]
    if all(part.model.columns == ("x",) for part in every):
        return (
            "data"
            if len(every) == 1 and not model.rows and is_right_censored(batch)
            else "residuals"
        )
    if model.discrete or len(every) > 1:
        raise ModelError("Categories have no order, so they have no quantiles.")
    return "distances"


@quietly()
def quantile_pairs(fit: Fit) -> tuple[Array, Array]:
    """Quantiles under the fit, and the observed ones. They are about equal if the model is right.

    Right-censored data get their levels from Kaplan–Meier.
    """
    kind, every = quantile_kind(fit), parts(fit)
    model, batch, estimate = every[0]
    x, weights = batch.x[0], batch.frequencies[0]
    if kind == "distances":
        gaps = x - every[0].distribution.mean()
        matrix = model.family.covariance_of(every[0].distribution.own)
        distances = (gaps * np.linalg.solve(matrix, gaps[..., None])[..., 0]).sum(axis=1)
        observed, levels = _order_statistics(distances, weights)
        return scipy.special.chdtri(x.shape[1], 1 - levels), observed
    if kind == "residuals":
        residuals = np.concatenate([*map(quantile_residuals, every)])
        observed, levels = _order_statistics(residuals, np.ones(len(residuals)))
        return scipy.special.ndtri(levels), observed
    if batch.bounds is None:
        observed, levels = _order_statistics(x, weights)
    else:
        times, after = kaplan_meier(batch.bounds[0, 0], batch.bounds[1, 0] == np.inf, weights)
        before = np.append(1, after[:-1])
        observed, levels = times[after < before], 1 - (before + after)[after < before] / 2
    return model.quantile(levels, estimate), observed


def is_right_censored(batch: Batch) -> bool:
    """Whether every observation is exact, or only known to exceed a value."""
    return batch.bounds is None or bool(
        (
            (batch.bounds[0] == batch.bounds[1])
            | (batch.bounds[1] == np.inf) & np.isfinite(batch.bounds[0])
        ).all()
    )
