"""Play on a network with weights, biases or unavailable actions.

Weights and biases are held as integers, so every running total depends on the state alone, and
none drifts. A *row* is an action's place in the matrix, whoever has it available.
"""

import numpy as np
from numpy.typing import NDArray

from equisel.games.families.adjacency import Adjacency
from equisel.games.families.network_counts import GraphPlay
from equisel.numerics.arrays import Ints, Longs, rows_of
from equisel.numerics.intrinsics import as_int, prefetch, unlikely
from equisel.numerics.record import Record

_LOW_BITS = 30
_LOW_MASK = (1 << _LOW_BITS) - 1
# With this added, a small whole gain is a key.
MOST_KEYED_GAIN = 2**10


class LongSums(Record):
    """Exact sums that are too large for 64 bits: each is a high part and a low one."""

    parts: Longs

    def add(self, index: int, amount: int) -> None:
        low = self.parts[index, 1] + (amount & _LOW_MASK)
        self.parts[index, 0] += (amount >> _LOW_BITS) + (low >> _LOW_BITS)
        self.parts[index, 1] = low & _LOW_MASK

    def value(self, index: int) -> float:
        return float(self.parts[index, 0]) * (1 << _LOW_BITS) + self.parts[index, 1]

    def clear(self) -> None:
        for index in range(len(self.parts)):
            self.parts[index, 0] = self.parts[index, 1] = 0


class WeightedPlay(GraphPlay):
    weights: Longs
    biases: Longs
    """By player and row."""
    bias_ticks: float
    """The worth of a bias of 1."""
    rows: Ints
    """By player and action."""
    bands: Longs
    """By row: where its entries that are not 0 begin and end."""
    fields: Longs
    """By player and row: the weight of its edges to neighbours who play that row."""
    sums: LongSums
    """By two rows: the weight of the edges from the first to the second. Last, all the biases."""

    def kinds(self) -> int:
        return len(self.matrix)

    def row(self, player: int, action: int) -> int:
        return as_int(np.uint32(self.rows[player, action]))

    def field(self, player: int, row: int) -> int:
        return self.fields[player, row]

    def payoff(self, mover: int, action: int) -> float:
        row = self.row(mover, action)
        total = self.biases[mover, row] * self.bias_ticks
        for other in range(np.uint64(self.bands[row, 0]), np.uint64(self.bands[row, 1])):
            total += self.matrix[row, other] * self.field(mover, other)
        return total

    def move(self, mover: int, action: int) -> None:
        old = self.row(mover, as_int(self.state[mover]))
        new = self.row(mover, action)
        if unlikely(self.watched[0] > 0):
            self.watched[0] -= 1
            self.tally(mover, old, -1)
            self.tally(mover, new, 1)
        self.announce(mover, old, new)
        self.state[mover] = action

    def announce(self, mover: int, old: int, new: int) -> None:
        for edge in range(np.uint64(self.starts[mover]), np.uint64(self.starts[mover + 1])):
            neighbour = self.neighbours[edge]
            weight = self.weights[edge]
            self.fields[neighbour, old] -= weight
            self.fields[neighbour, new] += weight

    def tally(self, player: int, row: int, sign: int) -> None:
        kinds = self.kinds()
        self.sums.add(kinds * kinds, sign * self.biases[player, row])
        for other in range(kinds):
            self.sums.add(row * kinds + other, sign * self.field(player, other))
            self.sums.add(other * kinds + row, sign * self.field(player, other))

    def reset(self) -> None:
        self.watched[0] = 0
        for player in range(len(self.state)):
            for row in range(self.kinds()):
                self.fields[player, row] = 0
            for edge in range(self.starts[player], self.starts[player + 1]):
                neighbour = as_int(self.neighbours[edge])
                row = self.row(neighbour, as_int(self.state[neighbour]))
                self.fields[player, row] += self.weights[edge]

    def total(self, of_potential: bool) -> float:
        kinds = self.kinds()
        if self.watched[0] == 0:
            self.sums.clear()
            for player in range(len(self.state)):
                row = self.row(player, as_int(self.state[player]))
                self.sums.add(kinds * kinds, self.biases[player, row])
                for other in range(kinds):
                    self.sums.add(row * kinds + other, self.field(player, other))
        self.watch()
        total = self.sums.value(kinds * kinds) * self.bias_ticks
        for row in range(kinds):
            for other in range(kinds):
                each = (
                    self.pair_potential[row, other] / 2 if of_potential else self.matrix[row, other]
                )
                total += each * self.sums.value(row * kinds + other)
        return total

    def welfare(self) -> float:
        return self.total(False)

    def potential(self) -> float:
        return self.total(True)


