"""The rule and the noise that do best by a deadline."""

from contextlib import suppress

from equisel.errors import TooLargeError
from equisel.numerics.budget import allowed_seconds, patience, require_time
from equisel.progress import task
from equisel.rules.rule import Rule
from equisel.studies.setting import PATIENCE, SIMULATION_SHARE, Setting, listed_chain
from equisel.studies.trials import Sample, Trials
from equisel.studies.tuning.candidate import Goal
from equisel.studies.tuning.exact import tune_exactly
from equisel.studies.tuning.result import RuleTuning, Tuning
from equisel.studies.tuning.simulated import (
    FEWEST_FRESH_RUNS,
    Search,
    judge,
    search_runs,
    search_temperatures,
)
from equisel.studies.yardstick import Yardstick


def tune_rules(yardstick: Yardstick, setting: Setting, goal: Goal) -> Tuning:
    """`tune` for the yardstick's game."""
    seconds = allowed_seconds(PATIENCE)
    solved = {}
    for rule in setting.rules:
        with patience(seconds / len(setting.rules)), suppress(TooLargeError):
            if chain := listed_chain(yardstick.game, rule):
                solved[rule] = tune_exactly(yardstick, rule, chain, goal, setting.threads)
    tuned = list(solved.values())
    if unsolved := [rule for rule in setting.rules if rule not in solved]:
        budget = SIMULATION_SHARE * seconds
        with task("Tuning by simulation", budget) as advance, patience(seconds):
            trials = Trials(
                yardstick, budget, setting.seed, setting.threads, setting.executor, advance
            )
            tuned += _simulate(trials, unsolved, goal)
        yardstick = trials.yardstick
    tuned.sort(key=lambda one: one.best.merit, reverse=True)
    return Tuning(yardstick, setting.seed, goal.horizon, goal.objective, tuple(tuned))


def _simulate(trials: Trials, rules: list[Rule], goal: Goal) -> list[RuleTuning]:
    one_of_each = sum(trials.run_seconds(rule, goal.horizon) for rule in rules)
    least = one_of_each * (search_runs(goal.cooling) + FEWEST_FRESH_RUNS)
    require_time(least, "tuning this by simulation", "use a shorter horizon")
    searches = []
    for rule in rules:
        # The rest goes to the runs without noise, and to telling the rules apart.
        seconds = 0.7 * trials.seconds * trials.run_seconds(rule, goal.horizon) / one_of_each
        searches.append(search_temperatures(trials, rule, goal, seconds))
    noiseless = [_noiseless(search) for search in searches]
    _tell_apart(trials, [search.cooled or search.constant for search in searches], goal.objective)
    return [_judged(*pair, goal.objective) for pair in zip(searches, noiseless, strict=True)]


def _noiseless(search: Search) -> Sample | None:
    best = search.constant
    if not best.T:
        return None if best.T is None else best
    return Sample(best.trials, best.rule, 0.0, best.limit).extend(len(best))


def _tell_apart(trials: Trials, finalists: list[Sample], objective: str) -> None:
    """Double the finalists' runs while the budget lasts and none is clearly the best."""
    while sum(sample.seconds for sample in finalists) <= trials.left and len(finalists[0]) < 2000:
        *others, best = sorted((judge(x, objective) for x in finalists), key=lambda x: x.merit)
        if all(best.clearly_beats(other) for other in others):
            return
        for sample in finalists:
            sample.extend(len(sample))


def _judged(search: Search, noiseless: Sample | None, objective: str) -> RuleTuning:
    constant = judge(search.constant, objective)
    cooled = judge(search.cooled, objective) if search.cooled else constant
    return RuleTuning(
        best=max(constant, cooled, key=lambda candidate: candidate.merit),
        constant=constant,
        long_run=judge(noiseless, objective) if noiseless else None,
        tried=tuple(judge(sample, objective) for sample in search.tried),
    )
