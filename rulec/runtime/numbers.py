"""Exact numbers and percents, and the arithmetic on them that Python does not do the rulebook's way."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias, TypeVar, cast, overload

from .errors import RuleError
from .limits import LIMITS, charge, over_limit

Number: TypeAlias = int | Fraction

_PRINTABLE = 14_000  # Bits. Python refuses to print much more.
_LONG = 512  # Bits.


@dataclass(frozen=True, order=True, slots=True)
class Percent:
    """An exact percentage: `Percent(15)` is 15%."""

    points: Number

    def __post_init__(self) -> None:
        if type(self.points) is int and -1000 < self.points < 1000:
            return
        if type(self.points) not in (int, Fraction):
            raise RuleError(f"A percent is made from an int or a Fraction, not {self.points!r}.")
        sized(self.points)

    @property
    def fraction(self) -> Fraction:
        """The share of one: 3/20 for 15%."""
        return Fraction(self.points, 100)

    def __eq__(self, other: object) -> bool:
        return self.points == other.points if isinstance(other, Percent) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.points)

    def __add__(self, other: Percent) -> Percent:
        return percent(self.points + other.points) if type(other) is Percent else NotImplemented

    def __sub__(self, other: Percent) -> Percent:
        return percent(self.points - other.points) if type(other) is Percent else NotImplemented

    def __mul__(self, scale: Number) -> Percent:
        return percent(self.points * scale) if isinstance(scale, (int, Fraction)) else NotImplemented

    __rmul__ = __mul__

    def __neg__(self) -> Percent:
        return percent(-self.points)

    def __abs__(self) -> Percent:
        return -self if self.points < 0 else self

    def __str__(self) -> str:
        return f"{number_text(self.points)}%"

    def __repr__(self) -> str:
        return f"Percent({self.points!r})"


percent = lru_cache(maxsize=1024, typed=True)(Percent)  # Making one is slower than finding it.

N = TypeVar("N", int, Number)
W = TypeVar("W", int, int | None)
T = TypeVar("T")

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": operator.mod,
    "^": operator.pow,
}


def number_text(number: Number) -> str:
    """A number exactly as a person would write it: `3`, `4.25` or `1/3`. Only a chance can be too long for that."""
    if bits(number) > _PRINTABLE:
        return f"about {rough_text(number)}"
    if number.denominator == 1:
        return str(number.numerator)
    if 10**6 % number.denominator:
        return f"{number.numerator}/{number.denominator}"
    whole, millionths = divmod(abs(number.numerator) * 10**6 // number.denominator, 10**6)
    return f"{'-' if number < 0 else ''}{whole}.{millionths:06}".rstrip("0")


def fraction_text(number: Fraction) -> str:
    """`1/3`, however many digits it has."""
    return (
        f"{Decimal(number.numerator)}/{Decimal(number.denominator)}"
        if number.denominator > 1
        else f"{Decimal(number.numerator)}"
    )


def rough_text(number: Number, figures: int = 6) -> str:
    """A number to so many figures, however large or small it is."""
    top, bottom = number.numerator, number.denominator
    if abs(top.bit_length() - bottom.bit_length()) < 1000:
        return f"{top / bottom:.{figures}g}"
    size = math.log10(abs(top)) - math.log10(bottom)
    mantissa, _, carry = f"{10 ** (size % 1):.{figures - 1}e}".partition("e")
    return f"{'-' * (top < 0)}{float(mantissa):g}e{math.floor(size) + int(carry):+}"


def bits(number: Number) -> int:
    """The size of a number, as the limit counts it."""
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def sized(number: N) -> N:
    """The number, if it is within the limit. Fractions and long numbers are slow, and so count as work."""
    if type(number) is int:
        size = number.bit_length()
        if size > _LONG:
            charge(size // _LONG)
    else:
        size = bits(number)
        charge(2 + size // 32)
    if size > LIMITS.number_bits:
        raise over_limit("number_bits", "A number has grown too big.")
    return number


@overload
def divide(top: Number, bottom: Number, place: str = "") -> Number: ...
@overload
def divide(top: Percent, bottom: Percent, place: str = "") -> Number: ...
@overload
def divide(top: Percent, bottom: Number, place: str = "") -> Percent: ...
def divide(top: Any, bottom: Any, place: str = "") -> Any:
    """Exact division."""
    if not (bottom.points if type(bottom) is Percent else bottom):
        raise RuleError(f"Cannot divide {top} by zero.", place=place)
    if type(top) is int and type(bottom) is int and not top % bottom:
        return top // bottom
    if type(top) is not Percent:
        return sized(Fraction(top, bottom))
    if type(bottom) is Percent:
        return divide(top.points, bottom.points)
    return _share(top.points, bottom)


@lru_cache(maxsize=1024, typed=True)
def _share(points: Number, among: Number) -> Percent:
    return Percent(divide(points, among))


@overload
def modulo(top: int, bottom: int, place: str = "") -> int: ...
@overload
def modulo(top: Number, bottom: Number, place: str = "") -> Number: ...
def modulo(top: Number, bottom: Number, place: str = "") -> Number:
    """The remainder, with the sign of the divisor."""
    if not bottom:
        raise RuleError(f"Cannot work out {top} mod 0: that would divide by zero.", place=place)
    return sized(top % bottom)


def power(base: Number, exponent: int, place: str = "") -> Number:
    """An exact power, refused before it is worked out if it would be too big."""
    if (bits(base) - 1) * abs(exponent) > LIMITS.number_bits:
        raise over_limit("number_bits", "A power is too big to work out.")
    return sized(base**exponent) if exponent >= 0 else divide(1, base**-exponent, place)


def whole_power(base: int, exponent: int, place: str = "") -> int:
    """A power that must come out as a whole number."""
    if exponent < 0:
        raise RuleError(f"{base} ^ {exponent} is not a whole number. Write {base}.0 to allow fractions.", place=place)
    return int(power(base, exponent))


def product(first: Any, *rest: tuple[str, Any], place: str = "") -> Any:
    """A run of `*`, `/` and `mod` too long to nest as calls."""
    for sign, operand in rest:
        first = first * operand if sign == "*" else (divide if sign == "/" else modulo)(first, operand, place)
        if isinstance(first, int | Fraction):
            sized(first)
    return first


def round_half_away(number: Number) -> int:
    """The nearest whole number, with halves away from zero."""
    half = Fraction(1, 2)
    return math.floor(number + half) if number > -half else math.ceil(number - half)


def total(numbers: Iterable[Number]) -> Number:
    """The sum of fractions, whose denominators can grow without any multiplication."""
    result: Number = 0
    for number in numbers:
        result += number
        if type(result) is not int:
            sized(result)
    return sized(result)


def add_up(terms: Iterable[T], start: T) -> T:
    """The sum of percents or of dice, which keep themselves within the limits."""
    if type(start) is Percent:
        points: list[Number] = [term.points for term in cast("Iterable[Percent]", terms)]
        return cast(T, Percent(total(points)))
    return reduce(operator.add, terms, start)


def magnitude(number: Number) -> Number:
    """`abs`, for a value that may be an int or a Fraction."""
    return cast("Number", abs(number))


@overload
def clamp(value: int, low: int, high: int, place: str = "") -> int: ...
@overload
def clamp(value: Number, low: Number, high: Number, place: str = "") -> Number: ...
@overload
def clamp(value: T, low: T, high: T, place: str = "") -> T: ...
def clamp(value: Any, low: Any, high: Any, place: str = "") -> Any:
    """The value, or the end that it has passed."""
    if low > high:
        raise RuleError(f"Cannot clamp between {low} and {high}: the low end is above the high end.", place=place)
    if value < low:  # Quicker than `min` and `max`.
        return low
    if high < value:
        return high
    return value


def with_chances(first: Any, *rest: tuple[str, Any], place: str = "") -> Any:
    """A run of arithmetic on exact odds, which have a limit of their own and may be estimates."""
    for sign, operand in rest:
        if sign == "^" and (_chance_bits(first) - 1) * abs(operand) > LIMITS.chance_bits:
            raise over_limit("chance_bits", "A power is too big to work out.")
        if Percent in (type(first), type(operand)) and sign in ("*", "/"):
            first = product(first, (sign, operand), place=place)
            continue
        try:
            inexact = type(first) is int and (sign == "/" or (sign == "^" and operand < 0))
            first = _OPERATORS[sign](Fraction(first) if inexact else first, operand)
        except ZeroDivisionError:
            raise RuleError("Cannot divide by zero.", place=place) from None
        if (size := _chance_bits(first)) > LIMITS.chance_bits:
            raise over_limit("chance_bits", "A number has grown too big.")
        charge(size // 64)
    return first


def _chance_bits(chance: Any) -> int:
    """The size of an exact chance, or of the bounds of an estimate."""
    parts = (
        [chance]
        if isinstance(chance, int | Fraction)
        else [getattr(chance, end, 0) for end in ("low", "high", "about")]
    )
    return max([bits(part) for part in parts if not isinstance(part, float)])


KEEP_IN_RANGE = "Keep it in range with `max`, `min` or `clamp`, or widen its type."


def within(number: W, low: int | None, high: int | None, name: str, place: str = "") -> W:
    """The number, if it is none or lies in its declared range."""
    if number is not None and ((low is not None and number < low) or (high is not None and number > high)):
        raise RuleError(
            f"{name} must be {range_text(low, high)}, but is {number}.",
            place=place,
            code="out-of-range",
            fix=KEEP_IN_RANGE,
        )
    return number


def range_text(low: int | None, high: int | None) -> str:
    """A range in words: `from 1 to 6`, `0 or more`."""
    if high is None:
        return f"{low} or more"
    return f"{high} or less" if low is None else f"from {low} to {high}"
