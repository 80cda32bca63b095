"""Look for the highest maximum, given values worth trying for each variable.

A few climbs come first. Only where they fail, disagree or end on soft ground do many follow.
What is found for one function does not depend on the others in the batch.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Array, all_of, any_of
from ..stretch import from_line, to_line
from .climb import climb
from .ends import (
    DOUBT,
    agreed,
    best_peaks,
    distinct_peaks,
    firm_height,
    highest_first,
    is_soft,
    joined,
    rounding,
)
from .kinks import RELEASED, along_kinks
from .newton import MAX_STEPS, USUAL, Effort
from .race import MARGIN
from .scout import Scout, varied
from .surface import SAME_HEIGHT, Status, Summit, Surface

MOST_FOR_QUICK = 3  # Variables. With more, so few tries say little.
LONG_CLIMB = 20 * MAX_STEPS  # For the best climb that was still rising, if derivatives are exact.
PEAKS_SWEPT = 4  # Among so many phases of a wave, one is nearly sure to be about right.
CLOSE_RACE = 2  # A plateau so little below the top may have a peak of its own on the way.
RUNGS = np.array([-32, -16, -8, -3, -1, 1, 3, 8, 16, 32.0])  # Moves on a log scale.
NEAR_RUNG, DEEP = 3, 10  # A profile that has fallen so deep by that rung is followed no further.
FAR_STEPS = 24  # For the rungs beyond, where a longer climb mostly wanders in rounding error.

Review = Callable[[Summit, Array], None]  # Marks the ends to pass over, given their rows.


class Search:
    """Climbs on the functions of a surface. The ends are (k, S, B), highest first along S.

    `pinned` is a (k,) mask of variables that stay where they start.
    """

    def __init__(self, surface: Surface, pinned: Array, review: Review | None = None) -> None:
        self.surface, self.pinned, self.review = surface, pinned, review
        self.free: Any = np.flatnonzero(~pinned)
        self._breadth = len(self.free) + surface.hidden
        self._thorough = self._breadth >= MOST_FOR_QUICK and surface.thin

    def climb(self, starts: Array, rows: Array, effort: Effort = USUAL) -> Summit:
        """Climb from (k, S, B) starts, among which NaN marks a place that is not used."""
        used: Any = np.isfinite(starts.sum(axis=0)).nonzero()
        flat, summit = starts[:, *used], Summit.unstarted(starts)
        pinned = self.pinned[:, None].repeat(flat.shape[1], 1) if self.pinned.any() else None
        ends = climb(self.surface, flat, rows[used[1]], pinned, effort)
        if self.review:
            self.review(ends, rows[used[1]])
        summit[used] = ends
        return highest_first(summit)

    def run(self, candidates: Sequence[Array], rows: Array, guess: Array | None = None) -> Summit:
        """The whole search. `candidates[j]` is (C, B); `guess` is a (k, B) start to add."""
        starts, many = [] if guess is None else [guess[:, None]], self._breadth > MOST_FOR_QUICK
        scout = Scout(self.surface, self.free)
        if not many:
            starts.append(scout.quick(candidates, rows))
        ends = self.climb(
            np.concatenate(starts or [np.full((len(candidates), 1, len(rows)), np.nan)], 1),
            rows,
            self._race(rows, -np.inf),
        )
        if not len(self.free):
            return ends
        ends, far = self.with_far_plateau(ends, rows)
        wary = self._thorough | (far > ends.value[0] - CLOSE_RACE)
        todo = (~agreed(ends) | is_soft(ends)[0] | many | wary).nonzero()[0]
        bars = far + 2 * MARGIN  # Climbs that are only on their way there may stop.
        if len(todo):
            wide = scout.wide([c[:, todo] for c in candidates], rows[todo], guess is not None)
            ends = self._more(ends, wide, rows, todo, bars)
        ends = self._swept(ends, best_peaks(ends).theta, candidates, rows)
        for peaks in self._lesser_peaks(ends, rows):
            ends = self._swept(ends, peaks, candidates, rows)
        ends = self.past_kinks(ends, candidates, rows)
        _level_with(ends, far)
        todo = (ends.value[0] > bars).nonzero()[0]
        if len(todo) == len(rows) or not any_of(far > -np.inf):
            return self.persist(ends, rows, wary=wary)
        if len(todo):  # Where the plateau is the top, nothing is left to follow.
            ends = joined(ends, self.persist(ends[:, todo], rows[todo], wary=wary[todo]), todo)
        return ends

    def _lesser_peaks(self, ends: Summit, rows: Array) -> list[Array]:
        """The second highest of each function, the third and so on, with NaN where there is none.

        A line through one may cross a hill that those through the top pass by, as happens when a
        wave has the wrong phase.
        """
        if self.surface.kinked or len(self.free) == 1 or all_of(agreed(ends)):
            return []
        places, each = distinct_peaks(self.surface, ends, rows).cumsum(axis=0), np.arange(len(rows))
        return [
            np.where(places[-1] < n, np.nan, ends.theta[:, (places == n).argmax(axis=0), each])
            for n in range(2, min(places.max(), PEAKS_SWEPT) + 1)
        ]

    def _swept(
        self, ends: Summit, peaks: Array, candidates: Sequence[Array], rows: Array
    ) -> Summit:
        """Add climbs from the other hills on the lines through the (k, B) peaks."""
        rivals = Scout(self.surface, self.free).rivals(peaks, candidates, rows)
        if not rivals.size:
            return ends
        more = self.climb(rivals, rows, self._race(rows, firm_height(ends)))
        return joined(ends, more, np.arange(len(rows)))

    def with_far_plateau(self, ends: Summit, rows: Array) -> tuple[Summit, Array]:
        """Add the highest, unless an end clearly beats it. Also gives its heights, or −∞."""
        far = None if self.pinned.any() else self.surface.far_plateau(rows, ends.theta[:, 0])
        if far is None:
            return ends, np.full(len(rows), -np.inf)
        far = highest_first(far)[0, :]
        if len(todo := (far.value > ends.value[0] - MARGIN).nonzero()[0]):
            ends = joined(ends, far[None, todo], todo)
            _level_with(ends, far.value)
        return ends, far.value

    def _race(self, rows: Array, bars: Any) -> Effort:
        """For climbs that matter only if they reach the `bars`, or a peak of their own soon."""
        if self.surface.spurious:
            return USUAL
        heights = np.full(len(self.surface.size), -np.inf)
        heights[rows] = bars
        return Effort(bars=heights)

    def _more(
        self, ends: Summit, starts: Array, rows: Array, todo: Array, bars: Any = -np.inf
    ) -> Summit:
        """Add climbs from far-flung starts, on the functions `rows[todo]`."""
        more = self.climb(starts, rows[todo], self._race(rows, np.fmax(firm_height(ends), bars)))
        return joined(ends, self._confirmed(more, rows[todo]), todo)

    def past_kinks(self, ends: Summit, candidates: Sequence[Array], rows: Array) -> Summit:
        """Add climbs from the best of the kinks, which are judged with the rest refitted."""
        surface, each = self.surface, np.arange(len(rows))
        if not surface.kinked or len(self.free) == 1:
            return ends
        ordinary = np.array([values[0] for values in candidates])
        known = [j for j in surface.kinked if surface.corners(j, rows[:1]) is not None]
        for j in [j for j in known if j in self.free] or surface.kinked[:1]:
            # Where Newton's method can refit the others, a kink in an unknown place may move too.
            alone = surface.rounded and j not in known
            marks = (
                np.arange(len(candidates)) == j if alone else surface.kinked_mask(len(candidates))
            )
            held = Search(surface, self.pinned | marks)
            best = ends[ends.peaked.argmax(axis=0), each]
            top = np.where(best.peaked, best.theta, ordinary)
            afar = np.where(held.pinned[:, None], top, ordinary)
            found = held.climb(along_kinks(surface, j, top, afar, rows, j in self.free), rows)
            found.value[found.value == np.inf] = -np.inf  # A spike is no peak.
            starts = highest_first(found).theta[:, : None if alone else RELEASED]
            ends = joined(ends, self.climb(starts, rows), each)
        return ends

    def persist(self, ends: Summit, rows: Array, ladder: bool = True, wary: Any = False) -> Summit:
        """Where the top is no firm peak, or one to be `wary` of, climb on from it, and from far
        along its ridges."""
        wary = wary | self._thorough
        if all_of(ends.peaked[0] & ~(is_soft(ends)[0] | wary)):
            return ends
        todo = np.flatnonzero(np.isin(ends.status[0], (Status.PLATEAU, Status.RISING)))
        if len(todo):
            steps = LONG_CLIMB // 5 if self.surface.numerical else LONG_CLIMB
            onward = self.climb(ends.theta[:, :1, todo], rows[todo], Effort(steps))
            ends[:1, todo] = self._confirmed(onward, rows[todo])
        top = ends[0, :]
        todo = np.flatnonzero((~top.peaked | is_soft(top) | wary) & np.isfinite(top.value))
        if not (ladder and len(todo)) or self.surface.whole is not None or self.surface.costly:
            return ends
        rungs = self.ladder(top.theta[:, todo], rows[todo])
        heights = rungs.value.reshape(-1, len(todo))
        # The best rung may be higher. If not, a peak may still lie just short of a plateau.
        level = np.abs(heights - top.value[todo]) < SAME_HEIGHT
        chosen = np.argsort(-np.where(level, -np.inf, heights), axis=0)[None, :2]
        starts = np.take_along_axis(rungs.theta.reshape(len(top.theta), -1, len(todo)), chosen, 1)
        return self._more(ends, starts, rows, todo)

    def ladder(self, theta: Array, rows: Array, reach: float = np.inf) -> Summit:
        """Hold each free variable at each of the RUNGS from theta, and climb the others.

        The ends are (k, free variables, rungs, B). An unlimited variable moves by its own size.
        Beyond a deep fall, the further rungs repeat the one at which it was seen.
        """
        rungs, (low, high) = RUNGS[np.abs(RUNGS) <= reach, None], self.surface.limits.at(rows).ends
        shape = (len(theta), len(self.free), len(rungs), len(rows))
        starts, pinned = np.empty(shape), np.empty(shape, bool)
        starts[:], pinned[:] = theta[:, None, None], self.pinned[:, None, None, None]
        for place, j in enumerate(self.free):
            if self.surface.limits.unlimited[j, 0]:
                moved = theta[j] + np.where(theta[j] == 0, 1, np.abs(theta[j])) * np.sinh(rungs / 4)
            else:
                moved = from_line(to_line(theta[j], low[j], high[j]) + rungs, low[j], high[j])
            starts[j, place], pinned[j, place] = moved, True
        ends, top = Summit.unstarted(starts), self.surface.values(theta, rows)

        def hold(chosen: Array, steps: int) -> None:
            place: Any = np.broadcast_to(chosen, shape[1:]).nonzero()
            own, race = rows[place[2]], self._race(rows, top)._replace(steps=steps)
            found = climb(self.surface, starts[:, *place], own, pinned[:, *place], race)
            found.value -= DOUBT * rounding(self.surface, found.theta, own)
            ends[place] = found

        near = np.abs(rungs) <= NEAR_RUNG
        hold(near, MAX_STEPS)
        ends = ends[np.arange(len(rungs)).clip(*near.nonzero()[0][[0, -1]]), :]
        further = ~near & ~(np.isfinite(ends.value) & (ends.value < top - DEEP))
        if further.any():
            starts = np.where(pinned | np.isinf(ends.value), starts, ends.theta)
            hold(further, FAR_STEPS)
        return ends

    def _confirmed(self, ends: Summit, rows: Array) -> Summit:
        """Far from any peak, a formula can lose its digits and seem to be high, or to curve.

        Rounding error counts against such an end, and a soft peak must be higher than its sides.
        """
        doubtful: Any = (np.isfinite(ends.value) & (~ends.peaked | is_soft(ends))).nonzero()
        theta, rows = ends.theta[:, *doubtful], rows[doubtful[1]]
        noise = DOUBT * rounding(self.surface, theta, rows)
        top, status = self.surface.values(theta, rows), ends.status[doubtful]
        low, high = self.surface.limits.at(rows).ends
        sides = from_line(
            to_line(theta, low, high) + np.array([-0.2, 0.2])[:, None, None], low, high
        )
        for j in self.free[~self.surface.limits.unlimited[self.free, 0]]:
            around = self.surface.heights(varied(theta, j, sides[:, j]), rows).max(axis=0)
            false = (around + noise >= top) & (low[j] < theta[j]) & (theta[j] < high[j])
            status[false & (status == Status.PEAK) & (j != self.surface.whole)] = Status.PLATEAU
        ends.status[doubtful] = status
        ends.value[doubtful] = np.where(status == Status.PEAK, top, np.fmax(top - noise, -np.inf))
        return highest_first(ends)


def _level_with(ends: Summit, plateaus: Array) -> None:
    """A peak at the height of a plateau is rounding error on it. A firm one must be closer."""
    level = np.abs(ends.value - plateaus) < np.where(ends.firm, SAME_HEIGHT, MARGIN)
    ends.status[level & ends.peaked] = Status.PLATEAU
