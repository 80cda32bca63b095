"""Simulation studies: draw many samples, fit them all, and see how the estimates behave."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cloudpickle
import numpy as np

from ...errors import ModelError, NotRegularError
from ...models.model import Model
from ...models.parameters import Derives, Values, describe
from ...models.regression import require_model
from ...numerics.arrays import Array, diagonal, quietly, slices, stacked
from ..covariance import choose, covariance, covariance_at
from ..estimation import estimate_each
from ..likelihood import Likelihood
from ..maxima import Maxima
from ..methods import METHODS
from ..methods.replicates import pieces, with_progress
from ..methods.request import NAMES, Request
from ..objectives.objective import Objective
from ..objectives.sample import Sample
from ..observations import between, like
from ..profile import Profiler
from ..results import Coverage
from ..target import read_null, read_target
from . import summary
from .closest import closest, require_covered

if TYPE_CHECKING:
    import pandas as pd

Estimator = Callable[..., Any]

MANY = 2000  # Samples. More get their intervals in two lots, as each end takes a copy of its data.


def each_interval(maxima: Maxima, name: Any, request: Request) -> Array:
    """The (2, B) ends of each sample's interval, or NaN where it has none."""
    ends, found = np.full((2, len(maxima.found)), np.nan), np.flatnonzero(maxima.found)
    for part in slices(len(found), max(MANY, (len(found) + 1) // 2)):
        rows = found[part]
        ends[:, rows] = METHODS[request.method].intervals(
            Profiler(maxima), read_target(maxima, name), rows, request
        )[0]
    return ends


class Study(Derives):
    """Draw `reps` samples of size n from `model` at the values `truth`, and fit each.

    With covariates, n may be left out. In place of a model, a `Likelihood` gives samples like its
    own. `estimators` maps a label to a function of one sample, to compare with the MLE. It returns
    one number, or a mapping by parameter; one that takes `axis` gets all samples at once. `fit` is
    a different model to fit. `censor_at` censors every value above it and `censor_below` every
    value at or below it; each is a number, or one for each row. `smooth` makes the samples of one
    seed move continuously with the parameters, for sliders.
    """

    def __init__(
        self,
        model: Model | Likelihood,
        truth: Values,
        n: int | None = None,
        reps: int = 1000,
        seed: Any = None,
        *,
        estimators: Mapping[str, Estimator] | None = None,
        fit: Model | None = None,
        censor_at: Any = None,
        censor_below: Any = None,
        smooth: bool = False,
    ) -> None:
        self._template = model.objective if isinstance(model, Likelihood) else None
        self.censor_at, self.censor_below = censor_at, censor_below
        self.censored = censor_at is not None or censor_below is not None
        if isinstance(model, Likelihood):
            if fit or estimators or self.censored or n not in (None, model.n):
                raise ModelError(
                    "A study of a Likelihood draws samples just like its own, so it takes no n "
                    "or other options."
                )
            self.source = self.model = model.model
            self.n, width = model.n or 1, 1
        else:
            require_model(model)
            require_model(model if fit is None else fit)
            self.source, self.model = model, fit or model
            self.n, width = (
                self.model.read_size(model.read_size(n or model.rows or self.model.rows or n)),
                len(model.columns),
            )
        self.truth, self._sizes = self.source.read_values(truth, {}), pieces(self.n * width, reps)
        self.reps, self._smooth = sum(self._sizes), smooth
        self._seed = int(np.random.default_rng(seed).integers(2**63))
        self._estimators = dict(estimators or {})
        if self._estimators and self.censored:
            raise ModelError("Your own estimators would not know which values are censored.")
        for limit in (censor_at, censor_below):
            if limit is not None and (
                np.shape(limit) not in ((), (self.n,)) or np.isnan(np.asarray(limit, float)).any()
            ):
                raise ModelError(
                    f"A censoring limit is a number, or one for each of the {self.n} rows."
                )

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_estimators": cloudpickle.dumps(self._estimators)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _estimators=cloudpickle.loads(state["_estimators"]))

    def __repr__(self) -> str:
        fitted = "" if self.model is self.source else f", fitted by {self.model!r}"
        lost = f"; {self.failures:,} have no maximum" if self.failures else ""
        return (
            f"{self.reps:,} samples of {self.n:,} from {self.source!r} at "
            f"{describe(self.truth)}{fitted}{lost}"
        )

    def _objectives(self) -> Iterator[Objective]:
        """The samples in pieces. Large studies draw them again each time, to bound the memory."""
        for index, size in enumerate(with_progress(self._sizes)):
            yield self._only_piece if len(self._sizes) == 1 else self._piece(index, size)

    @cached_property
    def _only_piece(self) -> Objective:
        return self._piece(0, self.reps)

    @cached_property
    def _only_fits(self) -> Maxima:
        return self._fitted(self._only_piece)

    @quietly()
    def _piece(self, index: int, size: int) -> Objective:
        rng = np.random.default_rng([self._seed, index])
        if self._template is not None:
            return self._template.simulated(rng, size, self._true_theta[:, 0])
        x = self.source.simulate(rng, self.n, size, self.truth, self._smooth)
        if self.model is not self.source:
            require_covered(self.model, self.source, x)
        if not self.censored:
            return Sample(self.model, like(self.model, x))
        if self.model.columns != ("x",):
            raise ModelError("Only single numbers can be censored, not rows.")
        low = np.asarray(-np.inf if self.censor_below is None else self.censor_below, float)
        high = np.asarray(np.inf if self.censor_at is None else self.censor_at, float)
        lower = np.where(x <= low, -np.inf, np.minimum(x, high))
        return Sample(
            self.model, between(self.model, lower, np.where(x > high, np.inf, np.maximum(x, low)))
        )

    @property
    def _true_theta(self) -> Array:
        return np.array([*self.truth.values()])[:, None]

    @quietly()
    def _fitted(self, objective: Objective) -> Maxima:
        maxima = estimate_each(objective, self._true_theta if self.model is self.source else None)
        # This checks the total mass at the estimates.
        _ = objective.vouched_for or maxima.irregular
        return maxima

    @quietly()
    def _over_fits(self, measure: Callable[[Maxima], Array]) -> Array:
        if len(self._sizes) == 1:
            return measure(self._only_fits)
        return np.concatenate([measure(self._fitted(each)) for each in self._objectives()], axis=-1)

    @cached_property
    def estimates(self) -> dict[str, Array]:
        """Each parameter's MLE in each replicate; NaN where there is no maximum."""
        return self.model.named(self._over_fits(lambda maxima: maxima.theta))

    @property
    def failures(self) -> int:
        """How many replicates have no maximum."""
        return int(np.isnan(self.estimates[self.model.parameters[0]]).sum())

    @property
    def samples(self) -> Array:
        """The data, one replicate in each row."""
        return np.concatenate(
            [np.hstack([s.batch.x for s in each.samples]) for each in self._objectives()]
        )

    @cached_property
    @quietly()
    def target(self) -> dict[str, float]:
        """What the MLE estimates: the truth or, for a wrong model, the values closest to it."""
        if self.model is self.source:
            return self.truth
        if self.censored:
            raise ModelError("The target of a wrong model under censoring is not computed.")
        return closest(self.model, self.source, self.truth)

    @cached_property
    def others(self) -> dict[str, dict[str, Array]]:
        """The estimates of your own estimators, by label and then by parameter."""
        found: dict[str, list[dict[str, Array]]] = {label: [] for label in self._estimators}
        for objective in self._objectives() if found else ():
            for label, estimator in self._estimators.items():
                found[label].append(self._apply(label, estimator, objective.samples[0].batch.x))
        return {
            label: {n: np.concatenate([part[n] for part in parts]) for n in parts[0]}
            for label, parts in found.items()
        }

    def _apply(self, label: str, estimator: Estimator, x: Array) -> dict[str, Array]:
        names = self.model.parameters
        if "axis" in inspect.signature(estimator).parameters:
            result = estimator(x.copy(), axis=1)
        else:
            rows = [estimator(sample) for sample in x.copy()]
            by_name = isinstance(rows[0], Mapping)
            result = {n: [row[n] for row in rows] for n in rows[0]} if by_name else np.array(rows).T
        if not isinstance(result, Mapping):
            if np.size(result) != len(names) * len(x):
                raise ModelError(
                    f"The estimator {label!r} must say what it estimates: return "
                    f'{{"{names[0]}": value}}.'
                )
            result = self.model.named(np.reshape(result, (len(names), -1)))
        self.model.check_names(result, names)
        return {name: np.asarray(values, dtype=float) for name, values in result.items()}

    def se(self, information: str = "observed") -> dict[str, Array]:
        """Each replicate's standard errors."""
        return self.model.named(
            self._over_fits(lambda fits: np.sqrt(diagonal(covariance(fits, information).matrix)))
        )

    def log_likelihoods(self, values: Values | None = None, /, **named: Any) -> Array:
        """Each replicate's log likelihood at given parameters: (reps, *the values' shape)."""
        return self._at(values, named, 0)[..., 0]

    def scores(self, values: Values | None = None, /, **named: Any) -> Array:
        """Each replicate's score at given parameters: (reps, *the values' shape, k)."""
        return self._at(values, named, 1)

    def informations(self, values: Values | None = None, /, **named: Any) -> Array:
        """Each replicate's observed information at given parameters: (reps, *shape, k, k)."""
        flat, k = -self._at(values, named, 2), len(self.model.parameters)
        return flat.reshape(*flat.shape[:-1], k, k)

    def _at(self, values: Values | None, named: Values, order: int) -> Array:
        grid = stacked(self.model.read_values(values, named, True).values())
        k, results = len(grid), []
        with quietly():
            for objective in self._objectives():
                theta, rows = (
                    np.tile(grid.reshape(k, -1), objective.count),
                    objective.rows.repeat(grid[0].size),
                )
                if order == 0:
                    results.append((objective.values(theta, rows) + objective.constant[rows])[None])
                else:
                    results.append(np.split(objective.derivatives(theta, rows), [1, k + 1])[order])
        return np.hstack(results).T.reshape(self.reps, *grid.shape[1:], -1)

    @quietly()
    def intervals(
        self,
        name: str | None = None,
        level: float = 0.95,
        method: str = "likelihood",
        *,
        information: str | None = None,
    ) -> Array:
        """Each replicate's interval, as (reps, 2), with NaN where it has none.

        `name` is a parameter, or a function of them as for `Fit.derive`.
        """
        request = Request(
            method,
            level,
            information=information,
            seed=self._seed if "bootstrap" in method else None,
        )
        return self._over_fits(lambda maxima: each_interval(maxima, name, request)).T

    @quietly()
    def coverage(
        self,
        name: str | None = None,
        level: float = 0.95,
        method: str = "likelihood",
        *,
        information: str | None = None,
    ) -> Coverage:
        """The share of intervals that hold the target. A replicate with no interval is a miss."""
        theta = np.array([*self.target.values()])[:, None]
        target = (
            self._over_fits(lambda fits: read_target(fits, name).values(theta)[0])[0]
            if callable(name) or name not in (None, *self.target)
            else theta[self.model.index(name), 0]
        )
        low, high = self.intervals(name, level, method, information=information).T
        share = float(np.mean((low <= target) & (target <= high)))
        missing = int((np.isnan(low) | np.isnan(high)).sum())
        return Coverage(share, (share * (1 - share) / self.reps) ** 0.5, missing)

    @quietly()
    def statistics(
        self,
        null: Values | None = None,
        /,
        *,
        method: str = "likelihood",
        information: str | None = None,
        **named: float,
    ) -> Array:
        """Each replicate's test statistic for the null, on the χ² scale; NaN where it has none."""
        choose(method, NAMES[:3], "method")
        request, (target, values) = (
            Request(method, information=information),
            read_null(self.model, null, named),
        )

        def statistic(maxima: Maxima) -> Array:
            result, rows = np.full(len(maxima.found), np.nan), np.flatnonzero(maxima.found)
            aims = values[:, None].repeat(len(rows), axis=1)
            result[rows] = METHODS[method].roots(Profiler(maxima), target, rows, aims, request) ** 2
            return result

        return self._over_fits(statistic)

    @quietly()
    def bound(self) -> Array:
        """The Cramér–Rao bound at the truth, or NotRegularError with the reason that there is
        none."""
        if self.model is not self.source:
            raise NotRegularError("no bound: the model is wrong")
        if self.censored:
            raise NotRegularError("no bound computed: the data are censored")
        try:
            if self._template is None:
                return self.model.cramer_rao(self.truth, n=self.n)
            theta, row = self._true_theta, self._template.rows
            return covariance_at(
                self._template, theta, row, "expected", np.zeros(theta.shape, bool)
            ).matrix[..., 0]
        except NotRegularError:
            raise NotRegularError("no bound: the model is not regular here") from None

    def summary(self) -> "pd.DataFrame":
        """Bias, variance and MSE with their Monte Carlo errors, beside the Cramér–Rao bound."""
        try:
            bounds, no_bound = self.model.named(self.bound().diagonal()), ""
        except NotRegularError as error:
            bounds, no_bound = {}, str(error)
        return summary.table({"": self.estimates} | self.others, self.target, bounds, no_bound)

    def plot(self, name: str | None = None, ax: Any = None) -> Any:
        """A histogram of one parameter's estimates, beside its normal limit."""
        from ...plots import sampling_distribution  # Runs upwards, so only when asked.

        return sampling_distribution(self, name, ax=ax)


def study(
    model: Model | Likelihood,
    truth: Values,
    n: int | None = None,
    reps: int = 1000,
    seed: Any = None,
    **options: Any,
) -> Study:
    """Run a `Study` now. Made directly, a Study fits its samples only when asked for estimates."""
    result = Study(model, truth, n, reps, seed, **options)
    result.estimates, result.others  # noqa: B018
    return result
