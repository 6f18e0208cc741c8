"""`rulec fight --runs`: the workers, the progress bar and the report."""

from __future__ import annotations

import math
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING

import click
from rich.cells import cell_len

from rulec.cli.output import console, safe
from rulec.evaluate.fight_log import Cast
from rulec.evaluate.simulation import Simulation, simulate
from rulec.odds.statistics import interval
from rulec.runtime.numbers import Number, number_text
from rulec.runtime.values import Record

if TYPE_CHECKING:
    from rulec.evaluate.session import Session

_WORTH_SHARING = 1.0  # Seconds of fighting below which starting workers would take longer than it saves.
_MOST_WORKERS = 61  # Windows allows no more.
_BARS = 20
_BAR_WIDTH = 30


def play_runs(
    session: Session, combat: str, sides: Sequence[Sequence[Record]], runs: int, seed: int, workers: int | None
) -> Simulation:
    """Simulate on so many workers, or on every core if the work is worth it."""
    if workers is None:
        sample, began = min(runs, 1 + 64 // sum(map(len, sides))), time.perf_counter()
        simulate(session, combat, sides, sample, seed=seed)
        workers = _cores() if (time.perf_counter() - began) / sample * runs > _WORTH_SHARING else 1
    with _pool(min(workers, runs, _MOST_WORKERS)) as executor, _progress(runs) as progress:
        return simulate(session, combat, sides, runs, seed=seed, executor=executor, progress=progress)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int) -> Iterator[Executor | None]:
    """Workers that leave Ctrl-C to this process. Tasks are short, so it need not wait long for them."""
    if workers < 2:
        yield None
        return
    deaf = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), signal.signal, deaf)
    try:
        usual = signal.signal(*deaf)  # Workers inherit this, which covers the time that they take to start.
        try:
            for _ in range(workers):
                pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, usual)
        yield pool
    except BrokenProcessPool:
        raise click.ClickException("A worker process was stopped. Try again with --workers 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _progress(runs: int) -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress

    with Progress(console=console(err=True), transient=True) as bar:
        task = bar.add_task("Fighting", total=runs)
        yield lambda done: bar.update(task, completed=done)


def report_lines(cast: Cast, result: Simulation) -> Iterator[str]:
    """Who won, how long it took, who fell and what they did."""
    runs, sides = result.runs, range(1, len(result.wins) + 1)
    outcomes = [(f"{cast.side(side)} wins", result.wins[side - 1]) for side in sides]
    outcomes += [("Draw: nobody left", result.draws - result.at_limit), ("Draw: at the limit", result.at_limit)]
    rows = [(name, f"{n:,}", percent(n / runs), " to ".join(map(percent, interval(n, runs)))) for name, n in outcomes]
    yield from table(("Outcome", "Fights", "Share", "95% interval"), rows)
    yield from _histogram("Rounds" if cast.combat.has_rounds else "Time", result)
    yield from _casualties(cast, result)
    uses = [
        (cast.action(action), str(side), f"{n:,}", f"{n / runs:.2f}", f"{result.wasted[side - 1].get(action, 0):,}")
        for side in sides
        for action, n in result.used[side - 1].items()
    ]
    yield from table(("Action", "Side", "Used", "A fight", "Wasted"), uses)


def _histogram(title: str, result: Simulation) -> Iterator[str]:
    bins = _binned(result.lengths)
    tallest = max(bins.values())
    rows = [(name, f"{n:,}", percent(n / result.runs)) for name, n in bins.items()]
    bars = ["", "", *("█" * round(n / tallest * _BAR_WIDTH) for n in bins.values())]
    for line, bar in zip(table((title, "Fights", "Share"), rows), bars, strict=True):
        yield f"{line}  {bar}".rstrip()
    mean = Fraction(sum(length * n for length, n in result.lengths.items()) / Fraction(result.runs))
    yield f"Mean {number_text(round(mean, 2))}, longest {number_text(max(result.lengths))}."


def _binned(lengths: dict[Number, int]) -> dict[str, int]:
    """The counts in at most about twenty bars of equal width, the empty ones included."""
    low, high = min(lengths), max(lengths)
    whole = all(type(length) is int for length in lengths)
    if not whole and len(lengths) <= _BARS:
        return {number_text(length): n for length, n in lengths.items()}
    widths = (Fraction(10) ** power * step for power in range(0 if whole else -2, 2000) for step in (1, 2, 5))
    width = next(width for width in widths if (high - low) / width < _BARS)
    counts = Counter[int]()
    for length, n in lengths.items():
        counts[math.floor(length / width)] += n

    def name(bar: int) -> str:
        first, following = number_text(bar * width), (bar + 1) * width
        if not whole:
            return f"{first} to under {number_text(following)}"
        return first if width == 1 else f"{first} to {following - 1}"

    return {name(bar): counts[bar] for bar in range(min(counts), max(counts) + 1)}


def _casualties(cast: Cast, result: Simulation) -> Iterator[str]:
    rows, names = [], iter(cast.fighters)
    for side, (fallen, fled) in enumerate(zip(result.casualties, result.fled, strict=True), 1):
        share = percent(sum(fallen) / len(fallen) / result.runs)
        rows.append((cast.side(side), share, f"{sum(fallen) / result.runs:.2f}", percent(fled / result.runs)))
        each = [(f"  {next(names)}", percent(n / result.runs), "", "") for n in fallen]
        rows += each if 1 < len(each) <= _BARS else []
    shown = 4 if any(result.fled) else 3
    yield from table(("Casualties", "Out", "A fight", "Side flees")[:shown], [row[:shown] for row in rows])


def percent(share: float | Fraction) -> str:
    """A share, never rounded to a certainty that it is not."""
    text = f"{float(share):.2%}"
    return "<0.01%" if share > 0 and text == "0.00%" else ">99.99%" if share < 1 and text == "100.00%" else text


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """An empty line, then the rows in columns: the first to the left and the rest to the right."""
    cells = [[safe(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for first, *rest in cells:
        others = "".join(f"  {cell:>{width}}" for cell, width in zip(rest, widths[1:], strict=True))
        yield f"{first}{' ' * (widths[0] - cell_len(first))}{others}".rstrip()
