"""Explorers in JupyterLab and Chromium, beside `interact`, bqplot and a label.

    python -m benchmarks.sliders [explorer names]

Every contender is shown in the same cell and timed in the page by probe.js.
"""

import sys
import tempfile
import time
from ast import literal_eval
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import nbformat

from benchmarks.timing import heading, met, ms, row, verdict
from likelihood_lab.explore import EXPLORERS

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from lab_driver import LiveExplorer, Notebook, chromium, jupyterlab, open_notebook  # noqa: E402

IMPORT = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from benchmarks import contenders\n"
STEPS = 15  # An explorer and its `interact` twin walk through the same values.
PICTURE = ".likelihood-lab-explorer img"
INTERACT_PICTURE = ".widget-interact img"
FIRST_EXPLORER = f"import likelihood_lab as ll\nll.explore.{next(iter(EXPLORERS))}()"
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


@contextmanager
def lab():
    """A page with a one-cell notebook and the probe, served by `likelihood-lab start`."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        nbformat.write(notebook, Path(folder, "benchmark.ipynb"))
        start = (sys.executable, "-m", "likelihood_lab", "start", folder, "--jupyter")
        with (
            jupyterlab(folder, command=start) as url,
            open_notebook(browser, url("benchmark.ipynb")) as opened,
        ):
            opened.page.add_script_tag(path=Path(__file__).with_name("probe.js"))
            yield opened.page


def show(page, code, selector):
    """Seconds from running the code to its result on screen."""
    return page.evaluate("job => probe.show(job)", [code, selector]) / 1000


def ask(page, expression):
    return literal_eval(page.evaluate("expression => probe.ask(expression)", expression))


def latency(page, presses):
    """Median seconds from one step of the slider to the screen. The first step only warms up."""
    times = page.evaluate("steps => probe.walk(steps)", presses + 1)
    return median(times[1:]) / 1000


def drag(page):
    """Frames in a one-second drag from end to end, and whether the last one is right."""
    live = LiveExplorer(page.locator(".likelihood-lab-explorer"))
    live.drag(0, 0, steps=1)
    live.settle()
    track = live.sliders.first.locator(".noUi-base").bounding_box()
    live.handle(0).hover()
    page.mouse.down()
    live.picture.evaluate("picture => probe.countFrames(picture)")
    start, share = time.perf_counter(), 0
    while share < 1:
        share = min(1, time.perf_counter() - start)
        page.mouse.move(track["x"] + share * (track["width"] + 5), track["y"])
    page.mouse.up()
    live.settle()
    last = live.pixels(), live.readout.inner_text()
    arrived = ask(page, "contenders.at_the_top(shown)")
    ask(page, "contenders.recompute(shown)")
    live.settle()
    right = arrived and last == (live.pixels(), live.readout.inner_text())
    return page.evaluate("probe.frames"), right


def each_explorer(page, names):
    show(page, IMPORT + "contenders.text_only()", ".widget-label")
    text = latency(page, 30)
    show(page, "contenders.two_panels()", ".bqplot .bar")
    bqplot = latency(page, 30)

    heading(
        f"Slider to picture, median ms (a text-only update takes {ms(text)})",
        *("Explorer", "Ours", "`interact`", "Faster by", "Target", "Result"),
        *("Times text", "At most", "Result"),
    )
    times, drags = [], []
    for name in names:
        show(page, f"peer = contenders.Interact({name!r})", INTERACT_PICTURE)
        peer = latency(page, STEPS) - ask(page, "peer.needless_seconds()")
        show(page, f"shown = contenders.explorer({name!r})\nshown", PICTURE)
        ours = latency(page, STEPS)
        near_text = f"{ours / text:.1f}×", "3×", met(ours <= 3 * text)
        row(name, ms(ours), ms(peer), *verdict(peer / ours, 5), *near_text)
        times.append(ours)
        drags.append((name, ask(page, "contenders.positions(shown)"), *drag(page)))
    print("\n`interact` is not charged for statistics that do not depend on the slider.")

    heading("The median explorer, ms", "Ours", "bqplot", "Faster by", "Target", "Result")
    row(ms(median(times)), ms(bqplot), *verdict(bqplot / median(times), 1))

    heading("A one-second drag", "Explorer", "Positions", "Frames", "Ends right", "Result")
    for name, positions, frames, right in drags:
        row(name, positions, frames, "yes" if right else "**no**", "")
    _, _, counts, endings = zip(*drags, strict=True)
    passed = median(counts) >= 25 and all(endings)
    row("Median (target 25)", "", median(counts), f"{sum(endings)} of {len(drags)}", met(passed))


def from_a_fresh_kernel(page, code, selector):
    page.evaluate("async () => { await probe.panel().sessionContext.restartKernel() }")
    Notebook(page)  # Waits until the kernel is idle.
    ask(page, "None")
    return show(page, code, selector)


def first_picture(page):
    contenders = (FIRST_EXPLORER, PICTURE), (FIRST_INTERACT, INTERACT_PICTURE)
    rounds = [[from_a_fresh_kernel(page, *each) for each in contenders] for _ in range(3)]
    ours, peer = map(median, zip(*rounds, strict=True))
    heading(
        "Fresh kernel to first picture, median ms",
        *("Ours", "`scipy.stats`, pyplot and `interact`", "Faster by", "Target", "Result"),
    )
    row(ms(ours), ms(peer), *verdict(peer / ours, 1))


def main(names=()):
    if unknown := set(names) - set(EXPLORERS):
        sys.exit(f"No explorer {', '.join(sorted(unknown))}. There are: {', '.join(EXPLORERS)}.")
    with lab() as page:
        each_explorer(page, names or EXPLORERS)
        first_picture(page)


if __name__ == "__main__":
    main(sys.argv[1:])
