"""Programs derived from the built-in families' formulas beforehand, so that a fit needs no SymPy.

`make programs` writes a file for each family in `families/programs/`, and a test fails if one is
out of date. Whatever is not in a file is derived when it is needed, to the same effect.
"""

import json
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from ...numerics.program import Program

FOLDER = Path(__file__).parents[1] / "families" / "programs"


class ReadyMade(NamedTuple):
    """`densities` and `informations` go by the unknown parameters, and `formulas` by their text.

    A density has the attributes of `symbolic.Programs`.
    """

    densities: dict[tuple[str, ...], Any] = {}
    informations: dict[tuple[str, ...], Program | None] = {}
    formulas: dict[str, Program] = {}
    kinked: frozenset[str] | None = None


@lru_cache(maxsize=200)
def ready_made(source: tuple[str, ...]) -> ReadyMade:
    file = FOLDER / f"{source[0]}.json"
    stored = json.loads(file.read_bytes(), object_hook=_revived) if file.exists() else {}
    if stored.get("source") != list(source):
        return ReadyMade()
    cases = {tuple(case["unknown"]): case for case in stored["cases"]}
    return ReadyMade(
        {unknown: SimpleNamespace(**case["density"]) for unknown, case in cases.items()},
        {unknown: case["information"] for unknown, case in cases.items()},
        stored["formulas"],
        frozenset(stored["kinked"]),
    )


def _revived(entry: dict[str, Any]) -> Any:
    return Program(**entry) if "lines" in entry else entry
