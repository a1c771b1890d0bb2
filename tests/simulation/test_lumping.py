"""Interchangeable players, moved as lumping."""

import numpy as np
import pytest

import equisel as es
from equisel.games.families.resources import ResourcePlay
from equisel.process.sampling import lumping
from equisel.process.sampling.pooled_revision import LumpedPool
from equisel.simulation.game_checks import ConformanceError, check_game


def drivers(first, second):
    routes = [[[0], [1], [0, 2]]] * first + [[[1], [2]]] * second
    return es.games.congestion(routes, [lambda users: users, 2.5, lambda users: users**2 / 2])


@pytest.mark.parametrize(
    ("rule", "leaps"),
    [
        ("neighbourhood-logit", False),
        pytest.param("neighbourhood-logit", True, marks=pytest.mark.slow),
        pytest.param("log-linear", True, marks=pytest.mark.slow),
        pytest.param("metropolis", True, marks=pytest.mark.slow),
    ],
)
def test_groups_have_the_law_of_their_players(rule, leaps, monkeypatch):
    monkeypatch.setattr(lumping, "_LEAST_GROUP", 0)
    game = drivers(3, 2)
    assert isinstance(
        es.rules.parse_rule(rule).dynamics(game).rejection_free()[0], lumping.LumpedDynamics
    )
    assert {"kinds", "sampler"} <= set(es.check_conformance(game, rule, leaps=leaps))


def test_groups_follow_their_players_and_differ_by_constraints():
    game = es.games.constrained(drivers(60, 40), {player: {0: [1]} for player in range(0, 60, 2)})
    dynamics, generator = es.rules.NeighbourhoodLogit().dynamics(game), np.random.default_rng(0)
    assert isinstance(dynamics, LumpedPool)
    play = dynamics.groups
    assert play.movers() == 3 + 3 + 2
    dynamics.reset()
    for _ in range(300):
        group = generator.choice(np.flatnonzero(play.state))
        play.pick[0] = generator.random()
        play.move(group, play.choice(group, generator.integers(play.choices(group))))
        assert sorted(play.members) == list(range(100))
        group_of = (play.first_group + play.inner.state)[play.members]
        assert np.array_equal(group_of, np.repeat(range(8), play.state))


def test_players_who_are_not_of_a_kind_are_caught(monkeypatch):
    monkeypatch.setattr(ResourcePlay, "interchangeable", lambda self: np.zeros(5, np.int64))
    with pytest.raises(ConformanceError, match=r"^kinds"):
        check_game(drivers(3, 2), np.random.default_rng(0))


def final_rows(runs):
    return [row.rsplit(None, 1) for row in str(runs).split("\n\n")[-1].splitlines()[1:]]


def test_long_final_states_are_printed_as_counts_of_like_players():
    game = es.games.congestion([[[0], [1]]] * 100, [lambda users: users] * 2)
    runs = es.simulate(game, "log-linear", T=0, steps=2000, runs=7, seed=0)
    assert len(set(runs.final_states)) == 7
    assert final_rows(runs) == [["  (50 on 0, 50 on 1)", "7"]]


def test_final_states_that_differ_only_far_in_are_told_apart():
    game = es.games.congestion([[[k]] for k in range(70)] + [[[0], [1]]], [1] * 70)
    rows = final_rows(es.simulate(game, "log-linear", T=1, steps=0, runs=20, seed=0))
    assert len({text for text, _ in rows}) == len(rows) == 2
