"""What a study is asked about: a game, a start, and whether its states can be listed."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.games.noise import is_noisy
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.rules.game_chain import chain as chain_of
from equisel.rules.names import Rules, parse_rules
from equisel.rules.rule import NoChainError, Rule
from equisel.validation import Seed, seed_of, whole_number

# Past these sizes an exact study would take minutes, and simulation answers sooner.
MOST_CHOICES = 5 * 10**7
PATIENCE = 60.0
"""The seconds of one core that a study may take, unless `patience` says otherwise."""
OPTIMUM_SHARE = 1 / 4
SIMULATION_SHARE = 1 / 2


@dataclass(frozen=True)
class Setting:
    """The arguments that `compare` and `tune` share, checked."""

    rules: Sequence[Rule]
    seed: int
    threads: int | None
    executor: Executor | None


def read_setting(
    rules: Rules, seed: Seed, threads: int | None, executor: Executor | None
) -> Setting:
    if threads is not None and executor is not None:
        raise InputError("give threads or an executor, not both")
    threads = None if threads is None else whole_number(threads, "threads", 1)
    return Setting(parse_rules(rules), seed_of(seed), threads, executor)


def starting_at(game: Game, start: State) -> Game:
    """The game with `start` as its own: a state, "random", or None to keep the one it has."""
    require_game(game)
    if start is None:
        return game
    return game.named(game.title, None if isinstance(start, str) and start == "random" else start)


def can_list(game: Game) -> bool:
    return game.states.size * sum(game.shape) <= MOST_CHOICES


def counted(game: Game, rules: Sequence[Rule]) -> Game:
    """The game with its like players counted, if the rules allow it and that lets it be listed."""
    if can_list(game) or is_noisy(game) or not all(rule.is_anonymous() for rule in rules):
        return game
    lumped = game.lumped
    return lumped if lumped is not None and can_list(lumped) else game


def welfare_span(game: Game) -> float | None:
    """The best welfare less the worst, where the game can be listed."""
    return float(np.ptp(game.welfares())) if can_list(game) else None


def listed_chain(game: Game, rule: Rule) -> Chain | None:
    """The rule's chain, built; or None where the rule has none, or it is too large."""
    if not (rule.has_temperature and can_list(game)):
        return None
    try:
        chain = chain_of(game, rule)
        if chain.states.size > MOST_CHOICES // 10 or len(chain.graph.targets) > 2 * MOST_CHOICES:
            return None
    except (NoChainError, TooLargeError):
        return None
    return chain


def format_start(game: Game) -> str:
    if game.start is None:
        return "a uniformly random state"
    spelled = game.states.format(game.start)
    return spelled if len(spelled) <= 48 else "the given state"
