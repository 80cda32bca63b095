"""Climb to a local maximum, including those that Newton's method cannot reach.

They lie on a closed end of a range, on a kink, on a top with no curvature, or at a whole number.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array, diagonal, inverse, unpack, without
from .direct import falls_on_both_sides, simplex, top_of_slice
from .newton import USUAL, Effort, newton
from .surface import Status, Summit, Surface

ARRIVED = 1e-3  # A climb that has closed this much of its gap to an end is heading there...
LAST_GAIN = 1e-4  # ...as is one that is pushed towards it, with no more than this left to gain.
AT_ITS_PEAK = 1e-3  # Of its gap to an end. A variable whose own top is so near is staying there.
NO_LOWER = 1e-7  # Heights this close are equal, as far as Newton's method has converged.
NO_GAIN = 1e-10  # Turns along kinks stop when they gain less. Slopes there are not small.
JUST_INSIDE = 1e-7  # Of its size. So short a move off an edge shows only the slope there.
TURNS = 6  # Turns that are still gaining after so many are zigzagging up a ridge.
RESTARTS = 30
APPROACH = 16  # Newton steps. With more, a climb only zigzags across a kink.
FLAT_TOP_DROP = 0.01  # The ground must fall this far on both sides of a top with no curvature.
LARGEST_WHOLE = 1e9  # Past it, one more changes the height by less than rounding error does.
NOISY_LEVEL = 1e-5  # The rounding error of a height at such a number.
TIE = 1e-12  # Whole numbers whose heights differ by less are equally good.


def climb(
    surface: Surface,
    start: Array,
    rows: Array,
    pinned: Array | None = None,
    effort: Effort = USUAL,
) -> Summit:
    """Climb from each column of `start`, holding the variables marked in `pinned`."""
    if surface.kinked or surface.limits.any_closed or surface.whole is not None:
        held = np.zeros(start.shape, bool) if pinned is None else pinned
        way = _in_real_numbers if surface.whole is None else _in_whole_numbers
        smooth = way is _in_real_numbers and not surface.kinked  # Or climbs are only turns.
        return way(
            surface, start, rows, held, Effort(effort.steps, bars=effort.bars if smooth else None)
        )
    summit = newton(surface, start, rows, pinned, effort)
    if len(start) == 1 and pinned is None and summit.status.any():
        _settle_flat_tops(surface, summit, rows)
    return summit


def _in_real_numbers(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    summit = _staying_on_edge(surface, start, rows, pinned)
    todo = np.flatnonzero(~summit.peaked)
    start, pinned, rows = start[:, todo], pinned[:, todo], rows[todo]
    start = np.where(pinned, start, _off_the_edge(surface, start, rows))
    summit[todo] = (_with_kinks if surface.kinked else _with_edges)(
        surface, start, rows, pinned, effort
    )
    return summit


def _staying_on_edge(surface: Surface, start: Array, rows: Array, pinned: Array) -> Summit:
    """A start on an edge may stay there, if leaving it goes downhill."""
    summit = Summit.unstarted(start)
    edge = surface.limits.at(rows).touched(start) & ~pinned
    todo = np.flatnonzero(edge.any(axis=0))
    if len(todo) and not surface.kinked:
        stayed = newton(surface, start[:, todo], rows[todo], (edge | pinned)[:, todo], USUAL)
        inside = _off_the_edge(surface, stayed.theta, rows[todo], share=JUST_INSIDE)
        top = surface.values(stayed.theta, rows[todo])
        for j in np.flatnonzero(edge.any(axis=1)):
            nudged = stayed.theta.copy()
            nudged[j] = inside[j]
            rises = edge[j, todo] & ~(surface.values(nudged, rows[todo]) < top)
            stayed.status[rises] = Status.RISING
        summit[todo] = stayed
    return summit


def _off_the_edge(surface: Surface, theta: Array, rows: Array, share: float = 0.01) -> Array:
    low, high = surface.limits.at(rows).ends
    theta = np.clip(theta, low, high)
    if not ((theta == low) | (theta == high)).any():
        return theta
    size = np.fmin(np.where(theta == 0, np.inf, np.abs(theta)), surface.lengths(rows))
    gap = share * np.fmin(size, high - low)
    return np.where(theta == low, low + gap, np.where(theta == high, high - gap, theta))


def _with_edges(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    """A climb that heads for a closed end never arrives. Put it there, and climb the rest."""
    summit = newton(surface, start, rows, pinned, effort)
    todo = np.flatnonzero(~summit.peaked & (summit.value > -np.inf))
    if not (len(todo) and surface.limits.any_closed):
        return summit
    theta, limits = summit.theta[:, todo], surface.limits.at(rows[todo])
    gap = np.abs(theta - limits.ends)
    _, pull, hessian = unpack(surface.derivatives(theta, rows[todo]), len(theta))
    pushed = (pull * np.array([-1, 1])[:, None, None] > 0) & (np.abs(pull) * gap < LAST_GAIN)
    arrived = gap <= ARRIVED * np.abs(start[:, todo] - limits.ends)
    allowed = limits.closed & ~pinned[:, todo] & (gap <= gap[::-1])
    # One at its own peak is pushed a little too. If that spoils the rest, try without it.
    eager = (arrived | pushed) & allowed
    sure = eager & (arrived | (np.abs(pull) > -AT_ITS_PEAK * diagonal(hessian) * gap))
    for arriving in (eager, sure & (sure != eager).any(axis=(0, 1))):
        moved = arriving.any(axis=(0, 1)) & ~summit.peaked[todo]
        if moved.any():
            put = np.where(
                arriving[0], limits.ends[0], np.where(arriving[1], limits.ends[1], theta)
            )
            own, held = todo[moved], (pinned[:, todo] | arriving.any(axis=0))[:, moved]
            edge = newton(surface, put[:, moved], rows[own], held, effort)
            good = (edge.value >= summit.value[own] - NO_LOWER) & (edge.value < np.inf)
            good &= edge.peaked | (summit.status[own] != Status.PLATEAU)
            summit[own[good]] = edge[good]
            summit.status[own[edge.value == np.inf]] = Status.RISING
    return summit


def _with_kinks(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    """Take turns along the kinks. Where a ridge may run between them, go on with a simplex."""
    summit = _by_newton(surface, start, rows, pinned)
    started = np.flatnonzero(np.isfinite(summit.value) & (summit.status == Status.UNSTARTED))
    zigzagging = _take_turns(surface, summit, started, rows, pinned, effort)
    several = (~pinned[list(surface.kinked)]).sum(axis=0) > 1
    live = np.union1d(zigzagging, started[(several & summit.peaked)[started]])
    rng, k, polished = np.random.default_rng(0), len(start), live
    idle = np.zeros(len(rows))
    for _ in range(RESTARTS):
        if not len(live):
            break
        theta, turned = summit.theta[:, live], np.linalg.qr(rng.normal(size=(k, k)))[0]
        axes = _unrelated_axes(surface, theta, rows[live], pinned[:, live])
        lengths = _distances_to_fall(surface, theta, rows[live], axes) * ~pinned[:, live]
        edges = np.einsum("ijb,jb,jm->imb", axes, lengths, turned)
        top, value = simplex(surface, theta, rows[live], edges)
        idle[live] = np.where(value > summit.value[live] + 100 * NO_GAIN, 0, idle[live] + 1)
        summit.theta[:, live], summit.value[live] = top, value
        live = live[idle[live] < 2]  # Two fresh simplices in a row have found nothing higher.
    _take_turns(surface, summit, polished, rows, pinned, effort)
    summit.status[live] = Status.RISING
    if surface.rounded:
        todo = started[summit.peaked[started]]
        summit.status[_on_level_ridges(surface, summit, todo, rows, pinned)] = Status.PLATEAU
    return summit


def _on_level_ridges(
    surface: Surface, summit: Summit, todo: Array, rows: Array, pinned: Array
) -> Array:
    """Those of `todo` that are. Every turn ends at once there, as if it were a peak. One is where
    a line's break lies outside the data."""
    if not len(todo) or (matrices := surface.scatter(summit.theta[:, todo], rows[todo])) is None:
        return todo[:0]
    ignored = pinned[:, todo] | (diagonal(matrices) == 0)  # A step has no slope.
    singular = np.isnan(inverse(without(matrices, ignored))[0, 0])
    return todo[singular & np.isfinite(matrices).all(axis=(0, 1))]


