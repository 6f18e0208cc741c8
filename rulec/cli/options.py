"""The options and arguments that several commands share."""

import re
from functools import partial
from pathlib import Path

import click

from rulec.project.paths import PathError, check_rulebook_path
from rulec.runtime.limits import LIMIT_NAMES, LIMITS, set_limits


class BookPath(click.Path):
    """The path of one rulebook file."""

    def __init__(self) -> None:
        super().__init__(path_type=Path)
        self.name = "book"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(str(value))
        try:
            check_rulebook_path(path)
        except PathError as error:
            self.fail(str(error), param, ctx)
        return path


def _set_limits(ctx: click.Context, _: click.Parameter, settings: tuple[str, ...]) -> None:
    for setting in () if ctx.resilient_parsing else settings:
        name, _equals, number = setting.partition("=")
        name, digits = name.strip().replace("-", "_"), re.sub("[,_ ]", "", number)
        if name not in LIMIT_NAMES:
            raise click.BadParameter(f"There is no limit called {name!r}. The limits are {', '.join(LIMIT_NAMES)}.")
        if not re.fullmatch("[1-9][0-9]{0,17}", digits):
            raise click.BadParameter(f"Give a whole number above 0, as in {name}={10 * getattr(LIMITS, name)}.")
        ctx.find_root().call_on_close(partial(set_limits, **{name: getattr(LIMITS, name)}))
        set_limits(**{name: int(digits)})


def _complete_limit(_ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
    return [f"{name}=" for name in LIMIT_NAMES if name.startswith(start)]


paths_argument = click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
book_option = click.option("-b", "--book", "book_path", type=BookPath(), help="The rulebook whose names to use.")
seed_option = click.option("--seed", type=int, metavar="N", help="Throw the same dice every time.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for another program.")
format_option = click.option(
    "--format",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="Print findings for a person, for a program, or as GitHub annotations.",
)
limit_option = click.option(
    "--limit",
    multiple=True,
    metavar="NAME=N",
    callback=_set_limits,
    expose_value=False,
    is_eager=True,
    shell_complete=_complete_limit,
    help="Change a limit on work or size, such as work=10000000.",
)
