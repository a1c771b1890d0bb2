"""Tuning on a rule's chain: a grid over every temperature that matters, then each peak refined."""

import functools
import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from equisel.errors import TooLargeError
from equisel.estimate import Estimate
from equisel.markov.chain import Chain
from equisel.markov.finite_noise.evolution import expectations
from equisel.markov.finite_noise.stationary import stationary
from equisel.markov.finite_noise.stepping import evolve
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.schedules import Geometric
from equisel.numerics.budget import allowed_seconds, patience
from equisel.rules.rule import Rule
from equisel.studies.side_by_side import side_by_side
from equisel.studies.tuning.candidate import STAGES, Candidate, Goal
from equisel.studies.tuning.result import RuleTuning
from equisel.studies.yardstick import UNDERFLOW, Yardstick

_SMALL_CHAIN = 20_000
_PEAKS_REFINED = 3
_WIDENINGS = 4
# The most temperatures tried off a fine grid and off a coarse one, and the most schedules.
_FINE_EXTRAS = 80
_COARSE_EXTRAS = 16
_SCHEDULES = 44
# Seconds for each move to set a chain to a temperature.
_BUILD_TERM = 3e-8
_ROUNDING = 1e-12
# The score of a chance of zero. It is finite, so that the optimisers can subtract it.
_IMPOSSIBLE = -1e100


class _Objective:
    """The exact value of the goal under any noise."""

    def __init__(self, yardstick: Yardstick, rule: Rule, chain: Chain, goal: Goal) -> None:
        self.best = yardstick
        self.rule = rule
        self.chain = chain
        self.horizon = goal.horizon
        self.is_chance = goal.objective == "optimal"
        self.values = yardstick.mask.astype(float) if self.is_chance else yardstick.game.welfares()
        self.first_law = chain.states.law(yardstick.game.start)

    def allowing(self, seconds: float) -> AbstractContextManager[None]:
        """The patience for one solve, if that and setting up its chain may take `seconds`."""
        seconds -= _BUILD_TERM * len(self.chain.graph.targets)
        if seconds <= 0:
            raise TooLargeError("an exact search would take too long")
        return patience(seconds)

    def judge(self, noise: float | Geometric, last: MarkovChain | None = None) -> Candidate:
        """`last` is the chain at the last temperature, where that is at hand."""
        chain = self.chain
        law = self.first_law
        *earlier, (temperature, steps) = _stretches(noise, self.horizon)
        for hotter, length in earlier:
            (law,) = evolve(chain.at(hotter), law, [length], True, None)
        (mean,) = expectations(last or chain.at(temperature), law / law.sum(), [steps], self.values)
        if self.is_chance and mean < UNDERFLOW:
            return Candidate(self.rule, noise, self.best.tiny_chance_at(chain, self.horizon, noise))
        return Candidate(self.rule, noise, Estimate(float(mean)))

    def score(self, candidate: Candidate) -> float:
        """Chances go by their logarithm, since all of them may be past the range of floats."""
        return max(candidate.measure.log, _IMPOSSIBLE) if self.is_chance else candidate.value

    def rounding(self, tried: Iterable[Candidate]) -> float:
        """Scores that are this close are level."""
        size = min(float(np.ptp(self.values)), max(abs(x.value) for x in tried))
        return _ROUNDING * (1.0 if self.is_chance else size)


def tune_exactly(
    yardstick: Yardstick, rule: Rule, chain: Chain, goal: Goal, threads: int | None
) -> RuleTuning:
    """The patience is divided among all the solves, and one that needs more ends the search."""
    objective = _Objective(yardstick, rule, chain, goal)
    cools = goal.cooling and goal.horizon > 1
    seconds = allowed_seconds() / (1 + cools)
    is_small = len(chain.graph.costs) <= _SMALL_CHAIN
    tuned = None
    if is_small:
        with suppress(TooLargeError):
            tuned = _best_constant(objective, True, seconds, threads)
    tuned = tuned or _best_constant(objective, False, seconds, threads)
    if cools:
        with objective.allowing(seconds / (_SCHEDULES * STAGES)):
            cooled = _best_cooling(
                objective, tuned.constant, _temperatures(chain, goal.horizon, is_small)
            )
        if objective.score(cooled) > objective.score(tuned.best) + objective.rounding(tuned.tried):
            return replace(tuned, best=cooled)
    return tuned


