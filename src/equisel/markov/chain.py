"""One Markov chain for every noise level."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.markov.contraction.nesting import Nesting, nest
from equisel.markov.exploration import Exploration
from equisel.markov.extrapolation import LEAST_BETA, Extrapolation, sufficient_beta
from equisel.markov.given_costs import read_costs, read_landscape
from equisel.markov.graph import CostGraph
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.moves import ListedMoves, Moves
from equisel.markov.rounding import STEEP, blur_of, rests_of
from equisel.markov.states import State, StateSpace
from equisel.numerics.arrays import Floats
from equisel.validation import temperature_of

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from scipy.sparse import sparray

    GivenGraph: TypeAlias = (
        Mapping[State, Iterable[State]] | ArrayLike | sparray | pd.DataFrame | nx.Graph
    )

# Logarithms up to this size can be summed along any path without overflow.
_LARGEST_EXPONENT = 1e290


class Chain:
    """A chain for every noise level: a move has probability ``factor(T) * exp(-cost / T)``.

    Make one with `es.chain`, `from_costs`, `from_landscape` or `explore`. A subclass gives
    `states`, `build_graph` and `log_factors`. Nothing is built before it is used.

    Examples
    --------
    >>> chain = es.Chain.from_costs({"a": {"b": 2}, "b": {"a": 1}})
    >>> es.stability(chain).stable
    ['a']
    """

    @staticmethod
    def from_costs(
        costs: "GivenGraph", states: Iterable[State] | None = None, weight: str = "weight"
    ) -> "Chain":
        """The chain with ``P(x, y) = eps**cost / largest out-degree``.

        Parameters
        ----------
        costs : mapping, matrix, DataFrame or NetworkX graph
            ``{x: {y: cost}}``, a matrix with inf for no move, or a sparse matrix whose stored
            entries are the moves. A cost of 0 is a free move. The diagonal is ignored.
        states : iterable, optional
            Names and orders the states.
        weight : str
            The attribute of a graph's edges that holds the cost.

        Returns
        -------
        Chain

        Examples
        --------
        >>> es.Chain.from_costs([[0, 2], [1, 0]], states="ab")
        <Chain of 2 states: a, b>
        """
        return CostChain(*read_costs(costs, states, weight))

    @staticmethod
    def from_landscape(energy: Mapping[State, float] | ArrayLike, graph: "GivenGraph") -> "Chain":
        """The Metropolis chain: `from_costs` with ``cost = max(0, rise in energy)``.

        Parameters
        ----------
        energy : mapping or sequence
            A number for each state. The potential is minus the energy.
        graph : NetworkX graph, mapping or matrix
            ``{x: neighbours}``, or an adjacency matrix, dense or sparse.

        Returns
        -------
        Chain

        Examples
        --------
        >>> chain = es.Chain.from_landscape([0, 3, 1], {0: [1], 1: [0, 2], 2: [1]})
        >>> es.hierarchy(chain).critical_depth
        2.0
        """
        return CostChain(*read_landscape(energy, graph))

    @staticmethod
    def explore(
        start: State,
        moves: Callable[[State, Any], Iterable[tuple[State, Any]]],
        most_states: int = 2**20,
    ) -> "Chain":
        """The chain on all the states that `start` leads to.

        Parameters
        ----------
        start : hashable
        moves : callable
            ``moves(state, eps)`` yields (next state, probability), and what it does not yield stays
            put. It is called once for each state, with an `eps` that supports ``+ - * / **``.
        most_states : int
            With more, the search is refused.

        Returns
        -------
        Chain

        Examples
        --------
        >>> chain = es.Chain.explore(0, lambda x, eps: [(1 - x, eps ** (x + 1))])
        >>> es.stability(chain).stable
        [1]
        """
        return ExploredChain(Exploration(start, moves, most_states))

    @property
    def states(self) -> StateSpace:
        """The states, in the order of every array."""
        raise NotImplementedError

    def build_graph(self) -> CostGraph:
        """List every move and its cost. Read `graph` instead, which keeps the result.

        Returns
        -------
        CostGraph

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": 2}, "b": {"a": 1}})
        >>> chain.build_graph().costs
        array([2., 1.])
        """
        raise NotImplementedError

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        """What each probability is besides ``exp(-cost / T)``.

        Parameters
        ----------
        temperature : float
            At 0 the factors are their limits: the prefactors of the leading terms.

        Returns
        -------
        log_factors : ndarray
            For each move of `graph`.
        log_stay : ndarray
            For each state, the log probability of staying.

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": 2}, "b": {"a": 1}})
        >>> np.exp(chain.log_factors(0)[0])
        array([1., 1.])
        """
        raise NotImplementedError

    def potential(self) -> Floats | None:
        """The potential that the chain came from. The costs need not be weakly reversible for it.

        Returns
        -------
        ndarray or None
            By state, in ticks of ``graph.scale``. None where there is no potential.

        Examples
        --------
        >>> es.Chain.from_landscape([1, 2], [[0, 1], [1, 0]]).potential()
        array([-1., -2.])
        """
        return None

    def moves(self) -> Moves:
        """What gives the moves out of any one state, with their costs and factors.

        A rule without memory that moves one player at a time lists nothing for this, so the game
        may be of any size. Any other chain reads its graph, unless it overrides this method.

        Returns
        -------
        Moves
            Its ``out_of(state, T)`` yields each move's `target`, `cost` and `log_factor`.

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": 2}, "b": {"a": 1}})
        >>> list(chain.moves().out_of("a"))
        [Move(target='b', cost=2.0, log_factor=-0.0)]
        """
        return ListedMoves(self.states, self.graph, self.log_factors)

    @cached_property
    def graph(self) -> CostGraph:
        """The moves and their costs, listed on first use."""
        return self.build_graph()

    @cached_property
    def nesting(self) -> Nesting:
        """The cycles as arrays, which `stability` and `hierarchy` share."""
        return nest(self.graph, self.states, self.potential)

    def at(self, T: float | None = None, *, eps: float | None = None) -> MarkovChain:
        """The chain at one noise level.

        Parameters
        ----------
        T : float, optional
            The temperature. 0 is noiseless play.
        eps : float, optional
            ``exp(-1/T)``, in place of `T`.

        Returns
        -------
        MarkovChain

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": 2}, "b": {"a": 1}})
        >>> chain.at(eps=0.1).to_dense().round(9)
        array([[0.99, 0.01],
               [0.1 , 0.9 ]])
        """
        temperature = temperature_of(T, eps)
        starts, targets, costs, scale = self.graph
        dearest = float(costs.max(initial=0))
        beta = scale.beta(temperature) if temperature and dearest else 0.0
        if beta * dearest > _LARGEST_EXPONENT:
            raise InputError(
                f"at T = {temperature:g} even the logarithms of the probabilities overflow; raise "
                "the temperature, or use stability and hierarchy for the limit"
            )
        factors, log_stay = self.log_factors(temperature)
        possible = costs == 0 if temperature == 0 else factors > -np.inf
        if not possible.all():
            kept = np.flatnonzero(possible)
            starts = np.searchsorted(kept, starts)
            targets = targets[kept]
            factors = factors[kept]
            costs = costs[kept]

        def with_beta(beta: float) -> MarkovChain:
            log_moves = costs * -beta
            log_moves += factors
            P = MarkovChain.from_logs(self.states, starts, targets, log_moves, log_stay)
            if beta * dearest > STEEP and scale.exact:
                P.log_rests = rests_of(costs, beta, factors)
            elif beta * dearest > STEEP:
                P.blur = blur_of(beta * dearest, scale)
            return P

        P = with_beta(beta)
        whole = scale.exact and beta > LEAST_BETA and np.array_equal(costs, np.rint(costs))
        if whole and beta > (warm := sufficient_beta(starts, factors)):
            P.warmer = with_beta(warm)
            P.extrapolation = Extrapolation(warm, beta)
        return P

    def __repr__(self) -> str:
        states = self.states
        first = ", ".join(map(states.format, states.take(range(min(states.size, 3)))))
        moves = f" and {plural(len(self.graph.targets), 'move')}" if "graph" in vars(self) else ""
        more = ", ..." if states.size > 3 else ""
        return f"<Chain of {plural(states.size, 'state')}{moves}: {first}{more}>"


class CostChain(Chain):
    """Each move has probability ``eps**cost / largest out-degree``."""

    def __init__(self, states: StateSpace, graph: CostGraph, potential: Floats | None) -> None:
        self._states = states
        self._graph = graph
        self._potential = potential

    @property
    def states(self) -> StateSpace:
        return self._states

    def build_graph(self) -> CostGraph:
        return self._graph

    def potential(self) -> Floats | None:
        return self._potential

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        graph = self._graph
        slots = max(int(graph.degrees.max()), 1)
        # Staying is summed from its parts, an empty slot or a refused move, and so loses no digit.
        beta = graph.scale.beta(temperature)
        refused = -np.expm1(graph.costs * -beta) if beta < math.inf else np.sign(graph.costs)
        staying = slots - graph.degrees + np.bincount(graph.sources(), refused, graph.size)
        with np.errstate(divide="ignore"):
            return np.full(len(refused), -math.log(slots)), np.log(staying / slots)


class ExploredChain(Chain):
    """The chain that an `Exploration` found."""

    def __init__(self, exploration: Exploration) -> None:
        self._exploration = exploration

    @property
    def states(self) -> StateSpace:
        return self._exploration.states

    def build_graph(self) -> CostGraph:
        return self._exploration.cost_graph()

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        return self._exploration.log_factors(temperature)


def require_chain(chain: object, job: str) -> Chain:
    if isinstance(chain, Chain):
        return chain
    if isinstance(chain, MarkovChain):
        raise InputError(
            f"{job} needs a Chain, which has every noise level, not a MarkovChain, which has one"
        )
    raise InputError(
        f"{job} needs a Chain, not {type(chain).__name__}: build one with chain(game, rule), "
        "Chain.from_costs, Chain.from_landscape or Chain.explore"
    )
