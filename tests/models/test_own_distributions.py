"""Distributions that are not built in, typed and as functions, against SciPy and closed forms."""

import numpy as np
import pytest
from numpy import inf, pi
from scipy import integrate, optimize, special, stats

import likelihood_lab as ll

R, P = (-inf, inf), (0, inf)


def zero_inflated(x, pi, mean):
    return np.log(pi * (x == 0) + (1 - pi) * stats.poisson.pmf(x, mean))


# name: (formula, support, ranges, true values, SciPy's distribution or a log density)
CONTINUOUS = {
    "Rayleigh": (
        "log(x) - 2*log(σ) - x^2/(2*σ^2)",
        P,
        {"σ": P},
        [2],
        lambda s: stats.rayleigh(0, s),
    ),
    "half-normal": (
        "log(sqrt(2/pi)/S) - x²/(2*S²)",
        P,
        {"S": P},
        [0.3],
        lambda s: stats.halfnorm(0, s),
    ),
    "Maxwell": (
        "log(sqrt(2/pi) * x^2 * exp(-x^2/(2*a^2)) / a^3)",
        P,
        {"a": P},
        [40],
        lambda a: stats.maxwell(0, a),
    ),
    "lognormal": (
        "-log(x*s*sqrt(2*pi)) - (ln(x) - mu)^2/(2*s^2)",
        P,
        {"mu": R, "s": P},
        [7, 0.5],
        lambda m, s: stats.lognorm(s, 0, np.exp(m)),
    ),
    "logistic": (
        "-(x-m)/s - log(s) - 2*log(1 + exp(-(x-m)/s))",
        R,
        {"m": R, "s": P},
        [100, 3],
        stats.logistic,
    ),
    "Gumbel": (
        "-log(beta) - (x-mu)/beta - exp(-(x-mu)/beta)",
        R,
        {"mu": R, "beta": P},
        [-5, 2],
        stats.gumbel_r,
    ),
    "Laplace": ("-log(2*b) - abs(x - m)/b", R, {"m": R, "b": P}, [3, 2], stats.laplace),
    "Student t": (
        "log(gamma((N+1)/2) / (gamma(N/2)*sqrt(N*pi)*s)) - (N+1)/2*log(1 + ((x-m)/s)^2/N)",
        R,
        {"N": P, "m": R, "s": P},
        [3, 10, 2],
        stats.t,
    ),
    "inverse Gaussian": (
        "log(lambda/(2*pi*x^3))/2 - lambda*(x-mu)^2/(2*mu^2*x)",
        P,
        {"mu": P, "lambda": P},
        [2, 5],
        lambda m, s: stats.invgauss(m / s, 0, s),
    ),
    "inverse gamma": (
        "a*log(b) - lgamma(a) - (a+1)*log(x) - b/x",
        P,
        {"a": P, "b": P},
        [3, 20],
        lambda a, b: stats.invgamma(a, 0, b),
    ),
    "log-logistic": (
        "log(c/s) + (c-1)*log(x/s) - 2*log(1 + (x/s)^c)",
        P,
        {"c": P, "s": P},
        [3, 1e4],
        lambda c, s: stats.fisk(c, 0, s),
    ),
    "Lomax": (
        "log(a/s) - (a+1)*log(1 + x/s)",
        P,
        {"a": P, "s": P},
        [1.5, 2],
        lambda a, s: stats.lomax(a, 0, s),
    ),
    "power": ("log(θ) + (θ-1)*log(x)", (0, 1), {"θ": P}, [0.4], stats.powerlaw),
    "von Mises": ("k*cos(x) - log(2*pi*i0(k))", (-pi, pi), {"k": P}, [2], stats.vonmises),
    "Lévy": (
        "log(gamma/(2*pi))/2 - gamma/(2*x) - 1.5*log(x)",
        P,
        {"gamma": P},
        [3],
        lambda c: stats.levy(0, c),
    ),
    "chi-squared": (
        "(k/2-1)*log(x) - x/2 - k/2*log(2) - log(gamma(k/2))",
        P,
        {"k": P},
        [5],
        stats.chi2,
    ),
}
DISCRETE = {
    "logarithmic": (
        "x*log(p) - log(x) - log(-log(1-p))",
        (1, inf),
        {"p": (0, 1)},
        [0.8],
        stats.logser,
    ),
    "Yule-Simon": ("log(a*beta(x, a+1))", (1, inf), {"a": P}, [3], stats.yulesimon),
    "beta-binomial": (
        "log(choose(12, x) * B(x+a, 12-x+b) / B(a, b))",
        (0, 12),
        {"a": P, "b": P},
        [2, 3],
        lambda a, b: stats.betabinom(12, a, b),
    ),
    "discrete Laplace": ("log(tanh(a/2)) - a*|x|", R, {"a": P}, [0.6], stats.dlaplace),
}
CASES = CONTINUOUS | DISCRETE


