"""Explorers in JupyterLab and Chromium, near and far, beside `interact` and bqplot.

    python -m benchmarks.sliders [explorer names, or "all"]

By default every third explorer is timed. Each contender is shown in the same cell, and timed in the
page by probe.js.
"""

import compileall
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import nbformat

from benchmarks.timing import heading, met, ms, row, verdict
from likelihood_lab.explore import EXPLORERS

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from lab_driver import LiveExplorer, Notebook, chromium, jupyterlab, open_notebook  # noqa: E402
from slow_link import slow_link  # noqa: E402

IMPORT = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from benchmarks import contenders\n"
ROUND_TRIPS = {"Local": 0, "80 ms away": 0.08}
STEPS = 6
STARTS = 9  # fresh kernels for each contender
FRAMES = 50  # the target for a one-second drag
PICTURE = ".likelihood-lab-explorer [aria-busy=false]"
INTERACT_PICTURE = ".widget-interact img"
FIRST_EXPLORER = "import likelihood_lab as ll\nll.explore.successes_and_failures()"
FIRST_INTERACT = """
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import interact
from scipy import stats

@interact(successes=(0, 10))
def draw(successes=7):
    p = np.linspace(0, 1, 401)
    plt.plot(p, stats.binom.pmf(successes, 10, p))
    plt.show()
"""


@dataclass
class Timing:
    """One explorer at one distance."""

    unforeseen: float  # seconds for a step, with working ahead turned off
    foreseen: float  # seconds for a step, a second after the pointer arrived
    prompt: float  # the share of those steps that were drawn at the next refresh
    stops: float  # crossed by the drag
    frames: float  # shown during it
    right: float  # whether it ended on the kernel's own picture

    def cells(self):
        times = ms(self.unforeseen), ms(self.foreseen), f"{self.prompt:.0%}"
        return *times, f"{self.stops:g}", f"{self.frames:g}", "yes" if self.right else "**no**"


@contextmanager
def lab():
    """A one-cell notebook with the probe, served by `likelihood-lab start`, and the link to it."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        nbformat.write(notebook, Path(folder, "benchmark.ipynb"))
        start = (sys.executable, "-m", "likelihood_lab", "start", folder, "--jupyter")
        with (
            jupyterlab(folder, command=start) as url,
            slow_link(url("benchmark.ipynb"), round_trip=0) as link,
            open_notebook(browser, link.url) as opened,
        ):
            opened.page.add_script_tag(path=Path(__file__).with_name("probe.js"))
            yield opened, link


def show(page, code, selector):
    """Seconds from running the code to its result on screen."""
    return page.evaluate("job => probe.show(job)", [code, selector]) / 1000


def walk(page, steps):
    """Median seconds from a step to the screen, and the share drawn at the next refresh.

    One more step comes first, to warm up.
    """
    _, *results = page.evaluate("steps => probe.walk(steps)", steps + 1)
    return median(r["ms"] for r in results) / 1000, sum(r["prompt"] for r in results) / steps


def drag(notebook, live):
    """A one-second drag to the slider's farther end: stops, frames, and whether it ends right."""
    start = live.position(0)
    end = 1.02 if start < 0.5 else -0.02
    stops = round(int(live.handle(0).get_attribute("max")) * max(start, 1 - start))
    (left, y), (right, _) = live.point(0, start), live.point(0, end)
    mouse = notebook.page.mouse
    mouse.move(left, y)
    mouse.down()
    notebook.page.evaluate("probe.countFrames()")
    began, share = time.perf_counter(), 0
    while share < 1:
        share = min(1, time.perf_counter() - began)
        mouse.move(left + share * (right - left), y)
    mouse.up()
    live.settle()
    last = live.pixels(), live.readout.inner_text()
    arrived = notebook.ask(f"contenders.recompute_at_end(shown, top={end > 1})")
    live.root.evaluate("() => new Promise(requestAnimationFrame)")
    ends_right = arrived and last == (live.pixels(), live.readout.inner_text())
    return stops, notebook.page.evaluate("probe.frames"), ends_right


