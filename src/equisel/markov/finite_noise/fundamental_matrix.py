"""Products with the fundamental matrix: the mean visits to a set of states before leaving it."""

from contextlib import suppress

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import plural
from equisel.markov.finite_noise.absorbing_chain import NotConvergedError, Solver, jumps_within
from equisel.markov.finite_noise.detailed_balance import imbalance_allowed
from equisel.markov.finite_noise.lumping import lump
from equisel.markov.finite_noise.methods import Method, Problem, first_to_solve, require_method
from equisel.markov.markov_chain import MarkovChain, require_markov_chain
from equisel.markov.rounding import STEEP
from equisel.numerics import wide
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Bools
from equisel.numerics.budget import (
    SIMULATE,
)
from equisel.numerics.limits import require_memory
from equisel.numerics.wide import WIDE

_LOWEST_LOG = -1e14
# A wide number's exponent is a whole number in a float. Past this, sums of two are rounded.
_LARGEST_EXPONENT = 2.0**52


def warmed(P: MarkovChain) -> MarkovChain:
    """The chain to solve on, for a result about the long run."""
    require_markov_chain(P)
    return P.warmer or P


def require_digits(P: MarkovChain) -> None:
    """Refuse logarithms too large to be turned into wide numbers."""
    if P.log_moves.min(initial=0) < _LOWEST_LOG:
        raise InputError(
            f"a move has probability exp({P.log_moves.min():.3g}), which a float holds to no "
            "digit; raise the temperature, or use stability and hierarchy for the limit"
        )


def log_error(P: MarkovChain, hangs_on_steep_moves: bool = False) -> float:
    """What the rounding of inexact costs adds to the error of a result's logarithms.

    If the other moves lead everywhere into one class, then the steep ones bear on no mass or time
    but those whose logarithms are as large as their own.
    """
    if P.blur.log_error and not hangs_on_steep_moves:
        gentle = P.graph.keeping(P.log_moves >= -STEEP)
        if np.count_nonzero(gentle.classes[1]) == 1:
            return 0.0
    P.blur.require_digits()
    return P.blur.log_error


class FundamentalMatrix:
    """The matrix N of `absorbing_chain.py`, for states `inside` that the chain leaves for certain.

    Vectors are wide numbers over all the states of the chain. Results are zero outside.
    `is_reused` says that many vectors will follow.
    """

    def __init__(
        self, P: MarkovChain, inside: Bools, method: Method | None = None, is_reused: bool = False
    ) -> None:
        require_digits(P)
        require_method(method)
        self._wanted = method
        self._inside = inside
        self._may_overflow = -2 * P.size * P.log_moves.min(initial=0) > _LARGEST_EXPONENT
        self.method = "reachability"
        job = f"solving for {plural(int(inside.sum()), 'state')}"
        self._solver: Solver | None = None
        self._lumping = lump(P, inside)
        if self._lumping:
            jumps, self._stays = self._lumping.chain.jumps()
        else:
            require_memory(64 * len(P.targets), job, SIMULATE)
            jumps, self._stays = jumps_within(P.graph, P.chances(), inside)
        self._problem = Problem(jumps, self._stays, imbalance_allowed(P), is_reused)

    def total(self, rewards: Numbers) -> Numbers:
        """From each state, the mean sum of `rewards` over the steps before leaving."""
        lumping = self._lumping
        rewards = rewards[self._inside]
        given = lumping.after_step(rewards) if lumping else rewards
        totals = self._solve(WIDE.scaled(given, self._stays), False)
        return self._extend(WIDE.total(rewards, totals[lumping.kinds]) if lumping else totals)

    def occupation(self, start: Numbers) -> Numbers:
        """The mean steps spent at each state before leaving, from the masses `start`."""
        lumping = self._lumping
        start = start[self._inside]
        given = lumping.gathered(start) if lumping else start
        steps = WIDE.scaled(self._solve(given, True), self._stays)
        return self._extend(WIDE.total(start, lumping.stepped(steps)) if lumping else steps)

    def _extend(self, numbers: Numbers) -> Numbers:
        extended = WIDE.zeros(len(self._inside))
        extended[self._inside] = numbers
        return extended

    def _solve(self, vector: Numbers, left: bool) -> Numbers:
        if not vector.real.any():
            return vector
        if self._solver is not None:
            with suppress(NotConvergedError, TooLargeError):
                return self._solver.solve(vector, left)
        self._solver, solution = first_to_solve(self._problem, self._wanted, vector, left)
        self.method = self._solver.method
        if self._lumping:
            self.method += f", on {plural(len(vector), 'distinct row')}"
        if self._may_overflow:
            self._require_exact_exponents(self._solver)
        return solution

    def _require_exact_exponents(self, solver: Solver) -> None:
        """A rounded exponent spoils an ordinary answer only if a mean time as vast undoes it."""
        times = solver.solve(self._stays, False)
        if times.imag.max() > _LARGEST_EXPONENT:
            raise InputError(
                f"a barrier takes exp({wide.to_logs(times).max():.3g}) steps to cross, which a "
                "float holds to no digit; raise the temperature, or use stability and hierarchy "
                "for the limit"
            )


def flow(P: MarkovChain, masses: Numbers, into: Bools, backward: bool = False) -> Numbers:
    """Over the moves x -> y that lead `into` a set, the sum of ``masses[x] * P[x, y]`` at each y.

    If `backward`, it is the sum of ``P[x, y] * masses[y]`` at each x.
    """
    wanted = into[P.targets]
    if not backward:
        wanted &= np.repeat(masses.real > 0, P.graph.degrees)
    edges = np.flatnonzero(wanted)
    ends = P.targets[edges], P.sources()[edges]
    totals = WIDE.zeros(P.size)
    rows, columns = ends[::-1] if backward else ends
    WIDE.accumulate(totals, rows, columns, P.chances(edges), masses)
    return totals
