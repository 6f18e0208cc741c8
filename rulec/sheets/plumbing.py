"""Seeing through what a sheet never shows: conversions, and the declarations whose names start with `_`."""

from collections.abc import Mapping
from typing import TypeVar

from rulec import ir
from rulec.ir.walk import map_children, walk

N = TypeVar("N", bound=ir.Node)
_LONGEST = 24  # The most nodes that are written out in place of a call; more would be harder to read than its label.


def bare(expr: ir.Expr) -> ir.Expr:
    """The expression without its conversions."""
    while isinstance(expr, ir.Convert):
        expr = expr.operand
    return expr


def substitute(node: N, values: Mapping[str, ir.Expr]) -> N:
    """A copy with expressions in place of names. No loop in it may bind one of those names, or a name in them."""

    def change(expr: ir.Expr) -> ir.Expr:
        return values.get(expr.name, expr) if isinstance(expr, ir.Local) else map_children(expr, change)

    return map_children(node, change)


def used(book: ir.Rulebook, node: ir.Node) -> list[ir.Declaration]:
    """The constants, functions and combats that a node names."""
    found: list[ir.Declaration] = []
    for part in walk(node):
        match part:
            case ir.Call(name=name) | ir.Plan(action=name):
                found.append(book.functions[name])
            case ir.ConstantRef(name=name):
                found.append(book.constants[name])
            case ir.Fight(combat=name):
                found.append(book.combats[name])
    return found


class Plumbing:
    """Writes short plumbing rules out where they are called."""

    def __init__(self, book: ir.Rulebook) -> None:
        self._book = book
        self._formulas: dict[str, ir.Expr] = {}
        for function in book.functions.values():  # Each comes after those that it uses.
            if function.is_plumbing and isinstance(function, ir.Rule) and (formula := _formula(function)):
                formula = self._opened(formula)
                if sum(not isinstance(part, ir.Argument | ir.Convert) for part in walk(formula)) <= _LONGEST:
                    self._formulas[function.name] = formula

    def _opened(self, expr: ir.Expr) -> ir.Expr:
        expr = map_children(expr, self._opened)
        return self.formula(expr) or expr if isinstance(expr, ir.Call) else expr

    def formula(self, call: ir.Call) -> ir.Expr | None:
        """What a call stands for, if it is of plumbing and writing it out cannot change its meaning."""
        formula = self._formulas.get(call.name)
        if formula is None:
            return None
        parts = list(walk(formula))
        bound = {part.name for part in parts if isinstance(part, ir.Loop)}
        for argument in call.arguments:
            inside = list(walk(argument.value))
            uses = sum(isinstance(part, ir.Local) and part.name == argument.name for part in parts)
            if (uses > 1 or bound) and any(map(self._rolls, inside)):
                return None  # One throw would read as several.
            if uses > 1 and len(inside) > 4:
                return None
            if bound & {argument.name, *(part.name for part in inside if isinstance(part, ir.Local))}:
                return None
        values = {argument.name: argument.value for argument in call.arguments}
        return substitute(ir.Convert(call.span, call.type, formula), values).operand

    def _rolls(self, node: ir.Node) -> bool:
        return self._book.functions[node.name].rolls if isinstance(node, ir.Call) else type(node) in (ir.Roll, ir.Fight)


def _formula(rule: ir.Rule) -> ir.Expr | None:
    """A rule as one expression, if it has no steps and never starts over."""
    branches = tuple((line.condition, line.result) for line in rule.body if isinstance(line, ir.When))
    if len(branches) < len(rule.body) or any(isinstance(part, ir.Again) for part in walk(rule)):
        return None
    return ir.If(rule.span, rule.returns, branches, rule.result) if branches else rule.result
