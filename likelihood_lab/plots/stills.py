"""From painted pixels to the small PNG that a notebook stores.

A picture comes as parts of one width, from the top down. A full copy would take 7 MB, so none is
made.
"""

import io
from collections.abc import Sequence

from PIL import Image

SHARP = 2  # pixels to a CSS pixel, for high-resolution screens
SPARSE = 4  # The palette is chosen from every fourth pixel of every fourth row.
BAND = 32  # rows that are put into the palette's colours at a time

Parts = Sequence[Image.Image]


def stacked(parts: Parts) -> Image.Image:
    """The parts as one RGB picture."""
    page, top = Image.new("RGB", _size(parts)), 0
    for part in parts:
        page.paste(part, (0, top))
        top += part.height
    return page


def png(parts: Parts) -> bytes:
    """The file of a picture, in 256 colours."""
    palette = stacked([_thinned(part) for part in parts]).quantize(256, Image.Quantize.FASTOCTREE)
    page, top, file = Image.new("P", _size(parts)), 0, io.BytesIO()
    for part in parts:
        for row in range(0, part.height, BAND):
            band = part.crop((0, row, part.width, min(row + BAND, part.height))).convert("RGB")
            page.paste(band.quantize(palette=palette, dither=Image.Dither.NONE), (0, top + row))
        top += part.height
    # The palette holds averages, which would leave the page a shade off white.
    page.putpalette([255 if level > 251 else level for level in palette.getpalette() or []])
    page.save(file, "png")
    return file.getvalue()


def picture_bundle(parts: Parts, alt: str, text: str) -> tuple[dict, dict]:
    """What Jupyter stores for a double-resolution picture: a PNG, alt text and text."""
    metadata = {"width": parts[0].width // SHARP, "alt": alt}
    return {"image/png": png(parts), "text/plain": text}, {"image/png": metadata}


def _thinned(part: Image.Image) -> Image.Image:
    size = 1 + part.width // SPARSE, 1 + part.height // SPARSE
    return part.resize(size, Image.Resampling.NEAREST)


def _size(parts: Parts) -> tuple[int, int]:
    return parts[0].width, sum(part.height for part in parts)