def reference_log_density(name):
    def log_density(x, *theta):
        frozen = CASES[name][4](*theta)
        return frozen.logpmf(x) if name in DISCRETE else frozen.logpdf(x)

    return log_density


def build(name, form):
    formula, support, ranges, values, distribution = CASES[name]
    truth = dict(zip(ranges, values, strict=True))
    if form == "formula":
        model = ll.Model.from_formula(formula, support, ranges, discrete=name in DISCRETE)
    else:
        function = reference_log_density(name)
        model = ll.Model.from_function(function, support, ranges, discrete=name in DISCRETE)
    return model, truth, distribution(*values)


def both_forms(test):
    return pytest.mark.parametrize("form", ["formula", "function"])(
        pytest.mark.parametrize("name", CASES)(test)
    )


def differences(function, point, steps):
    """Central differences along each parameter."""
    moves = np.diag(steps)
    return np.array([(function(point + h) - function(point - h)) / (2 * h.sum()) for h in moves])


@both_forms
def test_fit_errors_and_interval(name, form):
    model, truth, frozen = build(name, form)
    x, log_density = frozen.rvs(201, random_state=4), reference_log_density(name)
    fit = ll.fit(model, x)
    estimate, errors = np.array([*fit.estimate.values()]), np.array([*fit.se().values()])

    def loglik(theta):
        return log_density(x, *theta).sum()

    assert fit.loglik == pytest.approx(loglik(estimate), rel=1e-9)
    rival = optimize.minimize(
        lambda z: -loglik(estimate + z * errors), errors * 0 + 0.5, method="Nelder-Mead"
    )
    assert -rival.fun < fit.loglik + 1e-7
    if name == "Laplace":
        spread = np.abs(x - np.median(x)).mean()
        assert estimate == pytest.approx([np.median(x), spread], abs=1e-5 * errors.min())
        assert errors == pytest.approx([spread / 201**0.5] * 2, rel=1e-4)
    else:
        hessian = differences(
            lambda t: differences(loglik, t, errors / 300), estimate, errors / 300
        )
        assert errors == pytest.approx(np.sqrt(np.diag(np.linalg.inv(-hessian))), rel=1e-4)
    first = model.parameters[0]
    for end in fit.interval(first):
        rest = estimate[1:]
        if len(rest):
            found = optimize.minimize(
                lambda z, end=end: -loglik([end, *(estimate[1:] * np.exp(z))]),
                0 * rest,
                method="Nelder-Mead",
                options={"fatol": 1e-8},
            )
            rest = rest * np.exp(found.x)
        assert 2 * (fit.loglik - loglik([end, *rest])) == pytest.approx(3.841459, abs=1e-4)


