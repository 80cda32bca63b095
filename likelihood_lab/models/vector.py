"""Built-in families whose observations are rows of numbers."""

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import log, loggamma

from ..arrays import Array, inverse
from ..errors import DataError, ModelError
from .batch import Batch
from .data import as_numbers
from .exponential import ExponentialFamily, natural_symbols
from .model import Model, Values, whole_number
from .program import with_derivatives
from .ranges import NON_NEGATIVE, POSITIVE, PROBABILITY, REAL
from .support import Support

MAX_CATEGORIES = 40
MAX_DIMENSION = 5


class _Rows(Model):
    def read_observations(self, data: Any) -> Array:
        x, width = as_numbers(data), len(self.columns)
        x = x.reshape(-1, width) if x.ndim == 1 and width in (1, len(x)) else x
        if x.ndim != 2 or x.shape[1] != width:
            raise DataError(f"{self!r} needs rows of {width} values, but the shape is {x.shape}.")
        return x

    def _describe(self, size: str) -> str:
        return (
            f"{self.name}({', '.join([size, *(f'{n}={v:.12g}' for n, v in self.known.items())])})"
        )

    def _means(self, batch: Batch) -> Array:
        return np.array([batch.average(batch.x[..., j]) for j in range(len(self.columns))])


class Multinomial(_Rows):
    """Counts in k categories. The last probability is 1 minus the others.

    The data are k counts, or rows of them. In `sample`, `information` and studies, n is the number
    of trials, and each is drawn as a row holding a single 1.
    """

    support = Support(NON_NEGATIVE)
    discrete = True
    profiles_exactly = True

    def __init__(self, categories: int, known: Mapping[str, float] | None = None, **named: float):
        k = whole_number(categories, "categories", least=2)
        if k > MAX_CATEGORIES:
            raise ModelError(f"There are {k} categories; the limit is {MAX_CATEGORIES}.")
        self.ranges = {f"p{j}": PROBABILITY for j in range(1, k)}
        self.columns = tuple(f"x{j}" for j in range(1, k + 1))
        self.expression, self._last = _multinomial(k)
        self.constraints = (self._last + sympy.Float(1e-15),)  # Allows for rounding in the sum.
        super().__init__(known, **named)
        if self.known and sum(self.known.values()) >= 1 + 1e-15 * (not self.parameters):
            raise ModelError("The known probabilities must add up to less than 1.")

    def __repr__(self) -> str:
        return self._describe(f"categories={len(self.columns)}")

    def _probabilities(self, values: Values) -> Array:
        p = [(self.known | values)[name] for name in self.ranges]
        return np.array([*p, max(1 - sum(p), 0)])

    def read_sample(self, data: Any, counts: Any = None, censored: Any = None) -> Batch:
        batch = super().read_sample(data, counts, censored)
        if not batch.x.any():
            raise DataError("The counts are all 0, so the data are empty.")
        return batch

    def draw(self, rng: np.random.Generator, shape: tuple[int, int], values: Values) -> Array:
        edges = np.cumsum(self._probabilities(values))[:-1]
        return np.eye(len(self.columns))[np.searchsorted(edges, rng.random(shape), side="right")]

    def simulate_like(self, rng: Any, batch: Batch, reps: int, values: Values) -> Batch:
        trials = round(self._means(batch).sum() * batch.size[0])
        return Batch(rng.multinomial(trials, self._probabilities(values), (reps, 1)).astype(float))

    def closed_form(self, batch: Batch, fixed: Values) -> Values:
        *means, last = self._means(batch)
        free = {
            name: mean for name, mean in zip(self.ranges, means, strict=True) if name not in fixed
        }
        left, total = 1 - sum(fixed.values()), sum(free.values()) + last
        # If no count is left to place the remaining probability, any split of it is as good.
        empty = np.nan if fixed.keys() == self.known.keys() else 0.0
        return {
            name: np.where(total > 0, left * mean / total, empty) for name, mean in free.items()
        }

    def on_edge(self, values: Values) -> Array:
        return np.atleast_2d(1 - sum((self.known | values).values()) < 1e-15)

    def at_limits(self, function: Any, theta: Any) -> Array:
        def rounded_down(at: Any) -> Array:
            # The last probability must not round to 0 or below while its count is 0.
            value = function(at)
            if not np.isnan(value).any():
                return value
            near, nearer = (function([p * (1 - g) for p in at]) for g in (2.0**-30, 2.0**-46))
            return np.where(np.isnan(value), np.where(nearer < near - 1, -np.inf, nearer), value)

        return super().at_limits(rounded_down, theta)

    def inset(self, theta: Any, gap: float) -> list[Array]:
        return [
            p * (1 - gap) + gap / len(self.columns) * (1 - sum(self.known.values())) for p in theta
        ]

    def information_formula(self) -> sympy.Matrix:
        k = len(self.parameters)
        hessian = with_derivatives(self.expression, [*map(sympy.Symbol, self.parameters)])[k + 1 :]
        p = [
            *map(sympy.Symbol, self.ranges),
            self._last,
        ]  # The Hessian is linear in x, and E x = p.
        means = dict(zip(map(sympy.Symbol, self.columns), p, strict=True))
        return -sympy.Matrix(k, k, hessian).xreplace(means)

    def sample_information(self, theta: Array, batch: Batch, rows: Array) -> Array:
        return super().sample_information(theta, batch, rows) * self._means(batch).sum(axis=0)[rows]

    def exponential_family(self) -> ExponentialFamily | None:
        if self.known:
            return super().exponential_family()
        x, eta = tuple(map(sympy.Symbol, self.columns[:-1])), natural_symbols(len(self.ranges))
        natural = tuple(log(sympy.Symbol(name) / self._last) for name in self.ranges)
        in_eta = log(1 + sum(map(sympy.exp, eta)))  # For one trial.
        return ExponentialFamily(self, x, natural, -log(self._last), sympy.S.Zero, in_eta)


