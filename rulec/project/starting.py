"""Lays out a new project from the files in `starter/`."""

import json
import os
import re
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

from rulec.project.paths import PathError, shown
from rulec.project.writing import change_files

WORKFLOW = ".github/workflows/rulebooks.yml"
HOUSE_RULES = "rulebooks/house.rulec"
# The files of a group work only together, so all of them are written or none.
_GROUPS = (
    {"rulebooks/base.rulec": "base.rulec", HOUSE_RULES: "house.rulec"},
    {WORKFLOW: "workflow.yml"},
    {".gitignore": "gitignore"},
)


class Started(NamedTuple):
    """The files that were written, and those that were there already."""

    written: list[Path]
    kept: list[Path]


def start_project(folder: Path) -> Started:
    """Write the starter files that a folder lacks."""
    files: dict[Path, bytes] = {}
    kept: list[Path] = []
    for group in _GROUPS:
        paths = {folder / name: template for name, template in group.items()}
        for place in (place for path in paths for place in path.parents):
            if os.path.lexists(place) and not os.path.isdir(place):
                raise PathError(f"{shown(place)} is not a folder. Move it, or start the project somewhere else.")
        present = [path for path in paths if os.path.lexists(path)]
        kept += present
        if not present:
            files |= {path: _starter(template) for path, template in paths.items()}
    change_files(files)
    return Started(list(files), kept)


def _starter(name: str) -> bytes:
    text = (resources.files("rulec.project") / "starter" / name).read_text(encoding="utf-8")
    return text.replace('RULEC_SOURCE: ""', f'RULEC_SOURCE: "{installed_from()}"').encode()


def installed_from() -> str:
    """The web address and commit that this rulec came from, if it has one that holds no password."""
    origin = json.loads(metadata.distribution("rulec").read_text("direct_url.json") or "{}")
    url, version = origin.get("url", ""), origin.get("vcs_info", {})
    if version.get("vcs") == "git" and re.fullmatch(r"https://[\w./:~-]+", url):
        return f"git+{url}@{version['commit_id']}"
    return ""
