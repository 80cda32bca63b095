"""A student's own model, from a formula or from a Python function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import ModelError
from ..numerics.arrays import Array, quietly
from ..numerics.integration.tables import Table
from .binding import Bound, one_at_a_time, row_by_row
from .composition import Composition
from .distribution import MASS, Distribution, not_one
from .maps import ParameterMap
from .model import Model
from .parameters import Values, describe, read_parameters
from .probes import probe_data, probe_values, swept_kinks, with_open_logs
from .ranges import RangeLike
from .support import Support

TRIALS = 3
LOPSIDED = 0.05  # A score whose mean is this share of its mean size does not have mean zero.
AS_WRITTEN = 1e-9  # Relative. A function that broadcasts gives what it gives one value at a time.


class OwnModel(Model):
    """Nobody has vouched for its density, so that is tried out before it is used."""

    several_maxima = True
    vouched_for = False

    def __init__(
        self,
        support: RangeLike,
        parameters: Mapping[str, RangeLike],
        discrete: bool,
        known: Mapping[str, Any] | None,
    ) -> None:
        self.ranges, self.discrete = read_parameters(parameters), bool(discrete)
        self.support = Support.read(support, self.ranges, self.discrete)
        super().__init__(known)

    def probes(self, count: int, reach: float) -> Values:
        """Ordinary values of the parameters, in order, with the known ones as they are."""
        values = probe_values(dict(self.map.ranges), count, reach)
        for name in self.support.names & {*self.parameters} if self.discrete else ():
            whole = np.ceil(3 * values[name])  # An end of the counts is whole.
            values[name] = np.where(self.ranges[name].contains(whole), whole, values[name])
        given = {name: np.resize(column, count) for name, column in self.map.columns.items()}
        return {name: (values | given)[name] for name in self.ranges}

    @cached_property
    @quietly()
    def _trials(self) -> Distribution:
        """The distribution at a few ordinary values at which it is defined."""
        values = self.probes(40, reach=0.6)
        x, (low, high) = (
            probe_data(self.support, self.discrete, values, 1),
            self.support.ends(values),
        )
        defined = ~np.isnan(self.evaluate(x, [*values.values()])) & (low < high)
        return Distribution(self, values)[np.flatnonzero(defined)[:TRIALS]]

    @cached_property
    def _table(self) -> Table:
        return self._trials.raw_table()

    @quietly()
    def _refuse_plain_density(self) -> None:
        values = self.probes(40, reach=0.6)
        heights = self.evaluate(
            probe_data(self.support, self.discrete, values, 3), [*values.values()]
        )
        if (heights < 0).any() or not len(self._trials):
            return
        first = self._trials[:1]
        plain = first.table_of(lambda x, owners: np.log(first.flat_log(x, owners)))
        if abs(plain.total[0] - 1) < 10 * MASS < abs(self._table.total[0] - 1):
            raise ModelError(
                "This is a density, not a log density: it integrates to 1 as it stands. Give its "
                "log."
            )

    @property
    def _may_jump(self) -> bool:
        return True

    @cached_property
    @quietly()
    def _jumps(self) -> list[str]:
        """The parameters whose score does not have mean zero, though no end moves with them."""
        if not self._may_jump:
            return []
        theta = np.array([*self._trials.own.values()])
        whole = Composition(self, ParameterMap(tuple(self.ranges), self.ranges))

        def scores(x: Array, owners: Array) -> Array:
            score = np.nan_to_num(
                whole.inner.scores(x, list(theta[:, owners, None]), {}, None), posinf=0, neginf=0
            )
            return np.concatenate([score, np.abs(score)])

        mean, size = self._table.expect(scores, tails=False)[0].reshape(2, len(theta), -1)
        off = (np.abs(mean) > LOPSIDED * size + MASS).min(axis=1)
        free = set(self.parameters) - self.support.names
        return [name for name, bad in zip(self.ranges, off, strict=True) if bad and name in free]

    @property
    def mass(self) -> float:
        return float(self._table.total[0]) if len(self._trials) else 1.0

    @cached_property
    @quietly()
    def _fault(self) -> str:
        """What is wrong with the density, beyond a missing constant."""
        if not len(self._trials):
            return ""
        total, error = self._table.total, self._table.error
        if not (
            (total > 0)
            & (total < np.inf)
            & (np.abs(total / total[0] - 1) < MASS + 10 * (error + error[0]) / total[0])
        ).all():
            owner = int((~(np.abs(total - 1) < MASS)).argmax())
            where = describe({name: self._trials.own[name][owner] for name in self.parameters})
            return not_one(self, where, self._table, owner)
        if self._jumps:
            return (
                f"The density has a jump that moves with {self._jumps[0]}, so the usual theory "
                "fails. If it is an end of the support, say so, as in "
                f'support=(0, "{self._jumps[0]}"), and leave the condition out of the density.'
            )
        return ""

    def require_normalised(self, constants_matter: bool = True) -> None:
        if self._fault:
            raise ModelError(self._fault)
        if (
            constants_matter
            and len(self._trials)
            and abs(self.mass - 1) > MASS + 10 * self._table.error[0]
        ):
            raise ModelError(
                "The density does not integrate to 1: it "
                f"{'sums' if self.discrete else 'integrates'} to {self.mass:.6g}. A fit can do "
                f"without the constant, but this cannot. Add {-np.log(self.mass):.10g} to the log "
                "density."
            )


class FormulaModel(OwnModel, made_from="formula"):
    """A model from its log density, typed as mathematics. It shows the formula as it was read."""

    name = "Formula"

    def __init__(
        self,
        formula: str,
        support: RangeLike,
        parameters: Mapping[str, RangeLike],
        discrete: bool = False,
        known: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(support, parameters, discrete, known)
        self.formula, self._as_read = formula, symbolic.parse(formula, ("x", *self.ranges))
        self._refuse_plain_density()

    def __repr__(self) -> str:
        return f"Model.from_formula({self.formula!r})"

    def _repr_latex_(self) -> str:
        return symbolic.aligned([(r"\log f(x)", symbolic.latex(self._as_read, self.symbol))])

    @cached_property
    def written(self) -> symbolic.Expr:
        return with_open_logs(self._as_read, self.map.ranges, self.support, self.discrete)

    @cached_property
    def thresholds(self) -> list[float]:  # type: ignore[override]
        return symbolic.thresholds_in(self.written)

    @cached_property
    def centres(self) -> list[float]:  # type: ignore[override]
        inside = self.support.fixed
        return [c for c in symbolic.centres_in(self.written) if inside.low < c < inside.high]

    @property
    def _may_jump(self) -> bool:
        return bool(self.written.has(symbolic.step) or self._table.frame.moving.any())


class FunctionModel(OwnModel, made_from="function"):
    """A model from a function `log_density(x, parameter, ...)`, with numerical derivatives."""

    name = "Function"
    written = None

    def __init__(
        self,
        log_density: Callable[..., Any],
        support: RangeLike,
        parameters: Mapping[str, RangeLike],
        discrete: bool = False,
        known: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(support, parameters, discrete, known)
        self._function = Bound(log_density, tuple(self.ranges), leading=1)
        self._loop = self._choose_loop()
        self._refuse_plain_density()

    def __repr__(self) -> str:
        return f"Model.from_function({self._function.name})"

    def evaluate(self, x: Array, theta: list[Any]) -> Array:
        try:
            value = (
                self._loop(self._function, x, *theta) if self._loop else self._function(x, *theta)
            )
        except ArithmeticError:  # One far-fetched value must not cost all the others theirs.
            value = one_at_a_time(self._function, x, *theta)
        shape = np.broadcast(x, *theta).shape
        return (
            value
            if type(value) is np.ndarray and value.shape == shape
            else np.full(shape, value, float)
        )

    @cached_property
    def kinked(self) -> frozenset[str]:
        return swept_kinks(
            self.evaluate, self.support, self.discrete, self.probes(4, 0.5), self.map.variables
        )

    @quietly()
    def _choose_loop(self) -> Callable[..., Array] | None:
        """The quickest way to call the function that gives what it gives for single numbers."""
        values = self.probes(3, reach=0.3)
        theta, x = np.array([*values.values()]), probe_data(self.support, self.discrete, values, 1)
        x = np.r_[x, x[:2]]  # Five values and three parameter sets cannot be confused.
        tried: dict[Any, Array] = {}
        for loop in (one_at_a_time, row_by_row, None):
            try:
                arguments = (x, *theta[:, None, :, None])
                value = loop(self._function, *arguments) if loop else self._function(*arguments)
                tried[loop] = np.full((1, 3, 5), value, float)
            except Exception:  # Whatever it is, the last try below shows it.
                continue
        self._refuse_other_shapes(x, theta[:, 0], tried)
        exact = tried.get(one_at_a_time, tried.get(row_by_row))
        for loop in (None, row_by_row):
            if (
                loop in tried
                and exact is not None
                and np.allclose(tried[loop], exact, AS_WRITTEN, 0, True)
            ):
                return loop
        return one_at_a_time

    def _refuse_other_shapes(self, x: Array, theta: Array, tried: dict[Any, Array]) -> None:
        """Name the cause, if the function does not give one log density for each x."""
        whole = (
            "The function gives one number for a whole sample, so it is a log likelihood and not a "
            "log density. Give it to ll.Likelihood.from_function, or return one term for each x."
        )
        sizes, problem = {}, ""
        for name, given in [("one", x[0]), ("several", x)]:
            try:
                sizes[name] = np.size(np.asarray(self._function(given, *theta), dtype=float))
            except Exception as error:
                problem = problem or f"Calling it gave {type(error).__name__}: {error}"
        if sizes.get("one", 1) > 1:
            raise ModelError(
                f"For one x the function gives {sizes['one']} values, so it must read an array "
                "from outside, such as a covariate. Write the density of one observation, and "
                "give the covariate to ll.Regression, or give the whole sum to "
                "ll.Likelihood.from_function."
            )
        if sizes == {"several": 1}:
            raise ModelError(whole)
        usable = [value for value in tried.values() if not np.isnan(value).all()]
        if not sizes and not usable and "math domain" not in problem:
            raise ModelError(
                f"The function must take x and {', '.join(self.ranges)}, and return the log "
                f"density of each x. {problem}"
            )
        if usable and self.support.high is None and self.support.fixed.high == np.inf:
            here, far = one_at_a_time(self._function, np.array([x[0], 1e9]), *theta)
            if np.isfinite(here) and here == far:  # It ignores x, and reads the data from outside.
                raise ModelError(whole)
