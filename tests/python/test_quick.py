"""Quick code throws the same dice, and comes to the same ends, as the code that a program imports."""

from functools import cache

import pytest

from rulec import load
from rulec.project import open_book
from rulec.runtime.errors import LimitError, RuleError
from rulec.runtime.fight.fighting import fight
from rulec.runtime.kinds import BaseRecord
from rulec.runtime.limits import metering
from rulec.runtime.roller import Roller
from tests.python.random_actions import Author
from tests.support import ROOT, compile_text, session

FROZEN = "tests/compatibility/seeded_1"
FIGHTS = [
    (f"{FROZEN}/traveller/house", "melee", "ursa", "[brawler, cutthroat, bystander]"),
    (f"{FROZEN}/palladium/house", "melee", "[boxer, demon]", "[master, monk]"),
    (f"{FROZEN}/shadowrun/house", "melee", "[wrestler, adept]", "[bouncer, duelist]"),
    (f"{FROZEN}/gurps/timeline", "melee", "[fred, hank]", "knight"),
    (f"{FROZEN}/tour/clocks", "rounds_together", "[veteran, thug]", "[thug, thug]"),
    (f"{FROZEN}/tour/clocks", "timeline_at_random", "[veteran, thug]", "[thug, thug]"),
    ("rulebooks/palladium/house", "melee", "[boxer, demon]", "[master, monk]"),
    ("rulebooks/shadowrun/house", "melee", "[wrestler, adept]", "[bouncer, duelist]"),
    ("rulebooks/gurps/ready", "melee", "[raider, fencer]", "[headsman, knight]"),
    ("rulebooks/fifth_edition/house", "battle", "party", "first(monsters, 3) + ogre"),
    ("docs/tour/ripostes", "battle", "heroes + brenna", "2 * goblin + cave_spider"),
    ("docs/tour/cards", "showdown", "2 * Gunslinger()", "Gunslinger(hp = 5)"),
    ("tests/python/scenes", "brawl", "[ann, left]", "[bob, right with (dazed = true)]"),
]


@cache
def opened(name):
    return open_book(ROOT / f"{name}.rulec")


def outcome(function, seed):
    """What it gives, and the next throw, which shows that it threw as many dice."""
    roller = Roller(seed)
    try:
        with metering():
            return function(roller=roller), roller.roll(1, 10**6)
    except RuleError as error:
        return str(error)


@pytest.mark.parametrize(("name", "combat", "one", "other"), FIGHTS)
def test_a_seeded_fight_ends_the_same(name, combat, one, other):
    book = opened(name)
    sides = [book.session.value(book.expression(side)) for side in (one, other)]
    plain, quick = book.session.combat(combat), book.session.quick_combat(combat)
    for seed in range(12):
        played = outcome(lambda roller: fight(plain, *sides, roller=roller), seed)
        assert outcome(lambda roller: fight(quick, *sides, roller=roller), seed) == played


@pytest.mark.parametrize("seed", range(40))
def test_no_rule_can_tell_that_fighters_change_in_place(seed):
    text = Author(seed).rulebook()
    analysis, running = compile_text(text), session(text)
    sides = [running.value(analysis.expression(f"[Hero(), Hero({field})]")) for field in ("guard = 1", "hp = 9")]
    plain, quick = running.combat("brawl"), running.quick_combat("brawl")
    for dice in range(6):
        played = outcome(lambda roller: fight(plain, *sides, roller=roller), dice)
        assert outcome(lambda roller: fight(quick, *sides, roller=roller), dice) == played


