"""A position under a combat's rules: how they see it, how what they do gets back into it, and who is still standing."""

from collections import defaultdict
from collections.abc import Callable
from itertools import compress, count, filterfalse
from operator import is_not
from typing import Any, Literal, Protocol, TypeAlias

from ..errors import RuleError
from ..limits import charge
from ..numbers import Number, number_text
from ..roller import Roller
from . import wearing
from .combat import Combat, Landed, Move, Started
from .merging import merged
from .position import Phase, Position, Task
from .roster import Roster
from .scene import NO_FIGHT, Moments, Scene
from .timekeeping import MomentsLeft, Rounds, Timeline

SMALL_WORK = 32  # So much of a line's uncounted work is part of the one step that a fight event costs.

OVER: Task = (Phase.OVER, -1, None)

EventKind: TypeAlias = Literal[
    "round", "initiative", "tiebreak", "turn", "start", "wait", "land", "wasted", "pass", "trigger", "save",
    "wears_off", "down", "up", "out", "morale", "fled", "end", "ruling", "joins", "removed",
]  # fmt: skip


class Watcher(Protocol):
    """Is told what happens, as it happens. Fighters count from 0, and -1 is nobody."""

    def changed(self, index: int, before: Any, after: Any) -> None: ...
    def delayed(self, index: int, time: Number) -> None: ...
    def adopting(self, scene: Scene) -> None:
        """The position is about to take on this scene's shared values and effects."""

    def event(self, kind: EventKind, index: int = -1, action: Any = None, foe: int = -1, value: Any = None) -> None:
        """All that it has been told since the last event belongs to this one."""


