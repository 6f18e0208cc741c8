"""Writes the built-in functions."""

from dataclasses import replace
from typing import assert_never

from rulec import ir
from rulec.python.annotations import annotation
from rulec.python.code import ATOM, PRODUCT, SIGN, Code, call
from rulec.python.loops import generator, gone_through, iterated, unwrapped
from rulec.python.names import ROLLER
from rulec.python.operators import added_up, is_divisor
from rulec.python.scope import Scope
from rulec.python.values import is_unbounded

_ROUNDERS = {"round_down": "floor", "round_up": "ceil", "round": "round_half_away", "truncate": "trunc"}


def builtin(value: ir.Builtin, scope: Scope) -> Code:
    arguments = value.arguments
    match value.name:
        case "min" | "max":
            return _extreme(value, scope)
        case "abs":
            return _plain("magnitude" if value.type is ir.NUMBER else "abs", value, scope)
        case "clamp":
            return _plain("clamp", value, scope)
        case "round_down" | "round_up" | "round" | "truncate":
            return _rounded(_ROUNDERS[value.name], value, scope)
        case "sum":
            return _sum(value, scope)
        case "count":
            return scope.call("sum", iterated(arguments[0], scope)[0])
        case "length":
            return _plain("len", value, scope)
        case "any" | "all":
            return _any_or_all(value, scope)
        case "sorted":
            return scope.call("tuple", scope.call("sorted", gone_through(arguments[0], scope).text).text)
        case "distinct":
            return _distinct(value, scope)
        case "highest" | "lowest":
            return _taken(value, scope)
        case "step":
            return _plain("stepped", value, scope)
        case "rank":
            return Code(f"{scope.text(arguments[0], ATOM)}.rank")
        case "dice":
            return scope.call("make_dice", *map(scope.text, arguments))
        case "unlock_level":
            return scope.call("unlock_level", f"{scope.text(arguments[0], ATOM)}._unlocks", scope.text(arguments[1]))
        case "allies" | "foes" | "moments_left" | "ask":
            return call(f"{scope.scene()}.{value.name}", *map(scope.text, arguments))
        case "with entry":
            entries, key, entry = arguments
            return call(f"{scope.text(entries, ATOM)}.with_entry", f"({scope.text(key)},)", scope.text(entry))
        case "now":
            return Code(f"{scope.scene()}.now")
        case "draw":
            return call(
                f"{ROLLER}.draw{'_several' * (len(arguments) > 1)}", *map(scope.text, arguments), scope.place(value)
            )
        case "without" | "first" | "straights":
            return _plain(value.name, value, scope)
        case "copies":
            made = _plain("copies", value, scope)
            return scope.call("weighed", made.text) if scope.sizes.is_open(arguments[0].type) else made
        case "sets":
            assert isinstance(value.type, ir.ListType)
            return scope.call("sets", scope.text(arguments[0]), annotation(value.type.item, scope))
        case "reroll" | "explode":
            return scope.call(value.name, *map(scope.text, arguments))
        case "legal_picks":
            return scope.call("legal_picks", f"{scope.text(arguments[0], ATOM)}._unlocks", scope.text(arguments[1]))
    assert_never(value.name)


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
    if value.type is ir.NUMBER and len(texts) > 1:
        return scope.call(value.name, scope.call("numbers", *texts).text)
    return scope.call(value.name, *texts)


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
    return scope.sized(total, value.type) if isinstance(value.type, ir.Int) and is_unbounded(value, scope) else total


def _any_or_all(value: ir.Builtin, scope: Scope) -> Code:
    """Python stops at the first item that settles the answer, so a list that could roll or fail is made in full."""
    items = unwrapped(value.arguments[0])
    if isinstance(items, ir.Comprehension) and len(items.loops) == 1:
        parts = filter(None, (items.item, items.condition))
        if not any(scope.rolls(part) or scope.context.program.can_fail(part) for part in parts):
            return scope.call(value.name, generator(items, scope, is_lazy=True))
    return scope.call(value.name, gone_through(items, scope).text)


def _distinct(value: ir.Builtin, scope: Scope) -> Code:
    items = gone_through(value.arguments[0], scope, deeply=True)
    return scope.call("distinct", items.text)


def _taken(value: ir.Builtin, scope: Scope) -> Code:
    items, number = value.arguments
    return scope.call(value.name, gone_through(items, scope).text, scope.text(number), scope.place(value))
