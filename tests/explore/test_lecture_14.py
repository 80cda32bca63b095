"""The workbench: its numbers, its errors, and the Python that it shows."""

import datetime
import gc
import io
from html import escape
from math import inf
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sweeping import sweep

import likelihood_lab as ll
from likelihood_lab.classroom.course import files_in
from likelihood_lab.plots.figures import Figure

HOURS = ll.datasets.load("air_conditioning")["hours"]
NEED_MORE = ("at or below a limit", "at or above a limit")
AWKWARD = '<img src=a> it\'s "$\\nope{$" \\ θ\n#2'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answer(bench, **answers):
    for name, value in answers.items():
        bench.controls[name].value = value
    return bench


def upload(bench, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    return answer(bench, upload=[file | {"last_modified": datetime.datetime(2020, 1, 1)}])


def page(bench):
    parts = (bench.as_read, bench.in_use, bench.tables, bench.derivation, bench.python)
    return "".join(part.value for part in parts) + escape(bench.sentence)


def assert_code_repeats(bench):
    assert bench.problem is None
    names = {}
    exec(bench.code, names)
    assert names["fit"].estimate == bench.fit.estimate
    assert repr(names["fit"]) == repr(bench.fit)


def test_workbench():
    references = {
        "Type a formula": lambda x, mu, sigma: stats.lognorm.logpdf(x, sigma, scale=np.exp(mu)),
        "Gamma": lambda x, shape, rate: stats.gamma.logpdf(x, shape, scale=1 / rate),
        "Poisson": lambda x, mean: stats.poisson.logpmf(x, mean),
    }

    def check(explorer, values):
        x = ll.datasets.load(values["data"])[values["column"]]
        theta = {name: values[f"value of {name}"] for name in explorer.fit.estimate}
        expected = references[values["family"]](x, **theta).sum()
        assert explorer.readout["log likelihood"] == pytest.approx(expected)

    def explained(values):
        return (
            values["censored"] in NEED_MORE
            or values["discrete"]
            or values["data"] == "newcomb_light"
        )

    tries = {"family": list(references), "data": ["nile_flow", "newcomb_light"]}
    sweep(
        ll.explore.workbench(),
        check,
        explained,
        tries | {"complete": [], "side": [], "regression": []},
    )


@pytest.mark.parametrize(
    "answers",
    [
        {},
        {"formula": "log(lambda) − lambda·x", "parameters": "lambda in (0, ∞)"},
        {
            "formula": "-|x - data|/θ - log(2*θ)",
            "parameters": "data, θ: (0, inf)",
            "support": "(-inf, inf)",
        },
        {
            "formula": "log(a) + a*log(m) - (a+1)*log(x)",
            "parameters": "a (0,inf) m (0,inf)",
            "support": "[m, inf)",
        },
        {"known": "sigma = 1.5"},
        {
            "data": "horse_kicks",
            "formula": "x*log(m) - m - log(x!)",
            "parameters": "m [0, inf)",
            "discrete": True,
        },
        {
            "family": "Binomial",
            "known": "trials=12",
            "data": "saxony_families",
            "counts": "families",
        },
        {"family": "Weibull", "data": "leukaemia_remission", "censored": ("relapsed", 0)},
    ],
)
def test_the_python_repeats_the_analysis(answers):
    bench = answer(ll.explore.workbench(), **answers)
    assert_code_repeats(bench)
    if "censored" in answers:
        assert "42 observations, 12 censored" in page(bench)
    if "counts" in answers:
        assert bench.fit.n == 6115


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (None, -HOURS * 1e-7),
        (ll.Gamma(rate=1 / 3), HOURS.tolist()),
        (ll.Model.from_formula("-log(2*b)", (0, "2*b"), {"b": (0, inf)}), HOURS),
        (ll.Exponential(), pd.DataFrame({7: HOURS, AWKWARD: HOURS})),
    ],
)
def test_what_is_passed_in_fills_the_form(model, data):
    bench = ll.explore.workbench(model, data)
    column = data[7] if isinstance(data, pd.DataFrame) else data
    assert bench.fit.estimate == ll.fit(model or ll.Normal(), column).estimate
    assert_code_repeats(bench)


