"""Rest points of reinforcement's mean field, and their stability at a given exploration rate.

At rest the running average has caught up, so foresight moves no rest point: it only changes which
of them attract.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.foresight.inputs import Foresight, Players, Strategies, foresighted, read_strategies
from equisel.foresight.reinforcement_field import Field, linearised, new_field, player_totals
from equisel.foresight.stabilisation import Complexes, by_growth
from equisel.foresight.trajectory import by_player, format_strategies
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.numerics.arrays import Floats
from equisel.progress import task
from equisel.result import Result
from equisel.rules.foresight_settings import foresight_by_player
from equisel.validation import whole_number

_NEWTON_STEPS = 80
_SETTLED = 1e-11
_SAME = 1e-7
_SCAN_RATIO = 1.25


@dataclass(frozen=True, eq=False, repr=False)
class RestPoint(Result):
    """Propensities at which reinforcement's mean field is still, and their stability.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> point = es.foresight.rest_point(game, ("B", "B"))
    >>> point.growth(foresight=3) < 0 < point.growth(foresight=4)
    True
    """

    game: Game
    exploration: float
    _propensities: Floats
    _response: Floats
    """How the velocity follows the forecast, along the simplex."""
    _payoffs: Floats
    """For each of those directions, its player's expected payoff."""

    @property
    def strategies(self) -> tuple[Floats, ...]:
        """Each player's propensities."""
        return by_player(self.game, self._propensities)

    @property
    def profile(self) -> State:
        """Each player's likeliest action."""
        return self.game.states.decode([[part.argmax() for part in self.strategies]])[0]

    def eigenvalues(self, foresight: Foresight = 0) -> Complexes:
        """Those of the propensities and their averages together, the fastest growing first."""
        gammas = foresight_by_player(foresight, len(self.game.shape))
        ahead = self._response * np.repeat(gammas, np.subtract(self.game.shape, 1))
        unit = np.eye(len(ahead))
        plain = self._response - np.diag(self._payoffs)
        return by_growth(np.linalg.eigvals(np.block([[plain + ahead, -ahead], [unit, -unit]])))

    def growth(self, foresight: Foresight = 0) -> float:
        """The largest real part of an eigenvalue: negative where the point attracts."""
        return float(self.eigenvalues(foresight).real.max(initial=-math.inf))

    def threshold(self, players: Players = None) -> float:
        """The least foresight, held by `players` (or all), at which the point stops attracting."""
        from scipy.optimize import brentq

        chosen = foresighted(self.game, players)
        if self.growth() >= 0:
            return 0.0
        own = np.repeat(chosen, np.subtract(self.game.shape, 1))
        reach = float(np.abs(self._response[:, own]).max(initial=0))
        if reach == 0:
            return math.inf
        # The trace grows with gamma, so the scan ends.
        low = 0.0
        high = 0.1 / reach
        while self.growth(high * chosen) < 0:
            low = high
            high = high * _SCAN_RATIO
        return brentq(lambda gamma: self.growth(gamma * chosen), low, high, xtol=1e-14 * high)

    def to_dict(self) -> dict[str, Any]:
        return {
            "exploration": self.exploration,
            "actions": self.game.actions,
            "strategies": [part.tolist() for part in self.strategies],
            "eigenvalues": [[value.real, value.imag] for value in self.eigenvalues().tolist()],
        }

    def __str__(self) -> str:
        verdict = "stable" if self.growth() < 0 else "not stable"
        return (
            f"Rest point at exploration {self.exploration:g}, {verdict} with no foresight:\n"
            + format_strategies(self.game, self._propensities)
        )


def rest_point(game: Game, near: Strategies, exploration: float = 0.01) -> RestPoint:
    """The rest point of reinforcement's mean field that Newton's method finds from a guess.

    Parameters
    ----------
    game : Game
    near : profile, or mixed strategies
        From a profile, the answer must give each of its actions more than half the propensity.
    exploration : float
        The chance of a uniform choice.

    Returns
    -------
    RestPoint

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> round(es.foresight.rest_point(game, ("B", "B")).threshold(), 4)
    3.7082
    """
    field = new_field(game, 0, exploration)
    guess = read_strategies(game, near, "near")
    found = _newton(game, field, guess)
    is_profile = np.count_nonzero(guess) == len(game.shape)
    if found is None or (is_profile and found._propensities[guess > 0].min() <= 0.5):
        raise InputError(
            f"no rest point was found near {near!r:.60} at exploration {field.exploration:g}; "
            "only a strict equilibrium is sure to have one, and only at a small exploration"
        )
    return found


def rest_points(game: Game, exploration: float = 0.01, tries: int = 40) -> list[RestPoint]:
    """The rest points found from each pure equilibrium, the centre and `tries` seeded guesses.

    Parameters
    ----------
    game : Game
    exploration : float
        The chance of a uniform choice.
    tries : int

    Returns
    -------
    list of RestPoint
        The most stable first. Mixed rest points are searched for, so some may be missed.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> [point.profile for point in es.foresight.rest_points(game)[:2]]
    [...('A', 'A')...]
    """
    field = new_field(game, 0, exploration)
    if field.exploration == 0:
        raise InputError("with no exploration every profile is at rest; give a positive rate")
    guesses = list(_guesses(game, whole_number(tries, "tries")))
    found: list[RestPoint] = []
    with task("Finding rest points", len(guesses)) as advance:
        for guess in guesses:
            point = _newton(game, field, guess)
            if point is not None and all(
                np.abs(point._propensities - other._propensities).max() > _SAME for other in found
            ):
                found.append(point)
            advance(1)
    return sorted(found, key=RestPoint.growth)


def _guesses(game: Game, tries: int) -> Iterator[Floats]:
    for profile in game.nash():
        yield read_strategies(game, profile)
    yield np.repeat(1 / np.array(game.shape), game.shape)
    generator = np.random.default_rng(0)
    for _ in range(tries):
        yield np.concatenate([generator.dirichlet(np.full(count, 0.7)) for count in game.shape])


def _newton(game: Game, field: Field, propensities: Floats) -> RestPoint | None:
    """Newton's method, kept on the simplex. Each player's last share is implied by the others."""
    lasts = field.offsets[1:] - 1
    free = np.delete(np.arange(len(propensities)), lasts)
    implied = np.repeat(lasts, np.subtract(game.shape, 1))
    settled = False
    for _ in range(_NEWTON_STEPS):
        velocity, by_law, payoffs = linearised(field, propensities)
        response = (1 - field.exploration) * (by_law[free][:, free] - by_law[free][:, implied])
        if settled or not velocity.any():
            return RestPoint(game, field.exploration, propensities, response, payoffs[free])
        step = np.zeros(len(propensities))
        try:
            step[free] = np.linalg.solve(np.diag(payoffs[free]) - response, velocity[free])
        except np.linalg.LinAlgError:
            return None
        step[lasts] = -player_totals(field, step)[lasts]
        settled = np.abs(step).max() < _SETTLED
        moved = np.maximum(propensities + step, propensities / 10)
        propensities = moved / player_totals(field, moved)
    return None
