import json

import networkx as nx
import pytest

import equisel as es

# Each pair gains by switching together, and loses 2 or 5 on the way.
PAIRS = nx.Graph([(0, 1, {"weight": 1}), (2, 3, {"weight": 2.5})])


def test_a_trap_has_the_listed_depth_and_holding_time():
    game = es.games.network([[3, 0], [0, 2]], PAIRS).named("", (1, 1, 1, 1))
    (trap,) = es.traps(game, "metropolis", T=0.1, horizon=100).traps
    assert (trap.state, trap.shortfall, trap.runs, trap.among) == ((1, 1, 1, 1), 7, 12, 12)
    assert (trap.escape.low, trap.escape.high, sorted(trap.escape.movers)) == (2, 2, [0, 1])
    better = [state for state in game.states if game.potential(state) > game.potential(trap.state)]
    times = es.hitting_time(es.chain(game, "metropolis").at(0.1), better)
    assert trap.holds.value == pytest.approx(times[trap.state])


def test_movers_in_a_network_are_named_by_their_nodes():
    named = nx.relabel_nodes(PAIRS, dict(enumerate("abcd")))
    game = es.games.network([[3, 0], [0, 2]], named).named("", (1, 1, 0, 0))
    found = es.traps(game, "metropolis", T=0.1, horizon=100)
    (trap,) = found.traps
    nodes = ", ".join("ab"[player] for player in trap.escape.movers)
    words = " ".join(str(found).split())
    assert f"moves nodes {nodes}." in words
    assert "but for node a on 1, not 0; node b" in words
    assert f"by nodes {nodes}." in " ".join(str(trap.escape).split())


def test_compare_names_the_trap_of_a_large_game():
    ring = es.games.network([[3, 0], [0, 2]], nx.cycle_graph(60)).named("", (1,) * 60)
    with es.patience(4):
        comparison = es.compare(ring, "log-linear", T=0.1, horizon=1000)
    (trap,) = comparison[0].large_traps
    assert (trap.shortfall, trap.escape.high) == (120, 4)
    assert "The depth of the trap is 4 (proved)" in " ".join(str(comparison).split())


def test_cycles_of_a_large_game_are_its_traps(equisel):
    document = json.loads(equisel("cycles", "sensors-200", "--patience", 3, "--json").out)
    assert document["best_welfare"] == 3475
    trap = document["traps"][0]
    assert trap["shortfall"] == 3475 - es.example("sensors-200").welfare(tuple(trap["state"]))
    assert trap["median_hold"]["low"] > 1
    assert trap["escape"]["low"] > document["temperature"]


def test_a_game_too_large_for_the_patience_gets_a_shorter_horizon_and_no_traps():
    ring = es.games.network([[3, 0], [0, 2]], nx.cycle_graph(4000)).named("", (1,) * 4000)
    with es.patience(0.025):
        comparison = es.compare(ring, "log-linear", T=0.1)
    assert 4000 <= comparison.horizon < 5 * 4000
    assert comparison[0].median_welfare_at_horizon.value == 4 * 4000
    assert comparison[0].large_traps == ()
