"""The base of the IR: immutable dataclasses that are quick to define, since every command defines some seventy."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, dataclass_transform

from rulec.diagnostics import Span
from rulec.runtime.values import initialiser


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Frozen:
    """Makes each subclass a dataclass. The methods that `dataclass` would compile anew for each are written once."""

    _compared: ClassVar[Callable[[Any], object]]

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Else `dataclass` makes one up, slowly.
        own = fields(dataclass(init=False, eq=False, repr=False, kw_only=kw_only)(cls))  # type: ignore[arg-type]
        cls.__init__ = initialiser(cls, own)  # type: ignore[method-assign]
        cls._compared = attrgetter("__class__", *(each.name for each in own if each.compare))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError(name)

    def __eq__(self, other: object) -> bool:
        compared = type(self)._compared
        return type(other) is type(self) and compared(self) == compared(other)

    def __hash__(self) -> int:
        return hash(type(self)._compared(self))

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if name != "span")
        return f"{type(self).__name__}({parts})"


class Node(_Frozen):
    """Anything that the author wrote. Its span's source says which layer it came from; equality ignores the span."""

    span: Span = field(compare=False)
