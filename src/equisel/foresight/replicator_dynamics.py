"""Replicator dynamics of two populations, plain and with marginal foresight (Shamma, 2010).

Each population's shares q follow ``q_j' = q_j (f_j - q . f)``, with fitness f measured against
the other's forecast ``q + gamma r'``, where ``r' = rate (q - r)``.

The solver sees the growth of log q since the start. So a path stays on the simplex, and a share of
1e-300 comes back at the right time.
"""

from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.foresight.inputs import (
    Foresight,
    Strategies,
    Times,
    checked_rate,
    read_strategies,
    read_times,
    two_populations,
)
from equisel.foresight.integration import checked_tolerance, integrate
from equisel.foresight.trajectory import Trajectory
from equisel.games.game import Game
from equisel.numerics.arrays import Floats
from equisel.numerics.jit import inlined, kernel
from equisel.progress import task
from equisel.rules.foresight_settings import foresight_by_player

_ROUNDING = 1e-15
_MOST_STEPS = 10**8
_FAR_BELOW = -500.0
# The rows of the kernel's room, each with an entry for every action of both populations.
_ORIGIN, _FORESIGHT, _SHARES, _FITNESS = range(4)


def replicator(
    game: Game,
    start: Strategies,
    time: Times,
    foresight: Foresight = 0,
    rate: float = 10,
    *,
    samples: int = 1001,
    tolerance: float = 1e-10,
) -> Trajectory:
    """Follow the shares of two populations under the replicator dynamics.

    Parameters
    ----------
    game : Game
    start : profile, or one distribution, or one for each player
        None is the game's own start, and else uniform.
    time : float or list of float
        The end, or the times to report.
    foresight : float, or one for each player
    rate : float
        How fast a population tracks the other's trend.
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
    >>> game = es.example("rock-paper-scissors")
    >>> path = es.foresight.replicator(game, [0.5, 0.3, 0.2], time=40, foresight=1)
    >>> path.final[0].round(3)
    array([0.333, 0.333, 0.333])
    """
    row, column, scale = two_populations(game)
    shares = read_strategies(game, start)
    count = len(row)
    times = read_times(time, samples, 2 * len(shares))
    gammas = foresight_by_player(foresight, 2)
    rate = checked_rate(rate)
    tolerance = checked_tolerance(tolerance)

    # Equal populations stay equal, even where that is unstable, so only one is followed.
    twins = gammas[0] == gammas[1] and np.array_equal(row, column)
    twins = twins and np.array_equal(shares[:count], shares[count:])
    size = count if twins else len(shares)
    room = np.zeros((4, size))
    with np.errstate(divide="ignore"):
        room[_ORIGIN] = np.log(shares[:size])
    room[_FORESIGHT] = np.repeat(gammas, game.shape)[:size]
    tables = scale.value(np.stack([row.T.ravel(), column.T.ravel()]))
    width = 2 * size if gammas.any() else size
    arguments = (tables, count, rate, room, np.empty(width))

    spread = float(np.ptp(tables, axis=1).max())
    if gammas.any():
        # No eigenvalue of the plain replicator is larger than half the spread of the payoffs.
        fastest = rate + (1 + gammas.max() * rate) * spread / 2
        states = integrate(_velocity, arguments, np.zeros(width), times, fastest, tolerance)
    else:
        states = _integrate_plain(arguments, times, spread, tolerance)

    path = states[:, :size]
    path += room[_ORIGIN]
    _turn_into_shares(path, count)
    averages = path - states[:, size:] / rate if gammas.any() else None
    if twins:
        path = np.tile(path, 2)
        averages = None if averages is None else np.tile(averages, 2)
    return Trajectory(game, "replicator", gammas, times, path, averages)


