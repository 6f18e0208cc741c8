"""Pieces of Python source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulec.diagnostics import Span
from rulec.python.names import Key

TERNARY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)


class Code(NamedTuple):
    """An expression, and how tightly it binds."""

    text: str
    level: int = ATOM

    def at(self, level: int) -> str:
        """The text, in brackets if it binds more loosely than `level`."""
        return self.text if self.level >= level else f"({self.text})"


def call(function: str, *arguments: str) -> Code:
    """A call, leaving out arguments that are empty."""
    return Code(f"{function}({', '.join(argument for argument in arguments if argument)})")


def tuple_of(items: Iterable[str]) -> str:
    """A tuple display."""
    listed = list(items)
    return f"({listed[0]},)" if len(listed) == 1 else f"({', '.join(listed)})"


def indented(lines: Iterable[str]) -> list[str]:
    """Lines one level deeper."""
    return [f"    {line}" if line else "" for line in lines]


class Import(NamedTuple):
    """`from module import name as alias`. A module of the runtime starts with a dot."""

    module: str
    name: str
    alias: str


@dataclass
class Unit:
    """The source of one definition, and what must be there for it to run."""

    span: Span
    blocks: list[list[str]] = field(default_factory=list)  # Top-level statements, each as its lines.
    uses: dict[Key, None] = field(default_factory=dict)  # In order of first use.
    imports: set[Import] = field(default_factory=set)
    aliases: dict[str, Key] = field(default_factory=dict)  # Second names, for what a local name hides.
    held: dict[str, object] = field(default_factory=dict)  # Objects that only a module in memory can be given.

    @property
    def source(self) -> str:
        return "\n".join(line for block in self.blocks for line in block)
