"""Curves with normal errors, against least squares from the true values."""

import numpy as np
import pytest
from numpy import exp, inf
from scipy import optimize

import likelihood_lab as ll

REAL, POSITIVE = (-inf, inf), (0, inf)


def curve(t, formula, **ranges):
    return ll.Regression(ll.Normal(), {"t": t}, {"mean": formula}, parameters=ranges)


def at_best_variance(residuals):
    return -len(residuals) / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)


@pytest.mark.parametrize("unit", [1e-6, 1e-3, 1, 1e3, 1e6])
def test_a_narrow_bump_is_found_in_any_units(unit):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        t, centre = np.sort(rng.uniform(0, 10, 60)), rng.uniform(1, 9)
        y = 5 * exp(-((t - centre) ** 2) / 0.7) + rng.normal(0, 0.5, 60)
        best = optimize.least_squares(
            lambda p, t=t, y=y: p[0] * exp(-(((t - p[1]) / p[2]) ** 2)) - y, [5, centre, 0.8]
        )
        model = curve(t, "a*exp(-(t-c)^2/w^2)", a=POSITIVE, c=REAL, w=POSITIVE)
        fit = ll.fit(model, y * unit)
        assert fit.loglik == pytest.approx(at_best_variance(best.fun * unit), abs=1e-6)
        assert fit.estimate["variance"] == pytest.approx(np.mean(best.fun**2) * unit**2, rel=1e-6)


@pytest.mark.parametrize("n", [12, 400])
def test_a_study_gives_each_sample_its_own_least_squares(n):
    t = np.linspace(0.1, 4, n)
    model = curve(t, "top*t/(k+t)", top=POSITIVE, k=POSITIVE)
    study = ll.study(model, {"top": 10, "k": 1, "variance": 0.3}, reps=200, seed=4)
    for y, top, k, variance in zip(study.samples[:30], *study.estimates.values(), strict=False):
        found = optimize.curve_fit(lambda t, a, b: a * t / (b + t), t, y, [10, 1], ftol=1e-14)[0]
        assert (top, k) == pytest.approx(found, rel=1e-5)
        assert variance == pytest.approx(np.mean((y - top * t / (k + t)) ** 2), rel=1e-8)


def test_counts_weigh_the_residuals():
    t, y, counts = np.array([1.0, 2, 3, 5]), np.array([4.1, 6.2, 6.9, 8.4]), [3, 1, 2, 5]
    ranges = {"top": POSITIVE, "k": POSITIVE}
    table = ll.fit(curve(t, "top*t/(k+t)", **ranges), y, counts=counts)
    rows = ll.fit(curve(t.repeat(counts), "top*t/(k+t)", **ranges), y.repeat(counts))
    assert table.estimate == pytest.approx(rows.estimate, rel=1e-6)


def test_a_variance_with_a_range_of_its_own_stays_in_it():
    t = np.linspace(0.1, 4, 30)
    y = 10 * t / (1 + t) + np.random.default_rng(0).normal(0, 0.1, 30)
    fit = ll.fit(curve(t, "top*t/(k+t)", top=POSITIVE, k=POSITIVE, variance="[1, inf)"), y)
    assert fit.estimate["variance"] == 1


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_data_with_no_noise_are_named_as_the_cause(unit):
    t = np.linspace(0.1, 4, 20)
    with pytest.raises(ll.NoMaximumError, match="curve fits the responses exactly"):
        ll.fit(curve(t, "top*t/(k+t)", top=POSITIVE, k=POSITIVE), unit * 10 * t / (1 + t))


def test_a_log_link_does_not_stop_at_the_first_peak():
    # One line of log means follows the early responses, and a higher peak's follows the last.
    t, y = np.arange(8.0), np.array([9, 4.5, 2.2, 1.1, 0.5, 0.3, 0.9, 12])
    tops = [
        at_best_variance(optimize.least_squares(lambda b: exp(b[0] + b[1] * t) - y, start).fun)
        for start in ([2, -0.7], [-15, 2.5])
    ]
    assert tops[1] > tops[0] + 0.5
    fit = ll.fit(ll.Regression(ll.Normal(), {"t": t}, link="log"), y)
    assert fit.loglik == pytest.approx(tops[1], abs=1e-6)


