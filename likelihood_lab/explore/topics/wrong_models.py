"""Wrong models: what the MLE then estimates, and how far its standard error can be trusted."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import DataError, LikelihoodError, ModelError, NoMaximumError
from likelihood_lab.explore.arguments import (
    common_support,
    exact_values,
    fit_data,
    read_model,
    read_pair,
    read_parameter,
    read_rival,
    read_seed,
    require_single_numbers,
)
from likelihood_lab.explore.artists import Curve, Histogram, Points
from likelihood_lab.explore.controls import (
    integer_slider,
    size_slider,
    slider_across,
    slider_through,
)
from likelihood_lab.explore.data_panel import density_peak
from likelihood_lab.explore.experiment import Truth, losses
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.explore.readout import written
from likelihood_lab.inference import Fit, Study, fit
from likelihood_lab.inference.theory.misspecified import limiting_coverage
from likelihood_lab.models import Cauchy, Model, NegativeBinomial, Normal, Poisson
from likelihood_lab.models.batch import Batch
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import plain
from likelihood_lab.plots.observations import histogram


def overdispersed() -> Model:
    """Counts whose variance is `dispersion` times their mean. At 1 they would be Poisson."""
    return NegativeBinomial().reparametrize(
        {"size": "mean / (dispersion - 1)", "p": "1 / dispersion"},
        parameters={"mean": (0, math.inf), "dispersion": (1, math.inf)},
    )


class WrongCoverage(Explorer):
    """Move the source of the data away from the fitted model, and watch two intervals' coverage.

    `truth` gives each parameter of `source` a value, and one of them a pair (low, high) for the
    slider. The intervals are for `parameter`, with all of `model` estimated. The default fits a
    Poisson to negative binomial counts.
    """

    alt = (
        "The true distribution and the closest model, beside the coverage of two kinds of interval."
    )
    formats = {"usual interval covers": ".1%", "sandwich covers": ".1%"}
    readout_table = {"coverage": {"usual": "usual interval covers", "sandwich": "sandwich covers"}}

    def __init__(
        self,
        model: Model | None = None,
        source: Model | None = None,
        truth: Truth | None = None,
        parameter: str | None = None,
        n: int = 100,
        seed: int = 1,
    ) -> None:
        self.model = read_model(Poisson() if model is None else model)
        self.source = overdispersed() if source is None else read_model(source, "The source")
        for each in (self.model, self.source):
            require_single_numbers(each)
        usual = {"mean": 4, "dispersion": (1.04, 6)} if source is None and truth is None else {}
        self.truth: dict[str, Any] = dict(truth if isinstance(truth, Mapping) else usual)
        pairs = [name for name, value in self.truth.items() if np.iterable(value)]
        if len(pairs) != 1:
            raise ModelError(
                f"In truth, give a value by name for each of {', '.join(self.source.parameters)}, "
                "with exactly one parameter as a pair (low, high)."
            )
        self.varied, self.name = pairs[0], read_parameter(self.model, parameter)
        low, high = read_pair(self.truth[self.varied], f"The pair for {self.varied}")
        n = whole_number(n, "n")
        self.stops = np.linspace(low, high, 17)
        self.limits = [
            limiting_coverage(self.model, self.source, self._at(stop), self.name)
            for stop in self.stops
        ]
        controls = {
            "departure": slider_across(self.varied, self.stops, low + (high - low) / 5),
            "n": size_slider("sample size n", min(n, 5), max(n, 500), n),
        }
        super().__init__(controls, read_seed(seed))

    def _at(self, value: float) -> dict[str, float]:
        return self.truth | {self.varied: value}

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2)
        extremes = [self._at(stop) for stop in self.stops[[0, -1]]]
        ends = np.array([self.source.quantile([0.01, 0.98], theta) for theta in extremes])
        self.grid = np.linspace(ends.min(), ends.max(), 200)
        discrete = self.source.discrete
        self.grid = np.unique(self.grid.round()) if discrete else self.grid
        middles, pad = (self.grid[1:] + self.grid[:-1]) / 2, np.diff(self.grid).mean() / 2
        self.edges = np.array([self.grid[0] - pad, *middles, self.grid[-1] + pad])
        top = 1.25 * max(density_peak(self.source, self.grid, theta) for theta in extremes)
        left.set(xlim=self.edges[[0, -1]], ylim=(0, top), xlabel="$x$")
        left.set(ylabel="probability" if discrete else "density")
        left.locator_params(axis="x", integer=discrete)
        self.bars = Histogram(left, style.DATA, "source")
        self.closest = (Points if discrete else Curve)(left, style.LIKELIHOOD, "closest model")

        right.axhline(0.95, **style.line(style.BOUND, label="95%"))
        right.plot(self.stops, self.limits, **style.line(style.APPROXIMATION, label="usual, n = ∞"))
        # A small sample can fall well short of the limit.
        right.set(ylim=(max(0, np.nanmin(self.limits) - 0.25), 1), ylabel="coverage")
        right.set(xlim=right.get_xlim(), xlabel=plain(self.varied))
        look: dict = {"markersize": 9, "clip_on": False}
        self.usual = Points(right, style.APPROXIMATION, "usual", **look)
        self.sandwich = Points(
            right, style.RIVAL, "sandwich", marker="D", **look | {"markersize": 7}
        )
        self.grab(self.usual, x="departure")

    def update(self, values: Values) -> Reading:
        at, n = values["departure"], values["n"]
        reps = self.replicates(full=2000, draft=max(60, min(400, 20_000 // n)))
        study = Study(self.source, self._at(at), n, reps, self.seed, fit=self.model, smooth=True)
        usual, sandwich = (
            float(study.coverage(self.name, method="wald", information=kind))
            for kind in ("observed", "sandwich")
        )
        self.bars.set_heights(self.edges, np.exp(self.source.log_density(self.grid, study.truth)))
        self.closest.set(self.grid, np.exp(self.model.log_density(self.grid, study.target)))
        self.usual.set(at, usual)
        self.sandwich.set(at, sandwich)
        numbers = {f"closest {self.name}": study.target[self.name]}
        numbers |= {"usual interval covers": usual, "sandwich covers": sandwich}
        return numbers, (
            f"Both intervals claim 95%. At n = {n:,} the one that trusts the model misses the "
            f"closest value in {1 - usual:.0%} of samples, and the sandwich in {1 - sandwich:.0%}."
            + losses(study.estimates[self.name])
        )


class Outlier(Explorer):
    """Drag the observation farthest from the median, and see each model's fit follow or ignore it.

    `parameter` is the one traced, by default each model's first; all are estimated. `rival` is a
    second model. The default is a normal against a Cauchy, on Newcomb's timings of light.
    """

    alt = (
        "Fitted densities over data with one movable point, beside each estimate against its place."
    )

    def __init__(
        self,
        model: Model | None = None,
        data: Any = None,
        rival: Model | None = None,
        parameter: str | None = None,
    ) -> None:
        if model is None:
            model, rival = Normal(), Cauchy() if rival is None else rival
        require_single_numbers(read_model(model))
        self.models = read_rival(rival, model)
        if data is None:
            data = datasets.arrays("newcomb_light")["deviation_ns"]
            if common_support(self.models)[0] > data.min():
                raise DataError("Give data with your model, as the second argument.")
        self.names = [read_parameter(each, parameter) for each in self.models]
        self.labels = [f"{m.name} {name}" for m, name in zip(self.models, self.names, strict=True)]
        self.labels[1:] = [
            f"rival {label}" if label == self.labels[0] else label for label in self.labels[1:]
        ]
        self.readout_table = {
            label: {"estimate": label, "standard error": f"standard error of {label}"}
            for label in self.labels
        }
        # Any fault in the student's own data shows here, before a value is moved.
        x = exact_values([fit_data(each, data) for each in self.models][0])
        if len(x) < 3:
            raise DataError(f"This explorer needs at least three observations, not {len(x)}.")
        distances = abs(x - np.median(x))
        self.rest, start = np.delete(x, distances.argmax()), x[distances.argmax()]
        low, high = np.median(x) + np.array([-1.2, 1.2]) * (distances.max() or 1)
        self.discrete = any(m.discrete for m in self.models)
        # A density is often 0 or infinite at an end of its support, so stop short of that.
        first, last = common_support(self.models)
        low = max(low, first if self.discrete else (first + x.min()) / 2)
        high = min(high, last if self.discrete else (last + x.max()) / 2)
        if self.discrete:
            control = integer_slider("the moved value", math.ceil(low), int(high), int(start))
        else:
            control = slider_through("the moved value", low, high, start)
        super().__init__({"value": control})

    def _fit(self, model: Model, value: float) -> Fit:
        try:
            return fit(model, np.append(self.rest, value))
        except LikelihoodError as error:
            raise NoMaximumError(
                f"Your data have a fit, but with the one value moved to {written(value)} "
                f"{model!r} has none. Move it back."
            ) from error

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2)
        ends = self.controls["value"].min, self.controls["value"].max
        stops = np.union1d(np.linspace(*ends, 21), np.quantile(self.rest, np.linspace(0, 1, 15)))
        self.grid = np.linspace(*ends, 400)
        if self.discrete:
            stops, self.grid = np.unique(stops.round()), np.unique(self.grid.round())
        histogram(left, Batch(self.rest[None]), "data $x$", label="the other data", alpha=0.35)
        pad = 0.03 * np.ptp(ends)
        left.set(xlim=(ends[0] - pad, ends[1] + pad), ylim=(0, 1.3 * left.dataLim.y1))
        right.set(xlabel="the moved value", ylabel="estimate")
        self.curves, self.dots = [], []
        for i, colour in enumerate([style.LIKELIHOOD, style.RIVAL][: len(self.models)]):
            path = np.full(len(stops), np.nan)
            for place, stop in enumerate(stops):
                with suppress(NoMaximumError):
                    path[place] = self._fit(self.models[i], stop).estimate[self.names[i]]
            right.plot(stops, path, **style.line(colour))
            self.curves.append(Curve(left, colour, plain(self.labels[i])))
            self.dots.append(Points(right, colour, markersize=8))
        right.set(xlim=right.get_xlim(), ylim=right.get_ylim())
        self.moved = Points(left, style.GUIDE, "moved", markersize=9, clip_on=False)
        for mark in (self.moved, self.dots[0]):
            self.grab(mark, x="value")

    def update(self, values: Values) -> Reading:
        value, numbers = values["value"], {}
        self.moved.set(value, 0)
        fits = [self._fit(model, value) for model in self.models]
        for i, each in enumerate(fits):
            self.curves[i].set(self.grid, np.exp(each.model.log_density(self.grid, each.estimate)))
            self.dots[i].set(value, each.estimate[self.names[i]])
            numbers[self.labels[i]] = each.estimate[self.names[i]]
            numbers[f"standard error of {self.labels[i]}"] = each.se()[self.names[i]]
        estimates = " and ".join(
            f"the {label} is {written(numbers[label])}" for label in self.labels
        )
        return numbers, f"With one of the {fits[0].n:,} values at {written(value)}, {estimates}."


wrong_coverage = WrongCoverage
outlier = Outlier
