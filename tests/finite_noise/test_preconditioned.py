"""Reversible chains with many traps, against exact elimination and mpmath, from hot to frozen."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.markov.finite_noise import methods
from equisel.markov.finite_noise.absorbing_chain import jumps_within
from equisel.markov.finite_noise.conductances import balance_of, conductances_of
from equisel.markov.finite_noise.tree_bound import TreeBound, residual_of
from equisel.numerics import wide
from equisel.numerics.signed import SIGNED_FLOATS
from tests.finite_noise.chains import log_error, logit_cube, precise_total

# Wide numbers take kernels of their own.
SLOW = pytest.mark.slow
APPROXIMATE = {"method": "approximate elimination"}
GRAPHS = {
    "cube": nx.hypercube_graph(9),
    "lattice": nx.grid_graph([8, 8, 8]),
    "strip": nx.grid_graph([3, 150]),
    "tree": nx.balanced_tree(3, 5),
    "cliques": nx.barbell_graph(40, 20),
}


def landscape(graph, seed=0, digits=17):
    energy = np.random.default_rng(seed).standard_normal(len(graph)).round(digits)
    return es.Chain.from_landscape(energy, nx.to_scipy_sparse_array(graph))


@pytest.mark.parametrize(
    "T", [100, 0.3, pytest.param(0.05, marks=SLOW), pytest.param(0.002, marks=SLOW)]
)
@pytest.mark.parametrize("name", GRAPHS)
def test_every_answer_agrees_with_exact_elimination(name, T):
    P = landscape(GRAPHS[name]).at(T)
    last = P.size - 1
    questions = [
        lambda **method: es.hitting_time(P, [1], **method),
        lambda **method: es.committor(P, [1], [last, 50], **method),
        lambda **method: es.first_hit(P, [1, last], 20, **method),
    ]
    for ask in questions:
        assert log_error(ask(**APPROXIMATE), np.asarray(ask(method="elimination").log)) < 1


@SLOW
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([1, 0.05, 1e-3, 1e-6, 1e-30]))
def test_tied_energies_agree_with_mpmath_or_elimination_at_any_temperature(seed, T):
    P = landscape(nx.connected_watts_strogatz_graph(14, 4, 0.5, seed=seed), seed, digits=1).at(T)
    expected = precise_total(P, [0], 1) if T > 1e-4 else es.hitting_time(P, 0).log
    assert log_error(es.hitting_time(P, 0, **APPROXIMATE), expected) < 1


def log_return_time(P, state, times):
    moves = slice(P.starts[state], P.starts[state + 1])
    return np.logaddexp.reduce([0, *P.log_moves[moves] + np.asarray(times.log)[P.targets[moves]]])


@pytest.mark.parametrize("T", [3, 0.3])
@pytest.mark.parametrize("name", ["cube", "lattice", "tree", "cliques"])
def test_an_iteration_over_basins_agrees_with_exact_elimination(name, T, monkeypatch):
    P = landscape(GRAPHS[name], digits=1).at(T)
    last = P.size - 1
    questions = [
        lambda: es.hitting_time(P, [1]),
        lambda: es.committor(P, [1], [last, 50]),
        lambda: es.first_hit(P, [1, last], 20),
    ]
    expected = [np.asarray(ask().log) for ask in questions]
    only = methods.Attempt("iteration", methods._iteration_over_basins)
    monkeypatch.setattr(methods, "ATTEMPTS", [only])
    for ask, logs in zip(questions, expected, strict=True):
        found = ask()
        assert found.method.endswith("over basins")
        assert log_error(found, logs) < 1


@SLOW
def test_rounding_does_not_stall_the_bound_among_many_deep_traps():
    payoffs = np.random.default_rng(0).integers(1, 1000, (2,) * 17) / 100
    P = es.chain(es.games.common_payoff(payoffs), "log-linear").at(0.08)
    best = int(payoffs.argmax())
    times = es.hitting_time(P, np.arange(P.size) == best, **APPROXIMATE)
    mass = np.asarray(es.stationary(P).log)[best]
    assert log_return_time(P, best, times) == pytest.approx(-mass, abs=1e-10)


def test_a_thousand_traps_obey_kac_by_default():
    P, _ = logit_cube(14, 0.01, conflict=0)
    times = es.hitting_time(P, 0)
    assert "approximate elimination" in times.method
    assert log_return_time(P, 0, times) == pytest.approx(-es.stationary(P).log[0], abs=1e-10)


def test_a_slight_circulation_is_not_taken_for_a_network():
    matrix = landscape(nx.cycle_graph(9)).at(1).to_dense()
    matrix[3, 4] *= 1 - 1e-9
    matrix[3, 3] += 1 - matrix[3].sum()
    P = es.MarkovChain(np.pad(matrix * 0.9, (0, 1)) + np.eye(10)[9] * 0.1, rows="rescale")
    with pytest.raises(es.InputError, match="reversible"):
        es.hitting_time(P, 9, **APPROXIMATE)


@given(st.integers(0, 10**6), st.sampled_from([2, 0.2, 0.03]), st.sampled_from([1, 4, 29]))
def test_the_bound_covers_a_planted_error(seed, T, spoiled):
    P = landscape(nx.grid_graph([5, 6]), seed).at(T)
    jumps, stays = jumps_within(P.graph, P.chances(), np.arange(P.size) > 0)
    masses = balance_of(jumps, 1e-11).masses
    edges = conductances_of(jumps, masses)
    fed = np.append(wide.to_floats(stays) * wide.to_floats(masses), 0)
    voltages = np.append(np.asarray(es.hitting_time(P, 0, method="elimination"))[1:], 0)
    voltages[np.random.default_rng(seed).choice(29, spoiled, replace=False)] *= 1 + 1e-7
    floats = edges.with_weights(wide.to_floats(edges.weights))
    residual = residual_of(SIGNED_FLOATS, floats, fed, voltages, np.zeros(30))
    bound = TreeBound(edges.with_weights(wide.to_logs(edges.weights))).error(residual, voltages)
    assert 0.999e-7 < bound < 1e-4
