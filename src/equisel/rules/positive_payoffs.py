"""Some rules take only some payoffs: reinforcement needs them all to be positive."""

import math

from equisel.errors import InputError
from equisel.formatting import format_number
from equisel.games.game import Game
from equisel.numerics.ticks import Scale

_MOST_SURVEYED = 2**24


def payoff_range(game: Game) -> tuple[float, float] | None:
    """In ticks of ``game.deviations.scale``. None where the payoffs are too many."""
    is_few = game.states.size * sum(game.shape) <= _MOST_SURVEYED
    return game.deviations.payoff_range if is_few else None


def require_positive(least: float, scale: Scale, is_least: bool = True) -> None:
    """Refuse a payoff of `least` ticks unless it is positive. Others may be lower still."""
    if least > scale.tolerance:
        return
    value = scale.value(least)
    found = f"the least is {scale.format(least)}" if is_least else f"one is {value:g}"
    advice = f"add more than {format_number(-value, 15)} to every payoff"
    if is_least:
        advice += f", such as {format_number(math.floor(-value) + 1, 15)}"
    else:
        advice += ", and more if others are lower"
    raise InputError(
        f"reinforcement needs positive payoffs, and {found}: {advice}. "
        "A shift changes the foresight thresholds, so none is made for you"
    )


def largest_positive_payoff(game: Game) -> float | None:
    """The largest payoff, once all are known to be positive. None where they are too many."""
    if (ends := payoff_range(game)) is None:
        return None
    least, largest = ends
    require_positive(least, game.deviations.scale)
    return game.deviations.scale.value(largest)
