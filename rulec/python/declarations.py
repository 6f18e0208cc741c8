"""Writes choices, records, constants, moves and combats."""

from rulec import ir
from rulec.ir.lowering import DEFAULT_TIMES, fixed_times, land_name, line_name, moves, start_name
from rulec.python.annotations import annotation
from rulec.python.calls import positional_count
from rulec.python.code import Unit, indented, tuple_of
from rulec.python.functions import default_of, described, worked_out
from rulec.python.quoting import docstring, quoted
from rulec.python.scope import Context, Scope
from rulec.python.values import constant
from rulec.runtime.values import default_label


def choice_unit(name: str, context: Context) -> Unit:
    """An Enum whose values are the members' names in the rulebook."""
    choice = context.book.choices[name]
    scope = Scope(context, choice)
    names = scope.names.members(name)
    members = [
        f"{names[member.name]} = {quoted(member.name)}"
        + ("" if member.label == default_label(member.name) else f", {quoted(member.label)}")
        for member in choice.members
    ]
    head = f"class {scope.names['choice', name]}({scope.helper('Choice')}):"
    scope.unit.blocks.append([head, *indented([*described(choice), "", *members])])
    return scope.unit


def record_unit(name: str, context: Context) -> Unit:
    """A class whose annotations say what its fields allow."""
    record = context.book.records[name]
    names = context.names.fields(name)
    scope = Scope(context, record, names.values())
    fields = [
        f"{names[field.name]}: {annotation(field.type, scope, checked=True)}"
        + (" = ()" if " " in field.name else default_of(field, name, scope))
        for field in record.fields
    ]
    if record.result_of is None and positional_count(record.fields) < len(fields):
        fields.insert(positional_count(record.fields), f"_: {scope.helper('KW_ONLY')}")
    bases = [
        scope.helper("Result" if record.result_of else "Record"),
        f"place={quoted(scope.names.place(record.span))}",
    ]
    renamed = [f"{quoted(new)}: {quoted(old)}" for old, new in names.items() if old != new and " " not in old]
    if renamed:
        bases.append(f"renamed={{{', '.join(renamed)}}}")
    about = docstring(f"What `{record.result_of}` gives.") if record.result_of else described(record)
    head = f"class {scope.names['record', name]}({', '.join(bases)}):"
    scope.unit.blocks.append([head, *indented([*about, *[""] * bool(fields), *fields])])
    return scope.unit


def constant_unit(name: str, context: Context) -> Unit:
    """An annotated assignment, with its prose below it."""
    declared = context.book.constants[name]
    scope = Scope(context, declared)
    value = worked_out(declared.value, name, scope)
    line = f"{scope.names['constant', name]}: {annotation(declared.type, scope)} = {value}"
    scope.unit.blocks.append([line, *(described(declared) if declared.prose.strip() else [])])
    return scope.unit


def _made(scope: Scope, name: str, helper: str, arguments: dict[str, str]) -> list[str]:
    lines = indented(f"{keyword}={value}," for keyword, value in arguments.items())
    return [f"{name} = {scope.helper(helper)}(", *lines, ")"]


def move_unit(name: str, context: Context) -> Unit:
    """An action as the fight clock runs it."""
    action = context.book.functions[name]
    assert isinstance(action, ir.Action)
    scope = Scope(context, ir.Prose(action.span, ""))
    arguments = {
        "name": quoted(name),
        "label": quoted(action.label),
        "action": scope.declared(("function", name)),
        "land": scope.declared(("function", land_name(name))),
    }
    if start_name(name) in context.lowered.functions:
        arguments["start"] = scope.declared(("function", start_name(name)))
    if fixed_times(action) != DEFAULT_TIMES:
        arguments["times"] = tuple_of(constant(time, scope).text for time in fixed_times(action).values())
    extras = [quoted(new) for old, new in scope.names.parameters(name).items() if old not in (action.me, action.foe)]
    if extras:
        arguments["extras"] = tuple_of(extras)
    if action.foe is None:
        arguments["needs_foe"] = "False"
    scope.unit.blocks.append(_made(scope, scope.names["move", name], "Move", arguments))
    return scope.unit


def combat_unit(name: str, context: Context) -> Unit:
    """The constant that `fight` takes."""
    combat = context.book.combats[name]
    functions = context.lowered.functions
    scope = Scope(context, combat.limit or ir.Prose(combat.span, ""))
    actions = moves(context.book, combat)
    arguments = {
        "name": quoted(name),
        "label": quoted(combat.label),
        "place": quoted(scope.names.place(combat.span)),
        "fighter": annotation(combat.fighter, scope),
        "moves": tuple_of(scope.declared(("move", action.name)) for action in actions),
    }
    arguments |= {line.name: scope.declared(("function", line_name(name, line.name))) for line in combat.lines}
    arguments |= {"order": quoted(combat.order)} if combat.has_rounds else {}
    arguments["ties"] = quoted(combat.ties)
    if combat.limit is not None:
        arguments["limit"] = worked_out(combat.limit, "limit", scope)
    run = [line_name(name, line.name) for line in combat.lines]
    run += [
        half for action in actions for half in (start_name(action.name), land_name(action.name)) if half in functions
    ]
    seeing = [function for function in run if functions[function].sees_fight]
    if seeing:
        arguments["sees_fight"] = "True"
    if _reads_now(seeing, context):
        arguments["reads_now"] = "True"
    costs = map(scope.costs.of_function, run)
    arguments["work"] = str(max((cost.steps for cost in costs if not cost.is_metered), default=1))
    lines = _made(scope, scope.names["combat", name], "Combat", arguments)
    scope.unit.blocks.append([*lines, *(described(combat) if combat.prose.strip() else [])])
    return scope.unit


def _reads_now(roots: list[str], context: Context) -> bool:
    pending, seen = list(roots), set(roots)
    while pending:
        for node in ir.walk(context.lowered.functions[pending.pop()]):
            if isinstance(node, ir.Builtin) and node.name == "now":
                return True
            if isinstance(node, ir.Call) and node.name not in seen:
                seen.add(node.name)
                pending.append(node.name)
    return False
