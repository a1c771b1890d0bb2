"""A game whose players see their payoffs with an error."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from equisel.errors import InputError
from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.games.noise import Noise, NoisyPlay, is_noisy
from equisel.games.play import Play
from equisel.games.potential import Witness
from equisel.games.wrapped_game import WrappedGame
from equisel.markov.states import State
from equisel.numerics.arrays import Longs
from equisel.numerics.random import stream
from equisel.numerics.ticks import LARGEST


@dataclass(frozen=True, eq=False, repr=False)
class NoisyGame(WrappedGame):
    sigma: float

    def play(self) -> Play:
        inner = self.base.play()
        noise = Noise(self.sigma / float(self.scale.unit), stream(0), np.zeros(1, np.bool_))
        return NoisyPlay(inner.state, inner.shape, inner, noise)

    def with_welfare(self, objective: Game | Callable[[Longs], float]) -> Game:
        return replace(self, base=self.base.with_welfare(objective))

    def unconstrained(self) -> Game:
        return self.base.unconstrained() if self.base.is_constrained else self

    def settled(self) -> Game:
        return self.base.settled()

    def payoff_seconds(self) -> float:
        return self.base.payoff_seconds() + 4e-8

    def optima(self) -> list[State]:
        return self.base.optima()

    def potential_witness(self) -> Witness | None:
        return self.base.potential_witness()


def noisy(game: Game, sigma: float) -> Game:
    """The same game, where every payoff that a reviser looks at has its own normal error.

    Parameters
    ----------
    game : Game
    sigma : float
        The standard deviation of each error, in the payoffs' units. Errors are independent.

    Returns
    -------
    Game
        To be simulated under a rule without memory; `chain` refuses it. Its payoffs, welfare,
        potential and equilibria are those of `game`, with no error.

    Examples
    --------
    >>> blurred = es.games.noisy(es.games.common_payoff([0, 1]), sigma=1)
    >>> runs = es.simulate(blurred, "best-reply", T=0, steps=1, runs=10_000, seed=0)
    >>> round(float(runs.final.mean()), 1)
    0.8
    """
    require_game(game)
    if isinstance(sigma, bool) or not (isinstance(sigma, Real) and 0 <= float(sigma) <= LARGEST):
        raise InputError(f"sigma must be a finite number, 0 or more, not {sigma!r:.40}")
    if is_noisy(game):
        raise InputError("this game is noisy already; give the whole error as one sigma")
    return NoisyGame.around(game, float(sigma)) if sigma else game
