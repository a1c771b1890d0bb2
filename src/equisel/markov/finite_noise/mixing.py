"""How long the chain takes to forget its start.

Both times are read from a power of the matrix, high enough for the slowest change to show. So
neither ever needs ``1 - eigenvalue`` for an eigenvalue that is 1 to within rounding. Only
the gap of a large reversible chain is found directly.
"""

import math
from collections import deque
from numbers import Real
from typing import Self

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_log, plural
from equisel.markov.finite_noise.absorbing_chain import AbsorbingChain, starts_of
from equisel.markov.finite_noise.dense import DenseElimination
from equisel.markov.finite_noise.fundamental_matrix import require_digits
from equisel.markov.finite_noise.inverse_iteration import log_gap_by_inverse_iteration
from equisel.markov.finite_noise.passage import hitting_time
from equisel.markov.finite_noise.powers import square, squaring_seconds
from equisel.markov.finite_noise.spectral_gap import lanczos_gap, reversible_masses
from equisel.markov.finite_noise.stationary import format_classes, stationary
from equisel.markov.markov_chain import MarkovChain, has_rates, require_markov_chain, require_steps
from equisel.numerics import wide
from equisel.numerics.arithmetic import PLAIN
from equisel.numerics.arrays import Bools, Floats, Ints
from equisel.numerics.budget import WIDE_TERM, require_time
from equisel.numerics.limits import require_memory
from equisel.numerics.logs import exp_or_inf
from equisel.progress import task

_LN2 = math.log(2)
# A float tells 2**53 steps apart, and a skipped stretch must be that much shorter than the answer.
_BITS = 53
_SPARE_BITS = 70
_MOST_SQUARINGS = 900
_LEAST_DISTANCE = 1e-9
# The eigenvalues of a few powers cost about this many squarings.
_EIGENVALUES = 150
_FEW_RESTARTS = 8
_INSTEAD = "use hitting_time, or the heights of hierarchy, instead"


class Duration(float):
    """A number of steps. `log` is its logarithm, which is right even where the float overflows.

    Parameters
    ----------
    log : float

    Examples
    --------
    >>> float(es.Duration(1000.0)), es.Duration(1000.0).log
    (inf, 1000.0)
    """

    log: float

    def __new__(cls, log: float) -> Self:
        duration = super().__new__(cls, exp_or_inf(log))
        duration.log = log
        return duration

    def __getnewargs__(self) -> tuple[float]:
        return (self.log,)

    def __repr__(self) -> str:
        return format_log(self.log)


def mixing_time(P: MarkovChain, distance: float = 0.25) -> int | Duration:
    """The fewest steps after which every start is within `distance` of the stationary law.

    Parameters
    ----------
    P : MarkovChain
        With one closed class and no period, and a few thousand states at most.
    distance : float
        In total variation, from 1e-9 to below 1.

    Returns
    -------
    int or Duration
        A `Duration` past 2**53 steps.

    References
    ----------
    Levin and Peres (2017), "Markov Chains and Mixing Times", second edition.

    Examples
    --------
    >>> P = es.MarkovChain([[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]])
    >>> es.mixing_time(P, 0.01)
    6
    """
    if not (isinstance(distance, Real) and _LEAST_DISTANCE <= distance < 1):
        raise InputError(
            f"distance must be at least {_LEAST_DISTANCE:g} and below 1, not {distance!r}"
        )
    require_steps(P, "mixing_time")
    doubling = _Powers(P, "mixing", held=_BITS, besides=10)
    law = np.exp(doubling.log_law)

    def mixed(matrix: Floats) -> bool:
        # The slack keeps rounding from breaking an exact tie.
        return bool(np.abs(matrix - law).sum(axis=1).max() / 2 <= distance * (1 + 1e-14))

    if 1 - law.min() <= distance:
        return 0
    powers: deque[Floats] = deque(maxlen=_BITS)
    with task("Squaring") as advance:
        while not mixed(doubling.matrix):
            powers.append(doubling.matrix)
            doubling.double()
            advance(1)
        # Build the last time that is not yet mixed, bit by bit.
        stride = 2**doubling.squarings // 2
        time = stride
        reached = powers.pop() if powers else doubling.matrix
        while powers:
            stride //= 2
            trial = reached @ powers.pop()
            if not mixed(trial):
                time = time + stride
                reached = trial
            advance(1)
    steps = time + 1
    exact = steps <= 2**_BITS and not doubling.skipped_bits
    return steps if exact else Duration(math.log(steps) + doubling.skipped_bits * _LN2)


