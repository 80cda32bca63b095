"""What a model is: formulas, functions, built-in families and changes of parameter."""

from .continuous import Beta, Cauchy, Exponential, Gamma, Normal, Uniform, Weibull
from .custom import FormulaModel, FunctionModel
from .discrete import Bernoulli, Binomial, Geometric, NegativeBinomial, Poisson
from .mixture import NormalMixture
from .model import Model
from .multinomial import Multinomial
from .multinormal import MultivariateNormal
from .regression import Regression

Model.from_formula = FormulaModel
Model.from_function = FunctionModel

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Cauchy",
    "Exponential",
    "Gamma",
    "Geometric",
    "Model",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "NormalMixture",
    "Poisson",
    "Regression",
    "Uniform",
    "Weibull",
]
