"""The maximiser on plain functions whose maxima are known."""

import numpy as np
import pytest
from numpy import inf

from likelihood_lab.errors import NoMaximumError
from likelihood_lab.numerics import work
from likelihood_lab.numerics.crossing import crossing
from likelihood_lab.numerics.differences import Differences
from likelihood_lab.numerics.maximiser.climb import climb
from likelihood_lab.numerics.maximiser.constrained import hold
from likelihood_lab.numerics.maximiser.ends import best_peaks, distinct_peaks
from likelihood_lab.numerics.maximiser.newton import Effort
from likelihood_lab.numerics.maximiser.search import Search
from likelihood_lab.numerics.maximiser.sketch import Sketch
from likelihood_lab.numerics.maximiser.surface import Limits, Status, Surface

ROW = np.zeros(1, int)


@pytest.fixture(autouse=True)
def infinities_are_expected():
    with np.errstate(all="ignore"):
        yield


class Plain(Surface):
    """One function of k variables, with numerical derivatives."""

    precision = 1e-8

    def __init__(self, function, ends, closed=False, kinked=(), whole=None):
        ends = np.array(ends, float).T
        self.function, self.size, self.kinked, self.whole = function, np.ones(1), kinked, whole
        self.limits = Limits(ends[..., None], (np.isfinite(ends) & closed)[..., None])
        self.differences = Differences(ends, [] if whole is None else [whole])

    def values(self, theta, rows):
        return np.fmax(self.function(*theta), -inf)

    def derivatives(self, theta, rows, basis=None):
        return np.array(
            self.differences.derivatives(lambda at: self.function(*at), theta[:, :, None])
        )[..., 0]


def top(surface, *start):
    summit = climb(surface, np.array(start, float)[:, None], ROW)
    return summit.theta[:, 0], summit.status[0]


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_rosenbrocks_valley_in_any_units(unit):
    surface = Plain(lambda a, b: -100 * (b / unit - a * a) ** 2 - (1 - a) ** 2, [(-inf, inf)] * 2)
    theta, status = top(surface, -1.2, unit)
    assert status == Status.PEAK and theta == pytest.approx([1, unit], rel=1e-6)


@pytest.mark.parametrize(
    "surface, start, theta, status",
    [
        (Plain(lambda a: 3 * np.log(a) - a / 1e6, [(0, inf)]), [1e-3], [3e6], Status.PEAK),
        (
            Plain(lambda a, b: -((a + 1) ** 2) - (b - a) ** 2, [(0, inf), (-inf, inf)], True),
            [2, 2],
            [0, 0],
            Status.PEAK,
        ),
        (
            Plain(lambda a, b: -abs(a - 1) - 9 * abs(a - 2 * b), [(-inf, inf)] * 2, kinked=(0, 1)),
            [6, 3],
            [1, 0.5],
            Status.PEAK,
        ),
        (
            Plain(
                lambda n, b: -((n - 1234.4) ** 2) / 99 - (b - n) ** 2,
                [(0, inf), (-inf, inf)],
                True,
                whole=0,
            ),
            [3, 0],
            [1234, 1234],
            Status.PEAK,
        ),
        (Plain(lambda a, b: -(a**2) + b**2 - b**4, [(-inf, inf)] * 2), [0, 0], None, Status.PEAK),
        (Plain(lambda a: -1 / a, [(0, inf)]), [1], None, Status.PLATEAU),
        (Plain(lambda a: np.where(a < 2, a, np.nan), [(-inf, inf)]), [0], [2], Status.BLOCKED),
        (Plain(np.log, [(-inf, inf)]), [-1], None, Status.UNSTARTED),
    ],
    ids=["far", "edge", "sharp ridge", "whole", "saddle", "runs off", "wall", "undefined"],
)
def test_how_a_climb_ends(surface, start, theta, status):
    found, ended = top(surface, *start)
    assert ended == status
    assert theta is None or found == pytest.approx(theta, rel=1e-6, abs=1e-6)


def test_the_search_finds_every_peak_once():
    surface = Plain(lambda a: np.cos(a) - a**2 / 400, [(-inf, inf)])
    ends = Search(surface, np.zeros(1, bool)).run([np.linspace(-8, 8.5, 30)[:, None]], ROW)
    peaks = np.sort(ends.theta[0][distinct_peaks(surface, ends, ROW)])
    assert np.diff(peaks).min() > 6
    assert peaks[np.abs(peaks) < 8] == pytest.approx(
        np.array([-1, 0, 1]) * 2 * np.pi / 1.005, abs=1e-4
    )
    assert best_peaks(ends).theta[0, 0] == pytest.approx(0, abs=1e-7)


def test_a_constraint_is_met_or_approached():
    class Radius:
        def value(self, theta):
            return (theta**2).sum(axis=0)

        def derivatives(self, theta, basis=None):
            return np.vstack(
                [self.value(theta), 2 * theta, np.tile([[2], [0], [0], [2]], theta.shape[1])]
            )

    surface = Plain(lambda a, b: -((a - 3) ** 2 + (b - 4) ** 2) / 2, [(-inf, inf)] * 2)
    start, aims = np.array([[3.0, 3], [4, 4]]), np.array([4.0, -1])
    summit, met = hold(
        surface, start, ROW.repeat(2), Radius(), aims, lambda at, _: 2 * np.hypot(*at)
    )
    assert met.tolist() == [True, False]
    assert pytest.approx(np.array([[1.2, 1.6], [0, 0]]), abs=1e-4) == summit.theta.T


