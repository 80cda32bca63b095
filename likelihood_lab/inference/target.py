"""What inference is about: some of the parameters, or a function of them."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import ModelError, NotRegularError
from ..models.binding import Bound, one_at_a_time
from ..models.densities.formula import FormulaDensity
from ..models.parameters import Derives, ParameterSpace, Values
from ..numerics.arrays import Array, product, stacked, unpack
from ..numerics.differences import Differences
from .covariance import rough_covariance
from .maxima import Maxima


class Target(Derives):
    """q numbers that depend on θ. Column i of `theta` may have a target of its own."""

    names: tuple[str, ...]
    places: Array | None = None  # If they are just parameters, their (q, 1 or B) places in θ.

    def values(self, theta: Array) -> Array:
        """(q, B)."""
        raise NotImplementedError

    def slopes(self, theta: Array, basis: Array | None) -> Array:
        """The (q, k, B) derivatives along the basis."""
        raise NotImplementedError

    def __getitem__(self, chosen: Any) -> "Target":
        """The targets of some of the columns."""
        return self


class Parameters(Target):
    def __init__(self, space: ParameterSpace, places: Any) -> None:
        self.space, self.places = space, np.array(places, int).reshape(len(places), -1)
        self.names = (
            tuple(space.parameters[j] for j in self.places[:, 0]) if self.places.size else ()
        )

    def values(self, theta: Array) -> Array:
        return theta[self.places, np.arange(theta.shape[1])]

    def slopes(self, theta: Array, basis: Array | None) -> Array:
        return (np.eye(len(theta)) if basis is None else basis)[self.places].swapaxes(1, 2)

    def __getitem__(self, chosen: Any) -> Target:
        assert self.places is not None
        return self if self.places.shape[1] == 1 else Parameters(self.space, self.places[:, chosen])


class Quantity(Target):
    """One function g(θ), given as a formula or in Python. `near` sizes its numerical
    derivatives."""

    def __init__(self, given: str | Callable[..., Any], near: Maxima) -> None:
        self.space = space = near.objective.space
        self._whole, self._unit = near.objective.whole, 1.0
        self.names = (given if isinstance(given, str) else "the derived quantity",)
        self._formula = (
            None if callable(given) else symbolic.parse(given, [*space.parameters, *space.known])
        )
        if callable(given):
            self._function, theta = _bind(given, space), near.theta[:, near.found][:, :1]
            try:
                float(self._call(*theta[:, 0]))
            except Exception as error:
                raise ModelError(
                    f"The function must take parameters from {', '.join(space.parameters)} and "
                    f"return one number. Calling it gave {type(error).__name__}: {error}"
                ) from error
            errors = np.sqrt(rough_covariance(near).matrix[..., near.found][..., 0].diagonal())
            nearby = np.clip(theta + np.diag(errors) / 100, *space.limits.ends)
            self._unit = (
                100 * float(np.nan_to_num(abs(self.value(nearby) - self.value(theta))).max()) or 1.0
            )

    def _call(self, *theta: float) -> Any:
        values = [int(v) if j == self._whole and v % 1 == 0 else v for j, v in enumerate(theta)]
        function, as_mapping = self._function
        if as_mapping:
            return function(self.space.known | self.space.named(values))
        return function(*values, *self.space.known.values())

    @cached_property
    def _compiled(self) -> FormulaDensity:
        return FormulaDensity.of(self._formula, ("x",), (), self.space.parameters, self.space.known)

    def value(self, theta: Array) -> Array:
        if self._formula is None:
            return one_at_a_time(self._call, *theta)
        return self.space.at_limits(lambda at: self._compiled.log(np.zeros(1), at), theta)

    def derivatives(self, theta: Array, basis: Array | None = None) -> Array:
        """Value, gradient and Hessian, as `arrays.unpack` reads them."""
        if self._formula is None:
            differences = Differences(
                self.space.limits.ends[..., 0], [] if self._whole is None else [self._whole]
            )
            parts = differences.derivatives(
                lambda at: self.value(np.array(at)) / self._unit, theta[:, :, None]
            )
            packed = self._unit * np.array(parts)[..., 0]
        else:
            packed = stacked(
                self._compiled.derivatives(np.zeros(1), list(theta), {}, None), theta.shape[1:]
            )
        packed[0] = self.value(theta) if self._formula is not None else packed[0]
        if basis is not None:
            _, gradient, hessian = unpack(packed, len(theta))
            gradient[:] = basis.T @ gradient
            hessian[:] = product(product(basis.T[..., None], hessian), basis[..., None])
        return packed

    def values(self, theta: Array) -> Array:
        return self.value(theta)[None]

    def slopes(self, theta: Array, basis: Array | None) -> Array:
        return self.derivatives(theta, basis)[None, 1 : len(theta) + 1]


def _bind(function: Callable[..., Any], space: ParameterSpace) -> tuple[Bound, bool]:
    """The function, and whether it takes all the parameters as one mapping."""
    names, arguments = [*space.parameters, *space.known], inspect.signature(function).parameters
    required = [
        n for n, a in arguments.items() if a.default is a.empty and "VAR_" not in a.kind.name
    ]
    if len(required) == 1 and required[0] not in names:
        if len(space.parameters) > 1:
            return Bound(function, required), True
        names[0] = required[0]
    return Bound(function, names, some=True), False


def read_target(maxima: Maxima, name: Any) -> Target:
    """A parameter by its name, which may be left out if there is only one, or else a function."""
    space = maxima.objective.space
    if callable(name) or (
        isinstance(name, str) and name not in space.ranges and not name.isidentifier()
    ):
        return Quantity(name, maxima)
    return Parameters(space, [space.index(name)])


def read_null(space: ParameterSpace, null: Any, named: Values) -> tuple[Target, Array]:
    """The parameters that a test is about, and their values under the null."""
    if (
        null is not None
        and not hasattr(null, "keys")
        or not (null is not None and len(null) or named)
    ):
        raise ModelError(
            f"Give the values to test by name, as in test({space.parameters[0]}=1). For a function "
            'of the parameters, write fit.derive("a - b").test(0).'
        )
    given = {**({} if null is None else null), **named}
    space.check_names(given, space.parameters)
    for name, value in given.items():
        allowed = space.ranges[name]
        if (
            np.isscalar(value)
            and value in (allowed.low, allowed.high)
            and not allowed.contains(value)
        ):
            raise NotRegularError(
                f"{name} = {value:g} is the open edge of the range {allowed}. The model is not "
                "defined or not identified there, so χ² does not apply."
            )
    values = [space.read_number(name, value) for name, value in given.items()]
    return Parameters(space, [*map(space.index, given)]), np.array(values)
