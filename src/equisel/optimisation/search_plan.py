"""How a search spends its work: at which temperatures, in which rounds, and when it stops."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from equisel.numerics.arrays import Floats, Ints
from equisel.progress import Advance

_CALL_SECONDS = 0.05
_STAGES = 32
_FIRST_SWEEPS = 32
_LEAST_SECONDS = 5e-5
_GROWTH = 2.5
_AGREEMENTS = 6
_POLISHING_SWEEPS = 3
_SAME = 1e-12
# Shares of the whole work.
_BEFORE_AGREEING = 0.02
_SHORT_ROUNDS = 0.2
_POLISHING = 0.03
# How often a player would leave a local optimum in a sweep, when a round starts and when it ends.
# These were tuned on spin glasses, channel assignment, sensor coverage and sudoku.
_HOT = 0.13
_COLD = 0.002
_GROWTH_WITH_MOVES = 0.7
_CURVE = 1.3


class Walk:
    """A state that moves, and the best that it has been. Amounts are ticks."""

    value: Floats
    best_value: Floats
    best_state: Ints
    sweep_seconds: float
    """The work of trying every move once."""

    def wander(self, temperature: float, seconds: float) -> float:
        """Move at a temperature for about this much work, and return the work done."""
        raise NotImplementedError

    def climb(self, seconds: float) -> tuple[float, bool]:
        """Take moves that gain. Returns the work done, and whether none is left."""
        raise NotImplementedError

    def losses(self) -> tuple[Floats, float]:
        """After a climb: what some moves lose, and how many moves of a player each stands for."""
        raise NotImplementedError

    def return_to_best(self) -> None:
        raise NotImplementedError


def coolings(losses: Floats, moves_each: float) -> list[Floats]:
    """Lists of falling temperatures: the usual one, and two that start hotter.

    They are spaced by how often the moves out of a local optimum would be made. That fits any
    scale, and wastes no time between a penalty's scale and that of the rest.
    """
    sizes = np.abs(losses[losses != 0])
    if not len(sizes):
        return [np.ones(_STAGES)]
    steps = np.rint(4 * np.log2(sizes)).astype(np.int64)
    counts = np.bincount(steps - steps.min())
    levels = np.exp2((steps.min() + np.flatnonzero(counts)) / 4)
    logs = np.linspace(math.log(levels[0] / 16), math.log(levels[-1] * 2), 64)
    rates = np.exp(-levels / np.exp(logs)[:, np.newaxis]) @ counts[counts > 0] * moves_each
    moves = len(sizes) * moves_each
    usual = _HOT * min(moves, moves**_GROWTH_WITH_MOVES)
    hots = usual * (moves / 2 / usual) ** np.array([[0], [0.5], [1]])
    cold = _COLD * min(moves, 1)
    wanted = cold + (hots - cold) * np.linspace(1, 0, _STAGES) ** _CURVE
    return list(np.exp(np.interp(np.log(wanted), np.log(rates), logs)))


@dataclass
class Annealing:
    """Short rounds first, which end the search if they keep agreeing. Then one slow cooling."""

    walk: Walk
    seconds: float
    target: float
    advance: Advance
    spent: float = 0.0
    record: float = -math.inf
    agreements: int = 0
    """How many rounds have ended on `record`."""

    def run(self) -> None:
        sweep = self.walk.sweep_seconds
        self.climb()
        choices = coolings(*self.walk.losses())
        chosen = choices[0]
        length = max(_FIRST_SWEEPS * sweep, _LEAST_SECONDS)
        end = self.seconds - max(_POLISHING * self.seconds, _POLISHING_SWEEPS * sweep)
        while not self.is_over() and not self.is_agreed():
            # Where rounds agree at all, the best is likelier to come of many than of one.
            limit = end if self.agreements > 1 else _SHORT_ROUNDS * self.seconds
            if self.spent + len(choices) * length > limit:
                self.cool(chosen, end - self.spent)
                break
            chosen = max(choices, key=partial(self.restart, seconds=length))
            length *= _GROWTH
        if not self.is_over():
            self.walk.return_to_best()
            self.climb()

    def restart(self, temperatures: Floats, seconds: float) -> float:
        """Cool from a random state, and return the value reached."""
        walk = self.walk
        self.wander(math.inf, self.spent + 2 * walk.sweep_seconds)
        self.cool(temperatures, seconds)
        if not _agree(walk.best_value[0], self.record):
            self.record = walk.best_value[0]
            self.agreements = 0
        self.agreements += _agree(walk.value[0], self.record)
        return walk.value[0]

    def is_agreed(self) -> bool:
        return self.agreements >= _AGREEMENTS and self.spent >= _BEFORE_AGREEING * self.seconds

    def cool(self, temperatures: Floats, seconds: float) -> None:
        begun = self.spent
        for stage, temperature in enumerate(temperatures.tolist(), 1):
            self.wander(temperature, begun + seconds * stage / len(temperatures))
        self.climb()

    def wander(self, temperature: float, until: float) -> None:
        while self.spent < until and not self.is_over():
            self.spend(self.walk.wander(temperature, min(until - self.spent, _CALL_SECONDS)))

    def climb(self) -> None:
        is_top = False
        while not is_top and not self.is_over():
            work, is_top = self.walk.climb(min(self.seconds - self.spent, _CALL_SECONDS))
            self.spend(work)

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        self.advance(seconds)

    def is_over(self) -> bool:
        best = self.walk.best_value[0]
        return self.spent >= self.seconds or best >= self.target or _agree(best, self.target)


def _agree(value: float, other: float) -> bool:
    """Whole ticks agree only when they are equal."""
    return abs(value - other) <= min(0.5, _SAME * abs(value))
