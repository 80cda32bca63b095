"""Say, in the course's terms, why a fit has no answer.

"There is no maximum" is a claim about mathematics, so it is made only on evidence: the likelihood,
maximised over the rest, does not fall as some parameter is pushed on towards its limit.
"""

from contextlib import suppress

import numpy as np

from ..errors import LikelihoodError, ModelError, NoMaximumError
from ..models.parameters import describe
from ..numerics.arrays import Array
from ..numerics.maximiser.search import RUNGS
from ..numerics.maximiser.surface import SAME_HEIGHT, Status
from ..numerics.stretch import to_line
from .maxima import ROW, Maxima, searcher
from .objectives.objective import Objective
from .objectives.plain_reasons import fate

DEPENDENT = 100  # Times their precision. Scores that cancel so nearly are linearly dependent.
INVOLVED = 0.05  # A parameter takes part in that dependence if its weight in it is larger.
BESIDE = 1e-6  # A climb that was blocked has stopped nearer than this share to what blocked it.
FAR = 5  # On a log scale. A climb that has come so far from an ordinary value is not going back.
BOUNDED = 1e-3  # Over so short a way, only a density that is infinite at the edge changes more.
STEEPEST = 50  # Even that changes less, as floating point cannot get nearer to the edge.
UNDERFLOW = -700  # A log density so low is about to round to −∞, which is no end of the support.
STALLED = 1  # If ground so much higher lies beside a plateau, the climb only stalled there.
EXTREME = 70  # On a log scale. A climb that has risen all the way so far is running off.


def refusal(maxima: Maxima) -> LikelihoodError:
    """The error for a single sample that has no estimate."""
    objective, ends = maxima.objective, maxima.ends
    if plain := objective.why_no_maximum(ends):
        return NoMaximumError(plain)
    if ends is None:
        return NoMaximumError(
            "There is no single maximum: many values fit equally well, or the best is one that "
            "the ranges leave out."
        )
    unfinished = ~ends.peaked[:, 0] & (ends.value[:, 0] > -np.inf)
    if not unfinished.any():
        if (row := _impossible_row(objective)) is not None:
            return ModelError(
                f"The search could not begin: the observation at position {row} (counting from 0) "
                "has probability 0, or its log density overflows, at every value tried."
            )
        return ModelError(
            "The search could not begin: at every value tried, the data are impossible or the log "
            "density overflows. Check the support, write the density with logs throughout, or give "
            "start={...}."
        )
    # Level ground says more than a spike elsewhere does. Climbs that end equally high are on it.
    level = ends.status[:, 0] == Status.PLATEAU
    level[:-1] |= unfinished[:-1] & (-np.diff(ends.value[:, 0]) < SAME_HEIGHT)
    end = ends[int((level if level.any() else unfinished).argmax()), :]
    theta, status = end.theta, end.status[0]
    if status == Status.PLATEAU and (
        flat := _flat_top(objective, theta) or _unidentified(objective)
    ):
        return NoMaximumError(f"There is no single maximum. {flat}")
    where = describe(objective.space.named(theta[:, 0]))
    top = ends.theta[:, unfinished.argmax()]
    if objective.space.regular and spike_at_an_end(objective, top):
        return _meeting_an_end(describe(objective.space.named(top[:, 0])))
    constrained = objective.space.regular and _on_an_edge(objective, theta)
    if not constrained and (fates := _fates(objective, theta, status)):
        verb = "keeps rising, or stays level," if status == Status.PLATEAU else "keeps rising"
        return NoMaximumError(
            f"There is no maximum. The estimate runs off: the likelihood {verb} as "
            f"{' and '.join(fates)}."
        )
    if constrained or status == Status.BLOCKED:
        return _blocked(objective, theta, where)
    return NoMaximumError(
        f"The search gave up near {where}, where the likelihood is very flat or is lost in "
        "rounding error. It cannot say whether there is a maximum. Give start={...}, make a "
        "parameter known, or write the model in parameters that trade off less, and with logs "
        "throughout, so that nothing can overflow or underflow."
    )


def _ordinary_points(objective: Objective, count: int) -> Array:
    """(k, count) points, made of each parameter's likeliest starting values."""
    each = np.arange(count)
    return np.array([values[each % len(values), 0] for values in objective.candidates()])


