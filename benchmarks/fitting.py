"""Fits, studies and coverage beside SciPy and iminuit, with a check that the answers agree."""

import sys
from functools import partial

import numpy as np
from numpy import inf

import likelihood_lab as ll
from benchmarks import peers
from benchmarks.timing import best_time, heading, ms, row, verdict

REPS = 10_000
LOOPED = 300  # A peer's loop is timed on this many of the samples, and scaled up.
RAYLEIGH = ll.Model.from_formula("log(x) - 2*log(s) - x^2/(2*s^2)", (0, inf), {"s": (0, inf)})
LOGISTIC = ll.Model.from_formula(
    "-(x-m)/s - log(s) - 2*log(1 + exp(-(x-m)/s))", (-inf, inf), {"m": (-inf, inf), "s": (0, inf)}
)
FAMILIES = {
    "Bernoulli": (ll.Bernoulli(), [0.4], peers.successes(1)),
    "Binomial": (ll.Binomial(trials=12), [0.3], peers.successes(12)),
    "Poisson": (ll.Poisson(), [2.5], peers.poisson),
    "Geometric": (ll.Geometric(), [0.3], peers.geometric),
    "NegativeBinomial": (ll.NegativeBinomial(), [2, 0.3], peers.negative_binomial),
    "Multinomial": (ll.Multinomial(categories=3), [0.3, 0.4], peers.multinomial),
    "Normal": (ll.Normal(), [1, 4], peers.normal),
    "MultivariateNormal": (ll.MultivariateNormal(dimension=2), [1, 2, 2, 0.8, 1], peers.binormal),
    "Exponential": (ll.Exponential(), [2], peers.exponential),
    "Gamma": (ll.Gamma(), [2, 3], peers.gamma),
    "Beta": (ll.Beta(), [2, 3], peers.beta),
    "Weibull": (ll.Weibull(), [1.5, 2], peers.weibull),
    "Cauchy": (ll.Cauchy(), [1, 2], peers.cauchy),
    "Uniform": (ll.Uniform(), [3], peers.uniform),
    "NormalMixture": (ll.NormalMixture(), [0.4, 0, 1, 5, 2], peers.mixture),
    "typed Rayleigh": (RAYLEIGH, [2], peers.rayleigh),
    "typed logistic": (LOGISTIC, [1, 2], peers.logistic),
}
COLUMNS = ("Ours, ms", "Peer", "Peer, ms", "Ratio", "Target", "")


def cases(names=FAMILIES):
    for name in names:
        model, values, setup = FAMILIES[name]
        fitters = {"iminuit": lambda x, setup=setup: list(peers.minuit(setup, x).values)}
        if name in peers.SCIPY:
            fitters["SciPy"] = peers.SCIPY[name]
        yield name, model, dict(zip(model.parameters, values, strict=True)), setup, fitters


def check(name, ours, theirs, errors, share=1.0):
    """The estimates must agree to a tenth of a standard error, in that share of the samples."""
    ours, theirs = np.atleast_2d(ours), np.array(theirs, ndmin=2)
    if name == "NormalMixture":
        swapped = theirs[:, 1] > theirs[:, 3]
        theirs[swapped] = theirs[swapped][:, [0, 3, 4, 1, 2]] * [-1, 1, 1, 1, 1] + [1, 0, 0, 0, 0]
    close = (np.abs(ours - theirs) < 0.1 * np.nan_to_num(errors, nan=0.01)).all(axis=1)
    assert close[np.isfinite(ours[:, 0])].mean() >= share, f"{name}: the answers differ"


def studies():
    heading(f"A study of {REPS:,} fits, n = 30, drawing included", "Family", *COLUMNS)
    for name, model, truth, _, fitters in cases():
        ours, study = best_time(partial(ll.study, model, truth, 30, REPS, seed=1))
        drawing = best_time(partial(model.sample, 30 * REPS, truth, seed=1), 0.05)[0]
        samples = np.ascontiguousarray(study.samples[:LOOPED])
        estimates, errors = (
            np.array([*d.values()]).T[:LOOPED] for d in (study.estimates, study.se())
        )
        times = {}
        for peer, fitter in fitters.items():
            seconds, found = best_time(lambda f=fitter, s=samples: [f(x) for x in s], 0.1)
            # iminuit does not pass over a mixture's spurious maxima.
            check(name, estimates, found, errors, 0.6 if name == "NormalMixture" else 0.98)
            times[peer] = seconds * REPS / LOOPED + drawing
        peer = {"Gamma": "SciPy", "Cauchy": "iminuit"}.get(name) or min(times, key=times.get)
        row(
            name,
            ms(ours),
            peer,
            ms(times[peer]),
            *verdict(times[peer] / ours, 30 if name == "Cauchy" else 20),
        )


