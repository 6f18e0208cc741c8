"""A fight's events in words that a GM can read aloud."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rulec import ir
from rulec.analysis.words import series
from rulec.runtime.events import Change, Event, Throw
from rulec.runtime.fighting import FightResult
from rulec.runtime.numbers import Number
from rulec.runtime.values import Record, default_label, to_text

if TYPE_CHECKING:
    from rulec.evaluate.session import Session

_NAMES_IN_A_SIDE = 4


class Cast:
    """What the fighters, sides and actions of a fight are called."""

    def __init__(
        self, session: Session, combat: ir.Combat, written: Sequence[ir.Expr], sides: Sequence[Sequence[Record]]
    ) -> None:
        self.combat = combat
        self._book = session.book
        plain = [list(_names(session, combat, *pair)) for pair in zip(written, sides, strict=True)]
        self.fighters = _told_apart([name for side in plain for name in side])
        self.side_of = [number for number, side in enumerate(plain, 1) for _ in side]
        own = iter(self.fighters)
        self._sides = [_side_name(side, [next(own) for _ in side]) for side in plain]

    def fighter(self, number: int | None) -> str:
        return self.fighters[number - 1] if number else ""

    def side(self, number: int) -> str:
        return f"Side {number} ({self._sides[number - 1]})"

    def action(self, name: str | None) -> str:
        return self._book.functions[name].label if name else ""

    def field(self, path: str) -> str | None:
        """What a field of a fighter is called in a sentence; None for plumbing."""
        words = []
        type: ir.Type = self.combat.fighter
        for name in path.split("."):
            assert isinstance(type, ir.RecordType)
            field = next(field for field in self._book.records[type.name].fields if field.name == name)
            if name.startswith("_"):
                return None
            words.append(name.replace("_", " ") if field.label == default_label(name) else field.label)
            type = ir.without_none(field.type)
        return " ".join(words)

    def value(self, value: Any) -> str:
        if isinstance(value, Record) and 0 < value._identity <= len(self.fighters):
            return self.fighter(value._identity)
        return f"[{', '.join(map(self.value, value))}]" if type(value) is tuple else to_text(value)


def _names(session: Session, combat: ir.Combat, written: ir.Expr, side: Sequence[Record]) -> Iterator[str]:
    """Each fighter's `name` field, or else the name of the constant that it is, or was made from."""
    book, kind = session.book, combat.fighter.name
    constants = [constant for constant in book.constants.values() if constant.type == combat.fighter]
    has_name = any(field.name == "name" for field in book.records[kind].fields)
    items = _items(book, written)
    for index, fighter in enumerate(side):
        name = getattr(fighter, session.attribute(kind, "name")) if has_name else None
        if name is not None and (text := " ".join(to_text(name).split())):
            yield text
            continue
        equal = (constant for constant in constants if session.constant(constant.name) == fighter)
        origin = _origin(book, items[index if len(items) == len(side) else 0]) if len(items) in (1, len(side)) else None
        listed = _origin(book, written)
        constant = origin if origin and origin.type == combat.fighter else next(equal, listed)
        if constant is None:
            yield book.records[kind].label
        else:
            yield constant.name if constant.label == default_label(constant.name) else constant.label


def _items(book: ir.Rulebook, side: ir.Expr) -> Sequence[ir.Expr]:
    """The expression for each fighter of a side, or one for all of them, as far as can be seen."""
    match side:
        case ir.MakeList():
            return side.items
        case ir.Comprehension():
            return [side.item]
        case ir.ConstantRef() if isinstance(side.type, ir.ListType):
            return _items(book, book.constants[side.name].value)
    return [side]


def _origin(book: ir.Rulebook, fighter: ir.Expr) -> ir.Constant | None:
    while isinstance(fighter, ir.With | ir.Convert):
        fighter = fighter.owner if isinstance(fighter, ir.With) else fighter.operand
    return book.constants[fighter.name] if isinstance(fighter, ir.ConstantRef) else None


def _told_apart(names: list[str]) -> list[str]:
    """The names, with a number after those that several fighters share."""
    shared, taken, last = Counter(names), set(names), Counter[str]()
    distinct = []
    for name in names:
        numbered = name
        while shared[name] > 1 and numbered in taken:
            last[name] += 1
            numbered = f"{name} {last[name]}"
        taken.add(numbered)
        distinct.append(numbered)
    return distinct


def _side_name(plain: list[str], distinct: list[str]) -> str:
    counts = Counter(plain)
    parts = [distinct[plain.index(name)] if n == 1 else f"{n} × {name}" for name, n in counts.items()]
    return ", ".join(parts) if len(parts) <= _NAMES_IN_A_SIDE else f"{distinct[0]} and {len(plain) - 1} others"


