"""One Markov chain for every noise level."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.limits import temperature_of
from equisel.numerics.ticks import Scale


class CostGraph(NamedTuple):
    """The moves out of state x are `starts[x]:starts[x + 1]` of `targets` and `costs`.

    None leads to x itself, and no target appears twice. Costs are finite ticks of `scale`, never
    negative, and exactly 0 where a move is free.
    """

    starts: Longs
    targets: Ints
    costs: Floats
    scale: Scale


class Chain:
    """A chain whose moves have probability ``factor(T) * exp(-cost / T)``.

    A subclass gives `states`, `build_graph` and `log_factors`. Nothing is built before it is used.
    """

    @property
    def states(self) -> StateSpace:
        raise NotImplementedError

    def build_graph(self) -> CostGraph:
        raise NotImplementedError

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        """The log factor of each move of `graph`, and each state's log probability of staying.

        At temperature 0 these are the limits: the prefactors of the leading terms.
        """
        raise NotImplementedError

    def potential(self) -> Floats | None:
        """The potential that the chain came from, by state and in ticks, where there is one.

        The costs need not be weakly reversible with respect to it.
        """
        return None

    @cached_property
    def graph(self) -> CostGraph:
        return self.build_graph()

    def at(self, T: float | None = None, *, eps: float | None = None) -> MarkovChain:
        """The chain at temperature `T`, or at ``eps = exp(-1/T)``. T = 0 is noiseless play."""
        temperature = temperature_of(T, eps)
        starts, targets, costs, scale = self.graph
        log_moves, log_stay = self.log_factors(temperature)
        if temperature > 0:
            log_moves = log_moves - costs * scale.beta(temperature)
        possible = costs == 0 if temperature == 0 else log_moves > -np.inf
        if not possible.all():
            kept = np.flatnonzero(possible)
            starts, targets, log_moves = (
                np.searchsorted(kept, starts),
                targets[kept],
                log_moves[kept],
            )
        return MarkovChain.from_logs(self.states, starts, targets, log_moves, log_stay)
