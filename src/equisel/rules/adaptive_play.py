"""Adaptive play (Young, "The evolution of conventions", 1993)."""

import itertools
import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import plural
from equisel.games.game import Game
from equisel.games.play import widths
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Longs, row_keys
from equisel.numerics.limits import require_memory
from equisel.numerics.random import Stream
from equisel.numerics.terms import boltzmann
from equisel.numerics.ticks import EXACT_LIMIT, RELATIVE_TOLERANCE, Scale
from equisel.process.conventions.chain import AdaptiveChain
from equisel.process.dynamics import Dynamics
from equisel.process.player_tables import PlayerTables
from equisel.process.players import PlayerDynamics, players_of
from equisel.process.successors import Successors, Terms
from equisel.rules.memory import MemoryRule
from equisel.validation import whole_number

_LONGEST_ANALYSED = 10**6


@dataclass(frozen=True)
class AdaptivePlay(MemoryRule):
    """Each player best-replies to its own `sample` of the last `memory` profiles, ties uniform.

    With probability eps = exp(-1/T) it picks at random instead.

    Parameters
    ----------
    memory : int
    sample : int, or one for each player
        At most `memory`. It is drawn without replacement. For populations, give one for each.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.AdaptivePlay(4, 2))).stable
    [(1, 1)]
    >>> es.rules.AdaptivePlay(6, sample=(3, 2)).name
    'adaptive-play:memory=6,sample=3/2'

    References
    ----------
    H. P. Young, "The evolution of conventions", Econometrica 61 (1993), 57-84.

    H. P. Young, "An evolutionary model of bargaining", Journal of Economic Theory 59 (1993),
    145-168.
    """

    counts_mistakes = True
    memory: int
    sample: int | tuple[int, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "memory", whole_number(self.memory, "memory", 1))
        given: Any = self.sample.tolist() if isinstance(self.sample, np.ndarray) else self.sample
        several = isinstance(given, list | tuple) and len(given) > 0
        sizes = tuple(whole_number(size, "sample", 1) for size in (given if several else [given]))
        object.__setattr__(self, "sample", sizes if len(sizes) > 1 else sizes[0])
        if max(sizes) > self.memory:
            raise InputError(f"a sample of {max(sizes)} cannot exceed the memory of {self.memory}")

    def _samples(self, game: Game) -> tuple[int, ...]:
        """By player, or by population."""
        count = len(game.states.sizes)
        if isinstance(self.sample, int):
            return (self.sample,) * count
        if len(self.sample) != count:
            owners = plural(count, "population" if game.states.is_lumped else "player")
            raise InputError(
                f"there are {len(self.sample)} samples for {owners}; give one for each, or one "
                "for all"
            )
        return self.sample

    def dynamics(self, game: Game) -> Dynamics:
        players = game.states.players
        widest = int(widths(game.play()).max())
        needed = 8.0 * players * (self.memory + 2 * widest + 4)
        require_memory(needed, "the players' memory", "shorten it, or use a rule without one")
        return AdaptiveDynamics(
            *players_of(game),
            np.repeat(self._samples(game), game.states.sizes),
            game.scale.tolerance,
            EXACT_LIMIT if game.scale.exact else 0.0,
            np.zeros((self.memory, players), dtype=np.int64),
            np.zeros(1, dtype=np.int64),
            np.zeros(players, dtype=np.int64),
            np.zeros(players, dtype=np.int64),
            np.zeros((players, widest), dtype=np.int64),
            np.zeros((players, widest)),
            np.zeros(players),
        )

    def chain(self, game: Game) -> Chain:
        return AdaptiveChain(game, self, self.successors, self.memory, self._samples(game))

    def successors(self, game: Game) -> Successors:
        if self.memory > _LONGEST_ANALYSED:
            raise TooLargeError(
                f"an exact analysis takes a memory of at most {_LONGEST_ANALYSED:,}; use simulate"
            )
        tables = PlayerTables(game)
        samples = np.repeat(self._samples(game), game.states.sizes).tolist()
        return Histories(tables, self.memory, samples)