def test_each_family_keeps_its_own_known_values():
    bench = answer(ll.explore.workbench(ll.Gamma(shape=2)), family="Exponential")
    assert bench.fit.model.known == {}
    assert answer(bench, family="Gamma").fit.model.known == {"shape": 2}


def test_models_that_cannot_be_typed():
    function = ll.Model.from_function(lambda x, r: np.log(r) - r * x, (0, inf), {"r": (0, inf)})
    bench = ll.explore.workbench(function, HOURS)
    assert bench.readout["MLE of r"] == pytest.approx(1 / HOURS.mean())
    assert "no formula to differentiate" in page(bench)
    bench = ll.explore.workbench(ll.Multinomial(categories=3), [1, 3, 4])
    assert bench.fit.estimate == {"p1": 0.125, "p2": 0.375}


@pytest.mark.parametrize("name", ["it's mine.csv", "../up.xlsx"])
def test_an_upload_with_an_awkward_column(name):
    table, file = pd.DataFrame({"id": range(1, 25), AWKWARD: HOURS}), io.BytesIO()
    (table.to_csv if name.endswith("csv") else table.to_excel)(file, index=False)
    bench = upload(ll.explore.workbench(ll.Exponential()), name, file.getvalue())
    answer(bench, column=bench.controls["column"].options[1][1])
    assert bench.fit.estimate["rate"] == pytest.approx(1 / HOURS.mean())
    assert "<img" not in page(bench) and "&lt;img" in page(bench)
    assert Path(".uploads", Path(name).name).exists() and not files_in(Path())  # never published
    assert_code_repeats(bench)


def test_a_second_upload_of_one_name_overwrites_nothing():
    bench = upload(ll.explore.workbench(ll.Poisson()), "a.csv", b"n\n1\n2\n")
    upload(bench, "a.csv", b"n\n5\n6\n")
    assert Path(".uploads/a.csv").read_bytes() == b"n\n1\n2\n"
    assert bench.fit.estimate == {"mean": 5.5}
    assert_code_repeats(bench)


def test_a_doubtful_file_and_empty_cells_can_be_settled_in_the_form():
    bench = upload(ll.explore.workbench(ll.Exponential()), "a.csv", b"t;u\n1,500;1\n2,500;2\n;3\n")
    assert "decimal" in bench.problem and 'box "reading options"' in bench.problem
    assert "not a reading option" in answer(bench, reading="decimal=5").problem
    assert "missing" in answer(bench, reading='decimal=","').problem
    assert answer(bench, complete=True).fit.estimate == {"rate": 0.5}
    assert_code_repeats(bench)


@pytest.mark.parametrize(
    ("box", "text", "words"),
    [
        ("formula", "log(sgima) - x", "undeclared symbol 'sgima'"),
        ("formula", "<img src=a>", "cannot be read"),
        ("formula", "", "A formula is text"),
        ("parameters", "mu, sigma > 0", "cannot be read"),
        ("parameters", "mu, mu", "twice"),
        ("parameters", "", "List the parameters"),
        ("support", "positive", "The support must be"),
        ("known", "sigma=print(1)", "must be a number"),
        ("known", "mu=1, sigma=1", "known"),
        ("family", "Binomial", "trials"),
        ("data", "newcomb_light", "outside the support"),
    ],
)
def test_a_mistake_is_explained_and_can_be_undone(box, text, words):
    bench = ll.explore.workbench()
    before, readout = bench.controls[box].value, bench.readout
    answer(bench, **{box: text})
    assert words in bench.problem and "<img" not in page(bench)
    assert (bench.fit, bench.code, bench.tables.value) == (None, "", "")
    assert bench.diagnostics.layout.display == "none"
    assert answer(bench, **{box: before}).readout == readout


