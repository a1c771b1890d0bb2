"""State spaces: states in a fixed order, so that kernels can work on indices."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.spelling import plural, spell_label, spell_some

State = Any
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Projection:
    """How the full states of a rule with memory are read: by the profile being played."""

    profiles: "StateSpace"
    profile_of: Longs
    """For each full state, the index of its profile."""
    resting: Longs
    """For each profile, the full state in which it has always been played."""


class StateSpace:
    """A subclass gives `size`, `take` and `find`. `size` may be too large for `len`."""

    size: int
    projection: Projection | None = None

    def take(self, indices: Any) -> list[State]:
        """The states at an array of indices."""
        raise NotImplementedError

    def find(self, state: State) -> int | None:
        """The index of a state, or None where it is not one."""
        raise NotImplementedError

    def spell(self, state: State) -> str:
        return spell_label(state)

    def index(self, state: State) -> int:
        """The index of a state. A profile stands for the state in which it was always played."""
        found = self.find(state)
        if found is not None:
            return found
        if self.projection is None:
            raise self._unknown(state)
        return int(self.projection.resting[self.projection.profiles.index(state)])

    def listed(self, states: Any) -> list[State]:
        """One state, or any collection of them, as a list."""
        if isinstance(states, str) or not isinstance(states, Iterable):
            return [states]
        items = list(states)
        as_many = not isinstance(states, tuple) and all(item in self for item in items)
        return [states] if not as_many and states in self else items

    def mask(self, states: Any) -> Bools:
        """Which states are among `states`: one state, a collection, or such a mask already.

        A profile stands for every full state in which it is being played.
        """
        if isinstance(states, np.ndarray) and states.dtype == np.bool_:
            if states.shape == (self.size,):
                return states.copy()
            if self.projection is not None:
                return self.projection.profiles.mask(states)[self.projection.profile_of]
            raise InputError(f"a mask needs one entry for each of {plural(self.size, 'state')}")
        chosen, profiles = np.zeros(self.size, dtype=np.bool_), []
        for state in self.listed(states):
            found = self.find(state)
            if found is not None:
                chosen[found] = True
            elif self.projection is None:
                raise self._unknown(state)
            else:
                profiles.append(state)
        if profiles and self.projection is not None:
            chosen |= self.projection.profiles.mask(profiles)[self.projection.profile_of]
        return chosen

    def law(self, start: Any) -> Floats:
        """The probability of each state at the start.

        `start` is a state, a mapping from states to probabilities, an array of probabilities, or
        None for the uniform law.
        """
        law = np.zeros(self.size)
        if start is None:
            chosen = self.projection.resting if self.projection else np.arange(self.size)
            law[chosen] = 1 / len(chosen)
        elif isinstance(start, Mapping):
            for state, probability in start.items():
                law[self.index(state)] += float(probability)
        elif start not in self and _is_vector(start, self.size):
            law[:] = start
        else:
            law[self.index(start)] = 1
        if not (law.min() >= 0 and abs(law.sum() - 1) < 1e-9):
            raise InputError(
                f"a start must be a state, or probabilities that sum to 1; got {start!r:.60}"
            )
        return law / law.sum()

    def spell_indices(self, indices: Any, most: int = 4) -> str:
        """The first few of the states at `indices`, and how many more there are."""
        return spell_some(map(self.spell, self.take(indices[:most])), len(indices))

    def _unknown(self, state: State) -> InputError:
        first = spell_some(map(repr, self.take(np.arange(min(self.size, 3)))), self.size)
        return InputError(f"{state!r:.80} is not a state; the states are {first:.200}")

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        chosen = range(self.size)[index]
        return self.take(chosen) if isinstance(chosen, range) else self.take([chosen])[0]

    def __iter__(self) -> Iterator[State]:
        for first in range(0, self.size, _BATCH):
            yield from self[first : first + _BATCH]

    def __contains__(self, state: State) -> bool:
        in_profiles = self.projection is not None and state in self.projection.profiles
        return in_profiles or self.find(state) is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StateSpace | list | tuple):
            return NotImplemented
        size = other.size if isinstance(other, StateSpace) else len(other)
        return self is other or (
            self.size == size and all(a == b for a, b in zip(self, other, strict=True))
        )

    def __hash__(self) -> int:
        return hash(self.size)

    def __repr__(self) -> str:
        return f"<{plural(self.size, 'state')}: {self.spell_indices(range(min(self.size, 4)))}...>"


def _is_vector(start: Any, size: int) -> bool:
    sequence = isinstance(start, list) or hasattr(start, "__array__")
    return sequence and np.shape(start) == (size,) and np.asarray(start).dtype.kind in "fiu"


class LabelledStates(StateSpace):
    """States named by any hashable labels. A `range` takes no memory."""

    def __init__(self, labels: Iterable[State], projection: Projection | None = None) -> None:
        self._labels = labels if isinstance(labels, range) else tuple(labels)
        self._indices: dict[State, int] = {}
        self.size = len(self._labels)
        self.projection = projection
        if isinstance(self._labels, range):
            return
        try:
            self._indices = {label: index for index, label in enumerate(self._labels)}
        except TypeError as error:
            raise InputError(f"labels must be hashable, as tuples are: {error}") from None
        if len(self._indices) < self.size:
            twice = next(x for k, x in enumerate(self._labels) if self._indices[x] != k)
            raise InputError(f"the label {twice!r} appears twice")

    def take(self, indices: Any) -> list[State]:
        return [self._labels[index] for index in np.asarray(indices).tolist()]

    def find(self, state: State) -> int | None:
        if isinstance(self._labels, range):
            known = isinstance(state, int | np.integer) and int(state) in self._labels
            return self._labels.index(int(state)) if known else None
        try:
            return self._indices.get(state)
        except TypeError:
            return None
