"""The spectral gap of a large reversible chain, by SciPy's Lanczos iteration."""

import math
from collections.abc import Callable

import numpy as np

from equisel.markov.finite_noise.detailed_balance import balanced_logs
from equisel.markov.finite_noise.fundamental_matrix import require_digits
from equisel.markov.markov_chain import MarkovChain, require_markov_chain
from equisel.numerics.arrays import Floats
from equisel.numerics.budget import SPARSE_TERM, allowed_seconds

_FEWEST_STATES = 400
_BASIS = 40
_MOST_RESTARTS = 100
_ROUNDING = 1e-14
ACCURACY = 1e-9
# A failed attempt delays the answer or the refusal, so it gets only this share of the time.
_SHARE = 0.1


def reversible_masses(P: MarkovChain, fewest_states: int = _FEWEST_STATES) -> Floats | None:
    """Their logs; None where the chain is small, reducible or irreversible."""
    require_markov_chain(P)
    if P.size < fewest_states:
        return None
    require_digits(P)
    labels, _ = P.graph.classes
    if labels.any():
        return None
    return balanced_logs(P.graph, labels, np.zeros(1, dtype=np.int64), P.log_rests)


def lanczos_gap(P: MarkovChain, log_masses: Floats, restarts: int = _MOST_RESTARTS) -> float | None:
    """1 less the second largest modulus of an eigenvalue, to nine digits.

    None where the gap is too near rounding, or takes longer to find.
    """
    restart_seconds = _BASIS * (len(P.targets) + _BASIS * P.size) * SPARSE_TERM
    restarts = int(min(restarts, _SHARE * allowed_seconds() / restart_seconds))
    if not restarts:
        return None
    # Under detailed balance, sqrt(P[x, y] P[y, x]) is a symmetric matrix with P's eigenvalues.
    roots = P.graph.matrix(np.exp(P.log_moves / 2))
    moves = roots.multiply(roots.T)
    stays = np.exp(P.log_stay)
    top = root_of_law(log_masses)

    def deflated(vector: Floats) -> Floats:
        return moves @ vector + stays * vector - top * (top @ vector)

    value, residual = largest_eigenvalue(deflated, P.size, _BASIS, restarts, _ROUNDING)
    gap = 1 - abs(value)
    return gap if residual + _ROUNDING <= ACCURACY * gap else None


def root_of_law(log_masses: Floats) -> Floats:
    """The unit eigenvector of eigenvalue 1, in the coordinates in which the chain is symmetric."""
    top = np.exp((log_masses - log_masses.max()) / 2)
    return top / np.linalg.norm(top)


def largest_eigenvalue(
    image: Callable[[Floats], Floats], size: int, basis: int, restarts: int, tolerance: float
) -> tuple[float, float]:
    """Of a symmetric matrix, by modulus; and a distance from it within which there is one."""
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    operator = LinearOperator((size, size), image, dtype=np.float64)
    guess = np.random.default_rng(0).standard_normal(size)
    try:
        (value,), vectors = eigsh(operator, 1, v0=guess, ncv=basis, maxiter=restarts, tol=tolerance)
    except ArpackError:
        return 0.0, math.inf
    return float(value), float(np.linalg.norm(image(vectors[:, 0]) - value * vectors[:, 0]))
