"""Saving a command's figures."""

from pathlib import Path
from typing import TYPE_CHECKING

from equisel.errors import InputError
from equisel.io.overwriting import reserve_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".svg", ".pdf", ".png")


def check_figure(path: Path) -> None:
    """Call this before the work, so that none is lost to a wrong name."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"a figure's file ends in .svg, .pdf or .png, and {path.name!r} does not")
    reserve_output(path)


def save_figure(figure: "Figure", path: Path) -> None:
    from equisel.io.disk import atomic_write

    with atomic_write(path, binary=True) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
