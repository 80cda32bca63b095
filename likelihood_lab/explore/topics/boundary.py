"""Maxima on the boundary: a parameter that is an end of the support."""

import numpy as np
import scipy

from likelihood_lab.errors import ModelError
from likelihood_lab.explore.arguments import model_and_truth, read_seed, require_single_numbers
from likelihood_lab.explore.artists import Curve, Histogram, Points, Segments
from likelihood_lab.explore.controls import size_slider
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference import Study, fit
from likelihood_lab.models import Model, Uniform
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import plain
from likelihood_lab.plots.studies import normal_curve


class Edge:
    """A continuous model whose one unknown parameter is an end at which the density jumps.

    `side` is 1 for the upper end and −1 for the lower. `scale` is 1 over the density there: near
    the end, n observations lie about `scale` / n apart.
    """

    def __init__(self, model: Model | None, truth: Values | None) -> None:
        model, self.truth = model_and_truth(model, truth, Uniform(), {"upper": 10})
        require_single_numbers(model)
        self.model = model
        self.name, self.true = next(iter(self.truth.items()))
        ends = [model.support.low, model.support.high]
        is_end = [str(end) == self.name for end in ends]
        alone = len(self.truth) == 1 and sum(end is not None for end in ends) == 1
        density = float(np.exp(model.log_density(self.true, self.truth)))
        if model.discrete or not (alone and any(is_end) and 0 < density < np.inf):
            raise ModelError(
                "This explorer needs a continuous model whose one unknown parameter is an end of "
                f"the support at which the density jumps, such as Uniform(). {model!r} is not one."
            )
        self.side, self.scale = 1 if is_end[1] else -1, 1 / density


class ArrivingData(Explorer):
    """The likelihood for an end of the support, as observations arrive one by one."""

    alt = (
        "Observations in order of arrival, beside a likelihood that jumps at the most extreme one."
    )

    def __init__(
        self, model: Model | None = None, truth: Values | None = None, n: int = 3, seed: int = 3
    ) -> None:
        n = whole_number(n, "n")
        self.edge, self.most = Edge(model, truth), max(n, 60)
        super().__init__(
            {"n": size_slider("observations n", 1, self.most, n)}, seed=read_seed(seed)
        )

    def setup(self, values: Values) -> None:
        edge = self.edge
        upper, lower = self.figure.subplots(2, 1, sharex=True, height_ratios=[1, 1.5])
        inner = edge.model.quantile(0.5 - 0.495 * edge.side, edge.truth)
        inner = np.clip(inner, edge.true - 3 * edge.scale, edge.true + 3 * edge.scale)
        self.ends = inner, edge.true + edge.side * edge.scale
        upper.set(ylim=(0.75, 1.4 * self.most), yscale="log", ylabel="arrival")
        upper.set_yticks([1, 3, 10, 30], ["1", "3", "10", "30"])
        upper.minorticks_off()
        lower.set(xlim=sorted(self.ends), xlabel=rf"data $x$, and $\theta$ = {plain(edge.name)}")
        lower.set(ylim=(-0.08, 1.12), ylabel=r"$L(\theta)\,/\,L(\hat\theta)$")
        for ax in (upper, lower):
            ax.axvline(edge.true, label=r"truth $\theta_0$", **style.line(style.TRUTH))
        self.data = Points(upper, style.DATA, "observations", markersize=5)
        self.record = Points(upper, style.ESTIMATE)
        self.newest = Points(upper, style.GUIDE, "newest", markerfacecolor="none", markersize=10)
        self.grab(self.newest, y="n")
        self.curve = Curve(lower, style.LIKELIHOOD, "likelihood")
        self.floor = Segments(lower, style.LIKELIHOOD)
        self.hollow = Points(lower, style.LIKELIHOOD, markerfacecolor="white", markersize=8)
        self.peak = Points(lower, style.ESTIMATE, r"MLE $\hat\theta$", markersize=8)

    def update(self, values: Values) -> Reading:
        edge, n = self.edge, values["n"]
        x = edge.model.simulate(self.rng(), self.most, 1, edge.truth)[0, :n]
        result = fit(edge.model, x)
        estimate, record = result.estimate[edge.name], (edge.side * x).argmax()
        grid = x[record] + (self.ends[1] - x[record]) * np.linspace(0, 1, 200) ** 2
        grid = grid[edge.model.ranges[edge.name].contains(grid)]
        relative = np.exp(result.likelihood.log({edge.name: grid}) - result.loglik)
        self.data.set(x, np.arange(1, n + 1))
        self.newest.set(x[-1], n)
        self.record.set(x[record], record + 1)
        self.curve.set(grid, relative)
        self.floor.set(self.ends[0], 0, x[record], 0)
        self.hollow.set(x[record], 0)
        self.peak.set(estimate, 1)
        numbers = {
            "MLE": estimate,
            "error": estimate - edge.true,
            "n × error": n * (estimate - edge.true),
        }
        extreme, beyond = ("largest", "smaller") if edge.side > 0 else ("smallest", "larger")
        return numbers, (
            f"Observation {record + 1} is the {extreme} so far. It rules out every {beyond} θ, "
            "so there the likelihood is 0."
        )


