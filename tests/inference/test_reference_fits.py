"""Fits against values solved to 60 digits."""

import json
from pathlib import Path

import numpy as np
import pytest
from families import typed

import likelihood_lab as ll

CASES = json.loads((Path(__file__).parents[1] / "reference" / "fits.json").read_text())


def as_function(model):
    free = type(model)(trials=model.trials) if isinstance(model, ll.Binomial) else type(model)()
    ranges = {name: str(free.ranges[name]) for name in free.parameters}
    limits = free.support.given(free.known)
    support = (0, "upper") if isinstance(model, ll.Uniform) else (limits.low, limits.high)
    known = {name: value for name, value in model.known.items() if name in ranges}
    return ll.Model.from_function(
        lambda x, *theta: free.density.log(x, theta), support, ranges, model.discrete, known
    )


@pytest.mark.parametrize(
    "form", [lambda m: m, typed, as_function], ids=["built-in", "typed", "function"]
)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_case(case, form):
    model = form(getattr(ll, case["model"])(**case["known"]))
    if "error" in case:
        with pytest.raises(getattr(ll, case["error"])):
            ll.fit(model, case["data"])
        return
    fit = ll.fit(model, case["data"], censored=case.get("censored"))
    assert fit.status == case["status"]
    assert fit.loglik == pytest.approx(case["loglik"], rel=1e-6, abs=1e-6)
    estimate = fit.estimate
    if case["model"] == "NormalMixture" and estimate["mean1"] > estimate["mean2"]:
        # A typed mixture does not order its components.
        (estimate, _), *_ = fit.other_maxima
        fit = ll.fit(model, case["data"], start=estimate)
    for name, value in case["estimate"].items():
        interval = case.get("interval", {}).get(name)
        if case["status"] == "boundary":
            assert estimate[name] == pytest.approx(value, abs=1e-9)
            assert np.isnan(fit.se()[name])
            assert fit.interval(name) == pytest.approx(interval, rel=1e-6)
            continue
        se = case["se"][name]
        assert estimate[name] == pytest.approx(value, abs=1e-5 * se, rel=0)
        assert fit.se()[name] == pytest.approx(se, rel=1e-4 if form is as_function else 1e-5, abs=0)
        if interval:
            assert fit.interval(name) == pytest.approx(interval, abs=1e-4 * se, rel=0)
