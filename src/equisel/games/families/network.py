"""Players on a graph, each playing one symmetric game against every neighbour."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisel.games.families.adjacency import Adjacency, read_graph
from equisel.games.families.network_counts import (
    BinaryNetworkPlay,
    NetworkPlay,
    PackedNetworkPlay,
    count_bits,
)
from equisel.games.families.network_terms import (
    Terms,
    common_terms,
    read_available,
    read_bias,
    usable_profiles,
)
from equisel.games.families.network_weights import (
    MOST_KEYED_GAIN,
    BinaryWeightedPlay,
    KeyedWeightedPlay,
    LongSums,
    SignedPlay,
    WeightedPlay,
    signed_places,
)
from equisel.games.families.pairwise import pair_actions, worst_triangle
from equisel.games.families.table import square_matrix
from equisel.games.game import Game
from equisel.games.lumping import common_kinds
from equisel.games.play import Play
from equisel.games.potential import Witness
from equisel.games.profiles import Profiles
from equisel.games.space import action_labels
from equisel.games.structure import Objective, Options, Pairs, Structure
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Bools, Ints, Longs, rows_of
from equisel.numerics.limits import require_memory

# In a larger network, twins are not looked for.
_MOST_TWINS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class NetworkGame(Game):
    adjacency: Adjacency
    all_actions: StateSpace
    """The labels of the matrix's rows."""
    _terms: Terms
    _usable: Bools | None
    """By player and row, or None where every action is available."""

    def play(self) -> Play:
        graph = self.adjacency
        terms = self._terms
        kinds = len(terms.matrix)
        tables = terms.matrix, terms.pair_potential, np.zeros(1, np.int64)
        shared = (*self.blank(), graph.starts, graph.neighbours, *tables)
        if terms.weights is not None or terms.biases is not None or self._usable is not None:
            return self._weighted_play(shared)
        pairs = np.zeros((kinds, kinds), np.int64)
        if count_bits(kinds) < graph.degree_bits:
            counts = np.zeros((graph.players, kinds), np.int32)
            return NetworkPlay(*shared, pairs, counts, count_bits(kinds))
        unused = np.zeros((0, 0), np.int32)
        packed = BinaryNetworkPlay if kinds == 2 else PackedNetworkPlay
        return packed(*shared, pairs, unused, graph.degree_bits, np.zeros(graph.players, np.int64))

    def _weighted_play(self, shared: tuple[Any, ...]) -> Play:
        terms = self._terms
        kinds = len(terms.matrix)
        fields = np.zeros((len(self.shape), kinds), np.int64)
        sums = LongSums(np.zeros((kinds * kinds + 1, 2), np.int64))
        given = self._weights, self._biases, terms.bias_ticks, self.rows, terms.bands
        parts: tuple[Any, ...] = (*shared, *given, fields, sums)
        if kinds != 2 or self._usable is not None:
            return WeightedPlay(*parts)
        parts += (np.zeros(len(self.shape), np.int64),)
        slope = 2 * terms.matrix.trace() - terms.matrix.sum()
        if self.scale.exact and 2 * terms.largest <= MOST_KEYED_GAIN and slope:
            parts += (int(slope),)
            if (places := self._places) is not None:
                totals = np.zeros(2 * len(places) + places.shape[1], np.int32)
                parts = (*parts[:-2], totals, int(slope), places)
                return SignedPlay(*parts)
            return KeyedWeightedPlay(*parts)
        return BinaryWeightedPlay(*parts)

    @cached_property
    def rows(self) -> Ints:
        """By player and action: its place in `all_actions`."""
        if self._usable is None:
            return np.tile(np.arange(self.all_actions.size, dtype=np.int32), (len(self.shape), 1))
        return self.states.share_columns

    @cached_property
    def _weights(self) -> Longs:
        weights = self._terms.weights
        return np.ones(len(self.adjacency.neighbours), np.int64) if weights is None else weights

    @cached_property
    def _places(self) -> NDArray[np.uint16] | None:
        return signed_places(self.adjacency, self._weights)

    @cached_property
    def _biases(self) -> Longs:
        biases = self._terms.biases
        return np.zeros(self.rows.shape, np.int64) if biases is None else biases

    def player_kinds(self) -> Longs | None:
        """Twins: players with the same bias, and the same neighbours apart from each other."""
        graph = self.adjacency
        is_plain = self._terms.weights is None and self._usable is None
        if not is_plain or graph.players > _MOST_TWINS:
            return None
        neighbours = np.split(graph.neighbours, graph.starts[1:-1])
        apart: dict[bytes, int] = {}
        linked: dict[bytes, int] = {}
        twins = []
        for player, others in enumerate(neighbours):
            closed = np.sort(np.append(others, player))
            # No player has twins of both sorts, so one of these is its own number.
            first = apart.setdefault(others.tobytes(), player)
            twins.append(min(first, linked.setdefault(closed.tobytes(), player)))
        biases = np.unique(self._biases, axis=0, return_inverse=True)[1].ravel()
        return common_kinds(np.array(twins), biases)

    def player_names(self) -> list[Hashable]:
        return list(self.adjacency.nodes)

    def payoff_seconds(self) -> float:
        # A share of a move's visits to the neighbours goes with each payoff.
        degree = len(self.adjacency.neighbours) / len(self.shape)
        return 1e-9 * (3 + self.all_actions.size + degree / 2)

    def structure(self, of: Objective) -> Structure | None:
        terms = self._terms
        table = terms.matrix + terms.matrix.T if of == "welfare" else terms.pair_potential
        if math.isnan(table[0, 0]):
            return None
        one, other, edges = self._edges
        weights = None if terms.weights is None else terms.weights[edges].astype(np.float64)
        rows = None if self._usable is None else self._usable.nonzero()[1]
        unary = None
        if terms.biases is not None:
            biases = terms.biases.ravel() if self._usable is None else terms.biases[self._usable]
            unary = biases.astype(np.float64) * terms.bias_ticks
        return Structure(Options.of(self.states), unary, Pairs(one, other, table, weights, rows))

    @cached_property
    def _edges(self) -> tuple[Longs, Longs, Longs]:
        """Each edge once: its two ends, and its place among the neighbours."""
        one = rows_of(self.adjacency.starts)
        other = self.adjacency.neighbours
        edges = np.flatnonzero(one < other)
        return one[edges].astype(np.int64), other[edges].astype(np.int64), edges

    def potential_witness(self) -> Witness | None:
        """Two neighbours who take turns, while all the others keep their first action."""
        if not math.isnan(self._terms.pair_potential[0, 0]):
            return None
        # The actions that rule out a potential may be ones that no two neighbours have.
        return self._witness if self._usable is None else super().potential_witness()

    @cached_property
    def _witness(self) -> Witness:
        first, second, excess = worst_triangle(self._terms.matrix)
        one, other, edges = self._edges
        edge = int(np.abs(self._weights[edges]).argmax())
        weight = float(self._weights[edges[edge]])
        walk = np.zeros((4, len(self.shape)), np.int32)
        walk[1:3, one[edge]] = first
        walk[2:, other[edge]] = second
        cycle = self.states.decode(walk if weight > 0 else walk[::-1])
        return Witness(tuple(cycle), self.scale.value(excess * abs(weight)))