@lru_cache
def _multinomial(k: int) -> tuple[sympy.Expr, sympy.Expr]:
    x, p = sympy.symbols(f"x1:{k + 1}"), sympy.symbols(f"p1:{k}")
    last = 1 - sum(p)
    orderings = loggamma(sum(x) + 1) - sum(loggamma(count + 1) for count in x)
    return orderings + sum(c * log(q) for c, q in zip(x, (*p, last), strict=True)), last


@lru_cache
def _normal_parts(d: int) -> tuple[Any, Any, Any, tuple[Any, ...]]:
    """The vectors x and mean, the adjugate of the covariance matrix, and its leading minors."""
    x, mean = (sympy.Matrix(sympy.symbols(f"{name}1:{d + 1}")) for name in ("x", "mean"))
    entries = {
        (i, j): sympy.Symbol(f"cov{max(i, j) + 1}{min(i, j) + 1}") for i, j in np.ndindex(d, d)
    }

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> sympy.Expr:
        terms = (
            (-1) ** place
            * entries[rows[0], j]
            * minor(rows[1:], tuple(c for c in columns if c != j))
            for place, j in enumerate(columns)
        )
        return sympy.Add(*terms) if rows else sympy.S.One

    def cofactor(i: int, j: int) -> sympy.Expr:
        rows, columns = (tuple(r for r in range(d) if r != gone) for gone in sorted((i, j)))
        return (-1) ** (i + j) * minor(rows, columns)

    leading = tuple(minor(tuple(range(size)), tuple(range(size))) for size in range(1, d + 1))
    return x, mean, sympy.Matrix(d, d, cofactor), leading


@lru_cache
def _normal_density(d: int) -> sympy.Expr:
    x, mean, adjugate, leading = _normal_parts(d)
    gap = x - mean
    quadratic = sum(gap[i] * gap[j] * adjugate[i, j] for i, j in np.ndindex(d, d)) / leading[-1]
    return -d * log(2 * sympy.pi) / 2 - log(leading[-1]) / 2 - quadratic / 2


