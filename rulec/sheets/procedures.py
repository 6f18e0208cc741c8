"""Rules, and the lines of actions, as formulas, numbered steps and tables of cases."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rulec import ir
from rulec.sheets.context import Context
from rulec.sheets.grids import grid
from rulec.sheets.model import Block, Cell, Grid, Item, Listing, Panel, Paragraph, Run, Text, headed, note, plain
from rulec.sheets.notation import capital, series, type_words
from rulec.sheets.phrase import YOU, Level
from rulec.sheets.plumbing import bare, substitute
from rulec.sheets.wording import Wording
from rulec.sheets.wording_lists import loops

TIMES = {"windup": "Wind-up", "takes": "Strike", "recovery": "Recovery"}


def rule_panel(context: Context, rule: ir.Rule) -> Panel:
    """A rule in full in the reference; on the screen, its prose if it has any."""
    blocks = procedure(context, rule, by_prose=context.brief and bool(rule.prose))
    return context.panel(rule, *blocks, *given(context, rule))


def given(context: Context, function: ir.Function, skip: Sequence[str | None] = ()) -> list[Block]:
    """The ranges and usual values of the parameters that have them, for the reference."""
    parts = []
    for parameter in function.parameters:
        limits = [type_words(context.book, parameter.type)] if ir.has_range(parameter.type) else []
        if parameter.default:
            limits.append(f"{context.text(context.values.default(parameter), parameter.type)} unless stated")
        if parameter.name not in skip:
            parts.append(context.say.inside(function).name(parameter.name) + f" ({'; '.join(limits)})" * bool(limits))
    return [note(f"Depends on {series(parts)}.")] if parts and not context.brief else []


def procedure(context: Context, owner: ir.Rule | ir.Action, by_prose: bool = False) -> list[Block]:
    """The lines of a rule or action. Where its prose speaks for it, only those that a house rule has changed since."""
    say = context.say.inside(owner).noting_plumbing()
    items = [item for item in _items(context, say, owner) if item.text or item.cases]
    by_prose |= bool(owner.prose and say.named_plumbing)  # Steps that lean on something unprinted explain nothing.
    if len(items) > 1:
        items = [replace(item, number=index) for index, item in enumerate(items, 1)]
    changed = [item for item in items if item.changed]
    items = changed if by_prose else changed or items if context.only_changes else items
    match items:
        case []:
            return []
        case [Item(number=None, changed=False) as only]:
            return [*([Paragraph(only.text)] if only.text else []), *([only.cases] if only.cases else [])]
    return [Listing(tuple(items))]


def _items(context: Context, say: Wording, owner: ir.Rule | ir.Action) -> list[Item]:
    body = [line for line in owner.body if not isinstance(line, ir.Time)]
    runs = [list(run) for _, run in groupby(body, key=lambda line: isinstance(line, ir.When))]
    has_result = isinstance(owner, ir.Rule) and not owner.gives_steps
    last_cases = runs.pop() if has_result and runs and isinstance(runs[-1][0], ir.When) else []

    items = []
    for run in runs:
        if len(run) > 1 and isinstance(run[0], ir.When):
            cases = _cases(say, _branches(run), None)
            items.append(Item(plain("If one of these holds, stop there:"), None, context.marks(owner, *run), cases))
        else:
            items += (replace(_item(say, line), changed=context.marks(owner, line)) for line in run)
    if isinstance(owner, ir.Rule) and has_result:
        more, result = say.branches(owner.result)
        changed = context.marks(owner, *last_cases, owner.result)
        if branches := _branches(last_cases) + more:
            lead = (Run("Result:", bold=True),) if items else ()
            items.append(Item(lead, None, changed, _cases(say, branches, result)))
        else:
            text = _result(say, result)
            items.append(Item(headed("Result:", text) if items else plain(capital(text)), None, changed))
    return items


def _branches(lines: Sequence[ir.Statement]) -> list[tuple[ir.Expr, ir.Expr]]:
    return [(line.condition, line.result) for line in lines if isinstance(line, ir.When)]


def _result(say: Wording, result: ir.Expr) -> str:
    is_test = result.type is ir.BOOL and not isinstance(say.seen(result), ir.Literal | ir.Again | ir.If)
    return f"yes if {say.text(result)}" if is_test else say.text(result)


def _cases(say: Wording, branches: list[tuple[ir.Expr, ir.Expr]], otherwise: ir.Expr | None) -> Grid:
    def cell(result: ir.Expr) -> Cell:
        return Cell(say.unquoted(result) if result.type is ir.TEXT else capital(_result(say, result)))

    rows = [[Cell(capital(say.text(condition))), cell(result)] for condition, result in branches]
    rows += [[Cell("Otherwise"), cell(otherwise)]] if otherwise else []
    return grid(["If" if len(branches) == 1 else "The first that holds", "Then"], rows, keys=0, align="left")


def _item(say: Wording, line: ir.Statement) -> Item:
    if isinstance(line, ir.Step):
        branches, otherwise = say.branches(line.value)
        if len(branches) > 1:
            return Item((Run(f"{say.name(line.name)}:", bold=True),), cases=_cases(say, branches, otherwise))
    return Item(sentence(say, line))


def sentence(say: Wording, line: ir.Statement) -> Text:
    """One line as a sentence, with any name that it sets in bold."""
    match line:
        case ir.Step():
            return headed(f"{say.name(line.name)}:", f"{_result(say, line.value)}.")
        case ir.Time():
            return headed(f"{TIMES[line.name]}:", f"{say.text(line.value)}.")
        case ir.Require():
            reason = Run(f" {say.unquoted(line.message).rstrip('.')}.", italic=True)
            return (*headed("Only if", f"{say.text(line.condition)}."), reason)
        case ir.When():
            ends = "" if isinstance(bare(line.result), ir.Again) else "stop: the result is "
            return plain(f"If {say.phrase(line.condition).within(Level.LOGIC)}, {ends}{say.text(line.result)}.")
    return plain(f"{capital(_effect(say, line))}.")


def in_one_line(say: Wording, rule: ir.Rule) -> str:
    """A whole rule as running text."""
    say, body = say.inside(rule), list(rule.body)
    last: list[ir.Statement] = []
    while body and isinstance(body[-1], ir.When):
        last.insert(0, body.pop())
    more, otherwise = say.branches(rule.result)
    result = say.cases(_branches(last) + more, otherwise).text
    steps = " ".join("".join(run.text for run in sentence(say, line)) for line in body)
    return f"{steps} Result: {result}" if steps else result


def _effect(say: Wording, line: ir.Statement, depth: int = 0) -> str:
    match line:
        case ir.Change(operator="="):
            return _setting(say, line)
        case ir.Change():
            verb, joint = ("add", "to") if line.operator == "+=" else ("take", "from")
            return f"{verb} {say.phrase(line.value).within(Level.SUM)} {joint} {say.text(line.target)}"
        case ir.Spend():
            return f"spend {say.phrase(line.amount).within(Level.SUM)} of {say.text(line.target)}"
        case ir.Delay():
            who = say.phrase(line.fighter)
            return f"delay {'yourself' if who == YOU else who.closed} by {say.text(line.amount)}"
        case ir.Do():
            return _done(say, line.call, depth)
    assert isinstance(line, ir.Repeat), line
    effects = "; ".join(_effect(say, inner, depth) for inner in line.body)
    if line.loops:
        return f"for each {loops(say, line.loops, line.condition)}: {effects}"
    return f"if {say.phrase(line.condition).within(Level.LOGIC)}: {effects}" if line.condition else effects


def _setting(say: Wording, line: ir.Change) -> str:
    value = bare(line.value)
    if isinstance(value, ir.Literal) and isinstance(value.value, bool):
        return f"from now on, {(say.phrase if value.value else say.denial)(line.target).text}"
    every = " (all of them)" if isinstance(line.target.type, ir.PerType) else ""
    target = "yourself" if say.phrase(line.target) == YOU else say.phrase(line.target).within(Level.OF)
    return f"set {target}{every} to {_result(say, value)}"


def _done(say: Wording, call: ir.Call, depth: int) -> str:
    """Another action's effects: by its label, or written out if it is short plumbing."""
    other = say.book.functions[call.name]
    assert isinstance(other, ir.Action)
    body = [line for line in other.body if not isinstance(line, ir.Time)]
    is_simple = all(isinstance(line, ir.Change | ir.Spend | ir.Delay | ir.Do) for line in body)
    if not (other.is_plumbing and is_simple and 0 < len(body) <= 3 and depth < 2) or any(
        isinstance(part, ir.Loop) for part in ir.walk(*body)
    ):
        return f"apply {say.text(call)}"
    # An argument is worked out once, before any effect: only one that the effects cannot alter may stand in its place.
    fixed = {
        a.name: a.value
        for a in call.arguments
        if isinstance(bare(a.value), ir.Local | ir.Literal | ir.MemberRef | ir.ConstantRef)
    }
    named = [a for a in call.arguments if a.name not in fixed]
    in_use = {part.name for argument in call.arguments for part in ir.walk(argument) if isinstance(part, ir.Local)}
    if any(a.name in in_use or a.name in other.changes for a in named):
        return f"apply {say.text(call)}"
    effects = "; ".join(_effect(say, substitute(line, fixed), depth + 1) for line in body)
    values = series([f"{say.name(a.name)} is {say.phrase(a.value).within(Level.OF)}" for a in named])
    return f"{values}; {effects}" if values else effects
