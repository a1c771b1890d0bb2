"""Nested dissection (George, 1973): cut the states in two by a small set, and each part likewise.

If each cut is eliminated after its two parts, no move ever links the one part to the other.
"""

from typing import NamedTuple

import numpy as np

from equisel.markov.finite_noise.dense import BLOCK
from equisel.markov.finite_noise.structure import Graph
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.jit import kernel
from equisel.progress import task

# A smaller or a narrower chain is as quick in any order.
_FEWEST_STATES, _LEAST_WIDTH = 4000, 30
# The first cut, and any large one, may hold at most this share of its part.
_THIN, _LARGE_CUT = 1 / 8, 1000
_UNSEEN, _ELSEWHERE, _ON_RIM = -1, -2, -3


class Front(NamedTuple):
    """A cut or a small part, with the states of larger cuts that it is linked to by its turn."""

    states: Ints
    """Its own come first."""
    own: int
    parts: int
    """How many parts it separates."""


def dissect(graph: Graph) -> list[Front] | None:
    """The fronts, each after those of its parts; None unless the cuts are thin.

    The last state of the graph is the outside, and is left out.
    """
    size = graph.size - 1
    if size < _FEWEST_STATES or len(graph.targets) > (_THIN * size) ** 2:
        return None
    links = graph.matrix(np.ones(len(graph.targets), np.bool_))[:size, :size]
    links = links + links.T
    starts, targets = links.indptr.astype(np.int64), links.indices.astype(np.int32, copy=False)
    marks, room = np.full(size, _ELSEWHERE, np.int32), np.empty(size, np.int32)
    fronts: list[Front] = []
    waiting = [np.arange(size, dtype=np.int32)]
    with task("Dissecting", size) as advance:
        while waiting:
            own = waiting.pop()
            # The second search starts where the first ended, so its layers are many and thin.
            for _ in range(2):
                seeds, own, layers = own[::-1].copy(), np.empty_like(own), np.empty_like(own)
                rim = room[: _search(starts, targets, seeds, marks, own, layers, room)]
            if not fronts and np.bincount(layers).max() < _LEAST_WIDTH:
                return None
            parts = []
            if len(own) > BLOCK:
                first, end = _thinnest(layers)
                if end - first > _THIN * len(own) and (not fronts or end - first > _LARGE_CUT):
                    return None
                parts = [part for part in (own[:first], own[end:]) if len(part)]
                own = own[first:end]
            fronts.append(Front(np.concatenate([own, rim]), len(own), len(parts)))
            waiting += parts
            advance(len(own))
    return fronts[::-1]


def _thinnest(layers: Ints) -> tuple[int, int]:
    """Where the layer starts and ends that holds the fewest states for the pairs that it parts.

    If none parts any, it is all the layers.
    """
    counts = np.bincount(layers)
    ends = counts.cumsum()
    worth = (ends - counts) * (len(layers) - ends) / (counts + 1)
    best = worth.argmax()
    return (int(ends[best] - counts[best]), int(ends[best])) if worth[best] else (0, len(layers))


@kernel
def _search(
    starts: Longs, targets: Ints, seeds: Ints, marks: Ints, order: Ints, layers: Ints, rim: Ints
) -> int:
    """Order the `seeds` by breadth-first layers, and list and count their other neighbours.

    An empty layer lies between states that no path links. `marks` is left as it was found.
    """
    for state in seeds:
        marks[state] = _UNSEEN
    head = tail = around = 0
    for seed in seeds:
        if marks[seed] == _UNSEEN:
            marks[seed], order[tail] = layers[tail - 1] + 2 if tail else 0, seed
            tail += 1
        while head < tail:
            state = order[head]
            layers[head] = marks[state]
            head += 1
            for edge in range(starts[state], starts[state + 1]):
                target = targets[edge]
                if marks[target] == _UNSEEN:
                    marks[target], order[tail] = marks[state] + 1, target
                    tail += 1
                elif marks[target] == _ELSEWHERE:
                    marks[target], rim[around] = _ON_RIM, target
                    around += 1
    for state in seeds:
        marks[state] = _ELSEWHERE
    for place in range(around):
        marks[rim[place]] = _ELSEWHERE
    return around