CURVES = {
    "a + b*exp(-t/c)": ({"a": REAL, "b": REAL, "c": POSITIVE}, [2, 5, 3]),
    "a*exp(-(t-b)^2/(2*c^2)) + d": (
        {"a": REAL, "b": REAL, "c": POSITIVE, "d": REAL},
        [5, 7, 0.6, 1],
    ),
    "a + b*max(0, t-c)": ({"a": REAL, "b": REAL, "c": REAL}, [2, 1, 4]),
    "a*sin(b*t + c) + d": ({"a": POSITIVE, "b": POSITIVE, "c": REAL, "d": REAL}, [2, 2.9, 1, -6]),
    "a*cos(2*pi*(t-b)/c)": ({"a": POSITIVE, "b": REAL, "c": POSITIVE}, [2, 0.4, 1.7]),
}


@pytest.mark.parametrize("formula", CURVES)
def test_a_curve_is_found_whatever_the_units_of_both_columns(formula):
    ranges, truth = CURVES[formula]
    functions = {"exp": exp, "sin": np.sin, "cos": np.cos, "pi": np.pi, "max": np.maximum}
    for seed, (across, up) in enumerate([(1, 1), (1e4, 1e-6), (1e3, 0.1), (1e-3, 1e5)]):
        rng = np.random.default_rng(seed)
        t = np.sort(rng.uniform(0, 10, 40))

        def mean(values, t=t):
            scope = functions | dict(zip(ranges, values, strict=True), t=t)
            return eval(formula.replace("^", "**"), scope)

        y = mean(truth) + rng.normal(0, 0.3, 40)
        best = optimize.least_squares(lambda values, y=y: mean(values) - y, truth)
        fit = ll.fit(curve(t * across, formula, **ranges), y * up)
        assert fit.loglik == pytest.approx(at_best_variance(best.fun * up), abs=1e-4)


@pytest.mark.parametrize("origin", [0, 2000])
def test_a_median_regression_matches_linear_programming(origin):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(30, 4))
    y, design = x.sum(axis=1) + rng.laplace(size=30), np.c_[np.ones(30), x + origin]
    dual = optimize.linprog(-y, A_eq=design.T, b_eq=np.zeros(5), bounds=(-1, 1))
    laplace = ll.Model.from_formula("-log(2*s) - abs(x-m)/s", REAL, {"m": REAL, "s": POSITIVE})
    table, line = dict(zip("tuvw", design.T[1:], strict=True)), "a + b*t + c*u + d*v + f*w"
    fit = ll.fit(ll.Regression(laplace, table, {"m": line}, dict.fromkeys("abcdf", REAL)), y)
    assert [*fit.estimate.values()][:5] == pytest.approx(-dual.eqlin.marginals, rel=1e-6)


def test_rounding_error_does_not_split_a_peak_in_two():
    rng = np.random.default_rng(1)
    t = np.sort(rng.uniform(0.1, 10, 30))
    y = np.minimum(t, 5) + rng.normal(0, 1e-7, 30)
    fit = ll.fit(curve(t, "min(a*t, b)", a=POSITIVE, b=POSITIVE), y)
    assert all(height < fit.loglik - 1 for _, height in fit.other_maxima)
    assert (fit.estimate["a"], fit.estimate["b"]) == pytest.approx((1, 5), rel=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_a_wave_is_found_whatever_its_phase(seed):
    ranges = {"a": REAL, "b": REAL, "A": POSITIVE, "T": POSITIVE, "p": (-np.pi, np.pi)}
    formula = "exp(a + b*t + A*sin(2*pi*t/T + p))"
    model = ll.Regression(ll.Poisson(), {"t": np.arange(61.0)}, {"mean": formula}, ranges)
    rng = np.random.default_rng(seed)
    truth = {"a": 2, "b": 0.04, "A": 0.3, "T": rng.uniform(3, 25), "p": rng.uniform(-2.5, 2.5)}
    y = model.sample(values=truth, seed=seed)
    assert ll.fit(model, y).estimate == pytest.approx(ll.fit(model, y, start=truth).estimate, 1e-5)
