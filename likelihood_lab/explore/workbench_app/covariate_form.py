"""The workbench's questions about how the model depends on the table's other columns."""

import re
from typing import Any

from likelihood_lab.errors import ModelError
from likelihood_lab.explore.controls import choice
from likelihood_lab.explore.workbench_app.boxes import (
    NEW_ROW,
    WHOLE_ROW,
    Offers,
    Ticks,
    labelled,
    read_ranges,
    reveal,
    text_box,
)
from likelihood_lab.explore.workbench_app.table import Table, has_numbers
from likelihood_lab.models import Model, Regression
from likelihood_lab.models.design import levels_of
from likelihood_lab.symbolic.names import latex_name
from likelihood_lab.symbolic.notation import Spellings, tokens
from likelihood_lab.symbolic.parser import parse
from likelihood_lab.symbolic.typeset import aligned, latex

NONE, LINEAR, FORMULAS = "none", "linear in some columns", "by formulas"
MAX_OFFERED = 100  # columns with a box to tick. A formula may name any.


class CovariateForm:
    def __init__(self) -> None:
        self.controls = {
            "regression": choice("covariates", [NONE, LINEAR, FORMULAS]),
            "covariates": Ticks(),
            "link": Offers("link"),
            "exposure": Offers("exposure"),
            "formulas": text_box("formulas", hint="like mean = a + b*age; variance = exp(c*age)"),
            "coefficients": text_box("their parameters", hint="like a, b (0, inf), c"),
        }
        self.controls["regression"].layout.grid_area = NEW_ROW
        for name in ("covariates", "formulas"):
            self.controls[name].layout.grid_area = WHOLE_ROW
        self._kind, self._spare, self._covariates = NONE, list[Any](), list[Any]()
        self._options: dict[str, Any] = {}
        self.typeset = ""  # the formulas as `extend` last read them, in LaTeX

    def columns(self, table: Table, others: list[Any], links: tuple[str, ...]) -> list[Any]:
        """Ask about the `others`, and give those that the model will read."""
        controls = self.controls
        reveal(controls["regression"], bool(others))
        self._kind = controls["regression"].value if others else NONE
        self._spare, self._covariates, self._options = others, [], {}
        if self._kind == LINEAR:
            self._covariates = controls["covariates"].offer(others[:MAX_OFFERED])
            link = controls["link"].offer(labelled(links), links[0]) if links[1:] else None
            if link is not None and link != links[0]:
                self._options["link"] = link
            if links and (link or links[0]) == "log":
                amounts = labelled(name for name in others if has_numbers(table[name]))
                if (exposure := controls["exposure"].offer_optional(amounts)) is not None:
                    self._options["exposure"] = exposure
                    return [*self._covariates, exposure]
        elif self._kind == FORMULAS:
            reveal(controls["formulas"], True)
            reveal(controls["coefficients"], True)
            words = {
                token.text for token in tokens(controls["formulas"].value, [*map(str, others)])
            }
            self._covariates = [name for name in others if words & _words_for(name, table)]
        return self._covariates

    def extend(self, model: Model, table: Table) -> tuple[Model, list[str]]:
        """The regression that was asked for, if any, and the Python that makes it from `model`."""
        self.typeset = ""
        if self._kind == NONE:
            return model, []
        options, columns = dict(self._options), self._covariates
        if self._kind == FORMULAS:
            options = {"formulas": self._formulas(model)}
            options["parameters"] = read_ranges(self.controls["coefficients"])
        elif not model.family.links:
            raise ModelError(
                f'This model has no usual linear form. Under covariates choose "{FORMULAS}", and '
                f"say which parameter varies, as in {model.parameters[0]} = exp(a + b*age)."
            )
        elif not columns:
            raise ModelError("Tick the columns to use as covariates.")
        texts = {name: repr(value) for name, value in options.items()}
        if "exposure" in options:
            texts["exposure"] = f"table[{options['exposure']!r}]"
            options["exposure"] = table[options["exposure"]]
        # Formulas are given every spare column, so that a misspelt name is told the choices.
        given = table.only(self._spare if self._kind == FORMULAS else columns)
        lines = ["model", f"table[{columns!r}]"]
        lines += [f"{name}={text}" for name, text in texts.items()]
        code = ["model = ll.Regression(", *(f"    {line}," for line in lines), ")"]
        regression = Regression(model, given, **options)
        if self._kind == FORMULAS:
            names = [*regression.parameters, *model.known]
            names += [word for name in columns for word in _words_for(name, table)]
            read = {name: parse(formula, names) for name, formula in options["formulas"].items()}
            self.typeset = aligned([(latex_name(n), latex(f, latex_name)) for n, f in read.items()])
        return regression, code

    def _formulas(self, model: Model) -> dict[str, str]:
        box = self.controls["formulas"]
        before, *parts = re.split(r"(?:^|[;,])\s*(\w+)\s*=(?!=)", box.value.rstrip("; "))
        if before or not parts:
            raise ModelError(f'Write the box "formulas" {box.placeholder}.')
        names = [Spellings(model.parameters).declared(word) or word for word in parts[::2]]
        formulas = dict(zip(names, map(str.strip, parts[1::2]), strict=True))
        if 2 * len(formulas) < len(parts):
            raise ModelError('The box "formulas" gives one parameter twice.')
        return formulas


def _words_for(name: Any, table: Table) -> set[str]:
    """What a formula may call the column, or the indicator of one of its levels."""
    levels = None if has_numbers(table[name]) else levels_of(name, table[name])
    return {str(name), *(f"{name}_{level}" for level in levels or ())}