def coverage():
    heading(f"Likelihood-interval coverage over {REPS:,} samples, n = 30", "Family", *COLUMNS)
    for name, model, truth, setup, _ in cases(["Poisson", "Gamma", "Weibull", "Cauchy"]):
        first = model.parameters[0]
        ours = best_time(lambda m=model, t=truth, p=first: ll.study(m, t, 30, REPS, 1).coverage(p))[
            0
        ]
        study = ll.study(model, truth, 30, REPS, 1)

        def minos(x, setup=setup):
            fit = peers.minuit(setup, x)
            found = fit.minos(fit.parameters[0], cl=0.95).merrors[0]
            return fit.values[0] + found.lower, fit.values[0] + found.upper

        samples = np.ascontiguousarray(study.samples[:LOOPED])
        seconds, found = best_time(lambda s=samples, f=minos: [f(x) for x in s], 0.1)
        check(name, study.intervals(first)[:LOOPED], found, study.se()[first][:LOOPED, None], 0.98)
        seconds *= REPS / LOOPED
        row(name, ms(ours), "iminuit `minos`", ms(seconds), *verdict(seconds / ours, 20))


def with_errors(model, x):
    fit = ll.fit(model, x)
    return [*fit.estimate.values()], [*fit.se().values()]


def small_fits():
    heading("One fit with standard errors, n = 100", "Family", *COLUMNS)
    for name, model, truth, setup, _ in cases(list(FAMILIES)[:15]):
        samples = [model.sample(100, truth, seed=seed) for seed in range(20)]
        ours, found = best_time(lambda m=model, s=samples: [with_errors(m, x) for x in s], 0.2)
        theirs, fits = best_time(
            lambda u=setup, s=samples: [peers.minuit(u, x, True) for x in s], 0.2
        )
        estimates, errors = np.array(found).swapaxes(0, 1)
        check(name, estimates, [list(fit.values) for fit in fits], errors)
        row(name, ms(ours / 20), "iminuit", ms(theirs / 20), *verdict(theirs / ours, 1))


def large_fits():
    heading("One fit, n = 1,000,000", "Family", *COLUMNS)
    for name, model, truth, _, fitters in cases(list(FAMILIES)[:15]):
        x = model.sample(1_000_000, truth, seed=1)
        ours, fit = best_time(partial(ll.fit, model, x))
        hard = name in ("Cauchy", "Weibull", "NormalMixture")
        times = {}
        for peer in fitters if hard else [list(fitters)[-1]]:
            times[peer], found = best_time(partial(fitters[peer], x))
            check(name, [*fit.estimate.values()], found, 10 * np.array([*fit.se().values()]))
        peer = min(times, key=times.get)
        ratio, *target = verdict(times[peer] / ours, 2 if hard else 1)
        row(
            name,
            ms(ours),
            peer,
            ms(times[peer]),
            ratio,
            *(target if hard or peer == "SciPy" else ("none", "")),
        )


def surface():
    heading("A 200 × 200 gamma surface, after one pass over the data", "n", "ms")
    shape, rate = np.linspace(1, 3, 200)[:, None], np.linspace(2, 4, 200)
    for n in (100, 1_000_000):
        likelihood = ll.Likelihood(ll.Gamma(), ll.Gamma().sample(n, shape=2, rate=3, seed=1))
        row(f"{n:,}", ms(best_time(partial(likelihood.log, shape=shape, rate=rate))[0]))


PARTS = {part.__name__: part for part in (studies, coverage, small_fits, large_fits, surface)}


def main(names=()):
    for name in names or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
