"""Writes each definition when it is first asked for, and puts definitions in an order in which they can run."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import CodeType

from rulec import ir, lowered
from rulec.diagnostics import Diagnostic, RulebookError, Span
from rulec.python.code import Unit
from rulec.python.combats import combat_unit, move_unit, timer_unit
from rulec.python.declarations import choice_unit, constant_unit, record_unit
from rulec.python.expressions import write
from rulec.python.functions import expression_unit, function_unit
from rulec.python.names import Key, Kind
from rulec.python.scope import Context
from rulec.python.shortcuts import write_quickly

_WRITERS: dict[Kind, Callable[[str, Context], Unit]] = {
    "choice": choice_unit,
    "record": record_unit,
    "constant": constant_unit,
    "function": function_unit,
    "move": move_unit,
    "timer": timer_unit,
    "combat": combat_unit,
}


class Emitter:
    """The definitions of one module."""

    def __init__(self, program: lowered.Program, traced: Context | None = None) -> None:
        self.context = Context(program, write_quickly if program.is_quick else write, traced)
        self._units: dict[Key, Unit] = {}

    def unit(self, key: Key) -> Unit:
        """The source of one definition."""
        if key not in self._units:
            with _nesting_reported(self._span(key)):
                self._units[key] = _WRITERS[key[0]](key[1], self.context)
        return self._units[key]

    def expression(self, value: ir.Expr, free: Sequence[str]) -> tuple[str, Unit]:
        """The name and source of a function that works out an expression."""
        with _nesting_reported(value.span):
            return expression_unit(value, free, self.context)

    def in_order(self, wanted: Iterable[Key], defined: Container[Key] = ()) -> list[Key]:
        """What is wanted and all that it uses, each after what it uses, without what is already defined."""
        order: list[Key] = []
        seen: set[Key] = set()
        roots = list(wanted)
        for root in roots:
            pending = [(root, False)]
            while pending:
                key, is_ready = pending.pop()
                if is_ready:
                    order.append(key)
                elif key not in seen and key not in defined:
                    seen.add(key)
                    uses = list(self.unit(key).uses)
                    # An action can hold a fight that uses that action, and needs the combat only once it is called.
                    roots += [use for use in uses if use[0] == "combat"]
                    pending += [(key, True), *((use, False) for use in reversed(uses) if use[0] != "combat")]
        return order

    def _span(self, key: Key) -> Span:
        book = self.context.book
        declared: dict[Kind, Mapping[str, ir.Declaration | lowered.Timer]] = {
            "choice": book.choices,
            "record": self.context.program.records,
            "constant": self.context.program.constants,
            "timer": self.context.program.timers,
            "combat": book.combats,
        }
        return (declared[key[0]][key[1]] if key[0] in declared else self.context.program.function(key[1])).span


def compiled(unit: Unit, file_name: str = "<rulebook>") -> CodeType:
    """A definition as Python's compiler takes it."""
    with _nesting_reported(unit.span):
        return compile(unit.source, file_name, "exec", dont_inherit=True)


@contextmanager
def _nesting_reported(span: Span) -> Iterator[None]:
    try:
        yield
    except (RecursionError, MemoryError, SyntaxError) as error:
        if isinstance(error, SyntaxError) and "too many" not in error.msg:
            raise
        message = "This is nested too deeply to be written as Python."
        fix = "Give the inner parts names of their own, as steps or as rules."
        raise RulebookError([Diagnostic("too-deep-for-python", span, message, fix)]) from None
