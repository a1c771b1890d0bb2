"""Tuning by simulation: a coarse grid, a finer one around its best, and then fresh runs.

The winner of a search is lucky on the runs that chose it, so only the fresh runs are reported.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from equisel.progress import task
from equisel.simulation.estimate import mean_of, proportion_of
from equisel.simulation.schedules import Geometric
from equisel.studies.measure import Measure
from equisel.studies.trials import Trials, at_level
from equisel.studies.tuning import STAGES, Candidate, RuleTuning

_SEARCH_SHARE = 4


def tune_by_simulation(
    trials: Trials, horizon: int, level: float | None, mistake: float, cooling: bool
) -> RuleTuning:
    """The objective is to be at welfare `level` or, with None, the mean welfare.

    `mistake` is the typical cost of one, which says where to look.
    """
    runs = 2 * trials.runs_of(horizon)
    fresh = replace(trials, seed=trials.seed + 1)

    def judged(noise: Any, on: Trials, count: int) -> tuple[Candidate, float]:
        welfare = on.run(noise, horizon, count).welfare
        estimate = mean_of(welfare)
        if level is not None:
            estimate = proportion_of(int(at_level(on.game, welfare, level).sum()), count)
        return Candidate(on.rule, noise, Measure.of(estimate)), float(welfare.mean())

    def confirmed(noise: Any) -> Candidate:
        return judged(noise, fresh, runs)[0]

    if not trials.rule.has_temperature:
        only = confirmed(None)
        return RuleTuning(only, only, None, (only,))

    def search(noises: list[Any]) -> list[tuple[Candidate, float]]:
        return _each(lambda noise: judged(noise, trials, runs // _SEARCH_SHARE), noises)

    tried = search([0.0, *(mistake * 2.0 ** np.arange(-7, 5)).tolist()])
    centre = _leader(tried).T or mistake / 2**7
    tried += search((centre * 2.0 ** np.array([-0.66, -0.33, 0.33, 0.66])).tolist())
    best = constant = confirmed(_leader(tried).T)
    if cooling and horizon > 1:
        centre = max(constant.T, mistake / 16)
        schedules = [
            Geometric(centre * up, centre / down, STAGES) for up in (1.5, 3, 8) for down in (1.5, 4)
        ]
        winner = _leader(tried + search(schedules))
        best = confirmed(winner.T) if winner.cools else constant
    ascending = sorted((candidate for candidate, _ in tried), key=lambda candidate: candidate.T)
    return RuleTuning(best, constant, confirmed(0.0), tuple(ascending))


def _each(judge: Callable[[Any], tuple[Candidate, float]], noises: list[Any]) -> list[Any]:
    results = []
    with task("Trying temperatures", len(noises)) as advance:
        for noise in noises:
            results.append(judge(noise))
            advance(1)
    return results


def _leader(tried: list[tuple[Candidate, float]]) -> Candidate:
    """Mean welfare breaks ties, as where no run reaches the level."""
    return max(tried, key=lambda entry: (entry[0].value, entry[1]))[0]
