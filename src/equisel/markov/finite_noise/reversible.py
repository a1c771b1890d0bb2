"""The stationary law of a reversible chain, which needs no solve: read it off detailed balance."""

import numpy as np

from equisel.markov.finite_noise.structure import Graph
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import lean_kernel
from equisel.numerics.wide import two_sum

# The imbalance that rounding explains: a floor, and a share of the largest logarithm.
_SLACK, _ROUNDING = 5e-13, 4e-15


def balanced_logs(graph: Graph, log_moves: Floats, roots: Longs) -> Floats | None:
    """Log masses in each closed class of `roots`, up to a constant; None unless all are reversible.

    The states of other classes get minus infinity.
    """
    backward, log_entering = graph.reversed_with(log_moves)
    high, low = np.full(graph.size, -np.inf), np.zeros(graph.size)
    high[roots] = 0
    queue, owners = np.empty(graph.size, dtype=np.int32), np.full(graph.size, -1, dtype=np.int32)
    queue[: len(roots)] = roots
    imbalance = _balance(
        *graph,
        log_moves,
        *backward,
        log_entering,
        queue,
        len(roots),
        owners,
        np.empty(graph.size),
        high,
        low,
    )
    largest = max(np.ptp(high[high > -np.inf]), -log_moves.min(initial=0))
    return high + low if imbalance <= _SLACK + _ROUNDING * largest else None


@lean_kernel
def _balance(
    starts: Longs,
    targets: Ints,
    log_moves: Floats,
    back_starts: Longs,
    sources: Ints,
    log_entering: Floats,
    queue: Ints,
    tail: int,
    owners: Ints,
    log_returns: Floats,
    high: Floats,
    low: Floats,
) -> float:
    """Spread masses along a breadth-first tree, and return the worst imbalance on any move.

    A log mass is ``high + low``, so that rounding does not pile up along a long path.
    """
    head, worst = 0, 0.0
    while head < tail:
        state = queue[head]
        head += 1
        for edge in range(back_starts[state], back_starts[state + 1]):
            owners[sources[edge]], log_returns[sources[edge]] = state, log_entering[edge]
        for edge in range(starts[state], starts[state + 1]):
            target = targets[edge]
            if owners[target] != state:
                return np.inf
            mass, error = two_sum(high[state], log_moves[edge] - log_returns[target])
            error += low[state]
            if high[target] == -np.inf:
                high[target], low[target] = mass, error
                queue[tail] = target
                tail += 1
            worst = max(worst, abs((mass - high[target]) + (error - low[target])))
    return worst
