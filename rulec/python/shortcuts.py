"""Expressions as quick code writes them: the usual case in line, and a call of the runtime only for the rest."""

from dataclasses import replace

from rulec import ir, lowered
from rulec.python.annotations import skipping_die
from rulec.python.code import ATOM, PRODUCT, SIGN, SUM, TERNARY, Code, call, tuple_of
from rulec.python.expressions import write
from rulec.python.loops import generator
from rulec.python.names import ROLLER
from rulec.python.operators import is_divisor, plain_sum
from rulec.python.quoting import quoted
from rulec.python.scope import SMALL, Scope
from rulec.python.values import changes_nothing, constant, is_path
from rulec.runtime.dice import Dice
from rulec.runtime.fight import combat
from rulec.runtime.numbers import Percent

_FEW_TERMS = 24  # Python nests a run of operators, and its compiler gives up on a very deep one.


def write_quickly(value: ir.Expr, scope: Scope) -> Code:
    """An expression in Python. One that always has the same value is worked out once, above its function."""
    if scope.works_ahead and _is_fixed(value, scope):
        name = scope.private(f"fixed_{len(scope.context.meanings)}")
        allowed, scope.works_ahead, scope.can_name_values = scope.can_name_values, False, False
        scope.unit.blocks.append([f"{name} = {write(value, scope).text}"])
        scope.works_ahead, scope.can_name_values = True, allowed
        return Code(name)
    return _with_percents(value, scope) or _in_line(value, scope) or write(value, scope)


def _is_fixed(value: ir.Expr, scope: Scope) -> bool:
    if isinstance(value, ir.Local | ir.ConstantRef) or (
        isinstance(value, ir.Literal) and isinstance(value.value, int | str | None)
    ):
        return False
    program = scope.context.program
    if program.traits(value) != (frozenset(), False) or program.can_fail(value) or scope.costs.of(value).open:
        return False
    return not any(isinstance(part, ir.Range | ir.Again | ir.Builtin | ir.Pool) for part in ir.walk(value))


def _in_line(value: ir.Expr, scope: Scope) -> Code | None:
    match value:
        case ir.ItemOf(owner=ir.BaseExpr(type=ir.PerType())) if is_path(value.owner):
            per = scope.text(value.owner, ATOM)
            return call(f"{per}._entries.get", _keys(value.keys, scope), f"{per}._usual")
        case ir.ItemOf(owner=ir.Local() as items, keys=(key,)) if scope.can_name_values:
            (first, number), listed = _named(key, scope), scope.text(items)
            failed = scope.call("item_at", listed, number, scope.place(value)).text
            is_in = f"0 < {first} <= {scope.call('len', listed).text}"
            return Code(f"{listed}[{number} - 1] if {is_in} else {failed}", TERNARY)
        case lowered.WithItem(type=ir.PerType()):
            return call(f"{scope.text(value.owner, ATOM)}._at", _keys(value.keys, scope), scope.text(value.value))
        case ir.Roll(operand=ir.Literal(value=Dice(plain=(1 | 2 as number, sides), adds=0)), each=False):
            return _thrown(number, sides, scope) if scope.can_name_values else None
        case lowered.Report():
            return _report(value, scope)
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
        case ir.Builtin(name="min" | "max", arguments=(_, _)) if scope.can_name_values:
            if isinstance(value.type, ir.Int) or value.type is ir.PERCENT:
                return _extreme(value, scope)
    return None


def _named(value: ir.Expr, scope: Scope) -> tuple[str, str]:
    """The text that works a value out, and the text that reads it again."""
    text = scope.text(value, ATOM)
    if text.isidentifier() or text.isdigit():
        return f"({text})", text
    name = scope.temporary("found")
    return f"({name} := {text})", name


def _extreme(value: ir.Builtin, scope: Scope) -> Code:
    (first, one), (second, other) = (_named(argument, scope) for argument in value.arguments)
    part, sign = ".points" * (value.type is ir.PERCENT), "<=" if value.name == "min" else ">="
    return Code(f"{one} if {first}{part} {sign} {second}{part} else {other}", TERNARY)


def _thrown(number: int, sides: int, scope: Scope) -> Code:
    """A die or two, from the roller's own bits. Where those give no face, the roller goes on as it would have."""
    face, width = scope.temporary("face"), (sides - 1).bit_length()
    die = f"({face} + 1 if ({face} := {ROLLER}._bits({width})) < {sides} else {ROLLER}.roll(1, {sides}))"
    return Code(" + ".join([die] * number), SUM)