class Referee:
    """Keeps the position `at`. With a watcher, scenes collect notes.

    Its busiest steps test `watch`, `effects` and `_scene` themselves, since a call costs more than the test.
    """

    hashes_scenes = False  # Whether a scene must stay as it was made, even in its moments.

    def __init__(self, combat: Combat[Any], roster: Roster, roller: Roller, watch: Watcher | None = None) -> None:
        self.combat = combat
        self.roller = roller
        self.watch = watch
        self.has_rounds = combat.initiative is not None
        self.seat(roster)
        self._spans: dict[Move, tuple[Number, Number]] = {}  # Of those whose times are fixed.
        self._turn_tasks: dict[int, list[Task]] = {}  # The steps of each fighter's turn, last first.
        self._can_be_unable = bool(combat.down or combat.cannot_act)
        self.has_turns = bool(  # If not, a turn is no more than a choice.
            combat.turn or combat.triggers or combat.refresh or combat.has_timers or self._can_be_unable
        )
        self._status_sees_fight = combat.sees_fight and combat.status_sees_fight
        self._triggers: dict[str, list[int]] = {}  # Their places among the combat's, by event.
        for number, trigger in sorted(enumerate(combat.triggers), key=lambda pair: pair[1].takes_fighter):
            self._triggers.setdefault(trigger.event, []).append(number)
        self._like = NO_FIGHT
        self._scene: Scene | None = None  # The last one, until anything in it changes.
        self._changed: set[int] = set()  # Whose status may have changed.
        unsettled = self._changed if combat.in_place else None
        self.set_scenes(notes=() if watch else None, unable=unable_in(combat), unsettled=unsettled)
        self.go_to(Position.opening(roster))

    def seat(self, roster: Roster) -> None:
        """Say who is in the fight, and start counting their actions afresh."""
        self.roster, combat = roster, self.combat
        self.used: list[dict[Move, int]] = [defaultdict(int) for _ in roster.members]  # Over every fight, by side.
        self.wasted: list[dict[Move, int]] = [defaultdict(int) for _ in roster.members]
        self.cost = 1 + combat.work // SMALL_WORK + (len(roster.sides) // SMALL_WORK if combat.sees_fight else 0)

    def set_scenes(self, **fields: Any) -> None:
        """Say what scenes have in the fields that a position does not hold."""
        self._like, self._scene = self._like._replace(**fields), None
        self._rest = self._like[Scene._fields.index("effects") + 1 :]

    def go_to(self, at: Position) -> None:
        """Carry on from a position, which will be changed in place."""
        self.at = at
        self.time = Rounds(self.combat, at) if self.has_rounds else Timeline(self.combat, at)
        self._scene = None
        self._changed.clear()
        self._changed.update(range(len(at.fighters)))
        if self.combat.in_place:
            at.fighters = [fighter._with() for fighter in at.fighters]

    def scene(self) -> Scene:
        if self._scene:
            return self._scene
        at, scene, counts = self.at, NO_FIGHT, self.combat.reads_moments and self.has_rounds
        if self.combat.sees_fight:
            moments: Moments = () if not counts else tuple(MomentsLeft(at)) if self.hashes_scenes else MomentsLeft(at)
            seen = tuple(at.fighters), self.roster.sides, tuple(at.still_in), moments, at.now
            scene = tuple.__new__(Scene, (*seen, tuple(at.shared), tuple(at.effects), *self._rest))
        self._scene = None if counts and self.hashes_scenes else scene
        return scene

    def refusal(self, problem: str) -> RuleError:
        return RuleError(problem, self.combat.name, self.combat.place)

    def _tell(self, kind: EventKind, index: int = -1, action: Any = None, foe: int = -1, value: Any = None) -> None:
        if self.watch:
            self.watch.event(kind, index, action, foe, value)

    def _then(self, *tasks: Task) -> None:
        """Put steps ahead of those on the agenda."""
        self.at.agenda += reversed(tasks)

    # Changes.

    def _apply(self, name: str, done: Landed | Started) -> None:
        """Write back the fighters that an action changed, and charge its delays."""
        if done.scene:
            self._adopt(name, done.scene)
            return
        fighters, changed = self.at.fighters, done.changed
        if len(changed) > 1 and (len(changed) > 2 or changed[0]._identity == changed[1]._identity):
            changed = merged(changed, fighters, name)
        for fighter in changed:
            if 0 < fighter._identity <= len(fighters):
                self._put(fighter._identity - 1, fighter)
        for number, time in done.delays:
            self._delay(name, number - 1, time)
        if self.at.effects:
            self._adopt(name, self.scene().settled())

    def _adopt(self, name: str, scene: Scene) -> None:
        """Take on all that an action or a trigger did to a scene."""
        at, last = self.at, self._scene
        if scene is last:
            return
        if self.watch:
            self.watch.adopting(scene)
        if last is None or scene.shared is not last.shared or scene.effects is not last.effects:
            at.shared, at.effects, self._scene = list(scene.shared), list(scene.effects), None
        if last is None or scene.fighters is not last.fighters:
            for index in list(compress(count(), map(is_not, scene.fighters, at.fighters))):
                self._put(index, scene.fighters[index])
        for number, time in scene.delays:
            self._delay(name, number - 1, time)

    def _put(self, index: int, fighter: Any) -> None:
        fighters = self.at.fighters
        if self.watch:
            self.watch.changed(index, fighters[index], fighter)
        if not self.combat.in_place:
            fighters[index], self._scene = fighter, None
        elif fighter is fighters[index]:
            return
        else:
            fighters[index].__dict__.update(fighter.__dict__)
        self._changed.add(index)

    def _delay(self, name: str, index: int, time: Number) -> None:
        if not (time and 0 <= index < len(self.at.fighters) and self.at.still_in[index]):
            return
        if self.has_rounds and time.denominator > 1:
            raise self.refusal(
                f"{name} delays a fighter by {number_text(time)}. "
                "With rounds, a delay counts whole moments: round it, as in round_up(…)."
            )
        self.time.hold(index, time)
        if self.watch:
            self.watch.delayed(index, time)

    def _wear(self, worn: Callable[..., Scene], *arguments: Any, **options: Any) -> None:
        """Let effects wear off as one of the functions of `wearing` says."""
        if self.at.effects and (scene := worn(before := self.scene(), *arguments, **options)) is not before:
            self._adopt("", scene)
            self._tell("wears_off")

    # Who can act, and be acted on.

    def foes(self, index: int) -> list[int]:
        """The foes of a fighter who are still in, in listed order."""
        own, sides = self.roster.sides[index], self.roster.sides
        return [foe for foe in self.at.everyone() if sides[foe] != own]

    def _holds(self, line: Callable[[Any, Scene, Roller], bool] | None, index: int) -> bool:
        scene = self.scene() if line and self._status_sees_fight else NO_FIGHT
        return line is not None and line(self.at.fighters[index], scene, self.roller)

    def _why_unable(self, index: int) -> str:
        """The line that stops a fighter from acting, if any does. Neither waits for the end of a moment."""
        is_down = self._holds(self.combat.down, index) if self.at.is_together else self.at.down[index]
        if is_down or self.roster.sides[index] not in self.at.live:
            return "down"
        return "cannot_act" if self.combat.cannot_act and self._holds(self.combat.cannot_act, index) else ""

    def _is_target(self, index: int) -> bool:
        at, combat = self.at, self.combat
        if not at.still_in[index] or at.down[index]:
            return False
        return not at.is_together or not (
            self._holds(combat.down, index) or (combat.turn and self._holds(combat.out, index))
        )

    def _targets(self, index: int) -> list[int]:
        at, own = self.at, self.roster.sides[index]
        foes: list[int] = []
        for side in at.live:
            if side != own:
                foes += at.standing[side]
        return list(filter(self._is_target, foes)) if at.is_together and self.has_turns else foes

    def _target(self, index: int, scene: Scene, among: list[int] | None = None) -> int:
        """Whom the combat's `target` picks, given that there is someone."""
        score, at = self.combat.target, self.at
        if score is None and not (among or (at.is_together and self.has_turns)):
            return at.standing[at.live[1] if at.live[0] == self.roster.sides[index] else at.live[0]][0]
        foes, fighters, roller = among or self._targets(index), at.fighters, self.roller
        if score is None:
            return foes[0]
        charge(len(foes) * self.cost // 8)
        me, best, highest = fighters[index], -1, None
        for foe in foes:
            found = score(me, fighters[foe], scene, roller)
            if best < 0 or found > highest:
                best, highest = foe, found
        return best

    def _waste(self, index: int, move: Move, foe: int, reason: str) -> None:
        self.wasted[self.roster.sides[index]][move] += 1
        self._tell("wasted", index, move, foe, reason)

    def _recover(self, index: int, time: Number) -> None:
        """An action is over, and its fighter has so much longer to wait."""
        self.time.hold(index, time)
        if not (self.has_rounds or self.combat.turn):
            self.at.counted += 1
        if self.at.effects:
            self._wear(wearing.action_ends, index + 1)

    def _lose_action(self, index: int) -> bool:
        """Waste the action that a fighter has under way, if the fighter cannot go on with it."""
        doing = self.at.doing[index]
        if not doing or not (why := self._why_unable(index)):
            return False
        self.at.doing[index] = None
        self._waste(index, doing.move, doing.foe, "Went down" if why == "down" else "Cannot act")
        self._recover(index, doing.recovery)
        return True

    # Going down and dropping out.

    def _settle(self, again: Task | None) -> bool:
        """Find who is down or out, and who has won. Say whether the step that asked can go on.

        It cannot if the fight is over, or if triggers must run first. Then the step `again` follows them.
        """
        if not (self._changed or self._status_sees_fight):
            return True
        at, combat, roller, sees, changed = self.at, self.combat, self.roller, self._status_sees_fight, self._changed
        while True:
            suspects = at.everyone() if sees else at.those_in(sorted(changed))
            scene = self.scene() if sees else NO_FIGHT
            if combat.down and not self._turn_any_over(suspects, scene, again):
                return False
            changed.clear()
            gone = []
            for index in suspects:
                if combat.out(at.fighters[index], scene, roller):
                    gone.append(index)
            for index in gone:
                self._drop(index, "out")
            if self._can_be_unable:
                for index in suspects if any(at.doing) else ():
                    self._lose_action(index)
            if gone and self._interrupt("out", gone, again):
                changed.update(gone)
                return False
            if not (changed or (sees and gone)):  # One fighter's fall can put another out.
                break
            charge(self.cost)
        if () in at.standing:
            at.live = list(filter(at.standing.__getitem__, at.live))
        if len(at.live) < 2:
            self._end()
        return len(at.live) > 1

    def _turn_any_over(self, suspects: list[int], scene: Scene, again: Task | None) -> bool:
        """Put down those who have fallen, and get up those who have recovered. Say whether no trigger must run."""
        at, down = self.at, self.combat.down
        assert down
        turned = [index for index in suspects if down(at.fighters[index], scene, self.roller) != at.down[index]]
        return not (turned and self._interrupt("down", list(filter(self._turn_over, turned)), again))

    def _interrupt(self, event: str, fighters: list[int], again: Task | None) -> bool:
        if event not in self._triggers:
            return False
        tasks = [task for index in fighters for task in self._trigger_tasks(event, index)]
        if tasks and again:
            self._then(*tasks, again)
        return bool(tasks and again)

    def _trigger_tasks(self, event: str, index: int) -> list[Task]:
        return [(Phase.TRIGGER, index, number) for number in self._triggers.get(event, ())]

    def _turn_over(self, index: int) -> bool:
        """Put a fighter down, or get it up again; say whether it is down."""
        down = self.at.down[index] = not self.at.down[index]
        self._count_standing(index)
        self._tell("down" if down else "up", index)
        return down

    def _drop(self, index: int, why: Literal["out", "fled", "removed"]) -> None:
        at = self.at
        at.still_in[index] = at.down[index] = False
        at.doing[index], at.owed[index], at.left[index] = None, 0, 0
        at.tied, self._scene = at.tied and at.those_in(at.tied), None
        self._count_standing(index)
        if why != "out":  # Its side may have lost.
            self._changed.add(index)
        self._tell(why, index)
        if at.effects:
            self._wear(wearing.drops, index + 1, has_rounds=self.has_rounds)

    def _count_standing(self, index: int) -> None:
        at, side = self.at, self.roster.sides[index]
        at.standing[side] = tuple(filterfalse(at.down.__getitem__, at.those_in(self.roster.members[side])))

    def _end(self) -> None:
        self.at.agenda[:] = [OVER]
        if self.at.effects:
            self._adopt("", wearing.fight_ends(self.scene()))
            self._tell("end")


def unable_in(combat: Combat[Any]) -> Callable[[Any, Scene], bool]:
    """What a Scene asks to learn whether a fighter is down, out or cannot act."""
    lines = [line for line in (combat.out, combat.down, combat.cannot_act) if line]
    no_dice: Any = None
    return lambda fighter, scene: any(line(fighter, scene, no_dice) for line in lines)
