"""The moves of a chain, from a mapping, a matrix, a DataFrame or a NetworkX graph."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.markov.states import LabelledStates, State, StateSpace
from equisel.numerics.arrays import Longs


def read_moves(costs: Any, labels: Any, weight: str) -> tuple[StateSpace, Longs, Longs, Any]:
    if is_networkx(costs):
        moves = list(costs.to_directed(as_view=True).edges(data=weight))
        for x, y, cost in moves:
            if cost is None:
                raise InputError(f"the edge from {x!r} to {y!r} has no {weight!r} to be its cost")
    elif isinstance(costs, Mapping):
        for x, row in costs.items():
            if not isinstance(row, Mapping):
                raise InputError(f"costs must be {{x: {{y: cost}}}}, but {x!r} has {row!r:.40}")
        moves = [(x, y, cost) for x, row in costs.items() for y, cost in row.items()]
    else:
        if hasattr(costs, "columns"):
            labels = space_of(costs.index if labels is None else labels)
            costs = _in_order(costs, labels, "a table of costs")
        size, *entries = _read_matrix(costs, "costs")
        space = space_of(range(size) if labels is None else labels)
        if space.size != size:
            raise InputError(f"there are {space.size} states for a matrix of {size} rows")
        return space, *entries  # type: ignore[return-value]
    space = space_of(
        dict.fromkeys([*costs, *(y for _, y, _ in moves)]) if labels is None else labels
    )
    given = np.fromiter((cost for _, _, cost in moves), dtype=object, count=len(moves))
    plain = all(type(cost) is float for cost in given)
    return space, *_indices(space, moves), given.astype(float) if plain else given


def read_links(graph: Any, space: StateSpace) -> tuple[Longs, Longs]:
    if is_networkx(graph):
        graph = dict(graph.adjacency())
    if isinstance(graph, Mapping):
        for x, neighbours in graph.items():
            if not isinstance(neighbours, Iterable):
                raise InputError(f"the graph must be {{x: neighbours}}, but {x!r} has {neighbours}")
        links = [(x, y) for x, neighbours in graph.items() for y in neighbours]
    else:
        if hasattr(graph, "columns") and all(label in space for label in graph.index):
            graph = _in_order(graph, space, "an adjacency table")
        size, sources, targets, entries = _read_matrix(graph, "the graph")
        if size != space.size:
            raise InputError(f"there are {space.size} energies for a graph of {size} nodes")
        try:
            entries = np.asarray_chkfinite(entries, dtype=np.float64)
        except (TypeError, ValueError):
            raise InputError("an adjacency matrix must be finite numbers, 0 for no link") from None
        return sources[entries != 0], targets[entries != 0]
    for state in dict.fromkeys([*graph, *(y for _, y in links)]):
        if space.find(state) is None:
            raise InputError(f"the graph has the node {state!r:.60}, which has no energy")
    return _indices(space, links)


def _in_order(table: Any, space: StateSpace, name: str) -> Any:
    """The entries of a DataFrame, with rows and columns matched to the states by label."""
    if table.shape != (space.size,) * 2 or not set(table.index) == set(table.columns) == set(space):
        raise InputError(f"{name} needs the same states as its rows and columns, each once")
    rows, columns = (np.argsort([space.index(x) for x in axis]) for axis in table.axes)
    return table.to_numpy()[np.ix_(rows, columns)]


def _read_matrix(matrix: Any, name: str) -> tuple[int, Longs, Longs, Any]:
    """Its size, and the row, column and value of each entry: each stored one, if it is sparse."""
    sparse = hasattr(matrix, "tocoo")
    absent = matrix.mask if hasattr(matrix, "filled") else False
    if not sparse:
        matrix = np.asarray(matrix, dtype=None if hasattr(matrix, "shape") else object)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"{name} must be a square matrix, a mapping or a NetworkX graph; "
            f"got shape {matrix.shape}"
        )
    size = matrix.shape[0]
    if not sparse:
        present = np.flatnonzero(~np.broadcast_to(absent, matrix.shape))
        return size, *np.divmod(present, size), matrix.ravel()[present]
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    return size, entries.row, entries.col, entries.data


def _indices(space: StateSpace, moves: list[Any]) -> tuple[Longs, Longs]:
    sources, targets = ([space.index(move[end]) for move in moves] for end in (0, 1))
    return np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64)


def space_of(labels: Iterable[State]) -> StateSpace:
    space = LabelledStates(labels)
    if not space.size:
        raise InputError("a chain needs at least one state")
    return space


def is_networkx(graph: Any) -> bool:
    """Without importing NetworkX, which is slow."""
    return "networkx" in sys.modules and isinstance(graph, sys.modules["networkx"].Graph)
