"""From a figure to pixels, quickly: draw what stands still once, and only the rest on each move."""

import io

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

from likelihood_lab.plots import style
from likelihood_lab.plots.figures import SHARP, Figure


class Painter:
    """Owns a figure, and a copy of its background at single and at double resolution."""

    def __init__(self, height: int, alt: str) -> None:
        self.figure = Figure(style.WIDTH, height, alt)
        self.size = (style.WIDTH, height)
        self._backgrounds: dict[int, np.ndarray] = {}

    def forget_background(self) -> None:
        """Have the next picture drawn whole."""
        self._backgrounds = {}

    def clear(self) -> None:
        """Start again with an empty figure."""
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        self.forget_background()

    def paint(self, scale: int) -> Image.Image:
        """The figure as it stands, at `scale` pixels to a CSS pixel."""
        if not self._backgrounds:
            self._draw_background()
        renderer = self._renderer(scale)
        np.asarray(renderer.buffer_rgba())[...] = self._backgrounds[scale]
        for ax in self.figure.axes:
            for panel in (ax, *ax.child_axes):
                moving = [artist for artist in panel.get_children() if artist.get_animated()]
                for artist in sorted(moving, key=lambda artist: artist.get_zorder()):
                    artist.draw(renderer)
        return _image(renderer)

    def _renderer(self, scale: int) -> RendererAgg:
        self.figure.dpi = style.DPI * scale
        return RendererAgg(self.size[0] * scale, self.size[1] * scale, self.figure.dpi)

    def _draw_background(self) -> None:
        renderer = self._renderer(SHARP)
        self.figure.draw(renderer)
        self.figure.set_layout_engine("none")  # or savefig would move the panels off the copy
        # Shrinking is quicker than drawing again, and no label shifts when the slider rests.
        sharp = _image(renderer)
        self._backgrounds = {SHARP: np.asarray(sharp), 1: np.asarray(sharp.reduce(SHARP))}
        self.figure.canvas = type(self.figure.canvas)(self.figure)  # frees the layout's pixels


def _image(renderer: RendererAgg) -> Image.Image:
    size = (int(renderer.width), int(renderer.height))
    return Image.frombuffer("RGBX", size, renderer.buffer_rgba(), "raw", "RGBX", 0, 1)  # type: ignore[arg-type]


def jpeg(image: Image.Image) -> bytes:
    """JPEG is many times quicker to write than PNG. Full colour resolution keeps lines clean."""
    file = io.BytesIO()
    image.save(file, "jpeg", quality=88, subsampling=0)
    return file.getvalue()
