"""The states of a game: tuples for people, vectors of integers for kernels.

Players come in *kinds*, and a state does not tell the players of one kind apart. In `Profiles`
each player is a kind of its own. In `Counts` a kind is a population.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisel.errors import InputError
from equisel.formatting import format_some
from equisel.games.play import Play
from equisel.markov.states import LabelledStates, State, StateSpace
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.record import Record

_Value = TypeVar("_Value")


class Numbering(Record):
    """How a kernel walks through all the states, in order."""

    def advance(self, play: Play) -> None:
        """Take play to the next state, if there is one."""
        raise NotImplementedError

    def neighbour(self, play: Play, index: int, mover: int, action: int) -> int:
        """The index after a move from the current state, which has `index`."""
        raise NotImplementedError

    def rank(self, play: Play) -> int:
        """The index of the current state."""
        raise NotImplementedError


class GameSpace(StateSpace):
    is_lumped: ClassVar[bool]
    """Whether a state counts players, so that none can be named."""
    players: int
    shape: tuple[int, ...]
    """By mover: its number of actions."""
    labels: Sequence[StateSpace]
    """By kind: the labels of its actions."""
    sizes: Longs
    """By kind: its number of players."""
    starts: Longs
    """By kind: where its actions begin in a list of all kinds' actions; then that list's length."""
    share_columns: Ints = np.zeros((0, 0), np.int32)
    """By mover and action: its column in a table of shares. If empty, the action's index."""

    def encode(self, state: State) -> Ints:
        """The vector of a state, or an InputError that says why it is none."""
        raise NotImplementedError

    def decode(self, vectors: Any) -> list[State]:
        """The states of the rows of `vectors`."""
        raise NotImplementedError

    def vectors(self, indices: Any) -> Ints:
        raise NotImplementedError

    def rank(self, vector: Ints) -> int:
        raise NotImplementedError

    def random_vector(self, generator: np.random.Generator) -> Ints:
        """A state drawn uniformly."""
        raise NotImplementedError

    def has_independent_entries(self) -> bool:
        """Whether a uniform state is one in which each entry is uniform below `shape`."""
        return False

    def numbering(self, ranks: bool = True) -> Numbering:
        """With `ranks` False, an empty one of the same type, for a kernel that will not use it."""
        raise NotImplementedError

    def entry_type(self) -> np.dtype[np.integer]:
        """The smallest integer type that holds any entry of a vector."""
        raise NotImplementedError

    def moved(self, vector: Ints, movers: ArrayLike, actions: ArrayLike) -> Ints:
        """A row for each move: the vector after that move alone."""
        raise NotImplementedError

    def locate(self, profiles: Ints) -> tuple[Ints, Ints]:
        """From rows of each player's action: the vector of each row, and each player's mover."""
        raise NotImplementedError

    def arrange(self, entries: Sequence[Hashable]) -> State:
        """One entry for each mover, laid out as a state is."""
        return tuple(entries)

    def map_labels(self, function: Callable[[StateSpace], _Value]) -> list[_Value]:
        """By kind: `function` of its labels. It is called once for all who share theirs."""
        shared = {id(labels): labels for labels in self.labels}
        values = {key: function(labels) for key, labels in shared.items()}
        return [values[id(labels)] for labels in self.labels]

    def by_mover(self, by_kind: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_kind, np.diff(self.starts)) if self.is_lumped else by_kind

    def actions_by_player(self) -> Longs:
        """Each player's number of actions."""
        return np.repeat(np.diff(self.starts), self.sizes)

    def player(self, key: object) -> int:
        """A player's number, which in a file is text."""
        number = int(key) if isinstance(key, str) and key.isdecimal() else key
        if not (isinstance(number, int | np.integer) and 0 <= number < self.players):
            raise InputError(
                f"there is no player {key!r:.40}: they are numbered 0 to {self.players - 1}"
            )
        return int(number)

    def action_index(self, kind: int, label: Any) -> int:
        """A list stands for the tuple of its items, since files have no tuples."""
        labels = self.labels[kind]
        label = label.tolist() if hasattr(label, "tolist") else label
        found = labels.find(tuple(label) if isinstance(label, list) else label)
        if found is None:
            known = format_some(map(repr, labels[:8]), labels.size)
            raise InputError(f"player {kind} has no action {label!r:.40}, only {known}")
        return found

    def take(self, indices: Any) -> list[State]:
        return self.decode(self.vectors(indices)) if len(indices) else []

    def find(self, state: State) -> int | None:
        try:
            return self.rank(self.encode(state))
        except InputError:
            return None

    def __contains__(self, state: State) -> bool:
        try:
            self.encode(state)
        except InputError:
            return False
        return True

    def _unknown(self, state: State) -> InputError:
        try:
            self.encode(state)
        except InputError as error:
            return error
        raise AssertionError(state)


def entries_of(given: State, count: int, meaning: str, state: State) -> list[Any]:
    """The `count` entries of `given`, which is `state` or a part of it."""
    entries = given.tolist() if isinstance(given, np.ndarray) else given
    if not isinstance(entries, tuple | list) or len(entries) != count:
        raise InputError(f"{state!r:.80} is not a state: {meaning}")
    return list(entries)


def action_labels(given: Any, count: int, owner: str) -> StateSpace:
    """Checked labels for `count` actions; they default to 0, 1, and so on."""
    if given is None:
        return LabelledStates(range(count))
    if isinstance(given, StateSpace) and given.size == count:
        return given
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, set | frozenset):
        raise InputError(f"the labels of {owner} are a set, which has no order; give a list")
    if not hasattr(given, "__len__") or len(given) != count:
        raise InputError(f"{owner} has {count} actions, but the labels given are {given!r:.80}")
    return LabelledStates(given)
