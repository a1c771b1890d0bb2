import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es


@given(st.integers(2, 6), st.integers(1, 4))
def test_states_are_all_counts_in_order(size, kinds):
    states = es.games.population(np.eye(kinds), size).states
    expected = [c for c in itertools.product(range(size + 1), repeat=kinds) if sum(c) == size]
    assert list(states) == expected
    assert [states.index(counts) for counts in expected] == list(range(len(expected)))


def test_payoffs_leave_out_the_player_itself():
    game = es.games.population([[4, 0], [1, 3]], 5)
    assert game.payoffs((2, 3)) == (4 / 4, (2 + 6) / 4)
    assert game.welfare((2, 3)) == 2 * 1 + 3 * 2
    assert game.nash() == [(0, 5), (5, 0)]


def test_the_potential_changes_by_the_movers_gain():
    game = es.games.population([[9, 0, 2], [5, 3, 3], [6, 2, 3]], 7)
    gain = game.payoffs((2, 4, 1))[1] - game.payoffs((3, 3, 1))[0]
    assert game.potential((2, 4, 1)) - game.potential((3, 3, 1)) == pytest.approx(gain)


def test_rock_paper_scissors_has_no_potential():
    game = es.games.population([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], 5)
    assert game.potential_witness().gain == 6 / 4


@pytest.mark.parametrize("digits", [0, None])
def test_many_actions_keep_running_totals(digits):
    generator = np.random.default_rng(0)
    matrix = generator.normal(0, 100, (12, 12))
    matrix = matrix if digits is None else matrix.round(digits)
    game = es.games.population(matrix, 50)
    play = game.play()
    play.state[:] = game.states.random_vector(generator)
    play.reset()
    for _ in range(500):
        play.move(generator.choice(np.flatnonzero(play.state)), generator.integers(12))
    mover = int(play.state.argmax())
    payoffs = [game.scale.value(play.payoff(mover, action)) for action in range(12)]
    assert payoffs == pytest.approx((matrix @ play.state - matrix[:, mover]) / 49, abs=1e-12)
