import json
import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import equisel as es
from equisel.cli.main import main
from equisel.optimisation import solve
from equisel.optimisation.maximisers import maximisers
from equisel.process.potential_maximisers import selects_maximisers, stable_maximisers
from equisel.rules.names import parse_rule

RULES = ["log-linear", "metropolis", "binary-log-linear", "neighbourhood-logit"]


def coverage(sensors):
    side = round(20 * math.sqrt(sensors / 15))
    positions = np.random.default_rng(1).uniform(0, side, (sensors, 2)).round(2)
    return es.games.sensor_coverage(positions, [0, 3, 5], [0, 8, 17], range(side + 1))


@pytest.mark.parametrize(
    ("sensors", "welfare"),
    [(50, 845), (200, 3475), pytest.param(1000, 17288, marks=pytest.mark.slow)],
)
def test_coverage_is_proved(sensors, welfare):
    game = coverage(sensors)
    best = es.optimum(game)
    assert (best.value, best.bound, best.proved) == (welfare, welfare, True)
    assert game.welfare(best.state) == welfare


@pytest.mark.slow
def test_the_sensor_field_is_proved_and_counted():
    result = es.stability(es.chain(es.example("sensor-field"), "metropolis"))
    assert (result.optimum.value, result.proved) == (pytest.approx(72.872), True)
    assert (result.count, result.is_counted, len(set(result.stable))) == (1440, True, 1000)
    shared = {(1, 9), (2, 1), (2, 10), (7, 9), (8, 9)}
    assert {frozenset(state) - shared for state in result.stable} == {
        frozenset({cell}) for cell in [(2, 8), (3, 9)]
    }
    assert len(set(map(result.chain.game.welfare, result.stable))) == 1


def test_like_drivers_are_counted_by_a_multinomial():
    game = es.games.congestion([[[0], [1]]] * 10_000, [lambda users: users, 4000])
    found = maximisers(game, "potential")
    assert found.is_counted
    assert found.count == math.comb(10_000, 3999) + math.comb(10_000, 4000)
    assert game.loads(es.optimum(game).state) == {0: 2000, 1: 8000}


def test_the_colourings_of_a_long_ring_are_counted():
    found = maximisers(es.games.network(1 - np.eye(3), nx.cycle_graph(101)))
    assert (found.count, found.is_counted, found.optimum.value) == (2**101 - 2, True, 202)
    assert len(set(found.states)) == 1000


def test_a_minimum_cut_agrees_with_networkx():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20, periodic=True))
    bias = np.random.default_rng(0).integers(0, 2**40, (400, 2))
    flows = nx.DiGraph(graph)
    nx.set_edge_attributes(flows, 2**38, "capacity")
    for node, (first, second) in enumerate(bias.tolist()):
        flows.add_edge("source", node, capacity=first)
        flows.add_edge(node, "sink", capacity=second)
    expected = 800 * 2**38 + bias.sum() - nx.minimum_cut_value(flows, "source", "sink")
    best = es.optimum(es.games.network(2**38 * np.eye(2), graph, bias=bias), "potential")
    assert (best.value, best.proved, best.method) == (expected, True, "a minimum cut")


@pytest.mark.slow
def test_a_spin_glass_with_inexact_weights_has_two_mirrored_optima():
    graph = nx.random_regular_graph(5, 70, seed=0)
    weights = np.random.default_rng(0).normal(size=len(graph.edges))
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    found = maximisers(es.games.network([[1, -1], [-1, 1]], graph))
    assert (found.optimum.proved, found.count, found.is_counted) == (True, 2, True)
    assert (np.sum(found.states, axis=0) == 1).all()


def test_a_huge_population_meets_its_closed_form():
    found = maximisers(es.games.population(1 - np.eye(3), 3 * 10**6 + 1))
    assert (found.count, found.is_counted) == (3, True)
    assert found.states[0] == (10**6, 10**6, 10**6 + 1)


@pytest.mark.parametrize("cost", [-1, 0, 0.5, 3, 4])
def test_network_formation_knows_its_optimum(cost):
    game = es.games.network_formation(4, cost)
    vectors, is_all = game.own_maximisers("welfare")
    assert set(game.states.decode(vectors)) <= set(game.optima())
    assert not is_all or len(game.optima()) == 1
    assert es.optimum(es.games.network_formation(12, cost)).proved


def test_a_huge_penalty_does_not_hide_a_gap_of_one():
    def game(penalty):
        rng = np.random.default_rng(0)
        menus = [rng.choice(30, (4, 2), replace=False).tolist() for _ in range(25)]
        costs = [[*sorted(rng.integers(1, 5, 3).tolist()), *[penalty] * 22] for _ in range(30)]
        return es.games.congestion(menus, costs)

    mild, harsh = es.optimum(game(1000)), es.optimum(game(10**11))
    assert (harsh.value, harsh.proved, mild.proved) == (mild.value, True, True)


