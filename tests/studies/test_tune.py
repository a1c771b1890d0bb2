import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.numerics.budget import allowed_seconds
from equisel.studies import setting
from equisel.studies.tuning import exact as tune_exact
from tests.literal import next_profile_law


def brute_force(game, rule, temperatures, horizon, start, values):
    """The objective at each temperature, by dense powers."""
    chain = es.chain(game, rule)
    matrices = np.array([np.asarray(chain.at(T)) for T in temperatures])
    return np.linalg.matrix_power(matrices, horizon)[:, game.states.index(start)] @ values


@settings(max_examples=6)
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
    grid = np.geomspace(0.011, 300, 90)
    on_grid = max(brute_force(game, rule, grid, horizon, (0, 0), values).max() for rule in rules)
    assert best.value >= on_grid - 1e-9
    assert best.value == pytest.approx(
        brute_force(game, best.rule, [best.T], horizon, (0, 0), values)[0]
    )


def test_the_long_run_answer_is_useless_by_a_deadline():
    tuning = es.tune(es.games.common_payoff([[10, 0], [0, 8]]), horizon=200, start=(1, 1))
    assert tuning.long_run.T < tuning.best.T
    assert tuning.long_run.value < 0.001 < 0.5 < tuning.best.value


def test_cooling_beats_any_constant_temperature_and_its_value_is_true():
    phi, horizon = np.array([[10, 0], [0, 8]]), 65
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


def test_cooling_is_exact_over_any_horizon():
    game = es.games.common_payoff([[10, 0], [0, 9]])
    tuning = es.tune(game, "metropolis", horizon=12 * 10**8, start=(1, 1), cooling=True)
    law = np.array([0, 0, 0, 1.0])
    for T in tuning.best.T.temperatures(12):
        law = law @ np.linalg.matrix_power(np.asarray(es.chain(game, "metropolis").at(T)), 10**8)
    assert tuning.exact
    assert tuning.best.value == pytest.approx(law[0] / law.sum(), rel=1e-6)


def test_tiny_chances_are_told_apart():
    game = es.games.population([[3, 0], [2, 2]], 60)
    best = es.tune(game, "log-linear", horizon=100, start=(0, 60)).best
    grid = np.geomspace(0.1, 1e4, 30)
    on_grid = brute_force(game, best.rule, grid, 100, (0, 60), game.optimum_mask()).max()
    assert 1e-20 > best.value >= on_grid > 0


def test_a_chance_past_the_range_of_floats_is_tuned_by_its_logarithm():
    game = es.games.population([[1, 1], [0, 0]], 800)
    tuning = es.tune(game, "log-linear", horizon=800, start=(0, 800))
    assert tuning.best.measure.log == pytest.approx(math.lgamma(801) - 800 * math.log(800))
    assert "e-346" in str(tuning)
    assert "cannot" not in str(tuning)


def test_a_horizon_past_the_budget_is_refused_with_the_patience_it_needs():
    with pytest.raises(es.TooLargeError, match=r"would take about .* es.patience"):
        es.tune(es.example("torus"), horizon=1e10)


@pytest.mark.slow
@pytest.mark.parametrize(("horizon", "cooling"), [(60, True), (10**6, False)])
def test_the_solves_of_an_exact_search_share_the_patience(horizon, cooling, monkeypatch):
    allowed = []

    def watched(solve):
        def call(*arguments):
            found = solve(*arguments)
            allowed.append(allowed_seconds())
            return found

        return call

    for name in ("evolve", "expectations", "stationary"):
        monkeypatch.setattr(tune_exact, name, watched(getattr(tune_exact, name)))
    game = es.example("three-radii")
    with es.patience(1):
        tuning = es.tune(game, "log-linear", horizon=horizon, cooling=cooling)
    assert tuning.exact
    assert 0.5 < sum(allowed) <= 1


def test_the_coarse_search_follows_a_peak_past_its_grid(monkeypatch):
    game = es.example("rock-paper-scissors")
    fine = es.tune(game, "log-linear", horizon=200).best
    monkeypatch.setattr(tune_exact, "_temperatures", lambda *_: [0.1, 0.2, 0.4])
    assert es.tune(game, "log-linear", horizon=200).best.value == pytest.approx(fine.value)


def test_an_optimum_out_of_reach_is_said_to_be(monkeypatch):
    game = es.games.common_payoff(np.indices((2,) * 4).sum(axis=0)).named("", (0,) * 4)
    assert "cannot be at the optimum so soon" in " ".join(str(es.tune(game, horizon=3)).split())
    monkeypatch.setattr(setting, "MOST_CHOICES", 0)
    tuning = es.tune(game, ["metropolis", "log-linear"], horizon=3)
    assert "goes by mean welfare" in " ".join(str(tuning).split())
    assert tuning.best.rule.name == "log-linear"


def test_a_simulated_search_is_confirmed_on_fresh_runs(monkeypatch):
    game = es.example("three-radii")
    exact = es.tune(game, "log-linear", horizon=300)
    monkeypatch.setattr(setting, "MOST_CHOICES", 0)
    tuning = es.tune(game, "log-linear", horizon=300)
    best = tuning.best
    (truth,) = brute_force(game, best.rule, [best.T], 300, game.start, game.optimum_mask())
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
