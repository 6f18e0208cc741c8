"""Answers as they are shown: a record field by field, like beside like, and long tails in one row."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from rulec import ir
from rulec.odds.budget import TooBig
from rulec.odds.distribution import Distribution, in_order
from rulec.odds.engine import Engine
from rulec.odds.statistics import is_numeric
from rulec.runtime.values import Choice, Record, to_source, to_text

_MOST_REFUSALS = 2  # Each may take seconds, so a record with more fields than this that are too big is refused whole.
_FAINT = Fraction(1, 20_000)  # Less than this shows as 0.00%.


class Answer(NamedTuple):
    """The odds of a question, or of one field of its result. They are None for a field that is too big."""

    question: str
    field: str
    odds: Distribution | None


class Row(NamedTuple):
    """One outcome, or several that are shown together."""

    label: str
    values: list[Any]


def exact_answers(engine: Engine, question: str, expr: ir.Expr) -> list[Answer]:
    """Each field of a record is a question of its own, which is often far smaller than that of them all together."""
    fields = _fields(expr.type, engine.host.lowered.book)
    if not fields:
        return list(by_field(question, engine.distribution(expr)))
    answers: list[Answer] = []
    refused = 0
    for name, type in fields.items():
        try:
            answers += by_field(question, engine.distribution(ir.FieldOf(expr.span, type, expr, name)), name)
        except TooBig:
            refused += 1
            if refused > _MOST_REFUSALS or refused == len(fields):
                raise
            answers.append(Answer(question, name, None))
    return answers


def _fields(type: ir.Type, book: ir.Rulebook) -> dict[str, ir.Type]:
    if isinstance(type, ir.FightType):
        length: dict[str, ir.Type] = {"rounds": ir.INT} if type.has_rounds else {"time": ir.NUMBER}
        return {"winner": ir.OptionalType(ir.INT), **length}
    record = book.records[type.name].fields if isinstance(type, ir.RecordType) else ()
    return {field.name: field.type for field in record if " " not in field.name}


def by_field(question: str, odds: Distribution, path: str = "") -> Iterator[Answer]:
    """The odds as they are, or if every outcome is a record, those of each of its fields."""
    values = odds.spread.weights
    if not values or not all(isinstance(value, Record) for value in values):
        yield Answer(question, path, odds)
        return
    for attribute, name in next(iter(values))._names.items():
        if " " not in name:
            field = Distribution(odds.spread.map(attrgetter(attribute)), odds.runs)
            yield from by_field(question, field, f"{path}.{name}" if path else name)


def side_by_side(answers: Sequence[Answer]) -> list[list[Answer]]:
    """The answers that can share a table: those for the same field, with the same kind of outcome."""
    groups: dict[tuple[str, object], list[Answer]] = {}
    for answer in answers:
        if answer.odds is not None:
            kinds = {int if type(value) is Fraction else type(value) for value in answer.odds.weights} - {type(None)}
            groups.setdefault((answer.field, frozenset(kinds)), []).append(answer)
    return list(groups.values())


def is_ordered(odds: Sequence[Distribution]) -> bool:
    """Whether "at least" and "at most" mean anything."""
    return all(is_numeric(one) or (one.weights and all(isinstance(v, Choice) for v in one.weights)) for one in odds)


def label_of(value: Any) -> str:
    return to_source(value) if isinstance(value, tuple | Record | bool) else to_text(value)


def rows_of(odds: Sequence[Distribution], most: int) -> list[Row]:
    """Every outcome, in about `most` rows or fewer: numbers are grouped in ranges, and other rare outcomes last."""
    values = in_order({value for one in odds for value in one.weights})
    if len(values) <= (min(most, 12) if any(one.cut for one in odds) else most):
        return [Row(label_of(value), [value]) for value in values]
    if not all(map(is_numeric, odds)):
        likeliest = sorted(values, key=lambda value: -max(one.weights.get(value, 0) / one.total for one in odds))
        rows = [Row(label_of(value), [value]) for value in in_order(likeliest[:most])]
        return rows + [Row(f"{len(values) - most:,} others", likeliest[most:])] * (len(values) > most)
    start = min(_faint_run(one, values) for one in odds)
    stop = len(values) - min(_faint_run(one, values[::-1]) for one in odds)
    start, stop = start if start > 1 else 0, stop if stop < len(values) - 1 else len(values)
    rows = [Row(f"{label_of(values[start - 1])} or less", values[:start])] if start else []
    rows += _ranges(values[start:stop], most)
    return rows + ([Row(f"{label_of(values[stop])} or more", values[stop:])] if stop < len(values) else [])


def _faint_run(odds: Distribution, values: Sequence[Any]) -> int:
    """How many of the first values are, all together, too unlikely to show."""
    left = math.ceil(_FAINT * sum(odds.weights.values()))
    for count, value in enumerate(values):
        left -= odds.weights.get(value, 0)
        if left <= 0:
            return count
    return len(values)


def _ranges(values: list[Any], most: int) -> list[Row]:
    if len(values) <= most:
        groups = [[value] for value in values]
    elif all(type(value) is int for value in values):
        least = -((values[0] - values[-1] - 1) // most)
        power = 10 ** (len(str(least)) - 1)
        width = next(step * power for step in (1, 2, 5, 10) if step * power >= least)
        groups = [list(group) for _, group in groupby(values, lambda value: (value - 1) // width)]
    else:
        size = -(-len(values) // most)
        groups = [values[start : start + size] for start in range(0, len(values), size)]
    return [Row(" to ".join(dict.fromkeys(map(label_of, (group[0], group[-1])))), group) for group in groups]


def weight_of(odds: Distribution, row: Row) -> int:
    return sum(odds.weights.get(value, 0) for value in row.values)
