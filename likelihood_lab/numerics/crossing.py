"""Find where a rising function first reaches zero, for many searches at once.

SciPy's root finders need a bracket and a function that is defined all through it. Here each value
costs a climb that starts from the last, the function may level off or end, and two or three values
usually suffice, so this is the secant method, safeguarded by bisection.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Array

HIT = 1e-6  # One more secant step from so small a value leaves an error of about 1e-9.
NOISY = 1e-3  # Rounding error up to this moves a crossing by less than its printed digits.
MAX_TURNS = 200
SECANT_TURNS = 10  # After so many, every other step bisects, which cannot fail.
LEVEL = 1e-3  # A rise below this share of what is left, and slowing, will never arrive.
STILL = 1e-9  # A rise so small, many steps out, is rounding error on level ground.
NARROWEST = 1e-13  # Of t. A bracket so narrow holds a jump, not a crossing.
UNDEFINED_WITHIN = 1e-3  # Of t. Looking any closer at where the function ends is of no use.
NO_JUMP = 1e-2  # A closed bracket with a value this near zero is only steep.
NEAREST, FURTHEST = 1e-100, 1e15


def crossing(
    excess: Callable[[Array, Array], Array],
    at_zero: Array,
    first: Array,
    stride: Array,
    least: float = -np.inf,
) -> tuple[Array, Array]:
    """The t > 0 at which `excess(t, searches)` turns positive, and whether it jumps there.

    Each search starts at `first`, and moves outwards by at most `stride` until it has a bracket.
    t is ∞ if the function levels off below zero, and NaN if it is undefined before it crosses.
    A function that is at the `least` it can be has only not begun to rise.
    At a jump, t is the last point before it.
    """
    result, live = np.where(at_zero >= 0, 0, np.nan), np.flatnonzero(at_zero < 0)
    jumps = np.zeros(len(first), bool)
    t, stride = np.minimum(first, stride)[live], stride[live]
    state = np.zeros((8, len(live)))
    state[1], state[3] = np.inf, at_zero[live]
    for turn in range(MAX_TURNS):
        if not len(live):
            break
        value = excess(t, live)
        inner, outer, before, value_before, rise_before, undefined, insides, levels = state
        inside, rise = value < 0, value - value_before
        inner = np.where(inside, t, inner)
        outer = np.where(inside, np.where(t < outer, outer, np.inf), t)
        undefined = np.where(inside, undefined, np.isnan(value))
        insides, unbracketed = (insides + 1) * inside, np.isinf(outer)

        secant = t - value * (t - before) / rise
        trusted = (inner < secant) & (secant < outer) & (turn < SECANT_TURNS or turn % 2 == 0)
        following = np.where(trusted, secant, np.where(inner > 0, (inner + outer) / 2, outer / 8))
        # The point outside may have been a climb that failed from afar. Try it again from nearby.
        following = np.where((insides % 3 == 0) & inside & ~trusted, outer, following)
        furthest = t + np.minimum(stride, t + 1)
        following = np.where(unbracketed, np.minimum(following, furthest), following)

        # A function that has barely left its start is not level, unless its rises are shrinking.
        shrinking = np.abs(rise) <= np.abs(rise_before) / 2 + STILL
        moved = (np.abs(value - at_zero[live]) > LEVEL) | (turn > 3) & shrinking
        moved &= value > least + LEVEL
        slowing = (np.abs(rise) < -LEVEL * value) & (np.abs(rise) <= np.abs(rise_before) + HIT)
        levels = (levels + 1) * (unbracketed & slowing & moved)
        hit = (np.abs(value) < HIT) & np.isfinite(secant) | (value == 0)
        # Beside zero, a rising function that seems to fall has met its own rounding error.
        hit |= (rise * (t - before) < 0) & (np.abs(value) + np.abs(value_before) < NOISY)
        closed = outer - inner < np.where(undefined, UNDEFINED_WITHIN, NARROWEST) * inner
        done = hit | (levels > 1) | closed | (outer < NEAREST) | (t > FURTHEST)

        otherwise = np.where(unbracketed, np.inf, np.where(undefined, np.nan, inner))
        result[live[done]] = np.where(hit, np.where(trusted, secant, t), otherwise)[done]
        jumps[live[done]] = (~unbracketed & ~(np.abs(value) < NO_JUMP))[done]
        state = np.array([inner, outer, t, value, rise, undefined, insides, levels])[:, ~done]
        live, t, stride = live[~done], following[~done], stride[~done]
    result[live[np.isinf(state[1])]] = np.inf
    return result, jumps
