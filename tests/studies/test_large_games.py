"""`compare` by simulation, held against exact answers on games that it is not let list."""

import math
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import equisel as es
from benchmarks.coverage import coverage
from equisel.studies import setting
from equisel.studies.trials import Sample, Trials
from equisel.studies.yardstick import Yardstick, yardstick_of

TRAPPED = es.games.common_payoff([[10, 0], [0, 8]]).named("", (1, 1))


@pytest.fixture
def unlisted(monkeypatch):
    def compare(game, *arguments, patience=1, **options):
        with monkeypatch.context() as patch, es.patience(patience):
            patch.setattr(setting, "MOST_CHOICES", 0)
            comparison = es.compare(game, *arguments, **options)
            return comparison, " ".join(str(comparison).split())

    return compare


def median_steps(P, targets, start):
    times = np.arange(20_000)
    return times[es.hitting_curve(P, targets, start, times) >= 0.5][0]


def test_estimates_cover_the_truth(unlisted):
    game = es.example("three-radii")
    exact = es.compare(game, T=1.5, horizon=30)
    estimated, words = unlisted(game, T=1.5, horizon=30)
    assert estimated.best_welfare == exact.best_welfare
    assert "(proved)" in words
    best, first = exact.best_welfare, game.welfare(game.start)
    for truth, guess in zip(exact.outcomes, estimated.outcomes, strict=True):
        truths = {name: x.value for name, x in truth.measures().items() if x}
        for name, share in [("90", 0.9), ("99", 0.99), ("optimum", 1)]:
            there = game.welfares() >= first + share * (best - first)
            truths[f"median_time_to_{name}"] = median_steps(truth.played, there, game.start)
        truths["median_time_to_rest"] = median_steps(truth.played, game.nash_mask(), game.start)
        del truths["long_run_at_optimum"]
        for name, value in truths.items():
            estimate = guess.measures()[name]
            # Twice the interval, so that two dozen checks all pass.
            assert 2 * estimate.low - estimate.value <= value, name
            assert value <= 2 * estimate.high - estimate.value, name


def test_a_longer_way_never_takes_less_time(unlisted):
    # Here 99% of the way is all of it, so only luck tells the two medians apart.
    game = es.example("three-radii")
    for seed in range(4):
        for outcome in unlisted(game, T=1.5, brief=True, seed=seed)[0].outcomes:
            times = [outcome.measures()[f"median_time_to_{x}"] for x in (90, 99, "optimum")]
            assert times[0].value <= times[1].value <= times[2].value
            assert all(time.low <= time.value <= time.high for time in times)


def test_a_poor_temperature_is_named_with_a_better_one(unlisted):
    comparison, words = unlisted(TRAPPED, "log-linear", T=0.5, horizon=200)
    assert "Temperature 0.5 is a poor one" in words
    constant, cooled = comparison[0].alternatives
    for candidate in (constant, cooled):
        chain = es.chain(TRAPPED, "log-linear")
        truth = es.distribution(chain, (1, 1), 200, T=candidate.T)[0, 0]
        assert truth > 0.5
        assert candidate.at_optimum.value == pytest.approx(truth, abs=0.1)


def test_a_good_temperature_is_left_alone(unlisted):
    game = es.games.common_payoff([[3, 2], [2, 1]])
    assert "No other temperature" in unlisted(game, "log-linear", T=0.01, horizon=100)[1]


def test_runs_that_are_cut_off_bound_the_first_equilibrium(unlisted):
    # Noise keeps play off the good equilibrium for long, and the few runs that rest are unlucky.
    game = es.games.network([[2, 0], [0, 3]], nx.cycle_graph(14))
    exact = es.compare(game, "log-linear", T=6)[0]
    (outcome,) = unlisted(game, "log-linear", T=6, brief=True, patience=0.03)[0].outcomes
    assert 0 < outcome.first_welfare.cut_off < outcome.first_welfare.samples
    assert outcome.first_welfare.low < exact.first_welfare.value < outcome.first_welfare.high
    assert outcome.time_to_nash.lower_bound


