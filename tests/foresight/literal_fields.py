"""The equations as they are printed, in plain NumPy, and Jacobians by differences."""

import itertools

import numpy as np
from scipy.linalg import block_diag, null_space


def sorted_projection(point):
    levels = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - levels.max(), 0)


def reinforcement_field(tables, gammas, exploration):
    shape = tables.shape[1:]

    def velocity(state):
        parts = np.split(state, np.cumsum(shape * 2)[:-1])
        xs, ys = parts[: len(shape)], parts[len(shape) :]
        laws = [
            (1 - exploration) * sorted_projection(x + gamma * (x - y)) + exploration / len(x)
            for x, y, gamma in zip(xs, ys, gammas, strict=True)
        ]
        drifts = [np.zeros(count) for count in shape]
        for profile in itertools.product(*map(range, shape)):
            chance = np.prod([law[action] for law, action in zip(laws, profile, strict=True)])
            for player, action in enumerate(profile):
                played = np.eye(shape[player])[action]
                drifts[player] += chance * tables[(player, *profile)] * (played - xs[player])
        return np.concatenate([*drifts, *(x - y for x, y in zip(xs, ys, strict=True))])

    return velocity


def replicator_field(A, B, gammas, rate):
    def velocity(state):
        q1, q2, r1, r2 = np.split(state, np.cumsum(A.shape * 2)[:-1])
        trend1, trend2 = rate * (q1 - r1), rate * (q2 - r2)
        f1, f2 = A @ (q2 + gammas[0] * trend2), B.T @ (q1 + gammas[1] * trend1)
        return np.concatenate([q1 * (f1 - q1 @ f1), q2 * (f2 - q2 @ f2), trend1, trend2])

    return velocity


def numerical_eigenvalues(velocity, strategies, step=1e-6):
    """Along the simplices, at a point where the averages equal the strategies."""
    state = np.concatenate(strategies * 2)
    basis = block_diag(*(null_space(np.ones((1, len(part)))) for part in strategies * 2))
    columns = [velocity(state + step * way) - velocity(state - step * way) for way in basis.T]
    return np.linalg.eigvals(basis.T @ np.transpose(columns) / (2 * step))


def spectral_distance(first, second):
    assert len(first) == len(second)
    gaps = np.abs(np.subtract.outer(first, second))
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())
