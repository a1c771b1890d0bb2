"""Several learning rules on one game, side by side."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.numerics.settings import temperature_of, whole_number
from equisel.process.game_chain import chain as chain_of
from equisel.progress import task
from equisel.rules.memory import MemoryRule
from equisel.rules.names import parse_rules
from equisel.rules.rule import Rule
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison
from equisel.studies.comparing.simulated import simulated_figures
from equisel.studies.comparing.solved import Figures, solved_figures, zero_noise_figures
from equisel.studies.setting import listed_chain, starting_at
from equisel.studies.side_by_side import side_by_side
from equisel.studies.trials import Trials, best_found, typical_loss

# At the chosen temperature a typical mistake has odds of at most exp(-4), about 1 in 50, and the
# deepest trap is left with odds of at most exp(-7), about 1 in 1,000.
_MISTAKE_EXPONENT, _TRAP_EXPONENT = 4, 7


def compare(
    game: Game,
    rules: Any = None,
    T: float | None = None,
    horizon: float | None = None,
    start: Any = None,
    seed: int = 0,
    threads: int | None = None,
) -> Comparison:
    """Where play ends up under each rule, by which path, and how long that takes.

    `rules` are rules or their names; the default is log-linear and Metropolis. With no `T`, a low
    temperature is chosen and stated. `horizon` adds figures for that number of steps. `start` is a
    state or "random"; the default is the game's own start, or else random. Figures are exact where
    the game can be listed, and are otherwise estimates from simulation with `seed`. Large jobs
    run on `threads`, by default one for each core.
    """
    game, rules = starting_at(game, start), parse_rules(rules)
    steps = None if horizon is None else whole_number(horizon, "the horizon")
    seed, given = whole_number(seed, "the seed"), None if T is None else temperature_of(T)
    threads = None if threads is None else whole_number(threads, "threads", 1)
    chains = [listed_chain(game, rule) for rule in rules]
    temperature = choose_temperature(game, rules, chains) if given is None else given
    best = best_found(game, seed)

    def solve(place: int) -> Figures:
        rule, chain = rules[place], chains[place]
        figures = {} if chain is None else solved_figures(game, chain, temperature, steps)
        if rule.has_temperature:
            figures |= zero_noise_figures(chain or chain_of(game, rule), chain is not None)
        return figures

    solved = side_by_side(solve, range(len(rules)), chains, "Solving", threads)
    outcomes = []
    with task("Comparing rules", len(rules)) as advance:
        for rule, chain, known in zip(rules, chains, solved, strict=True):
            trials = Trials(game, rule, seed, threads)
            figures = simulated_figures(trials, temperature, steps, best.welfare, known)
            if isinstance(rule, MemoryRule) and (remark := rule.remark(game, temperature)):
                figures["notes"] = (*figures.get("notes", ()), remark)
            outcomes.append(Outcome(rule, chain, **figures))
            advance(1)
    return Comparison(game, tuple(outcomes), temperature, given is None, steps, best, seed)


def choose_temperature(game: Game, rules: Sequence[Rule], chains: Sequence[Chain | None]) -> float:
    """The highest round temperature at which every rule makes mistakes rarely."""
    limits = []
    for rule, chain in zip(rules, chains, strict=True):
        if chain is not None:
            with suppress(InputError):
                limits.append(_quiet_temperature(chain))
        elif rule.has_temperature:
            limits.append((1 if rule.counts_mistakes else typical_loss(game)) / _MISTAKE_EXPONENT)
    limit = min(limits, default=math.inf)
    limit = limit if limit < math.inf else 1 / _MISTAKE_EXPONENT
    digit, power = f"{limit:.9e}"[0], f"{limit:.9e}".partition("e")[2]
    return float(f"{digit}e{power}")


def _quiet_temperature(chain: Chain) -> float:
    nesting, costs = chain.nesting, chain.graph.costs
    leaving = nesting.exit[nesting.classes]
    mistakes = leaving if np.isfinite(leaving).all() else costs[costs > 0]
    depth = nesting.exit[~nesting.holds_stable].max(initial=0)
    return nesting.scale.value(
        min(
            float(np.median(mistakes)) / _MISTAKE_EXPONENT if mistakes.size else math.inf,
            float(depth) / _TRAP_EXPONENT if depth > nesting.scale.tolerance else math.inf,
        )
    )
