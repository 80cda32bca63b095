"""A fit as a table, in text or HTML, with a sentence for everything unusual about it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ..errors import DataError, LikelihoodError, ModelError, NoMaximumError
from ..models.parameters import Values
from ..numerics import work
from ..numerics.arrays import Array, quietly
from ..numerics.maximiser.climb import TIE
from ..numerics.maximiser.surface import SAME_HEIGHT, Status
from .covariance import covariance
from .estimation import Fitted
from .maxima import maximise
from .methods import answers
from .methods.request import Request
from .results import Interval, figures
from .target import Parameters

if TYPE_CHECKING:
    import pandas as pd

# Of a standard error. An estimate of either sign that is smaller is 0 but for rounding.
ZERO = 1e-6
TOO_SLOW = (
    "The intervals take too long to compute, so they are left out. Ask for one with "
    'interval(name), or for table(method="wald").'
)
MAX_LISTED = 5


@dataclass(frozen=True)
class Report:
    title: str
    rows: list[list[str]]  # The first holds the headings.
    notes: list[str]

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in self.rows]
        return "\n".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line(row, "td") for row in self.rows[1:])
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            '<table style="margin-left: 0">'
            f"<thead>{line(self.rows[0], 'th')}</thead><tbody>{body}</tbody></table>{notes}</div>"
        )


class Summary:
    """The numbers that describe a single fit."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.maxima, self.objective = fitted, fitted.maxima, fitted.maxima.objective
        self.space = self.objective.space
        self._rise = -np.inf  # As high as the intervals' climbs got without peaking.

    @cached_property
    @quietly()
    def loglik(self) -> float:
        answers.require_digits(self.fitted.verified())
        return float(self.maxima.value[0] + self.objective.constant[0])

    def penalised(self, cost: float) -> float:
        """−2 loglik, and `cost` for each parameter."""
        if not self.objective.samples:
            raise ModelError(
                "AIC and BIC need the whole log likelihood and the number of observations, and a "
                "function may leave out a constant. If it does not, AIC is 2*k - 2*fit.loglik."
            )
        self.objective.check(constants_matter=True)
        return cost * self.objective.k - 2 * self.loglik

    @cached_property
    @quietly()
    def other_maxima(self) -> list[tuple[Values, float]]:
        points, heights = self.fitted.verified().peaks
        return [
            (
                self.space.named(points[:, s, 0].tolist()),
                float(heights[s, 0] + self.objective.constant[0]),
            )
            for s in np.flatnonzero(np.isfinite(heights[:, 0]))[1:]
        ]

    def _errors(self, kind: str) -> tuple[Array, list[str]]:
        """The standard errors, and for each one that is missing, why."""
        maxima, names = self.fitted.verified(), self.space.parameters
        try:
            errors = np.sqrt(covariance(maxima, kind).matrix[..., 0].diagonal())
        except LikelihoodError as error:
            return np.full(len(names), np.nan), [f"There are no standard errors. {error}"] * len(
                names
            )
        notes = []
        for name, value, edge in zip(names, errors, maxima.on_boundary[:, 0], strict=True):
            if not np.isnan(value):
                notes.append("")
            elif self.objective.whole is not None:
                notes.append(
                    f"{names[self.objective.whole]} is a whole number, so there are no standard "
                    "errors."
                )
            elif edge:
                notes.append(
                    f"{name} is on the boundary, where its estimate is not approximately normal, "
                    "so it has no standard error."
                )
            elif maxima.irregular.any():
                notes.append("The support moves with a parameter, so standard errors do not apply.")
            else:
                notes.append("The information at the estimate gives no standard errors.")
        return errors, notes

    def _intervals(self, request: Request) -> list[Interval | LikelihoodError]:
        k, profiler = self.objective.k, None
        try:
            profiler = self.fitted.profiler()
            return [*answers.intervals(profiler, Parameters(self.space, [range(k)]), k, request)]
        except work.TimeUp:
            return [NoMaximumError(TOO_SLOW)] * k
        except LikelihoodError as error:
            return [error] * k
        finally:
            self._rise = profiler.rise if profiler else -np.inf

    def _remark(
        self, name: str, interval: Interval | LikelihoodError, request: Request
    ) -> list[str]:
        if not isinstance(interval, Interval):
            return [str(interval)]
        several = f"The interval for {name} is the hull of {len(interval.pieces)} separate pieces."
        return [
            interval.note if request.method == "likelihood" else "",
            several if len(interval.pieces) > 1 else "",
        ]

    def frame(self, request: Request) -> "pd.DataFrame":
        import pandas as pd  # Slow to import, and only this needs it.

        errors, reasons = self._errors(request.information or "observed")
        intervals = self._intervals(request)
        low, high = np.array(
            [each if isinstance(each, Interval) else (np.nan, np.nan) for each in intervals]
        ).T
        columns = {"estimate": self.maxima.theta[:, 0], "se": errors, "low": low, "high": high}
        every = zip(self.space.parameters, reasons, intervals, strict=True)
        notes = [
            " ".join(filter(None, [reason, *self._remark(name, each, request)]))
            for name, reason, each in every
        ]
        return pd.DataFrame(
            columns | ({"note": notes} if any(notes) else {}),
            pd.Index(self.space.parameters, name="parameter"),
        )

    @quietly()
    def report(self) -> Report:
        request, (errors, reasons) = Request(), self._errors("observed")
        rows, notes = (
            [["parameter", "estimate", "standard error", "95% likelihood interval"]],
            [self._heights()],
        )
        with work.allowance(self.objective.size[0]):  # Nobody asked to wait for a display.
            intervals = self._intervals(request)
        for j, (name, interval) in enumerate(zip(self.space.parameters, intervals, strict=True)):
            estimate, precision = self.maxima.theta[j, 0], errors[j]
            if isinstance(interval, Interval) and not precision > 0:
                precision = interval.high - interval.low
            if self.space.ranges[name].low < 0 and abs(estimate) < ZERO * errors[j]:
                estimate = 0
            shown = interval.text() if isinstance(interval, Interval) else "none"
            rows.append(
                [
                    name,
                    figures(estimate, precision),
                    figures(errors[j]).replace("nan", "none"),
                    shown,
                ]
            )
            notes += [*self._remark(name, interval, request), reasons[j]]
        if self.maxima.flat[0] and np.isfinite(errors).any():
            notes.append(
                "The peak is a kink or is flat on top, so the standard errors come from expected "
                "information."
            )
        n, title = self.objective.observations, repr(self.space)
        if n is not None:
            title += f" fitted to {n:,} observation{'' if n == 1 else 's'}"
            title += f", {self.objective.censored:,} censored" if self.objective.censored else ""
        return Report(title, rows, list(dict.fromkeys(filter(None, notes + self._rivals()))))

    def _heights(self) -> str:
        try:
            loglik = f"log likelihood {self.loglik:z.2f}"
        except (DataError, ModelError) as error:
            return str(error)
        if not self.objective.samples:
            return loglik
        try:
            return f"{loglik}, AIC {self.penalised(2):.2f}"
        except ModelError:
            return f"{loglik}, apart from a constant: the density does not integrate to 1"

    def _place(self, values: Values, height: float) -> str:
        gaps = np.abs(np.array([*values.values()]) - self.maxima.theta[:, 0])
        parts = (
            f"{name} = {figures(value, gap)}"
            for (name, value), gap in zip(values.items(), gaps, strict=True)
        )
        return f"{', '.join(parts)} (log likelihood {height:.2f})"

    def _rivals(self) -> list[str]:
        maxima, objective, notes = self.maxima, self.objective, []
        top = maxima.value[0] + objective.constant[0]
        for values, height in self.other_maxima[:MAX_LISTED]:
            kind = "An equally high" if height > top - SAME_HEIGHT / 100 else "Another local"
            notes.append(f"{kind} maximum is at {self._place(values, height)}.")
        if len(self.other_maxima) > MAX_LISTED:
            notes.append(f"other_maxima lists all {len(self.other_maxima)}.")
        alone = objective.whole is not None and objective.k == 1
        if alone and abs(objective.values(maxima.theta - 1, objective.rows) - maxima.value) < TIE:
            notes.append(
                f"{self.space.parameters[0]} = {maxima.theta[0, 0] - 1:.0f} fits equally well."
            )
        rise, best = self._rise, maxima
        if self.fitted.from_start and not objective.one_peak({}):
            with suppress(LikelihoodError):
                best = maximise(objective)
        if best.ends is not None:
            unfinished = np.isin(best.ends.status, (Status.PLATEAU, Status.RISING, Status.BLOCKED))
            rise = best.ends.value.max(where=unfinished, initial=rise)
        higher = best.value[0] > maxima.value[0] + SAME_HEIGHT
        if rise > np.fmax(best.value[0], maxima.value[0]) + 100 * SAME_HEIGHT:
            which = "a" if higher or not best.found[0] else "the highest"
            notes.append(
                "The likelihood rises higher elsewhere without ever peaking; this is "
                f"{which} local maximum."
            )
        if higher:
            place = self._place(
                self.space.named(best.theta[:, 0]), best.value[0] + objective.constant[0]
            )
            notes.append(f"This is the peak nearest the start. A higher one is at {place}.")
        return notes
