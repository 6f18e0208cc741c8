"""Starting and landing actions."""

from typing import Any

from ..errors import RequirementError
from . import wearing
from .combat import Move, Started
from .position import Doing
from .referee import Referee
from .roster import seated_extras, unseated
from .scene import Stopped


class Acting(Referee):
    """A referee who can also run actions."""

    def _start(self, index: int, move: Move, foe: int, carried: tuple[Any, ...]) -> None:
        """Start a fighter's action, and land it too if it takes no longer than this moment."""
        at, time = self.at, self.time
        self.used[self.roster.sides[index]][move] += 1
        is_aimed = self.combat.down is not None and not self._is_target(foe)  # Before its first lines change anyone.
        if move.start is None:
            started = None
            lead, recovery = self._spans.get(move) or self._spans.setdefault(move, time.span(move, *move.times))
            if not (lead or (recovery and self.combat.sees_fight)) and time.is_due(index):
                self._land(index, move, foe, carried)
                if recovery or at.effects or not self.has_rounds:
                    self._recover(index, recovery)
                return
        elif started := self._first_half(index, move, foe, carried):
            lead, recovery = time.span(move, started.windup, started.takes, started.recovery)
            carried = started.carried
        else:
            windup, takes, recovery = move.times
            self._recover(index, sum(time.span(move, windup, takes if windup + takes else 1, recovery)))
            return
        at.doing[index] = doing = Doing(move, foe, carried and self._seated(move, carried, started), recovery, is_aimed)
        time.hold(index, lead)
        if started:
            self._apply(move.name, started)
        if time.is_due(index):
            self._finish(index, doing, foe)
        else:
            self._tell("start", index, move, foe, doing.carried)
            self._wear(wearing.action_waits, index + 1)

    def _foe_by_now(self, index: int, doing: Doing) -> int:
        """Whom an action under way lands on."""
        foe = doing.foe
        if not doing.move.needs_foe or (self.at.still_in[foe] if doing.is_aimed else self._is_target(foe)):
            return foe
        return self._target(index, self.scene()) if self._targets(index) else foe

    def _finish(self, index: int, doing: Doing, foe: int) -> None:
        """Land the action that a fighter has been waiting on."""
        move, carried = doing.move, doing.carried
        self._land(index, move, foe, carried and unseated(carried, self.at.fighters))
        self.at.doing[index] = None
        self._recover(index, doing.recovery)

    def _do_at_once(self, index: int, move: Move, foe: int, carried: tuple[Any, ...]) -> bool:
        """Do an action, ignoring its times. Say whether it landed."""
        self.used[self.roster.sides[index]][move] += 1
        started = move.start and self._first_half(index, move, foe, carried)
        if started:
            carried = self._seated(move, started.carried, started)
            self._apply(move.name, started)
            carried = unseated(carried, self.at.fighters)
        has_landed = bool(started or not move.start) and self._land(index, move, foe, carried)
        if self.at.effects:
            self._wear(wearing.action_ends)
        return has_landed

    def _first_half(self, index: int, move: Move, foe: int, extras: tuple[Any, ...]) -> Started | None:
        assert move.start
        try:
            return move.start(self.at.fighters[index], self.at.fighters[foe], *extras, self.scene(), self.roller)
        except RequirementError as failure:
            self._fail(index, move, foe, failure)
            return None

    def _land(self, index: int, move: Move, foe: int, carried: tuple[Any, ...]) -> bool:
        fighters = self.at.fighters
        try:
            landed = move.land(fighters[index], fighters[foe], *carried, self._scene or self.scene(), self.roller)
        except RequirementError as failure:
            self._fail(index, move, foe, failure)
            return False
        if landed.scene is None or landed.scene is not self._scene:
            self._apply(move.name, landed)
        if self.watch:
            self.watch.event("land", index, move, foe, carried)
        return True

    def _fail(self, index: int, move: Move, foe: int, failure: RequirementError) -> None:
        if isinstance(failure, Stopped):
            self._adopt(move.name, failure.scene)
        self._waste(index, move, foe, failure.reason)

    def _seated(self, move: Move, carried: tuple[Any, ...], started: Started | None) -> tuple[Any, ...]:
        changed = () if not started else started.scene.fighters if started.scene else started.changed
        return seated_extras(move, carried, (*changed, *self.at.fighters))
