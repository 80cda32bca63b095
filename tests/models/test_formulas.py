"""Reading formulas, and naming the usual mistakes."""

import math

import numpy as np
import pytest
import sympy
from numpy import inf

import likelihood_lab as ll
from likelihood_lab.symbolic.parser import FUNCTIONS, parse
from likelihood_lab.symbolic.program import derivative, evaluate

R, P = (-inf, inf), (0, inf)
X = [0.5, 1.2, 3.1, 0.8]


@pytest.mark.parametrize(
    "name",
    ["lambda", "beta", "gamma", "N", "S", "θ", "E", "I", "pi", "n", "seed", "in", "eta", "values"],
)
def test_any_name_can_be_a_parameter(name):
    model = ll.Model.from_formula(f"log({name}) − {name}·x^1", P, {name: P})
    fit = ll.fit(model, X)
    assert fit.estimate == pytest.approx({name: 1 / np.mean(X)})
    assert model.information({name: 2}, n=8) == pytest.approx(np.array([[2]]))
    assert model.sample(3, {name: 2}, seed=1).shape == (3,)
    assert fit.test(fit.estimate).p_value == pytest.approx(1, abs=1e-5)
    assert "frac" in model.derivation()._repr_latex_()


def test_powers_bind_as_in_mathematics():
    assert evaluate(parse("-x^2 + 2*x^3^2/4 + 1e-1", ["x"]), {"x": 2}) == pytest.approx(252.1)


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"piecewise", "where", "besseli"}))
def test_every_function_differentiates_correctly(name):
    two = name in [
        "max",
        "min",
        "beta",
        "b",
        "logbeta",
        "lbeta",
        "betaln",
        "binomial",
        "choose",
        "comb",
        "eq",
        "kroneckerdelta",
    ]
    expression, t = parse(f"{name}({'2*t + 1, ' * two}t)", ["t"]), sympy.Symbol("t")
    for _ in range(2):
        slope = derivative(expression, t)
        up, down = evaluate(expression, {"t": np.array([0.4 + 1e-6, 0.4 - 1e-6])}) + np.zeros(2)
        assert evaluate(slope, {"t": 0.4}) == pytest.approx((up - down) / 2e-6, abs=1e-7)
        expression = slope


def test_trigamma_on_long_arrays():
    u = np.geomspace(1e-6, 1e9, 500)
    expected = [float(sympy.polygamma(1, value)) for value in u[::25]]
    found = evaluate(sympy.polygamma(1, sympy.Symbol("u")), {"u": u})[::25]
    assert found == pytest.approx(expected, rel=1e-14, abs=0)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("log(a) - a*y", "undeclared symbol 'y'"),
        ("log(a) - x/2a", r"write products with \*"),
        ("log(a - a*x", "brackets"),
        ("log(a) - a(x)", r"write a\*"),
        ("lug(a) - a*x", "'lug' is not a function"),
        ("log(a, x)", "2 arguments"),
        ("", "A formula is text"),
        ("x.real", "Python code"),
        ("[a for a in x]", "cannot"),
        ("open('file', 'w')", "Python code"),
        ("__import__('os').getcwd()", "Python code"),
        ("9^9^9^9*x", "finite"),
        ("factorial(10^9)*x", "finite"),
        ("exp(10^9*log(2))*x", "finite"),
        ("(((2*x)^999)^999)^999", "finite"),
        ("x/0", "finite"),
        ("sqrt(-1)*x", "finite real"),
        ("x+" * 600 + "a", "limit is 1000"),
        ("exp(" * 30 + "x" + ")" * 30, "nested"),
        ("a*exp(-a*x)", "a density, not a log density"),
    ],
)
def test_unreadable_formulas(text, cause):
    with pytest.raises(ll.ModelError, match=cause):
        ll.Model.from_formula(text, P, {"a": P})


