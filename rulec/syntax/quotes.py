"""Where quoted text ends, and where the braces in it are."""

import re
from collections.abc import Iterator

from rulec.syntax.characters import QUOTES

_MARK = re.compile(rf"\\[\\{QUOTES}]|[{{}}{QUOTES}]")
_ESCAPE = re.compile(rf"\\([\\{QUOTES}])")
_PIECE = re.compile(r"\{\{|\}\}|\{")
_CLOSING = {'"': '"', "“": "”", "”": "”", "„": "“”", "‟": "”"}


def loose_end(line: str, start: int) -> int | None:
    """Where a text ends that has an unclosed brace, or that closes with another kind of quote than it opened with."""
    end = closing(line, start, braces=False)
    return end or next((mark.end() for mark in _MARK.finditer(line, start + 1) if mark[0] in QUOTES), None)


def closing(line: str, start: int, braces: bool = True) -> int | None:
    """The position past the partner of the quote or brace at `start`, with all that nests between them."""
    opened = [line[start]]
    position = start + 1
    while mark := _MARK.search(line, position):
        found, position = mark[0], mark.end()
        if opened[-1] == "{":
            if found == "}":
                opened.pop()
            elif found in QUOTES:
                opened.append(found)
        elif found in _CLOSING[opened[-1]]:
            opened.pop()
        elif found == "{" and line.startswith("{", position):
            position += 1
        elif (found == "{" and braces) or found == opened[-1] == "“":
            opened.append(found)
        if not opened:
            return position
    return None


def unescape(text: str) -> str:
    """Text with `\\"` as a quote and `\\\\` as a backslash. Any other backslash is itself."""
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def pieces(text: str) -> Iterator[str | tuple[int, int | None]]:
    """The plain stretches of a text, and for each pair of braces where it starts and, if it is closed, ends."""
    plain, position = [], 0
    while mark := _PIECE.search(text, position):
        plain.append(text[position : mark.start()])
        if mark[0] != "{":
            plain.append(mark[0][0])
            position = mark.end()
            continue
        if any(plain):
            yield "".join(plain)
        end = closing(text, mark.start())
        yield mark.start(), end
        plain, position = [], end or len(text)
    if rest := "".join(plain) + text[position:]:
        yield rest
