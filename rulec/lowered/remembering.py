"""Which parts of its arguments a dice-free function reads, so that its results can be remembered by just those."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from rulec import ir
from rulec.lowered.nodes import Function, Role, assigned, local

_MOST_PARTS = 40


class Part(NamedTuple):
    """A parameter and the fields that lead from it. Of a fighter that `is_key`, only who it is matters."""

    path: tuple[str, ...]
    is_key: bool = False
    entry: tuple["Part", ...] = ()  # Of a `per` field: the keys of the one entry that matters.


Parts: TypeAlias = dict[Part, None]


class Unknowable(Exception):
    """A function's result depends on something that cannot stand in a key."""


class Reading:
    def __init__(
        self, function: Callable[[str], Function], records: Mapping[str, ir.Record], fighters: set[ir.RecordType]
    ) -> None:
        self._function, self._records, self._fighters = function, records, fighters
        self._known: dict[str, Parts | None] = {}

    def key(self, name: str) -> list[ir.Expr] | None:
        """The values that settle a function's result, each plain or a fighter as a key; None if none do."""
        parts = self._parts(name)
        if parts is None or len(parts) > _MOST_PARTS or not self._is_flat(self._function(name).returns):
            return None
        parameters = {parameter.name: parameter for parameter in self._function(name).parameters}

        def value(part: Part) -> ir.Expr:
            whole = self._value(local(parameters[part.path[0]]), part.path[1:])
            if not (part.entry and isinstance(whole.type, ir.PerType)):
                return whole
            return ir.ItemOf(whole.span, whole.type.value, whole, tuple(map(value, part.entry)))

        return list(map(value, parts))

    def _is_flat(self, type: ir.Type) -> bool:
        """Whether the lengths of a result and of its fields are all there is to its size."""
        type = ir.without_none(type)
        types = [field.type for field in self._records[type.name].fields] if isinstance(type, ir.RecordType) else [type]
        return all(
            _is_plain(each) or ir.without_none(each) is ir.DICE or isinstance(each, ir.Internal) for each in types
        )

    def _value(self, value: ir.Expr, fields: tuple[str, ...]) -> ir.Expr:
        for name in fields:
            assert isinstance(value.type, ir.RecordType)
            type = next(field.type for field in self._records[value.type.name].fields if field.name == name)
            value = ir.FieldOf(value.span, type, value, name)
        return value

    def _parts(self, name: str) -> Parts | None:
        if name not in self._known:
            self._known[name] = None  # For whatever leads back to it.
            try:
                self._known[name] = _fewest(list(self._of_function(self._function(name))))
            except Unknowable:
                return None
        return self._known[name]

    def _of_function(self, function: Function) -> Iterator[Part]:
        given = {parameter.name: parameter.type for parameter in function.parameters}
        is_changed = any(name in given for line in function.body for name in assigned(line))
        is_changed |= any(isinstance(node, ir.Loop) and node.name in given for node in ir.walk(function))
        if function.rolls or function.sees_fight or is_changed or function.starts_again:
            raise Unknowable
        if function.role is Role.SCHEDULE:
            yield from (part for name, type in given.items() for part in self._whole((name,), type))
        for node in (*function.body, function.result):
            yield from self._of_node(node, given)

    def _of_node(self, node: ir.Node, given: Mapping[str, ir.Type]) -> Iterator[Part]:
        if isinstance(node, ir.Local | ir.FieldOf) and (path := _path(node, given)):
            yield from self._whole(path, node.type)
        elif isinstance(node, ir.Call):
            yield from self._of_call(node, given)
        elif isinstance(node, ir.ItemOf) and isinstance(node.owner.type, ir.PerType):
            field, keys = _path(node.owner, given), [_as_key(key, given) for key in node.keys]
            if field and all(keys) and _is_plain(node.type):
                yield Part(field, entry=tuple(filter(None, keys)))
                return
            for part in (node.owner, *node.keys):
                path = _path(part, given) if isinstance(part.type, ir.RecordType) else None
                yield from [Part(path, is_key=True)] if path else self._of_node(part, given)
        else:
            for child in ir.children(node):
                yield from self._of_node(child, given)

    def _of_call(self, call: ir.Call, given: Mapping[str, ir.Type]) -> Iterator[Part]:
        inner = self._parts(call.name)
        paths = {argument.name: _path(argument.value, given) for argument in call.arguments}

        def outer(part: Part) -> Iterator[Part]:
            """A part of a record that is passed on, as this function knows it."""
            path = (*(paths[part.path[0]] or ()), *part.path[1:])
            known = [found for key in part.entry if paths[key.path[0]] for found in outer(key)]
            is_known = len(known) == len(part.entry)
            yield Part(path, part.is_key, tuple(known) if is_known else ())
            yield from () if is_known else known

        records = {a.name for a in call.arguments if paths[a.name] and isinstance(a.value.type, ir.RecordType)}
        for argument in call.arguments:
            if argument.name in records and inner is not None:
                for part in inner:
                    if part.path[0] == argument.name:
                        yield from outer(part)
                    elif part.path[0] not in records:  # It may still be a key of an entry in something else.
                        yield from (found for key in part.entry if key.path[0] == argument.name for found in outer(key))
            else:
                yield from self._of_node(argument.value, given)

    def _whole(self, path: tuple[str, ...], type: ir.Type) -> Iterator[Part]:
        if isinstance(type, ir.RecordType) and type not in self._fighters:
            fields = self._records[type.name].fields
            if len(fields) > _MOST_PARTS or len(path) > 4:
                raise Unknowable
            yield from (part for field in fields for part in self._whole((*path, field.name), field.type))
        elif ir.without_none(type) is ir.DICE or _is_plain(type.value if isinstance(type, ir.PerType) else type):
            yield Part(path)
        else:
            raise Unknowable


def _fewest(parts: list[Part]) -> Parts:
    """One entry of a `per` field is a better key than all of it, which changes more often. Several are slower."""
    ways = Counter(part.path for part in set(parts))
    kept: list[Part] = []
    for part in parts:
        kept += [part._replace(entry=()), *part.entry] if part.entry and ways[part.path] > 1 else [part]
    return dict.fromkeys(kept)


def _as_key(key: ir.Expr, given: Mapping[str, ir.Type]) -> Part | None:
    path = _path(key, given)
    return Part(path, is_key=isinstance(key.type, ir.RecordType)) if path else None


def _path(value: ir.Expr, given: Mapping[str, ir.Type]) -> tuple[str, ...] | None:
    if isinstance(value, ir.Local):
        return (value.name,) if given.get(value.name) == value.type else None
    if isinstance(value, ir.FieldOf) and isinstance(value.owner.type, ir.RecordType):
        return (owner := _path(value.owner, given)) and (*owner, value.name)
    return None


def _is_plain(type: ir.Type) -> bool:
    """Whether two equal values of it can be told apart by nothing."""
    type = ir.without_none(type)
    item = ir.without_none(type.item) if isinstance(type, ir.ListType) else type
    return isinstance(item, ir.Int | ir.ChoiceType) or (isinstance(item, ir.Simple) and item is not ir.DICE)
