"""The states that a walker has lately been in, solved so that it takes no known move twice."""

import numpy as np

from equisel.metastability.buffers import zeros
from equisel.metastability.rates import BANDS, Rates
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.record import Record

_STATES = 256
_LOOPS = 16 * _STATES
_ENTRIES = BANDS * _STATES


class Memory(Record):
    """A move that was seen to lead to a remembered state is a *loop*. Any other is an *exit*.

    `steps[i, j]` is the mean number of steps spent in state j, from state i, before an exit. A
    state's exits are held as *entries*, one for each band of its moves.
    """

    size: Longs = zeros()
    nodes: Longs = zeros(_STATES)
    digests: Longs = zeros(_STATES)
    steps: Floats = zeros((_STATES, _STATES), float)
    leaving: Floats = zeros(_STATES, float)
    """By state: the chance in a step of any exit."""
    starts: Longs = zeros(_STATES + 1)
    """By state: its first entry."""
    bands: Longs = zeros(_ENTRIES)
    sums: Floats = zeros(_ENTRIES, float)
    counts: Longs = zeros(_ENTRIES)
    has_loop: Ints = zeros(_ENTRIES, np.int32)
    loop_count: Longs = zeros()
    loops: Longs = zeros((_LOOPS, 2))
    """By loop: its slot, and the state's loop before it or -1."""
    last_loop: Longs = zeros(_STATES)
    work: Longs = zeros()

    def forget(self) -> None:
        self.size[0] = 0
        self.loop_count[0] = 0

    def is_full(self) -> bool:
        return self.size[0] == _STATES or self.loop_count[0] == _LOOPS

    def find(self, digest: int) -> int:
        for state in range(self.size[0] - 1, -1, -1):
            if self.digests[state] == digest:
                return state
        return -1

    def add(self, rates: Rates, node: int) -> int:
        """Remember the present state, with no loops."""
        state = self.size[0]
        self.size[0] += 1
        self.nodes[state] = node
        self.digests[state] = rates.position.digest[0]
        self.last_loop[state] = -1
        entry = self.starts[state]
        for place in range(1, rates.used[0] + 1):
            band = rates.used[place]
            self.bands[entry] = band
            self.sums[entry] = rates.sums[band]
            self.counts[entry] = rates.counts[band]
            self.has_loop[entry] = 0
            entry += 1
        self.starts[state + 1] = entry
        for other in range(state):
            self.steps[state, other] = 0.0
            self.steps[other, state] = 0.0
        self.work[0] += 4 * state
        self.add_up(state)
        self.steps[state, state] = 1 / self.leaving[state] if self.leaving[state] else np.inf
        return state

    def add_up(self, state: int) -> None:
        self.leaving[state] = 0.0
        for entry in range(self.starts[state], self.starts[state + 1]):
            self.leaving[state] += self.sums[entry]

    def is_loop(self, state: int, slot: int) -> bool:
        loop = self.last_loop[state]
        while loop >= 0 and self.loops[loop, 0] != slot:
            loop = self.loops[loop, 1]
        return loop >= 0

    def add_loop(self, source: int, entry: int, slot: int, chance: float, target: int) -> None:
        """The formula of Sherman and Morrison, whose divisor is summed from the other exits."""
        loop = self.loop_count[0]
        self.loop_count[0] += 1
        self.loops[loop, 0] = slot
        self.loops[loop, 1] = self.last_loop[source]
        self.last_loop[source] = loop
        self.has_loop[entry] = 1
        self.counts[entry] -= 1
        self.sums[entry] = self.sums[entry] - chance if self.counts[entry] else 0.0
        self.add_up(source)
        size = self.size[0]
        other_exits = 0.0
        for state in range(size):
            other_exits += self.steps[target, state] * self.leaving[state]
        # The formula leaves the target's own row in proportion.
        gain = 1 / other_exits if other_exits else np.inf
        for state in range(size):
            self.steps[target, state] *= gain
        for start in range(size):
            taken = self.steps[start, source] * chance
            if taken > 0 and start != target:
                self.work[0] += size
                for state in range(size):
                    self.steps[start, state] += taken * self.steps[target, state]
