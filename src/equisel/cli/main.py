"""The ``equisel`` command."""

import importlib
import importlib.util
import sys

import typer

from equisel.cli.output import progress_bars
from equisel.errors import InputError, TooLargeError
from equisel.progress import listening

app = typer.Typer(
    help="Learning dynamics in games: where play ends up, by which path, and how long that takes.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = "compare info stable cycles simulate foresight tune sweep rank examples reproduce"
for _name in _COMMANDS.split():
    if importlib.util.find_spec(f"equisel.cli.{_name}"):
        app.command(_name)(getattr(importlib.import_module(f"equisel.cli.{_name}"), _name))


@app.callback()
def _group() -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    try:
        with listening(progress_bars):
            app(arguments, prog_name="equisel")
    except (InputError, TooLargeError) as error:
        print(f"equisel: {error}", file=sys.stderr)
        sys.exit(2)
