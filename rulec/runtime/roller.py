"""What throws dice: at random, from a seed, or from a script."""

import copy
import math
import os
import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Self, TypeVar
from weakref import WeakSet

from .dice import Dice, Reroll, Term
from .errors import RuleError, ScriptError
from .limits import LIMITS, charge, over_limit
from .numbers import Percent

_HANDFUL = 12  # Throws of no more dice than this are part of a rule's fixed cost, and are not metered.
_WIDTHS = {sides: (sides - 1).bit_length() for sides in range(1, 101)}  # How many random bits one face takes.
_DRAW = "For each item drawn, give its position in what is left of the list, counted from 1."
_FLAT = "Give the face of every die, in the order thrown, each die finished before the next."
_UNSEEDED: WeakSet[random.Random] = WeakSet()

T = TypeVar("T")


def _seed_afresh() -> None:
    for stream in _UNSEEDED:
        stream.seed()


if hasattr(os, "register_at_fork"):  # Or every forked process would go on to throw the same dice.
    os.register_at_fork(after_in_child=_seed_afresh)


class Roller:
    """Throws dice. The same seed gives the same throws on every Python version and in every release."""

    def __init__(self, seed: int | None = None) -> None:
        if seed is not None and type(seed) is not int:
            raise RuleError(f"A seed is a whole number, not {seed!r}.")
        # `random` drops the sign of a number, but not of a string.
        stream = random.Random(str(seed) if seed is not None and seed < 0 else seed)
        self._bits = stream.getrandbits
        if seed is None:
            _UNSEEDED.add(stream)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """A roller that goes on to throw the same dice, by itself. Python would share a built-in method."""
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        if isinstance(stream := getattr(vars(self).get("_bits"), "__self__", None), random.Random):
            twin._bits = copy.copy(stream).getrandbits
        return twin

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def roll(self, number: int, sides: int) -> int:
        """The total of so many plain dice."""
        bits = self._bits
        try:
            width = _WIDTHS[sides]
        except (KeyError, TypeError):
            width = (Term(1, sides).checked().sides - 1).bit_length()
        if number == 1:  # One die and two are most of all throws, and quicker without a loop over them.
            while (face := bits(width)) >= sides:
                pass
            return face + 1
        if number == 2:
            while (face := bits(width)) >= sides:
                pass
            while (other := bits(width)) >= sides:
                pass
            return face + other + 2
        if type(number) is not int or not 0 <= number <= _HANDFUL or number > LIMITS.dice:
            charge(Term(number, sides).checked().number)
        total = number
        while number > 0:
            face = bits(width)
            if face < sides:
                total += face
                number -= 1
        return total

    def throw(self, dice: Dice) -> int:
        """The total of any dice."""
        try:
            plain = dice.plain
        except AttributeError:
            raise RuleError(f'A roller throws dice, such as Dice("2d6+1"), not {dice!r}.') from None
        if plain:
            number, sides = plain
            return self.roll(number, sides) + dice.adds
        charge(len(dice.terms))
        total = dice.adds
        for term in dice.terms:  # A comprehension would make `self` a closure, and slow every call.
            total += term.scale * self._total(term)
        return total

    def each(self, dice: Dice) -> tuple[int, ...]:
        """The faces that count, highest first."""
        charge(len(dice.terms))
        faces: list[int] = []
        for term in dice.terms:
            faces += self._faces(term) if term.keep else self._thrown(term)
        faces.sort(reverse=True)
        return tuple(faces)

    def under(self, chance: Percent) -> bool:
        """Whether d100 comes up at or under a percent."""
        return whole_points(chance) >= self.roll(1, 100)

    def pick(self, options: int) -> int:
        """One of so many options, counted from 0: how a fight shuffles fighters who are tied."""
        return Roller.roll(self, 1, options) - 1

    def draw(self, items: Sequence[T], place: str = "") -> T:
        """One item of a list, at random."""
        if not items:
            check_draw(0, 1, place)
        charge(1)
        return items[self._positions(len(items), 1)[0] - 1]

    def draw_several(self, items: Sequence[T], number: int, place: str = "") -> tuple[T, ...]:
        """The items at so many different positions, in the order drawn."""
        check_draw(len(items), number, place)
        charge(number + len(items) // 16)
        left = list(items)
        return tuple([left.pop(position - 1) for position in self._positions(len(left), number)])

    def _positions(self, size: int, number: int) -> list[int]:
        """The position of each item drawn in what is then left, counted from 1."""
        return [self.roll(1, size - drawn) for drawn in range(number)]

    def _total(self, term: Term) -> int:
        return sum(self._faces(term))

    def _faces(self, term: Term) -> list[int]:
        return kept_faces(term, self._thrown(term))

    def _thrown(self, term: Term) -> list[int]:
        """Every die of a term as it fell, before any is dropped."""
        if term.faces or term.rerolls or term.explodes_on:
            return throw_term(term, partial(self._one_face, term.all_faces))
        bits, sides, number = self._bits, term.sides, term.number
        width, standing = (sides - 1).bit_length(), sides - bool(term.explode)
        if number > _HANDFUL:
            charge(number)
        dice: list[int] = []
        tops = 0  # The times that the die in hand has exploded.
        while number:
            face = bits(width)
            if face < standing:
                number -= 1
                if tops:
                    dice += [*[sides] * tops, face + 1] if term.explode == "!" else [sides * tops + face + 1]
                    tops = 0
                else:
                    dice.append(face + 1)
            elif face < sides and (tops := tops + 1) > LIMITS.explosions:
                raise _endless(term)
        return dice

    def _one_face(self, faces: Sequence[int]) -> int:
        width = (len(faces) - 1).bit_length()
        while (index := self._bits(width)) >= len(faces):
            pass
        return faces[index]


def whole_points(chance: Percent) -> int:
    """The number that d100 must not exceed."""
    if chance.points.denominator != 1:
        raise RuleError(f"Cannot roll {chance} on d100. Round it to a whole percent first.")
    return int(chance.points)


def check_draw(size: int, number: int, place: str = "") -> None:
    """Fails unless so many items can be drawn from a list of this size."""
    if number < 0:
        raise RuleError(f"Cannot draw {number} items from a list: the number must be 0 or more.", place=place)
    if number > size:
        reason = f"Cannot draw {number} from {f'a list of {size}' if size else 'an empty list'}."
        raise RuleError(reason, place=place, fix="Test the list's length first, or fill it again.")


def _rerolled(term: Term, again: Reroll, one_face: Callable[[], int]) -> int:
    face, times = one_face(), 0
    while times != again.times and face in again.faces:
        times += 1
        charge(1 + len(again.faces) // 32)
        if times > LIMITS.explosions and times > 100 * term.sides:
            raise over_limit("explosions", f"A die of {term} was thrown again too often.")
        face = one_face()
    return face


def throw_term(term: Term, one_face: Callable[[], int]) -> list[int]:
    """The dice of a term, each thrown again and exploding to its end before the next is thrown."""
    if term.number > _HANDFUL:
        charge(term.number)
    for again in term.rerolls:
        one_face = partial(_rerolled, term, again, one_face)
    if not term.explode:
        return [one_face() for _ in range(term.number)]
    exploding = frozenset(term.exploding)
    dice: list[int] = []
    for _ in range(term.number):
        faces = [one_face()]
        while faces[-1] in exploding:
            if len(faces) > LIMITS.explosions:
                raise _endless(term)
            faces.append(one_face())
        if len(faces) > _HANDFUL:
            charge(len(faces))
        dice += faces if term.explode == "!" else [sum(faces)]
    return dice


def _endless(term: Term) -> RuleError:
    return over_limit("explosions", f"A die of {term} exploded too often.")


def kept_faces(term: Term, thrown: list[int]) -> list[int]:
    """The dice that are left after keeping or dropping."""
    return sorted(thrown, reverse=True)[term.counted(len(thrown))] if term.keep else thrown


class ScriptedRoller(Roller):
    """Gives set results, one entry for each dice term: its total before modifiers, or its faces in the order thrown."""

    def __init__(self, entries: Iterable[int | Sequence[int]]) -> None:
        self._entries = [_script_entry(entry) for entry in entries]
        self._used = 0

    @staticmethod
    def of_faces(faces: Iterable[int]) -> "ScriptedRoller":
        """A roller that takes one entry for each die thrown, as a log of real throws gives them."""
        return _FlatRoller(faces)

    @property
    def unused(self) -> tuple[int | tuple[int, ...], ...]:
        """The entries that nothing has thrown yet."""
        return tuple(self._entries[self._used :])

    def roll(self, number: int, sides: int) -> int:
        return self._total(Term(number, sides).checked())

    def pick(self, options: int) -> int:
        return 0

    def _positions(self, size: int, number: int) -> list[int]:
        """Each position is an entry, or one entry lists them all."""
        positions: list[int] = []
        while len(positions) < number:
            problem = f"Scripted roll {self._used + 1}"
            if self._used == len(self._entries):
                raise ScriptError(f"The scripted rolls ran out: an item is drawn as roll {self._used + 1}.", fix=_DRAW)
            entry = self._entries[self._used]
            if not isinstance(entry, int) and (positions or len(entry) != number):
                raise ScriptError(
                    f"{problem} is {list(entry)}, but {number - len(positions)} must be drawn.", fix=_DRAW
                )
            for position in (entry,) if isinstance(entry, int) else entry:
                if not 0 < position <= (left := size - len(positions)):
                    raise ScriptError(f"{problem} draws item {position}, but what is left is 1 to {left}.", fix=_DRAW)
                positions.append(position)
            self._used += 1
        return positions

    def _total(self, term: Term) -> int:
        entry = self._peek(term)
        if not term.number or not isinstance(entry, int):
            return sum(self._faces(term))
        if not _can_total(term, entry):
            raise ScriptError(f"Scripted roll {self._used + 1} is {entry}, which {term} cannot give.")
        self._used += 1
        return entry

    def _thrown(self, term: Term) -> list[int]:
        entry = self._peek(term)
        if not term.number:
            self._used += entry in (0, ())  # No dice need no entry, but may have one.
            return []
        if isinstance(entry, int) and term.number > 1:
            raise ScriptError(
                f"Scripted roll {self._used + 1} is the total {entry}, but each die of {term} is read. "
                "List the faces in square brackets, as in [6, 3, 1]."
            )
        listed = _faces_for_total(term, entry) if isinstance(entry, int) else list(entry or ())
        problem = f"Scripted roll {self._used + 1} is {entry if isinstance(entry, int) else listed}"
        faces = iter(listed)
        if isinstance(entry, int) and term.rerolls and term.barred.isdisjoint(listed):
            term = term._replace(rerolls=())  # A total says how the die ended, not how it got there.

        def one_face() -> int:
            face = next(faces, None)
            if face is None:
                raise ScriptError(f"{problem}, which is too few faces for {term}.")
            if face not in term.all_faces:
                raise ScriptError(f"{problem}, but {term} has no face {face}.")
            return face

        dice = throw_term(term, one_face)
        if next(faces, None) is not None:
            raise ScriptError(f"{problem}, which is too many faces for {term}.")
        self._used += 1
        return dice

    def _gives_total(self, term: Term) -> bool:
        return isinstance(self._peek(term), int)

    def _peek(self, term: Term) -> int | tuple[int, ...] | None:
        if self._used < len(self._entries):
            return self._entries[self._used]
        if term.number:
            raise ScriptError(f"The scripted rolls ran out: {term} is thrown as roll {self._used + 1}.")
        return None


class _FlatRoller(ScriptedRoller):
    def __init__(self, faces: Iterable[int]) -> None:
        super().__init__(faces)
        for entry in self._entries:
            if not isinstance(entry, int):
                raise ScriptError(f"A face is a whole number, not {list(entry)}.", fix=_FLAT)

    def _total(self, term: Term) -> int:
        return sum(self._faces(term))

    def _gives_total(self, term: Term) -> bool:
        return False

    def _thrown(self, term: Term) -> list[int]:
        def one_face() -> int:
            if self._used == len(self._entries):
                raise ScriptError(f"The scripted faces ran out: {term} needs face {self._used + 1}.", fix=_FLAT)
            face = self._entries[self._used]
            if not isinstance(face, int) or face not in term.all_faces:
                raise ScriptError(f"Scripted face {self._used + 1} is {face}, which {term} does not have.", fix=_FLAT)
            self._used += 1
            return face

        return throw_term(term, one_face)


class WatchedRoller(Roller):
    """Passes throws on to another roller, and tells a watcher the term, its dice (if known) and its total."""

    def __init__(self, inner: Roller, watch: Callable[[Term, tuple[int, ...], int], None]) -> None:
        self._inner = inner
        self._watch = watch

    def roll(self, number: int, sides: int) -> int:
        return self._total(Term(number, sides).checked())

    def pick(self, options: int) -> int:
        return self._inner.pick(options)

    def _positions(self, size: int, number: int) -> list[int]:
        positions = self._inner._positions(size, number)
        for drawn, position in enumerate(positions):
            self._watch(Term(1, size - drawn), (position,), position)
        return positions

    def _total(self, term: Term) -> int:
        if isinstance(self._inner, ScriptedRoller) and self._inner._gives_total(term):
            total = self._inner._total(term)
            self._watch(term, (), total)
            return total
        return sum(self._faces(term))

    def _thrown(self, term: Term) -> list[int]:
        thrown = self._inner._thrown(term)
        self._watch(term, tuple(thrown), sum(kept_faces(term, thrown)))
        return thrown


def _script_entry(entry: int | Sequence[int]) -> int | tuple[int, ...]:
    if type(entry) is int:
        return entry
    if isinstance(entry, list | tuple) and all(type(face) is int for face in entry):
        return tuple(entry)
    raise ScriptError(f"A scripted roll is a whole number or a list of faces, not {entry!r}.")


def _faces_for_total(term: Term, total: int) -> list[int]:
    """The throws by which one die comes to a total."""
    top, faces = term.all_faces[-1], list[int]()
    while top in term.exploding and 0 < top < total and len(faces) <= LIMITS.explosions:
        faces.append(top)
        total -= top
    return [*faces, total]


def _can_total(term: Term, total: int) -> bool:
    """Whether a term can come to a total. Where dice both explode and are dropped, only its bounds are checked."""
    low, high = term.bounds()
    if (low is not None and total < low) or (high is not None and total > high):
        return False
    if (term.keep and term.explode) or not (term.faces or term.explode or term.barred):
        return True
    going = set(term.exploding) - term.barred
    last_faces = set(term.all_faces) - going - term.barred
    totals = {0}
    for _ in range(term.number)[term.counted(term.number)]:
        charge(len(totals) * len(last_faces) // 50)
        totals = {so_far + face for so_far in totals for face in last_faces}
    if not any(going):
        return total in totals
    if min(going) < 0:
        return any((total - so_far) % math.gcd(*going) == 0 for so_far in totals)
    step, least = (
        min(going - {0}),
        dict[int, int](),
    )  # The least total with each remainder; each step above it can be thrown.
    while totals:
        charge(len(totals) * len(going) // 50)
        better = [so_far for so_far in sorted(totals, reverse=True) if so_far < least.get(so_far % step, total + 1)]
        least.update({so_far % step: so_far for so_far in better})
        totals = {so_far + face for so_far in better for face in going}
    return total % step in least


DEFAULT_ROLLER = Roller()
