"""Small array tools.

A batch runs along the last axis: k parameters for B samples have shape (k, B), and their
information matrices have shape (k, k, B).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SINGULAR = 1e-13  # A pivot below this share of its diagonal entry is mostly rounding error.
BLOCK = 15_000  # Numbers handled at a time: their arrays then stay in the processor's cache.


def quietly() -> np.errstate:
    """Silence NumPy in code that meets infinities on purpose and checks for them itself."""
    return np.errstate(all="ignore")


def any_of(marks: Array) -> bool:
    """`marks.any()`, at a quarter of its cost for the few marks of a single fit."""
    return bool(np.count_nonzero(marks))


def all_of(marks: Array) -> bool:
    return np.count_nonzero(marks) == marks.size


def dot(left: Array, right: Array) -> Array:
    """Sums of products along the first axis."""
    return np.add.reduce(left * right)


def diagonal(matrices: Array) -> Array:
    """The (k, B) diagonals of (k, k, B) matrices, as a view that can be written to."""
    return np.einsum("iib->ib", matrices)


def solve(matrices: Array, right: Array) -> tuple[Array, Array]:
    """Solve (k, k, B) symmetric systems for (k, m, B) right-hand sides, by elimination.

    Also gives the (k, B) pivots, which are all positive just when a matrix is positive definite.
    """
    k = len(matrices)
    if k == 1:
        return right / matrices, matrices[0].copy()
    table = np.concatenate([matrices, right], axis=1)
    pivots = np.empty((k, table.shape[-1]))
    for j in range(k):
        pivots[j] = table[j, j]
        row = table[j] / pivots[j]
        table -= table[:, j, None] * row
        table[j] = row
    return table[:, k:], pivots


def inverse(matrices: Array) -> Array:
    """Invert (k, k, B) matrices; NaN where one is not positive definite to working precision."""
    k, _, count = matrices.shape
    result, pivots = solve(matrices, np.eye(k)[:, :, None].repeat(count, axis=2))
    definite = (pivots > SINGULAR * np.abs(diagonal(matrices))).all(axis=0)
    return np.where(definite, result, np.nan)


def without(matrices: Array, removed: Array) -> Array:
    """Put the identity's rows and columns in place of those that the (k, B) mask marks."""
    identity = np.eye(len(matrices))[:, :, None]
    return np.where(removed[:, None] | removed[None], identity, matrices)


def product(left: Array, right: Array) -> Array:
    """Multiply two batches of matrices."""
    return np.einsum("ijb,jkb->ikb", left, right)


def unpack(packed: Array, k: int) -> tuple[Array, Array, Array]:
    """Split 1 + k + k² stacked rows into a value, its gradient and its Hessian."""
    return packed[0], packed[1 : k + 1], packed[k + 1 :].reshape(k, k, *packed.shape[1:])


def stacked(parts: Any, shape: tuple[int, ...] = ()) -> Array:
    """Numbers and arrays, broadcast together and to `shape`, along a new first axis."""
    parts = list(parts)
    result = np.empty((len(parts), *np.broadcast_shapes(shape, *map(np.shape, parts))))
    for index, part in enumerate(parts):
        result[index] = part
    return result


def log_difference(larger: Any, smaller: Any) -> Array:
    """log(eᵃ − eᵇ), without forming either exponential."""
    gap = np.where(smaller == -np.inf, -np.inf, np.minimum(smaller - larger, 0))
    return larger + np.where(gap > -np.log(2), np.log(-np.expm1(gap)), np.log1p(-np.exp(gap)))


def slices(count: int, size: int) -> list[slice]:
    """Cut `count` places into runs of at most `size`."""
    size = max(size, 1)
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]
