"""Runs generated code in memory: constants, examples, charts, explanations, fights and differences."""
