"""The explorers that simulate an experiment work for a student's own model, in any units."""

import numpy as np
import pytest
from scipy import stats

import likelihood_lab as ll
from likelihood_lab.plots.bins import bin_edges

POSITIVE, REAL = (0, np.inf), (-np.inf, np.inf)
RAYLEIGH = ll.Model.from_formula(
    "log(x) - 2*log(sigma) - x**2/(2*sigma**2)", support=POSITIVE, parameters={"sigma": POSITIVE}
)
LOGISTIC = ll.Model.from_function(
    lambda x, centre: stats.logistic.logpdf(x, centre), support=REAL, parameters={"centre": REAL}
)
N = 30
# A model, its true values, and the information in one observation about the first of them.
CASES = {
    "formula in tiny units": (RAYLEIGH, {"sigma": 2e-9}, 1e18),
    "function": (LOGISTIC, {"centre": 5}, 1 / 3),
    "discrete": (ll.Poisson(), {"mean": 3}, 1 / 3),
    "two parameters in huge units": (ll.Normal(), {"mean": 1e10, "variance": 1e18}, 1e-18),
}
# A number on show, and roughly what theory says it is when Iₙ = i.
EXPECTED = {
    "score_fan": ("variance of the slope", lambda i: pytest.approx(i, rel=0.1, abs=0)),
    "curvature": ("sd of estimates", lambda i: pytest.approx(i**-0.5, rel=0.1, abs=0)),
    "normal_limit": ("sd", lambda i: pytest.approx(1, rel=0.1)),
    "parabola": ("one unit of h", lambda i: pytest.approx(i**-0.5, rel=1e-4, abs=0)),
    "hundred_intervals": ("cover", lambda i: pytest.approx(95, abs=7)),
    "power": ("rejected", lambda i: pytest.approx(0.05, abs=0.02)),
    "against_the_bound": ("MLE: variance, MSE", lambda i: pytest.approx((1, 1), rel=0.1)),
    "estimator_and_score": ("MLE: cov, cor²", lambda i: pytest.approx((1, 1), rel=0.1)),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", EXPECTED)
def test_any_model(name, case):
    (model, truth, information), (label, expected) = CASES[case], EXPECTED[name]
    explorer = getattr(ll.explore, name)(model, truth, n=N)
    assert explorer.problem is None
    assert explorer.readout[label] == expected(N * information)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_moving_support_is_refused(name):
    with pytest.raises(ll.NotRegularError, match="support moves"):
        getattr(ll.explore, name)(ll.Uniform(), {"upper": 1})


@pytest.mark.parametrize("n", [7, 40, 130])
def test_an_evenly_filled_lattice_has_a_flat_histogram(n):
    lattice = np.arange(-n, 2 * n) / n
    edges = bin_edges(lattice.repeat(5), 0.013, 0.99, bins=50)
    assert edges[0] <= 0.013 and edges[-1] >= 0.99
    assert np.histogram(lattice, edges)[0] / np.diff(edges) == pytest.approx(n)


@pytest.mark.parametrize("n", [5, 30, 300])
def test_a_statistic_of_counts_has_a_histogram_with_no_comb(n):
    counts = stats.binom.ppf(np.arange(0.5, 20_000) / 20_000, n, 0.4)
    roots = 2 * np.sqrt(n) * (np.arcsin(np.sqrt(counts / n)) - np.arcsin(np.sqrt(0.4)))
    edges = bin_edges(np.append(roots, np.nan), -8, 8, bins=64)
    heights = np.histogram(roots, edges)[0] / (len(roots) * np.diff(edges))
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert heights == pytest.approx(stats.norm.pdf((edges[1:] + edges[:-1]) / 2), abs=0.06)


@pytest.mark.parametrize("values", [np.linspace(0, 1, 500), np.ones(9), np.full(9, np.nan)])
def test_other_statistics_get_equal_bins(values):
    assert bin_edges(values, 0, 2, bins=4) == pytest.approx([0, 0.5, 1, 1.5, 2])


@pytest.mark.parametrize("n", [0, -1, 2.5])
@pytest.mark.parametrize("name", ["curvature", "hundred_intervals", "exact_coverage", "power"])
def test_a_size_that_would_set_the_axes_is_checked(name, n):
    with pytest.raises(ll.ModelError, match="n must be a whole number"):
        getattr(ll.explore, name)(n=n)
