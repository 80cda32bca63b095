"""A stored picture has 256 colours, and is made a few rows at a time."""

import io

import numpy as np
import pytest
from PIL import Image

import likelihood_lab as ll
from likelihood_lab.plots import stills


def decoded(parts):
    return np.asarray(Image.open(io.BytesIO(stills.png(parts))).convert("RGB"), int)


@pytest.mark.parametrize("height", [1, stills.BAND - 1, stills.BAND, 3 * stills.BAND + 5])
def test_every_row_of_every_part_keeps_its_place(height):
    colours = np.array([[255, 255, 255, 255], [0, 114, 178, 255], [213, 94, 0, 255]], np.uint8)
    upper = colours[np.random.default_rng(height).integers(3, size=(height, 200))]
    parts = [Image.fromarray(upper), Image.new("L", (200, 7), 34)]
    expected = np.vstack([upper[..., :3], np.full((7, 200, 3), 34)])
    assert np.array_equal(decoded(parts), expected)
    assert np.array_equal(stills.stacked(parts), expected)


def test_one_small_dot_and_one_thin_line_keep_their_colours():
    ax = ll.plots.new_axes()
    ax.plot([0], [0], ".", color="#CC79A7")
    ax.axvline(0.02, color="#009E73", linewidth=1.2)
    picture = ax.figure.picture()
    painted, stored = np.asarray(picture)[..., :3], decoded([picture])
    for colour in [(0xCC, 0x79, 0xA7), (0x00, 0x9E, 0x73), (255, 255, 255)]:
        where = (painted == colour).all(axis=-1)
        assert where.any() and abs(stored[where] - colour).max() <= 8


def test_a_picture_outlasts_the_painting_of_the_next():
    first, second = ll.plots.new_figure(), ll.plots.new_figure()
    first.set_facecolor("red")
    picture = first.picture()
    second.picture()
    assert picture.getcolors() == [(picture.width * picture.height, (255, 0, 0, 255))]
