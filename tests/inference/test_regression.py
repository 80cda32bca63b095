"""Regression against R, its score equations and a test for separation."""

import numpy as np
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