def test_the_file_and_its_rows_are_named():
    bench = ll.explore.workbench(ll.Exponential())
    upload(bench, "a.csv", b"Trial\n\nid,t\n1,2.5\n2,\n3,-1\n")
    assert "Row 5 of a.csv is missing its t" in bench.problem
    assert "-1 in row 6" in answer(bench, complete=True).problem
    upload(bench, "b.csv", b"Trial\n\nid,t\n1,2.5\n2,\n3,1.5\n")
    assert "column t of b.csv: 2 rows, from row 4 to row 6" in bench.in_use.value
    assert "empty cell: row 5" in bench.in_use.value and bench.controls["data"].label == "b.csv"
    assert_code_repeats(bench)
    assert "Row 3 of c.csv has '7.3o'" in upload(bench, "c.csv", b"t\n1\n7.3o\n2\n").problem


def test_the_chosen_column_outlasts_a_file_without_it():
    bench, full = ll.explore.workbench(ll.Exponential()), b"id,age,t\n1,30,2\n2,41,6\n3,35,4\n"
    assert upload(bench, "a.csv", full).controls["column"].value == "age"
    answer(bench, column="t")
    assert upload(bench, "b.csv", b"id,u\n1,7\n2,9\n").fit.estimate == {"rate": 1 / 8}
    assert upload(bench, "c.csv", full).fit.estimate == {"rate": 1 / 4}


def test_no_earlier_fit_stays_while_a_file_arrives_or_if_it_is_too_large():
    bench = ll.explore.workbench(ll.Poisson(), [1, 2])
    receive = bench.controls["upload"].receive
    for size, words in [(25_000_001, "too large"), (6, "on its way")]:
        receive({"name": "a.csv", "size": size}, [])
        assert words in bench.problem and (bench.fit, bench.tables.value) == (None, "")
    receive({"start": 0}, [memoryview(b"n\n5")])
    assert bench.fit is None
    receive({"start": 3}, [memoryview(b"\n8\n")])
    assert bench.fit.estimate == {"mean": 6.5}
    receive({"name": "b.csv", "size": 0}, [])
    assert "no data" in bench.problem


def test_a_count_says_where_its_support_starts():
    bench = answer(ll.explore.workbench(), data="horse_kicks", discrete=True)
    assert "x = 0, 1, …" in bench.as_read.value


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (
            {"family": "Normal", "known": "mean=3", "data": "engel_food", "covariates": ("food",)}
            | {"regression": "linear in some columns"},
            'choose "by formulas"',
        ),
        (
            {"family": "Normal", "data": "engel_food", "regression": "by formulas"}
            | {"formulas": "mean = a*income", "coefficients": "a"},
            "undeclared symbol 'income'",  # It is the response.
        ),
        ({"family": "Binomial"}, 'trials=20 in the box "known values"'),
        ({"formula": "x*log(m) - m - log(x!)", "parameters": "m (0, inf)"}, 'tick "x is a count"'),
    ],
)
def test_messages_speak_of_the_form(answers, words):
    assert words in answer(ll.explore.workbench(), **answers).problem


LINEAR = {"regression": "linear in some columns"}


def test_least_squares():
    bench = answer(ll.explore.workbench(ll.Normal()), data="engel_food", column="food", **LINEAR)
    assert "Tick the columns" in bench.problem
    bench.controls["covariates"].children[0].value = True
    table = ll.datasets.load("engel_food")
    line = stats.linregress(table["income"], table["food"])
    assert bench.fit.estimate["income"] == pytest.approx(line.slope)
    assert bench.fit.estimate["intercept"] == pytest.approx(line.intercept)
    assert_code_repeats(bench)


