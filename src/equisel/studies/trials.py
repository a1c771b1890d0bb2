"""Simulation on a budget, for studies that cannot solve. The budget is counted in steps, never in
seconds, so a seed gives the same result on any machine."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from equisel.errors import TooLargeError
from equisel.games.game import Game
from equisel.games.scores import score_state
from equisel.markov.schedules import Geometric
from equisel.markov.states import State
from equisel.numerics.spelling import spell_count
from equisel.numerics.ticks import RELATIVE_TOLERANCE
from equisel.rules.binary_log_linear import BinaryLogLinear
from equisel.rules.log_linear import LogLinear
from equisel.rules.revision import RevisionRule
from equisel.rules.rule import Rule
from equisel.simulation.simulate import simulate
from equisel.studies.measure import Measure
from equisel.studies.setting import can_list

if TYPE_CHECKING:
    from equisel.simulation.runs import Runs

_REVISIONS, _MOST_REVISIONS = 2 * 10**7, 10**10
_FEWEST_RUNS, _MOST_RUNS = 20, 1000
# A sampler remembers choices for as long as the temperature holds.
_ANNEALING_STAGES = 200


@dataclass(frozen=True)
class Trials:
    game: Game
    rule: Rule
    seed: int
    threads: int | None = None

    @property
    def _revisions_a_step(self) -> int:
        alone = isinstance(self.rule, RevisionRule) and self.rule.revision == "one"
        return 1 if alone else self.game.states.players

    @property
    def round_steps(self) -> int:
        """The steps in which there is a revision for each player."""
        return self.game.states.players // self._revisions_a_step

    @property
    def step_limit(self) -> int:
        """Where a run that has not reached its goal is cut off."""
        return max(10**5, 50 * self.game.states.players) // self._revisions_a_step + 100

    def runs_of(self, steps: float) -> int:
        affordable = _REVISIONS / (max(steps, 1) * self._revisions_a_step)
        return int(np.clip(affordable, _FEWEST_RUNS, _MOST_RUNS))

    def run(self, T: Any, steps: float, runs: int | None = None, **options: Any) -> "Runs":
        noise = T if self.rule.has_temperature else None
        runs = runs or self.runs_of(steps)
        work = steps * runs * self._revisions_a_step
        if work > _MOST_REVISIONS:
            raise TooLargeError(
                f"this cannot be solved exactly, and estimating it takes {spell_count(int(work))} "
                f"revisions, where the limit is {spell_count(_MOST_REVISIONS)}; use a shorter "
                "horizon, or simulate directly"
            )
        return simulate(
            self.game,
            self.rule,
            T=noise,
            steps=steps,
            runs=runs,
            seed=self.seed,
            threads=self.threads,
            **options,
        )

    def run_until(self, T: float, goal: Any) -> "Runs":
        """Runs to a goal. If none of the first few arrives, more would only repeat the bound."""
        pilot = self.run(T, self.step_limit, _FEWEST_RUNS, until=goal)
        enough = not pilot.stopped.any() or self.runs_of(self.step_limit) == _FEWEST_RUNS
        return pilot if enough else self.run(T, self.step_limit, until=goal)

    def time_to(self, T: float, welfare: float) -> Measure:
        """The mean steps until the welfare is reached."""
        return Measure.of(self.run_until(T, {"welfare": welfare}).mean_steps)


def typical_loss(game: Game) -> float:
    """What a player's cheapest deviation costs once play has settled: the median of a sample."""
    trials = Trials(game, LogLinear(), seed=0)
    play, losses = game.play(), []
    for vector in trials.run(0, 10 * game.states.players + 100, runs=4).final:
        score_state(play, vector)
        losses += _least_losses(play, game.scale.tolerance)
    return float(game.scale.value(np.median(losses))) if losses else 1.0


def _least_losses(play: Any, tolerance: float) -> list[float]:
    losses = []
    for mover in range(0, play.movers(), 1 + play.movers() // 64):
        if play.copies(mover):
            own = play.payoff(mover, play.action(mover))
            actions = (play.choice(mover, option) for option in range(play.choices(mover)))
            gaps = (abs(own - play.payoff(mover, action)) for action in actions)
            slack = tolerance + RELATIVE_TOLERANCE * abs(own)
            losses += sorted(gap for gap in gaps if gap > slack)[:1]
    return losses


class Best(NamedTuple):
    welfare: float
    state: State


def best_found(game: Game, seed: int) -> Best:
    """An optimum or, in a game too large to list, the best end of a few annealing runs."""
    if can_list(game):
        welfares = game.welfares()
        return Best(float(welfares.max()), game.states[int(welfares.argmax())])
    loss = typical_loss(game)
    rule = LogLinear() if sum(game.shape) <= 20 * len(game.shape) else BinaryLogLinear()
    trials = Trials(game, rule, seed)
    steps = 4 * trials.step_limit
    # The more players, the more alike the runs end.
    count = int(np.clip(4 * _REVISIONS / steps, 2, 8))
    runs = trials.run(Geometric(loss, loss / 50, _ANNEALING_STAGES), steps, runs=count)
    return Best(float(runs.welfare.max()), runs.final_states[int(runs.welfare.argmax())])


def at_level(game: Game, welfare: Any, level: float) -> Any:
    """Which welfares are at least `level`, allowing for rounding."""
    slack = game.scale.value(game.scale.tolerance) + RELATIVE_TOLERANCE * abs(level)
    return welfare >= level - slack
