"""A model: a family of distributions, and a map from θ to the family's parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .. import symbolic
from ..errors import DataError, ModelError, NotRegularError
from ..numerics.arrays import Array, inverse, quietly
from ..numerics.integration.tables import Table
from . import calculus
from .batch import Batch
from .composition import Composition
from .data import as_numbers, row_labels
from .densities.density import Density
from .dimensions import Dimensions, dimensions_of
from .distribution import Distribution
from .family import Family
from .information import expected_information, inspect
from .maps import HIGH, LOW, ParameterMap
from .parameters import Values, describe, read_parameters, whole_number
from .ranges import RangeLike

MAX_DRAWS = 200_000_000


class Model(Family):
    """A family of distributions. Giving a parameter's value makes that parameter known.

    A known value is a number, or a column with one for each observation.
    """

    # The subclasses behind `from_formula` and the like. Each enters itself as it is defined.
    _made_from: ClassVar[dict[str, Callable[..., Model]]] = {}

    def __init_subclass__(cls, made_from: str = "") -> None:
        if made_from:
            cls._made_from[made_from] = cls

    def __init__(self, known: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        given = {**(known or {}), **named}
        self.check_names(given, tuple(self.ranges))
        self.family: Family = self
        self.map = ParameterMap(tuple(self.ranges), dict(self.ranges))
        for name in (name for name in self.ranges if given.get(name) is not None):
            value = self.read_number(
                name, given[name], np.ndim(given[name]) > 0 and not self.constraints
            )
            self.map = self.map.knowing(
                {name: value}, row_labels(given[name]), _heading(name, given[name])
            )
        self.known, self.parameters = self.map.known, tuple(self.map.variables)

    @staticmethod
    def from_formula(
        formula: str,
        support: RangeLike,
        parameters: Mapping[str, RangeLike],
        discrete: bool = False,
        known: Mapping[str, Any] | None = None,
    ) -> Model:
        """A model from its log density, typed as mathematics in `x` and the parameters.

        `support` and each range in `parameters` is a pair, which is open, or text like "[0, inf)".
        An end of the support may be a formula in the parameters. `known` fixes some of them.
        """
        return Model._made_from["formula"](formula, support, parameters, discrete, known)

    @staticmethod
    def from_function(
        log_density: Callable[..., Any],
        support: RangeLike,
        parameters: Mapping[str, RangeLike],
        discrete: bool = False,
        known: Mapping[str, Any] | None = None,
    ) -> Model:
        """A model from a function of x and the parameters, which it takes by name.

        The other arguments are those of `from_formula`. Derivatives are numerical.
        """
        return Model._made_from["function"](log_density, support, parameters, discrete, known)

    @staticmethod
    def from_scipy(distribution: Any, **known: Any) -> Model:
        """A model from a distribution in `scipy.stats`, with SciPy's names for the parameters.

        Keywords make parameters known. If the support always has an end, `loc` is 0 unless freed
        with `loc=None`; if it has two, `scale` is 1 likewise. Discrete distributions have neither.
        """
        return Model._made_from["scipy"](distribution, **known)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self._known_text())})"

    def _known_text(self) -> list[str]:
        numbers = [f"{name}={value:.12g}" for name, value in self.known.items()]
        return numbers + [
            f"{name}={self.map.headings.get(name, '[...]')}" for name in self.map.columns
        ]

    @property
    def name(self) -> str:
        return type(self).__name__

    @cached_property
    def composition(self) -> Composition:
        return Composition(self.family, self.map)

    @property
    def density(self) -> Density:
        return self.composition.density

    @property
    def expression(self) -> symbolic.Expr | None:
        """The log density in SymPy, or None for a model given as a function."""
        return self.composition.expression

    @cached_property
    def rows(self) -> int | None:
        return self.map.rows

    @cached_property
    def design(self) -> Array | None:
        return None if self.map.design is None else self.map.design.matrix

    @cached_property
    def regular(self) -> bool:
        return not self.support.names & self.map.variables.keys()

    @cached_property
    def kinks(self) -> tuple[str, ...]:
        marks = self.composition.spread(self.composition.kinked)
        return tuple(name for name, mark in zip(self.parameters, marks, strict=True) if mark)

    @cached_property
    def all_dimensions(self) -> dict[str, Dimensions]:
        return dimensions_of(self.composition)

    @property
    def dimensions(self) -> Dimensions:
        """Those for x, where every observation has the same distribution."""
        return Dimensions() if self.rows else self.all_dimensions.get("x", Dimensions())

    # The distribution at given values

    def at(self, values: Values) -> Distribution:
        """The distribution at checked values: one for each row, if there are covariates."""
        return self.composition.at([values[name] for name in self.parameters], self.map.covariates)

    @quietly()
    def log_density(self, x: Any, values: Values | None = None, /, **named: Any) -> Array:
        """log f(x), which is −∞ outside the support. Arrays of x and of parameters broadcast."""
        given, x = self.read_values(values, named, arrays=True), np.asarray(x, dtype=float)
        distribution = self.at(given)
        value = distribution.log_density(x)
        if self.map.formulas and self.expression is not None and not self.map.truncated:
            # A link can round to an end of its range, where the rewritten formula does not.
            exact = self.density.log(x, [*given.values()], self.map.covariates)
            value = np.where(np.isfinite(exact) & distribution.supports(x), exact, value)
        return np.where(self.allows(given), value, -np.inf)[()]

    @quietly()
    def cdf(self, x: Any, values: Values | None = None, /, **named: Any) -> Array:
        """P(X ≤ x). Arrays of x and of parameters broadcast."""
        self.family.require_normalised()
        distribution, x = self.at(self.read_values(values, named, True)), np.asarray(x, dtype=float)
        result = distribution.cdf(x)
        if (np.isnan(result) & ~np.isnan(x)).any():
            distribution[:100].table()  # It gives the reason, if that is the total mass.
            raise ModelError("The density cannot be integrated accurately at these values.")
        return result[()]

    @quietly()
    def quantile(self, u: Any, values: Values | None = None, /, **named: float) -> Array:
        """The inverse of `cdf`, to about 1e-6 in probability, and better in the far tails."""
        u, distribution = np.asarray(u, dtype=float), self.at(self.read_values(values, named))
        if not ((u >= 0) & (u <= 1)).all():
            raise ModelError("A quantile is for a probability, which lies between 0 and 1.")
        return (distribution.quantile(u) if self.rows else distribution.exact_quantile(u))[()]

    def table(self, values: Values) -> Table:
        """Weighted points that stand for the distribution at `values`."""
        if self.rows:
            raise ModelError("This needs one distribution, and here each observation has its own.")
        return self.at(values).table()

    def sample(
        self,
        n: int | None = None,
        values: Values | None = None,
        *,
        seed: Any = None,
        **named: float,
    ) -> Array:
        """Draw n independent observations. With covariates, it draws one for each row."""
        n = self.read_size(n)
        if n > MAX_DRAWS:
            raise ModelError(f"n is {n:,}; the limit is {MAX_DRAWS:,}.")
        x = self.simulate(np.random.default_rng(seed), n, 1, self.read_values(values, named))[0]
        return x.astype(np.int64) if self.discrete and np.abs(x).max() < 2**62 else x

    def read_size(self, n: int | None) -> int:
        """Check a sample size. Covariates settle it."""
        n = whole_number(self.rows if n is None else n, "n")
        if n != (self.rows or n):
            raise DataError(f"There are {self.rows} rows of covariates, but n is {n}.")
        return n

    @quietly()
    def simulate(
        self, rng: np.random.Generator, n: int, reps: int, values: Values, smooth: bool = False
    ) -> Array:
        """`reps` samples of size n. `smooth` makes them move continuously with the parameters."""
        distribution = self.at(values)
        if self.rows and not self.composition.allows(
            [*values.values()], self.map.covariates, np.inf, -np.inf
        ):
            raise ModelError(
                f"At {describe(values)}, some row's parameters are outside their ranges."
            )
        return distribution.draw(rng, n, reps, smooth)

    # Information

    @quietly()
    def information(self, values: Values | None = None, /, *, n: int = 1, **named: float) -> Array:
        """Expected Fisher information Iₙ = n·var(score), as a (k, k) array.

        With covariates it is for all their rows, and n may be left out.
        """
        return self._information(self.read_values(values, named), n, None)

    def _information(self, given: Values, n: int, basis: Array | None) -> Array:
        theta, covariates = np.array([*given.values()])[:, None], self.map.covariates
        n = self.read_size(None if self.rows and n == 1 else n)
        shape = (
            (1, self.rows or 1)
            if self.columns == ("x",)
            else (1, self.rows or 1, len(self.columns))
        )
        one_each = Batch(np.full(shape, 1 / len(self.columns)), None, None, covariates)
        matrix = expected_information(self.composition, theta, one_each, np.zeros(1, int), basis)[
            ..., 0
        ]
        if not np.isfinite(matrix).all():
            self.require_regular(
                "Fisher information", inspect(self.composition, theta, covariates, None)
            )
            raise NotRegularError(
                f"The information is not finite at {describe(given)}, as happens at the edge of "
                "the parameter space, or else too much of it lies in the far tails to be added up. "
                "Information and its bound need 0 < I < ∞."
            )
        return matrix if self.rows else n * matrix

    @quietly()
    def cramer_rao(self, values: Values | None = None, /, *, n: int = 1, **named: float) -> Array:
        """The inverse of `information`: no unbiased estimator has a smaller covariance matrix."""
        basis = self.map.basis(np.ones(len(self.parameters), bool))
        matrix = self._information(self.read_values(values, named), n, basis)
        bound = inverse(matrix[..., None])[..., 0]
        if not (np.diag(bound) * np.diag(matrix) < 1 / self.density.precision).all():
            raise NotRegularError(
                "The information matrix is singular, so there is no bound: at these values "
                f"the data cannot identify all of {', '.join(self.parameters)}."
            )
        return bound if basis is None else basis @ bound @ basis.T

    # Algebra

    def derivation(self) -> calculus.Derivation:
        """The log density, score, Hessian and information of one observation, typeset.

        For a linear regression they are in terms of its predictor η.
        """
        if self.expression is None:
            raise ModelError(
                "A model made from a function has no formula to differentiate. "
                "Write it with Model.from_formula to see its derivation."
            )
        if self.map.truncated:
            raise ModelError(
                "The probability of the window is left to numbers. Derive the model before "
                "truncating it."
            )
        information, notes = None, []
        if not self.regular:
            notes.append("The support moves with a parameter, so Fisher information may not apply.")
        else:
            try:
                information = self._information_formula()
            except ModelError:
                notes.append("The density does not integrate to 1, so no information is shown.")
        if information is None and not notes:
            notes.append(
                "Algebra gave no closed form for the information; it is computed numerically."
            )
        if self.kinks:
            notes.append(
                "The derivatives hold away from the kink, so the information is the score's "
                "variance and not the Hessian's mean."
            )
        return calculus.derive(self, self.expression, tuple(self.map.variables), information, notes)

    def _information_formula(self) -> symbolic.Matrix | None:
        self.family.require_normalised()
        own, slopes = self.family.information_of(self.map.moving), self.map.slopes
        if own is None or not self.map.formulas:
            return own
        return (slopes.T * own.xreplace(self.map.swap) * slopes).applyfunc(symbolic.tidy)

    def exponential_family(self) -> calculus.ExponentialFamily | None:
        """The natural statistic, natural parameter and cumulant; None if there is no such form.

        For a regression it is the form of one observation.
        """
        if self.expression is None or self.map.truncated:
            raise ModelError("Only an untruncated model written as a formula shows this form.")
        known = self.known | {name: column[0] for name, column in self.map.columns.items()}
        form = calculus.recognise(self, self.expression, self.columns, self.map.variables, known)
        return form if self.regular else None

    # New models from this one

    def reparametrize(
        self, old_in_new: Mapping[str, str], parameters: Mapping[str, RangeLike]
    ) -> Model:
        """The same distributions, or some of them, under new parameters.

        Give the old in terms of the new, as in `{"rate": "1/mean"}`, and each new one's range.
        """
        if self.map.design is not None:
            raise ModelError("Give the regression as formulas, or use fit.derive, instead.")
        if not isinstance(old_in_new, Mapping):
            raise ModelError(
                'Give the old parameters in terms of the new, as in {"rate": "1/mean"}.'
            )
        self.check_names(old_in_new, self.parameters)
        waiting, variables = self.read_new(parameters), {}
        for name, allowed in self.map.variables.items():  # New parameters stand where the old did.
            if name not in old_in_new:
                variables[name] = waiting.pop(name, allowed)
            elif fresh := [n for n in waiting if n in old_in_new or n not in self.ranges]:
                variables[fresh[0]] = waiting.pop(fresh[0])
        variables |= waiting
        formulas = {
            n: symbolic.parse(str(f), [*variables, *self.known]) for n, f in old_in_new.items()
        }
        label = f"{self!r} with {', '.join(f'{n} = {f}' for n, f in old_in_new.items())}"
        return Mapped(self, self.map.then(formulas, variables), label)

    def with_rows(self, cases: Array) -> Model:
        """The same regression on some of its rows, which may repeat."""
        return Mapped(self, self.map.take(cases), repr(self))

    def read_new(self, parameters: Mapping[str, RangeLike]) -> dict[str, Any]:
        new = read_parameters(parameters)
        if clash := new.keys() & {*self.known, *self.map.columns, *self.columns}:
            raise ModelError(f"The name {', '.join(sorted(clash))} is taken in {self!r}.")
        return new

    def truncate(self, low: Any = None, high: Any = None) -> Model:
        """The model for data in which only values from `low` to `high` could have been seen.

        Both ends are included. Each is a number, or a column with one for each row, as when people
        enter a study at different ages.
        """
        if self.columns != ("x",):
            raise ModelError(
                f"Only single numbers can be truncated, and {self.name} observations are rows."
            )
        if low is None and high is None:
            raise ModelError("Give low, high or both, as in truncate(low=850).")
        mapping, texts, window = self.map, [], []
        for name, given, word, infinite, tighter in [
            (LOW, low, "low", -np.inf, np.maximum),
            (HIGH, high, "high", np.inf, np.minimum),
        ]:
            end = as_numbers(infinite if given is None else given, word)
            if np.isnan(end).any():
                raise DataError(
                    f"A value of {word} is missing. Write {infinite} where there is no limit."
                )
            end = tighter(
                end if np.ndim(given) else end[0],
                (mapping.known | mapping.columns).get(name, infinite),
            )
            mapping = replace(mapping, known={n: v for n, v in mapping.known.items() if n != name})
            mapping = mapping.knowing({name: end}, row_labels(given), _heading(name, given))
            window.append(end)
            if given is not None:
                text = mapping.headings.get(name, "[...]") if np.ndim(given) else f"{given:.12g}"
                texts.append(f"{word}={text}")
        limits = self.support.given(self.known)
        width = np.minimum(window[1], limits.high) - np.maximum(window[0], limits.low)
        if np.any(width < 0 if self.discrete else width <= 0):
            raise ModelError(
                "No value can be seen: low must lie below high, and the window must meet the "
                f"support {limits}."
            )
        mapping = replace(mapping, targets=tuple(dict.fromkeys([*mapping.targets, LOW, HIGH])))
        return Mapped(self, mapping, f"{self!r}.truncate({', '.join(texts)})")


class Mapped(Model):
    """The family of `base`, under another parameter map."""

    def __init__(self, base: Model, mapping: ParameterMap, label: str) -> None:
        self.family, self.map, self._label = base.family, mapping, label
        self.discrete, self.columns, self.spurious = base.discrete, base.columns, base.spurious
        self.known = {
            name: value for name, value in mapping.known.items() if name not in (LOW, HIGH)
        }
        unknown = mapping.parameters
        self.parameters, self.ranges = (
            tuple(unknown),
            {n: base.ranges[n] for n in self.known} | unknown,
        )
        self.symbols = {n: s for n, s in base.symbols.items() if n not in mapping.formulas}
        self.support = self.composition.support
        scalars = unknown.keys() | self.known.keys()
        self.constraints = tuple(
            c
            for c in self.composition.constraints
            if not self.rows and symbolic.names_in(c) <= scalars
        )
        self._name = base.name

    def __repr__(self) -> str:
        return self._label

    @property
    def name(self) -> str:
        return self._name


def _heading(name: str, given: Any) -> dict[str, str]:
    """What a pandas column is called in the user's table, so that new rows can supply it too."""
    return {name: str(given.name)} if getattr(given, "name", None) is not None else {}
