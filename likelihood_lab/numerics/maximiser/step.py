"""One step of Newton's method with Levenberg–Marquardt damping, on many functions at once.

Each variable moves on a scale that stretches its range over the whole line (the log of a rate, the
logit of a probability), so no step leaves the range. Where the surface is not concave, each
curvature is replaced by its size (Nocedal and Wright, Numerical Optimization, section 3.4). A step
that fails is shortened by adding to the curvatures (Marquardt, 1963).

The tolerances suit a function that falls by ½ over one standard error.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, any_of, diagonal, dot, solve, unpack, without
from .surface import Surface

MAX_STRIDE = 2.5  # On the stretched scale. Over a longer step a parabola is a poor guide.
# A step's "gain" is twice the rise that it promises: the squared distance in standard errors.
NEAR = 1e-2  # With less gain than this, and a stride under NEAR_STRIDE, the parabola is trusted.
NEAR_STRIDE = 0.1
LEAST_BEND = 1e-13  # Of the largest. A smaller eigenvalue is rounding error.
SADDLE_BEND, SADDLE_SLOPE = 1e-4, 1e-2  # Ground that curves up more, and slopes less, is a saddle.
# On a straight slope down to an end, every step is 1 long. If the end is closed, it is lengthened.
STRAIGHT, LEAP = 0.2, 7
LAP = 8  # Steps over which a climb's pace is taken.
CAUTIOUS_GAIN = 0.1  # Steps as short as this do not jump from one hill to the next.


@dataclass
class Climbs:
    """The state of the climbs still under way. Every array has one column for each."""

    places: Array  # In the result.
    rows: Array
    theta: Array
    free: Array
    here: Array  # The height and derivatives at theta.
    damping: Array
    failures: Array  # Steps that failed in a row; if negative, steps that succeeded.
    blocked: Array  # Whether the last step that failed went where there is no value.
    gain: Array  # Of the step before, as are the rise that it brought and the pivots.
    rise: Array
    pivots: Array
    flat: Array  # How many steps have gained next to nothing.
    settled: Array  # How many steps in a row have looked like the last.
    earlier: Array  # The height at the end of the last lap.

    @classmethod
    def begun(cls, places: Array, rows: Array, theta: Array, free: Array, here: Array) -> "Climbs":
        none, never = np.zeros(len(rows)), np.full(theta.shape, np.inf)
        state = none, none, none, never[0], none, never, none, none, -never[0]
        return cls(places, rows, theta, free, here, *state)

    def only(self, kept: Array) -> "Climbs":
        return Climbs(*[getattr(self, name).take(kept, -1) for name in self.__match_args__])


class Step(NamedTuple):
    """What the parabola at each climb's position says. `gain` and `stride` ignore damping."""

    trial: Array
    move: Array  # To the trial, on the stretched scale...
    pull: Array  # ...on which these are the slopes and the sizes of the curvatures.
    bends: Array
    promised: Array  # The slope along the move, times its length.
    damping: Array
    gain: Array
    stride: Array
    pivots: Array
    near: Array

    @property
    def resistance(self) -> Array:
        """Adding this much to the damping would halve the step."""
        return self.promised / dot(self.move**2, _scale(self.bends, self.pull))

    def only(self, kept: Array) -> "Step":
        return Step(*[array.take(kept, -1) for array in self])


