"""Where the rules of a comparison agree, and where they differ, in words."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from equisel.estimate import Estimate
from equisel.formatting import format_count, format_fitting, format_log, format_number, plural
from equisel.games.game import Game
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.setting import can_list, welfare_span
from equisel.studies.yardstick import Yardstick

# Smaller differences than these count as agreement, and the sentence says so.
_LOG_RATIO = math.log(1.05)
_CHANCE = 0.02
# The relative error of a solved figure, and of a float that has been through a long sum.
_ACCURACY = 1e-9
_ROUNDING = 1e-13


class Finding(NamedTuple):
    agreed: bool
    text: str


def findings(best: Yardstick, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    if len(outcomes) < 2:
        return
    game = best.game
    yield from _stable(best, outcomes)
    if game.is_constrained:
        yield from _speed(outcomes, "a state of rest", "time_to_rest", "median_time_to_rest")
        yield from _speed(outcomes, "an equilibrium", "time_to_nash", None)
    else:
        yield from _speed(outcomes, "an equilibrium", "time_to_nash", "median_time_to_rest")
    yield from _speed(outcomes, "90% of the way", None, "median_time_to_90")
    yield from _speed(outcomes, "99% of the way", None, "median_time_to_99")
    yield from _speed(outcomes, best.name, "time_to_optimum", "median_time_to_optimum")
    yield from _first(game, outcomes)
    if can_list(game):
        yield from _ahead(game, outcomes, "state at the horizon", "welfare_at_horizon")
    yield from _traps(outcomes)


def format_or_count(game: Game, states: Sequence[object], width: int = 40, count: int = 0) -> str:
    """As many of the states as fit, or else their number. `count` is that of a longer list."""
    count = count or len(states)
    spelled = [game.states.format(state) for state in states[:4]]
    return format_fitting(spelled, count, width) or plural(count, "state")


def format_stable(game: Game, outcome: Outcome, width: int) -> str:
    if outcome.stable is None or outcome.stable_count is None:
        return "top of the potential" if outcome.selects_maximisers else "unknown"
    if not outcome.stable_are_counted:
        return f"{format_count(outcome.stable_count)} or more"
    return format_or_count(game, outcome.stable, width, outcome.stable_count)


def _stable(best: Yardstick, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    game = best.game
    first = outcomes[0]
    if any(outcome.stable is None for outcome in outcomes):
        if all(outcome.selects_maximisers for outcome in outcomes):
            yield Finding(True, "As the noise vanishes, play ends up at the top of the potential.")
        return
    if any(outcome.stable != first.stable for outcome in outcomes):
        ends = "; ".join(f"{x.rule.name} at {format_stable(game, x, 40)}" for x in outcomes)
        yield Finding(False, f"As the noise vanishes, they end up apart: {ends}.")
        return
    # A sentence has room for one long state, which a table has not.
    width = 160 if first.stable_count == 1 or game.states.is_lumped else 40
    where = format_stable(game, first, width)
    if first.stable_count == game.states.size > 1:
        where = "every state"
    elif first.selects_maximisers:
        where = "the top of the potential"
        where += f", which holds {best.name}" * (best.state in (first.stable or []))
    yield Finding(True, f"As the noise vanishes, play ends up at {where}.")


def _extremes(outcomes: Sequence[Outcome], figure: str | None) -> list[tuple[str, Estimate]]:
    """The rules with the least and the greatest figure; none unless all have it."""
    known = [(x.rule.name, getattr(x, figure)) for x in outcomes if figure and getattr(x, figure)]
    known.sort(key=lambda entry: (entry[1].value, entry[1].log))
    return [known[0], known[-1]] if len(known) == len(outcomes) else []


def _speed(
    outcomes: Sequence[Outcome], goal: str, mean: str | None, median: str | None
) -> Iterator[Finding]:
    """By the figure named `mean` where that is exact for every rule, and else by the `median`."""
    means = _extremes(outcomes, mean)
    if means and all(getattr(outcome, mean or "").exact for outcome in outcomes):
        yield _exact_speed(goal, *means)
    elif medians := _extremes(outcomes, median):
        yield from _median_speed(goal, *medians)


def _exact_speed(goal: str, first: tuple[str, Estimate], last: tuple[str, Estimate]) -> Finding:
    fast, least = first
    slow, most = last
    if least.log == math.inf:
        return Finding(True, f"No rule is sure to reach {goal}.")
    if most.log == math.inf:
        return Finding(False, f"{fast} is sure to reach {goal}, and {slow} is not.")
    if _ROUNDING * most.log > max(most.log - least.log, _LOG_RATIO):
        # Such logarithms hold no digit of the prefactors.
        return Finding(True, f"The times to {goal} have the same exponent.")
    if least.log == most.log or most.log - least.log < _LOG_RATIO:
        return Finding(True, f"They reach {goal} equally fast, to within 5%.")
    ratio = format_log(most.log - least.log, 3)
    return Finding(False, f"{fast} reaches {goal} {ratio} times as fast as {slow}.")


def _median_speed(
    goal: str, first: tuple[str, Estimate], last: tuple[str, Estimate]
) -> Iterator[Finding]:
    fast, least = first
    slow, most = last
    if least.is_below(most) and least.value > 0:
        ratio = f"about {format_number(most.value / least.value, 2)}"
        if most.lower_bound:
            ratio = f"over {format_number(most.ends[0] / least.ends[1], 2)}"
        verb = "comes" if goal.endswith("of the way") else "reaches"
        text = f"{fast} {verb} {goal} {ratio} times as fast as {slow}, by the median."
        yield Finding(False, text)
    elif not (least.lower_bound or most.lower_bound or least.is_below(most)):
        yield Finding(True, f"The runs show no difference in the median time to {goal}.")


def _first(game: Game, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    laws = [{x.state: x.probability for x in outcome.first_equilibria} for outcome in outcomes]
    if not all(laws):
        return
    if not all(chance.exact for law in laws for chance in law.values()):
        if not any(x.first_welfare and x.first_welfare.cut_off for x in outcomes):
            yield from _ahead(game, outcomes, "first equilibrium", "first_welfare")
        return
    chances = {
        state: [law.get(state, Estimate(0.0)).value for law in laws]
        for law in laws
        for state in law
    }
    state = max(chances, key=lambda state: round(max(chances[state]) - min(chances[state]), 6))
    high = max(chances[state])
    low = min(chances[state])
    if high - low < _CHANCE:
        alike = "the same chance" if high - low < 1e-9 else "the same chance, to within 0.02,"
        if len(chances) > 1:
            yield Finding(True, f"Each equilibrium has {alike} of being reached first.")
        return
    often, seldom = (outcomes[chances[state].index(x)].rule.name for x in (high, low))
    yield Finding(
        False,
        f"{game.states.format(state)} is the first equilibrium with chance "
        f"{format_number(high, 3)} under {often}, and {format_number(low, 3)} under {seldom}.",
    )


def _ahead(game: Game, outcomes: Sequence[Outcome], what: str, figure: str) -> Iterator[Finding]:
    if not (extremes := _extremes(outcomes, figure)):
        return
    (worse, least), (better, most) = extremes
    gap = most.value - least.value
    # A constant added to every payoff must not hide a difference.
    slack = _ACCURACY * (welfare_span(game) or 0) + _ROUNDING * abs(most.value)
    if least.is_below(most) and gap > slack:
        text = f"The {what} has {format_number(gap, 3)} more mean welfare under {better}"
        yield Finding(False, f"{text} than under {worse}.")
    elif least.exact and most.exact:
        yield Finding(True, f"The {what} has the same mean welfare.")
    elif can_list(game):
        yield Finding(True, f"The runs show no difference in the welfare of the {what}.")


def trap_rows(outcome: Outcome) -> list[tuple[str, str, str]]:
    return [(trap.format(), *trap.format_heights()) for trap in outcome.traps or ()]


def _traps(outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    if any(outcome.traps is None for outcome in outcomes):
        return
    if not any(outcome.traps for outcome in outcomes):
        yield Finding(True, "There is no trap.")
    elif all(trap_rows(outcome) == trap_rows(outcomes[0]) for outcome in outcomes):
        yield Finding(True, "The deepest traps are the same, with the same heights.")
    else:
        depths = ", ".join(
            f"{(trap_rows(outcome) or [('', '0', '')])[0][1]} under {outcome.rule.name}"
            for outcome in outcomes
        )
        mixed = len({outcome.rule.counts_mistakes for outcome in outcomes}) > 1
        units = " Some of these heights count mistakes, and others payoff." * mixed
        yield Finding(False, f"The traps differ. The deepest has exit height {depths}.{units}")
