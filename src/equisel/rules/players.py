"""Dynamics in which every player acts in each step, and has a past of its own."""

import numpy as np

from equisel.games.counts import Counts
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Longs
from equisel.rules.dynamics import Dynamics


class PlayerDynamics(Dynamics):
    """Tells the players apart, even in a population, where a mover is an action."""

    counted: bool
    actions: Longs
    """By player."""

    def locate(self) -> None:
        """Follow `play.state`, after it was written."""
        self.play.reset()
        for player in range(len(self.actions)):
            self.actions[player] = self.play.action(self.play.mover_of(player))

    def mover(self, player: int) -> int:
        return self.actions[player] if self.counted else player

    def switch(self, player: int, action: int) -> bool:
        if action == self.actions[player]:
            return False
        self.play.move(self.mover(player), action)
        self.actions[player] = action
        return True


def players_of(game: Game) -> tuple[Play, bool, Longs]:
    """The first fields of a `PlayerDynamics`."""
    actions = np.zeros(game.states.players, dtype=np.int64)
    return game.play(), isinstance(game.states, Counts), actions
