"""The few states at which a chain lingers."""

import numpy as np

from equisel.markov.finite_noise.network import Network
from equisel.markov.finite_noise.structure import best_of_each
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints

_EDDY_ROUNDS, _EDDY_STEPS, _EDDY_MASS = 4, 40, 1e-4


def find_traps(jumps: Network, stays: Numbers, likely: float) -> Ints:
    """In each set that no likely move leaves, the state that holds the chain longest.

    A move is likely if it has `likely` times the chance of its state's likeliest.
    """
    graph, chances = jumps.graph, wide.to_floats(jumps.weights)
    likeliest = np.maximum.reduceat(chances, graph.starts[:-2])
    least = np.repeat(likely * likeliest, np.diff(graph.starts[:-1]))
    likely_moves, leaving = chances >= least, graph.targets == jumps.size
    labels, closed = graph.keeping(likely_moves & ~leaving).classes()
    closed[labels[graph.sources()[likely_moves & leaving]]] = False
    return best_of_each(labels[:-1], wide.to_logs(stays), closed[labels[:-1]]).astype(np.int32)


def add_eddies(jumps: Network, traps: Ints) -> Ints:
    """The traps, and also the states where the chain circles longest on its way to them."""
    graph = jumps.graph
    onward = graph.matrix(wide.to_floats(jumps.weights)).T
    free = np.arange(graph.size) < jumps.size
    free[traps] = False
    for _ in range(_EDDY_ROUNDS):
        masses = free.astype(np.float64)
        for _ in range(_EDDY_STEPS):
            earlier, masses = masses, free * (onward @ masses)
        masses += earlier
        # Of the states that still hold much, those that hold more than all they move to.
        highest = np.maximum.reduceat(masses[graph.targets], graph.starts[:-2])
        peaks = np.flatnonzero((masses[:-1] >= highest) & (masses[:-1] > _EDDY_MASS))
        if not len(peaks):
            break
        free[peaks[np.argsort(-masses[peaks])[: 2 + len(traps) // 8]]] = False
    return np.flatnonzero(~free[:-1]).astype(np.int32)
