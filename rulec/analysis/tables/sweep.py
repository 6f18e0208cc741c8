"""Which row takes each input, found by sweeping along one key at a time."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from rulec.analysis.tables.axes import Axis
from rulec.analysis.tables.boxes import Box, Budget, Runs, overlap, pairs, union, without

_MOST_GAPS = 2_000


class Sweep:
    """The inputs that rows win, share and miss.

    The first row that matches wins. Rows come in order of rank, and two of one rank clash where either would
    win, unless `ranks` is None.
    """

    def __init__(self, axes: Sequence[Axis], boxes: Sequence[Box], ranks: Sequence[int] | None, budget: Budget) -> None:
        self.wins: dict[int, Box] = {}  # Some inputs of each row that has any.
        self.clashes: dict[int, tuple[int, Box]] = {}  # For a row, an earlier one and inputs that match both.
        self.gaps: list[Box] = []
        self._axes, self._boxes, self._ranks, self._budget = axes, boxes, ranks, budget
        self._order = sorted(range(len(axes)), key=self._cost)
        self._last_narrow = [
            max((depth for depth, axis in enumerate(self._order) if box[axis] != axes[axis].all), default=-1)
            for box in boxes
        ]
        waiting = [(0, tuple(range(len(boxes))), tuple(axis.all for axis in axes))]
        while waiting:
            depth, rows, region = waiting.pop()
            rows = self._visible(rows, depth)
            if not rows:
                self._gap(region)
            elif depth == len(axes) - 1:
                self._last(rows, region)
            else:
                axis = self._order[depth]
                groups = reversed(self._groups(rows, axis).items())
                waiting += [(depth + 1, group, _with(region, axis, union(spans))) for group, spans in groups]

    def _cost(self, axis: int) -> tuple[bool, float]:
        """Texts go first, since only named ones can be missed; then the key that parts the rows best."""
        covered = sum(end - start for box in self._boxes for start, end in pairs(box[axis]))
        return not self._axes[axis].is_text, covered / self._axes[axis].size

    def _visible(self, rows: tuple[int, ...], depth: int) -> tuple[int, ...]:
        """The rows without those behind one that takes all that is left."""
        for place, row in enumerate(rows):
            if self._last_narrow[row] < depth:
                ranks = self._ranks
                return rows[: place + 1] if ranks is None else tuple(r for r in rows if ranks[r] <= ranks[row])
        return rows

    def _steps(self, rows: tuple[int, ...], axis: int) -> Iterator[tuple[int, int, set[int], list[int]]]:
        """Each stretch of an axis, with the rows that match there and those among them that start there."""
        changes: dict[int, list[int]] = {0: [], self._axes[axis].size: []}
        for row in rows:
            for edge in self._boxes[row][axis]:
                changes.setdefault(edge, []).append(row)
        self._budget.spend(len(rows) + len(changes) // 4)
        active: set[int] = set()
        edges = sorted(changes)
        for start, end in zip(edges, edges[1:], strict=False):
            active.symmetric_difference_update(changes[start])
            yield start, end, active, [row for row in changes[start] if row in active]

    def _groups(self, rows: tuple[int, ...], axis: int) -> dict[tuple[int, ...], list[tuple[int, int]]]:
        groups: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        for start, end, active, _ in self._steps(rows, axis):
            self._budget.spend(len(active) // 4)
            groups.setdefault(tuple(sorted(active)), []).append((start, end))
        return groups

    def _last(self, rows: tuple[int, ...], region: Box) -> None:
        axis, ranks = self._order[-1], self._ranks
        heap: list[int] = []
        unblamed: list[int] = []
        missed = []
        for start, end, active, entering in self._steps(rows, axis):
            if not active:
                missed.append((start, end))
                continue
            for row in entering:
                heappush(heap, row)
                if ranks and row not in self.clashes:
                    heappush(unblamed, row)
            while heap[0] not in active:
                heappop(heap)
            first = heap[0]
            if first not in self.wins:
                self.wins[first] = _with(region, axis, (start, end))
            if ranks and len(active) > 1:
                while unblamed and (unblamed[0] not in active or ranks[unblamed[0]] == ranks[first]):
                    row = heappop(unblamed)
                    if row in active and row != first:
                        self.clashes.setdefault(row, (first, _with(region, axis, (start, end))))
                heappush(unblamed, first)
        if missed:
            self._gap(_with(region, axis, union(missed)))

    def _gap(self, region: Box) -> None:
        if len(self.gaps) < _MOST_GAPS:
            self.gaps.append(region)


def _with(box: Box, axis: int, runs: Runs) -> Box:
    return (*box[:axis], runs, *box[axis + 1 :])


def tidy_gaps(axes: Sequence[Axis], boxes: Sequence[Box], gaps: Sequence[Box]) -> list[Box]:
    """Gaps as a reader would list them: values that no row has at all, then the other combinations."""
    whole = tuple(axis.all for axis in axes)
    used = tuple(union(span for box in boxes for span in pairs(box[index])) for index in range(len(axes)))
    found = [_with(whole, index, rest) for index, runs in enumerate(used) if (rest := without(whole[index], runs))]
    rests = [both for gap in gaps if all(used) and (both := overlap(gap, used))]
    for axis in reversed(range(len(axes))):
        alike: dict[Box, list[tuple[int, int]]] = {}
        for box in rests:
            alike.setdefault(_with(box, axis, ()), []).extend(pairs(box[axis]))
        rests = [_with(others, axis, union(spans)) for others, spans in alike.items()]
    return found + sorted(rests)
