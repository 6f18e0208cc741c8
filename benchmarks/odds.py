"""Exact odds against icepool, from a checked rulebook to a list of fractions, with every cache cold.

Neither side counts reading its source and defining its classes. rulec gets a new session each time, so planning the
question and compiling its pieces are counted.
"""

import gc
import time
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean

from benchmarks.harness import Comparison, peak_memory, peer, report
from rulec import ir
from rulec.evaluate.session import Session
from rulec.project import open_book
from rulec.runtime.values import to_json

QUESTIONS = {
    "sum": ("100d6", "100d6"),
    "keep": ("The highest 5 of 20d10", "20d10kh5"),
    "opposed": ("Opposed pools of 12 open-ended dice", "opposed(12, 8, 12, 5)"),
    "botch": ("30 open-ended dice against 8, with a botch flag", "outcome(30, 8)"),
    "duel": ("A duel to 21 hit points", "duel(21, 21)"),
    "battle": ("A battle of 20 against 20", "battle(20, 20)"),
}
REPEATS = 9
MOST_BYTES = 500_000_000


def _loaded(book: ir.Rulebook) -> Session:
    session = Session(book)
    for name in book.records:
        session.record(name)
    return session


def _answer(session: Session, expr: ir.Expr) -> list[tuple[object, Fraction]]:
    found = session.odds.distribution(expr)
    assert not found.cut and not found.errors
    return found.outcomes


def _compare(name: str, ways: list[str]) -> Comparison:
    book = open_book(Path(__file__).with_suffix(".rulec"))
    title, question = QUESTIONS[name]
    expr, times = book.expression(question, throw=True), []
    for _ in range(REPEATS):
        session = _loaded(book.ir)
        gc.collect()
        start = time.process_time()
        outcomes = _answer(session, expr)
        times.append(time.process_time() - start)
    tried = {way: peer("odds", name, way) for way in ways}
    for way, result in tried.items():
        assert result["outcomes"] == [[to_json(value), str(chance)] for value, chance in outcomes], way
    fastest = min(ways, key=lambda way: tried[way]["seconds"])
    theirs = min(peer("odds", name, fastest)["seconds"] for _ in range(REPEATS))
    peak = peak_memory(lambda: _answer(_loaded(book.ir), expr))
    assert peak < MOST_BYTES
    return Comparison(f"Odds: {title}", "icepool", min(times), theirs, at_least=1, peak_bytes=peak)


def run() -> list[Comparison]:
    found = [_compare(name, ways) for name, ways in peer("odds").items()]
    ours, theirs = geometric_mean(one.ours for one in found), geometric_mean(one.theirs for one in found)
    return [*found, Comparison("Odds: geometric mean of the six", "icepool", ours, theirs, at_least=5)]


if __name__ == "__main__":
    report(run())
