"""Maximum likelihood, from one log density: fits, intervals, studies and sliders.

Each name is imported when it is first used, so the command line starts at once and a script that
draws nothing never loads matplotlib.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .errors import DataError as DataError
from .errors import LikelihoodError as LikelihoodError
from .errors import ModelError as ModelError
from .errors import NoMaximumError as NoMaximumError
from .errors import NotRegularError as NotRegularError

_PACKAGES = ["datasets", "exercises", "explore", "homework", "plots"]
_SINGLES = {"read_data": "datasets", "Explorer": "explore"}


def _homes() -> dict[str, str]:
    """The package that each model and each tool of inference comes from."""
    packages = {home: import_module(f".{home}", __name__) for home in ("models", "inference")}
    return {name: home for home, package in packages.items() for name in package.__all__}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name[:1].islower() and name.isidentifier() and find_spec(f".{name}", __name__):
        return import_module(f".{name}", __name__)
    home = None if name.startswith("_") else _SINGLES.get(name) or _homes().get(name)
    if home is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{home}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    errors = [name for name in globals() if name.endswith("Error")]
    return sorted([*errors, *_PACKAGES, *_SINGLES, *_homes()])
