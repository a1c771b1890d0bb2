"""What to do about a game too large to list, and what is still unknown, in words."""

import math
from collections.abc import Iterator, Sequence

from equisel.estimate import Estimate
from equisel.formatting import format_count, format_number, plural
from equisel.games.noise import is_noisy
from equisel.simulation.plan import MOST_STEPS
from equisel.studies.comparing.outcome import WAY_FIGURES, Outcome
from equisel.studies.tuning.candidate import Candidate
from equisel.studies.yardstick import Yardstick, format_about

MORE_PATIENCE = 10
_STABLE_SEEN = 200
_WAYS = {0.9: "90% of the way", 0.99: "99% of the way", 1.0: "all the way"}
# A gain of less than this share of the way is no reason to change.
_NEGLIGIBLE = 1e-4


def advice(best: Yardstick, outcomes: Sequence[Outcome], T: float, horizon: int) -> Iterator[str]:
    played = [candidate for x in outcomes if (candidate := x.as_candidate(T))]
    if not played:
        return
    leader = max(played, key=_rank)
    yield _standing(best, played, leader, horizon)
    alternatives = [candidate for outcome in outcomes for candidate in outcome.alternatives]
    if alternatives:
        yield from _better_noise(best, T, leader, alternatives)


def quicker_way(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """For those who need only to get there once, and keep what they found."""
    hopeful = [outcome for outcome in outcomes if outcome.quicker]
    if hopeful:
        best = max(hopeful, key=lambda x: (x.quicker[-1].share, -x.quicker[-1].median.value))
        passage = best.quicker[-1]
        times = (outcome.measures()[WAY_FIGURES[passage.share]] for outcome in outcomes)
        if any(x and not x.lower_bound and x.value <= passage.median.value for x in times):
            return
        yield (
            f"If getting there once is enough: at temperature {format_number(passage.T)}, "
            f"{best.rule.name} comes {_WAYS[passage.share]} in a median of "
            f"{passage.median.format(fewest=2)} steps."
        )


def long_run_warning(best: Yardstick, outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Where the stable states are no optimum, the fault is in the payoffs and not in the rule."""
    first = outcomes[0]
    if not first.stable or any(x.stable != first.stable for x in outcomes):
        return
    stable = first.stable[:_STABLE_SEEN]
    welfares = sorted(map(best.game.welfare, stable))
    shortfall = best.shortfall(Estimate(welfares[-1]))
    if shortfall.value <= 0:
        return
    most = "" if welfares[0] == welfares[-1] else "at most "
    worth = f"welfare {most}{best.format_welfare(welfares[-1])}"
    if _are_all_seen(first):
        which = "The stable state" if len(stable) == 1 else "Each stable state"
        yield (
            f"The payoffs lead play away from {best.name}. {which} has {worth}, which is "
            f"{shortfall.format()} short. Low noise and a long wait will not close that gap; "
            "other payoffs could."
        )
    else:
        yield (
            f"The payoffs do not single out {best.name}. Among the stable states, each that was "
            f"looked at has {worth}, which is {shortfall.format()} short. Others may do better."
        )


def _are_all_seen(outcome: Outcome) -> bool:
    return outcome.lists_all_stable and len(outcome.stable or ()) <= _STABLE_SEEN


def unknowns(best: Yardstick, outcomes: Sequence[Outcome], patience: float) -> Iterator[str]:
    more = f"--patience {format_number(MORE_PATIENCE * patience, 3)}"
    if not best.proved:
        remedy = "A game that declares its structure gets a bound."
        if best.bound < math.inf:
            remedy = f"A longer search ({more}) may narrow that, and may not close it."
        yield (f"Whether a better state exists. {remedy}")
    if best.depends_on_start:
        yield (
            f"Whether play can reach {best.name} at all. Constraints keep some states out of reach "
            "of some starts. Give a start (--start), to measure against the best in its reach."
        )
    # Where the payoffs lead elsewhere, longer runs are no remedy.
    is_led_away = _are_all_seen(outcomes[0]) and any(long_run_warning(best, outcomes))
    for share in () if is_led_away or best.depends_on_start else _WAYS:
        times = {x.rule.name: x.measures()[WAY_FIGURES[share]] for x in outcomes}
        slow = {
            name: x for name, x in times.items() if x and x.lower_bound and x.value < MOST_STEPS
        }
        if slow:
            who = "play takes" if len(slow) == len(times) else f"{' or '.join(slow)} takes"
            least = min(slow.values(), key=lambda time: time.ends).format(fewest=2)
            where = " at this temperature" * any(x.rule.has_temperature for x in outcomes)
            yield (
                f"How long {who} to come {_WAYS[share]}{where}: the median is {least} steps. "
                f"With {more}, runs would go about {MORE_PATIENCE} times as far."
            )
            break
    open_ended = [x.rule.name for x in outcomes if not (x.stable or x.selects_maximisers)]
    if open_ended and not is_noisy(best.game):
        yield (
            f"What is stable under {' or '.join(open_ended)}. Past listing that is known only for "
            "a rule that selects the top of a potential: binary-log-linear and metropolis do, if "
            "there is one and every move can be undone."
        )
    if untried := [x.rule.name for x in outcomes if x.rule.has_temperature and not x.alternatives]:
        yield (
            f"Whether another temperature suits {' or '.join(untried)} better. Trying them needs "
            "more patience, or a shorter horizon."
        )


def _rank(candidate: Candidate) -> tuple[float, float]:
    return _median(candidate).value, candidate.value


def _median(candidate: Candidate) -> Estimate:
    assert candidate.median_welfare is not None
    return candidate.median_welfare


def _chance(candidate: Candidate) -> Estimate:
    assert candidate.at_optimum is not None
    return candidate.at_optimum


def _is_ahead(best: Yardstick, one: Candidate, other: Candidate) -> bool:
    """By the median welfare or, where that is no worse, by the chance of the optimum."""
    gain = _median(one).value - _median(other).value
    if _median(other).is_below(_median(one)) and gain > _NEGLIGIBLE * best.way:
        return True
    return gain >= 0 and _chance(other).is_below(_chance(one))


def _format_result(best: Yardstick, candidate: Candidate) -> str:
    """Where the median run is, as a predicate."""
    shortfall = best.shortfall(_median(candidate))
    if shortfall.value == 0:
        return f"is at {best.name} with chance {_chance(candidate).format(fewest=2)}"
    return f"is typically {shortfall.format()} short of {best.name}"


def _standing(best: Yardstick, played: list[Candidate], leader: Candidate, horizon: int) -> str:
    result = f"After {plural(horizon, 'step')}, {leader.rule.name} {_format_result(best, leader)}."
    others = [candidate for candidate in played if candidate is not leader]
    level = [other.rule.name for other in others if not _is_ahead(best, leader, other)]
    if level:
        return f"{result} The runs show no clear lead over {' or '.join(level)}."
    if others:
        second = max(others, key=_rank)
        if _median(second).value == _median(leader).value < best.value:
            return f"{result} So is {second.rule.name}, but it is less often at {best.name}."
        return f"{result} It is ahead of {second.rule.name}, which {_format_result(best, second)}."
    return result


def _better_noise(
    best: Yardstick, T: float, leader: Candidate, others: list[Candidate]
) -> Iterator[str]:
    constant = max((candidate for candidate in others if not candidate.cools), key=_rank)
    cooled = max((candidate for candidate in others if candidate.cools), key=_rank, default=None)
    choice = leader
    if constant.T != T and _is_ahead(best, constant, leader):
        choice = constant
        yield (
            f"Temperature {format_number(T)} is a poor one for this horizon. "
            f"{constant.format_setting().capitalize()}, {constant.rule.name} "
            f"{_format_result(best, constant)}{_format_gain(constant, leader)}."
        )
    if cooled is not None and _is_ahead(best, cooled, choice):
        yield (
            f"Cooling does better{' still' * (choice is not leader)}. From "
            f"{format_number(cooled.T.first)} down to {format_number(cooled.T.last)}, "
            f"geometrically in {format_count(cooled.T.stages)} stages, {cooled.rule.name} "
            f"{_format_result(best, cooled)}{_format_gain(cooled, leader)}."
        )
        choice = cooled
    if choice is leader:
        yield "No other temperature that was tried, and no cooling, did clearly better."
    if math.inf == choice.T:
        yield "No rule was seen to beat play at random, so change the payoffs before the rule."
    else:
        yield f"Use {choice.format_choice()}."


def _format_gain(one: Candidate, other: Candidate) -> str:
    gain = _median(one).value - _median(other).value
    return f": a gain of about {format_about(gain)}" if gain > 0 else ""
