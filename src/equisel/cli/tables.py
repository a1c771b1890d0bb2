"""A command's table as CSV: in a file beside the printed result, or printed in its place."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from equisel.cli.output import show
from equisel.cli.streams import print_as_utf8
from equisel.errors import InputError
from equisel.io.overwriting import reserve_output

if TYPE_CHECKING:
    import pandas as pd

    from equisel.result import Result

PRINTED = "-"


def csv_option(saves: str) -> Any:
    help_text = f"Save {saves} as CSV; {PRINTED} prints it."
    return typer.Option("--output", "--csv", "-o", metavar="FILE", help=help_text)


def check_csv(csv: str | None, as_json: bool) -> None:
    """Call this before the work, so that none is lost to a wrong name."""
    if csv == PRINTED and as_json:
        raise InputError("standard output can take the CSV or the JSON, but not both")
    if csv is not None and csv != PRINTED:
        if Path(csv).is_dir() or not Path(csv).parent.is_dir():
            raise InputError(f"the CSV needs a file in a folder that exists, not {csv!r}")
        reserve_output(csv)


def deliver(
    result: "Result", table: Callable[[], "pd.DataFrame"], csv: str | None, as_json: bool
) -> None:
    if csv == PRINTED:
        print_as_utf8()
    if csv is not None:
        from equisel.io.csv_out import write_csv

        write_csv(table(), csv)
    if csv != PRINTED:
        show(result, as_json)
