"""The picture of a state in any game: a cell for each player, or a bar for each count."""

import math

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_label
from equisel.games.game import Game
from equisel.markov.states import LabelledStates, State
from equisel.numerics.arrays import Ints, Longs
from equisel.plot.canvas import COLOURS, MARK, Canvas, drawing, label_rows, plain, write
from equisel.plot.players import Moving, colour_actions, in_red, read_moving, ring

_MOST_NAMED = 12
_MOST_NUMBERED = 100
_MOST_BARS = 16


@drawing(Game, "profile")
def profile(game: Game, canvas: Canvas, state: State = None, moving: Moving = None) -> None:
    state = game.start if state is None else state
    if state is None:
        raise InputError("this game is drawn in a state: pass one as state=")
    vector = game.states.encode(state)
    movers = read_moving(game, moving)
    if game.states.is_lumped:
        _draw_counts(game, canvas, vector, movers)
    elif len(vector) <= _MOST_NAMED:
        _draw_list(game, canvas, vector, movers)
    else:
        _draw_cells(game, canvas, vector, movers)


def _draw_list(game: Game, canvas: Canvas, vector: Ints, movers: Longs) -> None:
    axes = canvas.axes(height=0.9 + 0.3 * len(vector))
    axes.set(title="Each player's action", xlim=(0, 1), ylim=(len(vector) - 0.5, -0.5))
    axes.axis("off")
    for player, label in enumerate(game.states.decode([vector])[0]):
        look = {"color": MARK, "weight": "bold"} if player in movers else {}
        text = f"{'player ' * (not canvas.bare)}{player}: {format_label(label)}"
        axes.text(0.02, player, plain(text, 16 if canvas.bare else 44), look, va="center")
    canvas.note(in_red(movers))


def _draw_cells(game: Game, canvas: Canvas, vector: Ints, movers: Longs) -> None:
    players = len(vector)
    columns = 10 * math.ceil(math.sqrt(players) / 10)
    rows = math.ceil(players / columns)
    axes = canvas.axes(height=1.3 + 4 * rows / columns, title="Each player's action")
    labels = game.states.labels[0]
    is_shared = all(own is labels or own == labels for own in game.states.labels)
    if not is_shared:
        labels = LabelledStates(f"action {place}" for place in range(vector.max() + 1))
    colours = np.zeros((rows * columns, 4))
    colours[:players] = colour_actions(canvas, axes, vector, labels)
    axes.imshow(colours.reshape(rows, columns, 4), interpolation="none")
    axes.axis("off")
    if players <= _MOST_NUMBERED and not canvas.bare:
        for player in range(players):
            write(axes, divmod(player, columns)[::-1], str(player), size=9, color="white")
    note = f"A cell is a player, {columns} to a row."
    note += " Each player's actions are numbered from 0." * (not is_shared)
    area = 150 if canvas.bare or players > _MOST_NUMBERED else 420
    canvas.note(note + ring(axes, np.column_stack([movers % columns, movers // columns]), area))


def _draw_counts(game: Game, canvas: Canvas, counts: Ints, movers: Longs) -> None:
    is_moving = np.isin(np.arange(len(counts)), movers)
    shown = np.sort(np.lexsort((-counts, ~is_moving))[:_MOST_BARS])
    groups = game.actions
    by_mover = [
        f"group {group}: " * (len(groups) > 1) + format_label(label)
        for group, labels in enumerate(groups)
        for label in labels
    ]
    axes = canvas.axes(height=1.3 + 0.3 * len(shown))
    labels = [plain(by_mover[mover], 8 if canvas.bare else 20) for mover in shown]
    edges = np.where(is_moving[shown], MARK, "none")
    bars = axes.barh(range(len(shown)), counts[shown], 0.7, color=COLOURS[5], ec=edges, lw=2)
    axes.bar_label(bars, [f"{count:,}" for count in counts[shown]], padding=3)
    label_rows(axes, labels)
    axes.set(title="Players on each action", xticks=[], xlim=(0, 1.3 * game.states.players))
    axes.spines["bottom"].set_visible(False)
    note = "Red marks an action whose count changes. " * bool(len(movers))
    canvas.note(note + f"Shown: {len(shown)} of {len(counts):,}." * (len(shown) < len(counts)))
