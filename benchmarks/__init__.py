"""Each module with a `run()` measures rulec beside a peer; `python -m benchmarks` runs them all."""
