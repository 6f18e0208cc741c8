"""Constants, examples, charts and explanations."""

import json

import pytest

from rulec.diagnostics import RulebookError
from rulec.evaluate.charts import work_out
from rulec.evaluate.constants import check_constants
from rulec.evaluate.examples import run_examples
from rulec.evaluate.session import Session
from rulec.runtime.limits import set_limits
from rulec.runtime.roller import Roller, ScriptedRoller
from tests.support import compile_text, session


def example_findings(lines, rolling=""):
    text = f'extends "skirmish.rulec"\nexample "It"{rolling}:\n' + "".join(f"  {line}\n" for line in lines)
    return run_examples(session(text))[0].diagnostics


def test_a_failed_constant_is_reported_once_at_the_line_that_fails():
    text = "rule part(x: int):\n  half = x / 2\n  half / x\nbad = part(0)\nworse = bad + 1\nrule f(x: int = [1][2]) = x"
    by_line = {found.span.line: found for found in check_constants(session(text))}
    assert sorted(by_line) == [3, 6]
    assert "by zero" in by_line[3].message
    assert by_line[3].notes[0].span.line == 4
    assert "no item 2" in by_line[6].message


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("veteran.hp == thug.strength", "veteran.hp is 12 and thug.strength is 10"),
        ("target > 0 and wound(0) == light", "wound(0) == light is false, since wound(0) is scratch"),
        ("not target in 1..10 ^ 12", "is true, since target is 8"),
        ("target < 0 or thug.hp < 0", "target is 8; and thug.hp < 0 is false"),
        ("chance(roll d4 == 1) == 50%", "is 0.25 (about 25.00%)"),
    ],
)
def test_a_failed_condition_shows_its_values(condition, words):
    (found,) = example_findings([condition])
    assert (found.code, found.span.line) == ("example-failed", 3)
    assert words in found.message


def test_each_false_condition_is_reported_and_throws_its_dice_once():
    found = example_findings(["roll d6 == 1", "roll d6 == 3", "roll d6 == 1"], " rolling 2, 3, 4")
    assert [each.span.line for each in found] == [3, 5]


@pytest.mark.parametrize(
    ("rolling", "code"), [(" rolling 1, 2", "unused-rolls"), ("", "scripted-rolls"), (" rolling 7", "scripted-rolls")]
)
def test_scripted_rolls_must_fit(rolling, code):
    assert [found.code for found in example_findings(["roll d6 > 0"], rolling)] == [code]


def test_two_entries_for_one_term_are_pointed_out_beside_the_failure():
    failed, unused = example_findings(["roll 2d6 == 8"], " rolling 4, 4")
    assert (failed.code, unused.code) == ("example-failed", "unused-rolls")
    assert "[4, 4]" in unused.fix


def test_a_value_out_of_range_suggests_clamping():
    (found,) = example_findings(["(thug with (strength = thug.hp * 2)).hp > 0"])
    assert "from 1 to 18, but is 24" in found.message
    assert "`clamp`" in found.fix


def test_the_whole_rulebook_has_a_limit_on_work_and_pays_once():
    text = "".join(f'example "E{n}":\n  sum(1..1000) > 0\n' for n in range(6))
    set_limits(rulebook_work=7_000)
    running = session(text)
    assert [run.diagnostics for _ in range(2) for run in run_examples(running)] == [[]] * 12
    set_limits(rulebook_work=2_500)
    runs = run_examples(session(text))
    assert [len(run.diagnostics) for run in runs] == [0, 0, 1]
    assert "--limit rulebook_work=" in runs[-1].diagnostics[0].fix


def cells(chart):
    running = session(chart)
    return work_out(running, running.book.charts[0])


def test_charts():
    assert cells('chart "C": a * b for a in 1..2, b in a..2') == [((1, 1), 1), ((1, 2), 2), ((2, 2), 4)]
    with pytest.raises(RulebookError, match="for a = 2. Cannot divide 1 by zero"):
        cells('chart "C": 1 / (a - 2) for a in 1..3')
    with pytest.raises(RulebookError, match="--limit chart_cells="):
        cells('chart "C": a * b for a in 1..1000, b in 1..1000')


def explained(expr, roller):
    analysis = compile_text('extends "grudges.rulec"')
    return Session(analysis.rulebook).explain(analysis.expression(expr), roller)


def test_an_explanation_shows_each_die_row_and_modifier():
    blow, trace = explained("attack(veteran, thug)", ScriptedRoller([[2, 3], 7]))
    lines = trace.to_text().split("\n")
    assert blow.damage == 8
    for line in ("  throw = 5", "    2d6 rolls 5 (2, 3)", "      Skill: +2", "      row 13-15 (skirmish.rulec:30)"):
        assert line in lines
    assert "Untrained" not in trace.to_text()
    throw = json.loads(json.dumps(trace.to_json()))["children"][0]["children"][0]
    assert throw["children"] == [{"kind": "dice", "name": "2d6", "value": 5, "faces": [2, 3], "children": []}]


@pytest.mark.parametrize(
    "expr",
    ["fight(melee, [veteran], [thug])", "survives()", "pool_test(9, 4)", "roll on critical", "flurry(thug, thug)"],
)
def test_explaining_changes_no_result(expr):
    analysis = compile_text('extends "grudges.rulec"')
    running, tree = Session(analysis.rulebook), analysis.expression(expr)
    for seed in range(5):
        value, trace = running.explain(tree, Roller(seed))
        assert value == running.value(tree, Roller(seed))
        assert "rolls" in trace.to_text()
