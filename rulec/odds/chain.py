"""Where a loop ends: absorbing Markov chains, solved exactly on whole numbers."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from rulec.odds.budget import Budget
from rulec.odds.spread import UNEXPLORED, Failure, Spread, add_into
from rulec.runtime.limits import LIMITS

NEGLIGIBLE = 1e-12  # A chain with endless states is followed until less than this chance is left.
_FIRST_LOOK = 64


def solve(
    start: Hashable, step: Callable[[Any], Spread], budget: Budget, endless: Failure, may_grow: bool = False
) -> Spread:
    """The results of a chain. `step` gives the states that follow one, and its stops: results are `Ended`.

    The chance of never stopping goes to `endless`. With `may_grow`, the states are not expected to run out.
    """
    chain = Chain(start, step, budget)
    chain.explore(may_grow)
    return chain.absorbed(endless).resumed()


class Chain:
    """The states that can be reached from a start, numbered as they are found, nearest first."""

    def __init__(self, start: Hashable, step: Callable[[Any], Spread], budget: Budget) -> None:
        self.states: list[Any] = [start]
        self.rows: list[Spread] = []  # For each state explored, the weights of the numbers of those that follow.
        self._numbers = {start: 0}
        self._step = step
        self._budget = budget

    @property
    def frontier(self) -> list[Any]:
        """The states that were reached and not explored."""
        return self.states[len(self.rows) :]

    def explore(self, may_grow: bool) -> None:
        """Find every state; or, if there seems to be no end to them, all but a negligible chance of them."""
        budget, size = self._budget, _FIRST_LOOK
        while self._grow(size):
            weary = size * 8 > LIMITS.odds_states or budget.left * 4 < budget.allowed * 3
            if (weary or may_grow) and self._escapes(size) < NEGLIGIBLE:
                enough = _FIRST_LOOK
                while enough < size and self._escapes(enough) >= NEGLIGIBLE:
                    enough += enough // 2
                del self.rows[enough:]
                return
            size += size // 2

    def _grow(self, size: int) -> bool:
        """Explore until so many states have rows; whether any are left."""
        states, rows, numbers, budget = self.states, self.rows, self._numbers, self._budget
        while len(rows) < len(states):
            if len(rows) >= size:
                return True
            spread = self._step(states[len(rows)])
            following = spread.weights
            if following:
                found: list[Any] = list(map(numbers.get, following))
                if None in found:
                    for index, state in enumerate(following):
                        if found[index] is None:
                            found[index] = numbers[state] = len(states)
                            states.append(state)
                    budget.hold(len(states))
                spread = Spread(dict(zip(found, following.values(), strict=True)), spread.total, spread.stops)
            budget.spend(4 + len(following))
            rows.append(spread)
        return False

    def _escapes(self, size: int) -> float:
        """Roughly, and never much too low, the chance of getting past the first `size` states."""
        waiting = [0.0] * len(self.states)
        waiting[0] = 1.0
        escaped, moving = 0.0, 1.0
        for _ in range(2000):
            work = size // 16
            for number in range(size):
                chance = waiting[number]
                if chance > 1e-24:
                    waiting[number] = 0.0
                    row = self.rows[number]
                    work += 1 + len(row.weights) // 2
                    for following, weight in row.weights.items():
                        waiting[following] += chance * (weight / row.total)
            self._budget.spend(work)
            escaped, moving = sum(waiting[size:]), sum(waiting[:size])
            if escaped > NEGLIGIBLE or escaped + moving < NEGLIGIBLE:
                return escaped + moving
        return escaped  # What still moves is going round a loop that it may never leave.

    def cycles(self) -> list[list[int]]:
        """The sets of states that lead to each other; a state that is on no cycle is a set of its own."""
        return list(_groups([*self.rows, *[Spread({}, 1)] * len(self.frontier)]))

    def absorbed(self, endless: Failure) -> Spread:
        """The chance of each stop. Stops are only ever scaled and added, so they may also carry expected rewards."""
        rows = [*self.rows, *[Spread({}, 1, {UNEXPLORED: 1})] * len(self.frontier)]
        order: list[int] = []
        for group in _groups(rows):
            order += reversed(_untangle(group, rows, self._budget, endless)) if len(group) > 1 else group
        return _flow(rows, order[::-1], self._budget, endless)


def _groups(rows: list[Spread]) -> Iterator[list[int]]:
    """The sets of states that lead to each other, each after all that it leads to (Tarjan's method)."""
    done = len(rows) + 1
    low = [0] * len(rows)
    low[0] = 1
    open_states = [0]
    path = [(0, 1, iter(rows[0].weights))]
    while path:
        state, place, following = path[-1]
        for other in following:
            if not low[other]:
                open_states.append(other)
                low[other] = len(open_states)
                path.append((other, len(open_states), iter(rows[other].weights)))
                break
        else:
            path.pop()
            low[state] = min(place, min(map(low.__getitem__, rows[state].weights), default=done))
            if low[state] == place:
                group = open_states[place - 1 :]
                del open_states[place - 1 :]
                for member in group:
                    low[member] = done
                yield group


def _without_return(state: int, row: Spread, endless: Failure) -> Spread:
    """A row given that the state is left."""
    if state not in row.weights:
        return row
    weights = dict(row.weights)
    total = row.total - weights.pop(state)
    return Spread(weights, total, row.stops) if total else Spread({}, 1, {endless: 1})


def _untangle(group: list[int], rows: list[Spread], budget: Budget, endless: Failure) -> list[int]:
    """Rewrite the rows of a cycle so that each leads only to later ones, cheapest first; gives that order."""
    sources: dict[int, set[int]] = {state: set() for state in group}
    for state in group:
        for following in rows[state].weights.keys() & sources.keys():
            sources[following].add(state)

    def cost(state: int) -> int:
        return len(sources[state]) * (len(rows[state].weights) + len(rows[state].stops))

    queue = sorted((cost(state), -state) for state in group)
    order = []
    while queue:
        expected, negated = heapq.heappop(queue)
        state = -negated
        if cost(state) > expected:
            heapq.heappush(queue, (cost(state), negated))
            continue
        order.append(state)
        row = rows[state] = _without_return(state, rows[state], endless).reduced()
        leading = sources.pop(state) - {state}
        for following in row.weights:
            if following in sources:
                sources[following].discard(state)
                sources[following] |= leading
        for source in leading:
            rows[source] = _bypassing(rows[source], state, row, budget)
    return order


def _bypassing(row: Spread, state: int, onward: Spread, budget: Budget) -> Spread:
    """A row that goes straight to where one of its states leads."""
    size = len(row.weights) + len(row.stops) + len(onward.weights) + len(onward.stops)
    budget.weigh(8 + 2 * size, row.total, onward.total)
    common = math.gcd(row.weights[state], onward.total)
    share, scale = row.weights[state] // common, onward.total // common
    weights = {other: weight * scale for other, weight in row.weights.items() if other != state}
    stops = {stop: weight * scale for stop, weight in row.stops.items()}
    add_into(weights, onward.weights, share)
    add_into(stops, onward.stops, share)
    return Spread(weights, row.total * scale, stops).reduced()


def _flow(rows: list[Spread], order: list[int], budget: Budget, endless: Failure) -> Spread:
    """Pour the start's weight through states that lead only onwards, scaling up whenever it does not divide."""
    waiting = [0] * len(rows)
    waiting[0] = total = 1
    stops: dict[Hashable, int] = {}
    for state in order:
        if not waiting[state]:
            continue
        row = _without_return(state, rows[state], endless)
        share, rest = divmod(waiting[state], row.total)
        if rest:
            scale = row.total // math.gcd(rest, row.total)
            if scale.bit_length() < 64:  # Scaling further than is needed now saves doing it for every state.
                scale **= 1 + total.bit_length() // (4 * scale.bit_length())
            budget.weigh(len(waiting) - waiting.count(0) + len(stops), total, scale)
            budget.spend(len(waiting) // 16)
            waiting = [weight and weight * scale for weight in waiting]
            stops = {stop: weight * scale for stop, weight in stops.items()}
            total *= scale
            share = waiting[state] // row.total
        waiting[state] = 0
        budget.weigh(2 + len(row.weights) // 2 + len(row.stops), total, row.total)
        for following, weight in row.weights.items():
            waiting[following] += share * weight
        if row.stops:
            add_into(stops, row.stops, share)
            budget.hold(len(stops), total.bit_length())
    return Spread({}, total, stops)
