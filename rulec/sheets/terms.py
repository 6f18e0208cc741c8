"""Constants, sample records, choices and the fields of records."""

from collections.abc import Sequence

from rulec import ir
from rulec.runtime.values import Record
from rulec.sheets.context import Context
from rulec.sheets.grids import grid
from rulec.sheets.model import CHANGED, Block, Cell, Item, Listing, Panel, Paragraph, Run, Text, note, plain
from rulec.sheets.notation import NOTHING, capital, field_values, fields_of, type_words, value_text
from rulec.sheets.prose import prose_blocks

_MOST_ACROSS = 6  # With more fields than this, and fewer records, a stat table has a column for each record.
_UNREMARKABLE = ("0", "no", "none", "")


def constant_panel(context: Context, constant: ir.Constant) -> Panel:
    """A constant's value, followed by its prose."""
    value = context.say.seen(constant.value)
    if isinstance(value, ir.Literal | ir.MemberRef):
        text = context.say.unquoted(value)
    else:
        text = context.text(context.values.constant(constant.name), constant.type)
    prose = context.prose(constant)
    end = f"\xa0{CHANGED} " if context.change(constant) else ". " if prose else ""
    lead: Text = (Run(f"{constant.label}: {text}{end}", bold=True),)
    if prose and isinstance(first := prose[0], Paragraph):
        lead, prose = (*lead, *first.text), prose[1:]
    return Panel("", (Paragraph(lead), *prose), role="text", span=constant.span)


def samples_panel(context: Context, constants: Sequence[ir.Constant]) -> Panel:
    """Records of one type as a stat table. What they all share is said once, under it."""
    book, type = context.book, constants[0].type
    assert isinstance(type, ir.RecordType)
    records = [context.values.constant(constant.name) for constant in constants]
    held = [field_values(record) for record in records if isinstance(record, Record)]
    stats, shared = [], []
    for field in fields_of(book, type):
        texts = [value_text(book, values[field.name], field.type) for values in held]
        if len(set(texts)) > 1:
            stats.append([Cell(field.label), *(Cell(NOTHING if t == "none" else capital(t)) for t in texts)])
        elif texts[0] not in _UNREMARKABLE:
            shared.append(field.label if field.type is ir.BOOL else f"{field.label} {texts[0]}")

    names = [Cell(constant.label, context.change(constant) is not None) for constant in constants]
    blocks: list[Block] = []
    if len(stats) > max(_MOST_ACROSS, len(names)):
        blocks.append(grid(["", *(n.text + f" {CHANGED}" * n.changed for n in names)], stats, align="center"))
    elif stats:
        headings, *rows = zip([Cell(book.records[type.name].label), *names], *stats, strict=True)
        blocks.append(grid([cell.text for cell in headings], rows))
    if not stats:
        lead = Run(", ".join(name.text + f" {CHANGED}" * name.changed for name in names) + ":", bold=True)
        blocks.append(Paragraph((lead, Run(f" {', '.join(shared) or 'as standard'}."))))
    elif shared:
        blocks.append(note(f"{'Both' if len(names) == 2 else 'All'} have {', '.join(shared)}."))
    for constant in () if context.brief else constants:
        prose = prose_blocks(constant.prose)
        if prose and isinstance(prose[0], Paragraph):
            prose[0] = Paragraph((Run(f"{constant.label}. ", bold=True), *prose[0].text), "prose")
        blocks += prose
    title = f"{book.records[type.name].label} profiles" if stats else ""
    return Panel(title, tuple(blocks), role="rule" if stats else "text", span=constants[0].span)


def choice_panel(context: Context, choice: ir.Choice) -> Panel:
    """The members, in order."""
    members = context.shown(choice, choice.members)
    listed = ", ".join(member.label + f" {CHANGED}" * context.marks(choice, member) for member in members)
    mark = f" {CHANGED}" * (context.change(choice) == "whole")
    verb = " gains" if len(members) < len(choice.members) else ""
    line = Paragraph((Run(f"{choice.label}{verb}{mark}:", bold=True), Run(f" {listed}.")))
    return Panel("", (line, *context.prose(choice)), role="text", span=choice.span)


def record_panel(context: Context, record: ir.Record) -> Panel:
    """Each field, what it can hold, and its usual value."""
    rows = []
    for field in context.shown(record, fields_of(context.book, ir.RecordType(record.name))):
        usual = capital(context.text(context.values.default(field), field.type)) if field.default else NOTHING
        holds = capital(type_words(context.book, field.type))
        rows.append([Cell(field.label, context.marks(record, field)), Cell(holds), Cell(usual)])
    return context.panel(record, *([grid(["Entry", "Can be", "Usually"], rows, align="left")] if rows else []))


def removals_panel(removals: Sequence[ir.Removal]) -> Panel:
    """What the house rules drop from the base."""
    items = []
    for removal in removals:
        reasons = [block.text for block in prose_blocks(removal.prose, brief=True) if isinstance(block, Paragraph)]
        items.append(Item((Run(removal.label, bold=True), *plain(f" ({removal.kind}). "), *sum(reasons, ()))))
    return Panel("No longer used", (Listing(tuple(items)),), changed=True, span=removals[0].span)
