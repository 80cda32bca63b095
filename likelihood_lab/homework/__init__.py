"""What a homework notebook calls: each student's own data, visible checks and hidden tests.

None of these needs nbgrader, and none holds a solution.
"""

from .checks import agrees, check, check_that, close, credit
from .ids import generator, greet
from .readiness import check_notebook

__all__ = [
    "agrees",
    "check",
    "check_notebook",
    "check_that",
    "close",
    "credit",
    "generator",
    "greet",
]
