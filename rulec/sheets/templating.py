"""Filling in the Jinja2 templates of the text formats."""

from collections.abc import Callable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulec.sheets.grids import folds
from rulec.sheets.model import CHANGED, NOTICE, Options, Sheet


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("rulec.sheets"),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def fill(template: str, sheet: Sheet, options: Options, **helpers: Callable[..., object]) -> bytes:
    """A template filled in with a sheet. It can call the helpers, and `folds`."""
    shared = {"sheet": sheet, "paper": options.paper, "notice": NOTICE, "CHANGED": CHANGED, "folds": folds}
    return _environment().get_template(template).render(shared | helpers).encode()
