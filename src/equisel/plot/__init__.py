"""Figures. `thing.plot(kind)` arrives here."""

import importlib
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from equisel.errors import InputError
from equisel.games.families.constrained import ConstrainedGame
from equisel.games.families.noisy import NoisyGame
from equisel.games.game import Game
from equisel.games.lumped_game import LumpedGame
from equisel.games.objective_game import ObjectiveGame
from equisel.markov.states import State
from equisel.plot.canvas import DRAWINGS, FIGURE_SETTINGS, Canvas, Drawing, Picture, styled

_MAY_USE_PYPLOT = ContextVar("may_use_pyplot", default=True)


def kinds(thing: Any) -> list[str]:
    """The figures that a game or a result has. The first is its default."""
    played = _as_played(thing)
    return [kind for kind, drawing in _drawings(played).items() if drawing.suits(played)]


def draw(thing: Any, kind: str | None = None, ax: Any = None, **options: Any) -> Figure:
    with open_canvas(ax) as canvas:
        draw_on(canvas, thing, kind, **options)
    return canvas.figure


def draw_on(canvas: Canvas, thing: Any, kind: str | None = None, **options: Any) -> None:
    played = _as_played(thing)
    drawings = _drawings(played)
    if not drawings:
        raise InputError(f"a {type(thing).__name__} has no figure")
    kind = [*kinds(thing), *drawings][0] if kind is None else kind
    if not isinstance(kind, str) or kind not in drawings:
        raise InputError(f"there is no figure {kind!r}; the kinds are {', '.join(drawings)}")
    # Only a table shows welfare. Other figures are those of the game that is played.
    shown = thing.unconstrained() if kind == "table" else played
    with styled():
        drawings[kind].draw(shown, canvas, **options)


@contextmanager
def without_pyplot() -> Iterator[None]:
    token = _MAY_USE_PYPLOT.set(False)
    try:
        yield
    finally:
        _MAY_USE_PYPLOT.reset(token)


@contextmanager
def open_canvas(ax: Any = None) -> Iterator[Canvas]:
    """On the axes given, or else on a new figure."""
    if ax is not None:
        given = list(np.ravel(ax))
        if not given or not all(isinstance(axes, Axes) for axes in given):
            raise InputError(f"ax is a Matplotlib Axes, or a list of them, not {ax!r:.60}")
        yield Canvas(given[0].figure.figure, given)
    elif _wants_pyplot():
        from matplotlib import pyplot

        figure = pyplot.figure(FigureClass=Picture, **FIGURE_SETTINGS)
        try:
            yield Canvas(figure)
        except BaseException:
            pyplot.close(figure)
            raise
    else:
        yield Canvas()


def _wants_pyplot() -> bool:
    """pyplot keeps each figure until it is closed, which a script that only saves them never does.
    At a prompt, it may yet be imported."""
    could_show = "matplotlib.pyplot" in sys.modules or hasattr(sys, "ps1")
    in_main_thread = threading.current_thread() is threading.main_thread()
    return could_show and in_main_thread and _MAY_USE_PYPLOT.get()


def who_differs(game: Game, shown: State, other: State) -> list[int]:
    """The `moving` that marks, on the picture of one state, how it differs from another."""
    vector = game.states.encode(shown)
    change = vector - game.states.encode(other)
    if isinstance(game, LumpedGame) and _as_played(game) is not game:
        # Like players are in the order of their actions. One stands for each action with more.
        return game.states.members[vector.cumsum()[change > 0] - 1].tolist()
    return np.flatnonzero(change).tolist()


def _as_played(thing: Any) -> Any:
    if isinstance(thing, LumpedGame) and kinds(thing.base)[0] not in ("profile", "table"):
        return _as_played(thing.base)
    if isinstance(thing, ObjectiveGame | NoisyGame):
        return _as_played(thing.base)
    return _as_played(thing.base) if isinstance(thing, ConstrainedGame) else thing


def _drawings(thing: Any) -> dict[str, Drawing]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    found: dict[str, Drawing] = {}
    for cls in type(thing).__mro__:
        found |= {kind: make for kind, make in DRAWINGS[cls].items() if kind not in found}
    return found
