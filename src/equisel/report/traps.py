"""The main traps of a comparison, each on the game's own picture, and the cycles behind them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, TypeVar

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.estimate import Estimate
from equisel.formatting import cut_short, format_count, plural
from equisel.markov.chain import Chain
from equisel.markov.reachable_part import reachable_part
from equisel.markov.states import State
from equisel.markov.zero_noise.hierarchy import Hierarchy, hierarchy
from equisel.markov.zero_noise.stability import stability
from equisel.metastability.escape import Escape, escape, format_players
from equisel.numerics.budget import patience
from equisel.plot import who_differs
from equisel.report.section import Section
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison

_Trap = TypeVar("_Trap")
_MOST_TRAPS = 3
_ESCAPE_SECONDS = 0.5
_NAMED_PLAYERS = 8
_SHORT_STATE = 12
_ALL_LEVELS = 8
_SOME_LEVELS = 4
# Each level, and each arrow of the resistance tree, takes a pass over all the moves.
_MOST_MOVES = 2 * 10**6


def main_traps(comparison: Comparison) -> Iterator[Section]:
    return _deepest_traps(comparison) if comparison.listed else _met_traps(comparison)


def _in_turn(
    comparison: Comparison, traps: Callable[[Outcome], Sequence[_Trap]]
) -> Iterator[tuple[Outcome, _Trap]]:
    """Every rule's first trap, then every rule's second, and so on."""
    for place, outcome in product(range(_MOST_TRAPS), comparison.outcomes):
        yield from ((outcome, trap) for trap in traps(outcome)[place : place + 1])


def _met_traps(comparison: Comparison) -> Iterator[Section]:
    """Those that runs ended in: each rule's commonest first."""
    ranked = list(_in_turn(comparison, lambda outcome: outcome.large_traps))
    for number, (outcome, trap) in enumerate(ranked[:_MOST_TRAPS], 1):
        words = f"Under {outcome.rule.name}. {trap.describe(comparison.yardstick)}"
        yield _section(comparison, number, trap.state, trap.escape, words)


def _deepest_traps(comparison: Comparison) -> Iterator[Section]:
    """A trap that several rules share is shown once."""
    shared: dict[tuple[State, str], list[Outcome]] = {}
    for outcome, trap in _in_turn(comparison, lambda outcome: outcome.traps or ()):
        shared.setdefault((trap.bottom[0], trap.format_heights()[0]), []).append(outcome)
    for number, ((state, depth), found) in enumerate(list(shared.items())[:_MOST_TRAPS], 1):
        outcome = found[0]
        rules = " and ".join(dict.fromkeys(x.rule.name for x in found))
        unit = "counted in mistakes" if outcome.rule.counts_mistakes else "in units of payoff"
        words = [
            f"Under {rules} its depth is {depth}, {unit}: at a low temperature T, it holds play "
            f"for the order of exp({depth} / T) steps."
        ]
        way = _way_out(outcome, state)
        if way is not None and way.movers:
            who = format_players(comparison.game, way.movers, _NAMED_PLAYERS)
            words.append(f"One way out moves {who}.")
        yield _section(comparison, number, state, way, " ".join(words))


def _way_out(outcome: Outcome, state: State) -> Escape | None:
    if outcome.chain is not None and outcome.chain.states.projection is None:
        with patience(_ESCAPE_SECONDS), suppress(InputError, TooLargeError):
            return escape(outcome.chain, state)
    return None


def _section(
    comparison: Comparison, number: int, state: State, way: Escape | None, words: str
) -> Section:
    game = comparison.game
    best = comparison.yardstick
    shortfall = best.shortfall(Estimate(game.welfare(state)))
    cost = f"{shortfall.format()} short of {best.name}"
    if shortfall.value <= 0:
        cost = f"as good as {best.name}, but play does not stay"
    name = game.states.format(state)
    name = f", at {name}" if cut_short(name, _SHORT_STATE) == name else ""
    section = Section(f"Trap {number}{name}: {cost}", [words])
    if way is None or not way.path:
        section.add(partial(game.plot, state=state), f"Trap {number}")
    else:
        moving = way.movers or who_differs(game, state, way.path[-1])
        section.add(partial(game.plot, state=state, moving=moving), f"Trap {number}")
        section.add(way.plot)
    return section


def cycle_sections(comparison: Comparison) -> Iterator[Section]:
    for chain, outcomes in _groups(comparison):
        section = Section(f"Cycles under {' and '.join(x.rule.name for x in outcomes)}")
        cycles = hierarchy(chain)
        section.add(cycles.plot)
        if len(chain.graph.targets) > _MOST_MOVES:
            section.remarks.append(
                f"With {plural(chain.states.size, 'state')}, the resistance tree and the levels "
                "take seconds each, and are left out. In Python, es.stability(chain).plot() and "
                "es.hierarchy(chain).level(k).plot() draw them."
            )
            yield section
            continue
        section.add(stability(chain).plot)
        levels = _telling_levels(cycles)
        for level in levels:
            section.add(cycles.level(level).plot)
        if len(levels) < cycles.root.order:
            section.remarks.append(
                f"Shown: {len(levels)} of {format_count(cycles.root.order)} levels"
                + (", where the deepest traps form and end." if cycles.traps(1) else ".")
            )
        yield section


def _groups(comparison: Comparison) -> list[tuple[Chain, list[Outcome]]]:
    """Each chain, with the rules whose moves have its costs."""
    groups: list[tuple[Chain, list[Outcome]]] = []
    for outcome in comparison.outcomes:
        if outcome.chain is None or outcome.critical_depth is None:
            continue
        reached = reachable_part(outcome.chain, comparison.start)
        alike = next((outcomes for chain, outcomes in groups if _same_costs(chain, reached)), [])
        if not alike:
            groups.append((reached, alike))
        alike.append(outcome)
    return groups


def _same_costs(one: Chain, other: Chain) -> bool:
    pairs: Iterator[Any] = zip(one.graph.arrays, other.graph.arrays, strict=True)
    return one.graph.scale == other.graph.scale and all(np.array_equal(*pair) for pair in pairs)


def _telling_levels(cycles: Hierarchy) -> list[int]:
    if cycles.root.order <= _ALL_LEVELS:
        return list(range(cycles.root.order))
    traps = cycles.traps(_SOME_LEVELS - 1)
    last = max((trap.parent.order - 1 for trap in traps if trap.parent), default=0)
    return sorted({last, *(trap.order for trap in traps)})
