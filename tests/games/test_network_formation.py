import functools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import equisel as es
from tests.games.definitions import assert_same_game


@functools.cache
def network(profile):
    return nx.DiGraph(dict(enumerate(profile)))


def is_critically_connected(graph):
    return nx.is_strongly_connected(graph) and not any(
        nx.is_strongly_connected(nx.restricted_view(graph, [], [link])) for link in graph.edges
    )


@pytest.mark.parametrize(("cost", "shift"), [("1/3", 0), ("1", 2), ("1.5", 0.5), ("3", 0)])
def test_a_payoff_is_those_reached_less_the_links(cost, shift):
    def payoff(i, x):
        return len(nx.descendants(network(x), i)) - Fraction(cost) * len(x[i]) + Fraction(shift)

    game = es.games.network_formation(3, cost, shift)
    assert_same_game(game, payoff, lambda x: sum(payoff(i, x) for i in range(3)))


@pytest.mark.parametrize(("n", "count", "wheels", "price"), [(3, 5, 2, "9/8"), (4, 58, 6, "10/9")])
def test_the_nash_networks_are_the_critically_connected_ones(n, count, wheels, price):
    game = es.games.network_formation(n, 0.5)
    critical = [x for x in game.states if all(x) and is_critically_connected(network(x))]
    assert game.nash() == critical
    assert len(critical) == count
    rings = [x for x in critical if len(game.links(x)) == n]
    assert len(rings) == wheels
    assert game.nash(strict=True) == game.optima() == rings
    assert (game.price("anarchy"), game.price("stability")) == (Fraction(price), 1)


def test_many_players_need_no_table():
    game, generator = es.games.network_formation(24, 0.25), np.random.default_rng(0)
    others = [np.delete(np.arange(24), player) for player in range(24)]
    profile = tuple(tuple(row[generator.random(23) < 0.08].tolist()) for row in others)
    reached = [len(nx.descendants(network(profile), player)) for player in range(24)]
    assert game.payoffs(profile) == tuple(np.array(reached) - [len(x) / 4 for x in profile])
    assert sorted(game.links(profile)) == sorted(network(profile).edges)
    assert not game.has_potential()


def test_bad_input_is_refused_with_the_cause():
    with pytest.raises(es.TooLargeError, match="2\\^99"):
        es.games.network_formation(100, 0.5)
    with pytest.raises(es.InputError, match="at least 2"):
        es.games.network_formation(1, 0.5)
    with pytest.raises(es.InputError, match=r"no action \(0,\)"):
        es.games.network_formation(2, 0.5).payoffs(((0,), ()))
