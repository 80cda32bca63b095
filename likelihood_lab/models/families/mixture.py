"""Two normal populations, mixed. Its likelihood is unbounded and has many local maxima."""

from typing import Any

import numpy as np
import scipy

from ...errors import ModelError
from ...numerics.arrays import Array, stacked
from ..batch import Batch
from ..model import Model
from ..parameters import Values
from ..ranges import POSITIVE, REAL, Range

# A component that sits on a few values which happen to lie close together is no population.
MIN_COUNT = 4
MIN_RATIO = 1 / 20
MIN_NARROW_COUNT = 20
FEWEST_APART = 2.5  # Three values will do, if...
CHANCE = 1e-6  # ...the other component would bunch so many there less often than this.
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
POINTS = 40  # Quantiles that stand for the data when the starts are chosen.


class NormalMixture(Model):
    """With probability `weight` the first normal, otherwise the second; mean1 < mean2.

    The fit is the highest local maximum that is not spurious. One is spurious if a component's
    effective count, n × its weight, is under 4, or is under 20 while its variance is less than
    1/20 of the other's. Three or more values that the other could not have bunched are a cluster.
    """

    formula = (
        "log(weight * exp(-(x - mean1)^2 / (2*variance1)) / sqrt(variance1)"
        " + (1 - weight) * exp(-(x - mean2)^2 / (2*variance2)) / sqrt(variance2)) - log(2*pi)/2"
    )
    log_survival = (
        "log(weight * normal_cdf((mean1 - x) / sqrt(variance1))"
        " + (1 - weight) * normal_cdf((mean2 - x) / sqrt(variance2)))"
    )
    mean_formula = "weight*mean1 + (1 - weight)*mean2"
    ranges = {
        "weight": Range(0, 1),
        "mean1": REAL,
        "variance1": POSITIVE,
        "mean2": REAL,
        "variance2": POSITIVE,
    }
    symbols = {
        "weight": "p",
        "mean1": r"\mu_1",
        "variance1": r"\nu_1",
        "mean2": r"\mu_2",
        "variance2": r"\nu_2",
    }
    several_maxima = True
    spurious = (
        f"No local maximum has mean1 < mean2 and two real components. One is spurious if its "
        f"effective count is under {MIN_COUNT}, or under {MIN_NARROW_COUNT} with less than "
        f"{MIN_RATIO:g} of the other's variance, unless it stands well apart. "
        "The data may be too few, or from one population."
    )

    def read_values(self, values: Any, named: Values, arrays: bool = False) -> Values:
        result = super().read_values(values, named, arrays)
        every = self.known | result
        if not arrays and every.get("mean1", -np.inf) > every.get("mean2", np.inf):
            raise ModelError("The first component has the smaller mean: swap the two.")
        return result

    def draw(self, rng: np.random.Generator, shape: tuple[int, int], values: Values) -> Array:
        first = rng.spawn(1)[0].random(shape) < values["weight"]
        mean = np.where(first, values["mean1"], values["mean2"])
        spread = np.where(first, np.sqrt(values["variance1"]), np.sqrt(values["variance2"]))
        return mean + spread * rng.standard_normal(shape)

    def starts(self, batch: Batch, fixed: Values) -> Values:
        """Split the sorted data at five places and at the widest gap, and try one bell in
        another."""
        points, floor = batch.quantiles((np.arange(POINTS) + 0.5) / POINTS), batch.variance / 100
        rows: list[list[Any]] = []
        for share in SHARES:
            left, right = points[: int(POINTS * share)], points[int(POINTS * share) :]
            rows.append(
                [share, left.mean(0), left.var(0) + floor, right.mean(0), right.var(0) + floor]
            )
        inner = points[POINTS // 4 : -POINTS // 4]
        narrow, wide = [inner.mean(0), inner.var(0) + floor], [batch.mean, 2 * batch.variance]
        rows += [[0.5, *narrow, *wide], *([[0.5, *wide, *narrow]] if fixed else [])]
        rows += [_split_at(batch, cut) for cut in _cuts(batch)]
        return dict(zip(self.ranges, np.array([*map(stacked, rows)]).swapaxes(0, 1), strict=True))

    def relabel(self, theta: Array) -> Array:
        weight, mean1, variance1, mean2, variance2 = theta
        return np.where(mean1 > mean2, [1 - weight, mean2, variance2, mean1, variance1], theta)

    def admissible(self, values: Values, size: Array) -> Any:
        good = values["mean1"] <= values["mean2"]
        for own, other, share in [("1", "2", values["weight"]), ("2", "1", 1 - values["weight"])]:
            if f"variance{own}" in self.known:  # A known variance cannot shrink onto a few points.
                continue
            count, ratio = size * share, values[f"variance{own}"] / values[f"variance{other}"]
            apart = np.abs(values["mean2"] - values["mean1"]) / np.sqrt(values[f"variance{other}"])
            reach = 3 * np.sqrt(ratio)  # The other would put `expected` values where this one lies.
            expected = (size - count) * (
                scipy.special.ndtr(reach - apart) - scipy.special.ndtr(-reach - apart)
            )
            log_chance = (
                np.log(size) + (count - 1) * np.log(expected) - scipy.special.gammaln(count)
            )
            plain = (count > FEWEST_APART) & (expected < count) & (log_chance < np.log(CHANCE))
            good = good & (
                plain | (count >= np.where(ratio < MIN_RATIO, MIN_NARROW_COUNT, MIN_COUNT))
            )
        return good


def _cuts(batch: Batch) -> list[Array]:
    """Places that may cut off a cluster too small for the fixed splits to find, or NaN."""
    if batch.size[0] * SHARES[0] <= MIN_COUNT:
        return []
    levels = np.geomspace(FEWEST_APART / batch.size[0], SHARES[0], 12)
    cuts = []
    for points in (batch.quantiles(levels), batch.quantiles(1 - levels)):
        widest, each = np.abs(np.diff(points, axis=0)).argmax(axis=0), np.arange(batch.count)
        cuts.append((points[widest, each] + points[widest + 1, each]) / 2)
    return cuts


def _split_at(batch: Batch, cut: Array) -> list[Array]:
    below = batch.x <= cut[:, None]
    left, right = (Batch(batch.x, batch.frequencies * side) for side in (below, ~below))
    floor = batch.variance / 1000
    return [
        left.size / batch.size,
        left.mean,
        left.variance + floor,
        right.mean,
        right.variance + floor,
    ]
