"""A student's own model beside SciPy's `fit`: wrapped, as a function, and typed."""

import sys
import warnings
from contextlib import suppress
from functools import partial

import numpy as np
from numpy import inf
from scipy import stats
from scipy.stats._distr_params import distcont

import likelihood_lab as ll
from benchmarks.timing import best_time, heading, met, ms, row, verdict

N = 200
REPS, LOOPED = 1000, 50  # SciPy's loop is timed on some of a study's samples, and scaled up.
REAL, POSITIVE = (-inf, inf), (0, inf)
BUDGET = 0.05  # Seconds spent on each timing, since there are hundreds.
# Each value of these densities is an integral or a long series, so one SciPy fit takes minutes.
TOO_SLOW = {"levy_stable", "studentized_range", "kstwo", "ksone", "irwinhall"}
TYPED = {
    "log-logistic": (
        "log(c/s) + (c-1)*log(x/s) - 2*log(1 + (x/s)^c)",
        stats.fisk,
        {"c": 3.0, "s": 40.0},
    ),
    "Fréchet": ("log(c/s) - (c+1)*log(x/s) - (x/s)^(-c)", stats.invweibull, {"c": 2.5, "s": 0.2}),
    "Gompertz": ("log(c/s) + x/s - c*(exp(x/s) - 1)", stats.gompertz, {"c": 0.05, "s": 12.0}),
    "Lomax": ("log(c/s) - (c+1)*log(1 + x/s)", stats.lomax, {"c": 1.5, "s": 900.0}),
    "inverse gamma": (
        "c*log(s) - lgamma(c) - (c+1)*log(x) - s/x",
        stats.invgamma,
        {"c": 4.0, "s": 7.0},
    ),
    "Burr": (
        "log(c*d/s) + (c-1)*log(x/s) - (d+1)*log(1 + (x/s)^c)",
        stats.burr12,
        {"c": 3.0, "d": 1.2, "s": 5.0},
    ),
}


def iterates(distribution, x, fixed):
    """Whether SciPy fits it with its general optimiser, and not by a formula."""
    calls = []

    def optimizer(cost, start, args, disp):
        calls.append(cost)
        return start

    distribution.fit(x, optimizer=optimizer, **fixed)
    return bool(calls)


def scipy_cases():
    """SciPy's own example of each distribution, with the same parameters unknown on both sides."""
    for name, shapes in dict(distcont).items():
        if name in TOO_SLOW | {"vonmises"}:
            continue
        distribution = getattr(stats, name)
        model = ll.Model.from_scipy(distribution)
        fixed = {f"f{known}": value for known, value in model.known.items()}
        if model.parameters:
            place = {"loc": 2.0, "scale": 3.0} | model.known
            x = distribution.rvs(*shapes, **place, size=N, random_state=2027)
            if iterates(distribution, x, fixed):
                yield distribution, model, x, fixed


def as_function(distribution, model):
    def log_density(x, **values):
        return distribution.logpdf(x, **values, **model.known)

    ranges = {name: model.ranges[name] for name in model.parameters}
    return ll.Model.from_function(log_density, model.support.fixed, ranges)


def with_errors(model, data):
    """The fit, or None if it is refused. A user waits for a refusal too, so that is timed."""
    with suppress(ll.LikelihoodError):
        fit = ll.fit(model, data)
        fit.se()
        return fit


def from_scratch(distribution, data):
    return with_errors(ll.Model.from_scipy(distribution), data)


def displayed(model, data):
    with suppress(ll.LikelihoodError):
        return ll.fit(model, data)._repr_html_()


def summary(label, ratios, target, worst=None):
    values, slowest = np.array([*ratios.values()]), min(ratios, key=ratios.get)
    row(f"{label}, median of {len(values)}", *verdict(np.median(values), target))
    if worst:
        under = f"{(values < worst).sum()} under target"
        row(f"{label}, slowest ({slowest}; {under})", *verdict(values.min(), worst))


