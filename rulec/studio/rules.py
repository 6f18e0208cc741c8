"""Rolls an expression, or works out its odds, as the data that the page draws."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from typing import Any

from rulec import ir
from rulec.diagnostics import Diagnostic
from rulec.evaluate.explain import Trace
from rulec.evaluate.sampling import sample
from rulec.odds import Distribution
from rulec.project import Book
from rulec.report.answers import by_field, exact_answers
from rulec.report.rows import Row, bands, weight_of
from rulec.report.statistics import is_numeric
from rulec.report.terminal import safe
from rulec.runtime.dice import Dice
from rulec.runtime.errors import RuleError
from rulec.runtime.kinds import Per, key_of
from rulec.runtime.numbers import Percent
from rulec.runtime.roller import Roller
from rulec.runtime.values import default_label, to_source, to_text
from rulec.studio.parts import USUAL_TIMES, Part, by_interest, charted_parts, entries_of, is_listed_whole, result_parts
from rulec.studio.project import Answer, Json, Question, doubts, refusal
from rulec.studio.sampling import in_stages, seed_of
from rulec.words import counted, decimal_text, percent_text

_MOST_BARS = 50
_LONGEST_TEXT = 600
_MOST_ERRORS = 5
_TRIAL_THROWS = 60
_TRIAL_SECONDS = 0.3


class _Asked:
    """Reads expressions with the sides that a question sets up, and the `per` values that it has names for."""

    def __init__(self, question: Question) -> None:
        self.book = question.book.among(question.get("among", "").strip() or None)
        self.warnings: list[Diagnostic] = []
        self._values = {name: self._per(entered) for name, entered in question.get("per", {}).items()}

    def _per(self, entered: Json) -> tuple[ir.Type, Any]:
        """The language has no way to write a `per` value whose entries differ."""
        book = self.book
        type = next(field.type for field in book.ir.records[entered["record"]].fields if field.name == entered["field"])
        assert isinstance(type, ir.PerType)

        def value(text: str, expected: ir.Type) -> Any:
            expr = book.expression(text, expected)
            with book.running(expr.span):
                return book.session.value(expr)

        entries = {
            key_of(tuple(map(value, keys, type.keys))): value(text, type.value) for keys, text in entered["entries"]
        }
        return type, Per(value(entered["usual"], type.value), entries)

    def expression(self, text: str, throw: bool = True) -> ir.Expr:
        def filled(part: ir.Expr) -> ir.Expr:
            if isinstance(part, ir.Local) and part.name in self._values:
                return ir.Literal(part.span, part.type, self._values[part.name][1])
            return ir.map_children(part, filled)

        names = {name: type for name, (type, _) in self._values.items()}
        expr = self.book.expression(text, throw=throw, names=names, warn=self.warnings.extend)
        return filled(expr) if self._values else expr


def _roll(question: Question) -> Json:
    """One roll: its value, a field at a time, and the tree behind it. Any dice in the value are thrown too."""
    asked, roller = _Asked(question), Roller(question.whole("seed"))
    book, expr = asked.book, asked.expression(question["expression"], throw=False)
    with book.running(expr.span):
        value, trace = book.session.explain(expr, roller)
        steps, given = trace.children, {}
        if len(steps) == 1 and steps[0].kind == "call":  # The page shows the call and its result already.
            steps, given = steps[0].children, steps[0].arguments
        is_action = isinstance(expr, ir.Call) and isinstance(book.ir.functions.get(expr.name), ir.Action)
        values = list(_values(book, expr, value, given if is_action else {}, roller))
    more = [{"text": f"… and {trace.left_out:,} more", "children": []}] if trace.left_out else []
    return {"values": values, "trace": [*map(_step, steps), *more]}


def _values(book: Book, expr: ir.Expr, value: object, given: Mapping[str, object], roller: Roller) -> Iterator[Json]:
    """Each part of a result. Of the fighters that an action was `given`, only what it changed is shown."""
    for whole in list(result_parts(book, expr.type)) or [Part("", "Result", expr.type)]:
        owner, _, rest = whole.path[1:].partition(".")
        is_split = isinstance(whole.type, ir.PerType) and is_listed_whole(book, whole.type)
        for part in entries_of(book, whole) if is_split else [whole]:
            now = part.read(value)
            card = {"path": part.path, "label": part.label, "text": _text(now)}
            if rest and owner in given:
                before = part._replace(path=f".{rest}").read(given[owner])
                yield from [card | {"note": f"was {_text(before)}"}] * (before != now)
            elif isinstance(now, Dice):
                total = book.session.value(ir.Roll(expr.span, ir.INT, ir.Literal(expr.span, ir.DICE, now)), roller)
                yield card | {"text": _text(total), "note": f"on {_text(now)}"}
            elif not given or USUAL_TIMES.get(part.path, ()) != now:
                yield card


def _step(trace: Trace) -> Json:
    return {"text": safe(trace.heading), "children": [_step(child) for child in trace.children]}


def _text(value: object) -> str:
    """A value as a sheet would word it, unless it has fields or is empty."""
    is_plain = not hasattr(value, "to_dict") and not (isinstance(value, tuple) and any(map(_is_nested, value)))
    text = (to_text(value) if is_plain else "") or to_source(value)
    return safe(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")


def _is_nested(value: object) -> bool:
    return isinstance(value, tuple) or hasattr(value, "to_dict")


def _part_odds(question: Question) -> Json:
    """The odds of one part of a call's result: the `part` asked for, or else the likeliest one that varies."""
    asked, call = _Asked(question), question["expression"]
    rule = asked.book.ir.functions[question["rule"]]
    asked.expression(call)
    parts = charted_parts(asked.book, rule)
    if not parts:
        raise refusal("No part of this result can be charted.")
    varying = _varying(asked, call, parts)
    wanted = [part for part in parts if part.path == question.given.get("part")]
    part = [*wanted, *by_interest(rule, varying or parts)][0]
    shown = [each for each in parts if each is part or each in varying or not each.is_one_of_many]
    listed = [{"path": each.path, "label": each.label, "varies": each in varying} for each in shown]
    about = {"parts": listed, "part": part.path, "expression": part.of(call)}
    expr, session = asked.expression(part.of(call)), asked.book.session
    question.report({"done": 0, "total": 0, "sofar": about})
    with asked.book.running(expr.span):
        if runs := question.whole("runs", 1):
            seed = seed_of(question)
            return in_stages(question, runs, lambda runs: about | _chart(sample(session, expr, runs, seed)))
        return about | _chart(session.odds.distribution(expr))


