"""Rulebooks made at random from whatever could tell a fighter that is changed in place from one that is copied."""

import random

HEAD = """
choice Stat: might, wits
record Gun:
  shots: int = 2
record Hero:
  hp: int = 14
  guard: int = 0
  tally: int = 0
  cover: int = 0
  reactions: 0.. = 1{budget}
  dazed: bool = false
  bonus: int per Stat = 0
  grudge: int per Hero = 0
  focus: percent per Hero, Stat = 10%
  gun: Gun = Gun()
stranger = Hero(hp = 5)
shared luck: int = 0
rule spite(me: Hero, foe: Hero) = me.grudge[foe] + round_down(me.focus[foe, wits] / 7%) + me.bonus[might] mod 3
rule twice_spite(me: Hero, foe: Hero, stat: Stat):
  spite(foe, me) + round_down(sum(me.focus[foe, stat] for n in 1..2) / 9%)
rule weaker(one: Hero, other: Hero) = if one.hp < other.hp then one else other
rule wary(me: Hero):
  require me.tally mod 5 != 3 else "Not now"
  me.guard mod 3
action wound(me: Hero, amount: int):
  me.hp -= amount
  me.tally += me.hp
action drain(me: Hero, foe: Hero):
  foe.guard -= 1
  me.tally += foe.guard + foe.hp
action goad(me: Hero, foe: Hero):
  me.guard += 1
  me.tally += foe.guard
action fire(gun: Gun):
  gun.shots -= 1
"""


