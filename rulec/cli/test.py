"""`rulec test`."""

from pathlib import Path

import click

from rulec.cli.options import format_option, limit_option, paths_argument
from rulec.cli.output import print_findings
from rulec.project.checking import check_paths
from rulec.project.findings import counted, has_errors


@click.command("test")
@paths_argument
@format_option
@limit_option
def command(paths: tuple[Path, ...], format: str) -> None:
    """Check rulebooks and run their examples.

    Each PATH is a rulebook or a folder of them; the default is rulebooks/.

    \b
    Examples:
      rulec test
      rulec test rulebooks/house.rulec
    """
    checker = check_paths(paths, examples=True)
    failed = f", {checker.failed:,} failed" if checker.failed else ""
    summary = f"Tested {counted(checker.rulebooks, 'rulebook')}: {counted(checker.passed, 'example')} passed{failed}"
    print_findings(checker.findings, format, summary)
    if has_errors(checker.found):
        raise click.exceptions.Exit(1)
