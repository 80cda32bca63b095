"""Deliver course files to a folder without ever writing over a student's work.

A corrected file arrives beside the old one as a new edition, such as ``01_likelihood_v2.ipynb``.
A hidden record in the folder says which edition of each file is the latest.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

RECORD = ".likelihood-lab.json"
FORMAT = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint(source: Path) -> str:
    """A digest that changes with a notebook's cells, but not with their outputs."""
    content = source.read_bytes()
    if source.suffix == ".ipynb":
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in read_cells(source)]
        content = json.dumps(cells).encode()
    return digest(content)


def read_cells(notebook: Path) -> list[dict]:
    try:
        return json.loads(notebook.read_bytes())["cells"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{notebook} is not a readable notebook ({error}).") from None


@dataclass
class Edition:
    """The latest edition of one course file."""

    file: str
    fingerprint: str  # of the source that it came from
    written: str  # a digest of the bytes as delivered, to tell whether they have been edited


@dataclass
class Delivery:
    """A folder of course files, with the record of what has been delivered to it."""

    folder: Path
    editions: dict[str, Edition] = field(default_factory=dict)
    settings: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path) -> "Delivery":
        path = folder / RECORD
        if not path.exists():
            return cls(folder)
        try:
            record = json.loads(path.read_bytes())
            if record["format"] <= FORMAT:
                editions = {name: Edition(**entry) for name, entry in record["editions"].items()}
                return cls(folder, editions, record["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is damaged ({error}). Restore it or delete it.") from None
        raise ValueError(f"{path} was written by a later likelihood_lab. Upgrade this one.")

    def save(self) -> None:
        editions = {name: asdict(edition) for name, edition in sorted(self.editions.items())}
        record = {"format": FORMAT, "settings": self.settings, "editions": editions}
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")

    def deliver(self, name: str, source: Path, *, replace_unedited: bool) -> str | None:
        """Bring one file up to date, and return the name written to, if any.

        With `replace_unedited`, a correction replaces an edition that nobody has touched.
        """
        latest, current = self.editions.get(name), fingerprint(source)
        content = source.read_bytes()
        target = self.folder / (latest.file if latest else name)
        if target.exists():
            found = digest(target.read_bytes())
            if latest and latest.fingerprint == current:
                return None
            if not latest and found == digest(content):
                self.editions[name] = Edition(name, current, found)
                return None
            if not (latest and replace_unedited and found == latest.written):
                target = self._free_name(name)
        if target.name != PurePosixPath(name).name and source.suffix == ".ipynb":
            content = _with_notice(content, PurePosixPath(name).name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        file = target.relative_to(self.folder).as_posix()
        self.editions[name] = Edition(file, current, digest(content))
        return file

    def edited(self) -> list[str]:
        """The latest editions that have been changed or deleted since they were delivered."""
        return [
            edition.file
            for edition in self.editions.values()
            if not (path := self.folder / edition.file).exists()
            or digest(path.read_bytes()) != edition.written
        ]

    def _free_name(self, name: str) -> Path:
        first = self.folder / name
        names = (first.with_stem(f"{first.stem}_v{number}") for number in count(2))
        return next(path for path in names if not path.exists())


def _with_notice(content: bytes, original: str) -> bytes:
    notebook = json.loads(content)
    text = f"*This is a corrected edition of `{original}`. Your work in earlier ones is untouched.*"
    notice = {"cell_type": "markdown", "metadata": {}, "source": [text]}
    if notebook["nbformat_minor"] >= 5:
        notice["id"] = "edition-notice"
    notebook["cells"] = [notice, *(cell for cell in notebook["cells"] if cell != notice)]
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
