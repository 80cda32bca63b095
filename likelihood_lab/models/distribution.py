"""A family at given values of its parameters: its tails, quantiles, mean and random draws."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import ModelError, NotRegularError
from ..numerics.arrays import Array, log_difference, quietly, slices, stacked
from ..numerics.integration.frames import Continuum, Frame, Lattice, LogFunction
from ..numerics.integration.panels import log_tails
from ..numerics.integration.tables import Table
from .family import Family
from .maps import HIGH, LOW
from .parameters import Values, describe

MASS = 1e-5  # A total further than this from 1 is no rounding or quadrature error.
MOST_COUNTED = 500  # Terms. A longer sum is quicker in panels.
AT_A_TIME = 200  # Distributions integrated together, which bounds the memory.
FAR_OUT = 1e-4  # Beyond this probability, a table's quantile has too few digits of the tail.


class Distribution:
    """The `values` are numbers or arrays, which broadcast to `shape`: a distribution for each
    entry.

    If they include LOW and HIGH, each is truncated to those ends, which it includes. `near` gives
    three quartiles of where the mass is thought to lie, which saves looking for it.
    """

    def __init__(self, family: Family, values: Values, near: Array | None = None) -> None:
        self.family, self.values, self.near = family, values, near
        self.own = {name: values[name] for name in family.ranges}
        self.truncated = LOW in values

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*map(np.shape, self.values.values()))

    @cached_property
    def _flat(self) -> Array:
        return stacked(self.values.values()).reshape(len(self.values), -1)

    def __len__(self) -> int:
        return self._flat.shape[1]

    def __getitem__(self, chosen: Any) -> "Distribution":
        """Some of the distributions, counted through the flattened `shape`."""
        values = dict(zip(self.values, self._flat[:, chosen], strict=True))
        return Distribution(self.family, values, self.near)

    def _described(self, owner: int) -> str:
        return describe({name: value for name, value in self[owner].own.items()})

    def supports(self, x: Array) -> Any:
        """Whether the parameters are allowed, and x lies in the support and in the window."""
        family = self.family
        possible = family.space.allows(self.own)
        if family.columns == ("x",):
            low, high = family.support.ends(self.own)
            possible = possible & family.support.fixed.contains(x) & (low <= x) & (x <= high)
            possible = possible & (x == np.floor(x)) if family.discrete else possible
        if self.truncated:
            possible = possible & (self.values[LOW] <= x) & (x <= self.values[HIGH])
        return possible

    @staticmethod
    def window_of(values: Values, discrete: bool) -> tuple[Any, Any]:
        """What the values that can be seen lie above, and at or below."""
        low, high = values.get(LOW, -np.inf), values.get(HIGH, np.inf)
        return (np.ceil(low) - 1, np.floor(high)) if discrete else (low, high)

    @property
    def window(self) -> tuple[Any, Any]:
        return self.window_of(self.values, self.family.discrete)

    @cached_property
    def log_seen(self) -> Any:
        """The log probability of the window."""
        return self.log_between(*self.window) if self.truncated else 0.0

    def log_density(self, x: Array) -> Array:
        value = self.family.log_inside(x, [*self.own.values()]) - self.log_seen
        return np.where(self.supports(x) & ~np.isnan(value), value, -np.inf)

    def cdf(self, x: Array) -> Array:
        low, high = self.window
        return np.exp(np.minimum(self.log_between(low, np.clip(x, low, high)) - self.log_seen, 0))

    def log_between(self, lower: Any, upper: Any) -> Array:
        """log P(lower < X ≤ upper) before any truncation, from whichever tail is smaller."""
        if np.all(upper == np.inf):
            return self.log_tails(lower, (False, True))[1]
        if np.all(lower == -np.inf):
            return self.log_tails(upper, (True, False))[0]
        below, above = self.log_tails(stacked([lower, upper], self.shape))
        value = np.where(above[0] < below[1], log_difference(*above), log_difference(*below[::-1]))
        return np.where(lower < upper, value, -np.inf)

    def log_tails(self, x: Any, wanted: tuple[bool, bool] = (True, True)) -> Array:
        """log P(X ≤ x) and log P(X > x) before any truncation; NaN if a `wanted` one cannot be
        had."""
        if self.family.columns != ("x",):
            raise ModelError(
                f"This needs single numbers, and {self.family!r} observations are rows."
            )
        x = np.floor(x) if self.family.discrete else np.asarray(x, dtype=float)
        low, high = self.family.ends(self.own)
        under, over = (x < low) if self.family.discrete else (x <= low), x >= high
        given = self.family.tails(x, self.own)
        shape = np.broadcast_shapes(x.shape, self.shape)
        tails = np.full((2, *shape), np.nan) if given is None else stacked(given, shape)
        tails[0] = np.where(under, -np.inf, np.where(over, 0, tails[0]))
        tails[1] = np.where(under, 0, np.where(over, -np.inf, tails[1]))
        for way in (self._counted_tails, self._integrated_tails):
            todo = np.isnan(tails[list(wanted)]).any(axis=0) & ~np.isnan(x)
            if not todo.any():
                break
            owners = np.broadcast_to(np.arange(len(self)).reshape(self.shape), shape)[todo]
            tails[:, todo] = way(np.broadcast_to(x, shape)[todo], owners, wanted)
        return tails

    def _counted_tails(self, x: Array, owners: Array, wanted: tuple[bool, bool]) -> Array:
        """For a small count, add up the lower tail. The upper is the rest, unless that is tiny."""
        support, tails = self.family.support, np.full((2, len(x)), np.nan)
        if not self.family.discrete or support.names:
            return tails
        first = np.ceil(support.fixed.low)
        small = np.flatnonzero(x - first < MOST_COUNTED)
        for part in slices(len(small), 10 * AT_A_TIME):
            chosen = small[part]
            distinct, each = np.unique(owners[chosen], return_inverse=True)
            counts = np.arange(first, x[chosen].max() + 1)[None]
            logs = np.fmax(self[distinct].flat_log(counts, np.arange(len(distinct))), -np.inf)
            below = np.logaddexp.accumulate(logs, axis=1)[each, (x[chosen] - first).astype(int)]
            rest = -np.expm1(below)
            tails[0, chosen] = np.where(below < MASS, np.minimum(below, 0), np.nan)
            tails[1, chosen] = np.where(rest > FAR_OUT, np.log1p(-np.exp(below)), np.nan)
        return tails

    def _integrated_tails(self, x: Array, owners: Array, wanted: tuple[bool, bool]) -> Array:
        """Each distribution is integrated once, over panels that break at all of its points."""
        order = np.argsort(owners, kind="stable")
        distinct, first, counts = np.unique(owners[order], return_index=True, return_counts=True)
        places = order[first[:, None] + np.minimum(np.arange(counts.max()), counts[:, None] - 1)]
        tails = np.full((2, len(x)), np.nan)
        for part in slices(len(distinct), 20_000 // (counts.max() + 50)):
            some, chosen = (
                Distribution(self.family, self[distinct[part]].own, self.near),
                places[part],
            )
            for guess in (True, False):  # If the total is not 1, the mass was not where expected.
                smooth = not (self.family.kinked or self.family.thresholds or self.family.centres)
                hints = some._hints[:, : 0 if guess and self.near is not None and smooth else None]
                below, above, good = log_tails(
                    some.flat_log, some._whole_frame(guess), x[chosen], hints, wanted
                )
                total = np.logaddexp(below[:, 0], above[:, 0])
                good &= np.abs(total) < MASS
                tails[:, chosen[good]] = np.array([below, above])[:, good] - total[good, None]
                if good.all() or self.near is None:
                    break
                some, chosen = some[~good], chosen[~good]
        return tails

    def flat_log(self, x: Array, owners: Array) -> Array:
        """The log density before truncation, when the values are flat arrays that `owners`
        index."""
        return self.family.log_inside(x, [value[owners, None] for value in self.own.values()])

    @cached_property
    def _hints(self) -> Array:
        """A peak or a kink is often at the value of a parameter."""
        places = [*self.own.values(), *self.family.thresholds, *self.family.centres]
        hints = stacked(places, self.shape).T
        return (
            hints
            if self.near is None
            else np.column_stack([hints, np.tile(self.near, (len(hints), 1))])
        )

    def _frame(self, guess: bool) -> Frame:
        family = self.family
        natural = stacked(family.ends(self.own), self.shape)
        window = stacked([self.values.get(LOW, -np.inf), self.values.get(HIGH, np.inf)], self.shape)
        ends = np.array([np.maximum(natural[0], window[0]), np.minimum(natural[1], window[1])])
        fixed = family.support.fixed
        moving = (ends == natural) & (ends != [[fixed.low], [fixed.high]])
        kind = Lattice if family.discrete else Continuum
        ends = np.array([np.ceil(ends[0]), np.floor(ends[1])]) if family.discrete else ends
        if guess and self.near is not None:
            frame = kind.around(self.near[:, None], ends, moving)
            if np.isfinite(frame.centre + frame.width).all():
                return frame
        return kind.find(self.flat_log, ends, moving, self._hints)

    def _whole_frame(self, guess: bool) -> Frame:
        """The same, cut short where a density that nobody has vouched for stops being defined."""
        frame = self._frame(guess)
        return (
            frame if self.family.vouched_for else frame.with_hidden_ends(self.flat_log, self._hints)
        )

    def table_of(self, log_f: LogFunction) -> Table:
        """Weighted points for another function on the same support."""
        frame = self._frame(False)
        return Table(log_f, frame.find(log_f, frame.ends, frame.moving, self._hints), self._hints)

    @quietly()
    def raw_table(self, emphasis: LogFunction | None = None) -> Table:
        """Weighted points for each density, whatever its total may be."""
        if self.family.columns != ("x",):
            raise ModelError(
                f"This needs single numbers, and {self.family!r} observations are rows."
            )
        flat = self[:]
        seen = np.broadcast_to(flat.log_seen, len(flat))

        def log_f(x: Array, owners: Array) -> Array:
            return flat.flat_log(x, owners) - seen[owners, None]

        for guess in (False,) if self.near is None else (True, False):
            table = Table(log_f, flat._whole_frame(guess), flat._hints, emphasis)
            if not guess or (np.abs(table.total / self.family.mass - 1) < MASS).all():
                break
        return table

    def table(self, emphasis: LogFunction | None = None) -> Table:
        """Weighted points that stand for each distribution."""
        self.family.require_normalised()
        table = self.raw_table(emphasis)
        if emphasis is None:
            self.require_mass(table, unsure=True)
        return table

    def require_mass(self, table: Table, unsure: bool) -> None:
        """Refuse a total that is wrong or, if asked, one that is `unsure`."""
        gap = np.abs(table.total / self.family.mass - 1)
        wrong = (gap == np.inf) | (gap > MASS + 10 * table.error / self.family.mass)
        if wrong.any():
            owner = int(wrong.argmax())
            raise ModelError(not_one(self.family, self._described(owner), table, owner))
        if unsure and not (gap < MASS).all():
            raise ModelError(
                f"At {self._described(int((gap < MASS).argmin()))} the density cannot be "
                "integrated accurately: rounding error swamps it, or its mass is packed too "
                "tightly for floating-point numbers."
            )

    def _by_table(self, work: Callable[["Distribution", Table, slice], Array]) -> Array:
        """Do some work on a few of the distributions at a time, and join its last axes."""
        parts = [(self[part], part) for part in slices(len(self), AT_A_TIME)]
        return np.concatenate([work(some, some.table(), part) for some, part in parts], axis=-1)

    def quantile(self, u: Array) -> Array:
        """The inverse of `cdf`. The last axes of u broadcast against `shape`."""
        shape = np.broadcast_shapes(u.shape, self.shape)
        if len(self) == 1:
            return self.table().quantile(u).reshape(shape)
        u = np.broadcast_to(u, shape).reshape(-1, len(self))
        return self._by_table(
            lambda some, table, part: table.quantile(u[:, part], np.arange(len(some)))
        ).reshape(shape)

    def exact_quantile(self, u: Array) -> Array:
        """The same for one distribution, with the far tails solved to their own digits."""
        table = self.table()
        x, far = np.array(table.quantile(u)), (np.minimum(u, 1 - u) < FAR_OUT) & (u > 0) & (u < 1)
        if far.any() and not self.family.discrete:
            from scipy.optimize.elementwise import find_root  # Slow to import, and seldom needed.

            def excess(t: Array, u: Array) -> Array:
                point, (low, high) = table.frame.position(t[:, None], 0)[:, 0], self.window
                below, above = self.log_between(low, point), self.log_between(point, high)
                gap = np.where(u < 0.5, below - np.log(u), np.log1p(-u) - above)
                return np.tanh(np.nan_to_num(gap - np.where(u < 0.5, 1, -1) * self.log_seen) / 1000)

            t = find_root(excess, tuple(table.frame.span[0]), args=(u[far],))
            x[far] = np.where(t.success, table.frame.position(t.x[:, None], 0)[:, 0], x[far])
        if not self.family.discrete:
            x = np.where(
                u == 0, table.frame.ends[0, 0], np.where(u == 1, table.frame.ends[1, 0], x)
            )
        return x

    def draw(self, rng: np.random.Generator, n: int, reps: int, smooth: bool = False) -> Array:
        """(reps, n) observations, from one distribution or from one for each of the n.

        They are drawn observation by observation, so that a larger n extends the same samples.
        """
        family, x = self.family, None
        if not self.truncated and (family.draws_smoothly or not smooth):
            x = family.draw(
                rng,
                (n, reps),
                {k: np.reshape(v, (-1, 1)) if np.ndim(v) else v for k, v in self.own.items()},
            )
        x = (
            self.quantile(rng.random((n, reps)).T)
            if x is None
            else np.asarray(x, float).swapaxes(0, 1)
        )
        limits = family.support.fixed  # A draw can round to an open end.
        if not (limits.closed_low or np.isinf(limits.low)):
            np.maximum(x, max(np.nextafter(limits.low, np.inf), limits.low + 1e-307), out=x)
        if not (limits.closed_high or np.isinf(limits.high)):
            np.minimum(x, np.nextafter(limits.high, -np.inf), out=x)
        return x

    def mean(self) -> Array:
        given = None if self.truncated else self.family.mean_of(self.own)
        if given is None:

            def mean(some: Distribution, table: Table, _: slice) -> Array:
                width = (
                    np.abs(np.diff(table.quantile([[0.1], [0.9]], np.arange(len(some))), axis=0))[0]
                    + 1e-300
                )
                finer = some.table(lambda x, owners: np.abs(x) / width[owners, None])
                (value,), (error,) = finer.expect(lambda x, _: x[None])
                return np.where(error < MASS * (np.abs(value) + width), value, np.nan)

            given = self._by_table(mean).reshape(self.shape)
        if not np.isfinite(given).all():
            raise NotRegularError("The distribution has no mean: its tails are too heavy.")
        entries = () if self.family.columns == ("x",) else (len(self.family.columns),)
        return np.broadcast_to(given, self.shape + entries)


def not_one(family: Family, where: str, table: Table, owner: int) -> str:
    """Say what a density adds up to, and what is likely to be wrong with it."""
    total, verb = table.total[owner], "sums" if family.discrete else "integrates"
    found = (
        f"it {verb} to {total:.6g}"
        if total < np.inf
        else f"its {'sum' if family.discrete else 'integral'} diverges"
    )
    causes = (
        "Look for a missing normalising term, a wrong sign or a wrong support, and check that you "
        "gave the log density and not the density. If you dropped a term in x alone on purpose, "
        "put it back, or give the whole log likelihood to ll.Likelihood.from_function."
    )
    if not family.discrete:
        causes += " For counts, give discrete=True."
    if total < 1 and not (family.discrete or family.has_formula):
        causes += " A very narrow peak can be missed, unless its place is a parameter."
    if family.thresholds and not family.discrete:
        causes += " A single value cannot have a probability of its own: give it as censored."
    if (
        total < 1
        and (table.frame.moving[:, owner] & (table.powers[:, owner] < 1.5)).any()
        and not family.support.names
    ):
        low, high = table.frame.ends[:, owner]
        causes = (
            f"It has a value only from {low:.6g} to {high:.6g}, perhaps through overflow. {causes}"
        )
    return f"The density does not integrate to 1: at {where} {found}. {causes}"
