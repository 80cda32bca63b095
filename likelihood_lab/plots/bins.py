"""The bins and bars of every histogram."""

import numpy as np
from numpy.typing import ArrayLike

from likelihood_lab.arrays import Array


def bin_count(n: float) -> int:
    """How many bins suit a sample of this size."""
    return int(np.clip(1.5 * np.sqrt(n), 6, 50))


def bin_edges(values: Array, low: float, high: float, bins: int = 50, whole: bool = False) -> Array:
    """About `bins` equal bins that cover `low` to `high`.

    If the values lie on a lattice, each bin gets as many of its points: otherwise the histogram of
    a proportion is a comb that no density could match. `whole` says that it is the whole numbers.
    """
    if low == high:
        return np.array([low - 0.5, high + 0.5])
    width = (high - low) / bins
    lattice = (0.0, 1.0) if whole else _lattice(values[(low <= values) & (values <= high)], width)
    if lattice is None:
        return np.linspace(low, high, bins + 1)
    point, step = lattice
    width = step * max(1, round(width / step))
    start = point + step * (np.floor((low - point) / step + 0.5) - 0.5)
    return start + width * np.arange(np.ceil((high - start) / width) + 1)


def _lattice(values: Array, width: float) -> tuple[float, float] | None:
    """One point and the spacing, if the values keep falling on evenly spaced points."""
    gaps = np.diff(np.sort(values))
    gaps = gaps[gaps > 1e-5 * width]  # The rest are repeats, but for rounding.
    if 0 < len(gaps) < len(values) / 3 - 1 and np.allclose(np.median(gaps), gaps.min(), rtol=0.01):
        return values.min(), gaps.min()
    return None


def bar_heights(values: ArrayLike, edges: Array, weights: Array | None = None) -> Array:
    """Heights on the density scale. Values outside the bins, and NaN, still count in the total."""
    total = np.size(values) if weights is None else weights.sum()
    return np.histogram(values, edges, weights=weights)[0] / ((total or 1) * np.diff(edges))
