"""Exact odds of a fight: the clock that plays it, taken down every branch of every step."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from rulec.odds.algebra.budget import too_big
from rulec.odds.algebra.chain import solve
from rulec.odds.algebra.spread import Ended, Failure, Spread, failure, stopped
from rulec.odds.branching import Branching
from rulec.odds.planner.context import Caller
from rulec.runtime.errors import LimitError, RuleError
from rulec.runtime.fight.clock import COSTLY, Clock
from rulec.runtime.fight.combat import Combat
from rulec.runtime.fight.position import Phase, Position, Saved
from rulec.runtime.fight.results import result_of
from rulec.runtime.fight.roster import Roster, enrol, seats
from rulec.runtime.limits import LIMITS, metering
from rulec.runtime.roller import Roller
from rulec.runtime.values import Record

_ENDLESS = "The fight can never end: it comes to a point from which no side can win. Give the combat a `limit`."
_TIMES = frozenset(["rounds", "time"])
_SURVEY_AFTER = 100  # A fight's size is estimated once it has used one part in so many of the effort allowed.
_SURVEY_SHORTFALL = 2  # Fights that can be worked out have had from one to four times the states estimated.
_FEW_STATES, _MANY_STATES, _EARLY_EXCESS = 6, 200, 30
_SURVEY_STEPS = 8_000
_EFFORT_A_SURVEY_STEP = 750  # A question with little effort to spend gets a short survey.


def fight_odds(
    engine: Caller, combat: str, sides: tuple[tuple[Record, ...], ...], fields: frozenset[str] | None
) -> Spread:
    """The spread of a fight's result. Only the `fields` named (None: all) are worked out; the rest are blank."""
    rules = engine.host.combat(combat)
    try:
        roster = enrol(rules, sides)
        fight = _ExactFight(engine, rules, roster, fields)
    except LimitError:
        raise
    except RuleError as error:
        return stopped(failure(error))
    if fight.keep_time and rules.limit is None and not rules.reads_now:
        # While time is counted no state comes round again, so a stalemate must be found without counting it.
        fight.stalemates = _ExactFight(
            engine, rules, roster, frozenset(["sides"]) if fields is None else fields - _TIMES
        ).find_stalemates()
    return solve(None, fight.step, engine.budget, fight.endless, may_grow=fight.keep_time or rules.reads_now)


def _step(clock: Clock, at: Position) -> None:
    """Take a step, and those that always follow it: a position between them would only be one more to hold."""
    clock.go_to(at)
    clock.step()
    while at.phase not in COSTLY and at.phase is not Phase.OVER:
        clock.step()


def _bare(at: Position, order: list[tuple[Any, tuple[int, ...]]]) -> list[tuple[Any, tuple[int, ...]]]:
    """An order of play without its scores, or those who are out."""
    return [(None, tuple(still_in)) for _, group in order if (still_in := at.those_in(group))]


