"""The programs that ship with the built-in families are the ones that their formulas give."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import sympy

import likelihood_lab as ll
from likelihood_lab.models.densities.ready import FOLDER
from likelihood_lab.numerics.program import Program

TOOL = runpy.run_path(Path(__file__).parents[2] / "tools" / "derive_programs.py")
STALE = "Run `make programs`, and commit what it writes."


def tried_out(entry):
    """In place of a program, what it gives at points that lie inside every range."""
    if "lines" not in entry:
        return {name: value for name, value in entry.items() if name != "sympy"}
    inputs = np.random.default_rng(0).uniform(0.1, 0.9, (entry["inputs"], 5))
    with np.errstate(all="ignore"):
        return [f"{np.nansum(output):.9g}" for output in Program(**entry)(*inputs)]


@pytest.mark.parametrize("family", TOOL["FAMILIES"], ids=lambda family: family.__name__)
def test_each_file_is_what_the_formulas_give_today(family):
    stored = (FOLDER / f"{family.__name__}.json").read_text()
    fresh = TOOL["as_text"](TOOL["derived"](family))
    if json.loads(stored)["sympy"] == sympy.__version__:
        assert stored == fresh, STALE
    # Another version of SymPy may take the steps in another order.
    assert json.loads(stored, object_hook=tried_out) == json.loads(fresh, object_hook=tried_out)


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
