from urllib.parse import parse_qs, urlsplit

import pytest

from likelihood_lab.classroom.repository import git

HUB = "https://hub.example.org"


@pytest.mark.parametrize(
    "repository",
    [
        "https://github.com/OWNER/NAME.git",
        "git@github.com:OWNER/NAME.git",
        "ssh://git@github.com/OWNER/NAME.git",
    ],
)
@pytest.mark.parametrize("hub", [HUB, HUB + "/", HUB + "/hub/home", HUB + "/user/someone/lab"])
def test_both_links(command, repository, hub):
    _, pull, _, binder = command("link", repository, "01_one.ipynb", "--hub", hub).split()
    assert pull.startswith(HUB + "/hub/user-redirect/git-pull?")
    assert parse_qs(urlsplit(pull).query) == {
        "repo": ["https://github.com/OWNER/NAME.git"],
        "branch": ["main"],
        "targetPath": ["NAME"],
        "urlpath": ["lab/tree/NAME/notebooks/01_one.ipynb"],
    }
    assert binder == (
        "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab%2Ftree%2Fnotebooks%2F01_one.ipynb"
    )


def test_other_hosts_branches_and_names(command):
    output = command("link", "https://git.example.org/a/b/", "a&b #1.ipynb", "--branch", "fall/a")
    assert "/v2/git/https%3A%2F%2Fgit.example.org%2Fa%2Fb/fall%2Fa?" in output
    query = parse_qs(urlsplit(output.split()[-1]).query)
    assert query == {"urlpath": ["lab/tree/notebooks/a%26b%20%231.ipynb"]}


def test_a_folder_gives_its_address_and_latest_edition(originals, tmp_path, command, write):
    out = tmp_path / "class"
    command("publish", out, "1")
    assert "git remote add" in command("link", out, status=1)
    git(out, "remote", "add", "origin", "git@github.com:OWNER/NAME.git")
    write(originals / "01_one.ipynb", "corrected")
    command("publish", out)
    assert "01_one_v2.ipynb" in command("link", out, "1")
    assert "No notebook matches" in command("link", out, "2", status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["https://me:placeholder@github.com/a/b"], "token"),
        (["a/b"], "https://"),
        (["https://github.com/a/b/tree/main"], "repository itself"),
        (["https://github.com/a/b", "01"], "whole name"),
        (["https://github.com/a/b", "--hub", "hub.example.org"], "https://"),
    ],
)
def test_bad_input(command, arguments, cause):
    output = command("link", *arguments, status=1)
    assert cause in output
    assert "placeholder" not in output
