"""Quick functions that change the fighters of a fight in place, where nothing could tell that from copying them.

The clock then keeps one `live` object for each fighter. Copies show in two ways: a value that was set before a change
still has the old fighter in it, and an action that fails after a change leaves nothing changed. A function in which
either could matter stays as it is, and what it gives is written into the live fighters once it has returned.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeAlias, assert_never

from rulec import ir
from rulec.lowered.failure import Fallibility
from rulec.lowered.nodes import (
    Assign,
    Attempt,
    DoCall,
    Function,
    Line,
    Method,
    Repeat,
    Require,
    Return,
    Role,
    Store,
    Unpack,
    WithItem,
    asked,
    assigned,
    is_local,
)
from rulec.lowered.program import Program

_ALL = "any field"  # No field has this name.
_KEEP_FIGHTERS = ("delaying", "for_good", "reacted", "say", "triggered")  # The scene's methods that change none.
_EFFECTS = (Role.BEGIN, Role.FINISH, Role.DO, Role.TRIGGER)

_Adding: TypeAlias = Callable[[Function, str], None]  # Takes a twin, and the name of the function that it is made from.


class NeedsCopies(Exception):
    """A function cannot change its fighters in place."""


class Refusals(Fallibility):
    """Tells whether a node can fail a requirement. That undoes an action, where any other error ends the fight."""

    def _itself(self, node: ir.Expr) -> bool:
        if isinstance(node, Method):
            return node.name in ("can_spend", "refusing", "skipped", "stop")
        return isinstance(node, ir.Call | ir.MakeRecord | ir.Fight | ir.Odds) and super()._itself(node)


class Twin(NamedTuple):
    """A function's twin that works in place, and whether it can change any fighter."""

    function: Function
    changes: bool


class InPlace:
    """Makes the twins of a quick program's functions."""

    def __init__(self, plain: Program, quick: Program, status: set[str] | None, add: _Adding) -> None:
        """`status` are the fields that can put a fighter down or out, if they are known."""
        self.plain, self.quick, self.status, self._add = plain, quick, status, add
        self.refuses = Refusals(quick, quick.traits)
        self._fighters = {combat.fighter for combat in plain.book.combats.values()}
        self._twins: dict[str, Twin | None] = {}
        self.holds_fighters = cache(self._holds_fighters)

    def is_possible(self) -> bool:
        """Whether a fight keeps no fighter from one action to the next, but by its number."""
        plain = self.plain
        kept = [shared.type for shared in plain.book.shared.values()]
        kept += [field.type for fighter in self._fighters for field in plain.records[fighter.name].fields]
        seated = []
        for move in plain.moves.values():
            own = {parameter.name for parameter in move.action.parameters}
            seated += [each.type for each in move.land.parameters if each.name in own]
            kept += [each.type for each in move.land.parameters[2:] if each.name not in own]
        tests = [test for timer in plain.timers.values() for test in (timer.holds, timer.save) if test]
        seated += [each.type for test in tests for each in test.parameters]
        kept += [type for type in seated if _element(type) not in self._fighters]
        return not any(map(self.holds_fighters, kept)) and not any(map(Refusals(plain, plain.traits), tests))

    def _holds_fighters(self, type: ir.Type) -> bool:
        element = _element(type)
        if isinstance(element, ir.RecordType) and element not in self._fighters:
            return any(self.holds_fighters(field.type) for field in self.plain.records[element.name].fields)
        return element in self._fighters or element in (ir.Internal.SCENE, ir.NOTHING)

    def for_clock(self, function: Function) -> Function:
        """What the clock runs for an action or a trigger. It passes live fighters as `me` and `foe`."""
        if function.role is Role.START and any(self.holds_fighters(each.type) for each in function.parameters[2:]):
            return function  # The clock compares those with the fighters as they were.
        try:
            return _Rewriting(self, function, [each.name for each in function.parameters[:2]]).twin().function
        except NeedsCopies:
            return function

    def twin(self, callee: str, live: Sequence[str]) -> Twin | None:
        """A function's twin for when those of its parameters are live fighters, if it can have one."""
        name = " ".join([callee, "in place", *live])
        if name not in self._twins:
            self._twins[name] = None  # For whatever leads back to it.
            try:
                twin = _Rewriting(self, replace(self.quick.function(callee), name=name), live).twin()
            except NeedsCopies:
                return None
            self._twins[name] = twin
            self._add(twin.function, callee)
        return self._twins[name]


