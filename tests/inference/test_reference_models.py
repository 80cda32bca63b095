"""Models with covariates, censoring, truncation or dependence, against R; and NIST's problems."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy import inf
from scipy import stats

import likelihood_lab as ll

R, P = (-inf, inf), (0, inf)
MODELS, NIST = (
    json.loads((Path(__file__).parents[1] / "reference" / name).read_text("utf-8"))
    for name in ("models.json", "nist.json")
)


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # pandas' `where` with inf.
@pytest.mark.parametrize("case", MODELS, ids=lambda case: case["name"])
def test_a_fit_made_in_r(case):
    scope = {"ll": ll, "np": np, "stats": stats, "inf": inf, "R": R, "P": P}
    fit = eval(case["call"], scope | {"d": pd.DataFrame(case["data"])})
    errors = case.get("se", {})
    assert list(fit.estimate) == list(case["estimate"])
    assert fit.loglik == pytest.approx(case["loglik"], abs=1e-5)
    for name, value in case["estimate"].items():
        close = 1e-3 * errors[name] if name in errors else 1e-4 * abs(value)
        assert fit.estimate[name] == pytest.approx(value, abs=close, rel=0)
    found = fit.se(case.get("information", "observed"))
    assert {name: found[name] for name in errors} == pytest.approx(errors, rel=1e-3)


@pytest.mark.parametrize("start", [0, 1], ids=["far", "near"])
@pytest.mark.parametrize("case", NIST, ids=lambda case: case["name"])
def test_a_certified_curve(case, start):
    table, names = pd.DataFrame(case["data"]), list(case["estimate"])
    model = ll.Regression(ll.Normal(), table, {"mean": case["mean"]}, dict.fromkeys(names, R))
    fit = ll.fit(model, table.y, start=case["starts"][start])
    assert {name: fit.estimate[name] for name in names} == pytest.approx(
        case["estimate"], rel=1e-4, abs=0
    )
    errors, correction = fit.se("expected"), np.sqrt(len(table) / (len(table) - len(names)))
    assert {name: errors[name] * correction for name in names} == pytest.approx(
        case["sd"], rel=1e-3, abs=0
    )


@pytest.mark.parametrize("name, start", [("Bennett5", 1), ("MGH17", 0)])
def test_creeping_up_a_curved_valley_is_not_taken_for_its_top(name, start):
    [case] = [case for case in NIST if case["name"] == name]
    table, rng = pd.DataFrame(case["data"]), np.random.default_rng(0)
    ranges = dict.fromkeys(case["estimate"], R)
    model = ll.Regression(ll.Normal(), table, {"mean": case["mean"]}, ranges)
    top, heights = ll.fit(model, table.y, start=case["estimate"]).loglik, []
    for _ in range(6):
        near = {key: value * rng.normal(1, 1e-3) for key, value in case["starts"][start].items()}
        with suppress(ll.NoMaximumError):
            heights.append(ll.fit(model, table.y, start=near).loglik)
    assert len(heights) >= 3
    assert heights == pytest.approx([top] * len(heights), abs=1e-5)
