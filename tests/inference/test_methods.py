"""Intervals, tests, derived quantities, regression and studies, against independent answers."""

import numpy as np
import pandas as pd
import pytest
from numpy import inf
from scipy import optimize, special, stats

import likelihood_lab as ll
from likelihood_lab.inference import resampling

Z = stats.norm.ppf(0.975)
R, P = (-inf, inf), (0, inf)
HOURS = ll.datasets.load("air_conditioning")["hours"]
FLIGHTS = ll.datasets.load("challenger")


def test_binomial_tests_and_wilson_interval():
    fit = ll.fit(ll.Binomial(trials=20), 7)
    wilson = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert fit.interval(method="score") == pytest.approx(tuple(wilson))
    assert fit.test(p=0.5, method="score").statistic == pytest.approx(1.8)
    assert "expected" in repr(fit.test(p=0.5, method="score"))
    assert fit.test(p=0.5, method="wald").z == pytest.approx(-0.15 / np.sqrt(0.35 * 0.65 / 20))
    g = stats.power_divergence([7, 13], lambda_="log-likelihood")
    assert (fit.test(p=0.5).statistic, fit.test(p=0.5).p_value) == pytest.approx(tuple(g))
    assert fit.test(p=0.5, alternative="less").p_value == pytest.approx(g.pvalue / 2)
    assert fit.test(p=0.5, alternative="greater").p_value == pytest.approx(1 - g.pvalue / 2)


def test_several_parameters_at_once():
    fit = ll.fit(ll.Multinomial(categories=3), [12, 30, 18])
    null, expected = {"p1": 0.25, "p2": 0.5}, [15, 30, 15]
    assert fit.test(null, method="score").p_value == pytest.approx(
        stats.chisquare([12, 30, 18], expected).pvalue
    )
    assert fit.test(null).p_value == pytest.approx(
        stats.power_divergence([12, 30, 18], expected, lambda_=0).pvalue
    )
    assert fit.test(null).df == 2


@pytest.mark.parametrize("counts", [[3, 5, 0], [0, 5, 3], [0, 8, 0], [0, 0, 8], [1, 2, 5]])
def test_a_multinomial_profile_is_binomial(counts):
    fit = ll.fit(ll.Multinomial(categories=3), counts)
    assert fit.status == ("boundary" if 0 in counts else "interior")
    assert fit.loglik == pytest.approx(
        stats.multinomial.logpmf(counts, 8, np.array(counts) / 8), abs=1e-9
    )
    for name, count in zip(fit.estimate, counts, strict=False):
        assert fit.interval(name) == pytest.approx(
            ll.fit(ll.Binomial(trials=8), count).interval(), abs=1e-7
        )


def test_sandwich_of_a_mean_uses_the_sample_variance():
    x = ll.datasets.load("horse_kicks")["deaths"]
    fit, error = ll.fit(ll.Poisson(), x), x.std(ddof=0) / np.sqrt(len(x))
    assert fit.se("sandwich")["mean"] == pytest.approx(error)
    assert fit.interval(method="wald", information="sandwich") == pytest.approx(
        x.mean() + np.array([-Z, Z]) * error
    )
    robust = (x - 0.5).sum() ** 2 / ((x - 0.5) ** 2).sum()
    assert fit.test(mean=0.5, method="score", information="sandwich").statistic == pytest.approx(
        robust
    )
    scaled = fit.test(mean=0.5).statistic * x.mean() / x.var(ddof=0)
    assert fit.test(mean=0.5, information="sandwich").statistic == pytest.approx(scaled)


