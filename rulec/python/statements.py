"""Writes the lines of a rule."""

from collections.abc import Iterable
from typing import assert_never

from rulec import ir, lowered
from rulec.python.annotations import annotation
from rulec.python.code import indented, tuple_of
from rulec.python.loops import clauses
from rulec.python.operators import opposite
from rulec.python.quick import storing
from rulec.python.quoting import quoted
from rulec.python.scope import Scope
from rulec.python.sizes import UNBOUNDED

TRACER = "__tracer__"  # What the session that runs traced code calls its Tracer.


def body(rule: lowered.Function, scope: Scope, work: int) -> list[str]:
    """A rule's lines and its result. `work` is what one pass through them costs."""
    lines, result = list(rule.body), rule.result
    last = lines[-1] if lines and not scope.context.tracing else None
    if type(last) is lowered.Assign and isinstance(result, ir.Local) and result.name == last.name:
        lines, result = lines[:-1], last.value
    elif isinstance(last, lowered.Return) and _is_bool(last.result) and _is_bool(result) and last.result != result:
        lines, result = lines[:-1], ir.If(last.span, result.type, ((last.condition, last.result),), result)
    written = [*statements(lines, scope), *returning(result, scope)]
    if not rule.starts_again:
        return written
    if written[-1] == "continue":
        written.pop()
    return ["while True:", *indented([scope.call("charge", str(work)).text, *written])]


def _is_bool(value: ir.Expr) -> bool:
    return isinstance(value, ir.Literal) and isinstance(value.value, bool)


def statements(lines: Iterable[lowered.Line], scope: Scope) -> list[str]:
    written: list[str] = []
    for line in lines:
        match line:
            case lowered.Store():
                written += storing(line, scope)
            case lowered.Assign():
                written += _step(line, scope)
            case lowered.Return(condition=condition, result=result):
                written += [f"if {scope.text(condition)}:", *indented(returning(result, scope))]
            case lowered.Require():
                error = "RequirementError" if line.wastes_action else "RuleError"
                failed = opposite(line.condition, scope).text
                raised = scope.call(error, scope.text(line.message), scope.place(line) and f"place={scope.place(line)}")
                written += [f"if {failed}:", f"    raise {raised.text}"]
            case lowered.Repeat():
                written += _repeat(line, scope)
            case lowered.Attempt():
                written += _attempt(line, scope)
            case lowered.Unpack():
                value = scope.text(line.value)
                names = (scope.values.get(name) or scope.bind(name, UNBOUNDED) for name in line.names)
                written.append(f"{tuple_of(names)[1:-1]} = {value}")
            case _:
                assert_never(line)
    return written


def _step(step: lowered.Assign, scope: Scope) -> list[str]:
    value = scope.text(step.value)
    if step.name in scope.values:
        scope.bits[step.name] = UNBOUNDED
        name = target = scope.values[step.name]
    else:
        type = step.value.type
        is_plain = not isinstance(type, ir.ListType | ir.Internal) and type is not ir.NONE or type is ir.Internal.SCENE
        is_plain &= not (type is ir.NUMBER and (isinstance(step.value, ir.Literal) and step.label is None))
        hint = "" if is_plain or isinstance(step.value, ir.Call | ir.Roll) else f": {annotation(type, scope)}"
        name = scope.bind(step.name, scope.sizes.bits(step.value, scope.bits))
        target = name + hint
    assignment = f"{target} = {value}"
    if not scope.context.tracing:
        return [assignment]
    if step.label is None:  # What the scene is told is traced by what it notes.
        is_told = step.name == ir.SCENE and isinstance(step.value, lowered.Method)
        return [f"{target} = {TRACER}.told({name}, lambda {name}: {value})" if is_told else assignment]
    subject, shown = step.name.strip(), name
    if isinstance(step.value, ir.With) and _is_effect(step):
        assert isinstance(step.value.type, ir.RecordType)
        field = step.value.changes[0].name
        subject, shown = f"{subject}.{field}", f"{name}.{scope.names.fields(step.value.type.name)[field]}"
    return [f'{TRACER}.begin("step", {quoted(subject)}, {quoted(step.label)})', assignment, f"{TRACER}.end({shown})"]


def _is_effect(step: lowered.Assign) -> bool:
    """Whether a step is an action's change to one field of a parameter."""
    value = step.value
    owner = value.owner if isinstance(value, ir.With) else None
    owner = owner.operand if isinstance(owner, ir.Convert) else owner
    return isinstance(owner, ir.Local) and owner.name == step.name


def _repeat(repeat: lowered.Repeat, scope: Scope) -> list[str]:
    with scope.looping(in_expression=False) as bound:
        heads = [f"{clause}:" for clause in clauses(repeat, scope, bound)]
        heads += [f"if {scope.text(repeat.condition)}:"] if repeat.condition else []
        lines = _block(repeat.body, scope)
        if scope.context.tracing and repeat.is_block:
            name = repeat.loops[0].name
            lines.insert(0, f"{TRACER}.item({quoted(name)}, {scope.values[name]})")
    for head in reversed(heads):
        lines = [head, *indented(lines)]
    others = _block(repeat.otherwise, scope) if repeat.otherwise else []
    if len(repeat.otherwise) == 1 and others[0].startswith("if "):
        return [*lines, f"el{others[0]}", *others[1:]]
    return [*lines, "else:", *indented(others)] if others else lines


def _block(lines: Iterable[lowered.Line], scope: Scope) -> list[str]:
    """Lines whose new names are known only among them."""
    outer = dict(scope.values)
    written = statements(lines, scope)
    scope.values = outer
    return written or ["pass"]


def _attempt(attempt: lowered.Attempt, scope: Scope) -> list[str]:
    tried = statements(attempt.body, scope)
    caught = scope.helper("Stopped" if attempt.only_stops else "RequirementError")
    head = f"except {caught} as {scope.values.get(attempt.failure) or scope.bind(attempt.failure, 0)}:"
    return ["try:", *indented(tried), head, *indented(_block(attempt.handler, scope))]


def _is_statement(result: ir.Expr) -> bool:
    """Whether a result reads better as, or can only be, a run of `if` statements."""
    if isinstance(result, ir.If):
        results = [result.otherwise, *(value for _, value in result.branches)]
        return len(results) > 2 or any(map(_is_statement, results))
    return isinstance(result, ir.Again)


def returning(result: ir.Expr, scope: Scope) -> list[str]:
    """The lines that end a rule, or start it again."""
    match result:
        case ir.Again(arguments=arguments):
            changed = [argument for argument in arguments if not argument.implied]
            names = ", ".join(scope.values[argument.name] for argument in changed)
            lines = [f"{names} = {', '.join(scope.text(argument.value) for argument in changed)}"] if changed else []
            if scope.context.tracing:
                values = ", ".join(f"{quoted(argument.name)}: {scope.values[argument.name]}" for argument in changed)
                lines.append(f"{TRACER}.again({{{values}}})")
            return [*lines, "continue"]
        case ir.If(branches=branches, otherwise=otherwise) if _is_statement(result):
            whens = [lowered.Return(test.span, test, value) for test, value in branches]
            return [*statements(whens, scope), *returning(otherwise, scope)]
    return [f"return {scope.text(result)}"]
