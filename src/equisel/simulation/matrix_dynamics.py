"""Steps of a chain that is given by its moves. The state is one entry, an index."""

import math

import numpy as np

from equisel.games.play import Play
from equisel.markov.markov_chain import MarkovChain
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import kernel
from equisel.numerics.random import Stream
from equisel.numerics.terms import boltzmann
from equisel.process.dynamics import Dynamics


class IndexPlay(Play):
    def welfare(self) -> float:
        return math.nan


class MatrixDynamics(Dynamics):
    """It has a row of thresholds for each temperature, and takes the row's number for beta."""

    starts: Longs
    targets: Ints
    thresholds: Floats

    def moving(self, row: int) -> float:
        first = self.starts[self.play.state[0]]
        end = self.starts[self.play.state[0] + 1]
        return self.thresholds[row, end - 1] if end > first else 0.0

    def move_at(self, row: int, draw: float) -> None:
        low = self.starts[self.play.state[0]]
        high = self.starts[self.play.state[0] + 1] - 1
        while low < high:
            middle = (low + high) >> 1
            is_later = self.thresholds[row, middle] <= draw
            low = middle + 1 if is_later else low
            high = high if is_later else middle
        self.play.state[0] = self.targets[low]

    def step(self, stream: Stream, beta: float) -> bool:
        draw = stream.uniform()
        if draw >= self.moving(int(beta)):
            return False
        self.move_at(int(beta), draw)
        return True

    def rejection_free(self) -> tuple[Dynamics, float]:
        return self.recast(JumpingMatrix), 8.0


class JumpingMatrix(MatrixDynamics):
    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        moving = self.moving(int(beta))
        wait = stream.wait(moving)
        if wait > most:
            return most, False
        self.move_at(int(beta), moving * stream.uniform())
        return wait, True


class CostDynamics(Dynamics):
    """A chain of costs at any beta: one of `slots` is proposed, and accepted by its cost."""

    starts: Longs
    targets: Ints
    costs: Floats
    slots: int

    def step(self, stream: Stream, beta: float) -> bool:
        slot, draw = stream.split(self.slots)
        move = self.starts[self.play.state[0]] + slot
        if move >= self.starts[self.play.state[0] + 1] or draw >= boltzmann(self.costs[move], beta):
            return False
        self.play.state[0] = self.targets[move]
        return True


def index_play(size: int) -> Play:
    return IndexPlay(np.zeros(1, np.int32), np.full(1, size, np.int32))


def thresholds_of(P: MarkovChain) -> Floats:
    """The running sums of each state's chances to move."""
    chances = np.exp(P.log_moves)
    _add_up(P.starts, chances)
    return chances


@kernel
def _add_up(starts: Longs, chances: Floats) -> None:
    for state in range(len(starts) - 1):
        for move in range(starts[state] + 1, starts[state + 1]):
            chances[move] += chances[move - 1]
