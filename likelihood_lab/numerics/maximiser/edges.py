"""Climb where a range has a closed end, which Newton's method approaches and never reaches."""

import numpy as np

from ..arrays import Array, diagonal, unpack
from .direct import noise_in
from .newton import USUAL, Effort, newton
from .scout import varied
from .surface import Status, Summit, Surface

ARRIVED = 1e-3  # A climb that has closed this much of its gap to an end is heading there...
LAST_GAIN = 1e-4  # ...as is one that is pushed towards it, with no more than this left to gain.
AT_ITS_PEAK = 1e-3  # Of its gap to an end. A variable whose own top is so near is staying there.
NO_LOWER = 1e-7  # Heights this close are equal, as far as Newton's method has converged.
SHORT_OF = 0.6 ** np.arange(12)[:, None]  # Shares of the way back from an edge.
JUST_INSIDE = 1e-7  # Of its size. So short a move off an edge shows only the slope there...
SHORTER = 1e-4 ** np.arange(5)[:, None]  # ...or one of these does, if its units are tiny.


def with_edges(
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
            if surface.numerical:
                _just_short(surface, edge, theta[:, moved], rows[own], pinned[:, own], effort)
            good = (edge.value >= summit.value[own] - NO_LOWER) & (edge.value < np.inf)
            good &= edge.peaked | (summit.status[own] != Status.PLATEAU)
            summit[own[good]] = edge[good]
            summit.status[own[edge.value == np.inf]] = Status.RISING
    return summit


def _just_short(
    surface: Surface, edge: Summit, stalled: Array, rows: Array, pinned: Array, effort: Effort
) -> None:
    """Differences give up on a climb early. So a peak may lie between there and the edge."""
    points = edge.theta[:, None] + SHORT_OF * (stalled - edge.theta)[:, None]
    heights = surface.heights(points, rows)
    todo = np.flatnonzero(heights.max(axis=0) > edge.value + NO_LOWER / 10)
    if len(todo):
        start = points[:, heights.argmax(axis=0)[todo], todo]
        inside = newton(surface, start, rows[todo], pinned[:, todo], effort)
        better = inside.peaked & (inside.value > edge.value[todo])
        edge[todo[better]] = inside[better]


def staying_on_edge(surface: Surface, start: Array, rows: Array, pinned: Array) -> Summit:
    """A start on an edge may stay there, if leaving it goes downhill."""
    summit = Summit.unstarted(start)
    edge = surface.limits.at(rows).touched(start) & ~pinned
    todo = np.flatnonzero(edge.any(axis=0))
    if len(todo) and not surface.kinked:
        stayed = newton(surface, start[:, todo], rows[todo], (edge | pinned)[:, todo], USUAL)
        inside = off_the_edge(surface, stayed.theta, rows[todo], share=JUST_INSIDE)
        top = surface.values(stayed.theta, rows[todo])
        noise = noise_in(surface, top, rows[todo])
        for j in np.flatnonzero(edge.any(axis=1)).tolist():
            moves = (inside[j] - stayed.theta[j]) * SHORTER
            heights = surface.heights(varied(stayed.theta, j, stayed.theta[j] + moves), rows[todo])
            rises = ~(heights[0] < top) | (heights > top + noise).any(axis=0)
            stayed.status[edge[j, todo] & rises] = Status.RISING
        summit[todo] = stayed
    return summit


def off_the_edge(surface: Surface, theta: Array, rows: Array, share: float = 0.01) -> Array:
    low, high = surface.limits.at(rows).ends
    theta = np.clip(theta, low, high)
    if not ((theta == low) | (theta == high)).any():
        return theta
    size = np.fmin(np.where(theta == 0, np.inf, np.abs(theta)), surface.lengths(rows))
    gap = share * np.fmin(size, high - low)
    return np.where(theta == low, low + gap, np.where(theta == high, high - gap, theta))
