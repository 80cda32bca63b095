"""Static pictures, and the house style that they share with the explorers."""

from likelihood_lab.plots.figures import new_axes, new_figure
from likelihood_lab.plots.fits import diagnostics
from likelihood_lab.plots.observations import data_against_fit, qq
from likelihood_lab.plots.profiles import likelihood, surface
from likelihood_lab.plots.studies import sampling_distribution
from likelihood_lab.plots.style import (
    APPROXIMATION,
    BOUND,
    DATA,
    ESTIMATE,
    GUIDE,
    LIKELIHOOD,
    RIVAL,
    SECOND_RIVAL,
    TRUTH,
    legend,
)

__all__ = [
    "APPROXIMATION",
    "BOUND",
    "DATA",
    "ESTIMATE",
    "GUIDE",
    "LIKELIHOOD",
    "RIVAL",
    "SECOND_RIVAL",
    "TRUTH",
    "data_against_fit",
    "diagnostics",
    "legend",
    "likelihood",
    "new_axes",
    "new_figure",
    "qq",
    "sampling_distribution",
    "surface",
]
