"""Reads what is asked: the expression, the values to try, and the target."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from rulec import ir
from rulec.analysis.words import did_you_mean
from rulec.diagnostics import Diagnostic, RulebookError, Span
from rulec.evaluate.sampling import carried
from rulec.ir.describe import type_noun
from rulec.project import Book
from rulec.report.statistics import amount
from rulec.runtime.limits import LIMITS, over_limit
from rulec.runtime.values import Choice, Record, to_json, to_source


class QuestionError(ValueError):
    """A loop or a target that is not written as one."""


class Step(NamedTuple):
    """One value of a loop: as it is shown, as JSON has it, and as a rulebook would write it."""

    value: object
    label: str
    data: object
    source: str


class Loop(NamedTuple):
    name: str
    type: ir.Type
    steps: list[Step]
    span: Span


@dataclass(frozen=True)
class Question:
    book: Book
    text: str
    loops: Sequence[Loop]

    def points(self) -> Iterator[tuple[Step, ...]]:
        return product(*(loop.steps for loop in self.loops))

    def at(self, point: Sequence[Step]) -> tuple[Book, ir.Expr, dict[str, object]]:
        """The rulebook with its constants set, what to work out in it, and the values of the free names."""
        settings, values = {}, {}
        for loop, step in zip(self.loops, point, strict=True):
            if loop.name not in self.book.ir.constants:
                values[loop.name] = step.value
            elif step.source != loop.name:
                settings[loop.name] = step.source
        book = self.book.with_settings(settings)
        return book, self.measured(book), carried(values, self.book.session, book.session)

    def measured(self, book: Book) -> ir.Expr:
        """The expression, inside `chance` or `average` if it is not a figure already."""
        expr = book.expression(self.text, throw=True, names=self.free)
        if expr.type is ir.BOOL:
            return ir.Odds(expr.span, ir.CHANCE, "chance", expr)
        if not isinstance(expr.type, ir.Int) and expr.type not in (ir.NUMBER, ir.PERCENT, ir.CHANCE):
            message = f"This gives {type_noun(expr.type)}, which has neither a chance nor a mean."
            fix = "Pick one number out of it, or ask a question, as in `fight(melee, a, b).winner == 1`."
            raise RulebookError([Diagnostic("type-mismatch", expr.span, message, fix)])
        if book.session.program.traits(expr).rolls:
            return ir.Odds(expr.span, ir.NUMBER if isinstance(expr.type, ir.Int) else expr.type, "average", expr)
        return expr

    @property
    def warnings(self) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        self.book.expression(self.text, throw=True, names=self.free, warn=found.extend)
        return found

    @property
    def free(self) -> Mapping[str, ir.Type]:
        return {loop.name: loop.type for loop in self.loops if loop.name not in self.book.ir.constants}

    def target(self, text: str, is_share: bool) -> Fraction:
        """A target as the figures have it: for a chance or a percent, a share of one."""
        expr = self.book.expression(text)
        with self.book.running(expr.span):
            number = None if self.book.session.program.traits(expr).rolls else amount(self.book.session.value(expr))
        if number is None:
            raise QuestionError(f"The target {text!r} is not a fixed number. Write one such as 75% or 3.5.")
        if expr.type is ir.PERCENT and not is_share:
            raise QuestionError(f"The target {text!r} is a percent, but the expression has a mean. Give a number.")
        if is_share and not 0 <= number <= 1 and (expr.type is not ir.PERCENT or self._is_chance):
            raise QuestionError(f"The target {text!r} is no chance. Write it as a percent, such as 75%.")
        return number

    @property
    def _is_chance(self) -> bool:
        return self.measured(self.book).type is ir.CHANCE


def read_question(book: Book, text: str, written: Sequence[str]) -> Question:
    """Raises QuestionError, or RulebookError for a mistake in an expression."""
    if not 1 <= len(written) <= 2:
        raise QuestionError('Give one loop, such as "n in 4..14", or two for a grid.')
    loops = [_loop(book, each) for each in written]
    if len({loop.name for loop in loops}) < len(loops):
        raise QuestionError(f"Both loops are called {loops[0].name}. Give each a name of its own.")
    with book.running(loops[-1].span):
        if prod(len(loop.steps) for loop in loops) > LIMITS.chart_cells:
            raise over_limit("chart_cells", "These are too many values to try.")
    question = Question(book, text, loops)
    expr = question.measured(book)
    used = {node.name for node in ir.walk(expr) if isinstance(node, ir.Local)}
    for name in (name for name in question.free if name not in used):
        message = f"`{name}` is not in this expression, and the rulebook has no constant of that name."
        fix = did_you_mean(name, book.ir.constants) or f"Write `{name}` where the value should go."
        raise RulebookError([Diagnostic("unused", expr.span, message, fix)])
    return question


def _loop(book: Book, text: str) -> Loop:
    parts = re.fullmatch(r"\s*(?:for\s+)?(\w+)\s+in\b\s*(\S.*)", text, re.DOTALL)
    if not parts or not parts[1].isidentifier():
        raise QuestionError(f'{text!r} is no loop. Write a name and its values, as in "n in 4..14".')
    name, source = parts[1], book.expression(parts[2])
    if not isinstance(source.type, ir.ListType) or book.session.program.traits(source).rolls:
        raise QuestionError(
            f"{parts[2]!r} is no fixed list. Write a range such as 4..14, [2, 4, 8], or a choice's name."
        )
    with book.running(source.span):
        values = book.session.value(source)
        if len(values) > LIMITS.chart_cells:
            raise over_limit("chart_cells", "These are too many values to try.")
    if not values:
        raise QuestionError(f"{parts[2]!r} holds no values to try.")
    items = source.items if isinstance(source, ir.MakeList) else [None] * len(values)
    steps = [_step(book, name, value, item) for value, item in zip(values, items, strict=True)]
    return Loop(name, source.type.item, steps, source.span)


def _step(book: Book, name: str, value: object, item: ir.Expr | None) -> Step:
    """A record or a list goes by what was written for it, or else by the constant that holds it."""
    source = to_source(value)
    if not isinstance(value, Record | tuple):
        return Step(value, value.label if isinstance(value, Choice) else source, to_json(value), source)
    holders = (each for each in book.ir.constants if book.session.constant(each) == value)
    label = item.span.text if item else next(holders, source)
    is_circular = (
        item and label != name and any(isinstance(n, ir.ConstantRef) and n.name == name for n in ir.walk(item))
    )
    return Step(value, label, label, source if is_circular else label)
