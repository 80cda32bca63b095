"""Random samples across each family's range: no independent optimiser may beat the fit.

LIKELIHOOD_LAB_SURVEY sets the number of samples for each family; the full survey uses 1000.
"""

import os

import numpy as np
import pytest
from families import FAMILIES, spread
from scipy import optimize, special

import likelihood_lab as ll
from likelihood_lab.numerics.arrays import quietly

SAMPLES = int(os.environ.get("LIKELIHOOD_LAB_SURVEY", 20))


def rival_maximum(logpdf, x, start, scale):
    """Nelder-Mead on SciPy's density, which shares no code with the package."""

    def cost(z):
        try:
            value = -np.sum(logpdf(x, *(start + z * scale)))
        except (ValueError, np.linalg.LinAlgError):
            return 1e300
        return value if np.isfinite(value) else 1e300

    simplex = np.vstack([np.zeros(len(start)), np.eye(len(start))])
    with np.errstate(all="ignore"):
        options = {"initial_simplex": simplex, "xatol": 1e-3, "fatol": 1e-7, "maxfev": 600}
        found = optimize.minimize(cost, simplex[0], method="Nelder-Mead", options=options)
    return start + found.x * scale, -found.fun


def has_proper_peak(x, part):
    """Whether EM, from the lowest values against the rest, ends with two ample, distinct bells."""
    first = np.argsort(np.argsort(x)) < part
    with np.errstate(all="ignore"):
        for _ in range(300):
            shares = np.array([first, 1.0 - first])
            counts = shares.sum(axis=1)
            means = shares @ x / counts
            squares = (x - means[:, None]) ** 2
            variances = (shares * squares).sum(axis=1) / counts
            logs = np.log(counts / np.sqrt(variances))[:, None] - squares / variances[:, None] / 2
            before, first = first, special.expit(logs[0] - logs[1])
    settled = np.abs(first - before).max() < 1e-8 and np.ptp(means) > 0.01 * x.std()
    return settled and counts.min() > 4 and variances.min() > variances.max() / 20


def has_no_maximum(name, x):
    """The known conditions under which a sample has no single maximum."""
    match name:
        case "NegativeBinomial":
            return x.var() <= x.mean() * (1 + 1e-4)
        case "Cauchy" | "MultivariateNormal":
            return len(x) == 2
        case "NormalMixture":  # No rival climb, from any split of the data, finds a proper one.
            return not any(has_proper_peak(x, part) for part in range(4, len(x) - 3, 3))
        case "Gamma" | "Beta":
            return np.ptp(x) <= 1e-4 * x.max()
    return False


@pytest.mark.parametrize("name", FAMILIES)
def test_no_optimiser_beats_the_fit(name):
    model, logpdf, _, draw_values = FAMILIES[name]
    for seed in range(SAMPLES):
        rng = np.random.default_rng([seed, len(name)])
        truth, n = np.array(draw_values(rng)), round(spread(rng, 2, 1000))
        x = model.sample(n, dict(zip(model.parameters, truth, strict=True)), seed=rng)
        case = f"seed {seed}, n = {n}, truth {truth}"
        try:
            fit = ll.fit(model, x)
        except ll.NoMaximumError:
            assert has_no_maximum(name, x), case
            continue
        estimate, errors = np.array([*fit.estimate.values()]), np.array([*fit.se().values()])
        assert np.isfinite(estimate).all(), case
        assert np.isfinite(errors).all() or fit.status == "boundary", case
        slack = 1e-6 * max(1, abs(fit.loglik))
        assert fit.loglik == pytest.approx(np.sum(logpdf(x, *estimate)), abs=slack), case
        scale = np.where(np.isnan(errors), 0.05 * truth, errors) / 2
        for start in (truth, estimate):
            point, height = rival_maximum(logpdf, x, start, scale)
            values = dict(zip(model.parameters, point, strict=True))
            if name == "Multinomial" and (point.sum() > 1 or point.min() < 0):
                continue
            if name != "NormalMixture" or quietly()(model.admissible)(values, n):
                assert height <= fit.loglik + slack, case
        if name == "NormalMixture" and n >= 200:
            assert (np.abs(estimate - truth) < 8 * errors).all(), case


@pytest.mark.parametrize(
    "name", ["NegativeBinomial", "Normal", "Gamma", "Beta", "Weibull", "Cauchy"]
)
def test_no_optimiser_moves_an_interval_end(name):
    model, logpdf, _, draw_values = FAMILIES[name]
    for seed in range(SAMPLES // 4):
        rng = np.random.default_rng([seed, len(name), 1])
        truth, n = (
            dict(zip(model.parameters, draw_values(rng), strict=True)),
            round(spread(rng, 2, 40)),
        )
        x = model.sample(n, truth, seed=rng)
        if has_no_maximum(name, x):
            continue
        fit = ll.fit(model, x)
        for j, (held, free) in enumerate([model.parameters, model.parameters[::-1]]):
            limits = model.ranges[free]
            if limits.low == 0:
                grid = fit.estimate[free] * np.exp(np.linspace(-70, 20, 4000))
                grid = grid if limits.high > 1 else special.expit(np.linspace(-30, 30, 4000))
            else:
                grid = np.sort(np.r_[np.linspace(x.min(), x.max(), 2000), x])
            for end in set(fit.interval(held)) - {model.ranges[held].low, model.ranges[held].high}:
                points = grid
                for _ in range(5):  # Zoom in on the best point of a grid.
                    with np.errstate(all="ignore"):
                        heights = logpdf(x[:, None], *[end, points][:: 1 - 2 * j]).sum(axis=0)
                    best = np.nanargmax(heights)
                    points = np.linspace(
                        *points[[max(best - 1, 0), min(best + 1, len(points) - 1)]]
                    )
                fall = 2 * (fit.loglik - heights[best])
                assert fall == pytest.approx(3.841459, abs=1e-3), (
                    f"seed {seed}, n = {n}, {held} = {end}"
                )
