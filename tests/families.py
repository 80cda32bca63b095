"""Each built-in family beside its twin in SciPy, and a way to draw its parameters at random."""

import numpy as np
from scipy import special, stats

import likelihood_lab as ll


def mixture_logpdf(x, weight, mean1, variance1, mean2, variance2):
    first = np.log(weight) + stats.norm.logpdf(x, mean1, np.sqrt(variance1))
    return np.logaddexp(first, np.log1p(-weight) + stats.norm.logpdf(x, mean2, np.sqrt(variance2)))


def multinomial_logpmf(x, p1, p2):
    return special.xlogy(x, [p1, p2, max(1 - p1 - p2, 0)]).sum(axis=-1)


def binormal_logpdf(x, mean1, mean2, cov11, cov21, cov22):
    return stats.multivariate_normal.logpdf(x, [mean1, mean2], [[cov11, cov21], [cov21, cov22]])


def spread(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _binormal(rng):
    a, b = spread(rng, 1e-2, 1e2), spread(rng, 1e-2, 1e2)
    return [rng.normal(0, 50), rng.normal(0, 50), a * a, a * b * rng.uniform(-0.95, 0.95), b * b]


def _mixture(rng):
    unit, centre = spread(rng, 1e-3, 1e3), rng.normal(0, 5)
    variances = [(unit * spread(rng, 0.6, 1.6)) ** 2 for _ in range(2)]
    second = (centre + rng.uniform(3, 8)) * unit
    return [rng.uniform(0.2, 0.8), centre * unit, variances[0], second, variances[1]]


# name: (model, SciPy's log density, ordinary values, random values across the ranges)
FAMILIES = {
    "Bernoulli": (ll.Bernoulli(), stats.bernoulli.logpmf, [0.3], lambda r: [r.beta(0.7, 0.7)]),
    "Binomial": (
        ll.Binomial(trials=12),
        lambda x, p: stats.binom.logpmf(x, 12, p),
        [0.3],
        lambda r: [r.beta(0.5, 0.5)],
    ),
    "Poisson": (ll.Poisson(), stats.poisson.logpmf, [2.5], lambda r: [spread(r, 0.01, 1e5)]),
    "Geometric": (
        ll.Geometric(),
        lambda x, p: stats.nbinom.logpmf(x, 1, p),
        [0.3],
        lambda r: [spread(r, 1e-4, 1)],
    ),
    "NegativeBinomial": (
        ll.NegativeBinomial(),
        stats.nbinom.logpmf,
        [2, 0.3],
        lambda r: [spread(r, 0.1, 50), r.uniform(0.02, 0.95)],
    ),
    "Multinomial": (
        ll.Multinomial(categories=3),
        multinomial_logpmf,
        [0.2, 0.5],
        lambda r: list(r.dirichlet([1, 1, 1])[:2]),
    ),
    "Normal": (
        ll.Normal(),
        lambda x, m, v: stats.norm.logpdf(x, m, np.sqrt(v)),
        [1, 4],
        lambda r: [r.normal(0, 1e3), spread(r, 1e-6, 1e6)],
    ),
    "MultivariateNormal": (
        ll.MultivariateNormal(dimension=2),
        binormal_logpdf,
        [1, 2, 2, 0.8, 1],
        _binormal,
    ),
    "Exponential": (
        ll.Exponential(),
        lambda x, r: stats.expon.logpdf(x, 0, 1 / r),
        [2],
        lambda r: [spread(r, 1e-6, 1e6)],
    ),
    "Gamma": (
        ll.Gamma(),
        lambda x, a, r: stats.gamma.logpdf(x, a, 0, 1 / r),
        [2, 3],
        lambda r: [spread(r, 0.05, 1e3), spread(r, 1e-6, 1e6)],
    ),
    "Beta": (
        ll.Beta(),
        stats.beta.logpdf,
        [2, 3],
        lambda r: [spread(r, 0.2, 200), spread(r, 0.2, 200)],
    ),
    "Weibull": (
        ll.Weibull(),
        lambda x, k, s: stats.weibull_min.logpdf(x, k, 0, s),
        [1.5, 2],
        lambda r: [spread(r, 0.1, 50), spread(r, 1e-6, 1e6)],
    ),
    "Cauchy": (
        ll.Cauchy(),
        stats.cauchy.logpdf,
        [1, 2],
        lambda r: [r.normal(0, 1e3), spread(r, 1e-3, 1e3)],
    ),
    "Uniform": (
        ll.Uniform(),
        lambda x, u: stats.uniform.logpdf(x, 0, u),
        [3],
        lambda r: [spread(r, 1e-6, 1e6)],
    ),
    "NormalMixture": (ll.NormalMixture(), mixture_logpdf, [0.4, 0, 1, 5, 2], _mixture),
}
SCALAR = [name for name in FAMILIES if not name.startswith("Multi")]


def example(name, n=80, seed=1):
    """A family's model, ordinary parameter values, and a sample from them."""
    model, _, values, _ = FAMILIES[name]
    truth = dict(zip(model.parameters, values, strict=True))
    return model, truth, model.sample(n, truth, seed=seed)


def typed(model):
    """The same model as a student would type it."""
    support = model.support
    ends = (support.low or support.fixed.low, support.high or support.fixed.high)
    ends = tuple(end if isinstance(end, int | float) else str(end) for end in ends)
    ranges = {name: str(allowed) for name, allowed in model.ranges.items()}
    return ll.Model.from_formula(model.formula, ends, ranges, model.discrete, model.known)
