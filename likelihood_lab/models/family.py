"""A family: one observation's density, support and tails, in the family's own parameters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import symbolic
from ..numerics.arrays import Array, log_difference, stacked
from ..numerics.program import Program
from . import calculus
from .batch import Batch
from .data import as_column
from .densities.formula import FormulaDensity
from .densities.ready import ReadyMade, ready_made
from .parameters import ParameterSpace, Values


@lru_cache(maxsize=200)
def _read(formula: str, names: tuple[str, ...]) -> symbolic.Expr:
    return symbolic.open_logs(symbolic.parse(formula, names), symbolic.evident_sign)


class Family(ParameterSpace):
    """A family states its `formula`, `ranges` and `support`, and all else is derived from them.

    It may add what cannot be derived. Each method takes `values` for all of its parameters, known
    or not, as numbers or as arrays that broadcast.
    """

    formula: str = ""  # The log density of one observation, x.
    columns: tuple[str, ...] = ("x",)
    log_survival = ""  # log P(X > x), where it has a formula.
    log_cdf = ""  # log P(X ≤ x), if that formula does not keep its digits in the lower tail.
    mean_formula = ""
    regressed: dict[str, str] = {}  # The parameter that a regression sets, in terms of "{}".
    links: tuple[str, ...] = ()  # What may turn a linear predictor into "{}". The first is usual.
    several_maxima = False
    bent_links: tuple[str, ...] = ()  # Those with which a regression may have several maxima.
    profiles_exactly = False  # Whether `closed_form` works with any parameters fixed.
    draws_smoothly = True  # Whether `draw` turns a small change of parameter into a small change.
    vouched_for = True  # Whether the density is known to be one, with no hidden edge or kink.
    thresholds: Sequence[float] = ()  # Values of x at which the density may jump.
    centres: Sequence[float] = ()  # Values of x at which it may have a narrow peak.
    no_maximum = ""  # Why `closed_form` or `starts` gives NaN for some samples.
    spurious = ""  # Why `admissible` passes over some maxima.

    # What a family may add

    def draw(
        self, rng: np.random.Generator, shape: tuple[int, int], values: Values
    ) -> Array | None:
        """Random observations. Without it, the distribution function is inverted."""
        return None

    def closed_form(self, batch: Batch, fixed: Values) -> Values | None:
        """The MLE of the parameters that are not `fixed`, if it has a formula."""
        return None

    def starts(self, batch: Batch, fixed: Values) -> Values | None:
        """Where to climb from: B values for each parameter, or S rows of B with NaN for none."""
        return None

    def tails(self, x: Array, values: Values) -> tuple[Array, Array] | None:
        """log P(X ≤ x) and log P(X > x) inside the support. NaN leaves one to be integrated."""
        if not self.log_survival:
            return None
        above = self._value_of(self.log_survival, values, x)
        if self.log_cdf:
            return self._value_of(self.log_cdf, values, x), above
        return log_difference(0, above), above

    def mean_of(self, values: Values) -> Array | None:
        """E X, if it has a formula. For rows, the entries run along a last axis."""
        return self._value_of(self.mean_formula, values) if self.mean_formula else None

    def information_of(self, names: tuple[str, ...]) -> symbolic.Matrix | None:
        """I₁ for some of the parameters, as a formula."""
        return (
            None
            if self.written is None
            else calculus.information_formula(self, self.written, self.columns, names)
        )

    def information_at(self, names: tuple[str, ...], values: Values) -> Array | None:
        """The same as numbers, with the matrix along the first two axes."""
        if names not in self._informations:
            self._informations[names] = self.information_program(names)
        if (program := self._informations[names]) is None:
            return None
        each = program(*(np.float64(values[name]) for name in self.ranges))
        numbers = stacked(each, np.broadcast_shapes(*map(np.shape, values.values())))
        return numbers.reshape(len(names), len(names), *numbers.shape[1:])

    def one_peak(self, fixed: frozenset[str]) -> bool:
        """Whether the likelihood has only one maximum when these parameters are held."""
        return not self.several_maxima

    def follow(self, old: Values, new: Values, fixed: frozenset[str]) -> Values:
        """Where the other parameters should start when the `fixed` ones move from old to new."""
        return new

    def relabel(self, theta: Array) -> Array:
        """Choose among parameter values that name the same distribution."""
        return theta

    def admissible(self, values: Values, size: Array) -> Any:
        """False at local maxima that are to be passed over as spurious."""
        return True

    def read_observations(self, data: Any) -> Array:
        """The data as an array with one row for each observation."""
        return as_column(data)

    def trials_in(self, x: Array) -> Array | None:
        """How many observations each of the (B, n) entries stands for, if not one."""
        return None

    def redraw(self, rng: np.random.Generator, trials: Array, reps: int, values: Values) -> Array:
        """`reps` samples whose entries stand for these numbers of observations."""
        raise NotImplementedError

    def covariance_of(self, values: Values) -> Array:
        """The covariance matrix, along two last axes, where an observation is a row of
        measurements."""
        raise NotImplementedError

    # What is derived

    def read(self, formula: str) -> symbolic.Expr:
        return _read(formula, (*self.columns, *self.ranges))

    @property
    def has_formula(self) -> bool:
        return bool(self.formula) or self.written is not None

    @property
    def source(self) -> tuple[str, ...]:
        """What tells this family from a subclass, or from itself with an edited formula."""
        return type(self).__name__, type(self).__module__, self.formula, *self.ranges

    @cached_property
    def ready(self) -> ReadyMade:
        """What was derived beforehand. Most families have nothing."""
        return ready_made(self.source)

    def program(self, formula: str) -> Program:
        """One of the family's formulas, as a function of x and of all the parameters."""
        return symbolic.compiled((self.read(formula),), ("x", *self.ranges))

    def information_program(self, names: tuple[str, ...]) -> Program | None:
        """The entries of `information_of`, as a function of all the parameters."""
        formula = self.information_of(names)
        return None if formula is None else symbolic.compiled(tuple(formula), tuple(self.ranges))

    def _value_of(self, formula: str, values: Values, x: Any = np.nan) -> Array:
        program = self.ready.formulas.get(formula) or self.program(formula)
        return program(np.float64(x), *(np.float64(values[name]) for name in self.ranges))[0]

    @cached_property
    def written(self) -> symbolic.Expr | None:
        """The log density in SymPy, or None for a family given as a function."""
        return self.read(self.formula)

    @cached_property
    def space(self) -> ParameterSpace:
        """All of the parameters, known or not."""
        return ParameterSpace(self.ranges, self.constraints)

    @cached_property
    def _informations(self) -> dict[tuple[str, ...], Program | None]:
        return dict(self.ready.informations)

    @cached_property
    def _density(self) -> FormulaDensity:
        if programs := self.ready.densities.get(tuple(self.ranges)):
            return FormulaDensity(programs, self.columns, (), {})
        return FormulaDensity.of(self.written, self.columns, (), tuple(self.ranges), {})

    def evaluate(self, x: Array, theta: list[Any]) -> Array:
        """The log density inside the support, at the parameters in order."""
        return self._density.log(x, theta)

    def log_inside(self, x: Array, theta: list[Any]) -> Array:
        """The same, with its limit where it is 0 × log 0 or 0/0."""
        return self.space.at_limits(lambda at: self.evaluate(x, at), theta)

    @cached_property
    def kinked(self) -> frozenset[str]:
        """The parameters in which the log density has corners."""
        if self.ready.kinked is not None:
            return self.ready.kinked
        return symbolic.kinks_of(self.written, self.columns)

    @property
    def sets_ends(self) -> frozenset[str]:
        """The parameters that are known to move an end of the support."""
        return self.support.names

    def ends(self, values: Values) -> tuple[Any, Any]:
        """The ends of the support."""
        return self.support.ends(values)

    @property
    def mass(self) -> float:
        """What the density integrates to."""
        return 1.0

    def require_normalised(self, constants_matter: bool = True) -> None:
        """Refuse a density that does not integrate to 1. Every built-in family does."""
