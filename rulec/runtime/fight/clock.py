"""The fight clock: who acts next.

It moves by one line or action at a time, from one Position to the next. So a fight can stop and be saved between any
two steps, and exact odds can take the same steps down every branch.
"""

from collections.abc import Callable
from typing import Any, assert_never

from ..limits import THREAD, charge
from ..numbers import number_text
from ..roller import Roller
from . import wearing
from .combat import Combat
from .position import Phase, Task
from .referee import OVER, SMALL_WORK, Watcher
from .roster import Roster
from .scene import Scene
from .turns import SETTLE, Turns

COSTLY = frozenset(
    [Phase.TRIGGER, Phase.STARTS, Phase.UPKEEP, Phase.INITIATIVE, Phase.TIEBREAK, Phase.MOMENT,
     Phase.ACT, Phase.SAVE, Phase.MORALE]
)  # fmt: skip
"""The steps that are counted as work. Only a few others can come between two of these."""

# Python 3.11 is slow to look a member up.
_CHOOSE, _LAND, _SIDES, _MORALE, _INITIATIVE = Phase.CHOOSE, Phase.LAND, Phase.SIDES, Phase.MORALE, Phase.INITIATIVE
_MOMENT: Task = (Phase.MOMENT, -1, None)
_NEXT: Task = (Phase.NEXT, -1, None)
_ARRIVE: Task = (Phase.ARRIVE, -1, None)


