"""An interval or a test for a single fit: a result with its notes, or the reason there is none."""

from dataclasses import replace

import numpy as np

from ...errors import DataError, ModelError, NoMaximumError, NotRegularError
from ...models.parameters import describe
from ...numerics.arrays import Array, diagonal, inverse
from ..maxima import ROW, Maxima
from ..profile import HIGHER, Held, Profiler
from ..results import Interval, TestResult, chi_squared_p, simulated_p
from ..target import Quantity, Target
from . import METHODS, bootstrap, likelihood_ratio
from .inversion import CHECKS, hull, pieces, scattered
from .replicates import DEFAULT_REPS
from .request import Request

SWAMPED = 0.01  # Rounding error this large in the log likelihood shows in an interval's ends.
FAR = 8  # Standard errors. A null that the estimate's branch of a function misses is sought so far.


def require_digits(maxima: Maxima) -> None:
    """Refuse a fit whose log likelihood is lost in rounding error."""
    if maxima.noise > SWAMPED and not maxima.irregular.any():
        raise DataError(
            "The data are so large, or so tightly packed, that rounding error swamps the log "
            "likelihood. The estimate and the Wald method are not affected."
        )


def intervals(
    profiler: Profiler, target: Target, count: int, request: Request
) -> list[Interval | NotRegularError]:
    """For `count` targets at once, as in a table. Each that has no interval gets its reason."""
    maxima, rows = profiler.maxima, ROW.repeat(count)
    if request.method != "likelihood":
        ends, note = METHODS[request.method].intervals(profiler, target, rows, request)
        found = [[tuple(pair)] for pair in ends.T]
    else:
        require_digits(maxima)
        if count > 1 and maxima.irregular.any():  # Then each has a calibration of its own.
            return [intervals(profiler, target[[case]], 1, request)[0] for case in range(count)]
        excess, critical, note = likelihood_ratio.cut(profiler, target, request)
        ends = hull(profiler, target, rows, excess, critical, CHECKS)
        found = [
            [tuple(pair)]
            if np.isnan(pair).any()
            else pieces(profiler, target[[case]], pair, excess, critical)
            for case, pair in enumerate(ends.T)
        ]
    return [
        NotRegularError(METHODS[request.method].why_none(target[[case]].names[0], request))
        if np.isnan(stretches).any()
        else Interval(
            (stretches[0][0], stretches[-1][1]), note, [tuple(map(float, s)) for s in stretches]
        )
        for case, stretches in enumerate(found)
    ]


def interval(profiler: Profiler, target: Target, request: Request) -> Interval:
    (result,) = intervals(profiler, target, 1, request)
    if isinstance(result, NotRegularError):
        raise result
    return result


def test(profiler: Profiler, target: Target, null: Array, request: Request) -> TestResult:
    """Test that the target has the (q,) values `null`."""
    maxima, method, df = profiler.maxima, request.method, len(null)
    hypothesis = describe(dict(zip(target.names, null, strict=True)))
    if df > 1 and (request.alternative != "two-sided" or method == "bootstrap"):
        raise ValueError("A one-sided test or a resampling test is for one parameter at a time.")
    by_likelihood = method in ("likelihood", "parametric_bootstrap")
    if by_likelihood:
        require_digits(maxima)
    elif _on_edge(profiler, target, null, None):
        raise NotRegularError(
            f"The null {hypothesis} is on the boundary, where the {method} method fails. "
            "The likelihood method is calibrated there by simulation."
        )
    if method == "bootstrap":
        root, p_value, note = bootstrap.percentile_test(profiler, target, null[0], request)
        return TestResult(
            hypothesis, method, root**2, 1, p_value, root, request.alternative, None, note
        )

    basis = replace(request, method="likelihood") if by_likelihood else request
    held = None if method == "wald" else _at_null(profiler, target, null)
    root = float(METHODS[basis.method].roots(profiler, target, ROW, null[:, None], basis, held)[0])
    if np.isnan(root):
        if by_likelihood and request.information != "sandwich":
            raise NoMaximumError(
                "Under the null the other parameters have no maximum to compare with."
            )
        raise NotRegularError(METHODS[basis.method].why_none(", ".join(target.names), basis))
    z = root if df == 1 else None
    p_value, note = chi_squared_p(root**2, df, z, request.alternative), ""
    if np.isinf(root):
        note = "Under the null the data are impossible, or too unlikely for floating-point numbers."
    elif held is not None and by_likelihood and held.height[0] > maxima.value[0] + HIGHER:
        note = "The null fits better than the estimate, a local maximum, so the statistic is 0."
    elif held is not None:
        p_value, note = _calibrated(profiler, target, null, held, root, request) or (p_value, note)
    kind = request.kind(maxima)
    used = None if by_likelihood and kind != "sandwich" else kind
    return TestResult(hypothesis, method, root**2, df, p_value, z, request.alternative, used, note)


