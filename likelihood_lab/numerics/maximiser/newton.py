"""Newton's method on many functions at once: take steps, and judge when each climb has ended."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, all_of, any_of, slices
from .race import Race
from .sketch import Sketch
from .step import LAP, NEAR, Climbs, Step, aim
from .surface import GENTLE, Status, Summit, Surface

MAX_STEPS = 150
SKETCHED_STEPS = 60  # A climb that takes more is on ground too delicate for a sketch.
CLEAR = 2e-3  # For each term. A sketch is right about a peak with this much curvature.
CHUNK = 5000  # Climbs under way at a time, so that their arrays stay in the cache.
NOISE = 1e-3  # A trusted step is taken even if the height seems to fall by this, through rounding.
CONVERGED = 1e-7  # The last step squares this gain, which leaves 1e-7 of a standard error.
LAST_STRIDE = 1e-3  # An estimate that runs off gains little too, but keeps taking long strides...
STEADY = 0.1  # ...and its curvature keeps changing by more than this share.
PATIENCE = 4
FLAT = 1e-8  # Gains that stay below this are not worth following.
STUCK = 1e-11  # A damped step that promises less than this is lost in rounding error.
STALLED = 0.01  # Times the root of the precision. A lap that rises less is wandering in noise.
SQUARING = 1e-6  # A margin, for predicting the next gain from the last two.
CAUTIOUS_STEPS = 500
LONG_WAY = 6  # Steps. A climb that still stumbles after so many is probably on a curved ridge.


class Effort(NamedTuple):
    """A `cautious` climb begins with short steps, which keep it on the hill where it starts.

    Climbs in a race have `bars`: for each of the surface's functions, the height to be beaten.
    """

    steps: int = MAX_STEPS
    cautious: bool = False
    bars: Array | None = None


USUAL = Effort()


def newton(
    surface: Surface, start: Array, rows: Array, pinned: Array | None, effort: Effort
) -> Summit:
    """Climb from each column of `start`. Variables marked in `pinned` stay where they are."""
    free = np.ones(start.shape, bool) if pinned is None else ~pinned
    if not any_of(free):
        value = surface.values(start, rows)
        status = np.where(value > -np.inf, Status.PLATEAU, Status.UNSTARTED)
        status[np.isfinite(value)] = Status.PEAK
        return Summit(start.copy(), value, status, np.full(len(rows), np.inf))
    basis = surface.basis(None if pinned is None else pinned.any(axis=1))
    race = None if effort.bars is None else Race(effort.bars, rows, effort.steps)
    slow = CAUTIOUS_STEPS * effort.cautious
    if not surface.numerical or basis is not None or slow:
        return _climb(surface, start, rows, free, basis, race, effort.steps, slow)
    sketch, most = Sketch(surface, start, rows, free), min(effort.steps, SKETCHED_STEPS)
    summit = _climb(sketch, start, np.arange(len(rows)), free, None, race, most)
    clear = summit.peaked & (summit.firmness > CLEAR * sketch.size)
    todo = (~clear & (summit.status != Status.OUTRUN)).nonzero()[0]
    if len(todo):
        race = race and Race(race.bars, rows[todo], effort.steps)
        onward = summit.theta[:, todo], rows[todo], free[:, todo]
        summit[todo] = _climb(surface, *onward, None, race, effort.steps)
    return summit


def _climb(
    surface: Surface,
    start: Array,
    rows: Array,
    free: Array,
    basis: Array | None,
    race: Race | None,
    steps: int,
    slow: int = 0,
) -> Summit:
    """Take `slow` cautious steps, and then up to `steps` more."""
    summit, pins = Summit.unstarted(start), not all_of(free)
    for part in slices(len(rows), CHUNK):
        theta, places = start[:, part], np.arange(part.start, part.stop)
        here = surface.derivatives(theta, rows[part], basis)
        climbs = Climbs.begun(places, rows[part], theta, free[:, part], here)
        for count in range(slow + steps + 1):
            step = aim(surface, climbs, basis, pins, count < slow)
            peak, done = _judge(surface, climbs, step)
            if count and not count % LAP:
                lap = climbs.here[0] - climbs.earlier
                done = done | (lap < STALLED * surface.precision**0.5) & (step.promised < NEAR)
            if count == slow + steps or all_of(done):
                summit[climbs.places] = _ending(surface, climbs, step, peak)
                break
            if any_of(done):
                ended = done.nonzero()[0]
                summit[climbs.places[ended]] = _ending(surface, climbs, step, peak)[ended]
            if race:
                done = done | race.retire(summit, free, climbs, step, done, count, basis)
            if all_of(done):
                break
            if not count % LAP:
                climbs.earlier = climbs.here[0]
            if any_of(done):
                kept = (~done).nonzero()[0]
                climbs, step = climbs.only(kept), step.only(kept)
            there = surface.derivatives(step.trial, climbs.rows, basis)
            if count >= slow + LONG_WAY:
                _back_to_the_ridge(surface, climbs, step, there, basis, pins)
            _move(climbs, step, there)
    return summit


def _back_to_the_ridge(
    surface: Surface, climbs: Climbs, step: Step, there: Array, basis: Array | None, pins: bool
) -> None:
    """A straight step falls off a curved ridge. From there, a damped one goes back up its side."""
    fell = ((there[0] < climbs.here[0]) & np.isfinite(there[0]) & ~step.near).nonzero()[0]
    if len(fell):
        damping = (step.damping + 3 * step.resistance)[fell]
        off = replace(
            climbs.only(fell), theta=step.trial[:, fell], here=there[:, fell], damping=damping
        )
        back = aim(surface, off, basis, pins, False).trial
        found = surface.derivatives(back, off.rows, basis)
        higher = found[0] > off.here[0]
        step.trial[:, fell[higher]], there[:, fell[higher]] = back[:, higher], found[:, higher]


def _judge(surface: Surface, climbs: Climbs, step: Step) -> tuple[Array, Array]:
    """Which climbs are at a peak, and which have ended in any way."""
    gain, before = step.gain, climbs.gain
    if all_of((gain > NEAR) & (step.promised > STUCK) & np.isfinite(climbs.here[0] + gain)):
        climbs.settled = climbs.flat = np.zeros(len(gain))
        return step.near, step.near  # None has.
    peak = step.near & (step.stride < LAST_STRIDE)
    if any_of(peak):
        peak &= np.logical_and.reduce(np.abs(step.pivots / climbs.pivots - 1) < STEADY)
        climbs.settled = (climbs.settled + 1) * peak
        patient = climbs.settled >= PATIENCE
        # A large sample's log likelihood is so nearly a parabola that a longer last step will do.
        squaring = gain**3 < SQUARING * CONVERGED * before**2
        converged = gain < np.where(squaring, 5 * surface.size[0] ** 0.5 * CONVERGED, CONVERGED)
        # Otherwise a gain that has stopped falling is as small as floating point allows, unless the
        # steps bring the rise that they promise. Then the climb is creeping up a curved valley.
        converged |= patient & (gain > before / 2) & (climbs.rise < before / 4)
        gentle = np.logical_or.reduce((step.pivots < GENTLE) & surface.limits.limited)
        peak &= converged & (~gentle | patient)
        if all_of(peak):
            return peak, peak
    else:
        climbs.settled = np.zeros(len(peak))
    fading = (gain < FLAT) & (gain <= before) & (climbs.settled == 0)
    # Follow an estimate that runs off no further than its derivatives can be trusted.
    running = (
        (gain < min(1e4 * surface.precision, NEAR)) & (gain < before / 2) & (step.stride > 0.3)
    )
    climbs.flat = (climbs.flat + fading) * (gain < 100 * FLAT) + PATIENCE * running
    stuck = (climbs.failures > 0) & ~(step.promised > STUCK)
    return peak, peak | stuck | (climbs.flat >= PATIENCE) | ~np.isfinite(climbs.here[0] + gain)


def _ending(surface: Surface, climbs: Climbs, step: Step, peak: Array) -> Summit:
    value = climbs.here[0]
    firmness = np.minimum.reduce(
        np.where(surface.limits.limited & climbs.free, step.pivots, np.inf)
    )
    if all_of(peak):
        return Summit(step.trial, value + step.gain / 2, np.full(len(peak), Status.PEAK), firmness)
    walled = (climbs.blocked > 0) & (step.gain > FLAT) | np.isnan(step.gain)
    status = np.where(step.gain < NEAR, Status.PLATEAU, Status.RISING)
    status[walled] = Status.BLOCKED
    status[peak] = Status.PEAK
    status[~(value > -np.inf)] = Status.UNSTARTED
    return Summit(
        np.where(peak, step.trial, climbs.theta),
        np.fmax(np.where(peak, value + step.gain / 2, value), -np.inf),
        status,
        firmness,
    )


def _move(climbs: Climbs, step: Step, there: Array) -> None:
    """Take the step where it leads uphill. Elsewhere, damp it to the top of a parabola."""
    rise = there[0] - climbs.here[0]
    k = len(climbs.theta)
    defined = np.isfinite(np.add.reduce(there))
    if not all_of(defined):  # What is pinned to an edge need have no derivatives.
        needed = np.where(climbs.free, there[1 : k + 1] + there[k + 1 :: k + 1], 0)
        defined = np.isfinite(there[0] + needed.sum(axis=0))
    better = (rise > -NOISE * step.near) & defined
    climbs.gain, climbs.rise, climbs.pivots = step.gain, rise, step.pivots
    if all_of(better) and not (any_of(step.damping) or any_of(climbs.failures)):
        climbs.theta, climbs.here, climbs.damping = step.trial, there, step.damping
        return
    streak, resistance = np.minimum(climbs.failures, 0) - 1, step.resistance
    eased = step.damping * np.where(rise > step.promised / 4, 3.0**streak, 1)
    eased[eased < resistance / 20] = 0  # So little would change the step by 5%.
    least = np.where(climbs.failures > 0, 0.03, 0.25)  # An exponential wall misleads a parabola.
    shorter = np.fmin(np.fmax(step.promised / (step.promised - rise) / 2, least), 0.5)
    climbs.damping = np.where(better, eased, step.damping + (1 / shorter - 1) * resistance)
    climbs.failures = np.where(
        better, np.maximum(streak, -6) * (eased > 0), np.maximum(climbs.failures, 0) + 1
    )
    climbs.blocked = np.where(better, climbs.blocked * (eased > 0), ~defined)
    climbs.theta = np.where(better, step.trial, climbs.theta)
    climbs.here = np.where(better, there, climbs.here)
