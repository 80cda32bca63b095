"""Where the workbench's data come from: a data set, an upload, or what was passed in."""

import io
from dataclasses import dataclass
from typing import Any

from likelihood_lab import datasets
from likelihood_lab.datasets import limits
from likelihood_lab.errors import DataError
from likelihood_lab.explore.controls import choice
from likelihood_lab.explore.workbench_app.boxes import NEW_ROW, read_settings, reveal, text_box
from likelihood_lab.explore.workbench_app.table import Table, is_frame
from likelihood_lab.explore.workbench_app.upload import Upload, keep_upload

GIVEN, UPLOADED = "The data passed in", "The uploaded file"
READING = {
    "separator": str,
    "decimal": str,
    "header": bool,
    "skip": int,
    "last_row": int,
    "sheet": str,
    "encoding": str,
}


@dataclass(frozen=True)
class Source:
    """A table knows its rows' numbers. `code` defines `table`, unless it was passed in."""

    table: Any
    title: str
    code: str | None


class SourceForm:
    def __init__(self, data: Any) -> None:
        self.given = data
        self._file: Any = None
        self._last_read: tuple[dict[str, Any], Source] | None = None
        self.controls = {
            "data": choice("data", ([] if data is None else [GIVEN]) + datasets.names()),
            "upload": Upload(),
            "reading": text_box("reading options", hint='like decimal=",", skip=2'),
        }
        self.controls["data"].layout.grid_area = NEW_ROW

    def arrange(self) -> None:
        """Turn to a new upload. Reading options that suited another file do not carry over."""
        source, upload = self.controls["data"], self.controls["upload"].value
        if upload and upload[0] is not self._file:
            self._file, self._last_read = upload[0], None
            others = [
                (name, name) for name in ([] if self.given is None else [GIVEN]) + datasets.names()
            ]
            source.options = [(self._file["name"], UPLOADED), *others]
            source.value, self.controls["reading"].value = UPLOADED, ""
        reveal(self.controls["reading"], source.value == UPLOADED)

    def read(self) -> Source:
        name = self.controls["data"].value
        if name == UPLOADED:
            options = read_settings(self.controls["reading"])
            if self._last_read is None or self._last_read[0] != options:
                self._last_read = options, _read_upload(self._file, options)
            return self._last_read[1]
        if name == GIVEN:
            return Source(_numbered(self.given), "the data passed in", None)
        return Source(Table.built_in(name), name, f"table = ll.datasets.load({name!r})")


def _numbered(data: Any) -> Any:
    if is_frame(data):
        return data.set_axis(range(1, len(data) + 1))
    return data


def _read_upload(file: Any, options: dict[str, Any]) -> Source:
    from likelihood_lab.datasets.reading import Options, read_numbered  # This imports pandas.

    name = file["name"]
    if file["size"] > limits.MAX_BYTES:
        raise DataError(
            f"{name} is too large: it has {file['size']:,} bytes, and the limit is "
            f"{limits.MAX_BYTES // 10**6} MB. Save only the columns that you need."
        )
    if file["content"] is None:
        raise DataError(f"{name} is on its way. If this message stays, upload it again.")
    for option, value in options.items():
        if type(value) is not READING.get(option):
            raise DataError(
                f'{option}={value!r} is not a reading option. They are like separator=";", '
                'decimal=",", header=True, skip=2, last_row=40, sheet="Data" and encoding="cp1252".'
            )
    content = bytes(file["content"])
    try:
        table, rows = read_numbered(io.BytesIO(content), name, Options(**options))
    except DataError as error:
        where = ' Such options go in the box "reading options".' if "=" in str(error) else ""
        raise DataError(f"{error}{where}") from None
    try:
        path, note = keep_upload(name, content).as_posix(), "a copy of your upload"
    except OSError:
        path, note = name, "no copy could be saved here: give the file's path"
    listed = "".join(f", {option}={value!r}" for option, value in options.items())
    return Source(table.set_axis(rows), name, f"table = ll.read_data({path!r}{listed})  # {note}")
