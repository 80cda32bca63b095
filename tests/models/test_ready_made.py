"""The programs that ship with the built-in families are the ones that their formulas give."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import sympy
from families import FAMILIES

import likelihood_lab as ll
from likelihood_lab.models.batch import Batch
from likelihood_lab.models.densities.ready import FOLDER, ReadyMade

TOOL = runpy.run_path(Path(__file__).parents[2] / "tools" / "derive_programs.py")
STALE = "Run `make programs`, and commit what it writes."


every_family = pytest.mark.parametrize("kind", TOOL["FAMILIES"], ids=lambda kind: kind.__name__)


@every_family
def test_each_file_is_what_the_formulas_give_today(kind):
    stored = (FOLDER / f"{kind.__name__}.json").read_text()
    assert kind.__new__(kind).ready.densities, STALE
    if json.loads(stored)["sympy"] == sympy.__version__:  # Another may choose other steps.
        assert stored == TOOL["as_text"](TOOL["derived"](kind)), STALE


def results(model, x, values):
    """All that a model gets from its programs, however they order and group the terms."""
    density, batch, rows = model.density, Batch(x), np.arange(len(x))
    theta = np.array([np.full(len(x), values[name], float) for name in model.parameters])
    each, total, constant = list(theta[:, :, None]), density.total(batch), density.constant(batch)
    value, *slopes = density.derivatives(x, each, {}, None)
    summed, *summed_slopes = total(theta, rows, True)
    return [
        density.log(x, each),
        np.broadcast_to(density.varying(x, each, {}), x.shape).sum(axis=1) + constant,
        np.broadcast_to(value, x.shape).sum(axis=1) + constant,
        total(theta, rows, False)[0] + constant,
        summed + constant,
        *slopes,
        *summed_slopes,
        model.information_at(model.parameters, values),
        model.tails(x, values),
        model.mean_of(values),
    ]


@every_family
def test_any_version_of_sympy_derives_the_same_numbers(kind):
    example, _, ordinary, _ = FAMILIES[kind.__name__]
    values = example.known | example.named(ordinary)
    x = example.sample(12, example.named(ordinary), seed=1).reshape(2, 6).astype(float)
    for unknown in example.ready.densities:
        if example.known.keys() & unknown:  # The number of trials, which has no derivatives.
            continue
        known = {name: value for name, value in values.items() if name not in unknown}
        stored, fresh = kind(**known), kind(**known)
        fresh.ready = ReadyMade()
        assert stored.density.programs is not fresh.density.programs
        assert stored.kinked == fresh.kinked, STALE
        for old, new in zip(results(stored, x, values), results(fresh, x, values), strict=True):
            old, new = np.broadcast_arrays(np.array(old, float), np.array(new, float))
            np.testing.assert_allclose(old, new, rtol=1e-10, atol=1e-12, err_msg=STALE)


def test_no_file_is_left_over():
    families = {family.__name__ for family in TOOL["FAMILIES"]}
    assert {file.stem for file in FOLDER.iterdir()} == families, STALE


def test_an_edited_formula_is_derived_afresh(monkeypatch):
    assert ll.Exponential().ready.densities
    monkeypatch.setattr(ll.Exponential, "formula", "log(2*rate) - 2*rate*x")
    assert ll.Exponential().log_density(3, rate=1) == pytest.approx(np.log(2) - 6)


def test_an_edited_tail_is_derived_afresh(monkeypatch):
    monkeypatch.setattr(ll.Exponential, "log_survival", "-2*rate*x")
    assert ll.Exponential().cdf(3, rate=1) == pytest.approx(1 - np.exp(-6))


def test_a_subclass_of_the_same_name_keeps_what_it_overrides():
    class Cauchy(ll.Cauchy):
        def information_of(self, names):
            return sympy.Matrix([[7]])

    assert Cauchy(scale=1).information(location=0) == 7
