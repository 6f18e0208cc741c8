"""Looking up a table of 100 rows with two keys, against the zen-engine rules engine."""

import random
import tempfile
from pathlib import Path

from benchmarks.harness import Comparison, best_time, peak_memory, peer, report
from benchmarks.resolver import resolver


def run() -> list[Comparison]:
    chance = random.Random(1)
    kinds = [f"kind_{number}" for number in range(10)]
    rows = [(kind, low, low + 9, chance.randint(-50, 50)) for kind in kinds for low in range(1, 101, 10)]
    asked = [(chance.choice(kinds), chance.randint(1, 100)) for _ in range(2_000)]
    lines = [
        f"choice Kind: {', '.join(kinds)}",
        "table bonus(kind: Kind, score: 1..100):",
        "  | Kind | Score | Bonus |",
    ]
    lines += [f"  | {kind} | {low}-{high} | {bonus} |" for kind, low, high, bonus in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.rulec")
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        rules = resolver(path)
    bonus, keys = rules.bonus, [(rules.Kind(kind), score) for kind, score in asked]

    def ours() -> list[int]:
        return [bonus(kind, score) for kind, score in keys]

    theirs = peer("table", data={"rows": rows, "asked": asked})
    assert ours() == theirs["answers"]
    time = best_time(ours, number=10) / len(asked)
    peak = peak_memory(lambda: bonus(*keys[0]))
    work = "A 100-row table with two keys"
    return [Comparison(work, f"zen-engine, {theirs['way']}", time, theirs["seconds"], at_least=20, peak_bytes=peak)]


if __name__ == "__main__":
    report(run())
