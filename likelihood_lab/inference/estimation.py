"""Find a single likelihood's maximum, check it where it lies, or say why there is none."""

from copy import copy

import numpy as np

from ..errors import LikelihoodError, ModelError, NoMaximumError
from ..models.parameters import Derives, Values
from ..numerics import work
from ..numerics.arrays import Array, all_of
from ..numerics.maximiser.ends import best_peaks, is_soft, rounding
from ..numerics.maximiser.surface import SAME_HEIGHT, Status
from .curvature import curvature_holds, polished, remeasured, smooth_in_each
from .maxima import Maxima, highest, maximise, maximise_from, searcher
from .objectives.objective import Objective
from .profile import Profiler
from .reasons import refusal, require_no_higher_edge, spike_at_an_end

ENCLOSED = 1e-3  # A kinked top is a peak if the profile falls by this much on every side.
NOISY = 1e-7  # Heights with more rounding error than this are jagged enough to pass for kinks.
STIFF = 1e4  # Times the usual curvature: a standard error a hundredth of the usual one.
UNCHANGED = 1e-9  # Relative. The same function gives the same heights more closely than this.


def estimate(objective: Objective, start: Values | None) -> Maxima:
    with work.allowance(objective.size[0]):
        maxima = _from_start(objective, start) if start else maximise(objective)
        if not maxima.found[0]:
            if plain := objective.why_no_maximum(maxima.ends):
                raise NoMaximumError(plain)
            maxima = _without_spikes(maxima)
        if maxima.found[0] and _differenced(objective):
            maxima = polished(maxima)
        if not objective.vouched_for:
            maxima = _checked(maxima)
        if not maxima.found[0]:
            raise refusal(maxima)
        require_no_higher_edge(maxima)
        _ = maxima.irregular  # This checks the total mass at the estimate.
    return maxima


def estimate_each(objective: Objective, guess: Array | None) -> Maxima:
    """The maxima of many samples. Differences can feign a peak, on a plateau or against an end of
    the support. So one that is soft, or far stiffer than the rest, gets a single fit's checks."""
    maxima = maximise(objective, guess=guess)
    if maxima.ends is None or not (objective.numerical and maxima.found.any()):
        return maxima
    best, theta = best_peaks(maxima.ends), maxima.theta
    odd = is_soft(best) | (best.firmness > STIFF * np.median(best.firmness[maxima.found]))
    for row in np.flatnonzero(odd & maxima.found)[:, None]:
        one = Maxima(objective.take(row), theta[:, row], maxima.ends[:, row])
        if not curvature_holds(one):
            try:
                theta[:, row] = estimate(one.objective, None).theta
            except LikelihoodError:
                theta[:, row] = np.nan
    return Maxima(objective, theta, maxima.ends)


def _differenced(objective: Objective) -> bool:
    """Whether the derivatives are numerical, and taken along every one of the parameters."""
    return objective.numerical and objective.whole is None and objective.basis() is None


def _checked(maxima: Maxima) -> Maxima:
    """Make sure that a peak is one, and that its Hessian is right. Or else look for a kink."""
    if maxima.found[0]:
        if maxima.noise > NOISY:
            _refuse_if_plainly_false(maxima)
        if curvature_holds(maxima):
            return maxima
        smooth = _differenced(maxima.objective) and maxima.noise <= NOISY
        if smooth and curvature_holds(again := remeasured(maxima)):
            return again
    maxima = _without_plateaus(maxima)
    maxima = _on_a_kink(maxima) or maxima
    if maxima.found[0] and not maxima.flat[0]:
        if maxima.noise <= NOISY and maxima.ends is not None and not maxima.ends.peaked[0, 0]:
            raise refusal(maxima)  # It is no peak, and another climb got higher.
        raise ModelError(
            "The likelihood has a peak, but its heights there do not bear out its "
            "curvature, so rounding error has swamped the log density. Write it in a way "
            "that avoids subtracting nearly equal numbers, or change the data's origin."
        )
    return maxima


def _from_start(objective: Objective, start: Values) -> Maxima:
    given = {objective.space.index(name): value for name, value in start.items()}
    point, whole = np.array([*start.values()])[:, None], len(given) == objective.k
    if whole and objective.space.regular and objective.values(point, objective.rows)[0] == -np.inf:
        raise ModelError("The data are impossible at the start given, so no climb can begin there.")
    if objective.one_peak({}):
        return maximise(objective)
    maxima = maximise_from(objective, given)
    if maxima.found[0]:
        return maxima
    if (maxima := maximise(objective)).found[0]:
        raise NoMaximumError("The climb from this start reaches no peak. Try another, or none.")
    return maxima