@pytest.mark.parametrize(
    "text",
    [
        "-(x + a + b)^999",
        "-" + "*".join(f"(x + {j}*a + b/{j})^8" for j in range(2, 30)),
        "-" + "log(1 + a*x + b*" * 6 + "x" + ")" * 6,
        "-x*(a + b + 1)^500/(a - b)^499 - x^2*(a + 2*b)^300",
        "-" + "+".join(f"x^{j}/(a + {j}*b)" for j in range(1, 50)),
    ],
)
def test_monstrous_formulas_get_an_answer_or_a_refusal(text):
    model = ll.Model.from_formula(text, P, {"a": P, "b": P})
    assert "log density" in repr(model.derivation())
    model.exponential_family()
    with pytest.raises(ll.ModelError, match="integrate"):
        ll.fit(model, X)


def test_a_range_may_be_written_with_pi():
    model = ll.Model.from_formula("cos(x - m) - log(2*pi*i0(1))", "[-pi, pi]", {"m": "(-pi, pi)"})
    assert ll.fit(model, X).estimate["m"] == pytest.approx(np.angle(np.exp(1j * np.array(X)).sum()))


def test_a_missing_term_with_a_parameter_stops_the_fit():
    with pytest.raises(ll.ModelError, match="does not integrate to 1"):
        ll.fit(ll.Model.from_formula("-a*x", P, {"a": P}), X)


def test_a_dropped_constant_stops_only_what_needs_it():
    model = ll.Model.from_formula("-(x - m)^2/2", R, {"m": R})
    fit = ll.fit(model, X)
    assert fit.estimate["m"] == pytest.approx(np.mean(X))
    assert "apart from a constant" in repr(fit)
    for needs_it in (lambda: fit.aic, lambda: model.information(m=0), lambda: model.sample(3, m=0)):
        with pytest.raises(ll.ModelError, match=r"Add -0\.91893"):
            needs_it()


@pytest.mark.parametrize(
    "text, ranges, cause",
    [
        ("log(a*b) - a*b*x", {"a": P, "b": P}, "cannot identify a and b separately"),
        ("log(a + b) - (a + b)*x", {"a": P, "b": P}, "cannot identify a and b separately"),
        ("log(a) - a*x", {"a": P, "b": R}, "cannot identify b"),
    ],
)
def test_unidentified_parameters(text, ranges, cause):
    model = ll.Model.from_formula(text, P, ranges)
    with pytest.raises(ll.NoMaximumError, match=cause):
        ll.fit(model, X)
    with pytest.raises(ll.NotRegularError, match="singular"):
        model.cramer_rao(a=1, b=2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rate: math.log(rate) - rate * x,
        lambda x, rate: math.log(rate * math.exp(-rate * x)),
        lambda x, rate: np.log(rate) - rate * x if rate > 0 else -inf,
        lambda x, rate: np.sum(np.log(rate) - rate * x),
        lambda data, other_name: np.log(other_name) - other_name * data,
    ],
)
def test_functions_that_do_not_broadcast(function):
    fit = ll.fit(ll.Model.from_function(function, P, {"rate": P}), X)
    assert (fit.estimate["rate"], fit.se()["rate"]) == pytest.approx((1 / 1.4, 0.5 / 1.4))


@pytest.mark.parametrize(
    "function, cause",
    [
        (lambda x, rate: rate * np.exp(-rate * x), "not a log density"),
        (lambda x: x, "must take x and rate"),
        (lambda x, rate: undefined_name, "NameError"),  # noqa: F821
        ("log(rate)", "Expected a function"),
    ],
)
def test_faulty_functions(function, cause):
    with pytest.raises(ll.ModelError, match=cause):
        ll.Model.from_function(function, P, {"rate": P})


@pytest.mark.parametrize("support, upper", [((0, "θ"), 3.1), ((0, "2*θ"), 1.55)])
def test_a_typed_uniform_gets_the_exact_interval(support, upper):
    fit = ll.fit(ll.Model.from_formula(f"-log({support[1]})", support, {"θ": P}), X)
    assert fit.interval() == pytest.approx((upper, upper * 0.05 ** (-1 / 4)))
    assert fit.test(θ=2 * upper).p_value == pytest.approx(0.5**4)
    assert fit.test(θ=2 * upper, alternative="greater").p_value == pytest.approx(1 - 0.5**4)
    assert fit.test(θ=upper / 2).p_value == 0


