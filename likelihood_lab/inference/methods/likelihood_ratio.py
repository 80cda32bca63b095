"""The likelihood method: twice the fall in the profile log likelihood is about χ²."""

from typing import Any

import numpy as np

from ...errors import NotRegularError
from ...numerics.arrays import Array
from ..maxima import Maxima
from ..profile import Held, Profiler
from ..results import TIE
from ..target import Target
from .inversion import CHECKS, Excess, hull
from .replicates import DEFAULT_REPS, refit
from .request import Request
from .wald import variance

# An interval's ends then move by a few percent of its width with the seed.
CALIBRATION_REPS = 10_000
CALIBRATION_DRAWS = 20_000_000  # Long samples get fewer.
MOST_LOST = 0.05  # Simulated samples with no maximum. Leaving out more would bend the calibration.


def _size(profiler: Profiler, target: Target, rows: Array, height: Array, kind: str) -> Array:
    """The root of the statistic. With the sandwich it is scaled so that it is χ² under a wrong
    model."""
    statistic = np.maximum(2 * (profiler.maxima.value[rows] - height), 0)
    if kind != "sandwich":
        return np.sqrt(statistic)
    if len(target.names) > 1:
        raise NotRegularError('With the sandwich, test several parameters by method="wald".')
    robust, plain = (variance(profiler, target, rows, each)[0, 0] for each in (kind, "observed"))
    return np.sqrt(statistic * plain / robust)


def roots(
    profiler: Profiler,
    target: Target,
    rows: Array,
    null: Array,
    request: Request,
    held: Held | None = None,
) -> Array:
    held = held or profiler.at(target, rows, null)
    gap = target.values(profiler.maxima.theta[:, rows]) - null
    size = _size(profiler, target, rows, held.height, request.information or "observed")
    return np.where(gap[0] < 0, -size, size)


def cut(profiler: Profiler, target: Target, request: Request) -> tuple[Excess, float, str]:
    """The statistic's root less its critical value; that value; and how it was found, if not by
    χ²."""
    maxima, critical, note = profiler.maxima, request.z, ""
    irregular = np.flatnonzero(maxima.irregular.any(axis=0))
    if len(irregular) > maxima.found.sum() / 2:
        row = irregular[np.argsort(maxima.theta[0, irregular])[[len(irregular) // 2]]]
        critical, note = _calibrated(maxima, row, target, request)

    def excess(target: Target, rows: Array, held: Held) -> Array:
        return (
            _size(profiler, target, rows, held.height, request.information or "observed") - critical
        )

    return excess, critical, note


def intervals(
    profiler: Profiler, target: Target, rows: Array, request: Request
) -> tuple[Array, str]:
    excess, critical, note = cut(profiler, target, request)
    return hull(profiler, target, rows, excess, critical, CHECKS), note


def _calibrated(maxima: Maxima, row: Array, target: Target, request: Request) -> tuple[float, str]:
    objective, theta = maxima.objective, maxima.theta[:, row]
    if objective.only_moves_an_end(theta, row):  # Then the statistic is χ² on two, whatever n is.
        note = (
            "The support moves, so χ² with one degree of freedom does not apply; the interval is "
            "exact."
        )
        return float(np.sqrt(-2 * np.log1p(-request.level))), note
    wanted = (
        CALIBRATION_REPS
        if not objective.numerical and objective.whole is None and maxima.on_boundary[:, row].any()
        else DEFAULT_REPS // 2
    )
    reps = request.reps or min(wanted, max(200, CALIBRATION_DRAWS // round(objective.size[0])))
    simulated = np.abs(simulated_roots(maxima, theta[:, 0], target, reps, request.seed or 0))
    note = (
        f"The support moves, so χ² does not apply; the interval is calibrated by {reps:,} "
        "simulations."
    )
    return float(np.quantile(simulated, request.level, method="higher")) + TIE, note


def simulated_roots(maxima: Maxima, truth: Array, target: Target, reps: int, seed: Any) -> Array:
    """Signed roots for the true value of the target, in samples drawn at the parameters `truth`."""
    if maxima.objective.censored:
        raise NotRegularError(
            "χ² does not apply here, and simulating in its place depends on how observations come "
            "to be censored, which the data do not say. Make the parameter that is on the "
            "boundary known, or state the censoring in a study, with censor_at=."
        )
    null = target.values(truth[:, None])

    def measure(fits: Maxima) -> Array:
        rows, result = np.flatnonzero(fits.found), np.full(len(fits.found), np.nan)
        theta, profiler = fits.theta[:, rows], Profiler(fits)
        held = profiler.follow(target, rows, theta, null.repeat(len(rows), axis=1))
        size = _size(profiler, target, rows, held.height, "observed")
        result[rows] = np.where(target.values(theta)[0] < null[0], -size, size)
        return result

    found = refit(maxima.objective, measure, reps, seed, truth, simulate=True)
    if (lost := np.isnan(found).mean()) > MOST_LOST:
        raise NotRegularError(
            f"χ² does not apply here, and simulation cannot replace it: {lost:.0%} of the "
            "simulated samples have no maximum."
        )
    return found[~np.isnan(found)]


def why_none(name: str, request: Request) -> str:
    if request.information == "sandwich":
        return (
            f"With the sandwich this needs a standard error, and {name} has none on the boundary."
        )
    return (
        f"An end of the likelihood interval for {name} was not found: before the likelihood has "
        "fallen far enough, the other parameters cease to have a proper maximum, or it can no "
        "longer be computed, or it jumps. The data may barely identify this model. If it has a "
        "change point, number the rows in order, and give that the range ll.Integers(first, last)."
    )
