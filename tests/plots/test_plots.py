"""Static plots: every kind of fit draws, and what is drawn is right."""

from math import inf

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import likelihood_lab as ll
from likelihood_lab.inference.goodness import kaplan_meier, quantile_pairs

load = ll.datasets.load
HOURS = load("air_conditioning")["hours"].to_numpy()
SAXONY, FLIGHTS, GEYSER = load("saxony_families"), load("challenger"), load("old_faithful")
TREATED = load("leukaemia_remission").query("treatment == '6-MP'")
AWKWARD = r"cost $\nope{ in $"


def regression(covariates):
    return ll.fit(ll.Regression(ll.Binomial(trials=6), covariates), FLIGHTS["damaged"])


def typed(formula, support, **parameters):
    return ll.Model.from_formula(formula, support, parameters)


FITS = {
    "continuous": lambda: ll.fit(ll.Gamma(), HOURS),
    "tiny units": lambda: ll.fit(ll.Gamma(), HOURS * 1e-12),
    "one value": lambda: ll.fit(ll.Exponential(), [3.0]),
    "heavy tails": lambda: ll.fit(ll.Cauchy(), stats.cauchy.rvs(size=300, random_state=1)),
    "two maxima": lambda: ll.fit(ll.Cauchy(scale=1), [-9, 9]),
    "discrete": lambda: ll.fit(ll.Poisson(), load("horse_kicks")["deaths"]),
    "wide counts": lambda: ll.fit(ll.Geometric(), HOURS),
    "one count": lambda: ll.fit(ll.Binomial(trials=20), 7),
    "table": lambda: ll.fit(ll.Binomial(trials=12), SAXONY["boys"], counts=SAXONY["families"]),
    "censored": lambda: ll.fit(ll.Weibull(), TREATED["weeks"], censored=TREATED["relapsed"] == 0),
    "censored counts": lambda: ll.fit(ll.Poisson(), [1, 2, 2, 4, 3], censored=[0, 0, 1, 0, 1]),
    "boundary": lambda: ll.fit(ll.Poisson(), [0, 0, 0]),
    "uniform": lambda: ll.fit(ll.Uniform(), HOURS),
    "mixture": lambda: ll.fit(ll.NormalMixture(), GEYSER["waiting_minutes"]),
    "multinomial": lambda: ll.fit(ll.Multinomial(categories=3), [12, 0, 30]),
    "bivariate": lambda: ll.fit(ll.MultivariateNormal(dimension=2), GEYSER),
    "one dimension": lambda: ll.fit(ll.MultivariateNormal(dimension=1), HOURS),
    "regression": lambda: regression(pd.DataFrame({AWKWARD: FLIGHTS["temperature_f"]})),
    "two covariates": lambda: regression(np.c_[FLIGHTS["temperature_f"], np.arange(23)]),
    "kink": lambda: ll.fit(
        typed("-abs(x-m)/b - log(2*b)", (-inf, inf), m=(-inf, inf), b=(0, inf)), HOURS
    ),
    "function": lambda: ll.fit(
        ll.Model.from_function(
            lambda x, s: stats.rayleigh.logpdf(x, 0, s), (0, inf), {"s": (0, inf)}
        ),
        HOURS,
    ),
}


def plain_axes():
    return Figure().add_subplot()


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata().T


@pytest.mark.parametrize("kind", FITS)
def test_every_kind_of_fit_fills_every_panel(kind):
    fit = FITS[kind]()
    figure = fit.plot()
    figure.canvas.draw()
    assert len(figure.axes) == len(fit.estimate) + 2 - (kind == "multinomial")
    assert all(ax.lines and not ax.texts for ax in figure.axes)
    for ax in figure.axes[-len(fit.estimate) :]:
        assert np.nanmax(ax.lines[0].get_ydata()) == pytest.approx(0, abs=1e-5)


def test_given_axes_are_filled_and_returned():
    fit, ax, several = FITS["continuous"](), plain_axes(), Figure().subplots(1, 3)
    assert fit.plot(ax=ax) is ax and len(ax.figure.axes) == 1
    x, y = drawn(ax, "fitted model")
    shape, rate = fit.estimate.values()
    assert y == pytest.approx(stats.gamma.pdf(x, shape, scale=1 / rate))
    heights, edges, _ = ax.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert fit.plot(ax=several) is several and all(each.lines for each in several)


