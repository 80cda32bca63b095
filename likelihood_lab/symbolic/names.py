"""What a name in a formula looks like, as typed and in LaTeX."""

import re
import unicodedata

NAME = r"(?<![\w.])[^\W\d]\w*"
GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "phi",
    "chi",
    "psi",
    "omega",
]


def latex_name(name: str) -> str:
    """A parameter's symbol. Characters that mean something to LaTeX or HTML are left out."""
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name, re.DOTALL).groups()  # type: ignore[union-attr]
    if len(stem) == 1 and unicodedata.name(stem, "").startswith("GREEK SMALL LETTER"):
        stem = unicodedata.name(stem).split()[-1].lower().replace("lamda", "lambda")
    if stem in GREEK:
        stem = "\\" + stem
    elif not re.fullmatch("[A-Za-z]", stem):
        stem = r"\mathrm{" + (r"\ ".join(re.findall(r"[^\W_]+", stem)) or "?") + "}"
    return f"{stem}_{{{index}}}" if index else stem