class AdaptiveDynamics(PlayerDynamics):
    samples: Longs
    tolerance: float
    """That of one payoff."""
    exact_below: float
    history: Longs
    """A ring of profiles, which starts at `oldest[0]`."""
    oldest: Longs
    # The rest is room for one step, by player.
    unsampled: Longs
    choices: Longs
    options: Longs
    totals: Floats
    magnitudes: Floats

    def reset(self) -> None:
        self.locate()
        self.oldest[0] = 0
        for period in range(len(self.history)):
            for player in range(len(self.actions)):
                self.history[period, player] = self.actions[player]

    def step(self, stream: Stream, beta: float) -> bool:
        for player in range(len(self.actions)):
            mover = self.movers[player]
            self.unsampled[player] = self.samples[player]
            self.magnitudes[player] = 0.0
            self.choices[player] = self.play.choices(mover)
            for option in range(self.choices[player]):
                self.options[player, option] = self.play.choice(mover, option)
                self.totals[player, option] = 0.0
        self.replay(stream)
        eps = boltzmann(1.0, beta)
        period = self.oldest[0]
        changed = False
        for player in range(len(self.actions)):
            if stream.uniform() < eps:
                option = stream.below(self.choices[player])
            else:
                option = self.best_reply(player, stream)
            self.history[period, player] = self.options[player, option]
            changed |= self.switch(player, self.options[player, option])
        self.oldest[0] = period + 1 if period + 1 < len(self.history) else 0
        return changed

    def replay(self, stream: Stream) -> None:
        """Go through the history, which ends where play is, and total each player's sample."""
        period = self.oldest[0]
        for left in range(len(self.history), 0, -1):
            for player in range(len(self.actions)):
                self.switch(player, self.history[period, player])
            for player in range(len(self.actions)):
                if stream.below(left) < self.unsampled[player]:
                    self.unsampled[player] -= 1
                    largest = 0.0
                    for option in range(self.choices[player]):
                        payoff = self.play.payoff(self.movers[player], self.options[player, option])
                        self.totals[player, option] += payoff
                        largest = max(largest, abs(payoff))
                    self.magnitudes[player] += largest
            period = period + 1 if period + 1 < len(self.history) else 0

    def best_reply(self, player: int, stream: Stream) -> int:
        top = -math.inf
        slack = self.samples[player] * self.tolerance
        for option in range(self.choices[player]):
            top = max(top, self.totals[player, option])
        if self.magnitudes[player] > self.exact_below:
            slack = max(slack, RELATIVE_TOLERANCE * self.magnitudes[player])
        best = 0
        ties = 0
        for option in range(self.choices[player]):
            if self.totals[player, option] >= top - slack:
                ties += 1
                if ties == 1 or stream.below(ties) == 0:
                    best = option
        return best


class Histories(Successors):
    """A code's digits are the profiles remembered, the latest last."""

    def __init__(self, tables: PlayerTables, memory: int, samples: list[int]) -> None:
        super().__init__(tables)
        self.memory = memory
        self.samples = samples
        self.base = tables.profiles.size
        self.fan = math.prod(options.shape[1] for options in tables.options)
        self.size = self.base * self.fan ** (memory - 1)
        self.codes = self.base**memory
        self.scale = Scale()
        self.tolerances = list(map(tables.tie_tolerance, samples))

    def resting(self, profiles: Longs) -> Longs:
        return profiles * sum(self.base**age for age in range(self.memory))

    def profile(self, codes: Longs) -> Longs:
        return codes % self.base

    def terms(self, codes: Longs, beta: float) -> Terms:
        places = self.base ** np.arange(self.memory)
        history = codes[:, np.newaxis] // places % self.base
        eps = boltzmann(1.0, beta)
        parts = [Terms(codes[:, None] % places[-1] * self.base, *np.zeros((2, len(codes), 1)))]
        for player, stride in enumerate(self.tables.profiles.strides):
            options = self.tables.options[player][history[:, 0]]
            faced = np.sort(history - stride * self.tables.actions[player][history], axis=1)
            replies = self._replies(player, faced, options)
            chance = 1 / (options >= 0).sum(axis=1, keepdims=True)
            costs = np.where(options < 0, np.inf, replies == 0)
            factors = np.where(replies > 0, (1 - eps) * replies + eps * chance, chance)
            parts.append(Terms(options * stride, costs, np.log(factors)))
        return reduce(Terms.joint, parts)

    def _replies(self, player: int, faced: Longs, options: Any) -> Floats:
        """The chance that each option is the best reply chosen. Few rows differ."""
        if self.tables.constrained:
            keys: Any = row_keys(np.column_stack([faced, options]))
        else:
            keys = faced @ self.base ** np.arange(self.memory)
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return np.array([self._law(player, faced[row], options[row]) for row in firsts])[inverse]

    def _law(self, player: int, faced: Longs, options: Longs) -> Floats:
        sample = self.samples[player]
        seen, counts = (part.tolist() for part in np.unique(faced, return_counts=True))
        draws = itertools.product(*(range(min(count, sample) + 1) for count in counts))
        samples = [draw for draw in draws if sum(draw) == sample]
        ways = math.comb(self.memory, sample)
        chances = np.array([math.prod(map(math.comb, counts, draw)) / ways for draw in samples])
        against = np.add.outer(seen, options.clip(0) * self.tables.profiles.strides[player])
        totals = np.where(options < 0, -np.inf, samples @ self.tables.payoffs[player][against])
        best = totals >= totals.max(axis=1, keepdims=True) - self.tolerances[player]
        return chances @ (best / best.sum(axis=1, keepdims=True))

    def label(self, code: int) -> State:
        digits = [code // self.base**age % self.base for age in reversed(range(self.memory))]
        return tuple(self.tables.profiles.take(digits))

    def code(self, label: State) -> int | None:
        if not isinstance(label, tuple) or len(label) != self.memory:
            return None
        digits: list[Any] = [self.tables.profiles.find(profile) for profile in label]
        return None if None in digits else reduce(lambda high, low: high * self.base + low, digits)
