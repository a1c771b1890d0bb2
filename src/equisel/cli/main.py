"""The ``equisel`` command."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

import equisel as es
from equisel.cli.memory import within_memory
from equisel.cli.output import progress_bars
from equisel.cli.streams import refuse, safe_streams
from equisel.errors import InputError, TooLargeError
from equisel.io.overwriting import protecting_inputs
from equisel.progress import listening

_YOUNG_COLLECTIONS = 100
"""Between full ones. Python's own 10 would make three while a command loads."""

app = typer.Typer(
    help="Learning dynamics in games: where play ends up, by which path, and how long that takes.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    "compare info optimum stable cycles simulate foresight tune sweep rank examples reproduce"
)
for _name in _COMMANDS.split():
    _command = getattr(import_module(f"equisel.cli.{_name}"), _name)
    app.command()(within_memory()(protecting_inputs()(_command)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"equisel {es.__version__}")
        raise typer.Exit


@app.callback()
def _shared_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Numba's objects live to the end, and each full search of them for garbage takes 0.1 s.
        gc.set_threshold(*gc.get_threshold()[:2], _YOUNG_COLLECTIONS)
        atexit.register(gc.freeze)
    with safe_streams(), listening(progress_bars):
        try:
            app(arguments, prog_name="equisel")
        except (InputError, TooLargeError) as error:
            sys.exit(refuse(error))
