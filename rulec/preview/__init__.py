"""The live page: a rulebook's sheet, its mistakes, and a form to try its rules."""
