"""Several restrictions: three tests on a surface, and how near their statistics come to χ²."""

from collections.abc import Sequence

import numpy as np
from ipywidgets import FloatSlider
from numpy.typing import ArrayLike

from likelihood_lab.errors import NotRegularError
from likelihood_lab.explore.artists import Curve, Points, Segments, VerticalLine
from likelihood_lab.explore.controls import choice, size_slider, slider, slider_step
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference.fit import fit
from likelihood_lab.inference.theory import cells
from likelihood_lab.models import Multinomial
from likelihood_lab.numerics.arrays import Array
from likelihood_lab.plots import style

TESTS = {
    "likelihood ratio": (cells.likelihood_ratio, style.LIKELIHOOD),
    "score": (cells.pearson, style.RIVAL),
    "Wald": (cells.wald, style.APPROXIMATION),
}


class ThreeRegions(Explorer):
    """Test given probabilities for three cells in three ways. `counts` is the three counts."""

    alt = (
        "Three overlapping regions around an estimate of two probabilities, with a movable null "
        "point; beside them, the three test statistics along a line through that point."
    )
    formats = dict.fromkeys(TESTS, ".2f") | {"5% cut-off": ".2f"}
    readout_table = {"statistic": {name: name for name in TESTS}}
    height = 400
    REACH = 4.2  # standard errors from the estimate to the panel's edge

    def __init__(self, counts: Sequence[int] = (10, 15, 5)) -> None:
        fit(Multinomial(categories=3), counts)  # refuses what is not three counts
        self.counts = np.reshape(counts, (-1, 3)).sum(axis=0)
        if not self.counts.all():
            raise NotRegularError("An empty cell puts the estimate on the boundary.")
        self.n, self.cut = self.counts.sum(), cells.chi_squared_cut(2)
        self.estimate = self.counts[[0, 2]] / self.n
        reach = self.REACH * np.sqrt(self.estimate * (1 - self.estimate) / self.n)
        ends = np.clip([self.estimate - reach, self.estimate + reach], 0, 1).T
        self.first, self.last = (np.linspace(low, high, 161)[1:-1] for low, high in ends)
        controls = {
            "last": self.null_slider("null value of p₃", self.estimate[1], reach[1], 0.3),
            "first": self.null_slider("null value of p₁", self.estimate[0], reach[0], -0.1),
        }
        super().__init__(controls)

    def null_slider(self, label: str, estimate: float, reach: float, offset: float) -> FloatSlider:
        """Some thirty round stops, short of the panel's edges. It starts `offset` reaches out."""
        low = max(estimate - 0.85 * reach, estimate / 5)
        spare = 0.49 * self.counts[1] / self.n  # so that the two sliders leave the middle a chance
        high = estimate + min(0.85 * reach, spare)
        step = slider_step(5 * (high - low))
        ends = np.ceil(low / step), np.floor(high / step), round((estimate + offset * reach) / step)
        first, last, start = (step * stop for stop in ends)
        return slider(label, first, last, start, step)

    def statistics(self, first: ArrayLike, last: ArrayLike) -> dict[str, Array]:
        """Each test's statistic, or NaN where the two probabilities leave none for the middle."""
        first, last = np.broadcast_arrays(first, last)
        middle = np.where(1 - first - last > 0, 1 - first - last, np.nan)
        expected = self.n * np.stack([first, middle, last], axis=-1)
        return {name: statistic(self.counts, expected) for name, (statistic, _) in TESTS.items()}

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
        last, first = np.meshgrid(self.last, self.first)
        self.curves = {}
        for name, surface in self.statistics(first, last).items():
            colour = TESTS[name][1]
            region = left.contour(last, first, surface, [self.cut], colors=colour, linewidths=2)
            region.set_linestyle(style.line(colour)["linestyle"])
            self.curves[name] = Curve(right, colour, name)
        left.fill([0, 1, 1], [1, 1, 0], color=style.DATA, alpha=0.2, linewidth=0)
        left.plot(*self.estimate[::-1], "+", color=style.ESTIMATE, ms=12, mew=2, label="MLE")
        left.set(xlim=self.last[[0, -1]], ylim=self.first[[0, -1]], xlabel="$p_3$", ylabel="$p_1$")
        self.row = Segments(left, style.GUIDE, linewidth=0.8)
        self.null = Points(left, style.GUIDE, "null", markersize=8, clip_on=False)
        right.axhline(self.cut, **style.line(style.BOUND, label="5% cut-off"))
        right.set(xlim=self.last[[0, -1]], ylim=(0, 30), xlabel="$p_3$", ylabel="statistic")
        self.here = VerticalLine(right, style.GUIDE)
        self.grab(self.null, x="last", y="first")
        self.grab(self.here, x="last")

    def update(self, values: Values) -> Reading:
        first, last = values["first"], values["last"]
        for name, along in self.statistics(first, self.last).items():
            self.curves[name].set(self.last, along)
        self.row.set(self.last[0], first, self.last[-1], first)
        self.null.set(last, first)
        self.here.set(last)
        numbers = {name: float(value) for name, value in self.statistics(first, last).items()}
        against = [name for name, value in numbers.items() if value > self.cut]
        verdict = [
            "No test rejects it",
            "Only the {} test rejects it",
            "The {} and {} tests reject it",
            "All three tests reject it",
        ][len(against)].format(*against)
        expected = self.n * np.array([first, 1 - first - last, last])
        return numbers | {"5% cut-off": self.cut}, (
            "This null expects {:,.1f}, {:,.1f} and {:,.1f}, ".format(*expected)
            + "and the counts are {:,.0f}, {:,.0f} and {:,.0f}. ".format(*self.counts)
            + f"{verdict} at the 5% level."
        )