@both_forms
def test_information_and_sampling(name, form):
    model, truth, frozen = build(name, form)
    theta, log_density = np.array([*truth.values()], float), reference_log_density(name)
    if name in DISCRETE:
        x = np.arange(max(frozen.support()[0], -500), min(frozen.support()[1], 50_000) + 1)
        x = x[frozen.pmf(x) > 1e-200]
        weights = frozen.pmf(x)
    else:  # Integrate over the probability scale, in two halves that meet at any kink.
        t, w = special.roots_legendre(200)
        u = np.r_[((t + 1) / 2) ** 4 / 2, 1 - ((t + 1) / 2) ** 4 / 2].clip(1e-10, 1 - 1e-10)
        x, weights = frozen.ppf(u), np.tile(w * ((t + 1) / 2) ** 3, 2)
    scores = differences(lambda t: log_density(x, *t), theta, np.abs(theta) * 1e-6)
    expected = 7 * (scores * weights) @ scores.T
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    np.testing.assert_allclose(model.information(truth, n=7) / scale, expected / scale, atol=2e-5)
    np.testing.assert_allclose(
        model.cramer_rao(truth, n=7) @ model.information(truth, n=7), np.eye(len(theta)), atol=1e-8
    )
    sample = model.sample(20_000, truth, seed=1)
    points = np.quantile(sample, [0.01, 0.2, 0.5, 0.8, 0.99], method="lower")
    assert [(sample <= point).mean() for point in points] == pytest.approx(
        frozen.cdf(points), abs=0.012
    )


@pytest.mark.parametrize("name", CASES)
def test_a_study_is_close_to_the_bound(name):
    model, truth, _ = build(name, "formula")
    summary = ll.study(model, truth, n=800, reps=500, seed=1).summary()
    assert (summary["failures"] == 0).all()
    assert summary["efficiency"].between(0.7, 1.35).all()


def test_which_are_exponential_families():
    found = {name for name in CASES if build(name, "formula")[0].exponential_family()}
    others = {"logistic", "Gumbel", "Laplace", "Student t", "log-logistic", "Lomax"}
    assert found == CASES.keys() - others - {"Yule-Simon", "beta-binomial"}
    assert not any(build(name, "formula")[0].density.per_observation for name in found)


def test_laplace_takes_the_middle_of_a_flat_top():
    for form in ("formula", "function"):
        fit = ll.fit(build("Laplace", form)[0], [1, 2, 4, 7, 8, 20])
        assert fit.estimate == pytest.approx({"m": 5.5, "b": 28 / 6})
        assert "expected information" in repr(fit)
        with pytest.raises(ll.NotRegularError, match="kink"):
            fit.likelihood.information(fit.estimate)


def test_student_t_on_light_tails_runs_off():
    for form in ("formula", "function"):
        with pytest.raises(ll.NoMaximumError, match="N runs off to infinity"):
            ll.fit(build("Student t", form)[0], np.linspace(0, 1, 20))


def student_t_by_hand(x, N, m, s):
    constant = special.gammaln((N + 1) / 2) - np.log(N * pi * s**2) / 2 - special.gammaln(N / 2)
    return constant - (N + 1) / 2 * np.log(1 + ((x - m) / s) ** 2 / N)


@pytest.mark.parametrize("unit, shift", [(1e-9, 0), (1e9, 0), (1e6, 1e13)])
@pytest.mark.parametrize("df", [3, 9])
def test_rounding_at_huge_degrees_of_freedom_is_not_a_better_fit(df, unit, shift):
    x, typed = stats.t.rvs(df, size=100, random_state=3), build("Student t", "formula")[0]
    expected = ll.fit(typed, x)
    for model in (typed, ll.Model.from_function(student_t_by_hand, R, CASES["Student t"][2])):
        fit = ll.fit(model, x * unit + shift)
        assert fit.estimate["N"] == pytest.approx(expected.estimate["N"], rel=1e-4)
        assert fit.interval("N") == pytest.approx(expected.interval("N"), rel=1e-4)
        assert np.array(fit.interval("s")) / unit == pytest.approx(expected.interval("s"), rel=1e-4)


