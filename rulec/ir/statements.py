"""The lines of rules, actions, combat lines and examples."""

from __future__ import annotations

from typing import Literal

from rulec.ir.expressions import Call, Expr, Loop
from rulec.ir.node import Node


class Statement(Node):
    """One line of a block."""


class Step(Statement):
    """Gives a name a value. An author sets each name once; lowered actions set theirs again."""

    name: str
    value: Expr
    label: str = ""


class Require(Statement):
    """Raises RequirementError with the message, worked out only then, unless the condition holds."""

    condition: Expr
    message: Expr
    wastes_action: bool = True  # Unset in a check that lowering adds, which raises a plain RuleError.


class When(Statement):
    """Ends the rule with `result` if the condition holds."""

    condition: Expr
    result: Expr


class Check(Statement):
    """A condition of an example."""

    condition: Expr


class Repeat(Statement):
    """Runs its body on each turn of the loops (once if there are none) on which the condition holds.

    It is an effect's trailing `for` and `if`. Steps set inside it keep their values after it.
    """

    loops: tuple[Loop, ...]
    condition: Expr | None
    body: tuple[Statement, ...]


class Time(Statement):
    name: Literal["windup", "takes", "recovery"]
    value: Expr


class Change(Statement):
    """`=`, `+=` or `-=` on a record parameter (a Local), or on a FieldOf or ItemOf that leads from one."""

    target: Expr
    operator: Literal["=", "+=", "-="]
    value: Expr


class Spend(Statement):
    amount: Expr
    target: Expr


class Delay(Statement):
    fighter: Expr
    amount: Expr


class Do(Statement):
    """Another action's effects, written back to the arguments for the parameters that it changes."""

    call: Call
