"""Least-cost paths in a graph of costs, by SciPy's Dijkstra. Stored zeros are edges to it."""

from typing import Any

import numpy as np

from equisel.markov.graph import CostGraph
from equisel.numerics.arrays import Bools, Floats


def costs_from(graph: CostGraph, sources: Bools, limit: float = np.inf) -> Floats:
    """The least cost of reaching each node from any of `sources`, or inf if above `limit`."""
    return _search(graph.matrix(), sources, limit)[0]


def costs_to(graph: CostGraph, targets: Bools) -> Floats:
    """The least cost of reaching any of `targets` from each node."""
    return _search(graph.matrix().T, targets)[0]


def cheapest_path(graph: CostGraph, sources: Bools, targets: Bools) -> tuple[float, list[int]]:
    """The least cost from `sources` to `targets` and the nodes on the way, or (inf, [])."""
    costs, previous, _ = _search(graph.matrix(), sources)
    ends = np.flatnonzero(targets)
    path = [int(ends[costs[ends].argmin()])]
    if costs[path[0]] == np.inf:
        return np.inf, []
    while previous[path[-1]] >= 0:
        path.append(int(previous[path[-1]]))
    path.reverse()
    # Free moves may have led on from one target to another.
    return float(costs[path[-1]]), path[: int(targets[path].argmax()) + 1]


def _search(matrix: Any, sources: Bools, limit: float = np.inf) -> Any:
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(
        matrix,
        indices=np.flatnonzero(sources),
        min_only=True,
        return_predecessors=True,
        limit=limit,
    )
