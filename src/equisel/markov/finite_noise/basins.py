"""A coarse correction for reversible chains with many traps, as in aggregation multigrid.

An iteration soon evens out its error within a basin, and then stalls, since the chain seldom
leaves one. So each round also shifts every basin as a whole, by a rough solve on the far smaller
network of the basins.
"""

import numpy as np

from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain, NotConvergedError
from equisel.markov.finite_noise.approximate_cholesky import ApproximateCholesky
from equisel.markov.graph import Graph
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.signed import SIGNED_FLOATS
from equisel.numerics.wide import scale

# Floats cannot follow a chain that makes more jumps than this before it leaves.
_MOST_JUMPS = 1e13
# Elimination would round a link much weaker than this to nothing.
_WEAKEST = 1e-290


class Basins:
    """A state belongs where its likeliest moves to ever heavier states lead.

    `masses` are those of the chain of jumps, in detailed balance, and `stays` the steps of a visit.
    Raises NotConvergedError if all belong to the outside, or if a basin is too deep for floats.
    """

    def __init__(self, jumps: AbsorbingChain, masses: Numbers, stays: Numbers) -> None:
        logs = wide.to_logs(masses)
        self._logs = np.append(logs - logs.max(), -np.inf)
        # Rounding must not part equal masses. The outside draws every state that it can.
        heights = np.append((logs + wide.to_logs(stays)).round(6), np.inf)
        above = np.arange(jumps.size, dtype=np.int32)
        _climb(*jumps.arrays, heights, above)
        while not np.array_equal(higher := above[above], above):
            above = higher
        # The lightest basins are eliminated first, and the outside is the ground.
        tops = np.flatnonzero(above == np.arange(jumps.size))
        numbers = np.empty(jumps.size, np.int64)
        numbers[tops[np.argsort(heights[tops])]] = np.arange(len(tops))
        self._labels = numbers[above]
        self._count = len(tops)
        flows = np.exp(self._logs)
        room = min(len(jumps.targets), len(tops) ** 2) // 2 + jumps.size
        starts = np.zeros(len(tops) + 1, np.int64)
        targets = np.empty(room, np.int32)
        conductances = np.zeros(room)
        members = np.argsort(self._labels, kind="stable")
        slots = np.full(len(tops), -1)
        _link(*jumps.arrays, members, self._labels, flows, slots, starts, targets, conductances)
        links = Graph(starts, targets[: starts[-1]], conductances[: starts[-1]])
        if not (len(links.weights) and links.weights.min() > _WEAKEST):
            raise NotConvergedError
        self._cholesky = ApproximateCholesky(SIGNED_FLOATS, links)
        if not self.shifts(flows).max() < _MOST_JUMPS:
            raise NotConvergedError

    def weights(self, exponents: Floats, left: bool) -> tuple[Floats, Floats]:
        """By state, the current for a unit of residual, and the value of a unit of voltage."""
        units = exponents * np.log(2)
        if left:
            return np.exp(units - units.max()), np.exp(self._logs + units.max() - units)
        return np.exp(self._logs + units), np.exp(-units)

    def shifts(self, currents: Floats) -> Floats:
        """By state, roughly the voltage of its basin."""
        values = np.asarray(np.bincount(self._labels, currents, self._count), np.float64)
        self._cholesky.substitute(values)
        return values[self._labels]


@scalar_kernel
def _climb(starts: Longs, targets: Ints, weights: Numbers, heights: Floats, above: Ints) -> None:
    for state in range(len(above)):
        best = 0.0
        chosen = state
        for edge in range(starts[state], starts[state + 1]):
            target = targets[edge]
            rise = heights[target] - heights[state]
            # Of equally likely moves, the one that climbs furthest.
            worth = scale(weights[edge].real, weights[edge].imag) * (1 + 1e-3 * min(rise, 100.0))
            is_better = (worth > best) & ((rise > 0) | ((rise == 0) & (target < state)))
            best = worth if is_better else best
            chosen = target if is_better else chosen
        above[state] = chosen


@scalar_kernel
def _link(
    starts: Longs,
    targets: Ints,
    weights: Numbers,
    members: Longs,
    labels: Longs,
    flows: Floats,
    slots: Longs,
    new_starts: Longs,
    new_targets: Ints,
    conductances: Floats,
) -> None:
    """Sum the flow from each basin to each later one. `members` are in order of their basins."""
    end = 0
    for state in members:
        basin = labels[state]
        for edge in range(starts[state], starts[state + 1]):
            other = labels[targets[edge]]
            if other > basin:
                if slots[other] < new_starts[basin]:
                    slots[other] = end
                    new_targets[end] = other
                    end += 1
                chance = scale(weights[edge].real, weights[edge].imag)
                conductances[slots[other]] += flows[state] * chance
        new_starts[basin + 1] = end
