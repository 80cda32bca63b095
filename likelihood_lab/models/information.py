"""Expected Fisher information, and the conditions under which it means anything."""

from functools import partial
from typing import Any

import numpy as np

from ..errors import ModelError, NotRegularError
from ..numerics.arrays import Array, all_of, any_of, diagonal, product, slices, stacked
from ..numerics.differences import Differences
from ..numerics.integration.tables import Table
from ..numerics.stretch import from_line, stretching, to_line
from .batch import Batch, Covariates
from .composition import Composition
from .densities.linear import add_lifted, directions
from .distribution import AT_A_TIME, MASS, Distribution

MEAN_SCORE = 1e-7  # In standard deviations. If the score's mean is nearer 0, its variance is right.
INFORMATION_ERROR = 1e-4  # Relative. An integral may leave no more doubt than this.
SWAMPING = 1e10  # A refinement that finds so much more than the last has lost sight of the rest.
REFINEMENTS = 4  # Each is guided by the last estimate, which a cusp can make far too large.
ROUNDED = 1e-7  # A probability that has rounded to 0 or 1 moves less than this with its predictor.
# Near an end that moves, P(X within d) goes as a power of d. The information is finite just when
# that power exceeds 2 (Smith, 1985). The margin is for the error in measuring it.
REGULAR_POWER = 2.001
UNLIKELY_END = 1e-3  # Counts show nothing of an end that they reach less often than this.
NUDGE = 1e-4
SPACING = 0.1  # In t, where a point lies sinh t times the interquartile range from the median.
EVEN = np.arange(-160, 161) * SPACING
TRACE = 1e-20  # A density that stops where it has less mass than this has only underflowed.
ROWS_CHECKED = 24  # Of a regression: those with extreme parameters, and a spread of the rest.


def expected_information(
    model: Composition, theta: Array, batch: Batch, rows: Array, basis: Array | None = None
) -> Array:
    """Iₙ as (k, k, B), for samples like the batch's: of the same size, with the same covariates."""
    if any(allowed.whole for allowed in model.map.variables.values()):
        raise NotRegularError(
            "Information is a derivative's variance, and a whole number has none."
        )
    model.family.require_normalised()
    if (trials := model.family.trials_in(batch.x)) is not None:
        batch = Batch(batch.x, batch.frequencies * trials, None, batch.covariates)
    if not batch.covariates:
        return _of_one_row(model, list(theta[:, :, None]), {})[..., 0] * batch.size[rows]
    result = np.zeros((len(theta), len(theta), len(rows)))
    for block in batch.blocks(rows):
        inner = model.map.inner(list(theta[:, block.place, None]), block.covariates)
        each = _of_one_row(model, inner, block.covariates)
        if model.map.design is None:
            result[..., block.place] += [[block.sum(term) for term in row] for row in each]
        else:
            flat = each.reshape(-1, *each.shape[2:])
            add_lifted(result[..., block.place], flat, block, directions(block, basis))
    return result


def _of_one_row(model: Composition, inner: list[Array], covariates: Covariates) -> Array:
    """I₁ in the variables, as (m, m, B, 1 or n): by the chain rule, or else by quadrature."""
    mapping = model.map
    values = mapping.family_values(inner, covariates)
    closed = not (mapping.truncated or _may_move(model) or model.singular)
    own = model.family.information_at(mapping.moving, values) if closed else None
    if own is None:
        return _by_quadrature(model, inner, covariates)
    if not mapping.formulas:
        return own
    slopes, shape = mapping.slopes_at(inner, covariates), own.shape[2:]
    slopes = np.broadcast_to(slopes, (*slopes.shape[:2], *shape)).reshape(*slopes.shape[:2], -1)
    own = own.reshape(*own.shape[:2], -1)
    if covariates:
        own = np.where(np.isinf(own) & (np.abs(slopes).max(axis=1) < ROUNDED), 0, own)
    return product(slopes.swapaxes(0, 1), product(own, slopes)).reshape(
        len(inner), len(inner), *shape
    )


