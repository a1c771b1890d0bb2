"""Tolls, zones, generated routes and TNTP files.

Set EQUISEL_TNTP to a copy of Transportation Networks for Research to test on its networks too.
"""

import os
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es

BRAESS = [("s", "a", [0, 1]), ("a", "t", 7), ("s", "b", 7), ("b", "t", [0, 1])]
NET = """<NUMBER OF ZONES> 3
<FIRST THRU NODE> 4
<NUMBER OF LINKS> 5
<END OF METADATA>
~ from to capacity length time b power speed toll type ;
1 2 10 1 1 0 0 0 0 1 ;
2 3 10 1 1 0 0 0 0 1 ;
1 3 10 1 10 0.5 2 0 0 1 ;
1 4 10 1 8 0 0 0 0 1;
4 3 10 1 7.5 0 0 0 0 1 ;
"""
TRIPS = """<TOTAL OD FLOW> 23.0
<END OF METADATA>
Origin 1
 1 : 2.0; 2 : 0.6;
 3 : 19.8;
Origin 2
 3 : 0.6;
"""


def test_marginal_tolls_remove_the_paradox_of_braess():
    def total_times(roads, tolls):
        game = es.games.road_congestion(roads, [("s", "t", 6)], tolls=tolls)
        return {-game.welfare(state) for state in game.nash()}

    shortcut = [*BRAESS, ("a", "b", 0)]
    assert (total_times(BRAESS, None), total_times(shortcut, None)) == ({60}, {72})
    assert total_times(shortcut, "marginal") == {60}
    assert total_times(shortcut, {("a", "b"): 9}) == total_times(shortcut, [["a", "b", 9]]) == {60}


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([None, "marginal", "table"]))
def test_no_driver_has_a_better_path_than_those_generated(seed, one_way, tolls):
    generator = np.random.default_rng(seed)
    graph = nx.grid_2d_graph(3, 3)
    graph = graph.to_directed() if one_way else graph
    for road in graph.edges:
        graph.edges[road]["cost"] = generator.integers(0, 4, 3).tolist()
    tolls = {((1, 1), (1, 2)): [2, 1]} if tolls == "table" else tolls
    trips = [((0, 0), (2, 2), 5), ((2, 0), (0, 1), 3), ((0, 0), (2, 2), 2), ((0, 1), (0, 1), 1)]
    settings = {"tolls": tolls, "zones": [(0, 1), (2, 0)]}
    game = es.games.road_congestion(graph, trips, "generated", **settings)
    whole = es.games.road_congestion(graph, trips, **settings)
    assert not any((0, 1) in path[1:-1] for paths in whole.actions for path in paths)
    assert whole.is_nash(game.equilibrium)
    assert whole.payoffs(game.equilibrium) == game.payoffs(game.equilibrium)
    if tolls == "marginal":
        plain = es.games.road_congestion(graph, trips, "generated", zones=settings["zones"])
        assert plain.actions == game.actions


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"zones": ["a", "b"]}, "without passing a zone"),
        ({"zones": ["a", "b"], "routes": "generated"}, "without passing a zone"),
        ({"zones": ["x"]}, "zone 'x' is not on the map"),
        ({"routes": "all"}, "unless 'generated'"),
        ({"tolls": "high"}, "'marginal' or a table"),
        ({"tolls": {("t", "s"): 1}}, "no road"),
        ({"tolls": [("s", "a")]}, "from, to, toll"),
        ({"tolls": {("s", "a"): -9}, "routes": "generated"}, "below 0"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.road_congestion(BRAESS, [("s", "t", 6)], **settings)


def town(folder, net=NET, trips=TRIPS):
    (folder / "town_net.tntp").write_text(net)
    (folder / "town_trips.tntp").write_text(trips)
    return folder / "town_net.tntp"


def test_a_tntp_network_has_zones_whole_drivers_and_bpr_costs(tmp_path, equisel):
    path = town(tmp_path)
    game = es.load(path)
    assert game.trips == ((1, 2, 1), (1, 3, 19), (2, 3, 1))
    # Ten drivers take 10 * (1 + 0.5) on the direct road, and an eleventh would take 16.05.
    assert game.loads(game.equilibrium) == {(1, 2): 1, (2, 3): 1, (1, 3): 10, (1, 4): 9, (4, 3): 9}
    assert game.welfare(game.equilibrium) == -(2 + 10 * 15 + 9 * 15.5)
    best = min(2 + k * 10 * (1 + k * k / 200) + (19 - k) * 15.5 for k in range(20))
    tolled = es.load(path, tolls="marginal")
    assert tolled.welfare(tolled.equilibrium) == pytest.approx(-best, rel=1e-15)
    outcome = equisel("optimum", path)
    assert f"The greatest welfare is {-best:g}, proved" in outcome.out
    assert "5 roads, with 21 drivers; 3 zones cannot be driven through" in outcome.err


@pytest.mark.parametrize(
    ("net", "trips", "cause"),
    [
        (NET.rpartition("4 3")[0], TRIPS, "declares 5 links, and has 4"),
        (NET, TRIPS.partition("Origin 2")[0], "total flow of 23, and has 22.4"),
        (NET.replace("1 3 10", "1 3 0"), TRIPS, "line 8: a road's capacity"),
        (NET.replace("7.5", "7,5"), TRIPS, "line 10: an entry must be a number"),
        (NET, TRIPS.replace("Origin 1", ""), "line 4: trips begin with"),
        (TRIPS, TRIPS, "name the network's file"),
    ],
)
def test_a_damaged_tntp_file_is_refused_with_the_cause(tmp_path, net, trips, cause):
    with pytest.raises(es.InputError, match=cause):
        es.load(town(tmp_path, net, trips))


@pytest.mark.skipif("EQUISEL_TNTP" not in os.environ, reason="EQUISEL_TNTP names no folder")
@pytest.mark.parametrize("name", ["SiouxFalls", "Anaheim"])
def test_published_equilibria_are_met_and_tolls_improve_on_them(name):
    folder = Path(os.environ["EQUISEL_TNTP"]) / name
    _, _, flows, times = np.loadtxt(folder / f"{name}_flow.tntp", skiprows=1).T
    game = es.load(folder / f"{name}_net.tntp")
    tolled = es.load(folder / f"{name}_net.tntp", tolls="marginal")
    assert -game.welfare(game.equilibrium) == pytest.approx(flows @ times, rel=1e-4)
    assert -tolled.welfare(tolled.equilibrium) < 0.99 * flows @ times


@pytest.mark.parametrize("one_way", [False, True])
def test_no_driver_gains_by_a_shortest_path_on_a_crowded_map(one_way):
    generator = np.random.default_rng(4)
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(7, 7))
    graph = graph.to_directed() if one_way else graph
    for road in graph.edges:
        graph.edges[road]["cost"] = generator.integers(0, 4, 3).tolist()
    trips = [(*generator.choice(49, 2, replace=False).tolist(), 6) for _ in range(12)]
    paths = es.games.road_congestion(graph, trips, "generated").equilibrium
    nx.set_edge_attributes(graph, 0, "load")
    for path in paths:
        for road in pairwise(path):
            graph.edges[road]["load"] += 1
    for path in set(paths):
        own = {id(graph.edges[road]) for road in pairwise(path)}
        for *_, road in graph.edges(data=True):
            road["price"] = np.polyval(road["cost"][::-1], road["load"] + (id(road) not in own))
        least = nx.shortest_path_length(graph, path[0], path[-1], "price")
        assert nx.path_weight(graph, path, "price") == least
