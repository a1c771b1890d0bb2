"""State elimination on a dense matrix, a block of states at a time.

It is the algorithm of Grassmann, Taksar and Heyman (1985) in Crout's order, so that nearly all the
work is in products of matrices with no negative entry. Those run on BLAS for as long as floats
provably do not underflow.
"""

import numpy as np

from equisel.markov.finite_noise.budget import BLAS_TERM, SIMULATE, WIDE_TERM, require_time
from equisel.markov.finite_noise.network import Network
from equisel.numerics import wide
from equisel.numerics.arithmetic import PLAIN, Arithmetic, Numbers
from equisel.numerics.arrays import Floats
from equisel.numerics.jit import inlined, kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.spelling import plural
from equisel.progress import task

BLOCK = 128
# No product of two floats within this range, or of their sums, underflows or overflows.
_SMALLEST, _LARGEST = 1e-150, 1e150


@inlined
def eliminate_states(arithmetic: Arithmetic, moves: Numbers, exits: Numbers) -> None:
    """Eliminate states 0, 1, ... of a small set, in place. Other kernels may call this.

    `moves[x, y]` is the chance of a move within the set, and `exits[x]` that of leaving it; the
    diagonal is ignored. Afterwards, in the chain from which the states before k are gone,
    `moves[k, k]` is the mean length of a visit to k, `moves[x, k]` for x > k is the chance of a
    move to k, and `moves[k, y]` for y > k and `exits[k]` are the law of the next move from k.
    """
    size = len(exits)
    for pivot in range(size):
        onward = moves[pivot, pivot + 1 :]
        leaving = exits[pivot]
        for column in range(len(onward)):
            leaving = arithmetic.add(leaving, onward[column])
        stay = moves[pivot, pivot] = arithmetic.reciprocal(leaving)
        exits[pivot] = arithmetic.times(exits[pivot], stay)
        for column in range(len(onward)):
            onward[column] = arithmetic.times(onward[column], stay)
        for row in range(pivot + 1, size):
            weight = moves[row, pivot]
            exits[row] = arithmetic.add(exits[row], arithmetic.times(weight, exits[pivot]))
            _add_multiple(arithmetic, moves[row, pivot + 1 :], weight, onward)


@inlined
def _add_multiple(arithmetic: Arithmetic, totals: Numbers, weight: Numbers, row: Numbers) -> None:
    if not arithmetic.is_zero(weight):
        for column in range(len(totals)):
            totals[column] = arithmetic.add(totals[column], arithmetic.times(weight, row[column]))


@kernel
def _count_visits(arithmetic: Arithmetic, moves: Numbers, exits: Numbers, visits: Numbers) -> None:
    """Fill `visits`, which starts as zero, with the mean steps at y from x before leaving."""
    eliminate_states(arithmetic, moves, exits)
    size = len(exits)
    for row in range(size):
        stay = visits[row, row] = moves[row, row]
        for earlier in range(row):
            weight = arithmetic.times(stay, moves[row, earlier])
            _add_multiple(arithmetic, visits[row, : earlier + 1], weight, visits[earlier])
    for row in range(size - 1, -1, -1):
        for later in range(row + 1, size):
            _add_multiple(arithmetic, visits[row], moves[row, later], visits[later])


class DenseElimination:
    """The factors share one matrix, whose last column is the outside.

    With the blocks before it gone, a block holds its mean visits; to its right is the law of where
    it is left for; below it are the moves into it.
    """

    def __init__(self, network: Network) -> None:
        self._arithmetic, size = network.arithmetic, network.size
        self._blocks = [slice(first, min(first + BLOCK, size)) for first in range(0, size, BLOCK)]
        jumps, self._stays = network.jumps()
        job = f"eliminating {plural(size, 'densely linked state')}"
        require_time(size**3 / 3 * BLAS_TERM, job)
        require_memory(16 * size**2 + 32 * len(jumps.weights), job, SIMULATE)
        self._on_blas = self._arithmetic is wide.WIDE and size > BLOCK
        if self._on_blas:
            floats = wide.to_floats(jumps.weights)
            self._on_blas = floats.min() >= _SMALLEST and self._factor(
                jumps._replace(weights=floats, arithmetic=PLAIN)
            )
        if not self._on_blas:
            require_time(size**3 / 3 * WIDE_TERM, job + " beyond the range of floats")
            self._factor(jumps)
        self.method = "blocked elimination" if self._on_blas else "wide-range elimination"

    def _factor(self, network: Network) -> bool:
        """False where floats ran out of range."""
        arithmetic, size = network.arithmetic, network.size
        self._matrix = matrix = _as_matrix(network)
        with task("Eliminating states", len(self._blocks)) as advance:
            for block in self._blocks:
                done, rest, onward = (
                    slice(block.start),
                    slice(block.stop, None),
                    slice(block.start, None),
                )
                arithmetic.add_product(
                    matrix[block, onward], matrix[block, done], matrix[done, onward]
                )
                arithmetic.add_product(matrix[rest, block], matrix[rest, done], matrix[done, block])
                moves, leaving = matrix[block, block].copy(), matrix[block, rest]
                exits = arithmetic.product(leaving, arithmetic.ones((size + 1 - block.stop, 1)))
                visits = arithmetic.zeros(moves.shape)
                _count_visits(arithmetic, moves, exits.ravel(), visits)
                if arithmetic is PLAIN and not _in_range(visits, leaving, matrix[rest, block]):
                    return False
                matrix[block, block] = visits
                matrix[block, rest] = arithmetic.product(visits, leaving)
                if arithmetic is PLAIN and not _in_range(matrix[block, rest]):
                    return False
                advance(1)
        return True

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        column = vector.copy() if left else self._arithmetic.scaled(vector, self._stays)
        self._substitute(column[:, None], left)
        return self._arithmetic.scaled(column, self._stays) if left else column

    def inverse(self) -> Numbers:
        """The whole matrix N."""
        columns = self._arithmetic.zeros((len(self._stays), len(self._stays)))
        np.fill_diagonal(columns, self._stays)
        self._substitute(columns, left=False)
        return columns

    def _substitute(self, values: Numbers, left: bool) -> None:
        arithmetic, size = self._arithmetic, len(values)
        matrix = self._matrix.T if left else self._matrix

        def part(rows: slice, columns: slice) -> Numbers:
            return (
                wide.from_floats(matrix[rows, columns]) if self._on_blas else matrix[rows, columns]
            )

        for block in self._blocks:
            done = slice(block.start)
            arithmetic.add_product(values[block], part(block, done), values[done])
            if not left:
                values[block] = arithmetic.product(part(block, block), values[block])
        for block in reversed(self._blocks):
            rest = slice(block.stop, size)
            arithmetic.add_product(values[block], part(block, rest), values[rest])
            if left:
                values[block] = arithmetic.product(part(block, block), values[block])


def _as_matrix(network: Network) -> Numbers:
    size, arithmetic = network.size, network.arithmetic
    sources, targets = network.graph.sources(), network.graph.targets
    matrix = arithmetic.zeros((size, size + 1))
    matrix[sources, targets] = network.weights
    leaving = targets == size
    matrix[:, size] = arithmetic.sums(network.weights[leaving], sources[leaving], size)
    return matrix


def _in_range(*parts: Floats) -> bool:
    return all(
        part.max(initial=0) <= _LARGEST and not ((part < _SMALLEST) & (part > 0)).any()
        for part in parts
    )
