"""A reversible absorbing chain as an electrical network, with the outside as its ground.

With masses m in detailed balance, the edge between x and y conducts ``m[x] * P[x, y]``, the same
both ways. ``N @ b`` is then the voltage when a current ``m * b`` is fed in at each node.
"""

from typing import NamedTuple

import numpy as np

from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain
from equisel.markov.graph import Graph, reverse_edge
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.signed import SIGNED_WIDE, Signed


class Balance(NamedTuple):
    masses: Numbers
    pieces: Ints
    """By state, a label of the piece that holds it once the ground is taken away."""


def balance_of(chain: AbsorbingChain, slack: float) -> Balance | None:
    """None unless every move among the states is in balance, to a relative error of `slack`."""
    states = np.arange(chain.transient, dtype=np.int32)
    order = chain.search(states, 1, restart=True).order
    balance = Balance(SIGNED_WIDE.zeros(chain.transient), np.empty(chain.transient, np.int32))
    moves = SIGNED_WIDE, *chain.searchable().arrays
    # The check reads memory in order, and so is quicker apart from the search.
    is_balanced = _balance(*moves, order, False, slack, *balance)
    is_balanced = is_balanced and _balance(*moves, states, True, slack, *balance)
    return balance if is_balanced else None


def conductances_of(chain: AbsorbingChain, masses: Numbers) -> Graph:
    """Each edge once, from its earlier end. The weights are wide numbers."""
    room = len(chain.targets) // 2 + chain.size
    starts = np.zeros_like(chain.starts)
    targets = np.empty(room, np.int32)
    weights = np.empty(room, np.complex128)
    _list_edges(SIGNED_WIDE, *chain.arrays, masses, starts, targets, weights)
    end = starts[-1] = starts[-2]
    return Graph(starts, targets[:end], weights[:end])


@scalar_kernel
def _balance(
    arithmetic: Signed,
    starts: Longs,
    targets: Ints,
    chances: Numbers,
    order: Ints,
    checking: bool,
    slack: float,
    masses: Numbers,
    pieces: Ints,
) -> bool:
    """Each state of `order` has a move from an earlier one, or is the first of its piece."""
    piece = -1
    # Each pair of moves is checked from its earlier end, and so none may be left over.
    unpaired = 0
    for state in order:
        if arithmetic.is_zero(masses[state]):
            masses[state] = arithmetic.one()
            piece += 1
        pieces[state] = pieces[state] if checking else piece
        for edge in range(starts[state], starts[state + 1]):
            target = targets[edge]
            if target == len(masses):
                continue
            unpaired += 1 if target < state else -1
            is_done = target < state if checking else not arithmetic.is_zero(masses[target])
            if is_done:
                continue
            back = reverse_edge(starts, targets, state, edge)
            if back < 0:
                return False
            flow = arithmetic.times(masses[state], chances[edge])
            mass = arithmetic.times(flow, arithmetic.reciprocal(chances[back]))
            if arithmetic.is_zero(masses[target]):
                masses[target] = arithmetic.add(arithmetic.zero(), mass)
            elif not abs(arithmetic.ratio(mass, masses[target]) - 1) <= slack:
                return False
    return unpaired == 0


@scalar_kernel
def _list_edges(
    arithmetic: Signed,
    starts: Longs,
    targets: Ints,
    chances: Numbers,
    masses: Numbers,
    new_starts: Longs,
    new_targets: Ints,
    conductances: Numbers,
) -> None:
    ground = len(masses)
    end = 0
    for state in range(ground):
        leak = arithmetic.zero()
        for edge in range(starts[state], starts[state + 1]):
            flow = arithmetic.times(masses[state], chances[edge])
            if targets[edge] == ground:
                leak = arithmetic.add(leak, flow)
            else:
                new_targets[end] = targets[edge]
                conductances[end] = flow
                end += targets[edge] > state
        new_targets[end] = ground
        conductances[end] = leak
        end += not arithmetic.is_zero(leak)
        new_starts[state + 1] = end
