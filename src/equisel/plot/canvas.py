"""What all figures share: a canvas, one style, and labels that stay text."""

import io
import itertools
import math
import sys
import textwrap
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

import matplotlib
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from equisel.errors import InputError
from equisel.formatting import format_number, plural

_Draw = TypeVar("_Draw", bound=Callable[..., None])


class Drawing(NamedTuple):
    draw: Callable[..., None]
    suits: Callable[[Any], bool]


DRAWINGS: dict[type, dict[str, Drawing]] = defaultdict(dict)
FIGURE_SETTINGS: Any = {"dpi": 130, "layout": "constrained"}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
INK = "#222222"
FAINT = "#8a8a8a"
MARK = "#C2003B"
"""Of the players who move."""
GUIDE: Any = {"color": FAINT, "lw": 1, "ls": ":"}
"""The look of a line that marks a value, such as the optimum."""
_DASHES = ("-", "--", "-.", ":")
_LEGEND_ROW = 0.2

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.titlesize": 12,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 10,
    "legend.frameon": False,
    "text.usetex": False,
}


# Matplotlib's settings are global, so two threads that each restored them would leave ours on.
_STYLE_LOCK = threading.RLock()


class Picture(Figure):
    """A figure that a notebook shows once, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        show_once(self)
        return {}


def show_once(figure: Figure) -> None:
    """A notebook is showing the figure, and its inline backend would again as the cell ends."""
    if figure.canvas.manager and "inline" in matplotlib.get_backend():
        sys.modules["matplotlib.pyplot"].close(figure)


class Canvas:
    """Where a drawing goes: a figure of its own, or the axes that it was `given`.

    A drawing asks for `axes` or `panels` once, and adds its heading, legend and note through the
    canvas, so that it leaves the rest of a user's figure alone. A `bare` canvas is one frame among
    several, and drops all three.
    """

    def __init__(
        self, figure: Figure | None = None, given: Sequence[Axes] = (), bare: bool = False
    ) -> None:
        self.figure = Picture(**FIGURE_SETTINGS) if figure is None else figure
        self.is_own = not given
        self.bare = bare
        self._panels = list(given)

    def axes(self, width: float = 4.8, height: float = 3.6, **settings: Any) -> Axes:
        """Sizes are in inches. The default stays readable at the width of a phone."""
        (axes,) = self.panels(1, width, height)
        axes.set(**settings)
        return axes

    def panels(
        self, count: int, width: float, height: float, columns: int = 1, **grid: Any
    ) -> list[Axes]:
        """`grid` is as for `Figure.subplots`."""
        if self.is_own:
            self.figure.set_size_inches(width, height)
            rows = math.ceil(count / columns)
            made = list(self.figure.subplots(rows, columns, squeeze=False, **grid).flat)
            for spare in made[count:]:
                spare.remove()
            self._panels = made[:count]
        elif len(self._panels) != count:
            wanted = "one Axes" if count == 1 else f"a list of {count} Axes"
            raise InputError(
                f"this figure has {plural(count, 'panel')}, so ax must be {wanted}, "
                f"not {len(self._panels)}"
            )
        elif grid.get("sharex"):
            for axes in self._panels[1:]:
                if not axes.get_shared_x_axes().joined(axes, self._panels[0]):
                    axes.sharex(self._panels[0])
        return self._panels

    def heading(self, text: str) -> None:
        """A title over all the panels."""
        if self.is_own:
            self.figure.suptitle(text, x=0.01, ha="left", fontsize=11)
        elif not self.bare:
            own_title = self._panels[0].get_title("left")
            self._panels[0].set_title(f"{text}\n{own_title}".strip(), loc="left")

    def note(self, text: str) -> None:
        """A line under the figure, such as what was left out of it."""
        if self.bare or not text:
            return
        look: Any = {"ha": "left", "fontsize": 8.5, "color": "#555555"}
        axes = self._panels[-1]
        lines = literal(textwrap.fill(text.strip(), max(20, int(self._inches(axes) * 14))))
        if self.is_own:
            self.figure.supxlabel(lines, x=0.01, **look)
            return
        under: Any = ("axes fraction", axes.xaxis.label if axes.axison else "axes fraction")
        axes.annotate(lines, (0, 0), (0, -6), under, "offset points", va="top", **look)

    def legend(self, axes: Axes, handles: Sequence[Artist] = ()) -> None:
        """Between the title and the plot, where it can cover nothing."""
        handles = handles or axes.get_legend_handles_labels()[0]
        if self.bare or not handles:
            return
        lengths = [len(str(handle.get_label())) for handle in handles]
        room = int(self._inches(axes) * 11)
        columns = max(1, min(3, room // (max(lengths) + 6)))
        columns = len(lengths) if sum(lengths) + 6 * len(lengths) <= room + 2 else columns
        rows = math.ceil(len(handles) / columns)
        title = axes.get_title("left")
        if self.is_own:
            # Two rows fit. Any more make the figure taller, and not the plot smaller.
            self.figure.set_figheight(self.figure.get_figheight() + _LEGEND_ROW * max(0, rows - 2))
            self.heading(title)
            axes.set_title("")
        else:
            axes.set_title(title, pad=6 + 72 * _LEGEND_ROW * rows)
        place: Any = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2}
        spacing: Any = {"columnspacing": 1.2, "handlelength": 1.8, "borderpad": 0}
        axes.legend(handles=handles, ncols=columns, fontsize=9, **spacing, **place)

    def _inches(self, axes: Axes) -> float:
        return self.figure.get_figwidth() if self.is_own else axes.bbox.width / self.figure.dpi


def drawing(
    cls: type, kind: str, suits: Callable[[Any], bool] = lambda _: True
) -> Callable[[_Draw], _Draw]:
    """Make ``function(thing, canvas, **options)`` the figure `kind` of a class of results or games.

    The default figure of a thing is the first that `suits` it.
    """

    def register(function: _Draw) -> _Draw:
        DRAWINGS[cls][kind] = Drawing(function, suits)
        return function

    return register


@contextmanager
def styled() -> Iterator[None]:
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE):
        yield


def shortened(text: str, most: int) -> str:
    """A long label loses its middle, since labels such as "checkpoint-1000" differ at the end."""
    tail = (most - 1) // 2
    return text if len(text) <= most else text[: most - 1 - tail] + "…" + text[len(text) - tail :]


def plain(text: str, most: int = 40) -> str:
    """A user's label, cut short, that Matplotlib will neither typeset nor drop from a legend."""
    return ("\u200b" if text.startswith("_") else "") + literal(shortened(text, most))


