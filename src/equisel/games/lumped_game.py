"""A game on the counts of its like players. See `equisel.games.lumping`."""

from dataclasses import dataclass

from equisel.games.game import Game
from equisel.games.lumping import (
    CountedPlay,
    LikePlayers,
    counted_fields,
    has_one_welfare,
    like_players,
)
from equisel.games.play import Play
from equisel.games.structure import Objective
from equisel.games.wrapped_game import WrappedGame
from equisel.markov.states import State


@dataclass(frozen=True, eq=False, repr=False)
class LumpedGame(WrappedGame):
    """`base`, on the counts of its like players."""

    states: LikePlayers

    def play(self) -> Play:
        return CountedPlay(*counted_fields(self.base.play(), self.states.kinds))

    def payoffs(self, profile: State) -> tuple[float, ...]:
        return self.base.payoffs(profile)

    def structure(self, of: Objective) -> None:
        return None


def lump(game: Game) -> Game | None:
    if game.states.is_lumped or game.is_constrained:
        return None
    states = like_players(game.states, game.player_kinds())
    if states is None or not has_one_welfare(states, game.play(), game.welfare_scale):
        return None
    return LumpedGame.around(game, states=states).named(game.title, game.start)
