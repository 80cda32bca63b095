"""Models of a response given its covariates: least squares, and a line under censoring."""

import numpy as np
from matplotlib.collections import PolyCollection

from likelihood_lab import datasets
from likelihood_lab.explore.artists import Curve, Points, Segments, VerticalLine
from likelihood_lab.explore.controls import playable, slider
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference import Censored, fit
from likelihood_lab.inference.theory import lines
from likelihood_lab.models import Normal, Regression
from likelihood_lab.plots import style


class Squares(Explorer):
    """Turn a line through every twelfth of Engel's households: its squares, and its likelihood."""

    alt = (
        "A line through points with a square drawn on each residual; beside it, the sum of the "
        "squares and the log likelihood against the slope, one the other upside down."
    )
    formats = {"log likelihood": ".2f", "best slope": ".3f", "best σ for this line": ".1f"}
    height = 410

    def __init__(self) -> None:
        households = datasets.arrays("engel_food")
        self.x, self.y = households["income"][::12], households["food"][::12]
        self.best = lines.least_squares(self.x, self.y)[1]
        self.slopes = np.linspace(0.28, 0.82, 109)
        self.sums = (lines.residuals(self.x, self.y, self.slopes) ** 2).sum(axis=1)
        controls = {
            "slope": slider("slope", 0.3, 0.8, 0.4, 0.01),
            "sd": slider("σ", 80, 200, 100, 10),
        }
        super().__init__(controls)

    def setup(self, values: Values) -> None:
        panels = self.figure.subplot_mosaic("ab;ac", width_ratios=(1.3, 1))
        left, upper, lower = panels.values()
        left.plot(self.x, self.y, "o", color=style.DATA, markersize=5, label="household")
        left.set(xlim=(0, 2500), ylim=(0, 1750), aspect="equal", xlabel="income", ylabel="food")
        look: dict = {"color": style.RIVAL, "alpha": 0.3, "linewidth": 0.8, "animated": True}
        self.squares = PolyCollection([], label="squared residual", **look)
        left.add_collection(self.squares, autolim=False)
        self.line = Curve(left, style.LIKELIHOOD)
        upper.plot(self.slopes, self.sums / 1000, **style.line(style.RIVAL))
        upper.set(ylim=(0, None), ylabel="$S$ / 1,000", xticklabels=[])
        lower.set(ylim=(-156, -119), xlabel="slope", ylabel="$l_n$")
        for ax in (upper, lower):
            ax.set(xlim=self.slopes[[0, -1]])
            ax.locator_params(axis="y", nbins=3)
            ax.axvline(self.best, **style.line(style.ESTIMATE, linewidth=1, label="best slope"))
        self.curve = Curve(lower, style.LIKELIHOOD, "log likelihood")
        self.dots = [Points(ax, style.GUIDE) for ax in (upper, lower)]
        for dot in self.dots:
            self.grab(dot, x="slope")

    def update(self, values: Values) -> Reading:
        slope, sd, n = values["slope"], values["sd"], len(self.x)
        gaps = lines.residuals(self.x, self.y, slope)
        total = gaps @ gaps
        corners = np.array([[0, 0], [0, -1], [-1, -1], [-1, 0]])  # on the side away from the line
        self.squares.set_verts(np.c_[self.x, self.y][:, None] + gaps[:, None, None] * corners)
        ends = np.array([self.x.min() - 100, self.x.max() + 100])
        self.line.set(ends, self.y.mean() + slope * (ends - self.x.mean()))
        height = lines.normal_log_likelihood(total, n, sd)
        self.curve.set(self.slopes, lines.normal_log_likelihood(self.sums, n, sd))
        self.dots[0].set(slope, total / 1000)
        self.dots[1].set(slope, height)
        numbers = {"sum of squares S": total, "log likelihood": float(height)}
        numbers |= {"best slope": self.best, "best σ for this line": np.sqrt(total / n)}
        return numbers, (
            f"With σ = {sd:.0f}, each {2 * sd**2:,.0f} of area lowers the log likelihood by 1. "
            "The least area is the greatest likelihood."
        )


