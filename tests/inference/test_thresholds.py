"""Regressions with a dose of zero, a threshold or a change point, against direct searches."""

import numpy as np
import pytest
from numpy import exp, inf
from scipy import optimize, stats

import likelihood_lab as ll

REAL, POSITIVE = (-inf, inf), (0, inf)
YEARS = np.arange(1950, 2021.0)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e6])
@pytest.mark.parametrize("formula", ["c + (1-c)*(1 - exp(-b*d))", "1 - (1-c)*exp(-b*d)"])
def test_a_control_group_has_a_dose_of_zero(formula, unit):
    dose, dead = np.array([0, 5, 10, 20, 40, 60, 80.0]), [2, 5, 8, 12, 16, 18, 19]
    best = optimize.minimize(
        lambda p: -stats.binom.logpmf(dead, 20, 1 - (1 - p[0]) * exp(-p[1] * dose)).sum(),
        [0.1, 0.04],
        method="Nelder-Mead",
        options={"xatol": 1e-9, "fatol": 1e-12},
    )
    ranges = {"c": (0, 1), "b": POSITIVE}
    model = ll.Regression(ll.Binomial(trials=20), {"d": dose * unit}, {"p": formula}, ranges)
    assert [*ll.fit(model, dead).estimate.values()] == pytest.approx(best.x / [1, unit], rel=1e-5)


def test_a_part_with_no_weight_still_has_a_slope():
    density = "log(where(x == 0, w, 0) + (1-w)*exp(x*log(r) - r - lgamma(x+1)))"
    model = ll.Model.from_formula(density, POSITIVE, {"w": "[0, 1)", "r": POSITIVE}, True)
    assert ll.Likelihood(model, [0, 1, 4]).score(w=0, r=2)[0] == pytest.approx(exp(2) - 3, rel=1e-5)
    assert "times" not in model.derivation()._repr_latex_()


def two_levels(allowed):
    ranges = {"a": REAL, "b": REAL, "t": allowed}
    return ll.Regression(ll.Normal(), {"year": YEARS}, {"mean": "a if year < t else b"}, ranges)


def heights_of_each_split(y):
    squares = [i * y[:i].var() + (len(y) - i) * y[i:].var() for i in range(1, len(y))]
    return -len(y) / 2 * (np.log(2 * np.pi * np.array(squares) / len(y)) + 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_change_point_is_the_best_split(seed):
    y = np.random.default_rng(seed).normal(np.where(YEARS < 1991, 3.1, 1), 1.5)
    assert ll.fit(two_levels(REAL), y).loglik == pytest.approx(heights_of_each_split(y).max())


@pytest.mark.parametrize("seed", range(4))
def test_a_whole_change_points_interval_holds_every_year_that_passes(seed):
    y = np.random.default_rng(seed).normal(np.where(YEARS < 1975, 1, 0), 1.3)
    heights = heights_of_each_split(y)
    passing = YEARS[1:][2 * (heights.max() - heights) < stats.chi2.ppf(0.95, 1)]
    found = ll.fit(two_levels(ll.Integers(1951, 2020)), y).interval("t")
    assert [year for a, b in found.pieces for year in np.arange(a, b + 1)] == [*passing]


@pytest.mark.parametrize("seed", [2, 4])
def test_a_line_that_leaves_a_floor_far_from_the_origin(seed):
    t = YEARS[10:]
    y = np.random.default_rng(seed).normal(np.maximum(0.02 * t - 40, -0.3), 0.08)
    best = optimize.least_squares(
        lambda p: np.maximum(p[0] + p[1] * (t - 2000), p[2]) - y, [0, 0.02, -0.3]
    )
    model = ll.Regression(
        ll.Normal(), {"t": t}, {"mean": "max(a + b*t, c)"}, dict.fromkeys("abc", REAL)
    )
    assert ll.fit(model, y).estimate["variance"] < np.mean(best.fun**2) * (1 + 1e-6)


def test_a_block_given_by_its_centre_is_integrated():
    density = "log(p*I(abs(x - 100) < 5)/10 + (1-p)*exp(-x/m)/m)"
    model = ll.Model.from_formula(density, POSITIVE, {"p": (0, 1), "m": POSITIVE})
    assert model.cdf(200, p=0.1, m=100) == pytest.approx(1 - 0.9 * exp(-2))


def test_a_climb_that_stalls_in_rounding_error_claims_nothing():
    rng, z = np.random.default_rng(0), np.zeros(150)
    for i in range(1, 150):
        z[i] = 0.7 * z[i - 1] + rng.normal()
    y = 5e6 + z

    def log_likelihood(c, phi, v):
        return -(np.log(2 * np.pi * v) + (y[1:] - c - phi * y[:-1]) ** 2 / v).sum() / 2

    ranges = {"c": REAL, "phi": REAL, "v": POSITIVE}
    with pytest.raises(ll.NoMaximumError, match="cannot say whether"):
        ll.fit(ll.Likelihood.from_function(log_likelihood, ranges))


@pytest.mark.parametrize("rise", ["max(0, t-c)^p", "I(t > c)*(t-c)^p", "((t-c)^p if t > c else 0)"])
def test_a_power_law_that_starts_at_a_threshold(rise):
    t = np.arange(40) / 4
    y = np.random.default_rng(0).normal(1 + 0.5 * np.maximum(t - 4, 0) ** 1.6, 0.2)
    best = optimize.least_squares(
        lambda v: v[0] + v[1] * np.maximum(t - v[2], 0) ** v[3] - y, [1, 0.5, 4, 1.6], ftol=1e-14
    )
    ranges = dict.fromkeys("abc", REAL) | {"p": POSITIVE}
    fit = ll.fit(ll.Regression(ll.Normal(), {"t": t}, {"mean": f"a + b*{rise}"}, ranges), y)
    assert [*fit.estimate.values()][:4] == pytest.approx(best.x, rel=1e-3)
    assert np.isfinite([*fit.se().values()]).all()


@pytest.mark.parametrize("line", ["d*t", "d*min(t-c, 0)"])
def test_a_broken_line_against_calendar_years(line):
    t, ranges = np.arange(1981.0, 2021), dict.fromkeys("adbc", REAL)
    model = ll.Regression(ll.Normal(), {"t": t}, {"mean": f"a + {line} + b*max(t-c, 0)"}, ranges)
    for seed in range(14, 22):
        noise = np.random.default_rng(seed).normal(size=40)
        y = 0.15 * (t - 1981) - 0.3 * np.maximum(t - 2000, 0) + noise
        designs = (np.c_[t**0, t - 2000, np.maximum(t - c, 0)] for c in np.arange(1982, 2019, 0.1))
        least = min(np.linalg.lstsq(design, y)[1][0] for design in designs)
        assert 40 * ll.fit(model, y).estimate["variance"] == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize("unit", [1e-6, 1e-3, 1e5])
def test_a_power_above_a_threshold_is_the_same_in_any_units(unit):
    t, ranges = np.linspace(0, 10, 30), {"a": REAL, "b": REAL, "c": REAL, "p": POSITIVE}
    y = 1 + 0.6 * np.maximum(t - 4, 0) ** 1.5 + 0.7 * np.random.default_rng(0).normal(size=30)
    plain, scaled = (
        ll.fit(ll.Regression(ll.Normal(), {"t": t * u}, {"mean": "a + b*max(t-c, 0)^p"}, ranges), y)
        for u in (1, unit)
    )
    assert scaled.loglik == pytest.approx(plain.loglik, abs=1e-6)


def test_a_break_outside_the_data_is_no_other_maximum():
    t, ranges = np.linspace(-8e7, -1e6, 80), dict.fromkeys("abk", REAL)
    model = ll.Regression(ll.Normal(), {"t": t}, {"mean": "a + b*abs(t-k)"}, ranges)
    for seed in range(4):
        y = model.sample(a=1, b=1e-7, k=-3e7, variance=0.16, seed=seed)
        assert all(t[0] <= other["k"] <= t[-1] for other, _ in ll.fit(model, y).other_maxima)


def broken_line(seed, **ranges):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.uniform(0, 10, rng.choice([20, 40, 80])))
    y = 1 + 0.3 * t + 0.8 * np.maximum(t - 5, 0) + rng.normal(size=len(t)) * rng.choice([0.4, 1])
    formula, ranges = {"mean": "a + b*t + d*max(t-c, 0)"}, dict.fromkeys("abdc", REAL) | ranges
    return t, y, ll.fit(ll.Regression(ll.Normal(), {"t": t}, formula, ranges), y)


