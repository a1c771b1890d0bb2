"""Which runs a comparison makes: a few for every figure first, and more where there is doubt."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from equisel.estimate import Estimate
from equisel.numerics.arrays import Bools
from equisel.rules.rule import Rule
from equisel.simulation.intervals import time_quantile
from equisel.simulation.plan import MOST_STEPS
from equisel.studies.trials import Sample, Trials, Until
from equisel.studies.tuning.candidate import Goal
from equisel.studies.tuning.simulated import Search, search_runs, search_temperatures

_FIRST_RUNS = 12
_MOST_RUNS = 3000
# Shares of a rule's budget: for the first runs to the horizon, to each goal, and for the search.
_HORIZON_SHARE = 0.2
_GOAL_SHARE = 0.04
_SEARCH_SHARE = 0.4
_LONGER = 4
_HOTTER = (1.0, 1.4)
# More runs are made whenever they cost less than this share of the budget, doubt or not.
_CHEAP_SHARE = 0.002
# Medians that are known this well are settled: times to a ratio, and welfare to a share of the way.
_TIME_RATIO = 1.05
_APART_RATIO = 1.5
_WELFARE_SHARE = 0.001


class Wanted(NamedTuple):
    """What must be estimated. `shares` are of the way to the optimum, ascending."""

    horizon: int | None
    equilibria: tuple[str, ...]
    shares: tuple[float, ...]
    advice: bool


@dataclass
class RuleRuns:
    rule: Rule
    horizon: Sample | None = None
    equilibria: dict[str, Sample] = field(default_factory=dict)
    noiseless: Sample | None = None
    """To rest, where noise kept play from it."""
    shares: dict[float, Sample] = field(default_factory=dict)
    search: Search | None = None
    quicker: dict[float, Sample] = field(default_factory=dict)
    """By share of the way that most runs did not come: runs at another temperature that do."""


class _Question(NamedTuple):
    """One figure, with its sample under each rule."""

    samples: list[Sample]
    median: Callable[[Sample], Estimate]
    is_time: bool


def arrived(sample: Sample, share: float) -> Bools:
    """Which runs came this share of the way, which may have grown since they stopped."""
    return sample.stopped & sample.trials.yardstick.has_come(sample.welfare, share)


def median_time(sample: Sample, share: float | None = None) -> Estimate:
    there = sample.stopped if share is None else arrived(sample, share)
    return time_quantile(sample.steps, there, 0.5)


def make_runs(trials: Trials, rules: Sequence[Rule], T: float, wanted: Wanted) -> list[RuleRuns]:
    each = trials.seconds / len(rules)
    made = [RuleRuns(rule) for rule in rules]
    # These go first, since they are the likeliest to find a better state to aim at.
    if wanted.horizon is not None:
        for runs in made:
            allowance = each * _HORIZON_SHARE / _FIRST_RUNS
            sample = Sample(trials, runs.rule, T, wanted.horizon, None, allowance)
            runs.horizon = sample.extend(_FIRST_RUNS)
        if wanted.advice:
            _search(trials, made, wanted.horizon, each * _SEARCH_SHARE)
    for runs in made:
        _run_to_goals(trials, runs, T, wanted, each * _GOAL_SHARE / _FIRST_RUNS)
    _spend_the_rest(trials, list(_questions(made)))
    return made


def _search(trials: Trials, made: list[RuleRuns], horizon: int, seconds: float) -> None:
    for runs in made:
        rule = runs.rule
        if rule.has_temperature and trials.run_seconds(rule, horizon) * search_runs(True) < seconds:
            runs.search = search_temperatures(trials, rule, Goal(horizon, "welfare", True), seconds)


def _run_to_goals(
    trials: Trials, runs: RuleRuns, T: float, wanted: Wanted, allowance: float
) -> None:
    def first_runs(until: Until, temperature: float) -> Sample:
        sample = Sample(trials, runs.rule, temperature, MOST_STEPS, until, allowance)
        return sample.extend(_FIRST_RUNS)

    def with_second_chance(sample: Sample) -> Sample:
        if not sample.stopped.any() and _LONGER * sample.seconds < trials.left / 3:
            sample.lengthen(_LONGER)
        return sample

    def to_share(share: float, temperature: float) -> Sample:
        return first_runs({"welfare": trials.yardstick.level(share)}, temperature)

    runs.equilibria = {name: first_runs(name, T) for name in wanted.equilibria}
    if runs.equilibria and runs.rule.has_temperature and T > 0:
        rest = wanted.equilibria[-1]
        if median_time(runs.equilibria[rest]).lower_bound:
            runs.noiseless = with_second_chance(first_runs(rest, 0.0))
    sample = None
    for share in wanted.shares:
        # Runs that mostly did not come the shorter way bound the longer one too.
        if sample is None or not median_time(sample).lower_bound:
            sample = with_second_chance(to_share(share, T))
        runs.shares[share] = sample
    missed = [share for share, x in runs.shares.items() if median_time(x, share).lower_bound]
    if missed and runs.search and isinstance(best := runs.search.constant.T, float):
        # Getting there once takes more heat than staying there.
        others = {float(f"{factor * best:.2g}") for factor in _HOTTER} - {T}
        scouts = [to_share(missed[0], other) for other in sorted(others)]
        scout = min(scouts, key=lambda x: (x.missing, median_time(x).value), default=None)
        for share in missed:
            if scout is None or median_time(scout).lower_bound:
                break
            assert isinstance(scout.T, float)
            scout = runs.quicker[share] = to_share(share, scout.T)


def _questions(made: list[RuleRuns]) -> Iterator[_Question]:
    ends = [runs.horizon for runs in made if runs.horizon and not runs.horizon.missing]
    yield _Question(ends, Sample.median_welfare, False)
    searches = [runs.search for runs in made if runs.search]
    yield _Question([x.constant for x in searches], Sample.median_welfare, False)
    yield _Question([x.cooled for x in searches if x.cooled], Sample.median_welfare, False)
    yield _Question([runs.noiseless for runs in made if runs.noiseless], median_time, True)
    for name in made[0].equilibria:
        yield _Question([runs.equilibria[name] for runs in made], median_time, True)
    for share in made[0].shares:
        samples = [runs.shares[share] for runs in made]
        yield _Question(samples, partial(median_time, share=share), True)
        for sample in (runs.quicker[share] for runs in made if share in runs.quicker):
            yield _Question([sample], partial(median_time, share=share), True)


def _spend_the_rest(trials: Trials, questions: list[_Question]) -> None:
    """Take the cheapest step that lessens some doubt, again and again."""
    while steps := [step for question in questions for step in _next_steps(trials, question)]:
        seconds, take = min(steps, key=lambda step: step[0])
        if seconds > trials.left:
            return
        take()


def _next_steps(trials: Trials, question: _Question) -> Iterator[tuple[float, Callable[[], None]]]:
    """Each with its price in seconds: longer runs where too few arrive, or twice as many."""
    medians = {sample: question.median(sample) for sample in question.samples}
    for sample, median in medians.items():
        is_cut_short = (sample.steps[~sample.finished] < sample.limit).any()
        if median.high == math.inf and sample.finished.any() and is_cut_short:
            yield _LONGER * sample.seconds, partial(sample.lengthen, _LONGER)
    known = {x: median for x, median in medians.items() if median.high != math.inf}
    growing = [sample for sample in known if 2 * len(sample) <= _MOST_RUNS]
    seconds = sum(sample.seconds for sample in growing)
    is_cheap = seconds < _CHEAP_SHARE * trials.seconds

    def double() -> None:
        for sample in growing:
            sample.extend(len(sample))

    if growing and (is_cheap or _is_in_doubt(trials, list(known.values()), question.is_time)):
        yield seconds, double


def _is_in_doubt(trials: Trials, medians: list[Estimate], is_time: bool) -> bool:
    lows, highs = zip(*(median.ends for median in medians), strict=True)
    are_apart = min(highs) < max(lows) or (is_time and len(medians) == 1)
    if not is_time:
        return not are_apart and max(highs) - min(lows) > _WELFARE_SHARE * trials.yardstick.way
    if are_apart:
        return any(high > _APART_RATIO * low for low, high in zip(lows, highs, strict=True))
    return max(highs) > _TIME_RATIO * min(lows)
