"""Tuning on a rule's chain: a grid over every temperature that matters, then each peak refined."""

import functools
import math
from collections.abc import Callable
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
from equisel.rules.rule import Rule
from equisel.studies.side_by_side import side_by_side
from equisel.studies.tuning.candidate import STAGES, Candidate, Goal
from equisel.studies.tuning.result import RuleTuning
from equisel.studies.yardstick import UNDERFLOW, Yardstick

_SMALL_CHAIN = 20_000
_PEAKS_REFINED = 3
_WIDENINGS = 4
_ROUNDING = 1e-12
# The score of a chance of zero. It is finite, so that the optimisers can subtract it.
_IMPOSSIBLE = -1e100


def tune_exactly(
    yardstick: Yardstick, rule: Rule, chain: Chain, goal: Goal, threads: int | None
) -> RuleTuning:
    game = yardstick.game
    horizon = goal.horizon
    is_chance = goal.objective == "optimal"
    values = yardstick.mask.astype(float) if is_chance else game.welfares()
    tried: dict[float, Candidate] = {}
    means: dict[float, float] = {}
    refusals: list[float] = []

    def judged(noise: float | Geometric, last: MarkovChain | None = None) -> Candidate:
        """`last` is the chain at the last temperature, where that is at hand."""
        law = chain.states.law(game.start)
        *earlier, (temperature, steps) = _stretches(noise, horizon)
        for hotter, length in earlier:
            (law,) = evolve(chain.at(hotter), law, [length], True, None)
        (mean,) = expectations(last or chain.at(temperature), law / law.sum(), [steps], values)
        if is_chance and mean < UNDERFLOW:
            return Candidate(rule, noise, yardstick.tiny_chance_at(chain, horizon, noise))
        return Candidate(rule, noise, Estimate(float(mean)))

    def score(candidate: Candidate) -> float:
        """Chances go by their logarithm, since all of them may be past the range of floats."""
        return max(candidate.measure.log, _IMPOSSIBLE) if is_chance else candidate.value

    def try_on_grid(temperature: float) -> None:
        P = chain.at(temperature)
        tried[temperature] = judged(temperature, P)
        if temperature > 0 and not refusals:
            try:
                masses = np.asarray(stationary(P, P.states.law(game.start)))
                means[temperature] = float(masses @ values / masses.sum())
            except TooLargeError:
                refusals.append(temperature)

    def score_at(temperature: float) -> float:
        if temperature not in tried:
            tried[temperature] = judged(temperature)
        return score(tried[temperature])

    grid = _temperatures(chain, horizon)
    first = [0.0, math.inf, *grid]
    side_by_side(try_on_grid, first, [chain] * len(first), f"Tuning {rule.name}", threads)
    size = min(float(np.ptp(values)), max(abs(x.value) for x in tried.values()))
    flat = _ROUNDING * (1.0 if is_chance else size)
    searched = _widened(score_at, grid, flat)
    _refine_peaks(score_at, searched, flat, 1e-5 if _is_small(chain) else 1e-2)
    long_run = None if refusals else tried[_long_run_temperature(means)]

    ascending = tuple(tried[temperature] for temperature in sorted(tried))
    top = max(map(score, ascending))
    best = constant = next(x for x in ascending if score(x) >= top - flat / 100)
    if goal.cooling and horizon > 1:
        cooled = _best_cooling(judged, score, constant, grid)
        best = cooled if score(cooled) > score(constant) + flat else constant
    return RuleTuning(best, constant, long_run, ascending)


def _stretches(noise: float | Geometric, horizon: int) -> list[tuple[float, int]]:
    """Each temperature and the steps that it lasts, so that no horizon is too long to cool over."""
    if not isinstance(noise, Geometric):
        return [(noise, horizon)]
    stages = min(STAGES, horizon)
    firsts = [-(-stage * horizon // stages) for stage in range(stages + 1)]
    lengths = [end - first for first, end in pairwise(firsts)]
    return list(zip(noise.temperatures(stages).tolist(), lengths, strict=True))


def _is_small(chain: Chain) -> bool:
    return len(chain.graph.costs) <= _SMALL_CHAIN


def _temperatures(chain: Chain, horizon: int) -> list[float]:
    """From where the cheapest mistake is hardly ever made by the horizon, to where play is all but
    random."""
    costs = chain.graph.scale.value(chain.graph.costs[chain.graph.costs > 0])
    if not costs.size:
        return [1.0]
    cheapest = costs.min() if _is_small(chain) else np.quantile(costs, 1e-3)
    low = cheapest / (math.log(horizon + 1) + (25 if _is_small(chain) else 5))
    high = costs.max() * (1000 if _is_small(chain) else 2)
    per_decade = 12 if _is_small(chain) else 4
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


def _best_cooling(
    judged: Callable[[Geometric], Candidate],
    score: Callable[[Candidate], float],
    constant: Candidate,
    grid: list[float],
) -> Candidate:
    """A simplex search over the first and the last temperature, from the best of a few."""
    from scipy.optimize import minimize

    found = [constant]

    @functools.cache
    def loss(log_first: float, log_last: float) -> float:
        cold, hot = sorted([log_first, log_last])
        found.append(judged(Geometric(math.exp(hot), math.exp(cold), STAGES)))
        return -score(found[-1])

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
            "maxfev": 40,
        },
    )
    return max(found, key=score)
