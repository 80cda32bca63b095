"""The profile log likelihood: hold a target at some value, and maximise over all the rest.

Parameters are held by pinning them. A function of them is held by `constrained.hold`.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import NoMaximumError
from ..numerics import work
from ..numerics.arrays import Array, diagonal
from ..numerics.maximiser.climb import climb
from ..numerics.maximiser.constrained import hold
from ..numerics.maximiser.ends import DOUBT, rounding
from ..numerics.maximiser.kinks import Ridge, ridge_through
from ..numerics.maximiser.surface import SAME_HEIGHT, Status, Summit
from .covariance import Covariance, rough_covariance
from .maxima import Maxima, maximise, searcher
from .target import Quantity, Target

HIGHER = 1e-3  # A peak that is higher by less would change no printed digit of an interval.
BELOW = 8  # Ground further below the top is outside even a 99.99% interval.
STAGES = 25  # Halvings of a move that makes the other parameters' old values impossible.
# Of the estimate's distance. A spring that gets this near a closed end is on it.
ON_THE_EDGE = 1e-7


class Held(NamedTuple):
    """Points of the profile. The height is −∞ if the data are impossible, and NaN if the other
    parameters have no maximum. A function may not have `met` its aim: it came as near as it can."""

    theta: Array
    height: Array
    met: Array


class Profiler:
    """Each method takes, for each of its columns: a sample, a point near it, and the (q,) aim.

    If the single maximum is `claimed` to be the highest, meeting a higher peak is an error.
    """

    def __init__(self, maxima: Maxima, claimed: bool = False) -> None:
        self.maxima, self.objective, self._claimed = maxima, maxima.objective, claimed
        self.rise = -np.inf  # The greatest height reached by a climb that never peaked.

    @cached_property
    def rough(self) -> Covariance:
        return rough_covariance(self.maxima)

    @cached_property
    def plateaus(self) -> list[Summit]:
        """The samples' far plateaus. They are below the maximum, but may be above a profile."""
        far = self.objective.far_plateau(self.objective.rows, self.maxima.theta)
        return [] if far is None else [far[which, :] for which in range(len(far.value))]

    @cached_property
    def ridge(self) -> Ridge | None:
        """A single fit's high kinks. Any of them may come to the top as a target moves."""
        objective, maxima = self.objective, self.maxima
        if not objective.kinked or objective.count > 1:
            return None
        return ridge_through(objective, maxima.theta, maxima.value[0] - BELOW)

    def spread(self, target: Target, theta: Array, rows: Array) -> Array:
        """Roughly the standard error of a single target, by its slope at theta."""
        slopes = target.slopes(theta, self.rough.basis)[0]
        slopes = np.broadcast_to(slopes, theta.shape)
        found = np.sqrt(np.einsum("ib,ijb,jb->b", slopes, self.rough.along[..., rows], slopes))
        limits = self.objective.limits.at(rows)
        if isinstance(target, Quantity) and (edge := limits.touched(theta).any(axis=0)).any():
            # A slope there may be infinite, as that of √θ is. So move by an error to either side.
            errors = np.sqrt(diagonal(self.rough.matrix))[:, rows]
            moves = np.eye(len(theta))[..., None] * errors
            points = limits.clip(theta[:, None] + np.hstack([moves, -moves]))
            around = target.value(points.reshape(len(theta), -1)).reshape(-1, len(rows))
            changes = np.nan_to_num(np.abs(around - target.value(theta)), posinf=0)
            found = np.where(edge, changes.max(axis=0), found)
        return found

    def follow(
        self, target: Target, rows: Array, origin: Array, aims: Array, checking: bool = False
    ) -> Held:
        """Follow the maximum at `origin` as the target moves to its aim.

        The kinks are tried too. If heights are costly, that is left until `checking`.
        """
        ridge = self.ridge if checking or not self.objective.costly else None
        with work.allowance(self.objective.size[rows].sum()):
            if isinstance(target, Quantity):
                return self._pulled(target, rows, origin, aims[0], ridge)
            between = (target.places == self.objective.whole) & (aims % 1 != 0)
            if not between.any():
                return self._pinned(target, rows, origin, aims, ridge)
            # Between whole numbers the profile is taken as straight, which gives a search a slope.
            low, high = (
                self._pinned(target, rows, origin, np.where(between, f(aims), aims), ridge)
                for f in (np.floor, np.ceil)
            )
            share = (aims % 1 * between).sum(axis=0)
            return low._replace(
                height=np.where(
                    share > 0, (1 - share) * low.height + share * high.height, low.height
                )
            )

    def highest(self, target: Target, rows: Array, held: Held, aims: Array) -> Held:
        """Check points that were reached by following, against a fresh search or second starts.

        A climb that gets higher without ever peaking also counts, unless it passes the maximum
        itself, as one that runs into a mixture's spike does.
        """
        theta, height, met = (a.copy() for a in held)

        def consider(places: Array, other: Held) -> None:
            higher = (
                np.isfinite(other.height)
                & other.met
                & ~((other.height <= height[places] + SAME_HEIGHT / 10) & met[places])
            )
            places = places[higher]
            theta[:, places], height[places], met[places] = (
                other.theta[:, higher],
                other.height[higher],
                True,
            )

        if self.objective.costly and self.ridge:
            consider(np.arange(len(rows)), self.follow(target, rows, theta, aims, checking=True))
        for plateau in self.plateaus:
            if len(places := np.flatnonzero(plateau.value[rows] > height)):
                far = plateau.theta[:, rows[places]]
                consider(places, self.follow(target[places], rows[places], far, aims[:, places]))
        if isinstance(target, Quantity):
            points, heights = self.maxima.peaks
            for peak, exists in zip(points.swapaxes(0, 1), np.isfinite(heights), strict=True):
                if len(places := np.flatnonzero(exists[rows])) and self.objective.k > 1:
                    consider(
                        places,
                        self.follow(target, rows[places], peak[:, rows[places]], aims[:, places]),
                    )
            return Held(theta, height, met)
        for pattern, places in self._groups(target, len(rows)):
            fixed = dict(zip(pattern.tolist(), aims[:, places], strict=True))
            lost = not np.isfinite(height[places]).all()
            if len(fixed) == self.objective.k or (self.objective.one_peak(fixed) and not lost):
                continue
            fresh = maximise(self.objective.take(rows[places]), fixed, theta[:, places])
            consider(places, Held(fresh.theta, fresh.value, fresh.found))
            if fresh.ends is not None:
                ends = fresh.ends
                counts = np.isin(ends.status, (Status.PLATEAU, Status.RISING)) & (
                    ends.value < self.maxima.value[rows[places]]
                )
                best = ends[counts.argmax(axis=0), np.arange(len(places))]
                consider(places, Held(best.theta, best.value, counts.max(axis=0)))
        return Held(theta, height, met)

    def at(self, target: Target, rows: Array, aims: Array) -> Held:
        """The profile itself: followed from the estimate, and checked."""
        return self.highest(
            target, rows, self.follow(target, rows, self.maxima.theta[:, rows], aims), aims
        )

    def _groups(self, target: Target, count: int) -> list[tuple[Array, Array]]:
        """The columns that hold the same parameters."""
        assert target.places is not None
        if target.places.shape[1] == 1:
            return [(target.places[:, 0], np.arange(count))]
        return [
            (np.array([j]), np.flatnonzero(target.places[0] == j)) for j in np.unique(target.places)
        ]

    def _pinned(
        self, target: Target, rows: Array, origin: Array, aims: Array, ridge: Ridge | None
    ) -> Held:
        objective, each, met = self.objective, np.arange(len(rows)), np.ones(len(rows), bool)
        goal, pinned = origin.copy(), np.zeros(origin.shape, bool)
        goal[target.places, each], pinned[target.places, each] = aims, True
        if len(aims) == objective.k:
            return Held(goal, objective.values(goal, rows), met)
        groups = self._groups(target, len(rows))
        if len(groups) > 1 and (objective.profiles_exactly or objective.basis() is not None):
            height = np.empty(len(rows))
            for pattern, places in groups:
                own = type(target)(objective.space, pattern)  # type: ignore[call-arg]
                goal[:, places], height[places], _ = self._pinned(
                    own, rows[places], origin[:, places], aims[:, places], ridge
                )
            return Held(goal, height, met)
        if objective.profiles_exactly:
            exact = objective.take(rows).solved(dict(zip(groups[0][0].tolist(), aims, strict=True)))
            if exact is not None:
                return Held(np.where(pinned, goal, exact), objective.values(exact, rows), met)

        # The old values of the others may be impossible beside the new ones. Then go in stages.
        theta, height, live, share = (
            origin.copy(),
            np.full(len(rows), -np.inf),
            each,
            np.ones(len(rows)),
        )
        way = ridge.climb if ridge and objective.k > len(aims) + 1 else climb
        for _ in range(STAGES):
            here = theta[:, live]
            start = np.where(
                pinned[:, live],
                np.where(share == 1, goal[:, live], here + share * (goal[:, live] - here)),
                here,
            )
            for pattern, places in self._groups(target[live], len(live)):
                mask = np.isin(np.arange(objective.k), pattern)
                start[:, places] = objective.follow(here[:, places], start[:, places], mask)
            if objective.whole is not None:
                start[objective.whole] = start[objective.whole].round()
            summit = way(objective, start, rows[live], pinned[:, live])
            possible = summit.value > -np.inf
            theta[:, live[possible]] = summit.theta[:, possible]
            arrived = possible & (share == 1)
            height[live[arrived]] = self._heights(summit, rows[live])[arrived]
            hopeless = ~possible & (share < 2.0**-4) | ~objective.limits.at(rows[live]).contain(
                np.where(pinned, goal, origin)[:, live]
            )
            going = ~(arrived | hopeless)
            live, share = live[going], np.where(possible, 1, share / 2)[going]
            if not len(live):
                break
        return Held(np.where(pinned, goal, theta), height, met)

    def _heights(self, summit: Summit, rows: Array) -> Array:
        # Something is held, so nothing is relabelled.
        self.objective.review(summit, rows, {-1: rows})
        heights = np.where(summit.status <= Status.PLATEAU, summit.value, np.nan)
        if self._claimed and (heights > np.fmax(self.maxima.value, self.rise) + HIGHER).any():
            self._refuse_higher_peak(summit.theta[:, [np.nanargmax(heights)]])
        return heights

    def _refuse_higher_peak(self, theta: Array) -> None:
        top = searcher(self.objective, {}).climb(theta[:, None], self.objective.rows)[0, :]
        noise = DOUBT * rounding(self.objective, top.theta, self.objective.rows)[0]
        if top.peaked[0] and top.value[0] - noise > self.maxima.value[0] + HIGHER:
            start = self.objective.space.named([float(f"{v:.8g}") for v in top.theta[:, 0]])
            raise NoMaximumError(
                "The estimate is only a local maximum: profiling came upon a higher peak, which "
                f"the search had missed. Fit again with start={start}."
            )
        if top.status[0] in (Status.PLATEAU, Status.RISING, Status.BLOCKED):
            self.rise = max(self.rise, top.value[0])

    def _pulled(
        self, target: Quantity, rows: Array, origin: Array, aim: Array, ridge: Ridge | None
    ) -> Held:
        objective = self.objective
        estimate = self.maxima.theta[:, rows]
        # Beside a pole the local error dwarfs the function, and so slack a spring would slip past.
        most = np.abs(aim - target.value(estimate)) + self.spread(target, estimate, rows)

        def spread(theta: Array, columns: Array) -> Array:
            return np.fmin(self.spread(target, theta, rows[columns]), most[columns])

        summit, met = hold(objective, origin, rows, target, aim, spread, ridge)
        theta, limits = summit.theta, objective.limits.at(rows)
        if limits.any_closed:
            near = limits.closed & (
                np.abs(theta - limits.ends)
                < ON_THE_EDGE * np.abs(self.maxima.theta[:, rows] - limits.ends)
            )
            theta = np.where(near[0], limits.ends[0], np.where(near[1], limits.ends[1], theta))
            summit.value, met = objective.values(theta, rows), met | (target.value(theta) == aim)
        return Held(theta, self._heights(summit, rows), met)
