"""The lowered form. A name that lowering makes up holds a space, as no author's can; nothing takes a name apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Literal, TypeAlias, assert_never

from rulec import ir
from rulec.diagnostics import Span


class Pack(ir.Extension):
    """Several values as one, whatever their types."""

    items: tuple[ir.Expr, ...]


class WithItem(ir.Extension):
    """A copy of a list with one item changed, or of a `per` field with one entry changed."""

    owner: ir.Expr
    keys: tuple[ir.Expr, ...]
    value: ir.Expr


class Report(ir.Extension):
    """What the clock is told: the runtime's class that this expression's type names, with some of its fields."""

    arguments: tuple[ir.Argument, ...]


class Operation(Enum):
    """What only the runtime can do."""

    DELAYED = auto()  # The delays so far, a fighter and a time.
    IN_PLACE_OF = auto()  # The old record, and the new one that takes over its identity.
    NO_FIGHT = auto()  # The scene outside any fight.
    NO_ROW = auto()  # The texts that a table has rows for, then the keys that it does not have.
    ORDINARY = auto()  # A value, with any guests of the scene in it made plain records again.
    UP_TO_DATE = auto()  # A list of fighters, and the changed copies of some.


class Primitive(ir.Extension):
    operation: Operation
    arguments: tuple[ir.Expr, ...]


SceneMethod: TypeAlias = Literal[
    "becoming", "called", "can_spend", "current", "delaying", "enter", "for_good", "holding", "is_reacting",
    "only_notes", "over", "passing_over", "put", "reacted", "refusing", "say", "sharing", "skipped", "stop", "timing",
    "triggered", "values",
]  # fmt: skip


class Method(ir.Extension):
    """A call of a method of the runtime's Scene. An argument with no name goes by position."""

    scene: ir.Expr
    name: SceneMethod
    arguments: tuple[ir.Argument, ...]


class DoCall(ir.Call):
    """The call that a `do` makes."""


class TimerRef(ir.Extension):
    name: str


Added: TypeAlias = Pack | WithItem | Report | Primitive | Method | TimerRef


class Assign(ir.Node):
    """Gives a name a value, perhaps not for the first time.

    It has a `label` if the author wrote it: a step's own, and an empty one for an effect or a time.
    """

    name: str
    value: ir.Expr
    label: str | None = None


class Store(Assign):
    """In quick code only: makes the fighter of that name like the value, by changing it in place."""

    unsettles: bool = True  # Whether the clock must ask again if it is down or out.


class Unpack(ir.Node):
    """Gives each name one item of a Pack."""

    names: tuple[str, ...]
    value: ir.Expr


class Require(ir.Node):
    """Fails with the message, worked out only then, unless the condition holds."""

    condition: ir.Expr
    message: ir.Expr
    wastes_action: bool = True  # Whether it raises RequirementError, or a plain RuleError.


class Return(ir.Node):
    """Ends the function with `result` if the condition holds."""

    condition: ir.Expr
    result: ir.Expr


class Repeat(ir.Node):
    """Runs its body on each turn of the loops (once if there are none) on which the condition holds.

    A name that is set again inside it keeps its value after it; a new one is known only there.
    """

    loops: tuple[ir.Loop, ...]
    condition: ir.Expr | None
    body: tuple[Line, ...]
    otherwise: tuple[Line, ...] = ()  # Runs where the condition does not hold.
    is_block: bool = False  # Whether `--explain` says whose turn of the loop each step is in.


class Attempt(ir.Node):
    """Runs its body. If the call that opens that fails a requirement, the handler runs instead, seeing the error."""

    body: tuple[Line, ...]
    only_stops: bool  # Whether it is only for an action that a trigger has stopped.
    failure: str
    handler: tuple[Line, ...]
    goes_on: bool = True  # If not, the handler only fails in another way, so what the body sets is known after it.


Line: TypeAlias = Assign | Unpack | Require | Return | Repeat | Attempt
"""A Return stands only at a function's top level."""


class Role(Enum):
    """What a function is to its owner."""

    RULE = auto()
    TABLE = auto()
    MODIFIERS = auto()
    SCHEDULE = auto()  # It has no lines, and never throws dice or fails: it is data, which the runtime adds up.
    ACTION = auto()
    BEGIN = auto()  # An action's lines down to its last time.
    FINISH = auto()  # The rest of them; for a scenic action with no first half, all of them.
    DO = auto()  # Both, without the times.
    START = auto()  # Tells the clock what BEGIN gave.
    LAND = auto()  # Tells the clock what FINISH, or else the whole action, gave.
    OPENS = auto()  # Tells the clock whether an action is possible, and whether it spends from a budget.
    LINE = auto()  # A line of a combat, or a part of one.
    TRIGGER = auto()
    EVENT = auto()  # Runs a trigger for the clock.
    WHILE = auto()  # These two are the conditions of an effect that wears off.
    UNTIL = auto()
    FIELD = auto()  # A record's requirement, or a default from its other fields.

    @property
    def is_declared(self) -> bool:
        """Whether the author wrote it as a function."""
        return self in (Role.RULE, Role.TABLE, Role.MODIFIERS, Role.SCHEDULE, Role.ACTION)

    @property
    def is_for_clock(self) -> bool:
        """Whether the clock calls it, with the scene and the roller after its arguments."""
        return self in (Role.START, Role.LAND, Role.OPENS, Role.LINE, Role.EVENT, Role.UNTIL)


