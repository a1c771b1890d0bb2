"""A preconditioner for ``x = b + W x``: incomplete elimination that changes only the diagonal.

With W = L + U, it takes ``1 - W`` for ``(D - L) D**-1 (D - U)``. A pivot of D is the chance that
the chain, as it leaves a state, does not come straight back from an earlier one. So if state 1
moves to 0 with chance 0.5, and 0 moves back with 0.8, then the pivot of 1 is 0.6. That takes half
the rounds of plain Gauss-Seidel sweeps, whose pivots are all 1.

References
----------
Eisenstat (1981), "Efficient implementation of a class of preconditioned conjugate gradient
methods", SIAM Journal on Scientific and Statistical Computing 2, 1-4.
"""

import numpy as np

from equisel.markov.graph import reverse_edge
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record
from equisel.numerics.wide import scale

_LOWER = 0
_UPPER = 1
_LEAST_PIVOT = 1e-6


class ScaledMoves(Record):
    """The moves into the `free` entries, each of which is in units of 2 to its exponent."""

    starts: Longs
    targets: Ints
    weights: Numbers
    exponents: Floats
    free: Bools
    left: bool
    """Whether the problem is ``x = b + x W``."""

    def chance(self, edge: int) -> float:
        return scale(self.weights[edge].real, self.weights[edge].imag)

    def scaled(self, state: int, edge: int) -> float:
        """The weight that one entry has in the other."""
        target = as_int(self.targets[edge])
        given, taking = (state, target) if self.left else (target, state)
        shift = self.weights[edge].imag + (self.exponents[given] - self.exponents[taking])
        return scale(self.weights[edge].real, shift if self.free[taking] else -np.inf)


class IncompleteLU:
    def __init__(self, moves: ScaledMoves) -> None:
        size = len(moves.free)
        self._left = moves.left
        self._pivots = np.ones(size)
        self._ones = np.ones(size)
        # Spare places let the kernel write each move on both sides before it knows which to keep.
        room = len(moves.targets) + 2
        starts = np.zeros((2, size + 1), np.int64)
        self._triangles = starts, np.empty(room, np.int32), np.empty(room)
        _split(moves, *self._triangles, self._pivots)
        self._inverses = 1 / self._pivots
        self._excess = 1 - 2 * self._pivots

    def image(self, values: Floats) -> Floats:
        """``x - W x``."""
        return self._minus(_UPPER, values, self._minus(_LOWER, values, values.copy()))

    def forward(self, residual: Floats) -> Floats:
        """``D (D - L)**-1 r``, which is the first half of the preconditioner."""
        return self._solve(_LOWER, residual.copy()) * self._pivots

    def step(self, residual: Floats) -> tuple[Floats, Floats]:
        """The whole preconditioner, and the `image` of what it gives."""
        half_done = self.forward(residual)
        step = self._solve(_UPPER, half_done.copy())
        half_done += (1 - self._pivots) * step
        return step, self._minus(_LOWER, step, half_done)

    def eisenstat(self, half_done: Floats) -> tuple[Floats, Floats]:
        """The second half, and the `forward` of its `image`, for the work of one product with W."""
        step = self._solve(_UPPER, half_done.copy())
        image = self._excess * step
        image += half_done
        self._solve(_LOWER, image)
        image += step
        image *= self._pivots
        return step, image

    def _minus(self, side: int, values: Floats, totals: Floats) -> Floats:
        _sweep(*self._triangles, side, self._left, self._ones, -values, totals)
        return totals

    def _solve(self, side: int, values: Floats) -> Floats:
        _sweep(*self._triangles, side, self._left, self._inverses, values, values)
        return values


@scalar_kernel
def _split(
    moves: ScaledMoves, starts: Longs, targets: Ints, weights: Floats, pivots: Floats
) -> None:
    """L fills the arrays from the front, and U from the back, so that each sweep reads in order."""
    front = 0
    back = starts[_UPPER, 0] = len(targets)
    for state in range(len(pivots)):
        for edge in range(moves.starts[state], moves.starts[state + 1]):
            target = moves.targets[edge]
            weight = weights[front] = weights[back - 1] = moves.scaled(state, edge)
            targets[front] = targets[back - 1] = target
            is_lower = (target < state) != moves.left
            front += is_lower & (weight > 0)
            back -= (not is_lower) & (weight > 0)
        starts[_LOWER, state + 1] = front
        starts[_UPPER, state + 1] = back
        for edge in range(moves.starts[state], moves.starts[state + 1]):
            target = moves.targets[edge]
            if target < state and moves.free[target]:
                reverse = reverse_edge(moves.starts, moves.targets, state, edge)
                if reverse >= 0:
                    pivots[state] -= moves.chance(edge) * moves.chance(reverse) / pivots[target]
        pivots[state] = max(pivots[state], _LEAST_PIVOT)


@scalar_kernel
def _sweep(
    starts: Longs,
    targets: Ints,
    weights: Floats,
    side: int,
    left: bool,
    factors: Floats,
    given: Floats,
    totals: Floats,
) -> None:
    """``totals = factors * (totals + side @ given)``. If they are one array, that is a solve."""
    size = len(totals)
    for row in range(size):
        state = np.uint64(size - 1 - row if side else row)
        first = np.uint64(starts[side, state + np.uint64(side)])
        end = np.uint64(starts[side, state + np.uint64(1 - side)])
        if left:
            totals[state] *= factors[state]
            value = given[state]
            for edge in range(first, end):
                totals[np.uint32(targets[edge])] += weights[edge] * value
        else:
            value = totals[state]
            for edge in range(first, end):
                value += weights[edge] * given[np.uint32(targets[edge])]
            totals[state] = value * factors[state]
