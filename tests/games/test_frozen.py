import networkx as nx
import numpy as np
import pytest

import equisel as es
from tests.games.definitions import equilibria

GAMES = {
    "table": lambda: es.games.normal_form(np.random.default_rng(0).integers(9, size=(3, 3, 2, 3))),
    "network": lambda: es.games.network([[2, 0], [0, 3]], nx.path_graph(4), bias=[[1, 0]] * 4),
    "resources": lambda: es.games.resource_allocation([[[0], [1, 2]]] * 4, [5, 2, 2], "equal"),
    "sensors": lambda: es.example("three-radii"),
}


SLOW = [pytest.param(name, marks=pytest.mark.slow) for name in ("table", "network", "sensors")]


@pytest.mark.parametrize("name", ["resources", *SLOW])
def test_a_frozen_game_is_the_slice_of_the_whole(name):
    whole = GAMES[name]()
    held = {0: whole.actions[0][1], 2: whole.actions[2][0]}
    game = whole.frozen(held)
    states = [x for x in whole.states if all(x[i] == action for i, action in held.items())]
    assert list(game.states) == states
    assert [game.payoffs(x) for x in states] == [whole.payoffs(x) for x in states]
    assert game.welfares().tolist() == [whole.welfare(x) for x in states]
    assert game.nash() == equilibria(game.actions, lambda i, x: whole.payoffs(x)[i])
    assert es.optimum(game).value == max(map(whole.welfare, states))
    for of in ("welfare", "potential") if name != "table" else ():
        structure = game.structure(of)
        counts = [structure.options.counts(game.states.encode(x)) for x in states]
        declared = [game.scale_of(of).value(structure.value(x)) for x in counts]
        assert declared == [getattr(whole, of)(x) for x in states]


def test_frozen_players_keep_their_action_and_the_others_their_constraints():
    free = es.games.common_payoff(np.arange(9).reshape(3, 3)).named("", (0, 0))
    game = es.games.constrained(free, {1: {0: [1], 1: [0], 2: [1]}}).frozen({0: 2})
    assert (game.start, game.allowed(0, 2), game.allowed(1, 2)) == ((2, 0), [2], [1, 2])
    assert es.optimum(game, start=game.start).state == (2, 1)
    assert game.nash() == [(2, 2)]


@pytest.mark.slow
def test_simulation_and_the_chain_agree_on_a_frozen_game():
    es.check_conformance(GAMES["resources"]().frozen({1: 1}), "log-linear")


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ({9: 0}, "no player 9"),
        ({0: 7}, "no action 7"),
        ([0], "player: action"),
        ({0: 0, "0": 1}, "twice"),
    ],
)
def test_bad_players_are_refused_with_the_cause(actions, cause):
    with pytest.raises(es.InputError, match=cause):
        GAMES["table"]().frozen(actions)


def test_an_objective_sees_the_action_that_a_player_is_stuck_at():
    game = es.games.common_payoff([[1, 2], [3, 4]])
    stuck = game.frozen({0: 1})
    judge = es.games.common_payoff([[0, 1], [10, 11]])
    for objective in (lambda profile: 10 * profile[0] + profile[1], judge, judge.frozen({0: 1})):
        judged = stuck.with_welfare(objective)
        assert [judged.welfare((1, other)) for other in (0, 1)] == [10, 11]
        assert judged.payoffs((1, 0)) == (3, 3)


def test_an_objective_sees_a_frozen_action_through_noise():
    hunt = es.games.symmetric([[4, 0], [3, 3]]).frozen({0: 1})
    game = es.games.noisy(hunt, 0.1).with_welfare(lambda profile: 100 * profile[0] + profile[1])
    assert game.welfare((1, 1)) == 101


def test_a_family_reads_the_states_of_the_games_around_it():
    game = es.games.congestion([[["lane"], ["road"]]] * 3, {"lane": [1, 2, 3], "road": 2})
    frozen = game.frozen({0: 1})
    for around in (frozen, es.games.noisy(frozen, 1), game.with_welfare(sum), game.lumped):
        assert around.loads((1, 0, 0)) == {"lane": 2, "road": 1}
    assert not hasattr(frozen, "coverage")
    assert not hasattr(frozen, "resources")
