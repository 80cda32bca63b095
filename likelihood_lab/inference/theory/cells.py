"""Tests on counts in cells. The cells run along the last axis of every array."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from likelihood_lab.numerics.arrays import Array


def likelihood_ratio(observed: Array, expected: Array) -> Array:
    """G² = 2 Σ O log(O/E), where O and E have the same total."""
    return 2 * scipy.special.kl_div(observed, expected).sum(axis=-1)


def pearson(observed: Array, expected: Array) -> Array:
    """The score statistic, X² = Σ (O − E)²/E. A cell with O = E = 0 adds nothing."""
    squares = (observed - expected) ** 2
    return (squares / np.where(squares > 0, expected, 1)).sum(axis=-1)


def wald(observed: Array, expected: Array) -> Array:
    """Σ (O − E)²/O: the Wald statistic for a null that gives every probability."""
    return pearson(expected, observed)


def chi_squared_tail(statistic: ArrayLike, df: int) -> Array:
    """P(χ² > statistic)."""
    return scipy.special.chdtrc(df, statistic)


def chi_squared_cut(df: int, size: float = 0.05) -> float:
    """The value that χ² exceeds with this probability."""
    return float(scipy.special.chdtri(df, size))


def hardy_weinberg(share: ArrayLike) -> Array:
    """The chances θ², 2θ(1 − θ) and (1 − θ)² of the genotypes, when one allele has share θ."""
    share = np.asarray(share)
    return np.stack([share**2, 2 * share * (1 - share), (1 - share) ** 2], axis=-1)


def equilibrium_counts(observed: Array) -> Array:
    """The counts expected under Hardy–Weinberg, at the MLE of θ."""
    n = observed.sum(axis=-1)
    return n[..., None] * hardy_weinberg((observed[..., 0] + observed[..., 1] / 2) / n)


def inbred_counts(observed: Array) -> Array:
    """The counts expected at the MLE when the middle cell may fall short of Hardy–Weinberg only."""
    equilibrium = equilibrium_counts(observed)
    return np.where(observed[..., 1:2] < equilibrium[..., 1:2], observed, equilibrium)


def every_table(n: int, chances: Array) -> tuple[Array, Array]:
    """Every way to put n people in three cells, and the probability of each."""
    first, first_two = np.triu_indices(n + 1)
    tables = np.stack([first, first_two - first, n - first_two], axis=-1)
    log_factorial = scipy.special.gammaln(np.arange(n + 1) + 1)
    orderings = log_factorial[n] - log_factorial[tables].sum(axis=-1)
    return tables, np.exp(orderings + tables @ np.log(chances))


def exact_tail(statistics: Array, probabilities: Array, points: Array) -> Array:
    """P(statistic > point), at increasing points, from every outcome and its probability."""
    between = np.bincount(np.searchsorted(points, statistics), probabilities, len(points) + 1)
    return np.cumsum(between[::-1])[-2::-1]
