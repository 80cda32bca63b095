"""Regression: a model whose parameters depend on each row's covariates."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from .. import symbolic
from ..errors import DataError, ModelError
from ..numerics.arrays import Array, quietly
from ..symbolic.names import NAME
from .data import as_column, check_values, common_labels, row_labels
from .design import Design, columns_of, expanded, levels_of
from .maps import EXPOSURE, ParameterMap
from .model import Mapped, Model
from .parameters import Values
from .ranges import POSITIVE, REAL, RangeLike

LINKS = {
    "identity": "{}",
    "log": "exp({})",
    "logit": "expit({})",
    "probit": "normal_cdf({})",
    "cloglog": "1 - exp(-exp({}))",
}


@cache
def _linked(formula: str, names: tuple[str, ...]) -> symbolic.Expr:
    """There are only a few links, and reading one takes longer than a small fit."""
    return symbolic.parse(formula, names)


class Regression(Mapped):
    """Any model, with parameters that depend on the columns of the table `covariates`.

    With no `formulas`, η = intercept + Σ coefficient × column sets the logit of p; the normal's
    mean or the Cauchy's location; the log of the mean of a Poisson, negative binomial, exponential
    or gamma; or the log of the Weibull's scale. `link` may instead be "probit" or "cloglog" for p.
    `exposure` multiplies what a log link sets. A text column becomes an indicator of each level
    after the first, and the columns of an array are called x1, x2, ...

    `formulas` gives any of the model's parameters in terms of columns and of the new `parameters`,
    as in `{"mean": "top*dose/(K + dose)"}`. The new parameters come first, then the model's others.
    """

    def __init__(
        self,
        family: Model,
        covariates: Any,
        formulas: Mapping[str, str] | None = None,
        parameters: Mapping[str, RangeLike] | None = None,
        *,
        link: str | None = None,
        exposure: Any = None,
    ) -> None:
        require_model(family)
        if family.map.design is not None:
            raise ModelError("This is a regression already. Put all the covariates in one table.")
        if formulas is None:
            if parameters is not None:
                raise ModelError(
                    'Give the formulas that use these parameters, as in {"mean": "a + b*dose"}.'
                )
            mapping = _linear(family, covariates, link, exposure)
            assert mapping.design is not None
            parts = [*mapping.design.levels, *([f"link={link}"] if link else [])]
        else:
            if link is not None or exposure is not None:
                raise ModelError("With formulas, write the link or the exposure into the formula.")
            mapping = _by_formulas(family, covariates, formulas, parameters)
            parts = [f"{name} = {formula}" for name, formula in formulas.items()]
        labels = common_labels(
            {"the model's own columns": mapping.labels, "the covariates": row_labels(covariates)}
        )
        if len({len(column) for column in mapping.covariates.values()}) > 1:
            raise DataError(
                "The covariates, and the other columns that were given, have different lengths."
            )
        if formulas and not any(f.has(symbolic.where) for f in mapping.formulas.values()):
            _require_values(mapping, formulas)
        super().__init__(
            family, replace(mapping, labels=labels), f"Regression({family!r}, {', '.join(parts)})"
        )
        self.symbols |= {name: self.symbol(heading) for name, heading in mapping.headings.items()}
        if mapping.design is not None:
            self.symbols |= {name: rf"\beta_{{{j}}}" for j, name in enumerate(mapping.design.names)}

    @quietly()
    def mean(self, values: Values, covariates: Any = None) -> Array:
        """The expected response at these parameters, for new covariates or the model's own."""
        rows = self.map.covariates if covariates is None else self.map.read_rows(covariates)
        theta = [np.asarray(values[name], dtype=float) for name in self.parameters]
        return np.array(self.composition.at(theta, rows).mean())


def require_model(model: Any) -> None:
    """Refuse what is not a model, and say what to write in its place."""
    if isinstance(model, Model):
        return
    owner = model if isinstance(model, type) else type(model)
    if any(base.__module__.startswith("scipy.stats") for base in owner.__mro__):
        name = getattr(getattr(model, "dist", model), "name", "gamma")
        hint = f"for SciPy's distribution, write ll.Model.from_scipy(stats.{name})"
    elif isinstance(model, type):
        hint = f"write {model.__name__}() with brackets"
    elif callable(model):
        hint = (
            "make one with ll.Model.from_function, or a likelihood with ll.Likelihood.from_function"
        )
    else:
        hint = "such as ll.Gamma()"
    raise ModelError(f"The first argument must be a model: {hint}.")


