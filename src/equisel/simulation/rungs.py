"""The sieve's inner loops, which use the draws that the bounds on their movers' rungs decide."""

import numpy as np

from equisel.games.play import Play
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.intrinsics import as_int, trailing_zeros, unlikely
from equisel.numerics.jit import inlined, scalar_kernel
from equisel.numerics.record import Record
from equisel.process.sampling.draws import Draws

# In moves a draw.
_BUSY = 0.25
_QUIET = 0.02
# How many draws ahead a mover's edges are fetched.
_SOON = 4


class Rungs(Record):
    play: Play
    draws: Draws
    pace: Floats
    """The share of the last draws that moved. It chooses among loops that give the same run."""
    floors: Longs
    """By rung: a ticket below this moves."""
    ceilings: Longs
    """By rung: a ticket from this up stays. Bounds are found when they are first needed."""

    def rung(self, mover: int) -> int:
        return self.play.situation(mover)

    def must_move(self, draw: int) -> int:
        rung = np.uint64(self.rung(self.draws.mover(draw)))
        return as_int(self.draws.ticket(draw) < self.floors[rung])

    def may_move(self, draw: int) -> int:
        rung = np.uint64(self.rung(self.draws.mover(draw)))
        return as_int(self.draws.ticket(draw) < self.ceilings[rung])

    def three_marks(self, draw: int) -> int:
        return self.may_move(draw) + 2 * self.may_move(draw + 1) + 4 * self.may_move(draw + 2)

    def expect(self, draw: int) -> None:
        self.play.expect(self.draws.mover(draw))

    def flip(self, mover: int) -> None:
        self.play.move(mover, 1 - as_int(self.play.action(mover)))

    def sift(self, first: int, end: int) -> tuple[int, int]:
        """Use draws up to one that the bounds do not decide. Returns that one, and the moves."""
        hops = self.pace[0] > _BUSY and not self.play.moves_cheaply()
        return _in_hops(self, first, end) if hops else one_by_one(self, first, end)


@scalar_kernel
def one_by_one(rungs: Rungs, first: int, end: int) -> tuple[int, int]:
    play = rungs.play
    moves = 0
    if rungs.pace[0] > _BUSY and play.moves_cheaply():
        # As for an `EagerReviser`, those who stay move to their own action.
        for draw in range(first, end):
            rungs.expect(draw + _SOON)
            mover = rungs.draws.mover(draw)
            moving = rungs.must_move(draw)
            if unlikely(moving != rungs.may_move(draw)):
                return draw, moves
            play.move(mover, as_int(play.action(mover)) ^ moving)
            moves += moving
        return end, moves
    if rungs.pace[0] > _QUIET:
        return _plain(rungs, first, end, True)
    return _plain(rungs, first, end, False)


@inlined
def _plain(rungs: Rungs, first: int, end: int, looks_ahead: bool) -> tuple[int, int]:
    """Called with a constant, so that the loop need not test it."""
    moves = 0
    for draw in range(first, end):
        if looks_ahead:
            rungs.expect(draw + _SOON)
        if unlikely(rungs.may_move(draw) == 1):
            if unlikely(rungs.must_move(draw) == 0):
                return draw, moves
            rungs.flip(rungs.draws.mover(draw))
            moves += 1
    return end, moves


@scalar_kernel
def _in_hops(rungs: Rungs, first: int, end: int) -> tuple[int, int]:
    """Finds the next mover among six draws, with no branch to mispredict."""
    moves = 0
    draw = first
    while draw < end:
        marks = rungs.three_marks(draw) + 8 * rungs.three_marks(draw + 3)
        rungs.expect(draw + 6)
        rungs.expect(draw + 7)
        rungs.expect(draw + 8)
        if unlikely(marks == 0):
            draw += 6
            continue
        draw += trailing_zeros(marks)
        if unlikely(draw >= end or rungs.must_move(draw) == 0):
            break
        rungs.flip(rungs.draws.mover(draw))
        moves += 1
        draw += 1
    return min(draw, end), moves
