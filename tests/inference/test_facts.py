"""Exact biases, variances, bounds and coverages, each reproduced through the package."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import likelihood_lab as ll

FACTS = json.loads((Path(__file__).parents[1] / "reference" / "facts.json").read_text())


def exact_moments(estimates_at, distribution, truth):
    """Bias, variance and MSE of an estimator that is a function of one sufficient statistic."""
    t = np.linspace(-4, 4, 1601)  # The tanh-sinh rule, on the probability scale.
    lower, upper = (1 / (1 + np.exp(sign * np.pi * np.sinh(t))) for sign in (-1, 1))
    weights = np.pi * np.cosh(t) * lower * upper * (t[1] - t[0])
    points = np.where(t < 0, distribution.ppf(lower), distribution.isf(upper))
    errors = np.array([estimates_at(point) for point in points]) - truth
    bias, mse = weights @ errors, weights @ errors**2
    return {"bias": bias, "var": mse - bias**2, "mse": mse}


@cache
def exponential(n, rate, factor=1):
    def estimate(mean):
        return factor * ll.fit(ll.Exponential(), [mean], counts=[n]).estimate["rate"]

    return exact_moments(estimate, stats.gamma(n, scale=1 / (n * rate)), rate)


@cache
def uniform(n, theta, factor=1):
    def estimate(largest):
        return factor * ll.fit(ll.Uniform(), [largest / 2, largest]).estimate["upper"]

    return exact_moments(estimate, stats.beta(n, 1, scale=theta), theta)


@cache
def normal(n, variance, factor=1):
    def estimate(squares):
        return (
            factor
            * ll.fit(ll.Normal(), np.sqrt(squares / n) * np.array([-1, 1])).estimate["variance"]
        )

    return exact_moments(estimate, stats.chi2(n - 1, scale=variance), variance)


def gamma_ratio(shape):
    values = {"shape": shape, "rate": 2}
    return np.sqrt(ll.Gamma().cramer_rao(values)[0, 0] * ll.Gamma().information(values)[0, 0])


def moments_efficiency(shape):
    table = ll.Gamma().table({"shape": shape, "rate": 1})
    influence = 2 * (table.x - shape) - ((table.x - shape) ** 2 - shape)  # Of mean² / variance.
    return ll.Gamma().cramer_rao(shape=shape, rate=1)[0, 0] / (table.probability @ influence**2)


def median_efficiency(model, centre):
    return 4 * np.exp(2 * model.log_density(0, {centre: 0})) / model.information({centre: 0})[0, 0]


def coverage(method):
    return lambda n, p, level: ll.exact_coverage(
        ll.Binomial(trials=n), {"p": p}, level=level, method=method
    )


def two_maxima_probability(n, scale):
    low, high = 0.5, 5
    for _ in range(20):
        gap = (low + high) / 2
        low, high = (
            (low, gap) if ll.fit(ll.Cauchy(scale=scale), [0, gap]).other_maxima else (gap, high)
        )
    return 2 * stats.cauchy(0, 2 * scale).sf(gap)


def deck(n, rate, mean_log_x):
    return ll.fit(ll.Gamma(rate=rate), np.exp(mean_log_x + np.linspace(-1, 1, n)))


EXACT = {
    **{
        f"exp_rate_mle_{m}": lambda n, rate, m=m: exponential(n, rate)[m]
        for m in ("bias", "var", "mse")
    },
    "exp_rate_unbiased_var": lambda n, rate: exponential(n, rate, (n - 1) / n)["var"],
    "exp_rate_crb": lambda n, rate: ll.Exponential().cramer_rao(n=n, rate=rate)[0, 0],
    **{f"unif_mle_{m}": lambda n, theta, m=m: uniform(n, theta)[m] for m in ("bias", "var", "mse")},
    "unif_unbiased_var": lambda n, theta: uniform(n, theta, (n + 1) / n)["var"],
    "unif_mle_cdf": lambda n, theta, t: ll.fit(ll.Uniform(), [t] * n).test(upper=theta).p_value,
    "unif_exact_interval_factor": lambda n, level: ll.fit(ll.Uniform(), [1] * n).interval(
        level=level
    )[1],
    "normal_s2_var": lambda n, variance: normal(n, variance, n / (n - 1))["var"],
    "normal_variance_mle_mse": lambda n, variance: normal(n, variance)["mse"],
    "normal_variance_crb": lambda n, variance: ll.Normal().cramer_rao(
        n=n, mean=0, variance=variance
    )[1, 1],
    "binom_coverage_wald": coverage("wald"),
    "binom_coverage_score": coverage("score"),
    "binom_coverage_lr": coverage("likelihood"),
    "gamma_shape_are_mom_rate_known": lambda shape: (
        ll.Gamma(rate=1).cramer_rao(shape=shape)[0, 0] / shape
    ),
    "gamma_shape_are_mom_rate_unknown": moments_efficiency,
    "gamma_se_ratio_right_over_wrong": gamma_ratio,
    "gamma_wrong_se_limit_coverage": lambda shape, level: (
        2 * stats.norm.cdf(stats.norm.ppf((1 + level) / 2) / gamma_ratio(shape)) - 1
    ),
    "cauchy_information_location": lambda scale: ll.Cauchy().information(location=0, scale=scale)[
        0, 0
    ],
    "cauchy_information_scale": lambda scale: ll.Cauchy().information(location=0, scale=scale)[
        1, 1
    ],
    "median_are_cauchy": lambda: median_efficiency(ll.Cauchy(scale=1), "location"),
    "median_are_normal": lambda: median_efficiency(ll.Normal(variance=1), "mean"),
    "deck_gamma_shape_mle": lambda **given: deck(**given).estimate["shape"],
    "deck_gamma_wald_lower": lambda **given: deck(**given).interval(method="wald")[0],
    "deck_gamma_wald_upper": lambda **given: deck(**given).interval(method="wald")[1],
}


@pytest.mark.parametrize("fact", [f for f in FACTS if f["name"] in EXACT], ids=lambda f: f["name"])
def test_fact(fact):
    assert EXACT[fact["name"]](**fact["inputs"]) == pytest.approx(fact["value"], rel=1e-7)


def test_two_cauchy_maxima():
    (fact,) = [f for f in FACTS if f["name"] == "cauchy_two_maxima_prob"]
    assert two_maxima_probability(**fact["inputs"]) == pytest.approx(fact["value"], abs=1e-3)


def test_no_fact_is_left_out():
    elsewhere = {"cauchy_two_maxima_prob", "hodges_n_times_mse"}
    assert {fact["name"] for fact in FACTS} == EXACT.keys() | elsewhere
