"""The programs that a fit needs of a log density, each derived when it is first used."""

from functools import cached_property, lru_cache

import sympy

from ..numerics.program import Program
from .program import program_for, with_derivatives
from .rewrite import for_evaluation
from .statistics import Reduction, factor_out, reduce_to_statistics


class Programs:
    """What is derived from one formula. Models that differ only in known values share it.

    The `groups` are the names of what is observed, of the covariates, and of the unknown and the
    known parameters. A program takes them in that order, unless it says otherwise.
    """

    def __init__(self, expression: sympy.Expr, *groups: tuple[str, ...]) -> None:
        observed, self._covariates, self._unknown, self._known = (
            [*map(sympy.Symbol, names)] for names in groups
        )
        self._data = observed + self._covariates
        self._whole = for_evaluation(expression, self._unknown)

    # One observation at a time

    @cached_property
    def whole(self) -> Program:
        return self._program([self._whole], self._data)

    @cached_property
    def constant(self) -> Program:
        """The terms that hold no unknown parameter."""
        return self._program([self._terms[0]], self._data)

    @cached_property
    def varying(self) -> Program:
        """The other terms."""
        return self._program([self._terms[1]], self._data)

    @cached_property
    def varying_derivatives(self) -> Program:
        return self._program(with_derivatives(self._terms[1], self._unknown), self._data)

    # A whole sample, in the parts that `Reduction` describes

    @cached_property
    def origins(self) -> Program:
        """It takes the data and the known parameters."""
        return program_for([value for _, value in self._parts.origins], self._data + self._known)

    @cached_property
    def averages(self) -> tuple[list[str], Program]:
        """What is averaged, as text and as a program of the data, known parameters and origins."""
        inputs = self._data + self._known + [symbol for symbol, _ in self._parts.origins]
        values = [value for _, value in self._parts.averages]
        return list(map(str, values)), program_for(values, inputs, large=self._data)

    @cached_property
    def reduced(self) -> Program:
        """It takes the origins and averages in place of the data."""
        return self._program([self._parts.reduced], self._statistics)

    @cached_property
    def reduced_derivatives(self) -> Program:
        return self._program(with_derivatives(self._parts.reduced, self._unknown), self._statistics)

    @cached_property
    def per_observation(self) -> bool:
        """Whether there is a mixed part."""
        return self._parts.mixed is not sympy.S.Zero

    @cached_property
    def mixed(self) -> tuple[Program, Program]:
        """The terms to add up over observations, and what to make of their sums."""
        return self._summed([self._parts.mixed])

    @cached_property
    def mixed_derivatives(self) -> tuple[Program, Program]:
        return self._summed(with_derivatives(self._parts.mixed, self._unknown))

    @cached_property
    def _terms(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self._whole.as_independent(*self._unknown, as_Add=True)

    @cached_property
    def _parts(self) -> Reduction:
        if not self._covariates:
            return reduce_to_statistics(self._whole, self._data, self._unknown)
        # Residuals that are small beside the data would be lost in sums of the data's powers.
        constant, varying = self._terms
        return Reduction(sympy.S.Zero, [], [], varying, constant)

    @property
    def _statistics(self) -> list[sympy.Symbol]:
        return [symbol for symbol, _ in self._parts.origins + self._parts.averages]

    def _program(self, outputs: list[sympy.Expr], data: list[sympy.Symbol]) -> Program:
        return program_for(outputs, data + self._unknown + self._known, large=data)

    def _summed(self, outputs: list[sympy.Expr]) -> tuple[Program, Program]:
        totals, sums = factor_out(outputs, self._data)
        combine = program_for(totals, [*sums.values(), *self._unknown, *self._known])
        return self._program(list(sums), self._data), combine


programs_for = lru_cache(maxsize=200)(Programs)
