"""What a model is: a family of distributions, under a map from θ to the family's parameters.

Each name in `__init__.pyi` is imported when it is first used.
"""

from .. import lazy

# These define what `Model.from_formula` and the like make.
from . import custom, from_scipy  # noqa: F401

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)
