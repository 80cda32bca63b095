"""A family joined to a parameter map: the densities, support and constraints in terms of θ.

A formula is substituted into, so its derivatives stay exact. A function is composed numerically.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import symbolic
from ..numerics.arrays import Array, quietly
from .batch import Covariates
from .densities.density import Density, FunctionDensity
from .densities.formula import FormulaDensity
from .densities.linear import LinearDensity
from .distribution import Distribution
from .family import Family
from .maps import ParameterMap
from .parameters import TIGHT, Derives, ParameterSpace
from .probes import may_be_negative, probe_values, with_open_logs
from .ranges import PROBABILITY
from .support import Support

MOST_ROWS = 1000  # Of those with a covariate of 0, so many are tried out.
UPPER = "upper end"  # With x, the two entries of an observation that lies between them.


class Composition(Derives):
    """Where it says "variables", a linear predictor stands for all of its coefficients."""

    def __init__(self, family: Family, mapping: ParameterMap) -> None:
        self.family, self.map = family, mapping

    def at(
        self, theta: Sequence[Any], covariates: Covariates, near: Array | None = None
    ) -> Distribution:
        """The distribution of each row."""
        values = self.map.family_values(self.map.inner(theta, covariates), covariates)
        return Distribution(self.family, values, near)

    @cached_property
    def variables(self) -> ParameterSpace:
        return ParameterSpace(self.map.variables)

    def spread(self, marks: Any) -> Array:
        """From a mark for each variable, one for each entry of θ."""
        marks, design = np.asarray(marks), self.map.design
        return (
            marks if design is None else np.concatenate([marks[[0] * len(design.names)], marks[1:]])
        )

    @cached_property
    def support(self) -> Support:
        return (
            self.family.support.substituted(self.map.swap)
            if self.map.formulas
            else self.family.support
        )

    @property
    def _unchanged(self) -> bool:
        """Whether the log density is the family's own, with numbers for any known parameters."""
        return not (self.map.formulas or self.map.covariates)

    def _substituted(self, written: symbolic.Expr) -> symbolic.Expr:
        if not self.map.formulas.keys() & symbolic.names_in(written):
            return written
        support = self.support if self.family.columns == ("x",) else None
        substituted = _swapped(written, tuple(self.map.swap.items()))
        return with_open_logs(substituted, self.map.ranges, support, self.family.discrete)

    @cached_property
    def expression(self) -> symbolic.Expr | None:
        """The log density in the variables, before any truncation."""
        return None if self.family.written is None else self._substituted(self.family.written)

    def _formula(self, expression: symbolic.Expr, observed: tuple[str, ...]) -> Density:
        columns = tuple(name for name in self.map.columns if name in symbolic.names_in(expression))
        return FormulaDensity.of(
            expression, observed, columns, tuple(self.map.variables), self.map.known
        )

    def _function(self, function: Any) -> Density:
        def composed(x: Array, inner: Sequence[Any], covariates: Covariates) -> Array:
            return function(x, self.map.family_values(inner, covariates))

        whole = [j for j, allowed in enumerate(self.map.variables.values()) if allowed.whole]
        return FunctionDensity(composed, self.variables.limits.ends[..., 0], whole)

    def _in_theta(self, inner: Density) -> Density:
        return inner if self.map.design is None else LinearDensity(inner, self.map)

    @cached_property
    @quietly()
    def singular(self) -> bool:
        """Whether a covariate of 0 leaves the formulas a value but no derivatives, as in doseᵇ, or
        puts a parameter on its limit, as in 1 − exp(−b·dose). Then differences are used."""
        if self.map.design is not None or not (self.map.formulas and self.map.columns):
            return False
        zero = np.any([column == 0 for column in self.map.columns.values()], axis=0)
        rows = {name: column[zero][:MOST_ROWS] for name, column in self.map.columns.items()}
        inner = [value[:, None] for value in probe_values(self.map.variables, 5, reach=1).values()]
        values = self.map.family_values(inner, rows)
        stuck = ~np.isfinite(self.map.slopes_at(inner, rows)).all(axis=(0, 1))
        for name in self.map.formulas.keys() & self.family.ranges.keys():
            allowed = self.family.ranges[name]
            stuck = stuck | np.isin(values[name], (allowed.low, allowed.high))
        return bool(stuck.all(axis=0).any())

    @cached_property
    def inner(self) -> Density:
        """The log density as a function of the variables."""
        family = self.family
        if self._unchanged and (programs := family.ready.densities.get(tuple(self.map.variables))):
            known = {name: self.map.known[name] for name in family.ranges if name in self.map.known}
            return FormulaDensity(programs, family.columns, (), known)
        expression = self.expression
        if expression is not None and not (
            symbolic.orders_in(expression) & self.map.variables.keys() or self.singular
        ):
            if family.discrete:
                binary = family.support.fixed == PROBABILITY
                expression = symbolic.for_counts(
                    symbolic.for_binary(expression) if binary else expression
                )
            return self._formula(expression, family.columns)

        def log_density(x: Array, values: dict[str, Any]) -> Array:
            return family.log_inside(x, [values[name] for name in family.ranges])

        return self._function(log_density)

    @cached_property
    def density(self) -> Density:
        return self._in_theta(self.inner)

    def probability(self, kind: str, near: Array) -> Density:
        """The log probability "above" x, "below" it, or "between" an observation's two entries."""
        family = self.family
        if family.log_survival and not (family.support.names or self.singular):
            observed = ("x", UPPER) if kind == "between" else ("x",)
            above = family.read(family.log_survival)
            below = family.read(family.log_cdf) if family.log_cdf else symbolic.log1mexp(above)
            tail = _tail(kind, self._substituted(below), self._substituted(above))
            return self._in_theta(self._formula(tail, observed))

        def log_probability(x: Array, values: dict[str, Any]) -> Array:
            whole = Distribution(family, {name: values[name] for name in family.ranges}, near)
            if kind == "between":
                return whole.log_between(x[..., 0], x[..., 1])
            return (
                whole.log_between(x, np.inf) if kind == "above" else whole.log_between(-np.inf, x)
            )

        return self._in_theta(self._function(log_probability))

    @cached_property
    def kinked(self) -> Array:
        """Which variables the log likelihood has corners in, as with |x − location|."""
        if self._unchanged:
            names = self.family.kinked
        elif self.expression is not None:
            names = symbolic.kinks_of(self.expression, (*self.family.columns, *self.map.columns))
        else:
            kinked = (self.map.names_in(name) for name in self.family.kinked)
            in_map = (
                symbolic.kinks_of(f, tuple(self.map.columns)) for f in self.map.formulas.values()
            )
            names = frozenset().union(*kinked, *in_map)
        return np.array([name in names for name in self.map.variables], bool)

    @cached_property
    def constraints(self) -> list[symbolic.Expr]:
        """What must not be negative, and is not kept so by the ranges alone."""
        if not self.map.formulas:
            return list(self.family.constraints)
        every = [c.xreplace(self.map.swap) for c in self.family.constraints]
        every += self.map.bounds(self.family.ranges)
        return [c for c in every if may_be_negative(c, self.map.ranges)]

    def allows(
        self, theta: Sequence[Any], covariates: Covariates, smallest: Any, largest: Any
    ) -> Any:
        """Whether the constraints hold in every row, and the support reaches the extremes."""
        scope, allowed = self.map.scope(self.map.inner(theta, covariates), covariates), np.True_
        for constraint in self.constraints:
            allowed = allowed & (symbolic.evaluate(constraint, scope) >= -TIGHT)
        if self.support.names & self.map.variables.keys():
            low, high = self.support.ends(scope)
            allowed = allowed & (low <= smallest) & (largest <= high)
        return np.atleast_2d(allowed).all(axis=-1)


@lru_cache(maxsize=200)
def _swapped(
    written: symbolic.Expr, swap: tuple[tuple[symbolic.Symbol, symbolic.Expr], ...]
) -> symbolic.Expr:
    """Regressions on new data have the same formulas, and need not substitute them again."""
    return written.xreplace(dict(swap))


@lru_cache(maxsize=200)
def _tail(kind: str, below: symbolic.Expr, above: symbolic.Expr) -> symbolic.Expr:
    if kind != "between":
        return above if kind == "above" else below
    below_upper, above_upper = (
        u.xreplace({symbolic.Symbol("x"): symbolic.Symbol(UPPER)}) for u in (below, above)
    )
    from_below = below_upper + symbolic.log1mexp(below - below_upper)
    return symbolic.where(
        symbolic.step(above - below_upper),
        from_below,
        above + symbolic.log1mexp(above_upper - above),
    )
