"""The exact potential of a game, or a closed walk of four moves that rules one out.

The states are taken in order, and each gets its potential from an earlier neighbour. The first
state at which two earlier neighbours disagree closes such a walk with them.
"""

from typing import NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_number
from equisel.games.deviations import Block, DeviationTable
from equisel.games.many_actions import potential_of
from equisel.markov.states import State, StateSpace
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import kernel


class Witness(NamedTuple):
    """Four states, each one move from the next. Around them the movers' gains do not cancel."""

    cycle: tuple[State, ...]
    gain: float

    def format(self, states: StateSpace) -> str:
        walk = " -> ".join(map(states.format, (*self.cycle, self.cycle[0])))
        return f"the movers gain {format_number(self.gain)} in all around {walk}"


class NoPotentialError(InputError):
    """The game has no exact potential.

    Attributes
    ----------
    witness : Witness
        Its `cycle` is four states around which the movers' gains sum to `gain`, and not to 0.

    Examples
    --------
    >>> pennies = es.games.normal_form([[[1, 0], [0, 1]], [[0, 1], [1, 0]]])
    >>> pennies.potential_witness().gain
    4.0
    """

    def __init__(self, message: str, witness: Witness | None = None) -> None:
        super().__init__(message)
        self.witness = witness


def find_potential(deviations: DeviationTable, tables: Floats | None) -> Floats | Witness:
    """The potential in ticks, 0 at the first state. Every move must be allowed."""
    states = deviations.states
    potential = np.zeros(states.size)
    # Rounding builds up along a walk from the first state, which has a move for each player.
    tolerance = deviations.scale.tolerance * states.players
    if tables is not None and (found := potential_of(tables, tolerance)) is not None:
        return found
    for block in deviations.blocks():
        state, earlier, other, excess = _integrate(block, potential, tolerance)
        if state >= 0:
            turns = [other, earlier] if excess > 0 else [earlier, other]
            here, one, two = states.vectors([state, *turns])
            walk = [here, one, one + two - here, two]
            return Witness(tuple(states.decode(walk)), deviations.scale.value(abs(excess)))
    return potential


@kernel
def _integrate(block: Block, potential: Floats, tolerance: float) -> tuple[int, int, int, float]:
    for row in range(len(block.payoffs)):
        state = block.first + row
        earlier = -1
        for mover in range(block.choices.shape[1]):
            first = block.offsets[mover]
            for slot in range(first, first + block.choices[row, mover]):
                target = as_int(block.targets[row, slot])
                if target >= state:
                    continue
                own = block.payoffs[row, first + block.current[row, mover]]
                implied = potential[target] - (block.payoffs[row, slot] - own)
                if earlier < 0:
                    potential[state] = implied
                    earlier = target
                elif abs(implied - potential[state]) > tolerance:
                    return state, earlier, target, potential[state] - implied
    return -1, -1, -1, 0.0
