"""The two ways of keeping time: in rounds of moments, or along a timeline."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import Any

from ..errors import RuleError
from ..numbers import Number, number_text, sized
from .combat import Combat, Move
from .position import Position


class Rounds:
    """`now` is the round, and a fighter's `owed` counts its own moments."""

    default_limit = 1_000

    def __init__(self, combat: Combat[Any], at: Position) -> None:
        self._combat = combat
        self._at = at

    def next_moment(self) -> list[int]:
        """Move on to the next moment and give who has it: nobody, if the round has no more."""
        at = self._at
        while at.later:
            moment, group = at.later.pop()
            if still_in := [*group] if len(group) == 1 and at.still_in[group[0]] else at.those_in(group):
                at.pass_number, at.moment = (-moment[0], moment[1]) if type(moment) is tuple else (None, moment)
                return still_in
        at.moment = at.pass_number = None
        return []

    def use_moment(self, index: int) -> bool:
        """Give a fighter its moment, and say whether it is free to choose an action in it."""
        at = self._at
        at.left[index] -= 1
        if not at.owed[index]:
            return True
        at.owed[index] -= 1
        return False

    def span(self, move: Move, windup: Number, takes: Number, recovery: Number) -> tuple[Number, Number]:
        """What an action's fighter waits from now until it lands, and from then on, if its times are allowed."""
        lead, times = windup + takes, (windup, takes, recovery)
        if lead < 1 or windup < 0 or takes < 0 or recovery < 0:
            raise _bad_times(self._combat, move, times, "With rounds, windup + takes must be at least 1.")
        if lead.denominator > 1 or recovery.denominator > 1:
            needed = "With rounds, times count whole moments: round them, as in round_up(…)."
            raise _bad_times(self._combat, move, times, needed)
        return lead.numerator - 1, recovery.numerator

    def hold(self, index: int, time: Number) -> None:
        """Make a fighter wait so much longer."""
        self._at.owed[index] += time.numerator

    def is_due(self, index: int) -> bool:
        """Whether a fighter has nothing more to wait for."""
        return not self._at.owed[index]


class Timeline:
    """`now` is the time, and a fighter's `owed` is when its action lands or it chooses the next."""

    default_limit = 10_000

    def __init__(self, combat: Combat[Any], at: Position) -> None:
        self._combat = combat
        self._at = at
        # An entry counts only while it agrees with `owed`, so a delay need not look for the one that it replaces.
        self._queue = [(time, index) for index, time in enumerate(at.owed)]
        heapify(self._queue)

    def next_moment(self) -> list[int]:
        queue, owed, still_in = self._queue, self._at.owed, self._at.still_in
        while True:
            time, index = heappop(queue)
            if still_in[index] and owed[index] == time:
                break
        group = [index]
        while queue and queue[0][0] == time:
            index = heappop(queue)[1]
            if still_in[index] and owed[index] == time and index != group[-1]:
                group.append(index)
        self._at.now = time
        return group

    def use_moment(self, index: int) -> bool:
        return not self._at.doing[index] and self.is_due(index)  # It may have been delayed since this moment began.

    def span(self, move: Move, windup: Number, takes: Number, recovery: Number) -> tuple[Number, Number]:
        lead = windup + takes
        if windup < 0 or takes < 0 or recovery < 0 or not (lead or recovery):
            needed = "With no rounds, an action must cost some time, or the clock would never move."
            raise _bad_times(self._combat, move, (windup, takes, recovery), needed)
        return lead, recovery

    def hold(self, index: int, time: Number) -> None:
        due = self._at.owed[index] + time
        self._at.owed[index] = due = due if type(due) is int else sized(due)
        heappush(self._queue, (due, index))

    def is_due(self, index: int) -> bool:
        return self._at.owed[index] == self._at.now


class MomentsLeft:
    """The moments of this round in which each fighter will be free to act, worked out when they are asked for."""

    def __init__(self, at: Position) -> None:
        self._at = at

    def __len__(self) -> int:
        return len(self._at.left)

    def __getitem__(self, index: int) -> int:
        at, doing = self._at, self._at.doing[index]
        return max(0, int(at.left[index] - at.owed[index] - (doing.recovery if doing else 0)))

    def __iter__(self) -> Iterator[int]:
        return map(self.__getitem__, range(len(self)))


def _bad_times(combat: Combat[Any], move: Move, times: tuple[Number, Number, Number], needed: str) -> RuleError:
    windup, takes, recovery = map(number_text, times)
    needed = "Times cannot be negative." if min(times) < 0 else needed
    name, place = getattr(move.action, "__rulebook__", (move.name, combat.place))
    return RuleError(f"{move.name} has windup {windup}, takes {takes} and recovery {recovery}. {needed}", name, place)
