"""Where a fight stands. What happens next depends on nothing but this and the dice."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from ..numbers import Number
from .combat import Move
from .effects import Effect
from .roster import Roster


class Phase(StrEnum):
    """A kind of step. Each comment says what a Task's detail is."""

    OPEN = auto()
    EVERYONE = auto()  # A phase and its detail: to be taken for each fighter who is still in by then.
    TRIGGER = auto()  # Its place among the combat's.
    SETTLE = auto()
    STARTS = auto()
    UPKEEP = auto()  # The line: "round_start" or "round_end".
    INITIATIVE = auto()
    JOIN = auto()
    ARRIVE = auto()
    TIEBREAK = auto()
    MOMENT = auto()
    LAND = auto()
    ACT = auto()
    CHOOSE = auto()  # The foe, if a player has picked one.
    TAKE = auto()  # The plan that a player has picked, and any foe; or None to end the turn.
    BEGIN = auto()  # The move, its foe, its extras, and whether the turn goes on after it.
    TURN_END = auto()
    SAVE = auto()  # The effect's timer and keys.
    NEXT = auto()
    ROUND_END = auto()  # Whether it was a real round, and not what comes before the first.
    SIDES = auto()  # Those that have yet to be asked whether they flee.
    MORALE = auto()  # Likewise.
    OVER = auto()


Task: TypeAlias = tuple[Phase, int, Any]
"""A step to take: its phase, the fighter whom it is for or -1, and a detail."""


class Doing(NamedTuple):
    """An action that has started and not yet landed."""

    move: Move
    foe: int
    carried: tuple[Any, ...]
    recovery: Number
    is_aimed: bool  # Whether its foe was no target even as it started, and so is not replaced for being down.


Saved: TypeAlias = tuple[Any, ...]
"""A Position that is immutable and hashable. Its first item is the fighters."""


@dataclass(slots=True)
class Position:
    """Everything that changes as a fight goes on. Fighters and sides count from 0.

    A field is a flat list or a single value, and holds nothing mutable. That is all that `saved` needs to know of it.
    """

    fighters: list[Any]
    still_in: list[bool]
    down: list[bool]
    standing: list[tuple[int, ...]]  # The fighters who are in and not down, by side.
    live: list[int]  # The sides that have not lost.
    owed: list[Number]  # With rounds the moments to wait, and without them the time at which the wait ends.
    left: list[int]  # Each fighter's moments still to come in this round.
    doing: list[Doing | None]
    agenda: list[Task]  # The steps to come, the next one last. A step may add others.
    shared: list[tuple[tuple[str, int], Any]] = field(default_factory=list)  # These two are as in a Scene.
    effects: list[Effect] = field(default_factory=list)
    fled: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)

    now: Number = 0  # The round, or the time.
    moment: Number | None = None
    pass_number: int | None = None
    counted: int = 0  # With no rounds: the actions so far, or under `turn` the turns.

    answers: list[tuple[Any, int]] = field(default_factory=list)  # What a line has given so far, and for whom.
    tied: list[int] = field(default_factory=list)  # Who acts next.
    ranked: list[tuple[Any, tuple[int, ...]]] = field(default_factory=list)  # Who follows in this moment, last first.
    later: list[tuple[Any, tuple[int, ...]]] = field(default_factory=list)  # The round's other moments, last first.
    is_together: bool = False  # Whether several turns are being taken as if at once, so that nobody drops yet.

    taken: int = 0  # The actions of the turn now running.
    took_time: bool = False
    barred: list[tuple[str, str]] = field(default_factory=list)  # Actions that it can no longer have, and why.
    thrown: list[tuple[Any, bool]] = field(default_factory=list)  # What each `if` that rolls has given in it.

    @staticmethod
    def opening(roster: Roster) -> Position:
        """Where a fight stands before anything has happened."""
        count = len(roster.fighters)
        return Position(
            fighters=list(roster.fighters),
            still_in=[True] * count,
            down=[False] * count,
            standing=list(map(tuple, roster.members)),
            live=list(range(len(roster.members))),
            owed=[0] * count,
            left=[0] * count,
            doing=[None] * count,
            agenda=[(Phase.OPEN, -1, None)],
        )

    def admit(self, fighter: Any, owed: Number) -> None:
        """Add a fighter to each list that has an entry for every one."""
        self.fighters.append(fighter)
        self.still_in.append(True)
        self.down.append(False)
        self.owed.append(owed)
        self.left.append(0)
        self.doing.append(None)

    def statuses(self) -> list[str]:
        gone = dict.fromkeys(self.fled, "fled") | dict.fromkeys(self.removed, "removed")
        return [
            gone.get(index, "out") if not is_in else "down" if self.down[index] else "in"
            for index, is_in in enumerate(self.still_in)
        ]

    @property
    def phase(self) -> Phase:
        return self.agenda[-1][0]

    def saved(self) -> Saved:
        return tuple([tuple(value) if type(value) is list else value for value in _values(self)])

    @staticmethod
    def restored(saved: Saved) -> Position:
        values: list[Any] = [list(value) if type(value) is tuple else value for value in saved]
        return Position(*values)

    def those_in(self, group: Iterable[int]) -> list[int]:
        still_in, found = self.still_in, []
        for index in group:  # In Python 3.11 this is quicker for a few than a comprehension or a filter.
            if still_in[index]:
                found.append(index)
        return found

    def everyone(self) -> list[int]:
        return self.those_in(range(len(self.fighters)))

    def take_ranking(self, reverse: bool = False) -> list[tuple[Any, tuple[int, ...]]]:
        """Empty `answers`, and give each different one with those who gave it, from the lowest up."""
        groups: dict[Any, list[Any]] = {}  # Each answer, then who gave it.
        answers, self.answers = self.answers, []
        kinds = {type(answer) for answer, _ in answers}
        has_fractions = Fraction in kinds and kinds <= {int, Fraction}
        for answer, index in answers:
            key = answer.as_integer_ratio() if has_fractions else answer
            if key in groups:
                groups[key].append(index)
            else:
                groups[key] = [answer, index]
        order = sorted(groups, key=_size if has_fractions else None, reverse=reverse)
        return [(group[0], tuple(group[1:])) for group in map(groups.__getitem__, order)]


@lru_cache(maxsize=1024)
def _size(ratio: tuple[int, int]) -> tuple[int, Fraction]:
    """Fractions are slow to hash and to compare, so all but the closest are told apart by a whole number."""
    return (ratio[0] << 20) // ratio[1], Fraction(*ratio)


_values = attrgetter(*(each.name for each in fields(Position)))