@pytest.mark.parametrize(
    ("answers", "terms"),
    [
        (
            {"family": "Bernoulli", "data": "mroz_work", **LINEAR, "link": "probit"}
            | {"covariates": ("age", "college")},
            lambda d, a, b, c: stats.bernoulli.logpmf(
                d.works, stats.norm.cdf(a + b * d.age + c * (d.college == "yes"))
            ),
        ),
        (
            {"family": "Poisson", "data": "doctors_smoking", "column": "deaths", **LINEAR}
            | {"covariates": ("smoker",), "exposure": "person_years"},
            lambda d, a, b: stats.poisson.logpmf(
                d.deaths, d.person_years * np.exp(a + b * d.smoker)
            ),
        ),
        (
            {"data": "challenger", "column": "damaged", "family": "Binomial"}
            | {"known": "trials=rings", **LINEAR, "covariates": ("temperature_f",)},
            lambda d, a, b: stats.binom.logpmf(
                d.damaged, 6, stats.logistic.cdf(a + b * d.temperature_f)
            ),
        ),
        (
            {"family": "Normal", "data": "puromycin", "column": "rate", "regression": "by formulas"}
            | {"formulas": "mean = (top + more*state_treated)*concentration/(K + concentration)"}
            | {"coefficients": "top (0, inf), more, K (0, inf)"},
            lambda d, top, more, k, v: stats.norm.logpdf(
                d.rate, (top + more * (d.state == "treated")) / (1 + k / d.concentration), v**0.5
            ),
        ),
        (
            {"family": "Normal", "data": "tobin_durables", "censored": "at or below a limit"}
            | {"limit": "0", **LINEAR, "covariates": ("age",)},
            lambda d, a, b, v: np.where(
                d.spending > 0,
                stats.norm.logpdf(d.spending, a + b * d.age, v**0.5),
                stats.norm.logcdf(0, a + b * d.age, v**0.5),
            ),
        ),
        (
            {"family": "Exponential", "censored": "at or above a limit", "limit": "100"},
            lambda d, rate: (d.hours < 100) * np.log(rate) - rate * d.hours.clip(upper=100),
        ),
        (
            {"family": "Exponential", "data": "leukaemia_remission", "censored": ("relapsed", 0)}
            | {"side": "at or below the one given"},
            lambda d, rate: np.where(
                d.relapsed, np.log(rate) - rate * d.weeks, np.log(1 - np.exp(-rate * d.weeks))
            ),
        ),
        (
            {"data": "port_pirie", "family": "One of SciPy's", "distribution": "genextreme"},
            lambda d, c, loc, scale: stats.genextreme.logpdf(d.metres, c, loc, scale),
        ),
        (
            {"data": "port_pirie", "family": "One of SciPy's", "distribution": "gumbel_r"}
            | {"known": "scale=0.2", "regression": "by formulas", "coefficients": "a, b"}
            | {"formulas": "loc = a + b*(year - 1950)"},
            lambda d, a, b: stats.gumbel_r.logpdf(d.metres, a + b * (d.year - 1950), 0.2),
        ),
    ],
)
def test_covariates_censoring_and_scipy(answers, terms):
    bench = answer(ll.explore.workbench(), **answers)
    assert_code_repeats(bench)
    table, theta = ll.datasets.load(bench.controls["data"].value), bench.fit.estimate.values()
    assert bench.fit.loglik == pytest.approx(np.sum(terms(table, *theta)))


@pytest.mark.parametrize(("lost", "died"), [(0, 1), (1, 2), (False, True), ("it's alive", "dead")])
def test_censoring_may_be_marked_by_numbers_or_words(lost, died):
    bench = ll.explore.workbench(ll.Exponential())
    upload(bench, "a.csv", f"t,status\n5,{died}\n3,{lost}\n8,{died}\n".encode())
    answer(bench, censored=("status", lost))
    assert bench.fit.estimate["rate"] == pytest.approx(2 / 16)
    assert_code_repeats(bench)


@pytest.mark.parametrize(
    ("parameters", "support", "read"),
    [
        ("k > 0, top>=1", "0 < x ≤ top", ["(0, inf)", "[1, inf)", "(0, top]"]),
        ("0<k<=5; top > 0", "0 <= x <= top", ["(0, 5]", "(0, inf)", "[0, top]"]),
    ],
)
def test_ranges_may_be_inequalities(parameters, support, read):
    bench = ll.explore.workbench()
    answer(bench, formula="log(k/x) + k*log(x/top)", parameters=parameters, support=support)
    assert all(repr(ends) in bench.code for ends in read)
    top = HOURS.max()
    assert bench.fit.estimate == pytest.approx({"k": 1 / np.log(top / HOURS).mean(), "top": top})


def test_a_greek_parameter_may_be_spelt_out_before_its_formula():
    bench = ll.explore.workbench(data=pd.DataFrame({"t": [3.0, 5, 1, 3], "z": [0, 0, 1, 1]}))
    answer(bench, family="Type a formula", formula="ln λ − λx", parameters="λ > 0")
    answer(bench, regression="by formulas", formulas="lambda = exp(a + b*z)", coefficients="a, b")
    assert bench.fit.estimate == pytest.approx({"a": -np.log(4), "b": np.log(2)})


