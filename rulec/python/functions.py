"""Writes a function: its mark, signature, docstring and checks around its body."""

from collections.abc import Sequence

from rulec import ir
from rulec.python.annotations import annotation, misfit_tests
from rulec.python.calls import checks_arguments, positional_count
from rulec.python.code import Unit, indented, tuple_of
from rulec.python.costs import is_data, is_looked_up
from rulec.python.loops import unwrapped
from rulec.python.names import ROLLER, SCENE, allocate, spelling
from rulec.python.quoting import docstring, quoted
from rulec.python.scope import Context, Scope
from rulec.python.statements import TRACER, body, returning
from rulec.python.tables import table_body
from rulec.python.totals import modifiers_body, schedule_body


def described(declaration: ir.Declaration) -> list[str]:
    """A docstring of the author's prose, or else of the label."""
    return docstring(declaration.prose.strip() or f"{declaration.label.strip().removesuffix('.')}.")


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
    """A rule, table, modifier list, schedule or action, or a rule that lowering made."""
    function = context.lowered.functions[name]
    is_data_table = isinstance(function, ir.Table) and is_looked_up(function) and len(function.rows) > 100
    rule = None if isinstance(function, ir.Schedule) else context.lowered.rule(name)
    names = context.names.parameters(name)
    scope = Scope(context, function if rule is None or is_data_table else rule, names.values())
    signature = _signature(function, scope)
    scope.values.update(names)
    scope.has_scene = function.sees_fight or _is_for_fights(function, scope)
    scope.in_action = not isinstance(function, ir.Rule | ir.Table | ir.Modifiers) or " " in name
    scope.can_name_values = True
    cost = scope.costs.of_function(name)
    lines = [*described(function), *_checks(function, scope)] if checks_arguments(name, scope) else []
    if isinstance(function, ir.Schedule):
        lines += schedule_body(function, scope)
    elif isinstance(function, ir.Modifiers):
        lines += modifiers_body(function, scope)
    else:
        assert rule is not None
        lines += table_body(function, rule, scope) if isinstance(function, ir.Table) else body(rule, scope, cost.steps)
    marks = _marks(function, cost.steps if cost.is_metered else 0, scope)
    scope.unit.blocks.append([*marks, signature, *indented(lines)])
    return scope.unit


def _is_for_fights(function: ir.Function, scope: Scope) -> bool:
    """Whether it is a combat's line or half of a Move, to which the clock always passes the scene and the roller."""
    return not checks_arguments(function.name, scope) and (
        not function.name.startswith("do ") or function.name.endswith(" line") and function.name.count(" ") == 2
    )


def _shown_name(function: ir.Function, scope: Scope) -> str:
    """The name that the author knows a function by."""
    words = function.name.split(" ")
    if checks_arguments(function.name, scope):
        return function.name
    return f"{words[1]} of {words[0]}" if len(words) == 3 and words[2] == "line" else " ".join(words[1:])


def _marks(function: ir.Function, work: int, scope: Scope) -> list[str]:
    name = _shown_name(function, scope)
    place = quoted(scope.names.place(function.span))
    named = "" if name == scope.names["function", function.name] else f"name={quoted(name)}"
    marks = [f"@{scope.call('rule', place, named, f'work={work}' if work else '').text}"]
    if scope.context.tracing and checks_arguments(function.name, scope):
        parameters = tuple_of(quoted(parameter.name) for parameter in function.parameters)
        marks.append(f"@{TRACER}.call({quoted(name)}, {place}, {parameters})")
    return marks


def _signature(function: ir.Function, scope: Scope) -> str:
    names = scope.names.parameters(function.name)
    is_public = checks_arguments(function.name, scope)
    parameters = [
        f"{names[p.name]}: {annotation(p.type, scope, checked=is_public)}{default_of(p, function.name, scope)}"
        for p in function.parameters
    ]
    for_fights = _is_for_fights(function, scope)
    extras = []
    if function.sees_fight or for_fights:
        extras.append(f"{SCENE}: {scope.helper('Scene')} = {scope.helper('NO_FIGHT')}")
    if function.rolls and is_public:
        extras.append(f"{ROLLER}: {scope.helper('Roller')} | None = None")
    elif function.rolls or for_fights:
        extras.append(f"{ROLLER}: {scope.helper('Roller')} = {scope.helper('DEFAULT_ROLLER')}")
    split = positional_count(function.parameters)
    by_keyword = parameters[split:] + extras
    parameters = parameters[:split] + ["*"] * (bool(by_keyword) and not for_fights) + by_keyword
    returns = annotation(function.returns, scope)
    return f"def {scope.names['function', function.name]}({', '.join(parameters)}) -> {returns}:"


def _checks(function: ir.Function, scope: Scope) -> list[str]:
    """Quick tests of the arguments. The runtime reads the annotations to say what is wrong, or to put it right."""
    lines: list[str] = []
    refusals: list[str] = []
    for parameter in function.parameters:
        name = scope.values[parameter.name]
        tests = misfit_tests(name, parameter.type, scope)
        if tests is None or ir.without_none(parameter.type) is ir.DICE:
            own = scope.declared(("function", function.name))
            fitted = f"{name} = {scope.call('argument', own, quoted(name), name).text}"
            lines += [fitted] if tests is None else [f"if {_any_of(tests)}:", f"    {fitted}"]
        else:
            refusals += tests
    if refusals:
        error = scope.call("bad_argument", scope.declared(("function", function.name)), *scope.values.values())
        lines += [f"if {_any_of(refusals)}:", f"    raise {error.text}"]
    if function.rolls:
        usable = scope.call("usable_roller", ROLLER).text
        lines += [
            f"if not {scope.helper('isinstance')}({ROLLER}, {scope.helper('Roller')}):",
            f"    {ROLLER} = {usable}",
        ]
    return lines


def _any_of(tests: list[str]) -> str:
    return tests[0][1:-1] if len(tests) == 1 and tests[0].startswith("(") else " or ".join(tests)


def expression_unit(value: ir.Expr, free: Sequence[str], context: Context) -> tuple[str, Unit]:
    """The name and source of a function from an expression's free names, and a roller, to its value."""
    names = allocate(((name, spelling(name)) for name in free if name != ir.SCENE), (ROLLER, SCENE))
    scope = Scope(context, value, names.values())
    scope.values.update(names)
    scope.has_scene = ir.SCENE in free
    scope.can_name_values = True
    name = scope.private(f"expression_{len(context.meanings)}")
    lines = [f"{ROLLER} = {ROLLER} or {scope.helper('DEFAULT_ROLLER')}"] if scope.rolls(value) else []
    parameters = [*(names.get(name, SCENE) for name in free), f"{ROLLER}=None"]
    cost = scope.costs.of(value)
    marks = [f"@{scope.call('rule', quoted(''), 'name=' + quoted(''), f'work={cost.steps}').text}"] * cost.is_metered
    head = f"def {name}({', '.join(parameters)}):"
    scope.unit.blocks.append([*marks, head, *indented([*lines, *returning(value, scope)])])
    return name, scope.unit
