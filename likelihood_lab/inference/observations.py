"""Read what a user observed: exact values, censored ones, and how often each occurred."""

from typing import Any

import numpy as np

from ..errors import DataError, ModelError
from ..models.batch import Batch
from ..models.data import (
    as_column,
    check_values,
    common_labels,
    companion,
    refuse_first,
    row_labels,
)
from ..models.maps import HIGH, LOW
from ..models.model import Model
from ..models.ranges import NON_NEGATIVE, PROBABILITY, Range
from ..numerics.arrays import Array


class Censored:
    """Observations known only to satisfy lower < X ≤ upper. Equal ends are an exact value.

    Write −inf or inf for an end that is not known. Either may be one number for all the rows.
    For grouped data, give each group's ends here and its count in `counts=`.
    """

    def __init__(self, lower: Any, upper: Any) -> None:
        self.labels = common_labels(
            {"the lower ends": row_labels(lower), "the upper ends": row_labels(upper)}
        )
        ends = as_column(lower, "the lower ends"), as_column(upper, "the upper ends")
        if np.ndim(lower) and np.ndim(upper) and len(ends[0]) != len(ends[1]):
            raise DataError(f"There are {len(ends[0])} lower ends, but {len(ends[1])} upper ends.")
        self.lower, self.upper = np.array(np.broadcast_arrays(*ends))
        for values, side, unknown in [
            (self.lower, "lower", -np.inf),
            (self.upper, "upper", np.inf),
        ]:
            what = f"the {side} ends"
            refuse_first(
                values,
                np.isnan(values),
                what,
                f"is missing. If there is no such end, write {unknown}",
            )
            refuse_first(
                values,
                values == -unknown,
                what,
                f"leaves no room. If there is no such end, write {unknown}",
            )
        refuse_first(
            self.lower, self.lower > self.upper, "the lower ends", "is above its upper end"
        )

    def __len__(self) -> int:
        return len(self.lower)

    def __repr__(self) -> str:
        return f"Censored({len(self):,} rows, {(self.lower == self.upper).sum():,} of them exact)"


def read_sample(model: Model, data: Any, counts: Any = None, censored: Any = None) -> Batch:
    """Check a user's data, and hold it as a batch of one sample."""
    if data is None:
        raise DataError("There are no data: give them after the model, as in ll.fit(model, x).")
    if isinstance(data, Censored) and censored is not None:
        raise DataError("Give the censoring once: in ll.Censored, or with censored=.")
    if model.columns != ("x",) and (
        isinstance(data, Censored) or censored is not None and np.any(censored)
    ):
        raise ModelError("Only single numbers can be censored, not rows.")
    x = data.lower if isinstance(data, Censored) else model.family.read_observations(data)
    model.read_size(len(x))
    labels = data.labels if isinstance(data, Censored) else row_labels(data)
    inputs = {"the data": labels, "counts": row_labels(counts), "censored": row_labels(censored)}
    common_labels(inputs | {"the covariates": model.map.labels})
    weights = None if counts is None else companion(counts, "counts", NON_NEGATIVE, len(x))[None]
    if weights is not None and not weights.any():
        raise DataError("The counts are all 0, so the data are empty.")
    used: Any = True if weights is None else weights[0] > 0
    upper = data.upper if isinstance(data, Censored) else x
    if censored is not None:
        upper = np.where(companion(censored, "censored", PROBABILITY, len(x)) == 1, np.inf, x.T).T
    if upper is x or (x == upper).all():
        _check_exact(model, x, used)
        return like(model, x[None], weights)
    _check_exact(model, x, used & (x == upper) | np.isnan(x))
    _check_ranges(model, x, upper, used & (x < upper))
    return between(model, x[None], upper[None], weights)


def like(model: Model, x: Array, weights: Array | None = None) -> Batch:
    """Hold exact samples that are known to be valid."""
    if weights is None or model.rows:
        return Batch(x, weights, None, model.map.covariates)
    return Batch(x).reweighted(weights)


def between(model: Model, lower: Array, upper: Array, weights: Array | None = None) -> Batch:
    """The same for censored samples. Each gets a rough value that is possible, to start from."""
    if (lower == upper).all():
        return like(model, lower, weights)
    allowed = model.support.given(model.known)
    low, high = np.maximum(lower, allowed.low), np.minimum(upper, allowed.high)
    x = np.where(high == np.inf, low, np.where(low == -np.inf, high, low / 2 + high / 2))
    if model.discrete:  # A count lies above its lower end.
        x = np.maximum(np.ceil(x), np.floor(lower) + 1)
    x = np.where(lower == upper, lower, x)
    possible = allowed.contains(x)
    if not possible.any():
        raise DataError(
            "No observation has a finite end inside the support, so the data say nothing."
        )
    x = np.where(
        possible, x, np.median(x[possible]) // 1 if model.discrete else np.median(x[possible])
    )
    batch = Batch(
        x, weights if model.rows else None, np.array([lower, upper]), model.map.covariates
    )
    return batch if weights is None or model.rows else batch.reweighted(weights)


def reach(model: Model, covariates: dict[str, Array], window: bool = True) -> tuple[Any, Any]:
    """The ends of the support in each row, as far as they are known, and of the window seen."""
    known = model.map.known | {name: covariates[name] for name in model.map.columns}
    allowed, support = model.support.given(model.known), model.support
    low, high = allowed.low, allowed.high
    if model.rows and support.names and support.names <= known.keys():
        low, high = support.ends(known)
    if not window:
        return low, high
    return np.maximum(low, known.get(LOW, -np.inf)), np.minimum(high, known.get(HIGH, np.inf))


def _check_exact(model: Model, x: Array, used: Any) -> None:
    allowed = model.support.given(model.known)
    if used is not True:
        used = used.reshape(-1, *[1] * (x.ndim - 1))
        x = np.where(used, x, 0)
    check_values(x, allowed, model.discrete, used=used)
    if (model.rows and model.support.names or model.map.truncated) and x.ndim == 1:
        low, high = (np.broadcast_to(end, x.shape) for end in reach(model, model.map.covariates))
        if (outside := ((x < low) | (x > high)) & used).any():
            first = outside.argmax()
            seen = Range(low[first], high[first], np.isfinite(low[first]), np.isfinite(high[first]))
            refuse_first(
                x,
                outside,
                "the data",
                f"is outside {seen}, which holds all that could be seen in that row",
            )


def _check_ranges(model: Model, lower: Array, upper: Array, used: Array) -> None:
    low, high = reach(model, model.map.covariates)
    if model.discrete:
        empty = np.floor(np.minimum(upper, high)) <= np.maximum(np.floor(lower), np.ceil(low) - 1)
    else:
        empty = np.minimum(upper, high) <= np.maximum(lower, low)
    if (empty & used).any():
        first = (empty & used).argmax()
        raise DataError(
            f"The observation at position {first} (counting from 0) is censored to lie above "
            f"{lower[first]:.15g} and at or below {upper[first]:.15g}, but no value that could be "
            "seen does: it is outside the support."
        )
