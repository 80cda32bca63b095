import numpy as np
import pytest

import likelihood_lab as ll
from likelihood_lab.plots.bins import bar_heights, bin_edges
from likelihood_lab.plots.peak import peak_range


def test_a_profile_is_wider_than_a_slice_and_each_falls_by_the_drop():
    x = np.random.default_rng(1).normal(5, 2, 30)
    fit, sides = ll.fit(ll.Normal(), x), np.array([-1, 1])
    profiled = x.std() * np.sqrt(np.expm1(2 * 6 / 30))
    assert peak_range(fit, "mean", 6) == pytest.approx(x.mean() + sides * profiled)
    held = sides * (np.array(peak_range(fit, "mean", 6, profiled=False)) - x.mean())
    exact = x.std() * np.sqrt(2 * 6 / 30)
    assert (exact <= held).all() and (held <= exact * 2**0.125).all()  # the search's step


@pytest.mark.parametrize("profiled", [True, False])
@pytest.mark.parametrize(
    ("model", "data"),
    [
        (ll.Binomial(trials=5), [0]),
        (ll.Binomial(trials=5), [5, 5]),
        (ll.Uniform(), [1, 3e-3, 2]),
        (ll.Exponential(), [4e9]),
        (ll.Cauchy(scale=1), [-20, 20.1]),
        (ll.Gamma(), [1, 2]),
    ],
)
def test_the_range_is_allowed_and_holds_every_high_peak(model, data, profiled):
    fit = ll.fit(model, data)
    for name in model.parameters:
        low, high = peak_range(fit, name, profiled=profiled)
        assert low < high and model.ranges[name].contains(np.array([low, high])).all()
        peaks = [fit.estimate, *(at for at, _ in fit.other_maxima)]
        assert all(low <= at[name] <= high for at in peaks)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("top", [0, 1, 7, 333])
def test_bars_hold_every_observation(top, whole):
    values = np.arange(top + 1.0).repeat(6)
    edges = bin_edges(values, 0, top, 20, whole)
    assert bar_heights(values, edges) @ np.diff(edges) == pytest.approx(1)
    assert edges % 1 == pytest.approx(0.5)


def test_values_off_the_bars_count_in_the_total():
    heights = bar_heights([0.5, 9, np.nan], np.array([0, 2]), np.array([1, 2, 1]))
    assert heights == pytest.approx([1 / 8])
