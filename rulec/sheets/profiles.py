"""Constants that hold records, such as sample fighters, as a stat table."""

from collections.abc import Sequence

from rulec import ir
from rulec.runtime.values import Record
from rulec.sheets.context import Context
from rulec.sheets.grids import grid
from rulec.sheets.model import CHANGED, Block, Cell, Panel, Paragraph, Run, note
from rulec.sheets.notation import NOTHING, capital, field_values, fields_of, value_text
from rulec.sheets.prose import prose_blocks

_MOST_ACROSS = 6  # With more fields than this, and fewer records, the table has a column for each record.
_UNREMARKABLE = ("0", "no", "none", "")


def record_type(constant: ir.Constant) -> ir.RecordType | None:
    """The type of the record, or list of records, that a constant holds."""
    type = constant.type.item if isinstance(constant.type, ir.ListType) else constant.type
    return type if isinstance(type, ir.RecordType) else None


def profiles_panel(context: Context, type: ir.RecordType, constants: Sequence[ir.Constant]) -> Panel:
    """Records of one type, side by side. What they all share is said once, under them."""
    label = context.book.records[type.name].label
    names, held = _entries(context, constants)
    stats, shared = [], []
    for field in fields_of(context.book, type) if held else ():
        texts = [value_text(context.book, values[field.name], field.type) for values in held]
        if field.type is ir.TEXT and field.name == "name":
            continue
        if len(set(texts)) > 1:
            stats.append([Cell(field.label), *(Cell(NOTHING if t in ("none", "no") else capital(t)) for t in texts)])
        elif texts[0] not in _UNREMARKABLE:
            shared.append(field.label if field.type is ir.BOOL else f"{field.label} {texts[0]}")

    blocks: list[Block] = []
    marked = [name.text + f" {CHANGED}" * name.changed for name in names]
    if not stats:
        lead = Run(f"{', '.join(marked) or constants[0].label}:", bold=True)
        blocks.append(Paragraph((lead, Run(f" {', '.join(shared) or ('as standard' if held else 'none')}."))))
    elif len(stats) > max(_MOST_ACROSS, len(names)):
        blocks.append(grid(["", *marked], stats, align="center"))
    else:
        headings, *rows = zip([Cell(label), *names], *stats, strict=True)
        blocks.append(grid([cell.text for cell in headings], rows))
    if stats and shared:
        blocks.append(note(f"{'Both' if len(names) == 2 else 'All'} have {', '.join(shared)}."))
    for constant in () if context.brief else constants:
        prose = prose_blocks(constant.prose)
        if prose and isinstance(prose[0], Paragraph):
            prose[0] = Paragraph((Run(f"{constant.label}. ", bold=True), *prose[0].text), "prose")
        blocks += prose
    if stats:
        return Panel(f"{label} profiles", tuple(blocks), span=constants[0].span)
    return Panel("", tuple(blocks), role="text", span=constants[0].span)


def _entries(context: Context, constants: Sequence[ir.Constant]) -> tuple[list[Cell], list[dict[str, object]]]:
    """Each record's name and fields. One in a list goes by its `name` field, or else by its place."""
    names, held = [], []
    for constant in constants:
        value = context.values.constant(constant.name)
        for place, record in enumerate(value if isinstance(value, tuple) else (value,), 1):
            assert isinstance(record, Record)
            held.append(field_values(record))
            name = context.name_of(record) if isinstance(value, tuple) else constant.label
            own = held[-1].get("name") if isinstance(held[-1].get("name"), str) else None
            names.append(Cell(str(name or own or f"{constant.label} {place}"), context.change(constant) is not None))
    unique = {(name.text, tuple(values.items())): (name, values) for name, values in zip(names, held, strict=True)}
    return [name for name, _ in unique.values()], [values for _, values in unique.values()]
