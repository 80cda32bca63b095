"""Built-in families of measurements."""

from __future__ import annotations

import numpy as np
import scipy

from ... import symbolic
from ...numerics.arrays import BLOCK, Array
from ..batch import Batch
from ..model import Model
from ..parameters import Values
from ..ranges import NON_NEGATIVE, POSITIVE, REAL, Range
from ..support import Support
from .tails import logs_of

Generator = np.random.Generator
EQUAL_VALUES = 1e-11  # Between the log of the mean and the mean log. Less is mostly rounding error.


def _block(
    model: Model, names: tuple[str, ...], matrix: list[list[symbolic.Expr]]
) -> symbolic.Matrix:
    """The rows and columns of a full information matrix that belong to the named parameters."""
    kept = [list(model.ranges).index(name) for name in names]
    return symbolic.Matrix(matrix).extract(kept, kept)


class Normal(Model):
    """The normal distribution. It takes the variance, where SciPy and R take its square root."""

    formula = "-log(2*pi*variance)/2 - (x - mean)^2 / (2*variance)"
    log_survival = "log(normal_cdf((mean - x) / sqrt(variance)))"
    log_cdf = "log(normal_cdf((x - mean) / sqrt(variance)))"
    mean_formula = "mean"
    regressed, links = {"mean": "{}"}, ("identity", "log")
    bent_links = ("log",)
    ranges = {"mean": REAL, "variance": POSITIVE}
    symbols = {"mean": r"\mu", "variance": r"\nu"}

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        x = rng.standard_normal(shape)  # `rng.normal` is slower when each row has its own mean.
        x *= np.sqrt(values["variance"])
        x += values["mean"]
        return x

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        if "variance" in fixed:
            return {"mean": batch.mean}
        if "mean" in fixed:
            return {
                "variance": batch.average(np.square(batch.x - np.reshape(fixed["mean"], (-1, 1))))
            }
        return {"variance": batch.variance, "mean": batch.mean}


