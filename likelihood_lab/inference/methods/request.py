"""The options of an interval or a test, checked and with their defaults filled in."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ...errors import NotRegularError
from ...numerics.arrays import Array, inverse
from ..covariance import KINDS, choose
from ..maxima import Maxima
from ..results import ALTERNATIVES

NAMES = ("likelihood", "wald", "score", "bootstrap", "parametric_bootstrap")


def normal_quantile(level: float) -> float:
    if not (isinstance(level, int | float | np.number) and 0 < level < 1):
        raise ValueError(f"level must lie between 0 and 1, as in 0.95, not {level!r}.")
    return -NormalDist().inv_cdf((1 - float(level)) / 2)


@dataclass(frozen=True)
class Request:
    method: str = "likelihood"
    level: float = 0.95
    alternative: str = "two-sided"
    information: str | None = None
    seed: Any = None
    reps: int | None = None

    def __post_init__(self) -> None:
        choose(self.method, NAMES, "method")
        choose(self.alternative, ALTERNATIVES, "alternative")
        choose(self.information or "observed", KINDS, "information")
        normal_quantile(self.level)

    @property
    def z(self) -> float:
        return normal_quantile(self.level)

    @property
    def title(self) -> str:
        return f"The {self.method.replace('_', ' ')} method"

    def kind(self, maxima: Maxima) -> str:
        """Expected information for the score method or at a kink, if there is any; else
        observed."""
        objective = maxima.objective
        available = objective.samples and all(s.batch.bounds is None for s in objective.samples)
        wanted = self.method == "score" or maxima.flat.all()
        return self.information or ("expected" if wanted and available else "observed")


def require_smooth_theory(maxima: Maxima, request: Request) -> None:
    """All but the likelihood method rest on the estimate being about normal."""
    objective = maxima.objective
    if objective.whole is not None:
        raise NotRegularError(
            f"{request.title} treats the estimate as continuous, and "
            f"{objective.space.parameters[objective.whole]} is a whole number. Use the likelihood "
            "method."
        )
    if maxima.irregular[:, maxima.found].any(axis=0).all():
        objective.space.require_regular(request.title, maxima.irregular)


def quadratic(gap: Array, matrix: Array) -> Array:
    """gapᵀ · matrix⁻¹ · gap."""
    return np.einsum("ib,ijb,jb->b", gap, inverse(matrix), gap)
