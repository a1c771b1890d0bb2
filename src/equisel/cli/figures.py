"""Saving a command's figures."""

from pathlib import Path
from typing import TYPE_CHECKING

from equisel.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("svg", "pdf", "png")


def figure_format(path: Path) -> str:
    """Call this before a long job too, so that a wrong name is refused at once."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"a figure's file ends in .svg, .pdf or .png, and {path.name!r} does not")
    return suffix


def save_figure(figure: "Figure", path: Path) -> None:
    from equisel.io.disk import atomic_write

    suffix = figure_format(path)
    with atomic_write(path, binary=True) as file:
        figure.savefig(file, format=suffix)
