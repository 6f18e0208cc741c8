"""How analysis asks for the files that `extends` and `from` name."""

from typing import Protocol

from rulec.diagnostics import Source
from rulec.syntax.cells import Unreadable


class LoadError(Unreadable):
    """A file that cannot be read; analysis reports it at the place that names the file."""


class Loader(Protocol):
    def load(self, origin: Source, path: str) -> Source:
        """The file at a path relative to `origin`, as one object however it is reached.

        Raises LoadError, or RulebookError for a fault inside the file.
        """