def test_bootstraps():
    fit = ll.fit(ll.Exponential(), HOURS)
    exact = fit.estimate["rate"] / stats.gamma(24, scale=1 / 24).ppf([0.975, 0.025])
    assert fit.interval(method="parametric_bootstrap", reps=40_000, seed=1) == pytest.approx(
        exact, rel=0.01
    )
    means = np.random.default_rng(5).choice(HOURS, (40_000, 24)).mean(axis=1)
    values, counts = np.unique(HOURS, return_counts=True)
    for each in (fit, ll.fit(ll.Exponential(), values, counts=counts)):
        found = each.interval(method="bootstrap", reps=40_000, seed=1)
        assert found == pytest.approx(np.quantile(1 / means, [0.025, 0.975]), rel=0.015)
    assert fit.interval(method="bootstrap", seed=2) == fit.interval(method="bootstrap", seed=2)


def test_a_long_run_shows_progress(monkeypatch, capsys):
    clock = iter(range(0, 1000, 3))
    monkeypatch.setattr(resampling, "monotonic", lambda: next(clock))
    assert list(resampling.with_progress([5, 5])) == [5, 5]
    assert "10 of 10 replicates" in capsys.readouterr().err


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: ll.fit(ll.Binomial(trials=20), 7).se("sandwich"), ll.DataError, "only one"),
        (
            lambda: ll.fit(ll.Binomial(trials=20), 7).interval(method="bootstrap"),
            ll.DataError,
            "only one",
        ),
        (
            lambda: ll.fit(ll.Binomial(trials=20), 0).interval(method="wald"),
            ll.NotRegularError,
            "boundary",
        ),
        (
            lambda: ll.fit(ll.Exponential(), [1, 2], censored=[0, 1]).se("expected"),
            ll.NotRegularError,
            "censored",
        ),
        (
            lambda: ll.fit(ll.Exponential(), [1, 2], censored=[0, 1]).interval(
                method="parametric_bootstrap"
            ),
            ll.NotRegularError,
            "censored",
        ),
        (
            lambda: ll.fit(ll.Exponential(), [1, 2], censored=[1, 1]),
            ll.NoMaximumError,
            "Every observation is censored",
        ),
        (
            lambda: ll.fit(ll.Uniform(), [1, 2]).interval(method="bootstrap"),
            ll.NotRegularError,
            "support moves",
        ),
        (
            lambda: ll.fit(
                ll.NormalMixture(), ll.datasets.load("old_faithful")["waiting_minutes"]
            ).test(weight=0),
            ll.NotRegularError,
            "identified",
        ),
        (
            lambda: ll.fit(ll.MultivariateNormal(dimension=2), [[1, 2], [2, 4], [3, 6]]),
            ll.NoMaximumError,
            "in a line",
        ),
        (lambda: ll.fit(ll.Cauchy(), [1, 1, 1, 2, 3]), ll.NoMaximumError, "scale approaches 0"),
        (lambda: ll.fit(ll.Gamma(), HOURS).interval("shape", level=95), ValueError, "0.95"),
        (lambda: ll.fit(ll.Gamma(), HOURS).interval("shape", method="exact"), ValueError, "one of"),
        (lambda: ll.fit(ll.Gamma(), [1.2, -0.5]), ll.DataError, "-0.5 at position 1"),
        (lambda: ll.fit(ll.Gamma(), [1.2, "two"]), ll.DataError, "'two' at position 1"),
        (lambda: ll.fit(ll.Gamma(), [1.2, inf]), ll.DataError, "inf at position 1"),
        (
            lambda: ll.fit(ll.Gamma(), pd.Series([1, None], dtype="Int64")),
            ll.DataError,
            "position 1.*missing",
        ),
        (
            lambda: ll.fit(ll.Gamma(), np.ma.array([1, 2, 3], mask=[0, 0, 1])),
            ll.DataError,
            "position 2.*missing",
        ),
        (lambda: ll.fit(ll.Gamma(), FLIGHTS), ll.DataError, "Choose one from temperature_f"),
        (lambda: ll.fit(ll.Gamma(), [1, 2], counts=[1]), ll.DataError, "counts has 1"),
        (lambda: ll.fit(ll.Gamma(), [1, 2], counts=[1, 0.5]), ll.DataError, "whole number"),
        (lambda: ll.fit(ll.Gamma(), [1, 2], censored=[0, 2]), ll.DataError, "censored is outside"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, np.array, pd.Series, pd.DataFrame, lambda v: pd.Series(v, dtype="boolean")],
)
def test_ordinary_containers(wrap):
    assert ll.fit(ll.Bernoulli(), wrap([True, False, True, True])).estimate == {"p": 0.75}


