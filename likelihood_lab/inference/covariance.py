"""Four estimates of the MLE's covariance matrix.

They are J⁻¹ from observed information, I⁻¹ from expected, K⁻¹ from the outer product of the scores
K = Σ score · scoreᵀ, and the sandwich J⁻¹ K J⁻¹. A standard error is the root of a diagonal entry.

J is minus the Hessian that `Objective.derivatives` gives. Nearly collinear covariates would cost J
its digits, so it is then taken along a `basis` of orthogonal combinations of them, and
`Covariance.matrix` turns its inverse back. Otherwise the basis is None.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..errors import NotRegularError
from ..numerics.arrays import Array, diagonal, inverse, product, unpack, without
from ..numerics.maximiser.direct import distances_to_fall
from .maxima import Maxima
from .objectives.objective import Objective

KINDS = ("observed", "expected", "sandwich", "opg")


def choose(value: Any, options: tuple[str, ...], name: str) -> None:
    """Refuse an option that is not on the list."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


class Covariance(NamedTuple):
    """(k, k, B) matrices, along `basis` if there is one. Parameters marked in `held` count as
    known."""

    along: Array
    basis: Array | None
    held: Array

    def of(self, slopes: Array) -> Array:
        """The delta method for (q, k, B) slopes along the basis. NaN if they touch what is held."""
        result = product(product(slopes, self.along), slopes.swapaxes(0, 1))
        unknown = ((slopes != 0) & self.held).any(axis=1)
        return np.where(unknown[:, None] | unknown, np.nan, result)

    @property
    def matrix(self) -> Array:
        """That of the parameters themselves."""
        if self.basis is not None:
            return self.of(self.basis[:, :, None])
        return (
            np.where(self.held[:, None] | self.held, np.nan, self.along)
            if self.held.any()
            else self.along
        )


def covariance_at(
    objective: Objective,
    theta: Array,
    rows: Array,
    kind: str,
    held: Array,
    flat: Any = False,
    derivatives: Callable[[], Array] | None = None,
) -> Covariance:
    """The covariance at theta. Where the top is `flat`, expected information stands in for J.

    `derivatives` may give those at theta, to save working them out again.
    """
    choose(kind, KINDS, "information")
    basis, flat = objective.basis(), np.full(len(rows), flat)
    any_flat = flat.any()
    if kind == "sandwich" and any_flat:
        raise NotRegularError(
            "The sandwich needs a Hessian, and a kink has none. Use the bootstrap."
        )
    if kind in ("sandwich", "opg"):
        for sample in objective.samples:
            sample.require_individuals("A sandwich or an outer product of scores")
        information = outer = objective.outer_product(theta, rows, basis)
    if kind == "observed" and any_flat and (objective.censored or not objective.samples):
        raise NotRegularError(
            "Kinks at or around the peak, or rounding error, hide its curvature, and expected "
            "information cannot stand in for censored data or a function. Use a likelihood "
            "interval. If the data lie far from 0, subtract their mean."
        )
    if kind == "expected" or (kind == "observed" and any_flat and flat.all()):
        information = objective.expected(theta, rows, basis)
    elif kind != "opg":
        packed = derivatives() if derivatives else objective.derivatives(theta, rows, basis)
        information = -unpack(packed, objective.k)[2]
        if any_flat:
            information[..., flat] = objective.expected(theta[:, flat], rows[flat], basis)
    any_held = held.any()
    result = inverse(without(information, held) if any_held else information)
    if kind == "sandwich":
        result = product(result, product(without(outer, held), result))
    return Covariance(
        np.where(held[:, None] | held, 0, result) if any_held else result, basis, held
    )


def covariance(maxima: Maxima, kind: str) -> Covariance:
    """The covariance at each sample's estimate, for the parameters that have one.

    One on the boundary has none. If the support moves, the others keep theirs only when the data
    pin its end down at once. A whole number has none, and its error would be missing from theirs.
    """
    objective, held, irregular = maxima.objective, maxima.on_boundary, maxima.irregular
    if irregular.any():
        if kind == "expected" and objective.count == 1:
            objective.space.require_regular("Expected information", irregular)
        held = held | (irregular & ~held).any(axis=0)
    if objective.whole is not None or held.all():
        choose(kind, KINDS, "information")
        return Covariance(np.zeros((objective.k, *held.shape)), None, np.ones(held.shape, bool))
    return at_maxima(maxima, kind, held)


def at_maxima(maxima: Maxima, kind: str, held: Array) -> Covariance:
    place = maxima.objective, maxima.theta, maxima.objective.rows
    return covariance_at(*place, kind, held, maxima.flat, lambda: maxima.derivatives)


def _measure_at_edges(maxima: Maxima, errors: Array) -> None:
    """Differences have no room on a closed end, so heights give the (k, B) errors there."""
    objective, limits = maxima.objective, maxima.objective.space.limits
    for j, touched in enumerate(limits.touched(maxima.theta)):
        if len(rows := np.flatnonzero(touched)):
            theta, inward = maxima.theta[:, rows], np.zeros((objective.k, 1, len(rows)))
            inward[j] = np.where(theta[j] == limits.ends[0, j], 1, -1)
            found = distances_to_fall(objective, theta, rows, inward)[0]
            errors[j, rows] = np.minimum(found, np.ptp(limits.ends[:, j]) / 2)


def rough_covariance(maxima: Maxima) -> Covariance:
    """A covariance to size steps by, even at an edge or a kink, where there is no true one."""
    objective, theta = maxima.objective, maxima.theta
    held, basis = maxima.on_boundary | maxima.flat, objective.basis()
    if objective.whole is not None:
        held[objective.whole] = True
    _, gradient, hessian = unpack(maxima.derivatives, objective.k)
    matrix = inverse(without(-hessian, held))
    held = held | np.isnan(matrix[0, 0])
    if held.any():
        guess = np.fmin(np.abs(diagonal(hessian)) ** -0.5, 1 / np.abs(gradient))
        lengths = np.array([objective.length(j, objective.rows) for j in range(objective.k)])
        spread = lengths / (4 * np.sqrt(objective.size))
        guess = np.where(
            maxima.flat & objective.limits.unlimited, spread if basis is None else guess, guess
        )
        guess = np.where(
            (guess > 0) & (guess < 1e300),
            guess,
            np.where(theta == 0, 1, np.abs(theta)) / objective.size,
        )
        if objective.numerical:
            _measure_at_edges(maxima, guess)
        if objective.whole is not None:
            guess[objective.whole] = 1 + np.abs(theta[objective.whole]) / 10
        matrix = np.where(held[:, None] | held, np.eye(objective.k)[..., None] * guess**2, matrix)
    return Covariance(matrix, basis, np.zeros(held.shape, bool))
