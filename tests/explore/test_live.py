"""The kernel's end of a live explorer, with the script's part played here."""

import asyncio
import json
import re

import ipywidgets as widgets
import numpy as np
import pytest
from documented import EXPLORER_CODE, defined
from matplotlib.patches import Circle
from matplotlib.path import Path

from likelihood_lab.explore import artists, controls, frame
from likelihood_lab.explore.live import knobs, layouts, link
from likelihood_lab.explore.live.paths import _written
from likelihood_lab.plots import style

WaitingTimes = defined(EXPLORER_CODE, "WaitingTimes")


class Line(frame.Explorer):
    alt = "A line."

    def __init__(self, also=lambda self, values: None, **more):
        self.also, self.label = also, widgets.Label()
        super().__init__({"x": controls.integer_slider("x", 0, 9, 4), **more}, below=[self.label])

    def setup(self, values):
        self.ax = self.figure.add_subplot(xlim=(0, 10), ylim=(0, 1))
        self.line = artists.VerticalLine(self.ax, style.ESTIMATE)

    def update(self, values):
        self.line.set(values["x"])
        return {"x": values["x"], "also": self.also(self, values)}, "A sentence."


class Script:
    """Keeps the frames that the real one would."""

    def __init__(self, explorer):
        self.explorer = explorer
        explorer._repr_mimebundle_()
        self.link, self.frames, self.ahead, self.scene = explorer._link, {}, [], {}
        self.link.stage.send = self.receive
        self.receive(self.link.stage.opening)

    def receive(self, message):
        message = json.loads(json.dumps(message, allow_nan=False))
        if "edition" in message.get("scene", {}):
            self.frames = {}
        self.scene |= message.get("scene", {})
        self.frame = message.get("frame") or self.frame
        self.ahead += message.get("ahead", [])
        self.frames |= {tuple(each["at"].values()): each for each in message.get("ahead", [])}

    async def send(self, **message):
        self.link.receive(message)
        await asyncio.sleep(0)
        while self.link._timer:
            await asyncio.sleep(link.PAUSE)


def in_a_loop(test):
    """An explorer works ahead only where a loop is running, as in a kernel."""
    return lambda: asyncio.run(test())


@in_a_loop
async def test_frames_sent_ahead_are_those_of_real_moves_and_disturb_nothing():
    explorer, twin = WaitingTimes(), WaitingTimes()
    before = repr(explorer), explorer.still(), explorer._values()
    script = Script(explorer)
    await script.send(hello=1)
    assert not script.ahead
    await script.send(reach=["n"])
    assert (repr(explorer), explorer.still(), explorer._values()) == before
    distances = [abs(each["at"]["n"] - explorer.controls["n"].index) for each in script.ahead]
    assert distances == sorted(distances)
    assert len(distances) == len(explorer.controls["n"].options) - 1
    for each in script.ahead:
        twin.controls["n"].index = int(each["at"]["n"])
        assert each == json.loads(json.dumps(twin._frame()))


@in_a_loop
async def test_an_unforeseen_move_is_a_quick_draft_until_the_hand_rests():
    explorer = WaitingTimes()
    script = Script(explorer)
    await script.send(move={"rate": 2.0})
    assert script.frame["draft"] and explorer.readout["replicates"] == 500
    await asyncio.sleep(frame.REST + 0.01)
    assert not script.frame["draft"] and explorer.readout["replicates"] == 4000
    await script.send(reach=["n"])
    await script.send(move={"n": 3})
    assert not script.frame["draft"] and explorer.controls["n"].value == 3


@in_a_loop
async def test_working_ahead_lets_other_work_in_and_stops_when_the_hand_leaves():
    script = Script(WaitingTimes(n=200))
    script.link.receive({"reach": ["rate"]})
    while not script.ahead:
        await asyncio.sleep(0)
    await script.send(reach=[])
    assert 0 < len(script.ahead) < 60


