"""The one linear problem behind every law and time.

Take some states from each of which the chain leaves in the end, let Q hold the moves among them,
and let the diagonal D hold each state's total chance of moving. Then ``N = (D - Q)**-1`` holds the
mean steps spent at y from x before leaving. Times and committors are ``N @ b``; stationary and
first-hit laws are ``a @ N``. D is always a sum of moves and never ``1 - P[x, x]``, so nothing is
subtracted (Grassmann, Taksar and Heyman, 1985).
"""

from typing import NamedTuple, Protocol

import numpy as np

from equisel.markov.finite_noise.structure import Graph
from equisel.numerics.arithmetic import Arithmetic, Numbers
from equisel.numerics.arrays import Bools, Longs


class Network(NamedTuple):
    """Weighted moves among `size` states. One more, numbered `size`, stands for all the others.

    That one, the outside, has no moves, and may be the target of several in one row.
    """

    graph: Graph
    weights: Numbers
    arithmetic: Arithmetic

    @property
    def size(self) -> int:
        return self.graph.size - 1

    def jumps(self) -> tuple["Network", Numbers]:
        """The chain seen only when it moves, and the mean steps that each visit lasts."""
        sources, arithmetic = self.graph.sources(), self.arithmetic
        stays = arithmetic.reciprocal(arithmetic.sums(self.weights, sources, self.size))
        return self._replace(weights=arithmetic.scaled(self.weights, stays, sources)), stays


class NotConvergedError(ArithmeticError):
    """An iteration could not prove its accuracy, and another method must be tried."""


class Solver(Protocol):
    @property
    def method(self) -> str: ...

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        """``vector @ N`` if `left`, and else ``N @ vector``. No entry of `vector` is negative."""


def restrict(graph: Graph, inside: Bools) -> tuple[Graph, Bools]:
    """The graph of a network on the states `inside`, and which of the edges it holds."""
    degrees = np.diff(graph.starts)
    edges = np.repeat(inside, degrees)
    numbers = np.where(inside, np.cumsum(inside) - 1, np.count_nonzero(inside)).astype(np.int32)
    return Graph(starts_of(degrees[inside]), numbers[graph.targets[edges]]), edges


def starts_of(degrees: Longs) -> Longs:
    """Where each row starts, with an empty last row for the outside."""
    return np.cumsum(np.concatenate([[0], degrees, [0]]), dtype=np.int64)
