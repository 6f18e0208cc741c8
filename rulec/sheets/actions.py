"""Actions: the table of what they cost, and each one's panel or card."""

from collections.abc import Sequence
from dataclasses import replace

from rulec import ir
from rulec.ir.lowering import DEFAULT_TIMES
from rulec.sheets.context import Context
from rulec.sheets.grids import grid
from rulec.sheets.model import (
    CHANGED,
    RECOVERY,
    STRIKE,
    WINDUP,
    Block,
    Cell,
    Listing,
    Panel,
    Paragraph,
    headed,
    strings,
)
from rulec.sheets.notation import number
from rulec.sheets.phrase import Level
from rulec.sheets.plumbing import bare
from rulec.sheets.procedures import given, procedure
from rulec.sheets.prose import prose_blocks

_BOXES = {"windup": WINDUP, "takes": STRIKE, "recovery": RECOVERY}
_MOST_BOXES = 6  # More of one kind are printed as one box and a number.


def time_text(context: Context, action: ir.Action) -> str:
    """Wind-up, strike and recovery as boxes. A time that varies is one box times its formula."""
    if upkeep := _upkeep(context.book, action):
        return upkeep
    say = context.say.inside(action)
    times: dict[str, ir.Expr] = {line.name: line.value for line in action.body if isinstance(line, ir.Time)}
    steps = {line.name: line.value for line in action.body if isinstance(line, ir.Step)}
    text = ""
    for name, box in _BOXES.items():
        time = bare(times.get(name) or ir.Literal(action.span, ir.INT, DEFAULT_TIMES[name]))
        if isinstance(time, ir.Literal) and isinstance(time.value, int) and time.value <= _MOST_BOXES:
            text += box * time.value
            continue
        count = say.phrase(time).within(Level.SIGNED)
        if isinstance(time, ir.Local) and time.name in steps and len(say.text(steps[time.name])) < 30:
            count += f" ({say.text(steps[time.name])})"
        text += f" {box}\xa0×\xa0{count} "
    return text.replace("  ", " ").strip() or number(0)


def _upkeep(book: ir.Rulebook, action: ir.Action) -> str:
    """When an action happens, if it is never chosen and so costs nothing."""
    lines = {
        line.name
        for combat in book.combats.values()
        for line in combat.lines
        if any(isinstance(part, ir.Plan) and part.action == action.name for part in ir.walk(line))
    }
    return "" if "tactic" in lines or not lines else "Each round"


def _retimed(context: Context, action: ir.Action) -> bool:
    return context.marks(action, *(line for line in action.body if isinstance(line, ir.Time)))


def cost_panel(context: Context, actions: Sequence[ir.Action]) -> Panel:
    """A row for each action. On the screen, the row also says what it does."""
    rows = []
    for action in actions:
        row = [Cell(action.label, context.change(action) is not None), Cell(time_text(context, action))]
        rows.append([*row, Cell(_summary(context, action))] if context.brief else row)
    headings = ["Action", "Cost", "Effect"] if context.brief else ["Action", "Cost"]
    return Panel("" if context.brief else "Action costs", (grid(headings, rows, align="left"),), span=actions[0].span)


def _summary(context: Context, action: ir.Action) -> str:
    blocks: list[Block] = [*prose_blocks(action.prose, brief=True), *procedure(context, action, bool(action.prose))]
    sentences = []
    for block in blocks:
        for part in block.items if isinstance(block, Listing) else [block]:
            sentences.append("".join(run.text for run in getattr(part, "text", ())))
            if cases := getattr(part, "cases", None):
                sentences.append("; ".join(": ".join(strings(row)) for row in cases.rows) + ".")
    return " ".join(sentences)


def action_panel(context: Context, action: ir.Action) -> Panel:
    """An action in full: its cost, prose and effects."""
    mark = f" {CHANGED}" * _retimed(context, action)
    cost = Paragraph(headed("Cost:", time_text(context, action) + mark))
    only_retimed = context.only_changes and mark and not context.marks(action, *_effects(action))
    lines = [] if only_retimed else procedure(context, action)
    panel = context.panel(action, *lines, *given(context, action, skip=(action.me, action.foe)))
    return replace(panel, blocks=(cost, *panel.blocks))


def _effects(action: ir.Action) -> list[ir.Statement]:
    return [line for line in action.body if not isinstance(line, ir.Time)]
