"""Regression against R, its score equations and a test for separation."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import likelihood_lab as ll

Z = stats.norm.ppf(0.975)
FLIGHTS = ll.datasets.load("challenger")


@pytest.mark.parametrize("unit, shift", [(1, 0), (1e-12, 0), (1e12, 0), (1, 1e5), (1, 1e9)])
def test_challenger_matches_r(unit, shift):
    model = ll.Regression(ll.Binomial(trials=6), FLIGHTS[["temperature_f"]] * unit + shift)
    fit = ll.fit(model, FLIGHTS["damaged"])
    expected = {
        "intercept": 5.0849772330 + 0.1156011667 * shift,
        "temperature_f": -0.1156011667 / unit,
    }
    assert fit.estimate == pytest.approx(expected, rel=1e-7, abs=0)
    assert fit.se()["temperature_f"] * unit == pytest.approx(0.04702385, rel=1e-5)
    assert fit.loglik == pytest.approx(-15.82327191)
    assert np.array(fit.interval("temperature_f")) * unit == pytest.approx(
        [-0.2122262, -0.0244701], abs=1e-5
    )
    if not shift:
        assert fit.se()["intercept"] == pytest.approx(3.05248556, rel=1e-5)
    constant = ll.fit(ll.Binomial(trials=6), FLIGHTS["damaged"])
    assert ll.compare(constant, fit).statistic == pytest.approx(fit.test(temperature_f=0).statistic)


def test_poisson_regression_solves_its_score_equations():
    rng = np.random.default_rng(1)
    covariates = rng.normal(size=(40_000, 3))
    model = ll.Regression(ll.Poisson(), covariates)
    y = model.sample(40_000, intercept=0.5, x1=0.2, x2=-0.3, x3=0, seed=2)
    fit, design = ll.fit(model, y), np.column_stack([np.ones(40_000), covariates])
    mean = np.exp(design @ [*fit.estimate.values()])
    assert design.T @ (y - mean) == pytest.approx(np.zeros(4), abs=1e-4)
    assert fit.cov() == pytest.approx(np.linalg.inv(design.T * mean @ design))
    assert fit.loglik == pytest.approx(stats.poisson.logpmf(y, mean).sum())


@pytest.mark.parametrize("seed", range(40))
def test_separation_is_found_exactly_when_it_exists(seed):
    rng = np.random.default_rng(seed)
    covariates = rng.integers(-3, 4, (9, 2))
    y = rng.random(9) < special.expit(covariates @ [1, -1])
    signed = np.column_stack([np.ones(9), covariates]) * (2 * y - 1)[:, None]
    separated = (
        optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(9), bounds=(-1, 1)).fun < -1e-9
    )
    try:
        ll.fit(ll.Regression(ll.Bernoulli(), covariates), y)
    except ll.NoMaximumError:
        assert separated
    else:
        assert not separated


def test_the_intercept_of_a_shifted_regression_is_a_prediction():
    near, far = (
        ll.fit(
            ll.Regression(ll.Binomial(trials=6), FLIGHTS[["temperature_f"]] + shift),
            FLIGHTS["damaged"],
        )
        for shift in (0, 1e6)
    )
    same = near.derive("intercept - 1e6*temperature_f")
    assert far.se()["intercept"] == pytest.approx(same.se())
    assert far.interval("intercept") == pytest.approx(same.interval(), rel=1e-5)
    assert far.profile("intercept", same.interval()) == pytest.approx(far.loglik - Z**2 / 2)
    assert far.test(intercept=0).z == pytest.approx(same.test(0).z, rel=1e-5)
    assert np.isfinite(near.profile("intercept", np.linspace(-30, 40, 71))).all()


def test_a_study_of_a_regression_on_years():
    model = ll.Regression(ll.Poisson(), np.arange(30) + 8000.0)
    study = ll.study(model, {"intercept": -79, "x1": 0.01}, 30, 500, seed=1)
    for name in model.parameters:
        assert study.coverage(name).missing == 0
        assert study.coverage(name) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("shift, closeness", [(0, 1), (50, 1), (0, 0.003), (1e6, 1)])
@pytest.mark.parametrize("variance", [None, 3])
def test_a_normal_line_is_least_squares_to_its_last_digits(shift, closeness, variance):
    rng = np.random.default_rng(3)
    first, other, noise = rng.normal(size=(3, 60))
    covariates = np.column_stack([first, first + closeness * other]) + shift
    y = 1000 + 2 * first + noise
    with mpmath.workdps(60):
        design = mpmath.matrix(np.column_stack([np.ones(60), covariates]))
        line, length = mpmath.qr_solve(design, mpmath.matrix(y))
    expected = [*map(float, line), *([] if variance else [float(length) ** 2 / 60])]
    fit = ll.fit(ll.Regression(ll.Normal(variance=variance), covariates), y)
    assert [*fit.estimate.values()] == pytest.approx(expected, rel=1e-7 if shift > 50 else 1e-11)


def test_counts_and_known_variances_weight_a_normal_line():
    rng = np.random.default_rng(4)
    x, y, weights = rng.normal(size=20), rng.normal(size=20), rng.integers(1, 9, 20)
    slope = pytest.approx(np.polyfit(x, y, 1, w=weights**0.5)[0])
    assert ll.fit(ll.Regression(ll.Normal(), x), y, counts=weights).estimate["x1"] == slope
    assert ll.fit(ll.Regression(ll.Normal(variance=1 / weights), x), y).estimate["x1"] == slope


@pytest.mark.parametrize("intercept", [-4, 0.5])
@pytest.mark.parametrize(
    "family, options, others",
    [
        (ll.Bernoulli(), {"link": "probit"}, {}),
        (ll.Bernoulli(), {"link": "cloglog"}, {}),
        (ll.Binomial(trials=np.arange(1, 31)), {}, {}),
        (ll.Geometric(), {}, {}),
        (ll.Poisson(), {"exposure": np.geomspace(10, 0.01, 30)}, {}),
        (ll.NegativeBinomial(), {}, {"size": 1}),
        (ll.Normal(), {}, {"variance": 2}),
    ],
)
def test_a_study_finds_what_single_fits_do(family, options, others, intercept):
    model = ll.Regression(family, np.linspace(-1, 2, 30) ** 3, **options)
    study = ll.study(model, {"intercept": intercept, "x1": 0.4} | others, reps=45, seed=5)
    for y, estimate in zip(study.samples[:12], study.estimates["x1"], strict=False):
        try:
            fit = ll.fit(model, y)
        except ll.NoMaximumError:
            assert np.isnan(estimate)
        else:
            assert estimate == pytest.approx(fit.estimate["x1"], abs=1e-5 * fit.se()["x1"])


def test_a_regression_keeps_its_own_copy_of_the_covariates():
    covariates = np.arange(12.0).reshape(6, 2) ** 2
    linear = ll.Regression(ll.Poisson(), covariates)
    curved = ll.Regression(ll.Poisson(), covariates, {"mean": "a*x2"}, {"a": (0, np.inf)})
    kept, covariates[:] = covariates[:, 1].copy(), 0
    assert linear.mean({"intercept": 0, "x1": 0, "x2": 0.01}) == pytest.approx(np.exp(kept / 100))
    assert curved.mean({"a": 1}) == pytest.approx(kept)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical])
def test_text_in_any_container_gives_the_same_indicators(kind):
    model = ll.Regression(ll.Poisson(), {"g": kind([*"cabca"])})
    assert model.parameters == ("intercept", "g_b", "g_c")
    assert model.design[:, 1:].T.tolist() == [[0, 0, 1, 0, 0], [1, 0, 0, 1, 0]]
    with pytest.raises(ll.DataError, match="'d' at position 2 .* not among its levels"):
        model.map.read_rows({"g": kind([*"aad"])})
    with pytest.raises(ll.DataError, match="position 2 .* is missing"):
        ll.Regression(ll.Poisson(), {"g": kind(["a", "a", None, "b"])})
