"""A file reads the same however it was saved."""

import re
import unicodedata

import pytest

from rulec.diagnostics import RulebookError
from rulec.runtime.limits import set_limits
from rulec.syntax import decode, parse_file

CLEAN = (
    '> Café rules.\nchoice Arme: épée as "Épée"\n\nrule f(x: int):\n  y = x - 1\n  when y > 0: "é"\n  otherwise: ""\n'
)
SAVED = {
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.replace("-", "–").encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no last newline": (CLEAN + "  # the end").encode(),
    "tabs": CLEAN.replace("  ", "\t").encode(),
    "wide indent": CLEAN.replace("  ", "     ").encode(),
    "all indented": re.sub("(?m)^", "    ", CLEAN).encode(),
    "no-break indent": CLEAN.replace("  ", "\u00a0 ", 1).replace(" = ", "\u00a0=\u202f").encode(),
    "zero width": CLEAN.replace("\n", "\u200b\n\ufeff").encode(),
    "curly quotes": re.sub('"(.*?)"', r"“\1”", CLEAN).encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_the_tree_is_the_same(data):
    parsed = parse_file(decode(data, "test"))
    assert parsed.diagnostics == []
    assert repr(parsed.items) == repr(parse_file(decode(CLEAN.encode(), "test")).items)


@pytest.mark.parametrize(
    ("data", "place", "words"),
    [
        ("# é\na = ".encode() + "é".encode("cp1252"), (2, 5), "0xe9"),
        (b"a = 1\r\nb\x81", (2, 2), "0x81"),
        (CLEAN.encode("utf-16")[:5], (1, 2), "UTF-16"),
        (b"a = 1234\0", (1, 9), "zero byte"),
        (b"{\\rtf1 a = 1}", (1, 1), "word processor"),
    ],
)
def test_unreadable_files_say_where(data, place, words):
    with pytest.raises(RulebookError, match=words) as error:
        decode(data, "test")
    assert error.value.diagnostics[0].span[1:3] == place


def test_size_is_limited():
    set_limits(source_bytes=4)
    with pytest.raises(RulebookError, match="--limit source_bytes"):
        decode(b"a = 1", "test")
