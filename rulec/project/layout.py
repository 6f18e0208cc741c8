"""Where a rulebook's output goes, and what it is called there."""

import keyword
import re
import unicodedata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rulec.project.paths import DEFAULT_FOLDER, absolute

DEFAULT_OUTPUT = Path("generated")
RUNTIME = "_runtime"
_WINDOWS_DEVICE = re.compile("con|prn|aux|nul|(com|lpt)[0-9]")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "'": "", "’": ""})


class Target(NamedTuple):
    """A rulebook to build, with `label`, its path from the folder that the output mirrors."""

    path: Path
    base: Path
    label: str

    @property
    def module(self) -> PurePosixPath:
        """Its output's path in the output folder, without a suffix."""
        return module_path(self.label)


def module_name(name: str) -> str:
    """A name that Python can import and every system can store: `Règles Maison` is `regles_maison`."""
    letters = unicodedata.normalize("NFKD", name).lower().translate(_PLAIN_LETTERS)
    bare = unicodedata.normalize("NFKC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))
    word = re.sub("_+", "_", "".join(char if f"a{char}".isidentifier() else "_" for char in bare)).strip("_")
    if keyword.iskeyword(word) or _WINDOWS_DEVICE.fullmatch(word):
        return f"{word}_"
    return "rulebook" if not word else word if word.isidentifier() else f"_{word}"


def module_path(label: str) -> PurePosixPath:
    """`Old School/My-Rules.rulec` is `old_school/my_rules`."""
    return PurePosixPath(*map(module_name, PurePosixPath(label).with_suffix("").parts))


def mirrored_folder(named: Path) -> Path:
    """The folder that the output mirrors for a path: the `rulebooks` that it is in, or else its own folder.

    So one rulebook, built alone, lands where it would in a build of them all.
    """
    folder = absolute(named if named.is_dir() else named.parent)
    usual = absolute(DEFAULT_FOLDER)
    if folder.is_relative_to(usual):
        return usual
    here = Path.cwd()
    for place in (folder, *folder.parents):
        if place != folder and here.is_relative_to(place):
            break
        if place.name == DEFAULT_FOLDER.name:
            return place
    return folder


def target_for(file: Path, base: Path) -> Target:
    """A file found under a mirrored folder. Those in the usual `rulebooks` mirror that, however they were reached."""
    if absolute(file).is_relative_to(absolute(DEFAULT_FOLDER)):
        base = absolute(DEFAULT_FOLDER)
    return Target(file, base, label_for(file, base))


def label_for(path: Path, base: Path) -> str:
    """A path from a folder above it, spelled the same on every system."""
    return unicodedata.normalize("NFC", absolute(path).relative_to(base).as_posix())
