"""Who revises in a step. With a `Choice`, each way gives the sampler and the chain's rows."""

from dataclasses import dataclass

import numpy as np

from equisel.games.deviations import DeviationTable
from equisel.games.game import Game
from equisel.games.play import Play, most_moves
from equisel.games.space import GameSpace
from equisel.numerics.limits import require_memory
from equisel.process.choice import Buffer, Choice
from equisel.process.clocks import Clocks, new_clocks
from equisel.process.dynamics import Dynamics
from equisel.process.rows import OneReviserRows, PooledRows, RowWriter
from equisel.process.sampling.chooser import new_chooser
from equisel.process.sampling.local_pool import local_pool
from equisel.process.sampling.lumping import lump
from equisel.process.sampling.one_reviser import EagerReviser, OneReviser, typical_influence
from equisel.process.sampling.pooled_revision import LumpedPool, Pooled
from equisel.process.sampling.several_revisers import SeveralInPopulation, SeveralRevisers
from equisel.process.simultaneous_rows import simultaneous_rows


class Revisers:
    """A revision protocol's first half: who gets to choose. `play` is a run of `game`."""

    def sampler(self, game: Game, play: Play, choice: Choice) -> Dynamics:
        raise NotImplementedError

    def rows(
        self, table: DeviationTable, choice: Choice, buffer: Buffer, tolerance: float
    ) -> tuple[RowWriter, int]:
        """What writes the chain's rows, and a bound on its moves. Costs tie within `tolerance`."""
        raise NotImplementedError

    def most_moves(self, states: GameSpace) -> int:
        """A bound on the number of moves out of one state."""
        return sum(states.shape)


@dataclass(frozen=True)
class OneAtATime(Revisers):
    """One player is drawn, in proportion to its rate, or uniformly."""

    rates: tuple[float, ...] | None = None

    def clocks(self, states: GameSpace) -> Clocks:
        return new_clocks(states, self.rates)

    def sampler(self, game: Game, play: Play, choice: Choice) -> Dynamics:
        chooser = new_chooser(play, choice, game.scale)
        clocks = self.clocks(game.states)
        if type(clocks) is Clocks and play.moves_cheaply() and not chooser.prices_proposals():
            return EagerReviser(play, chooser, clocks, np.zeros(1))
        return OneReviser(play, chooser, clocks)

    def rows(
        self, table: DeviationTable, choice: Choice, buffer: Buffer, tolerance: float
    ) -> tuple[RowWriter, int]:
        return OneReviserRows(choice, buffer, self.clocks(table.states)), _single_moves(table)


@dataclass(frozen=True)
class Simultaneous(Revisers):
    """Each player revises with probability `rate`, and all answer the previous profile."""

    rate: float

    def sampler(self, game: Game, play: Play, choice: Choice) -> Dynamics:
        planned = np.zeros((game.states.players, 2), dtype=np.int32)
        kind = SeveralInPopulation if game.states.is_lumped else SeveralRevisers
        return kind(play, new_chooser(play, choice, game.scale), self.rate, planned)

    def rows(
        self, table: DeviationTable, choice: Choice, buffer: Buffer, tolerance: float
    ) -> tuple[RowWriter, int]:
        return simultaneous_rows(table, choice, buffer, self.rate, tolerance)

    def most_moves(self, states: GameSpace) -> int:
        return states.size


class Pooling(Revisers):
    """No player is drawn: there is one choice among staying and the moves of all."""

    def sampler(self, game: Game, play: Play, choice: Choice) -> Dynamics:
        options = most_moves(play) + 1
        require_memory(48.0 * options, f"pooling {options:,} moves", "use a rule with one reviser")
        chooser = new_chooser(play, choice, game.scale, options)
        movers, actions = np.zeros((2, options), np.int32)
        room = chooser, movers, actions, np.zeros(options)
        if groups := lump(play):
            return LumpedPool(play, *room, groups, Pooled(groups, *room))
        is_local = typical_influence(play) * len(play.shape).bit_length() < len(play.shape)
        pool = Pooled(play, *room)
        return local_pool(pool) if is_local and choice.is_logit() else pool

    def rows(
        self, table: DeviationTable, choice: Choice, buffer: Buffer, tolerance: float
    ) -> tuple[RowWriter, int]:
        slots = sum(table.widths)
        writer = PooledRows(choice, buffer, np.ones(slots), np.zeros(slots, dtype=np.int32))
        return writer, _single_moves(table)


def _single_moves(table: DeviationTable) -> int:
    return table.states.size * (sum(table.widths) - len(table.widths))
