"""Regression and censoring: likelihoods whose terms are not all alike."""

from typing import Any

import numpy as np

from likelihood_lab import datasets
from likelihood_lab.errors import ModelError
from likelihood_lab.explore.arguments import (
    exact_values,
    fit_data,
    model_and_truth,
    read_parameter,
    read_seed,
    require_single_numbers,
)
from likelihood_lab.explore.artists import Curve, Points, Segments, VerticalLine
from likelihood_lab.explore.controls import slider, slider_across
from likelihood_lab.explore.experiment import Experiment, Truth
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.explore.readout import written
from likelihood_lab.inference import Likelihood
from likelihood_lab.inference.theory.censoring import information_kept
from likelihood_lab.models import Binomial, Exponential, Model, Regression
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import parameter_label, plain

NO_INFORMATION = 1e-9  # a share this small is the rounding error of a singular matrix


class CurveByHand(Explorer):
    """Move a regression curve through the data, and see where that is on the log likelihood.

    The sliders are the slope of one covariate, `parameter`, and the height of the line at the
    covariates' averages. Other parameters are held at their estimates. The default is the O-ring
    data.
    """

    alt = "A regression curve over data, beside contours of the log likelihood with a dot on them."
    formats = {"log likelihood": ",.2f", "maximum": ",.2f", "sum of residuals": ",.2f"}
    readout_table = {"log likelihood": {"this curve": "log likelihood", "best curve": "maximum"}}

    def __init__(
        self, model: Regression | None = None, data: Any = None, parameter: str | None = None
    ) -> None:
        if model is None and data is None:
            flights = datasets.arrays("challenger")
            model = Regression(Binomial(trials=6), {"temperature_f": flights["temperature_f"]})
            data = flights["damaged"]
        design: Any = getattr(model, "design", None)
        if model is None or design is None:
            raise ModelError(
                "This explorer needs an ll.Regression that is linear in its columns, and one of "
                "its covariates."
            )
        self.model, self.fit = model, fit_data(model, data)
        self.name = read_parameter(model, model.parameters[1] if parameter is None else parameter)
        self.coefficients = model.parameters[: design.shape[1]]
        if self.name not in self.coefficients[1:]:
            raise ModelError(f"Name one of the covariates: {', '.join(self.coefficients[1:])}.")
        self.j, self.averages = model.index(self.name), design.mean(axis=0)
        self.x, self.y = design[:, self.j], exact_values(self.fit)
        self.fitted = model.mean(self.fit.estimate)
        self.best = self.fit.estimate[self.name], self._height(self.fit.estimate)
        cov = self.fit.cov()[: design.shape[1], : design.shape[1]]
        errors = np.sqrt([cov[self.j, self.j], self.averages @ cov @ self.averages])
        controls = {}
        for key, best, error in zip(("slope", "height"), self.best, errors, strict=True):
            ends = best - 4 * error, best + 4 * error
            flat = key == "slope" and ends[0] < 0 < ends[1]
            controls[key] = slider_across(key, ends, 0 if flat else best + 2 * error)
        super().__init__(controls)

    def _height(self, theta: Values) -> Any:
        """The line's height at the covariates' averages."""
        pairs = zip(self.coefficients, self.averages, strict=True)
        return sum(theta[name] * average for name, average in pairs)

    def _coefficients(self, slope: Any, height: Any) -> dict[str, Any]:
        theta = self.fit.estimate | {self.name: slope, "intercept": 0}
        return theta | {"intercept": height - self._height(theta)}

    def _mean_at(self, eta: np.ndarray) -> np.ndarray:
        """The mean response at each height of the line, with the average exposure or trials."""
        level = self.fit.estimate | dict.fromkeys(self.coefficients, 0.0)
        return self.model.mean(level | {"intercept": eta[:, None]}).mean(axis=1)

    def setup(self, values: Values) -> None:
        left, right = self.figure.subplots(1, 2)
        spots, repeats = np.unique([self.x, self.y], axis=1, return_counts=True)
        areas = repeats * min(30, 200 / repeats.max())
        left.scatter(spots[0], spots[1], areas, style.DATA, linewidths=0, label="data")
        low, high = min(self.y.min(), self.fitted.min()), max(self.y.max(), self.fitted.max())
        spare, pad = (high - low) / 2, 0.08 * np.ptp(self.x)
        floor = self.model.support.fixed.low - 0.15 * spare
        self.grid = np.linspace(self.x.min() - pad, self.x.max() + pad, 100)
        left.set(xlim=self.grid[[0, -1]], ylim=(max(low - spare, floor), high + spare))
        left.set(xlabel=plain(self.name), ylabel="count" if self.model.discrete else "response")
        left.locator_params(axis="y", integer=self.model.discrete)
        self.gaps = Segments(left, style.GUIDE, "residual", linewidth=0.8)
        self.curve = Curve(left, style.LIKELIHOOD, "mean")

        sliders = self.controls.values()
        slopes, heights = np.meshgrid(*(np.linspace(s.min, s.max, 61) for s in sliders))
        falls = self.fit.likelihood.log(self._coefficients(slopes, heights)) - self.fit.loglik
        levels, look = [-12, -6, -3, -1], {"linestyles": "-", "linewidths": 1.2}
        lines = right.contour(slopes, heights, falls, levels, colors=style.LIKELIHOOD, **look)
        right.clabel(lines, fmt=lambda level: f"−{-level:g}", fontsize=9)
        right.plot(*self.best, "+", color=style.ESTIMATE, markersize=12, mew=2, label="MLE")
        right.set(xlabel="slope", ylabel=r"height: $\eta$ at the average")
        right.locator_params(axis="x", nbins=5)
        self.dot = Points(right, style.GUIDE, "sliders", markersize=8, clip_on=False)
        self.grab(self.dot, x="slope", y="height")

    def update(self, values: Values) -> Reading:
        theta = self._coefficients(values["slope"], values["height"])
        means, height = self.model.mean(theta), self.fit.likelihood.log(theta)
        eta = values["height"] + values["slope"] * (self.grid - self.averages[self.j])
        self.curve.set(self.grid, self._mean_at(eta))
        self.gaps.set(self.x, self.y, self.x, means)
        self.dot.set(values["slope"], values["height"])
        numbers = {"intercept": theta["intercept"], "log likelihood": height}
        numbers |= {"maximum": self.fit.loglik, "sum of residuals": (self.y - means).sum()}
        return numbers, (
            f"This curve is {self.fit.loglik - height:,.2f} below the maximum. It expects a total "
            f"of {written(means.sum())}, and the data add up to {written(self.y.sum(), ',.6g')}."
        )


