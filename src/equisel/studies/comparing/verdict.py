"""Where the rules of a comparison agree, and where they differ, in words."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from equisel.games.game import Game
from equisel.numerics.spelling import plural, spell_fitting, spell_log, spell_number
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.measure import Measure
from equisel.studies.setting import welfare_span

# Smaller differences than these count as agreement, and the sentence says so.
_LOG_RATIO, _CHANCE = math.log(1.05), 0.02
# The relative error of a solved figure, and of a float that has been through a long sum.
_ACCURACY, _ROUNDING = 1e-9, 1e-13


class Finding(NamedTuple):
    agreed: bool
    text: str


def findings(game: Game, outcomes: Sequence[Outcome], optimum: str) -> Iterator[Finding]:
    """`optimum` is what to call the best state."""
    if len(outcomes) < 2:
        return
    yield from _stable(game, outcomes)
    yield from _speed(outcomes, "an equilibrium", lambda outcome: outcome.time_to_nash)
    yield from _speed(outcomes, optimum, lambda outcome: outcome.time_to_optimum)
    yield from _first(game, outcomes)
    yield from _ahead(game, outcomes, "state at the horizon", lambda x: x.welfare_at_horizon)
    yield from _traps(outcomes)


def spell_or_count(game: Game, states: Sequence[object], width: int = 40, count: int = 0) -> str:
    """As many of the states as fit, or else their number. `count` is that of a longer list."""
    count = count or len(states)
    spelled = [game.states.spell(state) for state in states[:4]]
    return spell_fitting(spelled, count, width) or plural(count, "state")


def _stable(game: Game, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    known = [(x.rule.name, x.stable) for x in outcomes if x.stable is not None]
    if len(known) < len(outcomes):
        return
    if all(stable == known[0][1] for _, stable in known):
        stable = known[0][1]
        # A sentence has room for one long state, which a table has not.
        named = spell_or_count(game, stable, 160 if len(stable) == 1 else 40)
        where = "every state" if 1 < len(stable) == game.states.size else named
        yield Finding(True, f"As the noise vanishes, play ends up at {where}.")
    else:
        ends = "; ".join(f"{name} at {spell_or_count(game, stable)}" for name, stable in known)
        yield Finding(False, f"As the noise vanishes, they end up apart: {ends}.")


def _extremes(
    outcomes: Sequence[Outcome], figure: Callable[[Outcome], Measure | None]
) -> list[tuple[str, Measure]]:
    """The rules with the least and the greatest figure; none unless all have it."""
    known = [(x.rule.name, measure) for x in outcomes if (measure := figure(x)) is not None]
    known.sort(key=lambda entry: (entry[1].value, entry[1].log))
    return [known[0], known[-1]] if len(known) == len(outcomes) else []


def _speed(
    outcomes: Sequence[Outcome], goal: str, figure: Callable[[Outcome], Measure | None]
) -> Iterator[Finding]:
    if not (extremes := _extremes(outcomes, figure)):
        return
    (fast, least), (slow, most) = extremes
    if least.is_lower_bound:
        return
    if least.log == float("inf"):
        yield Finding(True, f"No rule is sure to reach {goal}.")
    elif most.log == float("inf"):
        yield Finding(False, f"{fast} is sure to reach {goal}, and {slow} is not.")
    elif _ROUNDING * most.log > max(most.log - least.log, _LOG_RATIO):
        # Such logarithms hold no digit of the prefactors.
        yield Finding(True, f"The times to {goal} have the same exponent.")
    elif least.log == most.log or (
        least.exact and most.exact and most.log - least.log < _LOG_RATIO
    ):
        yield Finding(True, f"They reach {goal} equally fast, to within 5%.")
    elif least.is_below(most):
        how = "over " if most.is_lower_bound else "" if most.exact and least.exact else "about "
        ratio = spell_log(most.log - least.log, 2 if how else 3)
        yield Finding(False, f"{fast} reaches {goal} {how}{ratio} times as fast as {slow}.")
    elif not most.is_lower_bound:
        yield Finding(True, f"The runs show no difference in the time to {goal}.")


def _first(game: Game, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    laws = [{x.state: x.probability for x in outcome.first_equilibria} for outcome in outcomes]
    if not all(laws):
        return
    if not all(chance.exact for law in laws for chance in law.values()):
        yield from _ahead(game, outcomes, "first equilibrium", lambda x: x.first_welfare)
        return
    chances = {
        state: [law.get(state, Measure(0.0)).value for law in laws] for law in laws for state in law
    }
    state = max(chances, key=lambda state: round(max(chances[state]) - min(chances[state]), 6))
    high, low = max(chances[state]), min(chances[state])
    if high - low < _CHANCE:
        alike = "the same chance" if high - low < 1e-9 else "the same chance, to within 0.02,"
        if len(chances) > 1:
            yield Finding(True, f"Each equilibrium has {alike} of being reached first.")
        return
    often, seldom = (outcomes[chances[state].index(x)].rule.name for x in (high, low))
    yield Finding(
        False,
        f"{game.states.spell(state)} is the first equilibrium with chance {spell_number(high, 3)} "
        f"under {often}, and {spell_number(low, 3)} under {seldom}.",
    )


def _ahead(
    game: Game, outcomes: Sequence[Outcome], what: str, figure: Callable[[Outcome], Measure | None]
) -> Iterator[Finding]:
    if not (extremes := _extremes(outcomes, figure)):
        return
    (worse, least), (better, most) = extremes
    gap = most.value - least.value
    # A constant added to every payoff must not hide a difference.
    slack = _ACCURACY * (welfare_span(game) or 0) + _ROUNDING * abs(most.value)
    if least.is_below(most) and gap > slack:
        text = f"The {what} has {spell_number(gap, 3)} more mean welfare under {better}"
        yield Finding(False, f"{text} than under {worse}.")
    elif least.exact and most.exact:
        yield Finding(True, f"The {what} has the same mean welfare.")
    else:
        yield Finding(True, f"The runs show no difference in the welfare of the {what}.")


def trap_rows(outcome: Outcome) -> list[tuple[str, str, str]]:
    return [(trap.spell(), *trap.spell_heights()) for trap in outcome.traps or ()]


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
