"""Whose moves matter to whom. Players who do not interact change the potential independently."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.structure import Structure
from equisel.numerics.arrays import Ints, Longs, rows_of
from equisel.numerics.jit import scalar_kernel

_MOST_PAIRS = 5 * 10**7


def interactions(game: Game) -> csr_array | None:
    """A symmetric graph on the players, or None where the game says only that all may interact."""
    play = game.play()
    players = len(play.state)
    starts = np.zeros(players + 1, np.int64)
    _count_influences(play, starts)
    if starts[-1] < min(players**2, _MOST_PAIRS):
        influenced = np.empty(starts[-1], np.int32)
        _list_influences(play, starts, influenced)
        return graph_of(players, rows_of(starts), influenced)
    structure = game.structure("potential") if game.knows_potential() else None
    return None if structure is None else _sharing_terms(structure, players)


def graph_of(players: int, ones: Ints | Longs, others: Ints | Longs) -> csr_array:
    """The graph with an edge between each two different players in the same place."""
    apart = ones != others
    ends = np.array([ones[apart], others[apart]], np.int32)
    both_ways = (ends.ravel(), ends[::-1].ravel())
    return csr_array((np.ones(ends.size, np.bool_), both_ways), (players, players))


def neighbour_lists(graph: csr_array | None) -> tuple[Longs, Ints]:
    """For kernels: where each player's neighbours start, and those. With no graph, both empty."""
    if graph is None:
        return np.zeros(0, np.int64), np.zeros(0, np.int32)
    return graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)


def connected_parts(graph: csr_array, players: Longs) -> list[Longs]:
    labels = connected_components(graph[players][:, players], directed=False)[1]
    return np.split(players[np.argsort(labels)], np.bincount(labels).cumsum()[:-1])


def _sharing_terms(structure: Structure, players: int) -> csr_array | None:
    options = structure.options
    if options.kinds is None or len(options.sizes) < players:
        return None
    player_of = np.argsort(options.kinds)
    graph = csr_array((players, players), dtype=np.bool_)
    if structure.pairs is not None:
        graph += graph_of(players, player_of[structure.pairs.one], player_of[structure.pairs.other])
    if structure.loads is not None:
        loads = structure.loads
        uses = (loads.resource, player_of[options.kind[loads.option]])
        users = csr_array((np.ones(len(loads.option), np.bool_), uses), (loads.resources, players))
        if (np.diff(users.indptr).astype(float) ** 2).sum() > _MOST_PAIRS:
            return None
        graph += graph_of(players, *(users.T @ users).nonzero())
    return graph if graph.nnz < players * (players - 1) else None


@scalar_kernel
def _count_influences(play: Play, starts: Longs) -> None:
    for player in range(len(starts) - 1):
        starts[player + 1] = starts[player] + play.influences(player)


@scalar_kernel
def _list_influences(play: Play, starts: Longs, influenced: Ints) -> None:
    for player in range(len(starts) - 1):
        for number in range(starts[player + 1] - starts[player]):
            influenced[starts[player] + number] = play.influenced(player, number)
