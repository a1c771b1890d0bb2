import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.studies import setting
from tests.literal import next_profile_law


def brute_force(game, rule, temperatures, start, values):
    law = np.eye(len(values))[game.states.index(start)]
    for temperature, steps in temperatures:
        law = law @ np.linalg.matrix_power(np.asarray(es.chain(game, rule).at(temperature)), steps)
    return law @ values


@settings(max_examples=8)
@given(
    st.integers(0, 10**6), st.sampled_from([3, 20, 500]), st.sampled_from(["optimal", "welfare"])
)
def test_it_is_never_worse_than_a_grid(seed, horizon, objective):
    generator = np.random.default_rng(seed)
    common = generator.integers(0, 20, (3, 3))
    game = es.games.normal_form(common + generator.integers(0, 3, (2, 3, 3)))
    values = game.optimum_mask() if objective == "optimal" else game.welfares()
    rules = ["log-linear", "metropolis"]
    best = es.tune(game, rules, horizon=horizon, start=(0, 0), objective=objective).best
    on_grid = max(
        brute_force(game, rule, [(temperature, horizon)], (0, 0), values)
        for rule in rules
        for temperature in np.geomspace(0.011, 300, 90)
    )
    assert best.value >= on_grid - 1e-9
    assert best.value == pytest.approx(
        brute_force(game, best.rule, [(best.T, horizon)], (0, 0), values)
    )


def test_the_long_run_answer_is_useless_by_a_deadline():
    tuning = es.tune(es.games.common_payoff([[10, 0], [0, 8]]), horizon=200, start=(1, 1))
    assert tuning.long_run.T < tuning.best.T
    assert tuning.long_run.value < 0.001 < 0.5 < tuning.best.value


def test_cooling_beats_any_constant_temperature_and_its_value_is_true():
    phi, horizon = np.array([[10, 0], [0, 8]]), 60
    game = es.games.common_payoff(phi)
    tuning = es.tune(game, "log-linear", horizon=horizon, start=(1, 1), cooling=True)
    law = {(1, 1): 1}
    for T in tuning.best.T.temperatures(horizon):
        rows = {
            x: next_profile_law(tuning.best.rule, lambda _, a: float(phi[a]), (2, 2), x, T)
            for x in law
        }
        law = {y: sum(law[x] * rows[x].get(y, 0) for x in law) for y in np.ndindex(2, 2)}
    assert tuning.best.value == pytest.approx(float(law[0, 0]))
    assert tuning.best.value > tuning.rules[0].constant.value


def test_a_simulated_search_is_confirmed_on_fresh_runs(monkeypatch):
    game = es.example("three-radii")
    exact = es.tune(game, "log-linear", horizon=300)
    monkeypatch.setattr(setting, "MOST_CHOICES", 0)
    tuning = es.tune(game, "log-linear", horizon=300)
    best = tuning.best
    truth = brute_force(game, best.rule, [(best.T, 300)], game.start, game.optimum_mask())
    assert abs(best.value - truth) < best.measure.high - best.measure.low
    assert truth > exact.best.value - 0.05
    assert best.value != next(x.value for x in tuning.rules[0].tried if x.T == best.T)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "needs a horizon"),
        ({"horizon": 0}, "at least 1"),
        ({"horizon": 5, "objective": "x"}, "objective"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(es.InputError, match=cause):
        es.tune(es.example("stag-hunt"), **settings)
