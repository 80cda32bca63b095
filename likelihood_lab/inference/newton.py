"""Newton's method, on many log likelihoods at once.

Each parameter moves on a scale that stretches its range over the whole line (the log of a rate,
the logit of a probability), so no step can leave the range and units do not matter.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, diagonal, solve, unpack, without
from .objective import Objective

# How a climb ends: at a peak; on ground too flat to go on; still rising; or unable to begin.
PEAK, PLATEAU, RISING, IMPOSSIBLE = range(4)
MAX_STEPS = 150
MAX_STRIDE = 2.5  # On the stretched scale.
CONVERGED = 1e-7  # Squared distance to the peak, in standard errors, before the last step.
CHUNK = 4096


@dataclass
class Summit:
    """Where each climb ended. `curvature` is minus the Hessian's diagonal."""

    theta: Array
    value: Array
    state: Array
    curvature: Array

    def replace(self, chosen: Any, other: "Summit", among: Any = slice(None)) -> None:
        for name, array in vars(self).items():
            array[..., chosen] = getattr(other, name)[..., among]


def _stretch(theta: Array, limits: Array) -> tuple[Array, Array, Array]:
    """dθ/dz for the stretched scale z, the share of the range below θ, and which have no limits."""
    below, above = theta - limits[0], limits[1] - theta
    unlimited = np.isinf(limits[0]) & np.isinf(limits[1])
    slope = np.where(unlimited, 1.0, 1 / (1 / below + 1 / above))
    return slope, np.where(unlimited, 0.5, 1 / (1 + above / below)), unlimited


def _uphill(information: Array, gradient: Array) -> Array:
    """Where the surface is not concave, step as if each curvature had the sign of a peak."""
    scale = np.sqrt(np.abs(diagonal(information)) + 1e-3 * np.abs(gradient) ** 2 + 1e-300)
    scaled = np.nan_to_num(information / scale / scale[:, None], posinf=0, neginf=0)
    curvatures, axes = np.linalg.eigh(scaled.T)
    slopes = np.einsum("bij,ib->bj", axes, gradient / scale)
    lengths = slopes / np.maximum(np.abs(curvatures), 1e-10)
    saddle = (curvatures < -1e-4) & (np.abs(lengths) < 1e-2)  # Nothing else would move it off.
    return (
        np.einsum("bij,bj->ib", axes, np.where(saddle, np.copysign(0.3, slopes), lengths)) / scale
    )


def newton(objective: Objective, start: Array, rows: Array, pinned: Array | None = None) -> Summit:
    """Climb from each column of `start`, leaving the parameters marked in `pinned` where they are."""
    count = len(rows)
    summit = Summit(start.copy(), np.empty(count), np.empty(count, int), np.zeros(start.shape))
    for first in range(0, count, CHUNK):
        _climb(objective, summit, np.arange(first, min(first + CHUNK, count)), rows, pinned)
    return summit


def _climb(objective: Objective, summit: Summit, live: Array, rows: Array, pinned: Any) -> None:
    k, rows, theta = objective.k, rows[live], summit.theta[:, live]
    pinned = None if pinned is None else pinned[:, live]
    here = objective.derivatives(theta, rows)
    length, earlier_pivots = np.ones(len(live)), np.full(theta.shape, np.nan)
    earlier_gain, flat_steps = np.full(len(live), np.inf), np.zeros(len(live))
    for remaining in range(MAX_STEPS, -1, -1):
        value, gradient, hessian = unpack(here, k)
        slope, share, unlimited = _stretch(theta, objective.limits(rows))
        pull = gradient * slope
        information = hessian * -slope * slope[:, None]
        diagonal(information)[:] += pull * (2 * share - 1)
        if pinned is not None:
            pull, information = np.where(pinned, 0, pull), without(information, pinned)
        step, pivots = solve(information, pull[:, None])
        step = step[:, 0]
        concave = (pivots > objective.precision * np.abs(diagonal(information))).all(axis=0)
        if not concave.all():
            step[:, ~concave] = _uphill(information[..., ~concave], pull[:, ~concave])
        gain = (pull * step).sum(axis=0)  # Twice the rise that the step promises.
        stride = np.where(unlimited, 0, np.abs(step)).max(axis=0)
        step *= length * np.minimum(1, MAX_STRIDE / stride)
        grown = np.expm1(step)
        move = np.where(unlimited, step, slope * grown / (1 + share * grown))
        trial = theta + move if pinned is None else np.where(pinned, theta, theta + move)

        # An estimate that runs off also gains little. A true peak's curvature stops changing.
        near = concave & (stride < 0.1) & (gain < 1e-2) & (length == 1)
        peak = near & (stride < 1e-3)
        if peak.any():
            possible = np.where(trial == theta, 0, np.abs(pull * step)).sum(axis=0)
            steady = (np.abs(pivots / earlier_pivots - 1) < 0.1) & (unlimited | (pivots > 1e-7))
            peak &= (np.minimum(gain, possible) < CONVERGED) & steady.all(axis=0)
        flat_steps = np.where(
            (gain < 1e-8) & (gain <= earlier_gain), flat_steps + 1, flat_steps * (gain < 1e-6)
        )
        done = peak | (flat_steps > 3) | (length < 1e-30) | ~np.isfinite(value + gain)
        done |= (remaining == 0) | ((length < 1) & (length * gain < 1e-11))
        if done.any():
            ended = np.where(peak, PEAK, np.where(gain < 1e-2, PLATEAU, RISING))
            places = live[done]
            summit.state[places] = np.where(value > -np.inf, ended, IMPOSSIBLE)[done]
            summit.theta[:, places] = np.where(peak, trial, theta)[:, done]
            summit.value[places] = np.fmax(np.where(peak, value + gain / 2, value), -np.inf)[done]
            summit.curvature[:, places] = -diagonal(hessian)[:, done]
            if done.all():
                return
            keep = np.flatnonzero(~done)
            state = (
                live,
                rows,
                theta,
                trial,
                here,
                length,
                near,
                gain,
                pull,
                step,
                pivots,
                flat_steps,
            )
            live, rows, theta, trial, here, length, near, gain, pull, step, pivots, flat_steps = (
                array.take(keep, axis=-1) for array in state
            )
            pinned = None if pinned is None else pinned[:, keep]

        there = objective.derivatives(trial, rows)
        rise = there[0] - here[0]
        # Near the peak the rise is smaller than rounding error, and the score is the better guide.
        better = (rise > np.where(near, -1e-3, 0)) & (rise < np.inf)
        earlier_pivots, earlier_gain = pivots, gain
        if better.all():
            theta, here, length = trial, there, np.ones(len(live))
        else:
            promised = (pull * step).sum(axis=0)  # Shorten to the top of a parabola.
            shorter = np.fmin(np.fmax(promised / (promised - rise) / 2, 0.03), 0.5)
            theta, here = np.where(better, trial, theta), np.where(better, there, here)
            length = np.where(better, 1.0, length * shorter)
            earlier_pivots = np.where(better, pivots, np.nan)
