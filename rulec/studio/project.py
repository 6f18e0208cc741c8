"""A folder of rulebooks as the page sees it: saved files, with unsaved text laid over them."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from rulec.analysis.merging import COMMAND_LINE
from rulec.diagnostics import NOWHERE, Diagnostic, RulebookError, Source, Span
from rulec.project import Book, open_book
from rulec.project.findings import excerpt
from rulec.project.loader import FileLoader
from rulec.project.paths import real
from rulec.report.terminal import safe

Json: TypeAlias = dict[str, Any]

_BOOKS_KEPT = 4


class Project:
    """Opens the rulebooks under `root`. Paths are relative to it, with forward slashes.

    An edition is a rulebook that compiled, as data: its path and the text of each file that it read. The page holds
    the last good one and sends it with each question, so any backend can answer, even one that has just started.
    """

    def __init__(self, root: Path) -> None:
        self.root = real(root)
        self._books: dict[str, Book] = {}

    def loader(self, texts: Mapping[str, str]) -> FileLoader:
        """A loader for which these texts stand in for the saved files."""
        return FileLoader([self.root], unsaved={real(self.root / path): encoded(text) for path, text in texts.items()})

    def edition(self, path: str, book: Book, texts: Mapping[str, str]) -> Json:
        """A compiled rulebook as the page holds it. A file that is not among the `texts` is read from the folder."""
        used = {name: text for name, text in texts.items() if real(self.root / name) in book.files}
        saved = [file.read_bytes() for file in sorted(book.files - {real(self.root / name) for name in used})]
        name = hashlib.sha256(ascii((path, sorted(used.items()), saved)).encode()).hexdigest()[:16]
        self._keep(name, book)
        return {"id": name, "path": path, "texts": used}

    def book(self, edition: Json) -> Book:
        """The rulebook of an edition. Raises RulebookError."""
        known = self._books.pop(edition["id"], None)
        return self._keep(edition["id"], known or self.open(edition["path"], edition["texts"]))

    def open(self, path: str, texts: Mapping[str, str]) -> Book:
        """Any rulebook of the project. Raises RulebookError."""
        return open_book(self.root / path, self.loader(texts))

    def _keep(self, name: str, book: Book) -> Book:
        self._books = dict(list(self._books.items())[1 - _BOOKS_KEPT :]) | {name: book}
        return book

    def relative(self, file: Path | str) -> str:
        return Path(os.path.relpath(file, self.root)).as_posix()

    def path_of(self, source: Source) -> str:
        return self.relative(source.name) if source.name else ""

    def finding(self, found: Diagnostic) -> Json:
        """A finding with its source line."""
        return self._placed(found.span, found.message) | {
            "severity": found.severity,
            "code": found.code,
            "fix": safe(found.fix),
            "notes": [self._placed(note.span, note.text) for note in found.notes],
        }

    def _placed(self, span: Span, message: str) -> Json:
        place = {"path": self.path_of(span.source), "line": span.line, "column": span.column}
        asked = {"source": span.source.text} if span.source.name == COMMAND_LINE else {}
        return place | asked | {"excerpt": excerpt(span), "message": safe(message)}


def encoded(text: str) -> bytes:
    """An editor's text as a file would hold it."""
    return text.encode(errors="replace")


@dataclass
class Question:
    """What the page asked. `report` tells it how a long job is going."""

    project: Project
    given: Json
    report: Callable[[Json], None]

    def __getitem__(self, name: str) -> Any:
        return self.given[name]

    def get(self, name: str, usual: Any = None) -> Any:
        """A value that may be left out, null or empty."""
        return usual if self.given.get(name) in (None, "") else self.given[name]

    def whole(self, name: str, least: int | None = None) -> int | None:
        """A whole number that was typed, if one was. Raises RulebookError."""
        text = str(self.get(name, "")).replace(",", "").strip()
        if text and not (re.fullmatch("-?[0-9]{1,30}", text) and (least is None or int(text) >= least)):
            fix = "Type a whole number" + ("." if least is None else f", {least} or more.")
            raise refusal(f"{name.capitalize()} cannot be {text}.", fix)
        return int(text) if text else None

    @property
    def book(self) -> Book:
        """The rulebook that it is about. Raises RulebookError."""
        return self.project.book(self["edition"])


def refusal(message: str, fix: str = "") -> RulebookError:
    """The error for a question that makes no sense, through no fault of the rulebook."""
    return RulebookError([Diagnostic("bad-question", NOWHERE, message, fix)])


def without_flags(text: str) -> str:
    """A report's sentence for the page, which has boxes where the command has flags."""
    return re.sub(r"--(seed|runs)\b", r"\1", text)


def doubts(warnings: Iterable[Diagnostic]) -> list[str]:
    """The warnings of a typed question, as sentences."""
    return [safe(f"{warning.message} {warning.fix}") for warning in warnings]


Answer: TypeAlias = Callable[[Question], Any]
