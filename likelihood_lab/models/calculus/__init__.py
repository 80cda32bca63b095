"""What algebra shows of a formula: its derivatives, and its exponential-family form.

It needs SymPy, so each name in `__init__.pyi` is imported when it is first used.
"""

from ... import lazy

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)
