"""The stationary law of a reversible chain, which needs no solve: read it off detailed balance."""

import math

import numpy as np

from equisel.markov.finite_noise.structure import Graph, best_of_each
from equisel.numerics.arithmetic import two_sum
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import kernel

# The imbalance that rounding explains: a floor, and a share of the largest logarithm.
_SLACK, _ROUNDING = 5e-13, 4e-15
# Logarithms up to this size are rounded by less than 1e-12.
_GENTLE = 1e4


def balanced_logs(graph: Graph, log_moves: Floats, labels: Ints, roots: Longs) -> Floats | None:
    """Log masses in each closed class of `roots`, up to a constant; None unless all are reversible.

    `labels` gives each state's class. The states of other classes get minus infinity.
    """
    backward, log_entering = graph.reversed_with(log_moves)

    def spread(roots: Longs, steepest: float) -> tuple[Floats | None, float]:
        high, low = np.full(graph.size, -np.inf), np.zeros(graph.size)
        queue, owners = np.full((2, graph.size), -1, dtype=np.int32)
        high[roots], queue[: len(roots)] = 0, roots
        imbalance = _balance(
            *graph, log_moves, *backward, log_entering, steepest,
            queue, len(roots), owners, np.empty(graph.size), high, low,
        )  # fmt: skip
        largest = max(np.ptp(high[high > -np.inf]), min(-log_moves.min(initial=0), steepest))
        return (high + low if imbalance <= _SLACK + _ROUNDING * largest else None), largest

    logs, largest = spread(roots, math.inf)
    if logs is None or largest <= _GENTLE:
        return logs
    # A tree through a huge penalty would pass its rounding on to the states that matter, so those
    # that gentle moves link to the heaviest are done again.
    heaviest, tops = best_of_each(labels, logs, logs > -np.inf), np.zeros(labels.max() + 1)
    tops[labels[heaviest]] = logs[heaviest]
    near, _ = spread(heaviest, max(_GENTLE, math.sqrt(largest)))
    return None if near is None else np.where(near > -np.inf, near, logs - tops[labels])


@kernel
def _balance(
    starts: Longs,
    targets: Ints,
    log_moves: Floats,
    back_starts: Longs,
    sources: Ints,
    log_entering: Floats,
    steepest: float,
    queue: Ints,
    tail: int,
    owners: Ints,
    log_returns: Floats,
    high: Floats,
    low: Floats,
) -> float:
    """Spread masses along a breadth-first tree, and return the worst imbalance on any move.

    Pairs of moves of which one is rarer than ``exp(-steepest)`` are left out.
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
            if min(log_moves[edge], log_returns[target]) < -steepest:
                continue
            mass, error = two_sum(high[state], log_moves[edge] - log_returns[target])
            error += low[state]
            if high[target] == -np.inf:
                high[target], low[target] = mass, error
                queue[tail] = target
                tail += 1
            worst = max(worst, abs((mass - high[target]) + (error - low[target])))
    return worst
