"""What happens in a fight, as plain data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar

from ..dice import Term
from ..errors import running_rules
from ..numbers import Number
from ..values import Per, Record, to_json
from .combat import Move, Trigger
from .effects import Effect
from .referee import EventKind, Referee
from .roster import unseated
from .scene import Scene

T = TypeVar("T")


class Throw(NamedTuple):
    """One term of dice: its notation, its faces as they fell (empty if only a total was scripted) and its total.

    `rule` is the nearest rule, action or combat line that threw it and is not plumbing.
    """

    dice: str
    faces: tuple[int, ...]
    total: int
    rule: str


class Change(NamedTuple):
    """A field of a fighter that changed. `keys` picks the entry of a `per` field: choice members, fighters' numbers."""

    fighter: int
    field: str
    keys: tuple[Any, ...]
    before: Any
    after: Any


class SharedChange(NamedTuple):
    """A shared value that changed. `side` is None unless each side has its own."""

    name: str
    side: int | None
    before: Any
    after: Any


class Running(NamedTuple):
    """An effect that wears off: `amount` added to a field or shared value, or with None, a bool made true.

    Each of `endings` is a kind and its fighter, rounds or time. `until` and `while` are conditions, and have none.
    """

    fighter: int | None
    side: int | None  # For a shared value of which each side has its own.
    rule: str
    field: str
    keys: tuple[Any, ...]
    amount: Any
    endings: tuple[tuple[str, Any], ...]


class Remark(NamedTuple):
    """Something that an action or trigger (`rule`) said or set off. `value` is a text, or a Running."""

    kind: str
    rule: str
    fighter: int | None
    value: Any


class Delay(NamedTuple):
    """Time that an action cost a fighter."""

    fighter: int
    time: Number