def wrapped():
    heading("Each of SciPy's distributions", "Name", "SciPy, ms", "Wrapped", "Function", "Table")
    fits, firsts, functions, tables, refused, lower = {}, {}, {}, {}, [], []
    for distribution, model, x, fixed in scipy_cases():
        name = distribution.name
        theirs, found = best_time(partial(distribution.fit, x, **fixed), BUDGET)
        ours, fit = best_time(partial(with_errors, model, x), BUDGET)
        if fit is None:
            refused.append(name)
        elif fit.loglik < distribution.logpdf(x, *found).sum() - 1e-4:
            lower.append(name)
        fits[name] = theirs / ours
        firsts[name] = best_time(partial(from_scratch, distribution, x), BUDGET)[0]
        shown = ours if fit is None else best_time(partial(displayed, model, x), BUDGET)[0]
        tables[name] = shown / theirs
        if model.regular and fit is not None:
            own = as_function(distribution, model)
            seconds, same = best_time(partial(with_errors, own, x), BUDGET)
            functions[name] = 0 if same is None else theirs / seconds
        cells = (fits[name], functions.get(name, np.nan), tables[name])
        row(name, ms(theirs), *(f"{cell:.2g}" for cell in cells))
    heading(f"Against SciPy's fit, n = {N}", "Work", "Ratio", "Target", "")
    summary("`from_scipy`", fits, 2, worst=0.5)
    summary("`from_function`", functions, 0.5)
    median = np.median([*tables.values()])
    row("The displayed table, in SciPy fits, median", f"{median:.1f}", "10", met(median < 10))
    print(
        f"\nBuilding the model and its first fit, median: {ms(np.median([*firsts.values()]))} ms."
    )
    print(f"Refused: {', '.join(refused) or 'none'}.")
    print(f"Lower than where SciPy stopped: {', '.join(lower) or 'none'}.")


def typed():
    heading(
        "Typed formulas", "Model", "Data", "n", "ms", "Ratio", "Target", "", "Table, in SciPy fits"
    )
    for name, (formula, distribution, truth) in TYPED.items():
        model = ll.Model.from_formula(formula, POSITIVE, dict.fromkeys(truth, POSITIVE))
        *shapes, scale = truth.values()
        for n in (N, 100 * N):
            x = distribution.rvs(*shapes, scale=scale, size=n, random_state=2027)
            limit = np.quantile(x, 0.75)
            seen, late = np.minimum(x, limit), x > limit
            censored = ll.Censored(seen, np.where(late, inf, x))
            for label, data, same in [
                ("exact", x, x),
                ("censored", censored, stats.CensoredData.right_censored(seen, late)),
            ]:
                theirs, found = best_time(partial(distribution.fit, same, floc=0), BUDGET)
                ours, fit = best_time(partial(with_errors, model, data), BUDGET)
                values = dict(zip(truth, (*found[:-2], found[-1]), strict=True))
                assert fit.loglik > fit.likelihood.log(**values) - 1e-6, name
                table = best_time(partial(displayed, model, data), BUDGET)[0] / theirs
                row(name, label, f"{n:,}", ms(ours), *verdict(theirs / ours, 2), f"{table:.1f}")


def studied():
    """Each model, its true values, and SciPy's fit of one sample."""
    formula, wrap, place = ll.Model.from_formula, ll.Model.from_scipy, {"m": REAL, "s": POSITIVE}
    gumbel = formula("-log(s) - (x-m)/s - exp(-(x-m)/s)", REAL, place)
    yield "typed Gumbel", gumbel, [1, 2], stats.gumbel_r.fit
    shifted = formula("-log(s) - (x-m)/s", "[m, inf)", place)
    yield "typed shifted exponential", shifted, [1, 2], stats.expon.fit
    yield "typed Laplace", formula("-log(2*s) - abs(x-m)/s", REAL, place), [1, 2], stats.laplace.fit
    yield "`weibull_min`", wrap(stats.weibull_min), [2, 2], partial(stats.weibull_min.fit, floc=0)
    yield "`genextreme`", wrap(stats.genextreme), [-0.1, 1, 2], stats.genextreme.fit
    yield "`t`", wrap(stats.t), [4, 1, 2], stats.t.fit
    yield "`skewnorm`", wrap(stats.skewnorm), [3, 1, 2], stats.skewnorm.fit


def studies():
    title = f"A study of {REPS:,} samples of 30, beside a loop of SciPy's fit"
    heading(title, "Model", "ms", "Ratio", "With no maximum")
    for name, model, values, fitter in studied():
        truth = dict(zip(model.parameters, values, strict=True))
        ours, study = best_time(partial(ll.study, model, truth, 30, REPS, seed=1), BUDGET)
        samples = np.ascontiguousarray(study.samples[:LOOPED])
        theirs, _ = best_time(partial(lambda f, xs: [*map(f, xs)], fitter, samples), BUDGET)
        ratio = theirs * REPS / LOOPED / ours
        row(name, ms(ours), f"{ratio:.3g}×", f"{study.failures / REPS:.0%}")


PARTS = {part.__name__: part for part in (wrapped, typed, studies)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # SciPy's optimiser warns as it wanders.
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
