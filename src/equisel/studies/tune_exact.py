"""Tuning on a rule's chain: a grid over every temperature that matters, then each peak refined."""

import functools
import math
from collections.abc import Callable

import numpy as np

from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.finite_noise.evolution import expectations
from equisel.numerics.arrays import Floats
from equisel.progress import task
from equisel.rules.rule import Rule
from equisel.simulation.schedules import Geometric
from equisel.studies.measure import Measure
from equisel.studies.solved import long_run_mean
from equisel.studies.tuning import STAGES, Candidate, RuleTuning

_SMALL_CHAIN = 20_000
_PEAKS_REFINED = 3


def tune_exactly(
    game: Game, rule: Rule, chain: Chain, horizon: int, values: Floats, cooling: bool
) -> RuleTuning:
    """`values` is the objective at each profile."""
    tried: dict[float, Candidate] = {}

    def judged(noise: float | Geometric) -> Candidate:
        (mean,) = expectations(chain, game.start, [horizon], values, T=noise)
        return Candidate(rule, noise, Measure(float(mean)))

    def value_at(temperature: float) -> float:
        if temperature not in tried:
            tried[temperature] = judged(temperature)
        return tried[temperature].value

    grid, flat = _temperatures(chain, horizon), 1e-12 * float(np.ptp(values))
    with task(f"Tuning {rule.name}", len(grid)) as advance:
        for temperature in [0.0, math.inf, *grid]:
            value_at(temperature)
            advance(1)
    _refine_peaks(value_at, grid, flat, 1e-5 if _is_small(chain) else 1e-2)
    patient = _long_run_temperature(game, chain, values, grid)
    value_at(patient)

    ascending = tuple(tried[temperature] for temperature in sorted(tried))
    top = max(candidate.value for candidate in ascending)
    constant = next(candidate for candidate in ascending if candidate.value >= top - flat / 100)
    best = _best_cooling(judged, constant, grid, flat) if cooling and horizon > 1 else constant
    return RuleTuning(best, constant, tried[patient], ascending)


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


def _long_run_temperature(game: Game, chain: Chain, values: Floats, grid: list[float]) -> float:
    """The highest temperature of the grid whose stationary mean is within 1% of the best.

    The 1% is of the distance between the best and the worst temperature, so no shift matters.
    """
    means = np.array([long_run_mean(chain.at(temperature), game, values) for temperature in grid])
    return grid[np.flatnonzero(means >= means.max() - 0.01 * np.ptp(means))[-1]]


def _best_cooling(
    judged: Callable[[Geometric], Candidate], constant: Candidate, grid: list[float], flat: float
) -> Candidate:
    """A simplex search over the first and the last temperature, from the best of a few."""
    from scipy.optimize import minimize

    found = [constant]

    @functools.cache
    def loss(log_first: float, log_last: float) -> float:
        hot, cold = max(log_first, log_last), min(log_first, log_last)
        found.append(judged(Geometric(math.exp(hot), math.exp(cold), STAGES)))
        return -found[-1].value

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
    best = max(found, key=lambda candidate: candidate.value)
    return best if best.value > constant.value + flat else constant
