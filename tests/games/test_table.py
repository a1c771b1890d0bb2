import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es

PENNIES = [[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]
shapes = st.lists(st.integers(1, 3), min_size=1, max_size=4).map(tuple)
seeds = st.integers(0, 10**6)


def deviations(profile, shape):
    for player, count in enumerate(shape):
        for action in set(range(count)) - {profile[player]}:
            yield player, (*profile[:player], action, *profile[player + 1 :])


@given(shapes, seeds)
def test_equilibria_and_optima_match_brute_force(shape, seed):
    tables = np.random.default_rng(seed).integers(0, 3, (len(shape), *shape))
    game = es.games.normal_form(tables / 10)
    gains = {
        x: [tables[i][y] - tables[i][x] for i, y in deviations(x, shape)] for x in np.ndindex(shape)
    }
    assert game.nash() == [x for x in gains if all(gain <= 0 for gain in gains[x])]
    assert game.nash(strict=True) == [x for x in gains if all(gain < 0 for gain in gains[x])]
    total = tables.sum(axis=0)
    assert game.optima() == [x for x in gains if total[x] == total.max()]


@given(shapes, seeds, st.booleans())
def test_a_hidden_potential_is_found(shape, seed, whole):
    generator = np.random.default_rng(seed)
    draw = (lambda size: generator.integers(0, 9, size)) if whole else generator.random
    phi = draw(shape)
    tables = [phi + draw(shape).take([0], axis=player) for player in range(len(shape))]
    game = es.games.normal_form(tables)
    found = np.reshape([game.potential(x) for x in np.ndindex(shape)], shape)
    assert np.ptp(found - phi) < 1e-13


@given(shapes.filter(lambda shape: sorted(shape)[-2:][0] > 1 and len(shape) > 1), seeds)
def test_a_witness_is_a_closed_walk_whose_gains_do_not_cancel(shape, seed):
    tables = np.random.default_rng(seed).random((len(shape), *shape))
    with pytest.raises(es.games.NoPotentialError) as refusal:
        es.games.normal_form(tables).potential((0,) * len(shape))
    cycle, gain = refusal.value.witness
    total = 0
    for here, there in itertools.pairwise([*cycle, cycle[0]]):
        (mover,) = np.flatnonzero(np.subtract(here, there))
        total += tables[mover][there] - tables[mover][here]
    assert len(cycle) == 4
    assert total == pytest.approx(gain)
    assert gain > 0


def test_matching_pennies_is_refused_where_symmetry_is_needed():
    assert not es.games.normal_form(PENNIES).has_potential()
    with pytest.raises(es.InputError, match="symmetric"):
        es.games.symmetric(PENNIES)
    with pytest.raises(es.InputError, match="symmetric"):
        es.games.population(PENNIES, 10)


def test_a_game_copies_its_payoffs_and_pickles():
    matrix = np.array([[np.pi, 0.0], [1.0, 1.0]])
    game = es.games.common_payoff(matrix, [["S", "H"]] * 2)
    matrix[:] = 0
    assert pickle.loads(pickle.dumps(game)).payoffs(("S", "S")) == (np.pi, np.pi)
    with pytest.raises(AttributeError):
        game.start = ("S", "S")


def test_welfare_is_the_sum_unless_the_game_was_built_as_a_common_payoff():
    for gap in (-1e-6, 0, 1e-6):
        assert es.games.symmetric([[4, 1 + gap], [1, 2]]).welfare((0, 0)) == 8
    phi = np.arange(8).reshape(2, 2, 2)
    assert es.games.normal_form([phi] * 3).welfares().tolist() == (3 * phi.ravel()).tolist()
    assert es.games.common_payoff(phi).welfares().tolist() == phi.ravel().tolist()
    assert es.games.symmetric([[3, 0], [1, 1]]).welfare((0, 0)) == 6


def test_prices_of_anarchy_and_stability():
    stag_hunt = es.games.symmetric([[3, 0], [1, 1]])
    assert (stag_hunt.price_of_anarchy(), stag_hunt.price_of_stability()) == (3, 1)
    assert es.games.symmetric([[-1, -3], [0, -2]]).price_of_anarchy() == 2
    with pytest.raises(es.InputError, match="no pure equilibrium"):
        es.games.normal_form(PENNIES).price_of_anarchy()
    with pytest.raises(es.InputError, match="not both"):
        es.games.symmetric([[1, -3], [2, -2]]).price_of_anarchy()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: es.games.normal_form([[1, 2], [3, 4]]), "one array for each player"),
        (lambda: es.games.symmetric([[1, 2, 3], [4, 5, 6]]), "square"),
        (lambda: es.games.symmetric(np.eye(2), "abc"), "2 actions"),
        (lambda: es.games.symmetric(np.eye(2), "aa"), "twice"),
        (lambda: es.games.symmetric(np.eye(2), "ab").payoffs(("a", "c")), "no action 'c'"),
        (lambda: es.games.symmetric(np.eye(2), {"a", "b"}), "no order"),
        (lambda: es.games.symmetric(np.eye(2)).allowed(2, 0), "no player 2"),
        (lambda: es.games.symmetric(np.eye(2)).price("Anarchy"), "'anarchy' or"),
        (lambda: es.games.common_payoff([[], []]), "at least 1"),
    ],
)
def test_bad_input_is_refused_with_the_cause(build, cause):
    with pytest.raises(es.InputError, match=cause):
        build()


def test_a_pair_of_frames_is_not_read_by_position():
    frame = pd.DataFrame([[4, 0], [3, 2]], list("ab"), list("ab"))[["b", "a"]]
    with pytest.raises(es.InputError, match="DataFrame alone"):
        es.games.symmetric([frame, frame.T])


@pytest.mark.parametrize("state", [(-1, 0), (2, 0), (0, 3), (10**30, 0), (0.5, 0)])
def test_numbers_that_are_no_actions_are_refused(state):
    states = es.games.Profiles([2, 3])
    assert states.encode((1, 2)).tolist() == [1, 2]
    with pytest.raises(es.InputError, match="has no action"):
        states.encode(state)
