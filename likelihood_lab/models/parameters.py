"""Named parameters: their ranges, which are known, and checks of given values."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import ModelError, NotRegularError
from ..numerics.arrays import Array, any_of
from ..numerics.maximiser.surface import Limits
from ..symbolic.names import NAME, latex_name
from .ranges import REAL, Range, RangeLike, read_range
from .support import Support

Values = dict[str, Any]

MAX_PARAMETERS = 12
# A constraint this near 0 is met exactly, but for rounding in a sum of probabilities.
TIGHT = 1e-14
EDGE_GAPS = (2.0**-38, 2.0**-46)  # A limit at an edge is extrapolated from this far inside...
CONVERGING = 0.01  # ...and is infinite if the two values differ by more than this.
HOLE_GAPS = (2.0**-17, 2.0**-27, 2.0**-37)  # The same, either side of a 0/0...
AGREEING = 1e-3  # ...where the first pair this close has a mean that is right to its square.


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """Check a sample size or another count."""
    if (
        not (isinstance(value, int | float | np.number) and least <= value < math.inf)
        or float(value) % 1
    ):
        raise ModelError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def describe(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in values.items())


def read_parameters(parameters: Mapping[str, RangeLike]) -> dict[str, Range]:
    """The parameters that a user declares."""
    if not isinstance(parameters, Mapping) or not parameters:
        raise ModelError('Give each parameter a range, as in parameters={"rate": (0, inf)}.')
    if len(parameters) > MAX_PARAMETERS:
        raise ModelError(f"There are {len(parameters)} parameters; the limit is {MAX_PARAMETERS}.")
    for name in parameters:
        if name == "x" or not (isinstance(name, str) and re.fullmatch(NAME, name)):
            raise ModelError(f"{name!r} cannot name a parameter: use one word, other than x.")
    return {name: read_range(given, name) for name, given in parameters.items()}


class Derives:
    """A class whose cached properties are left out of a pickle, to be derived again."""

    def __getstate__(self) -> dict[str, Any]:
        def cached(name: str) -> bool:
            return isinstance(getattr(type(self), name, None), cached_property)

        return {name: value for name, value in self.__dict__.items() if not cached(name)}


@lru_cache(maxsize=200)
def _limits(ranges: tuple[Range, ...]) -> Limits:
    ends = np.array([[r.low, r.high] for r in ranges], float).reshape(-1, 2)
    closed = np.array([[r.closed_low, r.closed_high] for r in ranges], bool).reshape(-1, 2)
    return Limits(ends.T[..., None], closed.T[..., None])


class ParameterSpace(Derives):
    """`known` holds the values that were given, and `parameters` names the rest, in order."""

    ranges: dict[str, Range] = {}
    known: dict[str, float] = {}
    parameters: tuple[str, ...] = ()
    symbols: dict[str, str] = {}  # How the lectures write each parameter, in LaTeX.
    # What is said of the data. A sum of likelihoods, or a function, says none of it.
    support = Support(REAL)
    discrete = False
    columns: tuple[str, ...] = ()  # The entries of an observation.
    constraints: tuple[symbolic.Expr, ...] = ()  # What must not be negative, beyond the ranges.

    def __init__(
        self,
        ranges: Mapping[str, Range],
        constraints: Sequence[symbolic.Expr] = (),
        symbols: Mapping[str, str] | None = None,
        label: str = "the likelihood",
    ) -> None:
        self.ranges, self.parameters, self._label = dict(ranges), tuple(ranges), label
        self.constraints, self.symbols = tuple(constraints), dict(symbols or {})

    @cached_property
    def rows(self) -> int | None:
        """How many rows of covariates there are, or None if all observations are alike."""
        return None

    @cached_property
    def design(self) -> Array | None:
        """The (n, p) matrix of a regression that is linear in its columns, or else None."""
        return None

    @cached_property
    def regular(self) -> bool:
        """False if the support is declared to move with an unknown parameter."""
        return True

    @cached_property
    def kinks(self) -> tuple[str, ...]:
        """The parameters in which the log likelihood has corners, as with |x − location|."""
        return ()

    def __repr__(self) -> str:
        return self._label

    def symbol(self, name: str) -> str:
        """A parameter's symbol in LaTeX, without the dollar signs."""
        return self.symbols.get(name) or latex_name(name)

    @property
    def limits(self) -> Limits:
        return _limits(tuple([self.ranges[name] for name in self.parameters]))

    def require_regular(self, what: str, irregular: Array) -> None:
        """Refuse, if the (k, B) marks show a parameter that moves a sharp end of the support."""
        if irregular.any():
            moving = ", ".join(np.array(self.parameters)[irregular.any(axis=1)])
            raise NotRegularError(
                f"{what} does not apply: the support moves with {moving}, and the density does not "
                "fall to 0 fast enough at that end, so the usual large-sample theory fails."
            )

    def named(self, theta: Any) -> Values:
        return dict(zip(self.parameters, theta, strict=True))

    def allows(self, values: Values) -> Any:
        """Whether the unknown parameters' `values` meet the constraints."""
        allowed: Any = True
        for constraint in self.constraints:
            allowed = allowed & (symbolic.evaluate(constraint, self.known | values) >= -TIGHT)
        return allowed

    def pressing(self, theta: Any) -> list[Any]:
        """For each parameter in a constraint that is tight, the sign of a move that slackens it."""
        signs: list[Any] = [0.0] * len(self.parameters)
        for constraint in self.constraints if self.limits.any_closed else ():
            values = self.known | self.named(theta)
            tight = symbolic.evaluate(constraint, values) <= TIGHT
            for j, name in enumerate(self.parameters if np.any(tight) else ()):
                slope = symbolic.evaluate(
                    symbolic.derivative(constraint, symbolic.Symbol(name)), values
                )
                signs[j] = np.where(tight & (slope != 0), np.sign(slope), signs[j])
        return signs

    def at_limits(self, function: Callable[[Any], Array], theta: Any) -> Array:
        """Evaluate a log density, taking the limit where it is 0 × log 0, or 0/0."""
        value = function(theta)
        if not any_of(np.isnan(value)):
            return value
        if any(np.any(move) for move in self._inwards(theta)):
            near, nearer = (function(self.inset(theta, gap)) for gap in EDGE_GAPS)
            change = nearer - near
            limit = np.where(np.abs(change) < CONVERGING, nearer + change / 255, change * np.inf)
            value = np.where(np.isnan(value), limit, value)
        holes = self._holes(theta)
        for gap in HOLE_GAPS if any(map(np.any, holes)) else ():
            if np.isnan(value).any():
                up, down = (
                    function([t + move * hole for t, hole in zip(theta, holes, strict=True)])
                    for move in (gap, -gap)
                )
                value = np.where(
                    np.isnan(value) & (abs(up - down) < AGREEING), (up + down) / 2, value
                )
        return value

    def inset(self, theta: Any, gap: float) -> list[Array]:
        """Move the parameters that are on an edge a little way inside."""
        moves = zip(theta, self._inwards(theta), strict=True)
        return [value + move * gap * np.maximum(np.abs(value), 1) for value, move in moves]

    def _inwards(self, theta: Any) -> list[Any]:
        # Moves down outweigh moves up, which leaves room for a last probability.
        moves, k = [], len(self.parameters)
        for name, value, sign in zip(self.parameters, theta, self.pressing(theta), strict=True):
            allowed = self.ranges[name]
            move = np.where(value == allowed.low, 1, k * np.where(value == allowed.high, -1, sign))
            moves.append(0 if allowed.whole else move)
        return moves

    def _holes(self, theta: Any) -> list[Any]:
        """Which parameters are at 0 or 1 inside their ranges, where formulas divide 0 by 0."""
        ranges = (self.ranges[name] for name in self.parameters)
        return [
            ((value == 0) | (value == 1)) & (r.low < value) & (value < r.high) & (not r.whole)
            for value, r in zip(theta, ranges, strict=True)
        ]

    def read_values(self, values: Any, named: Values, arrays: bool = False) -> Values:
        """Check a value for each unknown parameter, given by keyword or in a mapping."""
        given = self.read_some(values, named, arrays)
        if missing := [name for name in self.parameters if name not in given]:
            raise ModelError(f"{self!r} needs a value for {', '.join(missing)}.")
        if not arrays and not self.allows(given):
            needs = " and ".join(f"{constraint} ≥ 0" for constraint in self.constraints)
            raise ModelError(f"{describe(given)} is impossible: {self!r} needs {needs}.")
        return given

    def read_some(self, values: Any, named: Values, arrays: bool = False) -> Values:
        """The same, for as many of the parameters as are given."""
        if values is not None and not hasattr(values, "keys"):
            shown = values if isinstance(values, int | float) else "..."
            raise ModelError(f"Give each parameter by name, as in {self.parameters[0]}={shown}.")
        given = {**({} if values is None else values), **named}
        self.check_names(given, self.parameters)
        return {n: self.read_number(n, given[n], arrays) for n in self.parameters if n in given}

    def index(self, name: str | None) -> int:
        """A parameter's place. The name may be left out if there is only one."""
        if name is None and len(self.parameters) > 1:
            raise ModelError(f"Say which parameter: {', '.join(self.parameters)}.")
        self.check_names([] if name is None else [name], self.parameters)
        return 0 if name is None else self.parameters.index(name)

    def check_names(self, given: Any, expected: tuple[str, ...]) -> None:
        for name in given:
            if name not in expected:
                known = isinstance(name, str) and name in self.ranges
                problem = "is known already" if known else "is not a parameter"
                raise ModelError(f"{name!r} {problem}. The parameters are {', '.join(expected)}.")

    def read_number(self, name: str, value: Any, arrays: bool = False) -> Any:
        number = np.asarray(value)
        if number.dtype.kind not in "biuf" or (number.ndim and not arrays):
            raise ModelError(f"{name} must be a number, not {value!r:.60}.")
        inside = self.ranges[name].contains(number)
        if not inside.all():
            raise ModelError(f"{name} must lie in {self.ranges[name]}, not {number[~inside][0]:g}.")
        return number.astype(float) if arrays else float(number)
