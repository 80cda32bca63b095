"""Find each sample's maximum, in the cheapest way that gives what the full search would.

A single fit is a batch of one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..models.parameters import Derives
from ..numerics import work
from ..numerics.arrays import Array, slices
from ..numerics.maximiser.ends import best_peaks, distinct_peaks, joined, rounding
from ..numerics.maximiser.newton import Effort
from ..numerics.maximiser.search import Search
from ..numerics.maximiser.surface import SAME_HEIGHT, Status, Summit
from .objectives.objective import Fixed, Objective
from .objectives.squares import Squares
from .objectives.starts import scored

FEW = 40  # Samples. So few are each searched in full.
PILOT = 4  # Otherwise these are, for a start that may serve all...
SUSPECTS = 3  # ...and then so many at each extreme of the results, where a rival peak would show.
SEARCHED_AT_ONCE = 200
ROW = np.zeros(1, int)  # The rows of a single fit.


@dataclass
class Maxima(Derives):
    """Each sample's highest maximum: `theta` is (k, B), and NaN where there is none.

    `ends` holds the end of every climb, highest first. It is None when a formula gave the answer.
    """

    objective: Objective
    theta: Array
    ends: Summit | None = None

    @cached_property
    def found(self) -> Array:
        return ~np.isnan(self.theta[0])

    @cached_property
    def value(self) -> Array:
        return np.where(self.found, self.objective.values(self.theta, self.objective.rows), np.nan)

    @cached_property
    def derivatives(self) -> Array:
        """The value, gradient and Hessian at theta, along the objective's basis."""
        return self.objective.derivatives(self.theta, self.objective.rows, self.objective.basis())

    @cached_property
    def noise(self) -> float:
        """The rounding error in the first sample's height."""
        measured = rounding(self.objective, self.theta[:, :1], ROW)[0]
        return float(max(measured, 2 * np.spacing(abs(self.value[0]))))

    @cached_property
    def on_boundary(self) -> Array:
        return self.objective.on_boundary(self.theta, self.objective.rows)

    @cached_property
    def peaks(self) -> tuple[Array, Array]:
        """The distinct local maxima, (k, S, B), and their heights, with −∞ for unused places."""
        if self.ends is None or len(self.ends.value) == 1:
            return self.theta[:, None], np.fmax(self.value, -np.inf)[None]
        distinct = distinct_peaks(self.objective, self.ends, self.objective.rows)
        return self.ends.theta, np.where(distinct, self.ends.value, -np.inf)

    @cached_property
    def flat(self) -> Array:
        """True where the Hessian at the estimate says nothing: on a kink, or a top like −θ⁴'s."""
        if self.ends is None:
            return np.full(len(self.found), bool(self.objective.kinked))
        best = self.ends.peaked.argmax(axis=0), self.objective.rows
        return (self.ends.firmness[best] == 0) & self.found

    @cached_property
    def irregular(self) -> Array:
        """Which parameters move a sharp end of the support, at the estimate. The density is
        checked there too: in a large batch, at the extremes of each parameter."""
        objective, theta = self.objective, self.theta
        if objective.count > FEW and len(rows := np.flatnonzero(self.found)) > FEW:
            some = rows[np.r_[theta[:, rows].argmin(axis=1), theta[:, rows].argmax(axis=1)]]
            if not (seen := objective.inspect(theta[:, some], some)).any():
                return np.zeros(theta.shape, bool)
            marks = objective.at_the_data(theta, objective.rows)
            if (seen == marks[:, some]).all() and marks[:, rows].any(axis=0).all():
                return marks
        return objective.inspect(theta, objective.rows)


def maximise(
    objective: Objective, fixed: Fixed | None = None, guess: Array | None = None
) -> Maxima:
    """Each sample's highest maximum with the `fixed` parameters held. `guess` (k, 1 or B) may be
    near."""
    fixed = fixed or {}
    objective.check()
    exact = objective.solved(fixed)
    if exact is not None:
        return Maxima(objective, exact)
    with work.allowance(objective.size.sum()):
        return highest(objective, _climbs(objective, fixed, guess))


def maximise_from(objective: Objective, start: dict[int, float]) -> Maxima:
    """The peak of the hill on which `start` lies. Parameters that it leaves out are fitted
    first."""
    objective.check()
    given = {j: np.array([value]) for j, value in start.items()}
    with work.allowance(objective.size.sum()):
        if len(start) == objective.k:
            theta = np.array([given[j] for j in range(objective.k)])
        else:
            rest = maximise(objective, given)
            theta = rest.theta if rest.found[0] or rest.ends is None else rest.ends.theta[:, 0]
        search = searcher(objective, {})
        ends = search.climb(theta[:, None], objective.rows, Effort(cautious=True))
        if not ends.peaked[0, 0]:  # Short steps can slide down a valley that long ones cross.
            ends = joined(ends, search.climb(theta[:, None], objective.rows), objective.rows)
        return highest(objective, search.persist(ends, objective.rows, ladder=False))


def highest(objective: Objective, ends: Summit) -> Maxima:
    if len(ends.value) == 1:
        return Maxima(objective, np.where(ends.peaked[0], ends.theta[:, 0], np.nan), ends)
    return Maxima(objective, best_peaks(ends).theta, ends)


def searcher(objective: Objective, fixed: Fixed) -> Search:
    pinned = np.zeros(objective.k, bool)
    pinned[list(fixed)] = True
    return Search(objective, pinned, lambda ends, rows: objective.review(ends, rows, fixed))


