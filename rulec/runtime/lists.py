"""Lists, ranges and texts, kept within the limits. A list is always a tuple when a rule runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, TypeVar

from .errors import RuleError
from .limits import LIMITS, THREAD, charge, over_limit
from .numbers import Number
from .values import Choice, Per, Record, to_text

T = TypeVar("T")
S = TypeVar("S", bound=Sized)
C = TypeVar("C", bound=Choice)

_LETTERS_AN_ITEM = 100
_FEW = 30
_SCORE = itemgetter(1)
_FLAT = frozenset([int, bool, type(None)])


def _check_length(length: int) -> None:
    if length > LIMITS.list_items:
        raise over_limit("list_items", "This list has too many items.")


def counted(items: S, steps: int = 1) -> S:
    """A list that is about to be gone through, at so many steps of work an item."""
    meter = THREAD.meter  # This is `charge`, without a second call.
    meter.left -= len(items) * steps
    if meter.left < 0 and meter.depth:
        charge(0)
    return items


def from_to(low: int, high: int, steps: int = 1) -> range:
    """The numbers `low..high`, counted as work."""
    _check_length(high - low + 1)
    return counted(range(low, high + 1), steps)


def in_range(number: Number | None, low: int, high: int) -> bool:
    """Whether `low..high` holds a number, without listing it."""
    return number is not None and number.denominator == 1 and low <= number <= high


def listed(items: Iterable[T]) -> tuple[T, ...]:
    """A list, if it is not too long."""
    made = tuple(items)
    _check_length(len(made))
    return made


def numbers(*items: Number) -> tuple[Number, ...]:
    """A list of ints and Fractions, whose mixed type a checker would not otherwise see."""
    return items


def joined(*lists: Sequence[T]) -> tuple[T, ...]:
    """Lists end to end."""
    length = sum(map(len, lists))
    _check_length(length)
    charge(length)
    return tuple(chain(*lists))


def weighed(value: T) -> T:
    """A value that holds others, if they are not too many. All of them are counted as work."""
    weight = 0
    pending: list[Any] = [value]
    while pending:
        part = pending.pop()
        if type(part) is tuple:
            weight += len(part)
            pending += part
        elif type(part) is str:
            weight += len(part) // _LETTERS_AN_ITEM
        elif isinstance(part, Record):
            inner = [field for field in vars(part).values() if type(field) not in _FLAT]
            weight += sum(isinstance(field, Record) for field in inner)
            pending += inner
        elif type(part) is Per:
            pending.append((part._usual, *part._entries.values()))
        if weight > LIMITS.list_items:
            raise over_limit("list_items", "This value holds too many items, counting those inside others.")
    charge(weight)
    return value


def _index(items: Sized, position: int, place: str) -> int:
    if 0 < position <= len(items):
        return position - 1
    has = f"its items are numbered from 1 to {len(items)}" if items else "it is empty"
    raise RuleError(f"This list has no item {position}: {has}.", place=place)


def item_at(items: Sequence[T], position: int, place: str = "") -> T:
    """An item, counted from 1."""
    return items[position - 1 if 0 < position <= len(items) else _index(items, position, place)]


def with_item(items: Sequence[T], position: int, value: T, place: str = "") -> tuple[T, ...]:
    """A copy with one item changed."""
    index = _index(counted(items), position, place)
    return (*items[:index], value, *items[index + 1 :])


def not_empty(items: Iterable[T], place: str = "") -> tuple[T, ...]:
    """A list from which `min` or `max` can choose."""
    made = tuple(items)
    if not made:
        raise RuleError("An empty list has no lowest or highest item.", place=place)
    return made


def best(scored: Iterable[tuple[T, Any]]) -> T | None:
    """The first item with the highest score."""
    found = max(scored, key=_SCORE, default=None)
    return None if found is None else found[0]


def hashed(items: Sequence[T]) -> Sequence[T]:
    """A list whose items are about to be keys. Different items with one hash are slow, so they count as work."""
    seen: dict[int, list[T]] = {}
    for item in items if len(items) > _FEW else ():
        alike = seen.setdefault(hash(item), [])
        charge(len(alike) // 2)
        if item not in alike:
            alike.append(item)
    return items


def distinct(items: Sequence[T]) -> tuple[T, ...]:
    """A list without repeats."""
    return tuple(dict.fromkeys(hashed(items)))


def sorted_by(scored: Iterable[tuple[T, Any]]) -> tuple[T, ...]:
    """The items from the lowest score up, keeping the order of ties."""
    return tuple([item for item, _ in sorted(listed(scored), key=_SCORE)])


def without(items: Sequence[T], unwanted: Sequence[Any]) -> tuple[T, ...]:
    """A list less its first copy of each of some items."""
    if len(unwanted) == 1:  # Then nothing need be hashed, which is slow for dice and records.
        kept = list(counted(items))
        if unwanted[0] in kept:
            kept.remove(unwanted[0])
        return tuple(kept)
    left, kept = Counter(hashed([*counted(unwanted), *counted(items)])[: len(unwanted)]), []
    for item in items:
        if left[item]:
            left[item] -= 1
        else:
            kept.append(item)
    return tuple(kept)


def copies(item: T, number: int, place: str = "") -> tuple[T, ...]:
    """A list of so many of one thing."""
    if number < 0:
        raise RuleError(f"Cannot make {number} copies: the number must be 0 or more.", place=place)
    return (item,) * len(from_to(1, number))


def sets(items: Iterable[Any], kind: Callable[[Any, int], T]) -> tuple[T, ...]:
    """Each different value with how many there are of it: the largest first, then the highest."""
    sizes = Counter(hashed(counted(tuple(items))))
    return tuple([kind(value, size) for size, value in sorted(zip(sizes.values(), sizes, strict=True), reverse=True)])


def straights(items: Sequence[T]) -> tuple[tuple[T, ...], ...]:
    """The longest runs of consecutive values, each from low to high: the longest first, then the highest."""
    ranked: dict[Any, T] = {item.rank if isinstance(item, Choice) else item: item for item in hashed(counted(items))}
    runs = groupby(enumerate(sorted(ranked)), key=lambda pair: pair[1] - pair[0])
    found = [tuple([ranked[rank] for _, rank in run]) for _, run in runs]
    return tuple(sorted(found, key=len)[::-1])


def first(ordered: Sequence[T], number: int, place: str = "") -> tuple[T, ...]:
    """So many items from the start, or all if there are fewer."""
    if number < 0:
        raise RuleError(f"Cannot take {number} items from a list: the number must be 0 or more.", place=place)
    return counted(tuple(ordered[:number]))


def highest(items: Iterable[T], number: int, place: str = "") -> tuple[T, ...]:
    """So many items, from the highest down."""
    ordered: list[Any] = list(items)
    return first(sorted(ordered, reverse=True), number, place)


def lowest(items: Iterable[T], number: int, place: str = "") -> tuple[T, ...]:
    """So many items, from the lowest up."""
    ordered: list[Any] = list(items)
    return first(sorted(ordered), number, place)


def stepped(member: C, steps: int) -> C:
    """The member so many places further on in its choice, stopping at the ends."""
    names = type(member)._member_names_
    return type(member)[names[min(max(member.rank + steps, 1), len(names)) - 1]]


def _pieces(value: object) -> Iterator[str]:
    """`to_text` a little at a time, so that a long list is refused before it is all written out."""
    if type(value) is not tuple:
        yield to_text(value)
        return
    for index, item in enumerate(value):
        yield ", " if index else ""
        yield from _pieces(item)


def fill_in(*parts: object) -> str:
    """A text with values filled into it, if it is not too long."""
    texts, length = [], 0
    for part in parts:
        for text in (part,) if type(part) is str else _pieces(weighed(part)):
            texts.append(text)
            length += len(text)
            if length > LIMITS.list_items:
                raise over_limit("list_items", "This text has too many characters.")
    charge(length // _LETTERS_AN_ITEM)
    return "".join(texts)
