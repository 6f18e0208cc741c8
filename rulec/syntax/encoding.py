"""Bytes, as editors and spreadsheets save them, to text."""

import codecs
import re
import unicodedata

from rulec.diagnostics import Diagnostic, RulebookError, Source, Span
from rulec.runtime.limits import LIMITS, how_to_raise

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_DOCUMENTS = (b"PK\x03\x04", b"%PDF-", b"{\\rtf", b"\xd0\xcf\x11\xe0")
_SAVE = "Save it again as plain text (or CSV, for a table) with the encoding UTF-8."


def decode(data: bytes, name: str) -> Source:
    """A file's text, with `\\n` line ends and composed accents."""
    text, _ = read_text(data, name)
    return Source(name, unicodedata.normalize("NFC", plain_line_ends(text.lstrip("\ufeff"))))


def read_text(data: bytes, name: str) -> tuple[str, str]:
    """A file's exact text, any byte-order mark included, and the codec that turns it back into the same bytes."""
    if len(data) > LIMITS.source_bytes:
        raise RulebookError([too_large(name)])
    if data.startswith(_DOCUMENTS):
        raise _unreadable(name, "", "This is a word processor's, spreadsheet's or PDF file, not plain text.")
    codec = _codec(data)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(codec, "replace")
        message = f"The file is in {codec.upper()} up to here, but the byte {data[error.start]:#04x} is not."
        raise _unreadable(name, before, message, f"Type this character again. {_SAVE}") from None
    if "\0" in text:
        raise _unreadable(name, text[: text.index("\0")], "This file holds a zero byte, so it is not plain text.")
    return text, codec


def plain_line_ends(text: str) -> str:
    """Text with every kind of line end as `\\n`."""
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def too_large(name: str) -> Diagnostic:
    """The finding for a file over the limit on size."""
    place = Span(Source(name, ""), 1, 1, 1, 1)
    return Diagnostic("limit", place, "This file is too large.", f"Split it up. {how_to_raise('source_bytes')}")


def _codec(data: bytes) -> str:
    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return codec
    if data.count(0) * 4 > len(data):
        return "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    # One sound UTF-8 sequence makes it UTF-8, so that a file in two encodings is refused rather than garbled.
    sound = data.decode("utf-8", "ignore")
    return "cp1252" if sound.isascii() and len(sound) < len(data) else "utf-8"


def _unreadable(name: str, before: str, message: str, fix: str = _SAVE) -> RulebookError:
    before = plain_line_ends(before.lstrip("\ufeff"))
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    place = Span(Source(name, before), line, column, line, column + 1)
    return RulebookError([Diagnostic("encoding", place, message, fix)])
