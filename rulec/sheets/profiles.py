"""Constants that hold records, such as sample fighters, as a stat table."""

from collections.abc import Sequence

from rulec import ir
from rulec.runtime.values import Record
from rulec.sheets.context import Context
from rulec.sheets.grids import grid
from rulec.sheets.model import Block, Cell, Panel, Paragraph, Run, note
from rulec.sheets.notation import NOTHING, capital, field_values, fields_of, listed_name, stopped, value_text
from rulec.sheets.prose import prose_blocks

_WIDEST = 76  # Characters. Records that differ in more than this can hold are listed line by line.
_UNREMARKABLE = ("0", "0%", "no", "none", "")


def record_type(item: ir.Item) -> ir.RecordType | None:
    """The type of the record, or list of records, that an item holds, if it is such a constant."""
    if not isinstance(item, ir.Constant):
        return None
    type = item.type.item if isinstance(item.type, ir.ListType) else item.type
    return type if isinstance(type, ir.RecordType) else None


def profiles_panel(context: Context, type: ir.RecordType, constants: Sequence[ir.Constant]) -> Panel:
    """Records of one type, one to a row. What they have in common is said once, under them."""
    book = context.book
    label = book.records[type.name].label
    names, held = _entries(context, constants)
    fields = [f for f in fields_of(book, type) if held and (f.name, f.type) != ("name", ir.TEXT)]
    stats = [(field, [value_text(book, values[field.name], field.type) for values in held]) for field in fields]
    varied = [(field, texts) for field, texts in stats if len(set(texts)) > 1]
    widths = [max(map(len, [*field.label.split(), *texts])) + 2 for field, texts in varied]
    is_table = bool(varied) and sum(widths) + max(len(name.text) for name in names) <= _WIDEST

    usual: list[str] = []
    own: list[list[str]] = [[] for _ in names]
    for field, texts in stats:
        default = value_text(book, context.values.worked_out(field.default), field.type) if field.default else None
        common = default if default in texts else texts[0] if len(set(texts)) == 1 and len(texts) > 1 else None
        if is_table and len(set(texts)) > 1 or isinstance(field.type, ir.PerType) and {default} == set(texts):
            continue
        usual += [_stat(field, common)] if common and common not in _UNREMARKABLE else []
        for listed, text in zip(own, texts, strict=True):
            listed += [_stat(field, text)] if text != common else []

    if is_table:
        columns = ([NOTHING if text in ("none", "no") else capital(text) for text in texts] for _, texts in varied)
        table = grid([label, *(field.label for field, _ in varied)], zip(names, *columns, strict=True))
        lead = "Both have" if len(names) == 2 else "All have"
    else:
        rows = [(name, "; ".join(listed) or "As usual") for name, listed in zip(names, own, strict=True)]
        table, lead = grid(["", ""], rows, align="left"), "Unless stated:"
    blocks: list[Block] = [table] if names else []
    blocks += [note(stopped(f"{lead} {'; '.join(usual)}"))] if usual else []
    for constant in () if context.brief else constants:
        prose = prose_blocks(constant.prose)
        if prose and isinstance(prose[0], Paragraph):
            prose[0] = Paragraph((Run(f"{constant.label}: ", bold=True), *prose[0].text), "prose")
        blocks += prose
    return Panel(f"{label} profiles", tuple(blocks), span=constants[0].span)


def _stat(field: ir.Parameter, text: str) -> str:
    if field.type is ir.BOOL and text == "yes":
        return field.label
    return f"{field.label}\xa0{text}" if text[:1] in "−0123456789" else f"{field.label}: {text}"


def _entries(context: Context, constants: Sequence[ir.Constant]) -> tuple[list[Cell], list[dict[str, object]]]:
    """Each record's name and fields. One in a list goes by its `name` field, or else by its place."""
    names, held = [], []
    for constant in constants:
        value = context.values.constant(constant.name)
        for place, record in enumerate(value if isinstance(value, tuple) else (value,), 1):
            assert isinstance(record, Record)
            held.append(field_values(record))
            name = context.name_of(record) or listed_name(constant, value, place) if type(value) is tuple else None
            own = held[-1].get("name")
            if not name and isinstance(own, str) and constant.label.casefold() in own.casefold():
                name = own
            names.append(Cell(name or constant.label, context.change(constant) is not None))
    unique = {(name.text, tuple(values.items())): (name, values) for name, values in zip(names, held, strict=True)}
    return [name for name, _ in unique.values()], [values for _, values in unique.values()]
