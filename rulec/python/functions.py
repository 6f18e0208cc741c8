"""Writes a function: its mark, signature, docstring and checks around its body."""

from collections.abc import Sequence
from typing import assert_never

from rulec import ir, lowered
from rulec.python.annotations import annotation, misfit_tests
from rulec.python.calls import positional_count
from rulec.python.code import Unit, indented, tuple_of
from rulec.python.costs import is_data, is_looked_up
from rulec.python.loops import unwrapped
from rulec.python.names import ROLLER, SCENE, allocate, spelling
from rulec.python.quick import counting, remembering
from rulec.python.quoting import docstring, quoted
from rulec.python.scope import Context, Scope
from rulec.python.statements import TRACER, body, returning
from rulec.python.tables import table_body
from rulec.python.totals import modifiers_body, schedule_body
from rulec.runtime.values import default_label


def described(declaration: ir.Declaration, scope: Scope) -> list[str]:
    """A docstring of the author's prose, or else of a label that says more than the name."""
    label = "" if declaration.label == default_label(declaration.name) else declaration.label.strip()
    text = scope.context.filled(declaration.prose).strip() or (label and f"{label.removesuffix('.')}.")
    return docstring(text) if text else []


def worked_out(value: ir.Expr, name: str, scope: Scope) -> str:
    """A value for the top of the module. One that loops is worked out by a function of its own, under the meter."""
    cost = scope.costs.of(value)
    if not cost.is_metered:
        return scope.text(value)
    function = scope.private(f"work_out_{name}")
    mark = scope.call("rule", quoted(scope.names.place(value.span)), f"name={quoted(name)}", f"work={cost.steps}")
    head = f"def {function}() -> {annotation(value.type, scope)}:"
    scope.unit.blocks.append([f"@{mark.text}", head, *indented(returning(value, scope))])
    return f"{function}()"


def default_of(parameter: ir.Parameter, owner: str, scope: Scope) -> str:
    """` = default`, or nothing. A default that takes a call to make is given a name first."""
    if parameter.default is None:
        return ""
    text = worked_out(parameter.default, parameter.name, scope)
    if "(" not in text or text == "()" or (is_data(unwrapped(parameter.default)) and text.rfind("(") == 0):
        return f" = {text}"
    name = scope.private(f"{owner}_{parameter.name}".upper())
    scope.unit.blocks.append([f"{name}: {annotation(parameter.type, scope)} = {text}"])
    return f" = {name}"


def function_unit(name: str, context: Context) -> Unit:
    """A rule, table, modifier list, schedule or action, or a function that lowering made."""
    function, declared = context.program.function(name), context.book.functions.get(name)
    if isinstance(context.program, lowered.QuickProgram):
        return _quick_unit(function, context.program, context)
    is_data_table = isinstance(declared, ir.Table) and is_looked_up(declared) and len(declared.rows) > 100
    names = context.names.parameters(name)
    scope = Scope(context, declared if declared and is_data_table else function, names.values())
    is_public = declared is not None and not declared.is_plumbing
    signature = _signature(function, is_public, scope)
    scope.values.update(names)
    scope.in_action = declared is None or isinstance(declared, ir.Action)
    scope.can_name_values = True
    cost = scope.costs.of_function(name)
    lines = [*described(declared, scope), *_checks(function, is_public, scope)] if declared else []
    if function.role is lowered.Role.TRIGGER:
        lines += described(context.book.triggers[function.owner], scope)
    if function.sees_fight or function.role.is_for_clock:
        scope.values[ir.SCENE] = SCENE
    match declared:
        case ir.Schedule():
            lines += schedule_body(declared, scope)
        case ir.Modifiers():
            lines += modifiers_body(declared, scope)
        case ir.Table():
            lines += table_body(declared, function, scope)
        case ir.Rule() | ir.Action() | None:
            lines += body(function, scope, cost.steps)
        case _:
            assert_never(declared)
    marks = _marks(function, cost.steps if cost.is_metered else 0, scope)
    scope.unit.blocks.append([*marks, signature, *indented(lines)])
    if isinstance(function.returns, ir.RecordType):  # Used last, so that its class comes just before the function.
        scope.unit.uses["record", function.returns.name] = scope.unit.uses.pop(("record", function.returns.name))
    return scope.unit


def _quick_unit(function: lowered.Function, program: lowered.QuickProgram, context: Context) -> Unit:
    """Every argument goes by position, and only ranges are checked."""
    declared, names = context.book.functions.get(function.name), context.names.parameters(function.name)
    is_data = isinstance(declared, ir.Table) and is_looked_up(declared)
    scope = Scope(context, declared if declared and is_data else function, names.values())
    scope.values.update(names)
    scope.can_name_values = scope.in_action = True
    hinted = [f"{names[p.name]}: {annotation(p.type, scope, checked=True)}" for p in function.parameters]
    lines = _checks(function, False, scope) if function.role.is_declared else []
    takes_scene = function.sees_fight or function.role.is_for_clock or function.role is lowered.Role.WHILE
    extras = [SCENE] * takes_scene + [ROLLER] * (function.rolls or function.role.is_for_clock)
    scope.values |= {ir.SCENE: SCENE} if takes_scene else {}
    cost = scope.costs.of_function(function.name)
    if isinstance(declared, ir.Schedule):
        own = schedule_body(declared, scope)
    elif isinstance(declared, ir.Table) and is_data:
        own = table_body(declared, function, scope)
    else:
        scope.works_ahead = True
        own = body(function, scope, cost.steps)
    if (key := program.key(function.name)) is not None:
        own = remembering(key, ", ".join([*names.values(), *extras]), own, scope)
    lines += counting(function, scope) if program.variant(function.name).is_counted else []
    head = f"def {scope.names['function', function.name]}({', '.join(hinted + extras)}):"
    lines += [scope.call("charge", str(cost.steps)).text] if scope.costs.is_metered(cost) and not cost.is_deep else []
    marks = _marks(function, cost.steps if cost.is_deep else 0, scope)
    scope.unit.blocks.append([*marks, head, *indented(lines + own)])
    return scope.unit


