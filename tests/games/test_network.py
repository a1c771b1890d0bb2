import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from equisel.games.families.network_counts import PackedNetworkPlay
from equisel.simulation.game_checks import check_game

STAG_HUNT = [[4, 0], [3, 3]]


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_payoffs_potential_and_witness_follow_the_definition(seed, kinds):
    generator = np.random.default_rng(seed)
    A, graph = generator.integers(-3, 4, (kinds, kinds)), nx.gnp_random_graph(4, 0.6, seed)
    game = es.games.network(A, graph)
    tables = np.zeros((4, *game.shape), dtype=int)
    for profile in game.states:
        paid = [sum(A[profile[i], profile[j]] for j in graph[i]) for i in graph]
        tables[:, *profile] = paid
        assert game.payoffs(profile) == tuple(paid)
        assert game.welfare(profile) == sum(paid)
    table = es.games.normal_form(tables)
    assert game.has_potential() == table.has_potential()
    if game.has_potential():
        assert np.ptp([game.potential(x) - table.potential(x) for x in game.states]) == 0
        return
    cycle, gain = game.potential_witness()
    moves = zip(cycle, [*cycle[1:], cycle[0]], strict=True)
    gains = [np.subtract(game.payoffs(y), game.payoffs(x))[np.not_equal(x, y)] for x, y in moves]
    assert np.sum(gains) == gain > 0


def test_every_form_of_a_graph_gives_one_game():
    graph = nx.Graph([("c", "a"), ("a", "b"), ("b", "d"), ("a", "d")])
    edges = [(0, 1), (1, 2), (2, 3), (1, 3), (3, 1)]
    forms = [
        graph,
        graph.to_directed(),
        nx.adjacency_matrix(graph),
        nx.to_numpy_array(graph),
        edges,
    ]
    forms += [set(edges), list(graph.edges), nx.to_dict_of_lists(graph)]
    for form in forms:
        game = pickle.loads(pickle.dumps(es.games.network(STAG_HUNT, form, ["S", "H"])))
        assert game.payoffs(("S", "S", "H", "S")) == (4, 8, 6, 4)


def test_a_hub_too_large_for_a_key_is_counted_apart():
    game = es.games.network(np.diag(np.arange(1, 13)), nx.star_graph(40))
    assert not isinstance(game.play(), PackedNetworkPlay)
    assert game.payoffs((11,) * 41)[0] == 480
    passed = check_game(game, np.random.default_rng(0))
    assert {"potential", "situation keys", "influence"} <= set(passed)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (nx.Graph(), "no nodes"),
        (nx.DiGraph([(0, 1)]), "0 links to 1 and not back"),
        ([(0, 1), (1, 1), (1, 2)], "its own neighbour"),
        ([(0, -1)], "from 0 up"),
        ([[0, 1, 2], [1, 0, 1], [3, 1, 0]], "players 0 and 2 weighs both 2.0 and 3.0"),
        ([[1, 2, 0], [2, 0, 1], [0, 1, 0]], "its own neighbour"),
        ({"a": {"b": 1}, "b": {"a": 2}}, "weighs both"),
        ([(0, 1, np.nan)], "finite"),
        ([(0, 1, [1, 2])], "one number"),
        (nx.MultiGraph([(0, 1, {"weight": 2})] * 2), "parallel edges"),
        ("ring", "a graph is"),
    ],
)
def test_a_bad_graph_is_refused(graph, words):
    with pytest.raises(es.InputError, match=words):
        es.games.network(STAG_HUNT, graph)


@pytest.mark.slow
def test_many_players_take_memory_linear_in_the_edges():
    # A long run on a small ring compiles the same kernels, whose memory is not the game's.
    small = es.games.network(STAG_HUNT, nx.cycle_graph(5000))
    es.simulate(small, "log-linear", 0.1, 10**6, seed=0, skip=False)
    players = np.arange(10**5)
    edges = np.column_stack([players, np.roll(players, 1)])
    tracemalloc.start()
    game = es.games.network(STAG_HUNT, edges)
    runs = es.simulate(game, "log-linear", 0.1, 10**6, seed=0, skip=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 250 * len(edges)
    # On a ring, the risk-dominant action spreads.
    assert runs.final.mean() > 0.95
