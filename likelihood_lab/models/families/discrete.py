"""Built-in families of counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from ...errors import ModelError
from ...numerics.arrays import Array
from ..batch import Batch
from ..model import Model
from ..parameters import Values
from ..ranges import NON_NEGATIVE, POSITIVE, PROBABILITY, Range
from ..support import Support
from .tails import logs_of

Generator = np.random.Generator
SOMETIMES = Range(0, 1, closed_high=True)
FOR_PROBABILITIES = ("logit", "probit", "cloglog")
NO_EXCESS = 1e-12  # Of the mean. A variance that exceeds it by less does so by rounding error.


class Bernoulli(Model):
    """One trial that succeeds (1) with probability p, or fails (0)."""

    formula = "x*log(p) + (1 - x)*log(1 - p)"
    log_survival, mean_formula = "log(p)", "p"
    regressed, links = {"p": "{}"}, FOR_PROBABILITIES
    ranges = {"p": PROBABILITY}
    support = Support(PROBABILITY)
    discrete = True

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.random(shape) < values["p"]

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"p": batch.mean}


class Binomial(Model):
    """The number of successes in a known number of trials. The data are one count or many."""

    formula = "x*log(p) + (trials - x)*log(1 - p) + log(choose(trials, x))"
    mean_formula = "trials*p"
    regressed, links = {"p": "{}"}, FOR_PROBABILITIES
    ranges = {"trials": POSITIVE, "p": PROBABILITY}
    support = Support(NON_NEGATIVE, high="trials")
    discrete = True
    symbols = {"trials": "m"}
    draws_smoothly = False

    def __init__(self, known: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        super().__init__(known, **named)
        if "trials" in self.parameters:
            raise ModelError("The number of trials must be known, as in Binomial(trials=20).")
        trials = (self.known | self.map.columns)["trials"]
        if np.any(trials % 1):
            raise ModelError("trials must be a whole number, 1 or more.")
        self.trials = trials if np.ndim(trials) else int(trials)

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        rest, p = values["trials"] - x, values["p"]
        return logs_of(
            scipy.special.betainc(rest, x + 1, 1 - p), scipy.special.betainc(x + 1, rest, p)
        )

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.binomial(np.int64(values["trials"]), values["p"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"p": batch.mean / self.trials}


class Poisson(Model):
    """The number of events that occur independently at a steady rate."""

    formula = "x*log(mean) - mean - log(x!)"
    mean_formula = "mean"
    regressed, links = {"mean": "{}"}, ("log",)
    ranges = {"mean": NON_NEGATIVE}
    support = Support(NON_NEGATIVE)
    discrete = True
    symbols = {"mean": r"\mu"}
    draws_smoothly = False

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        return logs_of(
            scipy.special.pdtr(x, values["mean"]), scipy.special.pdtrc(x, values["mean"])
        )

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.poisson(values["mean"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"mean": batch.mean}


class Geometric(Model):
    """Failures before the first success: 0, 1, 2, ... SciPy's `geom` counts from 1."""

    formula = "log(p) + x*log(1 - p)"
    log_survival = "(x + 1)*log(1 - p)"
    mean_formula = "(1 - p)/p"
    regressed, links = {"p": "{}"}, FOR_PROBABILITIES
    ranges = {"p": SOMETIMES}
    support = Support(NON_NEGATIVE)
    discrete = True

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return np.floor(rng.standard_exponential(shape) / -np.log1p(-values["p"]))

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"p": 1 / (1 + batch.mean)}


class NegativeBinomial(Model):
    """Failures before success number `size`, which need not be whole."""

    formula = "size*log(p) + x*log(1 - p) + log(gamma(x + size) / (gamma(size) * x!))"
    mean_formula = "size*(1 - p)/p"
    regressed, links = {"p": "expit(log(size) - log({}))"}, ("log",)
    ranges = {"size": POSITIVE, "p": SOMETIMES}
    support = Support(NON_NEGATIVE)
    discrete = True
    symbols = {"size": "r"}
    draws_smoothly = False
    no_maximum = (
        "The variance of the counts is no larger than their mean, so the likelihood keeps rising "
        "towards the Poisson limit as size grows. Fit a Poisson model instead."
    )

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        size, p = values["size"], values["p"]
        return logs_of(
            scipy.special.betainc(size, x + 1, p), scipy.special.betainc(x + 1, size, 1 - p)
        )

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.negative_binomial(values["size"], values["p"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values | None:
        return {"p": fixed["size"] / (fixed["size"] + batch.mean)} if "size" in fixed else None

    def starts(self, batch: Batch, fixed: Values) -> Values:
        mean = np.maximum(batch.mean, 0.1 / batch.size)
        if "p" in fixed:
            return {"size": mean * fixed["p"] / np.maximum(1 - fixed["p"], 1e-12)}
        excess = batch.variance - batch.mean
        size = fixed.get("size", np.where(excess > NO_EXCESS * mean, mean**2 / excess, np.nan))
        return {"size": size, "p": size / (size + mean)}
