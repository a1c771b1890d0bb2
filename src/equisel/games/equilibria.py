"""Pure equilibria, found by looking at every move."""

import numpy as np

from equisel.games.survey import Block, Survey
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.jit import lean_kernel


def equilibrium_mask(survey: Survey, strict: bool = False) -> Bools:
    """The states in which no allowed move gains or, if `strict`, in which every move loses."""
    best_gain = np.full(survey.states.size, -np.inf)
    for block in survey.blocks():
        _find_best_gains(block, best_gain)
    tolerance = survey.scale.tolerance
    return best_gain < -tolerance if strict else best_gain <= tolerance


@lean_kernel
def _find_best_gains(block: Block, best_gain: Floats) -> None:
    for row in range(len(block.payoffs)):
        best = -np.inf
        for mover in range(block.choices.shape[1]):
            first, current = block.offsets[mover], block.current[row, mover]
            for option in range(block.choices[row, mover]):
                gain = block.payoffs[row, first + option] - block.payoffs[row, first + current]
                if option != current:
                    best = max(best, gain)
        best_gain[block.first + row] = best
