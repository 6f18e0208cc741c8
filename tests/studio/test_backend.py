import base64
import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pypdfium2
import pytest

from rulec.studio.backend import Backend
from rulec.studio.server import PAGE
from rulec.syntax.keywords import CONTEXTUAL, RESERVED
from tests.studio.browser import ROOT, copy_in

WOUNDS = """\
choice Limb: arm, leg
record Body:
  wounds: int per Limb = 0
ada = Body()
action hurt(me: Body, foe: Body):
  foe.wounds[arm] += roll d2
  foe.wounds[leg] += roll d2
"""


class Page:
    """Asks as the page does, and keeps the reports of progress."""

    def __init__(self, path="", **texts):
        self.backend, self.reports, self.edition = Backend(Path()), [], None
        if path:
            self.opened = self.ask("book.open", path=path, texts=texts)
            self.edition = self.opened.get("edition")

    def answer(self, method, **given):
        question = json.dumps({"edition": self.edition, **given})
        return json.loads(self.backend.ask(method, question, lambda text: self.reports.append(json.loads(text))))

    def ask(self, method, **given):
        answer = self.answer(method, **given)
        assert "result" in answer, answer
        return answer["result"]

    def chart(self, expression, **given):
        (chart,) = self.ask("rules.odds", expressions=[expression], **given)["charts"]
        return chart


def percents(chart):
    return {bar["label"]: bar["percent"] for bar in chart["bars"]}


@pytest.fixture
def tour(write):
    copy_in("docs/tour")


@pytest.fixture
def page(write):
    return lambda text: Page(write("a.rulec", text).name)


def test_it_loads_nothing_that_a_browser_lacks():
    topics = "backend, book, language, rules, fights, balance, diff"
    code = f"import sys; from rulec.studio import {topics}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert not {"click", "rich", "pygls", "pygments", "typst", "socketserver"} & set(loaded.split())


def test_an_edition_is_answered_by_a_new_backend_whatever_the_files_now_hold(write):
    write("a.rulec", "x = 1\n")
    first, second = Page("a.rulec", **{"a.rulec": "x = 2\n"}), Page()
    write("a.rulec", "x = broken\n")
    second.edition = first.edition
    assert second.ask("rules.roll", expression="x")["values"][0]["text"] == "2"


def test_a_rulebook_with_a_failing_example_has_no_edition(page):
    opened = page('example "Wrong":\n  1 == 2\n').opened
    assert ("edition" in opened, opened["status"], opened["findings"][0]["line"]) == (False, "1 mistake", 2)


def test_a_bad_question_gets_findings(page):
    asked = page("rule share(parts: 0..) = 12 / parts\n")
    (found,) = asked.answer("rules.roll", expression="share(0)")["findings"]
    assert "zero" in found["message"] and (found["path"], found["line"]) == ("a.rulec", 1)
    assert "whole number, 1 or more" in asked.answer("rules.odds", expressions=["d6"], runs="0")["findings"][0]["fix"]
    assert {asked.answer(method)["findings"][0]["code"] for method in ("os.system", "book.no", "")} == {"bad-question"}


def test_a_typed_question_gets_its_warnings_and_percents_their_average(page):
    asked = page("x = 1\n")
    (warning,) = asked.ask("rules.odds", expressions=["6d6>=5"])["warnings"]
    assert "always true" in warning and "count(face >= 5" in warning
    assert asked.chart("roll d6 * 1%")["notes"] == ["Average: 3.5%"]


def test_dice_in_a_table_are_thrown(page):
    asked = page(
        "choice Weapon: dagger\n"
        "table damage(weapon: Weapon):\n  | Weapon | Damage |\n  | Dagger | 1d4 |\n"
        "table row(weapon: Weapon):\n  | Weapon | Reach | Damage |\n  | Dagger | 0 | 1d4 |\n"
    )
    for call in ("damage(dagger)", "row(dagger)"):
        rolled = [asked.ask("rules.roll", expression=call, seed=seed)["values"][-1] for seed in range(30)]
        assert {(each["text"], each["note"]) for each in rolled} == {(face, "on 1d4") for face in "1234"}
    assert percents(asked.ask("rules.part_odds", rule="row", expression="row(dagger)")) == dict.fromkeys(
        "1234", "25.00%"
    )