def _by_newton(surface: Surface, start: Array, rows: Array, pinned: Array) -> Summit:
    """Where the pieces between the kinks curve down, Newton's method gets near a peak, or to it.

    The climbs that need more are left as unstarted.
    """
    summit = Summit.unstarted(start)
    curved: Any = np.full(len(rows), surface.rounded)
    if not (surface.rounded or surface.numerical):
        hessian = unpack(surface.derivatives(start, rows), len(start))[2]
        curved = ((diagonal(hessian) < 0) & ~pinned)[list(surface.kinked)].all(axis=0)
    if len(todo := np.flatnonzero(curved)):
        ends = newton(surface, start[:, todo], rows[todo], pinned[:, todo], Effort(APPROACH))
        summit.theta[:, todo] = ends.theta
        # Turns also look past the next kinks. Where those are known, the search does it instead.
        known = all(surface.corners(j, rows[:1]) is not None for j in surface.kinked)
        if known and not surface.numerical:
            summit.status[todo[ends.firm]] = Status.PEAK
            level = todo[ends.status == Status.PLATEAU]
            summit.status[_on_level_ridges(surface, summit, level, rows, pinned)] = Status.PLATEAU
            left = todo[(summit.status[todo] == Status.UNSTARTED) & (ends.value > -np.inf)]
            _onto_corners(surface, summit, left, rows, pinned)
    summit.value = surface.values(summit.theta, rows)
    return summit


