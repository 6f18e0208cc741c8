"""The lines that only a QuickProgram's functions have. Their code only ever runs in memory."""

from operator import length_hint

from rulec import ir, lowered
from rulec.lowered.nodes import is_local
from rulec.python.code import ATOM, indented, tuple_of
from rulec.python.quoting import quoted
from rulec.python.scope import Scope
from rulec.python.shortcuts import as_key
from rulec.python.sizes import HEAVY
from rulec.runtime.values import Record

REACHED = "__reached__"  # What the session that runs the code calls its count of `do` lines, by action and fighter.
_MOST_RESULTS = 4096
_MOST_ITEMS = 500


def storing(line: lowered.Store, scope: Scope) -> list[str]:
    """The lines that change a fighter in place: one field of it, or all."""
    fighter, value = scope.values[line.name], line.value
    if isinstance(value, ir.With) and isinstance(value.type, ir.RecordType) and is_local(value.owner, line.name):
        (change,) = value.changes
        field = quoted(scope.names.fields(value.type.name)[change.name])
        lines = [f"{fighter}.__dict__[{field}] = {scope.text(change.value)}"]
        lines += [scope.call("weighed", fighter).text] if scope.sizes.weight(value.type) >= HEAVY else []
    else:
        lines = [f"{fighter}.__dict__.update({scope.text(value, ATOM)}.__dict__)"]
    return lines + [f"{scope.scene()}.unsettled.add({fighter}._identity - 1)"] * line.unsettles


def counting(function: lowered.Function, scope: Scope) -> list[str]:
    """The line that counts a `do` of an action."""
    action = scope.book.functions[function.owner]
    assert isinstance(action, ir.Action)
    whose = f"{scope.values[action.me]}._identity" if action.me else "0"
    return [f"{REACHED}[{quoted(action.name)}, {whose}] += 1"]


def remembering(key: list[ir.Expr], parameters: str, lines: list[str], scope: Scope) -> list[str]:
    """A body that looks in a memory first. The function's own lines move to one that is called on a miss."""
    memory, results = scope.hold("memory", found := Memory()), scope.hold("results", found.results)
    work = scope.private(f"work_{len(scope.context.meanings)}")
    scope.unit.blocks.append([f"def {work}({parameters}):", *indented(lines)])
    name = scope.temporary("key")
    return [
        f"{name} = {tuple_of(_key_part(part, scope) for part in key)}",
        "try:",
        f"    return {results}[{name}]",
        "except KeyError:",
        "    pass",
        f"return {memory}.kept({name}, {work}({parameters}))",
    ]


def _key_part(value: ir.Expr, scope: Scope) -> str:
    if isinstance(value.type, ir.RecordType):
        return as_key(value, scope)
    text = scope.text(value, ATOM)
    if isinstance(value.type, ir.PerType):
        return f"({text}._frozen or {text}._freeze())"
    return f"({text} and ({text}.terms, {text}.adds))" if ir.without_none(value.type) is ir.DICE else text


class Memory:
    """A function's results by key. It holds neither many nor large ones."""

    def __init__(self) -> None:
        self.results: dict[object, object] = {}

    def kept(self, key: tuple[object, ...], result: object) -> object:
        if len(self.results) >= _MOST_RESULTS:
            self.results.clear()
        parts = vars(result).values() if isinstance(result, Record) else (result,)
        if sum(map(length_hint, key)) + sum(map(length_hint, parts)) < _MOST_ITEMS:
            self.results[key] = result
        return result
