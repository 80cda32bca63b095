"""Each notation with one meaning is read, and each other one gets a hint that fits."""

import numpy as np
import pytest
import sympy

from likelihood_lab.errors import ModelError
from likelihood_lab.symbolic.functions import absolute
from likelihood_lab.symbolic.parser import parse
from likelihood_lab.symbolic.program import derivative, evaluate
from likelihood_lab.symbolic.taming import size

NAMES = ["x", "a", "p", "μ", "σ", "lambda", "θ1"]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("a – x — p", "a - x - p"),
        ("a ⋅ x ÷ p × 2", "a*x/p*2"),
        ("√x + √(2*a) / √2 * p", "sqrt(x) + sqrt(2*a)/sqrt(2)*p"),
        ("σ⁻² + x¹⁰ + pˣ + xᵃ⁻¹", "σ^-2 + x^10 + p^x + x^(a-1)"),
        ("\u00b5 + mu + λ + θ₁ + theta_1 + θ_{1}", "2*μ + lambda + 3*θ1"),
        ("𝑥 − 𝜇 + 𝟐𝜋 + 𝑙𝑜𝑔(𝑎)", "x - μ + 2*pi + log(a)"),
        ("[x - a]^2 * {p + 1} + log[x] + exp{a}", "(x - a)^2*(p + 1) + log(x) + exp(a)"),
        ("λe^{-λx}", "lambda*exp(-lambda*x)"),
        ("f(x) = a*x", "a*x"),
        ("log_e(a) - a*x; ", "log(a) - a*x"),
        ("log f(x; a, p) = a*x", "a*x"),
        ("log(f(x | a)) = a*x", "a*x"),
        ("P(X = x) = p^x", "p^x"),
        ("p(x) = p^x", "p^x"),
        ("ℓ = a*x", "a*x"),
        ("-½ log(2πσ²) - (x-μ)²/(2σ²)", "-1/2*log(2*pi*σ^2) - (x-μ)^2/(2*σ^2)"),
        ("2a + p(1 - p) + (a)(x) + x^2 a", "2*a + p*(1 - p) + a*x + x^2*a"),
        ("x log λ - λ - log x!", "x*log(lambda) - lambda - log(factorial(x))"),
        ("ln Γ(a) + Φ(x)", "log(gamma(a)) + normal_cdf(x)"),
        ("||x| - a| + 2|x|", "abs(abs(x) - a) + 2*abs(x)"),
        ("(x + (a - 1))!", "factorial(x + a - 1)"),
        ("1{x ≥ a} + I(x ≠ p)", "(x >= a) + (x != p)"),
        ("np.power(x, 2) + scipy.special.gammaln(a) + math.pi", "x^2 + loggamma(a) + pi"),
        ("２\u00a0＊\u200b x\n+ 1e−3 + 2.*a", "2*x + 0.001 + 2*a"),
    ],
)
def test_notations_with_one_meaning(typed, plain):
    assert parse(typed, NAMES) == parse(plain, NAMES)


@pytest.mark.parametrize(
    "text", ["-x**2", "2**-x*a", "a/x/2*a", "a-x-1", "x**a**2", "a if 1 < x <= 2 else -a", "-a*-x"]
)
def test_precedence_is_pythons(text):
    values = {"x": 1.5, "a": 0.7}
    assert evaluate(parse(text, NAMES), values) == pytest.approx(eval(text, dict(values)))


def test_a_name_that_cannot_be_typed_is_not_offered():
    with pytest.raises(ModelError, match=r"To use 'age in years', rename it .* may use b\.$"):
        parse("b*age in years", ["b", "age in years"])


def test_a_declared_name_comes_first():
    names = ["σ²", "mu", "μ", "λx", "C", "e"]
    square, mu, greek, joined, c, e = map(sympy.Symbol, names)
    found = parse("2σ² + mu - μ + λx + C(1 + e)", names)
    assert found == 2 * square + mu - greek + joined + c * (1 + e)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (r"\frac{x}{a}", "LaTeX"),
        (r"$-\log a$", "LaTeX"),
        ("0,5*x", "decimal with a point"),
        ("log(0,5*x)", "decimal with a point"),
        ("max(x, 0,5)", "decimal with a point"),
        ("log(a choose x)", r"choose\(n, x\)"),
        ("log(nCx)", r"choose\(n, x\)"),
        ("choose(x)", "this one argument"),
        ("a.*x", "without the dot"),
        ("x.^2", "without the dot"),
        ("log(a) - a*x, x > 0", "condition at its end"),
        ("log(a) - a*x for x ≥ 0", "condition at its end"),
        ("log(a) - a*x   x > 0", "condition at its end"),
        ("log(p), x = 0, 1", "condition at its end"),
        ("x/2σ²", "whether σ is below the line"),
        ("1/2 log(x)", "below the line"),
        ("e^-λx", "whether x is in the power"),
        ("√2π", "inside sqrt"),
        ("log 2x", "inside log"),
        ("log x / a", "how far log reaches"),
        ("log^2(x)", "in brackets right after"),
        ("λe−λx", "power of e"),
        ("(x - μ)2", r"for a power, \^2"),
        ("σ2", r"write σ\^2"),
        ("ax", r"write a\*x"),
        ("aexp(x)", r"write a\*exp"),
        ("logx", r"write log\(x\)"),
        ("X - a", "Capitals"),
        ("lamda*x", "Did you mean lambda"),
        ("gamma*x", "undeclared symbol 'gamma'"),
        ("e(-x)", "exp"),
        ("sum(log(x))", "one observation"),
        ("x_i - a", "one observation"),
        ("dnorm(x, a)", "names a distribution"),
        ("stats.norm.logpdf(x)", "names a distribution"),
        ("log(x, 10)", "natural log"),
        ("a - p = 0", "not an equation"),
        ("a = 2", "not an equation"),
        ("log(x) = 2", "not an equation"),
        ("(x - a]", r"\( is closed by \]"),
        ("x - a)", "closes nothing"),
        ("|x - a", "no partner"),
        ("x *", r"ends after \*"),
        ("x * / a", "missing before /"),
        ("1 000*x", "without spaces"),
        ("1½*x", "mixed number"),
        ("x!!", "double factorial"),
        ("x > 0 and x < 1", "join conditions"),
        ("i0((x + a)^15)", "too involved"),
        ("x ± a", "'±' has no meaning"),
        ("logit(" * 20 + "x" + ")" * 20, "limit of 3000 parts"),
    ],
)
def test_hints(text, hint):
    with pytest.raises(ModelError, match=hint):
        parse(text, NAMES)


def test_nested_extremes_stay_small_and_right():
    text, x = "x", np.linspace(-30, 30, 61) + 0.123
    wanted, slope = x, np.ones_like(x)
    for level in range(1, 19):
        name, pick = ("max", np.maximum) if level % 3 else ("min", np.minimum)
        line = (level - 9) * x / 8 + (-level if level % 3 else 4 * level)
        text = f"{name}({level - 9}*x/8 + {-level if level % 3 else 4 * level}, {text})"
        wanted = pick(line, wanted)
        slope = np.where(wanted == line, (level - 9) / 8, slope)
    expression = parse(text, ["x"])
    assert size(expression) < len(text) and len(expression.atoms(absolute)) == 18
    assert evaluate(expression, {"x": x}) == pytest.approx(wanted)
    assert evaluate(derivative(expression, sympy.Symbol("x")), {"x": x}) == pytest.approx(slope)
    assert evaluate(parse("max(1, x, -x)", ["x"]), {"x": x}) == pytest.approx(np.fmax(1, abs(x)))
