"""A program rewritten for playing many fights, where nobody reads the code or the log.

It throws the same dice and gives the same values and errors. Only the work that it counts is less.
"""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, cast

from rulec import ir
from rulec.lowered.failure import Fallibility
from rulec.lowered.in_place import InPlace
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
    Unpack,
    assigned,
    is_local,
    item_of,
    packed,
    text,
)
from rulec.lowered.program import Program
from rulec.lowered.remembering import Reading
from rulec.lowered.traits import TraitFinder

_SHORT = 24  # So many nodes are written out in place of a call.
_FIELDS = 3  # Reading one field costs about as much as so many nodes' worth of key.

_Picked: TypeAlias = dict[str, tuple[str, ...]]  # The fields that are read of each named result.


class Variant(NamedTuple):
    """A function for callers that read only some `fields` of its result. One that `do` calls is counted."""

    origin: str
    fields: tuple[str, ...] | None
    is_counted: bool


class QuickProgram(Program):
    """Each function is rewritten when it is first asked for. Every argument of its calls is given."""

    is_quick = True

    def __init__(self, program: Program) -> None:
        vars(self).update(vars(program))
        self._plain = program
        self._functions, self.added = {}, dict(program.added)
        self._promised: dict[str, Function] = {}
        self.callees = ChainMap[str, Any](self._promised, program.callees)
        self.traits = TraitFinder(self.callees)
        self.can_fail = Fallibility(self, self.traits)
        self._variants: dict[str, Variant] = {}
        fighters = {combat.fighter for combat in program.book.combats.values()} | program.per_keys
        self._reading = Reading(program.function, program.records, fighters | program.changed_records)
        self._in_place = InPlace(program, self, self._status_fields(), self._add_twin)
        self.works_in_place = self._in_place.is_possible()

    def function(self, name: str) -> Function:
        if name not in self._functions:
            origin, fields, _ = self.variant(name)
            function = self._plain.function(origin)
            function = function if fields is None else self._giving(function, fields)
            parameters = tuple(replace(parameter, default=None) for parameter in function.parameters)
            function = replace(function, body=tuple(self._silenced(function.body, function.role is Role.TRIGGER)))
            if function.role is Role.OPENS:
                function = replace(function, body=tuple(map(_refusing_quietly, function.body)))
            body, result = self._block(function.body, function.result, is_whole=not function.starts_again)
            function = replace(function, name=name, parameters=parameters, body=body, result=result)
            is_in_place = function.role in (Role.START, Role.LAND, Role.EVENT) and self.works_in_place
            self._functions[name] = self._in_place.for_clock(function) if is_in_place else function
        return self._functions[name]

    def _add_twin(self, twin: Function, origin: str) -> None:
        self._functions[twin.name] = self._promised[twin.name] = self.added[twin.name] = twin
        self._variants[twin.name] = self.variant(origin)

    def _status_fields(self) -> set[str] | None:
        """The fields that `out`, `down` and `cannot_act` read; None if they may read any."""
        lines = [(line, each) for combat in self.combats.values() for line, each in combat.lines.items()]
        keys = [self._reading.key(each.name) for line, each in lines if line in ("out", "down", "cannot_act")]
        parts = (part for key in keys for part in ir.walk(*key or ()))
        return None if None in keys else {part.name for part in parts if isinstance(part, ir.FieldOf)}

    def variant(self, name: str) -> Variant:
        return self._variants.get(name) or Variant(name, None, False)

    def key(self, name: str) -> list[ir.Expr] | None:
        """What a function's results are remembered by, if that is quicker than working them out."""
        origin = self.variant(name).origin
        if self._plain.function(origin).role not in (Role.RULE, Role.TABLE, Role.MODIFIERS, Role.SCHEDULE, Role.LINE):
            return None
        key = self._reading.key(origin)
        return key if key is not None and self._weight(origin, 3) > _SHORT + _FIELDS * len(key) else None

    def expression(self, value: ir.Expr) -> ir.Expr:
        """An expression for this program."""
        if isinstance(value, ir.Odds):
            return value  # Exact odds go by the plain program.
        if isinstance(value, ir.FieldOf) and isinstance(value.owner, ir.Call) and self._can_pick(value.owner):
            return self._call(value.owner, (value.name,), value.type)
        if isinstance(value, ir.Call):
            return self._call(value, None, value.type)
        if isinstance(value, ir.ConstantRef) and isinstance(fixed := self.constants[value.name].value, ir.Literal):
            return replace(fixed, type=value.type)
        match value:
            case ir.Builtin(name="all" | "any", arguments=(items,)) if self._is_idle(items):
                if each := self._unrolled(items):
                    return self.expression(ir.Logic(value.span, ir.BOOL, "and" if value.name == "all" else "or", each))
            case ir.Comprehension() if each := self._unrolled(value):
                return self.expression(ir.MakeList(value.span, value.type, each))
        return ir.map_children(value, self.expression)

    def _unrolled(self, items: ir.Expr) -> tuple[ir.Expr, ...]:
        """The items of a short list that has one for each member of a choice; otherwise none."""
        match items:
            case ir.Comprehension(loops=(ir.Loop(source=ir.AllMembers(choice=choice)) as loop,), condition=None):
                members, nodes = self.book.choices[choice].members, list(ir.walk(items.item))
                if len(members) * len(nodes) <= 4 * _SHORT and not any(isinstance(n, ir.Loop | ir.Odds) for n in nodes):
                    named = (ir.MemberRef(loop.span, item_of(loop), choice, member.name) for member in members)
                    return tuple(_substituted(items.item, {loop.name: member}) for member in named)
        return ()

    def _weight(self, name: str, depth: int) -> int:
        """Roughly how long a function takes, in nodes."""
        function = self._plain.function(name)
        if function.role is Role.SCHEDULE:
            return 10 * _SHORT
        nodes = list(ir.walk(*function.body, function.result))
        is_looked_up = function.role is Role.TABLE and not any(isinstance(node, ir.Call | ir.FieldOf) for node in nodes)
        if is_looked_up:
            return _SHORT // 2
        calls = {node.name for node in nodes if isinstance(node, ir.Call)}
        slow = sum(
            isinstance(n, ir.Loop) or (isinstance(n, ir.Arithmetic) and not isinstance(n.type, ir.Int)) for n in nodes
        )
        return (
            len(nodes)
            + 2 * _SHORT * slow
            + sum(8 + self._weight(call, depth - 1) if depth else _SHORT for call in calls)
        )

    # Calls.

    def _can_pick(self, call: ir.Call) -> bool:
        """Whether a callee makes its result in one place, field by field."""
        callee = self._plain.function(call.name)
        is_result = isinstance(callee.returns, ir.RecordType) and self.records[callee.returns.name].result_of
        if not is_result or callee.role in (Role.TABLE, Role.SCHEDULE) or callee.results() != [callee.result]:
            return False
        made = callee.result
        return isinstance(made, ir.MakeRecord) and all(self._is_idle(field.value) for field in made.arguments)

    def _call(self, call: ir.Call, fields: tuple[str, ...] | None, type: ir.Type) -> ir.Expr:
        callee = self._plain.function(call.name)
        arguments = tuple(ir.Argument(a.span, a.name, self.expression(a.value)) for a in call.arguments)
        is_counted = isinstance(call, DoCall) and not self.book.functions[callee.owner].is_plumbing
        name = call.name
        if fields is not None or is_counted:
            name = " ".join([call.name, "counted" * is_counted, "giving", *(fields or ["all "])])
            self._variants[name] = Variant(call.name, fields, is_counted)
            self._promised[name] = self.added[name] = callee
        call = replace(call, type=type, name=name, arguments=arguments)
        return (not is_counted and self._written_out(call, callee)) or call

    def _written_out(self, call: ir.Call, callee: Function) -> ir.Expr | None:
        """A short formula in place of its call. One that can fail keeps its frame, by which an error names it."""
        values = {argument.name: argument.value for argument in call.arguments}
        if call.name != callee.name or callee.body or callee.role not in (Role.RULE, Role.MODIFIERS):
            return None
        is_checked = any(isinstance(part, ir.Convert) and ir.has_range(part.type) for part in values.values())
        if is_checked or self._plain.can_fail(callee.result) or not all(map(_is_path, values.values())):
            return None
        formula = self.function(call.name).result
        nodes = list(ir.walk(formula))
        if len(nodes) > _SHORT or any(isinstance(node, ir.Loop | ir.Again) for node in nodes):
            return None
        return _substituted(formula, values) if self.key(call.name) is None else None

    def _giving(self, function: Function, fields: tuple[str, ...]) -> Function:
        assert isinstance(function.result, ir.MakeRecord)
        values = {argument.name: argument.value for argument in function.result.arguments}
        result = values[fields[0]] if len(fields) == 1 else packed(function, (values[name] for name in fields))
        return replace(function, result=result, returns=result.type)

    # Lines.

    def _block(self, lines: Sequence[Line], result: ir.Expr, is_whole: bool) -> tuple[tuple[Line, ...], ir.Expr]:
        kept = self._needed(lines, self._plain.traits(result).names) if is_whole else list(lines)
        kept, result, picked = self._unpacked(kept, result)
        return self._lines(kept, picked), self.expression(result)

    def _needed(self, lines: Sequence[Line], read: frozenset[str]) -> list[Line]:
        """The lines, without the values that nothing reads."""
        kept: list[Line] = []
        traits = self._plain.traits
        for line in reversed(lines):
            if isinstance(line, Assign) and self._is_idle(line.value) and line.name not in read:
                continue
            if isinstance(line, Repeat):
                inner = read | traits(line).names if line.loops else read
                body, otherwise = (tuple(self._needed(part, inner)) for part in (line.body, line.otherwise))
                line = replace(line, body=body, otherwise=otherwise)
                if not (body or otherwise) and self._is_idle(line):
                    continue
            kept.insert(0, line)
            read = traits.live([line], read)[0]
        return kept

    def _silenced(self, lines: Iterable[Line], is_trigger: bool) -> Iterator[Line]:
        """The lines, without what is only for the log. That a trigger says something is enough for it to be counted."""
        for line in lines:
            match line:
                case Assign(value=Method(name="say", arguments=(rule, said)) as say):
                    pieces = ir.children(said.value) if isinstance(said.value, ir.MakeText) else [said.value]
                    risky = (cast(ir.Expr, piece) for piece in pieces if self._plain.can_fail(piece))
                    yield from (Assign(line.span, "unsaid ", piece) for piece in risky)
                    if is_trigger:
                        yield replace(line, value=replace(say, arguments=(rule, replace(said, value=text(line, "")))))
                case Assign(
                    value=Method(name="triggered", arguments=(ir.Argument(value=ir.Literal(value=str(name))), *rest))
                ):
                    if any(argument.name for argument in rest) or not self.book.triggers[name].is_plumbing:
                        yield line
                case Repeat():
                    body, otherwise = (tuple(self._silenced(part, is_trigger)) for part in (line.body, line.otherwise))
                    yield replace(line, body=body, otherwise=otherwise)
                case _:
                    yield line

    def _is_idle(self, node: ir.Node) -> bool:
        """Whether leaving it out could make no difference but to its value."""
        is_counted = any(isinstance(part, DoCall) for part in ir.walk(node))
        return not (self._plain.traits(node).rolls or self._plain.can_fail(node) or is_counted)

    def _unpacked(self, lines: list[Line], result: ir.Expr) -> tuple[list[Line], ir.Expr, _Picked]:
        """Where a result is named only for some of its fields, they are named instead, and it is never made."""
        lines, result = _without_copies(lines, result)
        nodes = list(ir.walk(*lines, result))
        steps = [node for node in nodes if isinstance(node, Assign | ir.Loop)]
        names = [step.name for step in steps]
        asked = {node for odds in nodes if isinstance(odds, ir.Odds) for node in self._plain.traits(odds).names}
        picked: dict[str, tuple[str, ...]] = {}
        for step in steps:
            if isinstance(step, Assign) and isinstance(step.value, ir.Call) and names.count(step.name) == 1:
                fields = [n.name for n in nodes if isinstance(n, ir.FieldOf) and is_local(n.owner, step.name)]
                is_only_picked = len(fields) == sum(is_local(node, step.name) for node in nodes)
                if fields and is_only_picked and step.name not in asked and self._can_pick(step.value):
                    picked[step.name] = tuple(dict.fromkeys(fields))

        def read(value: ir.Expr) -> ir.Expr:
            if isinstance(value, ir.FieldOf) and isinstance(value.owner, ir.Local) and value.owner.name in picked:
                return ir.Local(value.span, value.type, f"{value.owner.name} {value.name}")
            return ir.map_children(value, read)

        return [ir.map_children(line, read) for line in lines] if picked else lines, read(result), picked

    def _lines(self, lines: Iterable[Line], picked: _Picked) -> tuple[Line, ...]:
        out: list[Line] = []
        for line in lines:
            if isinstance(line, Assign) and isinstance(line.value, ir.Call) and (fields := picked.get(line.name)):
                call, names = self._call(line.value, fields, ir.NOTHING), tuple(f"{line.name} {f}" for f in fields)
                out.append(Assign(line.span, names[0], call) if len(names) == 1 else Unpack(line.span, names, call))
            elif isinstance(line, Repeat):
                head = ir.map_children(replace(line, body=(), otherwise=()), self.expression)
                out.append(
                    replace(head, body=self._lines(line.body, picked), otherwise=self._lines(line.otherwise, picked))
                )
            elif isinstance(line, Attempt):
                out.append(
                    replace(line, body=self._lines(line.body, picked), handler=self._lines(line.handler, picked))
                )
            else:
                self._batched(out, ir.map_children(line, self.expression))
        return tuple(out)

    def _batched(self, out: list[Line], line: Line) -> None:
        """Add a line. Changes to one record become one copy, and it is put in the scene once."""
        name, changes = _change_of(line)
        if changes and ir.SCENE not in self.traits(line).names:
            held = next((n for n in reversed(range(len(out))) if not self._is_aside(out[n])), None)
            if held is not None and _holds(out[held], name):
                del out[held]
            earlier_name, earlier = _change_of(out[-1]) if out else ("", ())
            if earlier_name == name and _reads_none_of(changes, name, {change.name for change in earlier}):
                last = out.pop()
                assert isinstance(last, Assign) and isinstance(last.value, ir.With)
                line = replace(last, value=replace(last.value, changes=(*earlier, *changes)))
        out.append(line)

    def _is_aside(self, line: Line) -> bool:
        """Whether a line has nothing to do with the scene or with a change."""
        is_plain = isinstance(line, Require | Return) or (isinstance(line, Assign) and not _change_of(line)[1])
        return is_plain and ir.SCENE not in self.traits(line).names and ir.SCENE not in assigned(line)


