"""Seeded values at which to try a formula out, and what trying it shows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .. import symbolic
from ..numerics.arrays import Array, quietly
from ..numerics.stretch import from_line
from .parameters import TIGHT, Values
from .ranges import Range
from .support import Support

Ranges = tuple[tuple[str, Range], ...]  # Hashable. A known value is a range of one point.
SIGN_PROBES = 300
NOISE = 1e-9  # Relative. A smaller bend may be rounding error in a long formula.
SPIKE = 3  # At a corner, the bend is more than this many times those a few steps either side.


@lru_cache(maxsize=50)
def _uniforms(seed: int, count: int, width: int) -> Array:
    return np.random.default_rng(seed).uniform(-1, 1, (count, width))


def probe_values(ranges: Mapping[str, Range], count: int, reach: float) -> Values:
    """Values spread over the ranges, within `reach` of an ordinary one on the stretched scale."""
    values = {}
    for (name, allowed), u in zip(ranges.items(), _uniforms(0, len(ranges), count), strict=True):
        value = from_line(0.6 + reach * u, allowed.low, allowed.high)
        if allowed.low == allowed.high:
            value = np.full(count, allowed.low)
        elif allowed.whole:
            value = np.clip(np.ceil(value + 5), allowed.low, allowed.high)
        values[name] = value
    return values


def probe_data(support: Support, discrete: bool, values: Values, reach: float) -> Array:
    """One possible observation for each of the probe values."""
    count = max(map(np.size, values.values()))
    x = from_line(reach * _uniforms(1, 1, count)[0], *support.ends(values))
    return np.round(x) if discrete else x


def signs(values: Values) -> Callable[[symbolic.Expr], int]:
    """The sign of a formula, if it is the same at all these values."""

    def sign(part: symbolic.Expr) -> int:
        if not symbolic.names_in(part) <= values.keys():
            return 0
        result: Any = symbolic.evaluate(part, values)
        slack = TIGHT if part.is_Add else 0
        if not np.any(np.abs(result) > slack):  # It may have underflowed, and kept only its sign.
            found = np.unique(np.copysign(1, result))
            return 0 if part.is_Add or len(found) > 1 else int(found[0])
        return 1 if not np.any(result < -slack) else 0 if np.any(result > 0) else -1

    return sign


@lru_cache(maxsize=500)
@quietly()
def with_open_logs(
    expression: symbolic.Expr, ranges: Ranges, support: Support | None, discrete: bool
) -> symbolic.Expr:
    """Open up the logs of products and sums whose parts keep their signs wherever they are
    tried."""
    values = probe_values(dict(ranges), SIGN_PROBES, reach=6)
    if support is not None:
        values["x"] = probe_data(support, discrete, values, reach=6)
    return symbolic.open_logs(expression, signs(values))


@lru_cache(maxsize=500)
@quietly()
def may_be_negative(expression: symbolic.Expr, ranges: Ranges) -> bool:
    return any(
        signs(probe_values(dict(ranges), SIGN_PROBES, reach))(expression) < 1 for reach in (3, 20)
    )


@quietly()
def swept_kinks(
    log_density: Callable[[Array, list[Any]], Array],
    support: Support,
    discrete: bool,
    values: Values,
    unknown: Mapping[str, Range],
) -> frozenset[str]:
    """Sweep each unknown parameter past a few observations, and look for a spike in the bend."""
    x, found = probe_data(support, discrete, values, reach=1.5)[:, None], set()
    for name, allowed in unknown.items() if not discrete else ():
        sweep = from_line(np.linspace(-4, 4, 321), allowed.low, allowed.high)
        curve = log_density(
            x, [sweep if n == name else value[:, None] for n, value in values.items()]
        )
        bend = np.abs(np.diff(curve, 2))
        around = np.maximum(bend[:, :-6], bend[:, 6:])
        noise = NOISE * (1 + np.abs(curve[:, 4:-4]))
        if (
            not allowed.whole
            and ((bend[:, 3:-3] > SPIKE * around + noise) & (bend[:, 3:-3] < np.inf)).any()
        ):
            found.add(name)
    return frozenset(found)
