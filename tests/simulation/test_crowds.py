"""Interchangeable players, moved as crowds."""

import numpy as np
import pytest

import equisel as es
from equisel.games.families.congestion import CongestionPlay
from equisel.rules.sampling import crowds
from equisel.rules.sampling.pooled_revision import CrowdPool
from equisel.simulation.game_checks import ConformanceError, check_game
from tests.simulation.test_conformance import ALL_PAIRS


def drivers(first, second):
    routes = [[[0], [1], [0, 2]]] * first + [[[1], [2]]] * second
    return es.games.congestion(routes, [lambda users: users, 2.5, lambda users: users**2 / 2])


@pytest.mark.parametrize("rule", ["neighbourhood-logit", "log-linear", "metropolis"])
def test_crowds_have_the_law_of_their_players(rule, monkeypatch):
    if rule != "neighbourhood-logit" and not ALL_PAIRS:
        pytest.skip("set EQUISEL_ALL_PAIRS")
    monkeypatch.setattr(crowds, "_LEAST_CROWD", 0)
    game = drivers(3, 2)
    assert isinstance(es.rules.parse_rule(rule).dynamics(game).leaping()[0], crowds.ByCrowds)
    assert {"kinds", "sampler"} <= set(es.check_conformance(game, rule, leaps=ALL_PAIRS))


def test_crowds_follow_their_players_and_differ_by_constraints():
    game = es.games.constrained(drivers(60, 40), {player: {0: [1]} for player in range(0, 60, 2)})
    dynamics, generator = es.rules.NeighbourhoodLogit().dynamics(game), np.random.default_rng(0)
    assert isinstance(dynamics, CrowdPool)
    play = dynamics.crowds
    assert play.movers() == 3 + 3 + 2
    dynamics.reset()
    for _ in range(300):
        crowd = generator.choice(np.flatnonzero(np.diff(play.starts)))
        play.pick[0] = generator.random()
        play.move(crowd, play.choice(crowd, generator.integers(play.choices(crowd))))
        assert sorted(play.members) == list(range(100))
        crowd_of = (play.first_crowd + play.state)[play.members]
        assert np.array_equal(crowd_of, np.repeat(range(8), np.diff(play.starts)))


def test_players_who_are_not_of_a_kind_are_caught(monkeypatch):
    monkeypatch.setattr(CongestionPlay, "interchangeable", lambda self: np.zeros(5, np.int64))
    with pytest.raises(ConformanceError, match=r"^kinds"):
        check_game(drivers(3, 2), np.random.default_rng(0))