def _refuse_if_plainly_false(maxima: Maxima) -> None:
    """Far out, rounding error can make a peak where the data show that there is none."""
    ends = maxima.ends
    if ends is not None and (plain := maxima.objective.why_no_maximum(ends[ends.peaked[:, 0], :])):
        raise NoMaximumError(plain)


def _falls(objective: Objective, theta: Array) -> Array:
    """How far the profile falls, a little way to each side of theta in each parameter: (k, 2)."""
    sides = searcher(objective, {}).ladder(theta, objective.rows, reach=1)
    return objective.values(theta, objective.rows)[0] - sides.value[..., 0]


def _without_spikes(maxima: Maxima) -> Maxima:
    """A climb that sticks at an infinite density can look level, but it does not beat a peak."""
    objective, ends = maxima.objective, maxima.ends
    if ends is None or objective.vouched_for or not ends.peaked.any():
        return maxima
    for place in np.flatnonzero(ends.status[:, 0] == Status.PLATEAU):
        if spike_at_an_end(objective, ends.theta[:, place]):
            ends.status[place] = Status.BLOCKED
    return highest(objective, ends)


def _without_plateaus(maxima: Maxima) -> Maxima:
    """Rounding error can make a climb that is running off look as if it had reached a peak."""
    objective, ends = maxima.objective, maxima.ends
    if ends is None or not maxima.found[0] or objective.whole is not None:
        return maxima
    if (_falls(objective, maxima.theta)[~maxima.on_boundary[:, 0]] > SAME_HEIGHT).all():
        return maxima
    ends.status[ends.peaked & (ends.value > maxima.value - SAME_HEIGHT)] = Status.PLATEAU
    return highest(objective, ends)


def _on_a_kink(maxima: Maxima) -> Maxima | None:
    """A function may hide a kink, and a formula's peak may lie on a join. Try heights alone."""
    objective, ends = copy(maxima.objective), maxima.ends
    if ends is None or objective.kinked or not (objective.numerical or objective.joined):
        return None
    usable = ends.status[:, 0] <= Status.RISING
    if not usable.any():
        return None
    smooth = maxima.found[0] and _differenced(objective) and maxima.noise <= NOISY
    if smooth and not maxima.on_boundary.any() and smooth_in_each(maxima):
        ends.firmness[:] = 0  # It has no kink, but its Hessian says as little as if it had.
        return Maxima(objective, maxima.theta, ends)
    objective.kinked = tuple(j for j in range(objective.k) if j != objective.whole)
    start = maxima.theta if maxima.found[0] else ends.theta[:, usable.argmax()]
    if rounding(objective, start, objective.rows)[0] > NOISY:
        return None
    if not maxima.found[0]:
        sides = _falls(maxima.objective, start)
        if not ((sides > ENCLOSED) & (sides < np.inf)).all():
            return None
    found = highest(objective, searcher(objective, {}).climb(start[:, None], objective.rows))
    return found if found.found[0] and found.noise <= NOISY else None


class Fitted(Derives):
    """A checked maximum. A user's function may read variables that change after the fit, so it
    keeps the heights at two points, and `verified` refuses to go on if they have changed."""

    def __init__(self, maxima: Maxima, from_start: bool) -> None:
        self.maxima, self.from_start, self._heights = maxima, from_start, None
        if maxima.objective.may_change:
            self._heights = self._probe()

    def _probe(self) -> Array:
        objective, theta = self.maxima.objective, self.maxima.theta
        moved = theta * np.where(np.arange(objective.k) == objective.whole, 1, 0.999)[:, None]
        return objective.values(np.hstack([theta, moved]), np.zeros(2, int))

    def verified(self) -> Maxima:
        if self._heights is not None and not (
            all_of((now := self._probe()) == self._heights)
            or np.allclose(now, self._heights, UNCHANGED, UNCHANGED)
        ):
            raise ModelError(
                "The function has changed since the fit: it now gives another log likelihood at "
                "the estimate, so it must read a variable that has a new value. Fit again, or "
                "bind the value when you define it, as in lambda x, rate, limit=limit: ..."
            )
        return self.maxima

    def profiler(self) -> Profiler:
        return Profiler(self.verified(), claimed=not self.from_start)
