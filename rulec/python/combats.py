"""Writes what the fight clock is told: moves, timers and combats."""

from rulec import ir, lowered
from rulec.python.annotations import annotation
from rulec.python.code import Unit, indented, tuple_of
from rulec.python.functions import described, worked_out
from rulec.python.quoting import quoted
from rulec.python.scope import Context, Scope
from rulec.python.values import constant


def _made(scope: Scope, name: str, helper: str, arguments: dict[str, str]) -> list[str]:
    lines = indented(f"{keyword}={value}," for keyword, value in arguments.items())
    return [f"{name} = {scope.helper(helper)}(", *lines, ")"]


def move_unit(name: str, context: Context) -> Unit:
    """An action as the fight clock runs it."""
    move = context.program.moves[name]
    action = move.action
    scope = Scope(context, ir.Prose(action.span, ""))
    arguments = {
        "name": quoted(name),
        "label": quoted(action.label),
        "action": scope.declared(("function", name)),
        "land": scope.declared(("function", move.land.name)),
    }
    if move.start:
        arguments["start"] = scope.declared(("function", move.start.name))
    if move.times != ir.DEFAULT_TIMES:
        arguments["times"] = tuple_of(constant(time, scope).text for time in move.times.values())
    extras = [quoted(new) for old, new in scope.names.parameters(name).items() if old not in (action.me, action.foe)]
    if extras:
        arguments["extras"] = tuple_of(extras)
    if action.foe is None:
        arguments["needs_foe"] = "False"
    if move.opens:
        arguments["opens"] = scope.declared(("function", move.opens.name))
        read, names = context.program.traits(move.opens).names, scope.names.parameters(name)
        passed = ["foe" if old == action.foe else new for old, new in names.items() if old in read - {action.me}]
        arguments["opens_reads"] = tuple_of(map(quoted, passed))
    if move.may_open:
        arguments["may_open"] = scope.declared(("function", move.may_open.name))
    if ir.pace(action) != "untimed":
        arguments["pace"] = quoted(ir.pace(action))
    scope.unit.blocks.append(_made(scope, scope.names["move", name], "Move", arguments))
    return scope.unit


def timer_unit(name: str, context: Context) -> Unit:
    """A line whose change wears off."""
    timer = context.program.timers[name]
    scope = Scope(context, ir.Prose(timer.span, ""))
    path = (str(part) if isinstance(part, int) else quoted(scope.names.fields(part[0])[part[1]]) for part in timer.path)
    arguments = {
        "name": quoted(name.strip()),
        "rule": quoted(timer.rule),
        "place": quoted(scope.names.place(timer.span)),
        "field": quoted(timer.field),
        "path": tuple_of(path),
    }
    if timer.shared:
        arguments |= {"shared": quoted(timer.shared), "start": scope.declared(("constant", timer.shared))}
    if isinstance(timer.type, ir.Int):
        arguments |= {
            end: str(at) for end, at in (("low", timer.type.low), ("high", timer.type.high)) if at is not None
        }
    if timer.holds:
        arguments["holds"] = scope.declared(("function", timer.holds.name))
    if timer.save:
        arguments["has_save"] = "True"
    scope.unit.blocks.append(_made(scope, scope.names["timer", name], "Timer", arguments))
    return scope.unit


def _preference(line: lowered.Preference, scope: Scope) -> str:
    parts = [f"{part}={scope.declared(('function', function.name))}" for part, function in line.parts.items()]
    parts += [f"read_foe={tuple_of(map(quoted, line.read_foe))}"] if line.read_foe else []
    return scope.call(
        "Preference", *parts, "test_rolls=True" * ("test" in line.parts and line.parts["test"].rolls)
    ).text


def _trigger(trigger: ir.Trigger, run: lowered.Function, scope: Scope) -> str:
    names = map(quoted, (trigger.name, trigger.label, trigger.when))
    alone = "" if trigger.parameters else "takes_fighter=False"
    return scope.call("Trigger", *names, scope.declared(("function", run.name)), alone).text


def combat_unit(name: str, context: Context) -> Unit:
    """The constant that `fight` takes."""
    combat = context.book.combats[name]
    parts = context.program.combats[name]
    scope = Scope(context, combat.limit or ir.Prose(combat.span, ""))
    arguments = {
        "name": quoted(name),
        "label": quoted(combat.label),
        "place": quoted(scope.names.place(combat.span)),
        "fighter": annotation(combat.fighter, scope),
        "moves": tuple_of(scope.declared(("move", move.action.name)) for move in parts.moves),
    }
    arguments |= {line: scope.declared(("function", function.name)) for line, function in parts.lines.items()}
    skipped = [line for line in parts.turn[:-1] if context.program.is_quick and line.is_never]
    lists = {
        "turn": [_preference(line, scope) for line in parts.turn if line not in skipped],
        "menu": [scope.declared(("move", move.action.name)) for move in parts.menu],
        "triggers": [_trigger(trigger, run, scope) for trigger, run in parts.triggers],
    }
    arguments |= {field: tuple_of(items) for field, items in lists.items() if items}
    saves = [f"{quoted(t.name.strip())}: {scope.declared(('function', t.save.name))}" for t in parts.timers if t.save]
    arguments |= {"saves": f"{{{', '.join(saves)}}}"} if saves else {}
    arguments |= {"result": "FightResult"} if context.has_result_class else {}
    arguments |= {"has_timers": "True"} if parts.timers else {}
    arguments |= {"order": quoted(combat.order)} if combat.has_rounds else {}
    arguments["ties"] = quoted(combat.ties)
    if combat.limit is not None:
        arguments["limit"] = worked_out(combat.limit, "limit", scope)
    seeing = [function.name for function in parts.functions() if function.sees_fight]
    arguments |= {"in_place": "True"} if context.program.works_in_place else {}
    if seeing or parts.triggers or context.program.works_in_place:
        arguments["sees_fight"] = "True"
        if not any(parts.lines[line].sees_fight for line in ("out", "down", "cannot_act") if line in parts.lines):
            arguments["status_sees_fight"] = "False"
    read = _builtins_behind(seeing, context)
    if "moments_left" in read:
        arguments["reads_moments"] = "True"
    if "now" in read:
        arguments["reads_now"] = "True"
    costs = (scope.costs.of_function(function.name) for function in parts.functions())
    arguments["work"] = str(max((cost.steps for cost in costs if not scope.costs.is_metered(cost)), default=1))
    lines = _made(scope, scope.names["combat", name], "Combat", arguments)
    scope.unit.blocks.append([*lines, *(described(combat, scope) if combat.prose.strip() else [])])
    return scope.unit


def _builtins_behind(roots: list[str], context: Context) -> set[str]:
    """The built-in functions that some functions use, themselves or through those that they call."""
    pending, seen, found = list(roots), set(roots), set[str]()
    while pending:
        for node in ir.walk(context.program.function(pending.pop())):
            if isinstance(node, ir.Builtin):
                found.add(node.name)
            elif isinstance(node, ir.Call) and node.name not in seen:
                seen.add(node.name)
                pending.append(node.name)
    return found