class MultivariateNormal(_Rows):
    """Rows of d jointly normal values: mean1, ..., then the lower triangle cov11, cov21, ..."""

    no_maximum = (
        "The rows lie in a line, plane or hyperplane, as they must when there are too few of them. "
        "The likelihood grows without limit as the covariance matrix flattens onto it."
    )

    def __init__(self, dimension: int, known: Mapping[str, float] | None = None, **named: float):
        d = whole_number(dimension, "dimension")
        if d > MAX_DIMENSION:
            raise ModelError(f"The dimension is {d}; the limit is {MAX_DIMENSION}.")
        self._cells = {f"cov{i + 1}{j + 1}": (i, j) for i in range(d) for j in range(i + 1)}
        self._mean_names = [f"mean{j + 1}" for j in range(d)]
        self.ranges = dict.fromkeys(self._mean_names, REAL)
        self.ranges |= {name: POSITIVE if i == j else REAL for name, (i, j) in self._cells.items()}
        self.columns = tuple(f"x{j + 1}" for j in range(d))
        self.symbols = {name: rf"\mu_{{{name[4:]}}}" for name in self._mean_names}
        self.symbols |= {name: rf"\Sigma_{{{name[3:]}}}" for name in self._cells}
        self.constraints = _normal_parts(d)[3]
        super().__init__(known, **named)
        self.several_maxima = 0 < len(self._cells.keys() & self.known.keys()) < len(self._cells)

    def __repr__(self) -> str:
        return self._describe(f"dimension={len(self.columns)}")

    @cached_property
    def expression(self) -> sympy.Expr:
        return _normal_density(len(self.columns))

    def _covariance(self, values: Values) -> Array:
        d = len(self.columns)
        cells = [values[f"cov{max(i, j) + 1}{min(i, j) + 1}"] for i, j in np.ndindex(d, d)]
        return np.array(np.broadcast_arrays(*cells)).reshape(d, d, -1)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int], values: Values) -> Array:
        root = np.linalg.cholesky(self._covariance(values)[..., 0])
        z = rng.standard_normal((shape[0] * shape[1], len(root)))
        return (z @ root.T + [values[name] for name in self._mean_names]).reshape(*shape, -1)

    def _moments(self, batch: Batch, fixed: Values) -> Values:
        """Sample means, and sample covariances about the means that are fixed or estimated."""
        values, gaps = {}, []
        for j, name in enumerate(self._mean_names):
            shifted = batch.x[..., j] - batch.x[:, :1, j]
            centre = fixed[name] - batch.x[:, 0, j] if name in fixed else batch.average(shifted)
            values[name] = batch.x[:, 0, j] + centre
            gaps.append(np.subtract(shifted, centre[:, None], out=shifted))
        return values | {n: batch.average(gaps[i] * gaps[j]) for n, (i, j) in self._cells.items()}

    def closed_form(self, batch: Batch, fixed: Values) -> Values | None:
        if fixed.keys() not in (set(), set(self._mean_names), set(self._cells)):
            return None
        values = self._moments(batch, fixed) | fixed
        matrix = self._covariance(values)
        flat = ~(np.einsum("iib,iib->ib", inverse(matrix), matrix) < 1e12).all(axis=0)
        return {name: np.where(flat, np.nan, value) for name, value in values.items()}

    def starts(self, batch: Batch, fixed: Values) -> Values:
        """The sample moments, and variations on them that stay valid beside the fixed values."""
        values = self._moments(batch, fixed)
        spread = [np.sqrt((values | fixed)[n]) for n, (i, j) in self._cells.items() if i == j]
        shrink = np.array([0, 0.5, -0.5, 0.9, -0.9, 0, 0])[:, None]
        inflate = np.array([1, 1, 1, 1, 1, 10, 1e6])[:, None]
        for name, (i, j) in self._cells.items():
            varied = values[name] * inflate if i == j else shrink * spread[i] * spread[j]
            values[name] = np.vstack([values[name], varied + np.zeros(batch.count)])
        return values

    def information_formula(self) -> None:
        return None

    def unit_information(self, theta: Array) -> Array:
        # The Hessian is quadratic in x, so 2d points with the right mean and covariance give its
        # expectation exactly.
        d, (k, count) = len(self.columns), theta.shape
        values = self.known | dict(zip(self.parameters, theta, strict=True))
        matrix = (self._covariance(values) + np.zeros(count)).T
        valid: Any = np.isfinite(inverse(matrix.T)).all(axis=(0, 1))
        root = np.linalg.cholesky(np.where(valid[:, None, None], matrix, np.eye(d))).swapaxes(1, 2)
        means = np.array([values[name] + np.zeros(count) for name in self._mean_names]).T
        points = Batch(means[:, None] + np.sqrt(d) * np.concatenate([root, -root], axis=1))
        hessian = self.density.total(points)(theta, np.arange(count), True)[k + 1 :]
        return np.where(valid, -hessian.reshape(k, k, count) / (2 * d), np.nan)

    def exponential_family(self) -> ExponentialFamily | None:
        if self.known:
            return super().exponential_family()
        x, mean, adjugate, leading = _normal_parts(len(self.columns))
        precision, cells = adjugate / leading[-1], self._cells.values()
        statistic = (*x, *(x[i] * x[j] for i, j in cells))
        natural = (*(precision * mean), *(-precision[i, j] / (1 + (i == j)) for i, j in cells))
        cumulant = (mean.T * precision * mean)[0] / 2 + log(leading[-1]) / 2
        base = -len(x) * log(2 * sympy.pi) / 2
        return ExponentialFamily(self, statistic, natural, cumulant, base, None)
