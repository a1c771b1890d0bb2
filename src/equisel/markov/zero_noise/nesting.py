"""The cycles of a chain as plain arrays.

Dropping from the contraction each merged set that can be left as fast as it mixes leaves the cycles
of Algorithm 1 in Jaleel and Shamma, "Path to Stochastic Stability".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.markov.chain import Chain
from equisel.markov.zero_noise.contraction import NEVER, Contraction, contract
from equisel.markov.zero_noise.reversibility import inducing_potential
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.numerics.jit import lean_kernel
from equisel.numerics.spelling import spell_count, spell_some
from equisel.numerics.ticks import Scale

_CLASSES_NAMED = 4


@dataclass(frozen=True, eq=False)
class Nesting:
    """Cycle k holds the states `members[first[k]:end[k]]`. Heights are in ticks of `scale`.

    The single states come first, in the order of `members`. Every cycle comes before its parent,
    and the root is the last. `floor` is how far a cycle's bottom lies above the stable states; for
    a cycle of transient states only differences of it mean anything.
    """

    members: Ints
    parent: Ints
    first: Ints
    end: Ints
    order: Ints
    earliest: Ints
    """The least index of a state in the cycle."""
    exit: Floats
    mixing: Floats
    floor: Floats
    closed: int
    """The cycle that noise cannot leave: the root, unless some states are transient."""
    least_tree_cost: float
    scale: Scale
    choices: Ints
    """For each set of the contraction: its parent, and the two ends of its chosen exit."""

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def root(self) -> int:
        return len(self.parent) - 1

    @cached_property
    def position(self) -> Ints:
        """Where each state is in `members`, which is also its number as a cycle."""
        position = np.empty_like(self.members)
        position[self.members] = np.arange(self.size, dtype=np.int32)
        return position

    @cached_property
    def height(self) -> Floats:
        """By state, its stochastic potential less the least; infinite for a transient state."""
        return np.where(self.within(self.closed), self.floor, np.inf)[self.position]

    @cached_property
    def classes(self) -> Longs:
        """The recurrent classes of noiseless play, in state order."""
        tolerance = self.scale.tolerance
        return self.in_state_order((self.mixing <= tolerance) & (self.exit > tolerance))

    @cached_property
    def holds_stable(self) -> Bools:
        return self.count(self.height == 0) > 0

    @cached_property
    def _families(self) -> tuple[Longs, Longs]:
        children = np.lexsort((self.earliest[:-1], self.parent[:-1]))
        return np.searchsorted(self.parent[children], np.arange(self.root + 2)), children

    def children(self, cycle: int) -> Longs:
        starts, children = self._families
        return children[starts[cycle] : starts[cycle + 1]]

    def inside(self, cycle: int) -> Ints:
        """The states of a cycle, in no particular order."""
        return self.members[self.first[cycle] : self.end[cycle]]

    def within(self, cycle: int) -> Bools:
        """Which cycles are part of this one, itself included."""
        return (self.first >= self.first[cycle]) & (self.end <= self.end[cycle])

    def around(self, states: Any) -> Longs:
        """The cycles that hold all the states at these indices, the smallest first."""
        positions = self.position[states]
        return np.flatnonzero((self.first <= positions.min()) & (self.end > positions.max()))

    def count(self, chosen: Bools) -> Longs:
        """For each cycle, how many of the chosen states it holds."""
        before = np.concatenate([[0], np.cumsum(chosen[self.members])])
        return before[self.end] - before[self.first]

    def covered(self, cycles: Longs) -> Bools:
        """Which states lie in these cycles, no two of which overlap."""
        changes = np.zeros(self.size + 1, np.int8)
        changes[self.first[cycles]] += 1
        changes[self.end[cycles]] -= 1
        return changes.cumsum()[self.position] > 0

    def maximal(self, allowed: Bools) -> Longs:
        """The allowed cycles whose parents are not allowed, in state order."""
        return self.in_state_order(allowed & ~(allowed[self.parent] & (self.parent >= 0)))

    def in_state_order(self, chosen: Bools) -> Longs:
        cycles = np.flatnonzero(chosen)
        return cycles[np.argsort(self.earliest[cycles])]


def nest(chain: Chain) -> Nesting:
    """The cycles of a chain. `Chain.nesting` keeps them."""
    graph = chain.graph
    potential = None if graph.scale.exact else inducing_potential(chain)
    contraction = contract(graph, None if potential is None else -potential)
    sets, members, grain = contraction
    exits, mixings = sets["exit"].copy(), sets["mixing"].copy()
    closed = np.flatnonzero(exits == NEVER)
    if len(closed) > 1:
        raise _reducible(chain, contraction, closed)

    exits[closed] = mixings[closed]
    scale = graph.scale.reaching(float(exits.max()) * grain)
    # Whole ticks stay exact in the contraction even where they outgrow a float.
    tolerance = 0 if graph.scale.exact and grain == 1 else int(scale.tolerance / grain)
    excess = exits - mixings
    kept = excess > tolerance
    kept[: len(members)] = kept[closed] = True
    transient = int(sets["end"][closed[0]] - sets["first"][closed[0]]) < len(members)
    numbers = np.cumsum(kept, dtype=np.int32) - 1
    count = int(numbers[-1]) + 1 + transient
    parent, order = np.full(count, -1, np.int32), np.zeros(count, np.int32)
    earliest = np.full(count, len(members), np.int32)
    earliest[: len(members)] = members
    floors = np.empty(len(sets), np.int64)
    _link(
        sets, kept, numbers.copy(), floors, parent, order, earliest, count - 1 if transient else -1
    )
    floors[floors <= tolerance] = 0
    mixings[mixings <= tolerance] = 0

    def of_cycles(column: Any, root: Any) -> Any:
        return np.append(column[kept], column.dtype.type(root)) if transient else column[kept]

    heights = exits * grain
    heights[closed] = np.inf
    return Nesting(
        members=members,
        parent=parent,
        first=of_cycles(sets["first"], 0),
        end=of_cycles(sets["end"], len(members)),
        order=order,
        earliest=earliest,
        exit=of_cycles(heights, np.inf),
        mixing=of_cycles(mixings * grain, np.inf),
        floor=of_cycles(floors * grain, 0),
        closed=int(numbers[closed[0]]),
        least_tree_cost=_total(excess, int(mixings[closed[0]])) * grain,
        scale=scale,
        choices=np.stack([sets["parent"], sets["source"], sets["target"]]),
    )


def _total(amounts: Longs, less: int) -> float:
    """A sum that may pass 64 bits, rounded once."""
    return float((int((amounts >> 31).sum()) << 31) + int((amounts & (2**31 - 1)).sum()) - less)


@lean_kernel
def _link(
    sets: Any,
    kept: Bools,
    numbers: Ints,
    floors: Longs,
    parent: Ints,
    order: Ints,
    earliest: Ints,
    root: int,
) -> None:
    for part in range(len(sets) - 1, -1, -1):
        whole = sets[part]["parent"]
        floors[part] = floors[whole] + sets[part]["rise"] if whole >= 0 else 0
        above = numbers[whole] if whole >= 0 else root
        if kept[part]:
            parent[numbers[part]] = above
        else:
            numbers[part] = above
    for cycle in range(len(parent) - 1):
        order[parent[cycle]] = max(order[parent[cycle]], order[cycle] + 1)
        earliest[parent[cycle]] = min(earliest[parent[cycle]], earliest[cycle])


def _reducible(chain: Chain, contraction: Contraction, closed: Longs) -> InputError:
    ranges = contraction.sets[closed[:_CLASSES_NAMED]][["first", "end"]].tolist()
    classes = sorted((np.sort(contraction.members[first:end]) for first, end in ranges), key=np.min)
    names = ("{" + chain.states.spell_indices(indices) + "}" for indices in classes)
    return InputError(
        f"even with noise the chain has {spell_count(len(closed))} closed classes, so the long run "
        f"depends on the start: {spell_some(names, len(closed))}. Analyse each class by itself, or "
        "add moves between them"
    )
