"""All that this layer asks of chains, games and rules, beyond their moves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.moves import Moves
from equisel.markov.states import State
from equisel.process.played_chain import PlayedChain
from equisel.process.played_moves import MoveTable, PlayedMoves
from equisel.process.potential_maximisers import selects_maximisers
from equisel.process.revision_chain import RevisionChain
from equisel.rules.revision import RevisionRule

# An energy is a sum of gains, and each has the rounding of two payoffs.
SUMMED_ROUNDINGS = 32


def game_of_players(chain: Chain) -> Game | None:
    """The game, where the chain's states are its profiles."""
    if isinstance(chain, PlayedChain) and chain.states is chain.game.states:
        return None if chain.game.states.is_lumped else chain.game
    return None


def gibbs_game(chain: Chain, start: State) -> Game | None:
    """The game, where the rule has the Gibbs law of its potential on all that `start` leads to."""
    if isinstance(chain, PlayedChain) and isinstance(chain.rule, RevisionRule):
        return chain.game if selects_maximisers(chain.game, chain.rule, start) else None
    return None


def table_by_player(chain: Chain, moves: Moves) -> MoveTable | None:
    """What gives one player's moves at a time, where one player is drawn to revise."""
    if game_of_players(chain) and isinstance(moves, PlayedMoves) and type(moves.table) is MoveTable:
        return moves.table
    return None


def reads_own_gains(chain: Chain) -> bool:
    """Whether a player's chances change only with its own gains, as an imitator's do not."""
    return type(chain) is RevisionChain


def clock_spread(chain: Chain) -> float:
    """The log of how much likelier one player is to revise than another."""
    clocks = getattr(getattr(chain, "rule", None), "clocks", None)
    return 0.0 if clocks is None else float(np.ptp(np.log(clocks)))


def tolerance_at(game: Game, state: State) -> float:
    """In ticks: how near to the state's own a potential may be, and still tie with it."""
    scale = game.scale
    largest = float(np.nanmax(np.abs(game.payoffs(state)))) if scale.relative_tolerance else 0.0
    return SUMMED_ROUNDINGS * (scale.tolerance + scale.relative_tolerance * largest)


def beats(game: Game, start: State) -> Callable[[State], bool]:
    """Whether a state has a higher potential than `start`."""
    own = game.potential(start)
    rounding = game.scale.relative_tolerance * abs(own)
    level = own + game.scale.value(tolerance_at(game, start)) + SUMMED_ROUNDINGS * rounding
    return lambda state: game.potential(state) > level


def is_slowest_start(chain: Chain, start: State, targets: list[State]) -> bool:
    """Whether it is proved that no state takes longer to the targets, on average, than `start`.

    It is where all must switch between two actions, and each switch makes the others' more
    attractive. Runs from any two states can then be coupled so that the one ahead stays ahead.
    """
    game = gibbs_game(chain, start) and game_of_players(chain)
    if game is None or game.is_constrained or len(targets) > 1 or set(game.shape) != {2}:
        return False
    origin = game.states.encode(start)
    structure = game.structure("potential")
    if (origin == game.states.encode(targets[0])).any() or structure is None:
        return False
    options = structure.options
    pairs = structure.pairs
    if pairs is None or structure.loads is not None or len(options.sizes) < len(origin):
        return False
    counts = options.counts(origin)
    before = structure.rows[counts > 0]
    after = structure.rows[counts == 0]
    alike = sum(pairs.table[rows[pairs.one], rows[pairs.other]] for rows in (before, after))
    unlike = pairs.table[before[pairs.one], after[pairs.other]]
    unlike += pairs.table[after[pairs.one], before[pairs.other]]
    return bool((structure.weights * (alike - unlike) >= 0).all())


def read_targets(chain: Chain, targets: Any) -> list[State] | None:
    """One state, a collection or a mask, as a list. None stands for all better states."""
    if targets is None:
        return None
    states = chain.states
    if states.projection is not None or getattr(targets, "dtype", None) == np.bool_:
        listed = states.take(np.flatnonzero(states.mask(targets)))
    else:
        listed = states.listed(targets)
    if not listed:
        raise InputError("targets is empty; give at least one state, or None for any better one")
    return listed