def relaxation_time(P: MarkovChain) -> Duration:
    """``1 / (1 - r)``, where r is the second largest modulus among the eigenvalues.

    For a reversible chain of rates it is one over the spectral gap, in the rates' unit of time.

    Parameters
    ----------
    P : MarkovChain
        With one closed class and no period.

    Returns
    -------
    Duration

    References
    ----------
    Levin and Peres (2017), "Markov Chains and Mixing Times", second edition.

    Examples
    --------
    >>> P = es.MarkovChain([[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]])
    >>> es.relaxation_time(P)
    2
    """
    if has_rates(P) and reversible_masses(P, fewest_states=0) is not None:
        return Duration(relaxation_time(P.uniformized()).log + P.log_step_time)
    require_steps(P, "unless the chain is irreducible and reversible, relaxation_time")
    if (log_gap := _log_gap(P)) is not None:
        return Duration(-log_gap)
    doubling = _Powers(P, "relaxation", held=6, besides=_EIGENVALUES)
    classes = [doubling.labels == label for label in range(doubling.labels.max() + 1)]
    with task("Squaring") as advance:
        while True:
            found = [
                _slowest_mode(doubling.matrix, doubling.log_law, members) for members in classes
            ]
            modulus = max(modulus for modulus, _ in found)
            if modulus < 0.999:
                break
            # As far as is safe, which is all the way if the gap can already be seen.
            for _ in range(int(-math.log2(max(1 - modulus, 1e-10)))):
                doubling.double()
                advance(1)
    if max(other + error for other, error in found) - modulus > 1e-9 * (1 - modulus):
        raise InputError(
            "the second eigenvalue of this chain is too sensitive to rounding to be computed; "
            "use mixing_time instead"
        )
    log_steps = (doubling.squarings + doubling.skipped_bits) * _LN2
    if modulus == 0:
        return Duration(0.0)
    log_rate = math.log(-math.log(modulus)) - log_steps
    return Duration(-log_rate if log_rate < -40 else -math.log(-math.expm1(-math.exp(log_rate))))


def _log_gap(P: MarkovChain) -> float | None:
    if (masses := reversible_masses(P)) is None:
        return None
    gap = lanczos_gap(P, masses, _FEW_RESTARTS)
    if gap is None and (log_gap := log_gap_by_inverse_iteration(P, masses)) is not None:
        return log_gap
    gap = gap or lanczos_gap(P, masses)
    return None if gap is None else math.log(gap)


def _slowest_mode(matrix: Floats, log_law: Floats, members: Bools) -> tuple[float, float]:
    """The largest modulus of an eigenvalue in one class, other than the 1, and its error."""
    from scipy.linalg import eig

    block = matrix[np.ix_(members, members)]
    logs = log_law[members]
    rounding = 1e-13
    if logs[0] > -np.inf:
        rounding -= 2e-15 * logs.min()
        # In these coordinates no entry exceeds 1, and a reversible chain is symmetric.
        with np.errstate(divide="ignore"):
            block = np.exp(np.minimum(np.log(block) + (logs[:, None] - logs) / 2, 0))
        block -= np.outer(np.exp(logs / 2), np.exp(logs / 2))
    if np.abs(block - block.T).max() < rounding:
        return float(np.abs(np.linalg.eigvalsh(block + block.T)).max() / 2), 0.0
    values, lefts, rights = eig(block, left=True)
    slowest = np.abs(values).argmax()
    overlap = abs(np.vdot(lefts[:, slowest], rights[:, slowest]))
    return float(abs(values[slowest])), 1e-15 / max(overlap, 1e-300)