class Censoring(Explorer):
    """Stop a study early, and see the log likelihood flatten as information is lost.

    The log likelihood holds the other parameters at the truth. The information curve has them
    estimated too. The default is exponential lifetimes with a mean of 40.
    """

    alt = (
        "Lifetimes cut off by a study's end, the log likelihood, and the share of information kept."
    )
    formats = {"expected censored": ".0%", "information kept": ".0%"}
    rebuild_on = ("new_sample",)
    LINES = 30  # lifetimes drawn

    def __init__(
        self,
        model: Model | None = None,
        truth: Truth | None = None,
        parameter: str | None = None,
        n: int = 60,
        seed: int = 1,
    ) -> None:
        model, truth = model_and_truth(model, truth, Exponential(), {"rate": 0.025})
        require_single_numbers(model)
        self.experiment, self.n = Experiment(model, truth, parameter), whole_number(n, "n")
        truth, name = self.experiment.truth, self.experiment.name
        self.shares, self.kept = information_kept(model, truth, name)
        self.lifetimes = model.table(truth)
        share = slider("share to censor", 0.02, 0.95, 0.5, 0.01)
        super().__init__({"censored": share}, read_seed(seed))

    def _cut(self, share: float) -> tuple[float, float]:
        """When the study must end to censor about this share, and the share that it then does."""
        end = float(self.lifetimes.quantile(np.array(1 - share)))
        if self.experiment.model.discrete:  # Counts can be cut only between whole numbers.
            share = float(self.lifetimes.probability[self.lifetimes.x > end].sum())
        return end, share

    def _curve(self, x: np.ndarray, censored: np.ndarray | None = None) -> np.ndarray:
        likelihood = Likelihood(self.experiment.model, x, censored=censored)
        heights = likelihood.log(self.experiment.at(self.grid))
        return heights - heights.max()

    def setup(self, values: Values) -> None:
        run = self.experiment
        self.x = run.model.sample(self.n, run.truth, seed=self.seed).astype(float)
        left, middle, right = self.figure.subplots(1, 3)
        shown = self.x[: self.LINES]
        first, last = run.model.quantile([0.001, 0.985], run.truth)
        self.start = max(first - 0.02 * (last - first), run.model.support.fixed.low)
        self.rows = np.arange(len(shown))
        left.hlines(
            self.rows, self.start, shown, style.DATA, linewidth=1, alpha=0.4, label="unseen"
        )
        left.set(xlim=(self.start, last), ylim=(-1, len(shown)), yticks=[], xlabel="lifetime")
        left.set(ylabel=f"the first {len(shown)} of {self.n}")
        self.lives = Segments(left, style.GUIDE, linewidth=1.5)
        self.events = Points(left, style.GUIDE, "event seen", markersize=4)
        self.end = VerticalLine(left, style.BOUND, "study ends")

        self.grid = np.linspace(*run.window(6 / np.sqrt(self.n * run.information)), 81)
        look = style.line(style.SECOND_RIVAL, label="all seen")
        middle.plot(self.grid, self._curve(self.x), **look)
        middle.axvline(run.value, **style.line(style.TRUTH, label="truth"))
        middle.set(xlim=self.grid[[0, -1]], ylim=(-5, 0.3), ylabel=r"$l - l_{\max}$")
        middle.set(xlabel=parameter_label(run.model, run.name))
        middle.locator_params(axis="x", nbins=4)
        self.curve = Curve(middle, style.LIKELIHOOD, "cut short")

        right.plot(self.shares, self.kept, color=style.TRUTH, linewidth=1.4)
        right.set(xlim=(0, 1), ylim=(0, 1.03), xlabel="share censored", ylabel="information kept")
        self.dot = Points(right, style.LIKELIHOOD, markersize=8)
        self.grab(self.end, x=("censored", lambda share: self._cut(share)[0]))
        self.grab(self.dot, x=("censored", lambda share: self._cut(share)[1]))

    def update(self, values: Values) -> Reading:
        end, share = self._cut(values["censored"])
        kept = float(np.interp(share, self.shares, self.kept))
        seen, shown = self.x <= end, self.x[: self.LINES]
        self.lives.set(self.start, self.rows, np.minimum(shown, end), self.rows)
        self.events.set(shown[shown <= end], self.rows[shown <= end])
        self.end.set(end)
        self.curve.set(self.grid, self._curve(np.minimum(self.x, end), ~seen))
        self.dot.set(share, kept)
        numbers = {"study ends at": end, "events seen": int(seen.sum())}
        numbers |= {"expected censored": share, "information kept": kept}
        if kept < NO_INFORMATION:
            sentence = "Cut here, the data cannot tell the parameters apart."
        else:
            worth = round(self.n * kept, 1)
            sentence = (
                f"In large samples, censoring {share:.0%} multiplies the standard error by "
                f"{kept**-0.5:.2f}: {self.n} subjects are worth {worth:,g} uncensored ones."
            )
        if not seen.any():
            sentence = (
                "No event was seen, so this sample says only that lifetimes are long, and its log "
                f"likelihood has no peak. {sentence}"
            )
        return numbers, sentence


curve_by_hand = CurveByHand
censoring = Censoring