POISSON, BELL = "exp(x*log(r) - r - lgamma(x+1))", "exp(-x^2/2)/sqrt(2*pi)"


@pytest.mark.parametrize(
    "density, discrete, x",
    [
        (f"where(x == 0, w, 0) + (1-w)*{POISSON}", True, [0, 1, 4]),
        (f"(0 if x > 0 else w) + (1-w)*{POISSON}", True, [0, 1, 4]),
        (f"w*where(x > 0, r*exp(-r*x), 0) + (1-w)*{BELL}", False, [-1.2, 0.3, 4]),
        (f"w*I(x > 0)*r^2*x*exp(-r*x) + (1-w)*{BELL}", False, [-1.2, 0.3, 4]),
        (f"w*I(x > 0)*r*x^(r-1)*exp(-x^r) + (1-w)*{BELL}", False, [-1.2, 0.3, 4]),
        (f"w*I(x == 365) + (1-w)*{POISSON}", True, [0, 365, 5]),
        ("w*I(x > 100)*I(x < 101) + (1-w)*exp(-(x-r)^2/2)/sqrt(2*pi)", False, [-1.2, 100.3, 4]),
        (f"w*max(0, 1 - abs(x)/r)/r + (1-w)*{BELL}", False, [-3.1, 0.3, 4]),
    ],
)
def test_a_part_of_a_mixture_may_be_zero_in_places(density, discrete, x):
    support = (0 if discrete else -np.inf, np.inf)
    ranges = {"w": (0, 1), "r": (0, np.inf)}
    model = ll.Model.from_formula(f"log({density})", support, ranges, discrete)
    likelihood, at, step = ll.Likelihood(model, x), {"w": 0.3, "r": 2.0}, 1e-6
    for j, name in enumerate(at):
        up, down = (at | {name: at[name] + move} for move in (step, -step))
        slope = (likelihood.log(up) - likelihood.log(down)) / (2 * step)
        bend = (likelihood.score(up) - likelihood.score(down)) / (2 * step)
        assert likelihood.score(at)[j] == pytest.approx(slope, rel=1e-6)
        if not model.kinks:
            assert likelihood.information(at)[j] == pytest.approx(-bend, rel=1e-6)
    fit = ll.fit(model, model.sample(3000, at, seed=1))
    assert all(abs(fit.estimate[name] - at[name]) < 4 * fit.se()[name] for name in at)


def test_min_and_max_keep_the_digits_of_the_lesser_size():
    model = ll.Model.from_formula("log(2*min(x/c, (1-x)/(1-c)))", (0, 1), {"c": (0, 1)})
    assert model.log_density(0.3, c=1e-18) == pytest.approx(np.log(1.4), rel=1e-12)
    for seed in range(5):
        x = np.random.default_rng(seed).triangular(0, 0.4, 1, 50)
        heights = [np.log(2 * np.minimum(x / c, (1 - x) / (1 - c))).sum() for c in x]
        assert ll.fit(model, x).estimate["c"] == pytest.approx(x[np.argmax(heights)], rel=1e-9)


def test_names_that_are_words_do_not_run_together():
    ranges = dict.fromkeys(["rate", "top"], (0, np.inf))
    model = ll.Model.from_formula("log(rate*top) - rate*top*x", (0, np.inf), ranges)
    assert r"{\mathrm{rate}} \, {\mathrm{top}}" in model._repr_latex_()


@pytest.mark.parametrize(
    "test, shown",
    [
        ("x == 12", "{x} = 12"),
        ("x != 12", r"{x} \neq 12"),
        ("x >= 12", r"{x} \geq 12"),
        ("1.345 > x", "{x} < 1.345"),
        ("x <= 12*p", r"{x} \leq 12 {p}"),
    ],
)
def test_a_comparison_is_shown_as_one(test, shown):
    model = ll.Model.from_formula(f"where({test}, log(p), -p) - x", (0, np.inf), {"p": (0, 1)})
    assert rf"\text{{if }} {shown} \\" in model._repr_latex_()
