"""Derivatives from central differences, with steps that the function itself sizes.

The function takes a list of k arrays that broadcast to (..., B, n), and gives an array of that
shape. Its last axis may hold terms, or be of length 1. Each term should change by about 1 over a
natural distance, as a log density does. Units then do not matter.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from .arrays import Array

Function = Callable[[Sequence[Array]], Array]

CHANGE = 4e-4  # A step changes a term by its root: truncation and rounding errors are then 1e-8.
PRECISION = 1e-8
ROOM = 0.02  # Of the distance to a limit. A function may be singular there.
RIDGE = 1e-3  # A curvature this far below the largest needs longer steps of its own.
MOST_STRETCH = 300  # Times a step. Along a narrower ridge than that, rounding error rules anyway.
AGREE = 1e-6  # Of CHANGE: about the error of the short steps.
STRAIGHT = 1e-3  # A slope is right to about its square where the bend is this share of the change.
LAST_DIGITS = 1e-12  # Of a term. A smaller bend is rounding error.
NOT_QUADRATIC = 1e-5  # A fourth difference above this shows a cliff within the step.
CRAMPED = 1e-6  # A step that a limit keeps to so small a change leaves a slope too few digits.
ONE_SIDED = 1e-4  # The change over a step to one side. The slope is right to about its square.
SHORTEST, RUNGS = 1e-40, 4.0 ** np.arange(100)  # Such steps are tried in any likely units.
MULTIPLES = (1, -1, 2, -2)
MAX_ROUNDS = 30  # Enough to go from a first guess to a step in any units that the data may have.


class Differences:
    """`ends` are the (2, k) limits of the variables. A variable in `skipped` is never moved."""

    def __init__(self, ends: Array, skipped: Sequence[int] = ()) -> None:
        self._low, self._high = ends[:, :, None, None]
        self._moved = [j for j in range(ends.shape[1]) if j not in skipped]

    def derivatives(self, f: Function, theta: Array, shares: Any = None) -> list[Array]:
        """Value, gradient and Hessian of each term at (k, B, 1 or n) `theta`, row by row.

        `shares` weighs the terms when the steps are sized.
        """
        k, moved = len(theta), self._moved
        if not moved:
            value = f(list(theta))
            return [value, *np.zeros((k + k * k, *value.shape))]
        steps, room, centre, sides = self._steps(f, theta, shares)
        axes = np.eye(k)[:, moved] * steps.T[:, None]  # (B, variable, direction)
        slope, bend = _along(f, theta, centre, axes, sides)
        turned = _along_ridges(axes, _mean(bend, shares), room)
        if turned is not None:
            along, back = _along(f, theta, centre, axes @ turned), np.linalg.inv(turned)
            finer = np.einsum("bdi,dbn->ibn", back, along[0])
            bent = np.einsum("bdi,djbn->ijbn", back, np.einsum("bej,debn->djbn", back, along[1]))
            # They only add digits. If they change the first ones, the ridge bends too much for
            # them.
            agree = _mean(np.abs(bent - bend).max(axis=(0, 1)), shares) < AGREE * CHANGE
            agree &= _mean(np.abs(finer - slope).max(axis=0), shares) < AGREE * CHANGE
            slope, bend = (
                np.where(agree[:, None], finer, slope),
                np.where(agree[:, None], bent, bend),
            )
        slope, bend = slope / steps[..., None], bend / (steps[:, None] * steps)[..., None]
        if len(moved) == k:
            return [centre, *slope, *bend.reshape(k * k, *centre.shape)]
        gradient, hessian = np.zeros((k, *centre.shape)), np.zeros((k, k, *centre.shape))
        gradient[moved], hessian[np.ix_(moved, moved)] = slope, bend
        return [centre, *gradient, *hessian.reshape(k * k, *centre.shape)]

    def slopes(self, f: Function, theta: Array, shares: Any = None) -> Array:
        """The gradient alone. Beside a kink or an edge, a term gets shorter steps of its own."""
        defined = np.isfinite(f(list(theta)))
        steps, _, centre, sides = self._steps(
            f, theta, defined if shares is None else defined * shares
        )
        long_bend = np.nan_to_num(np.abs(sides[0] + sides[1] - 2 * centre), posinf=0)
        result = np.zeros((len(theta), *centre.shape))
        found, waiting = result[self._moved], defined
        shortest = np.spacing(np.abs(theta[self._moved]).max(axis=-1))
        for shrink in (2.0**-8, 2.0**-14, 2.0**-20, 2.0**-26, 2.0**-32):
            step = np.maximum(steps * shrink, shortest)
            up, down = f(list(theta[:, None, None] + self._moves(theta, step, [1, -1])))
            found = np.where(waiting, (up - down) / (2 * step[..., None]), found)
            bend = np.abs(up + down - 2 * centre)
            # A smooth bend shrinks as the step's square, and that at a kink only as the step.
            usual = 10 * long_bend * shrink**2 + LAST_DIGITS * np.maximum(np.abs(centre), 1)
            waiting = waiting & ~((bend < STRAIGHT * np.abs(up - down) + usual) & (bend < np.inf))
            if not waiting.any():
                break
        result[self._moved] = found
        gaps = np.array([theta - self._low, self._high - theta]).min(axis=-1)
        for place, j in enumerate(self._moved):
            room = ROOM * gaps[:, j].min(axis=0)
            if (room < 10 * steps[place]).any():  # A limit has set the step.
                change = _mean(np.abs(sides[0, place] - sides[1, place]), defined)
                cramped = (room < 10 * steps[place]) & (change < CRAMPED) | (room < shortest[place])
                if cramped.any():
                    inward = np.where(gaps[0, j] < gaps[1, j], 1, -1)[:, None]
                    result[j, cramped] = _one_sided(f, theta, j, inward, centre)[cramped]
        return result

    def _moves(self, theta: Array, steps: Array, multiples: Sequence[float]) -> Array:
        """Each variable in turn moved by each multiple of its step: (k, multiple, variable, B,
        1)."""
        each = np.multiply.outer(multiples, steps)[..., None]
        return np.eye(len(theta))[:, None, self._moved, None, None] * each

    def _steps(self, f: Function, theta: Array, shares: Any) -> tuple[Array, Array, Array, Array]:
        """The steps; the longest that are safe; f here; and f at each of the MULTIPLES of each."""
        size = np.abs(theta[self._moved]).max(axis=-1)
        room = ROOM * np.minimum(theta - self._low, self._high - theta)[self._moved].min(axis=-1)
        wanted = np.fmin(np.where(size > 0, size / 100, 0.01), room)
        for _ in range(MAX_ROUNDS):
            # A power of two adds without rounding.
            steps = 2.0 ** np.floor(np.log2(np.maximum(wanted, np.spacing(size))))
            moves = self._moves(theta, steps, MULTIPLES).reshape(
                len(theta), 4 * len(steps), steps.shape[1], 1
            )
            every = f(
                list(theta[:, None] + np.concatenate([np.zeros_like(moves[:, :1]), moves], 1))
            )
            centre, sides = every[0], every[1:].reshape(4, len(steps), *every.shape[1:])
            near, far = sides[::2] + sides[1::2] - 2 * centre
            change = _mean(np.square(sides[2] - sides[3]) / 16 + np.abs(far) / 4, shares)
            room = np.where(_mean(np.abs(far - 4 * near), shares) > NOT_QUADRATIC, steps / 3, room)
            room = np.where(change < np.inf, room, steps / 100)  # It stepped off the support.
            wanted = np.fmin(steps * np.clip(np.sqrt(CHANGE / change), 1e-2, 1e4), room)
            ratio = np.maximum(wanted, np.spacing(size)) / steps
            unsettled = ((ratio < 0.9) | (ratio > 5)) & np.isfinite(_mean(centre, shares))
            if not unsettled.any():
                break
            wanted = np.where(unsettled, wanted, steps)
        return steps, room, centre, sides


def _one_sided(f: Function, theta: Array, j: int, inward: Array, centre: Array) -> Array:
    """Each term's slope in variable j, from steps away from a limit. It is infinite like √θ's."""
    rungs = np.maximum(4 * np.spacing(np.abs(theta[j])), SHORTEST) * RUNGS[:, None, None]
    moved = theta[j] + inward * rungs
    at = [moved if i == j else value for i, value in enumerate(theta)]
    changes, steps = np.broadcast_arrays(f(at) - centre, moved - theta[j])
    most = np.maximum(ONE_SIDED, PRECISION * np.abs(centre))
    small = np.logical_and.accumulate(np.abs(changes) < most)
    last = (small.sum(axis=0) - 1).clip(1)[None]
    near, far, step = (
        np.take_along_axis(a, last - back, 0)[0]
        for a, back in ((changes, 1), (changes, 0), (steps, 1))
    )
    steep = ~small[1] | (np.abs(far) < 3 * np.abs(near)) & (np.abs(near) > most / 100)
    return np.where(steep, np.inf, (16 * near - far) / (12 * step))


def _mean(terms: Array, shares: Any) -> Array:
    if shares is None:
        return terms.mean(axis=-1) if terms.shape[-1] > 1 else terms[..., 0]
    return np.where(shares > 0, terms * shares, 0).sum(axis=-1) / shares.sum(axis=-1).clip(1e-300)


def _along(
    f: Function, theta: Array, centre: Array, axes: Array, sides: Array | None = None
) -> tuple[Array, Array]:
    """Slopes and bends along the `axes`, with Richardson's extrapolation from one and two steps.

    `sides` is f along the single axes, if that is known already.
    """
    m = axes.shape[2]
    first, second = np.array([*combinations(range(m), 2)], int).reshape(-1, 2).T
    single = axes.transpose(1, 2, 0)
    moves = single[:, first] + single[:, second]
    moves = np.concatenate([single, moves], axis=1) if sides is None else moves
    if moves.shape[1]:
        every = np.concatenate([multiple * moves for multiple in MULTIPLES], axis=1)
        more = f(list(theta[:, None] + every[..., None])).reshape(4, moves.shape[1], *centre.shape)
        sides = more if sides is None else np.concatenate([sides, more], axis=1)
    assert sides is not None
    up, down, far_up, far_down = sides
    slope = (8 * (up[:m] - down[:m]) - (far_up[:m] - far_down[:m])) / 12
    bend = (16 * (up + down - 2 * centre) - (far_up + far_down - 2 * centre)) / 12
    hessian = np.empty((m, m, *centre.shape))
    hessian[range(m), range(m)] = bend[:m]
    hessian[first, second] = hessian[second, first] = (bend[m:] - bend[first] - bend[second]) / 2
    return slope, hessian


def _along_ridges(axes: Array, hessian: Array, room: Array) -> Array | None:
    """Longer steps along a narrow ridge, whose slight curvature short steps would lose."""
    m = len(hessian)
    if m < 2:
        return None
    usable = np.isfinite(hessian).all(axis=(0, 1))
    values, vectors = np.linalg.eigh(np.where(usable, -hessian, np.eye(m)[..., None]).T)
    sizes = np.abs(values)
    narrow = sizes.min(axis=1) < RIDGE * sizes.max(axis=1)
    if not narrow.any():
        return None
    stretch = np.sqrt(sizes.max(axis=1, keepdims=True) / sizes).clip(1, MOST_STRETCH)
    reach = np.abs(axes.sum(axis=1)[:, :, None] * vectors)
    stretch = np.fmin(stretch, (room.T[:, :, None] / reach).min(axis=1)).clip(1)
    if not (narrow & (stretch.max(axis=1) > 3)).any():
        return None
    return np.where(narrow[:, None, None], vectors * stretch[:, None], np.eye(m))
