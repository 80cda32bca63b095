"""Highest points that no climb finds: limits with a sharp end, and peaks at the observations."""

import numpy as np
import pytest
from numpy import inf, log
from scipy import optimize, stats

import likelihood_lab as ll

REAL, POSITIVE = (-inf, inf), (0, inf)


def half_normal(x):
    squares = min(np.mean((x - end) ** 2) for end in (x.min(), x.max()))
    return len(x) * (log(2) - log(2 * np.pi * squares) / 2 - 0.5)


def shifted_exponential(x):
    return -len(x) * (1 + log(x.mean() - x.min()))


def pareto(x):
    return shifted_exponential(log(x)) - log(x).sum()


def burr(scale="s"):
    formula = "log(c*d/S) + (c-1)*log(x/S) - (d+1)*log(1 + (x/S)^c)".replace("S", f"({scale})")
    ranges = {"c": POSITIVE, "d": POSITIVE, "s": REAL if "exp" in scale else POSITIVE}
    return ll.Model.from_formula(formula, POSITIVE, ranges)


LIMITS = {
    "skew normal": (lambda: ll.Model.from_scipy(stats.skewnorm), [-5, 1e5, 300], half_normal),
    "exponential and normal": (
        lambda: ll.Model.from_scipy(stats.exponnorm),
        [6, 0.003, 1e-4],
        shifted_exponential,
    ),
    "Burr by its scale": (burr, [12, 0.15, 50], pareto),
    "Burr by its rate": (lambda: burr("1/s"), [12, 0.15, 50], pareto),
    "Burr by its log scale": (lambda: burr("exp(s)"), [12, 0.15, -4], pareto),
}


@pytest.mark.parametrize("name", LIMITS)
def test_no_estimate_is_lower_than_a_limit_with_a_cliff(name):
    make, truth, limit = LIMITS[name]
    model = make()
    study = ll.study(model, model.named(truth), 50, 60, seed=3)
    estimates, samples = np.array([*study.estimates.values()]).T, study.samples
    lost = np.isnan(estimates[:, 0])
    assert 3 < lost.sum() < 30
    for x, theta in zip(samples[~lost], estimates[~lost], strict=True):
        assert model.log_density(x, model.named(theta)).sum() > limit(x)
    side = "largest" if name == "skew normal" else "smallest"
    for x in samples[lost][:4]:
        with pytest.raises(ll.NoMaximumError, match=f"stops abruptly at the {side}"):
            ll.fit(model, x)


def test_a_sample_is_refused_only_if_the_limit_beats_its_peak():
    model, refused = ll.Model.from_scipy(stats.skewnorm), 0
    for seed in range(12):
        x = stats.skewnorm.rvs(4, size=50, random_state=seed)
        peak = stats.skewnorm.logpdf(x, *stats.skewnorm.fit(x)).sum()
        if peak > half_normal(x):
            assert ll.fit(model, x).loglik == pytest.approx(peak, abs=1e-4)
        else:
            refused += 1
            with pytest.raises(ll.NoMaximumError, match="a runs off to infinity"):
                ll.fit(model, x)
    assert 0 < refused < 12


@pytest.mark.parametrize("n", [15, 30])
def test_the_asymmetric_laplace_peaks_at_the_best_observation(n):
    model = ll.Model.from_scipy(stats.laplace_asymmetric)
    study = ll.study(model, {"kappa": 1.5, "loc": 1, "scale": 1}, n, 45, seed=n)
    for x, found in zip(study.samples, study.estimates["loc"], strict=True):
        above, below = (np.maximum(s * (x - x[:, None]), 0).mean(axis=1) for s in (1, -1))
        best = x[(np.sqrt(above) + np.sqrt(below)).argmin()]
        assert found == pytest.approx(best if x.min() < best < x.max() else np.nan, nan_ok=True)


@pytest.mark.parametrize("n", [2, 7, 30, 501])
@pytest.mark.parametrize("origin, unit", [(0, 1), (1e6, 0.1), (0, 1e-9)])
def test_the_laplace_peaks_at_the_median_with_or_without_ties(n, origin, unit):
    model = ll.Model.from_formula("-log(2*s) - abs(x-m)/s", REAL, {"m": REAL, "s": POSITIVE})
    study = ll.study(model, {"m": origin, "s": unit}, n, 50, seed=n)
    medians = np.median(study.samples, axis=1)
    assert study.estimates["m"] == pytest.approx(medians, rel=0, abs=1e-7 * unit)
    tied = origin + unit * np.r_[-9, np.random.default_rng(n).integers(5, size=n - 1)]
    assert ll.fit(model, tied).estimate["m"] == pytest.approx(np.median(tied), 0, 1e-7 * unit)


def test_a_study_takes_no_wall_for_a_peak():
    # The generalised Pareto's likelihood is unbounded below c = −1, and has no peak at −1.
    study = ll.study(ll.Model.from_scipy(stats.genpareto), {"c": -0.2, "scale": 2}, 20, 150, seed=1)
    assert np.nanmin(study.estimates["c"]) > -0.99


