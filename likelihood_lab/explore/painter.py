"""From a figure to pixels, quickly: draw what stands still once, and only the rest on each move."""

import io
from functools import lru_cache

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from PIL import Image

from likelihood_lab.plots import style
from likelihood_lab.plots.figures import SHARP, Figure

# All explorers of one size paint on the same two sheets, so a move allocates no pixels.
_renderer = lru_cache(maxsize=2)(RendererAgg)
WHITE = 0xFFFFFFFF


class _SharedCanvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        return _renderer(*self.get_width_height(physical=True), self.figure.dpi)


def _ink(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the pixels are not white, and their colours: a tenth the size of the whole."""
    colours = pixels.view(np.uint32).ravel()
    places = np.flatnonzero(colours != WHITE)
    return places.astype(np.int32), colours[places]


class Painter:
    """Owns a figure, and the ink of its background at single and at double resolution."""

    def __init__(self, height: int, alt: str) -> None:
        self.figure = Figure(style.WIDTH, height, alt)
        self.size = (style.WIDTH, height)
        self._backgrounds: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def forget_background(self) -> None:
        """Have the next picture drawn whole."""
        self._backgrounds = {}

    def clear(self) -> None:
        """Start again with an empty figure."""
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        self.forget_background()

    def paint(self, scale: int) -> Image.Image:
        """The figure at `scale` pixels to a CSS pixel. The next call overwrites it."""
        if not self._backgrounds:
            self._draw_background()
        self.figure.dpi = style.DPI * scale
        renderer = _renderer(self.size[0] * scale, self.size[1] * scale, self.figure.dpi)
        sheet = np.asarray(renderer.buffer_rgba()).view(np.uint32).ravel()
        sheet.fill(WHITE)
        sheet.put(*self._backgrounds[scale])
        for ax in self.figure.axes:
            for panel in (ax, *ax.child_axes):
                moving = [artist for artist in panel.get_children() if artist.get_animated()]
                for artist in sorted(moving, key=lambda artist: artist.get_zorder()):
                    artist.draw(renderer)
        return _image(renderer)

    def _draw_background(self) -> None:
        self.figure.dpi = style.DPI * SHARP
        canvas = _SharedCanvas(self.figure)
        canvas.draw()
        FigureCanvasAgg(self.figure)  # savefig must use another canvas: these pixels are ours now
        self.figure.set_layout_engine("none")  # and must not move the panels
        # Shrinking is quicker than drawing again, and no label shifts when the slider rests.
        small = _image(canvas.renderer).reduce(SHARP)
        self._backgrounds = {
            SHARP: _ink(np.asarray(canvas.buffer_rgba())),
            1: _ink(np.asarray(small)),
        }


def _image(renderer: RendererAgg) -> Image.Image:
    size = (int(renderer.width), int(renderer.height))
    return Image.frombuffer("RGBX", size, renderer.buffer_rgba(), "raw", "RGBX", 0, 1)  # type: ignore[arg-type]


def jpeg(image: Image.Image) -> bytes:
    """JPEG is many times quicker to write than PNG. Full colour resolution keeps lines clean."""
    file = io.BytesIO()
    image.save(file, "jpeg", quality=88, subsampling=0)
    return file.getvalue()
