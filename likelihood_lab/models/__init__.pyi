from .families.continuous import Beta as Beta
from .families.continuous import Cauchy as Cauchy
from .families.continuous import Exponential as Exponential
from .families.continuous import Gamma as Gamma
from .families.continuous import Normal as Normal
from .families.continuous import Uniform as Uniform
from .families.continuous import Weibull as Weibull
from .families.discrete import Bernoulli as Bernoulli
from .families.discrete import Binomial as Binomial
from .families.discrete import Geometric as Geometric
from .families.discrete import NegativeBinomial as NegativeBinomial
from .families.discrete import Poisson as Poisson
from .families.mixture import NormalMixture as NormalMixture
from .families.multinomial import Multinomial as Multinomial
from .families.multinormal import MultivariateNormal as MultivariateNormal
from .model import Model as Model
from .ranges import Integers as Integers
from .regression import Regression as Regression

__all__: list[str]
