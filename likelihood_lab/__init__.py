"""Maximum likelihood, from one log density: fits, intervals, studies and sliders.

Each name is imported when it is first used, so the command line starts at once and a script that
draws nothing never loads matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DataError, LikelihoodError, ModelError, NoMaximumError, NotRegularError

if TYPE_CHECKING:  # For editors and type checkers.
    from .inference import *  # noqa: F403
    from .models import *  # noqa: F403

_NAMES = {
    "models": "Model Bernoulli Binomial Poisson Geometric NegativeBinomial Multinomial Normal "
    "MultivariateNormal Exponential Gamma Beta Weibull Cauchy Uniform NormalMixture Regression",
    "inference": "Likelihood Fit fit Derived Interval TestResult compare Study study Coverage "
    "exact_coverage closest",
    "datasets": "read_data",
    "explore.frame": "Explorer",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
_PACKAGES = ["datasets", "exercises", "explore", "homework", "plots"]

__all__ = ["DataError", "LikelihoodError", "ModelError", "NoMaximumError", "NotRegularError"]
__all__ += [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
