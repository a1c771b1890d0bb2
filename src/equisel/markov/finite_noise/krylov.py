"""Large chains at high noise, where sweeps creep: BiCGSTAB, refined until its error is proved.

With W the chain of jumps, the problem is ``x = b + W x``. If some z > 0 has ``z - W z >= x / 2``,
a residual of at most ``d * x`` leaves an error of at most ``2 d z``, entry by entry. The residual
is summed so that its rounding only disturbs the moves in their last digit, as elimination does.
"""

import numpy as np

from equisel.markov.finite_noise.budget import SPARSE_TERM, allowed_seconds
from equisel.markov.finite_noise.network import Network, NotConvergedError
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import inlined, lean_kernel
from equisel.numerics.wide import two_sum
from equisel.progress import task

_ACCURACY = 1e-12
# Below this a value could feel a move that underflowed, or underflow when it is squared.
_SMALLEST = 1e-120
_WARM_UP, _REFINEMENTS = 10, 6


class Krylov:
    """Solves on a chain of jumps, whose rows sum to 1, in at most `iterations` a refinement."""

    method = "verified iteration"

    def __init__(self, jumps: Network, iterations: int) -> None:
        self._graph, self._chances = jumps.graph, wide.to_floats(jumps.weights)
        affordable = allowed_seconds() / (8 * len(self._chances) * SPARSE_TERM)
        self._iterations = int(min(iterations, affordable))

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        exponent = vector.imag.max()
        base = np.append(wide.to_floats(vector - 1j * exponent), 0.0)
        with task("Iterating") as self._advance, np.errstate(all="ignore"):
            return wide.from_floats(self._solve(base, left)[:-1]) + 1j * exponent

    def _solve(self, base: Floats, left: bool) -> Floats:
        matrix = self._graph.matrix(self._chances)
        self._matrix = matrix.T if left else matrix
        values = base
        for count in range(self._iterations):
            values = base + self._step(values)
            if count >= _WARM_UP and values[:-1].all():
                break
        for _ in range(_REFINEMENTS):
            if not values[:-1].min() > _SMALLEST:
                break
            residual = self._residual(base, values, left)
            correction = self._correction(residual, values, 1e-7)
            size = np.abs(correction[:-1] / values[:-1]).max()
            if size < 1e-4:
                # So small a correction can be checked in plain floats.
                rest = np.abs(residual - correction + self._step(correction))
                rest += 1e-15 * np.abs(correction)
                if (rest[:-1] / values[:-1]).max() * self._spread(values, left) < _ACCURACY:
                    return values + correction
            values = np.maximum(values + correction, values / 100)
        raise NotConvergedError

    def _spread(self, values: Floats, left: bool) -> float:
        """By how much at most a relative residual is multiplied into a relative error."""
        bound = self._correction(values, values, 0.3 / np.sqrt(len(values)))
        slack = self._residual(values, bound, left)
        if not ((slack <= values / 2).all() and bound[:-1].min() > 0):
            raise NotConvergedError
        return 2 * float((bound[:-1] / values[:-1]).max())

    def _step(self, values: Floats) -> Floats:
        stepped = self._matrix @ values
        stepped[-1] = 0
        return stepped

    def _residual(self, base: Floats, values: Floats, left: bool) -> Floats:
        totals, errors = base.copy(), np.zeros(len(base))
        _add_flows(*self._graph, self._chances, values, left, totals, errors)
        totals[-1] = errors[-1] = 0
        return totals + errors

    def _correction(self, residual: Floats, values: Floats, tolerance: float) -> Floats:
        """Roughly the x of ``x = residual + W x``, with errors weighed against `values`."""
        from scipy.sparse.linalg import LinearOperator, bicgstab

        scales = np.append(values[:-1], 1.0)
        scaled = residual / scales
        # SciPy's test for a breakdown is absolute.
        norm = np.linalg.norm(scaled) or 1.0
        operator = LinearOperator(
            self._matrix.shape, lambda x: x - self._step(x * scales) / scales, dtype=np.float64
        )
        solution, status = bicgstab(
            operator,
            scaled / norm,
            rtol=tolerance,
            maxiter=self._iterations,
            callback=lambda _: self._advance(1),
        )
        if status > 0:
            raise NotConvergedError
        return solution * scales * norm


@lean_kernel
def _add_flows(
    starts: Longs,
    targets: Ints,
    chances: Floats,
    values: Floats,
    left: bool,
    totals: Floats,
    errors: Floats,
) -> None:
    """Add ``W x - x`` to the totals, move by move, so that a row of W need not sum to exactly 1."""
    for state in range(len(values)):
        for edge in range(starts[state], starts[state + 1]):
            target = targets[edge]
            if left:
                flow = chances[edge] * values[state]
                _add_exactly(totals, errors, target, flow)
                _add_exactly(totals, errors, state, -flow)
            else:
                totals[state] += chances[edge] * (values[target] - values[state])


@inlined
def _add_exactly(totals: Floats, errors: Floats, index: int, term: float) -> None:
    totals[index], error = two_sum(totals[index], term)
    errors[index] += error
