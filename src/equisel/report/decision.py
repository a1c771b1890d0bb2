"""What a comparison means for the choice of a rule: one sentence, and the reasons for it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from equisel.estimate import Estimate
from equisel.formatting import format_number, plural
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison

# Exact times within this factor are level, as in the comparison's own findings.
_LEVEL = math.log(1.05)
_LEVEL_WELFARE = 1e-4


class Decision(NamedTuple):
    headline: str
    reasons: list[str]


def decide(comparison: Comparison) -> Decision:
    verdict = comparison.verdict
    if verdict and not comparison.listed:
        headline = next((x for x in verdict if x.startswith(("Use ", "No rule"))), verdict[0])
        return Decision(headline, [x for x in verdict if x != headline])
    outcomes = comparison.outcomes
    reasons = verdict + [x for outcome in outcomes if (x := _describe(comparison, outcome))]
    best = comparison.yardstick.name
    if comparison.listed and comparison.yardstick.mask.all():
        return Decision("Every state has the same welfare, so no rule can do better.", [])
    if comparison.horizon is not None and all(x.welfare_at_horizon for x in outcomes):
        return Decision(_by_horizon(comparison, comparison.horizon), reasons)
    selecting = [x for x in outcomes if _optimal_share(comparison, x) == 1]
    if not selecting and all(_optimal_share(comparison, x) == 0 for x in outcomes):
        subject = "no rule settles" if len(outcomes) > 1 else "play does not settle"
        return Decision(f"As the noise vanishes, {subject} at {best}.", reasons)
    starts_there = all(x.time_to_optimum and x.time_to_optimum.ends[1] == 0 for x in outcomes)
    if (not selecting or starts_there) and (headline := _by_long_run(outcomes, best)):
        return Decision(headline, reasons)
    if len(outcomes) == 1:
        headline = f"As the noise vanishes, play settles at {best}." if selecting else ""
    elif len(selecting) == 1 and all(_optimal_share(comparison, x) is not None for x in outcomes):
        headline = f"Use {selecting[0].rule.name}: it alone settles only at {best}, at low noise."
    else:
        headline = _by_speed(selecting if len(selecting) > 1 else outcomes, best, outcomes)
    return Decision(headline or f"Play is measured against {best}.", reasons)


def _by_horizon(comparison: Comparison, horizon: int) -> str:
    welfares = [(x.rule.name, x.welfare_at_horizon or Estimate(0)) for x in comparison.outcomes]
    (name, most), *others = sorted(welfares, key=lambda entry: -entry[1].value)
    after = f"after {plural(horizon, 'step')}"
    best = comparison.yardstick
    if not others:
        return f"The mean welfare {after} is {best.shortfall(most).format(3)} short of {best.name}."
    second, less = others[0]
    if less.is_below(most) and most.value - less.value > _LEVEL_WELFARE * best.way:
        return f"Use {name}: it has the most welfare {after}."
    return f"Neither {name} nor {second} is clearly ahead {after}."


def _by_long_run(outcomes: Sequence[Outcome], best: str) -> str:
    shares = {x.rule.name: x.long_run_at_optimum.value for x in outcomes if x.long_run_at_optimum}
    if len(shares) < len(outcomes):
        return ""
    keeping = [name for name, share in shares.items() if share > 0.5]
    if not keeping:
        whose = ", under every rule" * (len(outcomes) > 1)
        return f"Play spends at most half of the long run at {best}{whose}."
    if len(keeping) == 1 < len(outcomes):
        return f"Use {keeping[0]}: it alone spends most of the long run at {best}."
    return f"Under {' and '.join(keeping)}, play spends most of the long run at {best}."


def _by_speed(rivals: Sequence[Outcome], best: str, everyone: Sequence[Outcome]) -> str:
    """By the mean where that is exact for all, and else by the median."""
    is_exact = all(x.time_to_optimum and x.time_to_optimum.exact for x in rivals)
    times = [x.time_to_optimum if is_exact else x.median_time_to_optimum for x in rivals]
    known = [(x.rule.name, time) for x, time in zip(rivals, times, strict=True) if time]
    if len(known) < len(rivals):
        return ""
    (name, least), (second, more), *_ = sorted(known, key=lambda entry: entry[1].log)
    if least.log == math.inf:
        return f"No rule is sure to reach {best}."
    if more.log - least.log > _LEVEL if is_exact else least.is_below(more):
        among = "of the rules that settle there, " * (len(rivals) < len(everyone))
        return f"Use {name}: {among}it reaches {best} soonest."
    return f"Neither {name} nor {second} is clearly the quicker to {best}."


def _optimal_share(comparison: Comparison, outcome: Outcome) -> float | None:
    """Of the stable states, where those are known."""
    if not outcome.stable or not comparison.listed:
        return None
    stable = comparison.game.states.mask(outcome.stable)
    return float(comparison.yardstick.mask[stable].mean())


def _describe(comparison: Comparison, outcome: Outcome) -> str:
    facts = list(_facts(comparison, outcome))
    listed = ", and ".join([", ".join(facts[:-1]), facts[-1]]) if len(facts) > 1 else "".join(facts)
    return listed and f"Under {outcome.rule.name}, play {listed}."


def _facts(comparison: Comparison, outcome: Outcome) -> Iterator[str]:
    best = comparison.yardstick
    mean = outcome.time_to_optimum
    if mean and mean.exact and mean.value == 0:
        yield f"starts at {best.name}"
    elif mean and mean.exact and mean.log == math.inf:
        yield f"may never reach {best.name}"
    elif mean and mean.exact:
        yield f"reaches {best.name} in a mean of {mean.format(3)} steps"
    elif median := outcome.median_time_to_optimum:
        yield f"reaches {best.name} in a median of {median.format(3, 2)} steps"
    if (share := outcome.long_run_at_optimum) and share.exact:
        percent = f"{format_number(100 * share.value, 3)}%" if share.value > 1e-4 else "under 0.01%"
        percent = "over 99.9%" if share.value > 0.999 else percent
        where = "there" if mean and mean.exact else f"at {best.name}"
        yield f"spends {percent} of the long run {where}"
    if comparison.horizon is not None and (welfare := outcome.welfare_at_horizon):
        yield f"is {best.shortfall(welfare).format(3)} short on average at the deadline"
    if outcome.stable and _optimal_share(comparison, outcome) == 0:
        stable = comparison.game.states.mask(outcome.stable)
        most = Estimate(float(comparison.game.welfares()[stable].max()))
        bound = "at least " * (len(outcome.stable) > 1)
        yield f"as the noise vanishes settles {bound}{best.shortfall(most).format()} short"
