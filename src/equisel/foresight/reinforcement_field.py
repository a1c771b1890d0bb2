"""The mean field of reinforcement with foresight (Chasparis and Shamma, 2009).

For each player, ``x_j' = p_j U_j(p) - x_j sum_k p_k U_k(p)`` and ``y' = x - y``, where p is the
choice law and U_j the expected payoff of action j. Time is the sum of the step sizes.
"""

from typing import Any

import numpy as np

from equisel.foresight.inputs import (
    Foresight,
    Strategies,
    Times,
    read_strategies,
    read_times,
    require_free_players,
)
from equisel.foresight.integration import checked_tolerance, integrate
from equisel.foresight.trajectory import Trajectory
from equisel.games.game import Game
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.jit import inlined, kernel
from equisel.numerics.record import Record
from equisel.rules.forecast import write_choice_law
from equisel.rules.foresight_settings import (
    action_offsets,
    checked_exploration,
    foresight_by_player,
)
from equisel.rules.positive_payoffs import require_positive


class Field(Record):
    """Vectors hold every action of every player. A state is the vectors x and y, end to end."""

    tables: Floats
    """By player and profile."""
    offsets: Longs
    foresight: Floats
    exploration: float
    law: Floats
    expected: Floats
    weights: Floats


def new_field(game: Game, foresight: Foresight, exploration: Any) -> Field:
    require_free_players(game)
    gammas = foresight_by_player(foresight, len(game.shape))
    exploration = checked_exploration(exploration)
    ticks, scale = game.payoff_ticks()
    require_positive(float(ticks.min()), scale)
    offsets = action_offsets(game.shape)
    law, expected = np.zeros((2, offsets[-1]))
    tables = scale.value(ticks).reshape(len(game.shape), -1)
    weights = np.zeros((2, tables.shape[1]))
    return Field(tables, offsets, gammas, exploration, law, expected, weights)


def mean_field(
    game: Game,
    start: Strategies,
    time: Times,
    foresight: Foresight = 0,
    exploration: float = 0.01,
    *,
    samples: int = 1001,
    tolerance: float = 1e-9,
) -> Trajectory:
    """Follow the propensities of reinforcement with foresight, in the limit of small steps.

    Parameters
    ----------
    game : Game
    start : profile, or one distribution, or one for each player
        None is the game's own start, and else uniform.
    time : float or list of float
        The end, or the times to report.
    foresight : float, or one for each player
    exploration : float
        The chance of a uniform choice.
    samples : int
        How many even times to report up to the end.
    tolerance : float
        The error allowed in each step of the solver.

    Returns
    -------
    Trajectory

    References
    ----------
    J. S. Shamma, "Learning Dynamics and Equilibrium Selection", talk, 2010.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> path = es.foresight.mean_field(game, ("B", "B"), time=100, foresight=4.5)
    >>> path.final[0].round(3)
    array([0.999, 0.001])
    """
    field = new_field(game, foresight, exploration)
    state = np.tile(read_strategies(game, start), 2)
    times = read_times(time, samples, len(state))
    # A player's own payoff moves it, and so does each other player's law through their spread.
    pull = field.tables.max() + (len(game.shape) - 1) * np.ptp(field.tables, axis=1).max() / 2
    fastest = 1 + (1 + field.foresight.max()) * pull
    tolerance = checked_tolerance(tolerance)
    states = integrate(_velocity, (field, np.empty_like(state)), state, times, fastest, tolerance)
    # The exact path stays on the simplex, and this takes off the solver's error across it.
    parts = np.hsplit(np.maximum(states, 0, out=states), 2)
    for part in parts:
        part /= player_totals(field, part.T).T
    return Trajectory(game, "reinforcement", field.foresight, times, *parts)


def player_totals(field: Field, values: Floats) -> Floats:
    """For each action along the first axis, the sum over all the actions of its player."""
    return np.repeat(np.add.reduceat(values, field.offsets[:-1]), np.diff(field.offsets), axis=0)


def linearised(field: Field, propensities: Floats) -> tuple[Floats, Floats, Floats]:
    """Where y = x: the velocity of x, its derivative by p, and each action's player's payoff."""
    state = np.tile(propensities, 2)
    velocity = _velocity(0.0, state, field, np.empty_like(state))[: len(propensities)]
    law = field.law.copy()
    expected = field.expected.copy()
    # Payoffs are linear in each other player's law, so a derivative is a pure action's payoff.
    slopes = np.empty((len(law), len(law)))
    for own in map(slice, field.offsets, field.offsets[1:]):
        for action in range(own.start, own.stop):
            field.law[:] = law
            field.law[own] = 0.0
            field.law[action] = 1.0
            _write_expected(field)
            slopes[:, action] = field.expected
        slopes[own, own] = 0.0
    rewards = law[:, None] * slopes + np.diag(expected)
    by_law = rewards - propensities[:, None] * player_totals(field, rewards)
    return velocity, by_law, player_totals(field, law * expected)


@kernel
def _velocity(time: float, state: Floats, field: Field, out: Floats) -> Floats:
    size = len(field.law)
    law = field.law
    propensities = state[:size]
    averages = state[size:]
    for player in range(len(field.tables)):
        first = field.offsets[player]
        end = field.offsets[player + 1]
        write_choice_law(
            propensities[first:end],
            averages[first:end],
            field.foresight[player],
            field.exploration,
            law[first:end],
        )
    _write_expected(field)
    for player in range(len(field.tables)):
        actions = range(field.offsets[player], field.offsets[player + 1])
        payoff = 0.0
        for action in actions:
            payoff += law[action] * field.expected[action]
        for action in actions:
            reward = law[action] * field.expected[action]
            out[action] = reward - propensities[action] * payoff
            out[size + action] = propensities[action] - averages[action]
    return out


@kernel
def _write_expected(field: Field) -> None:
    """Each action's expected payoff against the others' `law`."""
    players = len(field.tables)
    for player in range(players):
        before = _joint_law(field.law, field.offsets[: player + 1], field.weights[0])
        after = _joint_law(field.law, field.offsets[player + 1 :], field.weights[1])
        first = field.offsets[player]
        count = field.offsets[player + 1] - field.offsets[player]
        for action in range(count):
            total = 0.0
            for earlier in range(before):
                payoffs = field.tables[player, (earlier * count + action) * after :]
                partial = 0.0
                for later in range(after):
                    partial += payoffs[later] * field.weights[1, later]
                total += field.weights[0, earlier] * partial
            field.expected[first + action] = total


@inlined
def _joint_law(law: Floats, offsets: Longs, room: Floats) -> int:
    """Write the law of the profiles of the players that `offsets` bounds. Returns how many."""
    room[0] = 1.0
    size = 1
    for player in range(len(offsets) - 2, -1, -1):
        count = offsets[player + 1] - offsets[player]
        for action in range(count - 1, -1, -1):
            share = law[offsets[player] + action]
            block = room[action * size :]
            for profile in range(size):
                block[profile] = room[profile] * share
        size *= count
    return size
