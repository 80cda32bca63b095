"""The frame that every explorer shares: from a moved control to new numbers and a new picture."""

import asyncio
import io
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from PIL import Image

from likelihood_lab.errors import LikelihoodError
from likelihood_lab.explore import lifetime, readout
from likelihood_lab.explore.artists import Moving
from likelihood_lab.explore.controls import button
from likelihood_lab.explore.live.grabs import Grab
from likelihood_lab.explore.live.knobs import Positions
from likelihood_lab.explore.live.link import Frame, Link
from likelihood_lab.explore.painter import Painter, panels
from likelihood_lab.explore.panel import Panel
from likelihood_lab.plots import style
from likelihood_lab.plots.stills import SHARP, picture_bundle, stacked

Values = Mapping[str, Any]
Reading = tuple[dict[str, Any], str]
Along = str | tuple[str, Callable]

REST = 0.25  # seconds without a move before a draft is worked out in full


class _Answer(NamedTuple):
    numbers: dict[str, Any]
    sentence: str
    off_panel: str = ""
    problem: str | None = None
    draft: bool = False


class Explorer:
    """A picture with controls. A subclass supplies `alt`, `setup` and `update`.

    `controls` maps names to widgets, `readout` maps names to the numbers on show, `sentence` says
    what they mean, and `figure` is the matplotlib figure. In a state that has no answer, `problem`
    holds the explanation and the readout is empty.

    While a student reaches for a slider, `update` is run for its other stops and the frames are
    sent ahead. So `update` should depend on nothing but its `values`.
    """

    alt = ""  # what the picture shows, for a reader who cannot see it
    height = style.HEIGHT
    text_lines = 2  # room for the sentence
    formats: Mapping[str, str] = {}  # readout name -> format, such as ".1%"
    readout_table: readout.Table = {}  # row -> column -> readout name, to compare things
    rebuild_on: Sequence[str] = ()  # controls that make `setup` run again

    def __init__(
        self,
        controls: Mapping[str, widgets.Widget],
        seed: int | None = None,
        below: Sequence[widgets.Widget] = (),
    ) -> None:
        """A `seed` adds the "new_sample" button. `below` is further widgets, under the readout."""
        self.controls = dict(controls)
        if seed is not None:
            self.controls["new_sample"] = button("New sample")
        self.readout: dict[str, Any] = {}
        self.sentence = self.off_panel = ""
        self._grabs: list[Grab] = []
        self._handles: tuple[Any, list] = None, []  # what they were made for, and the handles
        self.problem: str | None = None
        self._first_seed = seed or 0
        self._clicks: Counter[widgets.Button] = Counter()
        self._painter = Painter(self.height, self.alt)
        self.figure = self._painter.figure
        self._panel = Panel(below)
        weakref.finalize(self, self._panel.close).atexit = False
        self._link: Link | None = None  # made when the explorer is first shown
        self._loop = _running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._answer = _Answer({}, "")
        self._replicates: int | None = None
        self._generation = 0  # counts the changes that the sliders' positions do not tell
        self._built = self._busy = self._gathering = self._queued = self._hurried = False
        self._redrawn = self._disturbed = False
        self._refresh()

    def setup(self, values: Values) -> None:
        """Add panels to the empty `self.figure`, fix their limits, and make the moving artists."""
        raise NotImplementedError

    def update(self, values: Values) -> Reading:
        """Move the artists to the controls' `values`. Return the numbers and a sentence."""
        raise NotImplementedError

    @property
    def seed(self) -> int:
        """The same on every move, so that the picture moves smoothly, until "New sample"."""
        return self._first_seed + self._clicks[self.controls.get("new_sample")]

    def rng(self) -> np.random.Generator:
        """A generator that starts afresh from `seed`."""
        return np.random.default_rng(self.seed)

    def replicates(self, full: int, draft: int) -> int:
        """Samples to simulate: `full`, or `draft` while a hand waits. The readout says which."""
        self._replicates = draft if self._hurried else full
        return self._replicates

    def grab(self, mark: Moving | Artist, x: Along | None = None, y: Along | None = None) -> None:
        """Call this in `setup`: dragging `mark` then moves the slider named by `x`, `y` or each.

        Where the axis shows a function of the slider's value, give a pair: `x=("rate", np.log)`.
        """
        along = {
            axis: (slider, float) if isinstance(slider, str) else slider
            for axis, slider in (("x", x), ("y", y))
            if slider is not None
        }
        if not along or any(name not in self.controls for name, _ in along.values()):
            raise ValueError(f"Give `grab` an x or a y among {', '.join(self.controls)}.")
        self._grabs.append(Grab(mark.artist if isinstance(mark, Moving) else mark, along))

    def redraw(self) -> None:
        """Call this in `update` after changing what normally stands still, such as the limits."""
        self._redrawn = True
        if not self._busy:
            self._forget_background()
            self._refresh()

    def still(self) -> Image.Image:
        """The picture, with the settings, the numbers and the sentence written under it."""
        return stacked(self._still_in_parts())

    def _still_in_parts(self) -> list[Image.Image]:
        caption = readout.caption(self._caption(), SHARP * style.WIDTH)
        return [caption] if self.problem else [self._painter.paint(), caption]

    def __repr__(self) -> str:
        return "\n".join([f"Explorer: {self.alt}", *self._caption()])

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        lifetime.keep_while_shown(self)
        if self._link is None:
            self._link = Link(self, self._loop)
            self._panel.add_stage(self._link.stage)
        data, metadata = picture_bundle(self._still_in_parts(), self.alt, repr(self))
        return self._panel.root._repr_mimebundle_(**options) | data, metadata

    def _values(self) -> dict[str, Any]:
        return {
            name: self._clicks[control] if isinstance(control, widgets.Button) else control.value
            for name, control in self.controls.items()
        }

    def _numbers(self, answer: _Answer | None = None) -> dict[str, str]:
        return {
            name: readout.written(value, self.formats.get(name) or self._finer_format(value))
            for name, value in (answer or self._answer).numbers.items()
        }

    def _finer_format(self, value: Any) -> str | None:
        """A number in a slider's range gets at least the digits that tell its stops apart."""
        formats = (knob.format_for(value) for knob in self._panel.knobs.values())
        return next(filter(None, formats), None)

    def _caption(self) -> list[str]:
        settings = {
            control.description: getattr(control, "label", None)
            or readout.written(control.value, self._finer_format(control.value))
            for control in self.controls.values()
            if hasattr(control, "label")
            or isinstance(getattr(control, "value", None), str | int | float)
        }
        rows = [
            ";   ".join(f"{name}: {text}".replace(" ", "\xa0") for name, text in row.items())
            for row in (settings, self._numbers())
        ]
        return [*rows, f"{self.sentence} {self.off_panel}".strip()]

    def _changed(self, control: widgets.Widget) -> None:
        elsewhere = self._loop is not None and _running_loop() is not self._loop
        if self._busy and not elsewhere:
            self._disturbed = True
            return  # `setup` or `update` is adjusting a control
        if isinstance(control, widgets.Button):
            self._clicks[control] += 1
        if any(self.controls.get(name) is control for name in self.rebuild_on):
            self._built = False
        if control in self._panel.form.children:
            self._generation += 1
        # ipywidgets holds this lock while it applies a value from the browser.
        hurried = bool(control._property_lock)
        if self._loop is not None and elsewhere:
            if not self._queued:  # As in `Link.receive`, the work waits for the cells' thread.
                self._queued = True
                self._loop.call_soon_threadsafe(self._refresh, hurried)
        elif not self._gathering:
            self._refresh(hurried)

    def _refresh(self, hurried: bool = False) -> None:
        """Bring the figure, the numbers and the browser up to date with the controls."""
        if self._timer is not None:
            self._timer.cancel()
        self._busy, self._queued = True, False
        self.figure.set_visible(True)
        try:
            if not self._built:
                self._build()
            self._answer = self._work_out(self._values(), hurried and self._loop is not None)
            if self._redrawn:
                self._forget_background()
            if not self._answer.problem:
                self._painter.settle()
        except LikelihoodError as error:
            self._answer = _no_answer(str(error))
        except Exception as error:
            self._answer = _no_answer(f"The explorer failed with {type(error).__name__}: {error}")
            raise
        finally:
            self._busy = False
            self.readout, self.sentence, self.off_panel, self.problem, draft = self._answer
            self.figure.set_visible(not self.problem)  # savefig must not give a stale picture
            self._panel.arrange(self.controls, _weakly(self._changed))
            if draft and self._loop is not None:
                self._timer = self._loop.call_later(REST, _weakly(self._refresh))
            if self._link is not None:
                self._link.publish()

    def _forget_background(self) -> None:
        self._painter.layouts, self._generation = {}, self._generation + 1

    def _build(self) -> None:
        self._built = True  # set first: a change that arrives meanwhile asks for another build
        self._painter.clear()
        self._grabs, self._generation = [], self._generation + 1
        try:
            self.setup(self._values())
        except BaseException:
            self._built = False
            raise
        self._painter.finish()

    def _work_out(self, values: Values, hurried: bool = False) -> _Answer:
        self._hurried, self._redrawn, self._replicates = hurried, False, None
        try:
            numbers, sentence = self.update(values)
        except LikelihoodError as error:
            return _no_answer(str(error))
        if self._replicates is not None:
            numbers = numbers | {"replicates": self._replicates}
        draft = hurried and self._replicates is not None
        return _Answer(numbers, sentence, self._painter.off_panel(), draft=draft)

    # What follows is for `Link`, and for the recordings that make a static page live.

    def _positions(self) -> Positions:
        values = self._values()
        return {name: knob.position(values[name]) for name, knob in self._panel.knobs.items()}

    def _move_to(self, positions: Positions, hurried: bool = False) -> None:
        """Move several controls, and draw once."""
        now, self._gathering = self._positions(), True
        try:
            for name, knob in self._panel.knobs.items():
                if positions.get(name, now[name]) != now[name]:
                    if knob.kind == "button":
                        self._clicks[knob.control] = int(positions[name]) - 1
                    knob.put(positions[name])
        finally:
            self._gathering = False
        self._refresh(hurried)

    def _basis(self) -> Any:
        """Frames stay true for as long as this stays the same."""
        meanings = [knob.meaning() for knob in self._panel.knobs.values()]
        return self._generation, bool(self._painter.layouts), meanings

    def _scene(self, widths: Iterable[int] = ()) -> dict[str, Any]:
        """What a move leaves as it is. `Scene` in script/view.js lists the keys."""
        for width in widths:
            self._painter.add_layout(width, owner=self)
        knobs = self._panel.knobs
        controls = [knob.description() | {"name": name} for name, knob in knobs.items()]
        if self._handles[0] != (made_for := (self._basis(), controls)):
            grabs = self._grabs if self._painter.layouts else []
            self._handles = made_for, [g.description(panels(self.figure), knobs) for g in grabs]
        return {
            "alt": self.alt,
            "height": self.height,
            "lines": self.text_lines,
            "controls": controls,
            "grabs": self._handles[1],
            "layouts": list(self._painter.layouts.values()),
        }

    def _frame(self, answer: _Answer | None = None, at: Positions | None = None) -> Frame:
        """The artists as they stand, with an answer. `Frame` in script/view.js lists the keys."""
        answer = answer or self._answer
        table, numbers = readout.tabulated(self._numbers(answer), self.readout_table)
        return {
            "at": {name: float(stop) for name, stop in (at or self._positions()).items()},
            "marks": [] if answer.problem else self._painter.marks(),
            "table": table,
            "numbers": list(numbers.items()),
            "sentence": f"{answer.sentence} {answer.off_panel}".strip(),
            "problem": bool(answer.problem),
            "draft": answer.draft,
        }

    def _can_foresee(self, name: str) -> bool:
        ready = self._built and bool(self._painter.layouts)
        return ready and name in self._panel.knobs and name not in self.rebuild_on

    def _foresee(self, states: Iterable[Positions]) -> list[Frame] | None:
        """The frames of other states, leaving all as it was. None means that `update` is impure.

        A state that fails, or needs another background, gets no frame and waits for a real move.
        """
        values, here, knobs = self._values(), self._positions(), self._panel.knobs
        before, frames, again = self._frame(), [], None
        self._busy, self._disturbed = True, False
        with (
            self._panel.held(),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            try:
                for at in states:
                    moved = {
                        name: knobs[name].value(at[name]) for name in at if at[name] != here[name]
                    }
                    with suppress(Exception):
                        answer = self._work_out(values | moved)
                        frames += [] if self._redrawn else [self._frame(answer, at)]
                    if self._redrawn or self._disturbed:
                        break
            finally:
                with suppress(Exception):
                    again = self._frame(self._work_out(values, self._answer.draft), here)
                for name, position in self._positions().items() if self._disturbed else ():
                    if position != here[name]:
                        knobs[name].put(here[name])
                self._busy = False
        return frames if again == before and not self._disturbed else None


def _no_answer(problem: str) -> _Answer:
    return _Answer({}, problem, problem=problem)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _weakly(method: Callable) -> Callable:
    """A callback that does not keep the method's owner alive."""
    reference = weakref.WeakMethod(method)

    def call(*arguments: Any) -> None:
        if (alive := reference()) is not None:
            alive(*arguments)

    return call
