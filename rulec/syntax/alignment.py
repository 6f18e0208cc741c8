"""Lines up the columns of a table, wherever the table reader finds the same cells afterwards."""

import re
from typing import NamedTuple

from rulec.diagnostics import Source, Span
from rulec.syntax import characters
from rulec.syntax.characters import SPACES
from rulec.syntax.grid import PIPE, read_grid
from rulec.syntax.layout import STEP, Layout

_DASHES = re.compile(r":?-+:?")
_WIDEST = 100  # A longer cell sticks out, rather than padding every other row to its length.


class _Row(NamedTuple):
    cells: list[str]
    comment: str

    @property
    def is_rule(self) -> bool:
        """Whether this is the `|---|` row. A row of single dashes is a row of cells with nothing in them."""
        marks = "|".join(self.cells)
        return all(map(_DASHES.fullmatch, self.cells)) and ("--" in marks or ":" in marks) and not self.comment


def align(rows: list[tuple[str, Span]], written: list[str]) -> list[str]:
    """The tidiest lines that read as the rows do: aligned, or else only indented, or else as they were written."""
    meaning = _meaning(rows)
    for lines in (_aligned([_split(text) for text, _ in rows]), [STEP + text for text, _ in rows]):
        if lines and _meaning(_rows_of(lines)) == meaning:
            return lines
    return written


def _meaning(rows: list[tuple[str, Span]]) -> object:
    grid = read_grid(rows)
    return [[cell.text for cell in row] for row in grid.rows], grid.ruled


def _rows_of(lines: list[str]) -> list[tuple[str, Span]]:
    tokens = next(iter(Layout(Source("", "\n".join(["table t:", *lines])))))
    return [token.value for token in tokens if token.kind == "ROW"] if isinstance(tokens, list) else []


def _split(text: str) -> _Row:
    if not PIPE.search(text):
        return _Row([cell.strip(SPACES) for cell in text.split("\t")], "")
    cells = [cell.strip(SPACES) for cell in PIPE.split(text)]
    opened = not cells[0]
    comment = cells.pop() if opened and len(cells) > 2 and cells[-1].startswith("#") else ""
    closed = not comment and len(cells) > 1 + opened and not cells[-1]
    return _Row(cells[opened : len(cells) - closed], comment)


def _aligned(rows: list[_Row]) -> list[str]:
    """Pipe rows of one width, or no lines if the rows are ragged."""
    count = max(len(row.cells) for row in rows)
    if len(rows[0].cells) == count - 1 and not rows[0].is_rule:
        rows[0].cells.insert(0, "")  # A blank corner cell.
    if any(len(row.cells) != count for row in rows):
        return []
    filled = [row.cells for row in rows if not row.is_rule] or [[""] * count]
    widths = [
        max([1, *(w for w in map(characters.width, column) if w <= _WIDEST)]) for column in zip(*filled, strict=True)
    ]
    lines = []
    for row in rows:
        fill = _rule if row.is_rule else _padded
        cells = "|".join(fill(cell, width) for cell, width in zip(row.cells, widths, strict=True))
        lines.append(f"{STEP}|{cells}|" + (f"  {row.comment}" if row.comment else ""))
    return lines


def _padded(cell: str, width: int) -> str:
    return f" {cell}{' ' * (width - characters.width(cell))} "


def _rule(cell: str, width: int) -> str:
    return cell[0] + "-" * width + cell[-1]
