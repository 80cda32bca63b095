"""Refit a likelihood to resampled or simulated data, in pieces of bounded size."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...errors import ModelError
from ...models.model import MAX_DRAWS
from ...models.parameters import whole_number
from ...numerics.arrays import Array
from ..estimation import estimate_each
from ..maxima import Maxima
from ..objectives.objective import Objective

PIECE = 1_000_000  # Observations held in memory at a time.
MAX_REPS = 10_000_000
DEFAULT_REPS = 2000
PATIENCE = 2.0  # Seconds before a progress bar appears.


def pieces(n: int, reps: int, largest: int = 20_000) -> list[int]:
    """How many replicates go in each piece of a simulation."""
    reps = whole_number(reps, "reps")
    if n * reps > MAX_DRAWS or reps > MAX_REPS:
        raise ModelError(
            f"n × reps is {n:,} × {reps:,}; the limit is {MAX_DRAWS:,}, and {MAX_REPS:,} "
            "replicates."
        )
    size = min(max(1, PIECE // n), largest)
    return [min(size, reps - done) for done in range(0, reps, size)]


def with_progress(sizes: list[int]) -> Iterator[int]:
    """Yield each piece's size, with a bar on stderr if the work lasts."""
    if len(sizes) == 1:
        yield sizes[0]
        return
    from tqdm import tqdm  # A single piece, as for every slider, needs no bar and no import.

    with tqdm(total=sum(sizes), unit=" replicates", delay=PATIENCE, file=sys.stderr) as bar:
        for size in sizes:
            yield size
            bar.update(size)


def refit(
    objective: Objective,
    measure: Callable[[Maxima], Array],
    reps: int,
    seed: Any,
    theta: Array,
    simulate: bool,
) -> Array:
    """`measure` of each replicate's fit: simulated at the (k,) theta, or resampled near it."""
    rng, results = np.random.default_rng(seed), []
    n = round(objective.size[0]) if simulate else sum(s.batch.n for s in objective.samples) or 1
    for size in with_progress(pieces(n, reps, 20_000 if objective.one_peak({}) else 2000)):
        replicates = (
            objective.simulated(rng, size, theta) if simulate else objective.resampled(rng, size)
        )
        results.append(measure(estimate_each(replicates, theta[:, None])))
    return np.concatenate(results)
