"""Invariance: what survives a change of parameter, and what does not."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from likelihood_lab.errors import ModelError, NoMaximumError, NotRegularError
from likelihood_lab.explore.arguments import (
    fit_data,
    model_and_data,
    model_and_truth,
    read_formulas,
    read_parameter,
    read_seed,
)
from likelihood_lab.explore.artists import Histogram, Points, VerticalLine
from likelihood_lab.explore.controls import choice, playable, slider_across
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.explore.readout import written
from likelihood_lab.explore.room import HistogramRoom, widened
from likelihood_lab.inference import Study
from likelihood_lab.inference.methods.request import normal_quantile
from likelihood_lab.inference.theory.sampling import Bias
from likelihood_lab.models import Exponential, Model
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.numerics.arrays import Array, quietly
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import parameter_label, plain
from likelihood_lab.plots.peak import peak_range
from likelihood_lab.symbolic.parser import parse
from likelihood_lab.symbolic.program import evaluate

SIZES = (3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40)


def apply(formula: str, values: Values) -> Array:
    """A formula in the parameters, at numbers or arrays."""
    with quietly():
        return np.asarray(evaluate(parse(formula, tuple(values)), dict(values)))


def usual_scales(model: Model, name: str, centre: float, spread: float) -> list[str]:
    """Some one-to-one functions that suit the parameter's range.

    A parameter of either sign is first measured from five times `spread` below `centre`.
    """
    allowed = model.ranges[name]
    if allowed.low >= 0 and allowed.high <= 1:
        return [f"{name} / (1 - {name})", f"log({name} / (1 - {name}))", f"sqrt({name})"]
    if allowed.low >= 0:
        return [f"1 / {name}", f"log({name})", f"{name}^(1/3)", f"{name}^2"]
    if allowed.high <= 0:
        return [f"1 / {name}", f"log(-{name})", f"{name}^2"]
    origin = round(centre - 5 * spread, 1 - int(np.floor(np.log10(spread))))
    shifted = f"{name} {'-' if origin >= 0 else '+'} {abs(origin):.15g}"
    return [f"1 / ({shifted})", f"log({shifted})"]


def _is_monotone(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def _bar(ax: Axes, ends: Any, level: float, colour: str, label: str) -> None:
    """An interval, with an arrowhead at an end that lies beyond the panel."""
    shown = np.clip(ends, *ax.get_xlim())
    ax.plot(shown, [level] * 2, color=colour, lw=4, solid_capstyle="butt", label=label)
    for end, place, arrow in zip(ends, shown, "<>", strict=True):
        if abs(end - place) > 0:
            ax.plot(place, level, arrow, color=colour, markersize=10, clip_on=False)


class TwoCoordinates(Explorer):
    """One log likelihood, drawn against `parameter` and against a function of it.

    `scales` lists one-to-one formulas in that parameter. Other parameters are profiled.
    """

    alt = (
        "One log likelihood against a parameter and against a function of it, with a linked point. "
        "The likelihood intervals correspond; the parabolas and Wald intervals do not."
    )
    formats = {"height in both": ".2f"}
    readout_table = {
        "likelihood": {"95% interval for ψ": "likelihood interval for ψ"},
        "Wald, carried across": {"95% interval for ψ": "Wald, carried across"},
        "Wald, made for ψ": {"95% interval for ψ": "Wald, made for ψ"},
    }
    rebuild_on = ("scale",)
    height = 410
    text_lines = 4

    def __init__(
        self,
        model: Model | None = None,
        data: Any = None,
        parameter: str | None = None,
        scales: Sequence[str] = (),
    ) -> None:
        hours = "air_conditioning", "hours"
        self.model, data = model_and_data(model, data, Exponential(), hours)
        self.name = name = read_parameter(self.model, parameter)
        self.fit = fit_data(self.model, data)
        if not (self.model.regular and np.isfinite(self.fit.se()[name])):
            raise NotRegularError(
                f"There is no Wald interval for {name} to compare: it needs a smooth peak inside "
                "the parameter's range, and a support that does not move."
            )
        self.grid = np.linspace(*peak_range(self.fit, name), 200)
        self.heights = self.fit.profile(name, self.grid) - self.fit.loglik
        self.interval, self.wald = (
            self.fit.interval(name, method=m) for m in ("likelihood", "wald")
        )
        top = self.fit.estimate[name]
        spread = (top - self.grid[0]) / 3
        scales = read_formulas(scales, "scales") or usual_scales(self.model, name, top, spread)
        start = (top + min(self.interval.high, self.grid[-1])) / 2
        controls = {
            "value": slider_across(name, self.grid, start),
            "scale": choice("new parameter ψ", scales),
        }
        super().__init__(controls)

    def _carried(self, formula: str, ends: Any) -> Array:
        """An interval's ends under the formula. They are NaN where it is not one-to-one."""
        low, high = ends
        between = self.grid[(low < self.grid) & (self.grid < high)]
        image = apply(formula, {self.name: np.array([low, *between, high])})
        return np.sort(image[[0, -1]]) if _is_monotone(image) else np.full(2, np.nan)

    def setup(self, values: Values) -> None:
        name, formula = self.name, values["scale"]
        image = apply(formula, {name: self.grid})
        if not (image.ndim and np.isfinite(image).all() and _is_monotone(image)):
            raise ModelError(f"{formula} is not a one-to-one function of {name} over this range.")
        derived = self.fit.derive(formula)
        wald = derived.interval(method="wald")
        pieces = sorted(tuple(self._carried(formula, piece)) for piece in self.interval.pieces)
        carried = self._carried(formula, self.wald)
        if not self.model.ranges[name].contains(np.array(self.wald)).all():
            carried = np.full(2, np.nan)

        left, right = self.figure.subplots(1, 2, sharey=True)
        depth = widened(0, 6.3, -self.heights)[1]
        left.set(ylim=(-depth, 0.05 * depth), ylabel="log likelihood less its maximum")
        left.set_xlabel(parameter_label(self.model, name))
        right.set_xlabel(rf"$\psi$ = {plain(formula)}")
        self._panel_of(left, self.grid, self.fit.estimate[name], self.fit.se()[name])
        self._panel_of(right, image, derived.estimate, derived.se())
        for ax, likelihood, first in (
            (left, self.interval.pieces, self.wald),
            (right, pieces, carried),
        ):
            for piece in likelihood:
                _bar(ax, piece, -0.78 * depth, style.ESTIMATE, "likelihood interval")
            _bar(ax, first, -0.86 * depth, style.RIVAL, f"Wald, made for {plain(name)}")
            ax.axhline(-(normal_quantile(0.95) ** 2) / 2, **style.line(style.BOUND, linewidth=1.2))
        _bar(right, wald, -0.94 * depth, style.APPROXIMATION, r"Wald, made for $\psi$")
        self.points = [Points(ax, style.GUIDE, markersize=8) for ax in (left, right)]
        self.grab(self.points[0], x="value")
        self.grab(self.points[1], x=("value", lambda value: apply(formula, {name: value})))
        self.intervals = {
            "likelihood interval for ψ": (
                pieces[0] if len(pieces) == 1 else " and ".join(map(written, pieces))
            ),
            "Wald, carried across": "out of range" if np.isnan(carried[0]) else tuple(carried),
            "Wald, made for ψ": tuple(wald),
        }

    def _panel_of(self, ax: Axes, grid: Array, top: float, error: float) -> None:
        """The log likelihood against `grid`, with the parabola that matches it at the top."""
        ax.plot(grid, self.heights, **style.line(style.LIKELIHOOD), label="log likelihood")
        z = np.linspace(-3, 3, 100)
        colour = style.RIVAL if grid is self.grid else style.APPROXIMATION
        ax.plot(top + z * error, -(z**2) / 2, color=colour, linestyle="--", linewidth=1.5)
        ax.plot(top, 0, "o", color=style.ESTIMATE, markersize=5)
        ax.set_xlim(ax.get_xlim())  # The intervals must not widen it: one may have no end.

    def update(self, values: Values) -> Reading:
        name, value = self.name, values["value"]
        image = float(apply(values["scale"], {name: value}))
        height = self.fit.profile(name, value) - self.fit.loglik
        for point, position in zip(self.points, (value, image), strict=True):
            point.set(position, height)
        sentence = (
            "The two dots name the same distribution, so they are level. The likelihood interval "
            "lies under the part of each curve that is above the pink cut-off."
        )
        if len(self.interval.pieces) > 1:
            sentence += f" It comes in {len(self.interval.pieces)} pieces."
        if self.interval.low < self.grid[0] or self.interval.high > self.grid[-1]:
            sentence += " It goes on beyond the curve that is drawn."
        return {"ψ": image, "height in both": height} | self.intervals, sentence


