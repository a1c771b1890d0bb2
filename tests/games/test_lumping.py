from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es


def drivers(seed):
    """Five drivers of two kinds, mixed up."""
    routes = [[[0], [1], [2]], [[0, 1], [2]]]
    costs = np.random.default_rng(seed).integers(0, 6, (3, 5))
    return es.games.congestion([routes[kind] for kind in (0, 1, 0, 1, 0)], costs)


def assert_lumps_exactly(game, rule, T=1.5):
    lumped = game.lumped
    whole, counts = es.chain(game, rule), es.chain(lumped, rule)
    of = np.array([lumped.states.index(state) for state in game.states])
    assert lumped.states.size < game.states.size
    into = np.asarray(whole.at(T)) @ np.eye(lumped.states.size)[of]
    assert into == pytest.approx(np.asarray(counts.at(T))[of], abs=1e-13)
    assert np.array_equal(lumped.welfares()[of], game.welfares())
    assert np.array_equal(lumped.nash_mask()[of], game.nash_mask())
    assert lumped.states.law(None) == pytest.approx(np.bincount(of) / len(of))
    assert set(es.stability(counts).stable) <= set(es.stability(whole).stable)


@settings(max_examples=10)
@given(
    st.integers(0, 10**6), st.sampled_from(["log-linear", "metropolis", "best-reply:revision=all"])
)
def test_the_chain_on_counts_is_the_whole_chain_summed(seed, rule):
    assert_lumps_exactly(drivers(seed), rule)


@pytest.mark.parametrize("graph", [nx.complete_graph(5), nx.complete_bipartite_graph(2, 4)])
def test_twins_in_a_network_are_found(graph):
    bias = [[0, player % 2] for player in graph]
    assert_lumps_exactly(es.games.network([[4, 0], [3, 2]], graph, bias=bias), "log-linear")


def test_players_who_differ_are_not_counted_together():
    assert es.games.network([[1, 0], [0, 1]], nx.cycle_graph(6)).lumped is None
    assert drivers(0).with_welfare(lambda profile: profile[0]).lumped is None
    big = es.games.congestion([[[0], [1]]] * 40, [lambda users: users, 30])
    assert es.chain(big, "log-linear").states.size == 41
    assert es.chain(big, es.rules.LogLinear(clocks=range(1, 41))).states.size == 2**40


def test_prices_and_equilibria_of_a_hundred_drivers():
    pigou = es.games.congestion([[[0], [1]]] * 100, [lambda users: users, 100])
    assert [pigou.loads(state)[0] for state in pigou.nash()] == [99, 100]
    assert pigou.price("anarchy") == Fraction(10_000, 7_500)
    assert es.info(pigou).price_of_stability == 9_901 / 7_500
    # With one driver fewer on it, the road is worth taking, and each is drawn once in 100 steps.
    times = es.hitting_time(es.chain(pigou, "best-reply").at(0), pigou.nash())
    assert times[(0,) * 97 + (1,) * 3] == times[97, 3] == pytest.approx(100 / 3 + 100 / 2)


def test_a_comparison_on_counts_is_that_on_profiles(monkeypatch):
    game = drivers(3)
    whole = es.compare(game, T=0.7, horizon=12)
    monkeypatch.setattr("equisel.studies.setting.MOST_CHOICES", 1000)
    counts = es.compare(game, T=0.7, horizon=12)
    assert counts.exact
    assert "like players counted together" in " ".join(str(counts).split())
    for one, other in zip(whole.outcomes, counts.outcomes, strict=True):
        for name, figure in one.measures().items():
            assert figure is None or figure.value == pytest.approx(other.measures()[name].value)


def test_states_can_be_told_apart_in_a_list():
    pigou = es.games.congestion([[[0], [1]]] * 100, [lambda users: users, 100])
    text = " ".join(str(es.stability(es.chain(pigou, "log-linear"))).split())
    assert "(99 on 0, 1 on 1)" in text
    assert "(100 on 0)" in text


def test_printed_states_name_their_kinds():
    one, other, third = [[0], [1]], [[1], [2]], [[2], [0]]
    game = es.games.congestion([one, one, other, third, other], [1, 1, 1])
    assert game.lumped.states.format((0, 1, 1, 0, 1)) == (
        "(players 0-1: 1 on 0, 1 on 1; like player 2: 2 on 1; player 3: 1 on 0)"
    )


def test_profiles_that_would_not_fit_in_memory_are_refused():
    drivers = es.games.congestion([[[0], [1]]] * 300_000, [1, 2])
    states = drivers.lumped.states
    assert len(states[0]) == 300_000
    with pytest.raises(es.TooLargeError, match="as profiles of 300,000 players"):
        states.take(np.arange(states.size))
