"""The values of a parameter that a fit leaves plausible, with the other parameters profiled."""

import math

import ipywidgets as widgets
import numpy as np

from likelihood_lab.arrays import Array
from likelihood_lab.explore.controls import slider, slider_step
from likelihood_lab.inference import Fit


def plausible_range(fit: Fit, name: str, level: float = 0.9995) -> tuple[float, float]:
    """A very wide likelihood interval, kept finite and strictly inside the parameter's range.

    At the default level, the profile log likelihood has fallen by about 6 at its ends.
    """
    estimate, allowed = fit.estimate[name], fit.model.ranges[name]
    ends = np.array(fit.interval(name, level))
    reach = 10 * np.fmin(fit.se()[name], abs(ends - estimate).max())
    ends = np.clip(ends, estimate - reach, estimate + reach)
    ends = np.where(
        (ends == allowed.low) | (ends == allowed.high), ends + (estimate - ends) / 100, ends
    )
    return float(ends[0]), float(ends[1])


def slider_across(label: str, grid: Array, value: float) -> widgets.FloatSlider:
    """A slider whose stops are round numbers within an increasing grid, starting near `value`."""
    step = slider_step(grid[-1] - grid[0])
    low, high = math.ceil(grid[0] / step) * step, math.floor(grid[-1] / step) * step
    return slider(label, low, high, round(value / step) * step, step)
