"""Remembers the folders whose rulebooks share an output folder, so that no build takes another's output for stale."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rulec.project.paths import DEFAULT_FOLDER, absolute, real
from rulec.project.stamps import built_from, stamped

ORIGINS = ".rulec-origins"


def usual_origins(out: Path) -> list[Path]:
    """The folders that need no note, so that an ordinary project never has the file."""
    return [absolute(DEFAULT_FOLDER), absolute(out).parent / DEFAULT_FOLDER]


def noted_origins(out: Path) -> list[Path]:
    """The other folders that have been built into an output folder, and that still exist."""
    if built_from(out, ORIGINS) is None:
        return []
    lines = (out / ORIGINS).read_text(encoding="utf-8", errors="surrogateescape").splitlines()
    folders = [absolute(real(out) / line.removeprefix("- ")) for line in lines if line.startswith("- ")]
    return [folder for folder in folders if os.path.isdir(folder)]


def origins_file(out: Path, bases: Iterable[Path]) -> bytes | None:
    """The note after a build of these folders; None if none is needed."""
    lines = set()
    for folder in {real(base) for base in (*noted_origins(out), *bases)} - set(map(real, usual_origins(out))):
        with suppress(ValueError):  # Windows has no relative path from one drive to another.
            folder = Path(os.path.relpath(folder, real(out)))
        lines.add(f"- {folder.as_posix()}\n")
    text = "# The folders whose rulebooks are built into this one:\n" + "".join(sorted(lines))
    return stamped(ORIGINS, text.encode(errors="surrogateescape")) if lines else None
