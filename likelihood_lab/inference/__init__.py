"""From a model and data to estimates, intervals, tests and simulation studies."""

from .derived import Derived
from .exact import exact_coverage
from .fit import Fit
from .fitting import fit
from .likelihood import Likelihood
from .nested import closest, compare
from .results import Coverage, Interval, TestResult
from .study import Study, study

__all__ = [
    "Coverage",
    "Derived",
    "Fit",
    "Interval",
    "Likelihood",
    "Study",
    "TestResult",
    "closest",
    "compare",
    "exact_coverage",
    "fit",
    "study",
]
