"""The syntax tree: what the author wrote, with spans, before any name is looked up.

Runs of one operator are flat, so a sum of 1,000 terms is one node deep. Operators are in their ASCII spelling.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from rulec.diagnostics import Diagnostic, Source, Span
from rulec.runtime.dice import Term


@dataclass(eq=False, repr=False)
class Node:
    span: Span

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Else `dataclass` makes one up, which doubles its start-up cost.

    def __repr__(self) -> str:
        parts = ", ".join(repr(value) for name, value in vars(self).items() if name != "span")
        return f"{type(self).__name__}({parts})"


# Expressions


class Expr(Node):
    """Anything that has a value."""


class Invalid(Expr):
    """An expression whose mistake has been reported."""


@dataclass(eq=False, repr=False)
class Name(Expr):
    """An identifier, in Unicode form NFC."""

    text: str


@dataclass(eq=False, repr=False)
class Number(Expr):
    """`3` holds an int; `4.25`, `2.0` and `1½` hold a Fraction; `15%` holds 15 with `percent` set."""

    value: int | Fraction
    percent: bool = False


@dataclass(eq=False, repr=False)
class Word(Expr):
    """`true`, `false` or `none`."""

    value: bool | None


@dataclass(eq=False, repr=False)
class Text(Expr):
    """Quoted text: plain pieces, and the expressions between braces."""

    parts: list[str | Expr]


@dataclass(eq=False, repr=False)
class Dice(Expr):
    """One dice term. In `(n)d6`, `count` is `n` and the term's own count is 1."""

    term: Term
    count: Expr | None = None


@dataclass(eq=False, repr=False)
class Group(Expr):
    """Round brackets, kept because they end the reach of `roll`."""

    inner: Expr


@dataclass(eq=False, repr=False)
class ListOf(Expr):
    items: list[Expr]


@dataclass(eq=False, repr=False)
class Loop(Node):
    """`for name in source`."""

    name: Name
    source: Expr


@dataclass(eq=False, repr=False)
class Comprehension(Expr):
    """`item for a in …, b in … if condition by score`, in square brackets or as a sole argument."""

    item: Expr
    loops: list[Loop]
    condition: Expr | None = None
    score: Expr | None = None


@dataclass(eq=False, repr=False)
class Argument(Node):
    name: Name | None
    value: Expr


@dataclass(eq=False, repr=False)
class Call(Expr):
    name: Name
    arguments: list[Argument]


@dataclass(eq=False, repr=False)
class Dot(Expr):
    owner: Expr
    name: Name


@dataclass(eq=False, repr=False)
class Index(Expr):
    owner: Expr
    keys: list[Expr]


@dataclass(eq=False, repr=False)
class With(Expr):
    owner: Expr
    changes: list[Argument]


@dataclass(eq=False, repr=False)
class Chain(Expr):
    """A run of `+ -`, or a run of `* / mod`."""

    first: Expr
    rest: list[tuple[str, Expr]]


@dataclass(eq=False, repr=False)
class Binary(Expr):
    """`== != < <= > >= in`, `not in`, `..`, `otherwise` or `^`. Comparisons do not chain."""

    operator: str
    left: Expr
    right: Expr


@dataclass(eq=False, repr=False)
class Logic(Expr):
    operator: Literal["and", "or"]
    operands: list[Expr]


@dataclass(eq=False, repr=False)
class Unary(Expr):
    operator: Literal["+", "-", "not", "roll", "roll each"]
    operand: Expr


@dataclass(eq=False, repr=False)
class RollOn(Expr):
    """`roll on table`, or `roll on table(arguments)` for a table with further parameters. It binds like a name."""

    table: Name
    arguments: list[Argument]


@dataclass(eq=False, repr=False)
class If(Expr):
    """`if a then b else if c then d else e`, as one node."""

    branches: list[tuple[Expr, Expr]]
    otherwise: Expr


# Types


class Type(Node):
    """A type as written."""


@dataclass(eq=False, repr=False)
class NamedType(Type):
    name: Name


@dataclass(eq=False, repr=False)
class RangeType(Type):
    """`1..20`, `0..` or `..5`."""

    low: int | None
    high: int | None


@dataclass(eq=False, repr=False)
class DieType(Type):
    term: Term


@dataclass(eq=False, repr=False)
class ListType(Type):
    item: Type


@dataclass(eq=False, repr=False)
class OptionalType(Type):
    """`T or none`. `list of int or none` is a list or none; `list of (int or none)` needs its brackets."""

    inner: Type


@dataclass(eq=False, repr=False)
class PerType(Type):
    value: Type
    keys: list[Name]


@dataclass(eq=False, repr=False)
class Parameter(Node):
    """A parameter, or a field of a record: `name as "Label": type = default`."""

    name: Name
    type: Type
    default: Expr | None = None
    label: str | None = None


# Lines of a block. Any block may hold any of them; analysis says which belong.


class Statement(Node):
    """One line of a rule, action, combat line or example."""


@dataclass(eq=False)
class Trailer:
    """The `for …` and `if …` that may follow an effect."""

    loops: list[Loop] = field(default_factory=list)
    condition: Expr | None = None


@dataclass(eq=False, repr=False)
class Assign(Statement):
    """A named step (`x = 1`, `x as "Label" = 1`), or an effect (`foe.hp -= 1 if hit`)."""

    target: Expr
    operator: Literal["=", "+=", "-="]
    value: Expr
    trailer: Trailer
    label: str | None = None