class BinaryWeightedPlay(WeightedPlay):
    """Two actions, both available to all, so that a move changes one total for each neighbour.

    Here `fields` are constant: the weight of all the player's edges, and the `origin` of its total.
    """

    totals: Longs
    """By player: its origin, and `unit` times the weight of its edges to those on action 1."""

    def kinds(self) -> int:
        return 2

    def choices(self, mover: int) -> int:
        return 2

    def row(self, player: int, action: int) -> int:
        return as_int(np.uint32(action))

    def unit(self) -> int:
        return 1

    def origin(self, player: int) -> int:
        return 0

    def own_part(self, action: int) -> int:
        """What a player's own action adds to its total."""
        return 0

    def pull(self, player: int) -> int:
        """The weight of its edges to those on action 1."""
        return self.totals[player]

    def field(self, player: int, row: int) -> int:
        return self.pull(player) if row else self.fields[player, 0] - self.pull(player)

    def earned(self, mover: int, action: int, pull: int) -> float:
        return (
            self.biases[mover, action] * self.bias_ticks
            + self.matrix[action, 0] * (self.fields[mover, 0] - pull)
            + self.matrix[action, 1] * pull
        )

    def payoff(self, mover: int, action: int) -> float:
        return self.earned(mover, action, self.pull(mover))

    def announce(self, mover: int, old: int, new: int) -> None:
        self.totals[mover] += self.own_part(new - old)
        self.spread(mover, (new - old) * self.unit())

    def spread(self, mover: int, change: int) -> None:
        edge = self.starts[mover]
        last = self.starts[mover + 1] - 1
        # In fours, the length of the loop is mispredicted less often. The last four are filled up.
        while edge + 3 < last:
            self.send(edge, change)
            self.send(edge + 1, change)
            self.send(edge + 2, change)
            self.send(edge + 3, change)
            edge += 4
        if edge <= last:
            self.send(edge, change)
            self.send(min(edge + 1, last), change * (edge + 1 <= last))
            self.send(min(edge + 2, last), change * (edge + 2 <= last))
            self.send(last, change * (edge + 3 <= last))

    def send(self, edge: int, change: int) -> None:
        self.totals[self.neighbours[np.uint64(edge)]] += change * self.weights[np.uint64(edge)]

    def expect(self, player: int) -> None:
        first = self.starts[player]
        prefetch(self.neighbours, first)
        prefetch(self.weights, first)
        prefetch(self.weights, first + 8)

    def reset(self) -> None:
        self.watched[0] = 0
        for place in range(len(self.state), len(self.totals)):
            self.totals[place] = 0
        for player in range(len(self.state)):
            strength = pull = 0
            for edge in range(self.starts[player], self.starts[player + 1]):
                strength += self.weights[edge]
                pull += self.weights[edge] * self.state[self.neighbours[edge]]
            self.fields[player, 0] = strength
            self.fields[player, 1] = self.origin(player)
            own = self.own_part(as_int(self.state[player]))
            self.totals[player] = self.fields[player, 1] + self.unit() * pull + own


class KeyedWeightedPlay(BinaryWeightedPlay):
    """Gains are small whole numbers, so the same few recur. A player's total is its situation."""

    slope: int
    """What a unit of pull adds to the gain of action 1 over action 0. It is not 0."""

    def unit(self) -> int:
        return 2 * self.slope

    def origin(self, player: int) -> int:
        gain = self.earned(player, as_int(1), as_int(0)) - self.earned(player, as_int(0), as_int(0))
        return 2 * (as_int(gain) + MOST_KEYED_GAIN)

    def own_part(self, action: int) -> int:
        return action

    def pull(self, player: int) -> int:
        return as_int((self.situation(player) - self.fields[player, 1] >> 1) / self.slope)

    def situation(self, mover: int) -> int:
        return self.totals[mover]

    def situations(self) -> int:
        return 4 * MOST_KEYED_GAIN + 2


class SignedPlay(KeyedWeightedPlay):
    """Edges weigh 1 or -1, so a move adds one amount to a list of places, mostly of one length.

    `totals` has two places for each player. The second takes what comes along negative edges, and
    counts against the first. A few more at the end take what fills up a short list.
    """

    places: NDArray[np.uint16]
    """By player: where its first edges lead to in `totals`."""

    def situation(self, mover: int) -> int:
        against = np.uint64(len(self.state) + mover)
        return as_int(self.totals[np.uint64(mover)] - self.totals[against])

    def spread(self, mover: int, change: int) -> None:
        places = self.places[np.uint64(mover)]
        first = np.uint64(0)
        while first < np.uint64(len(places)):
            self.totals[places[first]] += change
            self.totals[places[first + np.uint64(1)]] += change
            self.totals[places[first + np.uint64(2)]] += change
            self.totals[places[first + np.uint64(3)]] += change
            first += np.uint64(4)
        edge = self.starts[mover] + len(places)
        while unlikely(edge < self.starts[mover + 1]):
            self.send(edge, change)
            edge += 1

    def moves_cheaply(self) -> bool:
        return self.is_sparse()

    def expect(self, player: int) -> None:
        prefetch(self.places, player * self.places.shape[1])


def signed_places(graph: Adjacency, weights: Longs) -> NDArray[np.uint16] | None:
    """`SignedPlay.places`, or None where the weights or the size of the graph do not suit it."""
    degrees = np.diff(graph.starts)
    width = 4 * int(np.ceil(min(np.quantile(degrees, 0.9), 1.5 * degrees.mean()) / 4))
    spare = 2 * graph.players
    if spare + width > 2**16 or (np.abs(weights) != 1).any():
        return None
    owners = rows_of(graph.starts)
    ranks = np.arange(len(owners)) - graph.starts[owners]
    ends = graph.neighbours + graph.players * (weights < 0)
    places = np.tile(np.arange(spare, spare + width, dtype=np.uint16), (graph.players, 1))
    fits = ranks < width
    places[owners[fits], ranks[fits]] = ends[fits]
    return places