def _by_quadrature(model: Composition, inner: list[Array], covariates: Covariates) -> Array:
    """The score's covariance matrix, for each distinct set of values."""
    m, names = len(inner), [name for name in model.map.columns if name in covariates]
    cases = stacked([*inner, *(covariates[name] for name in names)])
    shape, cases = cases.shape[1:], cases.reshape(len(cases), -1)
    known = np.isfinite(cases[:m].sum(axis=0))
    distinct, places = np.unique(cases[:, known], axis=1, return_inverse=True)
    found = np.empty((m, m, distinct.shape[1]))
    for part in slices(distinct.shape[1], AT_A_TIME):
        found[..., part] = _score_covariance(
            model, distinct[:m, part], dict(zip(names, distinct[m:, part], strict=True))
        )
    result = np.full((m, m, len(known)), np.nan)
    result[..., known] = found[..., places.ravel()]
    return result.reshape(m, m, *shape)


def _score_covariance(model: Composition, inner: Array, columns: Covariates) -> Array:
    m = len(inner)
    distribution = Distribution(model.family, model.map.family_values(list(inner), columns))
    centre, limits = np.zeros(inner.shape), model.variables.limits
    on_edge: Any = limits.touched(inner).any(axis=0)

    def scores(x: Array, owners: Array) -> Array:
        own = {name: column[owners, None] for name, column in columns.items()}
        theta = inner[:, owners, None]
        found = model.inner.scores(x, list(theta), own, None)
        if on_edge.any() and np.isnan(found).any():  # A formula may take 0 × ∞ there.
            slopes = Differences(limits.ends[..., 0]).slopes(
                lambda at: model.inner.log(x, at, own), theta
            )
            found = np.where(np.isnan(found) & on_edge[owners, None], slopes, found)
        return found - centre[:, owners, None]

    def moments(x: Array, owners: Array) -> Array:
        score = scores(x, owners)
        return np.concatenate([score, (score[:, None] * score).reshape(m * m, *x.shape)])

    def emphasis(sizes: Array, x: Array, owners: Array) -> Array:
        return (scores(x, owners) ** 2 / (np.abs(sizes[:, owners, None]) + 1e-300)).sum(axis=0)

    def covariance(table: Table) -> tuple[Array, Array, Array]:
        values, errors = table.expect(moments)
        matrix = values[m:].reshape(m, m, -1) - values[:m, None] * values[:m]
        squares, swamped = values[m :: m + 1], table.total > SWAMPING
        return matrix, values[:m] ** 2 / squares, np.where(swamped, 1, errors[m :: m + 1] / squares)

    table = distribution.table()
    if model.map.truncated:  # The window's own score, left out above, is minus the mean.
        centre += table.expect(scores)[0]
    irregular = _irregular(model, inner, columns, distribution, table).any(axis=0)
    matrix, offset, doubt = covariance(table)
    for turn in range(REFINEMENTS):
        rough = (doubt > INFORMATION_ERROR) | (offset > MEAN_SCORE**2) & (turn == 0)
        if not rough[:, ~irregular].any():
            break
        matrix, offset, doubt = covariance(distribution.table(partial(emphasis, diagonal(matrix))))
    finite = np.isfinite(matrix).all(axis=(0, 1)) & ~irregular
    # If the score's mean is not 0 on an edge, values that are impossible there lie just inside it.
    finite &= ~(on_edge & (offset > INFORMATION_ERROR).any(axis=0))
    unsure = finite & (doubt > INFORMATION_ERROR).any(axis=0)
    if unsure.all() or (columns and unsure.any()):
        raise ModelError(
            "The information is infinite, or cannot be integrated accurately: too much of it lies "
            "closer to a cusp, or to an end of the support, than floating-point numbers can go."
        )
    return np.where(unsure, np.nan, np.where(finite, matrix, np.inf))


def _may_move(model: Composition) -> bool:
    """Whether an end of the support is known to move with θ."""
    return bool(model.family.sets_ends & set(model.map.moving))


