"""All the diagnostics of one fit."""

from functools import partial
from typing import Any

from likelihood_lab.inference.fit import Fit
from likelihood_lab.models import Multinomial
from likelihood_lab.plots.observations import data_against_fit, qq
from likelihood_lab.plots.panels import fill
from likelihood_lab.plots.profiles import likelihood


def diagnostics(fit: Fit, ax: Any = None, label: str = "x") -> Any:
    """Data against fit, a Q-Q plot (but for categories), and each parameter's profile.

    Given one Axes or several, it draws as many of these as there is room for, and returns `ax`.
    Otherwise it returns a new figure. `label` names the data.
    """
    drawings = [partial(data_against_fit, fit, label=label)]
    if not isinstance(fit.model, Multinomial):
        drawings.append(partial(qq, fit))
    drawings += [partial(likelihood, fit, name) for name in fit.estimate]
    return fill(drawings, ax, f"The data against the fit, and diagnostics, for {fit.model!r}.")