class Author:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.has_timers, self.steps, self.actions = self.dice.random() < 0.3, 0, []

    def pick(self, *options):
        return self.dice.choice(options)

    def number(self, names):
        one, other, stat = self.pick(*names), self.pick(*names), self.pick("might", "wits")
        usual = [f"{one}.hp", f"{one}.guard", f"{one}.tally", f"{one}.bonus[{stat}]", f"{one}.grudge[{other}]"]
        usual += [f"spite({one}, {other})", f"twice_spite({one}, {other}, {stat})", "roll d4", "roll 2d3", "luck"]
        usual += [
            f"sum(each.hp for each in foes({one}))",
            f"{one}.gun.shots + {one}.cover",
            f"min({one}.guard, {other}.tally)",
        ]
        usual += [f"moments_left({one})", f"count({one}.bonus[stat] > 0 for stat in Stat)", "round_down(now())"]
        rare = [f"wary({one})", f"wound({one}, 2).me.hp", f"weaker({one}, {other}).tally"]
        rare += [f"{self.pick(*self.actions)}({one}, {other}).foe.hp"] if self.actions else []
        return f"({self.pick(*(rare if self.dice.random() < 0.1 else usual))} mod 4)"

    def test(self, names):
        return f"{self.number(names)} {self.pick('> 0', '!= 2', '< 2')}"

    def lines(self, live, kept=(), depth=0):
        """`live` names can be changed. `kept` ones are snapshots."""
        kept, written = list(kept), []
        for _ in range(self.dice.randint(1, 4 - depth)):
            written += self.line(live, kept, depth)
        return written

    def line(self, live, kept, depth):
        one, other, names = self.pick(*live), self.pick(*live), [*live, *kept, *kept]
        number, test, stat = self.number(names), self.test(names), self.pick("might", "wits")
        self.steps += 1
        step, kind = f"step{self.steps}", self.dice.random()
        if kind < 0.4:
            place = self.pick("hp", "hp", "guard", "tally", f"bonus[{stat}]", f"grudge[{other}]", "gun.shots")
            return [self.pick(*[f"{one}.{place} -= {number}"] * 6, f"{one}.focus[{other}, {stat}] += {number} * 3%")]
        if kind < 0.6:
            done = [f"wound({one}, {number})", f"goad({one}, {other})", f"fire({one}.gun)"]
            done += [f"{action}({one}, {other})" for action in ["drain", *self.actions * 2] if one != other]
            return [f"do {self.pick(*done)}{self.pick('', f' if {test}')}"]
        if kind < 0.7:
            value = self.pick(one, f"weaker({one}, {other})", f"{one} with (guard = 7)", f"wound({one}, 0).me")
            kept.append(step)
            return [f"{step} = {value}"]
        if kind < 0.82 and depth < 2:
            head, inner = self.pick(
                (f"if {test}:", live),
                (f"for {step} in {self.pick('foes', 'allies')}({one}):", [*live, step]),
                (f"for {step} in [{one}, {other}]:", [*live, step]),
                (f"for {step} in 1..2:", live),
            )
            return [head, *(f"  {line}" for line in self.lines(inner, kept, depth + 1))]
        rest = [[f"require {test} or roll d2 == 1"], [f"luck += {number}"], [f"delay {one} by 1 if {test}"]]
        rest += [[f"spend 1 from {one}.reactions"], [f'say "{{wary({one})}}"']]
        rest += [[f"{step} = do wound({one}, 1)", f"{other}.guard += 1", f"{one}.tally += {step}.me.guard"]]
        rest += [[f"{step} = foes({one})", f"{other}.hp -= 1", f"{one}.tally += sum(each.hp for each in {step})"]]
        rest += [[f"{one}.hp -= {number} for {step} in 1..2"], [f"{one}.dazed = {test}"]]
        timed = [[f"{one}.cover += 2 lasting 1"], [f"{one}.dazed = true until round_ends while {other}.hp > 6"]]
        return self.pick(*rest, *(timed * 2 if self.has_timers else [[f"me = {other} with (tally = 1)"]]))

    def block(self, head, lines):
        return "\n".join([head, *(f"  {line}" for line in lines)])

    def rulebook(self):
        both, blocks = ["me", "foe"], []
        for name in ("first_move", "second_move", "third_move"):
            early = [*self.lines(both), self.pick("windup: 1", "takes: 1 + me.guard mod 2")] * (
                self.dice.random() < 0.2
            )
            blocks.append(self.block(f"action {name}(me: Hero, foe: Hero):", early + self.lines(both)))
            if self.dice.random() < 0.3:
                stops = [f'stop "No" if {self.test(both)}'] * (self.dice.random() < 0.4)
                head = f"trigger {self.pick('', '_')}on_{name} {'before' if stops else 'after'} {name}:"
                blocks.append(self.block(head, [*self.lines(both), *stops, f"foe.tally += 1 if {self.test(both)}"]))
            self.actions.append(name)
        early = ["friend.tally += 1", "windup: 1"] * (self.dice.random() < 0.3)
        blocks.append(self.block("action aid(me: Hero, friend: Hero):", early + self.lines(["me", "friend"])))
        if self.dice.random() < 0.3:
            head = f"trigger upkeep(me: Hero) at {self.pick('turn_start', 'round_end', 'out')}:"
            blocks.append(self.block(head, [*self.lines(["me"]), "me.tally += 1"]))
        lines = self.pick(["initiative: [roll d3, 1]", "limit: 4"], ["initiative: me.hp / 3", "limit: 5"])
        lines += [f"ties: {self.pick('together', 'at_random', 'in_order')}"]
        lines += [f"out: {self.pick('me.hp <= 4', 'me.hp + me.bonus[might] + me.gun.shots <= 4')}"]
        lines += self.pick([], [], ["target: -foe.hp"], ["flees: sum(each.tally for each in side) > 25"])
        lines += self.pick([], ["down: me.guard < -2"], ["cannot_act: me.dazed"])
        lines += ["turn:", "  first_move(foe = me) if roll d6 == 1"]
        lines += [f"  aid(friend = {self.pick('me', 'stranger', 'first(foes(me), 1)[1]')}) if roll d4 == 1"]
        lines += [f"  {name} if roll d3 == 1" for name in self.actions] + ["  third_move"]
        head = HEAD.format(budget=self.pick("", " each turn"))
        return "\n".join([head, *blocks, self.block("combat brawl for Hero:", lines)]) + "\n"
