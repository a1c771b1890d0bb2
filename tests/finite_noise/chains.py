"""Chains to test on, built without any game or rule, and their answers in high precision."""

import mpmath
import numpy as np
from scipy.special import logsumexp

from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import LabelledStates


def from_edges(size, sources, targets, logs):
    order = np.argsort(sources, kind="stable")
    sources, targets, logs = sources[order], targets[order], logs[order]
    with np.errstate(divide="ignore"):
        log_stay = np.log1p(-np.minimum(np.bincount(sources, np.exp(logs), size), 1))
    starts = np.searchsorted(sources, np.arange(size + 1))
    states = LabelledStates(range(size))
    return MarkovChain.from_logs(states, starts, targets.astype(np.int32), logs, log_stay)


def logit_cube(players, T, conflict=0.1, seed=0):
    """Lazy logit play with two actions each, and the common part of the payoffs.

    With no conflict the chain is reversible, and has the Gibbs law.
    """
    generator, size = np.random.default_rng(seed), 2**players
    common = generator.random(size)
    payoffs = (1 - conflict) * common + conflict * generator.random((players, size))
    sources, movers = np.divmod(np.arange(size * players), players)
    targets = sources ^ (1 << movers)
    losses = payoffs[movers, sources] - payoffs[movers, targets]
    logs = -np.logaddexp(0, losses / T) - np.log(2 * players)
    return from_edges(size, sources, targets, logs), common


def shuffled_product(first, second, seed=0):
    """Each step moves one of two chains; and the number of each pair of their states."""
    size = first.size * second.size
    numbers = np.random.default_rng(seed).permutation(size).reshape(first.size, second.size)
    parts = [
        (grid[P.sources()].ravel(), grid[P.targets].ravel(), np.repeat(P.log_moves, grid.shape[1]))
        for P, grid in ((first, numbers), (second, numbers.T))
    ]
    sources, targets, logs = map(np.concatenate, zip(*parts, strict=True))
    return from_edges(size, sources, targets, logs - np.log(2)), numbers


def gibbs(potential, T):
    exponents = (potential - potential.max()) / T
    return exponents - logsumexp(exponents)


def log_error(values, expected):
    """The worst error in a logarithm, as a multiple of the error that is promised."""
    found, expected = np.asarray(getattr(values, "log", values)), np.asarray(expected, dtype=float)
    finite = np.isfinite(expected)
    if not np.array_equal(found[~finite], expected[~finite]):
        return np.inf
    promised = max(1e-10, 1e-14 * np.abs(expected[finite]).max(initial=0))
    return np.abs(found[finite] - expected[finite]).max(initial=0) / promised


def precise_moves(P):
    """The moves as a table of mpmath numbers, which never underflow. Call at a set precision."""
    moves = np.full((P.size, P.size), mpmath.mpf(0), dtype=object)
    moves[P.sources(), P.targets] = [mpmath.exp(log) for log in P.log_moves.tolist()]
    return moves


def precise_logs(numbers):
    return np.array([float(mpmath.log(number)) for number in numbers])


def _eliminate(moves, kept, rewards):
    """Textbook state reduction, from the last state down to the first `kept`."""
    for state in range(len(moves) - 1, kept - 1, -1):
        moves[state, state] = moves[state, :state].sum()
        for row in np.flatnonzero(moves[:state, state]):
            share = moves[row, state] / moves[state, state]
            moves[row, :state] += moves[state, :state] * share
            rewards[row] += rewards[state] * share


@mpmath.workdps(30)
def precise_stationary(P):
    moves, masses = precise_moves(P), [mpmath.mpf(1)]
    _eliminate(moves, 1, [0] * P.size)
    for state in range(1, P.size):
        masses.append(mpmath.fdot(masses, moves[:state, state]) / moves[state, state])
    total = mpmath.fsum(masses)
    return precise_logs(mass / total for mass in masses)


@mpmath.workdps(30)
def precise_total(P, ends, reward):
    """The log mean of `reward` a step, plus `ends[x]` for stopping at x among the first states."""
    moves, rewards, totals = precise_moves(P), [mpmath.mpf(reward)] * P.size, list(ends)
    _eliminate(moves, len(ends), rewards)
    for state in range(len(ends), P.size):
        onward = mpmath.fdot(totals, moves[state, :state])
        totals.append((rewards[state] + onward) / moves[state, state])
    return precise_logs(totals)
