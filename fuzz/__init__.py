"""Coverage-guided fuzzing of the parsers, run by `make fuzz` and not in CI."""
