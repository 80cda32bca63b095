"""The stretch of a parameter that shows a likelihood's peak, as a slider, a grid and an axis."""

import math
from dataclasses import dataclass

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from likelihood_lab.arrays import Array
from likelihood_lab.explore.controls import log_slider, slider, slider_step
from likelihood_lab.inference import fit as fit_model
from likelihood_lab.inference.fit import Fit
from likelihood_lab.models.model import Model, Values
from likelihood_lab.models.ranges import Range


@dataclass(frozen=True)
class Stretch:
    """Values from `low` to `high`, `step` apart, or on a log scale if `step` is None."""

    low: float
    high: float
    step: float | None

    @classmethod
    def rounded(cls, low: float, high: float, allowed: Range) -> "Stretch":
        """Move the ends out to round numbers, but not out of the parameter's range."""
        if allowed.low == 0 and math.isinf(allowed.high) and 0 < 50 * low < high:
            return cls(low, high, None)
        step = slider_step(high - low)
        first, last = math.floor(low / step), math.ceil(high / step)
        first += not allowed.contains(first * step)
        last -= not allowed.contains(last * step)
        return cls(first * step, last * step, step)

    def grid(self, *landmarks: float) -> Array:
        """Points to draw a curve through. A landmark, such as a jump, is always among them."""
        even = (np.linspace if self.step else np.geomspace)(self.low, self.high, 161)
        return np.union1d(even, np.clip(landmarks, self.low, self.high))

    def slider(self, label: str, value: float) -> widgets.Widget:
        if self.step is None:
            return log_slider(label, self.low, self.high, value)
        return slider(label, self.low, self.high, round(value / self.step) * self.step, self.step)

    def lay_along(self, ax: Axes, label: str, ticks: int = 5) -> None:
        """Make this the horizontal axis."""
        if self.step is None:
            ax.set(xscale="log", xlim=(self.low, self.high), xlabel=label)
        else:
            margin = 0.02 * (self.high - self.low)
            ax.set(xlim=(self.low - margin, self.high + margin), xlabel=label)
            ax.locator_params(axis="x", nbins=ticks)


def around_peak(fit: Fit, name: str, drop: float) -> Stretch:
    """Where the log likelihood is within `drop` of its peak, the other parameters held there.

    It takes in every other peak that high, and goes a little past an edge such as the uniform's.
    """
    allowed, estimate = fit.model.ranges[name], fit.estimate[name]
    distances = (abs(estimate) or 1.0) * 2.0 ** np.arange(-45, 45, 0.125)
    reach = []
    for sign, end in ((-1, allowed.low), (1, allowed.high)):
        room = abs(end - estimate)
        steps = distances if math.isinf(room) else room / (1 + np.geomspace(1e13, 1e-4, 400))
        steps = steps[allowed.contains(estimate + sign * steps)]
        reach.append(_distance_to_fall(fit, name, sign * steps, drop))
    below, above = reach
    if math.isinf(max(reach)):  # The curve levels off: show a good way along it.
        far = 4 * max(abs(estimate), *(r for r in reach if r < math.inf), 0) or 1.0
        below, above = (far if math.isinf(r) else r for r in reach)
    if name in fit.model.support.names:
        below, above = max(below, above / 4), max(above, below / 4)
    peaks = [at[name] for at, height in fit.other_maxima if height > fit.loglik - drop]
    low, high = min([estimate, *peaks]) - below, max([estimate, *peaks]) + above
    return Stretch.rounded(max(low, allowed.low), min(high, allowed.high), allowed)


def around_truth(model: Model, truth: Values, name: str, drop: float) -> Stretch:
    """Where one observation's expected log likelihood is within about `drop` of its peak."""
    typical = model.quantile((np.arange(400) + 0.5) / 400, truth)
    return around_peak(fit_model(model, typical), name, drop * len(typical))


def _distance_to_fall(fit: Fit, name: str, steps: Array, drop: float) -> float:
    """The length of the first of the growing `steps` from the estimate that falls by `drop`."""
    for some in np.split(steps, range(40, len(steps), 40)):  # Stop early: the data may be large.
        if not len(some):
            return 0.0
        heights = fit.likelihood.log(fit.estimate | {name: fit.estimate[name] + some})
        fallen = heights < fit.loglik - drop
        if fallen.any():
            return abs(some[fallen.argmax()])
    allowed = fit.model.ranges[name]
    return abs((allowed.high if steps[-1] > 0 else allowed.low) - fit.estimate[name])
