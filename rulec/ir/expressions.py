"""Typed expressions. Equality ignores spans, so two spellings of one rule are equal.

Parts are worked out in the order of their fields, except where a docstring says that some are skipped.
"""

from __future__ import annotations

import typing
from dataclasses import dataclass, field
from fractions import Fraction

from rulec.diagnostics import Span
from rulec.ir.types import Type
from rulec.runtime.dice import Dice, Term
from rulec.runtime.numbers import Percent


@dataclass(frozen=True, repr=False)
class Node:
    """Anything that the author wrote. Its span's source says which layer it came from."""

    span: Span = field(compare=False)

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if name != "span")
        return f"{type(self).__name__}({parts})"


@dataclass(frozen=True, repr=False)
class Expr(Node):
    type: Type


@dataclass(frozen=True, repr=False)
class Literal(Expr):
    """A value written out. Its span's text is the author's notation."""

    value: int | Fraction | Percent | Dice | bool | str | None


@dataclass(frozen=True, repr=False)
class MemberRef(Expr):
    choice: str
    name: str


@dataclass(frozen=True, repr=False)
class AllMembers(Expr):
    """A choice used as the list of its members."""

    choice: str


@dataclass(frozen=True, repr=False)
class Local(Expr):
    """A parameter, step or loop variable."""

    name: str


@dataclass(frozen=True, repr=False)
class ConstantRef(Expr):
    name: str


@dataclass(frozen=True, repr=False)
class MakeText(Expr):
    """Text with braces in it. Dice in the braces are already wrapped in Roll."""

    parts: tuple[str | Expr, ...]


@dataclass(frozen=True, repr=False)
class Pool(Expr):
    """`(count)d6`: `die` is the term with one die."""

    count: Expr
    die: Term


@dataclass(frozen=True, repr=False)
class MakeList(Expr):
    items: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class Range(Expr):
    low: Expr
    high: Expr


@dataclass(frozen=True, repr=False)
class Loop(Node):
    name: str
    source: Expr


@dataclass(frozen=True, repr=False)
class Comprehension(Expr):
    """The list of `item` for each turn of the nested loops on which `condition` holds. Every turn is taken."""

    loops: tuple[Loop, ...]
    condition: Expr | None
    item: Expr


@dataclass(frozen=True, repr=False)
class Best(Expr):
    """The first item with the highest score, or none. On each turn the item is worked out, then its score."""

    loops: tuple[Loop, ...]
    condition: Expr | None
    item: Expr
    score: Expr


@dataclass(frozen=True, repr=False)
class Argument(Node):
    """A value for a parameter or field. It is `implied` when it is a default, or the die of `roll on`."""

    name: str
    value: Expr
    implied: bool = False


@dataclass(frozen=True, repr=False)
class Call(Expr):
    """A call of a rule, table, modifier list, schedule or action: an argument for every parameter, as written."""

    name: str
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, repr=False)
class Builtin(Expr):
    """A call of a function in `ir.builtins.BUILTINS`, with its arguments in the order of its parameters."""

    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class MakeRecord(Expr):
    """A new record of this expression's type, with an argument for every field."""

    arguments: tuple[Argument, ...]


@dataclass(frozen=True, repr=False)
class With(Expr):
    owner: Expr
    changes: tuple[Argument, ...]


@dataclass(frozen=True, repr=False)
class FieldOf(Expr):
    """A field of a record or of a fight's result, or `.lowest`, `.highest` or `.adds` of dice."""

    owner: Expr
    name: str


@dataclass(frozen=True, repr=False)
class ItemOf(Expr):
    """An item of a list, counted from 1, or an entry of a `per` field."""

    owner: Expr
    keys: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class Arithmetic(Expr):
    """A run of `+ -`, or of `* / mod`, from left to right. `+` also joins lists and texts."""

    first: Expr
    rest: tuple[tuple[str, Expr], ...]


@dataclass(frozen=True, repr=False)
class Power(Expr):
    base: Expr
    exponent: Expr


@dataclass(frozen=True, repr=False)
class Negate(Expr):
    operand: Expr


@dataclass(frozen=True, repr=False)
class Not(Expr):
    operand: Expr


@dataclass(frozen=True, repr=False)
class Logic(Expr):
    """Stops at the first operand that settles the answer."""

    operator: typing.Literal["and", "or"]
    operands: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class Compare(Expr):
    """`== != < <= > >= in` or `not in`."""

    left: Expr
    operator: str
    right: Expr


@dataclass(frozen=True, repr=False)
class Otherwise(Expr):
    """`value`, or `fallback` (worked out only then) if it is none."""

    value: Expr
    fallback: Expr


@dataclass(frozen=True, repr=False)
class If(Expr):
    """The result of the first branch whose condition holds; the others are skipped."""

    branches: tuple[tuple[Expr, Expr], ...]
    otherwise: Expr


@dataclass(frozen=True, repr=False)
class Roll(Expr):
    """A throw: the total of dice, their faces if `each`, or whether d100 is at or under a percent."""

    operand: Expr
    each: bool = False


@dataclass(frozen=True, repr=False)
class Convert(Expr):
    """The operand made to fit this expression's type; an author never writes it, and a sheet never shows it.

    An int becomes dice, a percent becomes a chance, a value becomes a `per` field, a range is checked (`subject`
    names what must fit), or a value that a test has shown not to be none is taken as such. It reaches into lists.
    """

    operand: Expr
    subject: str = ""


@dataclass(frozen=True, repr=False)
class Again(Expr):
    """Start the rule over with these parameters changed. It stands only as a result, perhaps inside Ifs."""

    arguments: tuple[Argument, ...]


@dataclass(frozen=True, repr=False)
class Plan(Expr):
    """An action named in `tactic`, `round_start` or `round_end`, with each argument but `me` and `foe`, in order."""

    action: str
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, repr=False)
class Fight(Expr):
    """`fight(combat, side, side, …)`; each side is a list."""

    combat: str
    sides: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class Odds(Expr):
    """`chance(operand)` or `average(operand)`. The dice inside are never thrown."""

    measure: typing.Literal["chance", "average"]
    operand: Expr