def test_what_is_unknown_is_said_with_its_remedy(unlisted):
    game = es.games.network([[2, 0], [0, 3]], nx.complete_graph(40)).named("", (0,) * 40)
    comparison, words = unlisted(game, "log-linear", T=4, horizon=1e100, patience=0.2)
    assert comparison[0].median_time_to_optimum.lower_bound
    assert comparison[0].welfare_at_horizon is None
    assert "How long play takes to come 90% of the way" in words
    assert "--patience 2," in words
    assert "shorter horizon" in words


@pytest.mark.slow
@pytest.mark.parametrize(("clocks", "stable"), [(None, 2), ([1] * 100, 101)])
def test_payoffs_that_lead_away_from_the_optimum_are_blamed(clocks, stable):
    game = es.games.congestion([[[0], [1]]] * 100, [lambda users: users, 100])
    with es.patience(1):
        comparison = es.compare(game, es.rules.LogLinear(clocks=clocks))
    assert comparison.best_welfare == -7500
    assert comparison[0].stable_count == stable
    assert "The payoffs lead play away from the optimum" in comparison.verdict[0]
    assert "at most -9901" in comparison.verdict[0]


@pytest.mark.slow
def test_every_kind_of_interval_covers():
    for name, held in coverage(432).items():
        assert (np.mean(held) >= 0.93) != ("Student" in name), name


def test_the_best_is_never_below_what_a_run_has_seen():
    poor = Yardstick(TRAPPED, (1, 1), 8.0, math.inf, False)
    trials = Trials(poor, 1.0, 0)
    sample = Sample(trials, es.rules.LogLinear(), 3.0, 200).extend(50)
    assert (trials.yardstick.state, trials.yardstick.value) == ((0, 0), 10)
    assert sample.chance_at_best().value == (sample.welfare == 10).mean()


def test_work_stops_near_its_allowance_and_longer_runs_go_on_from_there():
    game = es.games.network([[2, 0], [0, 3]], nx.complete_graph(40)).named("", (0,) * 40)
    trials = Trials(yardstick_of(game, 1, 0), 1.0, 0)
    sample = Sample(trials, es.rules.LogLinear(), 9.0, 1e250, {"welfare": 4680}, 0.01).extend(4)
    assert 0.5 < sample.seconds / 0.04 < 1.6
    before = sample.steps
    sample.lengthen(4)
    assert (sample.steps > 2 * before).all()


def test_threads_and_executors_change_nothing(unlisted):
    game = es.example("three-radii")
    with ThreadPoolExecutor(2) as pool:
        places = [{"threads": 1}, {"threads": 3}, {"executor": pool}]
        texts = {unlisted(game, T=0.3, patience=0.3, **place)[1] for place in places}
    assert len(texts) == 1


RING = es.games.network([[3, 0], [0, 2]], nx.cycle_graph(40))


def words_of(game, *arguments, **options):
    with es.patience(0.5):
        return " ".join(str(es.compare(game, *arguments, **options)).split())


@pytest.mark.slow
def test_noisy_payoffs_select_no_state():
    words = words_of(es.games.noisy(RING, 2))
    assert "top of the potential" not in words
    assert "stable states unknown unknown" in words


@pytest.mark.slow
def test_play_is_not_said_to_be_led_away_from_an_optimum_that_is_stable():
    words = words_of(es.games.network(np.ones((2, 2)), nx.cycle_graph(40)).with_welfare(RING))
    assert "play ends up at every state" in words
    assert "lead play away" not in words


@pytest.mark.slow
def test_longer_runs_are_no_remedy_for_a_player_frozen_at_random():
    words = words_of(es.games.constrained(RING, {0: {0: [], 1: []}, 7: {0: [], 1: []}}))
    assert "Give a start" in words
    assert "times as far" not in words


@pytest.mark.slow
def test_steps_that_hold_many_revisions_are_pointed_out():
    words = words_of(RING, ["log-linear", "log-linear:revision=all"])
    assert "Under log-linear:revision=all, every player has a chance to revise" in words
