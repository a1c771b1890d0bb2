"""Large reversible chains with any number of traps: iteration on their electrical network.

An approximate elimination preconditions the iteration, in floats or, where those fail, in wide
numbers. The answer stands only once `tree_bound.py` has proved every entry of it.
"""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from equisel.formatting import plural
from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain, NotConvergedError
from equisel.markov.finite_noise.acceleration import anderson_mixing, conjugate_gradients
from equisel.markov.finite_noise.approximate_cholesky import ApproximateCholesky
from equisel.markov.finite_noise.conductances import Balance, conductances_of
from equisel.markov.finite_noise.tree_bound import TreeBound, residual_of
from equisel.markov.graph import Graph
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.budget import SIMULATE, require_time
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.signed import SIGNED_FLOATS, SIGNED_WIDE, Signed
from equisel.numerics.wide import WIDE
from equisel.progress import task

_ACCURACY = 5e-11
# From this error on only the low digits change, or rounding would move the goal in every round.
_NEARLY = 1e-8
# Rounding stalls an iteration at about 1e-16 of where it began, so it starts afresh before then.
_RESTART = 1e-9
# A mean relative change this small may be rounding alone.
_NOISE = 2e-15
# It is given up once so many rounds have not gained a digit.
_STALLED = 40
# Floats are tried while the conductances span less than e to this power, and the voltages too.
_FLOAT_RANGE = 200.0
_BANDS = 100
# Seconds for each edge in a whole solve, in floats and in wide numbers.
_EDGE = 2e-6
_WIDE_EDGE = 8e-6


class PreconditionedIteration:
    method = "verified iteration with approximate elimination"

    def __init__(self, jumps: AbsorbingChain, balance: Balance) -> None:
        from scipy.sparse import csr_array

        self._masses, self._pieces = balance
        self._job = f"solving for {plural(jumps.transient, 'state')}"
        require_time(len(jumps.targets) / 2 * _EDGE, self._job)
        require_memory(100 * len(jumps.targets) + 200 * jumps.size, self._job, SIMULATE)
        edges = conductances_of(jumps, self._masses)
        self._order = _lightest_first(wide.to_logs(self._masses))
        numbers = np.full(edges.size, edges.size - 1, np.int32)
        numbers[self._order] = np.arange(edges.size - 1)
        ends = np.repeat(numbers, edges.degrees), numbers[edges.targets]
        self._unit = 1j * edges.weights.imag.max()
        entries = edges.weights - self._unit, (np.minimum(*ends), np.maximum(*ends))
        self._edges = Graph.of(csr_array(entries, (edges.size, edges.size)))
        logs = wide.to_logs(self._edges.weights)
        self._bound = TreeBound(self._edges.with_weights(logs))
        self._in_floats = None
        if logs.min() > -_FLOAT_RANGE:
            floats = self._edges.with_weights(wide.to_floats(self._edges.weights))
            self._in_floats = _Circuit(SIGNED_FLOATS, floats, self._bound)

    @cached_property
    def _in_wide(self) -> "_Circuit":
        require_time(len(self._edges.targets) * _WIDE_EDGE, self._job)
        require_memory(200 * (len(self._edges.targets) + 2 * self._edges.size), self._job, SIMULATE)
        return _Circuit(SIGNED_WIDE, self._edges, self._bound)

    def solve(self, vector: Numbers, left: bool) -> Numbers:
        fed = vector if left else WIDE.scaled(vector, self._masses)
        is_live = (np.bincount(self._pieces, fed.real) > 0)[self._pieces]
        unit = 1j * fed.imag.max()
        fed = np.append(fed[self._order] - unit, WIDE.zero())
        voltages = np.empty_like(vector)
        voltages[self._order] = self._voltages(fed, np.append(is_live[self._order], False))[:-1]
        voltages += unit - self._unit
        return WIDE.scaled(voltages, self._masses) if left else voltages

    def _voltages(self, fed: Numbers, is_live: Bools) -> Numbers:
        if self._in_floats is not None:
            with suppress(NotConvergedError), np.errstate(all="ignore"):
                voltages = self._in_floats.solve(wide.to_floats(fed), is_live)
                # Underflow then took less than 1e-100 of any current that matters.
                if voltages[is_live].min() > math.exp(-_FLOAT_RANGE):
                    return wide.from_floats(voltages)
            self._in_floats = None
        return self._in_wide.solve(fed, is_live)


def _lightest_first(logs: Floats) -> Longs:
    """That order of elimination takes half the rounds of a random one.

    Within a band of masses the states keep their own order, so that memory is read in order too.
    """
    logs = logs + 1e-3 * np.random.default_rng(0).random(len(logs))
    # In a cold chain a band would hold masses that are far apart, which costs many more rounds.
    if np.ptp(logs) > _FLOAT_RANGE:
        return np.argsort(logs)
    limits = np.sort(logs)[:: 1 + len(logs) // _BANDS]
    return np.argsort(limits.searchsorted(logs).astype(np.uint8), kind="stable")


class _Circuit:
    """The network in one arithmetic, with its preconditioner."""

    def __init__(self, arithmetic: Signed, edges: Graph, bound: TreeBound) -> None:
        self._arithmetic = arithmetic
        self._edges = edges
        self._bound = bound
        self._precondition = ApproximateCholesky(arithmetic, edges).substitute

    def solve(self, fed: Numbers, is_live: Bools) -> Numbers:
        """The proved voltages. They are 0 except where `is_live`, in the pieces that are fed."""
        arithmetic = self._arithmetic
        iterate = conjugate_gradients if arithmetic is SIGNED_FLOATS else anderson_mixing
        voltages = fed.copy()
        self._precondition(voltages)
        rests = arithmetic.zeros(len(fed))
        goal = max(_ACCURACY / len(fed), _NOISE)
        change = best = math.inf
        is_polishing = False
        done = 0
        deadline = _STALLED
        with task("Iterating") as advance:
            while True:
                residual = residual_of(arithmetic, self._edges, fed, voltages, rests)
                currents = arithmetic.total(residual.high, residual.low)
                if change <= goal:
                    error = self._bound.error(residual, voltages)
                    if error <= _ACCURACY and (voltages.real[is_live] > 0).all():
                        return arithmetic.total(voltages, rests)
                    goal = max(change / 4, _NOISE)
                    is_polishing = error < _NEARLY
                floor = math.nan
                for correction, change in iterate(
                    self._edges, self._precondition, voltages, currents
                ):
                    advance(1)
                    done += 1
                    if done > deadline:
                        raise NotConvergedError
                    if change < best / 10:
                        best = change
                        deadline = done + _STALLED
                    floor = min(change, 1) * _RESTART if math.isnan(floor) else floor
                    if change <= max(goal, floor):
                        if is_polishing:
                            rests = arithmetic.total(rests, correction)
                        else:
                            _add_to_pairs(arithmetic, correction, voltages, rests)
                        break


@scalar_kernel
def _add_to_pairs(arithmetic: Signed, terms: Numbers, sums: Numbers, rests: Numbers) -> None:
    """Each ``sums + rests`` is one number, to twice a float's digits."""
    for node in range(len(terms)):
        term = arithmetic.add(terms[node], rests[node])
        sums[node], rests[node] = arithmetic.add_exactly(sums[node], term)
