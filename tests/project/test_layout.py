import keyword
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulec.project.layout import mirrored_folder, module_name
from rulec.project.stamps import built_from, stamped


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("House Rules", "house_rules"),
        ("Règles-maison (v2.1)", "regles_maison_v2_1"),
        ("Re\u0300gles", "regles"),
        ("Ann's Straße", "anns_strasse"),
        ("class", "class_"),
        ("5e", "_5e"),
        ("AUX", "aux_"),
        ("_runtime", "runtime"),
        ("Мой бой", "мой_бой"),
        ("ダイス", "ダイス"),
        ("!!!", "rulebook"),
    ],
)
def test_module_names(name, module):
    assert module_name(name) == module


@given(st.text(max_size=12))
def test_any_name_can_be_imported(name):
    module = module_name(name)
    assert module.isidentifier() and not keyword.iskeyword(module)
    assert unicodedata.normalize("NFKC", module) == module  # As Python reads it in an import.


@pytest.mark.parametrize(
    ("named", "mirrored"),
    [
        ("rulebooks/game/house.rulec", "rulebooks"),
        ("rulebooks/game", "rulebooks"),
        ("../other/rulebooks/game/house.rulec", "../other/rulebooks"),
        ("drafts/game", "drafts/game"),
        ("drafts/game/house.rulec", "drafts/game"),
    ],
)
def test_the_mirrored_folder(write, named, mirrored):
    write(named if named.endswith(".rulec") else f"{named}/house.rulec")
    assert mirrored_folder(Path(named)) == Path(mirrored).resolve()


def test_a_rulebooks_folder_above_the_project_does_not_count(write, monkeypatch):
    monkeypatch.chdir(write("rulebooks/mine/drafts/a.rulec").parent.parent)
    assert mirrored_folder(Path("drafts")) == Path("drafts").resolve()


@pytest.mark.parametrize("label", ["a b.rulec", "coding: rot13\nprint(1) --> é 100%.rulec"])
def test_a_stamp_holds_any_label_as_a_comment(write, label):
    content = stamped("a.py", b"x = 1\n", label)
    names = {}
    exec(content, names)
    assert names["x"] == 1 and content.count(b"\n") == 3
    write("a.py", content)
    write("a.html", stamped("a.html", b"<p>", label))
    assert built_from(Path(), "a.py") == built_from(Path(), "a.html") == label
    assert Path("a.html").read_bytes().count(b"-->") == 2
