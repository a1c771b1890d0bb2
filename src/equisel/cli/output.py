"""Results go to standard output, and progress to standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from equisel.progress import Advance

if TYPE_CHECKING:
    from rich.progress import Progress

    from equisel.result import Result

_QUIET_SECONDS = 1.0


def show(result: "Result", as_json: bool, heading: str = "") -> None:
    if heading and not as_json:
        print(heading, end="\n\n")
    print(result.to_json() if as_json else result)


@contextmanager
def progress_bars(description: str, total: float | None) -> Iterator[Advance]:
    """A bar on a terminal, for a job that has already run for a second."""
    began = time.monotonic()
    done = 0.0
    bar = None

    def advance(amount: float) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and time.monotonic() - began > _QUIET_SECONDS and sys.stderr.isatty():
            _display().start()
            bar = _display().add_task(description, total=total)
        if bar is not None:
            _display().update(bar, completed=done)

    try:
        yield advance
    finally:
        if bar is not None:
            _display().remove_task(bar)
            if not _display().tasks:
                _display().stop()


@cache
def _display() -> "Progress":
    """The one live display, which jobs inside jobs share."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
