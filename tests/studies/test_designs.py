import itertools
import json
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from equisel.optimisation import solve
from equisel.studies.designs import prices
from equisel.studies.designs.smoothness import equilibrium_floor
from equisel.studies.yardstick import yardstick_of

CHOICES = [[["hill"], ["vale"]], [["hill"], ["vale"]], [["hill"], ["ford"]]]
VALUES = {"hill": 12, "vale": 3, "ford": 2}
SCENARIO = f"""format_version = 1
eps = 0.01
horizon = 30
[game]
kind = "resource-allocation"
choices = {json.dumps(CHOICES)}
values = {{ hill = 12, vale = 3, ford = 2 }}
[designs.equal]
utility = "equal"
[designs.marginal]
"""


def designs(choices=CHOICES, values=VALUES):
    return {x: es.games.resource_allocation(choices, values, x) for x in ("equal", "marginal")}


def mean_welfare(game, T, steps):
    """Log-linear learning from a random start, by its definition."""
    states = list(game.states)
    P = np.zeros((len(states),) * 2)
    for (row, x), player in itertools.product(enumerate(states), range(3)):
        options = [(*x[:player], action, *x[player + 1 :]) for action in (0, 1)]
        weights = np.exp([game.payoffs(y)[player] / T for y in options])
        P[row, list(map(states.index, options))] += weights / weights.sum() / 3
    return (np.linalg.matrix_power(P, steps) @ game.welfares()).mean()


def test_designs_are_ranked_by_the_objective_and_not_by_their_payoffs():
    games = designs()
    comparison = es.compare(games, "log-linear", T=0.3, horizon=30)
    assert (comparison.ranking, comparison.best_welfare) == (["marginal", "equal"], 17)
    for row, (name, game) in zip(comparison.rows(), games.items(), strict=True):
        expected = mean_welfare(game, 0.3, 30)
        assert comparison[name]["log-linear"].welfare_at_horizon.value == pytest.approx(expected)
        assert (row["design"], row["shortfall"]) == (name, pytest.approx(17 - expected))
        assert comparison[name].price_of_anarchy.low == 17 / min(map(game.welfare, game.nash()))
        assert comparison[name].price_of_stability.high == 17 / max(map(game.welfare, game.nash()))
    assert comparison["equal"].stable_welfares == ((12, 12),)
    assert "under equal, the stable states are 5 short of the optimum" in comparison.verdict[1]
    assert "&lt;b&gt;" in es.html_report(es.compare({"<b>": games["equal"]}, horizon=5))


def test_tuning_picks_the_design_whose_best_is_best():
    tuning = es.tune(designs(), "log-linear", horizon=30, objective="welfare")
    assert tuning.ranking == ["marginal", "equal"]
    for name, game in designs().items():
        best = tuning[name].best
        assert best.value >= max(mean_welfare(game, T, 30) for T in (0.1, 0.5, 2, 8)) - 1e-9
    assert "use the design marginal" in str(tuning)
    assert set(tuning.to_pandas()["design"]) == {"marginal", "equal"}


def test_a_scenario_holds_designs_for_python_and_the_commands(tmp_path, equisel):
    path = tmp_path / "cover.toml"
    path.write_text(SCENARIO)
    expected = es.compare(designs(), eps=0.01, horizon=30)
    assert es.compare(es.load(path), T=1 / math.log(100), horizon=30).ranking == expected.ranking
    assert equisel("compare", path).out == f"{expected}\n"
    apart = [f"{path}:design={name}" for name in ("equal", "marginal")]
    assert json.loads(equisel("compare", *apart, "--json").out)["ranking"] == apart[::-1]
    assert json.loads(equisel("tune", path, "--json").out)["best"]["design"] == "marginal"
    assert "FILE:design=equal" in equisel("stable", path).err
    path.write_text(SCENARIO + "frozen = { 0 = 1 }")
    assert es.load(path, parameters={"design": "marginal"}).actions[0] == [1]


@pytest.mark.parametrize("copies", [1, 20])
def test_games_without_one_objective_are_refused(copies):
    game = designs(CHOICES * copies)["equal"]
    for other, cause in [
        (designs(CHOICES * copies, VALUES | {"ford": 2.000001})["equal"], "not have one objective"),
        (game.frozen({0: 0}), "players or actions"),
        (game.named("", (0,) * 3 * copies), "different states"),
    ]:
        with pytest.raises(es.InputError, match=cause):
            es.compare({"one": game, "other": other})


