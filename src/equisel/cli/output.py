"""Results go to standard output, and progress to standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from equisel.progress import Advance

if TYPE_CHECKING:
    from rich.progress import Progress

    from equisel.result import Result

_QUIET_SECONDS = 1.0
_displays: list["Progress"] = []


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
            display = cleanup.enter_context(_display())
            bar = display.add_task(description, total=total)
            cleanup.callback(display.remove_task, bar)
        if bar is not None:
            _displays[0].update(bar, completed=done)

    with ExitStack() as cleanup:
        yield advance


@contextmanager
def _display() -> Iterator["Progress"]:
    """The one live display, which jobs inside jobs share."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    if not _displays:
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
        console = Console(stderr=True)
        _displays.append(Progress(*columns, console=console, transient=True, redirect_stdout=False))
        _displays[0].start()
    try:
        yield _displays[0]
    finally:
        if not _displays[0].tasks:
            _displays.pop().stop()
