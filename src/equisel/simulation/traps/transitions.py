"""The moves out of any one state, with their chances at one temperature, found on demand."""

import math
from typing import Any, NamedTuple

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.play import Play, most_moves
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.moves import Key
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.terms import boltzmann
from equisel.process.dynamics import Dynamics
from equisel.process.played_moves import MoveTable, PlayedMoves
from equisel.rules.game_chain import chain
from equisel.rules.revision import RevisionRule
from equisel.simulation.goals import Goal
from equisel.simulation.models import GameModel, MatrixModel
from equisel.simulation.plan import Plan

_MOST_ROW_BYTES = 2**18
_CACHE_BYTES = 2**26
_MOST_LISTED_STATES = 2**10
# In plain steps: to make a row at all, and for each of its moves.
_ROW_COST = 2000
_MOVE_COST = 15


class Row(NamedTuple):
    targets: list[Key]
    chances: Floats
    """In one step. None is zero."""
    thresholds: Floats
    moving: float
    staying: float
    is_goal: bool


class Transitions:
    """A state is a key here. A row depends on its key alone, so keeping it changes no result."""

    row_cost: float

    def __init__(self, row_bytes: int) -> None:
        self.row_bytes = row_bytes
        self._rows: dict[Key, Row] = {}
        self._room = max(16, _CACHE_BYTES // (row_bytes + 500))

    def key(self, vector: Ints) -> Key:
        raise NotImplementedError

    def vector(self, key: Key) -> Ints:
        raise NotImplementedError

    def list_moves(self, key: Key) -> tuple[list[Key], Floats, float, bool]:
        """The targets, their chances, the chance to stay, and whether the state is a goal."""
        raise NotImplementedError

    def row(self, key: Key) -> Row:
        row = self._rows.get(key)
        if row is None:
            if len(self._rows) >= self._room:
                self._rows.clear()
            targets, chances, staying, is_goal = self.list_moves(key)
            thresholds = chances.cumsum()
            moving = min(1.0, float(thresholds[-1])) if targets else 0.0
            row = self._rows[key] = Row(targets, chances, thresholds, moving, staying, is_goal)
        return row


class PlayTransitions(Transitions):
    """Asks the dynamics itself, and so overwrites its state. A key is a vector's bytes."""

    def __init__(self, model: GameModel, dynamics: Dynamics, goal: Goal, beta: float) -> None:
        self._moves = PlayedMoves(model.game, dynamics.move_table(), model.cost_scale)
        self._play = dynamics.play
        self._goal = goal
        self._beta = beta
        super().__init__(self._moves.row_bytes)
        self.row_cost = _ROW_COST + _MOVE_COST * most_moves(dynamics.play) + self.row_bytes / 30

    def key(self, vector: Ints) -> Key:
        return self._moves.key_of(vector)

    def vector(self, key: Key) -> Ints:
        return self._moves.vector(key)

    def list_moves(self, key: Key) -> tuple[list[Key], Floats, float, bool]:
        table = self._moves.table
        vector = table.play.state[:] = self.vector(key)
        chances = np.empty(len(table.costs))
        count, staying, is_goal = _list_moves(table, self._play, self._goal, self._beta, chances)
        return self._moves.targets(vector, count), chances[:count], staying, is_goal


class MatrixTransitions(Transitions):
    """Reads a chain that is built already. A key is an index."""

    def __init__(self, P: MarkovChain, plan: Plan) -> None:
        moves = len(P.targets) // P.size + 1
        super().__init__(60 * moves)
        self._P = P
        self._goals = plan.goal_mask()
        self.row_cost = _ROW_COST / 2 + _MOVE_COST * moves
        self._space = plan.model.space

    def key(self, vector: Ints) -> Key:
        return self._space.rank(vector)

    def vector(self, key: Key) -> Ints:
        return self._space.vectors([key])[0]

    def list_moves(self, key: Any) -> tuple[list[Key], Floats, float, bool]:
        moves = slice(self._P.starts[key], self._P.starts[key + 1])
        chances = np.exp(self._P.log_moves[moves])
        possible = chances > 0
        targets = self._P.targets[moves][possible]
        staying = math.exp(self._P.log_stay[key])
        return targets.tolist(), chances[possible], staying, bool(self._goals[key])


def transitions_of(plan: Plan, dynamics: Dynamics, goal: Goal) -> Transitions | None:
    """None where the state holds a memory, or has too many moves to list."""
    model = plan.model
    if isinstance(model, MatrixModel):
        return MatrixTransitions(model.matrix, plan)
    if not isinstance(model, GameModel):
        return None
    game = model.game
    if dynamics.moves_singly():
        if most_moves(dynamics.play) * len(game.shape) > _MOST_ROW_BYTES:
            return None
        return PlayTransitions(model, dynamics, goal, plan.betas(0)[0])
    if not isinstance(model.rule, RevisionRule) or game.states.size > _MOST_LISTED_STATES:
        return None
    # Several revisers lead from each state to nearly all, so only a small game's moves are listed.
    try:
        P = chain(game, model.rule).at(plan.schedule.temperatures(1)[0])
    except (InputError, TooLargeError):
        return None
    return MatrixTransitions(P, plan)


@scalar_kernel
def _list_moves(
    table: MoveTable, play: Play, goal: Goal, beta: float, chances: Floats
) -> tuple[int, float, bool]:
    """Keeps in the table only the moves whose chance is not zero. `play` has the true payoffs."""
    table.play.reset()
    count = 0
    listed, staying = table.fill(beta)
    for move in range(listed):
        table.movers[count] = table.movers[move]
        table.actions[count] = table.actions[move]
        chances[count] = math.exp(table.log_factors[move]) * boltzmann(table.costs[move], beta)
        count += chances[count] > 0
    return count, staying, goal.reached(play)
