"""What is refused and why, and the kinds of data that are accepted."""

import numpy as np
import pandas as pd
import pytest
from numpy import inf

import likelihood_lab as ll

HOURS = ll.datasets.load("air_conditioning")["hours"]
FLIGHTS = ll.datasets.load("challenger")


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


def test_names_stay_text_in_the_table():
    covariates = FLIGHTS[["temperature_f"]].set_axis(["<b>t</b>"], axis=1)
    page = ll.fit(
        ll.Regression(ll.Binomial(trials=6), covariates), FLIGHTS["damaged"]
    )._repr_html_()
    assert "<b>t</b>" not in page and "&lt;b&gt;t" in page
