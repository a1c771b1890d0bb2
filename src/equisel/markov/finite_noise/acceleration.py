"""Two ways to turn a preconditioner's rough steps into ever better corrections.

Conjugate gradients are the quicker. But they weigh each state by its mass, and in a very cold chain
are blind to all but the heaviest. Anderson's method mixes the last few steps by any measure, here
the relative change in each entry.

References
----------
Walker and Ni (2011), "Anderson acceleration for fixed-point iterations", SIAM Journal on
Numerical Analysis 49, 1715-1735.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from equisel.markov.graph import Graph
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record
from equisel.numerics.signed import SIGNED_FLOATS, SIGNED_WIDE, Signed

Preconditioner = Callable[[Numbers], None]
"""Overwrites a residual with roughly the step that would remove it."""
Corrections = Iterator[tuple[Numbers, float]]
"""Each with the mean relative size of its last step."""

_DEPTH = 5
_DAMPING = 0.5
_TINY = 1e-200


def conjugate_gradients(
    edges: Graph, precondition: Preconditioner, voltages: Floats, residual: Floats
) -> Corrections:
    """In floats. The residual is overwritten."""
    correction, direction, image, step = np.zeros((4, edges.size))
    sources = edges.sources()
    energy = np.inf
    while True:
        step[:] = residual
        precondition(step)
        earlier = energy
        energy = float(residual @ step)
        # Currents are only ever taken from a fresh step, whose ties rounding has not broken.
        direction *= energy / earlier
        direction += step
        image *= energy / earlier
        _add_currents(SIGNED_FLOATS, sources, edges.targets, edges.weights, step, 1.0, image)
        length = float(energy / (direction @ image)) if energy else 0.0
        yield correction, _advance(length, direction, image, step, voltages, correction, residual)


def anderson_mixing(
    edges: Graph, precondition: Preconditioner, voltages: Numbers, residual: Numbers
) -> Corrections:
    """In wide numbers. The residual is overwritten."""
    correction = SIGNED_WIDE.zeros(edges.size)
    step = residual.copy()
    sources = edges.sources()
    history = SIGNED_WIDE.zeros((3, edges.size, _DEPTH))
    anderson = _Anderson(SIGNED_WIDE, voltages, correction, residual, step, *history)
    for turn in count():
        precondition(step)
        _add_currents(SIGNED_WIDE, sources, edges.targets, edges.weights, step, -_DAMPING, residual)
        products = np.zeros((_DEPTH, _DEPTH))
        change = _record(anderson, turn % _DEPTH, products, np.empty(_DEPTH))
        held = min(turn + 1, _DEPTH)
        _mix(anderson, _mixing_weights(products[:held, :held]))
        yield correction, change


class _Anderson(Record):
    """The present correction and residual, and by node those that the last few steps led to."""

    arithmetic: Signed
    voltages: Numbers
    correction: Numbers
    residual: Numbers
    step: Numbers
    corrections: Numbers
    residuals: Numbers
    steps: Numbers

    def mean(self, history: Numbers, node: int, weights: Floats) -> complex:
        total = self.arithmetic.zero()
        for slot in range(len(weights)):
            term = self.arithmetic.multiple(history[node, slot], weights[slot])
            total = self.arithmetic.add(total, term)
        return total


def _mixing_weights(products: Floats) -> Floats:
    """Weights that sum to 1, and give the shortest mean of vectors with these inner products."""
    lengths = np.sqrt(products.diagonal()) + 1e-100
    cosines = products / np.outer(lengths, lengths) + 1e-10 * np.eye(len(lengths))
    weights = np.linalg.solve(cosines, lengths.min() / lengths) / lengths
    return weights / weights.sum()


@scalar_kernel
def _record(anderson: _Anderson, slot: int, products: Floats, changes: Floats) -> float:
    """Keep the new step, and sum the inner products of the last few. Returns its mean change.

    A node counts in proportion to its relative change, and not to the square. Otherwise the few
    nodes whose first estimates are far off, and which only follow others, would stall the rest.
    """
    arithmetic = anderson.arithmetic
    total = 0.0
    for node in range(len(anderson.step)):
        correction = anderson.correction[node]
        step = anderson.steps[node, slot] = anderson.step[node]
        anderson.corrections[node, slot] = arithmetic.add(
            correction, arithmetic.multiple(step, _DAMPING)
        )
        anderson.residuals[node, slot] = anderson.residual[node]
        voltage = arithmetic.add(anderson.voltages[node], correction)
        if arithmetic.is_zero(voltage):
            continue
        largest = _TINY
        for one in range(_DEPTH):
            changes[one] = arithmetic.ratio(anderson.steps[node, one], voltage)
            largest = max(largest, abs(changes[one]))
        total += abs(changes[slot])
        weight = 1 / largest
        for one in range(_DEPTH):
            share = changes[one] * weight
            for other in range(_DEPTH):
                products[one, other] += share * changes[other]
    return total / len(anderson.step)


@scalar_kernel
def _mix(anderson: _Anderson, weights: Floats) -> None:
    for node in range(len(anderson.step)):
        anderson.correction[node] = anderson.mean(anderson.corrections, node, weights)
        anderson.residual[node] = anderson.mean(anderson.residuals, node, weights)
        anderson.step[node] = anderson.residual[node]


@scalar_kernel
def _advance(
    length: float,
    direction: Floats,
    image: Floats,
    step: Floats,
    voltages: Floats,
    correction: Floats,
    residual: Floats,
) -> float:
    total = 0.0
    for node in range(len(step)):
        correction[node] += length * direction[node]
        residual[node] -= length * image[node]
        total += abs(step[node]) / (abs(voltages[node] + correction[node]) + _TINY)
    return total / len(step)


@scalar_kernel
def _add_currents(
    arithmetic: Signed,
    sources: Ints,
    targets: Ints,
    conductances: Numbers,
    step: Numbers,
    factor: float,
    totals: Numbers,
) -> None:
    """Add `factor` times the current that a step in the voltages drives out of each node."""
    for edge in range(len(sources)):
        source = np.uint32(sources[edge])
        target = np.uint32(targets[edge])
        drop = arithmetic.multiple(arithmetic.minus(step[source], step[target]), factor)
        current = arithmetic.times(conductances[edge], drop)
        totals[source] = arithmetic.add(totals[source], current)
        totals[target] = arithmetic.minus(totals[target], current)
