"""The Gibbs law estimated from both sides, by runs that come down from heat and up from the best.

Runs that cool from random play lag below the law's potential, and runs that start at its maximiser
lag above. Each interval spans both, so where play mixes too slowly it is wide and not wrong. The
partition function comes from annealed importance sampling along the same two ways.
"""

import math
from dataclasses import dataclass

import numpy as np

from equisel.estimate import Estimate
from equisel.games.game import Game
from equisel.games.structure import Options
from equisel.markov.schedules import Schedule
from equisel.markov.states import State
from equisel.numerics.arrays import Floats
from equisel.numerics.budget import patience
from equisel.optimisation.optimum import optimum
from equisel.rules.log_linear import LogLinear
from equisel.simulation.runs import Runs
from equisel.simulation.simulate import simulate
from equisel.studies.gibbs.listing import on_options
from equisel.studies.gibbs.result import Gibbs
from equisel.studies.mistakes import typical_loss
from equisel.studies.trials import Trials
from equisel.studies.yardstick import yardstick_of

_RUNS, _STAGES = 10, 400
_MOST_ROUNDS = 20_000
_MOST_RECORDED = 2**24
# Entries of states to record on each side, for each second of the budget.
_RECORDED_A_SECOND = 2**22
# The first finite temperature, in typical losses.
_HOTTEST = 50
# An unbiased estimate is this many times too large with chance 2.5% at most (Markov's inequality).
_LOG_ODDS = math.log(40)
# Student's quantile for `_RUNS` runs, and the runs that a chance of 1 / n may leave unseen.
_STUDENT, _UNSEEN = 2.262, 3.7


@dataclass(frozen=True)
class _Stages(Schedule):
    """Each temperature is held equally long."""

    held: tuple[float, ...]

    def at(self, clock: Floats, steps: int) -> Floats:
        return np.array(self.held)[(clock // (steps // len(self.held))).astype(np.int64)]


def by_annealing(game: Game, T: float, seconds: float, seed: int) -> Gibbs:
    game = game.named(game.title, None)
    best = yardstick_of(game, seconds / 4, seed)
    with patience(seconds / 4):
        top = optimum(game, "potential", seed=seed).state
    trials = Trials(best, seconds / 2, seed)
    rule = LogLinear()
    players = game.states.players
    steps = trials.affordable_steps(rule, trials.seconds / (4 * _RUNS))
    stage = max(1, min(steps, _MOST_ROUNDS * players) // (2 * _STAGES))
    holding = np.full(_STAGES, T)
    hottest = _HOTTEST * typical_loss(game)
    cooling = np.geomspace(hottest, T, _STAGES) if hottest > T else holding.copy()
    cooling[0] = math.inf

    def play(start: State, held: list[Floats], ends: Floats, *record: str) -> Runs:
        schedule = _Stages(tuple(np.concatenate(held).tolist()))
        steps = stage * len(schedule.held)
        times = stage * ends
        seed = trials.new_seed()
        return simulate(game, rule, schedule, steps, start, _RUNS, seed, record=record, times=times)

    # Past the first `_STAGES` stages, each run has forgotten as much of its start as it will.
    recorded = min(_MOST_RECORDED, seconds * _RECORDED_A_SECOND)
    marks = int(np.clip(recorded // (_RUNS * len(game.shape)), 2, _STAGES))
    later = np.unique(np.linspace(1.25 * _STAGES, 2 * _STAGES, marks).round())
    sides = [
        play(start, [first, holding], later, "potential", "welfare", "states")
        for start, first in ((None, cooling), (top, holding))
    ]
    ends = np.arange(1.0, _STAGES)
    rises = np.diff(1 / cooling)
    down = play(None, [cooling], ends, "potential").recorded["potential"] @ rises
    up = play(top, [holding, cooling[::-1]], _STAGES + ends, "potential").recorded["potential"]
    options = Options.of(game.states)
    weights = np.full(len(later), 1 / len(later))

    def mean(name: str) -> Estimate:
        values = [side.recorded[name] for side in sides]
        first = game.welfare if name == "welfare" else game.potential
        random = game.states.decode([game.states.random_vector(np.random.default_rng(seed))])[0]
        spread = np.ptp([np.min(values), np.max(values), first(random), first(top)])
        return _estimate(_span([x @ weights for x in values], spread, len(later)))

    there = [best.has_come(side.recorded["welfare"], 1.0) @ weights for side in sides]
    shares = [[on_options(options, x, weights) for x in side.recorded["states"]] for side in sides]
    return Gibbs(
        game,
        T,
        method="annealing",
        log_partition=_log_partition(options, down, up @ rises[::-1]),
        mean_potential=mean("potential"),
        mean_welfare=mean("welfare"),
        _at_optimum=_estimate(_span(there, 1.0, len(later)).clip(0, 1)) if best.proved else None,
        _options=options,
        _shares=_span(list(map(np.array, shares)), 1.0, len(later)).clip(0, 1),
        _sampler=None,
    )


def _span(sides: list[Floats], spread: float, marks: int) -> Floats:
    """The value, low and high, from each run's mean. `spread` is how far an unseen state may be."""
    means = np.mean(sides, axis=1)
    half = _STUDENT * np.std(sides, axis=1, ddof=1) / math.sqrt(_RUNS)
    half += _UNSEEN * spread / (_RUNS * marks)
    return np.array([means.mean(axis=0), (means - half).min(axis=0), (means + half).max(axis=0)])


def _estimate(span: Floats) -> Estimate:
    value, low, high = span.tolist()
    return Estimate(value, low, high, samples=2 * _RUNS)


def _log_partition(options: Options, down: Floats, up: Floats) -> Estimate:
    """From the log importance weights of the runs that cool, and of those that warm."""
    from scipy.special import logsumexp

    uniform = float(options.sizes @ np.log(np.diff(options.starts)))
    below = uniform + float(logsumexp(down)) - math.log(_RUNS)
    above = uniform - float(logsumexp(-up)) + math.log(_RUNS)
    low = min(below, above) - _LOG_ODDS
    high = max(below, above) + _LOG_ODDS
    return Estimate((below + above) / 2, low, high, samples=2 * _RUNS)
