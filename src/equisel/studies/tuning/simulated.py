"""Tuning by simulation: a coarse grid, a finer one around its best, and then fresh runs.

The winner of a search is lucky on the runs that chose it, so only the fresh runs are reported.
"""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from equisel.markov.schedules import Geometric
from equisel.progress import task
from equisel.simulation.estimate import mean_of, proportion_of
from equisel.studies.measure import Measure
from equisel.studies.trials import Trials, at_level
from equisel.studies.tuning.result import STAGES, Candidate, RuleTuning

_SEARCH_SHARE = 4


def tune_by_simulation(
    trials: Trials, horizon: int, level: float | None, mistake: float, cooling: bool
) -> RuleTuning:
    """The objective is to be at welfare `level` or, with None, the mean welfare.

    `mistake` is the typical cost of one, which says where to look.
    """
    runs = 2 * trials.runs_of(horizon)
    fresh = replace(trials, seed=trials.seed + 1)

    def judged(noise: Any, on: Trials, count: int) -> Candidate:
        welfare = on.run(noise, horizon, count).welfare
        estimate = mean_of(welfare)
        if level is not None:
            estimate = proportion_of(int(at_level(on.game, welfare, level).sum()), count)
        return Candidate(on.rule, noise, Measure.of(estimate), float(welfare.mean()))

    @functools.cache
    def confirmed(noise: Any) -> Candidate:
        return judged(noise, fresh, runs)

    if not trials.rule.has_temperature:
        only = confirmed(None)
        return RuleTuning(only, only, None, (only,))

    def search(noises: list[Any]) -> list[Candidate]:
        found = []
        with task(f"Tuning {trials.rule.name}", len(noises)) as advance:
            for noise in noises:
                found.append(judged(noise, trials, runs // _SEARCH_SHARE))
                advance(1)
        return found

    grid = (mistake * 2.0 ** np.arange(-7, 5)).tolist()
    tried = search([0.0, *grid, math.inf])
    centre = np.clip(_leader(tried).T, grid[0], grid[-1])
    tried += search((centre * 2.0 ** np.array([-0.66, -0.33, 0.33, 0.66])).tolist())
    best = constant = confirmed(_leader(tried).T)
    if cooling and horizon > 1:
        centre = float(np.clip(constant.T, mistake / 16, grid[-1]))
        schedules = [
            Geometric(centre * up, centre / down, STAGES) for up in (1.5, 3, 8) for down in (1.5, 4)
        ]
        best = confirmed(_leader(tried + search(schedules)).T)
    ascending = tuple(sorted(tried, key=lambda candidate: candidate.T))
    return RuleTuning(best, constant, confirmed(0.0), ascending)


def _leader(tried: list[Candidate]) -> Candidate:
    return max(tried, key=lambda candidate: candidate.merit)
