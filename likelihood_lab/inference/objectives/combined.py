"""A sum of log likelihoods, whose parameters are shared by name."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ...errors import ModelError
from ...models.parameters import ParameterSpace
from ...models.ranges import Range
from ...numerics.arrays import Array, unpack
from ...numerics.maximiser.surface import Limits, Summit
from .objective import Fixed, Objective


def _shared(name: str, one: Range, other: Range) -> Range:
    """The values that two parts both allow."""
    if one == other or one.whole or other.whole:
        if one != other:
            raise ModelError(f"{name} must have the same range in each part: {one} and {other}.")
        return one
    low, high = max(one.low, other.low), min(one.high, other.high)
    if not low < high:
        raise ModelError(f"The ranges of {name} in the two parts, {one} and {other}, do not meet.")
    return Range(
        low, high, *(bool(one.contains(end) and other.contains(end)) for end in (low, high))
    )


class SharedSpace(ParameterSpace):
    """The parameters of all the parts."""

    def __init__(self, parts: list[Objective], ranges: dict[str, Range], symbols: dict[str, str]):
        self._spaces = [part.space for part in parts]
        super().__init__(ranges, (), symbols, " + ".join(map(repr, self._spaces)))

    @cached_property
    def regular(self) -> bool:
        return all(space.regular for space in self._spaces)

    @cached_property
    def kinks(self) -> tuple[str, ...]:
        return tuple(n for n in self.parameters if any(n in each.kinks for each in self._spaces))


class Sum(Objective):
    """Each part keeps its own model and data. Shared parameters come last. `places[i]` says
    where part i's parameters are in θ."""

    def __init__(self, parts: Sequence[Objective]) -> None:
        self.parts: list[Objective] = [
            each for part in parts for each in (part.parts if isinstance(part, Sum) else [part])
        ]
        ranges: dict[str, Range] = {}
        for space in (part.space for part in self.parts):
            for name in space.parameters:
                ranges[name] = _shared(
                    name, ranges.get(name, space.ranges[name]), space.ranges[name]
                )
        shared = {n for n in ranges if sum(n in part.space.parameters for part in self.parts) > 1}
        ranges = {name: ranges[name] for name in sorted(ranges, key=shared.__contains__)}
        symbols = {n: p.space.symbol(n) for p in self.parts for n in p.space.parameters}
        if len({*symbols.values()}) < len(symbols):
            symbols = {}
        space = SharedSpace(self.parts, ranges, symbols)
        super().__init__(space, np.sum([part.size for part in self.parts], axis=0))
        self.places = [
            np.array([*map(space.parameters.index, p.space.parameters)]) for p in self.parts
        ]
        self.kinked = tuple(map(space.parameters.index, space.kinks))
        self.precision = max(part.precision for part in self.parts)
        self.vouched_for = all(part.vouched_for for part in self.parts)
        self.may_change = any(part.may_change for part in self.parts)
        self.spurious = any(part.spurious for part in self.parts)
        self.censored = sum(part.censored for part in self.parts)
        counts = [part.observations for part in self.parts]
        self.observations = None if None in counts else sum(counts)  # type: ignore[arg-type]

    @property
    def _pairs(self) -> list[tuple[Objective, Array]]:
        return list(zip(self.parts, self.places, strict=True))

    @cached_property
    def limits(self) -> Limits:  # type: ignore[override]
        shape = (2, self.k, self.count)
        ends, closed = (
            np.broadcast_to(a, shape).copy()
            for a in (self.space.limits.ends, self.space.limits.closed)
        )
        for part, places in self._pairs:
            tighter = (part.limits.ends - ends[:, places]) * [[[1]], [[-1]]] > 0
            ends[:, places] = np.where(tighter, part.limits.ends, ends[:, places])
            closed[:, places] = np.where(tighter, part.limits.closed, closed[:, places])
        return Limits(ends, closed)

    @cached_property
    def constant(self) -> Array:
        return np.sum([part.constant for part in self.parts], axis=0)

    def values(self, theta: Array, rows: Array) -> Array:
        return np.fmax(
            sum(part.values(theta[places], rows) for part, places in self._pairs), -np.inf
        )

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        result = np.zeros((1 + self.k + self.k**2, len(rows)))
        value, gradient, hessian = unpack(result, self.k)
        for part, places in self._pairs:
            own = unpack(part.derivatives(theta[places], rows), len(places))
            value += own[0]
            gradient[places] += own[1]
            hessian[np.ix_(places, places)] += own[2]
        return result

    def possible(self, theta: Array, rows: Array) -> Any:
        return reduce(
            np.logical_and, (part.possible(theta[places], rows) for part, places in self._pairs)
        )

    def _marks(self, method: str, theta: Array, rows: Array) -> Array:
        marks = np.zeros(theta.shape, bool)
        for part, places in self._pairs:
            marks[places] |= getattr(part, method)(theta[places], rows)
        return marks

    def on_boundary(self, theta: Array, rows: Array) -> Array:
        return self._marks("on_boundary", theta, rows)

    def inspect(self, theta: Array, rows: Array) -> Array:
        return self._marks("inspect", theta, rows)

    def lengths(self, rows: Array) -> Array:
        return np.max([part.lengths(rows) for part in self.parts], axis=0)

    def take(self, rows: Array) -> "Sum":
        return Sum([part.take(rows) for part in self.parts])

    def check(self, constants_matter: bool = False) -> None:
        for part in self.parts:
            part.check(constants_matter)

    def candidates(self) -> list[Array]:
        """Each part's own maximum or start, where it knows one, and then all that the parts try."""
        own: list[list[Array]] = [[] for _ in range(self.k)]
        tried: list[list[Array]] = [[] for _ in range(self.k)]
        for part, places in self._pairs:
            starts, values = part.starts({}), part.candidates()
            for j, place in enumerate(places):
                first = (
                    values[j][:1]
                    if starts is None
                    else np.where(np.isfinite(starts[j]), starts[j], values[j][0])
                )
                own[place].append(first)
                tried[place].append(values[j])
        low, high = self.limits.ends
        lists = [
            np.vstack([np.mean([a[0] for a in o], axis=0), *o, *t])
            for o, t in zip(own, tried, strict=True)
        ]
        valid = [(low[j] < values) & (values < high[j]) for j, values in enumerate(lists)]
        return [
            np.where(ok, v, np.take_along_axis(v, ok.argmax(axis=0)[None], 0))
            for v, ok in zip(lists, valid, strict=True)
        ]

    def review(self, ends: Summit, rows: Array, fixed: Fixed) -> None:
        for part, places in self._pairs:
            # No relabelling.
            part.review(Summit(ends.theta[places], *ends.arrays[1:]), rows, {-1: rows})

    def expected(self, theta: Array, rows: Array, basis: Array | None) -> Array:
        result = np.zeros((self.k, self.k, len(rows)))
        for part, places in self._pairs:
            result[np.ix_(places, places)] += part.expected(theta[places], rows, None)
        return result

    def terms(self, theta: Array, rows: Array) -> Array:
        return np.hstack([part.terms(theta[places], rows) for part, places in self._pairs])

    def scores(self, theta: Array, rows: Array, basis: Array | None) -> tuple[Array, Array]:
        every, weights = [], []
        for part, places in self._pairs:
            own, weight = part.scores(theta[places], rows, None)
            every.append(np.zeros((self.k, *weight.shape)))
            every[-1][places] = own
            weights.append(weight)
        return np.concatenate(every, axis=2), np.hstack(weights)

    def resampled(self, rng: np.random.Generator, count: int) -> "Sum":
        return Sum([part.resampled(rng, count) for part in self.parts])

    def simulated(self, rng: np.random.Generator, count: int, theta: Array) -> "Sum":
        return Sum([part.simulated(rng, count, theta[places]) for part, places in self._pairs])

    @property
    def samples(self) -> list[Any]:
        samples = [part.samples for part in self.parts]
        return [each[0] for each in samples] if all(samples) else []

    def refitted_to(self, other: Objective) -> "Sum | None":
        if [s.observations for s in self.samples] != [s.observations for s in other.samples]:
            return None
        return Sum(
            [
                own.refitted_to(theirs)
                for own, theirs in zip(self.samples, other.samples, strict=True)
            ]
        )
