"""Pictures of games that live on a graph, in a given state."""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from scipy.sparse import csr_array

from equisel.errors import InputError
from equisel.formatting import format_count, format_label
from equisel.games.families.adjacency import Adjacency
from equisel.games.families.network import NetworkGame
from equisel.games.families.network_formation import FormationGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, rows_of
from equisel.plot.canvas import COLOURS, Canvas, drawing, plain, write
from equisel.plot.diagram import Arrow, Node, draw_diagram, on_circle
from equisel.plot.layout import given_places, lattice_width, node_places
from equisel.plot.players import (
    MOST_SHAPES,
    Moving,
    colour_actions,
    dots,
    in_red,
    read_moving,
    ring,
)

_MOST_EDGES = 30_000
_LEAST_IMAGE = 100
_MOST_NAMED = 30
# The frames of an animation, or of a strip, need one layout many times.
_LAYOUTS: WeakKeyDictionary[Adjacency, tuple[Floats, int | None]] = WeakKeyDictionary()


@drawing(NetworkGame, "network")
def network(
    game: NetworkGame, canvas: Canvas, state: State = None, moving: Moving = None, pos: Any = None
) -> None:
    """`pos` is ``{node: (x, y)}``, or a row for each player."""
    graph = game.adjacency
    movers = read_moving(game, moving)
    places, width = _layout(graph) if pos is None else (given_places(pos, graph.nodes), None)
    axes = canvas.axes(height=4.6, title="The network", aspect="equal")
    axes.axis("off")
    colours = to_rgba_array([COLOURS[0]]).repeat(graph.players, axis=0)
    if state is not None:
        actions = game.rows[np.arange(graph.players), game.states.encode(state)]
        colours = colour_actions(canvas, axes, actions, game.all_actions)
    if width:
        axes.imshow(colours.reshape(-1, width, 4), interpolation="none")
        note = f"A cell is a player on a lattice of {graph.players // width:,} by {width:,}."
        note += " Weights are not shown." * (graph.weights is not None)
        canvas.note(note + ring(axes, places[movers], 90))
        return
    note = _draw_edges(axes, graph, places)
    is_named = graph.players <= _MOST_NAMED and not canvas.bare
    names = [format_label(node) for node in graph.nodes] if is_named else []
    is_named = is_named and max(map(len, names)) <= 2
    size = 260 if is_named else float(np.clip(5000 / graph.players, 2, 120)) / (1 + canvas.bare)
    dots(axes, places, size, c=colours, lw=0, zorder=3, clip_on=False)
    for name, place in zip(names * is_named, places, strict=False):
        write(axes, place, plain(name), size=8.5, color="white")
    canvas.note(note + ring(axes, places[movers], 1.8 * size + 50))


def _layout(graph: Adjacency) -> tuple[Floats, int | None]:
    """Each player's place, and the length of a row if they make a lattice that is best an image."""
    if graph not in _LAYOUTS and graph.positions is not None:
        # A `pos` in three dimensions, or as text, is of no use here.
        with suppress(InputError):
            _LAYOUTS[graph] = given_places(graph.positions, graph.nodes), None
    if graph not in _LAYOUTS:
        shape = (graph.players, graph.players)
        links = csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.starts), shape)
        width = lattice_width(links) if graph.players >= _LEAST_IMAGE else None
        _LAYOUTS[graph] = node_places(graph.nodes, links, width), width
    return _LAYOUTS[graph]


def _draw_edges(axes: Axes, graph: Adjacency, places: Floats) -> str:
    """Returns what a reader must know of their style."""
    sources = rows_of(graph.starts)
    edges = np.flatnonzero(sources < graph.neighbours)
    if len(edges) > _MOST_EDGES:
        return f"The {format_count(len(edges))} edges are too many to draw."
    weights = np.ones(len(edges)) if graph.weights is None else graph.weights[edges]
    sizes = np.abs(weights)
    ends: Any = np.stack([places[sources[edges]], places[graph.neighbours[edges]]], axis=1)
    thin = float(np.clip(20 / np.sqrt(len(edges) + 1), 0.2, 1))
    lines = LineCollection(
        ends, colors="#b0b0b0", lw=0.6 * thin, rasterized=len(edges) > MOST_SHAPES
    )
    axes.add_collection(lines)
    note = ""
    if len(np.unique(sizes)) > 1:
        lines.set_linewidth((thin * (0.3 + 2.2 * sizes / sizes.max())).tolist())
        note += "Heavier edges are wider."
    if (weights < 0).any():
        lines.set_linestyle(["--" if weight < 0 else "-" for weight in weights])
        note += " A dashed edge has a negative weight."
    return note


@drawing(FormationGame, "network")
def formed_network(
    game: FormationGame, canvas: Canvas, state: State = None, moving: Moving = None
) -> None:
    movers = read_moving(game, moving)
    nodes = [Node(str(player), False, marked=player in movers) for player in range(len(game.shape))]
    arrows = [Arrow(*link, "") for link in ([] if state is None else game.links(state))]
    note = "An arrow leads from the player who pays for the link." + in_red(movers)
    # Each player keeps its place from one state to the next.
    draw_diagram(canvas, "The network", nodes, on_circle(len(nodes)), arrows, note, bend=0.15)
