"""Inverse iteration, for a spectral gap too small to tell from rounding in a reversible chain.

Its reciprocal is the largest eigenvalue of the mean visits before the heaviest state is hit, once
the stationary law is projected out. Those are found without subtraction, at any temperature.
"""

import math

import numpy as np

from equisel.errors import TooLargeError
from equisel.markov.finite_noise.fundamental_matrix import FundamentalMatrix
from equisel.markov.finite_noise.spectral_gap import ACCURACY, largest_eigenvalue, root_of_law
from equisel.markov.markov_chain import MarkovChain
from equisel.numerics import wide
from equisel.numerics.arrays import Floats
from equisel.numerics.budget import SPARSE_TERM, require_time

_BASIS = 10
_RESTARTS = 12
_SOLVE_ERROR = 2e-12
_TERMS_A_MOVE = 20_000
_STEPS = 200


def log_gap_by_inverse_iteration(P: MarkovChain, log_masses: Floats) -> float | None:
    """The log of `lanczos_gap`, to nine digits. None where that cannot be confirmed in time."""
    if (margin := _above_minus_one(P)) <= 0:
        return None
    try:
        require_time(_TERMS_A_MOVE * len(P.targets) * SPARSE_TERM, "inverse iteration")
        log_gap = _log_gap_below_one(P, log_masses)
    except TooLargeError:
        return None
    return log_gap if log_gap is not None and log_gap <= math.log(margin) else None


def _log_gap_below_one(P: MarkovChain, log_masses: Floats) -> float | None:
    visits = FundamentalMatrix(P, np.arange(P.size) != log_masses.argmax(), is_reused=True)
    top = root_of_law(log_masses)
    halves = (log_masses - log_masses.max()) / 2

    def log_image(vector: Floats) -> Floats:
        """Of the positive part, in the coordinates in which the chain is symmetric."""
        with np.errstate(divide="ignore"):
            rewards = wide.from_logs(np.log(np.maximum(vector, 0)) - halves)
        return wide.to_logs(visits.total(rewards)) + halves

    # No row of the symmetric matrix sums to more, so this bounds its norm.
    log_norm = float(log_image(np.ones(P.size)).max())

    def image(vector: Floats) -> Floats:
        vector = vector - top * (top @ vector)
        vector = np.exp(log_image(vector) - log_norm) - np.exp(log_image(-vector) - log_norm)
        return vector - top * (top @ vector)

    value, residual = largest_eigenvalue(image, P.size, _BASIS, _RESTARTS, ACCURACY / 100)
    return -math.log(value) - log_norm if residual + _SOLVE_ERROR <= ACCURACY * value else None


def _above_minus_one(P: MarkovChain) -> float:
    """A lower bound on 1 plus the least eigenvalue.

    That is at least the rate at which the chain dies, if it is killed at twice its chance to stay.
    """
    moves = P.graph.matrix(np.exp(P.log_moves))
    stays = np.exp(P.log_stay)
    alive = np.ones(P.size)
    steps = 0
    while steps < _STEPS and alive.max() > 0.5:
        alive = moves @ alive / (1 + stays)
        steps += 1
    return 1 - float(alive.max()) ** (1 / steps) - 1e-12
