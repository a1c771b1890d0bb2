"""Dynamics in which every player acts in each step, and has a past of its own."""

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Longs
from equisel.process.dynamics import Dynamics


class PlayerDynamics(Dynamics):
    """Tells the players apart, even in a population, where a mover is an action."""

    movers: Longs
    actions: Longs
    """Both are by player."""

    def locate(self) -> None:
        """Follow `play.state`, after it was written."""
        self.play.reset()
        for player in range(len(self.actions)):
            self.movers[player] = self.play.mover_of(player)
            self.actions[player] = self.play.action(self.movers[player])

    def switch(self, player: int, action: int) -> bool:
        if action == self.actions[player]:
            return False
        self.play.move(self.movers[player], action)
        self.movers[player] = self.play.mover_after(self.movers[player], action)
        self.actions[player] = action
        return True


def players_of(game: Game) -> tuple[Play, Longs, Longs]:
    """The first fields of a `PlayerDynamics`."""
    movers, actions = np.zeros((2, game.states.players), dtype=np.int64)
    return game.play(), movers, actions
