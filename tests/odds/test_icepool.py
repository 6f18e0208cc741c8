"""The engine against icepool, an independent calculator, on questions too big to enumerate."""

from fractions import Fraction

import icepool
import pytest
from icepool import Die, d4, d6, d8, d10, d20

from tests.odds.enumeration import Rules

BOOK = """
rule body_and_stun(size: int):
  faces = roll each (size)d6
  100 * sum(faces) + sum(if face == 1 then 0 else if face == 6 then 2 else 1 for face in faces)

rule over(faces: list of int, needs: int) = count(face >= needs for face in faces)
rule throw(size: int) = roll each (size)d10
rule net(size: int):
  faces = throw(size)
  needs = 5 + roll d4
  over(faces, needs) - (length(faces) - over(faces, 2))

rule largest_set():
  faces = roll each 7d10
  max(count(face == other for other in faces) for face in faces)

rule tug(place: int):
  when abs(place) >= 6: place
  again(place = place + roll d4 - d4)
"""
FUDGE = Die([-1, 0, 1])


def open_ended(die):
    return die.explode(depth=12)  # Deeper than any threshold here, so icepool's own cut changes nothing.


CASES = {
    "30d6 - 4d10 + 2": lambda: 30 @ d6 - 4 @ d10 + 2,
    "12dF": lambda: 12 @ FUDGE,
    "3d66": lambda: 3 @ (10 * d6 + d6),
    "roll dice(9, [0, 0, 1, 1, 2, 4])": lambda: 9 @ Die([0, 0, 1, 1, 2, 4]),
    "12d8kh4": lambda: d8.highest(12, 4),
    "12d8kl5": lambda: d8.lowest(12, 5),
    "9d6dh2": lambda: d6.lowest(9, 7),
    "9dFdl3": lambda: FUDGE.highest(9, 6),
    "roll (roll 2d4)d6": lambda: (2 @ d4) @ d6,
    "10d10 > 9d12": lambda: 10 @ d10 > 9 @ icepool.d12,
    "min(40, roll 5d6!)": lambda: icepool.lowest(40, 5 @ open_ended(d6)),
    "min(45, roll 6d10!!kh3)": lambda: icepool.lowest(45, d10.explode(depth=5).highest(6, 3)),
    "min(20, roll 4d4!!dh1)": lambda: icepool.lowest(20, open_ended(d4).lowest(4, 3)),
    "sum(highest(roll each 14d10, 4))": lambda: d10.highest(14, 4),
    "sum(lowest(roll each 9d6kh6, 2))": lambda: d6.pool(9)[3:5].sum(),
    "(roll each 15d20)[8]": lambda: d20.middle(15),
    "length(distinct(roll each 9d8))": lambda: d8.pool(9).unique().size(),
    "count(face >= 4 for face in roll each (9d6 + 7d8))": lambda: 9 @ (d6 >= 4) + 7 @ (d8 >= 4),
    "count(face >= 14 for face in roll each 25d6!!)": lambda: 25 @ (open_ended(d6) >= 14),
    "min(9, count(face >= 8 for face in roll each 6d10!))": lambda: icepool.lowest(
        9, 6 @ Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=10)
    ),
    "sum(max(roll d20, roll d20) for turn in 1..15)": lambda: 15 @ d20.highest(2),
    "body_and_stun(12)": lambda: 12 @ d6.map(lambda face: 100 * face + (face > 1) + (face == 6)),
    "net(30)": lambda: (5 + d4).map(lambda needs: 30 @ d10.map(lambda face: (face >= needs) - (face == 1))),
    "largest_set()": lambda: d10.pool(7).largest_count(),
    "tug(1)": lambda: Die([1]).map(lambda place: place if abs(place) >= 6 else place + d4 - d4, repeat="inf"),
}


@pytest.fixture(scope="module")
def rules():
    return Rules(BOOK)


@pytest.mark.parametrize("question", CASES)
def test_agrees_with_icepool(rules, question):
    die = CASES[question]()
    expected = {value: Fraction(count, die.denominator()) for value, count in die.items() if count}
    assert rules.exactly(question) == expected
