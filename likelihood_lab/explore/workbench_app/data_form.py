"""The workbench's questions about a table's columns, and the Python that gives the same answers."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from likelihood_lab.errors import DataError
from likelihood_lab.explore.controls import switch
from likelihood_lab.explore.workbench_app.boxes import Offers, labelled, reveal
from likelihood_lab.explore.workbench_app.censoring_form import CensoringForm
from likelihood_lab.explore.workbench_app.covariate_form import CovariateForm
from likelihood_lab.explore.workbench_app.model_form import ModelForm
from likelihood_lab.explore.workbench_app.source_form import Source
from likelihood_lab.explore.workbench_app.table import (
    Table,
    filled_cells,
    has_numbers,
    is_empty,
    is_frame,
)
from likelihood_lab.explore.workbench_app.wording import in_form_terms

MAX_LISTED = 2000  # Data that were passed in are written out in the Python, up to this many.
LINE = 90  # characters
ROW_LABEL = re.compile(r"(.*[ _])?id|index|row(s|names)?|obs|no\.?|x1|unnamed: 0|#", re.I)
COMPLETE = "leave out rows with an empty cell"


@dataclass(frozen=True)
class Selection:
    """The `arguments` of `fit`, the rows of the `table` that they come from, and their Python."""

    arguments: dict[str, Any]
    table: Table | None
    label: str
    description: str
    code: list[str]


class DataForm:
    def __init__(self) -> None:
        self.censoring, self.covariates = CensoringForm(), CovariateForm()
        self.controls = {"column": Offers("column"), "counts": Offers("frequencies")}
        self.controls |= self.censoring.controls | self.covariates.controls
        self.controls["complete"] = switch(COMPLETE)

    def arrange(self) -> None:
        """Hide the questions that only some data raise."""
        for control in self.controls.values():
            reveal(control, False)

    def read(self, source: Source, model: ModelForm) -> Selection:
        """A model whose observations are rows takes the whole table."""
        table = source.table
        if model.in_rows and isinstance(table, Table):
            table = table.frame()
        elif is_frame(table) and not model.in_rows:
            table = Table.of_frame(table)
        if not isinstance(table, Table):
            code = [source.code, "data = table"] if source.code else _written_out(table)
            name = getattr(table, "name", None)
            label = name if isinstance(name, str) else "x"
            return Selection({"data": table}, None, label, f"Using {source.title}.", code)
        controls, numeric = self.controls, [name for name in table if has_numbers(table[name])]
        likely = _likely_column(table, numeric, controls["column"].value)
        column = controls["column"].offer(labelled(table), likely)
        others = [name for name in numeric if name != column]
        counts = controls["counts"].offer_optional(labelled(others))
        censoring = self.censoring.read(table, column, others)
        roles = [*censoring.filled, *([] if counts is None else [counts])]
        spare = [name for name in table if name not in (*roles, *censoring.open_ended)]
        covariates = self.covariates.columns(table, spare, model.links)
        roles += model.known_columns(table)

        filled = list(dict.fromkeys([*roles, *covariates]))
        used = list(dict.fromkeys([*censoring.open_ended, *filled]))
        for name in used:
            if name in numeric or name == column or (name in roles and name != censoring.flag):
                _refuse_text(table, name, source.title)
        code = [source.code] if source.code else _table_written_out(table.only(used))
        kept = self._complete_rows(table, filled, source.title)
        if kept is not table:
            code.append(f"table = table.dropna(subset={filled!r})")
        description = f"Using the column {column} of {source.title}: {_rows(table, kept)}."
        code += censoring.code
        try:
            arguments = censoring.arguments(kept)
        except DataError as error:
            raise DataError(in_form_terms(str(error), kept.rows)) from None
        if counts is not None:
            arguments["counts"] = kept[counts]
            code.append(f"counts = table[{counts!r}]")
        return Selection(arguments, kept, str(column), f"{description} {censoring.words}", code)

    def _complete_rows(self, table: Table, used: list[Any], title: str) -> Table:
        empty = {name: is_empty(table[name]) for name in used}
        incomplete = np.any([*empty.values()], axis=0)
        if not incomplete.any():
            return table
        reveal(self.controls["complete"], True)
        if not self.controls["complete"].value:
            first = incomplete.argmax()
            name = next(name for name in used if empty[name][first])
            raise DataError(
                f"Row {table.rows[first]} of {title} is missing its {name}. Fill it in, or "
                f'tick "{COMPLETE}".'
            )
        if incomplete.all():
            raise DataError(f"Every row of {title} has an empty cell in the columns chosen.")
        return table.where(~incomplete)


def _likely_column(table: Table, numeric: list[Any], present: Any) -> Any:
    """A column of numbers that does not just count the rows, as ids and years do."""

    def counts_rows(name: Any) -> bool:
        if table[name].dtype.kind not in "iuf":
            return False
        cells = filled_cells(table[name])
        if len(cells) < len(table.rows) or (cells[1:] <= cells[:-1]).any():
            return False
        # A table of frequencies counts up from 0 too, so there the name has to say it.
        in_turn = len(cells) > 1 and cells[0] > 0 and (np.diff(cells) == 1).all()
        return bool(in_turn or ROW_LABEL.fullmatch(str(name)))

    measured = [name for name in numeric if not (is_empty(table[name]).all() or counts_rows(name))]
    return present if present in measured else [*measured, [*table][-1]][0]


def _refuse_text(table: Table, name: Any, title: str) -> None:
    if table[name].dtype.kind in "biuf":
        return
    for row, cell in zip(table.rows, table[name], strict=True):
        if isinstance(cell, str):
            raise DataError(
                f"Row {row} of {title} has {str(cell)!r} in the column {name}, which is not "
                "a number. Correct it, or choose another column."
            )


def _rows(table: Table, kept: Table) -> str:
    """Which rows are in use, numbered as in the file."""
    span = f"{len(kept.rows):,} rows, from row {kept.rows[0]} to row {kept.rows[-1]}"
    if len(table.rows) == 1:
        return f"row {kept.rows[0]}"
    if kept is table:
        return span
    lost = np.setdiff1d(table.rows, kept.rows)
    listed = ", ".join(map(str, lost[:5])) + (
        f" and {len(lost) - 5:,} more" if lost[5:].size else ""
    )
    return f"{span}. Left out for an empty cell: row {listed}"


def _listing(name: str, values: list[Any]) -> list[str]:
    """Python that assigns a list. A line is broken only between items, which may hold spaces."""
    lines = [""]
    for item in map(repr, values):
        if len(lines[-1]) + len(item) > LINE:
            lines.append("")
        lines[-1] += f"{item}, "
    return [f"{name} = [", *(f"    {line.rstrip()}" for line in lines if line), "]"]


def _written_out(data: Any) -> list[str]:
    try:
        numbers = np.atleast_1d(np.asarray(data, float))
    except (TypeError, ValueError):
        numbers = None
    if numbers is None or numbers.size > MAX_LISTED:
        return ["data = ...  # as passed to the workbench"]
    return _listing("data", numbers.tolist())


def _table_written_out(table: Table) -> list[str]:
    if len(table) * len(table.rows) > MAX_LISTED:
        return ["table = ...  # as passed to the workbench"]
    lines = ["table = pd.DataFrame()"]
    for name, column in table.items():
        target, plain = f"table[{name!r}]", column.astype(float if has_numbers(column) else object)
        lines += _listing(target, plain.where(column.notna(), np.nan).tolist())
        if column.dtype == "category":  # Its first level is the baseline.
            lines.append(f"{target} = pd.Categorical({target}, {column.cat.categories.tolist()!r})")
    return lines
