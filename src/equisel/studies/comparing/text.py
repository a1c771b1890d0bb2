"""A comparison as plain words and small tables: for a terminal, and for the report."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from equisel.numerics.spelling import (
    cut_short,
    paragraph,
    plural,
    spell_count,
    spell_label,
    spell_number,
    spell_table,
)
from equisel.rules.binary_log_linear import BinaryLogLinear
from equisel.rules.log_linear import LogLinear
from equisel.rules.metropolis import Metropolis
from equisel.studies.comparing.outcome import MOST_LISTED, Outcome
from equisel.studies.comparing.verdict import spell_or_count, trap_rows
from equisel.studies.measure import Measure
from equisel.studies.setting import spell_start, welfare_span

if TYPE_CHECKING:
    from equisel.studies.comparing.result import Comparison

_EQUILIBRIA, _TRAPS, _SCATTERED = 4, 3, 0.05
_MOST_DIGITS = 14
_GIBBS_RULES = (LogLinear(), Metropolis(), BinaryLogLinear())


class Table(NamedTuple):
    rows: list[tuple[str, ...]]
    """The first is the header."""
    text_columns: int = 1


def comparison_text(comparison: "Comparison") -> str:
    blocks = ["\n".join(paragraph(line) for line in introduction(comparison))]
    for title, agreed in (("Where the rules agree", True), ("Where they differ", False)):
        points = [finding.text for finding in comparison.findings if finding.agreed == agreed]
        if points:
            blocks.append("\n".join([title, *(paragraph(point, "  - ") for point in points)]))
    blocks += [spell_table(*table, indent="") for table in tables(comparison)]
    return "\n\n".join([*blocks, "\n".join(map(paragraph, footnotes(comparison)))])


def introduction(comparison: "Comparison") -> Iterator[str]:
    game, best = comparison.game, spell_number(comparison.best_welfare, _welfare_digits(comparison))
    facts = [plural(game.states.players, "player"), plural(game.states.size, "state")]
    if comparison.listed:
        count = int(game.nash_mask().sum())
        equilibria = plural(count, "pure equilibrium", "pure equilibria")
        facts.append(equilibria if count else "no pure equilibrium")
    if comparison.has_potential is not None:
        facts.append("an exact potential" if comparison.has_potential else "no exact potential")
    yield f"{spell_label(game.title) or 'The game'}: {', '.join(facts)}."
    if comparison.listed:
        optima = game.optimum_mask().nonzero()[0]
        where = spell_or_count(game, game.states.take(optima[:4]), count=len(optima))
        yield f"The optimum has welfare {best}, at {where}."
    else:
        yield f"Too large to list, so its optimum is unknown. The best welfare found is {best}."
    why = " (chosen to make mistakes rare)" if comparison.T_was_chosen else ""
    yield f"Play starts from {spell_start(game)}, at temperature {spell_number(comparison.T)}{why}."


def tables(comparison: "Comparison") -> Iterator[Table]:
    yield _figures(comparison)
    if any(x.first_equilibria and not _is_scattered(x) for x in comparison.outcomes):
        yield _first_equilibria(comparison)
    if any(outcome.traps for outcome in comparison.outcomes):
        yield _traps(comparison)


def footnotes(comparison: "Comparison") -> Iterator[str]:
    basis = "All figures are exact."
    if not comparison.exact:
        basis = (
            f"Figures with a range are estimates from simulation (95% intervals, seed "
            f"{comparison.seed}); 'over' is a lower bound, where runs were cut off."
        )
    yield f"A step is one revision opportunity. {basis}"
    if any(outcome.traps for outcome in comparison.outcomes):
        yield "A trap holds play for about exp(exit/T) steps, and is toured in exp(mixing/T)."
    if all(map(_is_scattered, comparison.outcomes)):
        yield f"No one equilibrium came first in more than {_SCATTERED:.0%} of the runs."
    for outcome in comparison.outcomes:
        yield from (f"{outcome.rule.name}: {note}" for note in outcome.notes)


def _welfare_digits(comparison: "Comparison") -> int:
    """Six, and more where welfares have digits in common: enough to tell equilibria apart."""
    best, span = comparison.best_welfare, welfare_span(comparison.game)
    common = int(math.log10(abs(best) / span)) if span and abs(best) > span else 0
    firsts = (x for outcome in comparison.outcomes for x in outcome.first_equilibria[:_EQUILIBRIA])
    welfares = {best, *(first.welfare for first in firsts)}
    return max(
        range(min(6 + common, _MOST_DIGITS), _MOST_DIGITS + 1),
        key=lambda digits: len({spell_number(welfare, digits) for welfare in welfares}),
    )


def _is_scattered(outcome: Outcome) -> bool:
    """Whether the runs met too many equilibria for any one's chance to be worth a row."""
    chances = [first.probability for first in outcome.first_equilibria[:1]]
    return any(not chance.exact and chance.value <= _SCATTERED for chance in chances)


