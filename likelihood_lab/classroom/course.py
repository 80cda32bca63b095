"""Where the course's files are, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
NOTEBOOKS = ROOT / "notebooks"
FIRST_NOTEBOOK = "00_start_here.ipynb"


def files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    """The files below a folder, by `prefix` and relative name, less hidden files and caches."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    files = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {
        prefix + name.as_posix(): path
        for name, path in files.items()
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }
