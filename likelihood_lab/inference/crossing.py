"""Find where a statistic first reaches its critical value, for many searches at once."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array


def crossing(
    excess: Callable[[Array, Array], Array], at_zero: Array, first: Array, stride: Array
) -> Array:
    """The t > 0 at which `excess(t, searches)` turns positive: ∞ if it levels off below zero.

    Each search starts at `first`, and moves outwards by at most `stride` until it has a bracket.
    It gives NaN if the statistic is undefined before it crosses.
    """
    result, live = np.full(len(first), np.nan), np.flatnonzero(at_zero < 0)
    result[at_zero >= 0] = 0
    t, stride = np.minimum(first, stride)[live], stride[live]
    zeros = np.zeros(len(live))
    # The last points inside and outside, the previous point, its value and its rise, and whether
    # the point outside was undefined.
    state = np.array([zeros, zeros + np.inf, zeros, at_zero[live], zeros, zeros])
    for turn in range(200):
        if not len(live):
            break
        value = excess(t, live)
        inner, outer, before, value_before, rise_before, undefined = state
        inside = value < 0
        inner, outer = np.where(inside, t, inner), np.where(inside, outer, t)
        undefined = np.where(inside, undefined, np.isnan(value))
        rise = value - value_before
        secant = t - value * (t - before) / rise
        furthest = t + np.minimum(stride, t + 1)
        trusted = (inner < secant) & (secant < outer) & ((turn < 10) | (turn % 2 == 0))
        following = np.where(trusted, secant, np.where(inner > 0, (inner + outer) / 2, outer / 8))
        following = np.where(np.isinf(outer), np.minimum(following, furthest), following)

        # A statistic that has barely left its start is not level, unless its rises are shrinking.
        begun = (value > at_zero[live] + 1e-3) | (turn > 3) & (rise > 1e-10) & (
            rise < rise_before / 2
        )
        slowing = (np.abs(rise) < -1e-3 * value) & (np.abs(rise) <= np.abs(rise_before))
        level = np.isinf(outer) & begun & slowing
        hit = (np.abs(value) < 1e-6) & np.isfinite(secant) | (value == 0)
        closed = outer - inner < np.where(undefined > 0, 1e-3, 1e-13) * inner
        done = hit | level | closed | (outer < 1e-100) | (t > 1e15)
        answer = np.where(
            hit,
            np.where(trusted, secant, t),
            np.where(np.isinf(outer), np.inf, np.where(undefined > 0, np.nan, inner)),
        )
        result[live[done]] = answer[done]
        state = np.array([inner, outer, t, value, rise, undefined])[:, ~done]
        live, t, stride = live[~done], following[~done], stride[~done]
    result[live[np.isinf(state[1])]] = np.inf
    return result
