"""An expression under both rulebooks: exactly if it can be, and otherwise sampled with the same dice in each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, repeat
from typing import Any, NamedTuple

from rulec import ir
from rulec.diagnostics import Diagnostic, RulebookError
from rulec.diff.figures import FAILED, chance_figure, figure_of, figures_of, paired, with_bounds
from rulec.diff.model import TOO_BIG, Comparison, Figure, Movement
from rulec.evaluate.estimating import Estimator, Reading
from rulec.evaluate.sampling import Sampler
from rulec.evaluate.session import Session
from rulec.evaluate.workers import Interrupted, crew
from rulec.odds import Distribution, Spread, TooBig, failure
from rulec.report import statistics
from rulec.report.answers import Answer, exact_answers, fields_of
from rulec.runtime.errors import RuleError
from rulec.sheets.notation import field_values


class Question(NamedTuple):
    """An expression as each rulebook reads it, or the reason why that one cannot."""

    text: str
    old: tuple[Session, ir.Expr] | str
    new: tuple[Session, ir.Expr] | str
    warnings: Sequence[Diagnostic] = ()


def answer_both(question: Question, runs: int | None, seed: int) -> Comparison:
    """An expression's value; or if it throws dice, its chance, its mean and range, or the chance of each outcome.

    Raises Interrupted.
    """
    given = {"old": question.old, "new": question.new}
    notes = [f"Not in the {side} rulebook: {each}" for side, each in given.items() if isinstance(each, str)]
    sides = [None if isinstance(each, str) else _Side(*each) for each in given.values()]
    known = [side for side in sides if side]
    rolls = any(side.session.program.traits(side.expr).rolls for side in known)
    for side in known:
        side.work_out(rolls)
    too_big = [side for side in known if side.is_too_big]
    pairs: dict[str, Counter[tuple[Any, Any]]] = {}

    def comparison() -> Comparison:
        is_sampled = any(side.runs for side in known)
        rows = paired(*(side.figures(is_sampled) if side else {} for side in sides))
        if sides[0] and sides[1] and not any(side.is_too_big for side in known):
            rows = [_with_zero_chances(row, sides[0], sides[1]) for row in rows]
        rows = [_with_paired_bounds(with_bounds(row), pairs) for row in rows]
        return Comparison(question.text, rows, notes=(*notes, *[TOO_BIG] * bool(too_big and not runs)))

    if too_big and runs:
        operands = [side.expr.operand for side in too_big if isinstance(side.expr, ir.Odds)]
        if rolls or len(operands) == len(too_big):
            try:
                _sample(too_big, [side.expr for side in too_big] if rolls else operands, runs, seed, pairs)
            except KeyboardInterrupt:
                raise Interrupted(comparison()) from None
        else:
            for number, side in enumerate(too_big):
                with side.running():
                    side.reading = Estimator(side.session, side.expr, {}, f"{seed} {number}").read(runs)
    return comparison()


class _Side:
    """What is known of the expression in one rulebook: a `reading` if it throws no dice, and otherwise odds."""

    def __init__(self, session: Session, expr: ir.Expr) -> None:
        self.session, self.expr = session, expr
        self.reading: Reading | None = None
        self.exact: dict[str, Answer] = {}
        self.counts: dict[str, Counter[Any]] = {}  # By field, how often each outcome came up.
        self.types: dict[str, ir.Type] = dict(_leaves(session.book, expr.type))
        self.runs = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            raise RulebookError([self.session.failure(error, self.expr.span)]) from None

    def work_out(self, rolls: bool) -> None:
        with self.running():
            try:
                if rolls:
                    self.exact = {answer.field: answer for answer in exact_answers(self.session.odds, "", self.expr)}
                else:
                    self.reading = Reading(self.session.value(self.expr))
            except TooBig:
                pass

    @property
    def is_too_big(self) -> bool:
        return not (self.reading or self.runs or (self.exact and all(each.odds for each in self.exact.values())))

    def runs_of(self, field: str) -> int:
        return 0 if field in self.exact and self.exact[field].odds else self.runs

    def figures(self, is_sampled: bool) -> dict[str, Figure]:
        """Samples give no range. Nor is their `winner` a number, though some may hold no draw."""
        if self.reading:
            return {"Value": figure_of(self.session.book, self.reading, self.expr.type)}
        answers = {**self.exact, **{field: self._sampled(field) for field in self.counts if self.runs_of(field)}}
        figures: dict[str, Figure] = {}
        for field, answer in answers.items():
            by_outcome = is_sampled and isinstance(self.types.get(field), ir.OptionalType)
            figures |= figures_of(answer, len(answers) == 1 and not is_sampled, by_outcome)
        return {"Value": next(iter(figures.values()))} if isinstance(self.expr, ir.Odds) and self.runs else figures

    def _sampled(self, field: str) -> Answer:
        weights = dict(self.counts[field])
        errors = {failure(RuleError("")): weights.pop(FAILED)} if FAILED in weights else {}
        return Answer("", field, Distribution(Spread(weights, self.runs, errors), self.runs))

    def outcomes(self, expr: ir.Expr, runs: int, seed: int) -> Iterator[dict[str, Any]]:
        """Each run's outcome, field by field."""
        with self.running():
            for outcome in chain.from_iterable(
                each.outcomes for each in Sampler(self.session, expr, {}, seed).batches(runs)
            ):
                if isinstance(outcome, RuleError) and expr is not self.expr:
                    raise outcome
                yield {field: _follow(outcome, field) for field in self.types}


