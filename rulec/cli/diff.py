"""`rulec diff`: what a house rule changes."""

from pathlib import Path

import click

from rulec.cli.options import BookPath, among_option, json_option, limit_option, seed_option, warn_of, workers_option
from rulec.cli.output import echo_lines, long_numbers, print_data, print_diagnostics, print_json
from rulec.cli.waiting import so_far
from rulec.diff import Difference, compare
from rulec.diff.formats import as_data, markdown_lines, text_lines
from rulec.project import open_book
from rulec.project.comparing import asked_of_both
from rulec.project.loader import FileLoader


@click.command("diff")
@click.argument("old", type=BookPath())
@click.argument("new", type=BookPath())
@click.argument("questions", nargs=-1, metavar="[EXPR]...")
@click.option(
    "--format",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="Print for a person, for a pull-request comment, or for a program.",
)
@click.option("--runs", type=click.IntRange(min=2), metavar="N", help="Sample what is too big to work out, N times.")
@seed_option
@workers_option
@among_option
@json_option
@limit_option
def command(
    old: Path,
    new: Path,
    questions: tuple[str, ...],
    format: str,
    runs: int | None,
    seed: int | None,
    workers: int | None,
    among: str | None,
    as_json: bool,
) -> None:
    """Show what a house rule changes, and what that does to the numbers.

    Lists what NEW adds, removes and changes, every chart that moved, each expression before and after, and what would
    break a program that imports the old resolver.

    \b
    Examples:
      rulec diff base.rulec house.rulec
      rulec diff base.rulec house.rulec "attack(veteran, thug).damage"
      rulec diff base.rulec house.rulec "fight(battle, heroes, 8 * goblin).winner == 1" --runs 2000 --format markdown
    """
    if as_json and format == "markdown":
        raise click.UsageError("Choose either --json or --format markdown.")

    if among is not None and not questions:
        raise click.UsageError("--among sets sides up for an expression. Give one after the two rulebooks.")
    if runs is None and seed is not None:
        raise click.UsageError("Exact odds throw no dice, so --seed needs --runs N.")

    def show(difference: Difference) -> None:
        with long_numbers():
            if as_json or format == "json":
                print_json(as_data(difference))
            elif format == "markdown":
                print_data("\n".join(markdown_lines(difference)))
            else:
                echo_lines(text_lines(difference))

    before, after = warn_of(*(open_book(path, FileLoader([old, new])) for path in (old, new)))
    asked = [asked_of_both(before, after, text, among) for text in questions]
    for each in asked:
        print_diagnostics(each.warnings)
    so_far(lambda: compare(before.session, after.session, asked, runs, seed), show, "Comparing", workers)
