"""A matplotlib renderer that writes down what is drawn, for the script to paint.

A shape is a dictionary; `Shape` in script/paint.js lists its keys. Lengths are whole numbers of
tenths of a CSS pixel, measured from the top left corner.
"""

import base64
import io
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, Transform
from PIL import Image

from likelihood_lab.plots.stills import SHARP

Shape = dict[str, Any]

UNITS = 10 / SHARP  # to a pixel of the figure
MANY = 400  # A collection of more paths than this is quicker as an image.
FAR = 1e6  # pixels. A canvas draws nothing of a path that has a vertex much farther off.
SMOOTH = 0.4  # pixels of the figure that a line may move when needless vertices are dropped
STEPS = {  # how each kind of vertex is written
    int(Path.MOVETO): "M%d %d",
    int(Path.LINETO): "l%d %d",
    int(Path.CURVE3): "Q%d %d",
    int(Path.CURVE4): "C%d %d",
    int(Path.CLOSEPOLY): "z%.0s%.0s",
}
_UPRIGHT = Affine2D().scale(UNITS, -UNITS)


class Recorder(RendererBase):
    """Draw on it, and `take` the shapes. Text becomes outlines, so no font is needed."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.dpi, (self.width, self.height) = figure.dpi, np.round(figure.bbox.size)
        self._shapes: list[Shape] = []

    def take(self) -> list[Shape]:
        """What was drawn since the last call."""
        shapes, self._shapes = self._shapes, []
        return shapes

    def box(self, bbox: Any) -> list[int]:
        """Left, top, width and height."""
        left, bottom, width, height = bbox.bounds
        sides = left, self.height - bottom - height, width, height
        return [round(UNITS * float(side)) for side in sides]

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.dpi / 72

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        if gc.get_hatch():
            return self._as_image("draw_path", gc, path, transform, rgbFace)
        if len(path):
            self._add(gc, self._outline(path, transform, rgbFace is None), _look(gc, rgbFace, self))

    def draw_markers(
        self,
        gc: Any,
        marker_path: Any,
        marker_trans: Any,
        path: Any,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        points = trans.transform(path.vertices)
        seen = (abs(points - [self.width / 2, self.height / 2]) < [self.width, self.height]).all(1)
        if seen.any() and len(marker_path):
            outline = _written(marker_path.cleaned(marker_trans + _UPRIGHT, curves=True))
            self._add(gc, outline, _look(gc, rgbFace, self) | {"at": self._places(points[seen])})

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        outline = _lettering(s, prop.copy(), ismath, angle, self.dpi)
        self._add(gc, outline, {"fill": _hex(gc.get_rgb()), "at": self._places(np.array([[x, y]]))})

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        file = io.BytesIO()
        Image.fromarray(im[::-1]).save(file, "png")
        box = self.box(Bbox.from_bounds(x, y, im.shape[1], im.shape[0]))
        self._add(gc, "M0 0", {"image": base64.b64encode(file.getvalue()).decode(), "box": box})

    def draw_path_collection(self, gc: Any, *arguments: Any, **options: Any) -> None:
        _, paths, _, offsets, *_ = arguments
        if max(len(paths), len(offsets)) > MANY:
            self._as_image("draw_path_collection", gc, *arguments, **options)
        else:
            super().draw_path_collection(gc, *arguments, **options)

    def draw_quad_mesh(self, gc: Any, *arguments: Any, **options: Any) -> None:
        self._as_image("draw_quad_mesh", gc, *arguments, **options)

    def draw_gouraud_triangles(self, gc: Any, *arguments: Any, **options: Any) -> None:
        self._as_image("draw_gouraud_triangles", gc, *arguments, **options)

    def _as_image(self, method: str, *arguments: Any, **options: Any) -> None:
        """Let Agg draw what a canvas cannot."""
        agg = RendererAgg(int(self.width), int(self.height), self.dpi)
        getattr(agg, method)(*arguments, **options)
        sheet = Image.fromarray(np.asarray(agg.buffer_rgba()))
        if ink := sheet.getbbox():
            self.draw_image(
                self.new_gc(), ink[0], self.height - ink[3], np.asarray(sheet.crop(ink))[::-1]
            )

    def _outline(self, path: Path, transform: Transform, is_line: bool) -> str:
        simplify = is_line and path.codes is None
        if simplify:
            path = Path(path.vertices)  # a copy, so that the artist keeps its own threshold
            path.simplify_threshold = SMOOTH
        around = (-self.width, -self.height, 2 * self.width, 2 * self.height)
        clip: Any = around if is_line else None
        path = path.cleaned(transform, remove_nans=True, clip=clip, simplify=simplify, curves=True)
        vertices = (np.clip(path.vertices, -FAR, FAR) - [0, self.height]) * [UNITS, -UNITS]
        return _written(Path(vertices, path.codes))

    def _places(self, points: np.ndarray) -> list[int]:
        return np.rint((points - [0, self.height]) * [UNITS, -UNITS]).astype(int).ravel().tolist()

    def _add(self, gc: Any, outline: str, look: Shape) -> None:
        if not outline or not look.keys() & {"fill", "stroke", "image"}:
            return
        if gc.get_clip_rectangle() is not None:
            look["clip"] = self.box(gc.get_clip_rectangle())
        mask, transform = gc.get_clip_path()
        if mask is not None:
            look["mask"] = self._outline(mask, transform, is_line=False)
        self._shapes.append(look | {"path": outline})


def _look(gc: Any, face: Any, renderer: Recorder) -> Shape:
    look: Shape = {}
    if face is not None:
        opacity = gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3]
        if opacity:
            look["fill"] = _hex((*face[:3], opacity))
    if gc.get_linewidth() and gc.get_rgb()[3]:
        point = UNITS * renderer.points_to_pixels(1)
        look["stroke"], look["width"] = _hex(gc.get_rgb()), round(point * gc.get_linewidth())
        look["cap"] = gc.get_capstyle().replace("projecting", "square")
        look["join"] = gc.get_joinstyle()
        if (dashes := gc.get_dashes()[1]) is not None:
            look["dashes"] = [round(point * length) for length in dashes]
    return look


def _hex(rgba: Any) -> str:
    return "#" + bytes(round(255 * level) for level in rgba).hex()


def _written(path: Any) -> str:
    """A cleaned path in SVG's notation. Straight steps are relative, which compresses well."""
    vertices, codes = path.vertices[:-1], path.codes[:-1]
    points = np.rint(np.where(np.isnan(vertices), 0, vertices)).astype(int)
    straight = (codes[1:] == Path.LINETO)[:, None]
    points[1:] -= np.where(straight, points[:-1], 0)
    form = codes.tobytes().decode().translate(STEPS)
    # A curve takes two or three vertices to one letter.
    form = form.replace("Q%d %dQ", "Q%d %d ").replace("C%d %dC%d %dC", "C%d %d %d %d ")
    return form % tuple(points.ravel().tolist())


@lru_cache(maxsize=256)
def _lettering(text: str, font: FontProperties, ismath: Any, angle: float, dpi: float) -> str:
    vertices, codes = text_to_path.get_text_path(font, text, ismath)
    if not len(codes):
        return ""
    size = font.get_size_in_points() * dpi / 72 / text_to_path.FONT_SCALE
    transform = Affine2D().scale(size).rotate_deg(angle) + _UPRIGHT
    return _written(Path(vertices, codes).cleaned(transform, curves=True))