def test_grouped_data_with_open_ends():
    bench = ll.explore.workbench(ll.Exponential())
    upload(bench, "a.csv", b"from,to,n\n,10,30\n10,,10\n")
    answer(bench, column="from", censored="between two columns", counts="n")
    assert bench.fit.estimate["rate"] == pytest.approx(np.log(4) / 10)
    assert_code_repeats(bench)
    upload(bench, "b.csv", b"from,to,n\n0,10,30\n20,15,10\n")
    assert "in row 3" in bench.problem and "above its upper end" in bench.problem


def test_a_table_passed_in_is_written_out_with_its_text_and_gaps():
    arm = pd.Categorical(["old one", AWKWARD] * 12, ["old one", AWKWARD])
    table = pd.DataFrame({"t": HOURS.where(HOURS != 3), "arm": arm}, HOURS.index[::-1])
    bench = ll.explore.workbench(ll.Exponential(), table)
    answer(bench, complete=True, covariates=("arm",), **LINEAR)
    assert bench.fit.n == 23 and "<img" not in page(bench)
    assert_code_repeats(bench)


def test_a_formula_is_shown_as_it_was_read():
    bench = answer(ll.explore.workbench(), parameters="s (0, inf)", formula="-log(2*s) - x/2*s")
    assert r"\frac{{s} {x}}{2}" in bench.as_read.value
    assert answer(bench, family="Normal").as_read.value == ""
    answer(bench, data="engel_food", regression="by formulas", coefficients="a, b")
    answer(bench, formulas="mean = a*food/b + food", known="variance=1")
    assert r"\frac{{a} \, {\mathrm{food}}}{{b}} + " in bench.formulas_as_read.value


def test_the_picture_grows_with_the_parameters():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8)), columns=[*"yabcdefg"])
    bench = answer(ll.explore.workbench(None, table), **LINEAR, covariates=tuple("abcdefg"))
    tall = bench.figure.get_figheight()
    assert len(bench.fit.estimate) == 9
    assert answer(bench, regression="none").figure.get_figheight() < tall


def test_a_truncated_model_and_censored_data_are_used_as_they_are():
    bench = ll.explore.workbench(ll.Exponential().truncate(low=2), HOURS)
    assert bench.fit.estimate["rate"] == pytest.approx(1 / (HOURS.mean() - 2))
    bench = ll.explore.workbench(ll.Exponential(), ll.Censored([0, 0, 0, 10], [10, 10, 10, inf]))
    assert bench.fit.estimate["rate"] == pytest.approx(np.log(4) / 10)


def test_the_marks_can_be_grabbed_as_in_the_likelihood_explorer():
    data = [1.2, 3.4, 2.2, 5.1]
    bench, alone = ll.explore.workbench(ll.Gamma(), data), ll.explore.likelihood(ll.Gamma(), data)
    grabs = bench._scene()["grabs"]
    assert [grab["x"]["name"] for grab in grabs] == ["value of shape", "value of rate"]
    for grab, twin in zip(grabs, alone._scene()["grabs"], strict=True):
        assert (grab["panel"], grab["x"]["shares"]) == (twin["panel"], twin["x"]["shares"])


def test_a_built_in_exposure_keeps_its_heading_for_new_rows():
    bench = answer(ll.explore.workbench(ll.Poisson()), data="doctors_smoking", column="deaths")
    answer(bench, regression="linear in some columns", covariates=("age",), exposure="person_years")
    means = bench.fit.predict({"age": [50, 50], "person_years": [1, 1000]})["mean"]
    assert means[1] == pytest.approx(1000 * means[0])


def test_a_change_to_the_form_leaves_no_drawn_figure_behind():
    def figures():
        return sum(type(each) is Figure and bool(each.axes) for each in gc.get_objects())

    bench = ll.explore.workbench()
    gc.collect()
    before = figures()
    answer(bench, family="Gamma")
    assert figures() <= before and gc.isenabled()
