"""The spectral gap of a large reversible chain, by SciPy's Lanczos iteration."""

import numpy as np

from equisel.markov.finite_noise.budget import SPARSE_TERM, allowed_seconds
from equisel.markov.finite_noise.reversible import balanced_logs
from equisel.markov.finite_noise.visits import graph_of, require_digits
from equisel.markov.markov_chain import MarkovChain
from equisel.numerics.arrays import Floats

_FEWEST_STATES = 400
_BASIS, _MOST_RESTARTS = 40, 100
_ROUNDING, _ACCURACY = 1e-14, 1e-9
# A failed attempt delays the answer or the refusal, so it gets only this share of the time.
_SHARE = 0.1


def visible_gap(P: MarkovChain) -> float | None:
    """1 less the second largest modulus of an eigenvalue, to nine digits.

    None where the chain is small, reducible or irreversible, or the gap too near rounding.
    """
    graph = graph_of(P)
    restart_seconds = _BASIS * (len(graph.targets) + _BASIS * P.size) * SPARSE_TERM
    restarts = int(min(_MOST_RESTARTS, _SHARE * allowed_seconds() / restart_seconds))
    if P.size < _FEWEST_STATES or not restarts:
        return None
    require_digits(P)
    labels, _ = graph.classes()
    if labels.any():
        return None
    logs = balanced_logs(graph, P.log_moves, labels, np.zeros(1, dtype=np.int64))
    return None if logs is None else _lanczos_gap(P, logs, restarts)


def _lanczos_gap(P: MarkovChain, log_masses: Floats, restarts: int) -> float | None:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    # Under detailed balance, sqrt(P[x, y] P[y, x]) is a symmetric matrix with P's eigenvalues.
    roots = csr_array((np.exp(P.log_moves / 2), P.targets, P.starts), (P.size, P.size))
    moves, stays = roots.multiply(roots.T), np.exp(P.log_stay)
    top = np.exp((log_masses - log_masses.max()) / 2)
    top /= np.linalg.norm(top)

    def deflated(vector: Floats) -> Floats:
        return moves @ vector + stays * vector - top * (top @ vector)

    operator = LinearOperator(moves.shape, deflated, dtype=np.float64)
    guess = np.random.default_rng(0).standard_normal(P.size)
    try:
        (value,), vectors = eigsh(operator, 1, v0=guess, ncv=_BASIS, maxiter=restarts, tol=1e-14)
    except ArpackError:
        return None
    # A symmetric matrix has an eigenvalue within the residual of any estimate.
    residual = np.linalg.norm(deflated(vectors[:, 0]) - value * vectors[:, 0])
    gap = 1 - abs(float(value))
    return gap if residual + _ROUNDING <= _ACCURACY * gap else None
