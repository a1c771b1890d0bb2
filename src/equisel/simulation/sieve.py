"""Long stretches of steps in a network game of two actions, most decided by one comparison.

Movers stand on *rungs*. Each rung has bounds on the chance to move, which hold for all its movers
and for all the temperatures of a stretch. Only a draw that falls between the bounds needs the
mover's own law. So the bounds change the speed, and never a run.
"""

from dataclasses import replace
from typing import Self

import numpy as np

from equisel.games.families.network_counts import GraphPlay
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.numerics.record import Record
from equisel.process.clocks import Clocks
from equisel.process.dynamics import Dynamics
from equisel.process.sampling.chooser import AcceptanceChooser, Chooser
from equisel.process.sampling.draws import BLOCK, TICKETS, new_draws
from equisel.process.sampling.one_reviser import EagerReviser, OneReviser
from equisel.simulation.rungs import Rungs, one_by_one

_STRETCH = 2**15
_MOST_RUNGS = 2**15
# Bounds are wider by this many tickets, which is far more than any rounding.
_MARGIN = 2**13
# Rungs of gain: how many there are to a temperature, and on each side of a tie.
_FINENESS = 16
_SIDE = 192


class Sieve(Record):
    """This one takes no steps, and so leaves them all to the dynamics."""

    def over(self, betas: Floats) -> Self:
        """The sieve for these temperatures. Called in Python only."""
        return self

    def begin(self, stream: Stream) -> None:
        """Start a run."""

    def take(
        self, stream: Stream, betas: Floats, position: int, stride: int, most: int
    ) -> tuple[int, int]:
        """Take at most so many steps, from that place in `betas`. Returns the steps and moves."""
        return 0, 0