def test_changing_the_data_later_does_not_change_the_fit():
    x = np.array([9.0, 10, 11, 14])
    fit = ll.fit(ll.Normal(), x)
    x[:] = 0
    assert fit.se()["mean"] == pytest.approx(0.935414, rel=1e-6)


def test_the_likelihood_broadcasts_and_reaches_its_edges():
    likelihood = ll.Likelihood(ll.Gamma(), HOURS)
    shape, rate = np.array([[0.5], [2.0]]), np.array([0.01, 0.02, 0.03])
    expected = stats.gamma.logpdf(HOURS.to_numpy()[:, None, None], shape, scale=1 / rate).sum(
        axis=0
    )
    assert likelihood.log(shape=shape, rate=rate) == pytest.approx(expected)
    assert likelihood.information(shape=shape, rate=rate).shape == (2, 3, 2, 2)
    assert ll.Likelihood(ll.Bernoulli(), [0, 0]).log(p=[0, 1]) == pytest.approx([0, -inf])
    assert ll.Likelihood(ll.Uniform(), [1, 2]).log(upper=[1.9, 2]) == pytest.approx(
        [-inf, -np.log(4)]
    )


def test_several_maxima():
    fit = ll.fit(ll.Cauchy(scale=1), [-2, 2])
    assert sorted([fit.estimate["location"], fit.other_maxima[0][0]["location"]]) == pytest.approx(
        [-(3**0.5), 3**0.5]
    )
    assert "equally high" in repr(fit)
    assert ll.fit(ll.Cauchy(scale=1), [-9, 9, 9.5], start={"location": -8}).estimate["location"] < 0
    fit = ll.fit(ll.Cauchy(scale=1), [-10, 10])
    ends = np.ravel(fit.interval().pieces)
    assert len(ends) == 4 and fit.interval() == (ends[0], ends[-1])
    assert fit.likelihood.log(location=ends) == pytest.approx(fit.loglik - Z**2 / 2)
    correlation = ll.MultivariateNormal(dimension=2, mean1=0, mean2=0, cov11=1, cov22=1)
    fit = ll.fit(correlation, [[0.5, 0.6], [0.5, -0.4]])
    assert (fit.estimate["cov21"], fit.other_maxima[0][0]["cov21"]) == pytest.approx(
        (0.770, -0.615), abs=1e-3
    )


def test_a_peak_with_no_curvature():
    fit = ll.fit(ll.Cauchy(scale=1), [4, 6])  # The log likelihood is -log(4 + (location - 5)^4).
    assert fit.estimate["location"] == pytest.approx(5, abs=1e-5)
    assert fit.interval()[1] - 5 == pytest.approx((4 * np.expm1(Z**2 / 2)) ** 0.25)


@pytest.mark.parametrize("seed", range(12))
def test_cauchy_finds_the_global_maximum_and_profile(seed):
    x = np.random.default_rng(seed).standard_cauchy(3 + seed) * 5
    grid = np.sort((x[:, None] + np.linspace(-1.5, 1.5, 601)).ravel())
    best = stats.cauchy.logpdf(x[:, None], grid).sum(axis=0).max()
    typed = ll.Model.from_formula("-log(pi*(1 + (x - m)^2))", R, {"m": R})
    for model in (ll.Cauchy(scale=1), typed):
        assert best <= ll.fit(model, x).loglik < best + 1e-3
    fit = ll.fit(ll.Cauchy(), x)
    scale = fit.interval("scale")[0]
    grid = (x[:, None] + scale * np.linspace(-1, 1, 601)).ravel()
    assert stats.cauchy.logpdf(x[:, None], grid, scale).sum(axis=0).max() == pytest.approx(
        fit.loglik - Z**2 / 2, abs=1e-3
    )


