"""Tables: from an author's lines to typed rows, in which every input has been proved to match exactly one."""

from rulec.analysis.tables.table import read_table

__all__ = ["read_table"]
