"""Two layers that know nothing of each other and change the same cell."""

from collections.abc import Sequence

from rulec.analysis.tables.axes import Axis, example
from rulec.analysis.tables.boxes import Box, Budget, around, overlap, touching
from rulec.analysis.tables.context import TableContext
from rulec.analysis.tables.merge import DraftRow
from rulec.analysis.tables.parts import Part
from rulec.diagnostics import Note


def check_conflicts(
    parts: Sequence[Part],
    entries: Sequence[list[DraftRow]],
    axes: Sequence[Axis],
    columns: Sequence[str],
    context: TableContext,
    budget: Budget,
) -> None:
    """Report each row that a rival also changes, unless a layer over both has the last word.

    `columns` has the words that follow an input to name each column.
    """
    sources = [part.node.span.source for part in parts]
    name = parts[0].node.name.text

    def are_rivals(first: int, second: int) -> bool:
        return sources[first] is not sources[second] and context.are_rivals(sources[first], sources[second])

    for second in range(2, len(parts)):
        reported: set[int] = set()
        for first in (first for first in range(second - 1, 0, -1) if are_rivals(first, second)):
            over_both = (
                k for k in range(second + 1, len(parts)) if not are_rivals(first, k) and not are_rivals(second, k)
            )
            judges = [entry for number in over_both for entry in entries[number]]
            olds, news = entries[first], entries[second]
            hits = touching([entry.box for entry in olds], [entry.box for entry in news], budget)
            hits = [(old, new) for old, new in hits if olds[old].rank == news[new].rank]
            boxes = [overlap(olds[old].box, news[new].box) or () for old, new in hits]
            near: dict[int, list[DraftRow]] = {}
            for hit, judge in touching(boxes, [entry.box for entry in judges], budget):
                near.setdefault(hit, []).append(judges[judge])
            for hit, (old, new) in enumerate(hits):
                for column in sorted(olds[old].results.keys() & news[new].results.keys()):
                    settled = [j.box for j in near.get(hit, []) if column in j.results and j.rank <= news[new].rank]
                    if new in reported or len(reported) >= 20 or not (box := _unsettled(boxes[hit], settled, budget)):
                        continue
                    reported.add(new)
                    where = "what `otherwise` gives" if news[new].rank else example(axes, box)
                    context.report.error(
                        "layer-conflict",
                        news[new].results[column].span,
                        f"Both {sources[first].name} and {sources[second].name} change the table {name}"
                        f" for {where}{columns[column]}.",
                        f"Settle it with `amend table {name}:` in the file that extends them both.",
                        Note(olds[old].results[column].span, "The other change is here."),
                    )


def _unsettled(box: Box, settled: list[Box], budget: Budget) -> Box | None:
    rests = [box]
    for other in settled:
        budget.spend(len(rests))
        holes = [(rest, overlap(rest, other)) for rest in rests]
        rests = [piece for rest, hole in holes for piece in (around(rest, hole) if hole else [rest])]
    return rests[0] if rests else None
