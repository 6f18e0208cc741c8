"""What every part of a sheet is made from: the rulebook, its worked-out values, and what to leave out or mark."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, Protocol, TypeVar

from rulec import ir
from rulec.runtime.dice import Term
from rulec.sheets.model import Block, Layout, Panel
from rulec.sheets.notation import value_text
from rulec.sheets.plumbing import used
from rulec.sheets.prose import prose_blocks
from rulec.sheets.wording import Wording

N = TypeVar("N", bound=ir.Node)


class Values(Protocol):
    """Works out what a sheet cannot read off the rulebook. Each is asked only for what is printed."""

    def constant(self, name: str) -> object: ...

    def default(self, parameter: ir.Parameter) -> object: ...

    def chart(self, chart: ir.Chart) -> Sequence[tuple[tuple[object, ...], object]]:
        """The loop values and the result of each cell."""

    def example(self, example: ir.Example) -> Mapping[str, object]:
        """The value of each step."""

    def totals(self, die: Term, table: ir.Table) -> Sequence[tuple[int, Fraction]]:
        """The chance of each total of a table's die, from the lowest up."""


class Context:
    """One sheet in the making."""

    def __init__(self, book: ir.Rulebook, values: Values, layout: Layout, only_changes: bool) -> None:
        self.book = book
        self.values = values
        self.layout = layout
        self.brief = layout != "reference"
        self.only_changes = only_changes
        self.say = Wording(book, values.constant)
        records = [c for c in book.constants.values() if isinstance(c.type, ir.RecordType) and not c.is_plumbing]
        self._names = {values.constant(constant.name): constant.label for constant in reversed(records)}
        self._changed_plumbing: set[int] = set()
        for declaration in book.order:  # Each comes after those that it uses.
            if declaration.is_plumbing and self.change(declaration):
                self._changed_plumbing.add(id(declaration))

    def change(self, item: ir.Item) -> Literal["whole", "part"] | None:
        """How much of an item is a house rule. Plumbing is never shown, so a change to it counts against its users."""
        if self.book.is_house_rule(item.span):
            return "whole"
        amended = isinstance(item, ir.Declaration) and item.change is not None
        return "part" if amended or self._uses_changed_plumbing(item) else None

    def marks(self, item: ir.Item, *parts: ir.Node) -> bool:
        """Whether a part of an item needs a mark of its own."""
        return self.change_is_partial(item) and any(
            self.book.is_house_rule(part.span) or self._uses_changed_plumbing(part) for part in parts
        )

    def change_is_partial(self, item: ir.Item) -> bool:
        """Whether an item is inherited, so that any house rule in it is only a part of it."""
        return not self.book.is_house_rule(item.span)

    def shown(self, item: ir.Item, parts: Iterable[N]) -> list[N]:
        """The parts of an item to print: on a sheet of changes, only the changed ones of an amended item."""
        parts = list(parts)
        return [part for part in parts if self.marks(item, part)] or parts if self.only_changes else parts

    def prose(self, item: ir.Declaration | ir.Chart | ir.Example) -> list[Block]:
        """An item's prose: all of it in the reference, else its first paragraph."""
        return list(prose_blocks(item.prose, self.brief))

    def panel(self, item: ir.Declaration | ir.Chart, *blocks: Block) -> Panel:
        """An item's panel: its prose, then the blocks."""
        title = item.title if isinstance(item, ir.Chart) else item.label
        return Panel(title, (*self.prose(item), *blocks), self.change(item) is not None, span=item.span)

    def text(self, value: object, type: ir.Type) -> str:
        """A value in words, with sample records by name."""
        return value_text(self.book, value, type, self._names)

    def name_of(self, record: object) -> str | None:
        """The label of the constant that holds a record, if one does."""
        return self._names.get(record)

    def _uses_changed_plumbing(self, node: ir.Node) -> bool:
        changed = self._changed_plumbing
        return bool(changed) and any(id(other) in changed for other in used(self.book, node))