def moment_text(event: Event) -> str:
    """When in its round, or in the fight, something happened."""
    return "" if event.moment is None else _time(event.moment)


def _time(time: Number) -> str:
    """A time that can be compared with others at a glance: 3 1/3, not 10/3."""
    text = to_text(time)
    whole = int(time)
    return f"{whole} {to_text(time - whole).lstrip('-')}" if "/" in text and whole else text


def log_lines(cast: Cast, events: Sequence[Event]) -> Iterator[str]:
    """A line for each event, under a heading for each round and pass."""
    width = max((len(moment_text(event)) for event in events), default=0)
    pass_number = None
    for event in events:
        if event.kind == "round":
            yield from ("", f"Round {event.round}")
        elif event.pass_number and event.pass_number != pass_number:
            yield f"  Pass {event.pass_number}"
        pass_number = event.pass_number
        if event.kind != "round" and not says_nothing(cast, event):
            yield f"  {moment_text(event):>{width}}  {' '.join(_sentences(cast, event))}"


def says_nothing(cast: Cast, event: Event) -> bool:
    """Whether an event is routine that nobody at the table would notice."""
    if event.dice or event.delays or any(cast.field(change.field) for change in event.changes):
        return False
    is_upkeep = event.kind == "land" and event.moment is None
    return is_upkeep or event.kind == "tiebreak" or (event.kind == "morale" and not event.value)


def ending(cast: Cast, result: FightResult[Any]) -> str:
    """How the fight ended, in a sentence."""
    when = f"at time {_time(result.time)}"
    if cast.combat.has_rounds:
        when = f"in round {result.rounds:,}" if result.rounds else "before the first round"
    if result.winner:
        return f"{cast.side(result.winner)} wins {when}."
    return f"A draw {when}: {'the fight has reached its limit' if result.at_limit else 'nobody is left'}."


def _sentences(cast: Cast, event: Event) -> Iterator[str]:
    yield _what(cast, event)
    if event.dice:
        yield f"Rolls {series(map(_throw, event.dice))}."
    shown = [change for change in event.changes if cast.field(change.field)]
    for number in dict.fromkeys(change.fighter for change in shown):
        changes = (_change(cast, change) for change in shown if change.fighter == number)
        yield f"{cast.fighter(number)}: {', '.join(changes)}."
    for delay in event.delays:
        yield f"{cast.fighter(delay.fighter)} is delayed by {to_text(delay.time)}."
    if event.kind == "land" and not (event.changes or event.delays):
        yield "No effect."


def _what(cast: Cast, event: Event) -> str:
    who, action = cast.fighter(event.fighter), cast.action(event.action)
    if event.arguments:
        action += f" ({', '.join(f'{_words(name)}: {cast.value(value)}' for name, value in event.arguments)})"
    aimed = f"{action} on {cast.fighter(event.foe)}" if event.foe else action
    match event.kind:
        case "initiative" if not cast.combat.has_rounds:
            return f"{who} will start at {_time(event.value[0])}."
        case "initiative" if event.value:
            order = cast.combat.order
            moments = event.value if order == "in_passes" else sorted(event.value, reverse=order == "highest_first")
            return f"{who} will act at {series(map(_time, moments))}."
        case "initiative":
            return f"{who} sits this round out."
        case "tiebreak":
            return f"{who} breaks the tie with {cast.value(event.value)}."
        case "start":
            return f"{who} starts {aimed}{'' if event.value is None else f', to land at {_time(event.value)}'}."
        case "wait":
            return f"{who} is still busy with {action}." if action else f"{who} loses this moment."
        case "land":
            return f"{who} uses {aimed}."
        case "wasted":
            return f"{who} wastes {aimed}: {str(event.value).rstrip('.')}."
        case "morale":
            return f"{cast.side(event.side or 0)} {'breaks' if event.value else 'stands firm'}."
        case "fled":
            return f"{who} flees."
    return f"{who} is out."


def _throw(throw: Throw) -> str:
    faces = f" ({', '.join(map(str, throw.faces))})" if len(throw.faces) > 1 else ""
    return f"{throw.total} on {throw.dice}{faces}"


def _change(cast: Cast, change: Change) -> str:
    keys = ", ".join(cast.fighter(key) if type(key) is int else to_text(key) for key in change.keys)
    field = f"{cast.field(change.field)} (for {keys})" if keys else cast.field(change.field)
    return f"{field} {cast.value(change.before)} → {cast.value(change.after)}"


def _words(name: str) -> str:
    return name.replace("_", " ").strip()
