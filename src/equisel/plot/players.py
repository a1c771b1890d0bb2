"""What the pictures of games share: a colour for each action, and a mark on those who move."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from equisel.errors import InputError
from equisel.formatting import format_label
from equisel.games.game import Game
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.plot.canvas import COLOURS, FAINT, MARK, Canvas, plain
from equisel.validation import whole_number

Moving = Iterable[int] | None
"""Players by number; in a population, the actions whose players move."""
RINGS = "moving"
"""The `gid` of the rings round players who move."""
MOST_SHAPES = 2000
"""With more, a picture is kept as pixels also in an SVG or a PDF."""
# A ring must show against every action's colour, so vermilion comes late.
_ACTION_COLOURS = [COLOURS[k] for k in (0, 4, 2, 3, 5, 1, 6)]


def read_moving(game: Game, moving: Moving) -> Longs:
    if moving is None:
        return np.zeros(0, np.int64)
    if isinstance(moving, str) or not isinstance(moving, Iterable):
        raise InputError(f"moving is a list of players' numbers, not {moving!r:.40}")
    players = [whole_number(player, "a moving player's number", 0) for player in moving]
    if max(players, default=0) >= len(game.shape):
        raise InputError(f"moving names {max(players)}, and the last is {len(game.shape) - 1:,}")
    return np.unique(np.array(players, np.int64))


def dots(axes: Axes, places: NDArray[Any], area: float, **look: Any) -> None:
    """One for each player. Many are kept as pixels."""
    axes.scatter(places[:, 0], places[:, 1], area, rasterized=len(places) > MOST_SHAPES, **look)


def ring(axes: Axes, places: NDArray[Any], area: float = 200) -> str:
    """Mark the places, and return what the note should say of that."""
    if not len(places):
        return ""
    look: Any = {"facecolors": "none", "zorder": 5, "clip_on": False}
    dots(axes, places, area, edgecolors="white", lw=3.6, **look)
    dots(axes, places, area, edgecolors=MARK, lw=2, gid=RINGS, **look)
    return " A red ring marks a player who moves."


def in_red(movers: Longs) -> str:
    return " Red marks a player who moves." * bool(len(movers))


def colour_actions(canvas: Canvas, axes: Axes, actions: Ints, labels: StateSpace) -> Floats:
    """Each player's colour, which a legend explains. Past the commonest actions it is grey."""
    used, counts = np.unique(actions, return_counts=True)
    named = np.sort(used[np.argsort(-counts, kind="stable")[: len(COLOURS)]])
    # With few actions, each keeps its colour from one state to the next.
    slots = named if labels.size <= len(COLOURS) else np.arange(len(named))
    names = [plain(format_label(label), 20) for label in labels.take(named)]
    colours = [_ACTION_COLOURS[slot] for slot in slots] + [FAINT]
    names += ["others"] * (len(named) < len(used))
    handles = [
        Line2D([], [], marker="o", ls="", color=colour, label=name)
        for colour, name in zip(colours, names, strict=False)
    ]
    canvas.legend(axes, handles)
    rows = np.where(np.isin(actions, named), np.searchsorted(named, actions), len(named))
    return to_rgba_array(colours)[rows]
