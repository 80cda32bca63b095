"""A parameter map: a family's parameters, from θ and from what is known of each row.

Known values, `reparametrize`, `truncate` and `Regression` each just change this map.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import DataError, ModelError
from ..numerics.arrays import Array, stacked
from .batch import Covariates
from .data import common_labels
from .design import Design, columns_of, expanded
from .parameters import Derives, Values
from .probes import Ranges, probe_values
from .ranges import POSITIVE, REAL, Range

# No parameter's name holds a space, so these cannot clash with one.
LOW, HIGH = "lowest seen", "highest seen"  # The window of a truncated model.
DESIGN = "design matrix"
EXPOSURE = "exposure"
PER_UNIT = {EXPOSURE: "per unit of exposure", "trials": "per trial"}
RETURNS = 1e-6  # A map is one-to-one if undoing it brings every probe back this closely.


@dataclass(frozen=True, eq=False)
class ParameterMap(Derives):
    """`formulas` gives the family's parameters that differ from the variable of the same name.

    They are written in the unknown `variables`, the `known` numbers and the `columns`, which hold
    a value for each row. With a `design`, the first variable is a linear predictor: θ holds its
    coefficients, and then the other variables. Otherwise θ is just the variables.
    """

    targets: tuple[str, ...]
    variables: dict[str, Range]
    formulas: dict[str, symbolic.Expr] = field(default_factory=dict)
    known: dict[str, float] = field(default_factory=dict)
    columns: Covariates = field(default_factory=dict)
    design: Design | None = None
    labels: Any = None  # The pandas index of the rows.
    headings: dict[str, str] = field(default_factory=dict)  # Of the columns, in the user's table.
    levels: dict[str, list[Any]] = field(default_factory=dict)  # Of its text columns.

    def __getitem__(self, target: str) -> symbolic.Expr:
        return self.formulas.get(target, symbolic.Symbol(target))

    def names_in(self, target: str) -> frozenset[str]:
        """What one of the family's parameters is made from."""
        return symbolic.names_in(self[target]) if target in self.formulas else frozenset([target])

    @property
    def parameters(self) -> dict[str, Range]:
        """The entries of θ."""
        if self.design is None:
            return self.variables
        return dict.fromkeys(self.design.names, REAL) | dict([*self.variables.items()][1:])

    def basis(self, free: Array) -> Array | None:
        """Directions in the `free` entries of θ that keep a Hessian's digits, if it needs any."""
        block = None if self.design is None else self.design.basis(free[: len(self.design.names)])
        if block is None:
            return None
        basis = np.eye(len(free))
        basis[: len(block), : len(block)] = block
        return basis

    @property
    def covariates(self) -> Covariates:
        return self.columns if self.design is None else self.columns | {DESIGN: self.design.matrix}

    @property
    def rows(self) -> int | None:
        return next((len(column) for column in self.covariates.values()), None)

    @property
    def has_covariates(self) -> bool:
        """Whether the rows differ in more than their windows."""
        return bool(self.covariates.keys() - {LOW, HIGH})

    def only_covariate(self) -> tuple[str, Array] | None:
        """The heading and values of the one column of numbers that the rows differ in, if so."""
        if self.design is not None:
            plain = not self.columns and [*self.design.levels.values()] == [None]
            return (self.design.names[1], self.design.matrix[:, 1]) if plain else None
        name = next(iter(self.columns))
        plain = len(self.columns) == 1 and name.startswith("column ") and not self.levels
        return (self.headings[name], self.columns[name]) if plain else None

    @property
    def truncated(self) -> bool:
        return LOW in self.targets

    @cached_property
    def swap(self) -> dict[symbolic.Symbol, symbolic.Expr]:
        return {symbolic.Symbol(name): formula for name, formula in self.formulas.items()}

    @cached_property
    def ranges(self) -> Ranges:
        """The range of everything that the formulas may hold."""
        spans = {
            n: Range(np.min(v), np.max(v), True, True)
            for n, v in (self.known | self.columns).items()
            if n not in (LOW, HIGH)
        }
        if self.design is not None:  # A link holds for any amounts, so new data reuse its algebra.
            spans |= dict.fromkeys(PER_UNIT.keys() & self.columns.keys(), POSITIVE)
        return tuple((self.variables | spans).items())

    @cached_property
    def moving(self) -> tuple[str, ...]:
        """The family's parameters that depend on θ."""
        if not self.formulas:
            return tuple(self.variables)
        return tuple(name for name in self.targets if self.names_in(name) & self.variables.keys())

    def then(
        self, formulas: Mapping[str, symbolic.Expr], variables: dict[str, Range]
    ) -> ParameterMap:
        """Write some of the variables as formulas in a new set of them."""
        swap = {symbolic.Symbol(name): formula for name, formula in formulas.items()}
        composed = {name: self[name].xreplace(swap) for name in self.targets}
        changed = {name: f for name, f in composed.items() if f != symbolic.Symbol(name)}
        return replace(self, variables=variables, formulas=changed)

    def knowing(
        self, given: Mapping[str, Any], labels: Any = None, headings: Any = ()
    ) -> ParameterMap:
        """Add known numbers, and columns with a number for each row."""
        columns = {name: value for name, value in given.items() if np.ndim(value)}
        for name, column in columns.items():
            if column.ndim > 1 or len(column) != (self.rows or len([*columns.values()][0])):
                raise DataError(
                    f"{name.split()[-1]} must be a number, or have one value for each row."
                )
        return replace(
            self,
            variables={name: r for name, r in self.variables.items() if name not in given},
            known=self.known | {name: v for name, v in given.items() if name not in columns},
            columns=self.columns | columns,
            labels=common_labels({"the model's other columns": self.labels, "this column": labels}),
            headings=self.headings | dict(headings),
        )

    def take(self, cases: Array) -> ParameterMap:
        columns = {name: column[cases] for name, column in self.columns.items()}
        return replace(
            self, columns=columns, design=self.design and self.design.take(cases), labels=None
        )

    def read_rows(self, table: Any) -> Covariates:
        """The covariates of new rows. A missing exposure or number of trials counts as 1, and a
        missing column of truncation as none."""
        rows = {} if self.design is None else {DESIGN: self.design.at(table)}
        columns = columns_of(table)
        if (
            self.design is None
            and len(columns) == len(set(self.headings.values())) == 1
            and not hasattr(table, "keys")
        ):
            columns = dict(zip(set(self.headings.values()), columns.values(), strict=True))
        for name in sorted(self.columns, key=lambda name: name in (*PER_UNIT, LOW, HIGH)):
            heading = self.headings.get(name, name)
            if heading in columns:
                values = expanded(heading, columns[heading], self.levels.get(heading), every=True)
                rows[name] = values[
                    name.removeprefix("column ") if heading in self.levels else heading
                ]
            elif name in PER_UNIT and rows:
                rows[name] = np.ones(len([*rows.values()][0]))
            elif name in (LOW, HIGH) and rows:  # Late entry belongs to the study, not to new rows.
                rows[name] = np.full(len([*rows.values()][0]), -np.inf if name == LOW else np.inf)
            else:
                raise DataError(f"The new rows lack the column {heading}.")
        return rows

    def inner(self, theta: Sequence[Any], covariates: Covariates) -> list[Any]:
        """The variables, from θ. Each entry of θ must broadcast against the rows."""
        if self.design is None:
            return list(theta)
        matrix = covariates[DESIGN]
        p = matrix.shape[1]
        if all(np.shape(value)[-1:] in ((), (1,)) for value in theta[:p]):
            coefficients = stacked(theta[:p], (1,))[..., 0]
            return [np.moveaxis(coefficients, 0, -1) @ matrix.T, *theta[p:]]
        return [sum(b * column for b, column in zip(theta, matrix.T, strict=False)), *theta[p:]]

    def scope(self, inner: Sequence[Any], covariates: Covariates) -> Values:
        """A value for every name that the formulas may hold."""
        columns = {name: covariates[name] for name in self.columns if name in covariates}
        return self.known | columns | dict(zip(self.variables, inner, strict=True))

    def family_values(self, inner: Sequence[Any], covariates: Covariates) -> Values:
        scope = self.scope(inner, covariates)
        changed = {
            name: symbolic.evaluate(formula, scope) for name, formula in self.formulas.items()
        }
        return {name: changed[name] if name in changed else scope[name] for name in self.targets}

    @cached_property
    def slopes(self) -> symbolic.Matrix:
        """The derivatives of the `moving` parameters in the variables."""
        symbols = [*map(symbolic.Symbol, self.variables)]
        return symbolic.Matrix(
            [[symbolic.derivative(self[n], s) for s in symbols] for n in self.moving]
        )

    def slopes_at(self, inner: Sequence[Any], covariates: Covariates) -> Array:
        scope = self.scope(inner, covariates)
        entries = symbolic.compiled(tuple(self.slopes), tuple(scope))(
            *map(np.float64, scope.values())
        )
        slopes = stacked(entries, np.broadcast_shapes(*map(np.shape, scope.values())))
        return slopes.reshape(*self.slopes.shape, *slopes.shape[1:])

    def bounds(self, ranges: Mapping[str, Range]) -> tuple[symbolic.Expr, ...]:
        """What must not be negative if the family's parameters are to lie in their `ranges`."""
        return _gaps(
            tuple((f, ranges[name]) for name, f in self.formulas.items() if name in ranges)
        )

    @cached_property
    def inverse(self) -> dict[str, symbolic.Expr] | None:
        """The variables in terms of the `moving` parameters, if the map only renames them."""
        if self.columns or self.design or len(self.moving) != len(self.variables):
            return None
        marks = [symbolic.Symbol(f"old {name}") for name in self.moving]
        solved = symbolic.invert(
            [self[n] for n in self.moving], marks, [*map(symbolic.Symbol, self.variables)]
        )
        if solved is None:
            return None
        probes = probe_values(self.variables, 100, reach=3)
        old = {f"old {n}": v for n, v in self.family_values([*probes.values()], {}).items()}
        inverse = {name: solved[symbolic.Symbol(name)] for name in self.variables}
        try:
            returned = [
                symbolic.evaluate(formula, self.known | old) for formula in inverse.values()
            ]
        except ModelError:
            return None
        return inverse if np.allclose(stacked(returned), [*probes.values()], RETURNS, 0) else None

    def renamed(self, values: Values) -> Values:
        """The variables at which the family's parameters have these values, by the `inverse`."""
        if not self.formulas:
            return values
        assert self.inverse is not None
        old = self.known | {f"old {name}": value for name, value in values.items()}
        return {name: symbolic.evaluate(formula, old) for name, formula in self.inverse.items()}

    def held(self, fixed: Values, rough: bool = False) -> Values | None:
        """The family's parameters that these values of some variables settle.

        None unless the rest stay as free as they are in the family itself. A `rough` answer
        ignores truncation.
        """
        if self.has_covariates or (self.truncated and not rough):
            return None
        if not self.formulas:
            return {n: v for n, v in self.known.items() if n not in (LOW, HIGH)} | fixed
        scope = self.known | fixed
        own = [name for name in self.targets if name not in (LOW, HIGH)]
        held = {
            n: symbolic.evaluate(self[n], scope)
            for n in own
            if symbolic.names_in(self[n]) <= scope.keys()
        }
        free = len(self.variables) - len(fixed)
        return held if len(own) - len(held) == free and self.inverse else None


@lru_cache(maxsize=200)
def _gaps(formulas: tuple[tuple[symbolic.Expr, Range], ...]) -> tuple[symbolic.Expr, ...]:
    """How far each formula lies inside each finite end of its range."""
    gaps = [f - r.low for f, r in formulas if math.isfinite(r.low)]
    gaps += [r.high - f for f, r in formulas if math.isfinite(r.high)]
    return tuple(sorted(gaps, key=str))
