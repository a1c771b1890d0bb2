"""One cycle: a set of states that play tours many times before it leaves."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_table, plural
from equisel.markov.chain import Chain
from equisel.markov.contraction.reversibility import unbalanced_move
from equisel.markov.states import State
from equisel.markov.zero_noise.reading import format_states, read_indices, read_space, read_states
from equisel.numerics.arrays import Floats, Longs

_MOST_LISTED = 64


class Cycle:
    """A set of states that play tours many times before it leaves.

    It is a light view into its hierarchy: no state is listed until `states` is read.

    Examples
    --------
    >>> trap = es.hierarchy(es.example("nine-states")).traps(1)[0]
    >>> trap.states, trap.bottom, trap.exit_height
    (['d', 'e', 'f'], ['d'], 5.0)
    """

    __slots__ = ("_hierarchy", "_nesting", "_space", "number")

    def __init__(self, hierarchy: "CycleTree", number: int) -> None:
        self._hierarchy = hierarchy
        self._nesting = hierarchy.nesting
        self._space = hierarchy.chain.states
        self.number = int(number)
        """Its row in `Hierarchy.to_pandas()`."""

    @property
    def states(self) -> list[State]:
        """Its states in order; for a rule with memory, the profiles played in them."""
        return read_states(self._space, self.indices)

    @property
    def full_states(self) -> list[State]:
        """Its full states, for a rule with memory."""
        return self._space.take(self.indices)

    @property
    def indices(self) -> Longs:
        """Where its states are in `chain.states`, ascending."""
        return np.sort(self._nesting.inside(self.number)).astype(np.int64)

    @property
    def size(self) -> int:
        """The number of its full states."""
        return int(self._nesting.end[self.number] - self._nesting.first[self.number])

    @property
    def bottom(self) -> list[State]:
        """Its states of least stochastic potential, where play spends its time in the cycle."""
        return read_states(self._space, self.bottom_indices)

    @property
    def bottom_indices(self) -> Longs:
        """Where its bottom is in `chain.states`."""
        nesting = self._nesting
        number = self.number
        number = nesting.closed if number == nesting.root else number
        depths = nesting.floor[nesting.first[number] : nesting.end[number]] - nesting.floor[number]
        return np.sort(nesting.inside(number)[depths <= nesting.scale.tolerance]).astype(np.int64)

    @property
    def holds_stable(self) -> bool:
        """Whether a stochastically stable state is in it."""
        return bool(self._nesting.holds_stable[self.number])

    @property
    def exit_height(self) -> float:
        """Play leaves after about ``exp(exit_height / T)`` steps."""
        return float(self._nesting.scale.value(self._nesting.exit[self.number]))

    @property
    def mixing_height(self) -> float:
        """Play sees every state of the cycle in about ``exp(mixing_height / T)`` steps."""
        return float(self._nesting.scale.value(self._nesting.mixing[self.number]))

    @property
    def order(self) -> int:
        """The first level that holds it: 0 for a single state."""
        return int(self._nesting.order[self.number])

    @property
    def potential(self) -> float:
        """The highest potential of its states. Needs weak reversibility."""
        return float(self._nesting.scale.value(self._peak()))

    @property
    def altitude(self) -> float:
        """The potential that play must come down to, to tour it. Needs weak reversibility."""
        return float(self._nesting.scale.value(self._peak() - self._nesting.mixing[self.number]))

    def _peak(self) -> float:
        return self._hierarchy.peaks[self.number]

    @property
    def parent(self) -> "Cycle | None":
        """The smallest cycle around it; None for the root."""
        parent = self._nesting.parent[self.number]
        return None if parent < 0 else Cycle(self._hierarchy, parent)

    @property
    def children(self) -> "list[Cycle]":
        """Its maximal proper partition, in state order."""
        return [Cycle(self._hierarchy, child) for child in self._nesting.children(self.number)]

    def format(self, most: int = 9, width: int = 44) -> str:
        """Its states in braces, or its size and bottom where they would not fit."""
        # With memory, many cycles hold the same profiles, so a list would not tell them apart.
        if self.size <= (1 if self._space.projection else most):
            played = read_indices(self._space, self._nesting.inside(self.number))
            text = "{" + read_space(self._space).format_indices(played, most) + "}"
            if self.size == 1 or len(text) <= width:
                return text
        if self.number == self._nesting.root:
            return f"all {plural(self.size, 'state')}"
        bottom = format_states(self._space, self.bottom_indices, 2, width - 20)
        return f"{plural(self.size, 'state')} around {bottom}"

    def format_heights(self) -> tuple[str, str]:
        """The exit and mixing heights, as fractions where they are exact."""
        nesting = self._nesting
        return (
            nesting.scale.format(nesting.exit[self.number]),
            nesting.scale.format(nesting.mixing[self.number]),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain values. A list of more than 64 states is None, and `bottom` stops at 64."""
        parent = self.parent
        return {
            "number": self.number,
            "size": self.size,
            "states": self.states if self.size <= _MOST_LISTED else None,
            "bottom": read_states(self._space, self.bottom_indices[:_MOST_LISTED]),
            "exit_height": self.exit_height,
            "mixing_height": self.mixing_height,
            "order": self.order,
            "holds_stable": self.holds_stable,
            "parent": None if parent is None else parent.number,
        }

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __contains__(self, state: State) -> bool:
        if state not in self._space:
            return False
        nesting = self._nesting
        index = self._space.find(state)
        if index is None:
            return bool(self._space.mask([state])[nesting.inside(self.number)].any())
        return bool(
            nesting.first[self.number] <= nesting.position[index] < nesting.end[self.number]
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cycle):
            return NotImplemented
        return self._nesting is other._nesting and self.number == other.number

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        leaving, mixing = self.format_heights()
        return f"<cycle {self.format()}: exit {leaving}, mixing {mixing}, order {self.order}>"


