"""Steps in which one player is drawn, and revises."""

import numpy as np

from equisel.games.play import Play, widths
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.numerics.sum_tree import SumTree, new_sum_tree
from equisel.process.clocks import Clocks
from equisel.process.dynamics import Dynamics, SingleMoves
from equisel.process.played_moves import MoveTable, table_fields
from equisel.process.sampling.chooser import Chooser
from equisel.process.sampling.lumping import LumpedDynamics, lump

_SAMPLED_MOVERS = 16
_BUSY = 0.2


def typical_influence(play: Play) -> float:
    """Roughly how many movers a move matters to."""
    sample = np.linspace(0, play.movers() - 1, _SAMPLED_MOVERS).astype(int).tolist()
    return float(np.median([play.influences(mover) for mover in sample]))


class OneReviser(SingleMoves):
    chooser: Chooser
    clocks: Clocks

    def payoffs_a_step(self) -> float:
        if self.chooser.prices_proposals():
            return 2
        choices = float(np.mean(widths(self.play)))
        remembers = type(self.play).situation is not Play.situation
        return 0 if remembers and choices == 2 else choices

    def step(self, stream: Stream, beta: float) -> bool:
        mover, draw = self.clocks.draw(self.play, stream)
        action = self.chooser.pick(self.play, mover, beta, draw, stream)
        if action < 0:
            return False
        self.play.move(mover, action)
        return True

    def move_table(self) -> MoveTable:
        fields = table_fields(self.play, self.chooser.choice, self.chooser.buffer)
        return MoveTable(*fields, self.clocks)

    def rejection_free(self) -> tuple[Dynamics, float]:
        groups = lump(self.play) if type(self.clocks) is Clocks else None
        play = groups or self.play
        movers = int(play.movers())
        chooser = self.chooser
        touched = typical_influence(play)
        depth = movers.bit_length() / 3
        each = len(chooser.buffer.gains) / 2 if chooser.prices_proposals() else 1
        cost = 6 + 2 * depth + touched * (each + depth * (touched < movers))
        jumper = RejectionFree(play, chooser, self.clocks, new_sum_tree(movers))
        return LumpedDynamics(self.play, groups, jumper) if groups else jumper, cost


class EagerReviser(OneReviser):
    """The very same steps with no branch on who stays, for equal clocks and cheap moves.

    While moves are frequent, a mispredicted branch costs more than a move. So then everyone moves,
    and those who stay move to their own action.
    """

    eagerness: Floats
    """1 while everyone moves, and else 0."""

    def note_pace(self, moves_a_step: float) -> None:
        self.eagerness[0] = moves_a_step > _BUSY

    def step(self, stream: Stream, beta: float) -> bool:
        play = self.play
        chooser = self.chooser
        player, draw = stream.split(as_int(play.players()))
        mover = as_int(play.mover_of(player))
        row = chooser.law(play, mover, beta)
        moving = chooser.moving(row)
        moves = as_int(draw < moving)
        if draw - self.eagerness[0] < moving:
            play.expect(stream.coming_below(as_int(play.players())))
            own = as_int(play.action(mover))
            play.move(mover, own + (chooser.action(play, mover, row, draw) - own & -moves))
        return moves > 0


class RejectionFree(Dynamics):
    """Draws the wait for the next move, and then the move: the n-fold way, in whole steps.

    This is the method of Bortz, Kalos and Lebowitz (1975), with a geometric wait.
    """

    chooser: Chooser
    clocks: Clocks
    rates: SumTree
    """By mover: the chance that it moves if drawn, times the sum of its players' clocks."""

    def resume(self, beta: float) -> None:
        for mover in range(self.play.movers()):
            self.rates.put(mover, self.rate(mover, beta))
        self.rates.add_all()

    def rate(self, mover: int, beta: float) -> float:
        copies = self.play.copies(mover)
        if copies == 0:
            return 0.0
        moving = self.chooser.moving(self.chooser.law(self.play, mover, beta))
        return copies * self.clocks.rate(self.play, mover) * moving

    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        play = self.play
        chooser = self.chooser
        wait = stream.wait(self.rates.total() / self.clocks.total(play))
        if wait > most:
            return most, False
        mover = self.rates.find(stream.uniform())
        play.move(mover, chooser.some_move(play, mover, chooser.law(play, mover, beta), stream))
        touched = play.influences(mover)
        for number in range(touched):
            other = as_int(play.influenced(mover, number))
            rate = self.rate(other, beta)
            if touched < play.movers():
                self.rates.change(other, rate)
            else:
                self.rates.put(other, rate)
        if touched >= play.movers():
            self.rates.add_all()
        return wait, True
