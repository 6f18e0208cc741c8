"""What a generated module tells the fight clock about its actions and combats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeAlias

from ..errors import RuleError
from ..numbers import Number
from ..roller import Roller
from ..values import Record
from .scene import NO_FIGHT, Delays, F, Scene

__all__ = ["NO_FIGHT", "Combat", "Delays", "F", "Landed", "Move", "Plan", "Preference", "Scene", "Started", "Trigger"]


class Landed(NamedTuple):
    """What came of an action: every fighter that its effects may have changed, as they now are, and its delays.

    An action that changes the scene gives only that, with all of this in it.
    """

    changed: tuple[Any, ...] = ()
    delays: Delays = ()
    scene: Scene | None = None


class Started(NamedTuple):
    """An action's times, the arguments for `land` after `me` and `foe`, and what came of the lines above the times."""

    windup: Number = 0
    takes: Number = 1
    recovery: Number = 0
    carried: tuple[Any, ...] = ()
    changed: tuple[Any, ...] = ()
    delays: Delays = ()
    scene: Scene | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Move:
    """An action as a fight runs it, in two halves.

    `start(me, foe, *extras, scene, roller)` gives Started and `land(me, foe, *carried, scene, roller)` gives Landed,
    all by position. Either may raise RequirementError. With no `start`, the times are `times` and the extras are
    carried as they are. A fighter among the extras is brought up to date, by identity, before landing.
    """

    name: str
    label: str
    action: Callable[..., Any]  # The public function, whose annotations and defaults describe the extras.
    land: Callable[..., Landed]
    start: Callable[..., Started] | None = None
    times: tuple[Number, Number, Number] = (0, 1, 0)  # With a `start` that fails: those that are fixed, else defaults.
    extras: tuple[str, ...] = ()  # The parameters other than `me` and `foe`.
    needs_foe: bool = True
    # `opens(me, foe, *extras, scene, roller)` throws no dice. It raises RequirementError if the action is not possible,
    # and gives whether the action opens by spending from a budget. Only a move that a `turn` names can have one.
    opens: Callable[..., bool] | None = None
    opens_reads: tuple[str, ...] | None = None  # Which of "foe" and the extras it reads. It takes None for the others.
    may_open: Callable[..., bool] | None = None  # As much of `opens` as reads no extra, if that is not all of it.
    pace: Literal["untimed", "free", "timed"] = "untimed"  # No time is written, only `takes: 0`, or any other.


Plan: TypeAlias = tuple[Move, tuple[Any, ...]]
"""A move and its extras, every one filled in."""


@dataclass(frozen=True, eq=False, slots=True)
class Preference:
    """A line of `turn`. `items(me, foe, scene, roller)` gives a tuple of values for each turn of its loops.

    The others take `(me, foe, *values, scene, roller)`. Those that are not in `read_foe` take anything for `foe`.
    """

    plan: Callable[..., Plan]
    items: Callable[..., Sequence[tuple[Any, ...]]] | None = None
    test: Callable[..., bool] | None = None
    foe: Callable[..., Any] | None = None  # Whom to act on, if not the target.
    read_foe: tuple[str, ...] = ()
    test_rolls: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Trigger:
    """A trigger at an event. `run(me, scene, roller)` gives the scene after it; without `me` if it takes no fighter."""

    name: str
    label: str
    event: Literal["fight_start", "round_start", "turn_start", "turn_end", "round_end", "down", "out"]
    run: Callable[..., Scene]
    takes_fighter: bool = True


@dataclass(frozen=True, eq=False, slots=True)
class Combat(Generic[F]):
    """How a fight runs: a function for each line of a `combat`. `out`, `down` and `cannot_act` throw no dice."""

    name: str
    label: str
    place: str
    fighter: type[F]
    moves: tuple[Move, ...]  # Every action that this kind of fighter can take.
    out: Callable[[F, Scene, Roller], bool]
    tactic: Callable[[F, F, Scene, Roller], Plan] | None = None  # With `turn`, it is among the preferences.
    target: Callable[[F, F, Scene, Roller], Any] | None = None
    initiative: Callable[[F, Scene, Roller], Sequence[Number]] | None = None
    starts: Callable[[F, Scene, Roller], Number] | None = None
    tiebreak: Callable[[F, Scene, Roller], Any] | None = None
    round_start: Callable[[F, Scene, Roller], Plan | None] | None = None
    round_end: Callable[[F, Scene, Roller], Plan | None] | None = None
    flees: Callable[[tuple[F, ...], Scene, Roller], bool] | None = None
    down: Callable[[F, Scene, Roller], bool] | None = None
    cannot_act: Callable[[F, Scene, Roller], bool] | None = None
    turn: tuple[Preference, ...] = ()
    menu: tuple[Move, ...] = ()  # Those that `turn` or `tactic` names.
    triggers: tuple[Trigger, ...] = ()  # In the order in which they run.
    refresh: Callable[[F, Scene, Roller], F] | None = None  # A fighter with its budgets back. It throws no dice.
    saves: Mapping[str, Callable[..., bool]] = field(default_factory=dict)  # By timer: `save(*seen, scene, roller)`.
    shared: Callable[[Scene, Roller], Any] | None = None  # The record of shared values, for the result.
    order: Literal["highest_first", "lowest_first", "in_passes"] = "highest_first"
    ties: Literal["together", "at_random", "in_order"] = "together"
    limit: int | None = None
    sees_fight: bool = False  # If not, NO_FIGHT will do for every scene.
    status_sees_fight: bool = True  # Whether `out`, `down` or `cannot_act` does.
    has_timers: bool = False  # Whether any effect can wear off.
    reads_moments: bool = False  # If not, a scene needs no moments.
    reads_now: bool = False  # If not, the round or time makes no difference to what happens next.
    in_place: bool = False  # Whether its functions may change fighters rather than copy them. Only quick code does.
    work: int = 1  # The most steps that one line or action takes without counting them itself.
    result: Any = None  # The module's own kind of FightResult, which learns here what fighters it may have to load.

    def __post_init__(self) -> None:
        if self.result and not any(other.name == self.name for other in vars(self.result).get("_combats", ())):
            self.result._combats = (*vars(self.result).get("_combats", ()), self)


def delayed(delays: Delays, fighter: Record, time: Number, place: str = "") -> Delays:
    """The delays so far, and one more."""
    if time < 0:
        raise RuleError(f"A delay cannot be negative, but this one is {time}.", place=place)
    return (*delays, (fighter._identity, time))


def in_place_of(old: F, new: F) -> F:
    """A record that takes over another's identity, as `me = …` does."""
    fields = {name: value for name, value in vars(new).items() if name not in ("_identity", "_origin")}
    return old._with(**fields)


def up_to_date(fighters: Sequence[F], *copies: F) -> tuple[F, ...]:
    """The fighters, with an action's own changed copies in their places."""
    changed = {copy._identity: copy for copy in copies}
    return tuple([changed.get(fighter._identity, fighter) for fighter in fighters])
