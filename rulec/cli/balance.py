"""`rulec balance`: how a chance or a mean moves as a value changes."""

import shutil
from dataclasses import replace
from pathlib import Path

import click

from rulec.balance import formats
from rulec.balance.question import QuestionError, read_question
from rulec.balance.result import Balance
from rulec.balance.search import USUAL_RUNS, balance
from rulec.cli.options import (
    book_option,
    csv_option,
    json_option,
    limit_option,
    open_rulebook,
    plot_option,
    seed_option,
    set_option,
    workers_option,
)
from rulec.cli.output import echo_lines, long_numbers, print_data, print_diagnostics, print_json, write_plot
from rulec.cli.waiting import so_far
from rulec.project.findings import place


@click.command("balance")
@click.argument("words", nargs=-1, required=True, metavar="EXPR")
@book_option
@click.option(
    "--for",
    "loops",
    multiple=True,
    required=True,
    metavar='"NAME in VALUES"',
    help="A name in EXPR, or a constant, and the values to try. A second makes a grid.",
)
@click.option("--target", metavar="75%", help="Name the value that comes closest to this chance or mean.")
@click.option(
    "--runs", type=click.IntRange(min=2), metavar="N", help=f"For each value that is sampled. Default: {USUAL_RUNS}."
)
@seed_option
@workers_option
@set_option
@plot_option
@csv_option
@json_option
@limit_option
def command(
    words: tuple[str, ...],
    book_path: Path | None,
    loops: tuple[str, ...],
    target: str | None,
    runs: int | None,
    seed: int | None,
    workers: int | None,
    settings: dict[str, str],
    plot: Path | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show how a chance or a mean moves as a value changes.

    Each figure is exact if that is quick, and otherwise sampled, with its 95% interval.

    \b
    Examples:
      rulec balance "2d6 + skill >= 8" --for "skill in 0..5"
      rulec balance -b game.rulec "fight(battle, heroes, n * goblin).winner == 1" --for "n in 4..14" --target 75%
      rulec balance -b game.rulec "attack(a, b with (armor = x)).damage" --for "target in 6..9" --for "x in Armor"
    """
    if as_json and as_csv:
        raise click.UsageError("Choose either --json or --csv.")

    def show(found: Balance) -> None:
        with long_numbers():
            if as_json:
                print_json(found.to_dict())
            elif as_csv:
                print_data(formats.csv_text(found))
            else:
                echo_lines(formats.text_lines(found, shutil.get_terminal_size().columns))
        if plot:
            write_plot(plot, formats.plot(found))
        failures = {(place(error.span), error.code): (row, error) for row in found.rows[::-1] for error in row.errors}
        print_diagnostics(replace(e, message=f"With {row.place}: {e.message}") for row, e in failures.values())

    try:
        question = read_question(open_rulebook(book_path, settings), " ".join(words), loops)
        print_diagnostics(question.warnings)
        found = so_far(lambda: balance(question, target, runs, seed), show, "Balancing", workers)
    except QuestionError as error:
        raise click.UsageError(str(error)) from None
    if any(row.errors for row in found.rows):
        raise click.exceptions.Exit(1)