class Function(ir.Node):
    """`owner` is the declaration that it comes from, and `shown` what errors and logs call it."""

    name: str
    role: Role
    owner: str
    shown: str
    parameters: tuple[ir.Parameter, ...]
    returns: ir.Type
    body: tuple[Line, ...]
    result: ir.Expr
    rolls: bool = False
    sees_fight: bool = False

    def results(self) -> list[ir.Expr]:
        """Every expression with which it can end, branch by branch."""
        found: list[ir.Expr] = []
        pending = [self.result, *(line.result for line in self.body if isinstance(line, Return))]
        while pending:
            result = pending.pop()
            if isinstance(result, ir.If):
                pending += [result.otherwise, *(value for _, value in result.branches)]
            else:
                found.append(result)
        return found

    @property
    def starts_again(self) -> bool:
        return any(isinstance(result, ir.Again) for result in self.results())


@dataclass(frozen=True)
class Move:
    """An action as the clock runs it. It has no `start` if its times are fixed and nothing stands above them."""

    action: ir.Action
    start: Function | None
    land: Function
    times: Mapping[str, int | Fraction]  # Those written as numbers, over the defaults.
    opens: Function | None = None
    may_open: Function | None = None  # As much of `opens` as can be asked before the extras are known.


Path: TypeAlias = tuple[tuple[str, str] | int, ...]
"""The way to a place: each part is a record and its field, or how many keys pick an entry."""


@dataclass(frozen=True)
class Timer:
    """A line whose change wears off. The path leads from a fighter, or from the `shared` value of that name."""

    span: Span
    name: str
    rule: str
    field: str
    type: ir.Type
    path: Path
    shared: str
    holds: Function | None
    save: Function | None


@dataclass(frozen=True)
class Preference:
    parts: Mapping[str, Function]  # By their names in the runtime's Preference.
    read_foe: tuple[str, ...]

    @property
    def is_never(self) -> bool:
        """Whether it only puts an action on the menu, with `if false`."""
        test = self.parts.get("test")
        return list(self.parts) == ["test", "plan"] and test is not None and _is_false(test.result)


def _is_false(value: ir.Expr) -> bool:
    return isinstance(value, ir.Literal) and value.value is False


@dataclass(frozen=True)
class Combat:
    lines: Mapping[str, Function]  # By their names in the runtime's Combat.
    moves: tuple[Move, ...]  # Those that its lines name, and all others but plumbing.
    menu: tuple[Move, ...]
    turn: tuple[Preference, ...]
    triggers: tuple[tuple[ir.Trigger, Function], ...]
    timers: tuple[Timer, ...]
    is_scenic: bool  # Whether any of its moves or triggers gives a changed scene.

    def functions(self) -> list[Function]:
        """All that its clock may call."""
        found: list[Function | None] = [*self.lines.values(), *(function for _, function in self.triggers)]
        found += [part for line in self.turn for part in line.parts.values()]
        found += [part for move in self.moves for part in (move.start, move.land, move.opens, move.may_open)]
        found += [part for timer in self.timers for part in (timer.holds, timer.save)]
        return list(filter(None, found))


def assigned(line: Line) -> tuple[str, ...]:
    """The names that a line may set."""
    match line:
        case Assign():
            return (line.name,)
        case Unpack():
            return line.names
        case Repeat(body=body, otherwise=other) | Attempt(body=body, handler=other):
            return tuple(dict.fromkeys(name for inner in (*body, *other) for name in assigned(inner)))
        case Require() | Return():
            return ()
    assert_never(line)


def packed(like: ir.Node, items: Iterable[ir.Expr], type: ir.Type = ir.NOTHING) -> Pack:
    return Pack(like.span, type, tuple(items))


def local(parameter: ir.Parameter) -> ir.Local:
    return ir.Local(parameter.span, parameter.type, parameter.name)


def is_local(node: ir.Node, name: str) -> bool:
    return isinstance(node, ir.Local) and node.name == name


def text(like: ir.Node, words: str) -> ir.Expr:
    return ir.Literal(like.span, ir.TEXT, words)


def item_of(loop: ir.Loop) -> ir.Type:
    return loop.source.type.item if isinstance(loop.source.type, ir.ListType) else ir.NOTHING


def scene_field(like: ir.Node) -> ir.Parameter:
    """The field in which a scenic function's result holds the scene."""
    return ir.Parameter(like.span, ir.SCENE, "", ir.Internal.SCENE)


def scene(like: ir.Node) -> ir.Expr:
    return local(scene_field(like))


def scene_of(result: ir.Expr) -> ir.Expr:
    return ir.FieldOf(result.span, ir.Internal.SCENE, result, ir.SCENE)


def asked(like: ir.Node, type: ir.Type, name: SceneMethod, *arguments: ir.Expr, **named: ir.Expr) -> ir.Expr:
    given = [*(("", value) for value in arguments), *named.items()]
    return Method(like.span, type, scene(like), name, tuple(ir.Argument(like.span, *pair) for pair in given))
