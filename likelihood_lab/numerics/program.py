"""A formula as a list of NumPy steps. `symbolic/program.py` writes the list."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .operations import OPERATIONS

Line = float | Sequence[Any]  # A number, or an operation's name and the slots that it reads.


class Program:
    """The inputs fill the first slots, and each line the next. `outputs` lists slots.

    >>> Program(1, [2.0, ("*", 0, 1), ("exp", 2)], [2, 3])(0.0)  # 2x and exp(2x)
    [np.float64(0.0), np.float64(1.0)]
    """

    def __init__(self, inputs: int, lines: Sequence[Line], outputs: Sequence[int]) -> None:
        self.inputs, self.lines, self.outputs = inputs, lines, outputs
        self._numbers = [np.float64(line) if isinstance(line, float) else None for line in lines]
        self._steps: list[tuple[Callable[..., Any], Sequence[int], int, list[int]]] = [
            (OPERATIONS[line[0]], line[1:], slot, [])
            for slot, line in enumerate(lines, inputs)
            if not isinstance(line, float)
        ]
        last_use = {slot: spent for _, sources, _, spent in self._steps for slot in sources}
        for slot in last_use.keys() - set(outputs):
            last_use[slot].append(slot)

    def __call__(self, *inputs: Any) -> list[Any]:
        memory = [*inputs, *self._numbers]
        for function, sources, target, spent in self._steps:
            if len(sources) == 2:
                memory[target] = function(memory[sources[0]], memory[sources[1]])
            else:
                memory[target] = function(*[memory[slot] for slot in sources])
            for slot in spent:  # Releasing arrays early keeps the work inside the cache.
                memory[slot] = None
        return [memory[slot] for slot in self.outputs]
