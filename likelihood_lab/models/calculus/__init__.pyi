from .derivation import Derivation as Derivation
from .derivation import derive as derive
from .exponential import ExponentialFamily as ExponentialFamily
from .exponential import information_formula as information_formula
from .exponential import recognise as recognise