def _integrate_plain(
    arguments: tuple[Any, ...], times: Floats, spread: float, tolerance: float
) -> Floats:
    """With no foresight there is no fast motion to miss, and a multistep method is far quicker."""
    from scipy.integrate import odeint

    growth = np.zeros_like(arguments[-1])
    # A start close to a rest point moves slowly at first, and its errors must be as small.
    pace = np.abs(_velocity(0.0, growth, *arguments)).max() / (spread or 1)
    floor = max(tolerance * min(1, 10 * pace), _ROUNDING)
    reached = 0.0
    stride = float(times[-1]) / 100

    def velocity(state: Floats, time: float) -> Floats:
        nonlocal reached
        if time > reached + stride:
            advance(time - reached)
            reached = time
        return _velocity(time, state, *arguments)

    limits = {"rtol": tolerance, "atol": floor, "mxstep": _MOST_STEPS}
    with task("Integrating", times[-1]) as advance:
        states, report = odeint(velocity, growth, np.r_[0.0, times], full_output=True, **limits)
    if report["message"] != "Integration successful.":
        raise InputError(f"the solver stopped ({report['message']}); raise the tolerance")
    return states[1:]


@kernel
def _velocity(
    time: float, state: Floats, tables: Floats, count: int, rate: float, room: Floats, out: Floats
) -> Floats:
    """The state is the growth of log q and then, with foresight, the trend r'.

    Population 0 has the first `count` actions. With no others, it plays against itself.
    """
    size = room.shape[1]
    _write_shares(state, room, 0, count)
    if count == size:
        _write_velocity(state, tables[0], rate, room, (0, size), (0, size), out)
    else:
        _write_shares(state, room, count, size)
        _write_velocity(state, tables[0], rate, room, (0, count), (count, size), out)
        _write_velocity(state, tables[1], rate, room, (count, size), (0, count), out)
    return out


def _turn_into_shares(logs: Floats, count: int) -> None:
    """Over a whole path, NumPy's vectorised exponential beats the kernel's."""
    populations = [part for part in np.hsplit(logs, [count]) if part.size]
    if logs.min() < _FAR_BELOW:
        # Errors grow with the logarithms, and could take even the greatest out of range.
        for part in populations:
            part -= part.max(axis=1, keepdims=True)
    with np.errstate(under="ignore"):
        np.exp(logs, out=logs)
        for part in populations:
            part /= part.sum(axis=1, keepdims=True)


@inlined
def _write_shares(state: Floats, room: Floats, first: int, end: int) -> None:
    growth = state[first:end]
    origin = room[_ORIGIN, first:end]
    shares = room[_SHARES, first:end]
    top = -np.inf
    total = 0.0
    for action in range(len(shares)):
        top = max(top, origin[action] + growth[action])
    for action in range(len(shares)):
        shares[action] = np.exp(origin[action] + growth[action] - top)
        total += shares[action]
    for action in range(len(shares)):
        shares[action] /= total


@inlined
def _write_velocity(
    state: Floats,
    table: Floats,
    rate: float,
    room: Floats,
    own: tuple[int, int],
    other: tuple[int, int],
    out: Floats,
) -> None:
    """`table` holds the population's payoffs, by the other's action and then by its own."""
    first, end = own
    size = room.shape[1]
    shares = room[_SHARES, first:end]
    fitness = room[_FITNESS, first:end]
    for action in range(len(fitness)):
        fitness[action] = 0.0
    for met in range(other[0], other[1]):
        forecast = room[_SHARES, met]
        if len(state) > size:
            forecast += room[_FORESIGHT, first] * state[size + met]
        payoffs = table[(met - other[0]) * len(fitness) :]
        for action in range(len(fitness)):
            fitness[action] += payoffs[action] * forecast
    mean = 0.0
    for action in range(len(fitness)):
        mean += shares[action] * fitness[action]
    for action in range(len(fitness)):
        out[first + action] = growth = fitness[action] - mean
        if len(state) > size:
            trend = size + first + action
            out[trend] = rate * (shares[action] * growth - state[trend])
