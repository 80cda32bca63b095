"""Climbs on the same function need not all finish: once one has a peak, the others may stop.

One that is heading straight for that peak would only find it again. One that is too slow to get as
high in the steps that it has left would find nothing.
"""

import numpy as np

from ..arrays import Array, any_of, dot, unpack
from .step import LAP, Climbs, Step
from .surface import Status, Summit

IN_SIGHT = 9  # A gain. Within three standard errors, a parabola says where a climb is heading...
ON_COURSE = 0.1  # ...if its top misses the peak by less than this share, in squared distance.
SPURT = 10  # Times what that pace would bring. A parabola that promises more is not believed.
MARGIN = 1e-3  # A climb that may come this close to the bar goes on.


class Race:
    """Climb i is on the function `teams[i]`, whose bar each firm peak raises."""

    def __init__(self, bars: Array, teams: Array, steps: int) -> None:
        self.bars, self._teams, self._steps = bars, teams, steps
        self._leaders = np.full(len(bars), -1)  # The climb that found each one's latest peak.

    def retire(
        self,
        summit: Summit,
        free: Array,
        climbs: Climbs,
        step: Step,
        done: Array,
        count: int,
        basis: Array | None,
    ) -> Array:
        """Which further climbs may stop. Their ends go into `summit`, beside those `done`."""
        places, stopped = climbs.places, np.zeros(len(done), bool)
        if any_of(done):
            winners = places[done & summit.firm[places]]
            self._leaders[self._teams[winners]] = winners
            np.maximum.at(self.bars, self._teams[winners], summit.value[winners])
        leaders = self._leaders[self._teams[places]]
        hopeful = (leaders >= 0) & (step.gain < IN_SIGHT) & (step.damping == 0) & ~done
        if basis is None and any_of(hopeful):
            miss = summit.theta[:, leaders] - step.trial
            alike = np.where(climbs.free, free[:, leaders], miss == 0).all(axis=0)
            distance = -dot(miss, dot(unpack(climbs.here, len(miss))[2], miss[:, None]))
            gap = np.abs(summit.value[leaders] - climbs.here[0] - step.gain / 2)
            stopped = hopeful & alike & (step.pivots > 0).all(axis=0)
            stopped &= np.maximum(np.abs(distance), gap) < ON_COURSE * step.gain
            summit[places[stopped]] = summit[leaders[stopped]]
        if count and not count % LAP:
            value, bars = climbs.here[0], self.bars[self._teams[places]]
            to_come = (value - climbs.earlier) * (self._steps - count) / LAP
            reach = value + to_come + np.fmin(step.gain, SPURT * to_come)
            slow = (reach < bars - MARGIN) & ~(step.near | done | stopped)
            if any_of(slow):
                end = Summit.unstarted(climbs.theta[:, slow])
                end.value, end.status[:] = value[slow], Status.OUTRUN
                summit[places[slow]], stopped = end, stopped | slow
        return stopped
