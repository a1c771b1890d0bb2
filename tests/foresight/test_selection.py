import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import equisel as es
from equisel.foresight import dominance, mean_field, rest_point, rest_points, threshold
from tests.foresight.literal_fields import (
    numerical_eigenvalues,
    reinforcement_field,
    spectral_distance,
)

A, B = ("A", "A"), ("B", "B")
SHAPES = [(2, 2), (3, 4), (2, 3, 2)]


@pytest.fixture(scope="module")
def typewriter():
    return es.example("typewriter-plus-one")


def random_game(seed, shape):
    """With a strict equilibrium where everybody plays 0."""
    tables = np.random.default_rng(seed).uniform(0.5, 3, (len(shape), *shape))
    tables[(slice(None), *[0] * len(shape))] += 3
    return tables, es.games.normal_form(tables)


def test_typewriter_values(typewriter):
    assert (threshold(typewriter, A), threshold(typewriter, B)) == (5, 4)
    for players, expected in [(0, [4.8689, 3.8533]), (None, [4.7354, 3.7082])]:
        found = [threshold(typewriter, profile, 0.01, players) for profile in (A, B)]
        assert found == pytest.approx(expected, abs=5e-5)
    result = pickle.loads(pickle.dumps(dominance(typewriter)))
    assert (result.dominant, result.window) == ([A], (4, 5))
    assert list(result.to_pandas()["escape"]) == pytest.approx([9, (1 + math.sqrt(3)) ** 2])


@pytest.mark.parametrize(("n", "nash", "wheels"), [(3, 5, 2), (4, 58, 6)])
@pytest.mark.parametrize(("cost", "shift"), [(0.5, 1), (0.2, 3), (0.9, 0.5)])
def test_the_wheels_window(n, nash, wheels, cost, shift):
    game = es.games.network_formation(n, cost, shift)
    result = dominance(game)
    assert (len(result.equilibria), len(result.dominant)) == (nash, wheels)
    assert result.dominant == game.nash(strict=True)
    expected = 1 / (n - 1 + shift - cost), (1 + cost) / (n - 1 + shift - 2 * cost)
    assert result.window == pytest.approx(expected, rel=1e-14)


def test_a_threshold_needs_no_enumeration():
    wheel = tuple(((player + 1) % 9,) for player in range(9))
    assert threshold(es.games.network_formation(9, 0.5, 1), wheel) == 1.5 / 8


payoff = st.integers(1, 30)


def coordination(stay, tempted, loss, other_loss):
    """Conventions 0 and 1, from what a deviation from each pays and what it loses."""
    return es.games.symmetric([[stay + loss, tempted], [stay, tempted + other_loss]])


@given(payoff, payoff, payoff, payoff)
def test_risk_dominant_and_not_payoff_dominant_is_foresight_dominant(stay, lead, margin, loss):
    tempted = stay + margin + lead - 1
    game = coordination(stay, tempted, loss + margin, loss)
    assert game.payoffs((0, 0))[0] <= game.payoffs((1, 1))[0]
    assert dominance(game).dominant == [(0, 0)]


@given(payoff, payoff, payoff)
def test_with_identical_interests_the_better_convention_is_foresight_dominant(off, loss, margin):
    assert dominance(coordination(off, off, loss + margin, loss)).dominant == [(0, 0)]


def test_the_stag_hunt_selects_against_both_dominances():
    result = dominance(es.example("stag-hunt-plus-one"))
    assert result.thresholds == {("H", "H"): 2, ("S", "S"): 1.5}
    assert result.dominant == [("H", "H")]


@given(payoff, payoff, payoff, st.integers(0, 30))
def test_both_dominances_lose_to_any_safe_enough_convention(tempted, loss, margin, extra):
    stay = tempted * (1 + margin) + extra
    game = coordination(stay, tempted, loss + margin, loss)
    assert game.payoffs((0, 0))[0] > game.payoffs((1, 1))[0]
    assert dominance(game).dominant == [(1, 1)]


@given(st.lists(st.integers(1, 6), min_size=18, max_size=18), st.sampled_from([1, 3, 10]))
def test_dominance_against_fractions(entries, denominator):
    tables = np.array([Fraction(entry, denominator) for entry in entries]).reshape(2, 3, 3)
    game = es.games.normal_form(tables.astype(float))
    assume(game.nash())
    exact = {
        (i, j): min(
            *((tables[0, i, j] + 1) / tables[0, k, j] - 1 for k in range(3) if k != i),
            *((tables[1, i, j] + 1) / tables[1, i, k] - 1 for k in range(3) if k != j),
        )
        for i, j in game.nash()
    }
    best = [profile for profile in exact if exact[profile] == max(exact.values())]
    result = dominance(game)
    assert result.thresholds == pytest.approx({key: float(exact[key]) for key in exact})
    assert result.dominant == ([] if len(best) == len(exact) > 1 else best)


def test_a_tiny_gap_counts_and_rounding_does_not():
    assert dominance(es.games.symmetric([[2.000000001, 1], [1, 2]])).dominant == [(0, 0)]
    assert dominance(es.games.symmetric([[0.1 + 0.2, 0.1], [0.1, 0.3]])).window is None
    assert dominance(es.games.symmetric([[math.pi, 1], [1, math.pi * (1 + 2e-16)]])).window is None


def test_a_dominant_equilibrium_that_is_not_strict_is_called_formal(typewriter):
    assert "That is only formal" in str(dominance(es.games.symmetric([[1, 9], [1, 10]])))
    assert "formal" not in str(dominance(typewriter))


