"""Players on a graph, each playing one symmetric game against every neighbour."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from equisel.games.families.adjacency import Adjacency, read_graph
from equisel.games.families.pairwise import pair_actions, pair_potential, worst_triangle
from equisel.games.families.table import square_matrix
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.potential import Witness
from equisel.games.profiles import Profiles
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.hints import as_int, prefetch, rarely
from equisel.numerics.limits import require_memory

_KEY_BITS, _WATCH_SHARE, _CHEAP_DEGREE = 63, 4, 8


class NetworkPlay(Play):
    """Each player knows how many of its neighbours are on each action."""

    starts: Longs
    neighbours: NDArray[np.uint32]
    matrix: Floats
    pair_potential: Floats
    pairs: Longs
    """By two actions: how many neighbours on the second the players on the first have in all."""
    watched: Longs
    """For how many more moves `pairs` is kept up. Asking for the welfare renews it."""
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
        key, spill = as_int(self.state[mover]), 0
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
        old, new = as_int(np.uint32(self.state[mover])), as_int(np.uint32(action))
        if rarely(self.watched[0] > 0):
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
        total, kinds = 0.0, len(table)
        if self.watched[0] == 0:
            for action in range(kinds):
                for other in range(kinds):
                    self.pairs[action, other] = 0
            for player in range(len(self.state)):
                for other in range(kinds):
                    self.pairs[self.state[player], other] += self.count(player, other)
        self.watched[0] = len(self.state) // _WATCH_SHARE + 2
        for action in range(kinds):
            for other in range(kinds):
                total += table[action, other] * self.pairs[action, other]
        return total

    def welfare(self) -> float:
        return self.over_edges(self.matrix)

    def potential(self) -> float:
        return self.over_edges(self.pair_potential) / 2

    def influences(self, mover: int) -> int:
        return self.starts[mover + 1] - self.starts[mover] + 1

    def influenced(self, mover: int, number: int) -> int:
        edge = self.starts[mover] + number
        return as_int(self.neighbours[edge]) if edge < self.starts[mover + 1] else mover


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
        edge, end = np.uint64(self.starts[mover]), np.uint64(self.starts[mover + 1])
        while edge < end:
            self.keys[self.neighbours[edge]] += change
            edge += np.uint64(1)

    def moves_cheaply(self) -> bool:
        return len(self.neighbours) <= _CHEAP_DEGREE * len(self.state)

    def situation(self, mover: int) -> int:
        return self.keys[mover]

    def expect(self, player: int) -> None:
        prefetch(self.keys, player)
        prefetch(self.state, player)
        prefetch(self.neighbours, self.starts[player])


class BinaryNetworkPlay(PackedNetworkPlay):
    """With the commonest number of actions as a constant, a step has no loop over them."""

    def choices(self, mover: int) -> int:
        return 2


@dataclass(frozen=True, eq=False, repr=False)
class NetworkGame(Game):
    adjacency: Adjacency
    _matrix: Floats
    _pair_potential: Floats

    def play(self) -> Play:
        graph, kinds, players = self.adjacency, len(self._matrix), len(self.shape)
        tables = self._matrix, self._pair_potential, np.zeros((kinds, kinds), np.int64)
        shared = (*self.blank(), graph.starts, graph.neighbours, *tables, np.zeros(1, np.int64))
        if _count_bits(kinds) < graph.degree_bits:
            return NetworkPlay(*shared, np.zeros((players, kinds), np.int32), _count_bits(kinds))
        unused = np.zeros((0, 0), np.int32)
        packed = BinaryNetworkPlay if kinds == 2 else PackedNetworkPlay
        return packed(*shared, unused, graph.degree_bits, np.zeros(players, np.int64))

    def potential_witness(self) -> Witness | None:
        """Two neighbours who take turns, while all the others keep the first action."""
        return self._witness

    @cached_property
    def _witness(self) -> Witness | None:
        if not math.isnan(self._pair_potential[0, 0]):
            return None
        first, second, excess = worst_triangle(self._matrix)
        one = int(np.diff(self.adjacency.starts).argmax())
        other = int(self.adjacency.neighbours[self.adjacency.starts[one]])
        walk = np.zeros((4, len(self.shape)), np.int32)
        walk[1:3, one], walk[2:, other] = first, second
        return Witness(tuple(self.states.decode(walk)), self.scale.value(excess))


def network(A: Any, graph: Any, actions: Any = None) -> Game:
    """Each player is a node of `graph`, and gets the sum of `A` over its neighbours.

    `graph` is a NetworkX graph, whose players are in the order of `graph.nodes`; an adjacency
    matrix, sparse or dense; edges, as pairs of player numbers or of labels; or
    ``{node: neighbours}``. Labels are in NetworkX's order. Edges have no direction and no weight,
    and one that is listed twice counts once.
    """
    (matrix, scale), adjacency = square_matrix(A), read_graph(graph)
    players, kinds = len(adjacency.starts) - 1, len(matrix)
    if _count_bits(kinds) < adjacency.degree_bits:
        require_memory(4.0 * players * kinds, "counting neighbours", "use fewer actions")
    has_edges = len(adjacency.neighbours) > 0
    potential = pair_potential(matrix, scale.tolerance) if has_edges else np.zeros_like(matrix)
    summed = scale.reaching(float(np.abs(matrix).max()) * adjacency.most_degree)
    actions = pair_actions(A, actions)
    states = Profiles((kinds,) * players, None if actions is None else [actions] * players)
    return NetworkGame(states, adjacency, matrix, potential, scale=summed)


def _count_bits(kinds: int) -> int:
    return (_KEY_BITS - (kinds - 1).bit_length()) // kinds
