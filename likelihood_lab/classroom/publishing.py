"""`publish`: the repository that a class gets, holding all that it needs and no solutions."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from likelihood_lab.classroom import course
from likelihood_lab.classroom.editions import RECORD, Delivery, read_cells
from likelihood_lab.classroom.front_page import front_page
from likelihood_lab.classroom.leaks import refuse_solutions
from likelihood_lab.classroom.repository import check_destination, commit, git
from likelihood_lab.classroom.selection import find, lecture_number

PACKAGES = ("likelihood_lab", "likelihood_lab_server")
IGNORED = ".ipynb_checkpoints/\n.venv/\n__pycache__/\nlikelihood-course/\n"


def publish(
    folder: Path,
    notebooks: Sequence[str] = (),
    *,
    through: int | None = None,
    everything: bool = False,
    homework: Path | None = None,
    extras: Sequence[Path] = (),
) -> list[str]:
    """Release notebooks to the repository in `folder`, and list what has changed there.

    What is already out stays out and gets its corrections. A published notebook is never changed
    or removed, because git would merge that into a student's edits; see `editions`.
    """
    folder = folder.expanduser().resolve()
    check_destination(folder)
    delivery = Delivery.open(folder / "notebooks")
    settings = delivery.settings
    if notebooks or through is not None or everything or not delivery.editions:
        settings["everything"] = everything or (not notebooks and through is None)
    settings["own_homework"] = settings.get("own_homework", False) or homework is not None

    sources = _course_files(settings["own_homework"], homework)
    own = _extra_files(extras, taken=sources)
    chosen = {find(short, sources | own) for short in notebooks}
    chosen |= {course.FIRST_NOTEBOOK, *delivery.editions}
    if through is not None:
        chosen |= {name for name in sources if lecture_number(name) in range(through + 1)}
    released = (sources if settings["everything"] else _with_companions(chosen, sources)) | own
    for path in released.values():
        if path.suffix == ".ipynb":
            refuse_solutions(path)
    _refuse_edited(delivery)

    delivered = [
        delivery.deliver(name, path, replace_unedited=path.suffix != ".ipynb")
        for name, path in released.items()
    ]
    delivery.save()
    added = [file for file in delivered if file]
    files = [
        f"notebooks/{file}" for file in (RECORD, *(e.file for e in delivery.editions.values()))
    ]
    files += _write_software(folder, delivery)
    changed = commit(folder, files, "\n".join(["Update the course", "", *added]))
    return added if added or not changed else ["the package"]


def _course_files(own_homework: bool, homework: Path | None) -> dict[str, Path]:
    """The course's files. Once there is homework of one's own, the built-in set stays out."""
    files = course.files_in(course.NOTEBOOKS)
    if own_homework:
        files = {name: path for name, path in files.items() if not name.startswith("homework/")}
    if homework:
        copies = course.files_in(homework, "homework/")
        if not any(name.endswith(".ipynb") for name in copies):
            raise ValueError(f"{homework} holds no notebooks.")
        files |= copies
    return files


def _with_companions(chosen: set[str], sources: dict[str, Path]) -> dict[str, Path]:
    """The chosen files, and the data files and pictures that their cells mention."""
    text = "".join(
        "".join(cell["source"])
        for name, path in sources.items()
        if name in chosen and path.suffix == ".ipynb"
        for cell in read_cells(path)
    )
    return {
        name: path
        for name, path in sources.items()
        if name in chosen or (path.suffix != ".ipynb" and path.stem in text)
    }


def _extra_files(extras: Sequence[Path], taken: dict[str, Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for extra in extras:
        if not extra.exists():
            raise ValueError(f"{extra} does not exist.")
        found = {extra.name: extra} if extra.is_file() else course.files_in(extra)
        for name, path in found.items():
            if name in taken or name in files:
                raise ValueError(f"Two files would be published as {name}. Rename {path}.")
            files[name] = path
    return files


def _refuse_edited(delivery: Delivery) -> None:
    """A notebook that was run or solved in the published folder must not reach a commit."""
    if edited := delivery.edited():
        raise ValueError(
            f"Nothing was written: {delivery.folder / edited[0]} has changed since it was "
            "published. Make corrections in the original, and undo this change with `git restore`."
        )


def _write_software(folder: Path, delivery: Delivery) -> list[str]:
    """Write the package, its environment and the README; return every name added or removed."""
    sources = {name: course.ROOT / name for name in ("pyproject.toml", "environment.yml")}
    for package in PACKAGES:
        sources |= course.files_in(course.PACKAGE.parent / package, f"{package}/")
    contents = {
        name: path.read_bytes()
        for name, path in sources.items()
        if not name.startswith("likelihood_lab/course/")
    }
    contents["README.md"] = front_page(delivery.editions).encode()
    contents[".gitignore"] = IGNORED.encode()
    # Git must not change line endings, or a fresh clone would look edited.
    contents[".gitattributes"] = b"* -text\n"

    tracked = git(folder, "ls-files", *PACKAGES).splitlines() if (folder / ".git").exists() else []
    for name in set(tracked) - set(contents):
        (folder / name).unlink(missing_ok=True)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [*contents, *tracked]


def add_publish(parser: ArgumentParser) -> None:
    parser.epilog = (
        "With no notebooks named, a new repository gets the whole course, and one that is being "
        "released week by week gets only corrections."
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="release these, as in: 01 04 hw01"
    )
    parser.add_argument(
        "--through", type=int, metavar="N", help="release lectures and homework numbered up to N"
    )
    parser.add_argument("--all", action="store_true", help="release all that remains")
    parser.add_argument(
        "--homework",
        type=Path,
        metavar="FOLDER",
        help="take student copies from this folder, in place of the built-in homework",
    )
    parser.add_argument(
        "--extra",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="also release this notebook, data file or folder of your own (may be repeated)",
    )
    parser.set_defaults(run=_publish)


def _publish(args: Namespace) -> int:
    changes = publish(
        args.folder,
        args.notebooks,
        through=args.through,
        everything=args.all,
        homework=args.homework,
        extras=args.extra,
    )
    if not changes:
        print(f"{args.folder} is up to date.")
        return 0
    print(f"Committed to {args.folder}:", *changes, sep="\n  ")
    print(f"Students get it after: git -C {shlex.quote(str(args.folder))} push -u origin HEAD")
    return 0