def _without_copies(lines: list[Line], result: ir.Expr) -> tuple[list[Line], ir.Expr]:
    """The result of a `do` is copied to take the scene out. Whatever reads only its fields can read the original's."""
    nodes = list(ir.walk(*lines, result))
    names = Counter(node.name for node in nodes if isinstance(node, Assign | ir.Loop))
    reads = Counter(node.name for node in nodes if isinstance(node, ir.Local))
    reads.subtract(n.owner.name for n in nodes if isinstance(n, ir.FieldOf) and isinstance(n.owner, ir.Local))
    originals: dict[str, ir.Expr] = {}
    for node in nodes if not any(isinstance(node, ir.Odds) for node in nodes) else ():
        match node:
            case Assign(value=ir.With(owner=ir.Local() as done, changes=(ir.Argument(name=ir.SCENE),))):
                if names[node.name] == names[done.name] == 1 and not reads[node.name]:
                    originals[node.name] = done

    def kept(block: Iterable[Line]) -> Iterator[Line]:
        for line in block:
            if isinstance(line, Repeat):
                line = replace(line, body=tuple(kept(line.body)), otherwise=tuple(kept(line.otherwise)))
            if not (isinstance(line, Assign) and line.name in originals):
                yield ir.map_children(line, lambda value: _substituted(value, originals))

    return (list(kept(lines)), _substituted(result, originals)) if originals else (lines, result)


