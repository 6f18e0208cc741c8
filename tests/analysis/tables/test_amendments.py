"""What a table looks like after amendments, and when layers conflict."""

from tests.support import compile_text

BASE = """\
choice Weapon: fist, knife, sword
choice Armor: cloth, mail
record Stats:
  damage: dice
  reach: int = 0
table bonus(n: 1..20):
  | N     | Bonus |
  | 1-10  | 0     |
  | 11-20 | 1     |
table dm(weapon: Weapon, armor: Armor):
  | Weapon      | any |
  | Fist, Knife | 1   |
  | otherwise   | 2   |
table stats(weapon: Weapon) -> Stats:
  | Weapon | Damage |
  | any    | 1d6    |
"""


def amend(name, *rows, over='"base.rulec"'):
    return f"extends {over}\namend table {name}:\n" + "".join(f"  | {row} |\n" for row in rows)


def printed(text, name, **files):
    analysis = compile_text(text, {"base.rulec": BASE} | {f"{key}.rulec": value for key, value in files.items()})
    assert not analysis.diagnostics
    table = analysis.rulebook.functions[name]
    rows = [[*table.key_headings, *(column.heading for column in table.columns)]]
    return [" | ".join(row) for row in rows + [[part.text for part in row.keys + row.cells] for row in table.rows]]


def test_a_range_is_cut_around_the_new_row():
    assert printed(amend("bonus", "N | B", "4-5 | 7", "10-12 | 1d4"), "bonus") == [
        "N | Bonus",
        "1-3 | 0",
        "4-5 | 7",
        "6-9 | 0",
        "10-12 | 1d4",
        "13-20 | 1",
    ]


def test_one_cell_of_a_grid_in_either_layout():
    expected = ["Weapon | Cloth | Mail", "Fist | 1 | 1", "Knife | 1 | 9", "otherwise | 2 | 2"]
    assert printed(amend("dm", "Weapon | Mail", "Knife | 9"), "dm") == expected
    assert printed(amend("dm", "Weapon | Armor | DM", "Knife | Mail | 9"), "dm") == expected


def test_a_new_row_takes_its_other_cells_from_otherwise():
    assert printed(amend("dm", "Weapon | Mail", "Sword | 9"), "dm")[1:] == ["Fist, Knife | 1 | 1", "Sword | 2 | 9"]


def test_a_field_without_a_column_takes_its_default():
    assert printed(amend("stats", "Weapon | Reach", "Sword | 1"), "stats") == [
        "Weapon | Damage | Reach",
        "Fist, Knife | 1d6 | 0",
        "Sword | 1d6 | 1",
    ]


def test_cells_keep_the_span_of_their_layer():
    book = compile_text(amend("dm", "Weapon | Mail", "Knife | 9"), {"base.rulec": BASE}).rulebook
    changed = [[book.is_house_rule(cell.span) for cell in row.cells] for row in book.functions["dm"].rows]
    assert changed == [[False, False], [False, True], [False, False]]


SMALL = {"base.rulec": "choice C: a\nchoice D: x\ntable t(c: C, d: D):\n  | C | X |\n  | A | 1 |\n"}


def test_a_new_member_without_a_row_points_at_both_files():
    (found,) = compile_text('extends "base.rulec"\namend choice C: b\n', SMALL).diagnostics
    assert (found.message, found.span.text) == ("The table t has no row for c b.", "t")
    assert found.notes[0].span.text == "b" and found.notes[0].span.source is not found.span.source


def test_a_new_column_needs_a_cell_for_every_row():
    text = amend("t", "C | X | Y", "B | 2 | 3") + "amend choice C: b\namend choice D: y\n"
    (found,) = compile_text(text, SMALL).diagnostics
    assert "no cell for c a and d y" in found.message


RIVALS = {"one": amend("bonus", "N | B", "1-5 | 5"), "two": amend("bonus", "N | B", "4-8 | 6")}
BOTH = '"one.rulec", "two.rulec"'


def conflicts(text):
    files = {"base.rulec": BASE} | {f"{name}.rulec": value for name, value in RIVALS.items()}
    return compile_text(text, files).diagnostics


def test_rivals_conflict_until_every_shared_input_is_settled():
    (found,) = conflicts(f"extends {BOTH}\n")
    assert (found.code, found.span.text, found.notes[0].span.text) == ("layer-conflict", "6", "5")
    (found,) = conflicts(amend("bonus", "N | B", "4 | 0", over=BOTH))
    assert "for n 5" in found.message
    assert printed(amend("bonus", "N | B", "4-5 | 7", over=BOTH), "bonus", **RIVALS)[1:4] == [
        "1-3 | 5",
        "4-5 | 7",
        "6-8 | 6",
    ]


def test_rivals_may_change_different_cells_of_a_row():
    one, two = amend("dm", "W | Cloth", "Fist | 5"), amend("dm", "W | Mail", "Fist | 6")
    assert printed(f"extends {BOTH}\n", "dm", one=one, two=two)[1] == "Fist | 5 | 6"


def test_an_otherwise_with_nothing_to_take_is_not_ignored():
    (found,) = conflicts(amend("bonus", "N | B", "1 | 5", "otherwise | 6"))
    assert (found.code, found.span.text) == ("table-unreachable", "otherwise")


def test_text_rows_stay_disjoint_in_front_of_any():
    files = {
        "foes": "table t(foe: text):\n  | Foe | A | B |\n  | any | 1 | 2 |\n",
        "one": amend("t", "Foe | A", "Orc | 3", over='"foes.rulec"'),
    }
    text = amend("t", "Foe | B", "Orc, Elf | 4", over='"one.rulec"')
    assert printed(text, "t", **files)[1:] == ["Orc | 3 | 4", "Elf | 1 | 4", "any | 1 | 2"]
