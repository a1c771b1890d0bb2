"""Approximate elimination on a network of conductances, as a preconditioner.

Eliminating a node joins its d neighbours in all pairs. Here they are joined by a random tree
instead, with the same conductances on average, so the number of edges never grows. Say they hang on
the node by 1, 2 and 5, which sum to 8. The first is joined to one of the others, drawn 2 : 5, by
1 * 7/8, and the second to the third by 2 * 5/8. Nothing is subtracted.

References
----------
Gao, Kyng and Spielman (2025), "AC(k): robust solution of Laplacian equations by randomized
approximate Cholesky factorization", SIAM Journal on Scientific Computing.
"""

from dataclasses import replace

import numpy as np

from equisel.markov.graph import Graph
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.budget import SIMULATE
from equisel.numerics.intrinsics import as_int, prefetch
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.record import Record
from equisel.numerics.signed import Signed
from equisel.progress import task

_NODES_A_CALL = 2**16
_DRAWS = 2**16
_NONE = -1
_OCTAVES = 32
_SCOUTS = 8


class ApproximateCholesky:
    """Eliminates the nodes in turn. The graph has each edge once, and its last node is the ground.

    Row k of the factor holds each neighbour's share of node k's conductance, the largest last.
    """

    def __init__(self, arithmetic: Signed, graph: Graph) -> None:
        self._arithmetic = arithmetic
        size = graph.size
        kind = graph.weights.dtype
        edges = np.dtype([("weight", kind), ("target", np.int32), ("next", np.int32)])
        work = _Elimination(
            arithmetic,
            edges=np.empty(len(graph.targets), edges),
            firsts=np.full(size, _NONE, np.int32),
            slots=np.full(size, _NONE, np.int64),
            scouts=np.full(_SCOUTS, _NONE, np.int32),
            spare=np.empty(size, edges),
            counts=np.empty(_OCTAVES, np.int64),
            sums=np.empty(size),
            draws=np.random.default_rng(0).random(_DRAWS),
            starts=np.zeros(size + 1, np.int64),
            targets=np.empty(0, np.int32),
            shares=np.empty(0, kind),
            resistances=arithmetic.zeros(size),
        )
        _link_all(work, *graph.arrays)
        done = 0
        with task("Eliminating approximately", size - 1) as advance:
            while done < size - 1:
                if work.starts[done] + size > len(work.targets):
                    work = _enlarged(work, int(work.starts[done]))
                reached = _eliminate(work, done, min(done + _NODES_A_CALL, size - 1))
                advance(reached - done)
                done = reached
        end = work.starts[size] = work.starts[size - 1]
        self._factor = Graph(work.starts, work.targets[:end], work.shares[:end])
        self._sources = self._factor.sources()
        self._resistances = work.resistances

    def substitute(self, values: Numbers) -> None:
        """Overwrite the currents fed in with roughly the voltages that they cause."""
        _substitute(
            self._arithmetic, self._sources, *self._factor.arrays, self._resistances, values
        )