def literal(text: str) -> str:
    """Matplotlib typesets whatever lies between two dollar signs."""
    return text.replace("$", r"\$")


def write(axes: Axes, spot: Any, text: str, **look: Any) -> Text:
    """Text that is centred on a spot."""
    return axes.text(spot[0], spot[1], text, ha="center", va="center", **look)


def label_rows(axes: Axes, labels: Sequence[str], **look: Any) -> None:
    """Rows 0, 1 and so on, from the top down."""
    axes.set_yticks(range(len(labels)), labels, **look)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def line_styles() -> Iterator[dict[str, Any]]:
    """A colour and a pattern for each line, of which the first 28 all differ."""
    for colour, dashes in zip(itertools.cycle(COLOURS), itertools.cycle(_DASHES)):
        yield {"color": colour, "ls": dashes}


def steps_axis(axes: Axes) -> None:
    """A logarithmic axis of steps, labelled in plain text."""
    axes.set(xscale="log", xlabel="steps (revision opportunities)", xmargin=0)
    plain_log_ticks(axes.xaxis)


def round_ticks(*scales: Axis) -> None:
    """Ticks spelled in full, with no offset or factor to overlook. Call it after drawing."""
    for axis in scales:
        locator = MaxNLocator(6, steps=[1, 2, 5, 10])
        axis.set_major_locator(locator)
        axis.set_major_formatter(FuncFormatter(partial(_tick_label, axis)))
        if isinstance(axis, XAxis):
            longest = max(len(_tick_label(axis, value)) for value in locator())
            locator.set_params(nbins=max(2, min(6, 30 // (longest + 1))))


def _tick_label(axis: Axis, value: float, _: Any = None) -> str:
    low, high = axis.get_view_interval()
    return format_number(round(value, 4 - math.floor(math.log10(abs(high - low)))), 12)


def plain_log_ticks(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: format_number(value, 4)))
    axis.set_minor_formatter(NullFormatter())