def _best_constant(
    objective: _Objective, is_fine: bool, seconds: float, threads: int | None
) -> RuleTuning:
    chain = objective.chain
    grid = _temperatures(chain, objective.horizon, is_fine)
    first = [0.0, math.inf, *grid]
    most = len(first) + (_FINE_EXTRAS if is_fine else _COARSE_EXTRAS)
    # A stationary law gets half as much as a law at the horizon.
    each = seconds / (most + len(first) / 2)
    tried: dict[float, Candidate] = {}
    means: dict[float, float] = {}
    refusals: list[float] = []

    def try_on_grid(temperature: float) -> None:
        P = chain.at(temperature)
        tried[temperature] = objective.judge(temperature, P)
        if temperature > 0 and not refusals:
            try:
                with patience(each / 2):
                    masses = np.asarray(stationary(P, objective.first_law))
                means[temperature] = float(masses @ objective.values / masses.sum())
            except TooLargeError:
                refusals.append(temperature)

    def score_at(temperature: float) -> float:
        if temperature not in tried and len(tried) < most:
            tried[temperature] = objective.judge(temperature)
        return objective.score(tried[temperature]) if temperature in tried else _IMPOSSIBLE

    with objective.allowing(each):
        side_by_side(
            try_on_grid, first, [chain] * len(first), f"Tuning {objective.rule.name}", threads
        )
        flat = objective.rounding(tried.values())
        _refine_peaks(score_at, _widened(score_at, grid, flat), flat, 1e-5 if is_fine else 1e-2)
    long_run = None if refusals else tried[_long_run_temperature(means)]
    ascending = tuple(tried[temperature] for temperature in sorted(tried))
    top = max(map(objective.score, ascending))
    best = next(x for x in ascending if objective.score(x) >= top - flat / 100)
    return RuleTuning(best, best, long_run, ascending)


def _stretches(noise: float | Geometric, horizon: int) -> list[tuple[float, int]]:
    """Each temperature and the steps that it lasts, so that no horizon is too long to cool over."""
    if not isinstance(noise, Geometric):
        return [(noise, horizon)]
    stages = min(STAGES, horizon)
    firsts = [-(-stage * horizon // stages) for stage in range(stages + 1)]
    lengths = [end - first for first, end in pairwise(firsts)]
    return list(zip(noise.temperatures(stages).tolist(), lengths, strict=True))


def _temperatures(chain: Chain, horizon: int, is_fine: bool) -> list[float]:
    """From where the cheapest mistake is hardly ever made by the horizon, to where play is all but
    random."""
    costs = chain.graph.scale.value(chain.graph.costs[chain.graph.costs > 0])
    if not costs.size:
        return [1.0]
    cheapest = costs.min() if is_fine else np.quantile(costs, 1e-3)
    low = cheapest / (math.log(horizon + 1) + (25 if is_fine else 5))
    high = costs.max() * (1000 if is_fine else 2)
    per_decade = 12 if is_fine else 4
    return np.geomspace(low, high, 2 + int(per_decade * math.log10(high / low))).tolist()


def _widened(value_at: Callable[[float], float], grid: list[float], flat: float) -> list[float]:
    """The grid, carried on past an end towards which the value is still rising."""
    grid = list(grid)
    for factor in (4.0, 0.6):
        for _ in range(_WIDENINGS if len(grid) > 1 else 0):
            if value_at(grid[-1]) <= value_at(grid[-2]) + flat:
                break
            grid.append(grid[-1] * factor)
        grid.reverse()
    return grid


def _refine_peaks(
    value_at: Callable[[float], float], grid: list[float], flat: float, precision: float
) -> None:
    from scipy.optimize import minimize_scalar

    values = [value_at(temperature) for temperature in grid]
    peaks = [
        place
        for place in range(1, len(grid) - 1)
        if max(values[place - 1 : place + 2]) == values[place]
        and min(values[place - 1 : place + 2]) < values[place] - flat
    ]
    for place in sorted(peaks, key=lambda place: -values[place])[:_PEAKS_REFINED]:
        minimize_scalar(
            lambda log: -value_at(math.exp(log)),
            bounds=(math.log(grid[place - 1]), math.log(grid[place + 1])),
            options={"xatol": precision},
        )


def _long_run_temperature(means: dict[float, float]) -> float:
    """The highest temperature of the grid whose stationary mean is within 1% of the best.

    The 1% is of the distance between the best and the worst temperature, so no shift matters.
    """
    best = max(means.values())
    worst = min(means.values())
    return max(T for T, mean in means.items() if mean >= best - 0.01 * (best - worst))


def _best_cooling(objective: _Objective, constant: Candidate, grid: list[float]) -> Candidate:
    """A simplex search over the first and the last temperature, from the best of a few."""
    from scipy.optimize import minimize

    found = [constant]

    @functools.cache
    def loss(log_first: float, log_last: float) -> float:
        cold, hot = sorted([log_first, log_last])
        found.append(objective.judge(Geometric(math.exp(hot), math.exp(cold), STAGES)))
        return -objective.score(found[-1])

    middle = math.log(np.clip(constant.T, grid[len(grid) // 6], grid[len(grid) // 2]))
    seeds = [(middle + up, middle - down) for up in (0.3, 1.2) for down in (0.3, 1.2)]
    origin = np.array(min(seeds, key=lambda logs: loss(*logs)))
    minimize(
        lambda logs: loss(*logs),
        origin,
        method="Nelder-Mead",
        bounds=[(middle - 12, middle + 12)] * 2,
        options={
            "initial_simplex": origin + np.array([[0, 0], [0.4, 0], [0, -0.4]]),
            "xatol": 0.02,
            "fatol": math.inf,
            "maxfev": _SCHEDULES - len(seeds),
        },
    )
    return max(found, key=objective.score)
