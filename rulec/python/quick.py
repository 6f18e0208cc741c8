"""What the emitter does differently for a QuickProgram, whose code only ever runs in memory."""

from operator import length_hint

from rulec import ir, lowered
from rulec.lowered.nodes import is_local
from rulec.python.annotations import skipping_die
from rulec.python.code import ATOM, SIGN, TERNARY, Code, call, indented, tuple_of
from rulec.python.expressions import write
from rulec.python.operators import is_divisor, plain_sum
from rulec.python.quoting import quoted
from rulec.python.scope import Scope
from rulec.python.sizes import HEAVY
from rulec.python.values import changes_nothing, is_path
from rulec.runtime.values import Record

REACHED = "__reached__"  # What the session that runs the code calls its Counter of `do` lines, by action and fighter.
_MOST_RESULTS = 4096
_MOST_ITEMS = 500
_LONG = 2**62


def write_quickly(value: ir.Expr, scope: Scope) -> Code:
    """An expression in Python. One that always has the same value is worked out once, above its function."""
    if scope.works_ahead and _is_fixed(value, scope):
        name = scope.private(f"fixed_{len(scope.context.meanings)}")
        scope.works_ahead = False
        scope.unit.blocks.append([f"{name} = {write(value, scope).text}"])
        scope.works_ahead = True
        return Code(name)
    match value:
        case ir.ItemOf(owner=ir.BaseExpr(type=ir.PerType())) if is_path(value.owner):
            per = scope.text(value.owner, ATOM)
            return call(f"{per}._entries.get", _keys(value.keys, scope), f"{per}._usual")
        case lowered.WithItem(type=ir.PerType()):
            return call(f"{scope.text(value.owner, ATOM)}._at", _keys(value.keys, scope), scope.text(value.value))
        case ir.Convert(type=ir.Int() as type, operand=ir.BaseExpr(type=ir.Int())) if scope.can_name_values:
            if not (changes_nothing(value.operand.type, type) or skipping_die(type)):
                return _in_range(value, type, scope)
        case lowered.Method(name="current", type=ir.RecordType(), arguments=(ir.Argument(value=ir.Local() as one),)):
            fighters, number = f"{scope.scene()}.fighters", f"{scope.text(one)}._identity"
            is_in = f"0 < {number} <= {scope.call('len', fighters).text}"
            return Code(f"{fighters}[{number} - 1] if {is_in} else {write(value, scope).text}", TERNARY)
        case ir.Builtin(name="round_up", arguments=(ir.Arithmetic(first=top, rest=(("/", bottom),)),)):
            if isinstance(top.type, ir.Int) and is_divisor(bottom):
                return Code(f"-(-{scope.text(top, ATOM)} // {scope.text(bottom, ATOM)})", SIGN)
    return write(value, scope)


def _is_fixed(value: ir.Expr, scope: Scope) -> bool:
    if isinstance(value, ir.Local | ir.ConstantRef) or (
        isinstance(value, ir.Literal) and isinstance(value.value, int | str | None)
    ):
        return False
    program = scope.context.program
    if program.traits(value) != (frozenset(), False) or program.can_fail(value) or scope.costs.of(value).open:
        return False
    return not any(isinstance(part, ir.Range | ir.Again | ir.Builtin | ir.Pool) for part in ir.walk(value))


def _in_range(value: ir.Convert, type: ir.Int, scope: Scope) -> Code:
    """Only a number that is out of range, or very long, takes a call."""
    operand, name = value.operand, scope.temporary("number")
    is_sum = isinstance(operand, ir.Arithmetic) and all(sign in "+-" for sign, _ in operand.rest)
    text = plain_sum(operand, scope).text if isinstance(operand, ir.Arithmetic) and is_sum else scope.text(operand)
    low, high = (_LONG * sign if end is None else end for end, sign in ((type.low, -1), (type.high, 1)))
    checked = scope.call("sized", name).text if is_sum else name
    failed = scope.call(
        "within", checked, str(type.low), str(type.high), quoted(value.subject or "The value"), scope.place(value)
    )
    return Code(f"{name} if {low} <= ({name} := {text}) <= {high} else {failed.text}", TERNARY)


def _keys(keys: tuple[ir.Expr, ...], scope: Scope) -> str:
    return tuple_of(_as_key(key, scope) if isinstance(key.type, ir.RecordType) else scope.text(key) for key in keys)


def _as_key(fighter: ir.Expr, scope: Scope) -> str:
    text = scope.text(fighter, ATOM)
    known = f"{scope.call('key_of', tuple_of([text])).text}[0]"
    return f"({text}._identity if {text}._identity > 0 else {known})" if is_path(fighter) else known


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
        return _as_key(value, scope)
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
