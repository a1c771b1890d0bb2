"""Past dense sizes: censor the chain onto its few traps, and eliminate only those.

Between traps the chain is quick at any temperature, so Gauss-Seidel sweeps converge there. They
start from zero and only add. If sweep k raises no entry by more than a fraction d, then k more
raise none by more than about k * d; and since the sum of all sweeps is a geometric series in blocks
of k, that also bounds the relative error of every entry.

With two traps a and b, one run of sweeps finds each state's chance of reaching a first, one that
of b, and one that of the outside. One step from each trap then gives a chain on a and b alone.
Elimination solves that, and a last run of sweeps carries its two values to all the other states.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from equisel.formatting import plural
from equisel.markov.finite_noise.absorbing_chain import (
    AbsorbingChain,
    NotConvergedError,
    from_dense,
)
from equisel.markov.finite_noise.basins import Basins
from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.krylov import Krylov
from equisel.markov.graph import Graph
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.budget import (
    BLAS_TERM,
    SIMULATE,
    SPARSE_TERM,
    WIDE_SPARSE_TERM,
    allowed_seconds,
    require_time,
)
from equisel.numerics.limits import require_memory
from equisel.numerics.simd import LANES
from equisel.numerics.wide import WIDE
from equisel.progress import task

_ACCURACY = 2e-12
# Elimination on k traps may multiply the errors of their moves by 2 k, so they share this one.
_SHARED_ACCURACY = 1e-11
_FEWEST_SWEEPS = 20
_FEWEST_ITERATIONS = 100
# Once no entry grows by more than this in a sweep, each has found its order of magnitude.
_ROUGHLY = 0.5


def require_censoring_time(jumps: AbsorbingChain, traps: int) -> float:
    """Refuse too many traps. Returns the seconds for one sweep towards each of them."""
    seconds = math.ceil((traps + 1) / LANES) * len(jumps.weights) * 2 * WIDE_SPARSE_TERM
    require_time(3 * _FEWEST_SWEEPS * seconds + traps**3 / 3 * BLAS_TERM, _format_job(jumps, traps))
    return seconds


def _format_job(jumps: AbsorbingChain, traps: int) -> str:
    return f"solving for {plural(jumps.transient, 'state')} with {plural(traps, 'trap')}"


class Censoring:
    """Solves on a chain of jumps, whose rows sum to 1, in at most `sweeps` sweeps at a time.

    With `iterations`, the sweeps give only a first estimate, and Krylov iteration does the rest.
    That suits a chain which wanders long between traps, but it must take the traps one by one.
    It can do without any traps if it has the chain's `basins`.
    """

    def __init__(
        self,
        jumps: AbsorbingChain,
        traps: Ints,
        sweeps: int,
        iterations: int = 0,
        basins: Basins | None = None,
    ) -> None:
        self._basins = basins
        self._jumps = jumps
        self._traps = traps
        self._sweeps = sweeps
        # Sweeping along the flow saves few sweeps, and makes each five times slower in memory.
        self._order = np.delete(np.arange(jumps.transient, dtype=np.int32), traps)
        self._job = _format_job(jumps, len(traps))
        if iterations:
            each = (len(traps) + 1) * 4 * len(jumps.weights) * SPARSE_TERM
            require_time(_FEWEST_ITERATIONS * each, self._job)
            iterations = int(min(iterations, allowed_seconds() / each))
        self._iterations = iterations
        self._on_traps = Elimination(self._censored()) if len(traps) else None
        self.method = "verified iteration" if iterations else "verified sweeps"
        if basins:
            self.method += " over basins"
        if len(traps):
            self.method = f"censoring onto {plural(len(traps), 'trap')} by {self.method}"

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        base = np.append(vector, WIDE.zero())
        values = WIDE.zeros(len(vector) + 1)
        if self._on_traps is not None:
            gathered = self._gather(base, self._spread(base, values, left), left)
            values[self._traps] = self._on_traps.solve(gathered, left)
        return self._spread(base, values, left)[:-1]

    def _censored(self) -> AbsorbingChain:
        """The chain as it is seen on the traps: from each, the law of the next one reached."""
        size = self._jumps.transient
        count = len(self._traps)
        # A return to the same trap is no move, so a lone trap needs only the way out.
        ends = np.append(self._traps, size)
        skipped = int(count == 1)
        width = 1 if self._iterations or skipped else LANES
        seconds = require_censoring_time(self._jumps, count)
        require_memory(16 * size * LANES + 80 * count**2, self._job, SIMULATE)
        matrix = WIDE.zeros((count, count + 1))
        with task("Censoring onto traps", len(ends) - skipped) as advance:
            for first in range(skipped, len(ends), width):
                batch = ends[first : first + width]
                if width == 1:
                    matrix[:, first] = self._reach_one(int(batch[0]))
                else:
                    matrix[:, first : first + width] = self._reach_each(batch, seconds)
                advance(len(batch))
        return from_dense(matrix)

    def _reach_one(self, end: int) -> Numbers:
        nothing, chances = WIDE.zeros((2, self._jumps.transient + 1))
        chances[end] = WIDE.one()
        return self._gather(nothing, self._spread(nothing, chances, False), False)

    def _reach_each(self, ends: Longs, seconds: float) -> Numbers:
        """From each trap, the chance that each of `ends` is the next that is reached."""
        starts, targets, weights = self._jumps.arrays
        order = self._order
        traps = self._traps
        width = len(ends)
        chances = wide.zero_strips(self._jumps.transient + 1, width)
        chances[0, ends, :, np.arange(width)] = 1, 0
        between = order, starts[order], starts[order + 1], targets, weights
        self._sweep_until_right(
            partial(wide.combine_rows, *between, chances, chances, keep=False), seconds
        )
        reached = wide.zero_strips(len(traps), width)
        rows = np.arange(len(traps), dtype=np.int32)
        out = rows, starts[traps], starts[traps + 1], targets, weights
        wide.combine_rows(*out, chances, reached, keep=False)
        return wide.from_strips(reached, width)

    def _spread(self, base: Numbers, fixed: Numbers, left: bool) -> Numbers:
        """Fill in the states between traps, given the values `fixed` at the traps and outside."""
        moves = self._reversed if left else self._jumps
        values = fixed.copy()
        sweep = partial(wide.combine_numbers, self._order, *moves.arrays, base, values, values)
        if self._sweep_until_right(sweep, len(moves.weights) * WIDE_SPARSE_TERM):
            return values
        free = np.zeros(len(values), dtype=np.bool_)
        free[self._order] = values.real[self._order] > 0
        krylov = Krylov(self._jumps, values, free, left, self._iterations, self._basins)
        return krylov.solve(base, _SHARED_ACCURACY / (len(self._traps) + 1))

    def _gather(self, base: Numbers, values: Numbers, left: bool) -> Numbers:
        moves = self._reversed if left else self._jumps
        gathered = WIDE.zeros(len(base))
        wide.combine_numbers(self._traps, *moves.arrays, base, values, gathered)
        return gathered[self._traps]

    @cached_property
    def _reversed(self) -> Graph:
        return self._jumps.reversed()

    def _sweep_until_right(self, sweep: Callable[[], float], seconds: float) -> bool:
        """Sweep until every entry is right; False if iteration is to take over from here."""
        earlier = 1.0
        with task("Sweeping") as advance:
            for count in range(1, self._sweeps + 1):
                require_time(max(count, _FEWEST_SWEEPS) * seconds, self._job)
                growth = sweep()
                if count * growth <= _ACCURACY:
                    return True
                if self._iterations and growth < _ROUGHLY:
                    return False
                advance(1)
                if count % _FEWEST_SWEEPS == 0:
                    # While entries still double, the sweeps are finding paths and have no rate.
                    if growth < earlier < _ROUGHLY:
                        rate = math.log(earlier / growth) / _FEWEST_SWEEPS
                        needed = count + math.log(count * growth / _ACCURACY) / rate
                        if needed > self._sweeps:
                            break
                        require_time(needed * seconds, self._job)
                    earlier = growth
        raise NotConvergedError
