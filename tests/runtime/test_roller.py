"""Seeded and scripted dice."""

import random

import pytest

from rulec.runtime.dice import Dice
from rulec.runtime.errors import ScriptError
from rulec.runtime.roller import Roller, ScriptedRoller, WatchedRoller

# The first outputs of MT19937 after init_by_array([1]), which is how Python seeds it with 1.
WORDS = [577090037, 2444712010, 3639700191, 3445702192, 3280387012, 271041745, 1095513148, 506456969]


def faces(words, sides):
    """A die reads the top bits of each word, as few as can count its sides, and skips values that are too high."""
    tops = (word >> (32 - (sides - 1).bit_length()) for word in words)
    return (top + 1 for top in tops if top < sides)


def test_the_golden_sequence():
    stream = random.Random(1)
    assert [stream.getrandbits(32) for _ in WORDS] == WORDS
    roller = Roller(seed=1)
    assert [roller.roll(1, 6) for _ in range(5)] == list(faces(WORDS, 6)) == [2, 5, 1, 3, 1]


def test_a_negative_seed_has_throws_of_its_own():
    assert Roller(-1).roll(9, 1000) == Roller(-1).roll(9, 1000) != Roller(1).roll(9, 1000)


@pytest.mark.parametrize("sides", [2, 6, 8, 20, 100, 1000])
@pytest.mark.parametrize("number", [1, 2, 3, 20])
def test_every_way_of_throwing_reads_the_same_dice(number, sides):
    stream = random.Random(9)
    thrown = faces((stream.getrandbits(32) for _ in range(10_000)), sides)
    expected = [sum(next(thrown) for _ in range(number)) for _ in range(20)]
    dice = Dice(f"{number}d{sides}")
    for roller in (Roller(9), WatchedRoller(Roller(9), lambda *_: None)):
        ways = [lambda r: r.roll(number, sides), lambda r: r.throw(dice + 1) - 1, lambda r: sum(r.each(dice))]
        assert [ways[turn % 3](roller) for turn in range(20)] == expected


@pytest.mark.parametrize(
    ("notation", "script", "total"),
    [
        ("2d6+1", [7], 8),
        ("4d6kh3", [[1, 6, 2, 5]], 13),
        ("4d6dh1", [[1, 6, 2, 5]], 8),
        ("2d6!", [[6, 2, 3]], 11),
        ("2d6!!kl1", [[6, 2, 3]], 3),
        ("1d6*10-1d4", [3, 4], 26),
        ("4dF", [-2], -2),
        ("0d6+2", [], 2),
    ],
)
def test_scripted_totals(notation, script, total):
    roller = ScriptedRoller(script)
    assert (roller.throw(Dice(notation)), roller.unused) == (total, ())


@pytest.mark.parametrize(
    ("notation", "script"),
    [("2d6", [13]), ("2d6", []), ("2d6", [[1]]), ("2d6", [[1, 2, 3]]), ("d6", [[7]]), ("d6!!", [6]), ("d66", [17])],
)
def test_impossible_scripts_are_refused(notation, script):
    with pytest.raises(ScriptError):
        ScriptedRoller(script).throw(Dice(notation))
