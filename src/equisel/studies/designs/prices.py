"""The prices of anarchy and stability: exact in a listed game, and else proved bounds."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import chain
from typing import NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_number
from equisel.games.equilibria import improve
from equisel.games.families.roads import RoadGame
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.studies.designs.smoothness import equilibrium_floor
from equisel.studies.setting import can_list
from equisel.studies.yardstick import Yardstick

_RANDOM_STARTS = 32
_DIGITS = 5


class Price(NamedTuple):
    """How many times worse than the optimum an equilibrium is: from `low` to `high`, for certain.

    Attributes
    ----------
    low, high : float
        `high` is inf where no bound is known.
    exact : bool
        Whether the two meet.
    """

    low: float
    high: float

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return self.low == self.high

    def __repr__(self) -> str:
        if self.exact:
            return format_number(self.low, _DIGITS)
        low = format_number(float(Context(_DIGITS, ROUND_FLOOR).create_decimal(str(self.low))))
        high = format_number(float(Context(_DIGITS, ROUND_CEILING).create_decimal(str(self.high))))
        return f"{low} or more" if self.high == math.inf else f"{low} to {high}"


def prices_of(
    best: Yardstick, stable: Iterable[State], seconds: float, seed: int
) -> tuple[Price | None, Price | None]:
    """Of anarchy, then of stability. None where it is undefined, or no equilibrium was found.

    They are of the game with every move allowed. `stable` are likely to be good equilibria.
    """
    game = best.game.unconstrained()
    if can_list(game):
        return _listed(game.price_of_anarchy), _listed(game.price_of_stability)
    known = [game.equilibrium] if isinstance(game, RoadGame) and game.equilibrium else []
    found = _equilibrium_welfares(game, [*known, best.state, *stable], seconds, seed)
    if not found:
        return None, None
    least, most = game.welfare_range()
    optimum = max(best.value, *found)
    ceiling = max(optimum, most if best.restricted else best.bound)
    floor = min(*found, max(least, equilibrium_floor(game, game.states.encode(best.state))))
    if best.proved and not best.restricted and best.has_come(np.array(found), 1.0).any():
        found.append(optimum)
    return (
        _between(_ratio(optimum, min(found)), _ratio(ceiling, floor)),
        _between(1.0, _ratio(ceiling, max(found))) if _ratio(optimum, max(found)) else None,
    )


def _listed(find: Callable[[], float]) -> Price | None:
    with suppress(InputError):
        price = find()
        return Price(price, price)
    return None


def _ratio(optimum: float, equilibrium: float) -> float | None:
    """None unless both are gains, or both are costs."""
    if equilibrium > 0:
        return optimum / equilibrium
    return equilibrium / optimum if optimum < 0 else None


def _between(low: float | None, high: float | None) -> Price | None:
    return None if low is None else Price(low, high or math.inf)


def _equilibrium_welfares(
    game: Game, starts: list[State], seconds: float, seed: int
) -> list[float]:
    """By best replies, from these states and then from random ones, while the budget lasts."""
    generator = np.random.default_rng(seed)
    randoms = (game.states.random_vector(generator) for _ in range(_RANDOM_STARTS))
    left = int(seconds / game.payoff_seconds())
    play = game.play()
    welfares = []
    for vector in chain(map(game.states.encode, starts), randoms):
        # Best replies may cycle, so no one start gets all of the budget.
        gain, work = improve(play, game.scale, vector, left // 2)
        if gain <= 0:
            welfares.append(float(game.welfare_scale.value(play.welfare())))
        left -= work
        if left <= 0:
            break
    return welfares
