"""Steps in which each player may revise, and all answer the previous profile.

A player who moves with chance p has the *hazard* -log(1 - p). Going through the players in turn,
the next to move is the one at which the hazards add up to an exponential draw.
"""

import math

import numpy as np

from equisel.numerics.arrays import Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.process.dynamics import Dynamics
from equisel.process.sampling.chooser import Chooser

_SURE = 1e3


class SeveralRevisers(Dynamics):
    chooser: Chooser
    rate: float
    planned: Ints

    def step(self, stream: Stream, beta: float) -> bool:
        play = self.play
        moves = 0
        for mover in range(play.movers()):
            draw = stream.uniform()
            if draw < self.rate:
                action = self.chooser.pick(play, mover, beta, draw / self.rate, stream)
                self.planned[moves, 0] = mover
                self.planned[moves, 1] = action
                moves += action >= 0
        return self.carry_out(moves)

    def carry_out(self, moves: int) -> bool:
        for move in range(moves):
            self.play.move(as_int(self.planned[move, 0]), as_int(self.planned[move, 1]))
        return moves > 0

    def hazard(self, row: int) -> float:
        chance = self.rate * self.chooser.moving(row)
        return -math.log1p(-chance) if chance < 1 else _SURE

    def step_from(self, left: float, stream: Stream, beta: float) -> bool:
        """A step whose first move comes after a hazard of `left`."""
        play = self.play
        moves = 0
        for mover in range(play.movers()):
            waiting = float(play.copies(mover))
            if waiting > 0:
                row = self.chooser.law(play, mover, beta)
                hazard = self.hazard(row)
                while left < waiting * hazard:
                    waiting = max(0.0, waiting - np.floor(left / hazard) - 1)
                    action = self.chooser.some_move(play, mover, row, stream)
                    self.planned[moves, 0] = mover
                    self.planned[moves, 1] = action
                    moves = moves + 1
                    left = stream.exponential()
                left -= waiting * hazard
        return self.carry_out(moves)

    def rejection_free(self) -> tuple[Dynamics, float]:
        return self.recast(JumpingRevisers), 6 / self.rate


class SeveralInPopulation(SeveralRevisers):
    """In a population, a step costs in proportion to its moves, and not to the players."""

    def step(self, stream: Stream, beta: float) -> bool:
        return self.step_from(stream.exponential(), stream, beta)


class JumpingRevisers(SeveralRevisers):
    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        play = self.play
        total = 0.0
        for mover in range(play.movers()):
            if play.copies(mover) > 0:
                total += play.copies(mover) * self.hazard(self.chooser.law(play, mover, beta))
        chance = -math.expm1(-total)
        wait = stream.wait(chance)
        if wait > most:
            return most, False
        return wait, self.step_from(-math.log1p(-chance * stream.uniform()), stream, beta)
