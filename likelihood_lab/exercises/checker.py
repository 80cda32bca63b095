"""Compare a student's answer with the solution, and with the mistakes that students make."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from likelihood_lab.exercises.mistakes import FLIPPED_SIGN, UNDERFLOW

_COLOURS = {"correct": "#009E73", "not yet attempted": "#8A8A8A", "not yet right": "#D55E00"}
_LOG_OF_SMALLEST_FLOAT = -700


@dataclass(frozen=True, repr=False)
class Verdict:
    """`status` is "correct", "not yet attempted" or "not yet right"; `message` says more."""

    status: str
    message: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        return f"{self.status.capitalize()}. {self.message}"

    def _repr_html_(self) -> str:
        return (
            f'<div style="border-left:4px solid {_COLOURS[self.status]};padding:4px 12px">'
            f"<b>{self.status.capitalize()}.</b> {escape(self.message)}</div>"
        )


@dataclass(frozen=True)
class Exercise:
    """A solution, the inputs to try an answer on, and the mistakes to recognise.

    Each case maps argument names to values, which are passed by position. Without cases, the
    answer may be a plain number. `mistakes` maps a diagnosis to a function that makes the mistake;
    a flipped sign and an underflow need no entry. For a log likelihood, `parameters` names the
    arguments that are parameters: an answer may then be off by any term that is free of them.
    """

    solution: Callable
    cases: Sequence[Mapping[str, Any]] = ({},)
    mistakes: Mapping[str, Callable] = field(default_factory=dict)
    parameters: Sequence[str] = ()
    tolerance: float = 1e-6  # relative
    hint: str = ""

    def check(self, answer: Any) -> Verdict:
        """The verdict on an answer."""
        given = []
        for case in self.cases:
            try:
                given.append(_call(answer, case))
            except NotImplementedError:
                given.append(None)
            except Exception as error:
                return _wrong(f"{_where(case)} stopped with {type(error).__name__}: {error}")
        if all(value is None or value is ... for value in given):
            return Verdict(
                "not yet attempted",
                "Return your answer in place of the ... and run the cell again.",
            )
        if not callable(answer) and self.cases[0]:
            return _wrong("Pass the function itself, without brackets after its name.")
        right = self._results(self.solution)
        for index, (case, value) in enumerate(zip(self.cases, given, strict=True)):
            given[index] = number = _as_numbers(value)
            if number is None:
                return _wrong(f"{_where(case)} gives a {type(value).__name__}, not a number.")
            if number.shape != right[index].shape:
                found, wanted = _size(number), _size(right[index])
                return _wrong(f"{_where(case)} gives {found}, but should give {wanted}.")
        return self._diagnose(given, right)

    def _diagnose(self, given: list, right: list) -> Verdict:
        if self._agree(given, right):
            if all(map(self._close, given, right)):
                return Verdict("correct", "It agrees with the solution.")
            return Verdict("correct", "It is the solution plus a constant, which changes nothing.")
        if self._agree([-value for value in given], right):
            return _wrong(FLIPPED_SIGN)
        for diagnosis, mistake in self.mistakes.items():
            if self._agree(given, self._results(mistake)):
                return _wrong(diagnosis)
        for value, wanted in zip(given, right, strict=True):
            if np.any(np.isneginf(value) & np.isfinite(wanted) & (wanted < _LOG_OF_SMALLEST_FLOAT)):
                return _wrong(UNDERFLOW)
        index = list(map(self._close, given, right)).index(False)
        message = f"{_where(self.cases[index])} gives {_brief(given[index])}"
        if self.cases[index]:  # a plain number's solution would give the exercise away
            message += f", and the solution gives {_brief(right[index])}"
        if self.parameters:
            message += "; the gap changes with the parameters, so it is not just a constant"
        return _wrong(f"{message}. {self.hint}".strip())

    def _results(self, function: Callable) -> list[np.ndarray]:
        return [np.squeeze(np.asarray(_call(function, case), float)) for case in self.cases]

    def _close(self, given: np.ndarray, wanted: np.ndarray) -> bool:
        largest = np.max(np.abs(wanted), initial=0, where=np.isfinite(wanted)) or 1
        return given.shape == wanted.shape and np.allclose(
            given, wanted, rtol=self.tolerance, atol=1e-9 * largest, equal_nan=True
        )

    def _agree(self, given: list, wanted: list) -> bool:
        """Whether the results are equal, after the constant, if any, that each data set allows."""
        constants: dict[str, float] = {}
        for case, value, target in zip(self.cases, given, wanted, strict=True):
            if value.shape != target.shape:
                return False
            finite = np.isfinite(value) & np.isfinite(target)
            if self.parameters and finite.any():
                data = [
                    np.asarray(case[key]).tolist() for key in case if key not in self.parameters
                ]
                value = value - constants.setdefault(
                    repr(data), (value[finite] - target[finite])[0]
                )
            if not self._close(np.asarray(value), target):
                return False
        return True


def _wrong(message: str) -> Verdict:
    return Verdict("not yet right", message)


def _call(answer: Any, case: Mapping[str, Any]) -> Any:
    """Arguments are copied, in case the answer changes them; the verdict replaces its warnings."""
    with warnings.catch_warnings(action="ignore"):
        return answer(*deepcopy(list(case.values()))) if callable(answer) else answer


def _as_numbers(value: Any) -> np.ndarray | None:
    if value is None or isinstance(value, str):
        return None
    try:
        return np.squeeze(np.asarray(value, float))
    except (TypeError, ValueError):
        return None


def _size(value: np.ndarray) -> str:
    return " × ".join(map(str, value.shape)) + " numbers" if value.ndim else "one number"


def _brief(value: Any) -> str:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        return value if isinstance(value, str) else f"a {type(value).__name__}"
    if array.size > 6:
        return _size(array)
    return f"[{', '.join(map(_brief, array))}]" if array.ndim else f"{float(array):.6g}"


def _where(case: Mapping[str, Any]) -> str:
    arguments = ", ".join(f"{name} = {_brief(value)}" for name, value in case.items())
    return f"With {arguments}, your function" if case else "Your answer"
