"""What population and network games share: one symmetric game, played in pairs."""

from typing import Any

import numpy as np

from equisel.games.game import Game
from equisel.numerics.arrays import Floats


def pair_actions(A: Any, actions: Any) -> Any:
    """The labels given, or else those of a game that stands for its matrix."""
    return A.actions[0] if actions is None and isinstance(A, Game) else actions


def pair_potential(matrix: Floats, tolerance: float) -> Floats:
    """The symmetric potential of the two-player game, or NaNs where it has none.

    Taking from each column an amount that depends on the opponent alone changes no gain. There is
    a potential exactly when that can make the matrix symmetric.
    """
    potential = matrix - (matrix[0] - matrix[:, 0])
    if np.abs(potential - potential.T).max() > 2 * tolerance:
        return np.full_like(matrix, np.nan)
    return np.maximum(potential, potential.T)


def worst_triangle(matrix: Floats) -> tuple[int, int, float]:
    """Actions a and b, and what two players gain in all around 00, a0, ab, 0b and back to 00."""
    potential = matrix - (matrix[0] - matrix[:, 0])
    excess = potential.T - potential
    first, second = np.unravel_index(excess.argmax(), excess.shape)
    return int(first), int(second), float(excess.max())
