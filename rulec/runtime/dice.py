"""Dice that have not been thrown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, final

from .errors import RuleError
from .limits import LIMITS, charge, over_limit
from .numbers import sized

FUDGE = (-1, 0, 1)
TENS_AND_UNITS = tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))
_NAMED_FACES = {"F": FUDGE, "66": TENS_AND_UNITS}

_TERM = re.compile(
    r"(?P<count>[0-9]*)[dD](?P<sides>[0-9]+|%|[Ff]|\[-?[0-9]+(?:,-?[0-9]+)*\]|)"
    r"(?P<early>!{0,2})(?:(?P<keep>[kKdD][hHlL])(?P<kept>[0-9]*))?(?P<late>!{0,2})"
)
_PART = re.compile(rf"(?P<sign>[+-]?)(?:(?P<term>{_TERM.pattern})(?:[*x×](?P<scale>[0-9]+))?|(?P<adds>[0-9]+))")


class Term(NamedTuple):
    """Like dice thrown together, such as `4d6kh3`."""

    number: int
    sides: int
    faces: tuple[int, ...] | None = None  # In rising order; None for 1 to `sides`.
    keep: str = ""  # "kh", "kl", "dh" or "dl": keep or drop the highest or lowest `kept` dice.
    kept: int = 0
    explode: str = ""  # "!" adds a die on a top face; "!!" adds the new throw to the same die.
    scale: int = 1  # What the total is multiplied by: -1 for dice that are subtracted.

    @staticmethod
    def parse(notation: str) -> Term | None:
        """The term that a whole word spells, if any. It has not been checked: see `checked`."""
        match = _TERM.fullmatch(notation)
        if not match or not (match["count"] or match["sides"]) or (match["early"] and match["late"]):
            return None
        if any(len(digits) > 1000 for digits in re.findall("[0-9]+", notation)):
            return None
        sides = {"": "6", "%": "100"}.get(match["sides"], match["sides"].upper())
        faces = tuple(sorted(map(int, sides[1:-1].split(",")))) if sides[0] == "[" else _NAMED_FACES.get(sides)
        keep = (match["keep"] or "").lower()
        kept = int(match["kept"] or 1) if keep else 0
        size = len(faces) if faces else int(sides)
        return Term(int(match["count"] or 1), size, faces, keep, kept, match["early"] or match["late"])

    @property
    def all_faces(self) -> Sequence[int]:
        """The faces of one die, in rising order."""
        return self.faces or range(1, self.sides + 1)

    @property
    def is_plain(self) -> bool:
        """Whether this is just so many dice numbered from 1, added up."""
        return not (self.faces or self.keep or self.explode)

    def checked(self) -> Term:
        """This term, if it can be thrown."""
        if self.number < 0:
            raise RuleError(f"Cannot throw {self.number} dice: the number of dice must be 0 or more.")
        if self.number > LIMITS.dice:
            raise over_limit("dice", "This throw has too many dice.")
        if self.sides < 1:
            raise RuleError(f"A die needs at least one side, not {self.sides}.")
        if self.sides > LIMITS.sides:
            raise over_limit("sides", "This die has too many sides.")
        if self.explode and self.all_faces[0] == self.all_faces[-1]:
            raise RuleError(f"{self} would explode for ever, since every face is its top face.")
        return self

    def counted(self, thrown: int) -> slice:
        """Which of so many dice, sorted from the highest down, count towards the total."""
        kept = min(self.kept, thrown)
        start = {"kl": thrown - kept, "dh": kept}.get(self.keep, 0)
        return slice(start, {"kh": kept, "dl": thrown - kept}.get(self.keep, thrown))

    def bounds(self) -> tuple[int, int | None]:
        """The lowest and highest total before scaling; exploding dice have no highest."""
        dice = len(range(self.number)[self.counted(self.number)])
        capped = not self.explode or not self.number or (self.explode == "!" and self.keep in ("kh", "kl"))
        most = self.kept if capped and self.explode and self.number else dice
        return dice * self.all_faces[0], most * self.all_faces[-1] if capped else None

    def __str__(self) -> str:
        """The notation, without the scale."""
        named = [name for name, faces in _NAMED_FACES.items() if faces == self.faces]
        listed = self.faces or (range(1, 67) if self.sides == 66 else None)  # `d66` means tens and units.
        sides = named[0] if named else f"[{','.join(map(str, listed))}]" if listed else self.sides
        return f"{self.number}d{sides}{self.explode}{self.keep}{self.kept if self.keep else ''}"


@final
class Dice:
    """Dice and what is added to them, such as `Dice("2d6+1")`. They are immutable, and a Roller throws them."""

    __slots__ = ("adds", "plain", "terms")
    terms: tuple[Term, ...]
    adds: int
    plain: tuple[int, int] | None  # The number and sides, for the one plain term that most dice are.

    def __new__(cls, notation: str | int) -> Dice:
        if type(notation) is int:
            return Dice.of((), notation)
        if type(notation) is not str:
            raise RuleError(f'Dice are made from notation such as "2d6+1", not from {notation!r}.')
        return _parse(notation)

    @staticmethod
    def of(terms: Sequence[Term], adds: int = 0) -> Dice:
        """Dice from terms that have been checked."""
        if len(terms) > 1:
            charge(len(terms))
            if sum(term.number or 1 for term in terms) > LIMITS.dice:
                raise over_limit("dice", "This throw has too many dice.")
        plain = len(terms) == 1 and terms[0].is_plain and terms[0].scale == 1
        made = object.__new__(Dice)
        object.__setattr__(made, "terms", tuple(terms))
        object.__setattr__(made, "adds", adds)
        object.__setattr__(made, "plain", terms[0][:2] if plain else None)
        return made

    @property
    def lowest(self) -> int:
        """The lowest total."""
        return self._extreme(highest=False)

    @property
    def highest(self) -> int:
        """The highest total."""
        return self._extreme(highest=True)

    def _extreme(self, highest: bool) -> int:
        result = self.adds
        for term in self.terms:
            bound = term.bounds()[highest == (term.scale > 0)] if term.scale else 0
            if bound is None:
                raise RuleError(f"{self} has no {'highest' if highest else 'lowest'} total, since it explodes.")
            result += bound * term.scale
        return result

    def _merged(self) -> tuple[frozenset[tuple[Term, int]], int]:
        charge(len(self.terms) - 1 if self.terms else 0)
        counts: dict[Term, int] = {}
        for term in self.terms:
            if term.number and term.scale:
                like, number = (term, 1) if term.keep else (term._replace(number=1), term.number)
                counts[like] = counts.get(like, 0) + number
        return frozenset(counts.items()), self.adds

    def __add__(self, other: Dice | int) -> Dice:
        if isinstance(other, Dice):
            return Dice.of(self.terms + other.terms, sized(self.adds + other.adds))
        return Dice.of(self.terms, sized(self.adds + other)) if type(other) is int else NotImplemented

    def __radd__(self, other: int) -> Dice:
        return self + other

    def __sub__(self, other: Dice | int) -> Dice:
        return self + -other

    def __rsub__(self, other: int) -> Dice:
        return -self + other

    def __mul__(self, scale: int) -> Dice:
        if type(scale) is not int:
            return NotImplemented
        terms = [term._replace(scale=sized(term.scale * scale)) for term in self.terms]
        return Dice.of(terms, sized(self.adds * scale))

    __rmul__ = __mul__

    def __neg__(self) -> Dice:
        return self * -1

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Dice) and self._merged() == other._merged())

    def __hash__(self) -> int:
        return hash(self._merged())

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("Dice cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Dice.of, (self.terms, self.adds)

    def __str__(self) -> str:
        parts = [
            f"{'-' if term.scale < 0 else '+'}{term}{'' if abs(term.scale) == 1 else f'*{abs(term.scale)}'}"
            for term in self.terms
        ]
        return "".join([*parts, f"{self.adds:+}" if self.adds or not parts else ""]).removeprefix("+")

    def __repr__(self) -> str:
        return f'Dice("{self}")'


@lru_cache(maxsize=1024)
def _parse(notation: str) -> Dice:
    text = re.sub(r"\s*([-+*x×,])\s*", r"\1", notation.strip().replace("−", "-"))
    terms, adds, position = [], 0, 0
    while position < len(text) or not position:
        part = _PART.match(text, position)
        term = Term.parse(part["term"]) if part and part["term"] else None
        if not part or (position and not part["sign"]) or not (term or part["adds"]):
            raise RuleError(f'{notation!r} is not dice notation. Write it like "2d6+1" or "4d6kh3".')
        sign = -1 if part["sign"] == "-" else 1
        if term:
            terms.append(term._replace(scale=sign * int(part["scale"] or 1)).checked())
        else:
            adds += sign * int(part["adds"])
        position = part.end()
    return Dice.of(terms, adds)


@lru_cache(maxsize=1024)
def pool(number: int, die: str) -> Dice:
    """So many of a die whose number is worked out, as in `(skill)d6!!`."""
    return Dice.of([Dice(die).terms[0]._replace(number=number).checked()])


def make_dice(number: int, sides: int | Sequence[int]) -> Dice:
    """So many dice with that many sides, or with the listed faces."""
    if isinstance(sides, int):
        return Dice.of([Term(number, sides).checked()])
    charge(len(sides))
    faces = tuple(sorted(sides))
    numbered = faces == tuple(range(1, len(faces) + 1))
    return Dice.of([Term(number, len(faces), None if numbered else faces).checked()])
