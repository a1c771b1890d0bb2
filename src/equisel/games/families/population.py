"""A population that plays one symmetric game, each member against all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.games.counts import Counts
from equisel.games.families.pairwise import pair_potential
from equisel.games.families.table import square_matrix
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Floats
from equisel.numerics.limits import whole_number

_MOST_PLAYERS = 2**31 - 1


class PopulationPlay(Play):
    """`state` counts the players on each action, and the movers are the actions."""

    size: int
    matrix: Floats
    pair_potential: Floats

    def payoff(self, mover: int, action: int) -> float:
        total = 0.0
        for other in range(len(self.state)):
            total += self.matrix[action, other] * (self.state[other] - (other == mover))
        return total

    def move(self, mover: int, action: int) -> None:
        self.state[mover] -= 1
        self.state[action] += 1

    def potential(self) -> float:
        total = 0.0
        for action in range(len(self.state)):
            for other in range(len(self.state)):
                pairs = float(self.state[action]) * (self.state[other] - (other == action))
                total += self.pair_potential[action, other] * pairs
        return total / 2

    def players(self) -> int:
        return self.size

    def mover_of(self, player: int) -> int:
        mover = 0
        while player >= self.state[mover]:
            player -= self.state[mover]
            mover += 1
        return mover

    def copies(self, mover: int) -> int:
        return self.state[mover]

    def action(self, mover: int) -> int:
        return mover


@dataclass(frozen=True, eq=False, repr=False)
class PopulationGame(Game):
    _matrix: Floats
    _pair_potential: Floats

    def play(self) -> Play:
        size = self.states.players
        return PopulationPlay(*self.blank(), size, self._matrix, self._pair_potential)


def population(A: Any, size: int, actions: Any = None) -> Game:
    """`size` players, each paid the mean of `A` over the others. A state is counts per action."""
    matrix, scale = square_matrix(A)
    size = whole_number(size, "the size of a population", 2)
    if size > _MOST_PLAYERS:
        raise TooLargeError(f"a population of {size:,} is past the limit of {_MOST_PLAYERS:,}")
    summed = scale.reaching(float(np.abs(matrix).max()) * (size - 1)).divided(size - 1)
    states = Counts(size, len(matrix), actions)
    return PopulationGame(states, matrix, pair_potential(matrix, scale.tolerance), scale=summed)
