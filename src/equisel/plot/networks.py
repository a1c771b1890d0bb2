"""Pictures of games that live on a graph, in a given state."""

from collections import Counter
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from equisel.games.families.network import NetworkGame
from equisel.games.families.network_formation import FormationGame
from equisel.games.families.roads import RoadGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats
from equisel.numerics.spelling import spell_count, spell_label
from equisel.plot.canvas import COLOURS, FAINT, add_legend, add_note, drawing, new_figure, plain
from equisel.plot.diagram import Arrow, Node, draw_diagram, in_unit_square, on_circle

_MOST_PLAYERS, _MOST_PLACES = 150, 16


@drawing(NetworkGame, "network")
def network(game: NetworkGame, state: State = None) -> Figure:
    starts, neighbours, players = game.adjacency.starts, game.adjacency.neighbours, len(game.shape)
    matrix = csr_array((np.ones(len(neighbours)), neighbours, starts), (players, players))
    shown = np.arange(players)
    if players > _MOST_PLAYERS:
        shown = breadth_first_order(matrix, np.diff(starts).argmax(), True, False)[:_MOST_PLAYERS]
    graph = nx.from_scipy_sparse_array(matrix[shown][:, shown])
    places = _layout(graph)
    figure = new_figure(height=4.4)
    axes = figure.subplots()
    axes.add_collection(
        LineCollection([places[list(edge)] for edge in graph.edges], colors=FAINT, lw=0.5)
    )
    axes.set(title="The network")
    axes.axis("off")
    size = float(np.clip(2500 / len(shown), 16, 120))
    if state is None:
        axes.scatter(places[:, 0], places[:, 1], s=size, zorder=3)
    else:
        actions = game.states.encode(state)[shown]
        used = [action for action, _ in Counter(actions.tolist()).most_common()]
        # With few actions, each keeps its colour from one state to the next.
        few = game.shape[0] <= len(COLOURS)
        for rank, action in ((x, x) for x in sorted(used)) if few else enumerate(used):
            label = (
                plain(spell_label(game.states.labels[0][action]), 20)
                if rank < len(COLOURS)
                else None
            )
            colour = COLOURS[rank] if label is not None else FAINT
            across, up = places[actions == action].T
            axes.scatter(across, up, s=size, c=colour, label=label, zorder=3)
        add_legend(figure, axes)
    if len(shown) < players:
        add_note(
            figure,
            f"Shown: {len(shown)} of {spell_count(players)} players, around a hub.",
        )
    return figure


@drawing(FormationGame, "network")
def formed_network(game: FormationGame, state: State = None) -> Figure:
    nodes = [Node(str(player), stable=False) for player in range(len(game.shape))]
    arrows = [Arrow(*link, "") for link in ([] if state is None else game.links(state))]
    note = "An arrow leads from the player who pays for the link."
    return draw_diagram(
        "The network", nodes, on_circle(len(nodes), arrows), arrows, note, bend=0.15
    )


@drawing(RoadGame, "roads")
def roads(game: RoadGame, state: State = None) -> Figure:
    loads = dict.fromkeys(game.resources, 1) if state is None else game.loads(state)
    graph: Any = nx.Graph()
    kept = []
    for road in sorted(loads, key=lambda road: -loads[road]):
        if len(set(graph) | set(road[:2])) <= _MOST_PLACES:
            graph.add_edge(*road[:2])
            kept.append(road)
    number, given = {place: k for k, place in enumerate(graph)}, game.positions
    places = (
        in_unit_square(np.array([given[place] for place in graph])) if given else _layout(graph)
    )
    arrows = [
        Arrow(
            number[road[0]],
            number[road[1]],
            "" if state is None else str(loads[road]),
            loads[road] > 0,
        )
        for road in kept
    ]
    note = "" if state is None else "A road's label is its number of drivers."
    note += "" if game.one_way else " Roads run both ways."
    note += f" Shown: the {len(kept)} busiest of {len(loads):,} roads." * (len(kept) < len(loads))
    nodes = [Node(spell_label(place), stable=False) for place in graph]
    return draw_diagram("The roads", nodes, places, arrows, note)


def _layout(graph: Any) -> Floats:
    connected = len(graph) > 2 and nx.is_connected(graph)
    places = nx.kamada_kawai_layout(graph) if connected else nx.spring_layout(graph, seed=0)
    return in_unit_square(np.array([places[node] for node in graph]))
