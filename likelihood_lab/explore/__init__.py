"""Explorers: pictures with sliders. `__init__.pyi` lists them, and each is loaded on first use."""

from likelihood_lab import lazy

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)

EXPLORERS = tuple(name for name in __all__ if name.islower())
