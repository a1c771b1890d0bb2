"""The moves of a rule without memory, one player at a time, found with no listing."""

import math

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play, most_moves
from equisel.markov.moves import Key, Moves, Row
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints, row_keys
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.record import Record
from equisel.numerics.ticks import Scale
from equisel.process.choice import Buffer, Choice, read_menu
from equisel.process.clocks import Clocks
from equisel.process.pool import pool_gains, pooled_law


class MoveTable(Record):
    """In move k `movers[k]` takes `actions[k]`, with chance ``exp(log_factor - beta * cost)``."""

    play: Play
    choice: Choice
    buffer: Buffer
    movers: Ints
    actions: Ints
    costs: Floats
    log_factors: Floats
    clocks: Clocks

    def fill(self, beta: float) -> tuple[int, float]:
        """Write the moves out of the play's state. Returns how many, and the chance to stay."""
        count = 0
        staying = 0.0
        for mover in range(self.play.movers()):
            if self.play.copies(mover) > 0:
                count, stay = self.fill_mover(mover, beta, count)
                staying += stay
        return count, staying

    def fill_mover(self, mover: int, beta: float, count: int) -> tuple[int, float]:
        """`fill` for the steps in which one mover revises, from place `count` on."""
        play = self.play
        buffer = self.buffer
        menu = read_menu(play, mover, buffer)
        self.choice.law(menu, beta, buffer)
        share = self.clocks.chance(play, mover)
        for option in range(menu.count):
            if option != menu.current and buffer.costs[option] < math.inf:
                self.movers[count] = mover
                self.actions[count] = play.choice(mover, option)
                self.costs[count] = buffer.costs[option]
                self.log_factors[count] = buffer.log_factor(option, share)
                count += 1
        return count, share * buffer.probability(menu.current, beta)


class PooledMoveTable(MoveTable):
    """One choice among staying and the moves of all movers."""

    copies: Floats

    def fill(self, beta: float) -> tuple[int, float]:
        buffer = self.buffer
        count = pool_gains(self.play, buffer, self.movers, self.actions)
        for move in range(count):
            self.copies[move + 1] = self.play.copies(as_int(self.movers[move]))
        pooled_law(self.choice, count + 1, self.copies, beta, buffer)
        for move in range(count):
            self.costs[move] = buffer.costs[move + 1]
            self.log_factors[move] = buffer.log_factor(move + 1, 1.0)
        return count, buffer.probability(0, beta)


def table_fields(
    play: Play, choice: Choice, buffer: Buffer
) -> tuple[Play, Choice, Buffer, Ints, Ints, Floats, Floats]:
    """The first fields of a new `MoveTable`."""
    movers, actions = np.zeros((2, most_moves(play)), np.int32)
    costs, log_factors = np.zeros((2, len(movers)))
    return play, choice, buffer, movers, actions, costs, log_factors


class PlayedMoves(Moves):
    """Asks the game and the rule's own choice. A key is the bytes of a state's vector."""

    def __init__(self, game: Game, table: MoveTable, cost_scale: Scale) -> None:
        play = table.play
        most = len(table.movers)
        self.table = table
        self.game = game
        self.scale = cost_scale
        self._entry = game.states.entry_type()
        self.row_bytes = most * (self._entry.itemsize * len(play.state) + 60)
        self.row_seconds = 3e-5 + most * (5e-8 + 2 * game.payoff_seconds()) + 5e-10 * self.row_bytes

    def key(self, state: State) -> Key:
        return self.key_of(self.game.states.encode(state))

    def state(self, key: Key) -> State:
        return self.game.states.decode([self.vector(key)])[0]

    def key_of(self, vector: Ints) -> Key:
        return vector.astype(self._entry).tobytes()

    def vector(self, key: Key) -> Ints:
        assert isinstance(key, bytes)
        return np.frombuffer(key, self._entry)

    def targets(self, vector: Ints, count: int) -> list[Key]:
        """Where the table's first moves lead."""
        moves = self.table.movers[:count], self.table.actions[:count]
        return row_keys(self.game.states.moved(vector, *moves)).tolist()

    def row(self, key: Key, temperature: float) -> Row:
        require_memory(2.0 * self.row_bytes, "naming every state one move away")
        table = self.table
        vector = self.vector(key)
        table.play.state[:] = vector
        count, staying = _fill(table, self.scale.beta(temperature))
        return Row(
            self.targets(vector, count),
            table.costs[:count].copy(),
            table.log_factors[:count].copy(),
            math.log(staying) if staying else -math.inf,
        )


@scalar_kernel
def _fill(table: MoveTable, beta: float) -> tuple[int, float]:
    table.play.reset()
    return table.fill(beta)
