"""Read a user's own data file."""

from os import PathLike
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from likelihood_lab.datasets.cells import check_size, find_separator, text_rows, workbook_rows
from likelihood_lab.datasets.layout import find_table
from likelihood_lab.datasets.numbers import NUMBER, convert, find_decimal
from likelihood_lab.errors import DataError

MAX_BYTES = 25_000_000


def read_data(
    source: str | PathLike[str] | BinaryIO,
    *,
    name: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a CSV or TSV file, a file of one number a line, or an xlsx workbook.

    Semicolons, decimal commas, empty rows and a title above the heading are recognised. Where a
    file could be read in two ways, a `DataError` names the option that settles it. A column becomes
    numbers only if every filled cell is a number; missing values become NaN. Columns with no
    heading are called ``x``, or ``x1``, ``x2`` and so on.

    The limits are 25 MB (100 MB for an unpacked workbook), 1,000 columns and 5,000,000 cells.

    Args:
        source: A path, or a file opened in binary mode, such as ``io.BytesIO(uploaded)``.
        name: The file's name, when `source` has none. An ending of ``.xlsx`` marks a workbook.
        separator: The character between cells.
        decimal: The decimal mark, ``"."`` or ``","``.
        header: Whether the table's first row names the columns.
        skip: How many lines to pass over at the top.
        sheet: The name of a workbook's sheet. Needed only if several hold numbers.
        encoding: The encoding of a text file.

    >>> import io
    >>> read_data(io.BytesIO(b"mass;length\\n1,5;20\\n2,25;31"))["mass"].tolist()
    [1.5, 2.25]
    """
    if decimal is not None and decimal not in NUMBER:
        raise DataError(f'decimal must be "." or ",", not {decimal!r}.')
    if separator is not None and len(separator) != 1:
        raise DataError(f"separator must be one character, not {separator!r}.")
    if name is None:
        name = str(
            source if isinstance(source, str | PathLike) else getattr(source, "name", "the file")
        )
    try:
        content = _read_bytes(source)
        suffix = Path(name).suffix.lower()
        if suffix in {".xls", ".ods", ".numbers"}:
            raise DataError(f"{suffix} files are not supported. Save it as xlsx or CSV.")
        if suffix in {".xlsx", ".xlsm"}:
            rows = workbook_rows(content, sheet)
        else:
            text = _decode(content, encoding)
            check_size(rows=text.count("\n"), columns=1)
            separator = separator or find_separator(text, decimal)
            rows = text_rows(text, separator)
        table = find_table({line: row for line, row in rows.items() if line > skip}, header)
        decimal = decimal or find_decimal(table, separator)
    except DataError as error:
        raise DataError(f"Cannot read {name}: {error}") from None
    return pd.DataFrame({heading: convert(column, decimal) for heading, column in table.items()})


def _read_bytes(source: str | PathLike[str] | BinaryIO) -> bytes:
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser().absolute()
        try:
            with path.open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise DataError(f"{error.strerror} ({path}).") from None
    content = source.read(MAX_BYTES + 1)
    if not isinstance(content, bytes):
        raise DataError('it was opened as text. Give its path, or open it with mode "rb".')
    if len(content) > MAX_BYTES:
        raise DataError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB.")
    return content


def _decode(content: bytes, encoding: str) -> str:
    advice = 'Save it as "CSV UTF-8", or name its encoding, as in encoding="cp1252" or "utf-16".'
    try:
        text = content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise DataError(f"it is not text in the expected encoding ({error}). {advice}") from None
    if "\0" in text:
        raise DataError(f"it is not text in the expected encoding. {advice}")
    return text
