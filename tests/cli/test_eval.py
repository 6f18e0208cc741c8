import json
from fractions import Fraction
from pathlib import Path

import pytest

SKIRMISH = Path(__file__).parents[2] / "docs/tour/skirmish.rulec"


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["-1 + 2"], "1"),
        (["-target"], "-8"),
        (["-(2 * 3)"], "-6"),
        (["-roll d6", "--rolling", "4"], "-4"),
        (["2d6"], "2d6"),
        (["roll", "2d6", "+", "1", "--rolling", "7"], "8"),
        (["2d6 >= 8", "--rolling", "9"], "true"),
        (["roll 4dF", "--rolling", "-2"], "-2"),
        (["roll each 3d6", "--rolling", "[1, 6, 3]"], "[6, 3, 1]"),
        (["weapons(maul).damage"], "3d6-1"),
        (["17 / 4"], "4.25"),
        (["hit_location(5)"], "Head"),
        (["wound(8)"], "serious"),
    ],
)
def test_values(rulec, words, printed):
    result = rulec("eval", "-b", SKIRMISH, *words)
    assert (result.exit_code, result.stdout) == (0, printed + "\n")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("51 / 4", "51/4"),
        ("8 / 4", 2),
        ("15%", "15%"),
        ("weapons(fist)", {"damage": "1d6", "reach": 0, "notes": None}),
        ("[mail]", ["mail"]),
        ("chance(roll 2d6 >= 8)", "5/12"),
        ("chance(roll d6 >= 1)", "1"),
    ],
)
def test_json(rulec, expression, value):
    assert json.loads(rulec("eval", expression, "-b", SKIRMISH, "--json").stdout) == {"value": value}


def test_dice_that_are_not_thrown_come_with_a_hint(rulec):
    assert rulec("eval", "2d6 + 1").stderr.endswith("write: roll 2d6 + 1\n")
    assert rulec("eval", "2 * d6").stderr.endswith("write: roll (2 * d6)\n")


def test_a_record_is_printed_a_field_to_a_line(rulec):
    result = rulec("eval", "-b", SKIRMISH, "attack(veteran, thug)", "--rolling", "5, 7")
    assert result.stdout.splitlines() == ["throw = 5", "hit = true", "bonus = 1", "damage = 8"]


def test_a_seed_repeats_with_or_without_an_explanation(rulec):
    def value(*words):
        return json.loads(rulec("eval", "roll each 9d100", "--json", *words).stdout)["value"]

    assert value("--seed", "1") == value("--seed", "1", "--explain") != value("--seed", "2")


def test_explain_shows_dice_rows_and_modifiers(rulec):
    output = rulec("eval", "-b", SKIRMISH, "attack(veteran, thug)", "--rolling", "[2, 3], 7", "--explain").stdout
    assert [words for words in ("2d6", "Skill", "Armor", "13-15", "damage = 8") if words not in output] == []


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        (["1 +"], 1, "1 +"),
        (["1 / 0"], 1, "zero"),
        (["roll 2d6", "--rolling", "13"], 1, "cannot give"),
        (["roll 2d6", "--rolling", "7, 3"], 1, "never thrown"),
        (["2d6", "--rolling", "7"], 1, "write: roll 2d6"),
        (["2d6", "--rolling", "seven"], 2, "seven"),
        (["2d6", "--rolling", "7", "--seed", "1"], 2, "--seed"),
        (["2d6", "--jsno"], 2, "--json"),
        (["2d6", "--seed"], 2, "--seed"),
        (["2", "3"], 1, "2 3"),
        ([], 2, "EXPR"),
    ],
)
def test_mistakes_go_to_the_error_stream(rulec, words, status, hint):
    result = rulec("eval", *words)
    assert (result.exit_code, result.stdout) == (status, "")
    assert hint in result.stderr


def test_a_name_with_no_rulebook_asks_for_one(rulec):
    assert "-b FILE" in rulec("eval", "attack(veteran, thug)").output


@pytest.mark.parametrize(
    ("expression", "printed"),
    [("1 / chance(roll d6 == 1)", "6"), ("round(100 * chance(roll d3 == 1))", "33")],
)
def test_only_a_share_of_one_is_shown_as_a_percentage(rulec, expression, printed):
    output = rulec("eval", expression).stdout
    assert output == f"{printed}\n"
    assert "75.00%" in rulec("eval", "1 - chance(roll d4 == 1)").stdout


def test_a_cut_chance_in_json_is_a_fraction_with_its_bounds(rulec):
    data = json.loads(rulec("eval", "chance(roll d6!! - d6!! == 0)", "--json").stdout)
    low, high = map(Fraction, data["bounds"])
    assert low <= Fraction(1, 7) <= high and low <= Fraction(data["value"]) <= high


def test_odds_gives_the_bounds_of_a_cut_chance_as_eval_does(rulec):
    [outcome] = json.loads(rulec("odds", "chance(d6!! == d6!!)", "--json").stdout)["outcomes"]
    low, high = map(Fraction, outcome["bounds"])
    assert low <= Fraction(1, 7) <= high and low <= Fraction(outcome["value"]) <= high