def _climbs(objective: Objective, fixed: Fixed, guess: Array | None) -> Summit:
    search, rows = searcher(objective, fixed), objective.rows
    if guess is not None:
        guess = np.broadcast_to(guess, (objective.k, objective.count)).copy()
        for j, value in fixed.items():
            guess[j] = value
    ends, complete = None, False
    if simpler := objective.simpler(fixed):
        rough, complete = highest(simpler[0], _climbs(simpler[0], fixed, guess)), simpler[1]
        assert rough.ends is not None
        kept = np.isfinite(rough.peaks[1])
        kept[0] |= complete & np.isfinite(rough.ends.value[0])
        # A rise that passes every peak is followed too. The lowest is least likely to be noise.
        above = (kept.cumsum(axis=0) == 0) & kept.any(axis=0)
        kept[:-1] |= above[:-1] & ~above[1:]
        peaks = np.where(kept, rough.ends.theta, np.nan)
        ends = search.climb(peaks if guess is None else np.hstack([guess[:, None], peaks]), rows)
        if complete:
            if objective.rounded:  # The summary's kinks are not the sample's.
                ends = search.past_kinks(ends, list(ends.theta[:, :1]), rows)
            return search.with_far_plateau(search.persist(ends, rows), rows)[0]
        todo = np.flatnonzero(~ends.peaked[0])
        if not len(todo):
            ends = search.past_kinks(ends, list(ends.theta[:, :1]), rows)
            return search.with_far_plateau(ends, rows)[0]
    if (starts := objective.starts(fixed, guess)) is not None:
        ends = search.climb(starts, rows)
        if ends.peaked[0].all():
            return ends
        if objective.starts_suffice:
            return (
                search.persist(ends, rows, ladder=False)
                if (ends.status[0] == Status.RISING).any() and objective.count < FEW
                else ends
            )
        todo = np.flatnonzero(np.isnan(best_peaks(ends).theta[0]))
    elif ends is None:
        if (place := objective.variance) is not None and place not in fixed:
            squares = Squares(objective, place)
            return squares.completed(_climbs(squares, fixed | squares.held, guess))
        if objective.count <= FEW:
            return _searched(objective, fixed, rows, guess)
        ends, todo = _from_one_start(objective, fixed, guess)
    return joined(ends, _searched(objective, fixed, todo, guess), todo) if len(todo) else ends


def _searched(objective: Objective, fixed: Fixed, rows: Array, guess: Array | None) -> Summit:
    """The full search, on these samples."""
    search, ends = searcher(objective, fixed), None
    for part in slices(len(rows), SEARCHED_AT_ONCE):
        some = rows[part]
        candidates = (
            objective if len(some) == objective.count else objective.take(some)
        ).candidates()
        for j, value in fixed.items():
            candidates[j] = value[None, some]
        found = search.run(candidates, some, None if guess is None else guess[:, some])
        if len(some) == len(rows):
            return found
        ends = ends or Summit.unstarted(np.full((objective.k, 1, len(rows)), np.nan))
        ends = joined(ends, found, np.arange(len(rows))[part])
        ends = ends[: (ends.status != Status.UNSTARTED).sum(axis=0).max(), :]
    assert ends is not None
    return ends


def _from_one_start(
    objective: Objective, fixed: Fixed, guess: Array | None
) -> tuple[Summit, Array]:
    """Climb all the samples from one start, and say which of them still need the full search.

    That is all of them, if searching the oddest ones finds a second peak or a higher one.
    """
    rows = objective.rows
    if guess is None:
        pilot = best_peaks(_searched(objective, fixed, rows[:PILOT], None)).theta
        guess = np.sort(pilot, axis=1)[:, [np.isfinite(pilot[0]).sum() // 2 % PILOT]].repeat(
            len(rows), axis=1
        )
        for j, value in fixed.items():
            guess[j] = value
    start = np.clip(guess, *objective.limits.ends)
    start = scored(objective, start, fixed)
    search, limits = searcher(objective, fixed), objective.limits
    if limits.ends.shape[2] > 1:  # Where the data set a limit, a few samples show if it is reached.
        first = search.climb(start[:, None, :PILOT], rows[:PILOT]).theta[:, 0]
        reached = (first == limits.ends[..., :PILOT]).all(axis=2, keepdims=True) & limits.closed
        start = np.where(reached[0], limits.ends[0], np.where(reached[1], limits.ends[1], start))
    ends = search.climb(start[:, None], rows)
    climbed = ends.peaked[0]
    ends = search.with_far_plateau(ends, rows)[0]
    peaked = np.flatnonzero(ends.peaked[0])
    if len(peaked) > FEW and not objective.one_peak(fixed):
        results = np.vstack(
            [ends.theta[:, 0, peaked], ends.value[0, peaked], ends.firmness[0, peaked]]
        )
        order = np.argpartition(results, [SUSPECTS, -SUSPECTS], axis=1)
        odd = np.unique(peaked[np.r_[order[:, :SUSPECTS].ravel(), order[:, -SUSPECTS:].ravel()]])
        full = _searched(objective, fixed, odd, None)
        rivals = distinct_peaks(objective, full, odd).sum(axis=0) > 1
        lost = ~(best_peaks(full).value < ends.value[0, odd] + SAME_HEIGHT) | np.isnan(
            best_peaks(full).theta[0]
        )
        if (rivals | lost).any():
            return ends, rows
    return ends, np.flatnonzero(~climbed) if len(peaked) > FEW else rows
