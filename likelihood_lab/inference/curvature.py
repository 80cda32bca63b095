"""Check a single fit's derivatives against the heights around it, and mend numerical ones."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, diagonal, dot, inverse, unpack, without
from ..numerics.differences import ROOM, Differences
from ..numerics.maximiser.surface import SAME_HEIGHT
from .covariance import Covariance, at_maxima, rough_covariance
from .maxima import Maxima

CURVATURE_ERROR = 0.005  # Relative. The heights around a peak must confirm its Hessian to this.
SHORTEST_CHECK, LONGEST_CHECK = 0.002, 0.2  # In standard errors. Rounding error may force a longer.
POLISHED = 1e-12  # The square of a step, in standard errors, that is not worth taking.
POLISHES = 5  # Steps. In a curved valley, every other one only returns to the floor.


def polished(maxima: Maxima) -> Maxima:
    """Numerical derivatives can leave a climb just short, above all in a curved valley."""
    objective, held, moved = maxima.objective, maxima.on_boundary, maxima
    if maxima.flat[0] or held.all():
        return maxima
    for _ in range(POLISHES):
        _, gradient, hessian = unpack(moved.derivatives, objective.k)
        gradient = np.where(held, 0, gradient)
        step = dot(inverse(without(-hessian, held)), gradient[:, None])
        theta = moved.theta + step
        if not (
            POLISHED < dot(gradient, step)[0] < SAME_HEIGHT and objective.limits.contain(theta)
        ):
            break
        moved = Maxima(objective, theta, maxima.ends)
    return moved if moved is maxima or moved.value[0] >= maxima.value[0] else maxima


def remeasured(maxima: Maxima) -> Maxima:
    """A single fit, with its derivatives taken again over a small part of a standard error.

    The usual steps are longer. They can bend too much beside an end of the support, or on a ridge.
    """
    objective, free = maxima.objective, ~maxima.on_boundary[:, 0]
    axes = _axes(rough_covariance(maxima), free)

    def height(moves: Sequence[Array]) -> Array:
        points = maxima.theta[..., None] + np.tensordot(axes, np.array(moves)[..., 0], 1)
        return objective.heights(points, objective.rows)[..., None]

    m = axes.shape[1]
    anywhere = Differences(np.outer([-np.inf, np.inf], np.ones(m)))
    value, slopes, bends = unpack(np.ravel(anywhere.derivatives(height, np.zeros((m, 1, 1)))), m)
    back, again = np.zeros(axes.T.shape), Maxima(objective, maxima.theta, maxima.ends)
    back[:, free] = np.linalg.inv(axes[free])
    again.derivatives = np.r_[value, slopes @ back, (back.T @ bends @ back).ravel()][:, None]
    return again


def _axes(found: Covariance, free: Array) -> Array:
    """(k, free) moves of one standard error, along which the estimates are uncorrelated."""
    axes = np.zeros((len(free), free.sum()))
    axes[free] = np.linalg.cholesky(found.along[free][:, free, 0])
    return axes if found.basis is None else found.basis @ axes


def curvature_holds(maxima: Maxima) -> bool:
    """Whether a single fit's heights fall as its Hessian says, along each axis of its ellipse.

    They do not at a kink that nobody declared, or where a formula has lost its digits.
    """
    objective = maxima.objective
    held = maxima.on_boundary | (np.arange(objective.k) == objective.whole)[:, None]
    free = ~held[:, 0]
    if maxima.flat[0] or not free.any():
        return True
    found = at_maxima(maxima, "observed", held)
    return not np.isnan(found.along).any() and _falls_by_half(maxima, _axes(found, free))


def smooth_in_each(maxima: Maxima) -> bool:
    """The same along each parameter alone. That rules out a kink, but not a bent valley."""
    bends = -diagonal(unpack(maxima.derivatives, maxima.objective.k)[2])[:, 0]
    return bool((bends > 0).all()) and _falls_by_half(maxima, np.diag(bends**-0.5))


def _falls_by_half(maxima: Maxima, axes: Array) -> bool:
    """Whether the parabola through the heights near the peak does, over each of the axes."""
    objective, theta, row = maxima.objective, maxima.theta, maxima.objective.rows
    noise = maxima.noise
    least = min((20 * noise / CURVATURE_ERROR) ** 0.5, LONGEST_CHECK)
    step = max(least, SHORTEST_CHECK)
    # Noise that the nudges missed needs a longer step. A formula hides no kink, so a shorter one
    # will do too, as a sharply curved valley needs.
    tried = [step, 4 * step, 16 * step] + ([] if objective.numerical else [max(least, step / 30)])
    room = np.abs(theta - objective.limits.ends).min(axis=0)
    longest = (ROOM * room / np.abs(axes)).min(axis=0, where=axes != 0, initial=1)
    for length in tried:
        lengths = np.minimum(length, longest) * np.array([[1], [-1], [2], [-2]])
        sides = objective.heights((theta[..., None] + axes[:, None] * lengths)[..., None], row)
        bends = (maxima.value[0] - sides[..., 0]) / lengths**2
        # Richardson's extrapolation takes out the fourth power, which is large in a curved valley.
        bend = np.array([4, 4, -1, -1]) / 3 @ bends
        if (np.abs(bend - 1) < CURVATURE_ERROR + 6 * noise / lengths[0] ** 2).all():
            return True
    return False
