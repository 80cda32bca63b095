"""A curve with normal errors, whose variance is always put at its best: the mean squared residual.

The search then has one parameter fewer, and it judges each trial curve by its residuals alone.
"""

import numpy as np

from ...models.families.continuous import Normal
from ...models.model import Model
from ...models.ranges import POSITIVE
from ...numerics.arrays import Array
from ...numerics.maximiser.surface import Summit
from .objective import Objective


def free_variance(model: Model) -> int | None:
    """The place in θ of a normal curve's variance, if it is a parameter that does nothing else."""
    mapping = model.map
    if model.family.formula != Normal.formula or mapping.design or not mapping.has_covariates:
        return None
    alone = mapping.formulas.keys() == {"mean"} and "variance" not in mapping.names_in("mean")
    if not (alone and mapping.variables.get("variance") == POSITIVE and len(model.parameters) > 1):
        return None
    return model.parameters.index("variance")


class Squares(Objective):
    """The heights of `whole` at the best variance. Its parameter `place` must be `held`."""

    def __init__(self, whole: Objective, place: int) -> None:
        super().__init__(whole.space, whole.size)
        self.base, self.place, self.held = whole, place, {place: np.ones(self.count)}
        self.precision, self.kinked, self.thin = whole.precision, whole.kinked, whole.thin
        self.rounded = whole.rounded
        self.hidden = int(self.count == 1)  # A single fit can afford to count the variance.

    def total(
        self, theta: Array, rows: Array, derivatives: bool, basis: Array | None = None
    ) -> Array:
        result, size = self.base.total(theta, rows, derivatives, basis), self.size[rows]
        variance = -2 * result[0] / size  # With a variance of 1, each term is −residual² / 2.
        result /= variance
        result[0] = -size / 2 * (np.log(variance) + 1)
        return result

    def possible(self, theta: Array, rows: Array) -> Array:
        return self.base.possible(theta, rows)

    def lengths(self, rows: Array) -> Array:
        return self.base.lengths(rows)

    def length(self, j: int, rows: Array) -> Array:
        return self.base.length(j, rows)

    def corners(self, j: int, rows: Array) -> Array | None:
        return self.base.corners(j, rows)

    def scatter(self, theta: Array, rows: Array) -> Array | None:
        return self.base.scatter(theta, rows)

    def take(self, rows: Array) -> "Squares":
        return Squares(self.base.take(rows), self.place)

    def candidates(self) -> list[Array]:
        return self.base.candidates()

    def completed(self, ends: Summit) -> Summit:
        """The ends of climbs, each with its variance."""
        ends.theta[self.place] = np.exp(-2 * ends.value / self.size - 1)
        return ends
