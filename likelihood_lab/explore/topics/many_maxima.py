"""Likelihoods with several maxima, and one with no highest point."""

from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import DataError
from likelihood_lab.explore.arguments import (
    exact_values,
    fit_data,
    model_and_data,
    read_parameter,
    require_smooth,
)
from likelihood_lab.explore.artists import Curve, Points, VerticalLine
from likelihood_lab.explore.controls import choice, log_slider, slider_across, slider_through
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference import fit
from likelihood_lab.inference.theory.searches import Slice
from likelihood_lab.models import Cauchy, Model, Normal, NormalMixture
from likelihood_lab.models.ranges import Range
from likelihood_lab.numerics.arrays import Array
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import parameter_label
from likelihood_lab.plots.peak import peak_range

UPHILL, NEWTON = "small steps uphill", "Newton's method"
STEPS = 30
SETTLED = 1e-7  # of the panel's width: Newton's method has ended once its steps are this short
TIED = 1e-6  # in log likelihood: peaks that differ by less are equally high
NARROWEST = 90  # powers of ten
THINNEST = 1e-6  # of the panel's width: a spike is drawn no thinner, and looks no different


class Basins(Explorer):
    """Where a search ends, against where it starts.

    The search moves `parameter` alone; any others are held at their estimates. The picture covers
    every maximum that the fit found, and a search that leaves it counts as lost.
    """

    alt = (
        "A log likelihood with several peaks and the path of one search; beside it, the end of "
        "the search plotted against its start."
    )
    formats = {"below the top": ".2f", "starts that reach the top": ".0%"}

    def __init__(
        self,
        model: Model | None = None,
        data: Any = None,
        parameter: str | None = None,
        start: float | None = None,
    ) -> None:
        maize = "darwin_maize", "difference_eighths_inch"
        self.model, data = model_and_data(model, data, Cauchy(scale=2), maize)
        self.name = name = read_parameter(self.model, parameter)
        require_smooth(self.model)
        self.fit = fit_data(self.model, data)
        self.slice = Slice(self.fit, name)
        peaks = np.array([self.fit.estimate[name], *(at[name] for at, _ in self.fit.other_maxima)])
        ends = np.r_[peaks, peak_range(self.fit, name)]
        ends = np.r_[ends, ends.min() - np.ptp(ends) / 3, ends.max() + np.ptp(ends) / 3]
        ends = ends[self.model.ranges[name].contains(ends)]
        if start is not None:
            start = self.model.read_number(name, start)
            ends = np.append(ends, start)
        self.grid = np.linspace(ends.min(), ends.max(), 1000)
        self.fine = self.slice.refined(self.grid)
        # A search that climbs off the picture is lost, unless a maximum lies on that very edge.
        first, last = (edge if edge in peaks else np.nan for edge in self.grid[[0, -1]])
        self.turns = np.r_[first, self.slice.turning_points(self.fine), last]
        self.top = self.slice.height(np.append(self.turns[np.isfinite(self.turns)], peaks[0])).max()
        newton = self._end_of(self._newton_path(self.grid))
        self.finishes = {UPHILL: self._uphill(self.grid), NEWTON: newton}
        self.shares = {way: self._highest(ends).mean() for way, ends in self.finishes.items()}
        if start is None:
            place = slider_across("start", self.grid, self.grid[380])
        else:
            place = slider_through("start", self.grid[0], self.grid[-1], start)
        super().__init__({"start": place, "method": choice("search", self.finishes.keys())})

    def _height(self, values: Any) -> Array:
        return self.slice.height(values) - self.top

    def _highest(self, ends: Any) -> Array:
        """Whether each end is as high as the top, which several maxima may share."""
        found = np.isfinite(ends)
        return found & (self._height(np.where(found, ends, self.grid[0])) > -TIED)

    def _uphill(self, starts: Any) -> Array:
        """The first turning point in the direction of the slope."""
        ahead = np.searchsorted(self.turns[1:-1], starts) + (self.slice.slope(starts) > 0)
        return np.where(np.isfinite(self._height(starts)), self.turns[ahead], np.nan)

    def _newton_path(self, starts: Any) -> Array:
        """Newton's steps, as (steps, starts). NaN once a path has left the picture."""
        picture = Range(self.grid[0], self.grid[-1], closed_low=True, closed_high=True)
        path = self.slice.newton(starts, STEPS, picture)
        return np.where(picture.contains(path), path, np.nan)

    def _end_of(self, path: Array) -> Array:
        return np.where(abs(path[-1] - path[-2]) <= SETTLED * np.ptp(self.grid), path[-1], np.nan)

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2)
        limits = self.grid[[0, -1]]
        left.plot(self.fine, self._height(self.fine), **style.line(style.LIKELIHOOD))
        left.set_ylim(left.get_ylim())
        left.set(xlim=limits, xlabel=parameter_label(self.model, self.name))
        left.set(ylabel="log likelihood less its maximum")
        right.set(xlim=limits, ylim=limits, xlabel="start", ylabel="end of the search")
        for top in self.turns[self._highest(self.turns)]:
            right.axhline(top, **style.line(style.GUIDE), label="highest maximum")
        self.map = Points(right, style.LIKELIHOOD, "all starts", marker="s", markersize=2.5)
        self.route = Curve(left, style.RIVAL, "this search", zorder=3)
        self.start = Points(left, style.RIVAL, markersize=8)
        self.ends = [Points(ax, style.ESTIMATE, "its end", markersize=8) for ax in (left, right)]
        self.guide = VerticalLine(right, style.RIVAL, linewidth=1.2)
        for mark in (self.start, self.guide):
            self.grab(mark, x="start")

    def update(self, values: Values) -> Reading:
        start, finishes = (
            np.clip(values["start"], *self.grid[[0, -1]]),
            self.finishes[values["method"]],
        )
        if values["method"] == UPHILL:
            end = float(self._uphill(start))
            stop = start if np.isnan(end) else end
            between = self.fine[(self.fine - start) * (self.fine - stop) < 0]
            route = np.r_[start, between if start < stop else between[::-1], stop]
        else:
            path = self._newton_path(start)
            end, route = float(self._end_of(path)[0]), path[np.isfinite(path)]
        heights = self._height(route)
        self.route.set(route, heights)
        self.start.set(start, heights[0])
        self.ends[0].set(end, heights[-1])
        self.ends[1].set(start, end)
        self.guide.set(start)
        self.map.set(self.grid, finishes)
        if np.isinf(heights[0]):
            verdict = "cannot begin: the data are impossible there"
        elif np.isnan(end):
            verdict = "is lost: it leaves the picture or never settles"
        elif self._highest(end):
            verdict = "reaches the highest maximum"
        elif values["method"] == NEWTON and self.slice.curvature(end) > 0:
            verdict = "stops at a minimum, where the slope is also zero"
        else:
            verdict = "stops at a local maximum that is not the highest"
        numbers = {
            "end": end,
            "below the top": np.nan if np.isnan(end) else -heights[-1],
            "starts that reach the top": self.shares[values["method"]],
        }
        return numbers, f"From this start, the search {verdict}."


