"""Printable sheets: `compose` turns a rulebook into one model, and a renderer for each format prints it."""

from collections.abc import Sequence
from importlib import import_module

from rulec.sheets.model import LAYOUTS, PAPERS, Options, Paper, Sheet

__all__ = ["FORMATS", "LAYOUTS", "PAPERS", "Sheet", "render"]

# A file's ending, and the module here whose `render(sheet, options)` writes it.
FORMATS = {"pdf": "pdf", "html": "html", "md": "markdown"}


def render(
    sheet: Sheet, format: str, paper: Paper = "a4", pages: int | None = None, fonts: Sequence[str] = ()
) -> bytes:
    """The file for a sheet. Only a PDF uses `pages` and `fonts`, or can raise RulebookError."""
    renderer = import_module(f"{__name__}.{FORMATS[format]}")
    data: bytes = renderer.render(sheet, Options(paper, pages, tuple(fonts)))
    return data
