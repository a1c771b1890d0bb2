"""How rare experiments must be for payoff-based learning to select as log-linear learning does.

Players who experiment in the same step mislead each other. No least-cost tree uses such a step once
the exponent exceeds twice the largest change that a player can make to its own payoff, or the range
of the exact potential.
"""

from fractions import Fraction

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_count
from equisel.games.game import Game

_MOST_PAYOFFS = 2**25
# The error at temperature T is of order exp(-(exponent - bound) / T), so the margin is not tiny.
_MARGIN = Fraction(5, 4)
_VISIBLE = 1e-6


def safe_exponent(game: Game) -> Fraction | float:
    if game.states.size * sum(game.shape) > _MOST_PAYOFFS:
        raise InputError(
            f"this game has {format_count(game.states.size)} states, too many to search for a safe "
            "exponent. Give one above twice the most that a player's move can change its payoff, "
            "as in payoff-based:exponent=10"
        )
    scale = game.deviations.scale
    bound = 2 * game.deviations.largest_gain()
    potential = None if game.is_constrained else game.potential_ticks()
    if potential is not None:
        bound = min(bound, float(np.ptp(potential)))
    if bound <= scale.tolerance:
        # Any exponent is safe, if it does not vanish in the rounding of the payoffs.
        size = max(map(abs, game.deviations.payoff_range))
        return max(Fraction(1), _VISIBLE * scale.value(size))
    return _MARGIN * (scale.fraction(bound) or scale.value(bound))
