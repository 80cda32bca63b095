"""A mark never leaves its panel unannounced."""

import numpy as np
import pytest
from PIL import ImageColor
from sweeping import check_edges

from likelihood_lab.explore import artists, frame
from likelihood_lab.explore.readout import tabulated
from likelihood_lab.plots import style


def showing(kind, arguments, label="mark", **axes):
    class One(frame.Explorer):
        def setup(self, values):
            self.ax = self.figure.add_subplot()
            self.ax.set(**{"xlim": (0, 1), "ylim": (0, 1)} | axes)
            self.moving = kind(self.ax, style.ESTIMATE, label)

        def update(self, values):
            self.moving.set(*arguments)
            return {}, "A sentence."

    return One({})


@pytest.mark.parametrize(
    ("kind", "arguments", "phrase"),
    [
        (artists.Points, (1, 0), None),
        (artists.Points, (np.nan, 7), None),
        (artists.Points, (0.5, -np.inf), "mark (below)"),
        (artists.Points, ([0.5, 2, 3], 0.5), "mark (right: 2 of 3)"),
        (artists.VerticalLine, (-0.1,), "mark (left)"),
        (artists.VerticalLine, ([0.5, np.inf],), "mark (right: 1 of 2)"),
        (artists.Segments, (-1, 0.5, 2, 0.5), None),
        (artists.Segments, (0, 2, 1, 3), "mark (above)"),
        (artists.Curve, ([-1, 2], [-1, 2]), None),
        (artists.Curve, ([0, 0.5, 1], [-3, -2, -np.inf]), "mark (below)"),
        (artists.Curves, ([0, 1], [[2, 2], [3, 3]]), "mark (above)"),
        (artists.Span, (-np.inf, np.inf), None),
        (artists.Span, (2, np.inf), "mark (right)"),
        (artists.Histogram, ([0.2, 0.7, 5, 6], 2), "50% of mark (right)"),
        (artists.Histogram, ([0.2], 2), "the top of mark (above)"),
    ],
)
def test_a_mark_is_announced_when_it_is_off_the_panel(kind, arguments, phrase):
    explorer = showing(kind, arguments)
    assert explorer.off_panel == (f"Off the panel: {phrase}." if phrase else "")
    assert explorer.sentence == "A sentence."
    check_edges(explorer)


def test_an_arrow_stands_at_the_edge_even_of_a_reversed_log_axis():
    explorer = showing(artists.Points, (1e3, 0.3), r"$\hat\theta_0$", xscale="log", xlim=(10, 1))
    assert explorer._frame()["sentence"] == "A sentence. Off the panel: θ̂₀ (left)."
    x, y = explorer.ax.transAxes.transform((0.025, 0.3))
    picture = explorer._painter.paint().convert("RGB")
    assert picture.getpixel((x, picture.height - y)) == ImageColor.getrgb(style.ESTIMATE)


def test_the_sweep_finds_a_mark_that_left_unannounced():
    explorer = showing(artists.Points, (0.5, 0.5))
    explorer.moving.set(2, 0.5)
    with pytest.raises(AssertionError, match="no arrow"):
        check_edges(explorer)


def test_a_table_takes_the_numbers_that_it_names_and_leaves_the_rest():
    table = {"Wald": {"z": "a", "p": "b"}, "score": {"z": "gone", "p": "c"}, "none": {"z": "gone"}}
    rows, rest = tabulated({"a": "1", "b": "2", "c": "3", "d": "4"}, table)
    assert rows == [["", "z", "p"], ["Wald", "1", "2"], ["score", "", "3"]] and rest == {"d": "4"}
