"""Where the nodes of a graph go."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from equisel.errors import InputError
from equisel.formatting import format_label
from equisel.numerics.arrays import Floats, Longs

_MOST_RELAXED = 150
_PIVOTS = 30


def given_places(pos: Any, nodes: Sequence[Hashable]) -> Floats:
    """From ``{node: (x, y)}``, as in NetworkX, or from a row for each node."""
    if isinstance(pos, Mapping):
        for node in nodes:
            if node not in pos:
                raise InputError(f"pos has no place for the node {format_label(node)}")
        pos = [pos[node] for node in nodes]
    try:
        places = np.array(pos, dtype=np.float64)
    except (TypeError, ValueError):
        places = np.zeros(0)
    if places.shape != (len(nodes), 2) or not np.isfinite(places).all():
        raise InputError(f"pos must give two finite numbers for each of the {len(nodes):,} nodes")
    return places


def lattice_width(links: csr_array) -> int | None:
    """The length of a row, if the nodes go row by row over a grid or a torus.

    Every node must link to the next in its row and its column, and to none but the eight around it.
    """
    count = links.shape[0]
    one, other = links.tocoo().coords
    for width in links.indices[: links.indptr[1]].tolist()[:8]:
        if width < 2 or count % width:
            continue
        height = count // width
        down = np.abs(one // width - other // width)
        across = np.abs(one % width - other % width)
        is_near = ((down <= 1) | (down == height - 1)) & ((across <= 1) | (across == width - 1))
        if is_near.all() and (down + across == 1).sum() == 2 * (2 * count - width - height):
            return width
    return None


def node_places(nodes: Sequence[Hashable], links: csr_array, width: int | None = None) -> Floats:
    """In rows of `width`; or by their names; or else about as far apart as along the graph."""
    count = len(nodes)
    if width:
        return np.column_stack(np.divmod(np.arange(count, dtype=np.float64), width)[::-1])
    # Pairs of numbers, as on NetworkX's grids, are a row and a column.
    if all(type(x) is tuple and len(x) == 2 and all(isinstance(y, Real) for y in x) for x in nodes):
        return np.array(nodes, dtype=np.float64)[:, ::-1] * (1, -1)
    if count > _MOST_RELAXED:
        return _pivot_scaling(links)
    graph = nx.from_scipy_sparse_array(links)
    connected = count > 2 and nx.is_connected(graph)
    places = nx.kamada_kawai_layout(graph) if connected else nx.spring_layout(graph, seed=0)
    return np.array([places[node] for node in range(count)])


def _pivot_scaling(links: csr_array) -> Floats:
    """Classical scaling from the distances to a few nodes, in time linear in the graph."""
    generator = np.random.default_rng(0)
    pivots: Longs = generator.choice(links.shape[0], _PIVOTS, replace=False)
    hops = shortest_path(links, "D", unweighted=True, indices=pivots).T
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    places = squares @ np.linalg.eigh(squares.T @ squares)[1][:, -2:]
    places /= np.abs(places).max() or 1
    # Nodes with the same neighbours would hide one another.
    _, spot, sharing = np.unique(places.round(6), axis=0, return_inverse=True, return_counts=True)
    return places + generator.normal(0, 0.002, places.shape) * np.sqrt(sharing[spot, None] - 1)
