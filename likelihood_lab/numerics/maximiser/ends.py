"""Compare the ends of climbs. They are (k, S, B) for B functions, highest first along S."""

import numpy as np

from ..arrays import Array
from .surface import SAME_HEIGHT, Status, Summit, Surface

SOFT = 1.0  # With less curvature than this on a log scale, a peak may well have rivals.
NUDGES = np.array([0, 3e-13, -3e-13, 7e-13, -7e-13])[:, None]  # They change only the last digits.
DOUBT = 30  # Times the rounding error that so few nudges show. Elsewhere it may be larger.


def rounding(surface: Surface, theta: Array, rows: Array) -> Array:
    """The size of the rounding error in the heights, which tiny nudges bring to light."""
    nudged = ~surface.limits.unlimited[..., None]  # A position may be huge beside its error.
    if surface.whole is not None:
        nudged[surface.whole] = False
    nudges = NUDGES * nudged
    centre, *sides = surface.heights(theta[:, None] * (1 + nudges), rows)
    bends = np.abs(np.array([sides[0] + sides[1], sides[2] + sides[3]]) - 2 * centre)
    return np.where(np.isfinite(bends), bends, 0).max(axis=0, initial=0) / 2


def joined(ends: Summit, more: Summit, places: Array) -> Summit:
    """Add the ends of further climbs on some of the functions."""
    count = len(ends.value)
    result = Summit.unstarted(
        np.full((len(ends.theta), count + len(more.value), ends.value.shape[1]), np.nan)
    )
    result[:count, :], result[count:, places] = ends, more
    return highest_first(result)


def best_peaks(ends: Summit) -> Summit:
    """Each function's highest peak, with NaN for `theta` where there is none.

    A plateau above every peak means that the supremum is approached and never reached. A function
    that is unbounded somewhere, as a mixture's likelihood is, keeps its best local maximum.
    """
    best = ends[ends.peaked.argmax(axis=0), np.arange(ends.value.shape[1])]
    beaten = (ends.status == Status.PLATEAU) & (ends.value > best.value + SAME_HEIGHT)
    best.theta[:, ~best.peaked | beaten.any(axis=0)] = np.nan
    return best


def distinct_peaks(surface: Surface, ends: Summit, rows: Array) -> Array:
    """Which ends are peaks, and not repeats: as high as an earlier one, with no dip between."""
    waiting, distinct, each = ends.peaked, np.zeros(ends.value.shape, bool), np.arange(len(rows))
    while waiting.any():
        first = waiting.argmax(axis=0)
        distinct[first, each] |= waiting[first, each]
        waiting[first, each] = False
        tied = (waiting & (ends.value[first, each] - ends.value < SAME_HEIGHT)).nonzero()
        if len(tied[0]):
            one, other = ends.theta[:, *tied], ends.theta[:, first[tied[1]], tied[1]]
            own = rows[tied[1]]
            dip = surface.values(one, own) - surface.values(one + 0.4 * (other - one), own)
            waiting[tied] = dip > SAME_HEIGHT / 1000
            if waiting[tied].any():
                waiting[tied] &= dip > DOUBT * rounding(surface, one, own)
    return distinct


def agreed(ends: Summit) -> Array:
    """Whether all of a function's climbs have reached peaks of the same height."""
    same = ends.peaked & (ends.value[0] - ends.value < SAME_HEIGHT)
    return (same | (ends.status == Status.UNSTARTED)).all(axis=0) & same[0]


def firm_height(ends: Summit) -> Array:
    return np.where(ends.firm, ends.value, -np.inf).max(axis=0)


def is_soft(ends: Summit) -> Array:
    return (ends.firmness > 0) & (ends.firmness < SOFT)


def highest_first(ends: Summit) -> Summit:
    if len(ends.value) == 1:
        return ends
    order = np.argsort(-ends.value.round(9), axis=0, kind="stable")  # Ties keep their order.
    return ends[order, np.arange(order.shape[1])]
