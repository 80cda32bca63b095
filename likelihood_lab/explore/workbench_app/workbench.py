"""The workbench: any model and any data, from the derivation to the diagnostics."""

import re
from contextlib import suppress
from html import escape
from typing import Any

import ipywidgets as widgets

from likelihood_lab.errors import LikelihoodError, ModelError
from likelihood_lab.explore import lifetime
from likelihood_lab.explore.frame import Explorer, Reading, Values
from likelihood_lab.explore.panel import _Picture
from likelihood_lab.explore.topics.likelihood import SlidingDensity
from likelihood_lab.explore.workbench_app.boxes import WHOLE_ROW, reveal
from likelihood_lab.explore.workbench_app.data_form import DataForm, Selection
from likelihood_lab.explore.workbench_app.model_form import ModelForm
from likelihood_lab.explore.workbench_app.source_form import SourceForm
from likelihood_lab.explore.workbench_app.wording import in_form_terms
from likelihood_lab.inference.fit import Fit
from likelihood_lab.inference.report import Report
from likelihood_lab.models import Model, Normal
from likelihood_lab.plots import diagnostics, style
from likelihood_lab.plots.figures import Figure
from likelihood_lab.plots.panels import grid_shape
from likelihood_lab.plots.stills import png

SLIDER = "value of "  # Before a parameter's name in `controls`, where any name could be taken.
METHODS = {"wald": "95% Wald interval", "score": "95% score interval"}
QUOTED = r"""'(\\.|[^'\\])*'|"(\\.|[^"\\])*\""""
IMPORTS = {
    r"\binf[,)]": "from math import inf",
    r"\bnan,": "from math import nan",
    r"\bpd\.": "import pandas as pd",
    r"\(stats\.": "from scipy import stats",
}


class _Lodger(SlidingDensity):
    """The likelihood explorer, drawn in the workbench's frame in place of its own."""

    def _refresh(self, hurried: bool = False) -> None:
        pass


def _section(title: str, body: str) -> str:
    # JupyterLab styles tables and code only under its own class.
    return (
        '<div class="jp-RenderedHTMLCommon" style="padding:0;line-height:1.5">'
        f'<h4 style="margin:10px 0 4px">{title}</h4>{body}</div>'
    )


def _remark(text: str) -> str:
    return (
        f'<div style="line-height:1.5;overflow-wrap:anywhere">{escape(text)}</div>' if text else ""
    )


def _as_read(latex: str | None) -> str:
    row = '<div style="display:flex;align-items:center;gap:1em">Read as<span>{}</span></div>'
    return row.format(escape(latex)) if latex else ""


def _diagnostics_png(fit: Fit, label: str) -> bytes:
    rows, columns = grid_shape(len(fit.estimate) + 2)
    figure = Figure(height=70 + 215 * rows)
    panels = figure.subplots(rows, columns).ravel()
    diagnostics(fit, panels, label)
    for unused in (ax for ax in panels if not (ax.lines or ax.texts)):
        unused.set_axis_off()
    style.legend(figure)
    return png([figure.picture()])


