"""Where sweeps creep: BiCGSTAB, refined until its error is proved small in every entry.

With W the chain of jumps, the problem is ``x = b + W x``. A residual of at most ``d * b`` leaves an
error of at most ``d * x``. Where b is tiny or 0, some z > 0 with ``z - W z >= x / 2`` is found, and
then a residual of at most ``d * x`` leaves an error of at most ``2 d z``.

The residual is summed so that its rounding only disturbs the moves in their last digit, as
elimination does. Each entry is scaled by a power of two taken from a first estimate, so that floats
serve at any temperature.
"""

import numpy as np

from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain, NotConvergedError
from equisel.markov.finite_noise.basins import Basins
from equisel.markov.finite_noise.bicgstab import BiCGSTAB
from equisel.markov.finite_noise.incomplete_lu import IncompleteLU, ScaledMoves
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers, two_sum
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.jit import inlined, scalar_kernel

# The residual is worked out afresh before rounding has caught up with it.
_FIRST_SOLVE = 1e-4
_LATER_SOLVE = 1e-12
# By round, the share of the allowed residual that is aimed at. A solve sees its residual only
# through the preconditioner, and a correction below the last digit leaves the same task again.
_AIMS = (0.3, 0.3, 0.3, 0.1, 1e-2, 1e-4, 1e-6, 1e-8)
_REFINEMENTS = len(_AIMS)
# Where x is more than so many times b, the bound from b is not worth the solve that it saves.
_LOOSEST = 1e10


class Krylov:
    """``x = b + W x``, or ``x = b + x W`` if `left`, on the `free` states; the others stay put.

    `estimate` is positive on the free states, and right to within a modest factor.
    """

    def __init__(
        self,
        jumps: AbsorbingChain,
        estimate: Numbers,
        free: Bools,
        left: bool,
        iterations: int,
        basins: Basins | None,
    ) -> None:
        self._free = free
        self._iterations = iterations
        self._estimate = estimate
        self._most_iterations = 2 * iterations
        self._moves = ScaledMoves(*jumps.arrays, estimate.imag.copy(), free, left)
        self._factors = IncompleteLU(self._moves)
        self._basins = basins
        if basins:
            with np.errstate(all="ignore"):
                self._down, self._up = np.where(free, basins.weights(estimate.imag, left), 0)

    def solve(self, base: Numbers, accuracy: float) -> Numbers:
        """Raises NotConvergedError unless no entry's relative error can exceed `accuracy`."""
        exponents = 1j * self._estimate.imag
        with np.errstate(all="ignore"):
            scaled = np.where(self._free, wide.to_floats(base - exponents), 0)
            values = self._refine(scaled, accuracy)
        return np.where(self._free, wide.from_floats(values) + exponents, self._estimate)

    def _refine(self, base: Floats, accuracy: float) -> Floats:
        free = self._free
        values = self._estimate.real.copy()
        residual = (base - self._factors.image(values)) * free
        search = self._search()
        correction = self._correction(search, residual, values, _FIRST_SOLVE)
        is_near = False
        for aim in _AIMS:
            values = np.maximum(values + correction, values / 100)
            residual = self._residual(base, values)
            if not is_near:
                allowed = accuracy * self._yardstick(base, values)
            excess = np.abs(residual[free] / allowed[free]).max(initial=1)
            correction = self._correction(
                search, residual, allowed, max(aim / excess, _LATER_SOLVE)
            )
            # So small a correction can be checked in plain floats.
            rest = np.abs(residual - self._factors.image(correction)) + 1e-15 * np.abs(correction)
            is_near = bool((np.abs(correction) < 1e-4 * values)[free].all())
            if is_near and (rest <= allowed)[free].all():
                return values + correction
        raise NotConvergedError

    def _yardstick(self, base: Floats, values: Floats) -> Floats:
        """A residual within a share of this leaves an error within that share of each entry."""
        free = self._free
        if (values < _LOOSEST * base)[free].all():
            return base
        search = self._search()
        bound = np.zeros(len(values))
        residual = values * free
        for _ in range(_REFINEMENTS):
            bound += self._correction(search, residual, values, 0.2)
            residual = self._residual(values, bound)
            if (residual <= values / 2).all() and bound[free].min() > 0:
                return values / (2 * (bound[free] / values[free]).max())
        raise NotConvergedError

    def _residual(self, base: Floats, values: Floats) -> Floats:
        totals = base.copy()
        errors = np.zeros(len(base))
        _add_flows(self._moves, values, totals, errors)
        return (totals + errors) * self._free

    def _search(self) -> BiCGSTAB:
        operator = self._over_basins if self._basins else self._factors.eisenstat
        return BiCGSTAB(operator, len(self._free))

    def _correction(
        self, search: BiCGSTAB, residual: Floats, scales: Floats, tolerance: float
    ) -> Floats:
        """Roughly the x of ``x = residual + W x``, with residuals weighed against `scales`."""
        scales = np.where(self._free, scales, 1.0)
        given = residual if self._basins else self._factors.forward(residual)
        solution = search.solve(given, scales, tolerance, self._iterations)
        # Once one solve has come through, the rest are worth waiting for.
        self._iterations = self._most_iterations
        return solution

    def _over_basins(self, residual: Floats) -> tuple[Floats, Floats]:
        assert self._basins is not None
        step, image = self._factors.step(residual)
        step += self._up * self._basins.shifts(self._down * (residual - image))
        return step, self._factors.image(step)


@scalar_kernel
def _add_flows(moves: ScaledMoves, values: Floats, totals: Floats, errors: Floats) -> None:
    """Add ``W x - x`` to the totals, move by move, so that a row of W need not sum to exactly 1."""
    for state in range(len(values)):
        for edge in range(moves.starts[state], moves.starts[state + 1]):
            target = moves.targets[edge]
            chance = moves.chance(edge)
            scaled = moves.scaled(state, edge)
            if moves.left:
                _add_exactly(totals, errors, target, scaled * values[state])
                _add_exactly(totals, errors, state, -chance * values[state])
            elif chance > 0:
                # The quotient is a power of two, so only the difference is rounded.
                totals[state] += chance * (scaled / chance * values[target] - values[state])
            else:
                totals[state] += scaled * values[target]


@inlined
def _add_exactly(totals: Floats, errors: Floats, index: int, term: float) -> None:
    totals[index], error = two_sum(totals[index], term)
    errors[index] += error
