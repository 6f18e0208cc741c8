"""Exact odds of a fight: the clock that plays it, taken down every branch of every step."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rulec.ir.lowering import land_name, line_name, start_name
from rulec.odds.chain import solve
from rulec.odds.spread import UNSETTLED, Ended, Failure, Spread, failure, mix, stopped
from rulec.runtime.clock import State
from rulec.runtime.combat import NO_FIGHT, Combat, Move
from rulec.runtime.errors import LimitError, RequirementError, RuleError
from rulec.runtime.fighting import result_of
from rulec.runtime.roller import Roller
from rulec.runtime.roster import Roster, enrol
from rulec.runtime.timekeeping import make_clock
from rulec.runtime.values import Record

if TYPE_CHECKING:
    from rulec.odds import Engine

ENDLESS = "The fight can never end: it comes to a point from which no side can win. Give the combat a `limit`."
_LINES = ("out", "tactic", "target", "initiative", "starts", "tiebreak", "round_start", "round_end", "flees")
_PLANS = ("tactic", "round_start", "round_end")


def fight_odds(
    engine: Engine, combat: str, sides: tuple[tuple[Record, ...], ...], fields: frozenset[str] | None
) -> Spread:
    """The spread of a fight's result. Only the `fields` named (None: all) are worked out; the rest are blank."""
    rules = engine.host.combat(combat)
    try:
        fight = _ExactFight(engine, rules, enrol(rules, sides), fields)
    except LimitError:
        raise
    except RuleError as error:
        return stopped(failure(error))
    endless = Failure(RuleError, ENDLESS, rules.name, rules.place)
    return solve(None, fight.step, engine.budget, endless, may_grow=fight.may_grow)


class _Stop(Exception):
    """Abandons a step on a branch that ends in an error or is cut."""


class _Branches(Roller):
    """Takes one piece of work down every branch, by doing it again with the last open choice made differently."""

    def __init__(self) -> None:
        self._trail: list[_Fork] = []
        self._depth = 0

    def all(self, work: Callable[[], Hashable]) -> Iterator[tuple[Hashable, bool, int, int]]:
        """What each branch came to, whether that is a stop, and its weight over its total."""
        trail = self._trail = []
        while True:
            self._depth = 0
            try:
                outcome, stops = work(), False
            except _Stop as stop:
                outcome, stops = stop.args[0], True
            except LimitError:
                raise
            except RuleError as error:
                outcome, stops = failure(error), True
            weight = total = 1
            for fork in trail:
                weight *= fork.options[-1][1]
                total *= fork.total
            yield outcome, stops, weight, total
            while trail and len(trail[-1].options) == 1:
                trail.pop()
            if not trail:
                return
            trail[-1].options.pop()

    def take(self, find: Callable[..., Spread], *arguments: Any) -> Any:
        """This branch's value of a spread, which is found only the first time that the work gets here."""
        if self._depth == len(self._trail):
            self._trail.append(_Fork(find(*arguments)))
        value, _, stops = self._trail[self._depth].options[-1]
        self._depth += 1
        if not stops:
            return value
        if isinstance(value, Failure) and value.kind is RequirementError:
            raise value.error()
        raise _Stop(value)

    def pick(self, options: int) -> int:
        picked: int = self.take(lambda: Spread(dict.fromkeys(range(options), 1), options))
        return picked


class _Fork:
    """The ways still to be taken at one choice, the present one last."""

    __slots__ = ("options", "total")

    def __init__(self, spread: Spread) -> None:
        self.options = [(value, weight, False) for value, weight in spread.weights.items()]
        self.options += [(stop, weight, True) for stop, weight in spread.stops.items()]
        self.total = spread.total


class _ExactFight:
    """A clock whose combat throws no dice, but branches over the odds of each line and action."""

    def __init__(self, engine: Engine, combat: Combat[Any], roster: Roster, fields: frozenset[str] | None) -> None:
        self._engine = engine
        self._branches = _Branches()
        self._moves: dict[Move, Move] = {}
        self._keep_out = fields is None or "sides" in fields
        self._keep_time = fields is None or bool(fields & {"rounds", "time"})
        self._effort = 8 + 2 * len(roster.fighters)
        self.may_grow = self._keep_time or combat.reads_now
        lines: dict[str, Any] = {line: self._line(combat.name, line) for line in _LINES if getattr(combat, line)}
        self._clock = make_clock(replace(combat, **lines), roster, self._branches)
        self._clock.limit = combat.limit

    def step(self, state: State | None) -> Spread:
        """What follows a state, or the start."""
        clock, spend = self._clock, self._engine.budget.spend

        def work() -> Hashable:
            spend(self._effort)
            if state is None:
                clock.start()
            else:
                clock.step_from(state)
            return clock.state(self._keep_out, self._keep_time) if clock.phase else Ended(self._result())

        by_total: dict[int, tuple[dict[Hashable, int], dict[Hashable, int]]] = {}
        for outcome, stops, weight, total in self._branches.all(work):
            weights = by_total.setdefault(total, ({}, {}))[stops or type(outcome) is Ended]
            weights[outcome] = weights.get(outcome, 0) + weight
        # Each part holds only its own share of the whole, so the parts are added, not averaged.
        return mix([(1, Spread(weights, total, stops)) for total, (weights, stops) in by_total.items()], 1)

    def _result(self) -> Record:
        result = result_of(self._clock)
        if not self._keep_out:
            result = result._with(sides=())
        return result if self._keep_time else result._with(rounds=0, time=0)

    def _line(self, combat: str, line: str) -> Callable[..., Any]:
        if line in _PLANS:
            return self._branching(line_name(combat, line), lambda plan: plan and (self._move(plan[0]), plan[1]))
        return self._branching(line_name(combat, line), read=lambda value: value)

    def _move(self, move: Move) -> Move:
        if move not in self._moves:
            land = self._branching(land_name(move.name), read=lambda landed: landed[1])
            start = move.start and self._branching(start_name(move.name), read=lambda begun: (begun[:3], begun[5]))
            self._moves[move] = replace(move, land=land, start=start)
        return self._moves[move]

    def _branching(
        self, name: str, change: Callable[[Any], Any] | None = None, read: Callable[[Any], Any] | None = None
    ) -> Callable[..., Any]:
        """A stand-in for a lowered rule. `read` picks out the part of its value that the clock must know exactly."""
        engine, take = self._engine, self._branches.take
        sees_fight = engine.host.lowered.functions[name].sees_fight

        def find(*arguments: Any) -> Spread:
            *values, scene, _ = arguments
            spread = engine.call(name, tuple(values), scene if sees_fight else NO_FIGHT)
            if read and any(engine.is_vague(read(value)) for value in spread.weights):
                return spread.then(lambda v: stopped(UNSETTLED) if engine.is_vague(read(v)) else Spread({v: 1}, 1))
            return spread.map(change) if change else spread

        return lambda *arguments: take(find, *arguments)
