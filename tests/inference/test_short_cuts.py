"""What makes an own model quick must change no answer. Work is counted here, and never timed."""

from contextlib import suppress

import numpy as np
import pytest
from numpy import inf
from scipy import optimize, special, stats

import likelihood_lab as ll
from likelihood_lab.numerics import work

REAL, POSITIVE = (-inf, inf), (0, inf)


class Weibull:
    """A student's function, which counts the values that it is asked for."""

    def __init__(self):
        self.asked = 0
        self.model = ll.Model.from_function(self.log, POSITIVE, {"c": POSITIVE, "s": POSITIVE})

    def log(self, x, c, s):
        self.asked += np.broadcast(x, c, s).size
        return np.log(c / s) + (c - 1) * np.log(x / s) - (x / s) ** c


def ends(fit):
    return fit.table()[["estimate", "se", "low", "high"]].to_numpy()


def test_grouped_data_cost_no_more_for_being_many():
    x = 3 * np.random.default_rng(1).weibull(1.7, 1500)
    grouped, own = ll.Censored(np.floor(x), np.floor(x) + 1), Weibull()
    assert ends(ll.fit(own.model, grouped)) == pytest.approx(
        ends(ll.fit(ll.Weibull(), grouped)), rel=1e-5
    )
    cells, counts = np.unique(np.floor(x), return_counts=True)
    table = Weibull()
    ends(ll.fit(table.model, ll.Censored(cells, cells + 1), counts=counts))
    assert own.asked < 3 * table.asked


def test_a_long_samples_intervals_are_checked_on_its_summary():
    x, own = 3 * np.random.default_rng(2).weibull(1.7, 30_000), Weibull()
    assert ends(ll.fit(own.model, x)) == pytest.approx(ends(ll.fit(ll.Weibull(), x)), rel=1e-6)
    assert own.asked < 500 * len(x)


@pytest.mark.parametrize("rate", [0.01, 3, 40, 900])
def test_a_counts_tails_keep_their_digits(rate):
    model = ll.Model.from_formula("x*log(r) - r - lgamma(x+1)", POSITIVE, {"r": POSITIVE}, True)
    for limit in (0, 2, 9, 60, 1000):
        for lower, upper, tail in [
            (limit, inf, stats.poisson.logsf),
            (-inf, limit, stats.poisson.logcdf),
        ]:
            if np.isfinite(expected := tail(limit, rate)):
                likelihood = ll.Likelihood(model, ll.Censored([lower], [upper]))
                assert likelihood.log(r=rate) == pytest.approx(expected, rel=1e-8, abs=1e-10)


def test_a_tail_is_accurate_up_to_an_end_that_nobody_declared():
    model = ll.Model.from_formula(
        "-log(s) - (1 + 1/xi)*log(1 + xi*x/s)", POSITIVE, {"xi": REAL, "s": POSITIVE}
    )
    likelihood = ll.Likelihood(model, [100, 385.0], censored=[False, True])
    for xi in np.linspace(-0.85, -0.5, 8):
        law = stats.genpareto(xi, scale=350)
        assert likelihood.log(xi=xi, s=350) == pytest.approx(
            law.logpdf(100) + law.logsf(385), abs=1e-9
        )


@pytest.mark.parametrize("name", ["genpareto", "truncnorm", "triang", "norminvgauss", "binom"])
def test_scipys_formula_is_masked_as_scipy_masks_it(name):
    law, rng = getattr(stats, name), np.random.default_rng(3)
    model = ll.Model.from_scipy(law)
    x = np.r_[np.nan, np.arange(-4, 4.5, 0.5)]
    theta = [rng.integers(-2, 7, (60, 1)) / 2 for _ in model.ranges]
    with np.errstate(all="ignore"):
        expected = (law.logpmf if model.discrete else law.logpdf)(x, *theta)
        assert np.isfinite(expected).any() and np.isnan(expected[:, 1:]).any()
        np.testing.assert_allclose(model.evaluate(x, theta), expected, rtol=1e-12)


