"""A mean passage time from the excursions that leave the start, by splitting on their weights.

An excursion ends when it is back at the start or at a target. The mean passage time is its mean
length over its chance to arrive. A *trial* estimates both without bias. It keeps the branches of
its walkers (`walker.py`) in batches, and again and again resamples the heaviest batches into new
walkers, until what is left weighs little beside what has arrived. Rarity is thus met one step at a
time, with no measure of progress to supply. The interval comes from independent trials.

For example, on the torus the start branches into lone changes. Walkers from those go straight back,
but leave a light batch of adjacent pairs and a batch of pairs far apart. The batches are kept
apart by how many far moves led to them, so that the many far pairs do not crowd out the few near.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from equisel.metastability import walker as walking
from equisel.metastability.walker import Walker, go_home, walk_from
from equisel.numerics.arrays import Floats, Longs

_UNLIKELY = 0.1
_NEGLIGIBLE = 0.003
_LEAST_WEIGHT = 1e-280
_MOST_FAR_MOVES = 3
_SHORT = 32
_LEAST_EFFORT = 128
_MOST_EFFORT = 2**15
_TRIALS = 16
_MOST_TRIALS = 64
_ROUND_SECONDS = 2e-4


class Trial(NamedTuple):
    steps: float
    """The mean length of an excursion, as far as it was followed."""
    arrived: float
    """Its chance to arrive."""
    left: float
    """The chance of all that was not followed to an end."""


@dataclass(eq=False)
class _Batch:
    branches: Longs
    weights: Floats
    far_moves: int
    moves: float
    """How many a walker from it is expected to make."""

    def __post_init__(self) -> None:
        self.weight = float(self.weights.sum())
        is_short = self.moves < _SHORT
        self.family = (self.far_moves, 0) if is_short else (0, int(math.log(self.moves, 8)))


@dataclass
class Splitting:
    """`seconds` is what is left of the budget."""

    walker: Walker
    generator: np.random.Generator
    seconds: float
    payoff_seconds: float
    other_rate: float
    """Whatever is negligible beside this chance in a step is not followed."""

    def trials(self) -> list[Trial]:
        """Pilots find the effort that the budget allows, and are not returned."""
        budget = self.seconds
        effort = _LEAST_EFFORT
        while True:
            before = self.seconds
            pilot = self._trial(effort, 0.0, budget / 6)
            is_negligible = pilot.left <= self.other_rate * pilot.steps
            if pilot.arrived or is_negligible or self.seconds < 0.6 * budget:
                break
            effort *= 3
        effort = int(effort * self.seconds / _TRIALS / (before - self.seconds))
        trials: list[Trial] = []
        while self.seconds > 0 and len(trials) < _MOST_TRIALS:
            effort = min(max(effort, _LEAST_EFFORT), _MOST_EFFORT)
            chance = float(np.mean([trial.arrived for trial in trials or [pilot]]))
            before = self.seconds
            trials.append(self._trial(effort, chance, budget / 6))
            if len(trials) < _TRIALS / 2:
                fair = self.seconds / (_TRIALS - len(trials)) / (before - self.seconds)
                effort = int(effort * min(max(fair, 0.25), 4))
        return trials or [pilot]

    def _trial(self, effort: int, chance: float, seconds: float) -> Trial:
        """`effort` is the moves in a round, and `chance` a guess at the chance to arrive."""
        walker = self.walker
        totals = walker.totals
        reserve = self.seconds - seconds
        go_home(walker.rates, walker.trail)
        totals[:] = 0
        batches = [_Batch(np.array([[0, -1, 0]]), np.ones(1), 0, 4.0)]
        left = 1.0
        has_room = True
        while has_room and self.seconds > reserve:
            chance = max(chance, totals[walking.ARRIVED], self.other_rate * totals[walking.STEPS])
            if left <= max(_NEGLIGIBLE * chance, _LEAST_WEIGHT):
                break
            top = max(batches, key=lambda batch: batch.weight)
            taken = [b for b in batches if b.family == top.family and 8 * b.weight > top.weight]
            self.seconds -= _ROUND_SECONDS + 3e-7 * len(batches)
            batches = [batch for batch in batches if batch not in taken]
            batches += self._round(taken, effort, chance)
            left = sum(batch.weight for batch in batches)
            has_room = walker.trail.count[0] < len(walker.trail.energies) / 2
        steps, arrived, lost, _ = totals.tolist()
        return Trial(steps, arrived, left + lost)

    def _round(self, taken: list[_Batch], effort: int, chance: float) -> list[_Batch]:
        walker = self.walker
        total = sum(batch.weight for batch in taken)
        moves = sum(batch.moves * (batch.weight / total) for batch in taken)
        # What is light beside the chance to arrive needs few walkers.
        importance = min(1.0, 4 * total / chance) if chance else 1.0
        count = math.ceil(importance * effort / moves)
        starts = self._resample(taken, count)
        most_moves = int(max(_SHORT, 2 * moves))
        # A long walk that branched freely would lose its weight on the way, and get nowhere.
        unlikely = _UNLIKELY * min(1.0, _SHORT / moves) if total > 3 * chance else 0.0
        before = self._spent()
        walker.totals[walking.MOVES] = 0
        found = []
        while len(starts):
            done = walk_from(walker, starts, total / count, most_moves, unlikely)
            made = walker.branch_count[0]
            found.append((walker.branches[:made].copy(), walker.weights[:made].copy()))
            if done == 0:
                walker.totals[walking.LOST] += len(starts) * total / count
            starts = starts[done or len(starts) :]
        branches, weights = map(np.concatenate, zip(*found, strict=True))
        self.seconds -= self._spent() - before + 1e-7 * len(weights)
        moves = max(2.0, walker.totals[walking.MOVES] / count)
        kinds = branches[:, walking.KIND]
        batches = []
        for kind in np.flatnonzero(np.bincount(kinds, weights)).tolist():
            far = min(taken[0].far_moves + kind % 2, _MOST_FAR_MOVES)
            expected = min(most_moves, 4 * effort) if kind == walking.PAUSED else moves
            batches.append(_Batch(branches[kinds == kind], weights[kinds == kind], far, expected))
        return batches

    def _resample(self, batches: list[_Batch], count: int) -> Longs:
        """Systematic resampling, which keeps the weight in all."""
        sums = np.concatenate([batch.weights for batch in batches]).cumsum()
        points = (self.generator.random() + np.arange(count)) / count * sums[-1]
        places = np.minimum(sums.searchsorted(points, "right"), len(sums) - 1)
        return np.concatenate([batch.branches for batch in batches])[places]

    def _spent(self) -> float:
        walker = self.walker
        rates = walker.rates
        payoffs = 2 * rates.work[0] + 6 * rates.position.moves[0]
        others = 4e-8 * rates.work[0] + 1e-9 * walker.memory.work[0] + 6e-9 * walker.trail.work[0]
        return float(payoffs * self.payoff_seconds + others)
