"""Steps that are one choice among staying and the moves of all movers."""

import numpy as np

from equisel.games.play import widths
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.process.clocks import Clocks
from equisel.process.dynamics import Dynamics, SingleMoves
from equisel.process.played_moves import MoveTable, PooledMoveTable, table_fields
from equisel.process.pool import pool_gains
from equisel.process.sampling.chooser import Chooser
from equisel.process.sampling.lumping import LumpedDynamics, LumpedPlay, lump


class Pooled(SingleMoves):
    chooser: Chooser
    movers: Ints
    actions: Ints
    chances: Floats

    def payoffs_a_step(self) -> float:
        return (lump(self.play) or self.play).movers() * float(np.mean(widths(self.play)))

    def move_table(self) -> MoveTable:
        fields = table_fields(self.play, self.chooser.choice, self.chooser.buffer)
        clocks = Clocks(float(self.play.players()))
        return PooledMoveTable(*fields, clocks, np.ones_like(self.chances))

    def list_moves(self, beta: float) -> int:
        """Write each move, with its chance in a step, and return how many."""
        buffer = self.chooser.buffer
        count = pool_gains(self.play, buffer, self.movers, self.actions)
        self.chooser.weigh(buffer.menu(count + 1, as_int(0), count + 1), beta)
        total = buffer.factors[0]
        for move in range(count):
            copies = self.play.copies(as_int(self.movers[move]))
            self.chances[move] = buffer.factors[move + 1] * copies
            total += self.chances[move]
        for move in range(count):
            self.chances[move] /= total
        return count

    def move_at(self, draw: float, count: int) -> bool:
        for move in range(count):
            draw -= self.chances[move]
            if draw < 0:
                self.play.move(as_int(self.movers[move]), as_int(self.actions[move]))
                return True
        return False

    def step(self, stream: Stream, beta: float) -> bool:
        return self.move_at(stream.uniform(), self.list_moves(beta))

    def rejection_free(self) -> tuple[Dynamics, float]:
        return self.recast(JumpingPool), 2.0


class JumpingPool(Pooled):
    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        count = self.list_moves(beta)
        moving = 0.0
        for move in range(count):
            moving += self.chances[move]
        wait = stream.wait(moving)
        if wait > most:
            return most, False
        return wait, self.move_at(moving * stream.uniform(), count)


class LumpedPool(Pooled):
    """Steps by `pool`, whose movers are the `groups`."""

    groups: LumpedPlay
    pool: Pooled

    def reset(self) -> None:
        self.play.reset()
        self.groups.gather()

    def step(self, stream: Stream, beta: float) -> bool:
        self.groups.pick[0] = stream.uniform()
        return self.pool.step(stream, beta)

    def rejection_free(self) -> tuple[Dynamics, float]:
        jumper, cost = self.pool.rejection_free()
        return LumpedDynamics(self.play, self.groups, jumper), cost
