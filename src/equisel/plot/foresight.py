"""Paths of the mean-field equations, on the simplex and in time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from equisel.errors import InputError
from equisel.foresight.analysis import Analysis
from equisel.foresight.illustrative_paths import reinforcement_paths, replicator_paths, stays_by
from equisel.foresight.trajectory import Trajectory, format_foresight
from equisel.formatting import format_label
from equisel.games.game import Game
from equisel.numerics.arrays import Floats
from equisel.plot.canvas import COLOURS, FAINT, INK, Canvas, drawing, plain

_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, math.sqrt(3) / 2]])
_MOST_CURVES = 5
_MOST_PANELS = 4


@drawing(Trajectory, "simplex")
def path_on_simplex(path: Trajectory, canvas: Canvas) -> None:
    canvas.note(_draw_paths(canvas.axes(4.4, 4.4), [path], _usage([path]), [False]))


@drawing(Trajectory, "time")
def path_in_time(path: Trajectory, canvas: Canvas) -> None:
    shown = path.strategies[:_MOST_PANELS]
    panels = canvas.panels(len(shown), 5.6, 0.8 + 1.5 * len(shown), sharex=True)
    for player, (axes, shares) in enumerate(zip(panels, shown, strict=True)):
        for action in _most_used(shares.max(axis=0), _MOST_CURVES):
            axes.plot(path.times, shares[:, action], label=_label(path.game, player, action))
        axes.set(ylim=(-0.03, 1.03), ylabel=f"player {player}")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    panels[0].set_title(_title(path))
    panels[-1].set_xlabel("time")
    if len(path.strategies) > _MOST_PANELS or max(path.game.shape) > _MOST_CURVES:
        canvas.note(f"At most {_MOST_PANELS} players, and {_MOST_CURVES} actions of each.")


@drawing(Analysis, "paths")
def paths_side_by_side(
    analysis: Analysis,
    canvas: Canvas,
    foresight: Any = None,
    starts: Any = None,
    time: float | None = None,
) -> None:
    """The replicator where foresight can stabilise it, and else reinforcement.

    By default, the foresight and the starts are chosen so as to show the difference.
    """
    selection = analysis.dominance
    mixed = analysis.interior
    dominant = []
    remark = ""
    if mixed and (mixed.window or not selection):
        bundles = replicator_paths(mixed, foresight, starts, time)
    else:
        assert selection is not None
        bundles = reinforcement_paths(selection, analysis.exploration, foresight, starts, time)
        dominant = selection.dominant
        window = selection.window
        remark = " Blue ones stay by a foresight-dominant equilibrium." if dominant else ""
        if window and foresight is None and bundles[1][0].foresight.max() > window[1]:
            remark += "\nAt a lower γ play only circles the others, so this γ is past the window."
    usage = _usage(bundles[0] + bundles[1])
    for axes, paths in zip(canvas.panels(2, 7.2, 4.3, columns=2), bundles, strict=True):
        strays = [bool(dominant) and not stays_by(path, dominant) for path in paths]
        note = _draw_paths(axes, paths, usage, strays)
    canvas.note(note + remark)


def _usage(paths: Sequence[Trajectory]) -> Floats:
    """The greatest share that each of player 0's actions reaches."""
    if not paths:
        raise InputError("give at least one start")
    return np.max([path.strategies[0].max(axis=0) for path in paths], axis=0)


def _draw_paths(axes: Axes, paths: Sequence[Trajectory], usage: Floats, strays: list[bool]) -> str:
    """Player 0's triangle or, with two actions, a square with player 1. Returns a note."""
    game = paths[0].game
    note = "Each path runs from a ring to a dot."
    if len(usage) < 3:
        if len(game.shape) == 1:
            raise InputError("one player with two actions has no plane; plot its path in 'time'")
        points = [np.column_stack([part[:, 0] for part in path.strategies[:2]]) for path in paths]
        across, up = (f"player {each}'s share of {_label(game, each, 0)}" for each in (0, 1))
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=across, ylabel=up)
    else:
        named = _most_used(usage, 3 if len(usage) == 3 else 2)
        labels = [_label(game, 0, action) for action in named] + ["the others"]
        pairs = [path.strategies[0][:, named[:2]] for path in paths]
        points = [np.column_stack([pair, 1 - pair.sum(axis=1)]) @ _CORNERS for pair in pairs]
        axes.fill(*_CORNERS.T, fill=False, edgecolor=FAINT, linewidth=0.8)
        for corner, label, rise in zip(_CORNERS, labels, (-13, -13, 7), strict=False):
            axes.annotate(label, corner, (0, rise), textcoords="offset points", ha="center")
        axes.set(xlim=(-0.08, 1.08), ylim=(-0.08, 0.95))
        axes.set_axis_off()
        note = f"Player 0's shares. {note}"
    for line, stray in zip(points, strays, strict=True):
        axes.plot(*line.T, color=COLOURS[stray], linewidth=1)
        axes.plot(*line[0], "o", color=COLOURS[stray], markerfacecolor="white", markersize=4.5)
        axes.plot(*line[-1], "o", color=INK, markersize=5, zorder=3)
    axes.set(aspect="equal", title=_title(paths[0]))
    return note


def _most_used(usage: Floats, count: int) -> list[int]:
    return sorted(np.argsort(-usage, kind="stable")[:count].tolist())


def _label(game: Game, player: int, action: int) -> str:
    return plain(format_label(game.states.labels[player][action]), 16)


def _title(path: Trajectory) -> str:
    setting = f"γ = {format_foresight(path.foresight)}" if path.foresight.any() else "no foresight"
    return f"{path.dynamics.capitalize()}, {setting}"
