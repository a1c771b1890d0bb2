"""A walk through the states of any game, one tried move at a time."""

import math

import numpy as np

from equisel.games.game import Game
from equisel.games.structure import Objective
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.random import Stream, stream
from equisel.numerics.record import Record
from equisel.optimisation.search_moves import Moves, attempt_seconds, moves_of
from equisel.optimisation.search_plan import Walk

_LOSSES_SAMPLED = 2048
# What more moves than this touch leaves the processor's cache, so they are drawn from a window.
_CACHED_MOVES = 2**15
_WINDOW = 2**9
# Above any rounding in a running total, and so no climb goes round in circles.
_ROUNDING = 1e-13


class Best(Record):
    """The best state so far. Only entries that changed are copied, so a new best costs little."""

    state: Ints
    value: Floats
    is_changed: Bools
    changed: Ints
    count: Longs

    def note(self, entry: int) -> None:
        if not self.is_changed[entry]:
            self.is_changed[entry] = True
            self.changed[self.count[0]] = entry
            self.count[0] += 1

    def take(self, state: Ints, value: float) -> None:
        for entry in self.changed[: self.count[0]]:
            self.state[entry] = state[entry]
            self.is_changed[entry] = False
        self.count[0] = 0
        self.value[0] = value


class GameWalk(Walk):
    def __init__(self, game: Game, of: Objective, allowed: Bools | None, seed: int | None) -> None:
        self._moves = moves = moves_of(game, of, allowed, np.random.default_rng(seed))
        self._draws = stream(seed)
        self._cost = attempt_seconds(game, moves)
        self._sweep = len(moves.movers) * moves.sizes()
        self._gains = np.zeros(min(self._sweep, _LOSSES_SAMPLED))
        self._position = 0
        self._quiet = 0
        _restart(moves)
        self.sweep_seconds = self._sweep * self._cost
        state = moves.play.state
        notes = np.zeros(len(state), np.bool_), np.zeros_like(state), np.zeros(1, np.int64)
        self._best = Best(state.copy(), moves.value.copy(), *notes)
        self.value = moves.value
        self.best_value = self._best.value
        self.best_state = self._best.state

    def wander(self, temperature: float, seconds: float) -> float:
        count = math.ceil(seconds / self._cost)
        self._attempt(temperature, count)
        self._quiet = 0
        return count * self._cost

    def climb(self, seconds: float) -> tuple[float, bool]:
        count = min(math.ceil(seconds / self._cost), self._sweep - self._quiet)
        quiet = self._attempt(0.0, count)
        self._quiet = self._quiet + count if quiet == count else quiet
        return count * self._cost, self._quiet == self._sweep

    def losses(self) -> tuple[Floats, float]:
        return -self._gains, self._sweep / len(self._gains) / len(self.best_state)

    def return_to_best(self) -> None:
        self._moves.play.state[:] = self.best_state
        self._quiet = 0
        _restart(self._moves)

    def _attempt(self, temperature: float, count: int) -> int:
        first = self._position
        self._position = (first + count) % self._sweep
        return _attempt(
            self._moves, self._best, self._draws, self._gains, temperature, first, count
        )


@scalar_kernel
def _restart(moves: Moves) -> None:
    """Take up a state that was written."""
    moves.play.reset()
    moves.value[0] = moves.objective()


@scalar_kernel
def _attempt(
    moves: Moves,
    best: Best,
    draws: Stream,
    gains: Floats,
    temperature: float,
    first: int,
    count: int,
) -> int:
    """Try `count` moves, and return how many have been tried since one was kept.

    At temperature 0 they are taken in turn from `first`, and `gains` gets a sample of their gains.
    """
    quiet = 0
    sweep = len(moves.movers) * moves.sizes()
    for number in range(first, first + count):
        quiet += 1
        if not temperature:
            move = number % sweep
        elif sweep <= _CACHED_MOVES:
            move = draws.below(sweep)
        else:
            move = (number + draws.below(_WINDOW)) % sweep
        mover = as_int(moves.movers[move // moves.sizes()])
        action = as_int(moves.actions[move // moves.sizes()])
        if not moves.is_open(mover, action):
            continue
        value = moves.attempt(mover, action, move % moves.sizes())
        gain = value - moves.value[0]
        if temperature:
            is_kept = gain >= 0 or (
                gain > -20 * temperature and draws.uniform() < math.exp(gain / temperature)
            )
        else:
            is_tie = abs(gain) < 1 and abs(gain) <= _ROUNDING * abs(value)
            is_kept = gain > 0 and not is_tie
            gains[move % len(gains)] = 0.0 if is_tie else gain
        if not is_kept:
            moves.undo(mover, action)
            continue
        quiet = 0
        moves.keep(mover, action)
        moves.value[0] = value
        best.note(mover)
        best.note(moves.other_entry(mover, action))
        if value > best.value[0]:
            best.take(moves.play.state, value)
    return quiet