class _Powers:
    """`matrix` is the chain over ``2**(squarings + skipped_bits)`` steps. `double` squares it."""

    def __init__(self, P: MarkovChain, name: str, held: int, besides: int) -> None:
        """The caller keeps `held` powers, and does other work worth `besides` squarings."""
        require_markov_chain(P)
        require_digits(P)
        self.labels = _require_mixing(P)
        self._job = f"the {name} time of {plural(P.size, 'state')}"
        self._seconds = squaring_seconds(P.size, PLAIN)
        require_time((besides + 10) * self._seconds, self._job, _INSTEAD)
        self.log_law = np.asarray(stationary(P).full.log)
        # The longest mean time to the heaviest state is the mixing time to within a few factors
        # of the size, unless the chain is nearly periodic.
        heaviest = np.arange(P.size) == self.log_law.argmax()
        bits = int(max(np.asarray(hitting_time(P, heaviest).full.log).max(), 0) / _LN2)
        self.squarings = 0
        self.skipped_bits = 0
        squarings = besides + min(bits, 3 * _SPARE_BITS) + min(bits, held)
        require_time(squarings * self._seconds, self._job, _INSTEAD)
        require_memory(8 * P.size**2 * (min(bits, held) + 12), self._job, _INSTEAD)
        self.matrix = P.to_dense()
        if bits > 3 * _SPARE_BITS and not _oscillates(self.matrix):
            self.skipped_bits = bits - _SPARE_BITS
            require_time(P.size**3 * WIDE_TERM * 4 / 3, self._job, _INSTEAD)
            self.matrix = _resolvent(P, self.skipped_bits)

    def double(self) -> None:
        self.squarings += 1
        require_time(self.squarings * self._seconds, self._job, _INSTEAD)
        if self.squarings > _MOST_SQUARINGS:
            raise TooLargeError(
                f"{self._job} is over 1e270 steps, and out of reach in a chain so nearly "
                f"periodic; {_INSTEAD}"
            )
        self.matrix = square(self.matrix)


def _require_mixing(P: MarkovChain) -> Ints:
    labels, closed = P.graph.classes
    if np.count_nonzero(closed) > 1:
        raise InputError(f"{format_classes(P, labels, closed)}, so it never mixes")
    recurrent = closed[labels]
    if P.log_stay[recurrent].max() == -np.inf:
        period = P.graph.period(int(recurrent.argmax()))
        if period > 1:
            raise InputError(f"the chain has period {period}, so it never mixes")
    return labels


def _oscillates(matrix: Floats) -> bool:
    """Whether one step still changes the law after 2**60 of them."""
    if matrix.diagonal().min() > 1e-15:
        return False
    power = matrix
    for _ in range(60):
        power = square(power)
    return bool(np.abs(power @ matrix - power).sum(axis=1).max() > 1e-12)


def _resolvent(P: MarkovChain, bits: int) -> Floats:
    """The chain over a geometric number of steps with mean ``2**bits``, by one elimination.

    The length of k such runs has a relative variance of 1/k, so 2**53 are as good as exact.
    """
    size = P.size
    ending = complex(1.0, -bits)
    targets = np.insert(P.targets, P.starts[1:], size)
    weights = np.insert(P.chances(), P.starts[1:], ending)
    chain = AbsorbingChain(starts_of(P.graph.degrees + 1), targets, weights)
    matrix = wide.to_floats(DenseElimination(chain).inverse() - 1j * bits)
    return matrix / matrix.sum(axis=1, keepdims=True)
