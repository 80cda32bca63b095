"""A model from one of the distributions in `scipy.stats`."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from time import thread_time
from typing import Any

import numpy as np

from ..errors import ModelError
from ..numerics.arrays import Array, all_of, quietly, stacked
from .binding import one_at_a_time
from .model import Model
from .parameters import Values
from .probes import probe_data, probe_values, swept_kinks
from .ranges import POSITIVE, REAL, Integers, Range
from .support import Support

SUBTRACTED = np.log(1e-6)  # Below this, a tail that SciPy finds as 1 − cdf has lost its digits...
UNDERFLOWING = -650.0  # ...and below this, so has any.
SLOW = 2e-4  # Seconds for one value. Such a density is called value by value, to allow giving up.
PROBES = 40
# From an unchecked formula.
OUT_OF_ITS_DEPTH = (
    ArithmeticError,
    ValueError,
    TypeError,
    IndexError,
)
TAKE_FRACTIONS = ("erlang", "nbinom")  # SciPy lists a shape as whole, but any positive one will do.
UNSUITABLE = {
    "vonmises": "repeats along the whole line, so it is no density there: use stats.vonmises_line",
    "poisson_binom": "takes a list as its parameter, and a parameter is one number",
}


def _shape_ranges(distribution: Any) -> dict[str, Range]:
    if not hasattr(distribution, "_shape_info"):  # A user's subclass. SciPy's default is positive.
        return dict.fromkeys((distribution.shapes or "").replace(",", " ").split(), POSITIVE)
    ranges: dict[str, Range] = {}
    for shape in distribution._shape_info():
        low, high = map(float, shape.domain)  # SciPy marks an open end by the next number inside.
        ends = [
            float(np.round(end, 9)) if abs(end) < 1e300 else end * np.inf for end in (low, high)
        ]
        if shape.integrality and distribution.name in TAKE_FRACTIONS:
            ranges[shape.name] = POSITIVE
        elif shape.integrality:
            ranges[shape.name] = Integers(
                np.ceil(low) if low > -1e300 else -np.inf,
                np.floor(high) if high < 1e300 else np.inf,
            )
        else:
            ranges[shape.name] = Range(
                ends[0] + 0.0, ends[1] + 0.0, ends[0] == low > -np.inf, ends[1] == high < np.inf
            )
    return ranges


class ScipyModel(Model, made_from="scipy"):
    """It uses SciPy's density, tails and sampler. Derivatives are numerical."""

    written = None
    several_maxima = True
    draws_smoothly = False

    @quietly()
    def __init__(self, distribution: Any, **known: Any) -> None:
        from scipy import stats  # Slow to import, but whoever calls this has done so.

        if not isinstance(distribution, stats.rv_continuous | stats.rv_discrete):
            frozen = getattr(getattr(distribution, "dist", None), "name", "gamma")
            raise ModelError(
                f"Give a distribution of single numbers itself, with no brackets, as in "
                f"from_scipy(stats.{frozen}). Keywords after it make parameters known."
            )
        if distribution.name in UNSUITABLE:
            raise ModelError(f"stats.{distribution.name} {UNSUITABLE[distribution.name]}.")
        self._scipy, self.discrete = distribution, isinstance(distribution, stats.rv_discrete)
        self._shapes = shapes = _shape_ranges(distribution)
        self.ranges = shapes if self.discrete else shapes | {"loc": REAL, "scale": POSITIVE}
        tried = self._valid_shapes(
            {n: v for n, v in known.items() if n in shapes and v is not None}
        )
        ends = stacked(self._call("support", *tried.values()), (PROBES,))
        always = np.isfinite(ends).all(axis=1)
        usual = {} if self.discrete else dict([("loc", 0.0), ("scale", 1.0)][: always.sum()])
        self._given, known = known, usual | known
        self._declare_support(ends, tried, known)
        super().__init__(known)

    def _valid_shapes(self, known: Values) -> Values:
        """Ordinary shapes that SciPy allows together, with the known ones as they are."""
        values = probe_values(self._shapes, 20 * PROBES, reach=2)
        for name, value in known.items():
            values[name] = np.resize(self.read_number(name, value, arrays=True), 20 * PROBES)
        for name, allowed in self._shapes.items():
            if allowed.whole and name not in known and known:  # It may have to exceed the others.
                values[name][::2] = np.minimum(
                    values[name][::2] + sum(map(np.max, known.values())) // 1, allowed.high
                )
        valid = np.flatnonzero(
            np.broadcast_to(self._call("_argcheck", *values.values()), 20 * PROBES)
        )
        if not len(valid):
            raise ModelError(
                f"SciPy does not allow these values of the shapes of {self._scipy.name}."
            )
        self._ordinary = {name: value[np.resize(valid, PROBES)] for name, value in values.items()}
        return self._ordinary

    def _declare_support(self, ends: Array, tried: Values, known: Values) -> None:
        """Each end that is a number, or one of the shapes, goes into `support` as a formula."""
        fixed, moving, hidden = [-np.inf, np.inf], [None, None], False
        for side, end in enumerate(ends):
            same = [name for name, value in tried.items() if (value == end).all()]
            constant = (end == end[0]).all() and not any(np.ndim(v) for v in known.values())
            if constant and np.isinf(end[0]):
                continue
            if not (same or (end == end[0]).all()):
                hidden = True
            elif (
                same
                or not self.discrete
                and (known.get("loc") is None or end[0] and known.get("scale") is None)
            ):
                moving[side] = self._moving_end(same[0] if same else end[0])
            elif not any(np.ndim(known.get(name, 0)) for name in ("loc", "scale")):
                fixed[side] = known.get("loc", 0) + (end[0] and end[0] * known.get("scale", 1))
        if self.discrete and (ends[0] >= 0).all():
            fixed[0] = max(fixed[0], 0)
        self.support = Support(
            Range(fixed[0], fixed[1], np.isfinite(fixed[0]), np.isfinite(fixed[1])), *moving
        )
        self._hidden = hidden

    def _moving_end(self, standard: str | float) -> Any:
        """An end of the support, given the shape's name or the number that it is at first."""
        import sympy  # Slow to import, and most distributions have no such end.

        end = sympy.Symbol(standard) if isinstance(standard, str) else sympy.nsimplify(standard)
        return end if self.discrete else sympy.Symbol("loc") + sympy.Symbol("scale") * end

    def __repr__(self) -> str:
        given = [
            f"{n}={v if v is None else format(v, '.12g') if np.ndim(v) == 0 else '[...]'}"
            for n, v in self._given.items()
        ]
        return f"Model.from_scipy({', '.join([self.name, *given])})"

    @property
    def name(self) -> str:
        return str(self._scipy.name)

    @property
    def sets_ends(self) -> frozenset[str]:
        return frozenset(self.ranges) if self._hidden else self.support.names

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):  # SciPy warns of values that it makes NaN.
            return getattr(self._scipy, method)(*arguments, **options)

    def _checked(self, x: Array, *theta: Any) -> Array:
        try:
            return self._call("logpmf" if self.discrete else "logpdf", x, *theta)
        except OverflowError:
            return np.full(np.broadcast(x, *theta).shape, np.nan)

    def _direct(self, x: Array, *theta: Any) -> Array:
        """SciPy's own formula, without the checks that take ten times as long as it does."""
        *shapes, loc, scale = (*theta, 0, 1) if self.discrete else theta
        z, scipy = (x - loc) / scale, self._scipy
        with warnings.catch_warnings(action="ignore"), suppress(*OUT_OF_ITS_DEPTH):
            valid = np.logical_and(scipy._argcheck(*shapes), scale > 0)
            if not (all_valid := all_of(valid)):  # The formula gets only what SciPy would give it.
                ordinary = self._ordinary.values()
                shapes = [np.where(valid, s, o[0]) for s, o in zip(shapes, ordinary, strict=True)]
            low, high = scipy._get_support(*shapes)
            inside = (
                (low <= z) & (z <= high) & (z == np.floor(z))
                if self.discrete
                else scipy._support_mask(z, *shapes)
            )
            if not (all_inside := all_of(inside)):
                outside, middle = np.where(np.isnan(z), z, -np.inf), np.clip(0, low + 1, high - 1)
                middle = np.where(np.isfinite(high - low), (low + high) / 2, middle)
                z = np.where(inside, z, np.floor(middle) if self.discrete else middle)
            value = (scipy._logpmf if self.discrete else scipy._logpdf)(z, *shapes) - np.log(scale)
            value = value if all_inside else np.where(inside, value, outside)
            value = value if all_valid else np.where(valid, value, np.nan)
            shape = np.broadcast(x, *theta).shape
            return value if value.shape == shape else np.full(shape, value)
        return self._checked(x, *theta)

    def _one_by_one(self, x: Array, *theta: Any) -> Array:
        return one_at_a_time(self._checked, x, *theta)

    @cached_property
    def _probes(self) -> Values:
        values = {n: v[:4] for n, v in self._ordinary.items()} | {
            "loc": np.zeros(4),
            "scale": np.ones(4),
        }
        given = {n: np.resize(v, 4) for n, v in (self.known | self.map.columns).items()}
        return {name: (values | given)[name] for name in self.ranges}

    @cached_property
    @quietly()
    def _log_density(self) -> Callable[..., Array]:
        """The quickest way to evaluate the density that agrees with SciPy's usual way."""
        low, high = stacked(self.ends(self._probes), (4,))[:, :, None]
        x = probe_data(Support(REAL), False, {"": np.zeros(2)}, 1)
        x = np.where(
            np.isfinite(low + high),
            low + (high - low) * (x + 1) / 2,
            np.where(np.isfinite(low), low + 1 + x, np.minimum(high - 1, 0) + x),
        )
        x, theta = (
            np.round(x) if self.discrete else x,
            [value[:, None] for value in self._probes.values()],
        )
        began = thread_time()
        direct = self._direct(x, *theta)
        if thread_time() - began > 10 * SLOW * x.size:
            return self._one_by_one
        return (
            self._direct
            if np.allclose(direct, self._checked(x, *theta), equal_nan=True)
            else self._checked
        )

    def evaluate(self, x: Array, theta: list[Any]) -> Array:
        return self._log_density(x, *theta)

    @cached_property
    def kinked(self) -> frozenset[str]:
        if self._log_density == self._one_by_one:
            return frozenset()
        return swept_kinks(
            self.evaluate, self.support, self.discrete, self._probes, self.map.variables
        )

    def ends(self, values: Values) -> tuple[Any, Any]:
        if not self._hidden:
            return super().ends(values)
        return self._call("support", *(values[name] for name in self.ranges))

    def _has(self, *methods: str) -> bool:
        """Whether the distribution has its own formula, in place of SciPy's slow general method."""
        general = [
            base
            for base in type(self._scipy).__mro__
            if base.__name__ in ("rv_continuous", "rv_discrete")
        ][0]
        return any(
            getattr(type(self._scipy), name) is not getattr(general, name) for name in methods
        )

    def tails(self, x: Array, values: Values) -> tuple[Array, Array] | None:
        if not self._has("_cdf"):
            return None
        theta = [values[name] for name in self.ranges]
        below, above = (np.log(self._call(method, x, *theta)) for method in ("cdf", "sf"))
        floor = UNDERFLOWING if self._has("_sf") else SUBTRACTED
        return np.where(below > UNDERFLOWING, below, np.nan), np.where(above > floor, above, np.nan)

    def draw(
        self, rng: np.random.Generator, shape: tuple[int, int], values: Values
    ) -> Array | None:
        if not self._has("_rvs", "_ppf"):
            return None
        whole = {name for name, allowed in self.ranges.items() if allowed.whole}
        theta = [np.int64(values[n]) if n in whole else values[n] for n in self.ranges]
        return self._call("rvs", *theta, size=shape, random_state=rng)

    def mean_of(self, values: Values) -> Array | None:
        return (
            self._call("mean", *(values[name] for name in self.ranges))
            if self._has("_stats", "_munp")
            else None
        )
