"""Every kind of turn order on the one clock. Each story was worked out on paper from the reference."""

from fractions import Fraction

from tests.fights.arena import lines, play, rules, story

HEAVY = """
action heavy(me: Fighter, foe: Fighter):
  windup: 1
  recovery: 2
  foe.hp -= 5
"""
TIMED = """
action swing(me: Fighter, foe: Fighter):
  takes: roll d6
  foe.hp -= me.power
"""


def test_turns_in_a_cycle():
    book = rules("initiative: me.speed")
    fight = play(book, [("A", {"speed": 1}), ("B", {"speed": 3, "hp": 1})], ("C", {"speed": 2, "hp": 3}))
    assert story(fight) == lines("1@3 B hit C, 1@2 C hit A, 1@1 A hit C, 2@3 B hit C, 2@3 C out")
    assert (fight.result.winner, fight.result.rounds, fight.result.at_limit) == (1, 2, False)


def test_attacks_spread_over_a_countdown():
    book = rules("initiative:\n    total = roll d20\n    [total * i / me.speed for i in 1..me.speed]", "limit: 1")
    fight = play(book, ("A", {"speed": 4}), ("B", {"speed": 3}), rolling=[17, 9])
    assert story(fight) == lines("""
        1@17 A hit B, 1@12.75 A hit B, 1@9 B hit A, 1@8.5 A hit B, 1@6 B hit A, 1@4.25 A hit B, 1@3 B hit A""")
    assert (fight.result.winner, fight.result.rounds, fight.result.at_limit) == (None, 1, True)


def test_lowest_first():
    book = rules("initiative: [roll d10, 7]", "order: lowest_first", "ties: in_order", "limit: 1")
    fight = play(book, "A", "B", rolling=[9, 2])
    assert story(fight) == lines("1@2 B hit A, 1@7 A hit B, 1@7 B hit A, 1@9 A hit B")


def test_in_a_simultaneous_round_the_fallen_still_strike():
    fight = play(rules("initiative: [1]"), ("A", {"hp": 2}), ("B", {"hp": 2}))
    assert story(fight) == lines("1@1 A hit B, 1@1 B hit A, 2@1 A hit B, 2@1 B hit A, 2@1 A out, 2@1 B out")
    assert (fight.result.winner, fight.result.at_limit) == (None, False)


def test_ties_in_order_let_the_first_blow_count():
    fight = play(rules("initiative: [1]", "ties: in_order"), ("A", {"hp": 1}), ("B", {"hp": 1}))
    assert story(fight) == lines("1@1 A hit B, 1@1 B out")


def test_passes_at_ten_less_each():
    passes = "initiative:\n    total = me.speed + roll d6\n    [total - 10 * i for i in 0..3 if total > 10 * i]"
    fight = play(
        rules(passes, "order: in_passes", "limit: 1"), ("A", {"speed": 20}), ("B", {"speed": 6}), rolling=[4, 5]
    )
    assert story(fight) == lines("1@24 A hit B, 1@11 B hit A, 1@14 A hit B, 1@1 B hit A, 1@4 A hit B")
    assert [event.pass_number for event in fight.events if event.kind == "land"] == [1, 1, 2, 2, 3]


def test_fixed_phases_by_speed():
    phases = "initiative: [round_up(12 * i / me.speed) for i in 1..me.speed]"
    book = rules(phases, "order: lowest_first", "tiebreak: me.power", "limit: 1")
    fight = play(book, ("A", {"speed": 2}), ("B", {"speed": 4, "power": 2}))
    assert story(fight) == lines("1@3 B hit A, 1@6 B hit A, 1@6 A hit B, 1@9 B hit A, 1@12 B hit A, 1@12 A hit B")


def test_a_tiebreak_is_rolled_only_for_a_tie_and_what_is_left_goes_together():
    book = rules("initiative: me.speed", "tiebreak: roll d6", "limit: 1")
    fight = play(book, [("A", {"hp": 1}), ("B", {"speed": 2})], ["C", "D"], rolling=[3, 3, 5])
    assert story(fight) == lines("1@2 B hit C, 1@1 D hit A, 1@1 A out, 1@1 C hit B")
    fight = play(book, [("A", {"hp": 1}), ("B", {"speed": 2})], ["C", "D"], rolling=[5, 3, 5])
    assert story(fight) == lines("1@2 B hit C, 1@1 A hit C, 1@1 D hit A, 1@1 A out, 1@1 C hit B")


def test_an_empty_initiative_sits_the_round_out():
    book = rules("initiative: if now() >= me.speed then [1] else []", "limit: 3")
    assert story(play(book, ("A", {"speed": 3}), ("B", {"speed": 2}))) == lines("2@1 B hit A, 3@1 A hit B, 3@1 B hit A")


def test_a_timeline_with_rolled_attack_times():
    fight = play(rules("tactic: swing", more=TIMED), ("A", {"hp": 2}), ("B", {"hp": 3}), rolling=[2, 3, 4, 3])
    assert story(fight) == lines("""
        @0 A start, @0 B start, @2 A swing B, @2 A start, @3 B swing A, @3 B start
        @6 A swing B, @6 B swing A, @6 A out""")
    assert (fight.result.winner, fight.result.time) == (2, 6)


def test_starts_and_recovery_on_a_timeline():
    book = rules("tactic: heavy", "starts: me.speed / 2", more=HEAVY)
    fight = play(book, ("A", {"speed": 1}), ("B", {"speed": 4}))
    assert story(fight) == lines("""
        @0.5 A start, @2 B start, @2.5 A heavy B, @4 B heavy A
        @4.5 A start, @6 B start, @6.5 A heavy B, @6.5 B out""")
    assert fight.result.time == Fraction(13, 2)


