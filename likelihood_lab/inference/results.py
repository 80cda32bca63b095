"""Intervals, test results and coverages: plain numbers that also know how they were made."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import scipy

ALTERNATIVES = ("two-sided", "greater", "less")
TIE = 1e-6  # Roots this close are the same but for rounding, as at a null on the boundary.


def figures(value: float, precision: float = math.nan, least: int = 4) -> str:
    """A number with enough digits to show three of `precision`."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    if 0 < precision < math.inf:
        needed = math.floor(math.log10(abs(value))) - math.floor(math.log10(precision)) + 3
        least = min(max(least, needed), 16)
    whole = math.floor(math.log10(abs(value))) + 1
    return f"{value:.{max(least, whole if whole < 7 else 0)}g}"


class Interval(tuple[float, float]):
    """(low, high). A set in several `pieces` is given as its hull. `note` says how it was made."""

    pieces: list[tuple[float, float]]
    note: str

    def __new__(cls, ends: Any, note: str = "", pieces: Sequence[Any] = ()) -> "Interval":
        self = super().__new__(cls, map(float, ends))
        self.note, self.pieces = note, list(pieces) or [(self[0], self[1])]
        return self

    @property
    def low(self) -> float:
        return self[0]

    @property
    def high(self) -> float:
        return self[1]

    def text(self, least: int = 4) -> str:
        return f"({', '.join(figures(end, self.high - self.low, least) for end in self)})"

    def __repr__(self) -> str:
        several = f", the hull of {len(self.pieces)} pieces" if len(self.pieces) > 1 else ""
        return self.text(least=6) + several


@dataclass(frozen=True, repr=False)
class TestResult:
    """`statistic` is on the χ² scale. For one restriction, `z` is its root, signed as θ̂ − θ₀."""

    __test__ = False  # Not for pytest to collect.
    hypothesis: str
    method: str
    statistic: float
    df: int
    p_value: float
    z: float | None = None
    alternative: str = "two-sided"
    information: str | None = None
    note: str = ""

    def __repr__(self) -> str:
        name = {"likelihood": "likelihood ratio"}.get(self.method, self.method.replace("_", " "))
        using = f", with {self.information} information" if self.information else ""
        root = "" if self.z is None else f", z = {self.z:.4g}"
        sides = (
            self.alternative
            if self.alternative == "two-sided"
            else f"alternative {self.alternative}"
        )
        return (
            f"{name.capitalize()} test of {self.hypothesis}{using}\n"
            f"statistic = {self.statistic:.4g} (df {self.df}){root}, P = {self.p_value:.3g} "
            f"({sides})\n{self.note}"
        ).rstrip()


def chi_squared_p(statistic: float, df: int, z: float | None, alternative: str) -> float:
    if alternative == "two-sided" or z is None:
        return float(scipy.special.chdtrc(df, statistic))
    return float(scipy.special.ndtr(-z if alternative == "greater" else z))


def simulated_p(roots: Any, z: float, alternative: str) -> float:
    """The share of simulated roots as extreme as z, counting the observed one among them."""
    scores = {"two-sided": (abs(roots), abs(z)), "greater": (roots, z), "less": (-roots, -z)}
    simulated, observed = scores[alternative]
    return float((1 + (simulated >= observed - TIE).sum()) / (1 + len(roots)))


class Coverage(float):
    """The share of intervals that cover. Samples with no interval, `missing`, count as misses."""

    standard_error: float
    missing: int

    def __new__(cls, share: float, standard_error: float = 0, missing: int = 0) -> "Coverage":
        self = super().__new__(cls, share)
        self.standard_error, self.missing = standard_error, missing
        return self

    def __repr__(self) -> str:
        lost = f" ({self.missing:,} with no interval count as misses)" if self.missing else ""
        return f"{float(self):.4f} ± {self.standard_error:.4f}{lost}"