def _leaves(book: ir.Rulebook, type: ir.Type, path: str = "") -> Iterator[tuple[str, ir.Type]]:
    fields = fields_of(type, book)
    yield from () if fields else [(path, type)]
    for name, inner in fields.items():
        yield from _leaves(book, inner, f"{path}.{name}" if path else name)


def _follow(value: Any, path: str) -> object:
    if isinstance(value, RuleError):
        return FAILED
    for name in filter(None, path.split(".")):
        value = field_values(value)[name]
    return value


def _sample(
    sides: Sequence[_Side], exprs: Sequence[ir.Expr], runs: int, seed: int, pairs: dict[str, Counter[tuple[Any, Any]]]
) -> None:
    """A run has the same dice on both sides, so a rule that seldom matters is not lost in the luck of the rest."""
    crew().expect(runs * len(sides))
    for found in zip(*map(_Side.outcomes, sides, exprs, repeat(runs), repeat(seed)), strict=True):
        for side, outcome in zip(sides, found, strict=True):
            for field, value in outcome.items():
                side.counts.setdefault(field, Counter())[value] += 1
            side.runs += 1
        for field in found[0].keys() & found[1].keys() if found[1:] else ():
            pairs.setdefault(field, Counter())[found[0][field], found[1][field]] += 1


def _with_zero_chances(row: Movement, old: _Side, new: _Side) -> Movement:
    """An outcome that only one side lists did not happen on the other."""
    known = row.before or row.after
    if not known or not known.is_outcome:
        return row
    nil = [chance_figure(Fraction(), side.runs_of(known.field), known.holds) for side in (old, new)]
    before, after = (each._replace(field=known.field) for each in nil)
    return Movement(row.case, row.before or before, row.after or after)


def _with_paired_bounds(row: Movement, pairs: dict[str, Counter[tuple[Any, Any]]]) -> Movement:
    before, after, moved = row.before, row.after, row.difference
    if not (before and before.runs and after and after.runs and after.field in pairs) or moved is None:
        return row
    counts, holds = pairs[after.field], after.holds
    if holds:
        changes = Counter[int]()
        for (was, now), count in counts.items():
            changes[holds(now) - holds(was)] += count
        return row._replace(bounds=statistics.paired(changes[1], changes[-1], counts.total()))
    amounts = ((statistics.amount(was), statistics.amount(now), count) for (was, now), count in counts.items())
    steps = [(now - was, count) for was, now, count in amounts if was is not None and now is not None]
    moments = statistics.Moments().after(steps)
    return row._replace(bounds=moments.bounds) if moments.runs == counts.total() else row
