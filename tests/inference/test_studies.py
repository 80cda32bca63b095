"""Simulation studies and coverage, against exact values."""

import numpy as np
import pytest
from scipy import stats

import likelihood_lab as ll

Z = stats.norm.ppf(0.975)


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


def test_coverage_of_bootstrap_intervals():
    study = ll.study(ll.Normal(variance=1), {"mean": 0}, n=5, reps=600, seed=1)
    plug_in = (
        2 * stats.t.cdf(Z * np.sqrt(4 / 5), 4) - 1
    )  # The resamples have the sample's variance.
    assert study.coverage(method="bootstrap") == pytest.approx(plug_in, abs=0.045)
    assert study.coverage(method="parametric_bootstrap") == pytest.approx(0.95, abs=0.03)


LAPLACE = "-log(2*b) - abs((x-m)/b)", (-np.inf, np.inf), {"m": (-np.inf, np.inf), "b": (0, np.inf)}


@pytest.mark.parametrize("shape, rate", [(1, 1), (0.3, 1e-5), (7, 300)])
def test_the_closest_laplace_sits_at_the_median(shape, rate):
    truth = stats.gamma(shape, scale=1 / rate)
    middle = truth.median()
    spread = truth.mean() * (1 - 2 * stats.gamma.cdf(middle * rate, shape + 1))
    found = ll.closest(ll.Model.from_formula(*LAPLACE), ll.Gamma(), {"shape": shape, "rate": rate})
    assert found == pytest.approx({"m": middle, "b": spread}, rel=1e-5)


def test_the_closest_step_density_has_the_mass_below_its_step():
    step = ll.Model.from_formula("log(where(x < 0.3, w/0.3, (1-w)/0.7))", (0, 1), {"w": (0, 1)})
    found = ll.closest(step, ll.Beta(), {"a": 2, "b": 5})
    assert found["w"] == pytest.approx(stats.beta.cdf(0.3, 2, 5), rel=1e-6)


def test_the_closest_median_regression_to_a_skewed_one():
    t, laplace = np.arange(6.0), ll.Model.from_formula(*LAPLACE)
    model = ll.Regression(laplace, {"t": t}, {"m": "exp(a + c*t)"}, dict.fromkeys("ac", LAPLACE[1]))
    source = ll.Regression(ll.Exponential(), {"t": t}, {"rate": "exp(-c*t)"}, {"c": LAPLACE[1]})
    found = ll.closest(model, source, {"c": 0.2})
    assert (found["a"], found["c"]) == pytest.approx((np.log(np.log(2)), 0.2), rel=1e-4)


def test_the_closest_uniform_reaches_the_end_of_the_support():
    assert ll.closest(ll.Uniform(), ll.Beta(), {"a": 2, "b": 5}) == {"upper": 1}


def test_the_closest_line_with_a_ceiling_is_the_best_of_its_kinks():
    t, positive = np.linspace(0, 10, 25), dict.fromkeys("ab", (0, np.inf))
    line, curve = (
        ll.Regression(ll.Normal(), {"t": t}, {"mean": mean}, positive)
        for mean in ("min(a*t, b)", "a*t/(b + t)")
    )
    shapes, means = np.minimum(t, np.linspace(0.5, 9, 5000)[:, None]), 5 * t / (1 + t)
    left = means @ means - ((shapes @ means) ** 2 / (shapes**2).sum(axis=1)).max()
    found = ll.closest(line, curve, {"a": 5, "b": 1, "variance": 0.1})
    assert found["variance"] == pytest.approx(0.1 + left / 25, rel=1e-5)
