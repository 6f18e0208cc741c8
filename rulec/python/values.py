"""Writes the expressions that name, make or convert a value."""

from fractions import Fraction

from rulec import ir
from rulec.python.annotations import skipping_die
from rulec.python.code import ATOM, COMPARISON, OR, SIGN, TERNARY, Code, call, tuple_of
from rulec.python.quoting import escaped, quoted
from rulec.python.scope import Scope
from rulec.python.sizes import HEAVY, UNBOUNDED
from rulec.runtime.dice import Dice
from rulec.runtime.numbers import Percent
from rulec.runtime.values import TIMES


def constant(value: object, scope: Scope) -> Code:
    """A number, percent, dice, text, bool or none."""
    match value:
        case bool() | None:
            return Code(str(value))
        case int() | Fraction() if value.denominator == 1:
            whole = value.numerator
            return Code(str(whole) if whole.bit_length() < 10_000 else hex(whole), SIGN if whole < 0 else ATOM)
        case Fraction():
            return scope.call("Fraction", *(constant(part, scope).text for part in value.as_integer_ratio()))
        case Percent():
            return scope.call("Percent", constant(value.points, scope).text)
        case Dice():
            return scope.call("Dice", quoted(str(value)) if value.terms else str(value.adds))
        case str():
            return Code(quoted(value))
    return Code(scope.hold("value", value))


def is_path(value: ir.Expr) -> bool:
    """Whether an expression only reads a name and its fields, so that it can be written twice."""
    if isinstance(value, ir.FieldOf):
        return value.owner.type is not ir.DICE and is_path(value.owner)
    if isinstance(value, ir.Convert):
        return value.operand.type == ir.OptionalType(value.type) and is_path(value.operand)
    return isinstance(value, ir.Local | ir.ConstantRef)


def is_simple(value: ir.Expr) -> bool:
    """Whether it makes no difference when, or how often, an expression is worked out."""
    if isinstance(value, ir.Negate):
        return is_simple(value.operand)
    if isinstance(value, ir.MakeList):
        return not value.items
    return isinstance(value, ir.Literal | ir.MemberRef) or is_path(value)


def unless_none(value: ir.Expr, scope: Scope) -> tuple[str, str] | None:
    """The text that works a value out for a test, and the text that reads it again, if Python allows that here."""
    if is_path(value):
        text = scope.text(value)
        return text, text
    if not scope.can_name_values:
        return None
    text = scope.text(value)
    name = scope.temporary("found")
    return f"({name} := {text})", name


def text(value: ir.MakeText, scope: Scope) -> Code:
    parts = [str(p.value) if isinstance(p, ir.Literal) and type(p.value) is int else p for p in value.parts if p != ""]
    filled = [part for part in parts if not isinstance(part, str)]
    if not filled:
        return Code(quoted("".join(map(str, parts))))
    texts = [quoted(part) if isinstance(part, str) else scope.text(part) for part in parts]
    prints_itself = all(isinstance(part.type, ir.Int | ir.ChoiceType) or part.type is ir.PERCENT for part in filled)
    inner = "".join(text for part, text in zip(parts, texts, strict=True) if not isinstance(part, str))
    if not prints_itself or len(filled) > 8 or any(mark in inner for mark in '"\\:{!#'):
        return scope.call("fill_in", *texts)
    pieces = [
        escaped(part).replace("{", "{{").replace("}", "}}") if isinstance(part, str) else f"{{{text}}}"
        for part, text in zip(parts, texts, strict=True)
    ]
    return Code(f'f"{"".join(pieces)}"')


def _kept_light(record: Code, type: ir.Type, scope: Scope) -> Code:
    return scope.call("weighed", record.text) if scope.sizes.weight(type) >= HEAVY else record


def _record_name(type: ir.Type) -> str:
    record = ir.without_none(type)
    assert isinstance(record, ir.RecordType)
    return record.name


def record(value: ir.MakeRecord, scope: Scope) -> Code:
    name = _record_name(value.type)
    record, fields = scope.context.program.records[name], scope.names.fields(name)
    leaves_out = not record.result_of or has_usual_times(record, scope)
    given = [argument for argument in value.arguments if not (argument.implied and leaves_out)]
    texts = [scope.text(argument.value) for argument in given]
    by_position = [fields[field.name] for field in record.fields if not (leaves_out and field.name in TIMES)]
    if record.result_of is None or texts != by_position[: len(given)] or any(f.is_internal for f in record.fields):
        texts = [f"{fields[argument.name]}={text}" for argument, text in zip(given, texts, strict=True)]
    return _kept_light(call(scope.declared(("record", name)), *texts), value.type, scope)


def has_usual_times(record: ir.Record, scope: Scope) -> bool:
    """Whether a record is an action's result with whole times, which its base class declares."""
    action = scope.book.functions.get(record.result_of or "")
    if not isinstance(action, ir.Action) or action.returns != ir.RecordType(record.name):
        return False
    return all(field.type == ir.INT for field in record.fields if field.name == "cost")