@dataclass(frozen=True)
class Event:
    """One thing that happened. Fighters and sides are numbered from 1, in listed order."""

    kind: str
    round: int | None = None
    moment: Number | None = None  # The time, where there are no rounds.
    pass_number: int | None = None
    side: int | None = None
    fighter: int | None = None
    action: str | None = None
    arguments: tuple[tuple[str, Any], ...] = ()
    foe: int | None = None
    dice: tuple[Throw, ...] = ()
    changes: tuple[Change, ...] = ()
    delays: tuple[Delay, ...] = ()
    value: Any = None
    shared: tuple[SharedChange, ...] = ()
    notes: tuple[Remark, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The fields that apply, as data that JSON can hold."""
        data = {field.name: getattr(self, field.name) for field in fields(self)}
        data = {name: plain(value) for name, value in data.items() if value is not None and value != ()}
        if self.arguments:
            data["arguments"] = dict(data["arguments"])
        return data


def plain(value: Any) -> Any:
    """A part of an event as data that JSON can hold."""
    if hasattr(value, "_asdict") and isinstance(value, tuple):
        return {name: plain(part) for name, part in zip(value._fields, value, strict=True)}  # type: ignore[attr-defined]
    return list(map(plain, value)) if type(value) is tuple else to_json(value)


class Recorder:
    """Watches a clock and its dice, and keeps the events."""

    clock: Referee

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.parts: list[Throw | Change | Delay | SharedChange | Remark] = []  # Those of the next event.

    def watch(self, clock: Referee) -> None:
        self.clock = clock

    def mark(self) -> tuple[int, tuple[Any, ...]]:
        return len(self.events), tuple(self.parts)

    def rewind(self, mark: tuple[int, tuple[Any, ...]]) -> None:
        """Forget all that has been told since a mark."""
        self.events[mark[0] :], self.parts = [], list(mark[1])

    def thrown(self, term: Term, faces: tuple[int, ...], total: int, reading: str) -> None:
        self.parts.append(Throw(str(term), faces, total, running_rule()))

    def wanting(self, throw: Any) -> None:
        """A step is about to be set aside until real dice are thrown."""

    def changed(self, index: int, before: Any, after: Any) -> None:
        self.parts += (Change(index + 1, *found) for found in differences("", before, after))

    def delayed(self, index: int, time: Number) -> None:
        self.parts.append(Delay(index + 1, time))

    def adopting(self, scene: Scene) -> None:
        for kind, rule, fighter, value in scene.notes or ():
            self.parts.append(Remark(kind, rule, fighter if fighter > 0 else None, running(value)))
        clock = self.clock
        if clock.combat.shared and scene.shared != tuple(clock.at.shared):
            records = clock.combat.shared(clock.scene(), clock.roller), clock.combat.shared(scene, clock.roller)
            attributes = {name: attribute for attribute, name in records[0]._names.items()}
            for name, side in sorted(dict((*clock.at.shared, *scene.shared))):
                values = [getattr(record, attributes[name]) for record in records]
                before, after = [value[side - 1] for value in values] if side else values
                if before != after:
                    self.parts.append(SharedChange(name, side or None, before, after))

    def event(self, kind: EventKind, index: int = -1, action: Any = None, foe: int = -1, value: Any = None) -> None:
        if not self.parts and value is None and kind in ("pass", "trigger", "wears_off"):
            return
        at, has_rounds = self.clock.at, self.clock.has_rounds
        arguments: tuple[tuple[str, Any], ...] = ()
        if kind in ("start", "land"):
            arguments, value = tuple(zip(action.extras, unseated(value, at.fighters), strict=False)), None
        if kind == "start" and not has_rounds:
            value = at.owed[index]
        if isinstance(action, Effect):
            self.parts.insert(0, Remark("save", action.timer.rule, index + 1, running(action)))
        event = Event(
            kind,
            int(at.now) if has_rounds else None,
            at.moment if has_rounds else at.now,
            at.pass_number,
            self.clock.roster.sides[index] + 1 if index >= 0 else None,
            index + 1 if index >= 0 and kind != "morale" else None,
            action.name if isinstance(action, Move | Trigger) else None,
            arguments,
            foe + 1 if foe >= 0 and action.needs_foe else None,
            self.parts_of(Throw),
            self.parts_of(Change),
            self.parts_of(Delay),
            value,
            self.parts_of(SharedChange),
            self.parts_of(Remark),
        )
        self.events.append(event)
        self.parts = []

    def parts_of(self, kind: type[T]) -> tuple[T, ...]:
        return tuple([part for part in self.parts if isinstance(part, kind)])


def running_rule() -> str:
    """The nearest rule, action or combat line that is running and is not plumbing."""
    return next((name for name, _ in running_rules() if not name.startswith("_")), "")


def running(effect: Any) -> Any:
    """An Effect as a Running. Anything else is given back."""
    if not isinstance(effect, Effect):
        return effect
    timer = effect.timer
    conditions = [("until", None)] * timer.has_save + [("while", None)] * bool(timer.holds)
    endings = (*[(end.kind, end.value) for end in effect.endings], *conditions)
    fighter, side = (None, effect.owner or None) if timer.shared else (effect.owner, None)
    return Running(fighter, side, timer.rule, timer.field, effect.keys, effect.amount, endings)


def differences(path: str, before: Any, after: Any) -> Iterator[tuple[str, tuple[Any, ...], Any, Any]]:
    """Each part of a value that has changed: its field's path, any keys, and what it was and is."""
    if before is after:
        return
    if isinstance(before, Record) and type(after) is type(before):
        was, now = vars(before), vars(after)
        for attribute, name in before._names.items():
            if was[attribute] is not now[attribute]:
                yield from differences(f"{path}.{name}" if path else name, was[attribute], now[attribute])
    elif isinstance(before, Per):
        if before._usual != after._usual:
            yield path, (), before._usual, after._usual
        for keys in before._entries | after._entries:
            old, new = before._entries.get(keys, before._usual), after._entries.get(keys, after._usual)
            if old != new:
                yield path, keys, old, new
    elif before != after:
        yield path, (), before, after