def test_pareto_with_an_unknown_minimum():
    model = ll.Model.from_formula("log(a * m^a / x^(a+1))", ("m", inf), {"a": P, "m": P})
    x = stats.pareto.rvs(2.5, scale=3, size=25, random_state=1)
    fit, n = ll.fit(model, x), len(x)
    assert fit.status == "boundary"
    assert fit.estimate == pytest.approx({"a": n / np.log(x / x.min()).sum(), "m": x.min()})
    # (n - 1) a-hat log(min / m) is F(2, 2n - 2), exactly.
    exact = stats.f.ppf(0.95, 2, 2 * n - 2) / (n - 1) / fit.estimate["a"]
    low, high = fit.interval("m")
    assert (np.log(x.min() / low), high) == (pytest.approx(exact, rel=0.04), x.min())
    assert fit.test(m=1.01 * x.min()).p_value == 0
    assert fit.profile("m", 1.01 * x.min()) == -inf
    for refused in (lambda: model.information(a=1, m=1), lambda: fit.interval("m", method="wald")):
        with pytest.raises(ll.NotRegularError, match="support moves with m"):
            refused()
    function = ll.Model.from_function(
        lambda x, a, m: stats.pareto.logpdf(x, a, 0, m), ("m", inf), {"a": P, "m": P}
    )
    assert ll.fit(function, x).estimate == pytest.approx(fit.estimate)


@pytest.mark.parametrize(
    "written",
    [
        "log(pi*(x == 0) + (1 - pi)*exp(-mean)*mean^x/x!)",
        "log(pi + (1-pi)*exp(-mean)) if x == 0 else log(1-pi) + x*log(mean) - mean - lgamma(x+1)",
        "Piecewise((log(pi + (1-pi)*exp(-mean)), Eq(x, 0)), (log((1-pi)*e^(-mean)*mean^x/x!), "
        "True))",
        "log(pi*0^x + (1 - pi)*exp(-mean)*mean^x/factorial(x))",
        zero_inflated,
    ],
)
def test_zero_inflated_poisson(written):
    make = ll.Model.from_function if callable(written) else ll.Model.from_formula
    model = make(written, P, {"pi": "[0, 1)", "mean": P}, discrete=True)
    x = np.array([0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 2, 3, 5])
    mean = optimize.brentq(lambda m: m / -np.expm1(-m) - x[x > 0].mean(), 0.1, 10)
    assert ll.fit(model, x).estimate == pytest.approx({"pi": 1 - x.mean() / mean, "mean": mean})
    derived, direct = ll.fit(model, x).derive("pi * mean"), ll.fit(model, x).test(pi=0, reps=100)
    assert "simulations" in derived.test(0, reps=100).note
    assert derived.test(0, reps=100).p_value == direct.p_value
    assert ll.fit(model, x).derive("2*pi").test(0.2).z == pytest.approx(
        ll.fit(model, x).test(pi=0.1).z, rel=1e-4
    )
    few_zeros = ll.fit(model, x[6:])
    assert few_zeros.status == "boundary"
    assert few_zeros.estimate == {"pi": 0, "mean": pytest.approx(x[6:].mean())}
    assert np.isnan(few_zeros.se()["pi"]) and few_zeros.interval("pi")[0] == 0
    # On the boundary the statistic is about 0 half the time, so chi-squared's P is twice too large.
    test = ll.fit(model, np.r_[x[2:], x[6:], x[6:], 0]).test(pi=0, reps=1000)
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, abs=0.04)


def test_censoring_by_quadrature():
    model, _, frozen = build("lognormal", "formula")
    x = frozen.rvs(60, random_state=2)
    limits = frozen.rvs(60, random_state=3) * 1.5
    fit = ll.fit(model, np.minimum(x, limits), censored=x > limits)
    shape, _, scale = stats.lognorm.fit(
        stats.CensoredData(x[x <= limits], right=limits[x > limits]), floc=0
    )
    assert fit.estimate == pytest.approx({"mu": np.log(scale), "s": shape}, rel=1e-3)
    at = stats.lognorm(fit.estimate["s"], 0, np.exp(fit.estimate["mu"]))
    assert fit.loglik == pytest.approx(
        np.where(x > limits, at.logsf(limits), at.logpdf(x)).sum(), abs=1e-7
    )


