"""How a practised user fits each family with iminuit and with SciPy.

iminuit gets a plain cost, sufficient statistics where they exist, moment or quantile starts, and
the same six starts for the mixture. Each function returns (cost, starts, limits).
"""

from math import lgamma, log

import numpy as np
from iminuit import Minuit
from scipy import special, stats

UNIT, POSITIVE, FREE = (1e-9, 1 - 1e-9), (1e-12, None), (None, None)


def successes(trials):
    def setup(x):
        hits, total = x.sum(), trials * len(x)
        start = min(max(hits / total, 0.01), 0.99)
        return lambda p: -hits * log(p) - (total - hits) * log(1 - p), [[start]], [UNIT]

    return setup


def poisson(x):
    total, n = x.sum(), len(x)
    return lambda m: n * m - total * log(m), [[total / n]], [POSITIVE]


def geometric(x):
    total, n = x.sum(), len(x)
    return lambda p: -n * log(p) - total * log(1 - p), [[n / (n + total)]], [UNIT]


def negative_binomial(x):
    values, counts = np.unique(x, return_counts=True)
    n, mean = len(x), x.mean()
    size = mean**2 / max(x.var() - mean, 0.1)

    def cost(r, p):
        rising = counts @ special.gammaln(values + r)
        return n * (lgamma(r) - r * log(p) - mean * log(1 - p)) - rising

    return cost, [[size, size / (size + mean)]], [POSITIVE, UNIT]


def multinomial(x):
    a, b, c = x.sum(axis=0)

    def cost(p, q):
        return -a * log(p) - b * log(q) - c * log(max(1 - p - q, 1e-300))

    return cost, [[max(a, 0.5) / len(x), max(b, 0.5) / len(x)]], [UNIT, UNIT]


def normal(x):
    n, mean, variance = len(x), x.mean(), x.var()

    def cost(m, v):
        return n / 2 * (log(v) + (variance + (mean - m) ** 2) / v)

    return cost, [[mean, variance]], [FREE, POSITIVE]


def binormal(x):
    n, (u, v), ((sa, sb), (_, sc)) = len(x), x.mean(axis=0), np.cov(x.T, bias=True).tolist()

    def cost(m1, m2, a, b, c):
        determinant, d, e = max(a * c - b * b, 1e-300), u - m1, v - m2
        spread = c * (sa + d * d) - 2 * b * (sb + d * e) + a * (sc + e * e)
        return n / 2 * (log(determinant) + spread / determinant)

    return cost, [[u, v, sa, sb, sc]], [FREE, FREE, POSITIVE, FREE, POSITIVE]


def exponential(x):
    total, n = x.sum(), len(x)
    return lambda r: r * total - n * log(r), [[n / total]], [POSITIVE]


def gamma(x):
    n, mean, mean_log = len(x), x.mean(), np.log(x).mean()
    shape = 0.5 / (log(mean) - mean_log)

    def cost(a, r):
        return n * (lgamma(a) - a * log(r) - (a - 1) * mean_log + r * mean)

    return cost, [[shape, shape / mean]], [POSITIVE, POSITIVE]


def beta(x):
    n, mean, left, right = len(x), x.mean(), np.log(x).mean(), np.log1p(-x).mean()
    total = mean * (1 - mean) / x.var() - 1

    def cost(a, b):
        return n * (lgamma(a) + lgamma(b) - lgamma(a + b) - (a - 1) * left - (b - 1) * right)

    return cost, [[mean * total, (1 - mean) * total]], [POSITIVE, POSITIVE]


def weibull(x):
    n, logs = len(x), np.log(x)
    mean, shape = logs.mean(), 1.28 / logs.std()

    def cost(k, s):
        return np.exp(k * (logs - log(s))).sum() - n * (log(k) - k * log(s) + (k - 1) * mean)

    return cost, [[shape, np.exp(mean + 0.577 / shape)]], [POSITIVE, POSITIVE]


def cauchy(x):
    lower, median, upper = np.sort(x)[[len(x) // 4, len(x) // 2, 3 * len(x) // 4]]

    def cost(m, s):
        return np.log(s * s + (x - m) ** 2).sum() - len(x) * log(s)

    return cost, [[median, (upper - lower) / 2]], [FREE, POSITIVE]


def uniform(x):
    largest = x.max()
    return lambda u: len(x) * log(u), [[1.01 * largest]], [(largest, None)]


def mixture(x):
    def cost(w, m1, v1, m2, v2):
        first = w / v1**0.5 * np.exp((x - m1) ** 2 / (-2 * v1))
        second = (1 - w) / v2**0.5 * np.exp((x - m2) ** 2 / (-2 * v2))
        return -np.log(first + second + 1e-300).sum()

    ordered, floor, starts = np.sort(x), x.var() / 100, []
    for share in (0.1, 0.3, 0.5, 0.7, 0.9):
        left, right = np.split(ordered, [int(share * len(x))])
        starts.append([share, left.mean(), left.var() + floor, right.mean(), right.var() + floor])
    inner = ordered[len(x) // 4 : -len(x) // 4]
    starts.append([0.5, inner.mean(), inner.var() + floor, x.mean(), 2 * x.var()])
    return cost, starts, [UNIT, FREE, (floor, None), FREE, (floor, None)]


def rayleigh(x):
    n, squares = len(x), x @ x
    return lambda s: 2 * n * log(s) + squares / (2 * s * s), [[x.mean() * 0.8]], [POSITIVE]


def logistic(x):
    def cost(m, s):
        z = (m - x) / s
        return len(x) * log(s) + (2 * np.log1p(np.exp(z)) - z).sum()

    return cost, [[x.mean(), 0.55 * x.std()]], [FREE, POSITIVE]


def minuit(setup, x, errors=False):
    """The best of iminuit's fits from each start."""
    cost, starts, limits = setup(x)
    fits = []
    for start in starts:
        fit = Minuit(cost, *start)
        fit.errordef, fit.limits = Minuit.LIKELIHOOD, limits
        fits.append(fit.migrad())
    best = min(fits, key=lambda fit: fit.fval)
    return best.hesse() if errors else best


def _scipy_normal(x):
    mean, sd = stats.norm.fit(x)
    return mean, sd**2


def _scipy_gamma(x):
    shape, _, scale = stats.gamma.fit(x, floc=0)
    return shape, 1 / scale


def _scipy_binormal(x):
    mean, cov = stats.multivariate_normal.fit(x)
    return *mean, cov[0, 0], cov[1, 0], cov[1, 1]


SCIPY = {
    "Normal": _scipy_normal,
    "MultivariateNormal": _scipy_binormal,
    "Exponential": lambda x: [1 / stats.expon.fit(x, floc=0)[1]],
    "Gamma": _scipy_gamma,
    "Beta": lambda x: stats.beta.fit(x, floc=0, fscale=1)[:2],
    "Weibull": lambda x: stats.weibull_min.fit(x, floc=0)[::2],
    "Cauchy": stats.cauchy.fit,
    "Uniform": lambda x: stats.uniform.fit(x, floc=0)[1:],
    "typed Rayleigh": lambda x: stats.rayleigh.fit(x, floc=0)[1:],
    "typed logistic": stats.logistic.fit,
}
