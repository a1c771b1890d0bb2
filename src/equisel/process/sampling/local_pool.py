"""The pooled logit choice, in a game where a move matters to few: a step costs only those few.

A tree over the movers holds, at each node, the best gain below it and the sum of the weights
relative to that gain. So no weight overflows, at any temperature.
"""

import math

import numpy as np

from equisel.games.play import widths
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.process.dynamics import Dynamics
from equisel.process.sampling.one_reviser import typical_influence
from equisel.process.sampling.pooled_revision import Pooled


class LocalPool(Pooled):
    """Node k joins nodes 2k and 2k + 1, and the movers are the second half of the nodes."""

    best: Floats
    weights: Floats
    tree_beta: Floats

    def payoffs_a_step(self) -> float:
        choices = float(np.mean(widths(self.play)))
        return typical_influence(self.play) * (choices + self.play.movers().bit_length())

    def reset(self) -> None:
        self.play.reset()
        self.tree_beta[0] = math.nan

    def relative(self, gain: float, best: float, beta: float) -> float:
        if gain == -math.inf:
            return 0.0
        return self.chooser.boltzmann(self.chooser.buffer.gain(best, gain), beta)

    def weigh_mover(self, mover: int, beta: float) -> None:
        """Set the mover's node, and leave its moves' weights in `chances`."""
        play = self.play
        best = -math.inf
        weight = 0.0
        count = as_int(play.choices(mover))
        own = as_int(play.action(mover))
        paid = play.payoff(mover, own)
        for option in range(count):
            action = as_int(play.choice(mover, option))
            gain = self.chooser.buffer.gain(play.payoff(mover, action), paid)
            self.chances[option] = gain if action != own else -math.inf
            best = max(best, self.chances[option])
        for option in range(count):
            self.chances[option] = self.relative(self.chances[option], best, beta)
            weight += self.chances[option]
        self.best[play.movers() + mover] = best
        self.weights[play.movers() + mover] = weight

    def part(self, node: int, best: float, beta: float) -> float:
        return self.weights[node] * self.relative(self.best[node], best, beta)

    def join(self, node: int, beta: float) -> None:
        best = self.best[node] = max(self.best[2 * node], self.best[2 * node + 1])
        self.weights[node] = self.part(2 * node, best, beta) + self.part(2 * node + 1, best, beta)

    def moving(self, beta: float) -> float:
        """The chance of a move in this step."""
        if self.tree_beta[0] != beta:
            self.tree_beta[0] = beta
            for mover in range(self.play.movers()):
                self.weigh_mover(mover, beta)
            for node in range(self.play.movers() - 1, 0, -1):
                self.join(node, beta)
        best = max(self.best[1], 0.0)
        moves = self.part(as_int(1), best, beta)
        return moves / (moves + self.relative(0.0, best, beta))

    def make_move(self, stream: Stream, beta: float) -> None:
        play = self.play
        node = as_int(1)
        while node < play.movers():
            lower = self.part(2 * node, self.best[node], beta)
            node = 2 * node + (stream.uniform() * self.weights[node] >= lower)
        mover = node - play.movers()
        drawn = 0
        self.weigh_mover(mover, beta)
        left = stream.uniform() * self.weights[node]
        for option in range(play.choices(mover)):
            drawn = option if left >= 0 and self.chances[option] > 0 else drawn
            left -= self.chances[option]
        play.move(mover, as_int(play.choice(mover, drawn)))
        for number in range(play.influences(mover)):
            other = as_int(play.influenced(mover, number))
            self.weigh_mover(other, beta)
            node = (play.movers() + other) // 2
            while node > 0:
                self.join(node, beta)
                node //= 2

    def step(self, stream: Stream, beta: float) -> bool:
        if stream.uniform() >= self.moving(beta):
            return False
        self.make_move(stream, beta)
        return True

    def rejection_free(self) -> tuple[Dynamics, float]:
        return self.recast(JumpingLocalPool), 8.0


class JumpingLocalPool(LocalPool):
    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        wait = stream.wait(self.moving(beta))
        if wait > most:
            return most, False
        self.make_move(stream, beta)
        return wait, True


def local_pool(pool: Pooled) -> Dynamics:
    best, weights = np.zeros((2, 2 * len(pool.play.shape)))
    return pool.recast(LocalPool, best, weights, np.zeros(1))
