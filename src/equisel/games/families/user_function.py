"""The user's own game, from a function that gives its payoffs or its welfare."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from equisel.errors import InputError
from equisel.games.callback import Call, UserFunction, require_repeatable
from equisel.games.families.table import Actions, TableGame
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.profiles import Profiles
from equisel.games.scores import score_states, tabulate
from equisel.games.wrapped import WrappedPlay
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.jit import inlined
from equisel.numerics.ticks import RELATIVE_TOLERANCE, settle

_CURRENT, _BASE, _BEST, _TRIED = range(4)

_TWICE_SECONDS = 2.0


@inlined
def _ties(value: float, other: float) -> bool:
    return abs(value - other) <= RELATIVE_TOLERANCE * max(abs(value), abs(other))


class FunctionPlay(Play):
    call: Call
    is_common: bool

    def payoff(self, mover: int, action: int) -> float:
        return self.call.value_if(mover, action)

    def move(self, mover: int, action: int) -> None:
        self.state[mover] = self.call.profile[mover] = action

    def reset(self) -> None:
        self.call.follow(self.state)

    def welfare(self) -> float:
        total = 0.0
        for player in range(1 if self.is_common else len(self.state)):
            total += self.call.value(player)
        return total

    def sums_payoffs(self) -> bool:
        return not self.is_common

    def potential(self) -> float:
        return self.call.value(0) if self.is_common else math.nan


class WelfarePlay(Play):
    """A payoff is a difference of welfares, and carries their rounding, however small it is.

    So welfares are tied first: to the current one, to action 0's, and to the best seen so far.
    """

    call: Call
    values: Floats
    """The welfare now; and the mover's at action 0, at its best action, and at the last tried."""
    known: Longs
    """The mover, or -1 for none, and its last action tried."""
    is_marginal: Bools
    """False where the payoff is the welfare itself, which has the same gains."""

    def payoff(self, mover: int, action: int) -> float:
        values = self.values
        own = self.state[mover]
        if self.known[0] != mover:
            values[_BASE] = values[_BEST] = current = self.welfare()
            if own != 0:
                values[_BASE] = self.tied(self.call.value_if(mover, 0))
            values[_BEST] = max(current, values[_BASE])
            self.known[0] = mover
            self.known[1] = -1
        base = values[_BASE] if self.is_marginal[0] else 0.0
        if action == own:
            return values[_CURRENT] - base
        if action == 0:
            return values[_BASE] - base
        values[_TRIED] = self.call.value_if(mover, action)
        self.known[1] = action
        value = self.tied(values[_TRIED])
        values[_BEST] = max(values[_BEST], value)
        return value - base

    def tied(self, value: float) -> float:
        for kind in range(_TRIED):
            if _ties(value, self.values[kind]):
                return self.values[kind]
        return value

    def move(self, mover: int, action: int) -> None:
        tried = self.known[0] == mover and self.known[1] == action
        self.values[_CURRENT] = self.values[_TRIED] if tried else math.nan
        self.state[mover] = self.call.profile[mover] = action
        self.known[0] = -1

    def reset(self) -> None:
        self.call.follow(self.state)
        self.values[_CURRENT] = math.nan
        self.known[0] = -1

    def welfare(self) -> float:
        if math.isnan(self.values[_CURRENT]):
            self.values[_CURRENT] = self.call.value(0)
        return self.values[_CURRENT]

    def potential(self) -> float:
        return self.welfare()


class MarginalPlay(WrappedPlay):
    is_marginal: Bools

    def payoff(self, mover: int, action: int) -> float:
        base = self.inner.payoff(mover, 0) if self.is_marginal[0] else 0.0
        return self.inner.payoff(mover, action) - base


@dataclass(frozen=True, eq=False, repr=False)
class MarginalGame(Game):
    """Each player gets what it adds to a common payoff, against its action 0."""

    _common: Game

    def play(self) -> Play:
        inner = self._common.play()
        return MarginalPlay(inner.state, inner.shape, inner, np.ones(1, np.bool_))


@dataclass(frozen=True, eq=False, repr=False)
class FunctionGame(Game):
    states: Profiles
    _function: UserFunction
    _common: bool

    def play(self) -> Play:
        return FunctionPlay(*self.blank(), self._function.call(), self._common)

    def settled(self) -> Game:
        return self._tabulated

    def payoff_seconds(self) -> float:
        return self._function.seconds()

    def _listed(self, listing: Callable[[], Floats]) -> Floats:
        """Where that is quick, it lists twice, to catch a function that is only rarely random."""
        self._function.require_unchanged()
        values = listing()
        if self.listing_seconds() <= _TWICE_SECONDS:
            require_repeatable(values, listing())
        return values

    @cached_property
    def _tabulated(self) -> Game:
        payoffs = self._listed(lambda: tabulate(self.play(), self.states, bytes_each=48))
        ticks, scale = settle(payoffs)
        if self._common:
            if np.abs(ticks - ticks[0]).max() > scale.tolerance:
                raise InputError("common=True was given, but the players' payoffs differ")
            ticks = ticks[:1].copy()
        tables = ticks.reshape(-1, *self.shape)
        return TableGame(self.states, tables, is_common=self._common, scale=scale)


@dataclass(frozen=True, eq=False, repr=False)
class WelfareGame(FunctionGame):
    def play(self) -> Play:
        known = np.zeros(2, dtype=np.int64)
        return WelfarePlay(
            *self.blank(), self._function.call(), np.zeros(4), known, np.ones(1, np.bool_)
        )

    @cached_property
    def _tabulated(self) -> Game:
        welfares = self._listed(lambda: score_states(self.play(), self.states)[0])
        ticks, scale = settle(welfares, "welfare values")
        common = TableGame(self.states, ticks.reshape(1, *self.shape), is_common=True, scale=scale)
        return MarginalGame(self.states, common, scale=scale)


def from_function(
    payoff: Callable[[int, Longs], float],
    shape: Iterable[int],
    actions: Actions | None = None,
    common: bool = False,
) -> Game:
    """A game from a function that gives one player's payoff.

    Parameters
    ----------
    payoff : function
        ``payoff(player, profile)``, where the profile is an array of action indices. One that is
        compiled with `numba.njit` runs at compiled speed.
    shape : list of int
        Each player's number of actions.
    actions : list of lists, optional
        Labels for each player's actions.
    common : bool
        Whether all the players get the same, which is then the welfare in place of the sum.

    Returns
    -------
    Game

    Examples
    --------
    >>> def matches(player, profile):
    ...     return (profile == profile[player]).sum()
    >>> es.games.from_function(matches, [2, 2, 2]).nash()
    [(0, 0, 0), (1, 1, 1)]
    """
    states = Profiles(shape, actions)
    return FunctionGame(states, UserFunction(payoff, states, by_player=True), bool(common))


def from_welfare(
    welfare: Callable[[Longs], float], shape: Iterable[int], actions: Actions | None = None
) -> Game:
    """A game in which each player is paid what it adds to the welfare, which is so the potential.

    A player gets the welfare, less what that would be with the player on action 0.

    Parameters
    ----------
    welfare : function
        ``welfare(profile)``, where the profile is an array of action indices. One that is compiled
        with `numba.njit` runs at compiled speed.
    shape : list of int
        Each player's number of actions.
    actions : list of lists, optional
        Labels for each player's actions.

    Returns
    -------
    Game

    Examples
    --------
    >>> es.games.from_welfare(lambda profile: profile.max(), [3, 3]).payoffs((2, 1))
    (1.0, 0.0)
    """
    states = Profiles(shape, actions)
    return WelfareGame(states, UserFunction(welfare, states, by_player=False), True)