def test_a_frequency_table_is_drawn_as_its_individuals():
    fit = FITS["table"]()
    ax = fit.plot(plain_axes())
    assert [bar.get_height() for bar in ax.patches] == SAXONY["families"].tolist()
    x, y = drawn(ax, "fitted model")
    assert y == pytest.approx(6115 * stats.binom.pmf(x, 12, fit.estimate["p"]))
    listed = ll.fit(fit.model, np.repeat(SAXONY["boys"], SAXONY["families"]))
    assert np.array_equal(quantile_pairs(fit), quantile_pairs(listed))


def test_censored_data_are_drawn_as_survival_curves():
    weeks, lost = TREATED["weeks"], TREATED["relapsed"] == 0
    times, surviving = kaplan_meier(weeks, lost)
    reference = stats.ecdf(stats.CensoredData.right_censored(weeks, lost)).sf
    assert surviving == pytest.approx(reference.evaluate(times))
    fit = FITS["censored"]()
    x, y = drawn(fit.plot(plain_axes()), "fitted model")
    shape, scale = fit.estimate.values()
    assert y == pytest.approx(stats.weibull_min.sf(x, shape, scale=scale), abs=1e-4)


def test_quantiles_match_scipy():
    expected, observed = quantile_pairs(ll.fit(ll.Exponential(), HOURS))
    levels = (np.arange(24) + 0.5) / 24
    assert expected == pytest.approx(stats.expon.ppf(levels, scale=HOURS.mean()), rel=1e-3)
    assert observed.tolist() == sorted(HOURS)
    assert quantile_pairs(FITS["bivariate"]())[1].mean() == pytest.approx(2)


@pytest.mark.parametrize("family", [ll.Poisson(), ll.Bernoulli(), ll.Binomial(trials=4)])
def test_a_right_regression_has_normal_residuals(family):
    model = ll.Regression(family, np.linspace(-1, 1, 1500))
    fit = ll.fit(model, model.sample(1500, seed=1, intercept=0.2, x1=1))
    assert stats.kstest(quantile_pairs(fit)[1], "norm").pvalue > 0.01


def test_a_density_without_its_constant_is_explained():
    fit = ll.fit(typed("-(x - m)^2/2", (-inf, inf), m=(-inf, inf)), [1, 2, 4])
    data, _, curve = fit.plot().axes
    assert "integrate" in data.texts[0].get_text() and not data.lines and curve.lines


def test_likelihood_of_a_likelihood_keeps_its_censoring():
    weeks = TREATED["weeks"]
    source = ll.Likelihood(ll.Exponential(), weeks, censored=TREATED["relapsed"] == 0)
    rate, height = drawn(ll.plots.likelihood(source, ax=plain_axes()), "log likelihood")
    assert height == pytest.approx(9 * np.log(rate * 359 / 9) - 359 * rate + 9, abs=1e-9)


def test_surface_contours_are_at_their_heights():
    fit = FITS["continuous"]()
    contours = ll.plots.surface(fit, ("rate", "shape"), ax=plain_axes()).collections[0]
    rate, shape = contours.get_paths()[-2].vertices.T
    assert fit.likelihood.log(shape=shape, rate=rate) - fit.loglik == pytest.approx(-1, abs=0.03)
    with pytest.raises(ll.ModelError, match="two names"):
        ll.plots.surface(FITS["discrete"]())
    assert ll.plots.surface(FITS["two covariates"](), ("x1", "x2")).collections


def test_a_study_is_drawn_beside_its_normal_limit():
    study = ll.study(ll.Poisson(), {"mean": 3}, 10, 500, 1, estimators={AWKWARD: np.median})
    ax = study.plot()
    ax.figure.canvas.draw()
    x, y = drawn(ax, "normal limit")
    assert y == pytest.approx(stats.norm.pdf(x, 3, 0.3**0.5))
    seen = np.unique(study.estimates["mean"].round(6))  # Each gets one bar.
    assert ax.patches[0].get_data().edges[1:-1] == pytest.approx((seen[1:] + seen[:-1]) / 2)
    assert len(ll.study(ll.Gamma(), {"shape": 2, "rate": 3}, 9, 200, 1).plot().axes) == 2


def test_no_normal_limit_where_information_does_not_give_it():
    uniform = ll.study(ll.Uniform(), {"upper": 1}, 10, 200, 1)
    wrong = ll.study(ll.Gamma(), {"shape": 2, "rate": 3}, 10, 200, 1, fit=ll.Exponential())
    assert [line.get_label() for line in uniform.plot().lines] == ["truth"]
    assert drawn(wrong.plot(), "closest value")[0] == pytest.approx(1.5)