def _at_null(profiler: Profiler, target: Target, null: Array) -> Held:
    """The highest point under the null. A function may reach it on another branch only."""
    held = profiler.at(target, ROW, null[:, None])
    if not isinstance(target, Quantity):
        return held
    cloud = scattered(profiler, target, FAR)
    gaps = np.nan_to_num(target.value(cloud) - null[0], nan=np.inf)
    heights = profiler.objective.values(cloud, ROW.repeat(len(gaps)))
    starts = [np.argmax(np.where(side, heights, -np.inf)) for side in (gaps < 0, gaps > 0)]
    starts += [*np.argsort(np.where(heights > -np.inf, np.abs(gaps), np.inf))[:4]]
    others = profiler.follow(
        target, ROW.repeat(len(starts)), cloud[:, starts], null[:, None].repeat(len(starts), 1)
    )
    every = Held(*(np.concatenate(pair, axis=-1) for pair in zip(held, others, strict=True)))
    if not every.met.any():
        raise NotRegularError(
            f"{target.names[0]} does not reach {null[0]:g} anywhere that was searched in the "
            "parameter space."
        )
    best = np.where(
        every.met, np.nan_to_num(every.height, nan=-1e308, neginf=-1e307), -np.inf
    ).argmax()
    return Held(*(array[..., [best]] for array in every))


def _on_edge(profiler: Profiler, target: Target, null: Array, held: Held | None) -> bool:
    """Whether the null puts a parameter that the target involves on the boundary."""
    objective = profiler.objective
    if not objective.limits.any_closed:
        return False
    if target.places is not None:
        if objective.whole in target.places:
            return False
        ends = objective.space.limits.ends[:, target.places[:, 0], 0]
        pressed = held is not None and np.any(objective.space.pressing(held.theta[:, 0]))
        return bool((ends == null).any() or pressed)
    try:
        theta = (held or _at_null(profiler, target, null)).theta
    except NotRegularError:
        return False
    involved = target.slopes(profiler.maxima.theta, None)[0] != 0
    return bool(
        (
            objective.on_boundary(theta, ROW) & (involved | (target.slopes(theta, None)[0] != 0))
        ).any()
    )


def _calibrated(
    profiler: Profiler, target: Target, null: Array, held: Held, root: float, request: Request
) -> tuple[float, str] | None:
    """The P-value and its note, where χ² does not apply."""
    maxima, objective = profiler.maxima, profiler.objective
    irregular = objective.inspect(held.theta, ROW)
    if request.method == "score":
        objective.space.require_regular(request.title, irregular)
    elif (
        (irregular.any() or maxima.irregular.any())
        and request.method == "likelihood"
        and objective.only_moves_an_end(maxima.theta, ROW)
    ):
        tail, towards = float(np.exp(-(root**2) / 2)), "less" if root < 0 else "greater"
        p_value = tail if request.alternative in ("two-sided", towards) or not root else 1 - tail
        return p_value, "The support moves; the P-value is exact."
    elif (
        irregular.any()
        or request.method == "parametric_bootstrap"
        or _on_edge(profiler, target, null, held)
    ):
        seed = 0 if request.seed is None and request.method == "likelihood" else request.seed
        roots = likelihood_ratio.simulated_roots(
            maxima, held.theta[:, 0], target, request.reps or DEFAULT_REPS, seed
        )
        note = f"The P-value is from {len(roots):,} simulations under the null, not from χ²."
        return simulated_p(roots, root, request.alternative), note
    _require_identified(profiler, held.theta)
    return None


def _require_identified(profiler: Profiler, theta: Array) -> None:
    """Under some nulls, as with a mixture's equal means, another parameter ceases to matter."""
    objective = profiler.objective
    if (
        objective.one_peak({})
        or objective.whole is not None
        or objective.on_boundary(theta, ROW).any()
    ):
        return
    try:
        information = objective.expected(theta, ROW, objective.basis())
    except (ModelError, NotRegularError):
        return  # A dropped constant, or censoring, leaves the statistic right and nothing to check.
    inflation = diagonal(inverse(information)) * diagonal(information)
    if np.isfinite(information).all() and not (inflation < 1 / objective.precision).all():
        raise NotRegularError(
            "Under this null some parameters are not identified, or one is a change point, so χ² "
            'does not apply. method="parametric_bootstrap" calibrates the test by simulation.'
        )
