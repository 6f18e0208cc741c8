"""The fonts of a PDF, and the messages for a font or a glyph that is missing."""

import re
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typst

from rulec.diagnostics import Diagnostic, RulebookError, Span
from rulec.sheets.model import Sheet, strings

_BUNDLED = Path(__file__).parent / "fonts"


class Typefaces(NamedTuple):
    """The fonts that Typst may use, the families to try first, and the folders that they are in."""

    fonts: typst.Fonts
    families: list[str]
    folders: list[Path]

    def with_system(self) -> "Typefaces":
        """These fonts, and the system's after them."""
        return self._replace(fonts=typst.Fonts(True, True, self.folders))


@cache
def _usual() -> Typefaces:
    return Typefaces(typst.Fonts(False, True, [_BUNDLED]), [], [_BUNDLED])


@contextmanager
def chosen(fonts: Sequence[str], sheet: Sheet) -> Iterator[Typefaces]:
    """The bundled fonts, behind those asked for: files, folders, or the names of installed families."""
    if not fonts:
        yield _usual()
        return
    with ExitStack() as stack:
        folders, families, needs_system = [_BUNDLED], [], False
        for font in fonts:
            path = Path(font)
            if path.is_file():  # Typst reads only whole folders.
                folders.append(Path(stack.enter_context(TemporaryDirectory())))
                shutil.copy(path, folders[-1])
            elif font and path.is_dir():
                folders.append(path)
            if font and path.exists():
                found = typst.Fonts(False, False, [folders[-1]]).families()
            else:
                needs_system = True
                found = [name for name in _usual().with_system().fonts.families() if name.lower() == font.lower()]
            if not found:
                message = f"“{font}” is neither a font file nor the name of an installed font."
                fix = "Give --font the path of a .ttf or .otf file."
                raise RulebookError([Diagnostic("unknown-font", sheet.span, message, fix)])
            families += sorted(found)
        yield Typefaces(typst.Fonts(needs_system, True, folders), families, folders)


def is_about_glyphs(error: typst.TypstError) -> bool:
    """Whether Typst failed because it could not print some character."""
    return bool(re.search("could not be displayed|disallowed codepoint", error.message))


def missing_glyph(error: typst.TypstError, sheet: Sheet) -> RulebookError:
    """The error that names the character, where the rulebook first has it."""
    quoted = re.search(r'"(.+?)"(?=`? could not)|\\u\{(\w+)\}', error.message)
    text = "" if not quoted else quoted[1] or chr(int(quoted[2], 16))
    text = re.sub(r"\\u\{(\w+)\}", lambda escape: chr(int(escape[1], 16)), text)
    panels = (panel for section in sheet.sections for panel in section.panels)
    span = next((panel.span for panel in panels if text and any(text in said for said in strings(panel))), sheet.span)
    for number, line in enumerate(span.source.text.split("\n"), 1):
        if text and text in line:
            span = Span(span.source, number, line.index(text) + 1, number, line.index(text) + 1 + len(text))
            break
    names = ", ".join(f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip() for letter in text)
    message = (
        f"No font here can print “{text}” ({names})." if text else f"A character cannot be printed: {error.message}."
    )
    fix = "Install a font that has it, give one with `rulec sheet --font FILE`, or use another character."
    return RulebookError([Diagnostic("missing-glyph", span, message, fix)])