def _varying(asked: _Asked, call: str, parts: list[Part]) -> list[Part]:
    """The parts that differ among a few trial throws."""
    whole, session = asked.expression(call, throw=False), asked.book.session
    roller, results, end = Roller(0), list[object](), time.monotonic() + _TRIAL_SECONDS
    for _ in range(_TRIAL_THROWS):
        with suppress(RuleError):
            results.append(session.value(whole, roller))
        if time.monotonic() > end and len(results) > 5:
            break
    return [part for part in parts if part.type == ir.DICE or len(set(map(part.read, results))) > 1]


def _odds(question: Question) -> Json:
    """A chart for each of the `expressions`, or for each field of one that gives a record."""
    asked, runs, seed = _Asked(question), question.whole("runs", 1), seed_of(question)
    book, exprs = asked.book, {text: asked.expression(text) for text in question["expressions"]}

    def work(runs: int) -> Json:
        charts = []
        for text, expr in exprs.items():
            with book.running(expr.span):
                if runs:
                    answers = list(by_field(text, sample(book.session, expr, runs, seed)))
                else:
                    answers = exact_answers(book.session.odds, text, expr)
            for _, field, found in answers:
                too_big = {"bars": [], "notes": ["This has too many outcomes to work out."]}
                label = ": ".join(map(default_label, field.split("."))) if field else ""
                charts.append({"title": text, "field": label} | (too_big if found is None else _chart(found)))
        return {"charts": charts, "warnings": doubts(asked.warnings), "seed": str(seed) if runs else None}

    return in_stages(question, runs, work) if runs else work(0)


def _chart(found: Distribution) -> Json:
    """A bar for each outcome, or for each band of them if there are many, and notes on all that has no bar."""
    weights, total, has_order = found.weights, found.total, bool(found.weights) and is_numeric(found)
    notes = []
    if has_order:
        mean = decimal_text(Fraction(found.moment(1), sum(weights.values())))
        unit = "%" * isinstance(next(iter(weights)), Percent)
        notes.append(f"Average: {'about ' if found.cut or found.runs else ''}{mean}{unit}")
        rows = [Row(" to ".join(dict.fromkeys(map(_text, (b[0], b[-1])))), b) for b in bands(found, _MOST_BARS)]
    elif len(weights) <= _MOST_BARS:
        rows = [Row(_text(value), [value]) for value in weights]
    else:
        ranked, kept = sorted(weights, key=lambda value: -weights[value]), _MOST_BARS - 1
        rows = [*(Row(_text(v), [v]) for v in ranked[:kept]), Row(f"{len(ranked) - kept:,} others", ranked[kept:])]
    shares = [Fraction(weight_of(found, row), total) for row in rows]
    tails = list(accumulate(reversed(shares)))[::-1]
    errors, rarer = found.errors[:_MOST_ERRORS], sum(share for _, share in found.errors[_MOST_ERRORS:])
    notes += [f"{percent_text(share)} of the time it fails: {safe(error.reason)}" for error, share in errors]
    notes += [f"{percent_text(rarer)} of the time it fails in other ways."] if rarer else []
    notes += [f"An endless tail with a chance of {percent_text(found.cut)} is left out."] if found.cut else []
    notes += [f"Not exact: counted over {counted(found.runs, 'throw')}."] if found.runs else []
    bars = [
        {
            "label": row.label,
            "share": float(share),
            "percent": percent_text(share),
            "exact": str(share) if total.bit_length() < 200 and not found.runs else "",
            "at_least": percent_text(tail) if has_order else "",
        }
        for row, share, tail in zip(rows, shares, tails, strict=True)
    ]
    return {"bars": bars, "notes": notes}


ANSWERS: dict[str, Answer] = {"roll": _roll, "part_odds": _part_odds, "odds": _odds}
