"""Several maxima, flat peaks, bad starts and the limits of floating point."""

import numpy as np
import pytest
from numpy import inf
from scipy import optimize, stats

import likelihood_lab as ll

Z = stats.norm.ppf(0.975)
R, P = (-inf, inf), (0, inf)
HOURS = ll.datasets.load("air_conditioning")["hours"]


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


def test_numbers_beyond_floating_point_are_refused():
    with pytest.raises(ll.DataError, match="Change the units"):
        ll.fit(ll.Normal(), [1e200, 2e200])
    fit = ll.fit(ll.Poisson(), [1e15, 1e15 + 1e7])
    assert fit.se()["mean"] == pytest.approx(np.sqrt(1e15 / 2)) and "rounding" in repr(fit)
    with pytest.raises(ll.DataError, match="rounding"):
        fit.interval()
    with pytest.raises(ll.DataError, match="rounding"):
        fit.derive("2*mean").interval()
