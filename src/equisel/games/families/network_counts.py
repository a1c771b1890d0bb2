"""Play on a network whose edges are all alike, so that counts of neighbours decide a payoff."""

import numpy as np
from numpy.typing import NDArray

from equisel.games.play import Play
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int, prefetch, unlikely

_KEY_BITS = 63
_WATCH_SHARE = 4
_CHEAP_DEGREE = 8


def count_bits(kinds: int) -> int:
    """The room in a key for each of this many counts."""
    return (_KEY_BITS - (kinds - 1).bit_length()) // kinds


class GraphPlay(Play):
    starts: Longs
    neighbours: NDArray[np.uint32]
    matrix: Floats
    pair_potential: Floats
    watched: Longs
    """For how many more moves the totals over all edges are kept up. Asking for one renews it."""

    def watch(self) -> None:
        self.watched[0] = len(self.state) // _WATCH_SHARE + 2

    def is_sparse(self) -> bool:
        return len(self.neighbours) <= _CHEAP_DEGREE * len(self.state)

    def situations(self) -> int:
        """A number above every `situation` if none is negative, and else 0. Python only."""
        return 0

    def influences(self, mover: int) -> int:
        return self.starts[mover + 1] - self.starts[mover] + 1

    def influenced(self, mover: int, number: int) -> int:
        edge = self.starts[mover] + number
        return as_int(self.neighbours[edge]) if edge < self.starts[mover + 1] else mover

    def observes(self, mover: int) -> int:
        return self.starts[mover + 1] - self.starts[mover]

    def observed(self, mover: int, number: int) -> int:
        return as_int(self.neighbours[self.starts[mover] + number])


class NetworkPlay(GraphPlay):
    """Each player knows how many of its neighbours are on each action."""

    pairs: Longs
    """By two actions: how many neighbours on the second the players on the first have in all."""
    counts: Ints
    bits: int
    """In a key, each count has this many bits, and the player's own action comes above them."""

    def count(self, player: int, action: int) -> int:
        return self.counts[player, action]

    def forget(self, player: int) -> None:
        for action in range(len(self.matrix)):
            self.counts[player, action] = 0

    def learn(self, player: int, action: int) -> None:
        self.counts[player, action] += 1

    def announce(self, mover: int, old: int, new: int) -> None:
        for edge in range(self.starts[mover], self.starts[mover + 1]):
            neighbour = self.neighbours[np.uint64(edge)]
            self.counts[neighbour, old] -= 1
            self.counts[neighbour, new] += 1

    def situation(self, mover: int) -> int:
        key = as_int(self.state[mover])
        spill = 0
        for action in range(len(self.matrix)):
            key = key << self.bits | self.counts[mover, action]
            spill |= self.counts[mover, action] >> self.bits
        return -1 if spill else key

    def payoff(self, mover: int, action: int) -> float:
        total = 0.0
        for other in range(len(self.matrix)):
            total += self.matrix[action, other] * self.count(mover, other)
        return total

    def move(self, mover: int, action: int) -> None:
        old = as_int(np.uint32(self.state[mover]))
        new = as_int(np.uint32(action))
        if unlikely(self.watched[0] > 0):
            self.watched[0] -= 1
            for other in range(len(self.matrix)):
                count = self.count(mover, other)
                self.pairs[old, other] -= count
                self.pairs[other, old] -= count
                self.pairs[new, other] += count
                self.pairs[other, new] += count
        self.announce(mover, old, new)
        self.state[mover] = action

    def reset(self) -> None:
        self.watched[0] = 0
        for player in range(len(self.state)):
            self.forget(player)
            for edge in range(self.starts[player], self.starts[player + 1]):
                neighbour = self.neighbours[np.uint64(edge)]
                self.learn(player, as_int(np.uint32(self.state[neighbour])))

    def over_edges(self, table: Floats) -> float:
        """The sum of `table` over both ends of every edge."""
        total = 0.0
        kinds = len(table)
        if self.watched[0] == 0:
            for action in range(kinds):
                for other in range(kinds):
                    self.pairs[action, other] = 0
            for player in range(len(self.state)):
                for other in range(kinds):
                    self.pairs[self.state[player], other] += self.count(player, other)
        self.watch()
        for action in range(kinds):
            for other in range(kinds):
                total += table[action, other] * self.pairs[action, other]
        return total

    def welfare(self) -> float:
        return self.over_edges(self.matrix)

    def potential(self) -> float:
        return self.over_edges(self.pair_potential) / 2


class PackedNetworkPlay(NetworkPlay):
    """Where every player's counts fit in its key, the keys are all that a move need update."""

    keys: Longs

    def unit(self, action: int) -> int:
        return 1 << (self.bits * action & 63)

    def count(self, player: int, action: int) -> int:
        return self.keys[player] >> self.bits * action & self.unit(1) - 1

    def forget(self, player: int) -> None:
        self.keys[player] = self.state[player] * self.unit(len(self.matrix))

    def learn(self, player: int, action: int) -> None:
        self.keys[player] += self.unit(action)

    def announce(self, mover: int, old: int, new: int) -> None:
        change = self.unit(new) - self.unit(old)
        self.keys[mover] += (new - old) * self.unit(len(self.matrix))
        edge = np.uint64(self.starts[mover])
        end = np.uint64(self.starts[mover + 1])
        while edge < end:
            self.keys[self.neighbours[edge]] += change
            edge += np.uint64(1)

    def moves_cheaply(self) -> bool:
        return self.is_sparse()

    def situation(self, mover: int) -> int:
        return self.keys[mover]

    def situations(self) -> int:
        return len(self.matrix) << int(self.bits) * len(self.matrix)

    def expect(self, player: int) -> None:
        prefetch(self.keys, player)
        prefetch(self.state, player)
        prefetch(self.neighbours, self.starts[player])


class BinaryNetworkPlay(PackedNetworkPlay):
    """With the commonest number of actions as a constant, a step has no loop over them."""

    def choices(self, mover: int) -> int:
        return 2
