"""`rulec odds`, as its users run it."""

import csv
import json
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from rulec.report.statistics import interval
from tests.support import TOUR

SKIRMISH = str(TOUR / "skirmish.rulec")


def lines(result):
    assert result.exit_code == 0, result.output
    return [" ".join(word for word in line.split() if word[0] not in "█▏▎▍▌▋▊▉") for line in result.stdout.splitlines()]


def test_the_table_has_running_totals_and_a_summary(rulec):
    result = rulec("odds", "2d6")
    assert "8 13.89% 5/36 41.67% 72.22%" in lines(result) and "█" in result.stdout
    assert "Mean 7, deviation 2.42, range 2 to 12." in lines(result)


def test_expressions_stand_side_by_side(rulec):
    assert "1 - 100% 0% 25.00% 100% 25.00%" in lines(rulec("odds", "2d6", "d4"))


def test_long_tails_are_grouped(rulec):
    shown = lines(rulec("odds", "100d6"))
    assert len(shown) < 70 and "Mean 350, deviation 17.08, range 100 to 600." in shown


def test_an_endless_tail_is_reported(rulec):
    shown = "\n".join(lines(rulec("odds", "d6!!")))
    assert "Mean 4.2," in shown and "range 1 or more" in shown and "An endless tail was cut" in shown


def test_a_record_is_shown_field_by_field(rulec):
    shown = lines(rulec("odds", "-b", SKIRMISH, "attack(veteran, thug)"))
    assert {"attack(veteran, thug).hit", "true 83.33% 5/6", "Always: bonus = 1"} <= set(shown)


def test_a_field_that_is_too_big_does_not_hide_the_others(rulec):
    shown = "\n".join(lines(rulec("odds", "-b", SKIRMISH, "pool_test(30, 8)")))
    assert "Mean 4.17 (25/6)" in shown and "faces has too many outcomes" in shown


def test_errors_are_shown_with_their_chance(rulec):
    assert any(
        line.startswith("Fails 25.00% (1/4) of the time: Cannot divide")
        for line in lines(rulec("odds", "6 / (d4 - 1)"))
    )
    [error] = json.loads(rulec("odds", "6 / (d4 - 1)", "--json").stdout)["errors"]
    assert error["chance"] == "1/4"


def test_json(rulec):
    outcomes = [{"value": False, "chance": "7/12"}, {"value": True, "chance": "5/12"}]
    assert json.loads(rulec("odds", "2d6 >= 8", "--json").stdout) == {"outcomes": outcomes, "cut": "0"}
    assert [one["expression"] for one in json.loads(rulec("odds", "d4", "d6", "--json").stdout)] == ["d4", "d6"]


def test_json_holds_fractions_of_any_length(rulec):
    assert len(json.loads(rulec("odds", "5000d10kh1", "--json").stdout)["outcomes"][0]["chance"]) == 5003


def test_json_gives_a_cut_chance_as_the_figure_shown(rulec):
    [outcome] = json.loads(rulec("odds", "chance(d6!! == d6!!)", "--json").stdout)["outcomes"]
    assert isinstance(outcome["value"], str) and abs(Fraction(outcome["value"]) - Fraction(1, 7)) < 1e-12


def test_csv(rulec):
    rows = list(csv.DictReader(rulec("odds", "d4", '"=1+{d1}"', "--csv").stdout.splitlines()))
    assert [rows[1][key] for key in ("value", "chance", "at_least", "at_most", "denominator")] == [
        "2",
        "0.25",
        "0.75",
        "0.5",
        "4",
    ]
    assert rows[4]["value"] == "'=1+1"


def test_the_plot_is_well_formed_and_to_scale(rulec, tmp_path):
    assert rulec("odds", "2d2", '"<b>&{d2}"', "--plot", str(tmp_path / "odds.svg")).exit_code == 0
    bars = {
        bar[0].text: float(bar.get("height"))
        for bar in ElementTree.parse(tmp_path / "odds.svg").iterfind(".//{*}rect[{*}title]")
    }
    assert bars["3: 50.00%"] == 2 * bars["2: 25.00%"] and "<b>&1: 50.00%" in bars


def test_runs_are_seeded_and_give_intervals(rulec):
    arguments = "odds", "2d6 >= 8", "--runs", "3000", "--seed", "1"
    data = json.loads(rulec(*arguments, "--json").stdout)
    assert data == json.loads(rulec(*arguments, "--json").stdout)
    low, high = data["outcomes"][1]["interval"]
    assert low < Fraction(5, 12) < high < low + 0.04
    assert "Value Chance 95% interval" in lines(rulec(*arguments))


def test_the_interval_is_wilsons():
    assert interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_a_question_that_is_too_big_offers_runs(rulec):
    result = rulec("odds", "roll each 30d20")
    assert result.exit_code == 1 and "--runs" in result.output


@pytest.mark.parametrize("flags", [("--json", "--csv"), ("--seed", "1"), ("--plot", "odds.png"), ("--runs", "0")])
def test_wrong_usage(rulec, flags):
    assert rulec("odds", "d6", *flags).exit_code == 2


@pytest.mark.parametrize(
    "command",
    [["odds"], ["eval"], ["balance", "-b", SKIRMISH, "--for", "target in 7..8"], ["diff", SKIRMISH, SKIRMISH]],
)
def test_a_typed_pool_that_is_compared_as_a_total_gets_a_warning(rulec, command):
    result = rulec(*command, "roll 6d6>=5", "--json")
    assert result.stderr.count("always true") == 1 and "count(face >= 5 for face in roll each 6d6)" in result.stderr
    assert result.exit_code == 0 and json.loads(result.stdout)
    assert rulec(*command, "roll 6d6>=15").stderr == ""