class _ExactFight:
    """The positions that one fight can reach, each under a number."""

    def __init__(self, engine: Caller, combat: Combat[Any], roster: Roster, fields: frozenset[str] | None) -> None:
        self._engine = engine
        self._combat = combat
        branching = Branching(engine, combat)
        self._branches, self._fighters = branching.branches, branching.fighters
        self._states: list[Saved] = []
        self._numbers: dict[Hashable, int] = {}
        self._keep_out = fields is None or "sides" in fields
        self._keep_shared = fields is None or "shared" in fields
        # Effects and triggers can reach those who are out, and `flees` is given them.
        self._needs_out = bool(combat.flees or engine.host.program.combats[combat.name].is_scenic)
        self.keep_time = fields is None or bool(fields & _TIMES)
        self._effort = 8 + len(roster.fighters)
        self._expected = 0.0  # How many states there seem to be.
        self._spare: list[int] = []  # The effort that was left before each state.
        self.endless = Failure(RuleError, _ENDLESS, combat.name, combat.place)
        self.stalemates: set[Saved] = set()
        self._clock = Clock(branching.combat, roster, self._branches)
        self._clock.hashes_scenes = True
        self._clock.set_scenes(unable=branching.unable)
        self._clock.limit = combat.limit

    def step(self, number: int | None) -> Spread:
        """What follows a state, by number, or the start."""
        clock, budget = self._clock, self._engine.budget

        def work() -> Hashable:
            budget.spend(self._effort)
            _step(clock, at := self._position(number))
            return self._ending() if at.phase is Phase.OVER else self._number(self._essence(at, self.keep_time))

        if self.stalemates and self._essence(self._position(number), keep_time=False) in self.stalemates:
            return stopped(self.endless)
        self._forecast()
        return self._branches.spread(work)

    def _forecast(self) -> None:
        """Refuse early if the states that there seem to be, at what each has cost, would take too much."""
        budget, done = self._engine.budget, len(self._spare)
        self._spare.append(budget.spare)
        used = self._spare[0] - budget.spare
        if done < _FEW_STATES or used < budget.allowed // _SURVEY_AFTER:
            return
        self._expected = self._expected or _SURVEY_SHORTFALL * self._survey()
        if done < _MANY_STATES:  # Little is remembered yet, so each state costs far more than it will.
            each = (self._spare[done // 2] - budget.spare) / (done - done // 2) / _EARLY_EXCESS
        else:
            each = used / done
        if self._expected > LIMITS.odds_states or self._expected * each > budget.allowed:
            remedy = "Use fewer or weaker fighters, or ask only who wins."
            raise too_big("can reach too many different positions", part="the fight", remedy=remedy)

    def find_stalemates(self) -> set[Saved]:
        """The states from which the fight cannot end."""
        sources: defaultdict[int | None, list[int | None]] = defaultdict(list)
        stuck: set[int | None] = set()

        def noted(number: int | None) -> Spread:
            spread = self.step(number)
            for following in spread.weights:
                sources[following].append(number)
            if not spread.stops:
                stuck.add(number)
            return spread

        solve(None, noted, self._engine.budget, self.endless)
        ending = [number for number in sources if number not in stuck]
        for number in ending:
            freed = stuck.intersection(sources[number])
            stuck -= freed
            ending += freed
        return {self._states[number] for number in stuck if number is not None}

    def _position(self, number: int | None) -> Position:
        return Position.opening(self._clock.roster) if number is None else Position.restored(self._states[number])

    def _essence(self, at: Position, keep_time: bool) -> Saved:
        """Blank whatever can make no difference from here on, so that more positions are the same one, and save it."""
        combat, has_rounds = self._combat, self._clock.has_rounds
        at.moment, at.pass_number, at.fled = None, None, []
        at.is_together = at.is_together and self._clock.has_turns
        at.ranked, at.later = _bare(at, at.ranked), _bare(at, at.later)
        if False in at.still_in and not (self._keep_out or self._needs_out):
            needed = {index for doing in at.doing if doing for index in seats(doing.carried)}
            at.fighters = [f if at.still_in[index] or index in needed else None for index, f in enumerate(at.fighters)]
        if combat.limit is None:
            at.counted = 0
        if not (keep_time or combat.reads_now or (has_rounds and combat.limit)):
            if not has_rounds:
                at.owed = [time - at.now if up else 0 for time, up in zip(at.owed, at.still_in, strict=True)]
            at.now = 0
        return at.saved()

    def _number(self, state: Saved) -> int:
        key = (*map(self._fighters.number, state[0]), state[1:])
        number = self._numbers.setdefault(key, len(self._states))
        if number == len(self._states):
            self._states.append(state)
            self._engine.budget.hold(number)
        return number

    def _ending(self) -> Ended:
        result = result_of(self._clock)
        if not self._keep_out:
            result = result._with(sides=())
        if result.shared and not self._keep_shared:
            result = result._with(shared=None)
        return Ended(result if self.keep_time else result._with(rounds=0, time=0))

    def _survey(self) -> float:
        """A low estimate of the number of states, from how seldom played fights meet in one (Chao's estimator).

        Counting them one by one would take many seconds to show that a big fight is hopeless.
        """
        clock = Clock(self._combat, self._clock.roster, Roller(0))
        clock.limit = self._combat.limit
        fights_in: Counter[Saved] = Counter()
        most = min(_SURVEY_STEPS, 1 + self._engine.budget.allowed // _EFFORT_A_SURVEY_STEP)
        steps = min(most, 20 * most // len(clock.roster.fighters))
        while steps > 0:
            seen: set[Saved] = set()
            steps -= 1
            with suppress(RuleError), metering():
                _step(clock, Position.opening(clock.roster))
                for _ in range(min(steps, _SURVEY_STEPS // 20)):
                    if clock.at.phase is Phase.OVER:
                        break
                    seen.add(self._essence(Position.restored(clock.at.saved()), self.keep_time))
                    steps -= 1
                    _step(clock, clock.at)
            fights_in.update(seen)
        met = Counter(fights_in.values())
        return len(fights_in) + met[1] * (met[1] - 1) / (2 * (met[2] + 1))
