"""What inference needs of a batch of log likelihoods."""

from functools import cached_property
from typing import Any

import numpy as np

from ...errors import ModelError
from ...models.parameters import EDGE_GAPS, Derives, ParameterSpace
from ...numerics.arrays import Array
from ...numerics.maximiser.surface import Limits, Summit, Surface

Fixed = dict[int, Array]  # Parameters held at a value for each sample, by their index.


class Objective(Surface, Derives):
    """The log likelihood of sample `rows[i]` at `theta[:, i]`, less terms with no parameter.

    What is not overridden here is what holds for a likelihood with no model behind it.
    """

    censored = 0  # How many observations of the first sample are.
    observations: int | None = None  # How many it has.
    may_change = True  # Whether it calls a function that may read variables from outside.
    joined = False  # Whether its formula is made of pieces, so that its curvature may jump.
    vouched_for = False  # Whether its formula is known to be smooth and to keep its digits.

    def __init__(self, space: ParameterSpace, size: Array) -> None:
        if not space.parameters:
            raise ModelError(
                f"Every parameter of {space!r} is known, so there is none to estimate."
            )
        self.space, self.size, self.k = space, size, len(space.parameters)
        self.count, self.rows = len(size), np.arange(len(size))
        whole = [j for j, name in enumerate(space.parameters) if space.ranges[name].whole]
        if len(whole) > 1:
            names = " and ".join(space.parameters[j] for j in whole)
            raise ModelError(
                f"Only one whole number can be estimated, not {names}. Make the others known."
            )
        self.whole = whole[0] if whole else None

    @cached_property
    def limits(self) -> Limits:  # type: ignore[override]
        return self.space.limits

    def total(
        self, theta: Array, rows: Array, derivatives: bool, basis: Array | None = None
    ) -> Array:
        """The sum of the terms, with or without its derivatives. It is NaN where they are."""
        raise NotImplementedError

    def possible(self, theta: Array, rows: Array) -> Any:
        """Whether the constraints hold, and the declared support covers the data."""
        return True

    @cached_property
    def constant(self) -> Array:
        """What to add to `values` to get the whole log likelihood."""
        return np.zeros(self.count)

    def values(self, theta: Array, rows: Array) -> Array:
        value = self.space.at_limits(lambda at: self.total(np.asarray(at), rows, False)[0], theta)
        value, possible = np.fmax(value, -np.inf), self.possible(theta, rows)
        return value if possible is True else np.where(possible, value, -np.inf)

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        """The value, gradient and Hessian, stacked for `unpack`, along `basis` if there is one."""
        result = self.total(theta, rows, True, basis)
        if self.limits.any_closed and np.isnan(result).any():
            inside = self.total(np.array(self.space.inset(theta, EDGE_GAPS[1])), rows, True, basis)
            result = np.where(np.isnan(result), inside, result)
            result[0] = self.values(theta, rows)
        elif (possible := self.possible(theta, rows)) is not True:
            result[0] = np.where(possible, result[0], -np.inf)
        return result

    def on_boundary(self, theta: Array, rows: Array) -> Array:
        """Which parameters are at a limit, or take part in a constraint that is tight."""
        if not self.limits.any_closed:
            return np.zeros(theta.shape, bool)
        marks = self.limits.at(rows).touched(theta)
        for mark, sign in zip(marks, self.space.pressing(theta), strict=True):
            mark |= sign != 0
        return marks

    def take(self, rows: Array) -> "Objective":
        """Some of the samples, which may repeat."""
        raise NotImplementedError

    # Finding the maximum

    def check(self, constants_matter: bool = False) -> None:
        """Refuse what cannot be fitted, whatever the search would find."""

    def solved(self, fixed: Fixed) -> Array | None:
        """The (k, B) maxima if they have a formula, with NaN where there is none."""
        return None

    def starts(self, fixed: Fixed, guess: Array | None = None) -> Array | None:
        """(k, S, B) points to climb from, if the family knows any."""
        return None

    starts_suffice = False  # Whether a sample that those starts fail on has no maximum.
    profiles_exactly = False  # Whether `solved` is the only way to hold some parameters.

    def candidates(self) -> list[Array]:
        """For each parameter, (C, B) values for a search to try, the likeliest first."""
        raise NotImplementedError

    def simpler(self, fixed: Fixed) -> "tuple[Objective, bool] | None":
        """A likelihood with nearly the same peaks that costs far less, and whether it has them
        all."""
        return None

    variance: int | None = None  # The place of one whose best value is the mean squared residual.

    def one_peak(self, fixed: Any) -> bool:
        """Whether there is known to be only one maximum with the parameters `fixed` held."""
        return False

    def review(self, ends: Summit, rows: Array, fixed: Fixed) -> None:
        """Mark the ends of climbs that are to be passed over."""

    def follow(self, old: Array, new: Array, pinned: Array) -> Array:
        """Where to start the others when the parameters in the (k,) mask move from old to new."""
        return new

    def towards_plateau(self, rows: Array, which: int) -> Array:
        """(k, D, B) points that lead up to one `far_plateau`, for samples that have it."""
        raise NotImplementedError

    def why_no_maximum(self, ends: Summit | None) -> str:
        """The reason for the first sample, if its data or its family make that plain."""
        return ""

    # What needs a model

    def inspect(self, theta: Array, rows: Array) -> Array:
        """Check the density at theta, and mark the parameters that are not regular there."""
        return np.zeros(theta.shape, bool)

    def at_the_data(self, theta: Array, rows: Array) -> Array:
        """Mark the parameters that put an end of the support on an observation."""
        return np.zeros(theta.shape, bool)

    def only_moves_an_end(self, theta: Array, row: Array) -> bool:
        """Whether the one parameter just cuts the same density off at different places."""
        return False

    def _needs_model(self, what: str) -> ModelError:
        return ModelError(
            f"{what} needs a model of the single observations, and a likelihood given as a "
            "function has none. Use observed information, with the likelihood or the Wald method."
        )

    def expected(self, theta: Array, rows: Array, basis: Array | None) -> Array:
        """Expected information, as (k, k, B)."""
        raise self._needs_model("Expected information")

    def terms(self, theta: Array, rows: Array) -> Array:
        """Each observation's (B, n) log likelihood."""
        raise self._needs_model("This")

    def scores(self, theta: Array, rows: Array, basis: Array | None) -> tuple[Array, Array]:
        """Each observation's (k, B, n) score, and the (B, n) weights."""
        raise self._needs_model("A sandwich or an outer product of scores")

    def outer_product(self, theta: Array, rows: Array, basis: Array | None) -> Array:
        """Σ score · scoreᵀ, as (k, k, B)."""
        scores, weights = self.scores(theta, rows, basis)
        return np.einsum("ibn,jbn->ijb", scores * weights, scores, optimize=len(theta) > 4)

    def resampled(self, rng: np.random.Generator, count: int) -> "Objective":
        """Samples drawn with replacement from the first."""
        raise self._needs_model("The bootstrap")

    def simulated(self, rng: np.random.Generator, count: int, theta: Array) -> "Objective":
        """Samples that could have been observed in place of the first, at the (k,) theta."""
        raise self._needs_model("Simulation")

    @property
    def samples(self) -> list[Any]:
        """The samples of single models that it is made of."""
        return []

    def refitted_to(self, other: "Objective") -> "Objective | None":
        """The same models on the data of `other`, if those divide up alike."""
        return None
