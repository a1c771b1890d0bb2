"""What population and network games share: one symmetric game, played in pairs."""

import numpy as np

from equisel.numerics.arrays import Floats


def pair_potential(matrix: Floats, tolerance: float) -> Floats:
    """The symmetric potential of the two-player game, or NaNs where it has none.

    Taking from each column an amount that depends on the opponent alone changes no gain. There is
    a potential exactly when that can make the matrix symmetric.
    """
    potential = matrix - (matrix[0] - matrix[:, 0])
    if np.abs(potential - potential.T).max() > 2 * tolerance:
        return np.full_like(matrix, np.nan)
    return np.maximum(potential, potential.T)
