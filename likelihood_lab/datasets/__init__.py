"""Classic data sets that work offline, and a reader for your own file.

Each name in `__init__.pyi` is imported when it is first used, so that `arrays` needs no pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