class Clock(Turns):
    """A fight, at its opening position."""

    def __init__(self, combat: Combat[Any], roster: Roster, roller: Roller, watch: Watcher | None = None) -> None:
        super().__init__(combat, roster, roller, watch)
        self.runs_on = False
        self.limit: int | None = self.time.default_limit if combat.limit is None else combat.limit
        opening: list[Task] = [*self._at_rounds_edge("round_start"), (Phase.EVERYONE, -1, (_INITIATIVE, None))]
        closing: list[Task] = [*self._at_rounds_edge("round_end"), (Phase.ROUND_END, -1, True)]
        self._round_opening, self._round_closing = opening[::-1], closing[::-1]  # As on the agenda.

    def run(self) -> None:
        """Take steps until the fight is over. The caller has entered the meter."""
        agenda, meter, cost = self.at.agenda, THREAD.meter, self.cost
        unsettled = self._status_sees_fight or self._changed
        self.runs_on = True
        try:
            while (task := agenda.pop()) is not OVER:
                if task is SETTLE and not unsettled:
                    continue
                phase, index, detail = task
                step, is_costly = _STEPS[phase]
                if is_costly:
                    meter.left -= cost
                    if meter.left < 0:
                        charge(0)
                step(self, index, detail)
        finally:
            self.runs_on = False
        agenda.append(OVER)

    def step(self) -> None:
        """Take one step, without counting it."""
        phase, index, detail = self.at.agenda.pop()
        _STEPS[phase][0](self, index, detail)

    def _open(self, _: int, __: None) -> None:
        if not self._settle(None):  # Nothing has happened to those who begin down or out, so no trigger runs.
            return
        first = _ARRIVE if not self.combat.starts else (Phase.EVERYONE, -1, (Phase.STARTS, None))
        self._then(*self._at_rounds_edge("fight_start"), (Phase.ROUND_END, -1, False) if self.has_rounds else first)

    def _stay_over(self, _: int, __: None) -> None:
        self._end()

    def _for_everyone(self, _: int, step: tuple[Phase, Any]) -> None:
        phase, detail = step
        everyone = self.at.everyone()
        if self.runs_on and phase is _INITIATIVE:
            charge(self.cost * (len(everyone) - 1))
            for index in everyone[:-1]:
                self._ask_initiative(index)
            del everyone[:-1]
        for index in everyone[::-1]:
            self.at.agenda.append((phase, index, detail))

    def _settle_up(self, _: int, __: None) -> None:
        if not self.at.is_together:
            self._settle(SETTLE)

    def _run_trigger(self, index: int, number: int) -> None:
        trigger = self.combat.triggers[number]
        if not trigger.takes_fighter:
            self._adopt(trigger.name, trigger.run(self.scene(), self.roller))
        elif self.at.still_in[index] or trigger.event == "out":
            self._adopt(trigger.name, trigger.run(self.at.fighters[index], self.scene(), self.roller))
        if self.watch:
            self.watch.event("trigger", index if trigger.takes_fighter else -1, trigger)
        self._wear(wearing.action_ends)

    def _roll_start(self, index: int, _: None) -> None:
        self._ask_start(index)
        if not self.at.agenda:
            self._advance()

    def _ask_start(self, index: int) -> None:
        assert self.combat.starts
        time = self.combat.starts(self.at.fighters[index], self.scene(), self.roller)
        if time < 0:
            raise self.refusal(f"Times cannot be negative, but starts is {number_text(time)} for fighter {index + 1}.")
        self.time.hold(index, time)
        self._tell("initiative", index, value=(time,))

    def _join(self, index: int, _: None) -> None:
        """Give a newcomer its first moment: with rounds, those of this one that have not gone by."""
        at, lowest_first = self.at, self.combat.order == "lowest_first"
        if not self.has_rounds:
            if self.combat.starts:
                self._ask_start(index)
            return
        self._ask_initiative(index)
        now: Any = (-at.pass_number, at.moment) if at.pass_number else at.moment
        own = [(key, index) for key, _ in at.answers if (key >= now if lowest_first else key <= now)]
        at.answers = [(key, one) for key, group in at.later for one in group] + own
        at.left[index], at.later = len(own), at.take_ranking(reverse=lowest_first)

    # Rounds.

    def _at_rounds_edge(self, event: str) -> list[Task]:
        """An event's triggers and then its line. Nobody drops out until everyone has had one of them."""
        tasks: list[Task] = []
        for task in self._trigger_tasks(event, -1):
            phase, _, number = task
            tasks += [(Phase.EVERYONE, -1, (phase, number)) if self.combat.triggers[number].takes_fighter else task]
            tasks += [SETTLE]
        if getattr(self.combat, event, None):
            tasks += [(Phase.EVERYONE, -1, (Phase.UPKEEP, event)), SETTLE]
        return tasks

    def _new_round(self) -> None:
        if self.at.now == self.limit:
            self._end()
            return
        self.at.now += 1
        self._tell("round")
        self.at.agenda += self._round_opening
        if self.combat.reads_now:
            self._scene = None
            self._wear(Scene.settled)
            self._then(SETTLE)

    def _keep_up(self, index: int, line: str) -> None:
        if plan := getattr(self.combat, line)(self.at.fighters[index], self._scene or self.scene(), self.roller):
            self._do_at_once(index, plan[0], index, plan[1])

    def _roll_initiative(self, index: int, _: None) -> None:
        self._ask_initiative(index)
        if not self.at.agenda:
            self.at.later = self.at.take_ranking(reverse=self.combat.order == "lowest_first")
            self._advance()

    def _ask_initiative(self, index: int) -> None:
        at, combat = self.at, self.combat
        assert combat.initiative
        moments = combat.initiative(at.fighters[index], self._scene or self.scene(), self.roller)
        at.left[index] = len(moments)
        if len(moments) > SMALL_WORK:
            charge(len(moments))
        if self.watch:
            self.watch.event("initiative", index, value=moments)
        for passes, moment in enumerate(moments, 1):
            at.answers.append(((-passes, moment) if combat.order == "in_passes" else moment, index))

    def _end_round(self, _: int, is_real: bool) -> None:
        sides = tuple(self.at.live) if is_real and self.combat.flees else ()
        self.at.agenda.append((_SIDES, -1, sides))
        if self.at.effects:
            self._wear(wearing.round_ends, is_real=is_real)
            self._then(SETTLE)

    def _ask_sides(self, _: int, sides: tuple[int, ...]) -> None:
        if sides := sides and tuple(filter(self.at.live.__contains__, sides)):
            self.at.agenda.append((_MORALE, -1, sides))
        else:
            self._new_round()

    def _check_morale(self, _: int, sides: tuple[int, ...]) -> None:
        """Ask one side whether it flees. Under `together` nobody leaves until every side has been asked."""
        at, combat, rest = self.at, self.combat, list(sides)
        assert combat.flees
        side = rest.pop(self.roller.pick(len(rest)) if combat.ties == "at_random" and len(rest) > 1 else 0)
        members = self.roster.members[side]
        flees = combat.flees(tuple(map(at.fighters.__getitem__, members)), self._scene or self.scene(), self.roller)
        if self.watch:
            self.watch.event("morale", members[0], value=flees)
        if flees:
            at.answers += [(True, index) for index in at.standing[side]]
        if rest and combat.ties == "together":
            at.agenda.append((_MORALE, -1, tuple(rest)))
            return
        at.agenda.append((_SIDES, -1, tuple(rest)))
        for _, index in at.answers:
            at.fled.append(index)
            self._drop(index, "fled")
        at.answers = []
        self._settle(SETTLE)

    # Moments.

    def _advance(self) -> None:
        """Find who acts next."""
        at = self.at
        while at.ranked:
            at.tied = at.those_in(at.ranked.pop()[1])
            if at.tied:
                self._open_moment()
                return
        before = at.now
        at.tied = self.time.next_moment()
        if at.now is not before and self.combat.reads_now:
            self._scene = None
        if not at.tied:
            at.agenda += self._round_closing
        elif not self.has_rounds and (self.combat.reads_now or at.effects):  # Time alone can put a fighter out.
            self._wear(wearing.time_passes, at.now - before)
            self._then(SETTLE, _ARRIVE)
        elif len(at.tied) == 1:
            at.is_together = False
            at.agenda.append(_MOMENT)
        else:
            self._arrive()

    def _arrive(self, _: int = -1, __: None = None) -> None:
        """Begin the moment that has come, or look for another if nobody is left to have it."""
        tied = self.at.tied
        if not tied:
            self._advance()
        elif self.combat.tiebreak and tied[0] != tied[-1]:
            self._then(*[(Phase.TIEBREAK, index, None) for index in dict.fromkeys(tied)])
        else:
            self._open_moment()

    def _break_tie(self, index: int, _: None) -> None:
        assert self.combat.tiebreak
        at = self.at
        score = self.combat.tiebreak(at.fighters[index], self.scene(), self.roller)
        at.answers += [(score, index)] * at.tied.count(index)
        self._tell("tiebreak", index, value=score)
        if not at.agenda:
            at.ranked = at.take_ranking()
            self._advance()

    def _open_moment(self) -> None:
        at = self.at
        at.is_together = self.combat.ties == "together" and len(at.tied) > 1
        at.agenda.append(_MOMENT)

    def _give_moment(self, _: int, __: None) -> None:
        """One of those who are tied has its turn, lands its action, or waits."""
        at, tied = self.at, self.at.tied
        index = tied.pop(self.roller.pick(len(tied)) if tied[0] != tied[-1] and self.combat.ties != "in_order" else 0)
        at.agenda.append(_NEXT)
        if self.time.use_moment(index):
            if self.has_turns:
                self._start_turn(index)
            elif self.runs_on:
                self._choose(index, None)
            else:
                at.agenda.append((_CHOOSE, index, None))
            return
        doing = at.doing[index]
        if not doing or not self.time.is_due(index):
            if self.has_rounds:
                self._tell("wait", index, doing.move if doing else None)
        else:
            at.agenda.append((_LAND, index, None))

    def _land_now(self, index: int, _: None) -> None:
        doing = self.at.doing[index]
        assert doing
        if not (self.at.is_together and self._lose_action(index)):
            self._finish(index, doing, self._foe_by_now(index, doing))
            if self.at.effects:  # It landed in nobody's turn, so this moment stands for one.
                self._wear(wearing.turn_ends, 0)

    def _go_on(self, _: int, __: None) -> None:
        """Go on from one fighter's moment."""
        at = self.at
        if at.tied and self.combat.ties == "together":
            at.agenda.append(_MOMENT)
            return
        at.is_together = False
        if (self._changed or self._status_sees_fight) and not self._settle(_NEXT):
            return
        if self.limit is not None and at.counted >= self.limit:
            self._end()
        elif at.tied:
            at.agenda.append(_MOMENT)
        else:
            self._advance()


