"""What the rulebook on show changes from another."""

from rulec.diff import compare
from rulec.diff.formats import comparisons, markdown_lines, named
from rulec.diff.model import Figure
from rulec.evaluate.session import Session
from rulec.project.comparing import asked_of_both
from rulec.report.statistics import as_float
from rulec.studio.project import Answer, Json, Question, doubts, without_flags
from rulec.studio.sampling import seed_of


def _compare(question: Question) -> Json:
    """The old rulebook is at `path`. Where it shares a file with the new one, both read the same text."""
    new = question.book
    old = question.project.open(question["path"], question.get("texts", {}) | question["edition"]["texts"])
    asked = [asked_of_both(old, new, text) for text in question.get("expressions", [])]
    found = compare(old.session, Session(new.ir), asked, question.whole("runs", 2), seed_of(question))
    figures = [
        {
            "title": title,
            "cells": cells,
            "notes": list(map(without_flags, notes)),
            "numbers": [[_number(row.before), _number(row.after)] for row in each.rows],
        }
        for (title, cells, notes), each in zip(comparisons(found), (*found.charts, *found.expressions), strict=True)
    ]
    return {
        "title": f"From “{found.old_title}” to “{found.new_title}”",
        "changes": [{"change": each.change, "name": named(each), "details": each.details} for each in found.changes],
        "charts": figures[: len(found.charts)],
        "questions": figures[len(found.charts) :],
        "warnings": doubts(warning for each in asked for warning in each.warnings),
        "breaks": found.breaks,
        "markdown": "\n".join([*markdown_lines(found), ""]),
    }


def _number(figure: Figure | None) -> tuple[float, bool] | None:
    return (as_float(figure.number), figure.is_share) if figure and figure.number is not None else None


ANSWERS: dict[str, Answer] = {"compare": _compare}