@dataclass(eq=False, repr=False)
class Require(Statement):
    condition: Expr
    message: Text | None


@dataclass(eq=False, repr=False)
class When(Statement):
    """`when condition: result`, or `otherwise: result` with no condition."""

    condition: Expr | None
    result: Expr


@dataclass(eq=False, repr=False)
class Bare(Statement):
    """An expression alone on its line."""

    value: Expr


@dataclass(eq=False, repr=False)
class Time(Statement):
    """`name: value`; analysis accepts `windup`, `takes` and `recovery`."""

    name: Name
    value: Expr


@dataclass(eq=False, repr=False)
class Spend(Statement):
    amount: Expr
    target: Expr
    trailer: Trailer


@dataclass(eq=False, repr=False)
class Delay(Statement):
    fighter: Expr
    amount: Expr
    trailer: Trailer


@dataclass(eq=False, repr=False)
class Do(Statement):
    call: Call
    trailer: Trailer


# Items of a file


class Item(Node):
    """Anything that starts at the left margin."""


@dataclass(eq=False, repr=False)
class Prose(Item):
    """Prose that stands alone, without its `>` marks."""

    text: str


@dataclass(eq=False, repr=False)
class Title(Item):
    """The `rulebook "Title"` line. Prose directly above it, or above a section, is a Prose item after it."""

    text: str


@dataclass(eq=False, repr=False)
class Section(Item):
    title: str


@dataclass(eq=False, repr=False)
class Extends(Item):
    paths: list[tuple[str, Span]]


@dataclass(eq=False, repr=False)
class Remove(Item):
    """`remove action kick`; the kind may be left out."""

    kind: str | None
    name: Name
    prose: str = ""


@dataclass(eq=False, repr=False)
class Declaration(Item):
    """A named item. Its span is its first line."""

    name: Name
    label: str | None = field(default=None, kw_only=True)
    prose: str = field(default="", kw_only=True)
    change: Literal["replace", "amend"] | None = field(default=None, kw_only=True)


class Broken(Declaration):
    """A declaration with a syntax error, kept so that its name is not reported as unknown."""


@dataclass(eq=False, repr=False)
class Member(Node):
    name: Name
    label: str | None = None


@dataclass(eq=False, repr=False)
class Choice(Declaration):
    members: list[Member]


@dataclass(eq=False, repr=False)
class Record(Declaration):
    fields: list[Parameter]


@dataclass(eq=False, repr=False)
class Constant(Declaration):
    """`name = value`, or `name: type = value`."""

    value: Expr
    type: Type | None = None


@dataclass(eq=False, repr=False)
class Function(Declaration):
    """Something that is called. `parameters` is None where the brackets are left out, as `amend` does."""

    parameters: list[Parameter] | None
    returns: Type | None


@dataclass(eq=False, repr=False)
class Rule(Function):
    """`rule f() = x` has a body of one Bare line."""

    body: list[Statement]


@dataclass(eq=False, repr=False)
class Action(Function):
    body: list[Statement]


@dataclass(eq=False, repr=False)
class Table(Function):
    """Rows are raw lines without their indent, since only the table's types can say how to read them."""

    first_match: bool
    lines: list[tuple[str, Span]]
    file: tuple[str, Span] | None = None


@dataclass(eq=False, repr=False)
class ModifierLine(Node):
    label: str
    value: Expr
    condition: Expr | None


@dataclass(eq=False, repr=False)
class Modifiers(Function):
    lines: list[ModifierLine]


@dataclass(eq=False, repr=False)
class Count(Node):
    """`+1 parry`."""

    amount: int
    counter: Name


@dataclass(eq=False, repr=False)
class Pick(Node):
    """`pick 2 of a, b`; `pick 2` has no options. The options run to the end of the line."""

    amount: int
    options: list[Name]


@dataclass(eq=False, repr=False)
class Grant(Node):
    """`at 3` is from 3 to 3; `from 3` has no `last`."""

    first: int
    last: int | None
    every: int
    gains: list[Name | Count | Pick]


@dataclass(eq=False, repr=False)
class Track(Node):
    """`a, b:` and its grants. Grants written straight under the schedule make one track with no names."""

    names: list[Name]
    grants: list[Grant]


@dataclass(eq=False, repr=False)
class Schedule(Function):
    tracks: list[Track]


@dataclass(eq=False, repr=False)
class CombatLine(Node):
    """`name: expression` has a body of one Bare line."""

    name: Name
    body: list[Statement]


@dataclass(eq=False, repr=False)
class Combat(Declaration):
    fighter: Name | None
    lines: list[CombatLine]


@dataclass(eq=False, repr=False)
class Example(Item):
    """Its span is its first line. Each entry of `rolling` is a total or a list of faces."""

    title: str
    rolling: list[int | tuple[int, ...]] | None
    body: list[Statement]
    prose: str = ""


@dataclass(eq=False, repr=False)
class Chart(Item):
    """`replace chart "Title"` takes the place of an inherited one; `remove chart "Title"` is a Remove of that name."""

    title: str
    value: Expr
    loops: list[Loop]
    prose: str = ""
    change: Literal["replace"] | None = None


@dataclass(eq=False, repr=False)
class File:
    """A parsed file. An item with a syntax error is left out, or stands as Broken if its name could be read."""

    source: Source
    items: list[Item]
    diagnostics: list[Diagnostic]
