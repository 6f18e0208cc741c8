"""Times `simulate` in whichever rulec lies under the given folder, on that folder's own rulebooks.

It reads a seed from each line of its input, and answers with the CPU seconds of one fight.
"""

import sys
import time

root, book, combat, runs, *sides = sys.argv[1:]
sys.path.insert(0, root)

import rulec  # noqa: E402

assert rulec.__file__.startswith(root)
rules = rulec.load(f"{root}/rulebooks/{book}.rulec")
rules.simulate(combat, *sides, runs=1, seed=0)  # This compiles the rules.
for seed in sys.stdin:
    start = time.process_time()
    counts = rules.simulate(combat, *sides, runs=int(runs), seed=int(seed))
    print((time.process_time() - start) / counts.runs, flush=True)
