"""Asymptotics: the normal limit of the MLE, and the parabola that causes it."""

from collections.abc import Mapping

import numpy as np
import scipy

from likelihood_lab.explore.arguments import model_and_truth, read_seed
from likelihood_lab.explore.artists import Curve, Histogram, Points
from likelihood_lab.explore.controls import size_slider
from likelihood_lab.explore.experiment import (
    Experiment,
    Truth,
    losses,
    read_estimators,
    rival_colours,
    waiting_times,
)
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.explore.room import HistogramRoom
from likelihood_lab.inference.simulation.study import Estimator
from likelihood_lab.models import Cauchy, Model
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.plots import style
from likelihood_lab.plots.labels import plain
from likelihood_lab.plots.studies import normal_curve


class NormalLimit(Explorer):
    """The standardised MLE against N(0, 1), as a histogram and as a quantile plot.

    Every unknown parameter is estimated. Up to two `estimators`, as in `ll.study`, are standardised
    by the MLE's limit too, so a less efficient one stays wider.
    """

    alt = "A histogram of standardised estimates under a normal curve, and their quantile plot."

    def __init__(
        self,
        model: Model | None = None,
        truth: Truth | None = None,
        estimators: Mapping[str, Estimator] | None = None,
        n: int = 5,
        parameter: str | None = None,
        seed: int = 1,
    ) -> None:
        self.experiment, n = waiting_times(model, truth, parameter), whole_number(n, "n")
        self.estimators, self.sizes = read_estimators(estimators), (min(n, 3), max(n, 300))
        self.normal = np.linspace(-2.6, 2.6, 27)
        self.formats = {"mean": ".2f", "sd": ".2f", "below −1.96": ".1%", "above 1.96": ".1%"}
        self.formats |= {f"sd of {label}": ".2f" for label in self.estimators}
        self.readout_table = {
            "MLE": {name: name for name in ("mean", "sd", "below −1.96", "above 1.96")}
        }
        self.readout_table |= {label: {"sd": f"sd of {label}"} for label in self.estimators}
        super().__init__({"n": size_slider("sample size n", *self.sizes, n)}, seed=read_seed(seed))

    def setup(self, values: Values) -> None:
        symbol, grid = self.experiment.symbol, np.linspace(-5, 5, 200)
        standardised = rf"$(\hat{symbol} - {symbol}_0)$ / limiting sd"
        left, right = self.figure.subplots(1, 2, width_ratios=(3, 2))
        extremes = self.experiment.trial_errors(self.sizes, self.estimators)
        self.room = HistogramRoom(left, extremes, -5, 5, top=0.55, bins=50)
        left.set(xlabel=standardised, ylabel="density")
        left.plot(grid, normal_curve(grid), label="$N(0, 1)$", **style.line(style.APPROXIMATION))
        right.set(
            xlim=(-3, 3),
            ylim=1.2 * np.array(left.get_xlim()),
            xlabel="normal quantile",
            ylabel="simulated quantile",
        )
        right.plot(grid, grid, **style.line(style.APPROXIMATION))
        self.drawn = [(Histogram(left, style.ESTIMATE, "MLE"), Points(right, style.ESTIMATE, ms=4))]
        for label, colour in rival_colours(self.estimators).items():
            outline = Histogram(left, colour, plain(label), fill=False, linewidth=1.6, alpha=1)
            self.drawn.append((outline, Points(right, colour, ms=4)))

    def update(self, values: Values) -> Reading:
        experiment, n = self.experiment, values["n"]
        reps = self.replicates(full=5000, draft=400)
        study = experiment.study(n, reps, self.seed, estimators=self.estimators)
        errors = experiment.errors(study)
        for (histogram, dots), error in zip(self.drawn, errors.values(), strict=True):
            histogram.set(error, self.room.edges(error))
            dots.set(self.normal, np.nanquantile(error, scipy.special.ndtr(self.normal)))
        z = errors.pop("MLE")
        numbers = {
            "mean": np.nanmean(z),
            "sd": np.nanstd(z),
            "below −1.96": np.mean(z < -1.96),
            "above 1.96": np.mean(z > 1.96),
        }
        numbers |= {f"sd of {label}": np.nanstd(error) for label, error in errors.items()}
        return numbers, (
            "In the limit the standardised MLE has mean 0, standard deviation 1, and 2.5% in each "
            f"tail.{losses(z)}"
        )