class EdgeErrors(Explorer):
    """The MLE's error for an end of the support, magnified by √n and by n."""

    alt = "The MLE's error times root n and times n, with exponential and normal curves."
    formats = {"past the truth": ".1%", "normal curve past it": ".1%"}
    readout_table = {
        "errors": {"share past the truth": "past the truth"},
        "normal curve": {"share past the truth": "normal curve past it"},
    }

    def __init__(
        self, model: Model | None = None, truth: Values | None = None, n: int = 3, seed: int = 1
    ) -> None:
        self.edge, n = Edge(model, truth), whole_number(n, "n")
        super().__init__(
            {"n": size_slider("sample size n", 1, max(n, 200), n)}, seed=read_seed(seed)
        )

    def setup(self, values: Values) -> None:
        side, scale = self.edge.side, self.edge.scale
        left, right = self.figure.subplots(1, 2)
        left.set(xlim=sorted(side * scale * np.array([-1.5, 0.5])), ylim=(0, 12 / scale))
        left.set(xlabel=r"$\sqrt{n}\,(\hat\theta - \theta_0)$", ylabel="density")
        right.set(xlim=sorted(side * scale * np.array([-5, 2])), ylim=(0, 1.5 / scale))
        right.set_xlabel(r"$n\,(\hat\theta - \theta_0)$")
        self.bins = np.sort(side * scale * np.linspace(-5, 0, 31))
        self.grid = side * scale * np.linspace(-5, 2, 200)
        self.histograms = [Histogram(ax, style.ESTIMATE, "errors") for ax in (left, right)]
        inwards = np.linspace(0, 5, 100)
        limit = Curve(right, style.TRUTH, "exponential limit", linewidth=2)
        limit.set(-side * scale * inwards, np.exp(-inwards) / scale)
        self.normal = Curve(right, style.APPROXIMATION, "normal, same mean and variance")

    def update(self, values: Values) -> Reading:
        edge, n = self.edge, values["n"]
        reps = self.replicates(full=5000, draft=1000)
        study = Study(edge.model, edge.truth, n, reps, self.seed, smooth=True)
        errors = study.estimates[edge.name] - edge.true
        self.histograms[0].set(np.sqrt(n) * errors, 0.3 * self.bins)
        self.histograms[1].set(n * errors, self.bins)
        mean, spread = n * errors.mean(), n * errors.std()
        self.normal.set(self.grid, normal_curve(self.grid, mean, spread))
        numbers = {
            "mean of √n × error": mean / np.sqrt(n),
            "mean of n × error": mean,
            "past the truth": np.mean(edge.side * errors > 0),
            "normal curve past it": scipy.special.ndtr(edge.side * mean / spread),
        }
        return numbers, (
            f"The estimate is never {'above' if edge.side > 0 else 'below'} the truth, yet the "
            f"matching normal curve puts {numbers['normal curve past it']:.0%} of its area there."
        )


arriving_data = ArrivingData
edge_errors = EdgeErrors
