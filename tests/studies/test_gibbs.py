import json
import math
import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import equisel as es
from benchmarks.gibbs import FIGURES, coverage
from equisel.studies.gibbs.elimination import by_elimination


def small_game(seed):
    generator = np.random.default_rng(seed)
    if seed % 3 == 0:
        positions = generator.uniform(0, 9, (5, 2)).round(1)
        return es.games.sensor_coverage(positions, [0, 3, 5], [0, 8, 17], range(10))
    if seed % 3 == 1:
        edges = [(*edge, generator.integers(-3, 4)) for edge in nx.wheel_graph(7).edges]
        graph = nx.Graph()
        graph.add_weighted_edges_from(edges)
        return es.games.network([[4, 0], [3, 2]], graph, bias=generator.integers(0, 3, (7, 2)))
    routes = [[[0], [1], [2]]] * 3 + [[[0, 1], [2]]] * 2 + [[[1]]]
    return es.games.congestion(routes, generator.integers(0, 9, (3, 6)))


def eliminated(game, T):
    return by_elimination(game, T, 10, 0)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from([1e-9, 0.7, 4, math.inf]))
def test_both_exact_methods_match_the_stationary_law(seed, T):
    game = small_game(seed)
    masses = np.asarray(es.stationary(es.chain(game, "metropolis").at(T)))
    potentials = np.array([game.potential(state) for state in game.states])
    vectors = game.states.vectors(np.arange(game.states.size))
    for law in (es.gibbs(game, T), eliminated(game, T)):
        assert law.log_partition == pytest.approx(np.logaddexp.reduce(potentials / T), rel=1e-12)
        assert law.mean_potential == pytest.approx(masses @ potentials, abs=1e-9)
        assert law.mean_welfare == pytest.approx(masses @ game.welfares(), abs=1e-9)
        assert law.at_optimum == pytest.approx(masses @ game.optimum_mask(), rel=1e-9)
        for player, shares in enumerate(law.marginals):
            assert shares == pytest.approx(np.bincount(vectors[:, player], masses), abs=1e-12)


@pytest.mark.parametrize("method", [es.gibbs, eliminated])
@pytest.mark.parametrize("seed", [1, 2])
def test_samples_have_the_law(method, seed):
    game = small_game(seed)
    masses = np.asarray(es.stationary(es.chain(game, "metropolis").at(15)))
    seen = Counter(method(game, 15).sample(20_000, seed=0))
    counts = [seen[state] for state in game.states]
    assert stats.chisquare(counts, 20_000 * masses / masses.sum()).pvalue > 1e-3


@pytest.mark.parametrize(
    ("T", "log_partition", "welfare"),
    [(1, 847.413541028, 841.63418), (3, 293.150894567, 800.43439)],
)
def test_fifty_sensors(T, log_partition, welfare):
    positions = np.random.default_rng(1).uniform(0, 37, (50, 2)).round(2)
    law = es.gibbs(es.games.sensor_coverage(positions, [0, 3, 5], [0, 8, 17], range(38)), T)
    assert law.log_partition == pytest.approx(log_partition, abs=1e-9)
    assert law.mean_welfare == pytest.approx(welfare, abs=1e-5)


def test_a_population_counts_its_profiles():
    crowd = es.gibbs(es.games.population([[4, 0], [3, 2]], 5), 2)
    players = es.gibbs(es.games.network(np.array([[4, 0], [3, 2]]) / 4, nx.complete_graph(5)), 2)
    assert np.array(crowd.marginals) == pytest.approx(np.array(players.marginals))
    for name in FIGURES:
        assert getattr(crowd, name) == pytest.approx(getattr(players, name))


def test_an_objective_with_no_structure_is_estimated_from_exact_samples():
    ring = es.games.network([[1, 0], [0, 1]], nx.cycle_graph(60), bias=[[0.2, 0]] * 60)
    law = es.gibbs(ring.with_welfare(lambda profile: float(profile[0])), 1)
    assert law.exact
    assert law.mean_welfare.value == pytest.approx(law.marginals[0][1], abs=0.04)
    assert law.at_optimum is None


def test_a_wide_game_is_estimated_and_says_so():
    torus = es.games.network([[1, 0], [0, 1]], nx.grid_2d_graph(30, 30, periodic=True))
    with es.patience(1):
        law = pickle.loads(pickle.dumps(es.gibbs(torus, 2)))
    # Onsager's free energy, at a coupling of 1/4, where the torus's size hardly matters.
    angles = np.cos(np.arange(0.5, 400) * np.pi / 400)
    inner = np.cosh(0.5) ** 2 - np.sinh(0.5) * np.add.outer(angles, angles)
    each = math.log(2) + np.log(inner).mean() / 2 + 0.5
    assert law.log_partition.low < 900 * each < law.log_partition.high < law.log_partition.low + 20
    assert "estimates" in str(law)
    assert json.loads(law.to_json())["method"] == "annealing"
    with pytest.raises(es.InputError, match="no exact samples"):
        law.sample(1)


def test_what_has_no_gibbs_law_is_refused():
    with pytest.raises(es.InputError, match="no exact potential"):
        es.gibbs(es.example("rock-paper-scissors"), 1)
    with pytest.raises(es.InputError, match="above zero"):
        es.gibbs(es.example("stag-hunt"), 0)


@pytest.mark.slow
def test_estimates_cover():
    assert all(np.mean(held) >= 0.93 for held in coverage(120).values())
