"""Who neighbours whom, from any of the usual ways to give a graph."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError, TooLargeError
from equisel.markov.given_graphs import is_networkx
from equisel.numerics.arrays import Longs, distinct
from equisel.numerics.limits import require_memory
from equisel.numerics.spelling import plural

_MOST_PLAYERS = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Adjacency:
    """The neighbours of player i are `starts[i]:starts[i + 1]` of `neighbours`."""

    starts: Longs
    neighbours: NDArray[np.uint32]
    most_degree: int

    @property
    def degree_bits(self) -> int:
        return self.most_degree.bit_length()


def read_graph(graph: Any) -> Adjacency:
    players, ends, is_directed = _read_edges(graph)
    if players == 0:
        raise InputError("the graph has no nodes, so the game has no players")
    if players > _MOST_PLAYERS:
        raise TooLargeError(f"a network of {players:,} is past the limit of {_MOST_PLAYERS:,}")
    job = f"a network of {plural(players, 'player')} and {plural(len(ends), 'edge')}"
    require_memory(64.0 * (players + len(ends)), job, "use a smaller graph")
    one, other = ends.astype(np.int64).T
    if (one == other).any():
        raise InputError(
            f"player {one[one == other][0]} is its own neighbour; remove the self-loops"
        )
    forward, backward = one * players + other, other * players + one
    links = distinct(np.concatenate([forward, backward]))
    if is_directed and len(links) > len(distinct(forward)):
        target, source = divmod(int(np.setdiff1d(links, forward)[0]), players)
        raise InputError(
            f"the graph must be undirected, but player {source} links to {target} and not back"
        )
    starts = np.searchsorted(links, np.arange(players + 1) * players).astype(np.int64)
    return Adjacency(starts, (links % players).astype(np.uint32), int(np.diff(starts).max()))


def _read_edges(graph: Any) -> tuple[int, Any, bool]:
    """The number of players, the pairs, and whether each edge should be listed both ways."""
    graph = sorted(graph, key=repr) if isinstance(graph, Set) else graph
    if isinstance(graph, Mapping) or _has_labels(graph):
        import networkx as nx

        try:
            graph = nx.Graph(graph if isinstance(graph, Mapping) else nx.from_edgelist(graph))
        except (nx.NetworkXError, TypeError, ValueError):
            raise InputError("a graph of labels is {node: neighbours} or pairs of nodes") from None
    if is_networkx(graph):
        number = {node: place for place, node in enumerate(graph.nodes)}
        ends = np.fromiter((number[node] for edge in graph.edges() for node in edge), np.int64)
        return len(number), ends.reshape(-1, 2), graph.is_directed()
    if not hasattr(graph, "tocoo"):
        try:
            graph = np.asarray(graph)
        except ValueError:
            graph = np.zeros(())
    if (
        graph.ndim != 2
        or graph.dtype.kind not in "biuf"
        or graph.shape[1] not in (2, graph.shape[0])
    ):
        raise InputError(
            "a graph is a NetworkX graph, a square adjacency matrix, or pairs of player numbers"
        )
    if _lists_edges(graph):
        if (
            not graph.size
            or not (np.isfinite(graph).all() and graph.min() >= 0)
            or (graph % 1).any()
        ):
            raise InputError("edges must be pairs of player numbers, whole and from 0 up")
        return int(graph.max()) + 1, graph, False
    entries = graph.tocoo().data if hasattr(graph, "tocoo") else graph
    if graph.shape[0] != graph.shape[1] or not ((entries == 0) | (entries == 1)).all():
        raise InputError(
            "an adjacency matrix must be square and hold only 0 and 1, since edges have no weight; "
            "pass `matrix != 0` to ignore weights"
        )
    return graph.shape[0], np.column_stack(graph.nonzero()), True


def _has_labels(graph: Any) -> bool:
    """Whether this is a list of pairs whose ends are not all numbers."""
    if not isinstance(graph, list | tuple):
        return False
    pairs = (pair for pair in graph if isinstance(pair, list | tuple) and len(pair) == 2)
    return any(isinstance(end, str | tuple) for pair in pairs for end in pair)


def _lists_edges(graph: Any) -> bool:
    """Two rows of two are a matrix only if all zero: [[0, 1], [1, 0]] is one edge either way."""
    is_pairs = isinstance(graph, np.ndarray) and graph.shape[1] == 2
    return is_pairs and (len(graph) != 2 or bool(graph.any()))