def test_a_per_field_is_entered_and_charted(page):
    entered = {"w": {"record": "Body", "field": "wounds", "usual": "0", "entries": [[["leg"], "10"]]}}
    asked, given = page(WOUNDS), {"rule": "hurt", "expression": "hurt(ada, ada with (wounds = w))", "per": entered}
    whole = asked.ask("rules.part_odds", **given)
    assert percents(whole) == {"12": "25.00%", "13": "50.00%", "14": "25.00%"}
    assert [part["label"] for part in whole["parts"] if part["varies"]] == [
        f"Foe: Wounds ({which})" for which in ("in all", "Arm", "Leg")
    ]
    assert percents(asked.ask("rules.part_odds", part=".foe.wounds[leg]", **given)) == {"11": "50.00%", "12": "50.00%"}
    assert [each["note"] for each in asked.ask("rules.roll", **given)["values"]] == ["was 0", "was 10"]


def test_odds_open_on_a_part_that_changes(page):
    asked = page("rule test(n: int):\n  throw = roll d6\n  missed = throw > 6\n  twice = 2 * n\n")
    assert asked.ask("rules.part_odds", rule="test", expression="test(1)")["part"] == ".throw"


def test_of_a_big_per_field_only_the_entries_that_change_are_offered(page):
    asked = page(WOUNDS.replace("arm, leg", "arm, leg, " + ", ".join(f"toe_{n}" for n in range(10))))
    parts = asked.ask("rules.part_odds", rule="hurt", expression="hurt(ada, ada)")["parts"]
    assert [part["path"] for part in parts if "[" in part["path"]] == [".foe.wounds[arm]", ".foe.wounds[leg]"]


def test_a_half_rounds_as_it_does_for_the_command(page, rulec):
    question = "if roll d8 == 1 then 5 else 4"  # The mean is 33/8.
    assert page("").chart(question)["notes"] == ["Average: 4.13"]
    assert "4.13" in rulec("odds", question).output


def test_odds_account_for_every_outcome(page):
    asked = page("rule share(parts: 0..) = 12 / parts\n")
    failing = asked.chart("share(roll d4 - 1)")
    assert percents(failing) == {"4": "25.00%", "6": "25.00%", "12": "25.00%"}
    assert any("25.00%" in note and "zero" in note for note in failing["notes"])
    wide = asked.chart("d1000")["bars"]
    assert len(wide) <= 50 and wide[0]["label"] == "1 to 20"
    assert sum(bar["share"] for bar in wide) == pytest.approx(1)


def test_seeded_answers_are_the_commands_own(tour, rulec):
    asked, book = Page("fights.rulec"), ("-b", "fights.rulec", "--seed", 7)
    rolled = asked.ask("rules.roll", expression="roll 1d1000", seed="7")["values"][0]["text"]
    assert rolled == rulec("eval", "roll 1d1000", *book).stdout.strip()

    fight = {"combat": "melee", "sides": ["veteran", "2 * thug"], "seed": "7"}
    told, printed = asked.ask("fights.one", **fight), rulec("fight", "melee", *fight["sides"], *book).stdout
    assert "\n".join(told["lines"]) in printed and told["ending"] in printed and len(told["lines"]) > 3

    wins = json.loads(rulec("fight", "melee", *fight["sides"], *book, "--runs", 500, "--json").stdout)["wins"]
    assert [row["share"] for row in asked.ask("fights.many", runs="500", **fight)["outcomes"][:2]] == [
        n / 500 for n in wins
    ]
    assert [each["sofar"]["title"] for each in asked.reports if "sofar" in each] == ["50 fights, with seed 7"]


def test_exact_fights_and_what_is_too_big(page):
    asked = page(
        "record Man:\n  hp: int = 1\naction hit(me: Man, foe: Man):\n  foe.hp -= 1 if roll d2 == 1\n"
        "combat duel for Man:\n  initiative: [1]\n  out: me.hp <= 0\n  tactic: hit\n"
    )
    outcomes = asked.ask("fights.exact", combat="duel", sides=["Man()", "Man()"])["outcomes"]
    assert [row["cells"][1] for row in outcomes] == ["33.33%"] * 3  # A round ends it in one of three equal ways.
    assert (
        "alike"
        in asked.answer("fights.many", combat="duel", sides=["Man(hp = roll d2)", "Man()"])["findings"][0]["message"]
    )
    assert asked.answer("rules.odds", expressions=["1000d1000000"])["findings"][0]["code"] == "too-big"


