"""Going through the parts of any node."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from rulec.ir.expressions import Expr, Node

N = TypeVar("N", bound=Node)


def children(node: Node) -> list[Node]:
    """The nodes directly inside a node, in the order of its fields."""
    found: list[Node] = []
    for value in vars(node).values():
        _collect(value, found)
    return found


def _collect(value: object, found: list[Node]) -> None:
    if isinstance(value, Node):
        found.append(value)
    elif type(value) is tuple:
        for item in value:
            _collect(item, found)


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and everything inside them, outermost first."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def map_children(node: N, change: Callable[[Expr], Expr]) -> N:
    """A copy with `change` applied to each nearest expression inside, in the order in which they are worked out."""

    def mapped(value: Any) -> Any:
        if isinstance(value, Expr):
            return change(value)
        if isinstance(value, Node):
            return map_children(value, change)
        return tuple(map(mapped, value)) if type(value) is tuple else value

    return replace(node, **{name: mapped(value) for name, value in vars(node).items()})
