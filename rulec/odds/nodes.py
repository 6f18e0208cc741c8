"""The nodes that the engine adds to the IR as it rewrites a rule for one question."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from rulec import ir
from rulec.ir.traits import TraitFinder, Traits

ITEM = "the item"  # In a Fold, each item of the list in turn.
_CONSTANT = Traits(frozenset(), False)
_ORDINARY = {ir.Step, ir.When, ir.Argument, ir.FieldOf, ir.Compare, ir.Arithmetic, ir.Logic, ir.Convert, ir.MakeRecord}


class Fold(ir.Node):
    """A Reading whose values are still expressions: `item`, for each item for which `condition` holds."""

    reducer: str
    item: ir.Expr
    condition: ir.Expr | None = None
    window: str = ""
    size: ir.Expr | None = None


class Folded(ir.Expr):
    """A random list that is only ever read by these folds."""

    operand: ir.Expr
    folds: tuple[Fold, ...]


class Ask(ir.Call):
    """A call of which only a part of the result is needed."""

    need: Any


class AskFight(ir.Fight):
    """A fight of whose result only these fields are read."""

    fields: frozenset[str]


class Block(ir.Expr):
    """Lines and a result, with names of their own."""

    body: tuple[ir.Statement, ...]
    result: ir.Expr


class Steps(ir.Statement):
    """Gives each name one item of a tuple."""

    names: tuple[str, ...]
    value: ir.Expr


class Finder(TraitFinder):
    """Finds the traits of the added nodes as well."""

    def _find(self, node: ir.Node) -> Traits:
        kind = type(node)
        if kind is ir.Literal:
            return _CONSTANT
        if kind in _ORDINARY:  # Most nodes are, and a small question spends a fifth of its time here.
            found = _CONSTANT
            for part in map(self, ir.children(node)):
                if part is not _CONSTANT:
                    found = part if found is _CONSTANT else Traits(found.names | part.names, found.rolls or part.rolls)
            return found
        traits = super()._find(node)
        if isinstance(node, Block):
            return Traits(self.live(node.body, self(node.result).names)[0], traits.rolls)
        if isinstance(node, ir.Repeat):
            inner = self.live(node.body, frozenset())[0] - {loop.name for loop in node.loops}
            head = super()._find(ir.Repeat(node.span, node.loops, node.condition, ()))
            return Traits(inner | head.names, traits.rolls)
        return Traits(traits.names - {ITEM}, False) if kind is Fold else traits

    def live(self, lines: Iterable[ir.Statement], at_end: frozenset[str]) -> list[frozenset[str]]:
        """The names that are still to be read before each line, and after the last."""
        found = [at_end]
        for line in reversed(list(lines)):
            kept = found[-1] if isinstance(line, ir.Repeat) else found[-1].difference(assigned(line))
            found.append(kept | self(line).names)
        return found[::-1]


def assigned(line: ir.Statement) -> tuple[str, ...]:
    """The names that a line may set."""
    if isinstance(line, ir.Repeat):
        return tuple(dict.fromkeys(name for inner in line.body for name in assigned(inner)))
    return (line.name,) if isinstance(line, ir.Step) else line.names if isinstance(line, Steps) else ()


def packed(like: ir.Node, items: Iterable[ir.Expr]) -> ir.Expr:
    return ir.Builtin(like.span, ir.Internal.PLAN, "a tuple", tuple(items))


class Captured(Exception):
    """A substitution would put a name inside a loop that gives it another meaning."""


def substituted(expr: ir.Expr, values: Mapping[str, ir.Expr], traits: Finder) -> ir.Expr:
    """An expression with some of its free names replaced."""
    used = traits(expr).names & values.keys()
    if not used:
        return expr
    if isinstance(expr, ir.Local):
        return values[expr.name]
    if isinstance(expr, ir.Comprehension | ir.Best):
        bound = {loop.name for loop in expr.loops}
        if bound & used or any(bound & traits(values[name]).names for name in used):
            raise Captured
    inner = {name: values[name] for name in used}
    return ir.map_children(expr, lambda child: substituted(child, inner, traits))
