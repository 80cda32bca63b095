"""A kernel loads a large library only for work that needs it. That is most of its memory, and most
of the wait for its first picture."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
LARGE = {"sympy", "pandas", "scipy.special", "scipy.linalg", "scipy.stats", "matplotlib.pyplot"}

EVERY_FAMILY = """
for model, truth in [
    (ll.Bernoulli(), {"p": 0.4}),
    (ll.Beta(), {"a": 2, "b": 3}),
    (ll.Binomial(trials=5), {"p": 0.4}),
    (ll.Cauchy(scale=1), {"location": 0}),
    (ll.Exponential(), {"rate": 2}),
    (ll.Gamma(), {"shape": 2, "rate": 3}),
    (ll.Geometric(), {"p": 0.4}),
    (ll.NegativeBinomial(), {"size": 2, "p": 0.2}),
    (ll.Normal(mean=0), {"variance": 2}),
    (ll.NormalMixture(), dict(weight=0.5, mean1=0, variance1=1, mean2=6, variance2=1)),
    (ll.Poisson(), {"mean": 2}),
    (ll.Uniform(), {"upper": 2}),
    (ll.Weibull(), {"shape": 2, "scale": 3}),
]:
    ll.fit(model, model.sample(60, truth, seed=1))._repr_html_()
    model.cdf(1, truth)
    if model.regular:
        model.information(truth)
"""


def large_libraries(code):
    script = f"import sys, likelihood_lab as ll\n{code}\nprint('\\n', *sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert not done.returncode, done.stderr
    return LARGE & set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "explorer", ["successes_and_failures()", "likelihood(ll.Normal(), [1, 2, 4])", "score_fan()"]
)
def test_a_first_explorer_loads_none(explorer):
    assert not large_libraries(f"ll.explore.{explorer}._repr_mimebundle_()")


def test_the_built_in_families_need_no_sympy():
    assert large_libraries(EVERY_FAMILY) == {"scipy.special"}


@pytest.mark.parametrize(
    ("lecture", "allowed"),
    [
        ("01_likelihood", {"scipy.special"}),
        ("07_cramer_rao", {"scipy.special", "sympy"}),
        ("12_regression_and_censoring", {"scipy.special", "sympy"}),
        ("16_several_restrictions", {"scipy.special", "sympy"}),
        ("17_conditional_models", {"scipy.special", "sympy"}),
        ("18_em", {"scipy.special", "scipy.linalg", "scipy.stats"}),
        ("project", {"sympy"}),
    ],
)
def test_a_lecture_without_tables_loads_no_pandas(lecture, allowed):
    cells = nbformat.read(NOTEBOOKS / f"{lecture}.ipynb", 4).cells
    assert large_libraries("\n".join(c.source for c in cells if c.cell_type == "code")) <= allowed


def test_the_workbench_needs_no_pandas_for_a_built_in_data_set():
    code = """
bench = ll.explore.workbench()
for name, value in [
    ("data", "leukaemia_remission"),
    ("family", "Weibull"),
    ("censored", ("relapsed", 0)),
    ("regression", "linear in some columns"),
    ("covariates", ("treatment",)),
]:
    bench.controls[name].value = value
assert "treatment_control" in bench.fit.estimate
"""
    assert "pandas" not in large_libraries(code)


def test_complete_separation_is_shown_without_a_linear_program():
    code = """
import pytest
for family in (ll.Bernoulli(), ll.Binomial(trials=1)):
    with pytest.raises(ll.NoMaximumError, match="separation"):
        ll.fit(ll.Regression(family, {"dose": [1, 2, 3, 5, 8]}), [1, 1, 1, 0, 0])
"""
    assert "scipy.linalg" not in large_libraries(code)


def test_checking_an_exercise_loads_none():
    assert not large_libraries("ll.exercises.check('14_rayleigh', lambda x, sigma: ...)")


@pytest.mark.parametrize("before", ["", "gc.disable()", "gc.freeze()"])
def test_an_import_leaves_the_garbage_collector_as_it_was(before):
    large_libraries(f"""
import gc, weakref
{before}
def state():
    return gc.isenabled(), gc.get_freeze_count() > 1000
class Loop:
    def __init__(self):
        self.itself = self
was, garbage = state(), weakref.ref(Loop())
ll.plots, hasattr(ll, "nothing")
assert state() == was
gc.collect()
assert garbage() is None
""")


def test_several_threads_can_use_the_package_first():
    code = """
import likelihood_lab as ll
from concurrent.futures import ThreadPoolExecutor
names = ["fit", "Model", "Regression", "Cauchy"]
with ThreadPoolExecutor(4) as pool:
    print(*(each.__name__ for each in pool.map(ll.__getattr__, names)))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "fit Model Regression Cauchy\n", done.stderr