def test_frames_sent_ahead_are_bounded(monkeypatch):
    monkeypatch.setattr(link, "MOST_BYTES", 5000)
    monkeypatch.setattr(link, "SPELL", 0.002)

    async def session():
        script = Script(WaitingTimes())
        await script.send(reach=["rate"])
        assert 0 < len(script.frames) < 10

    asyncio.run(session())


@in_a_loop
async def test_an_update_that_is_not_pure_gets_the_round_trip():
    rng = np.random.default_rng(1)
    script = Script(Line(lambda self, values: rng.random()))
    await script.send(reach=["x"])
    assert not script.ahead

    script = Script(Line(lambda self, values: self.controls["x"].value))
    await script.send(reach=["x"])
    await script.send(move={"x": 7})
    assert not script.frames and script.frame["numbers"] == [["x", "7"], ["also", "7"]]


@in_a_loop
async def test_working_ahead_leaves_adjusted_controls_and_widgets_below_as_they_were():
    def limit(self, values):
        self.controls["y"].max = values["x"]
        self.label.value = str(values["x"])

    explorer = Line(limit, y=controls.integer_slider("y", 0, 9, 3))
    sent = []
    explorer.label._send = lambda message, buffers=None: sent.append(message["state"]["value"])
    await Script(explorer).send(reach=["x"])
    assert (explorer.controls["y"].value, explorer.controls["y"].max) == (3, 4)
    assert set(sent) <= {"4"}


@in_a_loop
async def test_a_state_with_another_background_is_not_foreseen():
    def widen(self, values):
        if self.ax.get_xlim() != (wanted := (0, 10 if values["x"] < 7 else 20)):
            self.ax.set_xlim(wanted)
            self.redraw()

    script = Script(Line(widen))
    await script.send(reach=["x"])
    assert sorted(script.frames) == [(x,) for x in (0, 1, 2, 3, 5, 6)]
    layouts = script.scene["layouts"]
    await script.send(move={"x": 8})
    assert sorted(script.frames) == [(7,), (9,)] and script.scene["layouts"] != layouts


@in_a_loop
async def test_any_other_control_goes_in_a_form_and_outdates_the_frames():
    explorer = Line(lambda self, values: values["word"], word=widgets.Text("old"))
    script = Script(explorer)
    assert explorer._panel.form.children == (explorer.controls["word"],)
    await script.send(reach=["x"])
    explorer.controls["word"].value = "new"
    await script.send(reach=["x"])
    assert [each["numbers"][1][1] for each in script.frames.values()] == 9 * ["new"]


def test_a_line_is_recorded_where_matplotlib_puts_it():
    explorer = Line()
    left, top, width, height = explorer._scene()["layouts"][0]["panels"][0]
    ((shape,),) = explorer._frame()["marks"]
    x, y, across, down = map(
        int, re.fullmatch(r"M(\d+) (\d+)l(-?\d+) (-?\d+)(l0 0)?", shape["path"]).groups()[:4]
    )
    assert (x, y, across, down) == pytest.approx(
        (left + 0.4 * width, top + height, 0, -height), abs=2
    )
    assert shape["stroke"] == style.ESTIMATE.lower() + "ff"


def test_a_curve_takes_one_letter_and_a_straight_step_is_relative():
    codes = [Path.MOVETO, *2 * [Path.LINETO], *4 * [Path.CURVE3], *6 * [Path.CURVE4]]
    vertices = [(step, -step * step) for step in range(len(codes))]
    path = Path([*vertices, (np.nan, np.nan), (0, 0)], [*codes, Path.CLOSEPOLY, Path.STOP])
    assert _written(path) == (
        "M0 0l1 -1l1 -3Q3 -9 4 -16Q5 -25 6 -36C7 -49 8 -64 9 -81C10 -100 11 -121 12 -144z"
    )


