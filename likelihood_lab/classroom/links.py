"""`link`: addresses that take a student straight to a published notebook."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from likelihood_lab.classroom.course import FIRST_NOTEBOOK
from likelihood_lab.classroom.editions import Delivery
from likelihood_lab.classroom.repository import git
from likelihood_lab.classroom.selection import find


def public_address(repository: str) -> str:
    """The address from which a student can clone, given the one that the instructor pushes to."""
    repository = re.sub(
        r"^(?:ssh://git@([^/:]+)(?::\d+)?/|git@([^/:]+):)", r"https://\1\2/", repository.strip()
    )
    parts = urlsplit(repository)
    if "@" in parts.netloc:
        raise ValueError(
            "The repository's address holds a user name or token, which every student would see. "
            "Give the address without it."
        )
    if not (parts.scheme == "file" or parts.scheme in ("https", "http") and parts.netloc):
        raise ValueError(
            f"{repository!r} is neither a published folder nor an address beginning with https://."
        )
    if parts.netloc == "github.com" and parts.path.strip("/").count("/") != 1:
        raise ValueError("Give the repository itself: https://github.com/OWNER/NAME.")
    return repository.rstrip("/")


def hub_link(hub: str, repository: str, branch: str, notebook: str) -> str:
    """An nbgitpuller link, which clones or updates the repository and opens the notebook."""
    parts = urlsplit(hub)
    if parts.scheme not in ("https", "http") or not parts.netloc:
        raise ValueError(f"The hub's address must begin with https://, unlike {hub!r}.")
    prefix = re.sub(r"/(hub|user)(/.*)?$", "", parts.path.rstrip("/"))
    folder = repository.rpartition("/")[2].removesuffix(".git")
    query = {
        "repo": repository,
        "branch": branch,
        "targetPath": folder,
        "urlpath": quote(f"lab/tree/{folder}/notebooks/{notebook}"),
    }
    return f"{parts.scheme}://{parts.netloc}{prefix}/hub/user-redirect/git-pull?{urlencode(query)}"


def binder_link(repository: str, branch: str, notebook: str) -> str:
    """A link that runs the notebook on mybinder.org, which needs a public repository."""
    parts = urlsplit(repository)
    if parts.netloc == "github.com":
        source = "gh" + parts.path.removesuffix(".git")
    else:
        source = "git/" + quote(repository, safe="")
    query = urlencode({"urlpath": quote(f"lab/tree/notebooks/{notebook}")})
    return f"https://mybinder.org/v2/{source}/{quote(branch, safe='')}?{query}"


def add_link(parser: ArgumentParser) -> None:
    parser.add_argument(
        "repository",
        help="the folder that publish wrote (the link then opens the latest edition), "
        "or the repository's address",
    )
    parser.add_argument(
        "notebook",
        nargs="?",
        default=FIRST_NOTEBOOK,
        help="a file in the repository's notebooks/; with a folder, 04 or hw04 is enough",
    )
    parser.add_argument("--hub", metavar="URL", help="the address of your JupyterHub")
    parser.add_argument("--branch", help="default: the folder's branch, or main")
    parser.set_defaults(run=_link)


def _link(args: Namespace) -> int:
    folder, notebook = Path(args.repository), args.notebook.removeprefix("notebooks/")
    if folder.is_dir():
        editions = Delivery.open(folder / "notebooks").editions
        if not editions:
            raise ValueError(f"Nothing has been published to {folder}.")
        if "origin" not in git(folder, "remote").split():
            raise ValueError(f"{folder} has no address yet. There, run: git remote add origin URL")
        repository = public_address(git(folder, "remote", "get-url", "origin"))
        branch = args.branch or git(folder, "branch", "--show-current")
        latest = {edition.file for edition in editions.values()}
        if notebook not in latest:
            notebook = editions[find(notebook, editions)].file
    else:
        repository, branch = public_address(args.repository), args.branch or "main"
        if not notebook.endswith(".ipynb"):
            raise ValueError(
                "With an address, give the notebook's whole name, such as 01_likelihood.ipynb."
            )
    hub = hub_link(args.hub, repository, branch, notebook) if args.hub else "add --hub URL for this"
    print(f"JupyterHub: {hub}")
    if not repository.startswith("file:"):
        print(f"Binder:     {binder_link(repository, branch, notebook)}")
    return 0