def aim(surface: Surface, climbs: Climbs, basis: Array | None, pins: bool, slow: bool) -> Step:
    """Work out the step on the stretched scale z, and the point that it leads to."""
    theta, limits = climbs.theta, surface.limits
    value, pull, hessian = unpack(climbs.here, len(theta))
    curvature = -hessian
    bends = diagonal(curvature)
    if limits.any_limited:
        low, high = limits.at(climbs.rows).ends
        below, above = 1 / (theta - low), 1 / (high - theta)
        slope = 1 / (below + above + limits.unlimited)  # dθ/dz
        share, pull = above * slope, pull * slope  # The share of the range that is below θ.
        curvature *= slope * slope[:, None]
        bends += pull * (share - below * slope)
    if pins:
        pull, curvature = np.where(climbs.free, pull, 0), without(curvature, ~climbs.free)
        bends = diagonal(curvature)

    solution, pivots = solve(curvature, pull[:, None])
    move, bends = solution[:, 0], np.abs(bends)
    concave = np.logical_and.reduce(pivots > surface.precision * bends)
    gain, stride = dot(pull, move), _stride(move, limits.limited)
    near = concave & (stride < NEAR_STRIDE) & (gain < NEAR) & (climbs.failures <= 0)
    promised, damping = gain, climbs.damping * ~near
    if any_of(~near):
        # Where the surface is nearly straight, a parabola promises more than there is to gain.
        credible = 4 * np.abs(value) + 50 * surface.size[0]
        credible = np.full(len(value), CAUTIOUS_GAIN) if slow else credible
        hard = (~concave | (damping > 0) | (stride > MAX_STRIDE) | (gain > credible)).nonzero()[0]
        if len(hard):
            promised, part = gain.copy(), slice(None) if len(hard) == len(gain) else hard
            own = pull[:, part]
            given = curvature[..., part], own, _scale(bends[:, part], own), damping[part]
            plain, move[:, part], damping[part] = _damped(*given, limits.limited, credible[part])
            gain[part], stride[part] = dot(own, plain), _stride(plain, limits.limited)
            promised[part] = dot(own, move[:, part])
    change = move if basis is None else basis @ move
    if limits.any_limited:
        grown = np.expm1(move)
        if limits.any_closed:
            towards = np.where(move < 0, *limits.at(climbs.rows).closed)
            steady = (
                (np.abs(np.abs(move) - 1) < STRAIGHT) & (gain < climbs.gain / 2) & (damping == 0)
            )
            grown = np.where(towards & steady & (climbs.rise > 0), np.expm1(LEAP * move), grown)
        change = np.where(limits.unlimited, change, slope * grown / (1 + share * grown))
    trial = np.where(climbs.free, theta + change, theta) if pins else theta + change
    return Step(trial, move, pull, bends, promised, damping, gain, stride, pivots, near)


def _stride(move: Array, limited: Array) -> Array:
    return np.maximum.reduce(np.abs(move) * limited)


def _scale(bends: Array, pull: Array) -> Array:
    """What damping is a multiple of. It is never 0, even on a straight slope."""
    return bends + 1e-3 * pull * pull + 1e-300


def _damped(
    curvature: Array, pull: Array, scale: Array, damping: Array, limited: Array, credible: Array
) -> tuple[Array, Array, Array]:
    """The uphill step without damping; with enough of it to be credible; and that damping."""
    root = np.sqrt(scale)
    scaled = curvature / root / root[:, None]
    bends, axes = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 0).T)
    bends, axes = bends.T, axes.transpose(1, 2, 0) / root[:, None]
    slopes, sizes = dot(axes, pull[:, None]), np.maximum(np.abs(bends), LEAST_BEND)
    saddle = (bends < -SADDLE_BEND) & (np.abs(slopes) < SADDLE_SLOPE * sizes)  # It needs a push.
    slopes = np.where(saddle, np.copysign(0.3 * sizes, slopes), slopes)
    plain = (axes * (slopes / sizes)).sum(axis=1)
    for last in (False, False, True):
        lengths = slopes / (sizes + damping)
        step, gain = (axes * lengths).sum(axis=1), dot(slopes, lengths)
        excess = np.fmax(_stride(step, limited) / MAX_STRIDE, gain / credible)
        if last or not any_of(excess > 1.5):
            break
        more = (excess - 1) * gain / dot(lengths, lengths)
        damping = np.where(excess > 1.5, damping + more, damping)
    return plain, step / np.fmax(excess, 1), damping
