"""What a model is: formulas, functions, built-in families and changes of parameter."""

# Every model class in the starred files is public, so a new family there needs no other line.
# ruff: noqa: F403
from . import custom
from .continuous import *
from .discrete import *
from .mixture import NormalMixture as NormalMixture
from .model import Model
from .multinomial import Multinomial as Multinomial
from .multinormal import MultivariateNormal as MultivariateNormal
from .regression import Regression as Regression

Model.from_formula = custom.FormulaModel
Model.from_function = custom.FunctionModel

__all__ = sorted(n for n, v in globals().items() if isinstance(v, type) and issubclass(v, Model))
