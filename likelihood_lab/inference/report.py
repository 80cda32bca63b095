"""A fit as a table, in text or HTML, with a sentence for everything unusual about it."""

import math
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from ..errors import DataError, LikelihoodError, ModelError
from .newton import RISING
from .results import figures

if TYPE_CHECKING:
    from .fit import Fit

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


def why_no_interval(fit: "Fit", j: int, method: str, information: str) -> str:
    name = fit.model.parameters[j]
    if method == "wald" or (information == "sandwich" and fit.status == "boundary"):
        return (
            f"This interval needs a standard error, and {name} has none on the boundary. Use the "
            "likelihood method."
        )
    if method == "score":
        return (
            f"The {information} information stops being positive definite before the score "
            "interval "
            f"for {name} ends. Use the likelihood method."
        )
    return (
        f"There is no likelihood interval for {name}: before it ends, the other parameters cease "
        "to have a proper maximum. The data barely identify this model."
    )


def of(fit: "Fit") -> Report:
    model, batch = fit.model, fit.maxima.objective.batch
    notes: list[str] = []
    try:
        errors = fit.se()
    except LikelihoodError as error:
        errors = dict.fromkeys(fit.estimate, math.nan)
        notes.append(f"There are no standard errors. {error}")
    rows = [["parameter", "estimate", "standard error", "95% likelihood interval"]]
    for j, (name, estimate) in enumerate(fit.estimate.items()):
        precision = errors[name]
        try:
            interval = fit.interval(name)
            shown, precision = (
                interval.text(),
                precision if precision > 0 else interval.high - interval.low,
            )
            notes.append(interval.note)
            if len(interval.pieces) > 1:
                notes.append(
                    f"The interval for {name} is the hull of {len(interval.pieces)} separate "
                    "pieces."
                )
        except LikelihoodError as error:
            shown = "none"
            notes.append(str(error))
        rows.append(
            [
                name,
                figures(estimate, precision),
                figures(errors[name]).replace("nan", "none"),
                shown,
            ]
        )
        if fit.maxima.on_boundary[j, 0]:
            notes.append(
                f"{name} is on the boundary, where its estimate is not approximately normal, so "
                "it has no standard error."
            )
        elif math.isnan(errors[name]) and not model.regular:
            notes.append("The support moves with a parameter, so standard errors do not apply.")
        elif math.isnan(errors[name]):
            notes.append("The information at the estimate gives no standard errors.")
    if fit.maxima.flat[0]:
        notes.append(
            "The peak is a kink or is flat on top, so the standard errors come from expected "
            "information."
        )
    notes += _other_maxima(fit)
    hidden = 0 if batch.censored is None else round((batch.frequencies * batch.censored).sum())
    title = (
        f"{model!r} fitted to {fit.n:,} observation{'s' * (fit.n != 1)}"
        + f", {hidden:,} censored" * bool(hidden)
    )
    return Report(title, rows, list(dict.fromkeys(filter(None, [_summary(fit), *notes]))))


def _summary(fit: "Fit") -> str:
    try:
        return f"log likelihood {fit.loglik:z.2f}, AIC {fit.aic:.2f}"
    except DataError as error:
        return str(error)
    except ModelError:
        return (
            f"log likelihood {fit.loglik:z.2f}, apart from a constant: "
            "the density does not integrate to 1"
        )


def _other_maxima(fit: "Fit") -> list[str]:
    notes = []
    for values, height in fit.other_maxima[:MAX_LISTED]:
        place = ", ".join(
            f"{name} = {figures(v, abs(v - fit.estimate[name]))}" for name, v in values.items()
        )
        kind = "An equally high" if height > fit.loglik - 1e-7 else "Another local"
        notes.append(f"{kind} maximum is at {place} (log likelihood {height:.2f}).")
    if len(fit.other_maxima) > MAX_LISTED:
        notes.append(f"other_maxima lists all {len(fit.other_maxima)}.")
    ends = fit.maxima.ends
    if ends is not None and ((ends.state == RISING) & (ends.value > fit.maxima.value + 1e-3)).any():
        notes.append(
            "The likelihood rises higher elsewhere without ever peaking; this is the highest "
            "local maximum."
        )
    return notes
