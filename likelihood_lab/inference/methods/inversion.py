"""Turn a test into an interval: move the target outwards until the test rejects it."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Array
from ...numerics.crossing import crossing
from ...numerics.maximiser.ends import rounding
from ...numerics.maximiser.step import MAX_STRIDE
from ..profile import Held, Profiler
from ..target import Quantity, Target

Excess = Callable[[Target, Array, Held], Array]  # A statistic's root, less its critical value.
Piece = tuple[float, float]

CHECKS = 4  # How often an end may turn out to have a higher ridge passing it, before giving up.
REFUTED = 1e-4  # An end is, if a second search puts the root this far below its critical value.
FUNCTION_BEND = 0.1  # A function has no limits to set its pace, so its steps grow at this rate.
# Of a standard error. A function that can go no further than this has reached 0.
NEARLY_ZERO = 1e-6
JUST_PAST = 1e-9  # Of a step, and of the way so far. It is more than the width of a closed bracket.
PACES = 8  # To a standard error, from one peak to the next, so that no dip is stepped over...
STEPS_BETWEEN = 40  # ...but no more than these, which lengthen on a long way.
FAR = 100  # Standard errors. So far out, a climb can stall on the side of a ridge...
STALLING, NOISIER = 1e-8, 1000  # ...if rounding error is this large, and so many times the top's.
MOST_COUNTED = 500  # Values of a whole number. Each takes a climb.
CLOUD = 1000  # Points scattered about the estimate, to find other branches of a function.


def walk(
    profiler: Profiler,
    target: Target,
    rows: Array,
    origin: Array,
    sides: Array,
    excess: Excess,
    critical: float,
    checks: int,
    stop: Array | None = None,
) -> Array:
    """Move the target from each origin, down or up, until `excess` is 0 or it reaches its `stop`.

    The result is NaN where no end was found. Up to `checks` times, each end is held against a
    second search, and a higher ridge that passes it is followed.
    """
    objective, each = profiler.objective, np.arange(len(rows))
    start, step = target.values(origin)[0], profiler.spread(target, origin, rows)
    low, high = np.full(len(rows), -np.inf), np.full(len(rows), np.inf)
    if target.places is not None:
        limits = np.broadcast_to(objective.limits.at(rows).ends, (2, *origin.shape))
        low, high = limits[:, target.places[0], each]
    step = np.where((step > 0) & (step < np.inf), step, np.where(start == 0, 1, np.abs(start)))
    limit = np.where(sides > 0, high, low)
    ahead, behind = np.abs(limit - start), np.abs(np.where(sides > 0, low, high) - start)
    # The path slows towards a limit ahead and speeds away from one behind, as a log scale does.
    bend = np.where(np.isfinite(ahead), -np.minimum(step / ahead, 1), np.minimum(step / behind, 1))
    bend = bend if target.places is not None else np.full(len(rows), FUNCTION_BEND)
    if stop is None:
        step, stride = np.minimum(step, ahead), MAX_STRIDE / np.abs(bend)
    else:
        # Steps are shortest on the side of the estimate, and there they are well under an error.
        estimate = target.values(profiler.maxima.theta[:, rows])[0]
        way, outwards = np.abs(stop - start), np.abs(stop - estimate) > np.abs(start - estimate)
        count = np.ceil(PACES * way / step).clip(PACES, STEPS_BETWEEN)
        bend = np.where(outwards, 1, -1) * np.log1p(PACES * way / step / STEPS_BETWEEN) / count
        limit, step, stride = stop, way * bend / np.expm1(count * bend), np.ones(len(rows))
    low, high = np.where(sides > 0, start, limit), np.where(sides > 0, limit, start)
    # At the last point that was nearly inside.
    theta, met = (
        origin.copy(),
        np.ones(len(rows), bool),
    )
    reached = start.copy()  # By the last point that was.

    def position(t: Array, searches: Array) -> Array:
        b = bend[searches]
        distance = step[searches] * np.where(b == 0, t, np.expm1(b * t) / b)
        return np.clip(start[searches] + sides[searches] * distance, low[searches], high[searches])

    def beyond(t: Array, searches: Array) -> Array:
        own, aim = target[searches], position(t, searches)
        held = profiler.follow(own, rows[searches], theta[:, searches], aim[None])
        value = excess(own, rows[searches], held)
        near, inside = value < 1, value < REFUTED
        theta[:, searches[near]] = held.theta[:, near]
        if target.places is None:
            met[searches[inside]], reached[searches[inside]] = (
                held.met[inside],
                own.values(held.theta)[0, inside],
            )
        if stop is None:
            return value
        # On the way to a stop, a level stretch is no sign of the end.
        return np.where(value < 0, np.where(aim == limit[searches], 0, value * (1 + t / 50)), value)

    at_start = Held(origin, objective.values(origin, rows), met)
    at_zero = excess(target, rows, at_start) if checks else np.full(len(rows), -critical)
    least = -np.inf if target.places is None else -critical  # A function may be unable to move.
    t, jumps = crossing(
        beyond, np.where(ahead > 0, at_zero, 0), np.full(len(rows), critical), stride, least
    )
    ends = np.where(t == np.inf, limit, np.where(t == 0, start, position(t, each)))
    if objective.whole is not None and target.places is not None:
        whole = target.places[0] == objective.whole
        ends = np.where(whole, sides * np.floor(sides * ends + REFUTED), ends)
    elif target.places is None:
        short = ~met & ~np.isnan(t)  # The function came to the end of its own range, or of a step.
        ends = np.where(short, np.where(np.abs(reached) < NEARLY_ZERO * step, 0, reached), ends)
    if len(walls := np.flatnonzero(jumps & np.isfinite(t))) and objective.whole is None:
        # The likelihood may stop short at a declared edge. Any other jump is a failed calculation.
        past = theta[:, walls]
        if target.places is not None and (objective.k == 1 or objective.profiles_exactly):
            past[target[walls].places, np.arange(len(walls))] = position(
                t[walls] + JUST_PAST * (1 + t[walls]), walls
            )
        ends[walls[np.broadcast_to(objective.possible(past, rows[walls]), len(walls))]] = np.nan

    again = np.flatnonzero((t > 0) & (t < np.inf) & ~np.isnan(ends) & met & (ends != limit))
    if checks and len(again) and objective.k > 1:
        own, aims = target[again], ends[None, again]
        if objective.whole is not None and target.places is not None:
            # The first that is left out.
            aims = aims + sides[again] * (own.places == objective.whole)
        # The end is on the cut, and only a higher point matters, so the cut stands in for it.
        height = profiler.maxima.value[rows[again]] - critical**2 / 2
        found = profiler.highest(own, rows[again], Held(theta[:, again], height, met[again]), aims)
        higher = (found.height > height) & (excess(own, rows[again], found) < -REFUTED)
        again = again[higher]
        ends[again] = np.nan
        if len(again) and checks > 1:
            onward = (
                target[again],
                rows[again],
                found.theta[:, higher],
                sides[again],
                excess,
                critical,
            )
            ends[again] = walk(profiler, *onward, checks - 1, None if stop is None else stop[again])
    if checks and objective.count == 1 and not objective.vouched_for:
        sound = np.isfinite(t)
        far = np.flatnonzero(sound & (np.abs(ends - start) > FAR * step))
        if len(far) and objective.numerical:
            noise = rounding(objective, theta[:, far], rows[far])
            stalled = far[noise > max(STALLING, NOISIER * profiler.maxima.noise)]
            ends[stalled], sound[stalled] = np.nan, False
        objective.inspect(theta[:, sound], rows[sound])
    return ends


def _inside(
    profiler: Profiler, target: Target, rows: Array, points: Array, excess: Excess
) -> Array:
    """Which of the (k, S, B) points the test accepts."""
    count, k = points.shape[1], len(points)
    columns, flat = np.tile(np.arange(len(rows)), count), points.reshape(k, -1)
    height = profiler.objective.values(flat, rows[columns])
    return (
        excess(target[columns], rows[columns], Held(flat, height, height > -np.inf)) < 0
    ).reshape(count, -1)


def _tops(profiler: Profiler, target: Target, rows: Array, excess: Excess) -> tuple[Array, Array]:
    """(k, S, B) points, one for each hill, and which of them the test accepts."""
    points, heights = profiler.maxima.peaks
    points, high = points[:, :, rows], np.isfinite(heights[:, rows])
    if profiler.ridge:
        hills = profiler.ridge.theta[:, profiler.ridge.hills, None].repeat(len(rows), axis=2)
        points, high = np.hstack([points, hills]), np.vstack([high, np.isfinite(hills[0])])
    if (high.sum(axis=0) > 1).any():
        high &= _inside(profiler, target, rows, points, excess)
    for which, plateau in enumerate(profiler.plateaus):
        far = plateau.theta[:, None, rows]
        reached = _inside(profiler, target, rows, far, excess) & (plateau.value[rows] > -np.inf)
        if len(todo := np.flatnonzero(reached)):  # A walk starts as near as it can.
            trail = profiler.objective.towards_plateau(rows[todo], which)
            inside = _inside(profiler, target[todo], rows[todo], trail, excess)
            far[:, 0, todo] = trail[:, inside.argmax(axis=0), np.arange(len(todo))]
            reached[0, todo] = inside.any(axis=0)
        points, high = np.hstack([points, far]), np.vstack([high, reached])
    return points, high


def hull(
    profiler: Profiler, target: Target, rows: Array, excess: Excess, critical: float, checks: int
) -> Array:
    """The (2, B) ends of each likelihood set, found by walking from its outermost high peaks."""
    maxima, twice = profiler.maxima, np.tile(np.arange(len(rows)), 2)
    sides, origin = np.repeat([-1.0, 1.0], len(rows)), maxima.theta[:, rows[twice]]
    points, high = _tops(profiler, target, rows, excess)
    if (high.sum(axis=0) > 1).any():
        values = np.array([target.values(point)[0] for point in points.swapaxes(0, 1)])
        outermost = np.where(high[:, twice], sides * values[:, twice], -np.inf).argmax(axis=0)
        origin = np.where(high[:, twice].any(axis=0), points[:, outermost, twice], origin)
    return walk(
        profiler, target[twice], rows[twice], origin, sides, excess, critical, checks
    ).reshape(2, -1)


def scattered(profiler: Profiler, target: Quantity, reach: float) -> Array:
    """(k, CLOUD) points within `reach` standard errors of a single estimate.

    Some lie along the line on which the function changes fastest, where a pole would be.
    """
    rough, theta, k = profiler.rough, profiler.maxima.theta, profiler.objective.k
    root = np.linalg.cholesky(np.nan_to_num(rough.along[..., 0]) + 1e-300 * np.eye(k))
    directions = np.random.default_rng(0).normal(size=(k, CLOUD))
    steepest = root.T @ np.nan_to_num(target.slopes(theta, rough.basis)[0], posinf=0, neginf=0)
    if steepest.any():
        directions[:, ::2] = steepest * np.sign(directions[:1, ::2])
    moves = root @ (directions / np.linalg.norm(directions, axis=0) * np.linspace(0, reach, CLOUD))
    points = np.clip(
        theta + (moves if rough.basis is None else rough.basis @ moves),
        *profiler.objective.limits.ends,
    )
    if (whole := profiler.objective.whole) is not None:
        points[whole] = points[whole].round()
    return points


def pieces(
    profiler: Profiler, target: Target, ends: Array, excess: Excess, critical: float
) -> list[Piece]:
    """The separate stretches of a single sample's likelihood set, given the hull of its peaks'."""
    row = np.zeros(1, int)
    if (counted := _counted(profiler, target, excess)) is not None:
        return counted
    found = [(float(ends[0]), float(ends[1]))]
    points, high = _tops(profiler, target, row, excess)
    if high.sum() > 1:
        points = points[:, high[:, 0], 0]
        values, first = np.unique(target.values(points)[0], return_index=True)
        if count := len(values) - 1:  # Walk from each peak towards its neighbours.
            origins, stops = points[:, np.r_[first[:-1], first[1:]]], np.r_[values[1:], values[:-1]]
            sides = np.repeat([1.0, -1.0], count)
            up, down = walk(
                profiler,
                target,
                row.repeat(2 * count),
                origins,
                sides,
                excess,
                critical,
                CHECKS,
                stops,
            ).reshape(2, -1)
            cuts = [ends[0], *np.column_stack([up, down])[up < down].ravel(), ends[1]]
            found = list(zip(map(float, cuts[::2]), map(float, cuts[1::2]), strict=True))
    if isinstance(target, Quantity):  # It may fold back, or jump through a pole, inside the region.
        cloud = scattered(profiler, target, 2 * critical)
        cloud = cloud[:, _inside(profiler, target, row, cloud[..., None], excess)[:, 0]]
        values = target.value(cloud)
        for _ in range(CHECKS):
            slack = NEARLY_ZERO * np.abs(values)
            missed = np.flatnonzero(
                np.isfinite(values)
                & ~np.any([(a - slack <= values) & (values <= b + slack) for a, b in found], axis=0)
            )
            if not len(missed):
                break
            origin = cloud[:, missed[[len(missed) // 2] * 2]]
            low, high = walk(
                profiler,
                target,
                row.repeat(2),
                origin,
                np.array([-1.0, 1.0]),
                excess,
                critical,
                CHECKS,
            )
            if np.isnan([low, high]).any():
                return [(np.nan, np.nan)]
            found = _merged([*found, (float(low), float(high))])
    return found


def _counted(profiler: Profiler, target: Target, excess: Excess) -> list[Piece] | None:
    """A whole number with few values is tried at each, since its profile may be jagged."""
    whole, theta = profiler.objective.whole, profiler.maxima.theta
    if target.places is None or target.places[0, 0] != whole:
        return None
    low, high = profiler.objective.limits.ends[:, whole, 0]
    if not high - low < MOST_COUNTED:
        return None
    values = np.arange(np.ceil(low), high + 1)
    rows = np.zeros(len(values), int)
    held = profiler.follow(target, rows, theta[:, rows], values[None])
    if np.isnan(held.height).any():
        return None
    changes = np.flatnonzero(np.diff(np.r_[False, excess(target, rows, held) < 0, False]))
    return [(float(values[a]), float(values[b - 1])) for a, b in changes.reshape(-1, 2)]


def _merged(stretches: list[Piece]) -> list[Piece]:
    result: list[Piece] = []
    for low, high in sorted(stretches):
        if result and low <= result[-1][1]:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result