class Exponential(Model):
    """Waiting times at a steady rate. SciPy's `expon` takes the scale, which is 1/rate."""

    formula = "log(rate) - rate*x"
    log_survival = "-rate*x"
    mean_formula = "1/rate"
    regressed, links = {"rate": "1/{}"}, ("log",)
    ranges = {"rate": POSITIVE}
    support = Support(NON_NEGATIVE)
    symbols = {"rate": r"\lambda"}

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.exponential(1 / values["rate"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"rate": 1 / batch.mean}


class Gamma(Model):
    """The gamma distribution. SciPy's `gamma` takes the scale, which is 1/rate."""

    formula = "shape*log(rate) - log(gamma(shape)) + (shape - 1)*log(x) - rate*x"
    mean_formula = "shape/rate"
    regressed, links = {"rate": "shape/{}"}, ("log",)
    ranges = {"shape": POSITIVE, "rate": POSITIVE}
    support = Support(POSITIVE)
    symbols = {"shape": r"\alpha", "rate": r"\lambda"}
    draws_smoothly = False
    no_maximum = (
        "The values are equal or very nearly so, and the likelihood keeps rising as shape grows, "
        "as far as floating-point numbers can follow it."
    )

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        at = values["shape"], values["rate"] * x
        return logs_of(scipy.special.gammainc(*at), scipy.special.gammaincc(*at))

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.gamma(values["shape"], 1 / values["rate"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values | None:
        return {"rate": fixed["shape"] / batch.mean} if "shape" in fixed else None

    def starts(self, batch: Batch, fixed: Values) -> Values:
        if "rate" in fixed:  # Invert digamma(shape) = y roughly.
            y = batch.mean_log + np.log(fixed["rate"])
            return {"shape": np.where(y > -2.22, np.exp(y) + 0.5, -1 / (y + np.euler_gamma))}
        gap = np.log(batch.mean) - batch.mean_log  # Equals log(shape) − digamma(shape) at the MLE.
        gap[gap < EQUAL_VALUES] = np.nan
        shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
        return {"shape": shape, "rate": shape / batch.mean}


class Beta(Model):
    """Proportions strictly between 0 and 1."""

    formula = "(a - 1)*log(x) + (b - 1)*log(1 - x) - log(beta(a, b))"
    mean_formula = "a/(a + b)"
    ranges = {"a": POSITIVE, "b": POSITIVE}
    support = Support(Range(0, 1))
    draws_smoothly = False

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        a, b = values["a"], values["b"]
        return logs_of(scipy.special.betainc(a, b, x), scipy.special.betainc(b, a, 1 - x))

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.beta(values["a"], values["b"], shape)

    def starts(self, batch: Batch, fixed: Values) -> Values:
        mean = batch.mean
        if fixed:
            odds = mean / (1 - mean)
            return {"a": fixed["b"] * odds} if "b" in fixed else {"b": fixed["a"] / odds}
        total = np.maximum(mean * (1 - mean) / batch.variance - 1, 0.01)  # Method of moments.
        return {"a": mean * total, "b": (1 - mean) * total}


class Weibull(Model):
    """Lifetimes whose hazard is a power of time."""

    formula = "log(shape/scale) + (shape - 1)*log(x/scale) - (x/scale)^shape"
    log_survival = "-(x/scale)^shape"
    mean_formula = "scale * gamma(1 + 1/shape)"
    regressed, links = {"scale": "{}"}, ("log",)
    ranges = {"shape": POSITIVE, "scale": POSITIVE}
    support = Support(POSITIVE)
    symbols = {"shape": "k", "scale": r"\sigma"}

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return values["scale"] * rng.standard_exponential(shape) ** (1 / values["shape"])

    def starts(self, batch: Batch, fixed: Values) -> Values:
        logs = Batch(np.log(batch.x), batch.weights)  # The log of a Weibull variable is Gumbel.
        if "scale" in fixed:
            spread = logs.average(np.square(logs.x - np.log(fixed["scale"]).reshape(-1, 1)))
            reach = np.maximum(logs.largest - np.log(fixed["scale"]), 1e-300)
            return {"shape": np.minimum(1.4 / np.sqrt(spread), 10 / reach)}
        shape = np.full(batch.count, fixed.get("shape", np.pi / np.sqrt(6 * logs.variance)))
        powers = np.exp(shape[:, None] * (logs.x - logs.largest[:, None]))
        return {
            "shape": shape,
            "scale": np.exp(logs.largest + np.log(logs.average(powers)) / shape),
        }

    def information_of(self, names: tuple[str, ...]) -> symbolic.Matrix:
        import sympy  # Slow to import, and a fit has the result ready made.

        shape, scale, g = sympy.Symbol("shape"), sympy.Symbol("scale"), 1 - sympy.EulerGamma
        first = (g**2 + sympy.pi**2 / 6) / shape**2
        return _block(self, names, [[first, -g / scale], [-g / scale, shape**2 / scale**2]])


class Cauchy(Model):
    """A bell curve with tails so heavy that it has no mean."""

    formula = "log(scale/pi) - log(scale^2 + (x - location)^2)"
    regressed, links = {"location": "{}"}, ("identity",)
    ranges = {"location": REAL, "scale": POSITIVE}
    symbols = {"location": r"\mu", "scale": r"\sigma"}
    several_maxima = True

    def one_peak(self, fixed: frozenset[str]) -> bool:
        return "scale" not in fixed or "location" in fixed  # Copas (1975).

    def tails(self, x: Array, values: Values) -> tuple[Array, Array]:
        gap, scale = x - values["location"], values["scale"]
        return logs_of(np.arctan2(scale, -gap) / np.pi, np.arctan2(scale, gap) / np.pi)

    def mean_of(self, values: Values) -> Array:
        return np.array(np.nan)

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return values["location"] + values["scale"] * np.tan(np.pi * (rng.random(shape) - 0.5))

    def starts(self, batch: Batch, fixed: Values) -> Values:
        if "scale" in fixed:
            return {"location": _cauchy_peaks(batch, np.full(batch.count, fixed["scale"]))}
        # With the scale free there is only one maximum, and the quartiles are close to it.
        least, lower, median, upper, most = batch.quantiles([0, 0.25, 0.5, 0.75, 1])
        location = fixed.get("location", median)
        scale = (np.abs(upper - location) + np.abs(lower - location)) / 2
        return {"location": location, "scale": np.where(scale > 0, scale, (most - least) / 2)}

    def information_of(self, names: tuple[str, ...]) -> symbolic.Matrix:
        each = self.read("1 / (2*scale^2)")
        return _block(self, names, [[each, 0], [0, each]])


def _cauchy_peaks(batch: Batch, scale: Array) -> Array:
    """Starts near each local maximum in the location. Each lies within `scale` of a data point."""
    lower, upper = batch.quantiles([0.25, 0.75])
    crowded = batch.n > 60 and (upper - lower < 4 * scale).all()  # Then one peak towers.
    points = batch.quantiles(np.linspace(0, 1, 21)) if crowded else batch.x.T
    offsets = np.linspace(-1, 1, 17 if len(points) * batch.x.size < 4000 else 3)
    grid = np.sort(np.concatenate([points + offset * scale for offset in offsets]), axis=0)
    rising, weights = np.empty(grid.shape, dtype=bool), batch.frequencies
    height = max(1, BLOCK // batch.x.size)
    for top in range(0, len(grid), height):
        gap = batch.x - grid[top : top + height, :, None]
        slopes = gap / (gap * gap + scale[:, None] ** 2)
        rising[top : top + height] = np.einsum("gbn,bn->gb", slopes, weights) > 0
    peaks = np.sort(np.where(rising[:-1] & ~rising[1:], (grid[:-1] + grid[1:]) / 2, np.nan), axis=0)
    return peaks[: np.isfinite(peaks).sum(axis=0).max()]


class Uniform(Model):
    """Uniform on [0, upper]. The support moves with the parameter, so the model is not regular."""

    formula = "-log(upper)"
    log_survival = "log(1 - x/upper)"
    mean_formula = "upper/2"
    ranges = {"upper": POSITIVE}
    support = Support(NON_NEGATIVE, high="upper")
    symbols = {"upper": r"\theta"}

    def draw(self, rng: Generator, shape: tuple[int, int], values: Values) -> Array:
        return rng.uniform(0, values["upper"], shape)

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        return {"upper": batch.largest}
