"""Pictures of games that live on a map or a grid, in a given state."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.patches import Rectangle

from equisel.errors import InputError
from equisel.formatting import format_label, format_number
from equisel.games.families.sensor_allocation import AllocationGame
from equisel.games.families.sensor_coverage import CoverageGame
from equisel.games.families.sudoku import SudokuGame
from equisel.games.families.table import TableGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Longs
from equisel.plot.canvas import (
    COLOURS,
    FAINT,
    INK,
    MARK,
    Canvas,
    drawing,
    plain,
    round_ticks,
    write,
)
from equisel.plot.players import MOST_SHAPES, Moving, dots, in_red, read_moving, ring

_WIDEST_TABLE = 6
_MOST_DOTS = 2500
_MOST_NUMBERED = 8
_GIVEN = {"color": INK, "weight": "bold"}


@drawing(CoverageGame, "map", lambda game: len(game.map.axes) == 2)
def sensor_map(
    game: CoverageGame, canvas: Canvas, state: State = None, moving: Moving = None
) -> None:
    layout = game.map
    if len(layout.axes) != 2:
        raise InputError(f"a sensor map needs two dimensions, and this has {len(layout.axes)}")
    axes = canvas.axes(height=4.6, title="Sensors", aspect="equal")
    if math.prod(map(len, layout.axes)) <= _MOST_DOTS and not canvas.bare:
        across, up = (x.ravel() for x in np.meshgrid(*layout.axes))
        axes.plot(across, up, ".", ms=1.5, color="#bbbbbb", rasterized=True)
    radii = layout.radii.max(axis=1)
    if state is not None:
        radii = layout.radii[np.arange(len(radii)), game.states.encode(state)]
    movers = read_moving(game, moving)
    is_many = len(radii) > MOST_SHAPES
    is_moving = np.isin(np.arange(len(radii)), movers)
    for colour, chosen in ((COLOURS[0], ~is_moving), (MARK, is_moving)):
        on = chosen & (radii > 0)
        discs = EllipseCollection(2 * radii[on], 2 * radii[on], 0, units="xy")
        discs.set(offsets=layout.positions[on], offset_transform=axes.transData)
        discs.set(facecolor=(colour, 0.15), edgecolor=(colour, 0.6), lw=0.7, rasterized=is_many)
        axes.add_collection(discs, autolim=False)
    size = float(np.clip(2000 / len(radii), 2, 30))
    fills = np.where(radii > 0, COLOURS[0], "white")
    dots(axes, layout.positions, size, c=fills, edgecolors=INK, lw=0.5, zorder=3)
    if not canvas.bare:
        _number(axes, layout.positions, movers)
    axes.update_datalim([[axis[end] for axis in layout.axes] for end in (0, -1)])
    round_ticks(axes.xaxis, axes.yaxis)
    shown = "its largest radius" if state is None else "its radius; a hollow sensor is off"
    canvas.note(f"Each disc shows a sensor at {shown}." + ring(axes, layout.positions[movers], 90))


def _number(axes: Axes, places: Floats, movers: Longs) -> None:
    """Write the numbers of a few who move, each above its ring or, if that is taken, below."""
    room = 0.07 * np.ptp(places, axis=0).max()
    taken = np.full((1, 2), np.inf)
    for player in movers if len(movers) <= _MOST_NUMBERED else ():
        for spot in places[player] + np.outer([1, -1], [0, 0.65 * room]):
            clears_rings = np.abs(places[movers] - spot).max(axis=1).min() > 0.6 * room
            if clears_rings and (np.abs(taken - spot) / (1.3, 0.8)).max(axis=1).min() > room:
                write(axes, spot, str(player), color=MARK, zorder=6, size=9, weight="bold")
                taken = np.vstack([taken, spot])
                break


@drawing(AllocationGame, "map")
def reward_map(
    game: AllocationGame, canvas: Canvas, state: State = None, moving: Moving = None
) -> None:
    axes = canvas.axes(height=4.6, title="Reward and sensors", aspect="equal", fc="#555555")
    image = axes.imshow(np.ma.array(game.reward, mask=game.obstacles), cmap="Oranges")
    if not canvas.bare:
        canvas.figure.colorbar(image, ax=axes, shrink=0.7, label="reward")
    movers = read_moving(game, moving)
    note = "Grey cells are obstacles. " * bool(game.obstacles.any())
    if state is not None:
        cells, counts = np.unique(game.states.encode(state), return_counts=True)
        rows, columns = np.argwhere(~game.obstacles)[cells].T
        axes.scatter(columns, rows, 45 * counts, COLOURS[0], edgecolors="white")
        places = np.argwhere(~game.obstacles)[game.states.encode(state)[movers]]
        note += "Dots are sensors, larger where they share a cell." + ring(axes, places[:, ::-1])
    axes.locator_params(integer=True, nbins=6)
    canvas.note(note)


@drawing(SudokuGame, "grid")
def sudoku_grid(
    game: SudokuGame, canvas: Canvas, state: State = None, moving: Moving = None
) -> None:
    axes = canvas.axes(height=4.6, title="Sudoku", aspect="equal")
    digits = game.puzzle if state is None else game.grid(state)
    side = len(game.puzzle)
    for line in range(side + 1):
        width = 1.6 if line % math.isqrt(side) == 0 else 0.4
        axes.plot([0, side, np.nan, line, line], [line, line, np.nan, 0, side], color=INK, lw=width)
    size = min(14, (80 if canvas.bare else 120) / side)
    for (row, column), digit in np.ndenumerate(digits):
        look = _GIVEN if game.puzzle[row, column] else {"color": COLOURS[0]}
        write(axes, (column + 0.5, side - row - 0.5), str(digit or ""), size=size, **look)
    axes.axis("off")
    rows, columns = np.argwhere(game.puzzle == 0)[read_moving(game, moving)].T
    rings = ring(axes, np.column_stack([columns + 0.5, side - rows - 0.5]), 300)
    note = "The givens are black." + " The players' digits are blue." * (state is not None)
    canvas.note(note + rings)


@drawing(TableGame, "table", lambda game: len(game.shape) == 2)
def payoff_table(
    game: TableGame, canvas: Canvas, state: State = None, moving: Moving = None
) -> None:
    if len(game.shape) != 2:
        raise InputError(f"a payoff table needs two players, and this game has {len(game.shape)}")
    rows, columns = game.shape
    spelled = max(game.shape) <= _WIDEST_TABLE
    axes = canvas.axes(height=1.4 + 0.55 * rows if spelled else 4.2)
    welfares = game.welfares().reshape(game.shape)
    image = axes.imshow(welfares, cmap="Blues", aspect="auto", alpha=0.55)
    axes.set(title="Payoffs", xlabel="second player", ylabel="first player")
    axes.spines[:].set_color(FAINT)
    nash = np.argwhere(game.nash_mask().reshape(game.shape))
    marks = _mark_cell(axes, game, state, moving)
    if not spelled:
        if not canvas.bare:
            round_ticks(canvas.figure.colorbar(image, ax=axes, label="welfare", aspect=12).ax.yaxis)
        axes.locator_params(integer=True, nbins=6)
        axes.scatter(nash[:_MOST_DOTS, 1], nash[:_MOST_DOTS, 0], s=14, c=COLOURS[1])
        note = "Dots are Nash equilibria." if len(nash) else "There is no pure equilibrium."
        canvas.note(note + marks)
        return
    ticks, scale = game.payoff_ticks()
    payoffs = scale.value(ticks)
    digits = 6 if columns <= 3 else 3
    rounded = any(float(format_number(x, digits)) != x for x in payoffs.flat)
    for row, column in np.ndindex(game.shape):
        pair = [format_number(x, digits) for x in payoffs[:, row, column]]
        text = (", " if len("".join(pair)) * columns <= 20 else "\n").join(pair)
        weight = "bold" if [row, column] in nash.tolist() else "normal"
        if not canvas.bare:
            write(axes, (column, row), text, size=9, weight=weight)
    room = (4, max(2, 12 // columns)) if canvas.bare else (12, 30 // columns)
    for axis, labels, most in zip((axes.yaxis, axes.xaxis), game.actions, room, strict=True):
        axis.set_ticks(range(len(labels)), [plain(format_label(label), most) for label in labels])
    canvas.note(
        "The first player's payoff comes first. A darker cell has more welfare."
        + f" Payoffs are rounded to {digits} digits." * rounded
        + " Nash equilibria are bold." * bool(len(nash))
        + marks,
    )


def _mark_cell(axes: Axes, game: TableGame, state: State, moving: Moving) -> str:
    """Frame the state and name those who move, and return what the note should say of that."""
    movers = read_moving(game, moving)
    for player in movers:
        (axes.yaxis, axes.xaxis)[player].label.set(color=MARK, weight="bold")
    if state is not None:
        row, column = game.states.encode(state) - 0.5
        frame = Rectangle((column, row), 1, 1, fill=False, ec=INK, lw=2.5, clip_on=False, zorder=4)
        axes.add_artist(frame)
    return " The state is framed." * (state is not None) + in_red(movers)
