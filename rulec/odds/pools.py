"""The odds of the faces of a throw, as far as the rules read them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from math import comb
from typing import Any, NamedTuple

from rulec.odds.budget import Budget
from rulec.odds.context import Context
from rulec.odds.readings import REDUCERS, SKIPPED, Reading, Reducer, itself, joined
from rulec.odds.spread import UNSETTLED, Spread, mix, stopped
from rulec.odds.totals import Exploding, one_die
from rulec.odds.vague import INFINITY, OpenList, Unsettled, Vague, lowest_of, vague_parts
from rulec.runtime.dice import Dice, Term
from rulec.runtime.roller import kept_faces

EVERY_FACE = (Reading("bag"),)


class _Class(NamedTuple):
    """Faces that no reading tells apart: one of them, their weight, and what each reading makes of them."""

    face: Any
    weight: int
    values: tuple[Any, ...]


def faces_of(dice: Dice, readings: Sequence[Reading], context: Context) -> Spread:
    """The faces, highest first: one list for each way that the readings can come out."""
    terms = [term for term in dice.terms if term.number]
    readings = [reading._replace(window="highest") if reading.window == "first" else reading for reading in readings]
    pool = _Pool(terms, readings, context)
    if len(terms) == 1 and terms[0].explode != "!":
        return pool.term(terms[0], readings)
    if any(reading.reducer == "list" and not reading.window for reading in readings):
        readings = EVERY_FACE  # The order of the whole is not that of its parts.
    parts = [Reading("bag", itself, r.window, r.size) if r.window else r for r in readings]
    if len(terms) == 1:
        return pool.adding(terms[0], parts, may_stay_open=True)
    spreads = [pool.adding(term, parts) if term.explode == "!" else pool.term(term, parts) for term in terms]
    return joined(spreads, parts, context.budget).map(_descending)


def _descending(faces: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(sorted(faces, key=lowest_of, reverse=True))


class _Pool:
    """One throw. Its compounding dice share a bound, and `tail` stands for any face from there up."""

    def __init__(self, terms: list[Term], readings: Sequence[Reading], context: Context) -> None:
        self.context, self.depth, self.budget = context, context.depth, context.budget
        self.bound = 0
        self.tail: Any = None  # None if the tail has to be cut.
        self.cut = UNSETTLED
        compounding = [term for term in terms if term.explode == "!!"]
        if compounding:
            self.bound = max(term.all_faces[-1] for term in terms) + 1
            if not self._settle(readings):
                dice = [Exploding(term, self.budget) for term in compounding]
                self._leave_vague(readings, dice, sum(term.number for term in terms))

    def _settle(self, readings: Sequence[Reading]) -> bool:
        """Look for a bound from which all faces read alike."""
        bound, had_vague = self.bound, self.context.has_vague
        self.context.has_vague = True
        for _ in range(12):
            try:
                if vague_parts(tuple(reading.value(Vague(bound, INFINITY, bound, INFINITY)) for reading in readings)):
                    return False
            except Unsettled as error:
                if not error.cut.short:
                    return False
                bound += max(error.cut.short - 1, bound // 4)
            else:
                self.tail = self.bound = bound
                self.context.has_vague = had_vague
                return True
        return False

    def _leave_vague(self, readings: Sequence[Reading], dice: list[Exploding], number: int) -> None:
        self.bound = max(self.bound, self.depth.reach, *(die.negligible_from(number, self.depth) for die in dice))
        # Once sorted, a tail is no longer an average one; but it cannot exceed the bound by more than all do together.
        excess = number * max(die.top + abs(die.mean) for die in dice)
        tail = Vague(self.bound, INFINITY, self.bound, self.bound + excess)
        try:
            values = [reading.value(tail) for reading in readings]
        except Unsettled as error:
            self.cut = error.cut
            return
        adds_tails = any(r.reducer == "sum" and type(v) is Vague for r, v in zip(readings, values, strict=True))
        if not (adds_tails and self.depth.fine and number > 6):
            self.tail = tail

    def term(self, term: Term, readings: Sequence[Reading]) -> Spread:
        if not term.explode:
            return self._thrown(Spread(one_die(term, self.budget), term.sides), term, readings)
        die = Exploding(term, self.budget).capped(self.bound)
        weights = {face: weight for face, weight in die.weights.items() if face < self.bound}
        if self.tail is not None:
            return self._thrown(Spread(weights | {self.tail: die.weights[self.bound]}, die.total), term, readings)
        spread = self._thrown(Spread(weights, die.total), term, readings)
        return Spread(spread.weights, spread.total, {self.cut: spread.total - sum(spread.weights.values())})

    def adding(self, term: Term, readings: Sequence[Reading], may_stay_open: bool = False) -> Spread:
        """Dice whose top faces add dice: the faces that end them, under one top face for each explosion."""
        die, budget = Exploding(term, self.budget), self.budget
        plain = term._replace(keep="", explode="")
        ends = self._thrown(Spread(die.last, die.sides - die.tops), plain, EVERY_FACE if term.keep else readings)
        least = term.kept + 1 + max((reading.size for reading in readings), default=0)
        is_closed = term.keep in ("kh", "kl") or all(
            reading.window or reading.reducer in ("any", "all", "max", "min", "set") for reading in readings
        )
        if is_closed:
            counts = die.counts(term.number, least)
        else:
            counts = die.enough_counts(term.number, max(least, self.depth.reach // 2), self.depth)
        bound = max(counts.weights)

        def given(count: int) -> Spread:
            budget.spend(len(ends.weights) * (2 + (count + term.number) // 8))
            tops = (die.top,) * count
            faces = ends.map(lambda faces: tuple(kept_faces(term, [*tops, *faces])))
            if count < bound or is_closed:
                return faces
            if not may_stay_open:
                return stopped(UNSETTLED)
            self.context.has_vague = True
            return faces.map(partial(OpenList, repeated=die.top, more=die.further(term.number, counts)))

        spread = mix([(weight, given(count)) for count, weight in counts.weights.items()], counts.total)
        budget.hold(len(spread.weights))
        return spread

    def _thrown(self, die: Spread, term: Term, readings: Sequence[Reading]) -> Spread:
        """So many of one die. If its weights fall short of its total, so do those of the result."""
        self.budget.fits(term.number * (die.total.bit_length() - 1))
        self.budget.spend(4 * len(die.weights) * len(readings))
        counted = range(term.number)[term.counted(term.number)]
        is_ordered = bool(term.keep) or any(reading.window or reading.reducer == "list" for reading in readings)
        classes = _classes(die, readings, is_ordered)
        total = die.total**term.number
        if not term.keep and any(not r.window and r.reducer in ("bag", "list") for r in readings):
            if any(r.value is itself and not r.window and r.reducer in ("bag", "list") for r in readings):
                return Spread(_multisets(classes, term.number, self.budget), total)
        elif not is_ordered and len(classes) > 3:
            single = Spread({(kind.face,): kind.weight for kind in classes}, die.total)
            return joined([single] * term.number, readings, self.budget).map(_descending)
        elif not is_ordered and len(classes) == 2:
            return Spread(_multisets(classes, term.number, self.budget), total)
        lists = _face_by_face(classes, term.number, counted, readings, self.budget)
        return Spread(lists, total) if is_ordered else Spread(lists, total).map(_descending)


def _classes(die: Spread, readings: Sequence[Reading], is_ordered: bool) -> list[_Class]:
    """From the highest down. Where the place of a die matters, only neighbouring faces share a class."""
    values = {face: tuple([reading.value(face) for reading in readings]) for face in _descending(list(die.weights))}
    if is_ordered:
        groups = [list(faces) for _, faces in groupby(values, values.__getitem__)]
    else:
        alike: dict[tuple[Any, ...], list[Any]] = {}
        for face, read in values.items():
            alike.setdefault(read, []).append(face)
        groups = list(alike.values())
    return [_Class(faces[0], sum(map(die.weights.__getitem__, faces)), values[faces[0]]) for faces in groups]


def _multisets(classes: list[_Class], number: int, budget: Budget) -> dict[tuple[Any, ...], int]:
    count = comb(number + len(classes) - 1, number)
    budget.hold(count, 32 * number)
    budget.spend(count * (3 + number // 8))
    done: dict[tuple[Any, ...], int] = {}
    partial_lists: list[tuple[tuple[Any, ...], int]] = [((), 1)]
    for kind in classes:
        longer = []
        budget.spend(len(partial_lists))
        for faces, weight in partial_lists:
            left = number - len(faces)
            done[faces + (kind.face,) * left] = weight * kind.weight**left
            if kind is not classes[-1]:
                longer += [(faces + (kind.face,) * n, weight * comb(left, n) * kind.weight**n) for n in range(left)]
        partial_lists = longer
    return done


def _face_by_face(
    classes: list[_Class], number: int, counted: range, readings: Sequence[Reading], budget: Budget
) -> dict[tuple[Any, ...], int]:
    """Say how many dice show each class in turn, and stop as soon as no reading looks at the dice that are left."""
    windows = [_places(reading, counted) for reading in readings]
    reducers = [REDUCERS["list" if reading.reducer == "bag" else reading.reducer] for reading in readings]
    joins = [reducer.join for reducer in reducers]
    last_read = max((window.stop for window in windows if window), default=0)
    is_ordered = any(len(window) < number for window in windows)
    lower = sum(kind.weight for kind in classes)
    total = lower**number
    # For each number of dice placed: the weight and one list for each summary. Past `last_read` they are all done.
    states: dict[int, dict[Any, list[Any]]] = {0: {tuple(reducer.empty for reducer in reducers): [1, ()]}}
    done: dict[Any, list[Any]] = {}
    for kind in classes:
        lower -= kind.weight
        following: dict[int, dict[Any, list[Any]]] = {}
        shown = _Shown(kind, reducers, windows)
        for placed, summaries in states.items():
            left, needed = number - placed, max(0, last_read - placed)
            rest, ways = (kind.weight + lower) ** left, 1
            budget.weigh((len(summaries) + 1) * (needed + 1 if lower else 1) * (2 + len(readings)), total, rest)
            for count in range(0 if lower else needed, needed + 1):
                if count < needed:
                    share, target = ways, following.setdefault(placed + count, {})
                    rest -= ways * lower ** (left - count)
                    ways = ways * (left - count) * kind.weight // (count + 1)
                else:
                    share, target = rest, done
                extra = shown[placed if is_ordered else 0, count]
                for summary, (weight, faces) in summaries.items():
                    key = tuple(map(operator.call, joins, summary, extra))
                    if key in target:
                        target[key][0] += weight * share
                    else:
                        target[key] = [weight * share, faces + (kind.face,) * (count if count < needed else left)]
            budget.hold(len(done) + sum(map(len, following.values())))
        states = following
    return {faces[counted.start : counted.stop]: weight for weight, faces in done.values()}


class _Shown(dict[tuple[int, int], list[Any]]):
    """What each reading makes of so many dice of one class, after so many others."""

    def __init__(self, kind: _Class, reducers: list[Reducer], windows: list[range]) -> None:
        self._readings = list(zip(reducers, windows, kind.values, strict=True))

    def __missing__(self, key: tuple[int, int]) -> list[Any]:
        placed, count = key
        summaries = self[key] = []
        for reducer, window, value in self._readings:
            copies = min(placed + count, window.stop) - max(placed, window.start)
            summaries.append(reducer.copies(value, copies) if copies > 0 and value is not SKIPPED else reducer.empty)
        return summaries


def _places(reading: Reading, counted: range) -> range:
    if reading.window == "lowest":
        return counted[max(0, len(counted) - reading.size) :]
    return counted[: reading.size] if reading.window else counted
