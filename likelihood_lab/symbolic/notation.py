"""Split a formula into tokens, giving each of the ways to type or print a symbol one spelling."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .vocabulary import BORROWED, CONSTANTS, FUNCTIONS

_SIGNS = {
    "-": "−–—‐‑‒",
    "*": "·×⋅∙•∗✕\u2062",
    "/": "÷∕⁄",
    "^": "ˆ",
    "|": "∣",
    "<=": "≤⩽",
    ">=": "≥⩾",
    "!=": "≠",
    "": "\u200b\u2060\u2061\ufeff",  # These are invisible, and come with pasted text.
}
_TYPOGRAPHY = str.maketrans({form: plain for plain, forms in _SIGNS.items() for form in forms})
_MODULE = r"(?<![\w.])(?:np|numpy|[Mm]ath|sp|sympy|(?:scipy\.)?special)\.(?=[A-Za-z])"
_ARGUMENTS = r"(?:[(\[][^()\[\]]*[)\]])"
_LEFT_SIDE = re.compile(
    rf"\s*(?:(?:log|ln)\b\s*(?P<open>[(\[])?)?\s*(?P<name>[^\W\d]\w*)(?:_\{{\w+\}})?\s*"
    rf"(?P<arguments>{_ARGUMENTS})?\s*(?(open)[)\]])\s*(?::?=(?!=)|<-\s)"
)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<word>[^\W\d]\w*)|(?P<sign>\*\*|[<>=!]=|\S)"
)


class Token(NamedTuple):
    kind: str  # "number", "word", "sign" or "end"
    text: str
    spaced: bool = False  # whether a space comes before it


def tokens(text: str, names: Collection[str]) -> list[Token]:
    """The tokens of a formula. A word that stands for a declared name becomes that name."""
    spellings = Spellings(names)
    text = _plain(_right_side(text.rstrip().removesuffix(";"), spellings), names)
    found = []
    for match in _TOKEN.finditer(text):
        kind, spaced = str(match.lastgroup), text[match.start() - 1 : match.start()].isspace()
        parts = spellings.factors(match[0]) if kind == "word" else [match[0].replace("**", "^")]
        found += [Token(kind, part, spaced and not n) for n, part in enumerate(parts)]
    return [*found, Token("end", "")]


def is_function(word: str) -> bool:
    return word.lower() in FUNCTIONS or word in BORROWED


class Spellings:
    """Finds the declared name that a word means: μ, µ, 𝜇 and mu are one letter."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def declared(self, word: str) -> str | None:
        if word in self.names:
            return word
        for key in (_normal, _spelt_out):
            matches = [name for name in self.names if key(name) == key(word)]
            if len(matches) == 1 and (key is _normal or not is_function(word) or len(word) == 1):
                return matches[0]
        return None

    def factors(self, word: str) -> list[str]:
        """The word, or the factors of a product such as λx, which a Greek letter gives away."""
        if name := self.declared(word):
            return [name]
        word = _normal(word)
        if word.isascii() or is_function(word):
            return [word]
        parts = re.findall(r"[A-Za-z]{2,}\d*|.(?:_?\d+)?", word)
        known = [self.declared(part) or part for part in parts]
        if all(part in self.names or part in CONSTANTS or is_function(part) for part in known):
            return known
        return [word]


def _normal(word: str) -> str:
    return unicodedata.normalize("NFKC", word)


def _spelt_out(word: str) -> str:
    def spelt(letter: str) -> str:
        *kind, name = unicodedata.name(letter, "?").split()
        is_greek = kind == ["GREEK", "SMALL", "LETTER"]
        return name.lower().replace("lamda", "lambda") if is_greek else letter

    stem, index = re.findall(r"(?s)^(.*?)_?(\d*)$", _normal(word))[0]
    return (spelt(stem) if len(stem) == 1 else stem) + index


def _right_side(text: str, spellings: Spellings) -> str:
    """Without a leading `f(x) =`. An equation between declared names is left whole."""
    left = _LEFT_SIDE.match(text)
    if not left or left["name"].lower() in FUNCTIONS:
        return text
    if not left["arguments"] and spellings.declared(left["name"]):
        return text
    return text[left.end() :]


def _plain(text: str, names: Collection[str]) -> str:
    """With ordinary signs and digits, and ^(...) for raised characters."""
    text = re.sub(r"_\{(\w+)\}", r"_\1", text)
    raised_names = [name for name in names if any(_form(c) == "<super>" for c in name)]
    kept = "|".join(map(re.escape, sorted(raised_names, key=len, reverse=True))) or "(?!)"
    pieces = re.split(f"({kept})", text)
    text = "".join(p if n % 2 else "".join(_characters(p)) for n, p in enumerate(pieces))
    return re.sub(_MODULE, "", text.translate(_TYPOGRAPHY))


def _form(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0]


def _characters(text: str) -> Iterator[str]:
    was_raised = False
    for character in text:
        form = _form(character)
        if (form == "<super>") != was_raised:
            yield ")" if was_raised else "^("
        was_raised = form == "<super>"
        if form == "<fraction>":
            yield f"({_normal(character)})"
        elif was_raised or form == "<wide>" or (form == "<font>" and not character.isalpha()):
            yield _normal(character)
        else:
            yield character
    yield ")" if was_raised else ""
