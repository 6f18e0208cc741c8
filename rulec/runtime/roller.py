"""What throws dice: at random, from a seed, or from a script."""

import random
from collections.abc import Callable, Iterable, Sequence

from .dice import Dice, Term
from .errors import RuleError, ScriptError
from .limits import LIMITS, charge, over_limit
from .numbers import Percent

_HANDFUL = 12  # Throws of no more dice than this are part of a rule's fixed cost, and are not metered.
_WIDTHS = {sides: (sides - 1).bit_length() for sides in range(1, 101)}  # How many random bits one face takes.


class Roller:
    """Throws dice. The same seed gives the same throws on every Python version and in every release."""

    def __init__(self, seed: int | None = None) -> None:
        if seed is not None and type(seed) is not int:
            raise RuleError(f"A seed is a whole number, not {seed!r}.")
        # `random` drops the sign of a number, but not of a string.
        self._bits = random.Random(str(seed) if seed is not None and seed < 0 else seed).getrandbits

    def roll(self, number: int, sides: int) -> int:
        """The total of so many plain dice."""
        bits = self._bits
        try:
            width = _WIDTHS[sides]
        except KeyError:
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
        if number > _HANDFUL:
            charge(number)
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
        return tuple(sorted([face for term in dice.terms for face in self._faces(term)], reverse=True))

    def under(self, chance: Percent) -> bool:
        """Whether d100 comes up at or under a percent."""
        return whole_points(chance) >= self.roll(1, 100)

    def pick(self, options: int) -> int:
        """One of so many options, counted from 0: how a fight shuffles fighters who are tied."""
        return Roller.roll(self, 1, options) - 1

    def _total(self, term: Term) -> int:
        return sum(self._faces(term))

    def _faces(self, term: Term) -> list[int]:
        return kept_faces(term, self._thrown(term))

    def _thrown(self, term: Term) -> list[int]:
        """Every die of a term as it fell, before any is dropped."""
        bits, sides, faces = self._bits, term.sides, term.all_faces
        width = (sides - 1).bit_length()

        def one_face() -> int:
            while (index := bits(width)) >= sides:
                pass
            return faces[index]

        return throw_term(term, one_face)


def whole_points(chance: Percent) -> int:
    """The number that d100 must not exceed."""
    if chance.points.denominator != 1:
        raise RuleError(f"Cannot roll {chance} on d100. Round it to a whole percent first.")
    return int(chance.points)


def throw_term(term: Term, one_face: Callable[[], int]) -> list[int]:
    """The dice of a term, each exploding to its end before the next is thrown."""
    if term.number > _HANDFUL:
        charge(term.number)
    if not term.explode:
        return [one_face() for _ in range(term.number)]
    top = term.all_faces[-1]
    dice: list[int] = []
    for _ in range(term.number):
        face = one_face()
        explosions = 0
        while face == top:
            explosions += 1
            if explosions > LIMITS.explosions:
                raise over_limit("explosions", f"A die of {term} exploded too often.")
            face = one_face()
        if term.explode == "!":
            dice += [top] * explosions
            dice.append(face)
        else:
            dice.append(top * explosions + face)
    return dice


def kept_faces(term: Term, thrown: list[int]) -> list[int]:
    """The dice that are left after keeping or dropping."""
    return sorted(thrown, reverse=True)[term.counted(len(thrown))] if term.keep else thrown


class ScriptedRoller(Roller):
    """Gives set results, one entry for each dice term: its total before modifiers, or its faces in the order thrown."""

    def __init__(self, entries: Iterable[int | Sequence[int]]) -> None:
        self._entries = [_script_entry(entry) for entry in entries]
        self._used = 0

    @property
    def unused(self) -> tuple[int | tuple[int, ...], ...]:
        """The entries that nothing has thrown yet."""
        return tuple(self._entries[self._used :])

    def roll(self, number: int, sides: int) -> int:
        return self._total(Term(number, sides))

    def pick(self, options: int) -> int:
        return 0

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

    def _peek(self, term: Term) -> int | tuple[int, ...] | None:
        if self._used < len(self._entries):
            return self._entries[self._used]
        if term.number:
            raise ScriptError(f"The scripted rolls ran out: {term} is thrown as roll {self._used + 1}.")
        return None


class WatchedRoller(Roller):
    """Passes throws on to another roller, and tells a watcher the term, its dice (if known) and its total."""

    def __init__(self, inner: Roller, watch: Callable[[Term, tuple[int, ...], int], None]) -> None:
        self._inner = inner
        self._watch = watch

    def roll(self, number: int, sides: int) -> int:
        return self._total(Term(number, sides))

    def pick(self, options: int) -> int:
        return self._inner.pick(options)

    def _total(self, term: Term) -> int:
        if isinstance(self._inner, ScriptedRoller) and isinstance(self._inner._peek(term), int):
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
    while term.explode and 0 < top < total and len(faces) <= LIMITS.explosions:
        faces.append(top)
        total -= top
    return [*faces, total]


def _can_total(term: Term, total: int) -> bool:
    """Whether a term can come to a total. Where dice both explode and are dropped, only its bounds are checked."""
    low, high = term.bounds()
    if total < low or (high is not None and total > high):
        return False
    if (term.keep and term.explode) or not (term.faces or term.explode):
        return True
    faces = term.all_faces
    top = faces[-1]
    last_faces = set(faces) - {top} if term.explode else set(faces)
    totals = {0}
    for _ in range(term.number)[term.counted(term.number)]:
        charge(len(totals) * len(last_faces) // 50)
        totals = {so_far + face for so_far in totals for face in last_faces}
    if term.explode and top > 0:
        return any(total >= so_far and (total - so_far) % top == 0 for so_far in totals)
    return total in totals


DEFAULT_ROLLER = Roller()
