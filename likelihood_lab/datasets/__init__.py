"""Classic data sets that work offline, and a reader for your own file.

Each name in `__init__.pyi` is imported when it is first used, so that `arrays` needs no pandas.
"""

from likelihood_lab import lazy

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)
