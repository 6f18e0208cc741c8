"""The LALR tables that Lark makes of a grammar, as plain data, kept on disk between runs.

Making them takes longer than checking any rulebook, and so does importing Lark. The cache is only ever a short cut:
a file that is missing, stale, damaged or cannot be written costs that time and changes nothing else.
"""

import marshal
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

END = "$END"
_FORMAT = 1  # Goes up whenever the shape of Automaton changes.


class Production(NamedTuple):
    """One alternative of a grammar rule."""

    origin: str
    size: int
    builder: str  # The rule's name or alias; empty if its children are spliced into the parent's.
    children: tuple[tuple[int, bool] | None, ...]  # The position of each and whether to splice it; None if left out.
    inline: bool  # Whether a single child stands for the whole.


class Automaton(NamedTuple):
    """In `states`, a symbol leads to the next state or, complemented, to a production. Keywords go by their text."""

    states: list[dict[str, int]]
    productions: list[Production]
    starts: dict[str, tuple[int, int]]  # The first and the accepting state for each start rule.
    literals: tuple[str, ...]


def grammar_text(name: str) -> str:
    """The text of a file in grammars/."""
    return (_grammars() / name).read_text(encoding="utf-8")


def load(name: str, starts: tuple[str, ...]) -> Automaton:
    """The tables for a grammar, from the first sound cache or else from Lark."""
    grammar = grammar_text(name)
    key = (_FORMAT, grammar, starts)
    paths = [folder / f"{name}.{sys.implementation.cache_tag}.tables" for folder in cache_folders()]
    data = next(filter(None, (_read(path, key) for path in paths)), None)
    if data is None:
        data = _compile(grammar, starts)
        any(_write(path, marshal.dumps((key, data))) for path in paths)
    states, productions, entries, literals = data
    return Automaton(states, [Production(*production) for production in productions], entries, literals)


def cache_folders() -> Iterator[Path]:
    """Beside the grammar, then in the user's own cache folder; never the shared temporary one."""
    yield _grammars() / "__pycache__"
    folder = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    if os.path.isabs(folder):
        yield Path(folder, "rulec")


def _grammars() -> Path:
    return Path(import_module("rulec.grammars").__path__[0])


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _read(path: Path, key: object) -> Any:
    with suppress(OSError, EOFError, ValueError, TypeError):
        stored = path.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            stored_key, data = marshal.loads(stored[4:])
            return data if stored_key == key else None
    return None


def _write(path: Path, data: bytes) -> bool:
    """Store the tables. A reader who meets a half-written file sees a wrong checksum."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_checksum(data) + data)
    except OSError:
        return False
    return True


def _compile(grammar: str, starts: tuple[str, ...]) -> tuple[Any, ...]:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(starts))
    table = lark.parser.parser._parse_table
    literals = {terminal.name: terminal.pattern.value for terminal in lark.terminals if terminal.pattern.type == "str"}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    # A rule may share its name with a keyword, so rules are marked with `$`.
    symbols = {rule.origin.name: f"${rule.origin.name}" for rule in lark.rules} | literals
    states = [
        {
            sys.intern(str(symbols.get(symbol, symbol))): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    entries = {start: (table.start_states[start], table.end_states[start]) for start in starts}
    return states, [_production(rule) for rule in lark.rules], entries, tuple(sorted(literals.values()))


def _production(rule: Any) -> tuple[Any, ...]:
    """Which children a rule keeps, by Lark's own conventions for `_rule`, `?rule`, `!rule` and `[optional]`."""
    children: list[tuple[int, bool] | None] = []
    symbols = enumerate(rule.expansion)
    for left_out in rule.options.empty_indices or [False] * len(rule.expansion):
        if left_out:
            children.append(None)
            continue
        position, symbol = next(symbols)
        if not symbol.is_term:
            children.append((position, symbol.name.startswith("_")))
        elif rule.options.keep_all_tokens or not symbol.filter_out:
            children.append((position, False))
    name = str(rule.origin.name)
    builder = "" if name.startswith("_") else str(rule.alias or name)
    inline = bool(rule.options.expand1 and not rule.alias)
    return sys.intern(f"${name}"), len(rule.expansion), builder, tuple(children), inline
