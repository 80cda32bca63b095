"""Reasons for having no maximum that can be read off the data, or that the family knows."""

import numpy as np

from ...models.batch import Batch
from ...models.maps import DESIGN
from ...models.model import Model
from ...models.ranges import Range
from ...numerics.arrays import Array, quietly
from ...numerics.maximiser.surface import Status, Summit
from ..observations import reach
from .squares import free_variance

APART = 1e-6  # A linear program that gains more than its own tolerance has found a separation.
EXACT_FIT = 1e-12  # Of the response's size. Smaller residuals are rounding error.
FITS_EXACTLY = (
    "There is no maximum: the {} the responses exactly, so the likelihood keeps rising as their "
    "spread shrinks to 0."
)


def plain_reason(model: Model, batch: Batch, ends: Summit | None) -> str:
    """For the first sample; empty if there is none."""
    family, present = model.family, batch.frequencies[0] > 0
    if batch.bounds is not None:
        for side, way in [(1, "out"), (0, "down")]:
            if np.isinf(batch.bounds[side, 0, present]).all():
                return (
                    "Every observation is censored on the same side, so the likelihood keeps "
                    f"rising as the distribution moves further {way}. There is no maximum until "
                    "at least one event is seen."
                )
    if model.map.design is not None:
        return _in_regression(model, batch, present, ends)
    place = free_variance(model) if batch.bounds is None else None
    least = (EXACT_FIT * np.abs(batch.x[0]).max()) ** 2
    if ends is not None and place is not None and ends.theta[place, 0, 0] <= least:
        return FITS_EXACTLY.format("curve fits")
    unstarted = ends is None or (ends.status[:, 0] == Status.UNSTARTED).all()
    if ends is not None and (ends.status[:, 0] == Status.REJECTED).any():
        return f"There is no proper maximum. {family.spurious}"
    constant = batch.x.ndim == 2 and batch.bounds is None and not np.ptp(batch.x[0, present])
    if constant and not model.rows and (unstarted or not model.discrete):
        count = (
            "The only value is" if batch.size[0] == 1 else "The data are constant: every value is"
        )
        cause = (
            family.no_maximum
            or "The likelihood keeps rising as the distribution closes in on that value."
        )
        if (
            unstarted
            and family.vouched_for
            or len(model.parameters) > 1
            or model.dimensions.powers is not None
        ):
            return f"{count} {batch.x[0, present][0]:.12g}, so there is no maximum. {cause}"
    if unstarted and family.no_maximum and not model.map.formulas:
        return f"There is no maximum. {family.no_maximum}"
    return ""


def fate(name: str, limit: float, allowed: Range) -> str:
    """What to say of a parameter that heads for a limit of its range."""
    if np.isinf(limit):
        return f"{name} runs off to {'infinity' if limit > 0 else '−∞'}"
    left_out = "" if allowed.contains(limit) else f", which its range {allowed} leaves out"
    return f"{name} approaches {limit:g}{left_out}"


def _in_regression(model: Model, batch: Batch, present: Array, ends: Summit | None) -> str:
    design = model.map.design
    assert design is not None
    matrix, y = batch.covariates[DESIGN][present], batch.x[0, present]
    low, high = (np.broadcast_to(end, batch.n)[present] for end in reach(model, batch.covariates))
    lowest, highest = (y <= low) & model.discrete, (y >= high) & model.discrete
    if batch.bounds is not None:
        lower, upper = batch.bounds[:, 0, present]
        lowest, highest = (
            lowest & (lower == upper) | (lower < low),
            highest | (upper >= high) & (lower < upper),
        )
        lowest |= lower == -np.inf
    for rows, name in _groups(model, matrix):
        if lowest[rows].all() or highest[rows].all():
            what = "censored" if batch.bounds is not None else "at the same extreme"
            return (
                f"There is no maximum: {name}, every response is {what}, so there are no events of "
                "the other kind. This is separation: the fit improves for ever as a coefficient "
                "runs off. Merge that level with another, or leave those rows out."
            )
    if not model.discrete and batch.bounds is None:
        z = y if design.link == "identity" else np.log(y)
        if (
            np.isfinite(z).all()
            and np.abs(z - matrix @ np.linalg.lstsq(matrix, z)[0]).max()
            <= EXACT_FIT * np.abs(z).max()
        ):
            return FITS_EXACTLY.format("covariates fit")
    if (lowest | highest).any() and (
        _climbed_apart(matrix, lowest, highest, ends) or _separated(matrix, lowest, highest)
    ):
        return (
            "There is no maximum. This is separation: a line or plane through the covariates has "
            "only one kind of response on one side, so the fit improves for ever as the "
            "coefficients grow."
        )
    return ""


def _groups(model: Model, matrix: Array) -> list[tuple[Array, str]]:
    """The sets of rows that one coefficient, or one level of a text column, has to itself."""
    design = model.map.design
    assert design is not None
    groups, place = [(np.ones(len(matrix), bool), "in all the rows")], 1
    for name, levels in design.levels.items():
        block = matrix[:, place : place + (len(levels) - 1 if levels else 1)]
        place += block.shape[1]
        if np.isin(block, (0, 1)).all():
            members = [block.sum(axis=1) == 0, *(block.T == 1)]
            groups += [
                (rows, f"where {name} is {level}")
                for rows, level in zip(members, levels or (0, 1), strict=True)
            ]
    return [group for group in groups if group[0].any()]


@quietly()
def _climbed_apart(matrix: Array, lowest: Array, highest: Array, ends: Summit | None) -> bool:
    """Whether a climb ended on a plane with every row clearly on its own side. That is proof."""
    if ends is None or not (lowest ^ highest).all():
        return False
    coefficients = ends.theta[: matrix.shape[1], :, 0]
    outwards = np.where(highest, 1, -1)[:, None] * (matrix @ coefficients)
    doubt = EXACT_FIT * (np.abs(matrix) @ np.abs(coefficients))
    return bool(((outwards > doubt).all(axis=0) | (outwards < -doubt).all(axis=0)).any())


def _separated(matrix: Array, lowest: Array, highest: Array) -> bool:
    """Whether some direction moves extreme rows only outwards, and leaves the others as they
    are."""
    from scipy.optimize import linprog  # Slow to import, and seldom needed.

    columns = np.linalg.qr(matrix - np.r_[0, matrix[:, 1:].mean(axis=0)])[0]
    extreme = lowest | highest
    outwards = columns[extreme] * np.where(highest[extreme], 1, -1)[:, None]
    level = (
        {"A_eq": columns[~extreme], "b_eq": np.zeros((~extreme).sum())} if not extreme.all() else {}
    )
    best = linprog(
        -outwards.sum(axis=0), -outwards, np.zeros(len(outwards)), bounds=(-1, 1), **level
    )
    return bool(best.success and best.fun < -APART)