def inspect(model: Composition, theta: Array, covariates: Covariates, near: Array | None) -> Array:
    """Check the total mass at (k, B) values, and mark the entries of θ that are not regular there.

    Those are the ones that move an end of the support at which the density does not fall fast.
    """
    family, count = model.family, theta.shape[1]
    if family.vouched_for and not _may_move(model):
        return np.zeros(theta.shape, bool)
    inner = stacked(
        model.map.inner(list(theta[:, :, None]), covariates), (count, model.map.rows or 1)
    )
    columns = {name: covariates[name] for name in model.map.columns}
    chosen = np.linspace(0, inner.shape[2] - 1, min(inner.shape[2], ROWS_CHECKED)).astype(int)
    if covariates:
        each = stacked(model.map.family_values(list(inner[:, 0]), columns).values())
        chosen = np.unique(np.r_[chosen, each.argmin(axis=1), each.argmax(axis=1)])
    inner = inner[:, :, chosen].reshape(len(inner), -1)
    columns = {name: np.tile(column[chosen], count) for name, column in columns.items()}
    marks = np.empty(inner.shape, bool)
    for part in slices(inner.shape[1], AT_A_TIME):
        some = {name: column[part] for name, column in columns.items()}
        values = model.map.family_values(list(inner[:, part]), some)
        whole = Distribution(family, {name: values[name] for name in family.ranges}, near)
        if not _may_move(model) and _plainly_whole(whole):
            marks[:, part] = False
            continue
        table = whole.raw_table()
        if not family.vouched_for:
            whole.require_mass(table, unsure=False)
        marks[:, part] = _irregular(
            model, inner[:, part], some, Distribution(family, values), table
        )
    return model.spread(marks.reshape(len(marks), count, -1).any(axis=2))


def _plainly_whole(whole: Distribution) -> bool:
    """Whether one pass of the trapezoid rule shows each total to be right, and no hidden end.

    A smooth density whose bulk is `near` needs no more.
    """
    if whole.near is None or whole.family.discrete or whole.family.support.names:
        return False
    limits = whole.family.support.fixed
    lower, centre, upper = to_line(whole.near, limits.low, limits.high)
    x = from_line(centre + (upper - lower) * np.sinh(EVEN), limits.low, limits.high)
    widths = stretching(x, limits.low, limits.high) * (upper - lower) * np.cosh(EVEN) * SPACING
    inside = (widths > 0) & (widths < np.inf)
    logs = whole[:].flat_log(x[None, inside], np.arange(len(whole)))
    masses = np.exp(logs) * widths[inside]
    sudden = (logs[:, 1:] > -np.inf) != (logs[:, :-1] > -np.inf)
    right = np.abs(np.nansum(masses, axis=1) / whole.family.mass - 1) < MASS / 10
    return all_of(right) and not any_of(sudden & (np.fmax(masses[:, 1:], masses[:, :-1]) > TRACE))


def _irregular(
    model: Composition, inner: Array, columns: Covariates, distribution: Distribution, table: Table
) -> Array:
    """Which of the (m, R) variables move such an end: a nudge makes a point beside it
    impossible."""
    frame, marks = table.frame, np.zeros(inner.shape, bool)
    sharp = frame.moving & np.isfinite(frame.ends)
    if not sharp.any():
        return marks
    beside = frame.outskirts()[0][..., 0].T
    height = distribution.log_density(beside)
    if model.family.discrete:
        sharp &= height > np.log(UNLIKELY_END)
    else:
        sharp &= (table.powers < REGULAR_POWER) & (height > -np.inf)
    bulk = np.abs(from_line(frame.centre, *frame.ends) - beside).min(axis=0)
    for j, (name, allowed) in enumerate(model.map.variables.items() if sharp.any() else ()):
        if model.family.discrete and not any(
            name in model.map.names_in(n) for n in model.family.sets_ends
        ):
            continue
        moves = (
            [1, 1] if allowed.whole or model.family.discrete else [NUDGE * inner[j], NUDGE * bulk]
        )
        for move in (*moves, *np.negative(moves)):
            nudged = inner.copy()
            nudged[j] = np.where(allowed.contains(inner[j] + move), inner[j] + move, inner[j])
            moved = Distribution(model.family, model.map.family_values(list(nudged), columns))
            marks[j] |= (sharp & (moved.log_density(beside) == -np.inf)).any(axis=0)
    return marks
