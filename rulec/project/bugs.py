"""What rulec says when the fault is its own."""

import os
import platform
import traceback
from importlib.metadata import version
from pathlib import Path


def bug_report(error: BaseException) -> str:
    """A request for a bug report, with what the maintainers will need."""
    frames = traceback.extract_tb(error.__traceback__)
    where = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    lines = [
        "internal error: rulec has a bug. This is not a mistake in your rulebook.",
        f"  {type(error).__name__}{where}: {str(error)[:500]}",
        f"  rulec {version('rulec')}, Python {platform.python_version()}, {platform.system()}",
        "Please report it to rulec's maintainers, with this message, the command and the rulebook.",
    ]
    if os.environ.get("RULEC_DEBUG"):
        return "\n".join([*lines, "", *traceback.format_exception(error)])
    return "\n".join([*lines, "Set RULEC_DEBUG=1 to see every detail."])
