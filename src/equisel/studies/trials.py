"""Simulation on a budget, for studies that cannot solve.

The budget is counted and never timed, so a seed gives the same result on any machine.
"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from equisel.estimate import Estimate
from equisel.games.game import Game
from equisel.markov.schedules import Schedule
from equisel.numerics.arrays import Bools, Floats, Ints
from equisel.progress import Advance
from equisel.rules.rule import Rule
from equisel.simulation.effort import NANOSECONDS, Prices, prices_of
from equisel.simulation.intervals import mean_of, proportion_of, quantile_of
from equisel.simulation.models import GameModel
from equisel.simulation.runs import Runs
from equisel.simulation.simulate import plan_runs, play
from equisel.studies.mistakes import typical_loss
from equisel.studies.yardstick import Yardstick

Noise = float | Schedule | None
Until = str | dict[str, float] | None
# A run's effort is looked at after doubling numbers of steps, so it overshoots by up to this much.
_OVERSHOOT = 1.4
# A run that can afford fewer steps than this would overspend before its first review.
_REVIEWED_STEPS = 2**17
_MOVES_A_STEP = 0.3


@dataclass(eq=False)
class Trials:
    """The runs of one study. `left` is the seconds of its budget that remain.

    A run that ends above the best welfare known raises the `yardstick`.
    """

    yardstick: Yardstick
    seconds: float
    seed: int
    threads: int | None = None
    executor: Executor | None = None
    advance: Advance = lambda seconds: None

    def __post_init__(self) -> None:
        self.left = self.seconds
        self._seeds_drawn = 0
        self._prices: dict[tuple[int, bool], Prices] = {}

    @property
    def game(self) -> Game:
        return self.yardstick.game

    @cached_property
    def typical_loss(self) -> float:
        return typical_loss(self.game)

    def new_seed(self) -> int:
        """A seed whose runs are independent of all earlier ones."""
        self._seeds_drawn += 1
        return int(np.random.default_rng([self.seed, self._seeds_drawn]).integers(2**48))

    def prices(self, rule: Rule, watches_welfare: bool = False) -> Prices:
        key = (id(rule), watches_welfare)
        if key not in self._prices:
            self._prices[key] = prices_of(self.game, rule.dynamics(self.game), watches_welfare)
        return self._prices[key]

    def run_seconds(self, rule: Rule, steps: float) -> float:
        """What one run costs if it takes every step."""
        return self.prices(rule).seconds(steps, _MOVES_A_STEP)

    def affordable_steps(self, rule: Rule, seconds: float) -> int:
        """How many steps one run can take in `seconds`, if it skips none."""
        prices = self.prices(rule)
        return math.ceil(seconds * NANOSECONDS / (prices.step + _MOVES_A_STEP * prices.move))

    def run(
        self,
        rule: Rule,
        T: Noise,
        steps: float,
        runs: int,
        seed: int,
        until: Until = None,
        seconds_each: float = math.inf,
        times: Floats | None = None,
    ) -> Runs:
        """Runs that end at `steps`, at `until`, or when each has cost about `seconds_each`.

        With `times`, the welfare is recorded at those steps.
        """
        subject = GameModel(self.game, rule)
        noise = T if rule.has_temperature else None
        record = () if times is None else "welfare"
        plan = plan_runs(subject, noise, steps, None, runs, seed, until, record, times)
        plan = replace(plan, prices=self.prices(rule, isinstance(until, dict)))
        if seconds_each < self.run_seconds(rule, steps):
            affordable = self.affordable_steps(rule, seconds_each)
            if plan.skips and affordable >= _REVIEWED_STEPS:
                plan = replace(plan, effort=seconds_each * NANOSECONDS / _OVERSHOOT)
            else:
                plan = replace(plan, steps=float(affordable))
        result = play(plan, self.threads, self.executor)
        self.left -= result.counted_seconds
        self.advance(result.counted_seconds)
        best = int(result.welfare.argmax())
        self.yardstick = self.yardstick.raised_to(result.welfare[best], result.final[best])
        return result


@dataclass(eq=False)
class Sample:
    """Runs of one rule at one noise. More can be added, and those cut off can be made longer."""

    trials: Trials
    rule: Rule
    T: Noise
    limit: float
    """The most steps of a run."""
    until: Until = None
    seconds_each: float = math.inf
    _parts: list[Runs] = field(default_factory=list)

    def extend(self, runs: int, seed: int | None = None) -> "Sample":
        self._hold(
            [*self._parts, self._run(runs, self.trials.new_seed() if seed is None else seed)]
        )
        return self

    def lengthen(self, factor: float) -> None:
        """Play the same runs again, with `factor` times the effort for each."""
        self.seconds_each *= factor
        self._hold([self._run(len(part.steps), part.seed) for part in self._parts])

    def _run(self, runs: int, seed: int) -> Runs:
        return self.trials.run(
            self.rule, self.T, self.limit, runs, seed, self.until, self.seconds_each
        )

    def _hold(self, parts: list[Runs]) -> None:
        self._parts = parts
        self.seconds = sum(part.counted_seconds for part in parts)
        self.steps: Floats = np.concatenate([part.steps for part in parts])
        self.stopped: Bools = np.concatenate([part.stopped for part in parts])
        self.welfare: Floats = np.concatenate([part.welfare for part in parts])
        self.finished: Bools = self.stopped if self.until else self.steps == self.limit
        """Which runs got to their goal or, with none, to their last step."""
        self.missing = int((~self.finished).sum())

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def final(self) -> Ints:
        return np.concatenate([part.final for part in self._parts])

    # These are of the state in which runs finish, and need one run that has.

    def mean_welfare(self) -> Estimate:
        return mean_of(self.welfare[self.finished], self.trials.yardstick.bounds, self.missing)

    def median_welfare(self) -> Estimate:
        bounds = self.trials.yardstick.bounds
        return quantile_of(self.welfare[self.finished], 0.5, bounds, self.missing)

    def chance_at_best(self) -> Estimate:
        there = self.finished & self.trials.yardstick.has_come(self.welfare, 1.0)
        return proportion_of(int(there.sum()), len(self), self.missing)


def round_steps(game: Game, rule: Rule) -> int:
    """The steps in which there is a revision for each player."""
    return rule.dynamics(game).round_steps()
