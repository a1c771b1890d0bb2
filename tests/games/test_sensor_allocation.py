import functools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from tests.games.definitions import assert_same_game, equilibria


def steps(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def definition(reward, detection):
    """The payoff and the welfare, in fractions. `detection` has a list for each sensor."""

    @functools.cache
    def welfare(profile, without=None):
        total = Fraction(0)
        for cell, worth in np.ndenumerate(reward):
            seen = [(detection[i], steps(cell, x)) for i, x in enumerate(profile) if i != without]
            missed = math.prod(1 - Fraction(str(p[d])) for p, d in seen if d < len(p))
            total += Fraction(str(worth)) * (1 - missed)
        return total

    return lambda i, x: welfare(x) - welfare(x, i), welfare


def test_equilibria_against_one_step_are_not_all_nash():
    game = es.example("sensor-allocation")
    payoff, welfare = definition([[4, 0, 1], [0, 0, 0], [0, 0, 3]], [["1/2", "1/4"]] * 2)
    assert_same_game(game, payoff, welfare, welfare)
    cells = game.actions[0]
    local = equilibria(
        game.actions, payoff, allowed=lambda x: [y for y in cells if steps(x, y) <= 1]
    )
    assert game.local_equilibria() == local
    assert {game.potential(x) for x in local} == {9 / 4, 3, 7 / 2}
    assert {game.potential(x) for x in game.nash()} == {7 / 2}
    assert game.scale.exact


def test_binary_log_linear_learning_has_the_gibbs_law():
    game = es.example("sensor-allocation")
    chain = es.chain(game, "binary-log-linear")
    gibbs = np.exp(game.welfares() / 0.2)
    assert np.asarray(es.stationary(chain.at(T=0.2))) == pytest.approx(gibbs / gibbs.sum(), 1e-11)
    assert list(es.stability(chain).stable) == game.optima()


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_payoffs_are_marginal_contributions(seed, tenths):
    generator = np.random.default_rng(seed)
    reward = generator.integers(-1, 4, (2, 3))
    detection = [generator.random(generator.integers(1, 4)) for _ in range(3)]
    detection = [(row.round(1) if tenths else row).tolist() for row in detection]
    detection[0][0], detection[1] = 1, detection[2]
    game = es.games.sensor_allocation(reward, 3, detection, [(0, 1)])
    assert game.scale.exact or not tenths
    payoff, welfare = definition(reward, detection)
    assert_same_game(game, payoff, welfare, welfare)


def test_faint_sensors_keep_their_digits():
    reward, detection = [[1, 2, 1.5]], [3e-12, 1e-12]
    game = es.games.sensor_allocation(reward, 2, detection, mobility=None)
    _, welfare = definition(reward, [detection] * 2)
    expected = [float(welfare(x)) for x in game.states]
    assert game.welfares() == pytest.approx(expected, rel=1e-14, abs=0)


def test_moves_go_around_obstacles():
    ground = np.ones((3, 4)), 1, [1], [".#..", ".#..", "...."]
    game = es.games.sensor_allocation(*ground)
    assert game.allowed(0, (1, 0)) == [(0, 0), (1, 0), (2, 0)]
    assert game.allowed(0, (0, 3)) == [(0, 2), (0, 3), (1, 3)]
    farther = es.games.sensor_allocation(*ground, mobility=2)
    assert farther.allowed(0, (1, 0)) == [(0, 0), (1, 0), (2, 0), (2, 1)]
    assert len(es.games.sensor_allocation(*ground, mobility=None).allowed(0, (1, 0))) == 10


def test_detection_may_be_a_function_of_straight_distance():
    game = es.games.sensor_allocation(
        np.ones((2, 3)), [(0, 0)], lambda distance: 0.5 / (1 + distance), metric="euclidean"
    )
    expected = 0.5 / (1 + np.hypot(*np.indices((2, 3))))
    assert game.coverage(game.start) == pytest.approx(expected)
    assert game.welfare(game.start) == pytest.approx(expected.sum(), rel=1e-15)


WINDOW = [[0, 0.25, 0], [0.25, 0.5, 0.25], [0, 0.25, 0]]


@pytest.mark.parametrize(
    "detection",
    [
        {1: 0.25, 0: 0.5},
        [{"0": "1/2", "1": "1/4"}] * 3,
        WINDOW,
        [WINDOW] * 3,
        np.pad(WINDOW, 4),
        lambda distance, peak=0.5: peak / 2**distance * (distance < 2),
        lambda cell, position: {0: 0.5, 1: 0.25}.get(steps(cell, position), 0),
    ],
)
def test_every_form_of_detection_gives_one_game(detection):
    reward, start = [[4, 1], [1, 3]], np.array([(0, 0), (1, 1), (0, 0)])
    game = es.games.sensor_allocation(reward, start, detection, [(0, 1), (1, 0)])
    _, welfare = definition(reward, [[0.5, 0.25]] * 3)
    assert game.start == ((0, 0), (1, 1), (0, 0))
    assert game.welfares().tolist() == [welfare(x) for x in game.states]


def test_a_sensor_may_look_one_way():
    game = es.games.sensor_allocation([[1, 2, 4]], 1, lambda cell, at: 0.5 * (cell[1] > at[1]))
    assert game.welfares().tolist() == [3, 2, 0]
    assert game.coverage([(0, 1)]).tolist() == [[0, 0, 0.5]]


@pytest.mark.slow
def test_fifty_sensors_on_a_large_grid_take_little_room_and_do_not_drift():
    reward = np.random.default_rng(0).random((100, 100))
    game = es.games.sensor_allocation(reward, [(50, 50)] * 50, [1, 0.7, 0.4, 0.1])
    assert len(pickle.dumps(game)) < 2 * 10**6
    settings = {"T": 0.1, "steps": 10**5, "seed": 0, "record": "welfare", "skip": False}
    runs = es.simulate(game, "binary-log-linear", **settings)
    (final,), path = runs.final_states, runs.recorded["welfare"][0]
    assert path[-1] == game.welfare(final) > 10 * path[0]
    assert path[-1] == pytest.approx((reward * game.coverage(final)).sum(), rel=1e-14)


def test_too_many_sensors_are_refused_before_allocating():
    with pytest.raises(es.TooLargeError, match="sensors"):
        es.games.sensor_allocation([[1]], 1e18, [1])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"reward": [1, 2]}, "grid of numbers"),
        ({"sensors": 0}, "number of sensors"),
        ({"sensors": [(0, 1)], "obstacles": [(0, 1)]}, r"no action \(0, 1\)"),
        ({"detection": [1.5]}, "from 0 to 1"),
        ({"detection": [[1], [1], [1]]}, "each of the 2 sensors"),
        ({"detection": {1: 0.5}}, "keys are 0, 1"),
        ({"detection": lambda distance: [0.5][distance]}, r"detection\(1\) raised IndexError"),
        ({"detection": lambda cell, position: position[0] / 2}, "offset"),
        ({"sensors": np.array(2)}, "number of sensors"),
        ({"obstacles": [(2, 0)]}, "outside the grid"),
        ({"obstacles": ["##", "##"]}, "every cell"),
        ({"obstacles": np.eye(2, dtype=int)}, "both as cells and as a mask"),
        ({"obstacles": ["#"]}, "shape"),
        ({"metric": "miles"}, "metric"),
    ],
)
def test_bad_input_is_refused_with_the_cause(change, cause):
    arguments = {"reward": np.ones((2, 2)), "sensors": 2, "detection": [1]}
    with pytest.raises(es.InputError, match=cause):
        es.games.sensor_allocation(**arguments | change)
