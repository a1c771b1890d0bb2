"""The zero-noise limit of learning rules on games."""

import math
import pickle

import numpy as np
import pytest

import equisel as es
from tests.zero_noise.references import algorithm_one, cycles_of, game_costs

RULES = ["LogLinear", "Metropolis", "NeighbourhoodLogit"]


def chain(game, rule="LogLinear"):
    return es.chain(game, getattr(es.rules, rule)())


def random_payoffs(seed, ties, potential):
    generator = np.random.default_rng(seed)
    shape = [(2, 3, 2), (4, 4), (2, 2, 2, 2)][seed % 3]
    tables = [generator.integers(3, size=shape) if ties else generator.random(shape) for _ in shape]
    return tables[:1] * len(shape) if potential else tables


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("potential", [True, False])
@pytest.mark.parametrize("ties", [True, False])
def test_random_games_equal_algorithm_one(ties, potential, rule):
    for seed in range(6):
        payoffs = random_payoffs(seed, ties, potential)
        found = cycles_of(es.hierarchy(chain(es.games.normal_form(payoffs), rule)))
        expected, _ = algorithm_one(game_costs(payoffs, rule))
        assert found.keys() == expected.keys()
        for cycle, heights in expected.items():
            assert found[cycle] == pytest.approx(tuple(map(float, heights)), abs=1e-14)


@pytest.mark.parametrize(
    ("rule", "first", "joining"),
    [
        ("Metropolis", ([1, 3, 5], 13, 9), [(4, 23), (7, 24), (2, 32), (6, 50)]),
        ("LogLinear", ([1, 3, 5], 13, 9), [(4, 23), (7, 24), (2, 32), (6, 50)]),
        ("NeighbourhoodLogit", ([1, 5], 13, 9), [(4, 15), (3, 23), (7, 30), (2, 45), (6, 59)]),
    ],
)
def test_three_sensors(rule, first, joining):
    expected = [first]
    for state, height in [*joining, (0, math.inf)]:
        expected.append((sorted([*expected[-1][0], state]), height, expected[-1][1]))
    found = es.hierarchy(chain(es.example("three-sensors"), rule))
    larger = [cycle for cycle in found if cycle.size > 1]
    assert [(c.indices.tolist(), c.exit_height, c.mixing_height) for c in larger] == expected
    assert found.weakly_reversible == (rule != "NeighbourhoodLogit")


def test_the_nine_states_example_has_the_papers_potential():
    found = es.hierarchy(es.example("nine-states"))
    assert [cycle.potential for cycle in found.level(0)] == [2, 8, 5, 12, 10, 11, 7, 8, 16]


def test_the_exit_height_is_a_max_of_mins():
    found = es.hierarchy(chain(es.games.common_payoff([[2, 0], [1, 3]]), "Metropolis"))
    inside = [(0, 0), (1, 0), (1, 1)]
    assert found.smallest((0, 0), (1, 1)).states == inside
    drops = [found.smallest(x, x).potential - found.altitude(x, (0, 1)) for x in inside]
    assert found.exit_height(inside) == max(drops) == 3


def test_best_reply_is_not_weakly_reversible_though_the_game_has_a_potential():
    found = es.hierarchy(chain(es.games.common_payoff([[0, 1], [3, 2]]), "BestReply"))
    with pytest.raises(es.InputError, match="weakly reversible"):
        found.altitude((0, 0), (1, 1))


def test_tied_neighbours_are_kept_apart():
    result = es.stability(chain(es.games.common_payoff([[1, 1], [0, 2]])))
    assert result.classes == [[(1, 1)]]
    assert result.resistance((0, 0), (1, 1)) == 0


@pytest.mark.parametrize("diagonal", [(3e-12, 2e-12), (3e12, 2e12), (1.000000001, 1)])
def test_the_limit_is_not_faked_by_a_small_temperature(diagonal):
    result = es.stability(chain(es.games.common_payoff(np.diag(diagonal))))
    assert result.stable == [(0, 0)]
    assert result.margin == pytest.approx(diagonal[0] - diagonal[1], rel=1e-6)


def test_a_tie_in_a_large_game_of_floats_is_kept():
    common = np.random.default_rng(0).normal(size=(2,) * 13) * math.pi
    common.flat[[5, 7000]], common.flat[3000] = 20 * math.e, 20 * math.e - 1e-11
    result = es.stability(chain(es.games.common_payoff(common)))
    assert result.stable_indices.tolist() == [5, 7000]
    assert np.asarray(result.height) == pytest.approx(common.max() - common.ravel(), abs=3e-14)
    assert np.asarray(result.distribution)[[5, 7000]] == pytest.approx([0.5, 0.5])


