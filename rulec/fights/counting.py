"""Playing some of a simulation's fights, and counting what happens in them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from rulec.evaluate.session import Session
from rulec.runtime.errors import RuleError
from rulec.runtime.fight.clock import Clock
from rulec.runtime.fight.events import differences
from rulec.runtime.fight.position import Position
from rulec.runtime.fight.roster import enrol
from rulec.runtime.fight.scene import Scene
from rulec.runtime.limits import metering
from rulec.runtime.numbers import Number, Percent, number_text
from rulec.runtime.roller import DEFAULT_ROLLER, Roller
from rulec.runtime.values import Choice, Per, Record

Counts: TypeAlias = Counter[tuple[Any, ...]]
"""Each key is a kind of thing, then whose it is. Fighters and sides count from 0, and side -1 is nobody's."""

BILLION = 10**9  # Changes are summed in billionths, so that no split of the runs changes a total.


def seed_of(seed: int, run: int) -> int:
    """Each fight has a seed of its own, so that no split of the runs changes the dice, and any one can be replayed."""
    return seed * BILLION + run + 1


class Counting(Clock):
    """One fight, ready to be played many times. Its session must be its own, since that counts each `do`."""

    def __init__(self, session: Session, combat: str, sides: Sequence[Sequence[Record]]) -> None:
        rules = session.quick_combat(combat)
        super().__init__(rules, enrol(rules, sides), DEFAULT_ROLLER)
        self._counts = defaultdict[tuple[Any, ...], int](int)
        self._fallen: set[int] = set()
        self._book = book = session.book
        if book.triggers:
            self.set_scenes(notes=())
        self._done = session.reached
        self._numbers = [list(_numbers_in(fighter)) for fighter in self.roster.fighters]

    def play(self, seed: int, start: int, stop: int) -> Counts:
        """Play the runs with these numbers."""
        counts = self._counts
        moved = (field.moved for numbers in self._numbers for field in numbers)
        tallies: list[dict[Any, int]] = [counts, self._done, *self.used, *self.wasted, *moved]
        for tally in tallies:
            tally.clear()
        for run in range(start, stop):
            self.roller, self._fallen = Roller(seed_of(seed, run)), set()
            self.go_to(Position.opening(self.roster))
            try:
                with metering():
                    self.run()
            except RuleError as error:
                when = f"{'in round' if self.has_rounds else 'at time'} {number_text(self.at.now)}"
                replay = f"--seed {seed_of(seed, run)} without --runs replays it"
                error.reason = f"In fight {run + 1:,}, {when} ({replay}): {error.reason}"
                raise
            self._count_ending()
        for index, numbers in enumerate(self._numbers):
            for field in numbers:
                for (path, keys), change in field.moved.items():
                    members = tuple([key.label for key in keys if isinstance(key, Choice)])
                    counts["change", index, (path, members)] += change
        for (name, number), times in self._done.items():
            self._reach(name, number, times)
        for kind, sides in (("used", self.used), ("wasted", self.wasted)):
            counts.update({(kind, side, move.name): n for side, moves in enumerate(sides) for move, n in moves.items()})
        return Counter(counts)

    def _count_ending(self) -> None:
        at, counts, length = self.at, self._counts, _rounded(self.at.now)
        counts[("won", *at.live, length) if len(at.live) == 1 else ("at limit",) if at.live else ("nobody left",)] += 1
        counts["length", length] += 1
        for side in {self.roster.sides[index] for index in at.fled}:
            counts["fled", side] += 1
        for index in self._fallen:
            counts["down", index] += 1
        for index, after in enumerate(at.fighters):
            if not at.still_in[index] and index not in at.fled:
                counts["out", index] += 1
            for path, read, old, moved in self._numbers[index]:
                if (new := read(after)) is not old:
                    _add_changes(moved, path, old, new)

    def _turn_over(self, index: int) -> bool:
        self._fallen.add(index)
        return super()._turn_over(index)

    def _adopt(self, name: str, scene: Scene) -> None:
        for note in scene.notes or ():
            if note.kind == "trigger" and not self._book.triggers[note.rule].is_plumbing:
                self._reach(note.rule, note.fighter)
        super()._adopt(name, scene)

    def _reach(self, name: str, number: int, times: int = 1) -> None:
        sides = self.roster.sides
        self._counts["reached", sides[number - 1] if 0 < number <= len(sides) else -1, name] += times


_NUMBERS = (int, Fraction, Percent)
_Moved: TypeAlias = defaultdict[tuple[str, tuple[Any, ...]], int]  # In billionths, by path and keys.


class _Field(NamedTuple):
    """A field of one fighter: how it began, and its changes over all fights."""

    path: str
    read: Callable[[Record], Any]
    old: Any
    moved: _Moved


def _numbers_in(fighter: Record) -> Iterator[_Field]:
    """The fields that are shown, and that begin with a number in them."""
    for attribute, name in fighter._names.items():
        old = getattr(fighter, attribute)
        values = (old._usual, *old._entries.values()) if isinstance(old, Per) else (old,)
        if not name.startswith("_") and any(type(value) in _NUMBERS or isinstance(value, Record) for value in values):
            yield _Field(name, attrgetter(attribute), old, defaultdict(int))


def _add_changes(moved: _Moved, path: str, before: Any, after: Any) -> None:
    if type(before) is type(after) is int:
        if before != after:
            moved[path, ()] += (after - before) * BILLION
        return
    for where, keys, old, new in differences(path, before, after):
        if type(old) in _NUMBERS and type(new) in _NUMBERS:
            moved[where, keys] += round((new.points - old.points if type(new) is Percent else new - old) * BILLION)


def _rounded(length: Number) -> Number:
    """A length, coarse enough that more runs do not mean ever more lengths."""
    if length.denominator == 1 and length < 10_000:
        return int(length)
    unit = Fraction(10) ** (len(str(int(length))) - 3)
    rounded = round(length / unit) * unit
    return int(rounded) if rounded.denominator == 1 else rounded
