import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es


def test_the_papers_three_sensors():
    positions = [(9.03, 3.98), (8.4, 1.4), (1.96, 6.35)]
    game = es.games.sensor_coverage(positions, [0, 6], [0, 23], range(1, 11))
    assert game.welfares().tolist() == [0, 41, 26, 44, 37, 50, 18, 27]
    assert game.nash() == [(0, 1, 1), (1, 0, 1)]


@given(st.integers(0, 10**6))
def test_payoffs_are_marginal_contributions_to_counted_points(seed):
    generator = np.random.default_rng(seed)
    tenths = generator.integers(-10, 70, (4, 2))
    radii = [generator.permutation(5)[: generator.integers(1, 4)].tolist() for _ in range(4)]
    costs = [[Fraction(3 * radius, 2) for radius in row] for row in radii]
    game = es.games.sensor_coverage(tenths / 10, radii, costs, [range(6), range(5)])

    def welfare(profile, without=None):
        active = [(i, radii[i][k], costs[i][k]) for i, k in enumerate(profile) if i != without]
        covered = sum(
            any(
                r and ((10 * np.array(p) - tenths[i]) ** 2).sum() <= 100 * r * r
                for i, r, _ in active
            )
            for p in itertools.product(range(6), range(5))
        )
        return covered - sum(cost for *_, cost in active)

    ticks, scale = game.payoff_ticks()
    assert game.welfares().tolist() == [welfare(profile) for profile in game.states]
    for profile in game.states[::7]:
        expected = [welfare(profile) - welfare(profile, sensor) for sensor in range(4)]
        assert list(game.payoffs(profile)) == expected
        assert scale.value(ticks[:, *profile]).tolist() == expected


def test_a_point_on_the_circle_is_covered():
    game = es.games.sensor_coverage([(0.7, 0.6)], 0.5, 0, [[1], [1]])
    assert game.welfare((1,)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([(0, 0)], [0, 1], [0], range(3)), "2 radii but 1 costs"),
        (([(0, 0)], [0, -1], [0, 1], range(3)), "negative"),
        (([(0, 0)], [0, 1], [0, 1], 20), "coordinates along each axis"),
        (([(0, 0)], [[0, 1], [0, 1]], [0, 1], range(3)), "each of the 1 sensors"),
        (([(0, 0)], [0, 1], {0: 0, 1: 5}, range(3)), "not a mapping"),
        (([0, 0], [0, 1], [0, 1], range(3)), "list of points"),
    ],
)
def test_bad_input_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.sensor_coverage(*arguments)
