"""Split a file into rows of text cells, each row under its line number."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from likelihood_lab.datasets.numbers import is_number
from likelihood_lab.errors import DataError

MAX_CELLS = 5_000_000
MAX_COLUMNS = 1_000
MAX_UNPACKED_BYTES = 100_000_000

Rows = dict[int, tuple[str, ...]]


def find_separator(text: str, decimal: str | None) -> str:
    """The character that splits most of the opening lines; a comma for a single column."""
    if declared := re.match(r"sep=(.)\s", text):  # Excel's convention
        return declared[1]
    lines = list(islice((line for line in io.StringIO(text, newline=None) if line.strip()), 200))
    unquoted = [re.sub(r'"[^"]*"', "q", line).strip(" \n") for line in lines]
    with_comma = [line for line in unquoted if "," in line]
    for separator in "\t;|":
        count = sum(separator in line for line in unquoted)
        if 2 * count > len(lines) or count >= max(2, len(with_comma)):
            return separator
    numbers_apart = re.compile(r"(^| )[-+]?[\d.]+ +[-+]?[\d.]+( |$)")
    if 2 * sum(bool(numbers_apart.search(line)) for line in unquoted) > len(lines):
        raise DataError(
            "the numbers on a line have spaces between them. If they are separate columns, pass "
            'separator=" "; if the spaces mark thousands, pass separator=";".'
        )
    # Lines such as 3,14 are two columns only if a heading above them names two columns.
    one_number = re.compile(r"[-+−]?\d+(\.\d{3})*,\d+([eE][-+]?\d+)?")
    if not with_comma or not all(map(one_number.fullmatch, with_comma)):
        return ","
    if decimal == ",":
        return ";"
    raise DataError(
        f'{with_comma[0]!r} could be one number or two. Pass decimal="," for a decimal comma, '
        'separator="," for two columns, or separator=";" and decimal="." for thousands.'
    )


def text_rows(text: str, separator: str) -> Rows:
    """The rows of a delimited text."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(
        (line.strip(" \n") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    try:
        return _filled((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise DataError(
            f"line {reader.line_num} cannot be split into cells ({error}). "
            "Look for a stray quotation mark on or above it."
        ) from None


def workbook_rows(content: bytes, sheet: str | None) -> Rows:
    """The rows of the named sheet, or of the one visible sheet that holds numbers."""
    try:
        sheets = {
            title: rows
            for title, rows in _sheets(content, sheet)
            if any(is_number(cell) for row in rows.values() for cell in row)
        }
    except DataError:
        raise
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise DataError(f"it is not a readable xlsx workbook ({error}).") from None
    if len(sheets) > 1:
        raise DataError(
            f"several sheets hold numbers ({', '.join(sheets)}). Choose one with sheet=, "
            "or save it as a file of its own."
        )
    if not sheets:
        raise DataError("it holds no numbers.")
    return sheets.popitem()[1]


def _sheets(content: bytes, name: str | None) -> Iterator[tuple[str, Rows]]:
    import openpyxl  # slow to import, and seldom needed

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    if name is not None and name not in book.sheetnames:
        raise DataError(f"it has no sheet {name!r}, only {', '.join(book.sheetnames)}.")
    for sheet in book.worksheets:
        if sheet.title == name or (name is None and sheet.sheet_state == "visible"):
            sheet.reset_dimensions()
            yield (
                sheet.title,
                _filled(
                    (line, ["" if cell is None else str(cell) for cell in row])
                    for line, row in enumerate(sheet.values, start=1)
                ),
            )


def _filled(rows: Iterable[tuple[int, Sequence[str]]]) -> Rows:
    """Trim the cells and drop empty rows, stopping as soon as the table is past a limit."""
    kept: Rows = {}
    width = 1
    for count, (line, row) in enumerate(rows, start=1):
        width = max(width, len(row))
        check_size(count, width)
        cells = tuple(map(str.strip, row))
        if any(cells):
            kept[line] = cells
    return kept


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(f"it is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells.")


def usual_width(rows: Rows) -> int:
    """The commonest number of cells in a row; the larger in a tie."""
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (counts[width], width))
