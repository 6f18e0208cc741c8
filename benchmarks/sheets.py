"""A PDF against headless Chromium printing the same sheet's HTML, and the cost of a long table."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import pypdfium2  # type: ignore[import-untyped]

from benchmarks.harness import ROOT, Comparison, process_cost, report

BOOKS = ("traveller/house", "palladium/house", "shadowrun/house", "gurps/timeline")
RULEC = (sys.executable, "-c", "from rulec.cli import main; main()")
MEMORY_LIMIT = 500_000_000


def run() -> list[Comparison]:
    """Whole processes against each other: rulec from the rulebook's text, Chromium from finished HTML."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [*_against_chromium(folder), *_long_table(folder)]


def _against_chromium(folder: Path) -> list[Comparison]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        raise SystemExit("This benchmark needs Chromium on PATH.")
    comparisons = []
    for book in (ROOT / "rulebooks" / f"{name}.rulec" for name in BOOKS):
        game = book.parent.name
        page, ours, theirs = folder / "sheet.html", folder / "ours.pdf", folder / "theirs.pdf"
        process_cost([*RULEC, "sheet", book, "-o", page], repeat=1)
        printing = [chromium, "--headless", "--no-pdf-header-footer", f"--user-data-dir={folder / 'profile'}"]
        printing += ["--disable-background-networking", f"--print-to-pdf={theirs}", page.as_uri()]
        printing += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        # Chromium works in several processes at once, so both are timed by the clock.
        own = _clock([*RULEC, "sheet", book, "-o", ours])
        other = _clock(printing)
        words = [set(_text(pdf).lower().split()) for pdf in (ours, theirs)]
        assert len(words[0] & words[1]) > 0.9 * len(words[0]), "The two PDFs do not say the same."
        comparisons.append(Comparison(f"The {game} reference as a PDF", "Chromium printing", own, other, at_least=1))
    return comparisons


def _long_table(folder: Path) -> list[Comparison]:
    costs = {}
    for rows in (1, 1_000, 3_000):
        book, pdf = folder / f"rows_{rows}.rulec", folder / "long.pdf"
        lines = [f"  | {row} | Treasure {row} | {row % 9 + 1}d6 | {row * 7} |" for row in range(1, rows + 1)]
        heading = [f"table hoard(entry: 1..{rows}):", "  | Entry | Find | Coins | Worth |"]
        book.write_text("\n".join([*heading, *lines, ""]), encoding="utf-8")
        costs[rows] = process_cost([*RULEC, "sheet", book, "-o", pdf], repeat=3)
        assert _text(pdf).count("Treasure") == rows
    each = {rows: (costs[rows].seconds - costs[1].seconds) / rows for rows in (1_000, 3_000)}
    peak = costs[1_000].peak_bytes
    found = [Comparison("A row of a 3,000-row PDF", "a row of 1,000", each[3_000], each[1_000], at_most=1.5)]
    if peak:
        found.append(Comparison("Memory for a 1,000-row PDF", "the limit", peak, MEMORY_LIMIT, at_most=1, unit="bytes"))
    return found


def _clock(command: Sequence[str | Path]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        process_cost(command, repeat=1)
        times.append(time.perf_counter() - start)
    return min(times)


def _text(pdf: Path) -> str:
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf.read_bytes()))


if __name__ == "__main__":
    report(run())