def _onto_corners(
    surface: Surface, summit: Summit, live: Array, rows: Array, pinned: Array
) -> None:
    """Hold one variable on its nearest corner, or else all. It is a peak if both sides fall."""
    for chosen in dict.fromkeys([*((j,) for j in surface.kinked), surface.kinked]):
        own = live[~summit.peaked[live] & ~pinned[np.ix_(np.array(chosen), live)].any(axis=0)]
        if not len(own):
            continue
        theta, held, each = summit.theta[:, own], pinned[:, own], np.arange(len(own))
        for j in chosen:
            corners: Any = surface.corners(j, rows[own])
            theta[j], held[j] = corners[np.abs(corners - theta[j]).argmin(axis=0), each], True
        ends = newton(surface, theta, rows[own], held, Effort(APPROACH))
        sharp = ends.firm & surface.limits.at(rows[own]).contain(ends.theta)
        sharp &= ends.value > surface.values(summit.theta[:, own], rows[own]) - NO_LOWER
        for j in chosen:
            sharp &= falls_on_both_sides(surface, ends.theta, rows[own], j)
        summit.theta[:, own[sharp]], summit.status[own[sharp]] = ends.theta[:, sharp], Status.PEAK


def _take_turns(
    surface: Surface, summit: Summit, live: Array, rows: Array, pinned: Array, effort: Effort
) -> Array:
    """Search along each kinked variable, then climb in the smooth ones. Gives those unfinished."""
    kinked = np.isin(np.arange(len(pinned)), surface.kinked)[:, None]
    for _ in range(TURNS):
        if not len(live):
            break
        theta, enclosed = summit.theta[:, live], np.ones(len(live), bool)
        for j in surface.kinked:
            if (free := ~pinned[j, live]).any():
                theta[j, free], found = top_of_slice(
                    surface, theta[:, free], rows[live][free], j, drop=0
                )
                enclosed[free] &= found
        held = pinned[:, live] | kinked
        theta = np.where(held, theta, _off_the_edge(surface, theta, rows[live]))
        turn = _with_edges(surface, theta, rows[live], held, effort)
        turn.status[~enclosed], turn.firmness[:] = Status.PLATEAU, 0
        rising = (turn.value > summit.value[live] + NO_GAIN) & turn.peaked
        summit[live] = turn
        live = live[rising & ((~pinned[:, live]).sum(axis=0) > 1)]
    return live