def time_explorer(notebook, name):
    page = notebook.page
    page.mouse.move(0, 0)
    show(page, f"contenders.work_ahead(False)\ncontenders.explorer({name!r})", PICTURE)
    unforeseen, _ = walk(page, STEPS)
    show(
        page, f"contenders.work_ahead(True)\nshown = contenders.explorer({name!r})\nshown", PICTURE
    )
    live = LiveExplorer(page.locator(".likelihood-lab-explorer"))
    live.handle(0).hover()
    time.sleep(1)
    return Timing(unforeseen, *walk(page, STEPS), *drag(notebook, live))


def each_explorer(notebook, distance, names):
    show(notebook.page, IMPORT + "contenders.two_panels()", ".bqplot .bar")
    bqplot, _ = walk(notebook.page, 4 * STEPS)
    heading(
        f"{distance}: a step and a one-second drag",
        *("Explorer", "Unforeseen step, ms", "Foreseen step, ms", "At the next refresh"),
        *("Stops", "Frames", "Ends right"),
    )
    timings = {}
    for name in names:
        timings[name] = time_explorer(notebook, name)
        row(name, *timings[name].cells())
    middle = Timing(*map(median, zip(*map(astuple, timings.values()), strict=True)))
    shown = median(each.frames / min(FRAMES, each.stops) for each in timings.values())
    right = sum(each.right for each in timings.values())
    heading(f"{distance}: the median explorer", "Measure", "Measured", "Target", "Result")
    row("Steps at the next refresh", f"{middle.prompt:.0%}", "100%", met(middle.prompt == 1))
    row("Frames in a drag", f"{middle.frames:g}", f"{FRAMES}, or every stop", met(shown >= 1))
    row("Drags that end right", right, len(names), met(right == len(names)))
    against = f"An unforeseen step ({ms(middle.unforeseen)} ms) against bqplot ({ms(bqplot)} ms)"
    row(against, *verdict(bqplot / middle.unforeseen, 1))
    return timings


def against_interact(notebook, timings):
    ratios = []
    for name, ours in timings.items():
        show(notebook.page, f"peer = contenders.Interact({name!r})", INTERACT_PICTURE)
        peer = walk(notebook.page, STEPS // 2)[0] - notebook.ask("peer.needless_seconds()")
        ratios.append(peer / ours.unforeseen)
    heading(
        "An unforeseen step against `interact`, locally", "Explorer", "Ratio", "Target", "Result"
    )
    row("Median", *verdict(median(ratios), 5))
    row("Slowest", *verdict(min(ratios), 5))
    print("\n`interact` is not charged for statistics that do not depend on the slider.")


def from_a_fresh_kernel(page, code, selector):
    page.evaluate("async () => { await probe.panel().sessionContext.restartKernel() }")
    Notebook(page).ask("0")  # waits until the kernel is idle
    return show(page, code, selector)


def first_picture(page):
    # The peer's libraries were compiled when pip installed them. An editable install is not.
    compileall.compile_dir(ROOT / "likelihood_lab", quiet=1)
    contenders = (FIRST_EXPLORER, PICTURE), (FIRST_INTERACT, INTERACT_PICTURE)
    rounds = [[from_a_fresh_kernel(page, *each) for each in contenders] for _ in range(STARTS)]
    ours, peer = map(median, zip(*rounds, strict=True))
    heading(
        "Fresh kernel to first picture, median ms",
        *("Ours", "`scipy.stats`, pyplot and `interact`", "Faster by", "Target", "Result"),
    )
    row(ms(ours), ms(peer), *verdict(peer / ours, 1.5))


def main(names=()):
    names = EXPLORERS if "all" in names else names or sorted(EXPLORERS)[::3]
    if unknown := set(names) - set(EXPLORERS):
        sys.exit(f"No explorer {', '.join(sorted(unknown))}. There are: {', '.join(EXPLORERS)}.")
    with lab() as (notebook, link):
        timings = {}
        for distance, round_trip in ROUND_TRIPS.items():
            link.round_trip = round_trip
            timings[distance] = each_explorer(notebook, distance, names)
        link.round_trip = 0
        against_interact(notebook, timings["Local"])
        first_picture(notebook.page)


if __name__ == "__main__":
    main(sys.argv[1:])
