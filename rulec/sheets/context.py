"""What every part of a sheet is made from: the rulebook, its worked-out values, and what to leave out or mark."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, Protocol, TypeVar

from rulec import ir
from rulec.runtime.dice import Term
from rulec.sheets.model import CHANGED, Block, Layout, Panel, Paragraph, Run
from rulec.sheets.notation import value_text
from rulec.sheets.plumbing import is_hidden, used
from rulec.sheets.prose import prose_blocks
from rulec.sheets.wording import Wording

N = TypeVar("N", bound=ir.Node)


class Values(Protocol):
    """Works out what a sheet cannot read off the rulebook. Each is asked only for what is printed."""

    def constant(self, name: str) -> object: ...

    def worked_out(self, expr: ir.Expr) -> object:
        """The value of an expression that needs no names and throws no dice."""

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
            if is_hidden(declaration) and self.change(declaration):
                self._changed_plumbing.add(id(declaration))

    def change(self, item: ir.Item) -> Literal["whole", "part"] | None:
        """How much of an item is a house rule. Plumbing is never shown, so a change to it counts against its users."""
        if self.book.is_house_rule(item.span):
            return "whole"
        amended = isinstance(item, ir.Declaration) and item.change is not None
        return "part" if amended or self._uses_changed_plumbing(item) else None

    def marks(self, item: ir.Item, *parts: ir.Node) -> bool:
        """Whether a part of an item needs a mark of its own."""
        if self.book.is_house_rule(item.span):
            return False
        return any(self.is_amended(item, part) or self._uses_changed_plumbing(part) for part in parts)

    def is_amended(self, item: ir.Item, part: ir.Node) -> bool:
        """Whether a house layer wrote this part of an inherited item."""
        return self.book.is_house_rule(part.span) and not self.book.is_house_rule(item.span)

    def shown(self, item: ir.Item, parts: Iterable[N]) -> list[N]:
        """The parts of an item to print: on a sheet of changes, only the changed ones of an amended item."""
        parts = list(parts)
        return [part for part in parts if self.marks(item, part)] or parts if self.only_changes else parts

    def prose(self, item: ir.Declaration | ir.Chart | ir.Example) -> list[Block]:
        """An item's prose, then each amendment's: all of each in the reference, else its first paragraph."""
        added = [part for part in item.amendments if part.text] if isinstance(item, ir.Declaration) else []
        first = item.prose.removesuffix("\n\n".join(part.text for part in added))
        skips_old = self.only_changes and any(self.is_amended(item, part) for part in added)
        said = dict.fromkeys(prose_blocks("" if skips_old else first, self.brief), False)
        for part in added:
            if not skips_old or self.is_amended(item, part):
                for index, block in enumerate(prose_blocks(part.text, self.brief)):
                    said.setdefault(block, not index and bool(said) and not skips_old and self.is_amended(item, part))
        mark = Run(f"{CHANGED}\xa0")
        return [
            replace(block, text=(mark, *block.text)) if is_new and isinstance(block, Paragraph) else block
            for block, is_new in said.items()
        ]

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
