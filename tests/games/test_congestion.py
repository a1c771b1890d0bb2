import math
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from tests.games.definitions import assert_same_game


def test_the_price_of_anarchy_of_two_roads():
    game = es.games.congestion([[[0], [1]]] * 2, [[1, 2], [2.5, 2.5]])
    assert game.nash() == [(0, 0)]
    assert game.price("anarchy") == Fraction(8, 7)
    assert game.price_of_anarchy() == 8 / 7
    assert (game.welfare((0, 0)), game.potential((0, 0))) == (-4, -3)


@given(st.integers(0, 10**6), st.booleans())
def test_payoffs_welfare_and_potential_follow_the_loads(seed, tenths):
    generator = np.random.default_rng(seed)
    menus = [
        [generator.permutation(4)[: generator.integers(4)].tolist() for _ in range(count)]
        for count in (3, 2, 1)
    ]
    routes = [menus[0], menus[1], menus[0], menus[2]]
    given = generator.integers(-2, 9, (4, 4)) / 10 if tenths else generator.random((4, 4))
    costs = [[Fraction(str(cost)) for cost in row] for row in given.tolist()]

    def loads(x):
        return Counter(r for player, action in enumerate(x) for r in routes[player][action])

    assert_same_game(
        es.games.congestion(routes, given),
        lambda i, x: -sum(costs[r][loads(x)[r] - 1] for r in routes[i][x[i]]),
        lambda x: -sum(users * costs[r][users - 1] for r, users in loads(x).items()),
        lambda x: -sum(sum(costs[r][:users]) for r, users in loads(x).items()),
    )


def test_resources_may_have_names_and_costs_may_be_functions():
    costs = {"bridge": lambda users: users**2, "ferry": "7/2"}
    game = es.games.congestion([[["bridge"], ["ferry"]]] * 3, costs, [["B", "F"]] * 3)
    assert game.payoffs(("B", "F", "B")) == (-4, -3.5, -4)
    assert game.loads(("B", "F", "B")) == {"bridge": 2, "ferry": 1}


def test_a_mapping_is_read_by_its_values():
    game = es.games.congestion({1: [[0]], 0: [[0], [1]]}, [{2: 7, 1: 5}, 6])
    assert (game.payoffs((0, 0)), game.payoffs((1, 0))) == ((-7, -7), (-6, -5))
    roads = es.games.road_congestion([("a", "b", [0, 1])], {("a", "b"): 3}, routes=1e30)
    assert roads.payoffs(roads.states[0]) == (-3, -3, -3)


def test_braess_paradox():
    roads = [("s", "a", [0, 1]), ("a", "t", 7), ("s", "b", 7), ("b", "t", [0, 1])]
    before = es.games.road_congestion(roads, [("s", "t", 6)])
    after = es.example("congestion")
    assert {before.payoffs(x) for x in before.nash()} == {(-10,) * 6}
    assert {after.payoffs(x) for x in after.nash()} == {(-12,) * 6}
    assert after.loads(after.nash()[0])["a", "b"] == 6
    assert after.positions["b"] == (1, -1)


def test_an_undirected_road_is_shared_by_both_directions():
    graph = nx.cycle_graph(3)
    nx.set_edge_attributes(graph, [0, 0, 1], "cost")
    trips, direct = [(0, 1), (1, 0)], ((0, 1), (1, 0))
    game = es.games.road_congestion(graph, trips)
    assert game.actions == [[(0, 1), (0, 2, 1)], [(1, 0), (1, 2, 0)]]
    assert game.payoffs(direct) == (-4, -4)
    assert es.games.road_congestion(graph.to_directed(), trips).payoffs(direct) == (-1, -1)


def test_a_large_map_needs_a_number_of_routes():
    graph = nx.grid_2d_graph(5, 5)
    nx.set_edge_attributes(graph, [1, 0.1], "cost")
    with pytest.raises(es.TooLargeError, match="routes=10"):
        es.games.road_congestion(graph, [((0, 0), (4, 4))])
    game = es.games.road_congestion(graph, [((0, 0), (4, 4))], routes=5)
    assert [len(path) for path in game.actions[0]] == [9] * 5


def test_ten_thousand_drivers_keep_their_totals_without_drift():
    costs = [math.sqrt, lambda users: 80.0, lambda users: math.log1p(users) * 9]
    game = es.games.congestion([[[0], [1], [2]]] * 10_000, costs)
    play = game.play()
    play.reset()
    for driver, road in np.random.default_rng(1).integers((10_000, 3), size=(20_000, 2)).tolist():
        play.move(driver, road)
    users = Counter(play.state.tolist())
    expected = -math.fsum(count * costs[road](count) for road, count in users.items())
    assert game.scale.value(play.welfare()) == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("routes", "costs", "cause"),
    [
        ([[[0]]] * 2, [[1]], "can have 2 users"),
        ([[[1]]], [[1]], "resource 1, which has no costs"),
        ([[[0, 0]]], [[1, 2]], "twice"),
        ([[]], [[1]], "no route"),
        ([[0]], [[1]], "each route of player 0"),
        ([], [[1]], "empty"),
        ([[[]]], [], "no resource"),
        ([[[0]]], [[math.nan]], "finite"),
        ([[[0]]], [{0: 1}], "keys are 1, 2"),
    ],
)
def test_bad_routes_are_refused_with_the_cause(routes, costs, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.congestion(routes, costs)


@pytest.mark.parametrize(
    ("roads", "trips", "cause"),
    [
        ([("a", "b", 1)], [("b", "a")], "no road leads"),
        ([("a", "b", 1)], [("a", "c")], "not on the map"),
        ([("a", "b", 1)] * 2, [("a", "b")], "twice"),
        ([("a", "b", -1)], [("a", "b")], "negative"),
        ([("a", "b", 1)], [("a", "b", 0)], "drivers"),
        ([("a", "b")], [("a", "b")], "from, to, cost"),
        (nx.path_graph(2), [(0, 1)], "no 'cost'"),
    ],
)
def test_bad_maps_are_refused_with_the_cause(roads, trips, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.road_congestion(roads, trips)
