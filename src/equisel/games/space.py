"""The states of a game: tuples for people, vectors of integers for kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.play import Play
from equisel.markov.states import LabelledStates, State, StateSpace
from equisel.numerics.arrays import Ints
from equisel.numerics.record import Record


class Numbering(Record):
    """How a kernel walks through all the states, in order."""

    def advance(self, play: Play) -> None:
        """Take play to the next state, if there is one."""
        raise NotImplementedError

    def neighbour(self, play: Play, index: int, mover: int, action: int) -> int:
        """The index after a move from the current state, which has `index`."""
        raise NotImplementedError


class GameSpace(StateSpace):
    shape: tuple[int, ...]
    """Each mover's number of actions."""
    labels: Sequence[StateSpace]
    """Each mover's action labels."""
    players: int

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

    def numbering(self) -> Numbering:
        raise NotImplementedError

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

    def _entries(self, state: State, meaning: str) -> list[Any]:
        entries = state.tolist() if isinstance(state, np.ndarray) else state
        if not isinstance(entries, tuple | list) or len(entries) != len(self.shape):
            raise InputError(
                f"{state!r:.80} is not a state: a state is a tuple of {len(self.shape)} {meaning}"
            )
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
