"""Derive the built-in families' programs from their formulas: `make programs`.

likelihood_lab/models/densities/ready.py reads the files that this writes.
"""

import json
import re
from functools import cached_property
from itertools import combinations

import sympy

from likelihood_lab import models, symbolic
from likelihood_lab.models.composition import Composition
from likelihood_lab.models.densities.ready import FOLDER, ReadyMade
from likelihood_lab.models.maps import ParameterMap

FAMILIES = [getattr(models, name) for name in models.__all__]
FAMILIES = [family for family in FAMILIES if getattr(family, "formula", "")]
PROGRAMS = [
    name
    for name, member in vars(symbolic.Programs).items()
    if isinstance(member, cached_property) and not name.startswith("_")
]
MOST_FOR_EVERY_CASE = 2  # Parameters. With more, there are too many choices of which are known.


def derived(kind):
    """All that a file holds for this class of family."""
    family = kind.__new__(kind)  # A family needs no known values, though its model may.
    family.ready = ReadyMade()
    names = tuple(family.ranges)
    sizes = range(1 if len(names) <= MOST_FOR_EVERY_CASE else len(names), len(names) + 1)
    formulas = filter(None, [family.log_survival, family.log_cdf, family.mean_formula])
    return {
        "source": family.source,
        "sympy": sympy.__version__,
        "kinked": sorted(family.kinked),
        "formulas": {formula: family.program(formula) for formula in formulas},
        "cases": [case(family, unknown) for size in sizes for unknown in combinations(names, size)],
    }


def case(family, unknown):
    known = {name: 1.0 for name in family.ranges if name not in unknown}  # Values play no part.
    mapping = ParameterMap(tuple(family.ranges), dict(family.ranges)).knowing(known)
    programs = Composition(family, mapping).inner.programs
    return {
        "unknown": unknown,
        "information": family.information_program(unknown),
        "density": {name: getattr(programs, name) for name in PROGRAMS},
    }


def as_text(content):
    """JSON, with a line for each entry."""

    def plain(program):
        return {"inputs": program.inputs, "lines": program.lines, "outputs": program.outputs}

    text = json.dumps(content, default=plain)
    return re.sub(r' (?="(?!lines|outputs)[^"]*":)', "\n", text) + "\n"


if __name__ == "__main__":
    for old in FOLDER.glob("*.json"):
        old.unlink()
    for kind in FAMILIES:
        (FOLDER / f"{kind.__name__}.json").write_text(as_text(derived(kind)), newline="\n")
