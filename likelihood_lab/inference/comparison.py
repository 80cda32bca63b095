"""The likelihood ratio test of one fitted model inside another."""

from typing import Any

import numpy as np

from ..errors import DataError, ModelError, NotRegularError
from ..numerics.arrays import Array, diagonal, inverse, quietly
from ..numerics.maximiser.climb import climb
from ..numerics.maximiser.surface import Limits, Surface
from .estimation import estimate_each
from .fit import Fit
from .maxima import Maxima
from .methods.replicates import DEFAULT_REPS, refit
from .objectives.objective import Objective
from .results import TestResult, chi_squared_p, simulated_p

MATCHES = 1e-6  # Root mean square. Log densities that differ by less are the same...
APPROACHES = 3e-3  # ...and by less than this, with a parameter running off, the same in the limit.
MATCHED_POINTS = 200  # At least so many observations, real or simulated, are compared.
NO_GAIN = 1e-6  # A larger model's log likelihood may fall this far short, through rounding.


class Mismatch(Surface):
    """−½ Σ (log f − wanted)², over the observations of all the samples, by Gauss and Newton."""

    def __init__(self, objective: Objective, wanted: Array) -> None:
        self.objective, self.wanted, self.size = objective, wanted, np.ones(1)
        self.weights = np.hstack(
            [s.batch.frequencies > 0 for s in objective.samples]
        ) & np.isfinite(wanted)
        self.weights = self.weights / self.weights.sum() / APPROACHES**2
        self.limits, self.precision = (
            Limits(objective.space.limits.ends, objective.space.limits.closed),
            objective.precision,
        )

    def basis(self, pinned: Any = None) -> Array | None:
        return self.objective.basis(pinned)

    def _gaps(self, point: Array) -> tuple[Array, Array]:
        theta = point[:, None].repeat(self.objective.count, axis=1)
        return theta, np.where(
            self.weights > 0, self.objective.terms(theta, self.objective.rows) - self.wanted, 0
        )

    def values(self, theta: Array, rows: Array) -> Array:
        return np.fmax(
            [-(self.weights * self._gaps(point)[1] ** 2).sum() / 2 for point in theta.T], -np.inf
        )

    def derivatives(self, theta: Array, rows: Array, basis: Array | None = None) -> Array:
        result = np.empty((1 + len(theta) + len(theta) ** 2, theta.shape[1]))
        for column, point in zip(result.T, theta.T, strict=True):
            at, gaps = self._gaps(point)
            scores = np.where(
                self.weights > 0, self.objective.scores(at, self.objective.rows, basis)[0], 0
            )
            weighted = (scores * self.weights).reshape(len(theta), -1)
            products = weighted @ scores.reshape(len(theta), -1).T
            column[:] = -np.r_[
                (self.weights * gaps**2).sum() / 2, weighted @ gaps.ravel(), products.ravel()
            ]
        return result


def _observations(objective: Objective) -> Array:
    """One row for each observation: its ends, or its entries, and then its count."""
    tables = []
    for batch in (sample.batch for sample in objective.samples):
        ends = np.array([batch.x[0]] * 2) if batch.bounds is None else batch.bounds[:, 0]
        tables.append(
            np.column_stack([batch.x[0] if batch.x.ndim > 2 else ends.T, batch.frequencies[0]])
        )
    if len({table.shape[1] for table in tables}) > 1:
        return np.concatenate([table.ravel() for table in tables])[:, None]
    return np.vstack(tables)


def _pairing(small: Objective, large: Objective) -> Array:
    """For each observation of the larger fit, its place in the smaller."""
    one, other = _observations(small), _observations(large)
    if np.array_equal(one, other):
        return np.arange(sum(sample.batch.n for sample in small.samples))
    orders = [np.lexsort(table.T) for table in (one, other)]
    regrouped = (
        len(small.samples) > 1
        or len(large.samples) > 1
        or not any(s.model.rows for s in small.samples)
    )
    if not (regrouped and np.array_equal(one[orders[0]], other[orders[1]])):
        raise DataError(
            "The two fits are to different data, so their likelihoods cannot be compared."
        )
    return orders[0][np.argsort(orders[1])]