class Parabola(Explorer):
    """One growing sample's log likelihood and score near the truth, against their limiting shapes.

    The axis is h = √Iₙ (θ − θ₀). Any other unknown parameters are held at their true values.
    """

    alt = "A magnified log likelihood beside a parabola, and its slope beside a straight line."
    formats = {"Z": ".2f", "Jₙ / Iₙ": ".2f", "largest gap, |h| ≤ 2": ".2f", "one unit of h": ".3g"}

    def __init__(
        self,
        model: Model | None = None,
        truth: Truth | None = None,
        n: int = 5,
        parameter: str | None = None,
        seed: int = 1,
    ) -> None:
        model, truth = model_and_truth(model, truth, Cauchy(scale=1), {"location": 0})
        n = whole_number(n, "n")
        self.experiment, self.h = Experiment(model, truth, parameter), np.arange(-40, 41) / 10
        super().__init__(
            {"n": size_slider("sample size n", 1, max(n, 2000), n)}, seed=read_seed(seed)
        )

    def setup(self, values: Values) -> None:
        symbol = self.experiment.symbol
        left, right = self.figure.subplots(1, 2)
        left.set(ylim=(-8, 4), ylabel=f"$l_n({symbol}) - l_n({symbol}_0)$")
        right.set(ylim=(-5, 5), ylabel=rf"$l_n'({symbol}) \,/ \sqrt{{I_n}}$")
        for ax in (left, right):
            ax.set(xlim=(-4, 4), xlabel=rf"$h = \sqrt{{I_n}}\,({symbol} - {symbol}_0)$")
            ax.axvline(0, label="truth", **style.line(style.TRUTH))
        right.axhline(0, **style.line(style.GUIDE))
        self.curve = Curve(left, style.LIKELIHOOD, "log likelihood, and its slope")
        self.parabola = Curve(left, style.APPROXIMATION, r"$Zh - h^2/2$, and its slope $Z - h$")
        self.score, self.line = Curve(right, style.LIKELIHOOD), Curve(right, style.APPROXIMATION)

    def update(self, values: Values) -> Reading:
        experiment, n, j = self.experiment, values["n"], self.experiment.index
        unit = (n * experiment.information) ** -0.5
        low, high = experiment.window(4.01 * unit)
        theta = experiment.value + self.h * unit
        possible = (low <= theta) & (theta <= high)
        h, grid = self.h[possible], experiment.at(theta[possible])
        sample = experiment.study(n, 1, self.seed)
        height = sample.log_likelihoods(grid)[0] - sample.log_likelihoods(experiment.truth)[0]
        slope = unit * sample.scores(grid)[0, :, j]
        z = float(slope[h == 0][0])
        self.curve.set(h, height)
        self.parabola.set(self.h, z * self.h - self.h**2 / 2)
        self.score.set(h, slope)
        self.line.set(self.h, z - self.h)
        gap = abs(height - z * h + h**2 / 2)[abs(h) <= 2].max()
        numbers = {
            "Z": z,
            "Jₙ / Iₙ": experiment.curvatures(sample, experiment.value)[0] * unit**2,
            "largest gap, |h| ≤ 2": gap,
            "one unit of h": unit,
        }
        if np.isfinite(gap) and possible[abs(self.h) <= 2].all():
            said = f"Within two units of the truth the log likelihood is at most {gap:.2f} from it."
        else:
            said = "The curve ends within two units of the truth, where the parameter's range does."
        return numbers, f"The parabola peaks at h = Z, the standardised score. {said}"


normal_limit = NormalLimit
parabola = Parabola
