"""`rulec check`."""

from pathlib import Path

import click

from rulec.cli.options import format_option, limit_option, paths_argument
from rulec.cli.output import print_findings
from rulec.project.checking import check_paths
from rulec.project.findings import counted, has_errors


@click.command("check")
@paths_argument
@format_option
@limit_option
def command(paths: tuple[Path, ...], format: str) -> None:
    """Look for mistakes in rulebooks.

    Each PATH is a rulebook or a folder of them; the default is rulebooks/.

    \b
    Examples:
      rulec check
      rulec check rulebooks/house.rulec
      rulec check --format github
    """
    checker = check_paths(paths)
    print_findings(checker.findings, format, f"Checked {counted(checker.rulebooks, 'rulebook')}")
    if has_errors(checker.found):
        raise click.exceptions.Exit(1)
