"""A log density written as a formula. Its derivatives are exact."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ... import symbolic
from ...numerics.arrays import Array
from ..batch import Batch, Block, Covariates
from .density import Density, Total


class FormulaDensity(Density):
    """`observed` names the entries of an observation, and `covariates` what is known of its row."""

    def __init__(
        self,
        programs: symbolic.Programs,
        observed: tuple[str, ...],
        covariates: tuple[str, ...],
        known: Mapping[str, float],
    ) -> None:
        self.programs = programs
        self._known = [np.float64(value) for value in known.values()]
        self._vector, self._covariates = observed != ("x",), covariates

    @classmethod
    def of(
        cls,
        expression: symbolic.Expr,
        observed: tuple[str, ...],
        covariates: tuple[str, ...],
        unknown: tuple[str, ...],
        known: Mapping[str, float],
    ) -> FormulaDensity:
        programs = symbolic.programs_for(expression, observed, covariates, unknown, tuple(known))
        return cls(programs, observed, covariates, known)

    @property
    def per_observation(self) -> bool:  # type: ignore[override]
        return self.programs.per_observation

    def _data(self, x: Array, covariates: Any) -> list[Array]:
        observed = [x[..., j] for j in range(x.shape[-1])] if self._vector else [x]
        return observed + [covariates[name] for name in self._covariates]

    def log(self, x: Array, theta: Sequence[Any], covariates: Covariates | None = None) -> Array:
        data = self._data(x, covariates)
        value = self.programs.whole(*data, *theta, *self._known)[0]
        shape = np.broadcast(*data, *theta).shape
        return value if np.shape(value) == shape else np.full(shape, value)

    def varying(self, x: Array, theta: Sequence[Any], covariates: Covariates) -> Array:
        program = self.programs.varying
        return program(*self._data(x, covariates), *theta, *self._known)[0]

    def derivatives(
        self, x: Array, theta: Sequence[Array], covariates: Covariates, weights: Array | None
    ) -> Sequence[Any]:
        program = self.programs.varying_derivatives
        return program(*self._data(x, covariates), *theta, *self._known)

    def _statistics(self, batch: Batch) -> Array:
        """One pass over the data gives all that the reduced part of the formula needs."""
        names, program = self.programs.averages
        origins = self.programs.origins(*self._data(batch.x[:, :1], batch.covariates), *self._known)
        if all(name in batch.remembered for name in names):
            averages = [batch.remembered[name] for name in names]
        else:

            def terms(block: Block) -> list[Any]:
                about = (origin[block.place] for origin in origins)
                return program(*self._data(block.x, block.covariates), *self._known, *about)

            sums = batch.sums(terms, len(names), np.arange(batch.count))
            averages = list(sums / np.maximum(batch.size, 1e-300))
        return np.array([*(origin[:, 0] for origin in origins), *averages, batch.size])

    def total(self, batch: Batch) -> Total:
        programs = self.programs
        statistics, reducible = self._statistics(batch), not self.per_observation

        def total(
            theta: Array, rows: Array, derivatives: bool, basis: Array | None = None
        ) -> Array:
            single = len(rows) == 1  # Then plain numbers are quicker than arrays of one.
            *inputs, size = statistics[:, 0 if batch.count == 1 else rows[0] if single else rows]
            program = programs.reduced_derivatives if derivatives else programs.reduced
            values = program(*inputs, *(theta[:, 0] if single else theta), *self._known)
            if not reducible:
                each, combine = programs.mixed_derivatives if derivatives else programs.mixed
                shared = single or len(rows) > 1 and (theta == theta[:, :1]).all()

                def terms(block: Block) -> list[Any]:
                    at = theta[:, 0] if shared else theta[:, block.place, None]
                    return each(*self._data(block.x, block.covariates), *at, *self._known)

                sums = batch.sums(terms, len(each.outputs), rows)
                inputs = [*sums[:, 0], *theta[:, 0]] if single else [*sums, *theta]
            if single:
                result = np.array(values) * size
                return (result if reducible else result + combine(*inputs, *self._known))[:, None]
            result = np.empty((len(values), len(rows)))
            for row, value in zip(result, values, strict=True):
                np.multiply(value, size, out=row)
            if not reducible:
                for row, value in zip(result, combine(*inputs, *self._known), strict=True):
                    row += value
            return result

        return total

    def constant(self, batch: Batch) -> Array:
        program = self.programs.constant

        def terms(block: Block) -> list[Any]:
            data = self._data(block.x, block.covariates)
            unknown = [None] * (program.inputs - len(data) - len(self._known))  # It uses none.
            return program(*data, *unknown, *self._known)

        return batch.sums(terms, 1, np.arange(batch.count))[0]
