"""A comparison of designs as plain words and two tables: for a terminal, and for the report."""

from collections.abc import Iterator

from equisel.estimate import Estimate
from equisel.formatting import format_label, format_number, format_table, paragraph, plural
from equisel.studies.comparing.text import Table
from equisel.studies.designs.evidence import Design, DesignEvidence, Standing
from equisel.studies.setting import format_start
from equisel.studies.yardstick import Yardstick

# Exact means that are closer than this share of the way from the start to the optimum are level.
_LEVEL = 1e-6


def designs_text(comparison: DesignEvidence) -> str:
    blocks = ["\n".join(map(paragraph, introduction(comparison)))]
    blocks.append("\n".join(["Verdict", *(paragraph(x, "  - ") for x in verdict(comparison))]))
    blocks += [format_table(*table, indent="") for table in tables(comparison)]
    return "\n\n".join([*blocks, "\n".join(map(paragraph, footnotes(comparison)))])


def introduction(comparison: DesignEvidence) -> Iterator[str]:
    game = comparison.yardstick.game
    yield (
        f"{format_label(game.title) or 'The problem'}: {plural(len(comparison.designs), 'design')} "
        f"for {plural(game.states.players, 'player')}, with one objective."
    )
    yield comparison.yardstick.summary()
    why = " (chosen, since no horizon was given)" * comparison.horizon_was_chosen
    steps = plural(comparison.horizon, "step")
    yield f"Play starts from {format_start(game)}, and is judged after {steps}{why}."


def verdict(comparison: DesignEvidence) -> Iterator[str]:
    best = comparison.yardstick
    standings = comparison.standings()
    if standings:
        yield f"The design {_ranking(best, standings)}"
    tuned = comparison.standings(tuned=True)
    at_first = {standing.design: standing for standing in standings}
    if any(x.design in at_first and _is_ahead(best, x, at_first[x.design]) for x in tuned):
        yield f"With the temperature tuned too, {_ranking(best, tuned)}"
    if missing := [x.name for x in comparison.designs if x.name not in comparison.ranking]:
        yield (
            f"The budget gave no welfare at the horizon for {format_names(missing)}. Use a shorter "
            "horizon, or more patience."
        )
    yield from _long_run(comparison)


def _ranking(best: Yardstick, standings: list[Standing]) -> str:
    leader, *others = standings
    choice = leader.candidate.format_choice()
    text = f"{format_label(leader.design)}, under {choice}, {_format_result(best, leader)}."
    level = [other.design for other in others if not _is_ahead(best, leader, other)]
    if level and all(standing.welfare.exact for standing in standings):
        text += f" It is level with {format_names(level)}."
    elif level:
        text += f" The runs show no clear lead over {format_names(level, 'or')}."
    behind = [x for x in others if x.design not in level]
    if behind:
        results = (f"{format_label(x.design)}, which {_format_result(best, x)}" for x in behind)
        text += f" It is ahead of {'; and of '.join(results)}."
    return text


def _is_ahead(best: Yardstick, one: Standing, other: Standing) -> bool:
    gain = one.welfare.value - other.welfare.value
    return other.welfare.is_below(one.welfare) and gain > _LEVEL * best.way


def _format_result(best: Yardstick, standing: Standing) -> str:
    shortfall = best.shortfall(standing.welfare)
    how = "typically" if standing.welfare is standing.candidate.median_welfare else "on average"
    if shortfall.ends == (0, 0):
        return f"{how} ends at {best.name}"
    return f"{how} ends {shortfall.format(4)} short of {best.name}"


def _long_run(comparison: DesignEvidence) -> Iterator[str]:
    """Only of designs whose stable states are known under every rule."""
    best = comparison.yardstick
    for design in comparison.designs:
        known = [ends for ends in design.stable_welfares if ends]
        if len(known) < len(design.outcomes):
            continue
        least = best.shortfall(Estimate(max(high for _, high in known))).value
        most = best.shortfall(Estimate(min(low for low, _ in known))).value
        are_all = all(outcome.lists_all_stable for outcome in design.outcomes)
        states = "the stable states" if are_all else "the stable states that were listed"
        amount = _format_range(least, most)
        result = f"are {amount} short of {best.name}" if most else f"attain {best.name}"
        yield f"In the long run under {format_label(design.name)}, {states} {result}."


def tables(comparison: DesignEvidence) -> Iterator[Table]:
    kind = "median" if comparison.by_median else "mean"
    rows = [("design", "rule", "T", f"{kind} welfare", "shortfall", "stable welfare")]
    for design in comparison.designs:
        for outcome, stable in zip(design.outcomes, design.stable_welfares, strict=True):
            welfare = comparison.welfare_of(outcome)
            shortfall = comparison.shortfall(welfare)
            T = format_number(design.T) if outcome.rule.has_temperature else "-"
            value = format_number(welfare.value, 7) if welfare else "-"
            gap = shortfall.format(4) if shortfall else "-"
            ends = _format_range(*stable) if stable else "unknown"
            rows.append((format_label(design.name), outcome.rule.name, T, value, gap, ends))
    yield Table(rows, 2)
    header = "design", "price of anarchy", "price of stability"
    yield Table([header, *map(_prices, comparison.designs)])


def _prices(design: Design) -> tuple[str, ...]:
    prices = design.price_of_anarchy, design.price_of_stability
    return format_label(design.name), *("-" if price is None else str(price) for price in prices)


def footnotes(comparison: DesignEvidence) -> Iterator[str]:
    designs = comparison.designs
    if comparison.exact:
        yield "The welfares are exact. A step is one revision opportunity."
    else:
        yield (
            f"A shortfall with a range is an estimate from simulation (95% interval, seed "
            f"{comparison.seed}). A step is one revision opportunity."
        )
    if designs[0].T_was_chosen:
        yield (
            "Each design's temperature was chosen to make mistakes rare in its own payoffs, or is "
            "the lowest of them, where that does better for certain."
        )
    prices = [x for one in designs for x in (one.price_of_anarchy, one.price_of_stability)]
    if not all(price is None or price.exact for price in prices):
        yield "A price with a range lies within it for certain."
    if None in prices:
        yield (
            "A price is left out where no pure equilibrium was found, or where its welfare and "
            "the optimum are not both gains or both costs."
        )


def _format_range(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(format_number(end, 7) for end in (low, high)))


def format_names(names: list[str], word: str = "and") -> str:
    return f" {word} ".join(map(format_label, names))
