"""Breaks long lines of generated code at their brackets and loosest operators."""

import re
from collections.abc import Iterator
from typing import NamedTuple

WIDTH = 120
_STEP = "    "
_DEEPEST = 60  # Past this indent, breaking a line gains nothing.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[(\[{]|[)\]}]|, |  # | (?:for|if|else|or|and|[-+=]|[-+=!<>]=|[<>]) ')
_LOOSEST_FIRST = [
    (" for ",),
    (", ",),
    (" if ", " else "),
    (" or ",),
    (" and ",),
    (" == ", " != ", " < ", " <= ", " > ", " >= "),
    (" + ", " - "),
]


class _Parts(NamedTuple):
    """What lies outside all brackets: the marks between operands, and where each pair of brackets opens and closes."""

    marks: list[tuple[int, str]]
    brackets: list[tuple[int, int]]


def _parts(text: str) -> _Parts:
    parts = _Parts([], [])
    depth = opened = 0
    for token in _TOKEN.finditer(text):
        if token[0] in "([{":
            opened = opened if depth else token.start()
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
            if not depth:
                parts.brackets.append((opened, token.start()))
        elif not depth and token[0][0] != '"':
            parts.marks.append((token.start(), token[0]))
            if token[0] == "  # ":
                break
    return parts


def wrapped(lines: list[str]) -> Iterator[str]:
    """The lines of a block, none too long unless it holds a very long name or text."""
    in_docstring = False
    for line in lines:
        text = line.lstrip(" ")
        is_prose = in_docstring or text.startswith('"""')
        if text.startswith('"""'):
            in_docstring = not in_docstring and not _closes_itself(text)
        if is_prose or len(line) <= WIDTH:
            yield line
        else:
            yield from _statement(text, line[: len(line) - len(text)])


def _closes_itself(text: str) -> bool:
    return re.sub(r"\\.", "_", text[3:]).endswith('"""')


def _statement(text: str, indent: str) -> list[str]:
    marks = _parts(text).marks
    if marks and marks[-1][1] == "  # ":
        code, remark = text[: marks[-1][0]], text[marks[-1][0] + 2 :]
        return [indent + remark, *_statement(code, indent)]
    if len(indent + text) <= WIDTH:
        return [indent + text]
    if text.startswith(("def ", "class ")):
        return _at_brackets(text, indent, _parts(text).brackets[0])
    if text.endswith(","):
        return _at_brackets(text, indent)
    assigned = next((start + len(mark) for start, mark in marks if mark in (" = ", " += ", " -= ")), 0)
    keyword = re.match(r"(return|if|raise) |for \S+ in ", text)
    head = text[: keyword.end() if keyword else assigned]
    tail = ":" if text.endswith(":") else ""
    value = text[len(head) : len(text) - len(tail)]
    if head and _parts(value).marks:
        return [f"{indent}{head}(", *_inside(value, indent + _STEP), f"{indent}){tail}"]
    brackets = [pair for pair in _parts(text).brackets if pair[0] >= len(head)]
    return _at_brackets(text, indent, _widest(brackets)) if brackets else [indent + text]


def _widest(brackets: list[tuple[int, int]]) -> tuple[int, int]:
    return max(brackets, key=lambda pair: pair[1] - pair[0])


def _at_brackets(text: str, indent: str, pair: tuple[int, int] | None = None) -> list[str]:
    """A line with the inside of one pair of brackets moved onto lines of its own."""
    brackets = _parts(text).brackets
    if len(indent + text) <= WIDTH or len(indent) > _DEEPEST or not brackets:
        return [indent + text]
    opens, closes = pair or _widest(brackets)
    if closes == opens + 1:
        return [indent + text]
    inner = _inside(text[opens + 1 : closes], indent + _STEP)
    return [indent + text[: opens + 1], *inner, indent + text[closes:]]


def _inside(text: str, indent: str) -> list[str]:
    """Lines for an expression, or a list of them, that stands within brackets."""
    if len(indent + text) <= WIDTH:
        return [indent + text]
    marks = _parts(text).marks
    for kinds in _LOOSEST_FIRST:
        if not any(mark in kinds for _, mark in marks):
            continue
        if kinds == (", ",):
            cuts = [start + 2 for start, mark in marks if mark == ", "]
            text = text.removesuffix(",") + ", "
            items = [text[start : end - 1] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
            return _items(items, indent)
        cuts = [start for start, mark in marks if mark in kinds]
        if kinds == (" for ",):
            cuts = sorted(cuts + [start for start, mark in marks if mark == " if " and start > cuts[0]])
        pieces = [text[start:end].strip() for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        return [line for piece in pieces for line in _inside(piece, indent)]
    return _at_brackets(text, indent)


def _items(items: list[str], indent: str) -> list[str]:
    """One item a line; or, if they are many and short, as many as fit."""
    if len(items) <= 12 or max(map(len, items)) > 12:
        return [line for item in items for line in _inside(item, indent)]
    lines = [indent + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) < WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(indent + item)
    return lines
