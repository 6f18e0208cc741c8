"""Writes lists and the loops that go through them, counting the work."""

from collections.abc import Callable

from rulec import ir, lowered
from rulec.python.code import OR, Code, tuple_of
from rulec.python.costs import is_data
from rulec.python.scope import Scope
from rulec.python.values import changes_nothing

_SHORT_LIST = 100
_FEW_ITEMS = 8


def unwrapped(value: ir.Expr) -> ir.Expr:
    """An expression without the conversions that leave it as it is."""
    while isinstance(value, ir.Convert) and not isinstance(value.operand.type, ir.OptionalType):
        if not changes_nothing(value.operand.type, value.type):
            break
        value = value.operand
    return value


def _has_open_items(items: ir.Expr, scope: Scope) -> bool:
    return isinstance(items.type, ir.ListType) and scope.sizes.is_open(items.type.item)


def gone_through(items: ir.Expr, scope: Scope, *, deeply: bool = False) -> Code:
    """A list that is about to be read from end to end. One that is made here has been counted already."""
    items = unwrapped(items)
    if isinstance(items, ir.Range):
        return scope.call("from_to", scope.text(items.low), scope.text(items.high))
    if isinstance(items, ir.MakeList | ir.Comprehension | ir.AllMembers | ir.Roll | ir.Arithmetic):
        return scope.code(items)
    return (
        scope.call("weighed", scope.text(items)) if deeply and _has_open_items(items, scope) else _counted(items, scope)
    )


def _counted(items: ir.Expr, scope: Scope) -> Code:
    """A list, counted at a step an item. To quick code a few items are part of the fixed cost."""
    text = scope.text(items)
    counted = scope.call("counted", text)
    if not (scope.context.program.is_quick and isinstance(items, ir.Local)):
        return counted
    return Code(f"({text} if {scope.call('len', text).text} < {_FEW_ITEMS} else {counted.text})")


def clauses(
    node: ir.Comprehension | ir.Best | ir.SortedBy | lowered.Repeat, scope: Scope, bound: list[str]
) -> list[str]:
    """`for name in source` for each loop, whose variables are then in sight."""
    allowed = scope.can_name_values
    scope.can_name_values = allowed and isinstance(node, lowered.Repeat)
    written = []
    for index, loop in enumerate(node.loops):
        source = _source(node, index, scope)
        bound.append(loop.name)
        written.append(f"for {scope.bind(loop.name, scope.sizes.bits(loop.source, scope.bits))} in {source}")
    scope.can_name_values = allowed
    return written


def _source(node: ir.Comprehension | ir.Best | ir.SortedBy | lowered.Repeat, index: int, scope: Scope) -> str:
    turn = scope.costs.turn(node, index)
    source = unwrapped(node.loops[index].source)
    if scope.costs.is_fixed(node.loops[index], turn):
        match source:
            case ir.AllMembers(choice=choice) if not scope.works_ahead:
                return scope.declared(("choice", choice))
            case ir.Range(low=low, high=ir.Literal(value=int(high))):
                start = scope.text(low)
                return scope.call("range", "" if start == "0" else start, str(high + 1)).text
        return scope.text(source, OR)
    steps = f"{'' if scope.context.program.is_quick else 'steps='}{turn.steps}" if turn.steps > 1 else ""
    if isinstance(source, ir.Range):
        return scope.call("from_to", scope.text(source.low), scope.text(source.high), steps).text
    if not (steps or turn.open):
        return _counted(source, scope).text
    counted = scope.call("counted", scope.text(source), steps).text
    is_named = scope.context.program.is_quick and isinstance(source, ir.Local)
    return f"({scope.text(source)} and {counted})" if is_named else counted


def generator(
    node: ir.Comprehension | ir.Best | ir.SortedBy,
    scope: Scope,
    item: Callable[[], str] | None = None,
    *,
    is_lazy: bool = False,
) -> str:
    """A generator expression, without its brackets. Quick code makes a list instead, unless it may not need it all."""
    with scope.looping(in_expression=True) as bound:
        loops = " ".join(clauses(node, scope, bound))
        condition = f" if {scope.text(node.condition, OR)}" if node.condition else ""
        text = f"{item() if item else scope.text(node.item)} {loops}{condition}"
    return f"[{text}]" if scope.context.program.is_quick and len(node.loops) == 1 and not is_lazy else text


def iterated(items: ir.Expr, scope: Scope) -> tuple[str, bool]:
    """A list for a function that reads all of it once, and whether it is a generator without its brackets."""
    items = unwrapped(items)
    if isinstance(items, ir.Comprehension):
        return generator(items, scope), True
    return gone_through(items, scope).text, False


def comprehension(value: ir.Comprehension, scope: Scope) -> Code:
    made = scope.call("tuple" if len(value.loops) == 1 else "listed", generator(value, scope))
    only_filters = len(value.loops) == 1 and isinstance(value.item, ir.Local) and value.item.name == value.loops[0].name
    return scope.call("weighed", made.text) if _has_open_items(value, scope) and not only_filters else made


def by_score(value: ir.Best | ir.SortedBy, scope: Scope) -> Code:
    return scope.call(
        "best" if isinstance(value, ir.Best) else "sorted_by",
        generator(value, scope, lambda: tuple_of(map(scope.text, (value.item, value.score)))),
    )


def written_list(value: ir.MakeList, scope: Scope) -> Code:
    items = list(map(scope.text, value.items))
    is_mixed = value.type == ir.ListType(ir.NUMBER) and len(items) > 1 and not all(map(str.isdigit, items))
    made = scope.call("numbers", *items) if is_mixed else Code(tuple_of(items))
    if _has_open_items(value, scope) and len(value.items) > 1 and not is_data(value):
        return scope.call("weighed", made.text)
    return scope.call("listed", made.text) if len(value.items) > _SHORT_LIST else made


def members(value: ir.AllMembers, scope: Scope) -> Code:
    choice = scope.declared(("choice", value.choice))
    is_long = len(scope.book.choices[value.choice].members) > _SHORT_LIST
    members = scope.call("tuple", choice)
    return scope.call("counted", members.text) if is_long else members