def test_a_player_with_one_action_sets_no_threshold():
    game = es.games.normal_form([[[3, 3]], [[2, 1]]])
    assert threshold(game, (0, 0)) == 2
    assert threshold(game, (0, 0), players=0) == threshold(game, (0, 0), 0.01, 0) == math.inf
    assert json.loads(dominance(game, 0).to_json())["window"] == [0, "inf"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_closed_forms_against_numerical_jacobians(seed, shape):
    tables, game = random_game(seed, shape)
    profile, gammas = (0,) * len(shape), np.random.default_rng(seed).uniform(0, 4, len(shape))
    for point in rest_points(game, 0.05, tries=4):
        field = reinforcement_field(tables, gammas, 0.05)
        assert np.abs(field(np.concatenate(point.strategies * 2))).max() < 1e-13
        numerical = numerical_eigenvalues(field, point.strategies)
        assert spectral_distance(point.eigenvalues(gammas), numerical) < 1e-6
    near = rest_point(game, profile, 1e-5).strategies
    for players in (None, 1):
        chosen = np.ones(len(shape)) if players is None else np.eye(len(shape))[players]
        for factor in (0.995, 1.005):
            gamma = factor * threshold(game, profile, players=players)
            field = reinforcement_field(tables, gamma * chosen, 1e-5)
            assert (numerical_eigenvalues(field, near, 1e-9).real.max() > 0) == (factor > 1)


@pytest.mark.parametrize("shape", SHAPES)
def test_paths_against_the_printed_equations(shape):
    tables, game = random_game(7, shape)
    start = [np.random.default_rng(count).dirichlet(np.ones(count)) for count in shape]
    gammas = [3, 0, 1][: len(shape)]
    path = mean_field(game, start, 3, gammas, samples=7)
    field, state = reinforcement_field(tables, gammas, 0.01), np.concatenate(start * 2)
    literal = solve_ivp(
        lambda t, z: field(z), (0, 3), state, t_eval=path.times, rtol=1e-8, atol=1e-9
    )
    assert np.hstack(path.strategies + path.averages) == pytest.approx(literal.y.T, abs=3e-6)
    assert np.asarray(path).min() >= 0


@pytest.mark.parametrize(
    ("gamma", "low", "high"), [(3.8, 0, 1e-3), (4.4, 1e-2, 1e3), (7.7, 1e5, 1e9)]
)
def test_play_settles_then_circles_then_escapes(typewriter, gamma, low, high):
    """The swing is in units of the exploration rate."""
    path = mean_field(typewriter, B, 120, gamma, exploration=1e-6, tolerance=1e-12)
    watched = path.strategies[0][0 if gamma > 7 else 900 :, 0]
    assert low <= np.ptp(watched) / 1e-6 < high


def test_with_no_exploration_an_unused_action_stays_unused():
    game = es.games.symmetric([[1, 1, 1], [2, 2, 2], [9, 9, 9]])
    path = mean_field(game, [0.7, 0.3, 0.0], 40, foresight=1, exploration=0)
    assert not path.strategies[0][:, 2].any()
    assert path.final[0][1] == pytest.approx(1)


def test_the_three_rest_points_of_a_coordination_game(typewriter):
    points = rest_points(typewriter)
    assert [point.growth() < 0 for point in points] == [True, True, False]
    assert {point.profile for point in points[:2]} == {A, B}
    assert points[2].strategies[0][0] == pytest.approx(3 / 7, abs=0.005)
    assert points[2].threshold() == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: threshold(es.example("typewriter"), A), "least is 0: add more than 0 .* as 1"),
        (lambda g: mean_field(es.example("rock-paper-scissors"), None, 1), "than 2 .* such as 3"),
        (lambda g: threshold(g, ("A", "B")), "player 0 gains 3"),
        (lambda g: threshold(g, ("A", "C")), "no action 'C'"),
        (lambda g: threshold(g, A, players=2), "among 0 to 1"),
        (lambda g: threshold(g, B, 0.9), "no rest point"),
        (lambda g: threshold(es.games.symmetric([[1, 1], [1, 2]]), (0, 0), 0.01), "not strict"),
        (lambda g: threshold([[5, 1], [1, 4]], (0, 0)), "not a game"),
        (lambda g: dominance(es.games.population([[2, 1], [1, 2]], 5)), "population"),
        (lambda g: dominance(es.games.constrained(g, {0: {"A": ["B"]}})), "constrained"),
        (lambda g: mean_field(g, [0.5, 0.6], 1), "sum to 1.1"),
        (lambda g: mean_field(g, [1.5, -0.5], 1), "-0.5"),
        (lambda g: mean_field(g, [[1.0], [0.2, 0.3, 0.5]], 1), "each action"),
        (lambda g: mean_field(g, A, -1), "positive"),
        (lambda g: mean_field(g, A, [2, 1]), "increasing"),
        (lambda g: mean_field(g, A, 1, foresight=[1, 2, 3]), "3 values"),
        (lambda g: mean_field(g, A, 1, exploration=2), "from 0 to 1"),
    ],
)
def test_bad_input(typewriter, call, message):
    with pytest.raises(es.InputError, match=message):
        call(typewriter)


def test_an_endless_path_is_refused(typewriter):
    with pytest.raises(es.TooLargeError, match="steps"):
        mean_field(typewriter, A, 1e12)
