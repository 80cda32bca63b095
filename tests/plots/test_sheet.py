"""Pictures are painted on one shared sheet, which is large only for as long as that takes."""

import io

import numpy as np
import pytest
from PIL import Image

import likelihood_lab as ll
from likelihood_lab.plots.sheet import on_the_sheet


def test_a_shown_figure_keeps_no_pixels_and_still_saves_itself():
    ax = ll.plots.new_axes()
    ax.plot([0, 1], color="red")
    figure, file = ax.figure, io.BytesIO()
    shown = Image.open(io.BytesIO(ax._repr_mimebundle_()[0]["image/png"]))
    assert shown.size == (1280, 720)
    assert ax.xaxis.get_ticklabels()[1]._renderer.buffer_rgba().nbytes == 4
    figure.savefig(file)
    assert Image.open(file).size == (640, 360)
    assert (np.asarray(Image.open(file)) == (255, 0, 0, 255)).all(axis=-1).any()


def test_a_failed_painting_gives_the_sheet_back():
    figure = ll.plots.new_figure()
    dpi = figure.dpi
    with pytest.raises(ZeroDivisionError), on_the_sheet(figure, paint_dpi=300) as sheet:
        raise ZeroDivisionError
    assert sheet.buffer_rgba().nbytes == 4 and figure.dpi == dpi
    assert figure.canvas.get_renderer() is not sheet
