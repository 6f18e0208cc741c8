"""How a chance or a mean moves as a value changes."""

from fractions import Fraction

from rulec.balance import formats
from rulec.balance.question import QuestionError, read_question
from rulec.balance.result import Balance
from rulec.balance.search import balance
from rulec.report.statistics import as_float
from rulec.studio.project import Answer, Json, Question, doubts, refusal, without_flags
from rulec.studio.sampling import seed_of

_FIRST_RUNS = 32


def _search(question: Question) -> Json:
    """A few runs of every value come first, so that there is soon something to show."""
    target, runs, seed = question.get("target"), question.whole("runs", 2), seed_of(question)
    try:
        asked = read_question(question.book, question["expression"], question["loops"])
        warnings = {"warnings": doubts(asked.warnings)}
        found = balance(asked, None, min(runs or _FIRST_RUNS, _FIRST_RUNS), seed)
        question.report({"done": 0, "total": 0, "sofar": _shown(found, question) | warnings})
        return _shown(balance(asked, target, runs, seed) if found.runs or target else found, question) | warnings
    except QuestionError as error:
        raise refusal(str(error)) from None


def _shown(found: Balance, question: Question) -> Json:
    values = [row.value for row in found.rows if row.value is not None] + [found.target or Fraction()]
    low, high, closest = min([Fraction(), *values]), max([Fraction(found.is_share), *values]), found.closest

    def share(value: Fraction | None) -> float | None:
        return None if value is None else as_float((value - low) / (high - low or 1))

    rows = [
        {
            "at": [step.label for step in row.at.values()],
            "text": formats.figure(found, row, with_margin=True),
            "share": share(row.value),
            "is_closest": row is closest,
        }
        for row in found.rows
    ]
    failures = {error.message: error for row in found.rows for error in row.errors}
    return {
        "title": formats.title(found),
        "names": found.names,
        "rows": rows,
        "target": share(found.target),
        "notes": list(map(without_flags, formats.closing_lines(found))),
        "failures": list(map(question.project.finding, failures.values())),
        "picture": formats.plot(found),
        "csv": formats.csv_text(found),
    }


ANSWERS: dict[str, Answer] = {"search": _search}