DUEL = """
record Hero:
  hp: int = 10
  seen: int = 0
shared luck: int = 0
{more}
action wound(me: Hero):
  me.hp -= 3
action poke(me: Hero, foe: Hero):
{lines}
action rest(me: Hero):
  me.seen += 0
combat duel for Hero:
  initiative: 1
  ties: in_order
  limit: 2
  out: me.hp <= 0
  down: me.hp == 1
  turn:
    poke{aim} if me.seen < 100
    rest
"""
SCENIC = "luck += 1; "
HAZARDS = {
    # The lines of the first hero's action, taken twice; and then that hero's `seen` and hit points, and the other's.
    "a snapshot": ("before = foe; foe.hp -= 3; me.seen += before.hp", {}, (17, 10, 4)),
    "a snapshot, after a do": (f"{SCENIC}before = foe; do wound(foe); me.seen += before.hp", {}, (17, 10, 4)),
    "a list": (f"{SCENIC}all_foes = foes(me); foe.hp -= 3; me.seen += all_foes[1].hp", {}, (17, 10, 4)),
    "a result": ("done = do wound(foe); foe.hp -= 1; me.seen += done.me.hp", {}, (10, 10, 2)),
    "a loop": (f"{SCENIC}before = foe; for n in 1..2:;   me.seen += before.hp;   foe.hp -= 2", {}, (32, 10, 2)),
    "a branch": (f"{SCENIC}before = foe; foe.hp -= 3 if me.hp > 0; me.seen += before.hp", {}, (17, 10, 4)),
    "what would happen": ("me.seen += wound(foe).me.hp", {}, (14, 10, 10)),
    "a late failure": ("foe.hp -= 3; require foe.hp > 5", {}, (0, 10, 7)),
    "a failure in a later turn": (f"{SCENIC}for n in 1..2:;   require foe.hp > 7;   foe.hp -= 3", {}, (0, 10, 10)),
    "two names, kept apart": ("me.hp -= 3; me.seen += foe.hp", {"aim": "(foe = me)"}, (17, 4, 10)),
    "two names, in a scene": (f"{SCENIC}me.hp -= 3; me.seen += foe.hp", {"aim": "(foe = me)"}, (11, 4, 10)),
    "a step from before the blow": ("before = foe; foe.hp -= 3; takes: 1; me.seen += before.hp", {}, (17, 10, 4)),
    "a shared fighter": (
        "me.seen += (last otherwise me).hp; last = foe; foe.hp -= 3",
        {"more": "shared last: Hero or none = none"},
        (20, 10, 4),
    ),
    "what a rule sees of the fight": (
        "me.hp -= 3; me.seen += mirror(me)",
        {"more": "rule mirror(me: Hero) = foes(foes(me)[1])[1].hp"},
        (17, 4, 10),
    ),
    "a result that is only read": (f"{SCENIC}maybe = wound(foe); me.seen += maybe.me.hp", {}, (14, 10, 10)),
    "a change in an action that is done": (
        f"{SCENIC}before = foe; do maul(foe); me.seen += before.hp",
        {"more": "action maul(me: Hero):\n  luck += 1\n  me.hp -= 3"},
        (17, 10, 4),
    ),
    "a fall": ("foe.hp -= 10; me.seen += 1", {}, (1, 10, 0)),
}


@pytest.mark.parametrize(("lines", "options", "expected"), HAZARDS.values(), ids=HAZARDS)
def test_where_a_copy_would_show_it_is_kept(lines, options, expected):
    body = "\n".join(f"  {line}" for line in lines.split("; "))
    text = DUEL.format(**{"more": "", "aim": "", "lines": body} | options)
    running = session(text)
    hero, other = running.value(compile_text(text).expression("[Hero(), Hero(seen = 100)]"))
    for combat in (running.combat("duel"), running.quick_combat("duel")):
        (me,), (foe,) = fight(combat, hero, other).sides
        assert (me.seen, me.hp, foe.hp) == expected
    assert (hero.hp, hero.seen, other.hp) == (10, 0, 10)


def test_a_foe_who_goes_down_as_an_action_starts_is_replaced():
    text = DUEL.format(more="", aim="", lines="  foe.hp -= 9\n  windup: 1\n  foe.seen += 5")
    text = text.replace("in_order", "together")
    running = session(text)
    hero, other = running.value(compile_text(text).expression("[Hero(), Hero(seen = 100)]"))
    for combat in (running.combat("duel"), running.quick_combat("duel")):
        foes = fight(combat, hero, [other, other]).sides[1]
        assert [(foe.hp, foe.seen) for foe in foes] == [(1, 100), (10, 105)]


def test_a_simulated_fight_copies_each_fighter_only_as_it_begins(monkeypatch):
    book = opened("rulebooks/traveller/house")
    sides = [book.session.value(book.expression(side)) for side in ("fighter_r", "fighter_l")]
    combat, copies = book.session.quick_combat("melee"), []
    copy = BaseRecord._with
    monkeypatch.setattr(BaseRecord, "_with", lambda record, **changes: copies.append(record) or copy(record, **changes))
    result = fight(combat, *sides, roller=Roller(1))
    assert result.winner
    assert sum(type(record) is combat.fighter for record in copies) == 4  # To number each, and to play it.


