"""Past dense sizes: censor the chain onto its few traps, and eliminate only those.

Between traps the chain is quick at any temperature, so Gauss-Seidel sweeps converge there. They
start from zero and only add. If sweep k raises no entry by more than a fraction d, then k more
raise none by more than about k * d; and since the sum of all sweeps is a geometric series in blocks
of k, that also bounds the relative error of every entry.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from equisel.markov.finite_noise.budget import (
    BLAS_TERM,
    SIMULATE,
    WIDE_SPARSE_TERM,
    require_time,
)
from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.network import Network, NotConvergedError, starts_of
from equisel.markov.finite_noise.structure import Graph, best_of_each
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints
from equisel.numerics.lanes import LANES
from equisel.numerics.limits import require_memory
from equisel.numerics.spelling import plural
from equisel.numerics.wide import WIDE
from equisel.progress import task

_ACCURACY = 2e-12
_LIKELY = 0.3
_FEWEST_SWEEPS, _MOST_SWEEPS = 20, 4096


def find_traps(jumps: Network, stays: Numbers, likely: float = _LIKELY) -> Ints:
    """In each set that no likely move leaves, the state that holds the chain longest.

    A move is likely if it has `likely` times the chance of its state's likeliest.
    """
    graph, chances = jumps.graph, wide.to_floats(jumps.weights)
    likeliest = np.maximum.reduceat(chances, graph.starts[:-2])
    least = np.repeat(likely * likeliest, np.diff(graph.starts[:-1]))
    labels, closed = graph.keeping(chances >= least).classes()
    return best_of_each(labels[:-1], wide.to_logs(stays), closed[labels[:-1]]).astype(np.int32)


class Censoring:
    """Solves on a chain of jumps, whose rows sum to 1."""

    def __init__(self, jumps: Network, traps: Ints) -> None:
        self._jumps, self._traps = jumps, traps
        # Sweeping along the flow saves few sweeps, and makes each five times slower in memory.
        self._order = np.delete(np.arange(jumps.size, dtype=np.int32), traps)
        self._job = f"sweeping {plural(jumps.size, 'state')} with {plural(len(traps), 'trap')}"
        self._on_traps = Elimination(self._censored()) if len(traps) else None
        self.method = f"censoring onto {plural(len(traps), 'trap')}" if len(traps) else "sweeps"

    def _censored(self) -> Network:
        """The chain as it is seen on the traps: from each, the law of the next one reached."""
        (starts, targets), weights, _ = self._jumps
        traps, size, count = self._traps, self._jumps.size, len(self._traps)
        ends = np.append(traps, size)
        batches = [slice(first, first + LANES) for first in range(0, count + 1, LANES)]
        seconds = len(batches) * len(weights) * 2 * WIDE_SPARSE_TERM
        require_time(_FEWEST_SWEEPS * seconds + count**3 / 3 * BLAS_TERM, self._job)
        require_memory(16 * size * LANES + 80 * count**2, self._job, SIMULATE)
        between = (self._order, starts[self._order], starts[self._order + 1], targets, weights)
        out = (np.arange(count, dtype=np.int32), starts[traps], starts[traps + 1], targets, weights)
        matrix = WIDE.zeros((count, count + 1))
        with task("Censoring onto traps", count + 1) as advance:
            for batch in batches:
                width = len(ends[batch])
                chances, reached = wide.zero_strips(size + 1, width), wide.zero_strips(count, width)
                chances[0, ends[batch], :, np.arange(width)] = 1, 0
                sweep = partial(wide.combine_rows, *between, chances, chances, keep=False)
                self._settle(sweep, seconds)
                wide.combine_rows(*out, chances, reached, keep=False)
                matrix[:, batch] = wide.from_strips(reached, width)
                advance(width)
        moves = (matrix.real > 0) & ~np.eye(count, count + 1, dtype=np.bool_)
        graph = Graph(starts_of(moves.sum(axis=1)), np.nonzero(moves)[1].astype(np.int32))
        return Network(graph, matrix[moves], WIDE)

    @cached_property
    def _reversed(self) -> tuple[Graph, Numbers]:
        return self._jumps.graph.reversed_with(self._jumps.weights)

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        graph, weights = self._reversed if left else self._jumps[:2]
        base, seconds = np.append(vector, WIDE.zero()), len(weights) * WIDE_SPARSE_TERM
        require_time(_FEWEST_SWEEPS * seconds, self._job)

        def spread(at_traps: Numbers) -> Numbers:
            values = WIDE.zeros(len(base))
            values[self._traps] = at_traps
            sweep = partial(
                wide.combine_numbers, self._order, *graph, weights, base, values, values
            )
            self._settle(sweep, seconds)
            return values

        values = spread(WIDE.zeros(len(self._traps)))
        if self._on_traps is not None:
            gathered = WIDE.zeros(len(base))
            wide.combine_numbers(self._traps, *graph, weights, base, values, gathered)
            values = spread(self._on_traps.solve(gathered[self._traps], left))
        return values[:-1]

    def _settle(self, sweep: Callable[[], float], seconds: float) -> None:
        """Sweep until every entry is right, and stop early if that is out of reach."""
        earlier = 1.0
        with task("Sweeping") as advance:
            for count in range(1, _MOST_SWEEPS + 1):
                growth = sweep()
                if count * growth <= _ACCURACY:
                    return
                advance(1)
                if count % _FEWEST_SWEEPS == 0:
                    needed = float(count)
                    if growth < earlier:
                        rate = math.log(earlier / growth) / _FEWEST_SWEEPS
                        needed += math.log(count * growth / _ACCURACY) / rate
                    # The first sweeps are still finding paths, and say little about the rate.
                    if count > _FEWEST_SWEEPS:
                        require_time(needed * seconds, self._job)
                        if needed > _MOST_SWEEPS:
                            break
                    earlier = growth
        raise NotConvergedError
