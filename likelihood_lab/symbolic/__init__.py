"""Formulas: parse, rewrite, differentiate, compile and typeset them.

SymPy takes longer to import than a first picture takes to draw, and the built-in families can do
without it. So a module that every model loads writes `symbolic.parse(...)`, which imports SymPy
when the line runs. `__init__.pyi` lists the names.
"""

from .. import lazy

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)
