"""Choices, per-key fields and what all records share: the kinds of value that arguments are checked against."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

from .errors import BadValueError

T = TypeVar("T")
IDENTITY_KEY = "fighter number"  # No field can have this name, so it is safe beside them in `to_dict`.
IN_PLAY_KEY = "changed in play"  # Marks a saved copy that no longer meets what a new record must.


def default_label(name: str) -> str:
    """`power_punch` is "Power punch"."""
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


class Choice(Enum):
    """A rulebook's choice. A member's value is its name in the rulebook, and members are ordered as declared."""

    _value_: str
    label: str
    rank: int

    def __new__(cls, name: str, label: str | None = None) -> Self:
        member = object.__new__(cls)
        member._value_ = name
        member.label = default_label(name) if label is None else label
        member.rank = len(cls._member_names_) + 1
        return member

    @classmethod
    def _missing_(cls, value: object) -> None:
        names = [member.value for member in cls]
        known = ", ".join(names[:12]) + ", …" * (len(names) > 12)
        raise BadValueError(
            f"{reprlib.repr(value)} is not a valid {cls.__name__}. It must be one of {known}.", cls.__name__
        )

    __hash__ = object.__hash__  # Enum's own hash is written in Python, and tables look members up all the time.

    def __lt__(self, other: Self) -> bool:
        return self.rank < other.rank if type(other) is type(self) else NotImplemented

    def __le__(self, other: Self) -> bool:
        return self.rank <= other.rank if type(other) is type(self) else NotImplemented

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"


Key: TypeAlias = Choice | int | str
"""A member of a choice; or a fighter's number in a fight, or outside one what it is known as."""


class FromFields(NamedTuple):
    """A function of some of a record's fields: a default, or a requirement."""

    function: Callable[..., Any]
    attributes: tuple[str, ...]

    def of(self, fields: Mapping[str, Any]) -> Any:
        return self.function(*[fields[name] for name in self.attributes])


class BaseRecord:
    """Named fields that never change.

    A fight numbers its fighters from 1 in `_identity`, which copies keep. Outside a fight it is 0. Two different
    fighters of a fight are never equal; otherwise records are equal when their fields are.
    """

    _identity: ClassVar[int] = 0
    _origin: ClassVar[str] = ""  # The constant that it came from, if a `per` field may need to tell it by that.
    _place: ClassVar[str] = ""
    _names: ClassVar[Mapping[str, str]] = {}  # The rulebook's name for each attribute.
    _defaults: ClassVar[Mapping[str, Any]] = {}
    _requirements: ClassVar[tuple[FromFields, ...]] = ()

    def _with(self, /, **changes: Any) -> Self:
        """A changed copy, unchecked: for generated code, which has checked the changes already."""
        copy = _new(type(self))
        _set_fields(copy, {**self.__dict__, **changes})  # `|` would give a kind of dict that is slower to read.
        return copy

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        if self._origin == other._origin and bool(self._identity) == bool(other._identity):
            return self.__dict__ == other.__dict__
        if self._identity and other._identity and self._identity != other._identity:
            return False
        return all(getattr(self, name) == getattr(other, name) for name in self._names)

    def __hash__(self) -> int:
        return hash(tuple(map(self.__dict__.__getitem__, self._names)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._names)})"


_new = object.__new__
_set_fields = vars(BaseRecord)["__dict__"].__set__


class Per(Generic[T]):
    """One value for each key, as in `fighter.grudge[foe]`. Keys are choice members and fighters. It is immutable."""

    __slots__ = ("_entries", "_frozen", "_usual")

    def __init__(self, usual: T, entries: Mapping[tuple[Key, ...], T] | None = None) -> None:
        self._usual = usual
        self._entries = {key: value for key, value in entries.items() if value != usual} if entries else {}
        self._frozen: object = None

    def __getitem__(self, keys: Choice | BaseRecord | tuple[Choice | BaseRecord, ...]) -> T:
        return self._entries.get(key_of(keys if isinstance(keys, tuple) else (keys,)), self._usual)

    def with_entry(self, keys: tuple[Choice | BaseRecord, ...], value: T) -> Per[T]:
        """A copy with one entry changed."""
        return self._at(key_of(keys), value)

    def _at(self, key: tuple[Key, ...], value: T) -> Per[T]:
        usual = self._usual
        if self._entries.get(key, usual) is value:
            return self
        changed: Per[T] = _new(Per)
        changed._usual, changed._frozen = usual, None
        changed._entries = entries = self._entries.copy()
        if value == usual:
            entries.pop(key, None)
        else:
            entries[key] = value
        return changed

    def _freeze(self) -> object:
        """An equal value that is quick to hash and to compare."""
        self._frozen = frozenset([((), self._usual), *self._entries.items()])
        return self._frozen

    def _without_fighters(self) -> Per[T]:
        """A copy that has forgotten the fighters of an earlier fight."""
        kept = {key: value for key, value in self._entries.items() if not any(type(part) in (int, str) for part in key)}
        return Per(self._usual, kept)

    def _sorted(self) -> list[tuple[tuple[Key, ...], T]]:
        return sorted(self._entries.items(), key=lambda entry: [(type(part) is str, part) for part in entry[0]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Per) and self._usual == other._usual and self._entries == other._entries

    def __hash__(self) -> int:
        return hash(self._frozen or self._freeze())

    def __reduce__(self) -> tuple[Any, ...]:
        return Per, (self._usual, self._entries)

    def __repr__(self) -> str:
        return f"Per({self._usual!r}, {dict(self._sorted())!r})" if self._entries else f"Per({self._usual!r})"


def key_of(keys: tuple[Any, ...]) -> tuple[Key, ...]:
    """Keys as a `per` field holds them."""
    return tuple(
        [
            (key._identity if key._identity > 0 else _known_as(key)) if isinstance(key, BaseRecord) else key
            for key in keys
        ]
    )


def _known_as(fighter: BaseRecord) -> int | str:
    """Outside a fight: a name of its own, or else the constant that it came from. All others share the key 0."""
    name = vars(fighter).get("name")
    if type(name) is not str or not name:
        return fighter._origin or 0
    return fighter._origin or name if name == fighter._defaults.get("name") else name