def _marks(function: lowered.Function, work: int, scope: Scope) -> list[str]:
    name, place = quoted(function.shown), quoted(scope.names.place(function.span))
    named = "" if function.shown == scope.names["function", function.name] else f"name={name}"
    marks = [f"@{scope.call('rule', place, named, f'work={work}' if work else '').text}"]
    kind = scope.context.tracing and _traced_as(function, scope)
    if kind:
        parameters = tuple_of(quoted(parameter.name) for parameter in function.parameters)
        marks.append(f"@{TRACER}.call({name}, {place}, {parameters}, {quoted(kind)})")
    return marks


def _traced_as(function: lowered.Function, scope: Scope) -> str:
    """How `--explain` shows a call, if at all. A scenic action's lines are in a function that `do` calls directly."""
    if function.role is lowered.Role.FINISH and scope.context.program.is_scenic(function.owner):
        return "lines"
    return "trigger" if function.role is lowered.Role.TRIGGER else "call" if function.role.is_declared else ""


def _signature(function: lowered.Function, is_public: bool, scope: Scope) -> str:
    names, is_checked = scope.names.parameters(function.name), function.role.is_declared
    parameters = [
        f"{names[p.name]}: {annotation(p.type, scope, checked=is_checked)}{default_of(p, function.name, scope)}"
        for p in function.parameters
    ]
    for_clock = function.role.is_for_clock
    by_position = for_clock or function.role is lowered.Role.WHILE
    extras = []
    if function.sees_fight or by_position:
        extras.append(f"{SCENE}: {scope.helper('Scene')}{'' if by_position else ' = ' + scope.helper('NO_FIGHT')}")
    if function.rolls or for_clock:
        extras.append(f"{ROLLER}: {scope.helper('Roller')}{' | None = None' if is_public else ''}")
    split = positional_count(function.parameters)
    by_keyword = parameters[split:] + extras
    parameters = parameters[:split] + ["*"] * (bool(by_keyword) and not by_position) + by_keyword
    returns = annotation(function.returns, scope)
    return f"def {scope.names['function', function.name]}({', '.join(parameters)}) -> {returns}:"


def _checks(function: lowered.Function, is_public: bool, scope: Scope) -> list[str]:
    """Quick tests of the arguments. The runtime reads the annotations to say what is wrong, or to put it right.

    Only generated code calls a private function, so its arguments have the right types, but perhaps not the ranges.
    """
    lines: list[str] = []
    refusals: list[str] = []
    for parameter in function.parameters:
        name, inner = scope.values[parameter.name], ir.without_none(parameter.type)
        if not is_public and not (isinstance(inner, ir.Int) and ir.has_range(inner)):
            continue
        tests = misfit_tests(name, parameter.type, scope, is_typed=not is_public)
        if tests is None or inner is ir.DICE:
            own = scope.declared(("function", function.name))
            fitted = f"{name} = {scope.call('argument', own, quoted(name), name).text}"
            lines += [fitted] if tests is None else [f"if {_any_of(tests)}:", f"    {fitted}"]
        else:
            refusals += tests
    if refusals:
        error = scope.call("bad_argument", scope.declared(("function", function.name)), *scope.values.values())
        lines += [f"if {_any_of(refusals)}:", f"    raise {error.text}"]
    if function.rolls and is_public:
        usable = scope.call("usable_roller", ROLLER).text
        lines += [
            f"if not {scope.helper('isinstance')}({ROLLER}, {scope.helper('Roller')}):",
            f"    {ROLLER} = {usable}",
        ]
    return lines


def _any_of(tests: list[str]) -> str:
    return tests[0][1:-1] if len(tests) == 1 and tests[0].startswith("(") else " or ".join(tests)


def expression_unit(value: ir.Expr, free: Sequence[str], context: Context) -> tuple[str, Unit]:
    """The name and source of a function from an expression's free names, and a roller if it rolls, to its value."""
    names = allocate(((name, spelling(name)) for name in free if name != ir.SCENE), (ROLLER, SCENE))
    scope = Scope(context, value, names.values())
    scope.values.update(names)
    scope.values |= {ir.SCENE: SCENE} if ir.SCENE in free else {}
    scope.can_name_values = True
    name = scope.private(f"expression_{len(context.meanings)}")
    parameters = [*(names.get(name, SCENE) for name in free), *([f"*, {ROLLER}"] if scope.rolls(value) else [])]
    cost = scope.costs.of(value)
    marks = [f"@{scope.call('rule', quoted(''), 'name=' + quoted(''), f'work={cost.steps}').text}"] * cost.is_metered
    head = f"def {name}({', '.join(parameters)}):"
    scope.unit.blocks.append([*marks, head, *indented(returning(value, scope))])
    return name, scope.unit
