"""An explorer's numbers and sentence: as text for the script, and as the caption of a still."""

import math
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from likelihood_lab.plots.stills import SHARP

Table = Mapping[str, Mapping[str, str]]  # row -> column -> the name of a number

IN_FULL = 1e15  # Below this a large number shows every digit before its point.

_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_TEXT, _LINE, _MARGIN = 14 * SHARP, 21 * SHARP, 10 * SHARP


def written(value: Any, spec: str | None = None) -> str:
    """A number as a reader wants it: four significant digits unless `spec` says otherwise."""
    if isinstance(value, str):
        return value
    if np.ndim(value):
        return "(" + ", ".join(written(part, spec) for part in value) + ")"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or math.isnan(value):
        return "none"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if spec is None:
        whole = isinstance(value, Integral) or 999.95 <= abs(value) < IN_FULL or value == 0
        spec = "z,.0f" if whole else "#.4g"
    text = format(value, spec)
    if not any(digit in text for digit in "123456789"):
        text = text.lstrip("-")  # rounding error has no sign worth showing
    return text.replace("-", "−")


def tabulated(numbers: Mapping[str, str], table: Table) -> tuple[list[list[str]], dict[str, str]]:
    """The table's rows, headings included, and the numbers that it leaves out."""
    cells = {
        row: found
        for row, names in table.items()
        if (found := {column: name for column, name in names.items() if name in numbers})
    }
    columns = list(dict.fromkeys(column for found in cells.values() for column in found))
    rows = [
        [row, *(numbers[found[column]] if column in found else "" for column in columns)]
        for row, found in cells.items()
    ]
    used = {name for found in cells.values() for name in found.values()}
    rest = {name: text for name, text in numbers.items() if name not in used}
    return [["", *columns], *rows] if rows else [], rest


def caption(paragraphs: list[str], width: int) -> Image.Image:
    """Paragraphs, written on a strip to go under a double-resolution picture of this width."""
    font = ImageFont.truetype(_FONT, _TEXT)
    lines: list[str] = []
    for paragraph in filter(None, paragraphs):
        lines.append("")
        for word in paragraph.split(" "):
            if font.getlength(lines[-1] + word) > width - 2 * _MARGIN:
                lines.append("")
            lines[-1] += word + " "
    strip = Image.new("L", (width, _LINE * len(lines) + 2 * _MARGIN), "white")
    pen = ImageDraw.Draw(strip)
    for row, line in enumerate(lines):
        pen.text((_MARGIN, _MARGIN + row * _LINE), line.strip(), "#222", font)
    return strip
