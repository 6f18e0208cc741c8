"""Tokens, and the exception that ends the reading of one declaration."""

from typing import Any

from rulec.diagnostics import Diagnostic, Span
from rulec.runtime.limits import how_to_raise

NEWLINE, INDENT, DEDENT = "_NL", "_INDENT", "_DEDENT"
LAYOUT = frozenset({NEWLINE, INDENT, DEDENT})
CLOSERS = {"(": ")", "[": "]"}


class Token:
    """`kind` is a terminal of the grammar, or a keyword or sign in its ASCII form; `text` is as the author wrote it."""

    __slots__ = ("kind", "span", "text", "value")

    def __init__(self, kind: str, text: str, span: Span, value: Any = None) -> None:
        self.kind = kind
        self.text = text
        self.span = span
        self.value = value  # What the grammar's builders are given: a leaf of the tree, or the sign itself.


class Mistake(Exception):
    """A syntax error. It never leaves this package: the parser turns it into a finding and reads on."""

    def __init__(self, code: str, span: Span, message: str, fix: str) -> None:
        self.diagnostic = Diagnostic(code, span, message, fix)


def too_deep(span: Span) -> Mistake:
    """The mistake of passing the limit on nesting."""
    return Mistake("limit", span, "This is nested too deeply.", f"Split it into named steps. {how_to_raise('nesting')}")


def after(span: Span) -> Span:
    """The empty place just past a span."""
    source, _, _, line, column = span
    return Span(source, line, column, line, column)


def shown(text: str) -> str:
    """An author's words in backticks, cut short if they are long."""
    return f"`{text if len(text) <= 40 else text[:37] + '...'}`"
