"""The states of one or more populations: how many of each kind's players are on each action.

A vector lists the counts kind by kind, and each entry is a mover. States are in lexicographic
order. Two players on three actions run (0, 0, 2), (0, 1, 1), (0, 2, 0), (1, 0, 1) and so on: before
(1, 0, 1) come all 6 ways to place two players, less the 3 that leave at most one after action 0.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from equisel.errors import InputError, TooLargeError
from equisel.games.play import Play
from equisel.games.space import GameSpace, Numbering, action_labels, entries_of
from equisel.markov.states import State
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined
from equisel.numerics.limits import require_states

_MOST_PLAYERS = 2**31 - 1


class CountPlay(Play):
    """A run on `Counts`, whose `blank_play` gives the first fields. A subclass gives `payoff`."""

    size: int
    first: Longs
    """By mover: the first mover of its kind."""

    def move(self, mover: int, action: int) -> None:
        self.state[mover] -= 1
        self.state[self.first[mover] + action] += 1

    def observes(self, mover: int) -> int:
        return self.shape[mover]

    def observed(self, mover: int, number: int) -> int:
        return self.first[mover] + number

    def players(self) -> int:
        return self.size

    def mover_of(self, player: int) -> int:
        mover = 0
        for earlier in range(len(self.state) - 1):
            player -= self.state[earlier]
            mover += player >= 0
        return mover

    def mover_after(self, mover: int, action: int) -> int:
        return self.first[mover] + action

    def copies(self, mover: int) -> int:
        return self.state[mover]

    def action(self, mover: int) -> int:
        return mover - self.first[mover]


@inlined
def _rank(counts: Any, joining: Any, ways: Any, source: int, target: int) -> int:
    """The index of `counts`, after one player has gone from entry `source` to `target`."""
    index = 0
    left = 0
    for entry in range(len(counts) - 1):
        left += joining[entry]
        count = counts[entry] + (entry == target) - (entry == source)
        index += ways[entry, left] - ways[entry, left - count]
        left -= count
    return index


def has_keys(states: GameSpace) -> bool:
    """Whether the states are counts that fit in one number, with a mover."""
    movers = len(states.shape)
    return states.is_lumped and movers * (states.players + 1) ** (movers - 1) < 2**63


@inlined
def counts_key(counts: Ints, size: int, mover: int) -> int:
    key = as_int(mover)
    for entry in range(len(counts) - 1):
        key = key * (size + 1) + counts[entry]
    return key


class CountNumbering(Numbering):
    joining: Longs
    """By entry: the size of the kind that begins there, or 0."""
    ways: Longs
    """By entry and r: the ways to fill the entries from there on, with r of that kind's players."""

    def advance(self, play: Play) -> None:
        last = len(play.state) - 1
        while last >= 0:
            first = last - play.action(last)
            source = last
            while play.state[source] == 0:
                source -= 1
            if source > first:
                play.move(source, source - 1 - first)
            elif first == 0:
                return
            while source < last and play.state[source] > 0:
                play.move(source, last - first)
            # A kind that was at its last state has gone back to its first, as a digit does.
            last = first - 1 if source == first else -1

    def neighbour(self, play: Play, index: int, mover: int, action: int) -> int:
        return _rank(play.state, self.joining, self.ways, mover, play.mover_after(mover, action))

    def rank(self, play: Play) -> int:
        return _rank(play.state, self.joining, self.ways, -1, -1)

    def rank_without(self, play: Play, mover: int) -> int:
        """For a play with one player more than these states have."""
        return _rank(play.state, self.joining, self.ways, mover, -1)


class _Ways:
    """`CountNumbering.ways` in Python's integers, which never overflow."""

    def __init__(self, sizes: list[int], widths: list[int]) -> None:
        self._entries: list[tuple[int, int]] = []
        self.total = 1
        for size, width in zip(reversed(sizes), reversed(widths), strict=True):
            self._entries[:0] = [(later, self.total) for later in reversed(range(width))]
            self.total *= math.comb(size + width - 1, size)

    def __getitem__(self, key: tuple[int, int]) -> int:
        entry, players = key
        later_actions, later_kinds = self._entries[entry]
        return math.comb(players + later_actions, players) * later_kinds


