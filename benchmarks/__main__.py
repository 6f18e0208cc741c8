"""Runs the benchmarks that are named, or all of them, and prints one table."""

import importlib
import os
import pkgutil
import platform
import sys
from pathlib import Path

from benchmarks.harness import Comparison, report


def main(wanted: list[str]) -> None:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in names if not name.startswith("_")}
    runs = {name: module.run for name, module in modules.items() if hasattr(module, "run")}
    if unknown := [name for name in wanted if name not in runs]:
        raise SystemExit(f"There is no benchmark called {unknown[0]}. Choose from: {', '.join(runs)}")
    comparisons: list[Comparison] = []
    for name in wanted or runs:
        print(f"Running {name}...", file=sys.stderr)
        comparisons += runs[name]()
    print(f"\nPython {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    report(comparisons)
    missed = sum(not comparison.met for comparison in comparisons)
    print(f"\nTargets missed: {missed}." if missed else "\nEvery target is met.")


if __name__ == "__main__":
    main(sys.argv[1:])