@pytest.mark.parametrize(
    "quantity",
    [
        "shape / rate",
        lambda shape, rate: shape / rate,
        lambda values: values["shape"] / values["rate"],
    ],
)
def test_a_derived_quantity_matches_reparametrising(quantity):
    derived = ll.fit(ll.Gamma(), HOURS).derive(quantity)
    direct = ll.fit(ll.Gamma().reparametrize({"rate": "shape/mean"}, {"mean": P}), HOURS)
    assert (derived.estimate, derived.se()) == pytest.approx((HOURS.mean(), direct.se()["mean"]))
    for method in ("likelihood", "wald", "score"):
        assert derived.interval(method=method) == pytest.approx(
            direct.interval("mean", method=method), rel=1e-5
        )
        assert derived.test(90, method=method).z == pytest.approx(
            direct.test(mean=90, method=method).z, rel=1e-5
        )


@pytest.mark.parametrize("model", [ll.Normal(), ll.Normal(variance=1)])
def test_functions_that_are_not_one_to_one(model):
    fit = ll.fit(model, [-1, 2, 0.5, -0.7])
    assert fit.derive("mean^2").interval() == pytest.approx(
        (0, fit.interval("mean")[1] ** 2), abs=1e-6
    )
    assert fit.derive("1/mean").interval() == (-inf, inf)


def test_nested_models():
    small, large = ll.fit(ll.Exponential(), HOURS), ll.fit(ll.Weibull(), HOURS)
    assert ll.compare(small, large).p_value == pytest.approx(large.test(shape=1).p_value)
    with pytest.raises(ll.ModelError, match="not a special case"):
        ll.compare(small, ll.fit(ll.Normal(), HOURS))
    with pytest.raises(ll.DataError, match="different data"):
        ll.compare(ll.fit(ll.Exponential(), HOURS[1:]), large)
    x = ll.NegativeBinomial().sample(300, size=20, p=0.8, seed=3)
    limit = ll.compare(ll.fit(ll.Poisson(), x), ll.fit(ll.NegativeBinomial(), x))
    assert "simulations" in limit.note
    assert limit.p_value == pytest.approx(stats.chi2.sf(limit.statistic, 1) / 2, abs=0.02)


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


def test_inputs_that_fool_other_fitters():
    limited = ll.Model.from_formula("-log(2*pi)/2 - (x - m)^2/2", R, {"m": "[0, inf)"})
    fit = ll.fit(limited, [-1, -2, -3])
    assert (fit.status, fit.estimate) == ("boundary", {"m": 0}) and np.isnan(fit.se()["m"])
    with pytest.raises(ll.NoMaximumError, match="separation"):
        ll.fit(ll.Regression(ll.Bernoulli(), [0, 0, 1, 1]), [0, 1, 1, 1])
    x = np.arange(6.0)
    with pytest.raises(ll.NoMaximumError, match="not identified"):
        ll.fit(ll.Regression(ll.Poisson(), np.column_stack([x, 2 * x])), [1, 0, 2, 3, 1, 4])
    weibull = ll.Model.from_formula(
        "log(k/s) + (k-1)*log((x-m)/s) - ((x-m)/s)^k", ("m", inf), {"k": P, "s": P, "m": R}
    )
    with pytest.raises(ll.NoMaximumError, match="runs off"):
        ll.fit(weibull, [1, 8, 9, 9.5, 9.8, 10])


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