def test_a_game_without_structure_is_searched_and_says_so():
    with es.patience(0.05):
        best = es.optimum(es.games.from_welfare(sum, [2] * 40))
    assert (best.value, best.bound, best.proved) == (40, math.inf, False)
    assert "not proved" in str(best)
    assert json.loads(best.to_json())["bound"] == "inf"


def test_only_what_the_start_can_reach_counts():
    game = es.games.constrained(coverage(50), {0: {0: [], 1: [], 2: []}, 1: {0: [1], 1: [0]}})
    start = (2, 0, *[0] * 48)
    best = es.optimum(game, start=start)
    assert best.proved
    assert best.state[0] == 2
    assert best.state[1] < 2
    assert best.value < es.optimum(game).value == 845


def test_terms_that_are_not_the_games_are_refused(monkeypatch):
    game, other = coverage(50), coverage(50).structure("welfare")
    monkeypatch.setattr(type(game), "structure", lambda *_: replace(other, unary=other.unary + 1))
    with pytest.raises(es.InputError, match="does not add up"):
        es.optimum(game)


def test_bad_arguments_are_refused():
    with pytest.raises(es.InputError, match="'welfare' or 'potential'"):
        es.optimum(coverage(50), "profit")
    with pytest.raises(es.games.NoPotentialError):
        es.optimum(es.games.normal_form([np.eye(2), 1 - np.eye(2)]), "potential")


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_that_claims_the_maximisers_has_them_as_its_stable_states(rule):
    rng = np.random.default_rng(0)
    rule = parse_rule(rule)
    path = {0: [1], 1: [0, 2], 2: [1, 3], 3: [2]}
    for _ in range(20):
        free = es.games.common_payoff(rng.integers(0, 9, (4, 4)))
        for game in (free, es.games.constrained(free, {0: path, 1: path})):
            found = stable_maximisers(game, rule)
            assert (found is None) == (game is not free and rule.name == "log-linear")
            assert found is None or found.states == es.stability(es.chain(game, rule)).stable


def test_no_claim_is_made_without_reversible_moves_and_one_reviser():
    free = es.games.common_payoff([[1, 0], [0, 2]])
    frozen = es.games.constrained(free, {0: {0: [], 1: []}})
    assert not selects_maximisers(free, es.rules.LogLinear(revision="all"))
    assert not selects_maximisers(free, es.rules.BestReply())
    assert not selects_maximisers(es.games.constrained(free, {0: {1: []}}), es.rules.Metropolis())
    assert not selects_maximisers(frozen, es.rules.Metropolis())
    assert stable_maximisers(frozen, es.rules.LogLinear(), (0, 1)).states == [(0, 0)]


def test_the_commands_answer_past_listing(capsys):
    for command in ("optimum", "stable"):
        with pytest.raises(SystemExit, match="0"):
            main([command, "sudoku", "--patience", "5", "--json"])
    best, stable = map(json.loads, capsys.readouterr().out.splitlines())
    assert (best["value"], best["proved"], stable["count"]) == (0, True, 1)
    assert stable["stable"] == [best["state"]]


def test_huge_rewards_do_not_cost_the_solver_any_ties(monkeypatch):
    reward = [[math.pi / 3, 1e9, math.e / 11], [1e9, math.log(2), math.sqrt(1.7)]]
    game = es.games.sensor_allocation(reward, 3, [1, 1], mobility=None)
    monkeypatch.setattr(solve, "_QUICK_LISTING", -1)
    monkeypatch.setattr(solve, "_by_elimination", lambda *arguments: None)
    assert maximisers(game).count == len(game.optima()) == 114


def test_every_convention_of_a_wide_grid_is_found():
    with es.patience(0.5):
        found = maximisers(es.games.network(np.eye(3), nx.grid_2d_graph(30, 30)))
    assert found.states == [(action,) * 900 for action in range(3)]


def test_no_digit_is_printed_that_a_penalty_blurs():
    costs = [lambda users: 1e9 if users == 1 else math.pi / users, math.e]
    words = es.optimum(es.games.congestion([[[0], [1]]] * 40, costs)).summary()
    printed = words.split(" is ")[1].split(",")[0]
    assert printed == f"{-math.pi:.{len(printed) - 3}f}"


def test_a_negative_seed_is_refused():
    with pytest.raises(es.InputError, match="seed"):
        es.optimum(es.example("stag-hunt"), seed=-1)


def test_stable_states_past_listing_can_be_saved(tmp_path):
    ring = es.games.network([[3, 0], [0, 2]], nx.cycle_graph(60))
    es.save(es.stability(es.chain(ring, "log-linear")), tmp_path / "stable.json")
    table = es.load(tmp_path / "stable.json").to_pandas()
    assert table.to_dict("list") == {"state": [(0,) * 60], "proved": [True]}
