"""The sparse graph behind every chain, and what depends only on which moves are possible."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Bools, Floats, Ints, Longs, rows_of
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, kernel
from equisel.numerics.ticks import Scale

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BARRED = -1
_UNSEEN = -2
_ON_RIM = -3
# A row of up to so many edges is searched from end to end.
_SHORT_ROW = 64


class Search(NamedTuple):
    """What a breadth-first search found."""

    order: Ints
    depths: Ints
    """Of the nodes of `order`, in turn."""
    rim: Ints
    """The nodes that have an edge from those, but were not to be entered."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Compressed sparse rows. The edges out of x are `starts[x]:starts[x + 1]` of the others."""

    starts: Longs
    targets: Ints
    weights: Numbers

    @staticmethod
    def of(matrix: "csr_array") -> "Graph":
        """The stored entries of a SciPy array."""
        targets = matrix.indices.astype(np.int32, copy=False)
        return Graph(matrix.indptr.astype(np.int64), targets, matrix.data)

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[Longs, Ints, Numbers]:
        """As kernels take them."""
        return self.starts, self.targets, self.weights

    @property
    def degrees(self) -> Longs:
        return np.diff(self.starts)

    def sources(self) -> Ints:
        """The node that each edge leaves."""
        return rows_of(self.starts)

    def ends(self, edge: int) -> list[int]:
        """The source and the target of an edge."""
        return [int(self.starts.searchsorted(edge, "right")) - 1, int(self.targets[edge])]

    def with_weights(self, weights: Numbers) -> Self:
        return replace(self, weights=weights)

    def keeping(self, edges: Bools) -> Self:
        kept = np.flatnonzero(edges)
        starts = np.searchsorted(kept, self.starts)
        return replace(self, starts=starts, targets=self.targets[kept], weights=self.weights[kept])

    def reversed(self) -> Self:
        """Every edge turned round, with its weight."""
        starts, targets, weights = Graph.of(self.matrix().T.tocsr()).arrays
        return replace(self, starts=starts, targets=targets, weights=weights)

    def searchable(self) -> Self:
        """The same graph, with long rows in order, as `reverse_edge` needs them."""
        if self.degrees.max(initial=0) <= _SHORT_ROW or self.matrix().has_sorted_indices:
            return self
        _, targets, weights = Graph.of(self.matrix().sorted_indices()).arrays
        return replace(self, targets=targets, weights=weights)

    def matrix(self, entries: Numbers | None = None) -> "csr_array":
        """The weights, or `entries`, as a SciPy array. It shares memory: do not change it."""
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32) if len(self.targets) < 2**31 else self.starts
        entries = self.weights if entries is None else entries
        return csr_array((entries, self.targets, starts), shape=(self.size, self.size))

    def search(
        self, within: Ints, origins: int, restart: bool, marks: Ints | None = None
    ) -> Search:
        """Breadth first through the nodes `within`, from the first `origins` of them at once.

        With `restart`, it goes on from the next node not yet seen, and leaves one depth empty
        between. Many small searches can share `marks`, an array that holds BARRED for each node.
        """
        marks = np.full(self.size, BARRED, np.int32) if marks is None else marks
        order = np.empty(self.size, np.int32)
        depths = np.empty(len(within), np.int32)
        seeds = within if restart else within[:origins]
        marks[within] = _UNSEEN
        seen, rim = _search(self.starts, self.targets, seeds, origins, marks, order, depths)
        marks[within] = marks[order[rim:]] = BARRED
        return Search(order[:seen].copy(), depths[:seen], order[rim:].copy())

    def distances(self, origins: Bools, barred: Bools | None = None) -> Ints:
        """The fewest edges from an origin, never entering `barred`; -1 where there is no path."""
        distances = origins.astype(np.int32) - 1
        others = np.flatnonzero(~origins if barred is None else ~(origins | barred))
        if len(others):
            within = np.concatenate([np.flatnonzero(origins), others], dtype=np.int32)
            order, depths, _ = self.search(within, len(within) - len(others), restart=False)
            distances[order] = depths
        return distances

    def reach(self, origins: Bools, barred: Bools | None = None) -> Bools:
        return self.distances(origins, barred) >= 0

    def leading_to(self, targets: Bools, barred: Bools | None = None) -> Bools:
        """The nodes from which a path leads to one of `targets`, never entering `barred`."""
        if not targets.any():
            return targets.copy()
        if barred is None:
            # Every node leads to a closed class.
            labels, closed = self.classes
            if np.bincount(labels[targets], minlength=len(closed))[closed].all():
                return np.ones_like(targets)
        return (
            self.with_weights(np.ones(len(self.targets), np.int8)).reversed().reach(targets, barred)
        )

    @cached_property
    def classes(self) -> tuple[Ints, Bools]:
        """The communicating class of each node, and which classes are closed. Do not change them.

        No edge may appear twice: SciPy's search can then run for ever.
        """
        from scipy.sparse.csgraph import connected_components

        matrix = self.matrix(np.broadcast_to(1.0, len(self.targets)))
        count, labels = connected_components(matrix, connection="strong")
        closed = np.ones(count, dtype=np.bool_)
        if count > 1:
            left = np.repeat(labels, self.degrees)
            closed[left[left != labels[self.targets]]] = False
        return labels, closed

    def period(self, root: int) -> int:
        """The period of the closed class that holds `root`, if no state in it can stay put."""
        distances = self.distances(np.arange(self.size) == root)
        before = distances[self.sources()]
        return int(np.gcd.reduce((before + 1 - distances[self.targets])[before >= 0]))