def test_crossings_levels_jumps_and_gaps():
    functions = [
        lambda t: t**3 - 1000,
        lambda t: -0.5 - np.exp(-t),
        lambda t: np.sign(t - 2.5),
        lambda t: np.where(t < 3, t - 9, np.nan),
    ]

    def excess(t, searches):
        return np.array([functions[s](each) for s, each in zip(searches, t, strict=True)], float)

    t, jumps = crossing(excess, excess(np.zeros(4), range(4)), np.ones(4), np.full(4, inf))
    assert t[[0, 1, 2]] == pytest.approx([10, inf, 2.5]) and np.isnan(t[3])
    assert not jumps[:2].any()


@pytest.mark.parametrize("seed", range(10))
def test_differences_in_any_units(seed):
    unit, z = 10 ** np.random.default_rng(seed).uniform(-9, 9, (2, 1)), np.array([0.3, 1.1])
    parts = Differences(np.array([[-inf, 0], [inf, inf]])).derivatives(
        lambda at: np.sin(at[0] / unit[0]) * np.log(at[1] / unit[1]), (z[:, None] * unit)[..., None]
    )
    sin, cos, log = np.sin(z[0]), np.cos(z[0]), np.log(z[1])
    exact = [sin * log, cos * log, sin / z[1], -sin * log, cos / z[1], cos / z[1], -sin / z[1] ** 2]
    units = np.r_[1, unit[:, 0], np.outer(unit, unit).ravel()]
    assert np.ravel(parts) * units == pytest.approx(exact, abs=1e-5)


def test_work_is_given_up_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(work, "SECONDS", -1)
    work.check()
    with work.allowance(1), pytest.raises(NoMaximumError, match="gave up"):
        work.check()


class Counted(Plain):
    """It counts the heights that are asked of it."""

    def __init__(self, function, ends):
        def counting(*theta):
            self.heights_taken += np.size(theta[0])
            return function(*theta)

        self.heights_taken = 0
        super().__init__(counting, ends)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize("free", [[1, 1, 1], [0, 1, 1], [1, 0, 0]])
def test_a_sketch_gives_the_derivatives_in_the_free_variables(unit, free):
    def function(a, b, c):
        return np.log(a) - a * np.cosh(b / unit - c)

    surface = Plain(function, [(0, inf), (-inf, inf), (-inf, inf)])
    theta, free = np.array([[2], [0.7 * unit], [0.2]]), np.array(free, bool)
    found = Sketch(surface, theta, ROW, free[:, None]).derivatives(theta, ROW)[:, 0]
    sinh, cosh, units = np.sinh(0.5), np.cosh(0.5), np.array([1, unit, 1])
    gradient = np.array([0.5 - cosh, -2 * sinh, 2 * sinh])
    hessian = np.array(
        [[-0.25, -sinh, sinh], [-sinh, -2 * cosh, 2 * cosh], [sinh, 2 * cosh, -2 * cosh]]
    )
    assert found[1:4] * units == pytest.approx(gradient * free, abs=1e-6)
    bends = found[4:].reshape(3, 3) * np.outer(units, units)
    assert bends == pytest.approx(hessian * np.outer(free, free), abs=1e-4)


def test_differences_do_not_depend_on_where_they_were_taken_before():
    surface = Plain(lambda a: np.log(0.5 + 1 / (1 + a * a)), [(-inf, inf)])
    fresh = surface.derivatives(np.array([[0.3]]), ROW)
    for _ in range(3):
        surface.derivatives(np.array([[1e30]]), ROW)
    assert (surface.derivatives(np.array([[0.3]]), ROW) == fresh).all()


def test_a_narrow_curved_ridge_is_followed_to_its_top():
    surface = Plain(lambda a, b: -1e5 * (b - a * a) ** 2 - (1 - a) ** 2, [(-inf, inf)] * 2)
    summit = climb(surface, np.array([[-1.2], [1.0]]), ROW, effort=Effort(steps=40))
    assert summit.peaked[0] and summit.theta[:, 0] == pytest.approx([1, 1], abs=1e-4)


def test_a_race_saves_heights_and_loses_no_peak():
    starts, ends, taken = np.linspace(-7.3, 7.9, 24)[None], [], []
    for bars in (None, np.array([-inf])):
        surface = Counted(lambda a: 20 * np.cos(a) - a**2 / 40, [(-inf, inf)])
        ends.append(climb(surface, starts, ROW.repeat(24), effort=Effort(bars=bars)))
        taken.append(surface.heights_taken)
    assert ends[1].peaked.all() and ends[1].theta == pytest.approx(ends[0].theta, abs=1e-6)
    assert taken[1] < taken[0]


def test_only_a_climb_that_cannot_reach_the_bar_is_given_up():
    surface = Plain(lambda a: np.log(np.log(a)), [(1, inf)])
    for bar, status in [(1e6, Status.OUTRUN), (1, Status.RISING)]:
        effort = Effort(steps=30, bars=np.array([float(bar)]))
        assert climb(surface, np.array([[3.0]]), ROW, effort=effort).status[0] == status


@pytest.mark.parametrize("noise", [1e-9, 1e-7, 1e-6, 3e-6])
def test_rounding_error_does_not_stop_a_climb_far_below_the_top(noise):
    surface = Plain(lambda a: np.log(a) - a + noise * np.sin(1e17 * np.log(a)), [(0, inf)])
    summit = climb(surface, np.geomspace(0.05, 8, 60)[None], ROW.repeat(60))
    assert (summit.value[summit.peaked] > -1.01).all()
    assert noise > 1e-6 or (summit.value > -1.01).all()
