"""The odds benchmark's questions in icepool, each written several ways so that the fastest can be taken.

With no argument it lists the ways. With a question and a way it times that once, so that every cache is cold.
"""

import json
import sys
import time
from fractions import Fraction
from functools import cache

import icepool
from icepool import Die, Reroll, d, d6, d8, d10, d20


def hundred_dice():
    return 100 @ d6


def hundred_dice_by_doubling():
    @cache
    def total(count):
        return d6 if count == 1 else total(count // 2) + total(count - count // 2)

    return total(100)


def highest_five():
    return d10.highest(20, 5)


def highest_five_of_pool():
    return d10.pool(20).highest(5).sum()


def successes(pool, difficulty):
    """One explosion settles any difficulty up to 12."""
    return pool @ (d6.explode(depth=1) >= difficulty)


def opposed():
    return successes(12, 8) - successes(12, 5)


def botching_by_vectors():
    die = d6.explode(depth=1).map(lambda face: icepool.Vector((int(face >= 8), int(face == 1))))
    return (30 @ die).map(lambda counts: (counts[0], int(counts[1] == 30)), star=False)


def botching_by_fold():
    die = d6.explode(depth=1).map(lambda face: (int(face >= 8), int(face == 1)))

    @cache
    def pool(count):
        if count == 1:
            return die
        halves = pool(count // 2), pool(count - count // 2)
        return icepool.map(lambda one, other: (one[0] + other[0], one[1] & other[1]), *halves, star=False)

    return pool(30)


def botching_by_pool():
    class Tally(icepool.MultisetEvaluator):
        def next_state(self, state, order, outcome, count):
            hits, botch = state or (0, 1)
            return hits + count * (outcome == 2), int(botch and (outcome == 0 or not count))

    return Tally().evaluate(d6.explode(depth=1).map(lambda face: (face > 1) + (face >= 8)).pool(30))


def blows():
    return (d20 >= 9).if_else(d8 + 1, 0).simplify(), (d20 >= 12).if_else(2 @ d6, 0).simplify()


def winner(first, second):
    return 1 if first > 0 else 2 if second > 0 else 0


def duel_by_recursion():
    """The general solver, `repeat="inf"`, takes about a hundred times as long."""
    dealt, taken = blows()
    rounds = icepool.map(lambda one, other: (one, other) if one or other else Reroll, dealt, taken)
    moves, weights = rounds.outcomes(), rounds.quantities()

    @cache
    def duel(first, second):
        if first <= 0 or second <= 0:
            return winner(first, second)
        return Die([duel(first - lost, second - won) for won, lost in moves], times=weights).simplify()

    return duel(21, 21)


@cache
def clash(attack, defence):
    pairs = min(attack, defence)
    return d(6).pool(attack).highest(pairs).sort_pair(">", d(6).pool(defence).highest(pairs)).size()


def battle_by_recursion():
    @cache
    def battle(attackers, defenders):
        if not attackers or not defenders:
            return attackers - defenders
        pairs, wins = min(attackers, defenders, 2), clash(min(attackers, 3), min(defenders, 2))
        return Die([battle(attackers - pairs + won, defenders - won) for won in wins], times=wins.quantities())

    return battle(20, 20)


def battle_by_rounds():
    def step(attackers, defenders):
        if not attackers or not defenders:
            return attackers, defenders
        pairs = min(attackers, defenders, 2)
        return clash(min(attackers, 3), min(defenders, 2)).map(lambda won: (attackers - pairs + won, defenders - won))

    return Die([(20, 20)]).map(step, repeat=39, star=True).map(lambda one, other: one - other, star=True)


WAYS = {
    "sum": [hundred_dice, hundred_dice_by_doubling],
    "keep": [highest_five, highest_five_of_pool],
    "opposed": [opposed],
    "botch": [botching_by_vectors, botching_by_fold, botching_by_pool],
    "duel": [duel_by_recursion],
    "battle": [battle_by_recursion, battle_by_rounds],
}

if len(sys.argv) == 1:
    print(json.dumps({question: [way.__name__ for way in ways] for question, ways in WAYS.items()}))
else:
    way = next(way for way in WAYS[sys.argv[1]] if way.__name__ == sys.argv[2])
    (2 @ d(3)).map(abs).highest(3, 2) + d(3).pool(2).sum()  # Other dice, so that nothing is left to import.
    start = time.process_time()
    die = way()
    outcomes = [(value, Fraction(count, die.denominator())) for value, count in die.items() if count]
    seconds = time.process_time() - start
    print(json.dumps({"seconds": seconds, "outcomes": [(value, str(chance)) for value, chance in outcomes]}))
