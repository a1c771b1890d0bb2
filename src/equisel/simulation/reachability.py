"""With no limit on steps, a goal that is proved out of reach is refused, and not waited for."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import cut_short, format_number
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.schedules import Constant
from equisel.numerics.arrays import Bools, Ints
from equisel.numerics.budget import patience
from equisel.process.played_chain import PlayedChain
from equisel.rules.game_chain import chain as chain_of
from equisel.simulation.models import GameModel, MatrixModel
from equisel.simulation.plan import Plan
from equisel.simulation.traps.transitions import transitions_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The counted work that a proof may take before any run starts.
_SECONDS = 1.0
_MOST_MOVES = 2**22
# A run that is caught among so few states is skipped to the last step, and marked as cut off.
_SMALL_TRAP = 100


def require_reachable(plan: Plan) -> None:
    """Raise InputError where no run can meet the goal, or where some would never end."""
    model = plan.model
    # A proof that is too large leaves the goal possible.
    with suppress(TooLargeError):
        if isinstance(model, MatrixModel):
            _check_chain(plan, model.chain)
        elif isinstance(model, GameModel):
            _check_game(plan, model)


def _check_game(plan: Plan, model: GameModel) -> None:
    game = model.game
    stopping = plan.stopping
    moves = game.states.size * sum(game.shape)
    is_small = moves <= _SECONDS / game.payoff_seconds()
    may_lack_rest = is_small and stopping.equilibrium and not game.knows_potential()
    if may_lack_rest and not plan.goal_mask().any():
        _refuse(plan, "the game has no such state in pure strategies")
    if stopping.level < math.inf and not stopping.is_attained:
        _check_level(plan, game, None)
    if not (game.is_constrained or _is_noiseless(plan)):
        return
    chain = _small_chain(model) if is_small and moves <= _MOST_MOVES else None
    if chain is not None:
        _check_chain(plan, chain)
    elif game.is_constrained:
        _check_constraints(plan, game)


def _check_level(plan: Plan, game: Game, start: Ints | None) -> None:
    from equisel.optimisation.optimum import optimum

    level = game.welfare_scale.value(plan.stopping.level)
    bound = game.welfare_range()[1]
    if level <= bound and min(bound, game.listing_seconds()) < math.inf:
        state = None if start is None else game.states.decode([start])[0]
        with patience(_SECONDS):
            best = optimum(game, start=state)
        if best.value < level <= best.bound:
            best = optimum(game, start=state)
        bound = best.bound
    if level > bound:
        among = "" if start is None else " that the allowed moves reach"
        _refuse(plan, f"no state{among} has a welfare above {format_number(bound, 12)}", start)


def _check_constraints(plan: Plan, game: Game) -> None:
    """Player by player, so in a game of any size. One state stands for a random start."""
    from equisel.optimisation.reach import reach

    start = plan.start if plan.starts is None else plan.starts[0]
    if start is None:
        start = game.states.random_vector(np.random.default_rng(0))
    allowed = reach(game, start).allowed
    if allowed is None:
        return
    stopping = plan.stopping
    if stopping.level < math.inf:
        if plan.start is None or not stopping.is_attained:
            _check_level(plan, game, start)
    elif stopping.adopters:
        able = allowed[np.arange(len(start)), stopping.adopted] & (stopping.adopted >= 0)
        if able.sum() < stopping.adopters:
            _refuse(plan, "the allowed moves do not lead there", start)
    elif not stopping.equilibrium and stopping.mask.sum() <= _MOST_MOVES:
        targets = stopping.targets
        if len(stopping.mask):
            targets = game.states.vectors(np.flatnonzero(stopping.mask))
        if not allowed[np.arange(len(start)), targets].all(axis=1).any():
            _refuse(plan, "the allowed moves do not lead there", start)


def _small_chain(model: GameModel) -> Chain | None:
    try:
        chain = chain_of(model.game, model.rule)
    except InputError:
        return None
    return chain if isinstance(chain, PlayedChain) and chain.most_moves() <= _MOST_MOVES else None


def _check_chain(plan: Plan, chain: Chain | MarkovChain) -> None:
    from scipy.sparse.csgraph import connected_components

    goal = plan.goal_mask()
    if isinstance(chain, PlayedChain) and chain.states.projection is not None:
        goal = goal[chain.states.projection.profile_of]
    moves = _possible_moves(chain, goal, _is_noiseless(plan))
    start = None if plan.start is None else plan.model.space.decode([plan.start])[0]
    if plan.starts is not None:
        distinct = plan.model.space.decode(np.unique(plan.starts, axis=0))
        start = dict.fromkeys(distinct, 1 / len(distinct))
    visited = _led_to(moves, chain.states.law(start) > 0)
    stuck = np.flatnonzero(visited & ~_led_to(moves.T, goal))
    if not len(stuck):
        return
    cause = "at T = 0, " * _is_noiseless(plan) + "no sequence of moves leads there"
    if not (visited & goal).any():
        _refuse(plan, f"{cause} from the start")
    classes = connected_components(moves[stuck][:, stuck], connection="strong")[1]
    if np.bincount(classes).max() > _SMALL_TRAP or not _skips_traps(plan):
        state = cut_short(chain.states.format(chain.states[int(stuck[0])]), 60)
        _refuse(plan, f"{cause} from {state}", some=True)


def _possible_moves(chain: Chain | MarkovChain, goal: Bools, is_noiseless: bool) -> "csr_array":
    """None leaves the goal, since runs stop there."""
    from scipy.sparse import csr_array

    graph = chain.graph if isinstance(chain, Chain) else chain
    possible = np.repeat(~goal, np.diff(graph.starts))
    if isinstance(chain, Chain) and is_noiseless:
        possible &= chain.graph.costs == 0
    moves = csr_array((possible, graph.targets, graph.starts), (len(goal),) * 2, copy=True)
    moves.eliminate_zeros()
    return moves


def _led_to(moves: "csr_array", sources: Bools) -> Bools:
    from scipy.sparse.csgraph import dijkstra

    if not sources.any():
        return sources
    return np.isfinite(dijkstra(moves, indices=np.flatnonzero(sources), min_only=True))


def _skips_traps(plan: Plan) -> bool:
    return plan.skips and transitions_of(plan, plan.model.dynamics(), plan.goal()) is not None


def _is_noiseless(plan: Plan) -> bool:
    return isinstance(plan.schedule, Constant) and plan.schedule.T == 0


def _refuse(plan: Plan, reason: str, start: Ints | None = None, some: bool = False) -> NoReturn:
    if start is not None and plan.start is None:
        some = True
        reason = f"from some starts, {reason}"
    who = "some runs would never" if some else "no run can"
    raise InputError(f"{who} reach {plan.stopping.name}: {reason}; give steps, or another goal")