def _impossible_row(objective: Objective) -> int | None:
    """In a regression, a row that is to blame when the others are not."""
    if objective.samples != [objective] or not objective.samples[0].model.rows:
        return None
    points = _ordinary_points(objective, 20)
    never = ~np.isfinite(objective.terms(points, ROW.repeat(20))).any(axis=0)
    return int(never.argmax()) if never.any() and not never.all() else None


def require_no_higher_edge(maxima: Maxima) -> None:
    """A peak is no MLE if the likelihood is higher on an edge, and is bounded there."""
    objective, ends = maxima.objective, maxima.ends
    if ends is None or len(ends.value) == 1:
        return
    higher = (ends.value > maxima.value + SAME_HEIGHT) & (ends.status != Status.REJECTED)
    for theta in ends.theta[:, higher].T[..., None]:
        inside = theta + BESIDE * (maxima.theta - theta)
        heights = objective.values(np.hstack([theta, inside]), ROW.repeat(2))
        if np.ptp(heights) < BOUNDED and _on_an_edge(objective, theta):
            raise _blocked(objective, theta, describe(objective.space.named(theta[:, 0])))


def _flat_top(objective: Objective, theta: Array) -> str:
    """A parameter that the data hem in on both sides, and that changes nothing in between."""
    ends, top = objective.limits.ends[..., 0], objective.values(theta, ROW)[0]
    for j in np.flatnonzero(objective.limits.closed[..., 0].all(axis=0) & (objective.k == 1)):
        if (
            np.ptp(
                np.r_[
                    objective.heights(np.linspace(ends[0, j], ends[1, j], 9)[None, :, None], ROW)[
                        :, 0
                    ],
                    top,
                ]
            )
            < SAME_HEIGHT
        ):
            name, (low, high) = objective.space.parameters[j], ends[:, j]
            return (
                f"The likelihood is flat on top: every {name} from {low:.12g} to {high:.12g} is "
                "an MLE."
            )
    return ""


def _unidentified(objective: Objective) -> str:
    """Parameters whose scores are linearly dependent at ordinary values, and not just at the
    top."""
    names, points = np.array(objective.space.parameters), _ordinary_points(objective, 6)
    points = points[:, np.isfinite(objective.values(points, ROW.repeat(6)))]
    if not points.size:
        return ""
    try:
        scores, weights = objective.scores(points, ROW.repeat(points.shape[1]), None)
    except LikelihoodError:
        return ""
    scores = (scores * np.sqrt(weights)).transpose(1, 2, 0)
    scores = scores[np.isfinite(scores).all(axis=(1, 2))]
    if not len(scores) or scores.shape[1] < objective.k:
        return ""
    sizes = np.linalg.norm(scores, axis=1, keepdims=True)
    if (ignored := (sizes == 0).all(axis=(0, 1))).any():
        return (
            f"The data cannot identify {' or '.join(names[ignored])}: the likelihood is flat in "
            "it, so a whole range of values fit equally well."
        )
    _, lengths, axes = np.linalg.svd(scores / sizes.clip(1e-300), full_matrices=False)
    if not (lengths[:, -1] < DEPENDENT * objective.precision).all():
        return ""
    mixed = " and ".join(names[np.abs(axes[:, -1]).max(axis=0) > INVOLVED])
    return (
        f"The data cannot identify {mixed} separately: the likelihood has a ridge along which they "
        "trade off, flat as far as floating-point numbers can tell."
    )