class _Elimination(Record):
    arithmetic: Signed
    edges: Numbers
    """In linked lists, each under whichever of its ends goes first."""
    firsts: Ints
    slots: Longs
    """Where each node last was in the factor."""
    scouts: Ints
    spare: Numbers
    """Room to sort a row in, with each entry's octave as its "next"."""
    counts: Longs
    sums: Floats
    draws: Floats
    starts: Longs
    targets: Ints
    shares: Numbers
    resistances: Numbers

    def link(self, edge: int, one: int, other: int, weight: complex) -> None:
        entry = self.edges[edge]
        entry["weight"] = weight
        entry["target"] = max(one, other)
        entry["next"] = self.firsts[min(one, other)]
        self.firsts[min(one, other)] = edge

    def scout(self, which: int) -> None:
        """Take a step along the list of a node soon to come, so that memory is read ahead."""
        if self.scouts[which] != _NONE:
            self.scouts[which] = self.edges[self.scouts[which]]["next"]
            prefetch(self.edges, self.scouts[which])

    def gather(self, node: int) -> int:
        """List a node's neighbours as its row, with parallel edges merged. Returns its end."""
        end = first = self.starts[node]
        edge = self.firsts[node]
        self.scouts[node % _SCOUTS] = self.firsts[min(node + _SCOUTS, len(self.firsts) - 1)]
        turn = first
        while edge != _NONE:
            turn += 1
            self.scout(turn % _SCOUTS)
            entry = self.edges[edge]
            slot = self.slots[entry["target"]]
            if slot >= first:
                self.shares[slot] = self.arithmetic.add(self.shares[slot], entry["weight"])
            else:
                self.slots[entry["target"]] = end
                self.targets[end] = entry["target"]
                self.shares[end] = entry["weight"]
                end += 1
            edge = entry["next"]
        return end

    def sort(self, first: int, end: int) -> None:
        """By rising conductance, to within a factor of 2, and with the strongest last."""
        strongest = first
        for slot in range(first, end):
            is_stronger = self.arithmetic.is_less(self.shares[strongest], self.shares[slot])
            strongest = slot if is_stronger else strongest
        top = self.shares[strongest]
        for octave in range(_OCTAVES):
            self.counts[octave] = 0
        for slot in range(first, end):
            ratio = self.arithmetic.ratio(self.shares[slot], top)
            # A float's exponent is 1023 at a ratio of 1. The last octave is the strongest's alone.
            exponent = int(np.float64(ratio).view(np.int64) >> 52)
            octave = max(exponent - (1025 - _OCTAVES), 0)
            entry = self.spare[slot - first]
            entry["weight"] = self.shares[slot]
            entry["target"] = self.targets[slot]
            entry["next"] = octave + (slot == strongest)
            self.counts[entry["next"]] += 1
        place = end
        for octave in range(_OCTAVES - 1, -1, -1):
            place -= self.counts[octave]
            self.counts[octave] = place
        for rank in range(end - first):
            entry = self.spare[rank]
            slot = self.counts[entry["next"]]
            self.counts[entry["next"]] += 1
            self.shares[slot] = entry["weight"]
            self.targets[slot] = entry["target"]

    def join(self, node: int, first: int, count: int) -> None:
        """Join each neighbour to a stronger one, on the node's old edges, and finish its row."""
        arithmetic = self.arithmetic
        sums = self.sums
        strongest = self.shares[first + count - 1]
        total = 0.0
        for rank in range(count):
            total += arithmetic.ratio(self.shares[first + rank], strongest)
            sums[rank] = total
        edge = as_int(self.firsts[node])
        for rank in range(count - 1):
            stronger = total - sums[rank]
            drawn = sums[rank] + stronger * self.draws[(first + rank) % _DRAWS]
            chosen = rank + 1
            span = count - chosen
            while span > 1:
                half = span // 2
                chosen += half if sums[chosen + half - 1] < drawn else 0
                span -= half
            following = as_int(self.edges[edge]["next"])
            weight = arithmetic.multiple(self.shares[first + rank], stronger / total)
            one = as_int(self.targets[first + rank])
            other = as_int(self.targets[first + chosen])
            self.link(edge, one, other, arithmetic.add(arithmetic.zero(), weight))
            edge = following
        resistance = arithmetic.reciprocal(arithmetic.multiple(strongest, total))
        self.resistances[node] = resistance
        for slot in range(first, first + count):
            self.shares[slot] = arithmetic.times(self.shares[slot], resistance)


def _enlarged(work: _Elimination, used: int) -> _Elimination:
    room = 2 * used + 10 * len(work.edges) + len(work.firsts)
    require_memory(room * (4 + work.shares.itemsize), "approximate elimination", SIMULATE)
    larger = replace(
        work, targets=np.empty(room, np.int32), shares=np.empty(room, work.shares.dtype)
    )
    larger.targets[:used] = work.targets[:used]
    larger.shares[:used] = work.shares[:used]
    return larger


@scalar_kernel
def _link_all(work: _Elimination, starts: Longs, targets: Ints, weights: Numbers) -> None:
    for node in range(len(starts) - 1):
        for edge in range(starts[node], starts[node + 1]):
            work.link(edge, node, as_int(targets[edge]), weights[edge])


@scalar_kernel
def _eliminate(work: _Elimination, node: int, last: int) -> int:
    """Stops early, and returns the next node, where the factor may have no room for its row."""
    while node < last and work.starts[node] + len(work.firsts) <= len(work.targets):
        first = work.starts[node]
        end = work.starts[node + 1] = work.gather(node)
        work.sort(first, end)
        work.join(node, first, end - first)
        node += 1
    return node


@scalar_kernel
def _substitute(
    arithmetic: Signed,
    sources: Ints,
    starts: Longs,
    targets: Ints,
    shares: Numbers,
    resistances: Numbers,
    values: Numbers,
) -> None:
    ground = len(values) - 1
    # A loop over short rows of uneven length would lose half its time to mispredicted branches.
    for edge in range(len(sources)):
        target = np.uint32(targets[edge])
        current = arithmetic.times(shares[edge], values[np.uint32(sources[edge])])
        values[target] = arithmetic.add(values[target], current)
    values[ground] = arithmetic.zero()
    for node in range(ground - 1, -1, -1):
        # A voltage is found as a rise over that of the strongest neighbour. Two that differ by less
        # than rounding then come out equal, so no false current flows through the edge between.
        last = np.uint64(starts[node + 1] - 1)
        base = values[np.uint32(targets[last])]
        rise = arithmetic.times(values[node], resistances[node])
        for edge in range(np.uint64(starts[node]), last):
            gap = arithmetic.minus(values[np.uint32(targets[edge])], base)
            rise = arithmetic.add(rise, arithmetic.times(shares[edge], gap))
        values[node] = arithmetic.add(base, rise)