def _refusing_quietly(line: Line) -> Line:
    """Nobody reads why an action is not possible, so the clock is given none in place of an error."""
    if not (isinstance(line, Require) and line.wastes_action):
        return line
    return Return(line.span, ir.Not(line.span, ir.BOOL, line.condition), ir.Literal(line.span, ir.NONE, None))


def _holds(line: Line, name: str) -> bool:
    value = line.value if isinstance(line, Assign) else None
    return isinstance(value, Method) and value.name == "holding" and is_local(value.arguments[0].value, name)


def _is_path(value: ir.Expr) -> bool:
    if isinstance(value, ir.FieldOf):
        return isinstance(value.owner.type, ir.RecordType) and _is_path(value.owner)
    return isinstance(value, ir.Local | ir.Literal | ir.MemberRef | ir.ConstantRef)


def _change_of(line: Line) -> tuple[str, tuple[ir.Argument, ...]]:
    """The record that a line gives new fields, and those."""
    if isinstance(line, Assign) and isinstance(line.value, ir.With) and is_local(line.value.owner, line.name):
        return line.name, line.value.changes
    return "", ()


def _reads_none_of(changes: Sequence[ir.Argument], record: str, fields: set[str]) -> bool:
    nodes = list(ir.walk(*changes))
    read = [node.name for node in nodes if isinstance(node, ir.FieldOf) and is_local(node.owner, record)]
    is_only_picked = len(read) == sum(is_local(node, record) for node in nodes)
    return is_only_picked and fields.isdisjoint([*read, *(change.name for change in changes)])


def _substituted(value: ir.Expr, values: Mapping[str, ir.Expr]) -> ir.Expr:
    if isinstance(value, ir.Local):
        return values.get(value.name, value)
    return ir.map_children(value, lambda part: _substituted(part, values))