class CycleTree:
    """The cycles of a chain, by number."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.nesting = chain.nesting

    @cached_property
    def _potential(self) -> Floats:
        potential = self.chain.potential()
        nesting = self.nesting
        # If any potential induces the costs, then minus the stochastic potential does.
        return 0.0 - nesting.floor[nesting.position] if potential is None else potential

    @cached_property
    def _unbalanced(self) -> list[int] | None:
        return unbalanced_move(self.chain.graph, self._potential, self.nesting.scale.tolerance)

    @cached_property
    def peaks(self) -> Floats:
        """By cycle number, the highest potential in the cycle, in ticks."""
        nesting = self.nesting
        states = self.chain.states
        move = self._unbalanced
        if move is not None:
            x, y = map(states.format, states.take(move))
            raise InputError(
                "potentials and altitudes need a weakly reversible chain, in which the costs of "
                "each move and its reverse differ by the change in potential; that fails from "
                f"{x} to {y}. Exit and mixing heights need no such thing"
            )
        peaks = self._potential.max() - nesting.floor
        peaks[: nesting.size] = self._potential[nesting.members]
        return peaks

    def cycles(self, numbers: Any) -> list[Cycle]:
        return [Cycle(self, number) for number in numbers]

    def __getitem__(self, number: int) -> Cycle:
        if not isinstance(number, int | np.integer):
            raise InputError(f"cycles go by number, not {number!r:.60}; for a state, use nested")
        return Cycle(self, range(len(self))[number])

    def __len__(self) -> int:
        return self.nesting.root + 1


def cycle_table(cycles: Iterable[Cycle]) -> str:
    rows = [
        (cycle.format(), *cycle.format_heights(), f"{cycle.order:,}", "*" * cycle.holds_stable)
        for cycle in cycles
    ]
    return format_table([("cycle", "exit", "mixing", "order", ""), *rows])