def test_an_instant_action_lands_in_the_moment_that_it_is_chosen():
    jab = "action jab(me: Fighter, foe: Fighter):\n  takes: 0\n  recovery: me.speed\n  foe.hp -= 1"
    fight = play(rules("tactic: jab", more=jab), ("A", {"speed": 2, "hp": 2}), ("B", {"speed": 3}))
    assert story(fight) == lines("@0 A jab B, @0 B jab A, @2 A jab B, @3 B jab A, @3 A out")


def test_windup_and_recovery_carry_over_the_end_of_a_round():
    book = rules("initiative: if me.speed == 1 then [3, 2, 1] else []", "tactic: heavy", "limit: 4", more=HEAVY)
    fight = play(book, "A", ("B", {"speed": 0, "hp": 99}))
    assert story(fight) == lines("""
        1@3 A start, 1@2 A heavy B, 1@1 A wait
        2@3 A wait, 2@2 A start, 2@1 A heavy B
        3@3 A wait, 3@2 A wait, 3@1 A start
        4@3 A heavy B, 4@2 A wait, 4@1 A wait""")


def test_a_dodge_costs_the_next_attack():
    thrust = """
    action thrust(me: Fighter, foe: Fighter):
      dodged = moments_left(foe) > 0 and roll d6 >= 4
      delay foe by 1 if dodged
      foe.hp -= 1 if not dodged
    """
    book = rules("initiative: if me.speed == 2 then [9, 8, 7] else [6, 5]", "tactic: thrust", "limit: 1", more=thrust)
    fight = play(book, ("A", {"speed": 2}), "B", rolling=[6, 1, 2])
    assert story(fight) == lines("1@9 A thrust B, 1@8 A thrust B, 1@7 A thrust B, 1@6 B wait, 1@5 B thrust A")
    assert [side[0].hp for side in fight.result.sides] == [9, 8]
    fight = play(
        book, ("A", {"speed": 2}), "B", rolling=[6, 6]
    )  # With both attacks spent, B cannot dodge a third time.
    assert story(fight)[3:] == lines("1@6 B wait, 1@5 B wait")
    assert [side[0].hp for side in fight.result.sides] == [10, 9]


SHOVE = HEAVY + "action shove(me: Fighter, foe: Fighter):\n  recovery: 9\n  delay foe by 2\n"


def test_a_delay_postpones_a_windup():
    tactic = 'tactic: if me.name == "A" then heavy else shove'
    book = rules('initiative: if me.name == "A" then [9, 7, 5, 3] else [8]', tactic, "limit: 1", more=SHOVE)
    assert story(play(book, "A", "B")) == lines("1@9 A start, 1@8 B shove A, 1@7 A wait, 1@5 A wait, 1@3 A heavy B")
    fight = play(rules(tactic, "limit: 2", more=SHOVE), "A", "B")
    assert story(fight) == lines("@0 A start, @0 B start, @1 B shove A, @4 A heavy B")


def test_morale():
    flees = "flees: any(x.hp <= 0 for x in side) and roll 2d6 < 7"
    book = rules("initiative: me.speed", flees)
    fight = play(book, ("A", {"speed": 2}), [("B", {"hp": 1}), ("C", {"hp": 5})], rolling=[7, 6])
    assert story(fight) == lines("1@2 A hit B, 1@2 B out, 1@1 C hit A, 2@2 A hit C, 2@1 C hit A, 2@ C fled")
    assert (fight.result.winner, fight.result.rounds, fight.result.sides[1][1].hp) == (1, 2, 4)


def test_a_side_that_has_won_is_not_asked_to_flee():
    assert play(rules("initiative: 1", "flees: roll d6 > 0"), "A", ("B", {"hp": 1})).result.winner == 1
    assert play(rules("initiative: 1", "flees: true", "ties: in_order"), "A", "B").result.winner == 2
    assert play(rules("initiative: 1", "flees: true"), "A", "B").result.winner is None


def test_round_start_comes_before_initiative_and_round_end_favours_nobody():
    upkeep = """
    action rouse(me: Fighter):
      me.speed += roll d4
    action bleed(me: Fighter):
      me.hp -= 9
    """
    book = rules("initiative: me.speed", "round_start: rouse", "round_end: bleed", more=upkeep)
    fight = play(book, "A", "B", rolling=[1, 3])
    assert story(fight) == lines("""
        1@ A rouse, 1@ B rouse, 1@4 B hit A, 1@2 A hit B, 1@ A bleed, 1@ B bleed, 1@ A out, 1@ B out""")
    assert fight.result.winner is None


def test_three_sides_and_the_first_highest_target():
    book = rules("initiative: me.speed", "target: -foe.hp", "ties: in_order")
    fight = play(book, ("A", {"speed": 3, "hp": 2}), ("B", {"speed": 2, "hp": 1}), ("C", {"hp": 1}))
    assert story(fight) == lines("1@3 A hit B, 1@3 B out, 1@1 C hit A, 2@3 A hit C, 2@3 C out")


def test_a_target_who_is_out_when_the_blow_lands_is_chosen_anew():
    book = rules("tactic: swing", more=TIMED)
    fight = play(book, ["A", "B"], [("C", {"hp": 1}), ("D", {"hp": 1})], rolling=[1, 2, 6, 6, 6])
    assert story(fight)[4:] == lines("@1 A swing C, @1 C out, @1 A start, @2 B swing D, @2 D out")
