import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

import equisel as es
from equisel.foresight import interior, replicator, window
from tests.foresight.literal_fields import (
    numerical_eigenvalues,
    replicator_field,
    spectral_distance,
)

CYCLIC = np.array([[0, -2, 1], [1, 0, -2], [-2, 1, 0]])
STARTS = [[0.4, 0.3, 0.3], [[0.5, 0.3, 0.2], [0.2, 0.5, 0.3]]]


@pytest.fixture(scope="module")
def cyclic():
    return es.example("rock-paper-scissors")


def distances(path):
    return np.abs(np.asarray(path) - 1 / 3).max(axis=1)


def with_equilibrium(generator, size):
    """Nearly zero-sum, so that many have a window, and equalised at random interior shares."""
    A = generator.normal(size=(size, size))
    B = -A + generator.uniform(0, 1.5) * generator.normal(size=(size, size))
    x, y = generator.dirichlet(np.full(size, 5), 2)
    return A - (A @ y)[:, None], B - x @ B, (x, y)


def test_the_windows_of_rock_paper_scissors(cyclic):
    assert window(cyclic, math.inf) == pytest.approx((3 / 14, 6), rel=1e-13)
    assert window(cyclic, 10) == pytest.approx((0.21608, 5.79821), abs=5e-6)
    assert window(cyclic, 0.5) is None
    assert interior(cyclic).growth(7) > 0


@pytest.mark.parametrize("start", STARTS)
def test_it_spirals_out_converges_and_does_not(cyclic, start):
    paths = plain, damped, overdone = [replicator(cyclic, start, 100, gamma) for gamma in (0, 1, 7)]
    # The product of all shares is greatest at the centre, and 0 on the boundary.
    logs = np.log(np.asarray(plain)).sum(axis=1)
    assert logs[-1] < logs[200] < logs[100] < logs[0]
    assert logs[-1] < -50
    assert distances(damped)[-1] < 1e-12
    assert distances(overdone)[-50:].max() > 0.3
    for shares in (shares for path in paths for shares in path.strategies):
        assert shares.min() > 0
        assert np.abs(shares.sum(axis=1) - 1).max() < 1e-15


@pytest.mark.parametrize(("gamma", "time"), [(0, 200), (7, 20)])
def test_an_instability_far_below_the_tolerance_still_grows(cyclic, gamma, time):
    start = [1 / 3 + 1e-12, 1 / 3 - 1e-12, 1 / 3]
    assert distances(replicator(cyclic, start, time, gamma)).max() > 0.02


@pytest.mark.parametrize("gamma", [0.1, 5.9])
def test_a_tiny_swing_grows_at_the_rate_of_its_eigenvalue(cyclic, gamma):
    path = replicator(cyclic, [1 / 3 + 1e-12, 1 / 3 - 1e-12, 1 / 3], [50, 100], gamma)
    early, late = np.linalg.norm(np.asarray(path) - 1 / 3, axis=1)
    assert math.log(late / early) / 50 == pytest.approx(interior(cyclic).growth(gamma), rel=1e-3)


def test_closed_forms_against_numerical_jacobians():
    generator, windows = np.random.default_rng(0), 0
    for trial in range(60):
        A, B, shares = with_equilibrium(generator, 2 + trial % 4)
        rate = 10 ** generator.uniform(0, 2)
        found = interior(es.games.normal_form([A, B]), rate)
        assert np.hstack(found.strategies) == pytest.approx(np.hstack(shares), abs=1e-10)
        low, high = found.window or (0, 0)
        windows += 0 < high < math.inf
        edges = [end * factor for end in (low, high) for factor in (0.99, 1.01) if 0 < end < 1e3]
        for gamma in [*edges, *10 ** generator.uniform(-1, 1.5, 3)]:
            numerical = numerical_eigenvalues(replicator_field(A, B, [gamma] * 2, rate), shares)
            gap = spectral_distance(found.eigenvalues(gamma), numerical)
            assert gap < 1e-6 * np.abs(numerical).max()
            assert (numerical.real.max() < 0) == (low < gamma < high)
    assert windows >= 5


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_window_scales_with_the_payoffs(scale):
    game = es.games.symmetric(CYCLIC * scale + 1e6 * scale)
    assert window(game, math.inf) == pytest.approx((3 / 14 / scale, 6 / scale), rel=1e-12)