RULES = """
choice Stat: might, wits
record Kit:
  blade: dice = d4 + d6
record Hero:
  name: text = ""
  hp: 0..9 = 5
  guard: int = 0
  bonus: int per Stat = 0
  grudge: int per Hero = 0
  debt: int per Hero, Stat = 0
  kit: Kit = Kit()
ann = Hero("Ann")
bob = Hero("Bob", kit = Kit(d6 + d4))
rule spite(me: Hero, foe: Hero) = sum(me.bonus[stat] * me.grudge[foe] + me.hp / 2 for stat in Stat)
rule best_blade(me: Hero) = best(me.kit.blade for stat in Stat by me.bonus[stat] / 2) otherwise d4
rule share(top: 0..3, bottom: int):
  unread = 6 / bottom
  twice = 2 * top
rule grudging(me: Hero, foe: Hero) = sum(me.grudge[foe] * n / 2 for n in 1..3)
rule grudged(me: Hero, foe: Hero, n: int) = grudging(me with (hp = 1), foe) + grudging(foe, me) + n / 2
rule holding(me: Hero, foe: Hero, stat: Stat) = sum(me.debt[foe, stat] * n / 2 for n in 1..3)
rule held(me: Hero, foe: Hero) = holding(me, foe, might) + sum(n / 3 for n in 1..2)
rule rebuilt(me: Hero, foe: Hero) = grudging(owed, foe) + sum(me.hp / n for n in 1..2)
rule shadowed(me: Hero, stat: Stat) = sum(me.bonus[stat] / 2 for stat in Stat)
rule odds_on(low: percent, n: int) = max(low, 2 * low - n * 5%) + sum(low * rank(stat) for stat in Stat) - -low
action owe(me: Hero, foe: Hero):
  me.grudge[foe] = 2
  me.debt[foe, might] = 3
owed = owe(ann, bob).me
action taunt(me: Hero, foe: Hero):
  me.bonus[if roll d2 == 1 then might else wits] += roll d3
  me.grudge[foe] += 1
  me.hp += roll d6
  me.guard = me.hp
  me.hp -= 1
"""


@pytest.mark.parametrize(
    "question",
    [
        "spite(taunt(ann, bob).me, if roll d2 == 1 then ann else bob)",
        "roll best_blade(if roll d2 == 1 then ann else bob)",  # Equal dice, which are thrown in another order.
        "share(roll d4, roll d3 - 1).twice",  # An argument out of range, and an unread step that fails.
        "taunt(ann, bob).me",
        "grudged(taunt(ann, bob).me, if roll d2 == 1 then ann else bob, roll d2)",
        "held(owed, if roll d2 == 1 then ann else bob) + roll d3",
        "rebuilt(ann, if roll d2 == 1 then ann else bob) + roll d3",
        "shadowed(taunt(ann, bob).me, might)",
        "[odds_on(roll d4 * 2.5%, roll d3), best(n * 1% for n in 1..3 by (n * roll d3) * 2%) otherwise 0%]",
        "[4, 5, 6][roll d4] + min(roll d6, roll 2d3) + max(roll d20, roll d2) * 2 ^ 40",
    ],
)
def test_values_and_errors_are_the_same(question):
    analysis, running = compile_text(RULES), session(RULES)
    expr = analysis.expression(question)
    quick = running.thrower(expr, {})
    found = [outcome(quick, seed) for seed in range(60)]
    assert found == [outcome(lambda roller: running.value(expr, roller), seed) for seed in range(60)]
    assert len(set(map(str, found))) > 3


@pytest.mark.parametrize(
    "text",
    [
        "rule r0(n: int) = n + roll d2\n" + "".join(f"rule r{n + 1}(n: int) = r{n}(n) + r{n}(n)\n" for n in range(40)),
        "rule r40(n: int) = sum(sum(roll d2 for b in 1..9000) for a in 1..9000)",
        "rule r40(n: int) = if roll d2 > 5 then 0 else again(n + 1)",
        "table t(throw: d2):\n  | d2 | Text |\n  | 1-2 | {roll on t} |\nrule r40(n: int) = roll on t",
    ],
    ids=["doubling", "loops", "again", "recursion"],
)
def test_work_stays_bounded(text):
    quick = session(text).thrower(compile_text(text).expression("r40(1)"), {})
    with pytest.raises(LimitError), metering():
        quick(roller=Roller(1))


def test_a_trigger_counts_only_when_it_does_something(write):
    text = """
record Hero:
  hp: int = 3
action poke(me: Hero, foe: Hero):
  harm = 1
  foe.hp -= harm
trigger sting after poke.harm:
  harm = 2 if foe.hp == 3
trigger taunt after poke:
  say "Ha." if foe.hp <= 0
combat duel for Hero:
  initiative: me.hp
  ties: in_order
  out: me.hp <= 0
  tactic: poke
"""
    counts = load(write("duel.rulec", text)).simulate("duel", "Hero()", "Hero()", runs=1, seed=1)
    # Each stings once, from 3 to 1. Then the first pokes the second out, and taunts.
    assert counts.reached == ({"sting": 1, "taunt": 1}, {"sting": 1})
