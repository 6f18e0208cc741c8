"""The wording of lists, loops and built-in functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulec import ir
from rulec.sheets.notation import listed_name, series
from rulec.sheets.phrase import Level, Phrase

if TYPE_CHECKING:
    from rulec.sheets.wording import Wording


def phrase(say: Wording, expr: ir.Expr) -> Phrase:
    """One of those expressions in words."""
    if isinstance(expr, ir.Comprehension | ir.Best):
        say = say.within_loops(expr.loops)
    match expr:
        case ir.AllMembers():
            return Phrase(f"every {say.book.choices[expr.choice].label}")
        case ir.MakeList(items=[]):
            return Phrase("nothing")
        case ir.MakeList(items=[only]) if not isinstance(only.type, ir.ListType):
            return say.phrase(only)
        case ir.MakeList():
            return Phrase(series([say.phrase(item).within(Level.SUM) for item in expr.items]), Level.SUFFIX)
        case ir.Range():
            return Phrase(f"the numbers {ends(say, expr)}", Level.OF)
        case ir.Comprehension():
            if _is_variable(say, expr.item, expr.loops):
                return Phrase(f"each {loops(say, expr.loops, expr.condition)}", Level.CLAUSE)
            item = say.phrase(expr.item).within(Level.SUFFIX)
            return Phrase(f"{item}, for each {loops(say, expr.loops, expr.condition)}", Level.CLAUSE)
        case ir.Best():
            among = loops(say, expr.loops, expr.condition)
            score = say.phrase(expr.score).within(Level.OF)
            best = f"the {among}{',' if expr.condition else ''} for which {score} is highest"
            if not _is_variable(say, expr.item, expr.loops):
                best = f"{say.phrase(expr.item).within(Level.SUM)}, for {best}"
            return Phrase(best, Level.CLAUSE)
        case ir.ItemOf() if isinstance(expr.owner.type, ir.PerType):
            owner, keys = say.phrase(expr.owner).closed, series([say.phrase(key).closed for key in expr.keys])
            return Phrase(f"{owner} for {keys}", Level.OF, f"{owner} (for {keys})")
        case ir.ItemOf() if name := _sample_name(say, expr):
            return Phrase(name)
        case ir.ItemOf():
            return Phrase(f"item {say.phrase(expr.keys[0]).closed} of {say.phrase(expr.owner).after_of}", Level.OF)
    assert isinstance(expr, ir.Builtin), expr
    arguments = [say.seen(argument) for argument in expr.arguments]
    return _idiom(say, expr.name, arguments) or _stock(say, expr.name, arguments)


def _sample_name(say: Wording, item: ir.ItemOf) -> str:
    """What a stat table calls a record that stands at a fixed place in a constant list."""
    owner, place = say.seen(item.owner), say.seen(item.keys[0])
    if not (isinstance(item.type, ir.RecordType) and isinstance(owner, ir.ConstantRef) and type(place) is ir.Literal):
        return ""
    assert isinstance(place.value, int)
    records = say.constant(owner.name) if say.constant else ()
    is_there = isinstance(records, tuple) and 0 < place.value <= len(records)
    return listed_name(say.book.constants[owner.name], records, place.value) if is_there else ""


def ends(say: Wording, numbers: ir.Range) -> str:
    """`1 to Attacks`."""
    return f"{say.phrase(numbers.low).within(Level.SIGNED)} to {say.phrase(numbers.high).within(Level.SIGNED)}"


def loops(say: Wording, turns: Sequence[ir.Loop], condition: ir.Expr | None = None) -> str:
    """What follows `for each`: `Face in Faces where Face ≥ 4`."""
    parts = []
    for loop in turns:
        name, source = say.name(loop.name), say.seen(loop.source)
        if isinstance(source, ir.Range):
            parts.append(f"{name} from {ends(say, source)}")
        elif isinstance(source, ir.AllMembers):
            choice = say.book.choices[source.choice].label
            parts.append(name if name == choice else f"{choice} {name}" if len(name) == 1 else f"{name} ({choice})")
        else:
            parts.append(f"{name} in {say.phrase(source).after_of}")
    return " and each ".join(parts) + (f" where {say.phrase(condition).within(Level.LOGIC)}" if condition else "")


def _is_variable(say: Wording, item: ir.Expr, turns: Sequence[ir.Loop]) -> bool:
    item = say.seen(item)
    return isinstance(item, ir.Local) and [item.name] == [loop.name for loop in turns]


def _stock(say: Wording, name: str, arguments: list[ir.Expr]) -> Phrase:
    """A built-in function in the wording that it is declared with."""
    function = ir.BUILTINS[name]
    template = function.wording
    is_suffix = template.startswith("{") and "}, " in template
    values = {}
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        said, slot = say.phrase(argument), f"{{{parameter}}}"
        if is_suffix and template.startswith(f"{slot}, ") and not isinstance(argument, ir.MakeList):
            values[parameter] = said.before_suffix
        elif said.level is Level.SIGNED:
            values[parameter] = said.text
        else:
            values[parameter] = said.after_of if template.endswith(slot) and not is_suffix else said.closed
    return Phrase(template.format_map(values), Level.SUFFIX if is_suffix else Level.OF)


def _idiom(say: Wording, name: str, arguments: list[ir.Expr]) -> Phrase | None:
    """A more natural way to say some common uses of a built-in function."""
    match name, arguments:
        case "min" | "max", [_, _, *_]:
            return _extreme(say, name == "max", arguments)
        case "allies" | "foes" | "moments_left", [fighter] if say.phrase(fighter).level is Level.NAME:
            return Phrase(f"{say.phrase(fighter).possessive} {name.replace('_', ' ')}")
        case "step", [member, ir.Literal(value=int() as steps)]:
            way = f"{abs(steps)} step{'s' * (abs(steps) != 1)} {'down' if steps < 0 else 'up'}"
            return Phrase(f"{say.phrase(member).before_suffix}, moved {way}", Level.SUFFIX)
        case "step", [member, ir.Negate(operand=down)]:
            return Phrase(f"{say.phrase(member).before_suffix}, moved down by {say.phrase(down).closed}", Level.SUFFIX)
        case "dice", [count, sides]:
            faces = say.phrase(sides).closed
            kind = f"the faces {faces}" if isinstance(sides.type, ir.ListType) else f"{faces} sides"
            many = say.phrase(count).closed
            return Phrase(f"{many} {'die' if many == '1' else 'dice'} with {kind}", Level.OF)
        case "any" | "all" | "count" | "sum", [ir.Comprehension() as each]:
            return _over(say.within_loops(each.loops), name, each)
    return None


def _extreme(say: Wording, highest: bool, arguments: list[ir.Expr]) -> Phrase:
    fixed = [isinstance(argument, ir.Literal | ir.ConstantRef | ir.MemberRef) for argument in arguments]
    parts = [say.phrase(argument) for argument in arguments]
    if len(parts) == 2 and arguments[0] == arguments[1] and isinstance(arguments[0], ir.Roll):
        return Phrase(f"{parts[0].closed} twice and keep the {'higher' if highest else 'lower'}", Level.LOGIC)
    if fixed in ([True, False], [False, True]):
        bound, value = parts if fixed[0] else parts[::-1]
        limit = f"at {'least' if highest else 'most'} {bound.within(Level.SIGNED)}"
        return Phrase(f"{value.before_suffix}, but {limit}", Level.SUFFIX)
    word = ("high" if highest else "low") + ("er" if len(parts) == 2 else "est")
    text = f"the {word} of {series([part.within(Level.SIGNED) for part in parts])}"
    return Phrase(text, Level.LOGIC)


def _over(say: Wording, name: str, each: ir.Comprehension) -> Phrase:
    item, turns = say.phrase(each.item), loops(say, each.loops, each.condition)
    test = item.within(Level.LOGIC)
    if name == "sum":
        adds = "" if _is_variable(say, each.item, each.loops) else f"{item.closed} for "
        return Phrase(f"the total of {adds}each {turns}", Level.CLAUSE)
    if name == "count":
        return Phrase(f"1 for each {turns}{', if' if each.condition else ' where'} {test}", Level.CLAUSE)
    if name == "any":
        turns = turns if len(each.loops) == 1 else " and some ".join(loops(say, [loop]) for loop in each.loops)
        if len(each.loops) > 1 and each.condition:
            turns += f" where {say.phrase(each.condition).within(Level.LOGIC)}"
    return Phrase(f"{test}, for {'every' if name == 'all' else 'some'} {turns}", Level.CLAUSE)