def _figures(comparison: "Comparison") -> Table:
    outcomes, optimum = comparison.outcomes, comparison.optimum_name
    horizon, fine = f"step {spell_count(comparison.horizon or 0)}", _welfare_digits(comparison)
    rows = [("Rule", *(outcome.rule.name for outcome in outcomes))]
    rows.append(("  stable states", *(_stable(comparison, outcome) for outcome in outcomes)))
    for name, label, digits in (
        ("time_to_nash", "mean steps to a Nash equilibrium", 9),
        ("time_to_optimum", f"mean steps to {optimum}", 9),
        ("first_welfare", "mean welfare of the first equilibrium", fine),
        ("long_run_at_optimum", f"long-run share of steps at {optimum}", 6),
        ("optimum_by_horizon", f"chance to reach {optimum} by {horizon}", 6),
        ("optimum_at_horizon", f"chance to be there at {horizon}", 6),
        ("welfare_at_horizon", f"mean welfare at {horizon}", fine),
    ):
        measures = [outcome.measures()[name] for outcome in outcomes]
        if any(measures):
            rows.append((f"  {label}", *(_cell(measure, digits) for measure in measures)))
    return Table(rows)


def _stable(comparison: "Comparison", outcome: Outcome) -> str:
    game, rule = comparison.game, outcome.rule
    if outcome.stable is not None:
        return spell_or_count(game, outcome.stable, 22)
    has_gibbs_law = rule in _GIBBS_RULES and not game.is_constrained
    return "top of the potential" if has_gibbs_law and comparison.has_potential else "unknown"


def _first_equilibria(comparison: "Comparison") -> Table:
    outcomes = comparison.outcomes
    firsts = [first for outcome in outcomes for first in outcome.first_equilibria]
    firsts.sort(key=lambda first: -round(first.probability.log, 9))
    welfares = {first.state: first.welfare for first in firsts}
    laws = [{x.state: x.probability for x in outcome.first_equilibria} for outcome in outcomes]
    shown = list(welfares)[: _EQUILIBRIA + (len(welfares) == _EQUILIBRIA + 1)]
    digits, unlisted = _welfare_digits(comparison), [x.unlisted_first_chance for x in outcomes]
    rows = [("Chance to be reached first", "welfare", *(x.rule.name for x in outcomes))]
    for state in shown:
        label = cut_short(comparison.game.states.spell(state), 30)
        chances = (_cell(law.get(state), 4, _absent(law)) for law in laws)
        rows.append((f"  {label}", spell_number(welfares[state], digits), *chances))
    if len(welfares) > len(shown):
        rest = (sum(p.value for state, p in law.items() if state not in shown) for law in laws)
        others = "all others" if any(unlisted) else plural(len(welfares) - len(shown), "other")
        totals = (spell_number(sum(parts), 4) for parts in zip(rest, unlisted, strict=True))
        rows.append((f"  {others}", "", *totals))
    return Table(rows)


def _absent(law: dict[object, Measure]) -> str:
    if not law:
        return "-"
    if len(law) == MOST_LISTED:
        return f"under {1 / MOST_LISTED:g}"
    return "0" if next(iter(law.values())).exact else "not seen"


def _traps(comparison: "Comparison") -> Table:
    listed = {
        x.rule.name: trap_rows(x)[:_TRAPS] for x in comparison.outcomes if x.traps is not None
    }
    first, *others = listed.values()
    if len(listed) == len(comparison.outcomes) and all(rows == first for rows in others):
        title = "Deepest traps, under each rule" if others else "Deepest traps"
        return Table([(title, "exit", "mixing"), *((f"  {trap}", *rest) for trap, *rest in first)])
    rows: list[tuple[str, ...]] = [("Deepest traps", "", "exit", "mixing")]
    for name, traps in listed.items():
        for place, trap in enumerate(traps[:2] or [("none", "", "")]):
            rows.append((f"  {'' if place else name}", *trap))
    return Table(rows, text_columns=2)


def _cell(measure: Measure | None, digits: int, missing: str = "-") -> str:
    return missing if measure is None else measure.spell(digits)
