"""Weak reversibility: ``phi(x) - V(x, y) = phi(y) - V(y, x)`` for every move.

This is Eq. 10 of Jaleel and Shamma, "Path to Stochastic Stability".
"""

import math

import numpy as np

from equisel.markov.graph import CostGraph, reverse_edge
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import kernel

# The two sides hold four numbers, each of them rounded.
_SLACK = 2


def inducing_potential(graph: CostGraph, potential: Floats | None = None) -> Floats | None:
    """The given potential if Eq. 10 holds for it, or one that exact costs add up to."""
    if graph.scale.exact:
        potential = unknown_potential(graph)
    if potential is None or unbalanced_move(graph, potential, graph.scale.tolerance) is not None:
        return None
    return None if np.isnan(potential).any() else potential


def unknown_potential(graph: CostGraph) -> Floats:
    """For `unbalanced_move` to fill in, at each state that some earlier one has a move to."""
    return np.append(0.0, np.full(graph.size - 1, np.nan))


def unbalanced_move(graph: CostGraph, potential: Floats, tolerance: float) -> list[int] | None:
    """The ends of a move for which Eq. 10 fails, if there is one. It may have no reverse at all.

    A potential that is NaN is filled in from the first move that leads to its state.
    """
    graph = graph.searchable()
    move, checked = _first_unbalanced(*graph.arrays, potential, _SLACK * tolerance, True)
    if move < 0 and 2 * checked < len(graph.targets):
        move, _ = _first_unbalanced(*graph.arrays, potential, _SLACK * tolerance, False)
    return None if move < 0 else graph.ends(move)


@kernel
def _first_unbalanced(
    starts: Longs, targets: Ints, costs: Floats, potential: Floats, slack: float, forward: bool
) -> tuple[int, int]:
    """Checks the moves to later states, or those to earlier ones, and counts them."""
    checked = 0
    for state in range(len(potential)):
        for move in range(starts[state], starts[state + 1]):
            target = targets[move]
            if (target > state) != forward:
                continue
            back = reverse_edge(starts, targets, state, move)
            if back < 0:
                return move, checked
            checked += 1
            drop = costs[move] - costs[back]
            if math.isnan(potential[target]):
                potential[target] = potential[state] - drop
            elif abs((potential[state] - potential[target]) - drop) > slack:
                return move, checked
    return -1, checked
