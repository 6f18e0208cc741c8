"""Writes the built-in functions. Each entry of WRITERS takes the call and its scope."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rulec import ir
from rulec.python.code import ATOM, PRODUCT, SIGN, Code, call, tuple_of
from rulec.python.loops import gone_through, iterated, unwrapped
from rulec.python.operators import added_up, is_divisor
from rulec.python.scope import Scope, write
from rulec.python.values import is_unbounded

_CANNOT_FAIL = (ir.Local, ir.Literal, ir.MemberRef, ir.ConstantRef, ir.Compare, ir.Logic, ir.Not, ir.Negate)


def _plain(helper: str, value: ir.Builtin, scope: Scope) -> Code:
    place = scope.place(value) if ir.BUILTINS[value.name].can_fail else ""
    return scope.call(helper, *map(scope.text, value.arguments), place)


def _extreme(value: ir.Builtin, scope: Scope) -> Code:
    items = value.arguments
    if len(items) == 1:
        only = unwrapped(items[0])
        if not isinstance(only, ir.MakeList) or len(only.items) < 2:
            text, is_generator = iterated(only, scope)
            place = scope.place(value)
            return scope.call(value.name, scope.call("not_empty", f"({text})" if is_generator else text, place).text)
        items = only.items
    texts = list(map(scope.text, items))
    if value.type is ir.NUMBER and len(texts) > 2:
        return scope.call(value.name, scope.call("numbers", *texts).text)
    if len(texts) == 2 and (isinstance(value.type, ir.Int) or value.type is ir.NUMBER):
        return scope.call("higher" if value.name == "max" else "lower", *texts)
    return scope.call(value.name, *texts)


def _abs(value: ir.Builtin, scope: Scope) -> Code:
    return _plain("magnitude" if value.type is ir.NUMBER else "abs", value, scope)


def _rounded(helper: str, value: ir.Builtin, scope: Scope) -> Code:
    (number,) = value.arguments
    if number.type is ir.PERCENT:
        return scope.call("Percent", scope.call(helper, f"{scope.text(number, ATOM)}.points").text)
    if isinstance(number.type, ir.Int):
        return scope.code(number)
    if helper == "floor" and isinstance(number, ir.Arithmetic) and number.rest[-1][0] == "/":
        *before, (_, bottom) = number.rest
        whole = isinstance(number.first.type, ir.Int) and all(
            s != "/" and isinstance(x.type, ir.Int) for s, x in before
        )
        if whole and is_divisor(bottom):
            top = replace(number, type=ir.INT, rest=tuple(before)) if before else number.first
            return Code(f"{scope.text(top, PRODUCT)} // {scope.text(bottom, SIGN)}", PRODUCT)
    return scope.call(helper, scope.text(number))


def _sum(value: ir.Builtin, scope: Scope) -> Code:
    text, is_generator = iterated(value.arguments[0], scope)
    total = added_up(text, value.type, scope, is_generator=is_generator)
    return scope.call("sized", total.text) if isinstance(value.type, ir.Int) and is_unbounded(value, scope) else total


def _count(value: ir.Builtin, scope: Scope) -> Code:
    return scope.call("sum", iterated(value.arguments[0], scope)[0])


def _any_or_all(value: ir.Builtin, scope: Scope) -> Code:
    """Python stops at the first item that settles the answer, so a list that could roll or fail is made in full."""
    items = unwrapped(value.arguments[0])
    if isinstance(items, ir.Comprehension) and len(items.loops) == 1:
        parts = ir.walk(items.item, *([items.condition] if items.condition else []))
        if all(isinstance(part, _CANNOT_FAIL) or _is_field(part) for part in parts):
            return scope.call(value.name, iterated(items, scope)[0])
    return scope.call(value.name, gone_through(items, scope).text)


def _is_field(node: ir.Node) -> bool:
    return isinstance(node, ir.FieldOf) and node.owner.type is not ir.DICE


def _sorted(value: ir.Builtin, scope: Scope) -> Code:
    return scope.call("tuple", scope.call("sorted", gone_through(value.arguments[0], scope).text).text)


def _distinct(value: ir.Builtin, scope: Scope) -> Code:
    items = gone_through(value.arguments[0], scope, deeply=True)
    return scope.call("tuple", f"{scope.helper('dict')}.fromkeys({items.text})")


def _taken(value: ir.Builtin, scope: Scope) -> Code:
    items, number = value.arguments
    return scope.call(value.name, gone_through(items, scope).text, scope.text(number), scope.place(value))


def _dice(value: ir.Builtin, scope: Scope) -> Code:
    return scope.call("make_dice", *map(scope.text, value.arguments))


def _unlock_level(value: ir.Builtin, scope: Scope) -> Code:
    result, member = value.arguments
    return scope.call("unlock_level", f"{scope.text(result, ATOM)}._unlocks", scope.text(member))


def _of_scene(value: ir.Builtin, scope: Scope) -> Code:
    return call(f"{scope.scene()}.{value.name}", *map(scope.text, value.arguments))


def _with_entry(value: ir.Builtin, scope: Scope) -> Code:
    per, *rest = value.arguments
    return call(f"{scope.text(per, ATOM)}.with_entry", *map(scope.text, rest))


def _with_item(value: ir.Builtin, scope: Scope) -> Code:
    changed = _plain("with_item", value, scope)
    return scope.call("weighed", changed.text) if scope.sizes.is_open(value.arguments[2].type) else changed


def _with_delay(value: ir.Builtin, scope: Scope) -> Code:
    delays, *rest = map(scope.text, value.arguments)
    return scope.call("delayed", scope.call("counted", delays).text, *rest, scope.place(value))


WRITERS: dict[str, Callable[[ir.Builtin, Scope], Code]] = {
    "min": _extreme,
    "max": _extreme,
    "abs": _abs,
    "clamp": partial(_plain, "clamp"),
    "round_down": partial(_rounded, "floor"),
    "round_up": partial(_rounded, "ceil"),
    "round": partial(_rounded, "round_half_away"),
    "truncate": partial(_rounded, "trunc"),
    "sum": _sum,
    "count": _count,
    "length": partial(_plain, "len"),
    "any": _any_or_all,
    "all": _any_or_all,
    "sorted": _sorted,
    "distinct": _distinct,
    "highest": _taken,
    "lowest": _taken,
    "step": partial(_plain, "stepped"),
    "rank": lambda value, scope: Code(f"{scope.text(value.arguments[0], ATOM)}.rank"),
    "dice": _dice,
    "unlock_level": _unlock_level,
    "allies": _of_scene,
    "foes": _of_scene,
    "moments_left": _of_scene,
    "now": lambda value, scope: Code(f"{scope.scene()}.now"),
    "a tuple": lambda value, scope: Code(tuple_of(map(scope.text, value.arguments))),
    "with entry": _with_entry,
    "with item": _with_item,
    "up to date": partial(_plain, "up_to_date"),
    "in place of": partial(_plain, "in_place_of"),
    "with delay": _with_delay,
    "no row": lambda value, scope: scope.call("no_row", *map(scope.text, value.arguments)),
}


@write.register(ir.Builtin)
def _builtin(value: ir.Builtin, scope: Scope) -> Code:
    return WRITERS[value.name](value, scope)
