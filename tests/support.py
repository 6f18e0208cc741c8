"""Compiling rulebooks from text, for tests."""

import posixpath
from pathlib import Path

from rulec.analysis import analyse
from rulec.analysis.loader import LoadError
from rulec.diagnostics import RulebookError, Source
from rulec.runtime.roller import ScriptedRoller

ROOT = Path(__file__).resolve().parent.parent
TOUR = ROOT / "docs" / "tour"


class MemoryLoader:
    """Gives the files that a test names, and the tour's."""

    def __init__(self, files):
        self.files = files
        self.sources = {}

    def load(self, origin, path):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(origin.name), path))
        if name not in self.sources:
            if name in self.files:
                self.sources[name] = Source(name, self.files[name])
            elif (TOUR / name).is_file():
                self.sources[name] = Source(name, (TOUR / name).read_text(encoding="utf-8"))
            else:
                raise LoadError("missing-file", f"There is no file {name}.", "Check the path.")
        return self.sources[name]


def compile_text(text, files=None, name="book.rulec"):
    loader = MemoryLoader(files or {})
    loader.sources[name] = Source(name, text)
    return analyse(loader.sources[name], loader)


def findings(text, files=None):
    return compile_text(text, files).diagnostics


def _session(analysis):
    from rulec.evaluate.session import Session

    if analysis.rulebook is None:
        raise RulebookError(analysis.diagnostics)
    return Session(analysis.rulebook)


def session(text, files=None):
    return _session(compile_text(text, files))


def value(expr, text="", rolling=None, files=None):
    analysis = compile_text(text, files)
    roller = None if rolling is None else ScriptedRoller(rolling)
    return _session(analysis).value(analysis.expression(expr), roller)