def straight_fits(t, y, breaks):
    for c in breaks:
        design = np.c_[t**0, t, np.maximum(t - c, 0)]
        beta, (squares,), *_ = np.linalg.lstsq(design, y)
        yield c, beta, squares, np.linalg.inv(design.T @ design)


@pytest.mark.parametrize("seed, low, high", [(0, 1, 3.5), (2, 4.9, 5.1), (7, 6.5, 9)])
def test_a_break_stays_in_its_range(seed, low, high):
    t, y, fit = broken_line(seed, c=f"[{low}, {high}]")
    best = min(straight_fits(t, y, np.linspace(low, high, 200)), key=lambda found: found[2])
    assert fit.estimate["c"] == best[0]
    assert len(t) * fit.estimate["variance"] == pytest.approx(best[2])


@pytest.mark.parametrize(
    "seed, target, weights",
    [
        (4, "b", lambda c: [0, 1, 0]),
        (14, "a", lambda c: [1, 0, 0]),
        (6, "a + b*c", lambda c: [1, c, 0]),
        (13, "a + 5*b + d*max(5-c, 0)", lambda c: [1, 5, max(5 - c, 0)]),
    ],
)
def test_an_interval_covers_every_break_that_the_test_accepts(seed, target, weights):
    t, y, fit = broken_line(seed)
    cut = len(t) * fit.estimate["variance"] * np.exp(stats.chi2.ppf(0.95, 1) / len(t))
    breaks, ends = np.r_[t[1:-1], np.linspace(t[1], t[-2], 1500)], []
    for c, beta, squares, unscaled in straight_fits(t, y, breaks):
        if squares < cut:  # With the break held, the set is an ellipsoid.
            reach = np.sqrt((cut - squares) * (weights(c) @ unscaled @ weights(c)))
            ends += [beta @ weights(c) - reach, beta @ weights(c) + reach]
    found = fit.interval(target) if target in fit.estimate else fit.derive(target).interval()
    assert found == pytest.approx((min(ends), max(ends)), abs=2e-3 * np.ptp(ends))


def test_a_slope_is_unbounded_if_the_last_point_may_have_a_line_to_itself():
    assert broken_line(42)[2].derive("b + d").interval().high == np.inf


@pytest.mark.parametrize("unit", [1, 1e4, 1e9])
def test_the_ground_between_two_rows_is_not_taken_for_endless(unit):
    t = unit * np.linspace(-5, 5, 30)
    y = 4 * (t > 0) + np.random.default_rng(1).normal(size=30)
    model = ll.Regression(
        ll.Normal(), {"t": t}, {"mean": "a + d*(t>c)"}, dict.fromkeys("adc", REAL)
    )
    with pytest.raises(ll.NotRegularError, match="change point"):
        ll.fit(model, y).interval("c")
