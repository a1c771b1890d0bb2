"""A comparison as plain words and small tables: for a terminal, and for the report."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from equisel.estimate import Estimate
from equisel.formatting import (
    cut_short,
    format_count,
    format_label,
    format_number,
    format_table,
    paragraph,
    plural,
)
from equisel.games.game import Game
from equisel.games.lumped_game import LumpedGame
from equisel.studies.comparing.evidence import Evidence
from equisel.studies.comparing.long_states import changes_note, format_changes, has_long_states
from equisel.studies.comparing.outcome import MOST_LISTED, Outcome
from equisel.studies.comparing.verdict import format_or_count, format_stable, trap_rows
from equisel.studies.setting import format_start, welfare_span
from equisel.studies.traps import TRAP_NOTE
from equisel.studies.trials import round_steps
from equisel.studies.yardstick import format_about

_EQUILIBRIA = 4
_TRAPS = 3
_MOST_DIGITS = 14


class Table(NamedTuple):
    rows: Sequence[tuple[str, ...]]
    """The first is the header."""
    text_columns: int = 1


def comparison_text(comparison: Evidence) -> str:
    blocks = ["\n".join(paragraph(line) for line in introduction(comparison))]
    for title, points in summaries(comparison).items():
        blocks.append("\n".join([title, *(paragraph(point, "  - ") for point in points)]))
    blocks += [format_table(*table, indent="") for table in tables(comparison)]
    return "\n\n".join([*blocks, "\n".join(map(paragraph, footnotes(comparison)))])


def summaries(comparison: Evidence) -> dict[str, list[str]]:
    """Lists of sentences, by heading."""
    findings = comparison.findings
    lists = {
        "Verdict": comparison.verdict,
        "Where the rules agree": [finding.text for finding in findings if finding.agreed],
        "Where they differ": [finding.text for finding in findings if not finding.agreed],
        "Traps that the runs end in": [
            f"{outcome.rule.name}: {trap.describe(comparison.yardstick)}"
            for outcome in comparison.outcomes
            for trap in outcome.large_traps
        ],
        "Still unknown": comparison.unknowns,
    }
    return {title: points for title, points in lists.items() if points}


def introduction(comparison: Evidence) -> Iterator[str]:
    game = comparison.game
    facts = [plural(game.states.players, "player"), plural(game.states.size, "state")]
    if isinstance(game, LumpedGame):
        facts[-1] += " with like players counted together"
    if comparison.listed:
        count = int(game.nash_mask().sum())
        equilibria = plural(count, "pure equilibrium", "pure equilibria")
        facts.append(equilibria if count else "no pure equilibrium")
    if comparison.has_potential is not None:
        facts.append("an exact potential" if comparison.has_potential else "no exact potential")
    yield f"{format_label(game.title) or 'The game'}: {', '.join(facts)}."
    yield _format_best(comparison)
    start = format_start(game)
    if not comparison.listed and game.start is None:
        start += f" (mean welfare about {format_about(comparison.yardstick.start_welfare)})"
    elif not comparison.listed:
        start += f" (welfare {format_number(comparison.yardstick.start_welfare, 9)})"
    why = " (chosen to make mistakes rare)" if comparison.T_was_chosen else ""
    if any(outcome.rule.has_temperature for outcome in comparison.outcomes):
        start += f", at temperature {format_number(comparison.T)}{why}"
    yield f"Play starts from {start}."
    if comparison.horizon_was_chosen and comparison.horizon:
        steps = plural(comparison.horizon, "step")
        yield f"No horizon was given, so the rules are judged after {steps}."


def _format_best(comparison: Evidence) -> str:
    best = comparison.yardstick
    if not comparison.listed:
        return best.summary()
    optima = best.mask.nonzero()[0]
    game = best.game
    where = format_or_count(game, game.states.take(optima[:4]), _room(game), len(optima))
    return best.summary(_welfare_digits(comparison), f", at {where}")


def tables(comparison: Evidence) -> Iterator[Table]:
    yield _figures(comparison)
    if comparison.listed and any(x.first_equilibria for x in comparison.outcomes):
        yield _first_equilibria(comparison)
    if any(outcome.traps for outcome in comparison.outcomes):
        yield _traps(comparison)


def footnotes(comparison: Evidence) -> Iterator[str]:
    basis = "All figures are exact."
    if not comparison.exact:
        basis = (
            f"Figures with a range are estimates from simulation (95% intervals, seed "
            f"{comparison.seed}); 'over' is a lower bound, where runs were cut off."
        )
    yield f"A step is one revision opportunity. {basis}"
    rules = [outcome.rule for outcome in comparison.outcomes]
    together = [rule.name for rule in rules if round_steps(comparison.game, rule) == 1]
    if 0 < len(together) < len(rules):
        yield (
            f"Under {' or '.join(together)}, every player has a chance to revise in each step. "
            "Under the rest, one player has."
        )
    if any(outcome.traps for outcome in comparison.outcomes):
        yield "A trap holds play for about exp(exit/T) steps, and is toured in exp(mixing/T)."
    names_states = any(x.traps or x.first_equilibria for x in comparison.outcomes)
    if comparison.listed and names_states and has_long_states(comparison.yardstick):
        yield changes_note(comparison.yardstick)
    if not comparison.listed:
        yield (
            f"The way runs from the start's welfare to {comparison.yardstick.name}, and a "
            "shortfall is the welfare still to gain. 'Typically' is the median. Play is at rest "
            "when no player gains by a move that it is allowed."
        )
    if any(outcome.large_traps for outcome in comparison.outcomes):
        yield TRAP_NOTE
    for outcome in comparison.outcomes:
        yield from (f"{outcome.rule.name}: {note}" for note in outcome.notes)


def _welfare_digits(comparison: Evidence) -> int:
    """Six, and more where welfares have digits in common: enough to tell equilibria apart."""
    best = comparison.best_welfare
    span = welfare_span(comparison.game)
    common = int(math.log10(abs(best) / span)) if span and abs(best) > span else 0
    firsts = (x for outcome in comparison.outcomes for x in outcome.first_equilibria[:_EQUILIBRIA])
    welfares = {best, *(first.welfare for first in firsts)}
    return max(
        range(min(6 + common, _MOST_DIGITS), _MOST_DIGITS + 1),
        key=lambda digits: len({format_number(welfare, digits) for welfare in welfares}),
    )


def _figures(comparison: Evidence) -> Table:
    outcomes = comparison.outcomes
    rows = [("Rule", *(outcome.rule.name for outcome in outcomes))]
    rows.append(("  stable states", *(format_stable(comparison.game, x, 22) for x in outcomes)))
    for row in _listed_rows(comparison) if comparison.listed else _large_rows(comparison):
        figures = [outcome.measures()[row.figure] for outcome in outcomes]
        if row.is_shortfall:
            figures = [figure and comparison.yardstick.shortfall(figure) for figure in figures]
        if any(figures):
            rows.append((f"  {row.label}", *(_cell(figure, row.digits) for figure in figures)))
    return Table(rows)


class _Row(NamedTuple):
    figure: str
    label: str
    digits: int = 6
    is_shortfall: bool = False


def _listed_rows(comparison: Evidence) -> list[_Row]:
    best = comparison.yardstick.name
    horizon = f"step {format_count(comparison.horizon or 0)}"
    fine = _welfare_digits(comparison)
    return [
        _Row("time_to_rest", "mean steps to rest, where no allowed move gains", 9),
        _Row("time_to_nash", "mean steps to a Nash equilibrium", 9),
        _Row("median_time_to_rest", "median steps to rest"),
        _Row("time_to_optimum", f"mean steps to {best}", 9),
        _Row("median_time_to_optimum", f"median steps to {best}"),
        _Row("first_welfare", "mean welfare of the first equilibrium", fine),
        _Row("long_run_at_optimum", f"long-run share of steps at {best}"),
        _Row("optimum_by_horizon", f"chance to reach {best} by {horizon}"),
        _Row("optimum_at_horizon", f"chance to be there at {horizon}"),
        _Row("welfare_at_horizon", f"mean welfare at {horizon}", fine),
    ]


def _large_rows(comparison: Evidence) -> list[_Row]:
    horizon = f"step {format_count(comparison.horizon or 0)}"
    return [
        _Row("median_welfare_at_horizon", f"median shortfall at {horizon}", is_shortfall=True),
        _Row("optimum_by_horizon", "chance to come all the way by then"),
        _Row("median_time_to_90", "median steps to come 90% of the way"),
        _Row("median_time_to_99", "  99% of the way"),
        _Row("median_time_to_optimum", "  all the way"),
        _Row("median_time_to_rest", "median steps to rest"),
        _Row("noiseless_time_to_rest", "  without noise"),
        _Row("median_welfare_at_rest", "median shortfall at rest", is_shortfall=True),
        _Row("noiseless_welfare_at_rest", "median shortfall at noiseless rest", is_shortfall=True),
    ]


def _first_equilibria(comparison: Evidence) -> Table:
    outcomes = comparison.outcomes
    firsts = [first for outcome in outcomes for first in outcome.first_equilibria]
    firsts.sort(key=lambda first: -round(first.probability.log, 9))
    welfares = {first.state: first.welfare for first in firsts}
    laws = [{x.state: x.probability for x in outcome.first_equilibria} for outcome in outcomes]
    shown = list(welfares)[: _EQUILIBRIA + (len(welfares) == _EQUILIBRIA + 1)]
    digits = _welfare_digits(comparison)
    unlisted = [x.unlisted_first_chance for x in outcomes]
    rows = [("Chance to be reached first", "welfare", *(x.rule.name for x in outcomes))]
    for state in shown:
        label = cut_short(comparison.game.states.format(state), _room(comparison.game) // 2 + 10)
        if has_long_states(comparison.yardstick):
            label = format_changes(comparison.yardstick, state)
        chances = (_cell(law.get(state), 4, _absent(law)) for law in laws)
        rows.append((f"  {label}", format_number(welfares[state], digits), *chances))
    if len(welfares) > len(shown) and all(first.probability.exact for first in firsts):
        rest = (sum(p.value for state, p in law.items() if state not in shown) for law in laws)
        others = "all others" if any(unlisted) else plural(len(welfares) - len(shown), "other")
        totals = (format_number(sum(parts), 4) for parts in zip(rest, unlisted, strict=True))
        rows.append((f"  {others}", "", *totals))
    return Table(rows)


def _absent(law: dict[object, Estimate]) -> str:
    if not law:
        return "-"
    if len(law) == MOST_LISTED:
        return f"under {1 / MOST_LISTED:g}"
    return "0" if next(iter(law.values())).exact else "not seen"


def _traps(comparison: Evidence) -> Table:
    outcomes = [outcome for outcome in comparison.outcomes if outcome.traps is not None]
    listed = {outcome.rule.name: _trap_rows(comparison, outcome) for outcome in outcomes}
    first, *others = (trap_rows(outcome)[:_TRAPS] for outcome in outcomes)
    if len(listed) == len(comparison.outcomes) and all(rows == first for rows in others):
        title = "Deepest traps, under each rule" if others else "Deepest traps"
        shared = ((f"  {trap}", *rest) for trap, *rest in listed[outcomes[0].rule.name])
        return Table([(title, "exit", "mixing"), *shared])
    rows: list[tuple[str, ...]] = [("Deepest traps", "", "exit", "mixing")]
    for name, traps in listed.items():
        for place, trap in enumerate(traps[:2] or [("none", "", "")]):
            rows.append((f"  {'' if place else name}", *trap))
    return Table(rows, text_columns=2)


def _trap_rows(comparison: Evidence, outcome: Outcome) -> list[tuple[str, str, str]]:
    best = comparison.yardstick
    if not has_long_states(best):
        return trap_rows(outcome)[:_TRAPS]
    traps = (outcome.traps or ())[:_TRAPS]
    return [(f"around {format_changes(best, x.bottom[0])}", *x.format_heights()) for x in traps]


def _room(game: Game) -> int:
    """For states in a sentence. Counts take words, and cannot be told from their first part."""
    return 90 if isinstance(game, LumpedGame) else 40


def _cell(measure: Estimate | None, digits: int, missing: str = "-") -> str:
    return missing if measure is None else measure.format(digits, 2)
