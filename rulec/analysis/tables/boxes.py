"""Sets of inputs as runs of numbered pieces, so that nothing depends on how many values a range holds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from rulec.runtime.limits import LIMITS

Runs: TypeAlias = tuple[int, ...]  # Rising edges: each even one starts a run, and the next is one past its end.
Box: TypeAlias = tuple[Runs, ...]  # The runs of each key parameter.


class TooMuchWork(Exception):
    """Proving the table would pass the limit on work."""


class Budget:
    """The steps left for one table: the limit, on top of what any table of its size takes."""

    def __init__(self, size: int) -> None:
        self.left = LIMITS.work + 50 * size

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooMuchWork


def pairs(runs: Runs) -> Iterator[tuple[int, int]]:
    return zip(runs[::2], runs[1::2], strict=True)


def union(spans: Iterable[tuple[int, int]]) -> Runs:
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(end, edges[-1])
        else:
            edges += (start, end)
    return tuple(edges)


def shared(first: Runs, second: Runs) -> Runs:
    if len(first) < len(second):
        first, second = second, first
    edges: list[int] = []
    for start, end in pairs(second):
        low, high = bisect_right(first, start), bisect_left(first, end)
        edges += (start,) * (low % 2) + first[low:high] + (end,) * (high % 2)
    return tuple(edges)


def without(first: Runs, second: Runs) -> Runs:
    if not first or not second:
        return first
    return shared(first, (min(first[0], second[0]) - 1, *second, max(first[-1], second[-1]) + 1))


def overlap(first: Box, second: Box) -> Box | None:
    """The inputs that are in both."""
    box = []
    for one, other in zip(first, second, strict=True):
        if one[0] >= other[-1] or other[0] >= one[-1] or not (both := shared(one, other)):
            return None
        box.append(both)
    return tuple(box)


def around(box: Box, hole: Box) -> list[Box]:
    """The rest of a box, as at most one box for each key. The hole lies inside it."""
    rests = ((index, without(runs, hole[index])) for index, runs in enumerate(box))
    return [(*hole[:index], rest, *box[index + 1 :]) for index, rest in rests if rest]


def touching(firsts: Sequence[Box], seconds: Sequence[Box], budget: Budget) -> list[tuple[int, int]]:
    """The numbers of each two boxes, one from each list, that share an input."""
    if not firsts or not seconds:
        return []
    sides = (firsts, seconds)
    axis = max(range(len(firsts[0])), key=lambda axis: len({box[axis] for side in sides for box in side}))
    starts = sorted((box[axis][0], side, index) for side in (0, 1) for index, box in enumerate(sides[side]))
    active: list[list[int]] = [[], []]
    found = []
    for start, side, index in starts:
        others = sides[1 - side]
        active[1 - side] = live = [other for other in active[1 - side] if others[other][axis][-1] > start]
        budget.spend(len(live))
        box = sides[side][index]
        found += [(other, index) if side else (index, other) for other in live if overlap(box, others[other])]
        active[side].append(index)
    return sorted(found)
