import json

import nbformat
import pytest


@pytest.fixture
def mine(originals, tmp_path, command):
    command("copy", tmp_path / "my course")
    return tmp_path / "my course"


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.ipynb")}


def test_copies_all_but_checkpoints(originals, mine):
    assert contents(mine) == {k: v for k, v in contents(originals).items() if k[0] != "."}


def test_edits_stay_and_deleted_files_return(mine, command):
    (mine / "01_one.ipynb").write_text("my work, not even JSON")
    before = contents(mine)
    (mine / "02_two.ipynb").unlink()
    command("copy", mine)
    assert contents(mine) == before


def test_a_correction_replaces_only_what_is_unedited(originals, mine, command, write):
    work = write(mine / "01_one.ipynb", "my work").read_bytes()
    other = write(mine / "01_one_v2.ipynb", "my own second try").read_bytes()
    write(originals / "01_one.ipynb", "corrected")
    write(originals / "02_two.ipynb", "corrected")
    assert "01_one_v3.ipynb" in command("copy", mine)

    after = contents(mine)
    assert (after["01_one.ipynb"], after["01_one_v2.ipynb"]) == (work, other)
    assert after["02_two.ipynb"] == contents(originals)["02_two.ipynb"]
    corrected = nbformat.read(mine / "01_one_v3.ipynb", 4)
    nbformat.validate(corrected)
    assert "corrected edition" in corrected.cells[0].source
    assert corrected.cells[1].source == "corrected"
    command("copy", mine)
    assert contents(mine) == after


def test_losing_the_record_loses_no_work(mine, command, write):
    work = write(mine / "01_one.ipynb", "my work").read_bytes()
    before = set(contents(mine))
    (mine / ".likelihood-lab.json").unlink()
    command("copy", mine)
    assert contents(mine)["01_one.ipynb"] == work
    assert set(contents(mine)) - before == {"01_one_v2.ipynb"}


@pytest.mark.parametrize(
    ("record", "cause"), [("{", "damaged"), (json.dumps({"format": 2}), "later")]
)
def test_unreadable_record(mine, command, record, cause):
    (mine / ".likelihood-lab.json").write_text(record)
    assert cause in command("copy", mine, status=1)


def test_bad_destinations(originals, tmp_path, command):
    assert "originals" in command("copy", originals / "inside", status=1)
    (tmp_path / "file").touch()
    assert "file" in command("copy", tmp_path / "file", status=1)