def test_a_study_against_exact_moments():
    unbiased = {
        "unbiased": lambda x: (len(x) - 1) / x.sum(),
        "at once": lambda x, axis: 1 / x.mean(axis),
    }
    study = ll.study(ll.Exponential(), {"rate": 1}, n=10, reps=150_000, seed=1, estimators=unbiased)
    table = study.summary()
    for label, bias, variance in [("rate", 1 / 9, 100 / 648), ("rate (unbiased)", 0, 1 / 8)]:
        row = table.loc[label]
        assert (
            abs(row.bias - bias) < 4 * row.bias_se
            and abs(row.variance - variance) < 4 * row.variance_se
        )
        assert row.bound == pytest.approx(0.1) and ("unbiased" in row.note) == bool(bias)
    assert study.others["at once"]["rate"] == pytest.approx(study.estimates["rate"])
    assert "warning" not in table
    assert (
        "unstable" in ll.study(ll.Exponential(), {"rate": 1}, 2, 5000, 1).summary().warning["rate"]
    )
    assert np.isnan(ll.study(ll.Uniform(), {"upper": 1}, 5, 100, 1).summary().bound["upper"])


@pytest.mark.parametrize("method", ["likelihood", "wald", "score"])
def test_simulated_and_exact_coverage_agree(method):
    coverage = ll.study(ll.Poisson(), {"mean": 0.4}, 6, 20_000, seed=1).coverage(
        "mean", method=method
    )
    exact = ll.exact_coverage(ll.Poisson(), {"mean": 0.4}, n=6, method=method)
    assert abs(coverage - exact) < 4 * coverage.standard_error
    assert coverage.missing == pytest.approx(20_000 * np.exp(-2.4) * (method == "wald"), abs=150)


def test_exact_coverage_without_a_sufficient_sum():
    model = ll.Model.from_function(
        lambda x, p: stats.binom.logpmf(x, 3, p), (0, 3), {"p": "[0, 1]"}, discrete=True
    )
    expected = ll.exact_coverage(ll.Binomial(trials=12), {"p": [0.1, 0.4]})
    assert ll.exact_coverage(model, {"p": [0.1, 0.4]}, n=4) == pytest.approx(expected)
    # Relabelling the outcomes hides the sum, and changes nothing else.
    shuffled = ll.Model.from_function(
        lambda x, p: stats.binom.logpmf((x + 1) % 4, 3, p), (0, 3), {"p": "[0, 1]"}, discrete=True
    )
    assert ll.exact_coverage(shuffled, {"p": [0.1, 0.4]}, n=4) == pytest.approx(expected)


def test_replicates_with_no_maximum_are_counted():
    study = ll.study(ll.NegativeBinomial(), {"size": 5, "p": 0.7}, n=10, reps=500, seed=1)
    x = study.samples
    assert study.failures == (np.round(x.var(axis=1) - x.mean(axis=1), 9) <= 0).sum() > 50
    assert study.coverage("p").missing == study.failures
    assert f"{study.failures} have no maximum" in repr(study)


def test_a_wrong_model():
    study = ll.study(ll.NegativeBinomial(), {"size": 2, "p": 0.25}, 300, 4000, 1, fit=ll.Poisson())
    assert study.target == pytest.approx({"mean": 6})
    assert study.coverage(method="wald") == pytest.approx(2 * stats.norm.cdf(Z / 2) - 1, abs=0.025)
    assert study.coverage(method="wald", information="sandwich") == pytest.approx(0.95, abs=0.015)
    with pytest.raises(ll.NoMaximumError, match="settles on nothing"):
        ll.closest(ll.Normal(), ll.Cauchy(), {"location": 0, "scale": 1})


def test_names_stay_text_in_the_table():
    covariates = FLIGHTS[["temperature_f"]].set_axis(["<b>t</b>"], axis=1)
    page = ll.fit(
        ll.Regression(ll.Binomial(trials=6), covariates), FLIGHTS["damaged"]
    )._repr_html_()
    assert "<b>t</b>" not in page and "&lt;b&gt;t" in page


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


