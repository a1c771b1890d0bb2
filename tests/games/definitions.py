"""Checks of a game against payoffs written straight from its definition."""

import itertools
import pickle

import numpy as np
import pytest


def switched(profile, player, action):
    return (*profile[:player], action, *profile[player + 1 :])


def equilibria(actions, payoff, strict=False, allowed=None):
    def stays(profile, player):
        options = allowed(profile[player]) if allowed else actions[player]
        own = payoff(player, profile)
        others = [
            payoff(player, switched(profile, player, x)) for x in options if x != profile[player]
        ]
        return all(other < own if strict else other <= own for other in others)

    profiles = itertools.product(*actions)
    return [x for x in profiles if all(stays(x, player) for player in range(len(actions)))]


def assert_same_game(game, payoff, welfare, potential=None):
    """In every state, reached move by move; and through a pickle. The functions are exact."""
    game, players = pickle.loads(pickle.dumps(game)), range(len(game.shape))
    ticks, scale = game.payoff_ticks()
    expected = [[float(payoff(player, x)) for x in game.states] for player in players]
    assert scale.value(ticks).reshape(len(players), -1) == pytest.approx(np.array(expected), 1e-14)
    assert game.welfares() == pytest.approx([float(welfare(x)) for x in game.states], 1e-14)
    assert game.nash() == equilibria(game.actions, payoff)
    assert game.nash(strict=True) == equilibria(game.actions, payoff, strict=True)
    best = max(map(welfare, game.states))
    assert game.optima() == [x for x in game.states if welfare(x) == best]
    if potential:
        found = scale.value(game.potential_ticks())
        assert found == pytest.approx([float(potential(x)) for x in game.states], 1e-14)