@pytest.mark.parametrize("seed", [1, 27, 57])
def test_the_higher_of_two_bumps_is_found_though_the_best_starts_agree(seed):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.uniform(0, 10, 40))
    rng.uniform(size=2), rng.normal(size=40)
    y = 3 * np.exp(-((t - rng.uniform(1, 9)) ** 2))
    y += 2.5 * np.exp(-2 * (t - rng.uniform(1, 9)) ** 2) + rng.normal(size=40) / 2
    ranges = {"a": POSITIVE, "c": REAL, "w": POSITIVE}
    model = ll.Regression(ll.Normal(), {"t": t}, {"mean": "a*exp(-(t-c)^2/w^2)"}, parameters=ranges)
    least = min(
        2
        * optimize.least_squares(
            lambda p: p[0] * np.exp(-(((t - p[1]) / p[2]) ** 2)) - y, [3, c, 1]
        ).cost
        for c in range(11)
    )
    assert ll.fit(model, y).estimate["variance"] == pytest.approx(least / 40, rel=1e-6)


def test_a_small_sample_gets_no_estimate_that_a_limiting_model_beats():
    model, refused = ll.Model.from_scipy(stats.exponnorm), 0
    for seed in range(8):
        x = stats.exponnorm.rvs(2, size=12, random_state=seed)
        limit = max(law.logpdf(x, *law.fit(x)).sum() for law in (stats.expon, stats.norm))
        try:
            assert ll.fit(model, x).loglik > limit
        except ll.NoMaximumError:
            refused += 1
    assert 0 < refused < 8


def test_the_time_limit_holds_for_a_small_sample(monkeypatch):
    model = ll.Model.from_scipy(stats.fisk)
    monkeypatch.setattr(work, "SECONDS", -1)
    with pytest.raises(ll.NoMaximumError, match="gave up after"):
        ll.fit(model, [1.2, 3.4, 0.7, 2.2, 1.9])


def test_censored_counts_that_are_all_zero_are_fitted_without_a_warning():
    model = ll.Model.from_formula("x*log(r) - r - lgamma(x+1)", POSITIVE, {"r": POSITIVE}, True)
    fit = ll.fit(model, [0] * 10, censored=[True] * 4 + [False] * 6)
    assert fit.estimate["r"] == pytest.approx(-np.log(0.6), rel=1e-6)


@pytest.mark.parametrize("value", [1e-6, 0.1, 0.37, 2, 5e4])
@pytest.mark.parametrize("n", [2, 7, 50])
def test_rounding_error_makes_no_peak_for_constant_data(value, n):
    with pytest.raises(ll.NoMaximumError, match="data are constant"):
        ll.fit(ll.Model.from_scipy(stats.gamma), [value] * n)


@pytest.mark.parametrize("seed", [2, 8, 10])
def test_a_peak_beside_an_end_of_the_support_is_no_kink(seed):
    x = stats.genpareto(-0.35).rvs(
        [30, 100, 500][seed % 3], random_state=np.random.default_rng(seed)
    )
    typed = ll.Model.from_formula(
        "-log(scale) - (1 + 1/c)*log(1 + c*x/scale)", POSITIVE, {"c": REAL, "scale": POSITIVE}
    )
    found = ll.fit(ll.Model.from_scipy(stats.genpareto), x).se()
    assert found == pytest.approx(ll.fit(typed, x).se(), rel=1e-3)


def test_a_parameter_at_its_own_peak_is_not_put_on_an_edge_with_another():
    ranges = {"a": POSITIVE, "k": "[0, 5]"}
    model = ll.Model.from_formula("log(1 + k*x/a) - log(a*(1 + k/2))", "[0, a]", ranges)
    for seed in range(12):
        x = model.sample(12, a=2, k=1, seed=seed)
        best = ll.Likelihood(model, x).log(a=x.max(), k=np.linspace(0, 5, 501)).max()
        assert ll.fit(model, x).loglik == pytest.approx(best, abs=1e-4)


