"""The figures of a comparison that could not be solved for, estimated from its runs."""

import math
from collections import Counter
from dataclasses import fields, replace
from itertools import accumulate
from typing import cast

import numpy as np

from equisel.estimate import Estimate
from equisel.formatting import format_count, format_number
from equisel.simulation.intervals import chance_of_one_seen, mean_time, proportion_of
from equisel.studies.comparing.outcome import MOST_LISTED, FirstEquilibrium, Outcome, Passage
from equisel.studies.comparing.sampling import RuleRuns, arrived, median_time
from equisel.studies.trials import Sample
from equisel.studies.tuning.simulated import judge


def with_estimates(solved: Outcome, runs: RuleRuns) -> Outcome:
    """`solved`, and estimates of what it lacks."""
    found = Outcome(runs.rule)
    if "nash" in runs.equilibria:
        found = _with_first_equilibria(found, runs.equilibria["nash"])
    if rest := runs.equilibria.get("local") or runs.equilibria.get("nash"):
        found = _with_rest(found, rest, runs.noiseless)
    if runs.shares:
        found = _with_the_way(found, runs.shares)
    if runs.horizon:
        found = _with_horizon(found, runs.horizon, runs.shares.get(1.0))
    if search := runs.search:
        fresh = [sample for sample in (search.constant, search.cooled) if sample]
        found = replace(found, alternatives=tuple(judge(sample, "welfare") for sample in fresh))
    for share, sample in runs.quicker.items():
        if not (median := median_time(sample, share)).lower_bound:
            passage = Passage(cast(float, sample.T), share, median)
            found = replace(found, quicker=(*found.quicker, passage))
    if solved.welfare_at_horizon is not None:
        found = replace(found, notes=())
    known = {
        x.name: value for x in fields(solved) if (value := getattr(solved, x.name)) != x.default
    }
    known["notes"] = solved.notes + found.notes
    return replace(found, **known)


def _with_first_equilibria(outcome: Outcome, sample: Sample) -> Outcome:
    outcome = replace(outcome, time_to_nash=mean_time(sample.steps, sample.stopped))
    if not sample.stopped.any():
        return outcome
    vectors = sample.final[sample.stopped]
    welfare = sample.welfare[sample.stopped]
    places = {vector.tobytes(): place for place, vector in enumerate(vectors)}
    commonest = Counter(map(np.ndarray.tobytes, vectors)).most_common(MOST_LISTED)
    counts = {count for _, count in commonest}
    chances = {count: chance_of_one_seen(count, len(sample), sample.missing) for count in counts}
    states = sample.trials.game.states.decode(vectors[[places[key] for key, _ in commonest]])
    firsts = (
        FirstEquilibrium(state, chances[count], float(welfare[places[key]]))
        for state, (key, count) in zip(states, commonest, strict=True)
    )
    return replace(
        outcome,
        first_equilibria=tuple(firsts),
        first_welfare=sample.mean_welfare(),
        first_welfare_spread=float(welfare.std()),
    )


def _with_rest(outcome: Outcome, sample: Sample, noiseless: Sample | None) -> Outcome:
    outcome = replace(outcome, median_time_to_rest=median_time(sample))
    if sample.trials.game.is_constrained:
        outcome = replace(outcome, time_to_rest=mean_time(sample.steps, sample.stopped))
    if 2 * sample.missing < len(sample):
        outcome = replace(outcome, median_welfare_at_rest=sample.median_welfare())
    if noiseless is not None:
        outcome = replace(outcome, noiseless_time_to_rest=median_time(noiseless))
        if 2 * noiseless.missing < len(noiseless):
            outcome = replace(outcome, noiseless_welfare_at_rest=noiseless.median_welfare())
    return outcome


def _with_the_way(outcome: Outcome, samples: dict[float, Sample]) -> Outcome:
    each = (median_time(sample, share) for share, sample in samples.items())
    medians = dict(zip(samples, accumulate(each, _no_sooner), strict=True))
    return replace(
        outcome,
        median_time_to_90=medians.get(0.9),
        median_time_to_99=medians.get(0.99),
        median_time_to_optimum=medians[1.0],
        time_to_optimum=mean_time(samples[1.0].steps, arrived(samples[1.0], 1.0)),
    )


def _no_sooner(shorter: Estimate, longer: Estimate) -> Estimate:
    """The time for a longer way, whose own runs may by luck have been the quicker.

    The interval only widens, unless it has no upper end. Then either lower end serves, since each
    is wrong with chance 2.5% at most.
    """
    if longer.value < shorter.value:
        high = max(shorter.ends[1], longer.ends[1])
        is_bound = shorter.lower_bound or longer.lower_bound
        longer = replace(longer, value=shorter.value, high=high, lower_bound=is_bound)
    if longer.high == math.inf:
        longer = replace(longer, low=max(shorter.ends[0], longer.ends[0]))
    return longer


def _with_horizon(outcome: Outcome, sample: Sample, to_optimum: Sample | None) -> Outcome:
    if to_optimum is not None:
        steps = to_optimum.steps
        there = arrived(to_optimum, 1.0)
        successes = int((there & (steps <= sample.limit)).sum())
        undecided = int((~there & (steps < sample.limit)).sum())
        if undecided < len(steps):
            chance = proportion_of(successes, len(steps), undecided)
            outcome = replace(outcome, optimum_by_horizon=chance)
    if 2 * sample.missing >= len(sample):
        reached = float(np.median(sample.steps))
        note = (
            f"Nothing is given at the horizon: within the budget, runs got to about step "
            f"{format_count(int(reached))}. Use a shorter horizon, or "
            f"{format_number(2 * sample.limit / max(reached, 1), 1)} times the patience."
        )
        return replace(outcome, notes=(note,))
    return replace(
        outcome,
        optimum_at_horizon=sample.chance_at_best(),
        welfare_at_horizon=sample.mean_welfare(),
        median_welfare_at_horizon=sample.median_welfare(),
    )
