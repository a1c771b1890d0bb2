"""The stationary law of a reversible chain, which needs no solve: read it off detailed balance."""

import math

import numpy as np

from equisel.markov.graph import Graph, best_of_each, reverse_edge
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.rounding import STEEP
from equisel.numerics.arithmetic import two_sum
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import kernel

# The imbalance that rounding explains: a floor, and a share of the largest logarithm.
_SLACK = 5e-13
_ROUNDING = 4e-15
# Logarithms up to this size are rounded by less than 1e-12.
_GENTLE = 1e4


def imbalance_allowed(P: MarkovChain) -> float:
    """The relative error in detailed balance that rounding explains, on any move at all."""
    largest = -float(P.log_moves.min(initial=0))
    # A huge logarithm among ordinary ones must not excuse those. A blur means that all are huge.
    is_all_rounded = P.blur.log_error and not P.blur.is_penalised
    return _SLACK + _ROUNDING * (largest if is_all_rounded else min(largest, _GENTLE))


def balanced_logs(
    graph: Graph, labels: Ints, roots: Longs, rests: Floats | None = None
) -> Floats | None:
    """Log masses in each closed class of `roots`, up to a constant; None unless all are reversible.

    The weights are log probabilities, and `labels` gives each state's class. The states of other
    classes get minus infinity. `rests` are what rounding took from the weights, if that is known.
    """
    lost = np.empty(0) if rests is None else graph.with_weights(rests).searchable().weights
    graph = graph.searchable()

    def spread(roots: Longs, steepest: float) -> tuple[Floats | None, float]:
        high = np.full(graph.size, -np.inf)
        low = np.zeros(graph.size)
        queue = np.empty(graph.size, np.int32)
        high[roots] = 0
        queue[: len(roots)] = roots
        if _balance(*graph.arrays, lost, steepest, queue, len(roots), False, high, low) == math.inf:
            return None, math.inf
        # The check reads memory in order, and so is quicker apart from the search.
        reached = np.flatnonzero(high > -np.inf)
        queue[: len(reached)] = reached
        imbalance = _balance(*graph.arrays, lost, steepest, queue, len(reached), True, high, low)
        largest = max(np.ptp(high[high > -np.inf]), min(-graph.weights.min(initial=0), steepest))
        rounded = largest if rests is None else _GENTLE
        if imbalance > _SLACK + _ROUNDING * rounded:
            return None, largest
        if largest > _GENTLE:
            high -= _tops(labels, high)
        return high + low, largest

    logs, largest = spread(roots, math.inf)
    if logs is None or largest <= _GENTLE or rests is not None:
        return logs
    # A tree through a huge penalty would pass its rounding on to the states that matter, so those
    # that gentle moves link to the heaviest are done again.
    heaviest = best_of_each(labels, logs, logs > -np.inf)
    near, _ = spread(heaviest, max(STEEP, math.sqrt(largest)))
    return None if near is None else np.where(near > -np.inf, near, logs - _tops(labels, logs))


def _tops(labels: Ints, logs: Floats) -> Floats:
    """By state: the largest of `logs` in its class, or 0 where there is none."""
    heaviest = best_of_each(labels, logs, logs > -np.inf)
    tops = np.zeros(labels.max() + 1)
    tops[labels[heaviest]] = logs[heaviest]
    return tops[labels]


@kernel
def _balance(
    starts: Longs,
    targets: Ints,
    log_moves: Floats,
    rests: Floats,
    steepest: float,
    queue: Ints,
    tail: int,
    checking: bool,
    high: Floats,
    low: Floats,
) -> float:
    """Spread masses along a breadth-first tree, or if `checking` return the worst imbalance.

    Pairs of moves of which one is rarer than ``exp(-steepest)`` are left out.
    A log mass is ``high + low``, so that rounding does not pile up along a long path.
    """
    head = 0
    worst = 0.0
    # Each pair of moves is checked from its earlier end, and so none may be left over.
    unpaired = 0
    while head < tail:
        state = queue[head]
        head += 1
        for edge in range(starts[state], starts[state + 1]):
            target = targets[edge]
            unpaired += 1 if target < state else -1
            is_done = target < state if checking else high[target] > -np.inf
            if is_done:
                continue
            back = reverse_edge(starts, targets, state, edge)
            if back < 0:
                return np.inf
            if min(log_moves[edge], log_moves[back]) < -steepest:
                continue
            rise, rest = two_sum(log_moves[edge], -log_moves[back])
            if len(rests):
                rest += rests[edge] - rests[back]
            mass, error = two_sum(high[state], rise)
            error += low[state] + rest
            if high[target] == -np.inf:
                high[target] = mass
                low[target] = error
                queue[tail] = target
                tail += 1
            worst = max(worst, abs((mass - high[target]) + (error - low[target])))
    return np.inf if unpaired and steepest == np.inf else worst