def changed(value: ir.With, scope: Scope) -> Code:
    fields = scope.names.fields(_record_name(value.type))
    owner = scope.text(value.owner, ATOM)
    changes = [f"{fields[change.name]}={scope.text(change.value)}" for change in value.changes]
    return _kept_light(call(f"{owner}._with", *changes), value.type, scope)


def field(value: ir.FieldOf, scope: Scope) -> Code:
    owner = ir.without_none(value.owner.type)
    name = scope.names.fields(owner.name)[value.name] if isinstance(owner, ir.RecordType) else value.name
    return Code(f"{scope.text(value.owner, ATOM)}.{name}")


def item(value: ir.ItemOf, scope: Scope) -> Code:
    if isinstance(value.owner.type, ir.PerType):
        return Code(f"{scope.text(value.owner, ATOM)}[{', '.join(map(scope.text, value.keys))}]")
    return scope.call("item_at", scope.text(value.owner), scope.text(value.keys[0]), scope.place(value))


def _fits(source: ir.Int, target: ir.Int) -> bool:
    return target.spans(source) and skipping_die(target) in (None, skipping_die(source))


def changes_nothing(source: ir.Type, target: ir.Type) -> bool:
    """Whether every value of one type is, just as it stands, a value of another."""
    target = ir.without_none(target)
    source = ir.without_none(source)
    if isinstance(source, ir.ListType) and isinstance(target, ir.ListType):
        return changes_nothing(source.item, target.item)
    if isinstance(target, ir.PerType):
        return isinstance(source, ir.PerType)
    if isinstance(source, ir.Int):
        return _fits(source, target) if isinstance(target, ir.Int) else target is not ir.DICE
    return not (source is ir.PERCENT and target is ir.CHANCE)


def convert(value: ir.Convert, scope: Scope) -> Code:
    operand, source = value.operand, value.operand.type
    if isinstance(operand, ir.Literal) and type(operand.value) is int:
        source = ir.Int(operand.value, operand.value)
    if isinstance(source, ir.OptionalType) and not isinstance(value.type, ir.OptionalType | ir.PerType):
        # mypy follows a test on a name or its fields, until an effect gives the name a new value.
        followed = (
            operand.name not in scope.reassigned
            if isinstance(operand, ir.Local)
            else is_path(operand) and not scope.in_action
        )
        code = scope.code(operand) if followed else scope.call("given", scope.text(operand))
        return _converted(code, source.inner, value.type, value, scope)
    if isinstance(source, ir.ListType | ir.OptionalType) and not changes_nothing(source, value.type):
        allowed, scope.can_name_values = scope.can_name_values, False
        code = scope.code(operand)
        scope.can_name_values = allowed
        return _converted(code, source, value.type, value, scope)
    return _converted(scope.code(operand), source, value.type, value, scope)


def _converted(code: Code, source: ir.Type, target: ir.Type, node: ir.Convert, scope: Scope) -> Code:
    if changes_nothing(source, target):
        return code
    target = ir.without_none(target)
    if isinstance(target, ir.PerType):
        return scope.call("Per", _converted(code, source, target.value, node, scope).text)
    subject = quoted(node.subject or "The value")
    if isinstance(target, ir.Int):
        if die := skipping_die(target):
            return scope.call("face_of", code.text, quoted(die), subject, scope.place(node))
        return scope.call("within", code.text, str(target.low), str(target.high), subject, scope.place(node))
    if isinstance(source, ir.OptionalType):
        return _converted_or_none(code, source.inner, target, node, scope)
    if isinstance(source, ir.ListType) and isinstance(target, ir.ListType):
        name = scope.temporary("item")
        item = _converted(Code(name), source.item, target.item, node, scope)
        return scope.call("tuple", f"{item.text} for {name} in {scope.call('counted', code.text).text}")
    return scope.call("Dice", code.text) if target is ir.DICE else Code(f"{code.at(ATOM)}.fraction")


def _converted_or_none(code: Code, source: ir.Type, target: ir.Type, node: ir.Convert, scope: Scope) -> Code:
    if code.text.replace(".", "").isidentifier():
        inner = _converted(code, source, target, node, scope)
        return Code(f"None if {code.at(COMPARISON + 1)} is None else {inner.text}", TERNARY)
    name = scope.temporary("found")
    inner = _converted(Code(name), source, target, node, scope)
    return scope.call("next", f"None if {name} is None else {inner.at(OR)} for {name} in {tuple_of([code.text])}")


def is_unbounded(value: ir.Expr, scope: Scope) -> bool:
    """Whether a number might be of any size."""
    return scope.sizes.bits(value, scope.bits) >= UNBOUNDED