class Counts(GameSpace):
    """A state is a tuple of counts or, with several kinds, a tuple of those.

    Parameters
    ----------
    sizes, widths : list of int
        By kind: its number of players, and its number of actions.
    actions : list of lists
        By kind: the labels of its actions, or None for 0, 1 and so on.
    """

    is_lumped = True

    def __init__(
        self,
        sizes: Sequence[int],
        widths: Sequence[int],
        actions: Sequence[Iterable[Hashable] | None],
    ) -> None:
        self.players = sum(sizes)
        if self.players > _MOST_PLAYERS:
            raise TooLargeError(
                f"a population of {self.players:,} is past the limit of {_MOST_PLAYERS:,}"
            )
        self.sizes = np.array(sizes, np.int64)
        self.starts = np.cumsum([0, *widths], dtype=np.int64)
        self.shape = tuple(width for width in widths for _ in range(width))
        kinds = zip(actions, widths, strict=True)
        self.labels = [action_labels(given, width, "the population") for given, width in kinds]
        self.first = self.by_mover(self.starts[:-1])
        """By mover: the first mover of its kind."""
        if len(sizes) > 1:
            columns = np.add.outer(self.first, np.arange(max(widths)))
            self.share_columns = columns.clip(max=len(self.shape) - 1).astype(np.int32)
        self._joining = np.zeros(len(self.shape), np.int64)
        self._joining[self.starts[:-1]] = sizes
        self._exact_ways = _Ways(list(sizes), list(widths))
        self.size = self._exact_ways.total

    def blank_play(self) -> tuple[Ints, Ints, int, Longs]:
        """The first fields of a new `CountPlay`."""
        shape = np.array(self.shape, np.int32)
        return np.zeros_like(shape), shape, self.players, self.first

    def _kinds(self) -> list[tuple[int, int, int]]:
        """Each kind's size, its first entry, and the entry after its last."""
        spans = zip(self.sizes.tolist(), pairwise(self.starts.tolist()), strict=True)
        return [(size, first, end) for size, (first, end) in spans]

    @cached_property
    def _ways(self) -> Longs:
        require_states(self.size, "numbering the population's states")
        table = np.zeros((len(self.shape), self.sizes.max() + 1), dtype=np.int64)
        for size, first, end in self._kinds():
            rows = table[:, : size + 1]
            rows[end - 1] = self._exact_ways[end - 1, 0]
            for entry in reversed(range(first, end - 1)):
                np.cumsum(rows[entry + 1], out=rows[entry])
        return table

    def numbering(self, ranks: bool = True) -> CountNumbering:
        return CountNumbering(self._joining, self._ways if ranks else np.zeros((0, 0), np.int64))

    def rank(self, vector: Ints) -> int:
        return _rank(vector.tolist(), self._joining.tolist(), self._exact_ways, -1, -1)

    def vectors(self, indices: Any) -> Ints:
        rest = np.array(indices, dtype=np.int64)
        vectors = np.empty((len(rest), len(self.shape)), dtype=np.int32)
        for size, first, end in self._kinds():
            left = np.full(len(rest), size)
            for entry in range(first, end):
                ways = self._ways[entry, : size + 1]
                after = np.searchsorted(ways, ways[left] - rest)
                vectors[:, entry] = left - after
                rest -= ways[left] - ways[after]
                left = after
        return vectors

    def encode(self, state: State) -> Ints:
        widths = " and ".join(map(str, np.diff(self.starts).tolist()))
        meaning = f"a state is a tuple of {widths} counts, one for each action"
        parts = [state]
        if len(self.sizes) > 1:
            meaning = f"a state has a tuple for each population, of {widths} counts"
            parts = entries_of(state, len(self.sizes), meaning, state)
        vector = []
        for part, (size, first, end) in zip(parts, self._kinds(), strict=True):
            counts = entries_of(part, end - first, meaning, state)
            whole = all(isinstance(count, int | np.integer) and count >= 0 for count in counts)
            if not whole or sum(counts) != size:
                raise InputError(
                    f"{state!r:.80} is not a state: the counts must be whole, none negative, "
                    f"and sum to {' and '.join(map(str, self.sizes.tolist()))}"
                )
            vector += counts
        return np.array(vector, dtype=np.int32)

    def decode(self, vectors: Any) -> list[State]:
        return list(map(self.arrange, np.asarray(vectors).tolist()))

    def arrange(self, entries: Sequence[Hashable]) -> State:
        if len(self.sizes) == 1:
            return tuple(entries)
        return tuple(tuple(entries[first:end]) for _, first, end in self._kinds())

    def random_vector(self, generator: np.random.Generator) -> Ints:
        parts = []
        for size, first, end in self._kinds():
            # Stars and bars: the players and the borders between actions, in a random order.
            places = size + end - first - 1
            bars = np.sort(generator.choice(places, end - first - 1, replace=False))
            parts.append(np.diff(bars, prepend=-1, append=places) - 1)
        return np.concatenate(parts).astype(np.int32)

    def entry_type(self) -> np.dtype[np.integer]:
        return np.min_scalar_type(self.sizes.max())

    def moved(self, vector: Ints, movers: ArrayLike, actions: ArrayLike) -> Ints:
        sources = np.asarray(movers)
        rows = np.arange(len(sources))
        targets = vector[np.newaxis].repeat(len(rows), axis=0)
        targets[rows, sources] -= 1
        targets[rows, self.first[sources] + actions] += 1
        return targets

    def locate(self, profiles: Ints) -> tuple[Ints, Ints]:
        movers = np.repeat(self.starts[:-1], self.sizes) + profiles
        vectors = (movers[:, :, np.newaxis] == np.arange(len(self.shape))).sum(axis=1)
        return vectors.astype(np.int32), movers.astype(np.int32)

    def __repr__(self) -> str:
        kinds = (f"{size:,} players on {end - first} actions" for size, first, end in self._kinds())
        return f"<the counts of {', and of '.join(kinds)}>"


def all_counts(size: int, width: int) -> Ints:
    """Every way to spread `size` over `width` entries, in the order of states."""
    states = Counts([size], [width], [None])
    return states.vectors(np.arange(states.size))