class CensoredLine(Explorer):
    """Record each response below a floor as the floor, and fit the line in three ways."""

    alt = (
        "Points around a line, the low ones raised to a floor, with three fitted lines; beside "
        "them, each method's slope against the share of points censored."
    )
    rebuild_on = ("new_sample",)
    METHODS = {
        "Tobit": style.ESTIMATE,
        "least squares, all": style.RIVAL,
        "least squares, uncensored": style.SECOND_RIVAL,
    }
    formats = dict.fromkeys(["true slope", *METHODS], ".2f")
    readout_table = {"fitted slope": {name: name for name in METHODS}}
    SHARES = np.arange(17) / 20
    N = 300

    def __init__(self, seed: int = 1) -> None:
        share = playable(slider("share censored", 0, 0.8, 0.5, 0.05))
        super().__init__({"share": share}, seed=seed)

    def fits(self, floor: float) -> list[tuple[float, float]]:
        """The intercept and slope by each of the methods."""
        seen, recorded = self.y >= floor, np.maximum(self.y, floor)
        data = Censored(np.where(seen, recorded, -np.inf), recorded)
        tobit = fit(Regression(Normal(), {"x": self.x}), data).estimate
        return [
            (tobit["intercept"], tobit["x"]),
            lines.least_squares(self.x, recorded),
            lines.least_squares(self.x[seen], recorded[seen]),
        ]

    def setup(self, values: Values) -> None:
        self.x = np.linspace(-2, 2, self.N)
        self.y = self.x + self.rng().standard_normal(self.N)
        self.floors = np.quantile(self.y, self.SHARES)
        self.lines = np.array([self.fits(floor) for floor in self.floors])
        left, right = self.figure.subplots(1, 2)
        reach = 1.05 * max(abs(self.y).max(), 4.5)
        left.set(xlim=(-2.1, 2.1), ylim=(-reach, reach), xlabel="$x$", ylabel="$y$")
        left.plot(self.x, self.y, "o", color=style.DATA, markersize=3, alpha=0.25, mew=0)
        self.recorded = Points(left, style.DATA, markersize=3, markeredgewidth=0, zorder=1)
        self.fitted = [Segments(left, colour) for colour in self.METHODS.values()]
        Curve(left, style.TRUTH).set([-2, 2], [-2, 2])  # drawn over the fitted lines
        slopes = self.lines[..., 1]
        for (name, colour), column in zip(self.METHODS.items(), slopes.T, strict=True):
            right.plot(self.SHARES, column, **style.line(colour, label=name))
        right.axhline(1, **style.line(style.TRUTH, label="truth"))
        right.set(xlim=(-0.01, 0.81), ylim=(min(0, slopes.min()), max(1.3, 1.05 * slopes.max())))
        right.set(xlabel="share censored", ylabel="fitted slope")
        self.here = VerticalLine(right, style.GUIDE)
        self.grab(self.here, x="share")

    def update(self, values: Values) -> Reading:
        stop = abs(self.SHARES - values["share"]).argmin()
        floor, fitted = self.floors[stop], self.lines[stop]
        self.recorded.set(self.x, np.maximum(self.y, floor))
        for line, (intercept, slope) in zip(self.fitted, fitted, strict=True):
            line.set(-2, intercept - 2 * slope, 2, intercept + 2 * slope)
        self.here.set(self.SHARES[stop])
        numbers = {"true slope": 1.0} | dict(zip(self.METHODS, fitted[:, 1], strict=True))
        if stop == 0:
            return numbers, "Nothing is censored, so the three methods are one."
        return numbers, (
            f"Of {self.N} responses, {np.sum(self.y < floor)} are recorded at the floor. Tobit "
            "reads each as an upper limit. Least squares takes it as exact, or leaves it out."
        )


squares = Squares
censored_line = CensoredLine
