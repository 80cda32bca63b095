import numpy as np
import pytest
from scipy import special, stats
from sweeping import sweep

import likelihood_lab as ll

LABELS = {"wald": "Wald", "score": "score", "likelihood": "likelihood ratio"}


def exponential_statistic(method, ratio, n):
    """The statistic when the sample mean is `ratio` times the null value."""
    return (
        n
        * {
            "wald": (1 - 1 / ratio) ** 2,
            "score": (ratio - 1) ** 2,
            "likelihood": 2 * (ratio - 1 - np.log(ratio)),
        }[method]
    )


def test_three_tests():
    def check(explorer, values):
        for method, label in LABELS.items():
            statistic = exponential_statistic(method, 64.125 / values["null"], 24)
            p_value = stats.chi2.sf(statistic, 1)
            assert explorer.readout[f"{label}: χ², P"] == pytest.approx((statistic, p_value))

    sweep(ll.explore.three_tests(), check)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_three_tests_profile_the_other_parameter_in_any_units(unit):
    x = unit * np.array([9.0, 10, 11, 14, 8, 12])

    def check(explorer, values):
        ratio = 6 * np.log(np.mean((x - values["null"]) ** 2) / x.var())
        assert explorer.readout["likelihood ratio: χ², P"][0] == pytest.approx(ratio)

    sweep(ll.explore.three_tests(ll.Normal(), x, "mean"), check)


def test_three_tests_refuse_an_estimate_on_the_boundary():
    with pytest.raises(ll.NotRegularError, match="boundary"):
        ll.explore.three_tests(ll.Binomial(trials=20), [0])


def test_hundred_intervals():
    def check(explorer, values):
        n = values["n"]
        ratio = explorer.experiment.study(n, 100, explorer.seed, 64).samples.mean(axis=1) / 64
        miss = exponential_statistic(values["method"], ratio, n) > stats.chi2.ppf(
            values["level"], 1
        )
        low, high = np.sum(miss & (ratio < 1)), np.sum(miss & (ratio > 1))
        assert explorer.readout == {"cover": 100 - miss.sum(), "too low": low, "too high": high}

    sweep(ll.explore.hundred_intervals(), check)


def test_exact_coverage():
    def check(explorer, values):
        n, p = values["n"], values["truth"]
        share, cut = np.arange(n + 1) / n, stats.chi2.ppf(0.95, 1)
        covers = {
            "wald": n * (share - p) ** 2 <= cut * share * (1 - share),
            "score": n * (share - p) ** 2 <= cut * p * (1 - p),
            "likelihood": 2 * n * (special.rel_entr(share, p) + special.rel_entr(1 - share, 1 - p))
            <= cut,
        }[values["method"]]
        exact = stats.binom.pmf(np.flatnonzero(covers), n, p).sum()
        assert explorer.readout["coverage here"] == pytest.approx(exact)

    sweep(ll.explore.exact_coverage(), check)


def test_exact_coverage_of_a_typed_count_model():
    typed = ll.Model.from_formula(
        "x*log(m) - m - loggamma(x + 1)",
        support=(0, np.inf),
        parameters={"m": (0, np.inf)},
        discrete=True,
    )
    totals = np.arange(100)
    exact = stats.poisson.pmf(totals, 10)[(totals - 10) ** 2 <= 3.8415 * totals].sum()
    explorer = ll.explore.exact_coverage(typed, {"m": 2}, n=5)
    assert explorer.readout["coverage here"] == pytest.approx(exact)


def test_power():
    def check(explorer, values):
        n, truth = values["n"], values["truth"]
        ratio = stats.gamma.ppf(np.arange(0.5, 2000) / 2000, n, scale=truth / 100 / n)
        exact = np.mean(exponential_statistic(values["method"], ratio, n) > stats.chi2.ppf(0.95, 1))
        shift = np.sqrt(n) * (truth / 100 - 1)
        limit = stats.ncx2.sf(stats.chi2.ppf(0.95, 1), 1, shift**2)
        error = 4 * np.sqrt(exact * (1 - exact) / 4000) + 0.001
        assert explorer.readout["rejected"] == pytest.approx(exact, abs=error)
        assert explorer.readout["normal approximation"] == pytest.approx(limit)

    sweep(ll.explore.power(), check)
