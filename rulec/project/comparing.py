"""Reads one expression in two rulebooks."""

from rulec import ir
from rulec.diagnostics import Diagnostic, RulebookError
from rulec.diff import Question
from rulec.evaluate.session import Session
from rulec.project.book import Book
from rulec.project.findings import distinct


def asked_of_both(old: Book, new: Book, text: str, among: str | None = None) -> Question:
    """An expression, or its sides, may name something that only one of the rulebooks has."""
    readings: list[tuple[Session, ir.Expr] | str] = []
    warnings: list[Diagnostic] = []
    for book in (old, new):
        try:
            asked = book.among(among)
            readings.append((asked.session, asked.expression(text, throw=True, warn=warnings.extend)))
        except RulebookError as error:
            if readings and isinstance(readings[0], str):
                raise
            readings.append(error.diagnostics[0].message)
    return Question(text, readings[0], readings[1], distinct(warnings))
