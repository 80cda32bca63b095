import asyncio
import gc
import io
import threading

import numpy as np
import pytest
from documented import EXPLORER_CODE, defined
from ipywidgets.widgets.widget import _instances
from PIL import Image, ImageColor
from sweeping import sweep

from likelihood_lab.errors import ModelError
from likelihood_lab.explore import artists, controls, frame
from likelihood_lab.explore.readout import written
from likelihood_lab.plots import style

WaitingTimes = defined(EXPLORER_CODE, "WaitingTimes")


class Families(frame.Explorer):
    """Its choice changes the axes and the slider."""

    alt = "A line."
    rebuild_on = ("family",)

    def __init__(self, family="narrow"):
        names = ["narrow", "wide", "<b>unreadable</b>"]
        super().__init__({"family": controls.choice("family", names, family)})

    def setup(self, values):
        if "unreadable" in values["family"]:
            raise ModelError(f"Cannot read {values['family']}.")
        top = {"narrow": 1, "wide": 100}[values["family"]]
        self.controls["x"] = controls.slider("x", 0, top, top / 2)
        ax = self.figure.add_subplot(xlim=(-0.1 * top, 1.1 * top))
        self.line = artists.VerticalLine(ax, style.ESTIMATE)

    def update(self, values):
        self.thread = threading.current_thread()
        self.line.set(values["x"])
        return {"<i>x</i>": values["x"]}, "a < b & <script>"


def has_colour(image, colour):
    return (np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=-1).any()


def test_the_documented_explorer_passes_its_sweep():
    def check(explorer, values):
        first = np.random.default_rng(explorer.seed).exponential(size=values["n"])
        assert explorer.readout["first estimate"] == pytest.approx(values["rate"] / first.mean())
        assert explorer.readout["replicates"] == 4000

    sweep(WaitingTimes(), check, explained=lambda values: values["n"] == 0)


def test_a_sweep_fails_on_an_unexpected_explanation_and_on_an_idle_control():
    with pytest.raises(AssertionError, match="flat"):
        sweep(WaitingTimes(), lambda explorer, values: None)
    explorer = WaitingTimes()
    explorer.update = lambda values: ({"x": 1}, "Nothing moves.")
    with pytest.raises(AssertionError, match="not a pure function"):
        sweep(explorer, lambda explorer, values: None)
    explorer.redraw()
    with pytest.raises(AssertionError, match="did not change"):
        sweep(explorer, lambda explorer, values: None)


def test_a_move_keeps_the_random_numbers_and_the_button_changes_them():
    explorer = WaitingTimes()
    before = explorer.readout["first estimate"]
    explorer.controls["rate"].value = 3
    assert explorer.readout["first estimate"] == pytest.approx(2 * before)
    explorer.controls["new_sample"].click()
    assert explorer.readout["first estimate"] != pytest.approx(2 * before)


def test_savefig_gives_the_picture_on_show_and_leaves_no_trace():
    explorer, fresh = WaitingTimes(), WaitingTimes(n=5)
    explorer.controls["n"].value = 5
    file = io.BytesIO()
    explorer.figure.savefig(file, format="png", dpi=2 * style.DPI)
    assert np.array_equal(Image.open(file), fresh._painter.paint())
    assert explorer.still() == fresh.still()


def test_moves_from_another_thread_are_drawn_on_the_cells_thread():
    async def session():
        explorer = Families()

        def drag():
            for value in (0.1, 0.2, 0.9):
                explorer.controls["x"].set_state({"value": value})

        thread = threading.Thread(target=drag)
        thread.start()
        thread.join()
        await asyncio.sleep(0)
        assert explorer.readout == {"<i>x</i>": 0.9}
        assert explorer.thread is threading.current_thread()

    asyncio.run(session())