def _fates(objective: Objective, theta: Array, status: int) -> list[str]:
    """What becomes of each parameter that can be pushed one way, but not the other, at no loss."""
    rungs = searcher(objective, {}).ladder(theta, ROW)
    slack = max(SAME_HEIGHT, 1e4 * objective.precision)
    rises = rungs.value[..., 0] - objective.values(theta, ROW)[0]
    if status == Status.PLATEAU and (rises[:, np.abs(RUNGS) == 1] > STALLED).any():
        return []
    level, blocked = rises > -slack, status == Status.BLOCKED
    ordinary = _ordinary_points(objective, 1)
    travel = np.diff(to_line(np.hstack([ordinary, theta]), *objective.limits.ends))[:, 0]
    travel[objective.limits.unlimited[:, 0]] = 0
    fates, flat = [], []
    for j, name in enumerate(objective.space.parameters):
        down, up = level[j, RUNGS < 0][::-1], level[j, RUNGS > 0]
        lower = np.isfinite(rungs.value[j, :, 0]) & ~level[j]
        ways = [side for side, way in enumerate((down, up)) if way[0]]
        if abs(travel[j]) > FAR:  # The level ground behind it is only the way that it came.
            ways = [side for side in ways if side == (travel[j] > 0)]
        if blocked:  # It stopped short of its best, so the first rung may gain by accident.
            outwards = rungs.value[j, RUNGS < 0, 0][::-1][:3], rungs.value[j, RUNGS > 0, 0][:3]
            ways = [
                side for side in ways if (outwards[side][1:] > outwards[side][:-1] - slack).all()
            ]
            ways = [int(travel[j] > 0)] if abs(travel[j]) > EXTREME else ways
        if len(ways) == 2:  # On a plateau. It came from the side on which it can be seen to fall.
            reach = [
                np.r_[fall, True].argmax() for fall in (lower[RUNGS < 0][::-1], lower[RUNGS > 0])
            ]
            ways = [] if reach[0] == reach[1] else [int(np.argmax(reach))]
            flat += [] if ways else [name]
        for side in ways:
            limit, allowed = objective.limits.ends[side, j, 0], objective.space.ranges[name]
            if limit not in (allowed.low, allowed.high):
                there = np.where(np.arange(objective.k)[:, None] == j, limit, theta)
                if np.isfinite(objective.values(there, ROW)[0]):
                    return []  # The end can be reached, so the maximum may be on it.
                fates.append(
                    f"{name} approaches {limit:.6g}, where an end of the support meets the data"
                )
            elif not allowed.contains(limit):
                fates.append(fate(name, limit, allowed))
    return fates or [f"{name} changes, so the data cannot identify it" for name in flat]


def _on_an_edge(objective: Objective, theta: Array) -> bool:
    """Whether a tiny move breaks a constraint, or leaves an observation outside the support."""
    sizes = BESIDE * np.maximum(np.abs(theta), np.abs(theta).max() * objective.limits.unlimited)
    moves = np.hstack([np.eye(objective.k), -np.eye(objective.k)]) * np.maximum(sizes, BESIDE**2)
    return not np.all(objective.possible(theta + moves, ROW.repeat(2 * objective.k)))


def spike_at_an_end(objective: Objective, theta: Array) -> bool:
    """Whether a tiny move makes the data impossible, and the opposite one loses what it would if
    the density were infinite there. That shows an end of the support that nobody declared."""
    if objective.samples != [objective] or objective.terms(theta, ROW).min() < UNDERFLOW:
        return False
    moves = BESIDE * np.hstack([np.eye(objective.k), -np.eye(objective.k)]) * theta
    sides = objective.values(theta + moves, ROW.repeat(2 * objective.k)).reshape(2, -1)
    falls = objective.values(theta, ROW) - sides
    return bool(((falls[::-1] == np.inf) & (falls > BOUNDED) & (falls < STEEPEST)).any())


def _meeting_an_end(where: str) -> LikelihoodError:
    return NoMaximumError(
        f"The likelihood rises until an end of the support meets an observation, near {where}, "
        "and no peak was found short of that. The model is not regular there."
    )


def _blocked(objective: Objective, theta: Array, where: str) -> LikelihoodError:
    if _on_an_edge(objective, theta):
        return NoMaximumError(
            f"The likelihood is still rising at {where}, on an edge that depends on several "
            "parameters or rows at once: an end of the support, or the end of an old parameter's "
            "range. No peak inside is as high. To fit on that edge, make it one parameter's limit."
        )
    with suppress(ModelError):
        if objective.inspect(theta, ROW).any():
            return _meeting_an_end(where)
    return ModelError(
        f"The likelihood is still rising at {where}, but just beyond it the log density cannot be "
        "computed, most likely through overflow or underflow. Write it with logs throughout: "
        "gammaln(a) for log(gamma(a)), and logpdf for log(pdf). A formula is rewritten so for you."
    )
