"""The tour's brawl, veteran against thug, as a bare loop on the d20 package."""

import json
import random
import sys
import time

import d20


def brawl() -> int:
    """The winning side, or 0. The veteran has +3 to hit and does 2d6+1; the thug has -6 and does 1d6+1."""
    veteran = thug = 12
    while veteran > 0 and thug > 0:
        if d20.roll("2d6").total + 3 >= 8:
            thug -= max(1, d20.roll("2d6+1").total)
        if d20.roll("2d6").total - 6 >= 8:
            veteran -= max(1, d20.roll("1d6+1").total)
        brawl.rounds += 1
    return 1 if veteran > 0 else 2 if thug > 0 else 0


runs, repeat = map(int, sys.argv[1:])
random.seed(1)
times = []
for _ in range(repeat):
    brawl.rounds, start = 0, time.process_time()
    wins = sum(brawl() == 1 for _ in range(runs))
    times.append((time.process_time() - start) / runs)
print(json.dumps({"seconds": min(times), "won": wins / runs, "rounds": brawl.rounds / runs}))
