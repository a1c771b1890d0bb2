"""A proved bound on the relative error of every voltage in a network, from its residual.

The residual is the current that the voltages x leave unaccounted for at each node. Its size alone
says little: inside a deep well, one rounding of x drives a vast current from a node to its
neighbour, and yet does no harm. So carry the residual to the ground along a spanning tree of the
strongest edges, where such currents cancel at once.

A current g that is left on the edge from u to v, of resistance r, moves the voltage at u by at most
``g * r``. It moves that at v by no more, nor by more than g times the tree's resistance from v to
the ground. Elsewhere the change is a mean of those two and 0, and x is at least the same mean of
x[u], x[v] and 0. So no relative change exceeds the larger of those at u and v. The bound is the sum
of that over the tree.
"""

import numpy as np

from equisel.markov.graph import Graph
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record
from equisel.numerics.signed import Signed

_ROUNDING = 2.0**-52


class Residual(Record):
    """Currents to twice a float's digits. Each is ``high + low``, give or take `doubt`."""

    arithmetic: Signed
    high: Numbers
    low: Numbers
    doubt: Numbers

    def add(self, node: int, current: complex) -> None:
        arithmetic = self.arithmetic
        self.high[node], lost = arithmetic.add_exactly(self.high[node], current)
        self.low[node] = arithmetic.add(self.low[node], lost)
        rounding = arithmetic.multiple(arithmetic.magnitude(self.low[node]), _ROUNDING)
        self.doubt[node] = arithmetic.add(self.doubt[node], rounding)


def residual_of(
    arithmetic: Signed,
    edges: Graph,
    fed: Numbers,
    voltages: Numbers,
    rests: Numbers,
) -> Residual:
    """Of ``voltages + rests``. A current's rounding only changes its edge's last digit."""
    residual = Residual(arithmetic, fed.copy(), *arithmetic.zeros((2, edges.size)))
    # Apart, so that the rounding of the larger currents stays the same while only `rests` change.
    _add_currents(residual, *edges.arrays, voltages)
    _add_currents(residual, *edges.arrays, rests)
    return residual


class TreeBound:
    """The graph has each edge once, with its log conductance. The last node is the ground."""

    def __init__(self, edges: Graph) -> None:
        from scipy.sparse.csgraph import minimum_spanning_tree

        top = edges.weights.max() + 1
        links = minimum_spanning_tree(edges.matrix(top - edges.weights))
        tree = Graph.of(links + links.T)
        from_ground = np.arange(tree.size, dtype=np.int32)[::-1].copy()
        self._order, depths, _ = tree.search(from_ground, 1, restart=False)
        depth = np.empty_like(depths)
        depth[self._order] = depths
        upward = tree.keeping(depth[tree.targets] < np.repeat(depth, tree.degrees))
        self._parents = upward.targets
        # Rounding has changed these logarithms by far less than is added here.
        self._resistances = wide.from_logs(upward.weights * (1 + 1e-14) - top + 1e-14 * abs(top))

    def error(self, residual: Residual, voltages: Numbers) -> float:
        """The voltages must be positive wherever there is a residual, which is overwritten."""
        to_ground = residual.arithmetic.zeros(len(voltages))
        resistances = self._resistances
        if voltages.dtype != resistances.dtype:
            resistances = wide.to_floats(resistances)
        return _carry(residual, self._order, self._parents, resistances, voltages, to_ground)


@scalar_kernel
def _add_currents(
    residual: Residual, starts: Longs, targets: Ints, conductances: Numbers, voltages: Numbers
) -> None:
    arithmetic = residual.arithmetic
    for node in range(len(voltages)):
        for edge in range(starts[node], starts[node + 1]):
            target = as_int(targets[edge])
            drop = arithmetic.minus(voltages[node], voltages[target])
            current = arithmetic.times(conductances[edge], drop)
            residual.add(target, current)
            residual.add(node, arithmetic.multiple(current, -1.0))


@scalar_kernel
def _carry(
    residual: Residual,
    order: Ints,
    parents: Ints,
    resistances: Numbers,
    voltages: Numbers,
    to_ground: Numbers,
) -> float:
    arithmetic = residual.arithmetic
    for node in order[1:]:
        to_ground[node] = arithmetic.add(to_ground[parents[node]], resistances[node])
    bound = 0.0
    for place in range(len(order) - 1, 0, -1):
        node = order[place]
        parent = as_int(parents[node])
        residual.add(parent, residual.high[node])
        residual.add(parent, residual.low[node])
        residual.doubt[parent] = arithmetic.add(residual.doubt[parent], residual.doubt[node])
        current = arithmetic.magnitude(arithmetic.add(residual.high[node], residual.low[node]))
        current = arithmetic.add(current, residual.doubt[node])
        if arithmetic.is_zero(current):
            continue
        drop = arithmetic.times(current, resistances[node])
        worst = arithmetic.ratio(drop, voltages[node])
        if parent != order[0]:
            lift = arithmetic.ratio(arithmetic.times(current, to_ground[parent]), voltages[parent])
            worst = max(worst, min(lift, arithmetic.ratio(drop, voltages[parent])))
        bound += worst
    return bound