def _step_of(phase: Phase) -> Callable[[Clock, int, Any], None]:
    match phase:
        case Phase.OPEN:
            return Clock._open
        case Phase.EVERYONE:
            return Clock._for_everyone
        case Phase.TRIGGER:
            return Clock._run_trigger
        case Phase.SETTLE:
            return Clock._settle_up
        case Phase.STARTS:
            return Clock._roll_start
        case Phase.UPKEEP:
            return Clock._keep_up
        case Phase.INITIATIVE:
            return Clock._roll_initiative
        case Phase.ARRIVE:
            return Clock._arrive
        case Phase.TIEBREAK:
            return Clock._break_tie
        case Phase.MOMENT:
            return Clock._give_moment
        case Phase.JOIN:
            return Clock._join
        case Phase.LAND:
            return Clock._land_now
        case Phase.ACT:
            return Clock._act
        case Phase.CHOOSE:
            return Clock._choose
        case Phase.TAKE:
            return Clock._take
        case Phase.BEGIN:
            return Clock._begin
        case Phase.TURN_END:
            return Clock._end_turn
        case Phase.SAVE:
            return Clock._save
        case Phase.NEXT:
            return Clock._go_on
        case Phase.ROUND_END:
            return Clock._end_round
        case Phase.SIDES:
            return Clock._ask_sides
        case Phase.MORALE:
            return Clock._check_morale
        case Phase.OVER:
            return Clock._stay_over
    assert_never(phase)


_STEPS = {phase: (_step_of(phase), phase in COSTLY) for phase in Phase}
