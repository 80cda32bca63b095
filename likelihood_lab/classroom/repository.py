"""The git repository that a class gets."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from likelihood_lab.classroom import course
from likelihood_lab.classroom.editions import RECORD

# What a hosting service may put in a new repository.
STARTER_FILES = {"README.md", "LICENSE", ".gitignore"}


def git(folder: Path, *arguments: str, feed: str | None = None) -> str:
    """Run git in the folder and return what it prints."""
    if not shutil.which("git"):
        raise ValueError("This command needs git. Install it and try again.")
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    result = subprocess.run(command, input=feed, capture_output=True, encoding="utf-8")
    if result.returncode:
        raise ValueError(f"git failed in {folder}: {result.stderr.strip()}")
    return result.stdout.strip()


def check_destination(folder: Path) -> None:
    """Refuse a folder whose files or history might hold something not meant for students."""
    if folder.is_relative_to(course.NOTEBOOKS) or folder.is_relative_to(course.PACKAGE):
        raise ValueError(f"{folder} holds the course's originals. Choose another folder.")
    history: set[str] = set()
    if (folder / ".git").exists():
        history = set(git(folder, "log", "--all", "--format=", "--name-only").splitlines()) - {""}
    if private := sorted(name for name in history if name.startswith("instructor/")):
        raise ValueError(
            f"The history of {folder} holds {private[0]}, which students could read. "
            "Publish to a new folder."
        )
    if not (folder / "notebooks" / RECORD).exists():
        present = {path.name for path in folder.iterdir()} if folder.exists() else set()
        if others := sorted((history | present) - STARTER_FILES - {".git"}):
            raise ValueError(
                f"{folder} already holds {others[0]}, in its files or its history. "
                "Publish to a new folder, or to a clone of an empty repository."
            )


def commit(folder: Path, files: Iterable[str], message: str) -> bool:
    """Commit these files and no others. Return whether any had changed."""
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "reset", "--quiet")
    git(folder, "update-index", "--add", "--remove", "-z", "--stdin", feed="\0".join(files))
    if not git(folder, "diff", "--cached", "--name-only"):
        return False
    identity = []
    for key, default in {"user.name": "likelihood-lab", "user.email": "none@invalid"}.items():
        identity += ["-c", f"{key}={git(folder, 'config', '--default', default, key)}"]
    git(folder, *identity, "commit", "--quiet", "--message", message)
    return True
