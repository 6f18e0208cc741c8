import os
import unicodedata
from pathlib import Path

import pytest

from rulec.analysis.loader import LoadError
from rulec.diagnostics import RulebookError
from rulec.project.loader import FileLoader
from rulec.runtime.limits import set_limits

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")


@pytest.fixture
def load(write):
    loader = FileLoader()
    origin = loader.open(write("rulebooks/house.rulec"))
    return lambda path: loader.load(origin, path)


def refusal(load, path):
    with pytest.raises(LoadError) as caught:
        load(path)
    return caught.value


def test_a_file_is_one_source_however_it_is_reached(write, load):
    write("rulebooks/tables/Base.rulec", "a = 1\n")
    ways = ["tables/Base.rulec", "tables\\Base.rulec", "./tables/../TABLES//base.RULEC"]
    sources = {load(way) for way in ways}
    assert [(source.name, source.text) for source in sources] == [("rulebooks/tables/Base.rulec", "a = 1\n")]


@pytest.mark.parametrize(("stored", "written"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_match_however_they_are_stored(write, load, stored, written):
    write(unicodedata.normalize(stored, "rulebooks/Épées.csv"), "x")
    assert load(unicodedata.normalize(written, "épées.csv")).text.strip() == "x"


def test_names_that_differ_only_in_case_must_be_spelled_exactly(write, load):
    write("rulebooks/Base.rulec", "a = 1")
    write("rulebooks/BASE.rulec", "a = 2")
    if len(os.listdir("rulebooks")) == 2:
        pytest.skip("this drive ignores case")
    assert "a = 2" in load("BASE.rulec").text
    assert "BASE.rulec or Base.rulec" in refusal(load, "base.rulec").message


def test_a_file_outside_gets_one_answer_whether_or_not_it_exists(write, load):
    write("../other.rulec")
    assert {refusal(load, path).code for path in ("../../other.rulec", "../../absent.rulec")} == {"outside-project"}


def test_a_folder_whose_name_starts_like_the_projects_is_outside(write, load):
    write("../project-two/base.rulec")
    assert refusal(load, "../../project-two/base.rulec").code == "outside-project"


def test_naming_a_file_or_folder_lets_its_folder_be_read(write):
    house = write("../elsewhere/house.rulec")
    write("../elsewhere/base.rulec", "a = 1")
    for named in (house, house.parent):
        loader = FileLoader([named])
        assert "a = 1" in loader.load(loader.open(house), "base.rulec").text


@pytest.mark.parametrize("path", ["", " ", "/rules.rulec", "C:\\rules.rulec", "\\\\server\\a.rulec", "a\0.rulec"])
def test_paths_that_are_not_relative_names(load, path):
    assert refusal(load, path).code == "bad-path"


@posix_only
def test_links_are_judged_by_where_they_lead(write, load):
    Path("rulebooks/out.rulec").symlink_to(write("../other.rulec").resolve())
    Path("rulebooks/up").symlink_to(Path("..").resolve())
    Path("rulebooks/notes.csv").symlink_to(write("notes.ini").resolve())
    Path("rulebooks/loop.rulec").symlink_to("loop.rulec")
    Path("rulebooks/alias.rulec").symlink_to("house.rulec")
    assert refusal(load, "out.rulec").code == refusal(load, "up/other.rulec").code == "outside-project"
    assert refusal(load, "notes.csv").code == "not-a-rulebook"
    assert refusal(load, "loop.rulec").code == "unreadable-file"
    assert load("alias.rulec") is load("house.rulec")
    with pytest.raises(RulebookError, match="outside the project"):
        FileLoader([Path("rulebooks")]).open(Path("rulebooks/out.rulec"))


@posix_only
def test_a_pipe_or_a_folder_is_not_opened(load):
    os.mkfifo("rulebooks/pipe.rulec")
    os.mkdir("rulebooks/folder.rulec")
    assert "pipe" in refusal(load, "pipe.rulec").message
    assert "a folder" in refusal(load, "folder.rulec").message


def test_size_is_checked_before_reading(write, load, monkeypatch):
    write("rulebooks/fits.csv", "x" * 10)
    write("rulebooks/big.csv", "x" * 11)
    set_limits(source_bytes=10)
    load("fits.csv")
    monkeypatch.setattr(Path, "read_bytes", lambda _: pytest.fail("it was read"))
    assert "--limit source_bytes=N" in refusal(load, "big.csv").fix


@pytest.mark.parametrize(
    ("stored", "written", "hint"),
    [
        ("base.rulec", "base", 'Did you mean "base.rulec"'),
        ("base.rulec", "bsae.rulec", 'Did you mean "base.rulec"'),
        ("base.rulec.txt", "base.rulec", "does not end in .txt"),
        ("base.rulec", "tables/x.csv", "rulebooks/tables/x.csv"),
    ],
)
def test_a_missing_file_comes_with_a_hint(write, load, stored, written, hint):
    write(f"rulebooks/{stored}")
    assert hint in refusal(load, written).fix


def test_staleness_follows_files_that_were_read_or_missed(write):
    loader = FileLoader()
    origin = loader.open(write("a.rulec"))
    write("unrelated.rulec")
    assert not loader.is_stale()
    with pytest.raises(LoadError):
        loader.load(origin, "b.rulec")
    assert not loader.is_stale()
    write("B.rulec")
    assert loader.is_stale()
