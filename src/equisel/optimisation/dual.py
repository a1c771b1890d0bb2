"""A cheap bound for any network, by max-product linear programming (MPLP).

Each edge hands amounts to its two ends, which changes no state's total. Each player's best and each
edge's best then add up to a bound, and a sweep over the edges can only lower it.
"""

import numpy as np

from equisel.games.structure import Structure
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record
from equisel.optimisation.attempt import Attempt, rounding_error
from equisel.optimisation.box import Box

_ENTRY_SECONDS = 2e-9
_EDGE_SECONDS = 4e-8
_SWEEPS = 10
_MOST_ROUNDS = 100
_MOST_MESSAGES = 2**26
_LEAST_GAIN = 1e-3


class _Network(Record):
    firsts: Longs
    """By edge and side: the first option of the player there."""
    widths: Longs
    """By edge and side: that player's number of actions."""
    weights: Floats
    table: Floats
    rows: Longs
    beliefs: Floats
    """By option: its own term, and what the edges have handed to it."""
    messages: Floats
    """By edge, side and action."""

    def term(self, edge: int, one: int, other: int) -> float:
        return self.weights[edge] * self.table[self.rows[one], self.rows[other]]

    def hand(self, edge: int, sign: float) -> None:
        """Add the edge's messages to the beliefs at its ends, or with -1 take them back."""
        for side in range(2):
            first = self.firsts[edge, side]
            for action in range(self.widths[edge, side]):
                self.beliefs[first + action] += sign * self.messages[edge, side, action]


def by_dual(attempt: Attempt, structure: Structure, box: Box, share: float) -> Floats | None:
    """Returns, for each option, a bound on the states that use it."""
    options, pairs = structure.options, structure.pairs
    if pairs is None or structure.loads is not None or options.sizes.max() > 1:
        return None
    edges, widest = len(pairs.one), int(np.diff(options.starts).max())
    cost = (_SWEEPS + 1) * edges * (_EDGE_SECONDS + _ENTRY_SECONDS * widest**2)
    rounds = min(_MOST_ROUNDS, int(share * attempt.seconds / max(cost, 1e-9)))
    if not rounds or 2 * edges * widest > _MOST_MESSAGES:
        return None
    own = np.where(box.high > 0, structure.own, -np.inf)
    beliefs = own.copy()
    messages = np.zeros((edges, 2, widest))
    ends = np.stack([pairs.one, pairs.other], axis=1).astype(np.int64)
    firsts = options.starts[ends]
    terms = structure.weights, np.ascontiguousarray(pairs.table), structure.rows
    network = _Network(firsts, options.starts[ends + 1] - firsts, *terms, beliefs, messages)
    edge_bests = np.zeros(edges)
    bound = np.inf
    for _ in range(rounds):
        attempt.affords(cost)
        _sweep(network, np.zeros((2, widest)))
        # Summed afresh, so that the bound owes nothing to the sweeps' rounding.
        beliefs[:] = own
        _gather(network, edge_bests)
        bests = np.maximum.reduceat(beliefs, options.starts[:-1])
        previous = bound
        bound = structure.constant + float(bests.sum() + edge_bests.sum())
        regrets = bests[options.kind] - beliefs
        favourites = np.flatnonzero(regrets == 0)
        firsts = favourites[np.diff(options.kind[favourites], prepend=-1) > 0]
        attempt.offer(options.vector(np.bincount(firsts, minlength=len(options))))
        if previous - bound <= _LEAST_GAIN * (bound - attempt.value):
            break
    size = np.abs(messages).max(axis=2, initial=0).sum() + np.abs(bests).sum() + abs(bound)
    error = rounding_error(float(size), edges) * np.bincount(ends.ravel()).max(initial=1)
    attempt.limit(bound, "a dual bound", error)
    return bound + error - regrets


@scalar_kernel
def _sweep(network: _Network, bests: Floats) -> None:
    beliefs = network.beliefs
    for _ in range(_SWEEPS):
        for edge in range(len(network.weights)):
            network.hand(edge, -1.0)
            one, other = network.firsts[edge, 0], network.firsts[edge, 1]
            for a in range(network.widths[edge, 0]):
                best = -np.inf
                for b in range(network.widths[edge, 1]):
                    total = network.term(edge, one + a, other + b)
                    total += beliefs[one + a] + beliefs[other + b]
                    best = max(best, total)
                    bests[1, b] = max(bests[1, b], total) if a else total
                bests[0, a] = best
            for side in range(2):
                first = network.firsts[edge, side]
                for action in range(network.widths[edge, side]):
                    if beliefs[first + action] > -np.inf:
                        half = bests[side, action] / 2
                        network.messages[edge, side, action] = half - beliefs[first + action]
                        beliefs[first + action] = half


@scalar_kernel
def _gather(network: _Network, edge_bests: Floats) -> None:
    for edge in range(len(edge_bests)):
        network.hand(edge, 1.0)
        one, other = network.firsts[edge, 0], network.firsts[edge, 1]
        edge_bests[edge] = -np.inf
        for a in range(network.widths[edge, 0]):
            for b in range(network.widths[edge, 1]):
                if network.beliefs[one + a] + network.beliefs[other + b] > -np.inf:
                    kept = network.term(edge, one + a, other + b)
                    kept -= network.messages[edge, 0, a] + network.messages[edge, 1, b]
                    edge_bests[edge] = max(edge_bests[edge], kept)
