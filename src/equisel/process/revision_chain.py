"""The chain of a rule without memory."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import format_count
from equisel.games.deviations import DeviationTable
from equisel.games.game import Game
from equisel.games.marginal import play_for_gains
from equisel.games.play import Play
from equisel.markov.graph import CostGraph
from equisel.markov.moves import Moves
from equisel.markov.states import StateSpace
from equisel.markov.zero_noise.stability import Stability, stability
from equisel.numerics.arrays import Floats
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import RELATIVE_TOLERANCE, UNSETTLED
from equisel.process.choice import Choice
from equisel.process.own_units import for_ticks, potential_on, settle_costs, works_in_ticks
from equisel.process.played_chain import PlayedChain
from equisel.process.played_moves import PlayedMoves
from equisel.process.revisers import Revisers
from equisel.process.rows import FactorRows, Rows, RowWriter


@dataclass(frozen=True, eq=False, repr=False)
class RevisionChain(PlayedChain):
    """`revisers` say who revises in a step, and each chooses by `choice`."""

    revisers: Revisers
    choice: Choice

    def scores(self, game: Game) -> Play:
        """A run of `game` whose payoffs are what the choice reads."""
        return play_for_gains(game)

    def most_moves(self) -> int:
        return self.states.size * self.revisers.most_moves(self.game.states)

    @property
    def states(self) -> StateSpace:
        return self.game.states

    def build_graph(self) -> CostGraph:
        scale = self.rule.cost_scale(self.game.deviations.scale)
        writer, most_moves = self._writer(scale.tolerance)
        self._require_memory(12, most_moves)
        nothing = np.empty(0)
        starts = np.zeros(self.states.size + 1, dtype=np.int64)
        rows = Rows(starts, np.empty(most_moves, np.int32), np.empty(most_moves), nothing, nothing)
        self._write(writer, math.inf, rows)
        costs = rows.costs[: starts[-1]]
        targets = rows.targets[: starts[-1]]
        if not works_in_ticks(self.choice):
            # A user's choice may rule moves out, and the quickest writer does not look for that.
            kept = np.flatnonzero(costs < math.inf)
            starts = kept.searchsorted(starts)
            targets = targets[kept]
            costs, scale = settle_costs(costs[kept], self.game.deviations)
        return CostGraph(starts, targets, costs, scale)

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        starts, targets, costs, scale = self.graph
        tolerance = scale.tolerance
        if not works_in_ticks(self.choice):
            # The user's choice works out its costs afresh, in plain floats.
            tolerance = scale.value(tolerance + RELATIVE_TOLERANCE * costs.max(initial=0))
            scale = UNSETTLED
        self._require_memory(24, len(costs))
        rows = FactorRows(starts, targets, costs, np.empty(len(costs)), np.empty(self.states.size))
        self._write(self._writer(tolerance)[0], scale.beta(temperature), rows)
        return rows.log_factors, rows.log_stay

    def moves(self) -> Moves:
        game = self.game
        sampler = self.revisers.sampler(game, self.scores(game), self.choice)
        if not sampler.moves_singly():
            return super().moves()
        return PlayedMoves(game, sampler.move_table(), self.rule.cost_scale(game.scale))

    def potential(self) -> Floats | None:
        ticks = None if self.rule.counts_mistakes else self.game.potential_ticks()
        if ticks is None or works_in_ticks(self.choice):
            return ticks
        return potential_on(self.graph.scale, ticks, self.game.deviations.scale)

    def _writer(self, tolerance: float) -> tuple[RowWriter, int]:
        """What writes the rows, and a bound on the number of moves. Costs tie in `tolerance`."""
        table = self.game.deviations
        buffer = self.choice.buffer(sum(table.widths), table.scale)
        return self.revisers.rows(table, for_ticks(self.choice, table.scale), buffer, tolerance)

    @cached_property
    def _table(self) -> DeviationTable:
        """The scores of all moves: payoffs, with no penalty subtracted from inexact ones."""
        deviations = self.game.deviations
        settled = self.game.settled()
        if settled.scale.exact or settled.scale.room == math.inf:
            return deviations
        return DeviationTable(partial(self.scores, settled), deviations.states, deviations.scale)

    def _write(self, writer: RowWriter, beta: float, rows: Rows) -> None:
        for block in self._table.blocks():
            writer.write_block(block, beta, rows)

    def _require_memory(self, bytes_per_move: int, moves: int) -> None:
        job = f"a chain of {format_count(self.states.size)} states and {format_count(moves)} moves"
        require_memory(bytes_per_move * moves, job)


@stability.register
def _stability(chain: RevisionChain) -> Any:
    try:
        return Stability(chain)
    except TooLargeError as error:
        from equisel.process.potential_maximisers import past_listing

        return past_listing(chain, error)
