"""Which solver to try on an absorbing chain, and in what order: see `ATTEMPTS`.

Every solver gives full accuracy in every entry, or raises. So the order decides only the time.
`python -m benchmarks.methods` times each row by itself.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import plural
from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain, NotConvergedError, Solver
from equisel.markov.finite_noise.basins import Basins
from equisel.markov.finite_noise.censoring import Censoring, require_censoring_time
from equisel.markov.finite_noise.conductances import Balance, balance_of
from equisel.markov.finite_noise.dissection import Layering
from equisel.markov.finite_noise.elimination import Elimination
from equisel.markov.finite_noise.preconditioned import PreconditionedIteration
from equisel.markov.finite_noise.traps import add_slow_loops, find_traps, is_behind_barrier
from equisel.numerics.arithmetic import Numbers
from equisel.numerics.arrays import Ints
from equisel.numerics.budget import BLAS_TERM, SPARSE_TERM, WIDE_TERM, require_time

Method = Literal["elimination", "approximate elimination", "iteration", "sweeps"]

# Elimination ends on a dense matrix about as large as the chain is wide.
_SLENDER = 150
_SMALL_PLANE = 400
_NARROW = 1200
# A first search that finds a layer this wide needs no second.
_VAST = 40_000
_FEW_MOVES = 5
_MESH_MOVES = 8
# On fewer states, or with fewer traps, approximate elimination saves too little to be compiled.
_LARGE = 20_000
_MANY_TRAPS = 100
_FEW_TRAPS = 20
# On fewer moves, the same goes for an iteration over basins.
_MANY_MOVES = 10**6
# With fewer states to a trap, the network of basins is hardly smaller than the chain.
_BASIN = 100
# A move is likely, or rare, by its share of the chance of its state's likeliest.
_LIKELY = 0.3
_RARE = 1e-4
_FEW_SWEEPS = 500
_MANY_SWEEPS = 4000
_FEW_ITERATIONS = 150
_MANY_ITERATIONS = 5000


class Problem:
    """A jump chain, and the traits that decide on a solver. Each is found when first asked for."""

    def __init__(
        self, jumps: AbsorbingChain, stays: Numbers, slack: float, is_reused: bool
    ) -> None:
        self.slack = slack
        self.is_reused = is_reused
        self.jumps = jumps
        self.stays = stays
        self.moves = len(jumps.weights)
        self.is_small = jumps.transient <= _NARROW
        self.is_treelike = self.moves <= _FEW_MOVES * jumps.transient

    @cached_property
    def width(self) -> int:
        """The most states at one distance from a state at the rim of the chain."""
        states = np.arange(self.jumps.size)
        distances = np.zeros(self.jumps.size, dtype=np.int32)
        for _ in range(2):
            distances = self.jumps.distances(states == distances[:-1].argmax())
            # States that were not reached count as one layer, unless they are cheap to search.
            counts = np.bincount(distances + 1)
            if counts[1:].max() > _VAST:
                break
        if self.is_treelike and not counts.argmax():
            return Layering(self.jumps).width()
        return int(counts.max())

    def is_narrow(self) -> bool:
        return self.is_treelike or self.width <= _NARROW

    @cached_property
    def traps(self) -> Ints:
        """One state of each set that no likely move leaves."""
        return find_traps(self.jumps, self.stays, _LIKELY)

    @cached_property
    def deep_traps(self) -> Ints:
        """One state of each set that only rare moves leave."""
        return find_traps(self.jumps, self.stays, _RARE) if len(self.traps) else self.traps

    @cached_property
    def balance(self) -> Balance | None:
        return balance_of(self.jumps, self.slack)

    def is_reversible(self) -> bool:
        return self.balance is not None

    def is_slender(self) -> bool:
        return self.is_small or self.width <= _SLENDER

    def is_small_plane(self) -> bool:
        """Whether it is a modest mesh in two dimensions, as a population on three actions is."""
        states = self.jumps.transient
        is_flat = self.moves <= _MESH_MOVES * states and self.width**2 <= 4 * states
        return is_flat and self.width <= _SMALL_PLANE

    def is_warm(self) -> bool:
        """Whether nothing holds the chain for long: no deep trap, and no barrier of many steps."""
        if len(self.deep_traps):
            return False
        return self.is_narrow() or not (
            len(self.traps) and is_behind_barrier(self.jumps, self.traps)
        )

    def has_few_traps(self) -> bool:
        """Whether they are so few that an iteration towards each is worth a try."""
        seconds = (len(self.traps) + 2) * self.moves * 1000 * SPARSE_TERM
        return len(self.traps) <= _FEW_TRAPS and seconds < self.width**3 * WIDE_TERM

    def is_large_mesh(self) -> bool:
        """Whether it is reversible, and so sparse that a plain iteration would crawl across it."""
        # An exact elimination pays for itself over many solves.
        if self.is_reused and self.is_small_plane():
            return False
        states = self.jumps.transient
        return states >= _LARGE and self.moves <= _MESH_MOVES * states and self.is_reversible()

    def has_large_basins(self) -> bool:
        """Whether it is large, with several traps, and yet with many states to each."""
        return self.moves >= _MANY_MOVES and 1 < len(self.traps) <= self.jumps.transient / _BASIN

    def is_rugged(self) -> bool:
        """Whether it is reversible, with too many traps to sweep towards each."""
        return len(self.traps) > _MANY_TRAPS and self.is_reversible()


def _elimination(problem: Problem) -> Solver:
    if not (problem.is_small or problem.is_treelike):
        job = f"solving for {plural(problem.jumps.transient, 'state')}"
        require_time(problem.width**3 / 3 * BLAS_TERM, job)
    return Elimination(problem.jumps)


def _approximate_elimination(problem: Problem) -> Solver:
    if problem.balance is None:
        raise InputError("method 'approximate elimination' needs a reversible chain")
    return PreconditionedIteration(problem.jumps, problem.balance)


def _brief_iteration(problem: Problem) -> Solver:
    """It gives up after about a fifth of the time that the next attempt would take."""
    extra = 4 * len(problem.traps)
    if problem.is_narrow():
        extra = min(problem.width**3 // (8 * problem.moves), 2000)
    return Censoring(problem.jumps, problem.deep_traps, _FEW_SWEEPS, _FEW_ITERATIONS + extra)


def _iteration_over_basins(problem: Problem) -> Solver:
    if problem.balance is None:
        raise NotConvergedError
    basins = Basins(problem.jumps, problem.balance.masses, problem.stays)
    return Censoring(problem.jumps, np.empty(0, np.int32), _FEW_SWEEPS, _FEW_ITERATIONS, basins)


def _long_iteration(problem: Problem) -> Solver:
    return Censoring(problem.jumps, problem.deep_traps, _MANY_SWEEPS, _MANY_ITERATIONS)


def _sweeps(problem: Problem) -> Solver:
    require_censoring_time(problem.jumps, len(problem.traps))
    sweeps = _FEW_SWEEPS if problem.has_few_traps() else _MANY_SWEEPS
    return Censoring(problem.jumps, add_slow_loops(problem.jumps, problem.traps), sweeps)


def _iteration_between_traps(problem: Problem) -> Solver:
    return Censoring(problem.jumps, problem.traps, _FEW_SWEEPS, 4 * _FEW_ITERATIONS)


class Attempt(NamedTuple):
    method: Method
    build: Callable[[Problem], Solver]
    suits: Callable[[Problem], bool] = lambda problem: True


ATTEMPTS = (
    Attempt("elimination", _elimination, Problem.is_slender),
    Attempt("approximate elimination", _approximate_elimination, Problem.is_large_mesh),
    Attempt("elimination", _elimination, Problem.is_small_plane),
    Attempt("iteration", _brief_iteration, Problem.is_warm),
    Attempt("elimination", _elimination, Problem.is_narrow),
    Attempt("iteration", _iteration_over_basins, Problem.has_large_basins),
    Attempt("approximate elimination", _approximate_elimination, Problem.is_rugged),
    Attempt("sweeps", _sweeps),
    Attempt("approximate elimination", _approximate_elimination, Problem.is_reversible),
    Attempt("iteration", _iteration_between_traps, Problem.has_few_traps),
    Attempt("elimination", _elimination),
    Attempt("iteration", _long_iteration),
)
"""Each that suits is tried in turn. A caller who names a method gets all its rows, and no other."""


def require_method(method: object) -> None:
    if method is not None and method not in get_args(Method):
        known = ", ".join(map(repr, get_args(Method)))
        raise InputError(f"there is no method {method!r:.40}; give None, or one of {known}")


def first_to_solve(
    problem: Problem, method: Method | None, vector: Numbers, left: bool
) -> tuple[Solver, Numbers]:
    """The first solver that succeeds, and its solution."""
    tried = set()
    refusal = None
    for name, build, suits in ATTEMPTS:
        if build not in tried and (suits(problem) if method is None else name == method):
            tried.add(build)
            try:
                solver = build(problem)
                return solver, solver.solve(vector, left)
            except NotConvergedError:
                continue
            except TooLargeError as error:
                refusal = refusal or error
    raise refusal or TooLargeError(f"method {method!r} could not prove its answer; try method=None")
