"""The kinds of control in the workbench's form, and how to read what is typed in them."""

import ast
import re
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
import traitlets

from likelihood_lab.errors import ModelError

MAX_TEXT = 1000
NEW_ROW, WHOLE_ROW = "auto / 1", "auto / 1 / auto / -1"

_SETTING = r"""(\w+)\s*=\s*("[^"]*"|'[^']*'|[^\s,;]+)"""
_PARAMETER = r"(\w+)(?:\s*(?:in\b|[:∈])?\s*([\[(][^\[\]()]*[\])]))?"
_END = r"[^\s,;<>=]+"
_BETWEEN = rf"(?P<low>{_END})\s*<(?P<from>=?)\s*(?P<name>\w+)\s*<(?P<to>=?)\s*(?P<high>{_END})"
_ABOVE = rf"(?P<name>\w+)\s*>(?P<from>=?)\s*(?P<low>{_END})"


def text_box(label: str, value: str = "", hint: str = "") -> widgets.Text:
    """It is read on Enter or on leaving it, so that half a formula is never an error."""
    return widgets.Text(value, description=label, placeholder=hint, continuous_update=False)


def reveal(control: widgets.Widget, visible: bool) -> None:
    """A hidden control keeps what was typed in it."""
    control.layout.display = None if visible else "none"


class Offers(widgets.Dropdown):
    """A list that changes with the data. It returns to the student's choice whenever it can."""

    options: Any

    def __init__(self, label: str) -> None:
        super().__init__(description=label)
        self._wish: list[Any] = []
        self._offered: Any = None

    def offer(self, options: dict[Any, str], usual: Any = None) -> Any:
        """Show these values under their labels, and give the one that is chosen."""
        if self.value != self._offered:
            self._wish = [self.value]
        self._offered = next((wish for wish in self._wish if wish in options), usual)
        listed = tuple((label, value) for value, label in options.items())
        if tuple(self.options) != listed:
            self.options = listed
        self.index = list(options).index(self._offered)
        reveal(self, True)
        return self._offered

    def offer_optional(self, options: dict[Any, str]) -> Any:
        """The same after "none", whose value is None. With nothing else to offer, it is hidden."""
        chosen = self.offer({None: "none"} | options)
        reveal(self, bool(options))
        return chosen


class Ticks(widgets.HBox):
    """A box to tick for each of some columns. `value` holds the names that are ticked."""

    value = traitlets.Tuple()
    style = traitlets.Instance(widgets.Style, ())  # A form looks at each control's style.
    children: Any

    def __init__(self) -> None:
        super().__init__(layout={"flex_flow": "row wrap", "justify_content": "center"})
        self._names: list[Any] = []

    def offer(self, names: list[Any]) -> list[Any]:
        """Show these names, and give those of them that are ticked."""
        while len(self.children) < len(names):  # Boxes are used again, so none has to be closed.
            box = widgets.Checkbox(indent=False, layout={"width": "auto", "margin": "0 10px"})
            box.observe(self._ticked, "value")
            self.children = (*self.children, box)
        self._names = []
        for place, box in enumerate(self.children):
            reveal(box, place < len(names))
            if place < len(names):
                box.description, box.value = str(names[place]), names[place] in self.value
        self._names = names
        reveal(self, True)
        return [name for name in names if name in self.value]

    def _ticked(self, change: Any) -> None:
        if self._names:
            boxes = zip(self._names, self.children, strict=False)
            self.value = tuple(name for name, box in boxes if box.value)


def labelled(names: Iterable[Any]) -> dict[Any, str]:
    return {name: str(name) for name in names}


def with_brackets(text: str) -> str:
    """`p (0, 1]` for `0 < p <= 1`, and `a (0, inf)` for `a > 0`."""

    def interval(found: re.Match) -> str:
        part = {"high": "inf", "to": ""} | found.groupdict()
        opening, closing = "[" if part["from"] else "(", "]" if part["to"] else ")"
        return f"{part['name']} {opening}{part['low']}, {part['high']}{closing}"

    text = text.replace("≤", "<=").replace("≥", ">=")
    # In "a, b > 0" the bound may be meant for both, so it is left for the reader to refuse.
    if len(text) > MAX_TEXT or re.search(r"(^|[,;])\s*\w+\s*,\s*\w+\s*>", text):
        return text
    return re.sub(_ABOVE, interval, re.sub(_BETWEEN, interval, text))


def _pairs(box: widgets.Text, text: str, pattern: str) -> dict[str, str]:
    """The names and values that the text of a box lists."""
    if len(text) > MAX_TEXT or re.sub(pattern, "", text).strip(" ,;"):
        raise ModelError(f'The box "{box.description}" cannot be read. Write it {box.placeholder}')
    pairs = re.findall(pattern, text)
    if len(dict(pairs)) < len(pairs):
        raise ModelError(f'The box "{box.description}" gives one name twice.')
    return dict(pairs)


def read_settings(box: widgets.Text, words: bool = False) -> dict[str, Any]:
    """Read `trials=6, decimal=","` as values; `words` need no quotes. Nothing in it is run."""
    settings = {}
    for name, text in _pairs(box, box.value, _SETTING).items():
        is_word = words and text.isidentifier() and text not in ("None", "True", "False")
        try:
            settings[name] = text if is_word else ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError):
            raise ModelError(
                f"The value of {name} must be a number, True, False or text in quotes, not {text}."
            ) from None
    return settings


def read_ranges(box: widgets.Text) -> dict[str, str]:
    """Read `a (0, inf), b` as parameters with ranges. One without a range may be any number."""
    ranges = _pairs(box, with_brackets(box.value), _PARAMETER)
    if not ranges:
        raise ModelError(
            f'List the parameters in the box "{box.description}", each with its range, as in '
            '"rate (0, inf)".'
        )
    return {name: ends or "(-inf, inf)" for name, ends in ranges.items()}