class Workbench(Explorer):
    """Choose or type a model, choose or upload data, and get the whole analysis.

    The model may be built in, typed or one of SciPy's, with covariates and censoring.
    `model` and `data` fill in the form; `data` may be a table. `fit` is the fit on show, or None,
    and `code` is Python that repeats it. An upload is copied to `.uploads` for it.
    """

    alt = "A form for a model and data, above the density over the data and the log likelihood."
    formats = SlidingDensity.formats
    text_lines = 3

    def __init__(self, model: Model | None = None, data: Any = None) -> None:
        if model is None and data is not None:
            model = Normal()  # It allows any numbers.
        self.model_form, self.source_form = ModelForm(model), SourceForm(data)
        self.data_form = DataForm()
        self.as_read, self.formulas_as_read = (
            widgets.HTMLMath(layout={"grid_area": WHOLE_ROW, "overflow": "auto"}) for _ in range(2)
        )
        self.in_use = widgets.HTML(layout={"grid_area": WHOLE_ROW})
        self._form = self.model_form.controls | {"as read": self.as_read}
        self._form |= self.source_form.controls | self.data_form.controls
        self._form |= {"formulas as read": self.formulas_as_read, "in use": self.in_use}
        self._remarks = self.as_read, self.formulas_as_read, self.in_use
        self.rebuild_on = tuple(n for n, each in self._form.items() if each not in self._remarks)
        self.fit: Fit | None = None
        self.code = ""
        self.tables, self.python = widgets.HTML(), widgets.HTML()
        self.derivation = widgets.HTMLMath(layout={"overflow": "auto"})
        self.diagnostics = _Picture(
            tooltip="The data against the fit, a Q-Q plot, and each parameter's profile.",
            layout={"width": "100%", "height": "auto", "margin": "0"},
        )
        below = [self.tables, self.diagnostics, self.derivation, self.python]
        super().__init__(self._form, below=below)

    def setup(self, values: Values) -> None:
        self._clear()
        selection = None
        try:
            try:
                selection = self.data_form.read(self.source_form.read(), self.model_form)
            except LikelihoodError:
                with suppress(
                    LikelihoodError
                ):  # The model stays on show while the data are mended.
                    self._show_model(self.model_form.read(None)[0])
                raise
            self.in_use.value = _remark(selection.description)
            self._analyse(selection)
        except LikelihoodError as error:
            rows = None if selection is None or selection.table is None else selection.table.rows
            raise type(error)(in_form_terms(str(error), rows)) from None

    def _analyse(self, selection: Selection) -> None:
        model, model_code = self.model_form.read(selection.table)
        self._show_model(model)
        if selection.table is not None:
            model, lines = self.data_form.covariates.extend(model, selection.table)
            model_code += lines
            self.formulas_as_read.value = _as_read(self.data_form.covariates.typeset)
            self._show_derivation(model)
        self.sliding = _Lodger(model, **selection.arguments)
        self.sliding.figure, self.height = self.figure, self.sliding.height
        self.figure.set_figheight(self.height / style.DPI)  # Many parameters need more rows.
        self.sliding.setup(self.sliding._values())
        fit = self.sliding.fit
        self._show_diagnostics(fit, selection.label)
        passed = ", ".join(n if n == "data" else f"{n}={n}" for n in selection.arguments)
        lines = [*selection.code, *model_code, f"fit = ll.fit(model, {passed})", "print(fit)"]
        lines += self._show_tables(fit)
        with suppress(ModelError):
            model.derivation()
            lines.append("print(model.derivation())")
        lines += ["fit.plot()", f"ll.explore.likelihood(model, {passed})"]
        self._show_python("\n".join(lines))
        self.fit = fit
        self.controls |= {SLIDER + name: each for name, each in self.sliding.controls.items()}
        for grab in self.sliding._grabs:
            along = {axis: (SLIDER + name, place) for axis, (name, place) in grab.along.items()}
            self.grab(grab.artist, **along)

    def update(self, values: Values) -> Reading:
        return self.sliding.update({name: values[SLIDER + name] for name in self.sliding.controls})

    def _clear(self) -> None:
        """Nothing of the last analysis may stay beside an error in the next."""
        self.fit, self.code = None, ""
        self.controls = dict(self._form)
        for part in (*self._remarks, self.tables, self.derivation, self.python):
            part.value = ""
        reveal(self.diagnostics, False)
        for form in (self.model_form, self.source_form, self.data_form):
            form.arrange()

    def _show_model(self, model: Model) -> None:
        typeset = getattr(model, "_repr_latex_", str)()  # Only a typed model has one.
        self.as_read.value = _as_read(typeset) + _remark(self.model_form.counts_note(model))
        self._show_derivation(model)

    def _show_derivation(self, model: Model) -> None:
        try:
            body = model.derivation()._repr_latex_()
        except ModelError as reason:
            body = in_form_terms(str(reason), None)
        self.derivation.value = _section("Derivation, for one observation", escape(body))

    def _show_python(self, body: str) -> None:
        unquoted = re.sub(QUOTED, "", body)
        imports = [line for use, line in IMPORTS.items() if re.search(use, unquoted)]
        self.code = "\n".join([*imports, "import likelihood_lab as ll", "", body])
        listing = f'<pre style="margin:0;user-select:all"><code>{escape(self.code)}</code></pre>'
        self.python.value = _section("The same in Python", listing)

    def _show_diagnostics(self, fit: Fit, label: str) -> None:
        with lifetime.clearing_up():
            self.diagnostics.value = _diagnostics_png(fit, label)
        reveal(self.diagnostics, True)

    def _show_tables(self, fit: Fit) -> list[str]:
        """Show the fit and its other intervals. Returns the Python for those that exist."""
        rows, notes, lines = [["parameter", *METHODS.values()]], [], []
        for name in fit.estimate:
            rows.append([name])
            for method in METHODS:
                try:
                    rows[-1].append(fit.interval(name, method=method).text())
                    lines.append(f"print(fit.interval({name!r}, method={method!r}))")
                except LikelihoodError as reason:
                    rows[-1].append("none")
                    notes.append(str(reason))
        others = Report("Other intervals", rows, list(dict.fromkeys(notes))).html()
        self.tables.value = _section("Fit", fit._repr_html_() + others)
        return lines

    def _caption(self) -> list[str]:
        """The form has hidden boxes, so say what was fitted in place of listing them."""
        title = "" if self.fit is None else repr(self.fit).splitlines()[0]
        return [title, *super()._caption()[1:]]


workbench = Workbench