def _linear(model: Model, table: Any, link: str | None, exposure: Any) -> ParameterMap:
    family, mapping = model.family, model.map
    if (
        not family.regressed
        or not family.regressed.keys() <= mapping.variables.keys()
        or mapping.formulas
    ):
        name = model.parameters[0] if model.parameters else "mean"
        raise ModelError(
            f"Say which unknown parameter of {model!r} depends on the covariates, and how, as in "
            f'Regression(model, table, {{"{name}": "a + b*age"}}, '
            f'parameters={{"a": ..., "b": ...}}).'
        )
    link = family.links[0] if link is None else link
    if link not in family.links:
        raise ModelError(
            f"The link for {model.name} is {' or '.join(map(repr, family.links))}, not {link!r}."
        )
    design, predictor = Design(table, link), LINKS[link].format("eta")
    others = {
        name: allowed for name, allowed in mapping.variables.items() if name not in family.regressed
    }
    if clash := {*design.names} & {*others, *mapping.known}:
        raise DataError(
            f"The covariate {min(clash)} has the name of a parameter of {model!r}. Rename it."
        )
    if exposure is not None:
        if link != "log":
            raise ModelError(
                f'An exposure multiplies a mean, so it needs the "log" link, not {link!r}.'
            )
        if isinstance(exposure, str):
            raise DataError(f"Give the column itself, as in exposure=table[{exposure!r}].")
        amounts = as_column(exposure, "exposure")
        check_values(amounts, POSITIVE, False, "exposure")
        heading = {EXPOSURE: str(getattr(exposure, "name", None) or EXPOSURE)}
        column = amounts if np.ndim(exposure) else np.full(len(design.matrix), amounts[0])
        mapping = mapping.knowing({EXPOSURE: column}, row_labels(exposure), heading)
        predictor += f" * {EXPOSURE}"
    names = ("eta", EXPOSURE, *family.ranges)
    formulas = {n: _linked(f.format(f"({predictor})"), names) for n, f in family.regressed.items()}
    return replace(mapping.then(formulas, {"eta": REAL} | others), design=design)


def _by_formulas(
    model: Model,
    table: Any,
    formulas: Mapping[str, str],
    parameters: Mapping[str, RangeLike] | None,
) -> ParameterMap:
    if not isinstance(formulas, Mapping) or not formulas:
        raise ModelError(
            'Give a formula for each parameter that varies, as in {"mean": "a + b*dose"}.'
        )
    model.check_names(formulas, model.parameters)
    variables = model.read_new(parameters or {})
    variables |= {
        n: r for n, r in model.map.variables.items() if n not in formulas and n not in variables
    }
    words = set(re.findall(NAME, " ".join(map(str, formulas.values()))))
    if clash := words & {*parameters} & columns_of(table).keys():  # type: ignore[misc]
        raise ModelError(f"{min(clash)} is both a parameter and a column. Rename one of them.")
    numbers, headings, texts = {}, {}, {}
    for name, column in columns_of(table).items():
        if name in variables or not any(
            word == name or word.startswith(f"{name}_") for word in words
        ):
            continue
        levels = levels_of(name, column)
        if levels is None and name not in words:
            continue
        for word, values in expanded(name, column, levels, every=True).items():
            numbers[word], headings[word] = values, name
        if levels is not None:
            texts[name] = levels
            if name in words:
                raise ModelError(
                    f"The column {name} is text. Use an indicator of one of its levels, such as "
                    f"{name}_{levels[-1]}, which is 1 in those rows and 0 in the others."
                )
    scope = [
        *variables,
        *model.known,
        *dict.fromkeys([*numbers, *(n for n in columns_of(table) if n not in variables)]),
    ]
    parsed = {name: symbolic.parse(str(formula), scope) for name, formula in formulas.items()}
    used = frozenset().union(*map(symbolic.names_in, parsed.values()))
    if unused := [
        name for name in parameters or () if name not in used and name not in model.parameters
    ]:
        raise ModelError(f"No formula uses the parameter {', '.join(unused)}.")
    private = {
        word: f"column {word}" for word in numbers if word in used
    }  # A column may be called x.
    if not private:
        raise ModelError("No formula uses a column. For new parameters alone, use reparametrize.")
    swap = {symbolic.Symbol(word): symbolic.Symbol(name) for word, name in private.items()}
    mapping = model.map.then(
        {name: formula.xreplace(swap) for name, formula in parsed.items()}, variables
    )
    columns = {name: numbers[word] for word, name in private.items()}
    mapping = mapping.knowing(
        columns, None, {name: headings[word] for word, name in private.items()}
    )
    return replace(mapping, levels=mapping.levels | texts)


@quietly()
def _require_values(mapping: ParameterMap, formulas: Mapping[str, str]) -> None:
    """Refuse a row in which a formula has no value, whatever the parameters: log(dose) below 0."""
    for name in formulas.keys() & mapping.formulas.keys():
        for part in symbolic.parts_of(mapping[name]):
            if not (
                part.args
                and symbolic.names_in(part)
                and symbolic.names_in(part) <= mapping.columns.keys()
            ):
                continue
            if (missing := np.isnan(symbolic.evaluate(part, mapping.columns))).any():
                raise DataError(
                    f"The formula {formulas[name]} has no value in the row at position "
                    f"{missing.argmax()} (counting from 0), whatever the parameters."
                )
