"""Where a comparison's rules end up as the noise vanishes, and the traps on the way."""

import pickle
from collections.abc import Sequence
from dataclasses import replace

from equisel.errors import InputError, TooLargeError
from equisel.games.game import Game
from equisel.games.noise import is_noisy
from equisel.games.structure import Objective
from equisel.markov.reachable_part import reachable_part
from equisel.markov.zero_noise.hierarchy import hierarchy
from equisel.markov.zero_noise.stability import stability
from equisel.numerics.budget import patience
from equisel.optimisation.maximisers import Maximisers, maximisers
from equisel.process.potential_maximisers import selects_maximisers
from equisel.rules.game_chain import chain
from equisel.rules.imitation import ImitationRule
from equisel.rules.memory import MemoryRule
from equisel.rules.rule import Rule
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.setting import Setting, can_list
from equisel.studies.yardstick import Yardstick

_TRAPS = 10
_OBJECTIVES: tuple[Objective, ...] = "welfare", "potential"


def with_zero_noise(outcome: Outcome, game: Game) -> Outcome:
    """A rule with memory, or one that imitates, may know its stable states with no listing."""
    try:
        if outcome.chain is not None:
            reached = reachable_part(outcome.chain, game.start)
            cycles = hierarchy(reached)
            traps = tuple(cycles.traps(_TRAPS))
            outcome = replace(outcome, traps=traps, critical_depth=cycles.critical_depth)
        elif isinstance(outcome.rule, MemoryRule | ImitationRule):
            reached = chain(game, outcome.rule)
        else:
            return outcome
        stable = stability(reached).stable
    except TooLargeError:
        return outcome
    except InputError as refusal:
        return replace(outcome, notes=(f"No stable states are given: {refusal}.",))
    return replace(outcome, stable=stable, stable_count=len(stable))


def with_maximisers(outcome: Outcome, game: Game, top: Maximisers | None) -> Outcome:
    """In a game too large to list. `top` is the potential's maximisers, where they were sought."""
    if outcome.stable is not None or not _selects_maximisers(game, outcome.rule):
        return outcome
    outcome = replace(outcome, selects_maximisers=True)
    if top is None or not top.optimum.proved:
        return outcome
    return replace(
        outcome, stable=top.states, stable_count=top.count, stable_are_counted=top.is_counted
    )


def selects_optima(game: Game, rules: Sequence[Rule]) -> bool:
    """Whether, past listing, one search finds both the optimum and some rule's stable states."""
    if not _needs_maximisers(game, rules) or game.welfare_scale != game.scale:
        return False
    welfare, potential = map(game.unconstrained().structure, _OBJECTIVES)
    return potential is not None and pickle.dumps(welfare) == pickle.dumps(potential)


def potential_maximisers(best: Yardstick, setting: Setting, seconds: float) -> Maximisers | None:
    """Where they are stable past listing, and there is hope of a proof."""
    game = best.game
    if selects_optima(game, setting.rules):
        return best.maximisers
    if not _needs_maximisers(game, setting.rules):
        return None
    welfare, potential = map(game.unconstrained().structure, _OBJECTIVES)
    # A potential is seldom easier than the welfare, unless it alone has a structure.
    if best.proved or (welfare is None and potential is not None):
        with patience(seconds):
            return maximisers(game, "potential", game.start, setting.seed)
    return None


def _needs_maximisers(game: Game, rules: Sequence[Rule]) -> bool:
    return not can_list(game) and any(_selects_maximisers(game, rule) for rule in rules)


def _selects_maximisers(game: Game, rule: Rule) -> bool:
    """Errors in the payoffs stay as the temperature falls, so they select nothing."""
    return not is_noisy(game) and selects_maximisers(game, rule, game.start)
