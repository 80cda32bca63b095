"""Exponential families: tilting a density, and what the likelihood keeps of a sample."""

from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import ModelError, NoMaximumError
from likelihood_lab.explore.arguments import (
    common_support,
    exact_values,
    fit_data,
    model_and_data,
    read_model,
    read_parameter,
    read_rival,
    require_single_numbers,
)
from likelihood_lab.explore.artists import Curve, Points
from likelihood_lab.explore.controls import integer_slider, playable, slider_across
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference import Fit, Likelihood
from likelihood_lab.inference.theory.natural import Moments, mean_statistic, reshaped
from likelihood_lab.models import Binomial, Cauchy, Model, Normal
from likelihood_lab.models.calculus.exponential import ExponentialFamily
from likelihood_lab.numerics.arrays import Array
from likelihood_lab.numerics.stretch import from_line, to_line
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import parameter_label
from likelihood_lab.plots.peak import peak_range

FLOOR = -10  # the lowest log likelihood on show, measured from the top


def family_of(model: Model) -> ExponentialFamily:
    """The model's exponential-family form, or the reason that it cannot be shown."""
    require_single_numbers(model)
    family = model.exponential_family()
    if family is None:
        raise ModelError(f"{model!r} is not recognised as an exponential family.")
    return family


class Tilting(Explorer):
    """The density, cumulant and mean of a one-parameter exponential family, as η moves."""

    alt = (
        "Three panels: a density over the data, the cumulant function with a tangent, and the "
        "mean of the natural statistic rising through its observed value."
    )
    readout_table = {"mean of T": {"model, c′(η)": "slope c′ = E(T)", "data": "average T in data"}}

    def __init__(self, model: Model | None = None, data: Any = None) -> None:
        if model is None and data is None:
            table = datasets.arrays("saxony_families")
            data = table["boys"].repeat(table["families"])
        self.model = model = read_model(Binomial(trials=12) if model is None else model)
        family = family_of(model)
        if len(family.natural_statistic) > 1 or len(model.parameters) > 1:
            raise ModelError(
                "Tilting shows one parameter with one natural statistic. Give any other "
                "parameter a value, as in ll.Gamma(shape=2)."
            )
        self.fit, (self.name,) = fit_data(model, data), model.parameters
        self.observed = mean_statistic(family, exact_values(self.fit))[0]
        self.moments = Moments(family)
        if self.fit.status == "boundary":
            raise NoMaximumError("No finite η matches these data: the MLE is on the boundary.")
        top, allowed = self.fit.estimate[self.name], model.ranges[self.name]
        unit = np.sqrt(model.cramer_rao(self.fit.estimate)[0, 0])
        open_ends = np.isinf([allowed.low, allowed.high]).sum()
        reach = (3, 1.3, 2 * unit)[open_ends]  # in log odds, in logs, or in the parameter itself
        line = to_line(top, allowed.low, allowed.high) + np.linspace(-reach, reach, 4001)
        grid = from_line(line, allowed.low, allowed.high)
        spread = np.sqrt(self.moments(top)[3])
        grid = grid[
            abs(self.moments(grid)[2] - self.observed) < 3.5 * spread
        ]  # keeps the data in view
        self.grid = grid[np.argsort(self.moments(grid)[0])]
        self.etas = self.moments(self.grid)[0]
        self.top = self.moments(top)[0]
        start = self.top + 0.35 * (self.etas[-1] - self.top)
        super().__init__({"eta": slider_across("natural parameter η", self.etas, start)})

    def _density(self, value: Any) -> Array:
        return np.exp(self.model.log_density(self.x, {self.name: value}))

    def setup(self, values: Values) -> None:
        left, middle, right = self.figure.subplots(1, 3)
        data, model = self.fit.likelihood.data, self.model
        tails = [model.quantile([0.02, 0.95], {self.name: end}) for end in self.grid[[0, -1]]]
        low, high = min(np.min(tails), data.min()), max(np.max(tails), data.max())
        look = {"density": True, "color": style.DATA, "alpha": 0.4, "label": "data"}
        if model.discrete:
            self.x = np.unique(np.linspace(low, high, 200).round())
            left.locator_params(axis="x", integer=True)
            bars = left.hist(data, np.r_[self.x - 0.5, high + 0.5], rwidth=0.85, **look)[0]
        else:
            self.x = np.linspace(low, high, 200)
            bars = left.hist(data, 12, **look)[0]
            left.set_xlim(low, high)
            left.locator_params(axis="x", nbins=3)
        tallest = max(np.max(bars), self._density(self.grid[::400, None]).max())
        left.set(ylim=(0, 1.05 * min(tallest, 3 * np.max(bars))), xlabel="$x$")
        left.set_title("probability" if model.discrete else "density", fontsize=10)
        self.density = Curve(left, style.LIKELIHOOD, "model", marker="o" if model.discrete else "")
        eta, cumulant, mean, _ = self.moments(self.grid[::20])
        titles = r"cumulant $c(\eta)$", r"mean of $T$, $c^\prime(\eta)$"
        for ax, curve, title in zip((middle, right), (cumulant, mean), titles, strict=True):
            ax.plot(eta, curve, **style.line(style.LIKELIHOOD))
            ax.set_title(title, fontsize=10)
            ax.set(xlabel=r"$\eta$")
            ax.locator_params(axis="x", nbins=4)
        right.axhline(self.observed, **style.line(style.DATA), label="average $T$ in the data")
        right.plot(self.top, self.observed, "o", color=style.ESTIMATE, label="MLE")
        self.tangent = Curve(middle, style.APPROXIMATION, "tangent")
        self.points = [Points(ax, style.GUIDE, markersize=8) for ax in (middle, right)]
        for point in self.points:
            point.ax.set(xlim=point.ax.get_xlim(), ylim=point.ax.get_ylim())
            self.grab(point, x="eta")

    def update(self, values: Values) -> Reading:
        value = np.interp(values["eta"], self.etas, self.grid)
        eta, cumulant, mean, variance = map(float, self.moments(value))
        self.density.set(self.x, self._density(value))
        ends = self.etas[[0, -1]]
        self.tangent.set(ends, cumulant + mean * (ends - eta))
        self.points[0].set(eta, cumulant)
        self.points[1].set(eta, mean)
        numbers = {
            f"model's {self.name}": value,
            "slope c′ = E(T)": mean,
            "curvature c″ = var(T)": variance,
            "average T in data": self.observed,
        }
        if abs(eta - self.top) <= self.controls["eta"].step / 2:
            return numbers, "The two means of T match as nearly as the slider allows: the MLE."
        more, move = ("more", "lower") if mean > self.observed else ("less", "higher")
        return numbers, f"The model expects {more} T than the data show, so the MLE's η is {move}."