def test_a_population_has_multinomial_masses():
    result = es.stability(chain(es.games.population(np.zeros((2, 2)), 6)))
    assert result.distribution.values() == pytest.approx([math.comb(6, k) / 64 for k in range(7)])


def test_first_order_on_three_sensors():
    result = pickle.loads(pickle.dumps(es.first_order(es.example("three-sensors"))))
    assert [approach.time for approach in result.approaches] == pytest.approx([3.5, 7])
    assert result.to_pandas()["bound"].tolist() == pytest.approx([18, 72])
    assert result.condition is False


def test_theorem_6_2_where_it_holds():
    game = es.games.common_payoff([[8, 0, 1], [2, 7, 3], [4, 5, 6]])
    result = es.first_order(game, [es.rules.Metropolis(), "log-linear"], start=(0, 1))
    assert (result.ratio, result.fewest_actions, result.condition) == (2, 3, True)
    assert [result["log-linear"].time, result[0].time] == pytest.approx([1, 3])


@pytest.mark.parametrize("seed", range(6))
def test_free_paths_are_those_found_by_listing(seed):
    payoffs = random_payoffs(seed, ties=False, potential=True)
    game = es.games.common_payoff(payoffs[0])
    result, listed = es.first_order(game), {}

    def paths(free, x):
        return [[len(free[x]), *rest] for y in free[x] for rest in paths(free, y)] or [[]]

    for rule, approach in zip(RULES, result.approaches, strict=False):
        free = {x: [y for y in r if r[y] == 0] for x, r in game_costs(payoffs, rule).items()}
        listed[rule] = [paths(free, x) for x in free]
        assert approach.shortest.values() == [min(map(len, found)) for found in listed[rule]]
        assert approach.longest.values() == [max(map(len, found)) for found in listed[rule]]
        assert np.max(approach.times) <= approach.bound
    ratios = [
        max(map(len, logit)) / min(map(len, other)) * max(map(max, other)) / min(map(min, logit))
        for logit, other in zip(*listed.values(), strict=True)
        if logit != [[]]
    ]
    assert result.ratio == pytest.approx(max(ratios))


def test_theorem_6_2_is_undefined_with_ties():
    result = es.first_order(es.games.common_payoff([[1, 1, 0], [0, 0, 2]]))
    assert result.condition is None
    assert "profiles tie" in " ".join(str(result).split())


def test_first_order_needs_an_equilibrium():
    pennies = np.array([[1, -1], [-1, 1]])
    with pytest.raises(es.InputError, match="no pure Nash"):
        es.first_order(es.games.normal_form([pennies, -pennies]))


@pytest.mark.parametrize("ties", [True, False])
def test_log_linear_and_metropolis_have_the_same_cycles_under_a_potential(ties):
    for seed in range(6):
        assert es.shared_cycles(es.games.normal_form(random_payoffs(seed, ties, True))).identical


@pytest.mark.parametrize("seed", range(6))
def test_shared_cycles_are_the_intersection(seed):
    payoffs = random_payoffs(seed, ties=seed % 2, potential=False)
    shared = es.shared_cycles(
        es.games.normal_form(payoffs), [getattr(es.rules, r)() for r in RULES]
    )
    expected = [algorithm_one(game_costs(payoffs, rule))[0] for rule in RULES]
    assert {frozenset(cycles[0]) for cycles in shared} == set.intersection(*map(set, expected))
    for cycles, heights in zip(shared, shared.exit_heights.T, strict=True):
        assert all(cycle.states == cycles[0].states for cycle in cycles)
        assert heights == pytest.approx([float(one[frozenset(cycles[0])][0]) for one in expected])
    assert len(shared.to_pandas()) == len(shared)


def test_huge_inexact_payoffs_with_no_cost_anywhere():
    game = es.games.normal_form([np.array([[2, 0, 3]]) * np.pi * 1e17, np.ones((1, 3)) * 1e18])
    assert es.stability(es.chain(game, es.rules.LogLinear())).stable == list(game.states)


def test_first_order_takes_a_random_start():
    game = es.example("three-sensors")
    found = es.first_order(game, start="random")[0]
    assert found.time == pytest.approx(np.mean(found.times.values()))