class SituationSieve(Rungs, Sieve):
    """A mover's rung is its situation."""

    chooser: Chooser
    extremes: Floats
    """By stretch of the betas: the least and the largest."""
    held: Floats
    """The two between which the bounds hold."""
    known: Longs
    """How many rungs have their bounds, and then those rungs."""

    def begin(self, stream: Stream) -> None:
        self.draws.begin(stream)

    def over(self, betas: Floats) -> Self:
        starts = np.arange(0, len(betas), _STRETCH)
        ends = np.minimum.reduceat(betas, starts), np.maximum.reduceat(betas, starts)
        return replace(self, extremes=np.column_stack(ends))

    def chance(self, mover: int, beta: float) -> float:
        return self.chooser.moving(self.chooser.law(self.play, mover, beta))

    def bounds(self, mover: int, rung: int, beta: float) -> tuple[float, float]:
        """The least and the largest chance to move on the mover's rung."""
        chance = self.chance(mover, beta)
        return chance, chance

    def hold(self, least: float, largest: float) -> None:
        if self.held[0] != least or self.held[1] != largest:
            self.held[0] = least
            self.held[1] = largest
            for place in range(self.known[0]):
                self.floors[self.known[1 + place]] = 0
                self.ceilings[self.known[1 + place]] = TICKETS
            self.known[0] = 0

    def learn(self, mover: int, rung: int) -> None:
        floor = 1.0
        ceiling = 0.0
        for beta in self.held:
            least, largest = self.bounds(mover, rung, beta)
            floor = min(floor, least)
            ceiling = max(ceiling, largest)
        self.floors[rung] = as_int(floor * TICKETS) - _MARGIN
        # No known ceiling is TICKETS itself.
        self.ceilings[rung] = as_int(ceiling * TICKETS) + _MARGIN | 1
        self.known[0] += 1
        self.known[self.known[0]] = rung

    def take(
        self, stream: Stream, betas: Floats, position: int, stride: int, most: int
    ) -> tuple[int, int]:
        draws = self.draws
        self.hold(self.extremes[position // _STRETCH, 0], self.extremes[position // _STRETCH, 1])
        if draws.taken[0] == BLOCK:
            draws.renew(stream)
        first = draws.taken[0]
        steps = min(most, _STRETCH - position % _STRETCH, BLOCK - first)
        draws.taken[0] += steps
        draw = draws.before(first)
        end = draws.before(first + steps)
        share = 1 / max(end - draw, 1)
        moves = 0
        while True:
            draw, found = self.sift(draw, end)
            moves += found
            if draw == end:
                self.pace[0] = moves * share
                return steps, moves
            mover = draws.mover(draw)
            rung = as_int(self.rung(mover))
            if self.ceilings[rung] == TICKETS:
                self.learn(mover, rung)
                continue
            beta = betas[position + draws.step_of(draw) - first] if stride else betas[0]
            if draws.ticket(draw) / TICKETS < self.chance(mover, beta):
                self.flip(mover)
                moves += 1
            draw += 1


class GainSieve(SituationSieve):
    """A rung is a short range of gains. The first and the last go on without end."""

    def rungs_a_tick(self) -> float:
        # Rungs that are narrower than a tie would tell nothing.
        finest = 1 / (self.chooser.buffer.tolerance or 1.0)
        return _FINENESS * max(min(self.held[1] * self.chooser.choice.tick(), finest), 1e-300)

    def rung(self, mover: int) -> int:
        own = as_int(self.play.action(mover))
        gain = self.chooser.buffer.gain(
            self.play.payoff(mover, 1 - own), self.play.payoff(mover, own)
        )
        return as_int(min(max(gain * self.rungs_a_tick() + (_SIDE + 0.5), 0.0), 2.0 * _SIDE))

    def sift(self, first: int, end: int) -> tuple[int, int]:
        # These rungs cost too much to find more than once.
        return one_by_one(self, first, end)

    def chance_at(self, gain: float, beta: float) -> float:
        buffer = self.chooser.buffer
        buffer.gains[0] = 0.0
        buffer.gains[1] = gain
        total = self.chooser.weigh(buffer.menu(as_int(2), as_int(0), as_int(2)), beta)
        return buffer.factors[1] / total

    def bounds(self, mover: int, rung: int, beta: float) -> tuple[float, float]:
        # A rung reaches 0.5 from its middle, and a little more for rounding.
        least = self.chance_at((rung - _SIDE - 0.501) / self.rungs_a_tick(), beta)
        largest = self.chance_at((rung - _SIDE + 0.501) / self.rungs_a_tick(), beta)
        # A user's rule may give NaN at a gain far beyond any in the game.
        floor = least if rung > 0 and least > 0 else 0.0
        return floor, largest if rung < 2 * _SIDE and largest < 1 else 1.0


def sieve_for(dynamics: Dynamics, is_constant: bool) -> Sieve:
    """One that takes the steps of these dynamics if it can, once it is given its betas."""
    play = dynamics.play
    if type(dynamics) not in (OneReviser, EagerReviser) or not isinstance(play, GraphPlay):
        return Sieve()
    assert isinstance(dynamics, OneReviser)
    if type(dynamics.clocks) is not Clocks or (play.shape != 2).any():
        return Sieve()
    chooser = dynamics.chooser
    is_monotone = chooser.choice.is_monotone()
    kind = SituationSieve
    rungs = play.situations()
    if not 0 < rungs <= _MOST_RUNGS:
        kind = GainSieve
        rungs = 2 * _SIDE + 1
    if not is_monotone and (kind is GainSieve or not is_constant):
        return Sieve()
    return kind(
        play=play,
        chooser=chooser,
        extremes=np.zeros((0, 2)),
        held=np.full(2, np.nan),
        floors=np.zeros(rungs, np.int64),
        ceilings=np.full(rungs, TICKETS),
        known=np.zeros(1 + rungs, np.int64),
        # Half the proposals of an `Acceptance` are to stay.
        draws=new_draws(len(play.state), isinstance(chooser, AcceptanceChooser)),
        pace=np.zeros(1),
    )