@pytest.mark.parametrize("mean, sd", [(1e9, 1), (0, 1e-12), (-3e12, 1e10)])
def test_quadrature_finds_the_mass_in_any_units(mean, sd):
    model = ll.Model.from_function(stats.norm.logpdf, R, {"loc": R, "scale": P})
    assert np.diag(model.information(loc=mean, scale=sd)) * sd**2 == pytest.approx([1, 2], rel=1e-5)


def test_two_peaks_far_apart():
    truth = {"weight": 0.3, "mean1": 0, "variance1": 1, "mean2": 500, "variance2": 1}
    assert np.diag(ll.NormalMixture().information(truth)) == pytest.approx(
        [1 / 0.21, 0.3, 0.15, 0.7, 0.35]
    )
    assert integrate.quad(lambda x: np.exp(ll.NormalMixture().log_density(x, truth)), -9, 9)[
        0
    ] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "formula, support, ranges, values, distribution",
    [
        ("-log(2*b) - |x - m|/b", R, {"m": R, "b": P}, [3, 2], stats.laplace),
        ("-log(pi*s*(1 + ((x - m)/s)^2))", R, {"m": R, "s": P}, [0, 1], stats.cauchy),
        ("-log(t)", (0, "t"), {"t": P}, [3], lambda t: stats.uniform(0, t)),
        (
            "log(a*m^a/x^(a+1))",
            ("m", inf),
            {"a": P, "m": P},
            [2, 3],
            lambda a, m: stats.pareto(a, 0, m),
        ),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_censoring_with_kinks_heavy_tails_and_moving_ends(
    seed, formula, support, ranges, values, distribution
):
    x, limits = (distribution(*values).rvs(60, random_state=seed + more) for more in (0, 99))
    y = np.minimum(x, limits)
    fit = ll.fit(ll.Model.from_formula(formula, support, ranges), y, censored=x > limits)

    def loglik(theta):
        return np.where(
            x > limits, distribution(*theta).logsf(y), distribution(*theta).logpdf(y)
        ).sum()

    estimate = np.array([*fit.estimate.values()])
    assert fit.loglik == pytest.approx(loglik(estimate), abs=1e-7)
    for move in np.vstack([np.eye(len(values)), -np.eye(len(values))]):
        assert loglik(estimate + 1e-3 * move) < fit.loglik + 1e-9


@pytest.mark.parametrize("written", ["log((x <= t)/t)", lambda x, t: stats.uniform.logpdf(x, 0, t)])
def test_a_moving_end_hidden_in_the_density_is_caught(written):
    make = ll.Model.from_function if callable(written) else ll.Model.from_formula
    model = make(written, P, {"t": P})
    for needs_regularity in (lambda: ll.fit(model, [1, 2, 3]), lambda: model.information(t=1)):
        with pytest.raises(ll.ModelError, match="jump that moves with t"):
            needs_regularity()


def test_a_power_of_a_kink_when_the_location_lands_on_an_observation():
    model = ll.Model.from_formula(
        "log(b/(2*a)) - lgamma(1/b) - (|x - m|/a)^b", R, {"b": P, "m": R, "a": P}
    )
    x = stats.gennorm.rvs(1.6, 1, 2, 60, random_state=1)
    assert ll.fit(model, x).loglik >= stats.gennorm.logpdf(x, *stats.gennorm.fit(x)).sum() - 1e-9


def test_a_join_between_two_pieces_never_escapes_the_quadrature():
    k = 1.345  # Huber's density is normal in the middle, with exponential tails.
    total = np.sqrt(2 * pi) * (2 * stats.norm.cdf(k) - 1) + 2 * np.exp(-k * k / 2) / k
    pieces = f"where(abs(x-m)/s < {k}, -((x-m)/s)^2/2, {k}^2/2 - {k}*abs(x-m)/s)"
    model = ll.Model.from_formula(f"{pieces} - log(s*{total})", R, {"m": R, "s": P})
    for s in [3, *np.random.default_rng(0).lognormal(size=60)]:
        assert model.table({"m": 1990, "s": s}).total == pytest.approx(1, abs=1e-6)


def with_a_cusp(kind):
    if kind == "wrapped":
        return ll.Model.from_scipy(stats.gennorm, scale=1)
    formula = "log(c/2) - lgamma(1/c) - abs(x - m)^c"
    return ll.Model.from_formula(formula, R, {"c": P, "m": R})


@pytest.mark.parametrize("kind", ["typed", "wrapped"])
@pytest.mark.parametrize("place", [0, 1.97, -40])
def test_information_at_a_cusp_is_right_or_refused(kind, place):
    model = with_a_cusp(kind)
    for power in (0.75, 0.9, 1.2):
        exact = power**2 * special.gamma(2 - 1 / power) / special.gamma(1 / power)
        assert model.information(model.named([power, place]))[1, 1] == pytest.approx(exact, 1e-4)
    for power in (0.3, 0.5):
        with pytest.raises(ll.LikelihoodError, match="infinite|not finite"):
            model.information(model.named([power, place]))


def test_a_location_with_infinite_information_gets_no_standard_error():
    x = stats.dweibull.rvs(1.6, 2, 3, size=200, random_state=0)
    text = repr(ll.fit(ll.Model.from_scipy(stats.dweibull), x))
    assert "no standard errors" in text


@pytest.mark.parametrize("unit", [1e-3, 1, 1e7])
@pytest.mark.parametrize("low, gap", [(0, 0), (0, 1e-11), (0, 1e-6), (0, 1e-4), (5, 0), (5, 1e-9)])
def test_a_function_has_information_on_a_closed_end(unit, low, gap):
    def log_density(x, s):
        return stats.poisson.logpmf(x, 3 + s / unit)

    model = ll.Model.from_function(log_density, P, {"s": f"[{low * unit}, inf)"}, discrete=True)
    found = model.information(s=(low + gap) * unit)[0, 0]
    assert found * unit**2 == pytest.approx(1 / (3 + low + gap), rel=1e-5)


@pytest.mark.parametrize("kind", ["typed", "function"])
@pytest.mark.parametrize("mean, sd, exact", [(1, 1, np.e - 1), (0, 2, inf)])
def test_information_for_a_weight_of_zero(kind, mean, sd, exact):
    def log_density(x, w):
        first, second = stats.norm.logpdf(x), stats.norm.logpdf(x, mean, sd)
        return np.logaddexp(np.log1p(-w) + first, np.log(w) + second)

    formula = f"log((1-w)*exp(-x^2/2) + w*exp(-((x-{mean})/{sd})^2/2)/{sd}) - log(2*pi)/2"
    make = ll.Model.from_formula if kind == "typed" else ll.Model.from_function
    model = make(formula if kind == "typed" else log_density, R, {"w": "[0, 1]"})
    if exact < inf:
        assert model.information(w=0)[0, 0] == pytest.approx(exact, rel=1e-5)
    else:
        with pytest.raises(ll.LikelihoodError, match="infinite|not finite"):
            model.information(w=0)


def test_a_mean_of_zero_leaves_a_count_no_finite_information():
    model = ll.Model.from_function(
        lambda x, m: stats.poisson.logpmf(x, m), P, {"m": "[0, inf)"}, discrete=True
    )
    with pytest.raises(ll.LikelihoodError, match="infinite|not finite"):
        model.information(m=0)


@pytest.mark.parametrize("width", [0.01, 1e-5])
def test_a_narrow_line_at_a_known_place_is_found(width):
    line = f"exp(-(x-3)^2/(2*{width}^2))/({width}*sqrt(2*pi))"
    model = ll.Model.from_formula(f"log((1-w)*exp(-x) + w*{line})", P, {"w": "[0, 1]"})
    assert model.cdf(3, w=0.1) == pytest.approx(0.9 * -np.expm1(-3) + 0.05)


@pytest.mark.parametrize("corner", ["2*abs((x-m)/(a+b))", "max((m-x)/a, (x-m)/b)"])
def test_a_scale_has_no_kink(corner):
    assert ll.Model.from_formula(f"-log(a+b) - {corner}", R, {"m": R, "a": P, "b": P}).kinks == (
        "m",
    )


@pytest.mark.parametrize("mean", [1e-7, 2e-4, 1e-3, 3e-3])
def test_a_function_whose_peak_is_just_inside_a_closed_end(mean):
    model = ll.Model.from_function(lambda x, a: stats.norm.logpdf(x, a), R, {"a": "[0, inf)"})
    x = np.random.default_rng(0).normal(size=25)
    fit = ll.fit(model, x - x.mean() + mean)
    assert fit.estimate["a"] == pytest.approx(mean, abs=1e-6)
    assert fit.interval("a") == pytest.approx((0, mean + stats.norm.ppf(0.975) / 5), abs=1e-5)


@pytest.mark.parametrize(
    "loss",
    [
        "((x-m)^2/2 if abs(x-m) < 1 else abs(x-m) - 1/2)",
        "min(abs(x-m), 1)*(abs(x-m) - min(abs(x-m), 1)/2)",
    ],
)
def test_a_smooth_join_has_a_hessian_and_a_sandwich(loss):
    constant = "log(sqrt(2*pi)*erf(1/sqrt(2)) + 2*exp(-1/2))"
    x = np.random.default_rng(1).standard_t(3, 50)
    fit = ll.fit(ll.Model.from_formula(f"-{loss} - {constant}", R, {"m": R}), x)
    pull = (x - fit.estimate["m"]).clip(-1, 1)
    inside = (np.abs(pull) < 1).sum()
    assert fit.se()["m"] == pytest.approx(inside**-0.5)
    assert fit.se("sandwich")["m"] == pytest.approx(np.linalg.norm(pull) / inside)


@pytest.mark.parametrize(
    "loss", ["sqrt((x-m)^2)", "abs(x-m)^1.5", "max(abs(x-m) - 1, 0)", "abs(x-m)/1e9"]
)
def test_a_kink_is_seen_however_it_is_written(loss):
    assert ll.Model.from_formula(f"-{loss}", R, {"m": R}).kinks == ("m",)


def test_a_grouped_laplace_has_standard_errors():
    model = ll.Model.from_formula("-log(2*s) - abs(x-m)/s", R, {"m": R, "s": P})
    lower = np.floor(stats.laplace.rvs(1.3, size=200, random_state=0))
    own, wrapped = (
        ll.fit(each, ll.Censored(lower, lower + 1)).se().values()
        for each in (model, ll.Model.from_scipy(stats.laplace))
    )
    assert [*own] == pytest.approx([*wrapped], rel=1e-4)
    assert [*own] == pytest.approx([200**-0.5] * 2, rel=0.3)


@pytest.mark.parametrize("unit", [1e-2, 1, 1e4])
def test_intervals_leave_an_edge_that_differences_cannot_measure(unit):
    def log_density(x, m, v):
        return stats.norm.logpdf(x, m, np.sqrt(unit**2 + v))

    x = 0.9 * unit * np.random.default_rng(1).normal(size=40)
    fit = ll.fit(ll.Model.from_function(log_density, R, {"m": R, "v": "[0, inf)"}), x)
    score = x.var() / (1 - stats.norm.ppf(0.975) / 20**0.5) - unit**2
    assert fit.interval("v", method="score") == pytest.approx((0, score), rel=1e-5)
    assert fit.derive("sqrt(v)").interval() == pytest.approx(np.sqrt(fit.interval("v")), rel=1e-5)