class Wilks(Explorer):
    """The exact distribution of G² on genotype counts, under three true nulls, against χ²."""

    alt = (
        "The exact tail probability of a likelihood ratio statistic, beside those of chi-squared "
        "with one and two degrees of freedom; and the sizes of the tests that they give."
    )
    formats = dict.fromkeys(["size with 1 df", "size with 2 df", "chance that G² = 0"], ".1%")
    readout_table = {"true size": {f"with {df} df": f"size with {df} df" for df in (1, 2)}}
    NULLS = GIVEN, EQUILIBRIUM, BOUNDARY = "θ given", "θ estimated", "θ estimated, F ≥ 0"
    ZERO = 1e-9  # A G² below this is rounding error.

    def __init__(self) -> None:
        controls = {
            "n": size_slider("people n", 10, 200, 100),
            "share": slider("true share θ", 0.5, 0.95, 0.55, 0.05),
            "null": choice("test", self.NULLS, self.GIVEN),
        }
        super().__init__(controls)

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2, width_ratios=(2, 1))
        self.cuts = np.array([cells.chi_squared_cut(df) for df in (1, 2)])
        self.grid = np.linspace(self.ZERO, 8, 241)
        left.set(xlim=(0, 8), ylim=(0, 1.02), xlabel="$x$", ylabel="$P(G^2 > x)$")
        colours = style.APPROXIMATION, style.RIVAL
        for df, colour in enumerate(colours, 1):
            look = style.line(colour, label=rf"$\chi^2_{df}$")
            left.plot(self.grid, cells.chi_squared_tail(self.grid, df), **look)
        self.tail = Curve(left, style.LIKELIHOOD, "exact")
        self.bars = [Segments(right, colour, linewidth=36) for colour in colours]
        Curve(right, style.BOUND, "promised size").set([-0.6, 1.6], 0.05)  # drawn over the bars
        right.set(xlim=(-0.6, 1.6), ylim=(0, 0.3), ylabel="true size", xlabel="reject above")
        right.set_xticks([0, 1], [f"{cut:.2f} ({df} df)" for df, cut in enumerate(self.cuts, 1)])
        right.yaxis.set_major_formatter("{x:.0%}")

    def update(self, values: Values) -> Reading:
        n, null, truth = values["n"], values["null"], cells.hardy_weinberg(values["share"])
        tables, probabilities = cells.every_table(n, truth)
        under_null = n * truth if null == self.GIVEN else cells.equilibrium_counts(tables)
        fitted = cells.inbred_counts(tables) if null == self.BOUNDARY else tables
        statistics = cells.likelihood_ratio(fitted, under_null)
        tail = cells.exact_tail(statistics, probabilities, self.grid)
        sizes = cells.exact_tail(statistics, probabilities, self.cuts)
        self.tail.set(self.grid, tail)
        for place, (bar, size) in enumerate(zip(self.bars, sizes, strict=True)):
            bar.set(place, 0, place, size)
        numbers = {"size with 1 df": sizes[0], "size with 2 df": sizes[1]}
        numbers |= {"chance that G² = 0": 1 - tail[0], "smallest expected count": n * truth.min()}
        return numbers, {
            self.GIVEN: "The null fixes both free probabilities, so the limit is χ² with 2 df.",
            self.EQUILIBRIUM: "The null leaves θ free, so the limit is χ² with 2 − 1 = 1 df.",
            self.BOUNDARY: "The null is on the boundary. The limit is 0 half the time, and "
            "otherwise χ² with 1 df.",
        }[null]


three_regions = ThreeRegions
wilks = Wilks