def network(
    A: ArrayLike | Game,
    graph: object,
    actions: Iterable[Hashable] | None = None,
    weight: str | None = "weight",
    bias: ArrayLike | Mapping[Any, ArrayLike | Mapping[Any, float]] | None = None,
    available: Iterable[Iterable[Hashable] | None] | Mapping[Any, Iterable[Hashable]] | None = None,
) -> Game:
    """Players on the nodes of a graph, who each play `A` against every neighbour.

    Player i gets the sum over its neighbours j of ``w[i, j] * A[a_i][a_j]``, plus ``bias[i][a_i]``.
    The welfare is the sum of the payoffs.

    Parameters
    ----------
    A : square matrix or symmetric game
    graph : graph, matrix, edges or mapping
        A NetworkX graph, whose players are in the order of ``graph.nodes``; an adjacency matrix,
        sparse or dense; edges ``(u, v)`` or ``(u, v, weight)`` between player numbers or labels;
        ``{node: neighbours}`` or ``{node: {neighbour: weight}}``. Labels are in NetworkX's order.
        Edges have no direction, and one that is listed twice counts once.
    actions : list, optional
        Labels for the rows of `A`.
    weight : str or None
        The edge attribute that holds the weights; an edge without it weighs 1. Weights may be
        negative. None ignores them, in every form of graph.
    bias : array or mapping, optional
        A row for each player, or ``{node: row}``. A row has a number for each row of `A`, or is
        ``{action: number}``. What is left out is 0.
    available : list or mapping, optional
        The actions that each player has, or ``{node: actions}``; a node that is left out has all.
        A row of True and False will do too. The others are in no state.

    Returns
    -------
    Game

    Examples
    --------
    >>> differ = [[0, 1], [1, 0]]
    >>> triangle = [(0, 1, 10), (1, 2, 1), (0, 2, 1)]
    >>> es.games.network(differ, triangle).payoffs((0, 1, 1))
    (11.0, 10.0, 1.0)
    >>> es.games.network(differ, triangle, bias={2: [0.5, 0]}, available={0: [1]}).optima()
    [(1, 0, 0)]
    """
    matrix, scale = square_matrix(A)
    adjacency = read_graph(graph, weight)
    players = adjacency.players
    kinds = len(matrix)
    if adjacency.weights is not None or bias is not None or available is not None:
        require_memory(32.0 * players * kinds, "weighing neighbours", "use fewer actions")
    elif count_bits(kinds) < adjacency.degree_bits:
        require_memory(4.0 * players * kinds, "counting neighbours", "use fewer actions")
    actions = pair_actions(A, actions)
    labels = action_labels(actions, kinds, "each player")
    biases = None if bias is None else read_bias(bias, adjacency, labels)
    terms = common_terms(matrix, scale, adjacency, biases)
    usable = None if available is None else read_available(available, adjacency, labels)
    if usable is None or usable.all():
        states = Profiles((kinds,) * players, None if actions is None else [labels] * players)
        return NetworkGame(states, adjacency, labels, terms, None, scale=terms.scale)
    states = usable_profiles(usable, labels)
    return NetworkGame(states, adjacency, labels, terms, usable, scale=terms.scale)
