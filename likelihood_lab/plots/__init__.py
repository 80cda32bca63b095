"""Static pictures, and the house style that they share with the explorers."""

from likelihood_lab.plots.figures import new_axes, new_figure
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
    "legend",
    "new_axes",
    "new_figure",
]