def _unrelated_axes(surface: Surface, theta: Array, rows: Array, pinned: Array) -> Array:
    """(k, k, B) directions that do not trade off, since a simplex stalls in a narrow valley."""
    axes = np.eye(len(theta))[..., None].repeat(len(rows), axis=2)
    if (matrices := surface.scatter(theta, rows)) is not None:
        covariance = inverse(without(matrices, pinned))
        known = np.isfinite(covariance).all(axis=(0, 1))
        with suppress(np.linalg.LinAlgError):  # Rounding can leave one short of definite.
            axes[..., known] = np.linalg.cholesky(covariance[..., known].T).transpose(1, 2, 0)
    return axes


def _distances_to_fall(surface: Surface, theta: Array, rows: Array, axes: Array) -> Array:
    """How far to go along each of the axes for the height to fall by about 1."""
    distances = 4.0 ** np.arange(-25, 25)
    moves = axes[:, :, None] * distances[:, None]
    fallen = ~(
        surface.heights(theta[:, None, None] + moves, rows) > surface.values(theta, rows) - 1
    )
    return distances[fallen.argmax(axis=1)] / 2


def _settle_flat_tops(surface: Surface, summit: Summit, rows: Array) -> None:
    """A peak with no curvature, like that of −θ⁴, looks to Newton's method like a plateau."""
    todo = np.flatnonzero(summit.status == Status.PLATEAU)
    if len(todo) and surface.limits.unlimited.all():
        top, enclosed = top_of_slice(surface, summit.theta[:, todo], rows[todo], 0, FLAT_TOP_DROP)
        todo = todo[enclosed]
        summit.theta[0, todo], summit.firmness[todo] = top[enclosed], 0
        summit.value[todo] = surface.values(summit.theta[:, todo], rows[todo])
        summit.status[todo] = Status.PEAK


def _in_whole_numbers(
    surface: Surface, start: Array, rows: Array, pinned: Array, effort: Effort
) -> Summit:
    """Try jumps of 1, 2, 4, ... either way, climbing the rest at each, until none is higher."""
    j, start, held = surface.whole, start.copy(), pinned.copy()
    start[j], held[j] = np.round(start[j]), True
    summit = _in_real_numbers(surface, start, rows, held, effort)
    jumps = np.outer(2.0 ** np.arange(8), [1, -1]).reshape(-1, 1)
    live = np.flatnonzero(~pinned[j] & (summit.value > -np.inf))
    while len(live):
        # Half the jumps grow with the number, so that a far top is soon reached.
        theta = summit.theta[:, live]
        moves = np.vstack([np.tile(jumps, len(live)), np.round(theta[j] * jumps / 160)])
        trials = np.tile(theta, len(moves))
        trials[j] = np.clip(theta[j] + moves, *surface.limits.at(rows[live]).ends[:, j]).ravel()
        each = np.tile(live, len(moves))
        tried = _in_real_numbers(surface, trials, rows[each], held[:, each], effort)
        best = tried[tried.value.reshape(moves.shape).argmax(axis=0) * len(live) + range(len(live))]
        # Of two numbers that tie, the larger is the usual choice.
        larger = (best.theta[j] == theta[j] + 1) & (np.abs(best.value - summit.value[live]) < TIE)
        higher = (best.value > summit.value[live] + TIE) | larger
        summit[live[higher]] = best[higher]
        live = live[higher & ~larger]
        gone = np.abs(summit.theta[j, live]) > LARGEST_WHOLE
        summit.status[live[gone]], live = Status.PLATEAU, live[~gone]
    # A number that runs off stalls in rounding error. Then twice the number is no lower.
    todo = np.flatnonzero(~pinned[j] & summit.peaked & (np.abs(summit.theta[j]) > 100))
    doubled = summit.theta[:, todo]
    doubled[j] *= 2
    further = _in_real_numbers(surface, doubled, rows[todo], held[:, todo], effort)
    level = (further.theta[j] == doubled[j]) & (further.value > summit.value[todo] - NOISY_LEVEL)
    summit.status[todo[level]] = Status.PLATEAU
    return summit
