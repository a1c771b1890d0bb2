"""What a study is asked about: a game, a start, and whether its states can be listed."""

from typing import Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.process.game_chain import chain as chain_of
from equisel.rules.rule import Rule

# Past these sizes an exact study would take minutes, and simulation answers sooner.
MOST_CHOICES = 5 * 10**7
PATIENCE_SECONDS = 20.0


def starting_at(game: Game, start: Any) -> Game:
    """The game with `start` as its own: a state, "random", or None to keep the one it has."""
    require_game(game)
    if start is None:
        return game
    return game.named(game.title, None if isinstance(start, str) and start == "random" else start)


def can_list(game: Game) -> bool:
    return game.states.size * sum(game.shape) <= MOST_CHOICES


def welfare_span(game: Game) -> float | None:
    """The best welfare less the worst, where the game can be listed."""
    return float(np.ptp(game.welfares())) if can_list(game) else None


def listed_chain(game: Game, rule: Rule) -> Chain | None:
    """The rule's chain, built; or None where the rule has none, or it is too large."""
    if not (rule.has_temperature and can_list(game)):
        return None
    chain = chain_of(game, rule)
    try:
        if chain.states.size > MOST_CHOICES // 10 or len(chain.graph.targets) > 2 * MOST_CHOICES:
            return None
    except TooLargeError:
        return None
    return chain


def spell_start(game: Game) -> str:
    if game.start is None:
        return "a uniformly random state"
    spelled = game.states.spell(game.start)
    return spelled if len(spelled) <= 48 else "the given state"