class SameStatistic(Explorer):
    """Reshape a sample while keeping its natural statistic, and watch the likelihood.

    `rival` is a second model to draw the same samples' likelihood under. Each curve varies one
    parameter and holds the others at the original sample's estimates.
    """

    alt = (
        "Dots of an original and a reshaped sample; beside them, the two samples' log likelihoods "
        "coincide under the exponential family and may differ under a rival model."
    )
    formats = {"largest gap": ".2f", "largest gap, rival": ".2f"}
    readout_table = {
        "largest gap between the curves": {"model": "largest gap", "rival": "largest gap, rival"}
    }

    def __init__(
        self,
        model: Model | None = None,
        data: Any = None,
        rival: Model | None = None,
        parameter: str | None = None,
    ) -> None:
        if model is None and data is None and rival is None:
            rival = Cauchy()
        maize = "darwin_maize", "difference_eighths_inch"
        model, data = model_and_data(model, data, Normal(), maize)
        self.family, models = family_of(model), read_rival(rival, model)
        names = read_parameter(model, parameter), models[-1].parameters[0]
        self.fits = [(fit_data(m, data), name) for m, name in zip(models, names, strict=False)]
        x = exact_values(self.fits[0][0])
        self.stages = reshaped(self.family, x, *common_support(models))
        if len(self.stages) < 2:
            raise ModelError("No other sample was found with the same natural statistic as this.")
        stage = integer_slider("reshape", 0, len(self.stages) - 1, len(self.stages) // 2)
        super().__init__({"stage": playable(stage)})

    def _curve(self, fitted: Fit, name: str, grid: Array, x: Array) -> Array:
        heights = Likelihood(fitted.model, x).log(fitted.estimate | {name: grid})
        return heights - np.nan_to_num(heights.max(), neginf=0)

    def setup(self, values: Values) -> None:
        left, *panels = self.figure.subplots(1, 1 + len(self.fits))
        x = self.stages[0]
        self.ranks = np.arange(1, len(x) + 1)
        left.plot(x, self.ranks, "o", color=style.DATA, markersize=7, label="original sample")
        left.update_datalim([(np.min(self.stages), 1), (np.max(self.stages), 1)])
        left.set(
            xlim=left.get_xlim(), ylim=left.get_ylim(), xlabel="observation $x$", ylabel="rank"
        )
        for ax in (left, *panels):
            ax.locator_params(axis="x", nbins=4)
        self.dots = Points(left, style.RIVAL, "reshaped sample", markersize=5)
        self.curves = []
        for ax, (fitted, name) in zip(panels, self.fits, strict=True):
            ends = np.array(peak_range(fitted, name))
            wider = ends + np.array([-0.5, 0.5]) * np.ptp(ends)  # room for the peak to move
            low, high = np.where(fitted.model.ranges[name].contains(wider), wider, ends)
            grid = np.linspace(low, high, 200)
            original = self._curve(fitted, name, grid, x)
            ax.plot(grid, original, color=style.DATA, linewidth=6, alpha=0.6)
            ax.set(xlabel=parameter_label(fitted.model, name), xlim=(low, high), ylim=(FLOOR, 0.5))
            ax.set_title(f"{fitted.model.name} log likelihood", fontsize=10)
            self.curves.append((Curve(ax, style.RIVAL), grid, original))

    def update(self, values: Values) -> Reading:
        x, gaps = self.stages[values["stage"]], []
        self.dots.set(np.sort(x), self.ranks)
        for (fitted, name), (curve, grid, original) in zip(self.fits, self.curves, strict=True):
            heights = self._curve(fitted, name, grid, x)
            curve.set(grid, heights)
            # Where both curves are −∞ they agree, and where only one is the gap is infinite.
            differ = heights != original
            gaps.append(np.max(abs(heights[differ] - original[differ]), initial=0))
        totals = len(x) * mean_statistic(self.family, x)
        numbers = {f"Σ T{'₁₂₃₄₅'[j]}": total for j, total in enumerate(totals[:5])}
        numbers |= {"median": np.median(x)}
        numbers |= dict(zip(("largest gap", "largest gap, rival"), gaps, strict=False))
        return numbers, (
            f"Every sample here has the same natural statistic, so the {self.family.model.name} "
            "likelihood cannot tell them apart. Each curve is measured from its own top, and a "
            "gap may lie below the panel."
        )


tilting = Tilting
same_statistic = SameStatistic
