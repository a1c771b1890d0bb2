import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from equisel.rules import Reinforcement, parse_rule
from equisel.rules.forecast import write_choice_law
from tests.foresight.literal_fields import sorted_projection

TABLES = np.random.default_rng(0).integers(1, 40, (2, 2, 3)) / 10
BOTH = ["propensities", "averages"]


@pytest.fixture(scope="module")
def uneven():
    return es.games.normal_form(TABLES)


@given(st.integers(0, 10**6), st.integers(1, 9), st.floats(0, 50), st.floats(0, 1))
def test_the_choice_law_against_sorting(seed, count, gamma, exploration):
    x, y = np.random.default_rng(seed).dirichlet(np.ones(count), 2)
    law = np.empty(count)
    write_choice_law(x, y, gamma, exploration, law)
    expected = (1 - exploration) * sorted_projection(x + gamma * (x - y)) + exploration / count
    assert law == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("settings", "size"),
    [
        ({}, lambda t, earned: 1 / (t + TABLES.max())),
        ({"offset": 20}, lambda t, earned: 1 / (t + 20)),
        ({"step": "standard", "offset": 1}, lambda t, earned: 1 / (1 + earned)),
        ({"step": 0.1}, lambda t, earned: 0.1),
    ],
)
def test_every_round_follows_the_printed_update(uneven, settings, size):
    rule = Reinforcement((0, 4), 0.3, **settings)
    run = es.simulate(
        uneven, rule, steps=60, start=(1, 2), seed=1, record=[*BOTH, "states"], times=61
    )
    x = np.array([[0.0, 1, 0], [0, 0, 1]])
    y, earned = x.copy(), np.zeros((2, 1))
    for t, profile in enumerate(run.recorded["states"][0, 1:].astype(int)):
        payoffs = TABLES[:, profile[0], profile[1], None]
        earned += payoffs
        h = size(t, earned)
        x, y = x + h * payoffs * (np.eye(3)[profile] - x), y + h * (x - y)
        assert run.recorded["propensities"][0, t + 1] == pytest.approx(x, abs=1e-13)
        assert run.recorded["averages"][0, t + 1] == pytest.approx(y, abs=1e-13)
    assert len(np.unique(run.recorded["states"][0], axis=0)) > 3


def gap_to_the_ode(game, gammas, start, step, time):
    rule = Reinforcement(gammas, 0.05, step=step, initial=start)
    run = es.simulate(game, rule, steps=round(time / step), seed=2, record=BOTH, times=21)
    path = es.foresight.mean_field(game, start, time, gammas, 0.05, samples=21)
    return max(
        np.abs(run.recorded["propensities"][0, :, player, : shares.shape[1]] - shares).max()
        for player, shares in enumerate(path.strategies)
    )


def test_a_small_constant_step_follows_the_ode(uneven):
    start = [[0.4, 0.6], [0.3, 0.3, 0.4]]
    coarse, fine = (gap_to_the_ode(uneven, (1, 3), start, step, 4) for step in (1e-3, 2e-6))
    assert fine < min(0.01, coarse / 4)
    plain, ahead = (es.foresight.mean_field(uneven, start, 4, each, 0.05) for each in (0, (1, 3)))
    assert np.abs(np.asarray(plain) - np.asarray(ahead)).max() > 0.1


@pytest.mark.slow
def test_network_formation_follows_its_ode():
    start = [[0.1, 0.4, 0.2, 0.3], [0.2, 0.2, 0.4, 0.2], [0.2, 0.4, 0.2, 0.2]]
    assert gap_to_the_ode(es.games.network_formation(3, 0.5, 1), 0.6, start, 5e-6, 5) < 0.015


