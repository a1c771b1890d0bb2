"""The leading term of each stationary mass as the noise vanishes, by the same elimination."""

import numpy as np

from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.network import Network, restrict
from equisel.markov.finite_noise.structure import Graph
from equisel.numerics.arithmetic import Leading
from equisel.numerics.arrays import Floats, Ints, Longs


def leading_law(
    starts: Longs, targets: Ints, costs: Floats, log_factors: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """The cost and log factor of each mass, for an irreducible chain in the layout of `CostGraph`.

    Costs within `tolerance` tie. The stable states get a cost of 0 and factors that sum to 1.
    """
    size, arithmetic = len(starts) - 1, Leading(float(tolerance))
    masses, terms = arithmetic.ones(size), log_factors + 1j * costs
    if size > 1:
        # Masses are the steps spent at each state between two steps at state 0.
        graph, edges = restrict(Graph(starts, targets), np.arange(size) > 0)
        first = arithmetic.zeros(size)
        first[targets[: starts[1]]] = terms[: starts[1]]
        masses[1:] = Elimination(Network(graph, terms[edges], arithmetic)).solve(first[1:], True)
    orders = masses.imag - masses.imag.min()
    orders[orders <= tolerance] = 0
    return orders, masses.real - np.logaddexp.reduce(masses.real[orders == 0])