@dataclass(frozen=True, eq=False)
class CostGraph(Graph):
    """A graph whose weights are the costs of a chain's moves.

    No move leads to its own source, and no target appears twice in a row. Costs are finite ticks
    of `scale`, never negative, and exactly 0 where a move is free.
    """

    scale: Scale

    @property
    def costs(self) -> Floats:
        return self.weights

    def __iter__(self) -> Iterator[Any]:
        """So that ``starts, targets, costs, scale = graph``."""
        return iter((*self.arrays, self.scale))


def best_of_each(labels: Ints, scores: Floats, among: Bools) -> Longs:
    """For each label found in `among`, in ascending order, the node with the highest score."""
    nodes = np.flatnonzero(among)
    ranked = nodes[np.argsort(-scores[nodes], kind="stable")]
    return ranked[np.unique(labels[ranked], return_index=True)[1]]


@inlined
def reverse_edge(starts: Longs, targets: Ints, source: int, edge: int) -> int:
    """The edge back to `source`, or -1. In a graph that is not `searchable` it may be missed."""
    first = starts[targets[edge]]
    end = starts[targets[edge] + 1]
    # In a game of two actions, it has the same place in its row.
    back = first + edge - starts[source]
    if back < end and targets[back] == source:
        return back
    while end - first > _SHORT_ROW:
        middle = (first + end) // 2
        first, end = (middle, end) if targets[middle] <= source else (first, middle)
    back = -1
    for place in range(np.uint64(first), np.uint64(end)):
        back = as_int(place) if targets[place] == source else back
    return back


@kernel
def _search(
    starts: Longs, targets: Ints, seeds: Ints, origins: int, marks: Ints, order: Ints, depths: Ints
) -> tuple[int, int]:
    """The queue fills `order` from the front, and the rim from the back. Returns their ends."""
    head = tail = 0
    rim = len(order)
    for place, seed in enumerate(seeds):
        if marks[seed] == _UNSEEN:
            marks[seed] = 0 if place < origins else depths[tail - 1] + 2
            order[tail] = seed
            tail += 1
        while head < tail and place >= origins - 1:
            node = order[head]
            depths[head] = marks[node]
            head += 1
            # Once every node is queued or on the rim, no edge can show anything new.
            for edge in range(starts[node], starts[node + 1] if tail < rim else 0):
                target = targets[edge]
                if marks[target] == _UNSEEN:
                    marks[target] = marks[node] + 1
                    order[tail] = target
                    tail += 1
                elif marks[target] == BARRED:
                    marks[target] = _ON_RIM
                    rim -= 1
                    order[rim] = target
    return tail, rim