def _report(value: lowered.Report, scope: Scope) -> Code:
    """A named tuple, without the Python function that fills in its defaults."""
    assert isinstance(value.type, ir.Internal)
    fields = {name: repr(usual) for name, usual in getattr(combat, value.type.value)._field_defaults.items()}
    fields |= {field.name: scope.text(field.value) for field in value.arguments}
    return call(scope.hold("new", tuple.__new__), scope.helper(value.type.value), tuple_of(fields.values()))


def _in_range(value: ir.Convert, type: ir.Int, scope: Scope) -> Code:
    """Only a number that is out of range, or very long, takes a call."""
    operand, name = value.operand, scope.temporary("number")
    is_sum = isinstance(operand, ir.Arithmetic) and all(sign in "+-" for sign, _ in operand.rest)
    text = plain_sum(operand, scope).text if isinstance(operand, ir.Arithmetic) and is_sum else scope.text(operand)
    low, high = (SMALL * sign if end is None else end for end, sign in ((type.low, -1), (type.high, 1)))
    checked = scope.call("sized", name).text if is_sum else name
    failed = scope.call(
        "within", checked, str(type.low), str(type.high), quoted(value.subject or "The value"), scope.place(value)
    )
    return Code(f"{name} if {low} <= ({name} := {text}) <= {high} else {failed.text}", TERNARY)


def _keys(keys: tuple[ir.Expr, ...], scope: Scope) -> str:
    if all(isinstance(key, ir.MemberRef) for key in keys):
        return scope.text(lowered.packed(keys[0], keys))
    return tuple_of(as_key(key, scope) if isinstance(key.type, ir.RecordType) else scope.text(key) for key in keys)


def as_key(fighter: ir.Expr, scope: Scope) -> str:
    """A fighter as a `per` field knows it."""
    text = scope.text(fighter, ATOM)
    known = f"{scope.call('key_of', tuple_of([text])).text}[0]"
    if not (is_path(fighter) and scope.can_name_values):
        return known
    number = scope.temporary("number")
    return f"({number} if ({number} := {text}._identity) > 0 else {known})"


# Percents, which are worked with as their points.


def _with_percents(value: ir.Expr, scope: Scope) -> Code | None:
    match value:
        case ir.Compare() if value.left.type is value.right.type is ir.PERCENT:
            left, right = _points(value.left, scope), _points(value.right, scope)
            return Code(f"({left.at(SUM)} {value.operator} {right.at(SUM)})")
        case ir.Best() | ir.SortedBy() if value.score.type is ir.PERCENT:
            return write(replace(value, score=ir.FieldOf(value.span, ir.NUMBER, value.score, "points")), scope)
    points = _worked_in_points(value, scope) if value.type is ir.PERCENT else None
    return points and scope.call("percent", points.text)


def _points(percent: ir.Expr, scope: Scope) -> Code:
    if isinstance(percent, ir.Literal) and isinstance(percent.value, Percent) and type(percent.value.points) is int:
        return constant(percent.value.points, scope)
    return _worked_in_points(percent, scope) or Code(f"{scope.text(percent, ATOM)}.points")


def _worked_in_points(percent: ir.Expr, scope: Scope) -> Code | None:
    match percent:
        case ir.Negate(operand=operand):
            return Code(f"-{_points(operand, scope).at(ATOM)}", SIGN)
        case ir.Arithmetic(first=first, rest=(("*", second),)):
            whole, scaled = (first, second) if isinstance(first.type, ir.Int) else (second, first)
            if isinstance(whole.type, ir.Int) and scaled.type is ir.PERCENT:
                factors = (scope.code(part) if part is whole else _points(part, scope) for part in (first, second))
                return Code(" * ".join(factor.at(SIGN) for factor in factors), PRODUCT)
        case ir.Arithmetic(first=first, rest=rest) if 0 < len(rest) < _FEW_TERMS and first.type is ir.PERCENT:
            if all(sign in "+-" and term.type is ir.PERCENT for sign, term in rest):
                start = _points(first, scope).at(SUM)
                return Code(start + "".join(f" {sign} {_points(t, scope).at(PRODUCT)}" for sign, t in rest), SUM)
        case ir.Builtin(name="sum", arguments=(ir.Comprehension() as each,)):
            return scope.call("total", generator(each, scope, lambda: _points(each.item, scope).text))
        case ir.Builtin(name="sum", arguments=(ir.MakeList(items=items),)) if 0 < len(items) < _FEW_TERMS:
            return Code(" + ".join(_points(item, scope).at(PRODUCT) for item in items), SUM)
    return None