@pytest.mark.parametrize(
    "link",
    ["1/(1 + exp(-t))", "exp(t)/(1 + exp(t))", "expit(t)", "(1 + tanh(t))/2", "normal_cdf(t)"],
)
@pytest.mark.parametrize("count", [0, 12])
def test_rounding_in_a_link_does_not_invent_a_maximum(link, count):
    with pytest.raises(ll.NoMaximumError):
        ll.fit(ll.Binomial(trials=12).reparametrize({"p": link}, {"t": R}), [count] * 3)


def test_a_given_start_climbs_its_own_hill():
    x = ll.datasets.load("darwin_maize").squeeze()
    grid = np.linspace(-80, 80, 16_001)
    curve = stats.cauchy.logpdf(x.to_numpy()[:, None], grid, 2).sum(axis=0)
    peaks = grid[1:-1][(curve[1:-1] > curve[:-2]) & (curve[1:-1] > curve[2:])]
    assert len(ll.fit(ll.Cauchy(scale=2), x).other_maxima) == len(peaks) - 1
    for start in (-50, -30, 0, 60, 75):
        rising = curve[grid > start][1] > curve[grid > start][0]
        own = peaks[peaks > start][0] if rising else peaks[peaks < start][-1]
        found = ll.fit(ll.Cauchy(scale=2), x, start={"location": start})
        assert found.estimate["location"] == pytest.approx(own, abs=0.01)


def test_coverage_of_bootstrap_intervals():
    study = ll.study(ll.Normal(variance=1), {"mean": 0}, n=5, reps=600, seed=1)
    plug_in = (
        2 * stats.t.cdf(Z * np.sqrt(4 / 5), 4) - 1
    )  # The resamples have the sample's variance.
    assert study.coverage(method="bootstrap") == pytest.approx(plug_in, abs=0.045)
    assert study.coverage(method="parametric_bootstrap") == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("n", [3, 4, 6])
@pytest.mark.parametrize("seed", range(4))
def test_a_covariance_profile_in_a_tiny_sample(seed, n):
    x = np.random.default_rng(seed).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], n)
    fit, spread = ll.fit(ll.MultivariateNormal(dimension=2), x), np.cov(x.T, bias=True)
    for end in fit.interval("cov21"):

        def cost(z, c=end):
            matrix = np.array([[np.exp(z[0]), c], [c, c * c / np.exp(z[0]) + np.exp(z[1])]])
            return n * (z[0] + z[1] + np.trace(np.linalg.solve(matrix, spread)) - 2)

        least = min(optimize.minimize(cost, [z, z], method="Nelder-Mead").fun for z in (-2, 0, 2))
        assert least - n * np.log(np.linalg.det(spread)) == pytest.approx(Z**2, abs=1e-3)


def test_far_starts_and_far_nulls():
    fit = ll.fit(ll.Weibull(), HOURS)
    assert ll.fit(ll.Weibull(), HOURS, start={"shape": 50, "scale": 1}).estimate == pytest.approx(
        fit.estimate
    )
    held = ll.fit(ll.Weibull(shape=300), HOURS)
    assert fit.test(shape=300).statistic == pytest.approx(2 * (fit.loglik - held.loglik))


def test_a_study_of_a_regression_on_years():
    model = ll.Regression(ll.Poisson(), np.arange(30) + 8000.0)
    study = ll.study(model, {"intercept": -79, "x1": 0.01}, 30, 500, seed=1)
    for name in model.parameters:
        assert study.coverage(name).missing == 0
        assert study.coverage(name) == pytest.approx(0.95, abs=0.03)


def test_numbers_beyond_floating_point_are_refused():
    with pytest.raises(ll.DataError, match="Change the units"):
        ll.fit(ll.Normal(), [1e200, 2e200])
    fit = ll.fit(ll.Poisson(), [1e15, 1e15 + 1e7])
    assert fit.se()["mean"] == pytest.approx(np.sqrt(1e15 / 2)) and "rounding" in repr(fit)
    with pytest.raises(ll.DataError, match="rounding"):
        fit.interval()
