"""Maximum likelihood, from one log density: fits, intervals, studies and sliders.

Each name is imported when it is first used, so the command line starts at once and a script that
draws nothing never loads matplotlib. `__init__.pyi` lists them, for this file and for editors.
"""

from likelihood_lab import lazy

__getattr__, __dir__, __all__ = lazy.attach(__name__, __file__)