def skew_normal_profile(x, **held):
    """By a direct search, from the peak's side of the valley and from the half normal's."""

    def cost(p):
        values = {"a": np.exp(p[0]), "loc": p[1], "scale": np.exp(p[2])} | held
        return -stats.skewnorm.logpdf(x, **values).sum()

    starts = [[1.5, x.min() + 0.2, 0], [12, x.min() - 1e-3, 0], [5, x.min() - 0.01, 0]]
    return -min(optimize.minimize(cost, s, method="Nelder-Mead", tol=1e-9).fun for s in starts)


@pytest.mark.parametrize("seed", [0, 10])
def test_an_interval_takes_in_a_limit_that_the_test_accepts(seed):
    x = stats.skewnorm.rvs(4, size=60, random_state=seed)
    fit = ll.fit(ll.Model.from_scipy(stats.skewnorm), x)
    cut = fit.loglik - stats.chi2.ppf(0.95, 1) / 2
    assert half_normal(x) > cut
    shape, scale = fit.interval("a"), fit.interval("scale")
    assert shape.high == inf
    for name, interval in [("a", shape), ("scale", scale)]:
        for end in filter(np.isfinite, np.ravel(interval.pieces)):
            assert skew_normal_profile(x, **{name: end}) == pytest.approx(cut, abs=1e-3)
    for a in np.geomspace(2, 2000, 7):
        inside = any(low < a < high for low, high in shape.pieces)
        assert inside == (skew_normal_profile(x, a=a) > cut)


def test_censoring_hides_no_higher_kink():
    pieces = "where(x < m, (m - x)/a, a*(x - m))/s"
    typed = ll.Model.from_formula(
        f"-log(s*(a + 1/a)) - {pieces}", REAL, {"a": POSITIVE, "m": REAL, "s": POSITIVE}
    )
    x = stats.laplace_asymmetric(0.7).rvs(40, random_state=np.random.default_rng(17))
    limit = np.quantile(x, 0.8)
    own, wrapped = (
        ll.fit(model, np.minimum(x, limit), censored=x > limit)
        for model in (typed, ll.Model.from_scipy(stats.laplace_asymmetric))
    )
    assert own.loglik == pytest.approx(wrapped.loglik, abs=1e-5)


def test_a_long_sample_is_tried_for_a_cliff_too():
    x = stats.halfnorm.rvs(size=3000, random_state=0)
    with pytest.raises(ll.NoMaximumError, match="stops abruptly at the smallest"):
        ll.fit(ll.Model.from_scipy(stats.skewnorm), x)


def test_a_peak_reached_from_a_start_says_that_a_limit_is_higher():
    samples = (stats.skewnorm.rvs(4, size=50, random_state=seed) for seed in range(40))
    x, start = next(
        (x, peak)
        for x in samples
        if (peak := stats.skewnorm.fit(x))[0] < 10
        and stats.skewnorm.logpdf(x, *peak).sum() < half_normal(x) - 0.2
    )
    model = ll.Model.from_scipy(stats.skewnorm)
    fit = ll.fit(model, x, start=model.named(start))
    assert "rises higher elsewhere without ever peaking; this is a local" in repr(fit)
    assert "fits better than the estimate" in fit.test(a=1e5).note


def test_an_interval_holds_every_piece_among_the_kinks():
    model = ll.Model.from_formula("log(2*where(x<c, x/c, (1-x)/(1-c)))", (0, 1), {"c": "[0, 1]"})
    for seed in range(15):
        x = np.random.default_rng(seed).triangular(0, 0.2, 1, 15)
        fit, modes = ll.fit(model, x), np.r_[x, np.linspace(0, 1, 101)]
        deviance = 2 * (fit.loglik - stats.triang.logpdf(x, modes[:, None]).sum(axis=1))
        low, high = np.transpose(fit.interval("c").pieces)[..., None]
        inside = ((low <= modes) & (modes <= high)).any(axis=0)
        assert (inside == (deviance < stats.chi2.ppf(0.95, 1))).all()


def test_an_interval_that_is_the_whole_line_is_not_counted_as_missing():
    ranges, t = dict.fromkeys("bc", REAL), np.linspace(-1, 1, 10)
    model = ll.Regression(ll.Normal(variance=1), {"t": t}, {"mean": "b*(t - c)"}, ranges)
    study = ll.study(model, {"b": 0.1, "c": 0}, reps=20, seed=0)
    ends = study.intervals("c")
    assert np.isinf(ends).all(axis=1).any()
    assert study.coverage("c").missing == np.isnan(ends).any(axis=1).sum()


def test_an_interval_takes_in_the_limits_at_both_ends_of_the_data():
    pieces = "log(sqrt(2/pi)/(a+b)) - (x-m)^2/(2*where(x<m, a, b)^2)"
    model = ll.Model.from_formula(pieces, REAL, {"m": REAL, "a": POSITIVE, "b": POSITIVE})
    x = np.array([-0.1, 1, 1.3, 1.3, 1.7, 1.9, 1.9, 1.9, 2.6, 2.7, 3.2, 3.6])
    fit = ll.fit(model, x)
    ends = np.ravel(fit.interval("m").pieces)
    assert len(ends) == 4 and ends[0] < x.min() and x.max() < ends[-1]
    roots = sum(np.cbrt((np.maximum(s * (x - ends[:, None]), 0) ** 2).sum(axis=1)) for s in (1, -1))
    profile = len(x) * (log(2 * len(x) / np.pi) / 2 - 0.5 - 1.5 * log(roots))
    assert 2 * (fit.loglik - profile) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-3)
