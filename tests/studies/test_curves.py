import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import equisel as es
from equisel.studies import setting
from equisel.studies.comparing import curves


@pytest.fixture(scope="module")
def comparison():
    return es.compare(es.example("three-radii"), "log-linear", T=1.5, horizon=50)


def test_a_stay_at_a_lone_optimum_is_geometric():
    comparison = es.compare(es.games.common_payoff([[3, 0], [0, 2]]), "metropolis", T=0.1)
    curve = curves.stay_at_optimum(comparison, comparison[0])
    leaving = math.exp(-30) / 2
    assert curve.values == pytest.approx(np.exp(curve.times * math.log1p(-leaving)), abs=1e-10)


@pytest.mark.parametrize(
    "curve",
    [
        curves.arrival_at_nash,
        curves.stay_at_optimum,
        lambda *both: curves.welfare_over_time(*both)[0],
    ],
)
def test_simulated_curves_follow_the_exact_ones(comparison, curve):
    exact = curve(comparison, comparison[0])
    estimate = curve(comparison, replace(comparison[0], played=None))
    shared = estimate.times <= exact.times[-1]
    truth = np.interp(estimate.times, exact.times, exact.values)
    assert exact.low is None
    assert (estimate.high - estimate.low).max() < np.ptp(exact.values) / 3
    assert (abs(truth - estimate.values) <= estimate.high - estimate.low)[shared].all()


def test_a_line_too_long_to_solve_goes_on_past_the_time_to_the_optimum(monkeypatch):
    comparison = es.compare(es.example("three-radii"), "log-linear", T=0.4)
    (outcome,) = comparison.outcomes
    monkeypatch.setattr(curves, "_SMALL_CHAIN", 0)
    curve, spread = curves.welfare_over_time(comparison, outcome)
    assert curve.times[-1] > outcome.time_to_optimum.value > 10 * outcome.time_to_nash.value
    assert len(spread) == len(curve.times)
    game = comparison.game
    truth = es.expectations(outcome.played, game.start, curve.times, game.welfares())
    assert (abs(truth - curve.values) <= curve.high - curve.low + 1e-9).all()


def test_a_horizon_past_the_range_of_integers_is_drawn():
    game = es.games.common_payoff([[3, 0], [0, 2]])
    comparison = es.compare(game, "log-linear", T=0.05, horizon=1e30, start=(1, 1))
    curve, _ = curves.welfare_over_time(comparison, comparison[0])
    assert curve.values[[0, -1]] == pytest.approx([2, 3])


def test_the_temperatures_around_zero_follow_the_payoffs_scale():
    comparison = es.compare(es.games.common_payoff([[3e-9, 0], [0, 2e-9]]), "log-linear", T=0)
    assert max(curves.time_against_temperature(comparison, comparison[0])) < 2e-9


def test_the_slope_against_inverse_temperature_is_the_traps_depth():
    game = es.games.common_payoff([[3, 0], [0, 2]])
    comparison = es.compare(game, "log-linear", T=0.05, start=(1, 1))
    times = curves.time_against_temperature(comparison, comparison[0])
    assert (times[0.025].log - times[0.05].log) / 20 == pytest.approx(2)


def test_no_line_joins_times_that_are_only_lower_bounds(monkeypatch):
    monkeypatch.setattr(setting, "MOST_CHOICES", 0)
    ring = es.games.network([[2, 0], [0, 3]], nx.complete_graph(40)).named("", (0,) * 40)
    with es.patience(0.1):
        comparison = es.compare(ring, "log-linear", T=1, brief=True)
    axes = comparison.plot("temperature").axes[0]
    (line,) = (line for line in axes.lines if line.get_label() == "log-linear")
    assert np.isnan(line.get_ydata()).all()
    assert sum(line.get_marker() == "^" for line in axes.lines) == 6