def _nests_regularly(smaller: Maxima, larger: Maxima) -> bool:
    """Whether the smaller fit is an interior, identified point of the larger model.

    It looks for the larger model's parameters that give every observation the same log density.
    """
    small, large, order = (
        smaller.objective,
        larger.objective,
        _pairing(smaller.objective, larger.objective),
    )
    refusal = ModelError(
        f"{small.space!r} is not a special case of {large.space!r}. Compare their AICs instead."
    )
    if {s.model.discrete for s in small.samples} != {s.model.discrete for s in large.samples}:
        raise ModelError(
            "One model is for counts and the other for measurements, so they cannot be compared."
        )
    # Then more points than the data can be had.
    if not small.censored and large.refitted_to(small):
        count = -(-MATCHED_POINTS // len(order))
        small = small.simulated(np.random.default_rng(0), min(count + 1, 20), smaller.theta[:, 0])
        large, order = large.refitted_to(small) or large, slice(None)  # type: ignore[assignment]
    mismatch = Mismatch(
        large, small.terms(smaller.theta.repeat(small.count, axis=1), small.rows)[:, order]
    )
    starts: list[Any] = [larger.theta[:, 0]]
    shared = small.space.known | small.space.named(smaller.theta[:, 0])
    starts.append([shared.get(name, value) for name, value in large.space.named(starts[0]).items()])
    ends = climb(mismatch, np.array(starts).T, np.zeros(2, int))
    best = ends[[int(ends.value.argmax())]]
    error = APPROACHES * np.sqrt(-2 * mismatch.values(best.theta, np.zeros(1, int))[0])
    if not (error < MATCHES or (error < APPROACHES and not best.peaked[0])):
        raise refusal
    products = -mismatch.derivatives(best.theta, np.zeros(1, int), mismatch.basis())[
        1 + large.k :
    ].reshape(large.k, large.k, 1)
    identified = (diagonal(inverse(products)) * diagonal(products) < 1 / large.precision).all()
    edge = larger.objective.on_boundary(best.theta, np.zeros(1, int)) | larger.objective.inspect(
        best.theta, np.zeros(1, int)
    )
    return bool(best.peaked[0] and identified and not edge.any() and large.whole is None)


@quietly()
def compare(smaller: Fit, larger: Fit, *, seed: Any = 0, reps: int = DEFAULT_REPS) -> TestResult:
    """The likelihood ratio test of one fitted model inside another, on the same data.

    If the smaller lies on the larger's boundary, or is only its limit, χ² does not apply and the
    P-value comes from `reps` simulations.
    """
    if not (isinstance(smaller, Fit) and isinstance(larger, Fit)):
        raise ModelError(
            "compare takes two fits, as in compare(ll.fit(small, x), ll.fit(large, x)). Call it "
            "once for each pair."
        )
    smaller, larger = sorted([smaller, larger], key=lambda each: len(each.estimate))
    small, large = smaller.fitted.verified(), larger.fitted.verified()
    df, note = large.objective.k - small.objective.k, ""
    modelled = small.objective.samples and large.objective.samples
    if modelled:
        _pairing(small.objective, large.objective)
    if df == 0:
        raise ModelError(
            "The models have equally many parameters, so neither is nested in the other."
        )
    for each in (small, large):
        each.objective.check(constants_matter=True)
    regular = not modelled or _nests_regularly(small, large)
    gain = larger.loglik - smaller.loglik
    if gain < -NO_GAIN * max(1, abs(larger.loglik)) and regular:
        raise ModelError(
            "The larger model fits worse than the smaller. Either it does not contain the "
            "smaller, or they leave out different constants, or its fit is a lower peak: refit "
            "it with start=."
        )
    statistic = max(2 * gain, 0)
    if regular:
        p_value = chi_squared_p(statistic, df, None, "two-sided")
        if not modelled:
            note = (
                "A function cannot be checked for this: the test holds if the smaller is the "
                "larger with some parameters fixed inside their ranges, and both keep the same "
                "constants."
            )
    else:
        p_value = simulated_p(
            _simulated_roots(small, large, reps, seed), statistic**0.5, "two-sided"
        )
        note = (
            f"The null is on the boundary, so the P-value is from {reps:,} simulations, not from "
            "χ²."
        )
    return TestResult(
        f"{smaller.model!r} within {larger.model!r}",
        "likelihood",
        statistic,
        df,
        p_value,
        note=note,
    )


def _simulated_roots(small: Maxima, large: Maxima, reps: int, seed: Any) -> Array:
    if any(sample.family.spurious for sample in large.objective.samples):
        raise NotRegularError(
            "With one component, a mixture's other parameters are not identified, so χ² does "
            "not apply, and many simulated samples have no proper maximum to calibrate by."
        )
    if not large.objective.refitted_to(small.objective):
        raise NotRegularError(
            "χ² does not apply to this null. To simulate it, write both as sums over the same "
            "groups."
        )

    def root(fits: Maxima) -> Array:
        wider = estimate_each(large.objective.refitted_to(fits.objective), large.theta)  # type: ignore[arg-type]
        # Where the larger model has no maximum, its supremum is usually the smaller model's.
        gain = wider.value + wider.objective.constant - fits.value - fits.objective.constant
        return np.sqrt(2 * np.fmax(gain, 0))

    return refit(small.objective, root, reps, seed, small.theta[:, 0], simulate=True)
