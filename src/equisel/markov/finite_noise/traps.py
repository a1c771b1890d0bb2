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

from equisel.errors import TooLargeError
from equisel.markov.finite_noise.budget import (
    BLAS_TERM,
    SIMULATE,
    WIDE_SPARSE_TERM,
    WIDE_TERM,
    require_time,
)
from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.network import Network, starts_of
from equisel.markov.finite_noise.structure import Graph, best_of_each
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints
from equisel.numerics.limits import require_memory
from equisel.numerics.spelling import plural
from equisel.numerics.wide import WIDE
from equisel.progress import task

_ACCURACY = 2e-12
_LIKELY = 0.3
_FEWEST_SWEEPS, _MOST_SWEEPS = 20, 4096
_MOST_COLUMNS, _BATCH_BYTES = 64, 2**29


def find_traps(jumps: Network, stays: Numbers, likely: float = _LIKELY) -> tuple[Ints, Ints]:
    """The traps, and the other states in an order in which likely moves tend to lead backwards.

    A move is likely if it has `likely` times the chance of its state's likeliest. Each set that no
    likely move leaves gets one trap: the state that holds the chain longest.
    """
    graph, chances = jumps.graph, wide.to_floats(jumps.weights)
    likeliest = np.maximum.reduceat(chances, graph.starts[:-2])
    least = np.repeat(likely * likeliest, np.diff(graph.starts[:-1]))
    labels, closed = graph.keeping(chances >= least).classes()
    labels = labels[:-1]
    traps = best_of_each(labels, wide.to_logs(stays), closed[labels])
    # Classes are numbered as a depth-first search finishes them. Only speed depends on that.
    order = np.argsort(labels, kind="stable")
    return traps.astype(np.int32), order[~np.isin(order, traps)].astype(np.int32)


class Censoring:
    """Solves on a chain of jumps, whose rows sum to 1."""

    def __init__(self, jumps: Network, traps: Ints, order: Ints) -> None:
        self._jumps, self._traps, self._order = jumps, traps, order
        self._job = f"sweeping {plural(jumps.size, 'state')} with {plural(len(traps), 'trap')}"
        self._on_traps = Elimination(self._censored()) if len(traps) else None
        self.method = f"censoring onto {plural(len(traps), 'trap')}" if len(traps) else "sweeps"

    def _censored(self) -> Network:
        """The chain as it is seen on the traps: from each, the law of the next one reached."""
        (starts, targets), weights, _ = self._jumps
        traps, size, count = self._traps, self._jumps.size, len(self._traps)
        ends = np.append(traps, size)
        widest = max(1, min(_MOST_COLUMNS, _BATCH_BYTES // (16 * size)))
        batches = np.array_split(np.arange(count + 1), math.ceil((count + 1) / widest))
        seconds = len(weights) * (2 * (count + 1) * WIDE_TERM + 4 * len(batches) * WIDE_SPARSE_TERM)
        require_time(_FEWEST_SWEEPS * seconds + count**3 / 3 * BLAS_TERM, self._job)
        require_memory(16 * size * widest + 80 * count**2, self._job, SIMULATE)
        between = (self._order, starts[self._order], starts[self._order + 1], targets, weights)
        out = (np.arange(count, dtype=np.int32), starts[traps], starts[traps + 1], targets, weights)
        matrix = WIDE.zeros((count, count + 1))
        with task("Censoring onto traps", count + 1) as advance:
            for batch in batches:
                chances = np.empty((size + 1, 2, len(batch)))
                chances[:] = wide.to_planes(WIDE.zeros((1, len(batch))))
                chances[ends[batch], :, np.arange(len(batch))] = 1, 0
                self._settle(
                    partial(wide.combine_rows, *between, chances, chances, keep=False), seconds
                )
                reached = wide.to_planes(matrix[:, batch])
                wide.combine_rows(*out, chances, reached, keep=False)
                matrix[:, batch] = wide.from_planes(reached)
                advance(len(batch))
        moves = (matrix.real > 0) & ~np.eye(count, count + 1, dtype=np.bool_)
        graph = Graph(starts_of(moves.sum(axis=1)), np.nonzero(moves)[1].astype(np.int32))
        return Network(graph, matrix[moves], WIDE)

    @cached_property
    def _reversed(self) -> tuple[Graph, Numbers]:
        return self._jumps.graph.reversed_with(self._jumps.weights)

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        graph, weights = self._reversed if left else self._jumps[:2]
        order = self._order[::-1].copy() if left else self._order
        base, seconds = np.append(vector, WIDE.zero()), len(weights) * WIDE_SPARSE_TERM
        require_time(_FEWEST_SWEEPS * seconds, self._job)

        def spread(at_traps: Numbers) -> Numbers:
            values = WIDE.zeros(len(base))
            values[self._traps] = at_traps
            sweep = partial(wide.combine_numbers, order, *graph, weights, base, values, values)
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
        raise TooLargeError(f"{self._job} converges too slowly for full accuracy; {SIMULATE}")