def test_any_foresight_stabilises_a_zero_sum_game_but_a_tiny_gap_counts():
    fair = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    assert window(es.games.symmetric(fair), 3) == (0, math.inf)
    A = with_equilibrium(np.random.default_rng(1), 4)[0]
    A -= A.mean(axis=0)
    assert window(es.games.normal_form([A, -A]), math.inf) == (0, math.inf)
    tilted = es.games.symmetric(fair - 1e-9 * (fair < 0))
    assert window(tilted, math.inf)[1] == pytest.approx(6e9, rel=1e-5)
    assert window(es.example("typewriter"), math.inf) is None


@pytest.mark.parametrize("gammas", [(0, 0), (0.5, 0.5), (2, 0)])
def test_paths_against_the_printed_equations(gammas):
    A, B = np.random.default_rng(3).normal(size=(2, 3, 4))
    start = [[0.2, 0.3, 0.5], [0.1, 0.0, 0.5, 0.4]]
    path = replicator(es.games.normal_form([A, B]), start, [0.5, 2, 6], gammas, rate=4)
    field, state = replicator_field(A, B, gammas, 4), np.concatenate(start * 2)
    literal = solve_ivp(
        lambda t, z: field(z), (0, 6), state, "DOP853", path.times, rtol=1e-12, atol=1e-12
    ).y.T
    found = np.hstack(path.strategies + (path.averages or ()))
    assert found == pytest.approx(literal[:, : found.shape[1]], abs=1e-8)
    assert not path.strategies[1][:, 1].any()


def test_a_share_of_1e_minus_300_comes_back_on_time():
    game = es.games.symmetric([[1, 1], [0, 0]])
    path = replicator(game, [1e-300, 1.0], [300 * math.log(10)])
    assert path.final[0] == pytest.approx([0.5, 0.5], abs=1e-6)


def test_a_very_long_path_stays_on_the_simplex(cyclic):
    path = replicator(cyclic, pd.Series([0.5, 0.3, 0.2]), 1e15, tolerance=1e-4)
    assert path.strategies[0].sum(axis=1) == pytest.approx(1)


def test_equal_populations_stay_equal_at_a_saddle():
    path = replicator(es.games.symmetric([[0, 3], [1, 2]]), [0.9, 0.1], 500)
    assert np.hstack(path.final) == pytest.approx([0.5] * 4)


def test_a_path_is_a_result(cyclic):
    path = pickle.loads(pickle.dumps(replicator(cyclic, ("R", "P"), 1, samples=3)))
    assert path.to_pandas()[1, "P"].tolist() == [1, 1, 1]
    assert path.to_dict()["times"] == [0, 0.5, 1]
    assert "player 1  R 0, P 1, S 0" in str(path)
    with pytest.raises(ValueError, match="read-only"):
        path.final[0][0] = 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: window(es.games.symmetric([[3, 0], [5, 1]]), 10), "none uses every action"),
        (lambda g: window(es.games.symmetric([[1, 0], [1, 2]]), 10), "none uses every action"),
        (lambda g: window(es.games.symmetric(np.ones((3, 3))), 10), "continuum"),
        (lambda g: window(es.games.common_payoff(np.ones((2, 3))), 10), "2 and 3"),
        (lambda g: window(es.games.common_payoff(np.ones((2, 2, 2))), 10), "3 players"),
        (lambda g: window(g, 0), "positive"),
        (lambda g: window(g, math.nan), "positive"),
        (lambda g: replicator(g, None, 1, 1, math.inf), "finite rate"),
        (lambda g: replicator(g, None, 1, -1), "zero or more"),
        (lambda g: replicator(g, [0.5, 0.5], 1), "each action"),
        (lambda g: replicator(g, [math.nan, 0.5, 0.5], 1), "nan"),
        (lambda g: replicator(g, None, 1, tolerance=0), "tolerance"),
    ],
)
def test_bad_input(cyclic, call, message):
    with pytest.raises(es.InputError, match=message):
        call(cyclic)