@pytest.mark.parametrize(
    ("draw", "key"),
    [
        (lambda ax: ax.text(1, 0.5, r"$\hat\theta$ = 3"), "at"),
        (lambda ax: ax.annotate("here", (1, 0.2), (3, 0.5), arrowprops={}), "path"),
        (lambda ax: ax.scatter([1, 2], [0.2, 0.4], s=[9, 99], c=[0, 1]), "fill"),
        (lambda ax: ax.scatter(*np.random.default_rng(1).random((2, 900)), c=range(900)), "image"),
        (lambda ax: ax.add_patch(Circle((1, 0.5), 0.3, hatch="//")), "image"),
        (lambda ax: ax.imshow([[0, 1]]), "image"),
        (lambda ax: ax.pcolormesh([[0, 1], [1, 2]]), "image"),
        (lambda ax: ax.pcolormesh([[0, 1], [1, 2]], shading="gouraud"), "image"),
        (lambda ax: ax.contourf([[0, 1], [1, 2]]), "fill"),
        (lambda ax: ax.quiver([1], [0.5], [1], [1]), "fill"),
    ],
)
def test_any_animated_artist_is_recorded(draw, key):
    class Other(Line):
        def setup(self, values):
            super().setup(values)
            self.line.show(False)
            draw(self.ax).set_animated(True)

    explorer = Other()
    (shapes,) = json.loads(json.dumps(explorer._frame()["marks"]))
    assert any(key in shape for shape in shapes) and not explorer.off_panel


def test_on_a_phone_the_panels_are_stacked_and_the_figure_is_left_alone():
    explorer = WaitingTimes()
    still = explorer.still()
    wide, phone = explorer._scene([layouts.PHONE])["layouts"]
    assert (wide["width"], phone["width"]) == (style.WIDTH, layouts.PHONE)
    (_, top, width, height), (_, lower, _, _) = phone["panels"]
    assert lower > top + height and width > 10 * 0.7 * layouts.PHONE
    assert explorer.still() == still


def test_a_figure_that_refers_to_its_explorer_is_narrowed_and_one_that_cannot_be_copied_shrinks():
    class Labelled(Line):
        def setup(self, values):
            super().setup(values)
            self.ax.xaxis.set_major_formatter(self.tick)

        def tick(self, value, place):
            return f"{value:g} m"

    assert Labelled()._scene([layouts.PHONE])["layouts"][1]["width"] == layouts.PHONE
    explorer = Labelled()
    explorer.ax.extra = (number for number in [1])
    assert explorer._scene([layouts.PHONE])["layouts"][1]["width"] == style.WIDTH


def test_redraw_from_a_cell_sends_the_new_background():
    script = Script(Line())
    before = script.scene["layouts"]
    script.explorer.ax.set_title("New")
    script.explorer.redraw()
    assert script.scene["layouts"] not in ([], before)


def test_a_grab_knows_where_its_mark_is_at_each_stop():
    class Squared(Line):
        def setup(self, values):
            super().setup(values)
            self.ax.set(xscale="log", xlim=(1, 100))
            self.grab(self.line, x=("x", lambda x: (x + 1) ** 2))

    (grab,) = Squared()._scene()["grabs"]
    assert grab["x"]["shares"] == pytest.approx(np.log10(np.arange(1, 11)), abs=1e-4)
    with pytest.raises(ValueError, match="among x"):
        Line().grab(Line().line, x="y")


@pytest.mark.parametrize(
    ("control", "count", "texts"),
    [
        (controls.slider("x", 0, 5, 0.3), 101, ("0.00", "5.00")),
        (controls.slider("x", 0, 1, 0.123), 102, ("0.00", "1.00")),
        (controls.slider_through("x", 1e9, 1e9 + 1, 1e9 + 1 / 3), 100, None),
        (controls.log_slider("x", 0.01, 1330, 3), 122, ("0.01000", "1,330")),
        (controls.integer_slider("x", 0, 10**6, 0), 1001, ("0", "1,000,000")),
        (controls.integer_slider("x", 2, 2, 2), 1, ("2", "2")),
    ],
)
def test_a_slider_has_each_stop_once_and_its_start_among_them(control, count, texts):
    described = knobs.knobs_for({"x": control}, {})["x"].description()
    assert control.value in described["stops"] and len(set(described["stops"])) == count
    assert texts in (None, (described["texts"][0], described["texts"][-1]))
