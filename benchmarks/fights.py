"""Simulated fights of the shipped games, beside the first release and beside a loop written by hand."""

import math
import multiprocessing
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path
from statistics import fmean
from typing import Any

import rulec
from benchmarks.harness import ROOT, Comparison, best_time, peak_memory, report
from benchmarks.release import first_release

TURNS = 3  # The two sides take turns, and each keeps its best time.
SEEDS = range(1, 13)  # Against the first release they take a turn for each of these, and all turns count.
FIGHTS = {
    "Traveller, one against five": ("traveller/house", "melee", 1000, "fighter_r", "[brawler for n in 1..5]"),
    "Palladium, boxer against master": ("palladium/house", "melee", 200, "boxer", "master"),
    "Shadowrun, wrestler against bouncer": ("shadowrun/house", "melee", 600, "wrestler", "bouncer"),
}
PARTY = ("fifth_edition/base", "battle", 100, "party", "ogre + 8 * goblin")
DUELS = 10_000


@contextmanager
def simulator(root: Path, fight: tuple[Any, ...]) -> Iterator[Callable[[int], float]]:
    """The seconds of one fight from a seed, in a process of the rulec that lies under `root`."""
    command = [sys.executable, "-P", ROOT / "benchmarks/peers/fights.py", root, *map(str, fight)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def seconds(seed: int) -> float:
            assert child.stdout
            print(seed, file=child.stdin, flush=True)
            return float(child.stdout.readline())

        yield seconds


def in_turns(ours: tuple[Any, ...], first: Path, theirs: tuple[Any, ...]) -> tuple[float, float]:
    """Each side's mean time. Short turns make both feel any change in the machine's speed."""
    with simulator(ROOT, ours) as one, simulator(first, theirs) as other:
        pairs = [(one(seed), other(seed)) for seed in SEEDS]
    return fmean(pair[0] for pair in pairs), fmean(pair[1] for pair in pairs)


def duels_by_hand(runs: int) -> float:
    """The share of Traveller duels that Fighter R wins against Fighter L, with every DM worked out ahead."""
    uniform, orders = random.Random(1).random, list(permutations(range(3)))

    def blow(dm: int, movable: tuple[int, ...]) -> tuple[int, int]:
        """The throw needed and the damage added, for the DMs that are best moved to damage."""
        ways = [sum(a + b >= 8 - dm + moved for a in range(1, 7) for b in range(1, 7)) for moved in range(4)]
        moved = max(movable, key=lambda moved: ways[moved] * (8 + moved))
        return 8 - dm + moved, 1 + moved

    fresh, weakened = [(blow(dm, (0, 1, 2, 3)), blow(dm - 3, (0, 1))) for dm in (0, -3)]

    def wound(left: list[int], is_unhurt: bool, adds: int) -> None:
        low, high = sorted((int(uniform() * 6) + 1, int(uniform() * 6) + 1))
        for points in (high + adds + low,) if is_unhurt else (high + adds, low):
            for which in (
                orders[int(uniform() * 6)] if is_unhurt else sorted(range(3), key=left.__getitem__, reverse=True)
            ):
                taken = min(points, left[which])
                left[which] -= taken
                points -= taken

    won = 0
    for _ in range(runs):
        right, left, rounds = [10, 7, 7], [9, 7, 7], 0
        while all(right) and all(left):
            rounds += 1
            (r_needs, r_adds), (l_needs, l_adds) = fresh if rounds <= 7 else weakened
            if int(uniform() * 6) + int(uniform() * 6) + 2 >= r_needs:
                wound(left, left == [9, 7, 7], r_adds)
            if int(uniform() * 6) + int(uniform() * 6) + 2 >= l_needs:
                wound(right, right == [10, 7, 7], l_adds)
        won += all(right)
    return won / runs


def clock_time(work: Callable[[], object]) -> float:
    """Seconds by the clock, since work on other cores takes none of this process's CPU time."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def against_first_release() -> list[Comparison]:
    with first_release() as first:
        comparisons = [
            Comparison(work, "the first release", *in_turns(fight, first, fight), at_least=2.5)
            for work, fight in FIGHTS.items()
        ]
        party = in_turns(PARTY, first, FIGHTS["Palladium, boxer against master"])
    ours, theirs = (math.prod(getattr(each, side) for each in comparisons) ** (1 / 3) for side in ("ours", "theirs"))
    work = "Fifth edition, the party against an ogre and 8 goblins"
    return [
        *comparisons,
        Comparison("Those three, geometric mean", "the first release", ours, theirs, at_least=4),
        Comparison(work, "the first release's Palladium duel", *party, at_most=2),
    ]


def run() -> list[Comparison]:
    book = rulec.load(ROOT / "rulebooks/traveller/house.rulec")

    def duels(runs: int, pool: ProcessPoolExecutor | None = None) -> Any:
        return book.simulate("melee", "fighter_r", "fighter_l", runs=runs, seed=1, executor=pool)

    played = duels(DUELS)
    assert abs(played.wins[0] / DUELS - duels_by_hand(DUELS)) < 0.02
    one, by_hand = best_time(lambda: duels(DUELS), TURNS), best_time(lambda: duels_by_hand(DUELS))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert duels(DUELS, pool) == played  # This also starts the workers.
        pairs = [[clock_time(lambda on=on: duels(3 * DUELS, on)) for on in (pool, None)] for _ in range(TURNS)]
    shared, alone = map(min, zip(*pairs, strict=True))
    memory, more_memory = peak_memory(lambda: duels(DUELS // 10)), peak_memory(lambda: duels(DUELS))
    return [
        *against_first_release(),
        Comparison("Traveller, a duel", "a loop written by hand", one / DUELS, by_hand / DUELS),
        Comparison(f"{3 * DUELS:,} duels, two running workers", "one core", shared, alone, at_least=1.7),
        Comparison(
            "Ten times the duels: memory", f"{DUELS // 10:,} duels", more_memory, memory, at_most=2, unit="bytes"
        ),
    ]


if __name__ == "__main__":
    report(run())
