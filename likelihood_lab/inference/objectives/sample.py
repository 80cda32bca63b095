"""The log likelihood of samples from one model."""

from functools import cached_property
from typing import Any

import numpy as np

from ... import symbolic
from ...errors import DataError, NoMaximumError, NotRegularError
from ...models.batch import Batch
from ...models.design import ROUNDING
from ...models.information import expected_information, inspect
from ...models.maps import DESIGN
from ...models.model import Model
from ...numerics.arrays import Array, any_of, stacked
from ...numerics.maximiser.surface import Limits, Status, Summit
from . import linear, moving_ends, redrawn, starts
from .cliffs import Cliffs, position_of
from .coefficients import broken_along, unit_of
from .objective import Fixed, Objective
from .plain_reasons import plain_reason
from .squares import free_variance
from .terms import Term, split

LONG = 2000  # Observations. The peaks of a longer sample are first found on a summary of it...
VERY_LONG = 20_000  # ...and a family that has one peak starts from a slice of one so long.
THIN = 15  # With fewer observations a parameter, a limiting model often beats a firm peak.
FAR_BELOW = 10  # No test accepts a height so far below the top.
CERTAIN = 1e-4  # A log likelihood so near 0 is that of probability 1.


class Sample(Objective):
    """The sum of a model's exact, censored and truncated terms, which `terms.split` makes."""

    def __init__(self, model: Model, batch: Batch) -> None:
        super().__init__(model, batch.size)
        self.model, self.batch, self.family = model, batch, model.family
        self.vouched_for = (
            self.family.vouched_for
            and self.family.has_formula
            and (model.design is not None or not model.map.formulas)
        )
        self._copied: Sample | None = None  # The one sample that all of these are copies of.
        self.may_change = not self.family.has_formula
        self.spurious = bool(self.family.spurious)
        self._plain = batch.bounds is None and not model.map.truncated
        self.costly = not (self._plain or self.family.vouched_for)  # Its tails are integrated.

    @cached_property
    def _terms(self) -> list[Term]:
        return split(self.model, self.batch, lambda: self.near)

    @cached_property
    def near(self) -> Array | None:
        """The quartiles of some of the data, which is where the mass should be."""
        x = self.batch.x[:50].ravel()
        x = np.sort(x[:: max(1, len(x) // 1000)])
        return None if self.batch.x.ndim > 2 else x[[len(x) // 4, len(x) // 2, 3 * len(x) // 4]]

    @cached_property
    def precision(self) -> float:  # type: ignore[override]
        return max(term.density.precision for term in (self._copied or self)._terms)

    @cached_property
    def kinked(self) -> tuple[int, ...]:  # type: ignore[override]
        if self.batch.censored is not None and not self.model.rows and self.batch.censored.all():
            return ()  # The probability of a range has no corner where the density has.
        return tuple(map(self.model.parameters.index, self.model.kinks))

    @property
    def joined(self) -> bool:  # type: ignore[override]
        formula = self.model.composition.expression
        return formula is not None and symbolic.in_pieces(formula)

    @property
    def rounded(self) -> bool:  # type: ignore[override]
        return not (self.family.kinked or self.costly)  # The corners are in a regression's formula.

    @cached_property
    def thin(self) -> bool:  # type: ignore[override]
        slow = self.count > 1 or self.costly or self.kinked
        return not slow and self.size[0] < THIN * self.k

    @property
    def censored(self) -> int:  # type: ignore[override]
        batch = self.batch
        return 0 if batch.censored is None else round(batch.frequencies[0] @ batch.censored[0])

    @property
    def observations(self) -> int:  # type: ignore[override]
        trials = self.family.trials_in(self.batch.x[:1])
        return round(self.size[0] if trials is None else self.batch.frequencies[0] @ trials[0])

    @property
    def samples(self) -> list["Sample"]:
        return [self]

    def total(
        self, theta: Array, rows: Array, derivatives: bool, basis: Array | None = None
    ) -> Array:
        if self._copied:
            return self._copied.total(theta, np.zeros(len(rows), int), derivatives, basis)
        if self._plain:
            return self._terms[0].total(theta, rows, derivatives, basis)
        return sum(term.sign * term.total(theta, rows, derivatives, basis) for term in self._terms)  # type: ignore[return-value]

    @cached_property
    def constant(self) -> Array:
        return np.sum([term.constant for term in self._terms], axis=0)

    @cached_property
    def _extremes(self) -> tuple[Array, Array]:
        return moving_ends.extremes(self.model, self.batch)

    @cached_property
    def limits(self) -> Limits:  # type: ignore[override]
        if self.model.regular:
            return self.model.limits
        return moving_ends.covering(self.model, self.batch, self._extremes)

    def possible(self, theta: Array, rows: Array) -> Any:
        composition = self.model.composition
        if self.model.regular and not composition.constraints:
            return True
        extremes = (
            (np.inf, -np.inf)
            if self.model.regular
            else (e[rows] if self.count > 1 else e for e in self._extremes)
        )
        return composition.allows(list(theta[:, :, None]), self.batch.covariates, *extremes)

    def basis(self, pinned: Any = None) -> Array | None:
        if self.model.design is None:
            return None
        return self.model.map.basis(np.ones(self.k, bool) if pinned is None else ~pinned)

    def lengths(self, rows: Array) -> Array:
        if self.batch.x.ndim > 2 or (self.model.regular and not self.kinked and self.k > 1):
            return np.ones(len(rows))
        spread = (self.batch.largest - self.batch.smallest)[rows]
        return np.where(spread > 0, spread, 1)

    def length(self, j: int, rows: Array) -> Array:
        if (column := broken_along(self.model, j)) is not None:
            return np.full(len(rows), np.ptp(self.batch.covariates[column]) or 1.0)
        found = self.model.all_dimensions if self.model.rows else {}
        if not found:
            return self.lengths(rows)
        return np.broadcast_to(unit_of(found, j, self.batch, self.lengths(rows)), len(rows))

    @cached_property
    def _ordered(self) -> Array:
        return np.sort(self.batch.x).T

    def corners(self, j: int, rows: Array) -> Array | None:
        if self.batch.covariates:
            column = broken_along(self.model, j)
            places = None if column is None else np.unique(self.batch.covariates[column])
            return None if places is None else places[:, None].repeat(len(rows), axis=1)
        return self._ordered[:, rows] if self.kinked and self.batch.x.ndim == 2 else None

    @cached_property
    def cliffs(self) -> Cliffs | None:
        j = None if self.vouched_for or self.whole is not None else position_of(self.model)
        return None if j is None else Cliffs(self, self.model, self.batch, j)

    def far_plateau(self, rows: Array, top: Array) -> Summit | None:
        if self.cliffs is None:
            return None
        if not (self.costly and self.batch.bounds is not None):
            floor = self.values(top, rows)[0] - FAR_BELOW if len(rows) == 1 else -np.inf
            return found[0] if (found := self.cliffs.best(rows, floor)) else None
        # Tails are slow to integrate out there, so the rough values first show where to bother.
        rough, ends = (
            Sample(self.model, Batch(self.batch.x, self.batch.weights)),
            Summit.unstarted(top[:, None].repeat(2, axis=1)),
        )
        if (hint := rough.far_plateau(rows, top)) is None:
            return None
        todo = np.flatnonzero(hint.value.max(axis=0) > rough.values(top, rows) - FAR_BELOW)
        if len(todo) and (found := self.cliffs.best(rows[todo])):
            ends[todo] = found[0]
        return ends

    def towards_plateau(self, rows: Array, which: int) -> Array:
        assert self.cliffs is not None
        return self.cliffs.approach(rows, which)

    def scatter(self, theta: Array, rows: Array) -> Array:
        return self.outer_product(theta, rows, None)

    def take(self, rows: Array) -> "Sample":
        taken = Sample(self.model, self.batch.take(rows))
        taken._copied = self._copied or (self if self.count == 1 else None)
        return taken

    # Finding the maximum

    def check(self, constants_matter: bool = False) -> None:
        self.family.require_normalised(constants_matter or not self._plain)
        design = self.model.map.design
        if design is not None and design.redundant:
            raise NoMaximumError(
                f"The coefficients are not identified: {design.redundant} is constant, or (all "
                "but) a linear combination of the covariates before it. The covariates are "
                "collinear, so leave it out."
            )

    def solved(self, fixed: Fixed) -> Array | None:
        if self.model.design is not None:
            return linear.solved(self.model, self.batch) if self._plain and not fixed else None
        theta = (
            starts.from_family(self.model, self.family.closed_form, self.batch, fixed)
            if self._plain
            else None
        )
        if theta is None:
            return None
        inside = self.limits.contain(theta[:, 0])
        if self.model.map.formulas and not inside.all():
            return None  # The new parameters' ranges may cut the family's maximum off.
        return np.where(inside, theta[:, 0], np.nan)

    def starts(self, fixed: Fixed, guess: Array | None = None) -> Array | None:
        if self.model.map.design is not None:
            return linear.starts(self.model, self.batch, fixed, guess if self._plain else None)
        for hook in (self.family.starts, self.family.closed_form):  # Rough, if there is censoring.
            if (
                theta := starts.from_family(self.model, hook, self.batch, fixed, rough=True)
            ) is not None:
                return theta
        return None

    @property
    def starts_suffice(self) -> bool:  # type: ignore[override]
        return self.model.map.design is not None or (self._plain and not self.model.map.formulas)

    @property
    def profiles_exactly(self) -> bool:  # type: ignore[override]
        return self.family.profiles_exactly and self.model.map.held({}) is not None

    def candidates(self) -> list[Array]:
        return starts.candidates(self.model, self.batch, self.limits)

    def simpler(self, fixed: Fixed) -> tuple[Objective, bool] | None:
        batch, model = self.batch, self.model
        if self._copied:
            found = self._copied.simpler(fixed)
            return found and (found[0].take(np.zeros(self.count, int)), found[1])
        if self.count == 1 and batch.n > LONG and model.map.design is None and self._visits_each:
            if not self.one_peak(fixed):
                return self._summary, True
            if batch.n > VERY_LONG:
                return Sample(model, batch.take([0], slice(None, None, 16))), False
        if batch.bounds is not None and self.costly and self.count == 1 and not fixed:
            return Sample(model, starts.imputed(model, batch)), False
        return None

    @property
    def variance(self) -> int | None:  # type: ignore[override]
        return free_variance(self.model) if self._plain else None

    @cached_property
    def _summary(self) -> "Sample":
        return Sample(self.model, self.batch.summary())

    @property
    def _visits_each(self) -> bool:
        return not self._plain or (
            self.model.density.per_observation and not (self.model.discrete and not self.model.rows)
        )

    def one_peak(self, fixed: Any) -> bool:
        mapping = self.model.map
        if (
            mapping.design is not None
            or (mapping.columns and not mapping.formulas)
            or mapping.truncated
            and not mapping.formulas
        ):
            return not linear.may_have_rivals(self.model) and self.family.columns == ("x",)
        held = mapping.held(dict.fromkeys((self.model.parameters[j] for j in fixed), 0.5))
        return held is not None and self.family.one_peak(frozenset(held))

    def review(self, ends: Summit, rows: Array, fixed: Fixed) -> None:
        design = self.model.map.design
        if design and design.link != "identity" and self.model.discrete:
            # Data that are certain need an infinite η, so a peak there has come from underflow.
            certain = ends.peaked & (np.abs(ends.value) < CERTAIN)
            if any_of(certain):
                ends.status[certain & (np.abs(self.constant[rows]) < CERTAIN)] = Status.PLATEAU
        if not self.spurious:
            return
        if not (fixed or self.model.known or self.model.map.formulas or self.model.rows):
            ends.theta = self.family.relabel(ends.theta)
        values = self.model.composition.at(list(ends.theta[:, :, None]), self.batch.covariates).own
        real = (
            np.atleast_2d(self.family.admissible(values, self.size[rows, None])).mean(axis=-1) > 0.5
        )
        ends.status[(~real | ~ends.peaked) & (ends.value > -np.inf)] = Status.REJECTED

    def follow(self, old: Array, new: Array, pinned: Array) -> Array:
        model, design = self.model, self.model.map.design
        if design is not None:  # Move the other coefficients so that η changes as little as it can.
            p, moved = len(design.names), new.copy()
            free = np.flatnonzero(~pinned[:p])
            if 0 < len(free) < p:
                lengths = np.linalg.norm(design.root[:, free], axis=0)
                change = design.root @ (new - old)[:p]
                moved[free] -= (
                    np.linalg.pinv(design.root[:, free] / lengths, ROUNDING)
                    @ change
                    / lengths[:, None]
                )
            return moved
        if model.map.formulas or not self.family.constraints:
            return new
        fixed = frozenset([*model.known, *np.array(model.parameters)[pinned]])
        values = self.family.follow(
            model.known | model.named(old), model.known | model.named(new), fixed
        )
        return stacked(values[name] for name in model.parameters)

    def why_no_maximum(self, ends: Summit | None) -> str:
        reason = plain_reason(self.model, self.batch, ends)
        return reason or (self.cliffs.reason(ends) if self.cliffs and ends is not None else "")

    # What needs the model

    def at_the_data(self, theta: Array, rows: Array) -> Array:
        if self.model.regular or self.model.discrete:
            return np.zeros(theta.shape, bool)
        return self.limits.at(rows).touched(theta) & ~self.model.limits.touched(theta)

    def inspect(self, theta: Array, rows: Array) -> Array:
        if self.family.vouched_for and not self.family.sets_ends & {*self.model.map.moving}:
            return np.zeros(theta.shape, bool)
        marks = self.at_the_data(theta, rows)
        todo = np.isfinite(theta).all(axis=0) & ~(marks.any(axis=0) & self.family.vouched_for)
        if todo.any():
            marks[:, todo] |= inspect(
                self.model.composition, theta[:, todo], self.batch.covariates, self.near
            )
        return marks

    def only_moves_an_end(self, theta: Array, row: Array) -> bool:
        if self.k > 1 or self.model.discrete or self.model.rows or not self._plain:
            return False
        return moving_ends.only_cuts_off(self.model, theta[0, 0], *self.limits.at(row).ends.ravel())

    def _require_uncensored(self, what: str) -> None:
        if self.batch.bounds is not None:
            raise NotRegularError(
                f"{what} depends on how observations come to be censored, and the data do not say. "
                "Use observed information, the likelihood method or the ordinary bootstrap."
            )

    def require_individuals(self, what: str) -> None:
        if self.size.min() < 2:
            raise DataError(
                f"{what} needs several observations, and there is only one. If it is a count of "
                "trials, give the trials one by one, or as a table with counts=."
            )

    def expected(self, theta: Array, rows: Array, basis: Array | None) -> Array:
        self._require_uncensored("Expected information")
        return expected_information(self.model.composition, theta, self.batch, rows, basis)

    def terms(self, theta: Array, rows: Array) -> Array:
        def each(at: Any) -> Array:
            result = np.zeros((len(rows), self.batch.n))
            for term in self._terms:
                term.add_each(result, np.asarray(at)[..., 0], rows, scores=False)
            return result

        return self.model.at_limits(each, theta[:, :, None])

    def scores(self, theta: Array, rows: Array, basis: Array | None) -> tuple[Array, Array]:
        result = np.zeros((self.k, len(rows), self.batch.n))
        for term in self._terms:
            term.add_each(result, theta, rows, scores=True)
        if basis is not None:  # The intercept's score is that of η, by which the others scale.
            matrix = self.batch.covariates[DESIGN]
            p = matrix.shape[1]
            result[:p] = (matrix @ basis[:p, :p]).T[:, None] * result[0]
        return result, self.batch.frequencies[rows]

    def resampled(self, rng: np.random.Generator, count: int) -> "Sample":
        self.require_individuals("Resampling")
        return Sample(self.model, redrawn.resampled(self.batch.take([0]), rng, count))

    def simulated(self, rng: np.random.Generator, count: int, theta: Array) -> "Sample":
        self._require_uncensored("Simulating from the fitted model")
        return Sample(*redrawn.simulated(self.model, self.batch.take([0]), rng, count, theta))

    def refitted_to(self, other: Objective) -> "Sample | None":
        if len(other.samples) != 1:
            return None
        model, batch = self.model, other.samples[0].batch
        if model.rows and model.rows != batch.n:
            model = model.with_rows(
                np.arange(model.rows).repeat(self.batch.frequencies[0].astype(int))
            )
        return Sample(model, Batch(batch.x, batch.weights, batch.bounds, model.map.covariates))
