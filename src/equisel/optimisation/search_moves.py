"""The moves of a search through any game, and what each adds to the objective."""

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Bools, Floats, Ints, Longs, row_starts
from equisel.numerics.intrinsics import as_int
from equisel.numerics.record import Record

_OVERHEAD_SECONDS = 1.5e-8


class Moves(Record):
    """Move k takes `movers[k]` to `actions[k]`. It is tried, and then either kept or undone."""

    play: Play
    movers: Ints
    actions: Ints
    last: Longs
    """What `undo` needs to know of the move being tried."""
    value: Floats
    """The objective now, in ticks."""

    def objective(self) -> float:
        """From the state alone."""
        raise NotImplementedError

    def is_open(self, mover: int, action: int) -> bool:
        return self.play.state[mover] != action

    def attempt(self, mover: int, action: int, size: int) -> float:
        """The objective after the move. In a population, up to 4**size players make it."""
        raise NotImplementedError

    def keep(self, mover: int, action: int) -> None:
        pass

    def undo(self, mover: int, action: int) -> None:
        pass

    def sizes(self) -> int:
        return 1

    def other_entry(self, mover: int, action: int) -> int:
        """A move changes the mover's entry of the state, and this one."""
        return mover


class PotentialMoves(Moves):
    """The potential changes by the mover's gain, so a move is made only if it is kept."""

    def objective(self) -> float:
        return self.play.potential()

    def attempt(self, mover: int, action: int, size: int) -> float:
        before = self.play.payoff(mover, as_int(self.play.state[mover]))
        return self.value[0] + (self.play.payoff(mover, action) - before)

    def keep(self, mover: int, action: int) -> None:
        self.play.move(mover, action)


class WelfareMoves(Moves):
    def objective(self) -> float:
        return self.play.welfare()

    def attempt(self, mover: int, action: int, size: int) -> float:
        self.last[0] = self.play.state[mover]
        self.play.move(mover, action)
        return self.play.welfare()

    def undo(self, mover: int, action: int) -> None:
        self.play.move(mover, self.last[0])


class CountMoves(Moves):
    """In a population, any number of the players on one action move together."""

    of_welfare: bool
    size_count: int

    def objective(self) -> float:
        return self.play.welfare() if self.of_welfare else self.play.potential()

    def is_open(self, mover: int, action: int) -> bool:
        return self.play.state[mover] > 0

    def attempt(self, mover: int, action: int, size: int) -> float:
        self.last[0] = min(as_int(self.play.state[mover]), 1 << 2 * size)
        self.transfer(mover, self.other_entry(mover, action))
        return self.objective()

    def undo(self, mover: int, action: int) -> None:
        self.transfer(self.other_entry(mover, action), mover)

    def transfer(self, source: int, target: int) -> None:
        self.play.state[source] -= self.last[0]
        self.play.state[target] += self.last[0]
        self.play.reset()

    def sizes(self) -> int:
        return self.size_count

    def other_entry(self, mover: int, action: int) -> int:
        return self.play.mover_after(mover, action)


def moves_of(game: Game, of: str, allowed: Bools | None, generator: np.random.Generator) -> Moves:
    """Every move to a usable action, from a random state of usable actions."""
    play = game.play()
    usable = np.arange(play.shape.max()) < play.shape[:, np.newaxis]
    if allowed is not None:
        usable &= allowed
    movers, actions = np.array(usable.nonzero(), np.int32)
    rest = np.zeros(1, np.int64), np.zeros(1)
    if game.states.is_lumped:
        play.state[:] = game.states.random_vector(generator)
        is_move = np.array([play.action(mover) for mover in movers]) != actions
        sizes = (game.states.players.bit_length() + 3) // 2
        return CountMoves(play, movers[is_move], actions[is_move], *rest, of == "welfare", sizes)
    starts = row_starts(movers, len(usable))
    play.state[:] = actions[generator.integers(starts[:-1], starts[1:])]
    is_move = np.diff(starts)[movers] > 1
    is_potential = of == "potential" or type(play).welfare is type(play).potential
    kind = PotentialMoves if is_potential else WelfareMoves
    return kind(play, movers[is_move], actions[is_move], *rest)


def attempt_seconds(game: Game, moves: Moves) -> float:
    """About how long it takes to try one move."""
    payoffs = 2
    if isinstance(moves, CountMoves):
        payoffs += 2 * len(game.shape)
    elif isinstance(moves, WelfareMoves):
        return _OVERHEAD_SECONDS + game.payoff_seconds() + game.welfare_seconds()
    return _OVERHEAD_SECONDS + payoffs * game.payoff_seconds()
