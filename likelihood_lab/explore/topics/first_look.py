"""A first look at a likelihood."""

import numpy as np

from likelihood_lab.errors import NoMaximumError
from likelihood_lab.explore.artists import Curve, Points, Span
from likelihood_lab.explore.controls import integer_slider
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.inference.fit import fit
from likelihood_lab.models import Bernoulli
from likelihood_lab.models.parameters import whole_number
from likelihood_lab.plots import style


class SuccessesAndFailures(Explorer):
    """The likelihood of a success probability, as the counts of successes and failures change."""

    alt = "The likelihood of a success probability, with its peak and an interval marked."
    formats = {"MLE of p": ".3f", "standard error": ".3f", "95% likelihood interval": ".3f"}

    def __init__(self, successes: int = 7, failures: int = 3) -> None:
        counts = {"successes": successes, "failures": failures}
        counts = {name: whole_number(count, name, least=0) for name, count in counts.items()}
        most = max(60, *counts.values())
        self.model = Bernoulli()
        super().__init__({name: integer_slider(name, 0, most, x) for name, x in counts.items()})

    def setup(self, values: Values) -> None:
        ax = self.figure.subplots()
        ax.set(xlim=(-0.01, 1.01), xlabel="probability of success $p$")
        ax.set(ylim=(0, 1.08), ylabel="likelihood, as a share of its peak")
        self.curve = Curve(ax, style.LIKELIHOOD, "likelihood")
        self.peak = Points(ax, style.ESTIMATE, "maximum likelihood estimate (MLE)", markersize=8)
        self.interval = Span(ax, style.ESTIMATE, "95% likelihood interval")

    def update(self, values: Values) -> Reading:
        successes, failures = values["successes"], values["failures"]
        if successes + failures == 0:
            raise NoMaximumError("With no trials the likelihood is flat: every p fits as well.")
        result = fit(self.model, [1, 0], counts=[successes, failures])
        estimate, (low, high) = result.estimate["p"], result.interval()
        near = np.clip(np.linspace(2 * low - high, 2 * high - low, 61), 0, 1)  # for a narrow peak
        grid = np.union1d(np.linspace(0, 1, 201), [estimate, *near])
        self.curve.set(grid, np.exp(result.likelihood.log(p=grid) - result.loglik))
        self.peak.set(estimate, 1)
        self.interval.set(low, high)
        numbers = {
            "MLE of p": estimate,
            "standard error": result.se()["p"],
            "95% likelihood interval": (low, high),
        }
        sentence = (
            f"A result of {successes} out of {result.n} is most probable when p = {estimate:.3f}."
        )
        if result.status == "boundary":
            sentence += " That is the edge of the range, where the curve is not level."
        return numbers, sentence


successes_and_failures = SuccessesAndFailures