class _Rewriting:
    """Goes down one function's lines. A name is `spoiled` in the fields in which it may differ from its copy."""

    def __init__(self, twins: InPlace, function: Function, live: Iterable[str]) -> None:
        self._twins, self._function, self._live = twins, function, set(live)
        self._spoiled: dict[str, frozenset[str]] = dict.fromkeys(
            [ir.SCENE, *(parameter.name for parameter in function.parameters)], frozenset()
        )
        self._unheld: set[str] = set()  # The names whose changes a copied scene would not have yet.
        self._has_changed = False

    def twin(self) -> Twin:
        function = self._function
        body, result = list(function.body), function.result
        if isinstance(result, ir.Call) or (function.returns is ir.Internal.SCENE and not is_local(result, ir.SCENE)):
            name = ir.SCENE if function.returns is ir.Internal.SCENE else "result "
            body, result = [*body, Assign(result.span, name, result)], ir.Local(result.span, result.type, name)
        lines = self._lines(body)
        return Twin(replace(function, body=lines, result=self._read(result), sees_fight=True), self._has_changed)

    def _lines(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        return tuple([new for line in _handed_to_scene(lines) for new in self._line(line)])

    def _line(self, line: Line) -> Iterator[Line]:
        match line:
            case Assign() if line.name == ir.SCENE:
                yield from self._to_scene(line)
            case Assign() if line.name in self._live:
                yield from self._to_fighter(line)
            case Assign() | Unpack():
                if not self._live.isdisjoint(assigned(line)) or ir.SCENE in assigned(line):
                    raise NeedsCopies
                yield replace(line, value=self._called(line.value)[0])
                self._spoiled |= dict.fromkeys(assigned(line), frozenset())
            case Require() | Return():
                self._check_refusal(line)
                yield ir.map_children(line, self._read)
            case Repeat():
                yield self._repeat(line)
            case Attempt():
                raise NeedsCopies
            case _:
                assert_never(line)

    def _to_scene(self, line: Assign) -> Iterator[Line]:
        value = line.value
        if isinstance(value, Method) and is_local(value.scene, ir.SCENE):
            may_end = bool(self._twins.plain.timers)  # An effect that ends is undone on a copy.
            is_plain = value.name == "holding" or (value.name == "put" and not may_end)
            match value.arguments:
                case (ir.Argument(value=ir.Local(name=name)),) if is_plain and name in self._live:
                    if self._spoiled[name] or self._unheld - {name}:
                        raise NeedsCopies
                    self._spoiled[ir.SCENE], self._unheld = frozenset(), set()
                    return
            if value.name in _KEEP_FIGHTERS or (value.name == "sharing" and not may_end):
                yield replace(line, value=self._read(value))
                return
        if isinstance(value, Method) and value.name == "put" and len(value.arguments) == 1:
            self._held(value.arguments[0].value)
        value, twin = self._called(value)
        if not twin:
            value = asked(line, ir.Internal.SCENE, "becoming", value)
            self._change(_ALL, by=ir.SCENE)
        self._spoiled[ir.SCENE], self._unheld = frozenset(), set()
        yield replace(line, value=value)

    def _held(self, fighter: ir.Expr) -> None:
        """The scene is about to be given a fighter. If that is all that it lacked, it is then as its copy would be."""
        if isinstance(fighter, ir.Local) and self._unheld == {fighter.name}:
            self._spoiled[ir.SCENE] = frozenset()

    def _to_fighter(self, line: Assign) -> Iterator[Line]:
        name, value, status = line.name, line.value, self._twins.status
        if isinstance(value, Method) and is_local(self._read(value), name):
            self._spoiled[name] = frozenset()
            return
        if isinstance(value, ir.With) and is_local(value.owner, name):
            for change in value.changes:  # None of them reads a field that an earlier one sets, but for another name.
                one = self._read(replace(value, changes=(change,)))
                yield Store(line.span, name, one, unsettles=status is None or change.name in status)
                self._change(change.name, by=name)
            return
        unheld = set(self._unheld)
        value, twin = self._called(value)
        is_own = twin and isinstance(value, ir.Call) and _gives_back(twin.function, value, name)
        yield replace(line, value=value) if is_own else Store(line.span, name, value)
        self._change(_ALL, by=name)
        self._unheld = unheld | {name}

    def _repeat(self, line: Repeat) -> Repeat:
        live, sets = set(self._live), set(assigned(line))
        loops = [ir.map_children(loop, self._read) for loop in line.loops[:1]]
        keeps = ({ir.SCENE} if ir.SCENE in sets else sets & live) if line.loops else set()
        if any(self._spoiled[name] for name in keeps) or any(loop.name in self._spoiled for loop in line.loops):
            raise NeedsCopies
        for loop in line.loops:
            self._spoiled[loop.name] = frozenset()
            if isinstance(loop.source, ir.Builtin) and loop.source.name in ("allies", "foes"):
                self._live.add(loop.name)
        if keeps:  # An earlier turn may have changed anything, but must have left these as their copies would be.
            self._change(_ALL, *keeps, by=min(keeps))
            self._unheld = set() if ir.SCENE in keeps else self._unheld
        loops += [ir.map_children(loop, self._read) for loop in line.loops[1:]]
        condition = line.condition and self._read(line.condition)
        start = dict(self._spoiled), set(self._unheld), self._has_changed
        body = self._lines(line.body)
        if line.loops and any(_ALL not in was and self._spoiled[name] - was for name, was in start[0].items()):
            raise NeedsCopies
        spoiled, unheld, has_changed = self._spoiled, self._unheld, self._has_changed
        self._spoiled, self._unheld, self._has_changed = start
        otherwise = self._lines(line.otherwise)
        known = (self._spoiled.keys() & spoiled) - {loop.name for loop in line.loops}
        self._spoiled = {name: self._spoiled[name] | spoiled[name] for name in known}
        self._live, self._unheld, self._has_changed = live, self._unheld | unheld, self._has_changed or has_changed
        return replace(line, loops=tuple(loops), condition=condition, body=body, otherwise=otherwise)

    def _change(self, field: str, *fresh: str, by: str = "") -> None:
        """A field of some fighter has changed, through one name or in a call."""
        self._spoiled = {name: was | {field} for name, was in self._spoiled.items()}
        self._spoiled |= dict.fromkeys([by, *fresh], frozenset())
        self._unheld.add(by)
        self._has_changed = True

    def _called(self, value: ir.Expr) -> tuple[ir.Expr, Twin | None]:
        """A line's whole value. If that is the call of an action's or a trigger's lines, they work in place too."""
        read, twins = self._read(value), self._twins
        if not isinstance(read, ir.Call):
            return read, None
        role = twins.quick.function(read.name).role
        if not (role in _EFFECTS or isinstance(read, DoCall) or self._function.role is Role.LAND):
            return read, None
        live = [a.name for a in read.arguments if isinstance(a.value, ir.Local) and a.value.name in self._live]
        if not (twin := twins.twin(read.name, live)):
            return read, None
        if twin.changes:
            self._change(_ALL)
        return replace(read, name=twin.function.name), twin

    def _check_refusal(self, node: ir.Node) -> None:
        if self._has_changed and self._twins.refuses(node):
            raise NeedsCopies

    def _read(self, value: ir.Expr) -> ir.Expr:
        """An expression, if it is the same on live fighters as on copies. Those need not be fetched from the scene."""
        self._check_refusal(value)
        if ir.SCENE in self._twins.quick.traits(value).names and self._spoiled[ir.SCENE]:
            raise NeedsCopies
        return self._unspoiled(value)

    def _unspoiled(self, value: ir.Expr) -> ir.Expr:
        holds = self._twins.holds_fighters
        match value:
            case Method(name="current", arguments=(ir.Argument(value=ir.Local() as fighter),)):
                return fighter if fighter.name in self._live else value
            case ir.FieldOf(owner=ir.Local(name=name)) if name in self._live:
                is_same = self._spoiled[name].isdisjoint([value.name, _ALL])
            case ir.FieldOf(owner=ir.Local(name=name, type=ir.RecordType(name=record))):
                is_result = bool(self._twins.plain.records[record].result_of)
                is_same = not (self._spoiled.get(name) and holds(value.type if is_result else value.owner.type))
            case ir.Local():
                is_same = not (self._spoiled.get(value.name) and holds(value.type))
            case ir.Odds():
                is_same = not any(map(self._spoiled.get, self._twins.quick.traits(value).names))
            case _:
                keys = value.keys if isinstance(value, ir.ItemOf | WithItem) else ()
                return ir.map_children(value, lambda part: part if _is_key(part, keys) else self._unspoiled(part))
        if not is_same:
            raise NeedsCopies
        return value


def _is_key(part: ir.Expr, keys: Sequence[ir.Expr]) -> bool:
    """Only a fighter's number matters to a `per` field, and that never changes."""
    return isinstance(part, ir.Local) and any(part is key for key in keys)


def _handed_to_scene(lines: Iterable[Line]) -> list[Line]:
    """Where an action gives back several fighters, its copies go straight to the scene, which merges them."""
    out: list[Line] = []
    for line in lines:
        match line:
            case Assign(value=Method(name="put", arguments=(*fighters, ir.Argument(name="action") as action)) as put):
                steps = [step for step in out[-len(fighters) :] if isinstance(step, Assign)]
                pairs = list(zip(fighters, steps, strict=False))
                if sum(is_local(given.value, step.name) for given, step in pairs) == len(fighters):
                    del out[-len(fighters) :]
                    copies = (replace(given, value=step.value) for given, step in pairs)
                    line = replace(line, value=replace(put, arguments=(*copies, action)))
        out.append(line)
    return out


def _gives_back(callee: Function, call: ir.Call, fighter: str) -> bool:
    """Whether a twin's result is the very fighter that a call passes to it."""
    names = [argument.name for argument in call.arguments if is_local(argument.value, fighter)]
    return all(isinstance(result, ir.Local) and result.name in names for result in callee.results())


def _element(type: ir.Type) -> ir.Type:
    type = ir.without_none(type)
    if isinstance(type, ir.ListType | ir.PerType):
        return _element(type.item if isinstance(type, ir.ListType) else type.value)
    return type
