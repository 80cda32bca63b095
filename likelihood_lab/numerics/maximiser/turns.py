"""Climb a surface with kinks, on which Newton's method alone would never settle."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array, diagonal, inverse, unpack, without
from .direct import distances_to_fall, falls_on_both_sides, simplex, top_of_slice
from .edges import NO_LOWER, off_the_edge, with_edges
from .newton import Effort, newton
from .surface import Status, Summit, Surface

NO_GAIN = 1e-10  # Turns along kinks stop when they gain less. Slopes there are not small.
ONWARD = np.r_[0, 1.4 ** np.arange(-4, 12)][:, None]  # Times the last turn's move.
TURNS = 12  # Turns that are still gaining after so many are zigzagging up a ridge.
RESTARTS = 30
APPROACH = 16  # Newton steps. With more, a climb only zigzags across a kink.


def with_kinks(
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
        if len(live):  # Beside a corner that is infinitely high, a climb would never end.
            nearest = _snapped(surface, summit.theta[:, live], rows[live], surface.kinked)
            spiked = live[surface.values(nearest, rows[live]) == np.inf]
            summit.status[spiked] = Status.RISING
            live, polished = np.setdiff1d(live, spiked), np.setdiff1d(polished, spiked)
        if not len(live):
            break
        theta, turned = summit.theta[:, live], np.linalg.qr(rng.normal(size=(k, k)))[0]
        axes = _unrelated_axes(surface, theta, rows[live], pinned[:, live])
        lengths = distances_to_fall(surface, theta, rows[live], axes) * ~pinned[:, live]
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
        theta, held = _snapped(surface, summit.theta[:, own], rows[own], chosen), pinned[:, own]
        held[list(chosen)] = True
        ends = newton(surface, theta, rows[own], held, Effort(APPROACH))
        sharp = ends.firm & surface.limits.at(rows[own]).contain(ends.theta)
        sharp &= ends.value > surface.values(summit.theta[:, own], rows[own]) - NO_LOWER
        for j in chosen:
            sharp &= falls_on_both_sides(surface, ends.theta, rows[own], j)
        summit.theta[:, own[sharp]], summit.status[own[sharp]] = ends.theta[:, sharp], Status.PEAK


def _snapped(surface: Surface, theta: Array, rows: Array, chosen: tuple[int, ...]) -> Array:
    """With each of the chosen variables on its nearest corner, if those are known."""
    theta = theta.copy()
    for j in chosen:
        if (corners := surface.corners(j, rows)) is not None:
            theta[j] = corners[np.abs(corners - theta[j]).argmin(axis=0), np.arange(len(rows))]
    return theta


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


def _take_turns(
    surface: Surface, summit: Summit, live: Array, rows: Array, pinned: Array, effort: Effort
) -> Array:
    """Search along each kinked variable, then climb in the smooth ones. Gives those unfinished."""
    kinked = surface.kinked_mask(len(pinned))[:, None]
    earlier = summit.theta.copy()
    for count in range(TURNS):
        if not len(live):
            break
        theta, enclosed = summit.theta[:, live], np.ones(len(live), bool)
        if count > 1:
            theta = _onward(surface, earlier[:, live], theta, rows[live])
        earlier = summit.theta.copy()
        for j in surface.kinked:
            if (free := ~pinned[j, live]).any():
                theta[j, free], found = top_of_slice(
                    surface, theta[:, free], rows[live][free], j, drop=0
                )
                enclosed[free] &= found
        held = pinned[:, live] | kinked
        theta = np.where(held, theta, off_the_edge(surface, theta, rows[live]))
        turn = with_edges(surface, theta, rows[live], held, effort)
        turn.status[~enclosed], turn.firmness[:] = Status.PLATEAU, 0
        rising = (turn.value > summit.value[live] + NO_GAIN) & turn.peaked
        summit[live] = turn
        live = live[rising & ((~pinned[:, live]).sum(axis=0) > 1)]
    return live


def _onward(surface: Surface, earlier: Array, theta: Array, rows: Array) -> Array:
    """Turns end on the ridge, so the line through two ends follows it. Gives its highest point."""
    points = surface.limits.at(rows).clip(theta[:, None] + ONWARD * (theta - earlier)[:, None])
    heights = surface.heights(points, rows)
    return points[:, np.where(heights < np.inf, heights, -np.inf).argmax(0), np.arange(len(rows))]


def _unrelated_axes(surface: Surface, theta: Array, rows: Array, pinned: Array) -> Array:
    """(k, k, B) directions that do not trade off, since a simplex stalls in a narrow valley."""
    axes = np.eye(len(theta))[..., None].repeat(len(rows), axis=2)
    if (matrices := surface.scatter(theta, rows)) is not None:
        covariance = inverse(without(matrices, pinned))
        known = np.isfinite(covariance).all(axis=(0, 1))
        with suppress(np.linalg.LinAlgError):  # Rounding can leave one short of definite.
            axes[..., known] = np.linalg.cholesky(covariance[..., known].T).transpose(1, 2, 0)
    return axes