def test_balance_and_changes(tour):
    asked = Page("house.rulec")
    found = asked.ask("balance.search", expression="d4 + n > 4", loops=["n in 0..2"], target="30%")
    assert [(row["text"], row["is_closest"]) for row in found["rows"]] == [
        ("0.00%", False),
        ("25.00%", True),
        ("50.00%", False),
    ]
    assert "no loop" in asked.answer("balance.search", expression="n", loops=["n"])["findings"][0]["message"]

    Path("easy.rulec").write_text('extends "skirmish.rulec"\nreplace target = 7\n')
    changed = Page("easy.rulec").ask("diff.compare", path="skirmish.rulec", expressions=["2d6 >= target"])
    assert [each["details"][0][1:] for each in changed["changes"]] == [["8", "7"]]
    assert changed["questions"][0]["numbers"] == [[[15 / 36, True], [21 / 36, True]]]
    assert found["warnings"] == changed["warnings"] == []


def test_balance_and_changes_warn_of_a_pool_that_is_compared_as_a_total(tour):
    asked = Page("house.rulec")
    (varied,) = asked.ask("balance.search", expression="6d6>=5", loops=["target in 7..8"])["warnings"]
    (changed,) = asked.ask("diff.compare", path="skirmish.rulec", expressions=["6d6>=5"])["warnings"]
    assert varied == changed and "always true" in varied


def test_downloads_are_named_for_their_rulebook_and_layout(tour):
    names = [
        Page(path).ask("book.sheet", format="md", **choices)["name"]
        for path, choices in [
            ("skirmish.rulec", {}),
            ("fights.rulec", {"layout": "screen"}),
            ("fights.rulec", {"changes": True}),
        ]
    ]
    assert names == ["skirmish.md", "skirmish-fights-screen.md", "skirmish-fights-changes.md"]


def test_the_resolver_runs_by_itself(tour, tmp_path):
    packed = Page("skirmish.rulec").ask("book.resolver")
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed["bytes"]))).extractall(tmp_path)
    code = "from generated.skirmish import strength_bonus; print(strength_bonus(16))"
    assert subprocess.run([sys.executable, "-S", "-c", code], cwd=tmp_path, capture_output=True).stdout.strip() == b"2"


def test_the_page_samples_a_chart_less_than_its_pdf(page):
    asked = page('chart "Odds" sampling 3000: chance(roll d6 > n) for n in 1..2\n')
    pdf = base64.b64decode(asked.ask("book.sheet", format="pdf")["bytes"])
    assert "3,000" in pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()
    assert "3,000" not in asked.ask("book.sheet", draft=True)["text"]


def test_the_language_service_sees_only_the_texts_that_a_question_brings(write):
    write("base.rulec", "> <b>Bold</b> [x](y)\ntarget = 8\n")
    house = {"house.rulec": 'extends "base.rulec"\nx = target\n'}
    write("house.rulec", house["house.rulec"])
    asked, place = Page(), {"path": "house.rulec", "position": {"line": 1, "character": 6}}

    def codes(path, texts):
        return [found["code"] for found in asked.ask("language.diagnostics", path=path, texts=texts)]

    assert codes("house.rulec", house | {"base.rulec": "goal = 8\n"}) == ["unknown-name"]
    assert codes("house.rulec", house) == []
    assert codes("base.rulec", {"base.rulec": "goal = oops\n"}) == ["unknown-name"]
    assert codes("house.rulec", house) == []
    assert {"text": "<b>Bold</b> [x](y)"} in asked.ask("language.hover", texts=house, **place)["blocks"]
    assert asked.ask("language.definition", texts=house, **place) == {"path": "base.rulec", "line": 1, "character": 0}


def test_the_editor_colours_every_keyword():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"anyOf\(([^)]*)\)", (PAGE / "syntax.js").read_text("utf-8")))))
    assert (RESERVED | CONTEXTUAL) - words == {"turn"}  # That is only ever a line's name.


def test_no_script_puts_text_into_the_page_as_html():
    for script in PAGE.glob("*.js"):
        assert not re.search(
            r"HTML\s*[+:]?=[^=]|HTML:|insertAdjacentHTML|document\.write", script.read_text("utf-8")
        ), script


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (ROOT / "package-lock.json").read_text("utf-8")
