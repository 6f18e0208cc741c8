"""Works out the cells of a chart."""

from dataclasses import replace

from rulec import ir
from rulec.diagnostics import RulebookError
from rulec.evaluate.session import Session
from rulec.runtime.errors import RuleError
from rulec.runtime.limits import LIMITS, over_limit
from rulec.runtime.values import to_source


def work_out(session: Session, chart: ir.Chart) -> list[tuple[tuple[object, ...], object]]:
    """The values of a chart's loops on each turn, and its result for them. Raises RulebookError."""
    return session.once(chart, lambda: _cells(session, chart))


def _cells(session: Session, chart: ir.Chart) -> list[tuple[tuple[object, ...], object]]:
    names = [loop.name for loop in chart.loops]
    cells = []
    turn: tuple[object, ...] = ()
    try:
        turns = _turns(session, chart)
        result = session.compile(chart.value, names)
        for turn in turns:
            with session.budgeted():
                cells.append((turn, result(*turn)))
    except RuleError as error:
        finding = session.failure(error, chart.value.span if turn else chart.span)
        where = ", ".join(f"{name} = {to_source(value)}" for name, value in zip(names, turn, strict=False))
        message = f'Chart "{chart.title}" cannot be worked out{where and " for "}{where}. {finding.message}'
        raise RulebookError([replace(finding, message=message)]) from None
    return cells


def _turns(session: Session, chart: ir.Chart) -> list[tuple[object, ...]]:
    turns: list[tuple[object, ...]] = [()]
    for index, loop in enumerate(chart.loops):
        source = session.compile(loop.source, [outer.name for outer in chart.loops[:index]])
        longer: list[tuple[object, ...]] = []
        for turn in turns:
            with session.budgeted():
                longer += [(*turn, value) for value in source(*turn)]
            if len(longer) > LIMITS.chart_cells:
                raise over_limit("chart_cells", "It has too many cells.")
        turns = longer
    return turns
