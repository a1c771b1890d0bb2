"""Action profiles, ordered with the last player fastest."""

import math
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, format_label
from equisel.games.play import Play
from equisel.games.space import GameSpace, Numbering, action_labels, entries_of
from equisel.markov.states import State
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.limits import MOST_STATES
from equisel.validation import whole_number

_FEW_ACTIONS = 256


class ProfileNumbering(Numbering):
    strides: Longs

    def advance(self, play: Play) -> None:
        for player in range(len(play.state) - 1, -1, -1):
            action = play.state[player] + 1
            if action < play.shape[player]:
                play.move(player, action)
                return
            if action > 1:
                play.move(player, 0)

    def neighbour(self, play: Play, index: int, mover: int, action: int) -> int:
        return index + (action - play.state[mover]) * self.strides[mover]

    def rank(self, play: Play) -> int:
        index = 0
        for player in range(len(self.strides)):
            index += self.strides[player] * play.state[player]
        return index


class Profiles(GameSpace):
    """The states of a game whose players are told apart: tuples with an action for each.

    Parameters
    ----------
    shape : list of int
        Each player's number of actions.
    actions : list of lists, optional
        Labels for each player's actions. The default is 0, 1 and so on.

    Examples
    --------
    >>> list(es.games.Profiles([2, 1], [["up", "down"], ["wait"]]))
    [('up', 'wait'), ('down', 'wait')]
    """

    is_lumped = False

    def __init__(
        self, shape: Iterable[int], actions: Sequence[Iterable[Hashable] | None] | None = None
    ) -> None:
        is_listed = isinstance(shape, Iterable) and not isinstance(shape, Mapping | set)
        counts = tuple(shape) if is_listed else ()
        if not counts or not all(issubclass(kind, Real) for kind in set(map(type, counts))):
            raise InputError(f"a shape lists each player's number of actions; got {shape!r:.80}")
        checked = {count: whole_number(count, "a number of actions", 1) for count in set(counts)}
        if (most := max(checked.values())) > MOST_STATES:
            raise TooLargeError(
                f"a player has {format_count(most)} actions, "
                f"and the limit is {format_count(MOST_STATES)}"
            )
        self.shape = tuple(map(checked.__getitem__, counts))
        self.players = len(counts)
        if actions is None:
            actions = [None] * self.players
        elif not hasattr(actions, "__len__") or len(actions) != self.players:
            raise InputError(f"actions must hold one list of labels for each of {self.players}")
        # Players who share their labels share one table, which matters for a million of them.
        actions = list(actions)
        tables = {}
        self.labels = []
        for player, (given, count) in enumerate(zip(actions, self.shape, strict=True)):
            if (id(given), count) not in tables:
                tables[id(given), count] = action_labels(given, count, f"player {player}")
            self.labels.append(tables[id(given), count])
        self._numbered = all(given is None for given in actions)

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return math.prod(count**players for count, players in Counter(self.shape).items())

    @cached_property
    def strides(self) -> Longs:
        return np.cumprod((1, *self.shape[:0:-1]), dtype=np.int64)[::-1].copy()

    @cached_property
    def sizes(self) -> Longs:  # type: ignore[override]
        return np.ones(self.players, np.int64)

    @cached_property
    def starts(self) -> Longs:  # type: ignore[override]
        return np.cumsum((0, *self.shape), dtype=np.int64)

    def numbering(self, ranks: bool = True) -> Numbering:
        return ProfileNumbering(self.strides if ranks else np.zeros(0, np.int64))

    def has_independent_entries(self) -> bool:
        return type(self).random_vector is Profiles.random_vector

    def entry_type(self) -> np.dtype[np.integer]:
        return np.min_scalar_type(max(self.shape))

    def moved(self, vector: Ints, movers: ArrayLike, actions: ArrayLike) -> Ints:
        rows = np.arange(np.size(movers))
        targets = vector[np.newaxis].repeat(len(rows), axis=0)
        targets[rows, np.asarray(movers)] = actions
        return targets

    def locate(self, profiles: Ints) -> tuple[Ints, Ints]:
        return profiles, np.broadcast_to(np.arange(self.players, dtype=np.int32), profiles.shape)

    def encode(self, state: State) -> Ints:
        meaning = f"a state is a tuple of {self.players} actions, one for each player"
        entries = entries_of(state, self.players, meaning, state)
        are_numbers = self._numbered and set(map(type, entries)) == {int}
        if are_numbers and min(entries) >= 0 and all(map(operator.lt, entries, self.shape)):
            return np.array(entries, np.int32)
        try:
            return np.array([self.action_index(*entry) for entry in enumerate(entries)], np.int32)
        except InputError as error:
            raise InputError(f"{state!r:.80} is not a state: {error}") from None

    def decode(self, vectors: Any) -> list[State]:
        if self._numbered:
            return list(map(tuple, np.asarray(vectors).tolist()))
        if self._all_labels is None:
            columns = zip(self.labels, np.asarray(vectors).T, strict=True)
            return list(zip(*(labels.take(column) for labels, column in columns), strict=True))
        labels, firsts = self._all_labels
        return list(map(tuple, labels[firsts + vectors].tolist()))

    @cached_property
    def _all_labels(self) -> tuple[NDArray[np.object_], Longs] | None:
        """Each table of labels once, in one array, and where each player's table begins."""
        # A long table may make its labels only on demand.
        if max(self.shape) > _FEW_ACTIONS:
            return None
        labels: list[Hashable] = []
        firsts = {}
        for table in self.labels:
            if id(table) not in firsts:
                firsts[id(table)] = len(labels)
                labels += table
        return np.fromiter(labels, object), np.array([firsts[id(table)] for table in self.labels])

    def vectors(self, indices: Any) -> Ints:
        rest = np.asarray(indices)
        vectors = np.zeros((len(rest), self.players), dtype=np.int32)
        for player in reversed(range(self.players) if rest.any() else ()):
            vectors[:, player] = rest % self.shape[player]
            rest = rest // self.shape[player]
        return vectors

    def rank(self, vector: Ints) -> int:
        index = 0
        for count, action in zip(self.shape, vector.tolist(), strict=True):
            index = index * count + action
        return index

    def random_vector(self, generator: np.random.Generator) -> Ints:
        return generator.integers(self.shape).astype(np.int32)

    def format(self, state: State) -> str:
        """Many players with one-character labels are written as one word, such as 01101."""
        labels = [format_label(label) for label in state]
        if len(labels) > 4 and all(len(label) == 1 for label in labels):
            return "".join(labels)
        return format_label(tuple(state))
