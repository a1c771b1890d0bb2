"""Tuning by simulation: a coarse grid, a finer one around its best, and then fresh runs.

The winner of a search is lucky on the runs that chose it, so only the fresh runs are reported.
"""

import math
from dataclasses import dataclass

import numpy as np

from equisel.markov.schedules import Geometric
from equisel.rules.rule import Rule
from equisel.studies.trials import Noise, Sample, Trials
from equisel.studies.tuning.candidate import STAGES, Candidate, Goal

_GRID_POWERS = range(-7, 5)
_FINE_POWERS = (-0.66, -0.33, 0.33, 0.66)
_HOTTER = (1.5, 3, 8)
_COLDER = (2, 8)
# For each run at a point of the grid: the runs at a finer point or a schedule, and the fresh ones.
_CLOSER_RUNS = 2
_FRESH_RUNS = 6
_MOST_GRID_RUNS = 300
FEWEST_FRESH_RUNS = 8
"""A median has no interval with fewer than six."""


@dataclass(frozen=True)
class Search:
    """All are runs to the horizon. The last two are fresh."""

    tried: list[Sample]
    """At constant temperatures, ascending."""
    constant: Sample
    cooled: Sample | None


def search_runs(cooling: bool, grid_runs: int = 1) -> int:
    """How many runs a search takes."""
    closer = len(_FINE_POWERS) + cooling * len(_HOTTER) * len(_COLDER)
    fresh = (1 + cooling) * max(FEWEST_FRESH_RUNS, _FRESH_RUNS * grid_runs)
    return (len(_GRID_POWERS) + 2 + _CLOSER_RUNS * closer) * grid_runs + fresh


def search_temperatures(trials: Trials, rule: Rule, goal: Goal, seconds: float) -> Search:
    horizon = goal.horizon
    cooling = goal.cooling and horizon > 1
    each = trials.run_seconds(rule, horizon) * search_runs(cooling, _MOST_GRID_RUNS)
    runs = int(np.clip(_MOST_GRID_RUNS * seconds / each, 1, _MOST_GRID_RUNS))
    # Candidates share their random numbers, so that luck tells them apart less.
    seed = trials.new_seed()

    def played(noises: list[Noise], count: int) -> list[Sample]:
        return [Sample(trials, rule, noise, horizon).extend(count, seed) for noise in noises]

    def leader(samples: list[Sample]) -> Sample:
        return max(samples, key=lambda sample: judge(sample, goal.objective).merit)

    def fresh(noise: Noise) -> Sample:
        count = max(FEWEST_FRESH_RUNS, _FRESH_RUNS * runs)
        return Sample(trials, rule, noise, horizon).extend(count)

    if not rule.has_temperature:
        only = fresh(None)
        return Search([only], only, None)
    # The typical cost of a mistake says where to look.
    mistake = 1.0 if rule.counts_mistakes else trials.typical_loss
    grid = [_round(mistake * 2.0**power) for power in _GRID_POWERS]
    tried = played([0.0, *grid, math.inf], runs)
    centre = float(np.clip(_temperature(leader(tried)), grid[0], grid[-1]))
    tried += played([_round(centre * 2**power) for power in _FINE_POWERS], _CLOSER_RUNS * runs)
    constant = fresh(leader(tried).T)
    cooled = None
    if cooling:
        centre = float(np.clip(_temperature(constant), mistake / 4, grid[-1]))
        schedules: list[Noise] = [
            Geometric(_round(centre * up), _round(centre / down), STAGES)
            for up in _HOTTER
            for down in _COLDER
        ]
        cooled = fresh(leader(played(schedules, _CLOSER_RUNS * runs)).T)
    return Search(sorted(tried, key=_temperature), constant, cooled)


def judge(sample: Sample, objective: str) -> Candidate:
    mean = sample.mean_welfare()
    chance = sample.chance_at_best()
    measure = mean if objective == "welfare" else chance
    return Candidate(sample.rule, sample.T, measure, mean.value, sample.median_welfare(), chance)


def _temperature(sample: Sample) -> float:
    assert isinstance(sample.T, float)
    return sample.T


def _round(temperature: float) -> float:
    """So that what is printed is what was played."""
    return float(f"{temperature:.2g}")