def test_counts_known_only_to_be_positive_are_a_cloglog_regression():
    rng = np.random.default_rng(1)
    z = rng.normal(size=300)
    some = rng.poisson(np.exp(0.3 * z)) > 0
    counts = ll.fit(ll.Regression(ll.Poisson(), {"z": z}), np.zeros(300), censored=some)
    binary = ll.fit(ll.Regression(ll.Bernoulli(), {"z": z}, link="cloglog"), some * 1)
    assert counts.estimate == pytest.approx(binary.estimate, rel=1e-6)
    assert counts.se() == pytest.approx(binary.se(), rel=1e-5)


def test_underflow_makes_no_peak_for_separated_data():
    rng = np.random.default_rng(183)
    z = rng.normal(size=rng.choice([6, 12, 20, 60]))
    model = ll.Regression(ll.Bernoulli(), {"z": z * 1e-9}, link="cloglog")
    with pytest.raises(ll.NoMaximumError, match="separation"):
        ll.fit(model, (z > -0.5) * 1)


def test_least_squares_is_not_inherited_by_another_density():
    formula = "-log(pi*sqrt(variance)) - log(cosh((x - mean)/sqrt(variance)))"

    class Secant(ll.Normal):
        def closed_form(self, batch, fixed):
            return None

        def starts(self, batch, fixed):
            return {"mean": batch.mean, "variance": batch.variance}

    Secant.formula, rng = formula, np.random.default_rng(0)
    z, y = rng.normal(size=40), rng.laplace(size=40)
    fit = ll.fit(ll.Regression(Secant(), {"z": z}), y)
    found = optimize.minimize(
        lambda p: -stats.hypsecant.logpdf(y, p[0] + p[1] * z, np.exp(p[2])).sum(), [0, 0, 0]
    )
    assert fit.loglik == pytest.approx(-found.fun, abs=1e-6)


def test_rounding_error_far_along_a_ridge_is_no_end_of_an_interval():
    def shifted_gamma(x, a, m, s):
        return (a - 1) * np.log(x - m) - (x - m) / s - a * np.log(s) - special.gammaln(a)

    x = np.random.default_rng(11).gamma(12, size=50)
    model = ll.Model.from_function(
        shifted_gamma, ("m", inf), {"a": POSITIVE, "m": REAL, "s": POSITIVE}
    )
    fit = ll.fit(model, x)
    assert 2 * (fit.loglik - ll.fit(ll.Normal(), x).loglik) < 3  # The limit as m runs to −∞.
    with suppress(ll.NotRegularError):
        assert fit.interval("m").low == -inf


@pytest.mark.parametrize("seed", range(3))
def test_an_infinite_density_at_an_undeclared_end_is_named_as_the_cause(seed):
    x = stats.pearson3.rvs(
        2.5, loc=2, scale=3, size=40, random_state=seed
    )  # A gamma of shape 0.64.
    with pytest.raises(ll.NoMaximumError, match="an end of the support meets an observation"):
        ll.fit(ll.Model.from_scipy(stats.pearson3), x)


def test_a_peak_beside_a_spike_is_found_in_any_units():
    rng = np.random.default_rng([3, 4])
    rng.choice(3)
    x, model = (
        stats.genpareto.rvs(0.2, size=8, random_state=rng),
        ll.Model.from_scipy(stats.genpareto),
    )
    shape, _, scale = stats.genpareto.fit(x, -0.5, floc=0, scale=1.6)
    for unit in (1e-9, 1, 1e9):
        fit = ll.fit(model, x * unit)
        assert fit.estimate == pytest.approx({"c": shape, "scale": scale * unit}, rel=1e-3)


def test_a_study_marks_a_moving_end_as_single_fits_do():
    model = ll.Model.from_formula("-log(s) - (x-a)/s", "[a, inf)", {"a": REAL, "s": POSITIVE})
    study = ll.study(model, {"a": 1, "s": 2}, 12, reps=300, seed=2)
    errors, x = study.se(), study.samples
    assert np.isnan(errors["a"]).all()
    assert errors["s"] == pytest.approx((x.mean(axis=1) - x.min(axis=1)) / 12**0.5, rel=1e-6)
    assert errors["s"][0] == pytest.approx(ll.fit(model, x[0]).se()["s"], rel=1e-6)
