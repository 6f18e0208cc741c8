"""Dice that have not been thrown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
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
_PART = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<call>reroll|explode)\(|(?P<term>{_TERM.pattern})|(?P<adds>[0-9]{{1,4000}}))"
)
_SCALE = re.compile(r"(?:[*x×]([0-9]{1,4000}))?")
_FACE = "-?[0-9]{1,1000}"
_CALL_END = re.compile(
    rf",(?:(?P<low>{_FACE})\.\.(?P<high>{_FACE})|\[(?P<listed>{_FACE}(?:,{_FACE})*)?\])"
    r"(?:,(?:times=)?(?P<times>none|[0-9]{1,1000}))?\)"
)


class Reroll(NamedTuple):
    """A die that shows one of `faces` is thrown again, up to `times`, or without end if that is None."""

    faces: tuple[int, ...]
    times: int | None


class Term(NamedTuple):
    """Like dice thrown together, such as `4d6kh3`."""

    number: int
    sides: int
    faces: tuple[int, ...] | None = None  # In rising order; None for 1 to `sides`.
    keep: str = ""  # "kh", "kl", "dh" or "dl": keep or drop the highest or lowest `kept` dice.
    kept: int = 0
    explode: str = ""  # "!" adds a die on a top face; "!!" adds the new throw to the same die.
    scale: int = 1  # What the total is multiplied by: -1 for dice that are subtracted.
    rerolls: tuple[Reroll, ...] = ()  # Each throws again the die as those before it have left it.
    explodes_on: tuple[int, ...] = ()  # The faces that explode, in rising order, if `explode()` named them.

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
        return not (self.faces or self.keep or self.explode or self.rerolls)

    @property
    def exploding(self) -> tuple[int, ...]:
        """The faces that explode."""
        return self.explodes_on or ((self.all_faces[-1],) if self.explode else ())

    @property
    def barred(self) -> frozenset[int]:
        """The faces that are always thrown again, and so never stand."""
        return frozenset(face for faces, times in self.rerolls if times is None for face in faces)

    def _ends(self, left_out: Collection[int]) -> list[int]:
        """The lowest and the highest face but for some; nothing if there is no other."""
        found = (
            next((f for f in faces if f not in left_out), None) for faces in (self.all_faces, self.all_faces[::-1])
        )
        return [face for face in found if face is not None]

    def checked(self) -> Term:
        """This term, if it can be thrown."""
        if type(self.number) is not int or type(self.sides) is not int:
            raise RuleError(
                f"Dice and their sides are counted in whole numbers, not {self.number!r} and {self.sides!r}."
            )
        if self.number < 0:
            raise RuleError(f"Cannot throw {self.number} dice: the number of dice must be 0 or more.")
        if self.number > LIMITS.dice:
            raise over_limit("dice", "This throw has too many dice.")
        if self.sides < 1:
            raise RuleError(f"A die needs at least one side, not {self.sides}.")
        if self.sides > LIMITS.sides:
            raise over_limit("sides", "This die has too many sides.")
        if self.explode and not self.explodes_on and self.all_faces[0] == self.all_faces[-1]:
            raise RuleError(f"{self} would explode for ever, since every face is its top face.")
        if self.rerolls or self.explodes_on:
            if len(self.rerolls) > LIMITS.nesting:
                raise over_limit("nesting", "These dice have too many rerolls inside one another.")
            if not self._ends(self.barred):
                raise RuleError(f"{self} would be thrown again for ever. Leave a face that stands, or limit `times`.")
            if not self._ends(self.barred.union(self.exploding)):
                raise RuleError(f"{self} would explode for ever. Leave a face that does not explode.")
        return self

    def counted(self, thrown: int) -> slice:
        """Which of so many dice, sorted from the highest down, count towards the total."""
        kept = min(self.kept, thrown)
        start = {"kl": thrown - kept, "dh": kept}.get(self.keep, 0)
        return slice(start, {"kh": kept, "dl": thrown - kept}.get(self.keep, thrown))

    def bounds(self) -> tuple[int | None, int | None]:
        """The lowest and highest total before scaling; None where explosions leave it no end."""
        barred = self.barred
        low, high = self._ends(barred.union(self.exploding))
        going = [face for face in self.exploding if face not in barred]
        if going and self.explode == "!" and self.number:
            return self._furthest(low, going[0], -1), self._furthest(high, going[-1], 1)
        dice = len(range(self.number)[self.counted(self.number)])
        falls, rises = (dice and going and going[0] < 0), (dice and going and going[-1] > 0)
        return None if falls else dice * low, None if rises else dice * high

    def _furthest(self, last: int, going: int, direction: int) -> int | None:
        """The bound of dice that all end on `last`, with any number of added dice that show `going`."""

        def total(added: int) -> int:
            places = range(self.number + added)[self.counted(self.number + added)]
            higher = added if going > last else self.number
            tops = len(range(places.start, min(places.stop, higher)))
            return tops * max(last, going) + (len(places) - tops) * min(last, going)

        if direction * (total(self.kept + 1) - total(self.kept)) > 0:
            return None
        turns = (0, max(0, self.kept - self.number), self.kept)  # Between these, each added die changes it alike.
        return direction * max(direction * total(added) for added in turns)

    def __str__(self) -> str:
        """The notation, without the scale."""
        named = [name for name, faces in _NAMED_FACES.items() if faces == self.faces]
        listed = self.faces or (range(1, 67) if self.sides == 66 else None)  # `d66` means tens and units.
        sides = named[0] if named else f"[{','.join(map(str, listed))}]" if listed else self.sides
        mark = "" if self.explodes_on and self.explode == "!" else self.explode
        text = f"{self.number}d{sides}{mark}{self.keep}{self.kept if self.keep else ''}"
        for faces, times in self.rerolls:
            how_often = "" if times == 1 else f", times = {'none' if times is None else times}"
            text = f"reroll({text}, {_faces_text(faces)}{how_often})"
        return f"explode({text}, {_faces_text(self.explodes_on)})" if self.explodes_on else text


def _faces_text(faces: tuple[int, ...]) -> str:
    return f"{faces[0]}..{faces[-1]}" if 1 < len(faces) == faces[-1] - faces[0] + 1 else str(list(faces))


@final
class Dice:
    """Dice and what is added to them, such as `Dice("2d6+1")`. They are immutable, and a Roller throws them."""

    __slots__ = ("_hash", "adds", "plain", "terms")
    terms: tuple[Term, ...]
    adds: int
    _hash: int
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
        _set_terms(made, tuple(terms))
        _set_adds(made, adds)
        _set_plain(made, terms[0][:2] if plain else None)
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
                if term.explodes_on == (term.all_faces[-1],):
                    term = term._replace(explodes_on=())
                like, number = (term, 1) if term.keep else (term._replace(number=1), term.number)
                counts[like] = counts.get(like, 0) + number
        return frozenset(counts.items()), self.adds

    def __add__(self, other: Dice | int) -> Dice:
        if isinstance(other, Dice):
            return Dice.of(self.terms + other.terms, sized(self.adds + other.adds))
        if type(other) is not int:
            return NotImplemented
        return Dice.of(self.terms, sized(self.adds + other)) if other else self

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
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash(self._merged()))
            return self._hash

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


_set_terms, _set_adds, _set_plain = (vars(Dice)[name].__set__ for name in ("terms", "adds", "plain"))


@lru_cache(maxsize=1024)
def _parse(notation: str) -> Dice:
    text = re.sub(r" ?([-+*x×,()=]) ?", r"\1", " ".join(notation.replace("−", "-").split()))
    wrong = f'{notation!r} is not dice notation. Write it like "2d6+1" or "4d6kh3".'

    def run(start: int, depth: int) -> tuple[Dice, int]:
        """The dice from a place to the end of the text or of an argument, and where that is."""
        terms: list[Term] = []
        adds, position = 0, start
        while position == start or text[position : position + 1] not in ("", ","):
            part = _PART.match(text, position)
            if not part or (position > start and not part["sign"]) or depth > LIMITS.nesting + 1:
                raise RuleError(wrong)
            sign, position = -1 if part["sign"] == "-" else 1, part.end()
            if part["adds"]:
                adds += sign * int(part["adds"])
                continue
            if part["call"]:
                dice, position = call(part["call"], *run(position, depth + 1))
            elif term := Term.parse(part["term"]):
                dice = Dice.of([term.checked()])
            else:
                raise RuleError(wrong)
            times = _SCALE.match(text, position)
            assert times is not None
            scale, position = sign * int(times[1] or 1), times.end()
            terms += [term._replace(scale=scale * term.scale) for term in dice.terms]
            adds += scale * dice.adds
        return Dice.of(terms, adds), position

    def call(name: str, dice: Dice, position: int) -> tuple[Dice, int]:
        end = _CALL_END.match(text, position)
        if not end or (name == "explode" and end["times"]):
            raise RuleError(wrong)
        if end["low"] and int(end["high"]) - int(end["low"]) >= LIMITS.sides:
            raise over_limit("sides", "This names too many faces.")
        listed = map(int, re.findall(_FACE, end["listed"] or ""))
        faces = range(int(end["low"]), int(end["high"]) + 1) if end["low"] else listed
        times = None if end["times"] == "none" else int(end["times"] or 1)
        return explode(dice, faces) if name == "explode" else reroll(dice, faces, times), end.end()

    found, position = run(0, 0)
    if position < len(text):
        raise RuleError(wrong)
    return found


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


def _among(term: Term, faces: Collection[int]) -> tuple[int, ...]:
    """Those of some faces that a die has."""
    charge(len(faces) + len(term.faces or ()))
    has = frozenset(term.faces) if term.faces else term.all_faces
    return tuple(sorted(face for face in faces if face in has))


def reroll(dice: Dice, faces: Iterable[int], times: int | None = 1) -> Dice:
    """Dice in which a die that shows one of the faces is thrown again, up to `times`, or without end if it is None."""
    if times is not None and times < 0:
        raise RuleError(f"Cannot throw a die again {times} times: the number must be 0 or more, or none for no end.")
    wanted, terms = set(faces), []
    for term in dice.terms:
        if times != 0 and (own := _among(term, wanted)):
            term = term._replace(rerolls=(*term.rerolls, Reroll(own, times))).checked()
        terms.append(term)
    return Dice.of(terms, dice.adds)


def explode(dice: Dice, faces: Iterable[int]) -> Dice:
    """Dice in which each of the faces adds another die. Dice that already explode go on doing so, in their own way."""
    wanted, terms = set(faces), []
    for term in dice.terms:
        if own := _among(term, wanted):
            term = term._replace(
                explode=term.explode or "!", explodes_on=tuple(sorted({*own, *term.exploding}))
            ).checked()
        terms.append(term)
    return Dice.of(terms, dice.adds)
