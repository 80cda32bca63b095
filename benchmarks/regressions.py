"""Regressions and studies of them, beside statsmodels, lifelines and `curve_fit`."""

import sys
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import WeibullAFTFitter
from scipy import optimize

import likelihood_lab as ll
from benchmarks.timing import best_time, heading, ms, row, verdict

SLOPES = np.array([0.4, -0.2, 0.3, 0, 0.1])
REPS, LOOPED = 2000, 100  # A peer's loop is timed on some of the samples, and scaled up.
COLUMNS = ("Ours, ms", "Peer", "Peer, ms", "Ratio", "Target", "")


def linear_peer(y, x):
    return sm.OLS(y, x).fit()


KINDS = {
    "linear": (ll.Normal(), "identity", lambda rng, eta: rng.normal(eta, 2), linear_peer),
    "probit": (
        ll.Bernoulli(),
        "probit",
        lambda rng, eta: (rng.normal(eta) > 0) * 1.0,
        lambda y, x: sm.Probit(y, x).fit(disp=False),
    ),
    "logit": (
        ll.Bernoulli(),
        "logit",
        lambda rng, eta: (rng.logistic(eta) > 0) * 1.0,
        lambda y, x: sm.Logit(y, x).fit(disp=False),
    ),
    "Poisson": (
        ll.Poisson(),
        "log",
        lambda rng, eta: rng.poisson(np.exp(eta)),
        lambda y, x: sm.Poisson(y, x).fit(disp=False),
    ),
}


def covariates(n):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, len(SLOPES)))
    return rng, x, 0.3 + x @ SLOPES


def beside_statsmodels(name, family, link, x, y, peer):
    ours, errors = best_time(lambda: ll.fit(ll.Regression(family, x, link=link), y).se())
    theirs, same = best_time(lambda: peer().bse)
    n, p = len(y), len(same)
    divisor = np.sqrt(1 - p / n) if name == "linear" else 1  # OLS divides by n − p.
    np.testing.assert_allclose([*errors.values()][:p], same * divisor, rtol=1e-5)
    ratio = verdict(theirs / ours, 1 if n == 100 else 2)
    row(name, f"{n:,}", ms(ours), "statsmodels", ms(theirs), *ratio)


def single():
    ll.fit(ll.Regression(ll.Normal(), [1, 2, 3]), [1, 3, 2]).se()  # The first one imports SymPy.
    heading("One regression with errors, five covariates", "Model", "n", *COLUMNS)
    for name, (family, link, draw, peer) in KINDS.items():
        for n in (100, 10_000, 1_000_000):
            rng, x, eta = covariates(n)
            y = draw(rng, eta)
            beside_statsmodels(
                name, family, link, x, y, lambda f=peer, x=x, y=y: f(y, sm.add_constant(x))
            )
    for n in (100, 10_000, 100_000):
        rng, x, eta = covariates(n)
        life, limit = np.exp(eta) * rng.weibull(1.5, n), rng.exponential(4, n)
        table = pd.DataFrame(x, columns=[*"abcde"])
        time, late = np.minimum(life, limit), life > limit

        def weibull(table=table, time=time, late=late):
            fit = ll.fit(ll.Regression(ll.Weibull(), table), time, censored=late)
            return fit.loglik, fit.se()

        whole = table.assign(time=time, seen=~late)
        ours, (loglik, _) = best_time(weibull)
        theirs, same = best_time(lambda t=whole: WeibullAFTFitter().fit(t, "time", "seen"))
        assert abs(loglik - same.log_likelihood_) < 1e-2
        ratio = verdict(theirs / ours, 5)
        row("Weibull, censored", f"{n:,}", ms(ours), "lifelines", ms(theirs), *ratio)


def tables():
    heading("The same from a DataFrame: two numbers and a text column", "Model", "n", *COLUMNS)
    for name, (family, link, draw, peer) in KINDS.items():
        for n in (100, 10_000):
            rng = np.random.default_rng(n)
            age, income = rng.uniform(20, 70, n), rng.lognormal(3, 0.5, n)
            table = pd.DataFrame({"age": age, "income": income, "area": rng.choice([*"NESW"], n)})
            y = pd.Series(draw(rng, age / 40 - income / 50 - (table["area"] == "S") / 2 - 0.5))

            def theirs(peer=peer, table=table, y=y):
                return peer(y, sm.add_constant(pd.get_dummies(table, drop_first=True, dtype=float)))

            beside_statsmodels(name, family, link, table, y, theirs)


def curve_study(t, formula, curve, truth):
    names = dict.fromkeys(truth, (0, np.inf))
    model = ll.Regression(ll.Normal(), {"t": t}, {"mean": formula}, parameters=names)
    fitter = partial(optimize.curve_fit, curve, t, p0=[*truth.values()])
    return model, truth | {"variance": 0.3}, "`curve_fit`", fitter, "standard_normal"


def probit_study(t):
    design = sm.add_constant(t)

    def fitter(y):
        fit = sm.Probit(y, design).fit(disp=False)
        return fit.params, fit.bse

    model = ll.Regression(ll.Bernoulli(), {"t": t}, link="probit")
    return model, {"intercept": -1, "t": 0.5}, "statsmodels", fitter, "random"


STUDIES = {
    "probit": probit_study,
    "Michaelis–Menten": partial(
        curve_study,
        formula="top*t/(k+t)",
        curve=lambda t, top, k: top * t / (k + t),
        truth={"top": 10, "k": 1},
    ),
    "decay to a level": partial(
        curve_study,
        formula="level + drop*exp(-k*t)",
        curve=lambda t, level, drop, k: level + drop * np.exp(-k * t),
        truth={"level": 2, "drop": 10, "k": 1},
    ),
}


def studies():
    """Our time includes drawing the samples, and a peer's does not. NumPy's time for the bare
    random numbers is a floor under ours."""
    title = f"A study of {REPS:,} regressions, with errors"
    heading(title, "Model", "n", "Random numbers, ms", *COLUMNS)
    for n in (50, 500):
        for name, make in STUDIES.items():
            model, truth, peer, fitter, numbers = make(np.linspace(0.1, 4, n))

            def mine(model=model, truth=truth):
                study = ll.study(model, truth, reps=REPS, seed=1)
                return study, study.se()

            ours, (study, _) = best_time(mine)
            floor, _ = best_time(partial(getattr(np.random.default_rng(1), numbers), n * REPS), 0.1)
            samples = np.ascontiguousarray(study.samples[:LOOPED])
            theirs, found = best_time(partial(lambda f, s: [f(y)[0] for y in s], fitter, samples))
            estimates = np.array([*study.estimates.values()]).T[:LOOPED, : len(found[0])]
            np.testing.assert_allclose(estimates, found, rtol=1e-3, atol=1e-5)
            theirs *= REPS / LOOPED
            row(name, n, ms(floor), ms(ours), peer, ms(theirs), *verdict(theirs / ours, 30))


PARTS = {part.__name__: part for part in (single, tables, studies)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