def test_a_rebuild_changes_axes_and_controls_even_after_a_failed_start():
    explorer = Families("<b>unreadable</b>")
    assert explorer.problem == "Cannot read <b>unreadable</b>."
    assert explorer._repr_mimebundle_()[0]["image/png"]
    explorer.controls["family"].value = "narrow"
    old = explorer.controls["x"]
    explorer.controls["family"].value = "wide"
    explorer.controls["x"].value = 80
    assert explorer.readout == {"<i>x</i>": 80}
    assert explorer.figure.axes[0].get_xlim() == pytest.approx((-10, 110))
    assert old.comm is None


def test_no_stale_picture_or_number_outlives_a_failure():
    explorer = WaitingTimes()
    explorer.controls["n"].value = 0
    assert explorer.readout == {} and "flat" in repr(explorer)
    assert not has_colour(explorer.still(), style.LIKELIHOOD)
    explorer.controls["n"].value = 1
    assert explorer.problem is None and has_colour(explorer.still(), style.LIKELIHOOD)
    explorer.grid = None
    with pytest.raises(TypeError):
        explorer.controls["n"].value = 2
    assert explorer.readout == {} and explorer._frame()["marks"] == []


def test_a_dropped_explorer_closes_every_widget():
    gc.collect()
    before = set(_instances)
    explorer = Families()
    explorer._repr_mimebundle_()
    explorer.controls["family"].value = "wide"
    del explorer
    assert set(_instances) == before


@pytest.mark.parametrize(
    ("kind", "arguments", "on", "off"),
    [
        (artists.Curve, ([0, 1], [0, 1]), (0.3, 0.3), (0.3, 0.7)),
        (artists.Points, (0.2, 0.6), (0.2, 0.6), (0.6, 0.2)),
        (artists.Curves, ([0, 1], [[0.2, 0.2], [0.8, 0.8]]), (0.5, 0.8), (0.5, 0.5)),
        (artists.VerticalLine, ([0.2, 0.8],), (0.8, 0.1), (0.5, 0.5)),
        (artists.Segments, ([0.2, 0.8], 0, [0.2, 0.8], 0.5), (0.8, 0.25), (0.5, 0.25)),
        (artists.Span, (0.6, np.inf), (0.9, 0.9), (0.5, 0.5)),
        (artists.Histogram, ([0.1, 7, 8, np.nan], 2), (0.2, 0.45), (0.2, 0.55)),
    ],
)
def test_a_moving_artist_inks_the_right_place(kind, arguments, on, off):
    class One(frame.Explorer):
        def setup(self, values):
            self.ax = self.figure.add_subplot(xlim=(0, 1), ylim=(0, 1))
            self.moving = kind(self.ax, style.ESTIMATE, "label")

        def update(self, values):
            self.moving.set(*arguments)
            return {}, ""

    explorer = One({})
    picture = explorer._painter.paint()
    for point, inked in ((on, True), (off, False)):
        x, y = explorer.ax.transData.transform(point)
        assert (picture.getpixel((int(x), int(picture.height - y)))[2] < 250) == inked
    assert [text.get_text() for text in explorer.figure.legends[0].texts] == ["label"]


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (1.5, None, "1.500"),
        (-1234.56, None, "−1,235"),
        (999.99, None, "1,000"),
        (np.int64(7), None, "7"),
        (2e-9, None, "2.000e−09"),
        (-1e-14, ".3f", "0.000"),
        ((0.25, np.inf), ".0%", "(25%, ∞)"),
        (np.nan, None, "none"),
    ],
)
def test_numbers_are_written_for_reading(value, spec, text):
    assert written(value, spec) == text


def test_sliders_have_round_steps_and_keep_their_start():
    assert controls.slider("x", 0, 5, 1).step == pytest.approx(0.05)
    assert controls.slider("x", 0, 5, 1, step=0.25).readout_format == ".2f"
    assert controls.log_slider("x", 0.01, 100, 3).value == 3
    sizes = controls.size_slider("n", 2, 1000, 37)
    assert (sizes.value, sizes.options[0], sizes.options[-1]) == (37, ("2", 2), ("1,000", 1000))