class Spike(Explorer):
    """A normal mixture with one component shrinking onto an observed value.

    That component gets the share of the data that equal the value. The other is the single normal
    fitted to all the data. Its standard deviation is the unit for the narrow one's.
    """

    alt = (
        "A histogram with a two-humped fit and a rival made of one wide hump and a spike; beside "
        "it, the rival's log likelihood rises in a straight line past the good fit's."
    )
    formats = {"spike's log likelihood": ".1f", "good maximum": ".1f", "spike's s.d.": ".1e"}
    readout_table = {
        "log likelihood": {"spike": "spike's log likelihood", "good fit": "good maximum"}
    }
    rebuild_on = ("value",)

    def __init__(self, data: Any = None) -> None:
        if data is None:
            data = datasets.arrays("old_faithful")["eruption_minutes"]
        if isinstance(data, Model | type):
            raise DataError("This explorer always fits a normal mixture. Give it only the data.")
        self.good, self.single = fit_data(NormalMixture(), data), fit(Normal(), data).estimate
        self.x = exact_values(self.good)
        seen, counts = np.unique(self.x, return_counts=True)
        first = "the most repeated" if counts.max() > 1 else "the smallest"
        places = {first: seen[counts.argmax()], "the largest": seen[-1]}
        controls = {
            "power": log_slider("k, in σ₁ = σ₂ / 10ᵏ", NARROWEST / 1000, NARROWEST, 1.5),
            "value": choice(
                "spike on", {f"{k}, {value:.6g}": value for k, value in places.items()}
            ),
        }
        super().__init__(controls)

    def _spiked(self, value: float, power: Any) -> dict[str, Any]:
        return {
            "weight": np.mean(self.x == value),
            "mean1": value,
            "variance1": self.single["variance"] / 100.0**power,
            "mean2": self.single["mean"],
            "variance2": self.single["variance"],
        }

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2)
        margin = np.ptp(self.x) / 6
        self.grid = np.linspace(self.x.min() - margin, self.x.max() + margin, 300)
        bars = left.hist(self.x, 30, density=True, color=style.DATA, alpha=0.4, label="data")[0]
        good = np.exp(self.good.model.log_density(self.grid, self.good.estimate))
        left.plot(self.grid, good, **style.line(style.ESTIMATE), label="good local maximum")
        left.set(xlim=self.grid[[0, -1]], ylim=(0, 1.5 * max(np.max(bars), good.max())))
        left.set(xlabel="observation $x$", ylabel="density")
        self.ceiling = 2 * left.get_ylim()[1]
        powers = np.r_[np.linspace(0, 5, 50), np.linspace(5, NARROWEST, 50)]
        heights = self.good.likelihood.log(self._spiked(values["value"], powers))
        right.plot(powers, heights, **style.line(style.LIKELIHOOD))
        right.axhline(self.good.loglik, **style.line(style.ESTIMATE))
        right.set(xlabel=r"$k = \log_{10}(\sigma_2 / \sigma_1)$", ylabel="log likelihood")
        self.density = Curve(left, style.LIKELIHOOD, "one normal and a spike")
        right.set(xlim=right.get_xlim(), ylim=right.get_ylim())
        self.point = Points(right, style.GUIDE, markersize=8)
        self.grab(self.point, x="power")

    def update(self, values: Values) -> Reading:
        value, power = values["value"], values["power"]
        spiked = self._spiked(value, power)
        width = np.sqrt(spiked["variance1"])
        x = np.sort(
            np.r_[self.grid, value + max(width, THINNEST * np.ptp(self.x)) * np.linspace(-6, 6, 61)]
        )
        density = np.exp(self.good.model.log_density(x, spiked))
        self.density.set(x, np.minimum(density, self.ceiling))
        height = self.good.likelihood.log(spiked)
        self.point.set(power, height)
        count = int(np.sum(self.x == value))
        numbers = {
            "observations on it": count,
            "spike's s.d.": width,
            "spike's log likelihood": height,
            "good maximum": self.good.loglik,
        }
        verdict = "now beats" if height > self.good.loglik else "is still below"
        return numbers, (
            f"The spike {verdict} the good fit. Once it is narrow, each further factor of 10 adds "
            f"{count} × log 10 = {count * np.log(10):.1f} to its log likelihood, without end."
        )


basins = Basins
spike = Spike