class BiasOfAFunction(Explorer):
    """The MLE of a function of the parameters over many samples, and its bias as n grows.

    `quantities` lists formulas; the default is `parameter` and some functions of it. The bias is
    simulated, so it means something only where the estimator has a finite variance.
    """

    alt = (
        "A histogram of estimates with their average and the true value; beside it, the bias "
        "against the sample size."
    )
    formats = {"below the truth": ".0%", "bias": ".2g", "simulation error": ".1g"}
    rebuild_on = ("quantity", "new_sample")

    def __init__(
        self,
        model: Model | None = None,
        truth: Values | None = None,
        parameter: str | None = None,
        quantities: Sequence[str] = (),
        sizes: Sequence[int] = SIZES,
        reps: int = 10_000,
        seed: int = 1,
    ) -> None:
        self.model, self.truth = model_and_truth(model, truth, Exponential(), {"rate": 1})
        if not (np.iterable(sizes) and len(sizes)):
            raise ModelError(f"sizes must list sample sizes, such as [5, 10, 20], not {sizes!r}.")
        self.sizes = sorted({whole_number(n, "Each of the sizes") for n in sizes})
        self.reps = whole_number(reps, "reps", least=2)
        self.fitted: dict[int, list[dict[str, Array]]] = {}
        name = read_parameter(self.model, parameter)
        j = self.model.index(name)
        if not (quantities := read_formulas(quantities, "quantities")):
            spread = np.sqrt(self.model.cramer_rao(self.truth)[j, j]) if self.model.regular else 1
            quantities = [name, *usual_scales(self.model, name, self.truth[name], spread)[:2]]
        size = widgets.SelectionSlider(
            options=self.sizes, index=len(self.sizes) // 6, description="sample size n"
        )
        controls = {"n": playable(size), "quantity": choice("quantity", quantities)}
        super().__init__(controls, seed=read_seed(seed))

    def setup(self, values: Values) -> None:
        formula = values["quantity"]
        if self.seed not in self.fitted:
            studies = (Study(self.model, self.truth, n, self.reps, self.seed) for n in self.sizes)
            self.fitted = {self.seed: [study.estimates for study in studies]}
        self.target = float(apply(formula, self.truth))
        self.estimates = [apply(formula, each) for each in self.fitted[self.seed]]
        if not (np.isfinite(self.target) and self.estimates[0].ndim):
            raise ModelError(f"{formula} must depend on a parameter, and be finite at the truth.")
        self.biases = [Bias.of(each, self.target) for each in self.estimates]
        usable = [each for each in self.estimates if np.isfinite(each).all()]
        if not usable:
            raise NoMaximumError(f"At every n, some samples give no finite estimate of {formula}.")

        left, right = self.figure.subplots(1, 2)
        low, high = np.quantile(usable[-1], [0.001, 0.999])
        low, high = min(low, self.target), max(high, self.target)
        width = high - low or 1.0
        tallest = np.histogram(usable[-1], 18, (low, low + width))[0].max() * 18 / self.reps / width
        self.room = HistogramRoom(left, usable, low, low + width, top=tallest, bins=18)
        left.set(xlabel=f"MLE of {plain(formula)}", ylabel="density")
        left.locator_params(axis="x", nbins=5)
        self.histogram = Histogram(left, style.ESTIMATE, "estimates")
        self.average = VerticalLine(left, style.ESTIMATE, "their average")
        VerticalLine(left, style.TRUTH, "truth").set(self.target)

        right.set(xlabel="sample size $n$", ylabel="bias", xlim=(0, 1.03 * self.sizes[-1]))
        right.axhline(0, **style.line(style.TRUTH))
        bias, error = np.transpose(
            [(np.nan if b.erratic else b.value, b.error) for b in self.biases]
        )
        right.plot(self.sizes, bias, ".-", color=style.ESTIMATE)
        ends = np.array([bias - 2 * error, bias + 2 * error])
        label = "± 2 simulation errors"
        right.fill_between(self.sizes, *ends, color=style.DATA, alpha=0.3, lw=0, label=label)
        reach = 1.1 * np.max(abs(ends), initial=width / 4, where=np.isfinite(ends))
        right.set_ylim(-reach, reach)
        self.point = Points(right, style.GUIDE, "this bias", markersize=8)
        self.grab(self.point, x="n")

    def update(self, values: Values) -> Reading:
        n, formula = values["n"], values["quantity"]
        row = self.sizes.index(n)
        estimates, bias = self.estimates[row], self.biases[row]
        if np.isnan(bias.value):
            raise NotRegularError(
                f"With n = {n}, {np.sum(~np.isfinite(estimates)):,} of {self.reps:,} samples give "
                f"no finite estimate of {formula}, so it has no bias to show. Try a larger n."
            )
        self.histogram.set(estimates, self.room.edges(estimates))
        self.average.set(self.target + bias.value)
        self.point.set(n, bias.value)
        numbers = {
            "truth": self.target,
            "average": self.target + bias.value,
            "bias": bias.value,
            "simulation error": np.nan if bias.erratic else bias.error,
            "below the truth": np.mean(estimates < self.target),
        }
        return (
            numbers,
            f"Over {self.reps:,} samples of size {n}, the MLE of {formula} {_verdict(bias)}",
        )


def _verdict(bias: Bias) -> str:
    if bias.erratic:
        return (
            "has a few huge values that decide its average. The bias shown cannot be trusted, and "
            "the true one may be infinite."
        )
    if abs(bias.value) <= 3 * bias.error:
        most = abs(bias.value) + 3 * bias.error
        return f"shows no bias. One of up to {most:.2g} could be hidden by simulation error."
    return f"is too {'high' if bias.value > 0 else 'low'} on average."


two_coordinates = TwoCoordinates
bias_of_a_function = BiasOfAFunction
