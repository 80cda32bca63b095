"""The workbench's questions about the model, and the Python that gives the same answers."""

import math
from functools import cache
from typing import Any

from likelihood_lab import models
from likelihood_lab.errors import ModelError
from likelihood_lab.explore.arguments import read_model
from likelihood_lab.explore.controls import choice, switch
from likelihood_lab.explore.workbench_app.boxes import (
    WHOLE_ROW,
    Offers,
    labelled,
    read_ranges,
    read_settings,
    reveal,
    text_box,
    with_brackets,
)
from likelihood_lab.explore.workbench_app.table import Table
from likelihood_lab.models import Model

FORMULA, SCIPY, GIVEN = "Type a formula", "One of SciPy's", "The model passed in"
FAMILIES = {
    name: family
    for name in models.__all__
    if getattr(family := getattr(models, name), "formula", None) and family.columns == ("x",)
}
LOGNORMAL = "-log(x*sigma*sqrt(2*pi)) - (log(x) - mu)^2 / (2*sigma^2)"


@cache
def _scipy() -> dict[str, Any]:
    """SciPy's distributions of single numbers, by name."""
    from scipy import stats  # slow to import, and needed only here

    kinds = stats.rv_continuous | stats.rv_discrete
    return {name: each for name, each in sorted(vars(stats).items()) if isinstance(each, kinds)}


def _support_text(model: Model) -> str:
    fixed, support = model.support.fixed, model.support
    low, high = (str(fixed)[1:-1]).split(", ")
    ends = [
        low if support.low is None else support.low,
        high if support.high is None else support.high,
    ]
    return f"{str(fixed)[0]}{ends[0]}, {ends[1]}{str(fixed)[-1]}"


class ModelForm:
    """A built-in family or a formula fills the boxes in. Any other model is kept as it is."""

    def __init__(self, model: Model | None) -> None:
        self.given = model
        self.controls = {
            "family": choice("model", [FORMULA, SCIPY, *FAMILIES]),
            "distribution": Offers("distribution"),
            "known": text_box("known values", hint="like rate=0.5, or trials=a_column"),
            "formula": text_box("log density", LOGNORMAL, "like log(rate) - rate*x"),
            "parameters": text_box(
                "parameters", "mu (-inf, inf), sigma (0, inf)", "like a (0, inf), p [0, 1]"
            ),
            "support": text_box("support of x", "(0, inf)", "like (0, inf), or [0, 1]"),
            "discrete": switch("x is a count"),
        }
        self.controls["formula"].layout.grid_area = WHOLE_ROW
        if model is not None:
            self._fill_in(read_model(model))
        self._family, self._known = self.controls["family"].value, dict[str, str]()

    def _fill_in(self, model: Model) -> None:
        answers: dict[str, Any] = {"known": ", ".join(f"{n}={v!r}" for n, v in model.known.items())}
        if model.rows:  # Its own columns cannot be typed.
            self._keep_given()
            return
        if model.name == "Formula" and model.formula:
            answers["formula"], answers["discrete"] = model.formula, model.discrete
            answers["parameters"] = ", ".join(f"{n} {r}" for n, r in model.ranges.items())
            answers["support"] = _support_text(model)
        elif type(model) in FAMILIES.values():
            answers["family"] = model.name
        else:
            self._keep_given()
            return
        for name, value in answers.items():
            self.controls[name].value = value

    def _keep_given(self) -> None:
        self.controls["family"].options = [GIVEN, FORMULA, SCIPY, *FAMILIES]
        self.controls["family"].value = GIVEN

    def arrange(self) -> None:
        """Show the boxes that the chosen model needs. Each has its own known values."""
        family, known = self.controls["family"].value, self.controls["known"]
        reveal(self.controls["distribution"], False)
        if family == SCIPY:
            family += self.controls["distribution"].offer(labelled(_scipy()), "genextreme")
        self._known[self._family] = known.value
        self._family, known.value = family, self._known.get(family, "")
        reveal(known, family != GIVEN)
        for name in ("formula", "parameters", "support", "discrete"):
            reveal(self.controls[name], family == FORMULA)

    @property
    def in_rows(self) -> bool:
        """Whether an observation is a whole row of numbers."""
        is_given = self.controls["family"].value == GIVEN
        return is_given and self.given is not None and self.given.columns != ("x",)

    def counts_note(self, model: Model) -> str:
        """A typed range of counts includes its ends, whatever its brackets. Say where it starts."""
        if self.controls["family"].value != FORMULA or not model.discrete:
            return ""
        low = model.support.fixed.low
        if not math.isfinite(low):
            return "x is a count, so a finite end of its support is included."
        first = math.ceil(low)
        return (
            f"x is a count, so the ends of its support are included: x = {first}, {first + 1}, …"
            f" To leave {first} out, start the support at {first + 1}."
        )

    @property
    def links(self) -> tuple[str, ...]:
        """The links of a linear regression on this model, the usual one first."""
        family = self.controls["family"].value
        if family == GIVEN and self.given is not None:
            return self.given.family.links
        return FAMILIES[family].links if family in FAMILIES else ()

    def known_columns(self, table: Table | None) -> list[str]:
        """The columns that give a known value for each row, as in trials=n."""
        names = [value for value in self._known_values().values() if isinstance(value, str)]
        for name in names:
            if table is None or name not in table:
                raise ModelError(
                    f"A known value is a number or the name of a column, and {name} is neither."
                )
        return names

    def _known_values(self) -> dict[str, Any]:
        is_given = self.controls["family"].value == GIVEN
        return {} if is_given else read_settings(self.controls["known"], words=True)

    def read(self, table: Any) -> tuple[Model, list[str]]:
        """The model, and lines of Python that call it `model`. `table` may be None."""
        family = self.controls["family"].value
        if family == GIVEN and self.given is not None:
            return self.given, ["model = ...  # the model that you passed to the workbench"]
        typed, columns = self._known_values(), self.known_columns(table)
        known = {name: table[v] if v in columns else v for name, v in typed.items()}
        texts = {name: f"table[{v!r}]" if v in columns else repr(v) for name, v in typed.items()}
        keywords = [f"{name}={text}" for name, text in texts.items()]
        if family == SCIPY:
            name = self.controls["distribution"].value
            if "distribution" in known:
                raise ModelError(f"{name} has no parameter called distribution.")
            call = f"ll.Model.from_scipy({', '.join([f'stats.{name}', *keywords])})"
            return Model.from_scipy(_scipy()[name], **known), [f"model = {call}"]
        if family != FORMULA:
            return FAMILIES[family](known), [f"model = ll.{family}({', '.join(keywords)})"]
        formula = self.controls["formula"].value
        support = self.controls["support"].value
        if not self.controls["discrete"].value:  # Counts include their ends, which x > 0 does not.
            support = with_brackets(support).strip().removeprefix("x ")
        options: dict[str, Any] = {
            "support": support,
            "parameters": read_ranges(self.controls["parameters"]),
        }
        options |= {"discrete": True} if self.controls["discrete"].value else {}
        lines = [repr(formula), *(f"{name}={value!r}" for name, value in options.items())]
        if known:
            lines.append(f"known={{{', '.join(f'{n!r}: {text}' for n, text in texts.items())}}}")
        code = ["model = ll.Model.from_formula(", *(f"    {line}," for line in lines), ")"]
        return Model.from_formula(formula, known=known, **options), code
