"""What an expression needs and does: its free names, and whether it throws dice or looks at the fight."""

from collections.abc import Mapping
from typing import NamedTuple

from rulec.ir.builtins import BUILTINS
from rulec.ir.declarations import Function
from rulec.ir.expressions import Best, Builtin, Call, Comprehension, Fight, Local, Odds, Roll
from rulec.ir.node import Node
from rulec.ir.statements import Repeat
from rulec.ir.walk import children

SCENE = "the scene"  # A free name of whatever looks at the fight. Its value is a runtime Scene.


class Traits(NamedTuple):
    names: frozenset[str]
    rolls: bool

    @property
    def sees_fight(self) -> bool:
        return SCENE in self.names


_PLAIN = Traits(frozenset(), False)


class TraitFinder:
    """Finds the traits of nodes, and remembers them."""

    def __init__(self, functions: Mapping[str, Function]) -> None:
        self._functions = functions
        self._known: dict[int, tuple[Node, Traits]] = {}  # Holding the node keeps its id from being used again.

    def __call__(self, node: Node) -> Traits:
        known = self._known.get(id(node))
        if known is None:
            known = self._known[id(node)] = node, self._find(node)
        return known[1]

    def _find(self, node: Node) -> Traits:
        if isinstance(node, Local):
            return Traits(frozenset([node.name]), False)
        parts = [self(child) for child in children(node)]
        names: set[str] = set()
        loops = node.loops if isinstance(node, Comprehension | Best | Repeat) else ()
        for index in reversed(range(len(parts))):  # Loops are the first parts, and each binds its name in the rest.
            if index < len(loops):
                names.discard(loops[index].name)
            names |= parts[index].names
        rolls = any(part.rolls for part in parts)
        match node:
            case Roll() | Fight():
                rolls = True
            case Odds():
                rolls = False
            case Call(name=name) if name in self._functions:
                rolls |= self._functions[name].rolls
                names |= {SCENE} if self._functions[name].sees_fight else set()
            case Builtin(name=name) if BUILTINS[name].sees_fight:
                names.add(SCENE)
        return Traits(frozenset(names), rolls) if names or rolls else _PLAIN
