"""A fighter's turn, from its budgets coming back to its saves."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ..errors import RequirementError
from ..limits import charge
from . import wearing
from .acting import Acting
from .combat import Move, Plan, Preference
from .position import Phase, Task
from .roster import seated
from .scene import Scene

MOST_ACTIONS = 100
SETTLE: Task = (Phase.SETTLE, -1, None)
_ONCE: Sequence[tuple[Any, ...]] = ((),)
_ACT, _CHOOSE, _BEGIN = Phase.ACT, Phase.CHOOSE, Phase.BEGIN  # Python 3.11 is slow to look a member up.

Chosen: TypeAlias = tuple[Move, int, tuple[Any, ...], bool]
"""A move, its foe, its extras, and whether the turn goes on after it."""


class Turns(Acting):
    """A referee who can also run a turn."""

    runs_on: bool  # Whether nothing looks at the position between steps, so that one may take the next.

    def _start_turn(self, index: int) -> None:
        at, refresh = self.at, self.combat.refresh
        if at.effects:
            self._wear(wearing.turn_starts, index + 1)
        if refresh:
            self._put(index, refresh(at.fighters[index], self.scene(), self.roller))
            if at.effects:
                self._adopt("", self.scene().settled())
        if self.watch:
            self.watch.event("turn", index)
        if index not in self._turn_tasks:
            start, end = (self._trigger_tasks(event, index) for event in ("turn_start", "turn_end"))
            tasks = [*_settling(start), (Phase.ACT, index, None), *_settling(end), (Phase.TURN_END, index, None)]
            self._turn_tasks[index] = tasks[::-1]
        at.agenda += self._turn_tasks[index]

    def _act(self, index: int, _: None) -> None:
        """Let a fighter choose an action, if it can take one."""
        at = self.at
        if not at.still_in[index]:
            return
        if why := self._why_unable(index):
            self._tell("pass", index, value=None if at.taken else why)
        elif not at.is_together or self._targets(index):
            if self.runs_on:
                self._choose(index, None)
            else:
                at.agenda.append((_CHOOSE, index, None))

    def _end_turn(self, index: int, _: None) -> None:
        at = self.at
        if not self.has_rounds:
            at.counted += bool(self.combat.turn or not at.took_time)
            if at.still_in[index] and not at.took_time:
                self.time.hold(index, 1)
        at.taken, at.took_time, at.barred, at.thrown = 0, False, [], []
        if not at.effects:
            return
        self._wear(wearing.turn_ends, index + 1)
        if at.effects and at.still_in[index]:
            own = [one for one in at.effects if one.timer.has_save and one.owner == index + 1 and not one.timer.shared]
            self._then(*[(Phase.SAVE, index, (one.timer, one.keys)) for one in own])

    def _save(self, index: int, which: tuple[Any, ...]) -> None:
        effect = next(
            (one for one in self.at.effects if one.owner == index + 1 and (one.timer, one.keys) == which), None
        )
        if effect:  # An earlier save may have ended it.
            scene = self.scene()
            ends = self.combat.saves[effect.timer.name](*scene.unseated(effect.seen), scene, self.roller)
            if ends:
                self._adopt("", scene.ended(effect).settled())
            self._tell("save", index, effect, value=ends)

    # Choosing.

    def _choose(self, index: int, foe: int | None) -> None:
        """Let the combat's own lines choose an action, and a foe unless one is given."""
        combat, scene = self.combat, self._scene or self.scene()
        if combat.turn:
            chosen = self._preferred(index, foe, scene)
        else:
            assert combat.tactic
            if foe is None:
                foe = self._target(index, scene)
            move, extras = combat.tactic(self.at.fighters[index], self.at.fighters[foe], scene, self.roller)
            chosen = move, foe, extras, False
        if not chosen:
            self._tell("pass", index, value=None if self.at.taken else "nothing")
        elif self.runs_on:
            self._begin(index, chosen)
        else:
            self.at.agenda.append((_BEGIN, index, chosen))

    def _preferred(self, index: int, target: int | None, scene: Scene) -> Chosen | None:
        """The first line of `turn` that is possible. The `target` is worked out only when a line needs it."""
        fighters, roller, thrown = self.at.fighters, self.roller, self.at.thrown
        me, earlier = fighters[index], thrown[:]
        for number, line in enumerate(self.combat.turn):
            items = _ONCE
            if line.items:
                if target is None and "items" in line.read_foe:
                    target = self._target(index, scene)
                items = line.items(me, me if target is None else fighters[target], scene, roller)
                if len(items) > 1:
                    charge(len(items) * self.cost // 8)
                    earlier = thrown  # Two of its items may be the same.
            for item in items:
                if test := line.test:
                    key = line.test_rolls and (number, item and seated(item, fighters))
                    holds = _given(earlier, key) if key and earlier else None  # An `if` rolls only once a turn.
                    if holds is None:
                        if target is None and "test" in line.read_foe:
                            target = self._target(index, scene)
                        foe = me if target is None else fighters[target]
                        holds = test(me, foe, *item, scene, roller) if item else test(me, foe, scene, roller)
                        if key:
                            thrown.append((key, holds))
                    if not holds:
                        continue
                chosen, target = self._try(line, index, target, item, scene)
                if chosen:
                    return chosen
        return None

    def _try(
        self, line: Preference, index: int, target: int | None, item: Any, scene: Scene
    ) -> tuple[Chosen | None, int | None]:
        """A line's action, if it is possible; and the target, if that is known by now."""
        fighters, foe = self.at.fighters, None
        me = fighters[index]
        if line.foe:
            if target is None and "foe" in line.read_foe:
                target = self._target(index, scene)
            foe = line.foe(me, me if target is None else fighters[target], *item, scene, self.roller)._identity - 1
            if not 0 <= foe < len(fighters):
                raise self.refusal("A line of `turn` gives a foe who is not in this fight. Pick one from foes(me).")
            if not self.at.still_in[foe]:
                return None, target
        elif "plan" in line.read_foe:
            foe = target = self._target(index, scene) if target is None else target
        move, extras = line.plan(me, me if foe is None else fighters[foe], *item, scene, self.roller)
        if not move.needs_foe:
            foe = index
        elif foe is None and move.opens and (move.opens_reads is None or "foe" in move.opens_reads):
            foe = target = self._target(index, scene) if target is None else target
        try:
            goes_on = self.opening(index, move, index if foe is None else foe, extras, scene)
        except RequirementError:
            return None, target
        if goes_on is None:
            return None, target
        if foe is None:
            foe = self._target(index, scene) if target is None else target
        return (move, foe, extras, goes_on), target

    def opening(self, index: int, move: Move, foe: int, extras: tuple[Any, ...] | None, scene: Scene) -> bool | None:
        """Whether a turn goes on after an action. If that is impossible: RequirementError, or from quick code None."""
        for name, why in self.at.barred:
            if name == move.name:
                raise RequirementError(why, move.name, self.combat.place)
        if scene.asker:
            scene = scene._replace(asker=None)  # A player is asked only once the action is really taken.
        fighters, opens = self.at.fighters, move.opens
        if extras is None:
            extras, reads = (None,) * len(move.extras), move.opens_reads
            opens = move.may_open if any(reads is None or name in reads for name in move.extras) else opens
        spends: bool | None = opens is not None and opens(fighters[index], fighters[foe], *extras, scene, self.roller)
        if spends is None:
            return None
        return move.pace == "free" or (spends and move.pace == "untimed")

    def choose(self, plan: Plan | None, foe: int | None) -> None:
        """Make the choice that is next on the agenda. The combat's own lines will make any part that is None."""
        index = self.at.agenda[-1][1]
        self.at.agenda[-1] = (Phase.CHOOSE, index, foe) if plan is None else (Phase.TAKE, index, (plan, foe))

    def choose_nothing(self) -> None:
        """Make the choice that is next on the agenda: to take no action."""
        self.at.agenda[-1] = (Phase.TAKE, self.at.agenda[-1][1], None)

    def _take(self, index: int, choice: tuple[Plan, int | None] | None) -> None:
        """Follow a player's choice of action, or of none."""
        if choice is None:
            self._tell("pass", index, value=None if self.at.taken else "nothing")
            if not self.has_turns:
                self._end_turn(index, None)
            return
        ((move, extras), foe), scene = choice, self.scene()
        if foe is None and not self.combat.turn:
            foe = self._target(index, scene)
        elif foe is None:
            foe = self._target(index, scene, self._open_to(index, move, extras)) if move.needs_foe else index
        goes_on = bool(self.combat.turn) and self.opening(index, move, foe, extras, scene)
        self.at.agenda.append((_BEGIN, index, (move, foe, extras, goes_on)))

    def _open_to(self, index: int, move: Move, extras: tuple[Any, ...]) -> list[int]:
        """The targets on whom an action is possible; or if there are none, the foes."""
        possible = [foe for foe in self.foes(index) if not self.why_not(index, move, foe, extras)]
        return list(filter(self._is_target, possible)) or possible

    def why_not(self, index: int, move: Move, foe: int, extras: tuple[Any, ...] | None) -> str | None:
        """Why an action is not possible; with None, whatever its extras."""
        try:
            self.opening(index, move, foe, extras, self.scene())
        except RequirementError as failure:
            return failure.reason or "A requirement is not met"
        return None

    def _begin(self, index: int, chosen: Chosen) -> None:
        at, (move, foe, extras, goes_on) = self.at, chosen
        if self.has_turns:
            at.taken += 1
            at.took_time = not goes_on
            if at.taken > MOST_ACTIONS:
                raise self.refusal(
                    f"A turn has had more than {MOST_ACTIONS} actions, and the last was {move.name}. "
                    "Check that it uses up the budget that it spends from."
                )
        if not goes_on:
            self._start(index, move, foe, extras)
            return
        if not self._do_at_once(index, move, foe, extras):
            at.barred.append((move.name, "It has already been wasted in this turn"))
        elif move.pace == "free":
            at.barred.append((move.name, "It can be taken only once a turn"))
        at.agenda += ((_ACT, index, None), SETTLE)


def _given(thrown: list[tuple[Any, bool]], key: object) -> bool | None:
    """What an `if` that rolls has given in this turn, if it has been asked."""
    return next((holds for asked, holds in thrown if asked == key), None)


def _settling(tasks: list[Task]) -> list[Task]:
    """Some steps, with a look at who is down or out before, between and after them."""
    return [SETTLE, *(step for task in tasks for step in (task, SETTLE))]