@pytest.mark.slow
def test_designs_for_a_crowd_are_compared_exactly_on_its_counts():
    roads = [
        ("s", "a", [0, 0.1]),
        ("a", "t", 7),
        ("s", "b", 7),
        ("b", "t", [0, 0.1]),
        ("a", "b", 0),
    ]
    games = {
        str(x): es.games.road_congestion(roads, [("s", "t", 60)], tolls=x)
        for x in (None, "marginal")
    }
    comparison = es.compare(games, "log-linear", T=0.1, horizon=2000)
    splits = [(a, b) for a in range(61) for b in range(61 - a)]
    best = min(7 * (a + b) + ((60 - a) ** 2 + (60 - b) ** 2) / 10 for a, b in splits)
    assert (comparison.exact, comparison.ranking) == (True, ["marginal", "None"])
    assert comparison["None"].price_of_anarchy.low == pytest.approx(720 / best)
    assert comparison["marginal"].stable_welfares == ((-best, -best),)


def test_an_optimum_that_is_also_stable_is_solved_for_once(monkeypatch):
    solved = []
    unlisted = solve._without_listing
    monkeypatch.setattr(solve, "_without_listing", lambda x: solved.append(x.of) or unlisted(x))
    choices = [[[site], [site + 1]] for site in range(30)]
    with es.patience(1):
        comparison = es.compare(designs(choices, range(1, 32)), "log-linear", 1, 5, brief=True)
    # Only equal shares have a potential of their own.
    assert solved == ["welfare", "potential"]
    assert comparison["marginal"][0].stable == [(1,) * 30]


def random_game(seed):
    generator = np.random.default_rng(seed)
    menus = [[generator.permutation(4)[:2].tolist() for _ in range(3)] for _ in range(3)]
    choices = [*menus, *menus[:2]]
    table = np.sort(generator.integers(1, 9, (4, 5)))
    shares = generator.integers(-2, 9, (4, 5))
    payoffs = generator.integers(1, 9, (3, 3))
    graph = nx.gnm_random_graph(5, 7, seed)
    return [
        lambda: es.games.resource_allocation(choices, table, "equal"),
        lambda: es.games.resource_allocation(choices, table * math.pi).frozen({0: 1}),
        lambda: es.games.resource_allocation(choices, table, shares),
        lambda: es.games.congestion(choices, table),
        lambda: es.games.congestion(choices, table, tolls=shares),
        lambda: es.games.network(payoffs + payoffs.T, graph, bias=abs(shares.T[:, :3])),
    ][seed % 6]()


@pytest.mark.slow
@given(st.integers(0, 10**6))
def test_the_bounds_for_large_games_hold_the_true_prices(seed):
    game = random_game(seed)
    worst = min(map(game.welfare, game.nash()))
    for vector in game.states.vectors([seed % game.states.size, game.welfares().argmax()]):
        assert -math.inf < equilibrium_floor(game, vector) <= worst
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prices, "can_list", lambda game: False)
        found = prices.prices_of(yardstick_of(game, 1, 0), [], 1e-5, seed)
    for bounds, price in zip(
        found, (game.price_of_anarchy(), game.price_of_stability()), strict=True
    ):
        assert bounds.low * (1 - 1e-14) <= price <= bounds.high * (1 + 1e-14)


def test_the_floor_is_as_high_as_the_theorems_on_covering_and_cuts():
    generator = np.random.default_rng(0)
    choices = [[generator.permutation(90)[:3].tolist() for _ in range(3)] for _ in range(40)]
    cut = es.games.network([[0, 1], [1, 0]], nx.complete_bipartite_graph(9, 30))
    for game in (*designs(choices, [1] * 90).values(), cut):
        best = es.optimum(game)
        assert equilibrium_floor(game, game.states.encode(best.state)) >= best.value / 2


def test_no_design_loses_by_the_noise_that_was_chosen_for_it():
    choices = [[["hill"], ["vale"]]] * 3
    values = {"hill": 10, "vale": 4}
    games = {x: es.games.resource_allocation(choices, values, x) for x in ("equal", "marginal")}
    alone = [es.compare(game, "log-linear", horizon=3000) for game in games.values()]
    assert alone[0][0].welfare_at_horizon.value > alone[1][0].welfare_at_horizon.value
    comparison = es.compare(games, "log-linear", horizon=3000)
    assert comparison.ranking == ["marginal", "equal"]
    assert comparison["marginal"].T == alone[0].T < alone[1].T