def test_a_huge_game_runs_and_is_still_guarded():
    def run(shift, **settings):
        game = es.games.network_formation(7, 0.5, shift)
        rule = Reinforcement(0.2, **settings)
        return es.simulate(game, rule, steps=500, start=((),) * 7, seed=0, record=BOTH)

    shares = run(1, initial="uniform").recorded["propensities"]
    assert shares.min() >= 0
    assert shares.sum(axis=-1) == pytest.approx(1, abs=1e-12)
    with pytest.raises(es.InputError, match=r"one is -1\.5: add more than 1\.5"):
        run(-1.5)
    for settings in ({"step": 0.5}, {"offset": 2}):
        with pytest.raises(es.InputError, match="off the simplex"):
            run(1, initial="uniform", **settings)


def played(game, rule, start, rounds):
    """The rule's own code as plain Python, which spares compiling it for one more game."""
    dynamics, draws = rule.dynamics(game), np.random.default_rng(0)
    dynamics.play.state[:] = game.states.encode(start)
    dynamics.reset()
    for _ in range(rounds):
        before = dynamics.propensities.copy()
        dynamics.step(draws, 0.0)
        yield before, dynamics


def test_each_member_of_a_population_learns_for_itself():
    matrix = np.array([[3, 1], [2, 4]])
    rule = Reinforcement(1, 0.5, step=0.1)
    for before, dynamics in played(es.games.population(matrix, 5), rule, (2, 3), 20):
        actions = dynamics.actions
        assert dynamics.play.state.tolist() == np.bincount(actions, minlength=2).tolist()
        met = matrix[np.ix_(actions, actions)]
        payoffs = (met.sum(axis=1) - met.diagonal())[:, None] / 4
        expected = before + 0.1 * payoffs * (np.eye(2)[actions] - before)
        assert dynamics.propensities == pytest.approx(expected)


def test_only_allowed_moves_are_drawn(uneven):
    game = es.games.constrained(uneven, {1: {0: [1], 1: [0, 2], 2: [1]}})
    actions = [run.actions[1] for _, run in played(game, Reinforcement(0, 1), (0, 0), 200)]
    assert set(actions) == {0, 1, 2}
    assert np.abs(np.diff(actions)).max() == 1


def test_a_run_forgets_the_one_before(uneven):
    first, second = (
        es.simulate(uneven, Reinforcement(2), steps=50, runs=6, seed=3, record=BOTH, threads=count)
        for count in (1, 2)
    )
    assert np.array_equal(first.recorded["averages"], second.recorded["averages"])


def test_names_and_copies():
    foresight = [0, 4]
    rule = Reinforcement(foresight, step=0.01, initial=[[0.5, 0.5], [0.25, 0.75]])
    foresight[0] = 9
    assert parse_rule(rule.name) == pickle.loads(pickle.dumps(rule)) == rule
    assert {parse_rule("reinforcement:foresight=0/4")} == {Reinforcement(np.array([0, 4]))}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"foresight": -1}, "zero or more"),
        ({"foresight": []}, "zero or more"),
        ({"foresight": (1, 2, 3)}, "3 values"),
        ({"exploration": 1.5}, "from 0 to 1"),
        ({"step": "talk"}, "harmonic"),
        ({"step": 0}, "above 0"),
        ({"step": 0.5}, "off the simplex"),
        ({"offset": 1}, "off the simplex"),
        ({"offset": 0.5}, "at least 1"),
        ({"step": 0.1, "offset": 9}, "no offset"),
        ({"initial": "even"}, "'uniform'"),
        ({"initial": [0.5, 0.5]}, "each action"),
    ],
)
def test_bad_settings(uneven, settings, message):
    with pytest.raises(es.InputError, match=message):
        Reinforcement(**settings).dynamics(uneven)


def test_payoffs_that_are_not_positive_are_refused_with_the_shift():
    with pytest.raises(es.InputError, match=r"least is -2: add more than 2 .* such as 3"):
        es.simulate(es.example("rock-paper-scissors"), "reinforcement", steps=1)


def test_it_has_no_chain(uneven):
    with pytest.raises(es.InputError):
        es.stability(es.chain(uneven, Reinforcement()))
