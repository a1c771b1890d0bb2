import itertools
import json
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import equisel as es
from tests.games.definitions import switched

seeds = st.integers(0, 10**6)


def moves(tables):
    """Each move, as the two profiles, the mover and its gain."""
    for x in np.ndindex(tables.shape[1:]):
        for player, count in enumerate(tables.shape[1:]):
            for y in {switched(x, player, action) for action in range(count)} - {x}:
                yield x, y, player, tables[player][y] - tables[player][x]


def kind_by_linear_programs(tables):
    """The unknowns are the potential of each profile, and then 1 / weight for each player."""
    size, players = tables[0].size, len(tables)
    rises, gains = [], []
    for x, y, player, gain in moves(tables):
        rise = np.zeros(tables.shape[1:])
        rise[y], rise[x] = 1, -1
        rises.append(rise.ravel())
        gains.append(gain * np.eye(players)[player])
    rises, gains = np.array(rises), np.array(gains)
    for kind, most in (("exact", 1), ("weighted", None)):
        bounds = [(None, None)] * size + [(1, most)] * players
        system = {"A_eq": np.hstack([rises, -gains]), "b_eq": np.zeros(len(rises))}
        if linprog(np.zeros(size + players), bounds=bounds, **system).success:
            return kind
    least_rise = np.sign(gains.sum(axis=1))
    kept = least_rise >= 0
    ordinal = linprog(np.zeros(size), -rises[kept], -least_rise[kept], bounds=(None, None))
    return "ordinal" if ordinal.success else "none"


def gains_around(game, cycle):
    gains = []
    for here, there in itertools.pairwise([*cycle, cycle[0]]):
        (mover,) = (player for player in range(len(here)) if here[player] != there[player])
        gains.append(game.payoffs(there)[mover] - game.payoffs(here)[mover])
    return gains


@settings(max_examples=100)
@given(seeds, st.sampled_from([(2, 2), (2, 3), (2, 2, 2), (3, 1, 2)]), st.integers(0, 3))
def test_the_kind_of_potential_matches_linear_programs(seed, shape, damage):
    generator = np.random.default_rng(seed)
    phi, weights = generator.integers(0, 4, shape), generator.integers(1, 3, len(shape))
    tables = np.array([weight * phi for weight in weights])
    tables.flat[generator.integers(tables.size, size=damage)] += generator.integers(-3, 4, damage)
    game = es.games.normal_form(tables / 10)
    facts = es.info(game)
    assert facts.potential == kind_by_linear_programs(tables)
    if facts.potential == "weighted":
        scaled = [table.astype(object) / w for table, w in zip(tables, facts.weights, strict=True)]
        assert es.games.normal_form(scaled).has_potential()
    if facts.potential != "exact":
        gains = gains_around(game, facts.witness.cycle)
        assert sum(gains) == pytest.approx(facts.witness.gain)
        assert facts.witness.gain > 0
        assert facts.potential != "none" or min(gains) >= 0


@given(seeds)
def test_weights_are_found_in_floats(seed):
    generator = np.random.default_rng(seed)
    phi, weights = generator.random((3, 2, 3)), np.array([1, *generator.uniform(1.5, 9, 2)])
    tables = [w * phi + generator.random(phi.shape).take([0], i) for i, w in enumerate(weights)]
    assert es.info(es.games.normal_form(tables)).weights == pytest.approx(weights, rel=1e-12)
    tables[1][2, 1, 2] += 1e-9
    assert es.info(es.games.normal_form(tables)).potential == "ordinal"


def test_weights_that_fit_each_pair_must_fit_the_triangle():
    a, b, c = np.indices((2, 2, 2))
    tables = np.array([a * b + a * c, 2 * a * b + b * c, a * c + b * c])
    assert es.info(es.games.normal_form(tables)).potential == kind_by_linear_programs(tables)
    assert kind_by_linear_programs(tables) != "weighted"


@pytest.mark.parametrize(
    ("matrix", "by_payoff", "by_risk"),
    [
        ([[4, 0], [0, 3]], 0, 0),
        ([[3, 0], [1, 1]], 0, 0),
        ([[4, 0], [3, 3]], 0, 1),
        ([[0.3, 0], [0.1, 0.2]], 0, None),
        ([[1, 0], [0, 1]], None, None),
        ([[6, 0, 0], [5, 7, 5], [0, 5, 8]], 2, 2),
        ([[3, 2, 0], [0, 3, 2], [2, 0, 3]], None, None),
    ],
)
def test_payoff_and_risk_dominance(matrix, by_payoff, by_risk):
    pair = es.info(es.games.symmetric(matrix))
    crowd = es.info(es.games.population(matrix, 9))
    for action, name in ((by_payoff, "payoff_dominant"), (by_risk, "risk_dominant")):
        counts = tuple(9 * (k == action) for k in range(len(matrix)))
        assert getattr(pair, name) == (None if action is None else (action, action))
        assert getattr(crowd, name) == (None if action is None else counts)


def test_risk_dominance_multiplies_the_two_players_losses():
    facts = es.info(es.games.normal_form([[[9, 0], [0, 4]], [[1, 0], [0, 3]]]))
    assert (facts.risk_dominant, facts.payoff_dominant) == ((1, 1), None)


def test_matching_pennies_has_nothing():
    facts = es.info(es.games.normal_form([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]))
    assert (facts.potential, len(facts.witness.cycle), facts.nash) == ("none", 4, [])
    assert facts.price_of_anarchy is None
    assert "undefined: the game has no pure equilibrium" in str(facts)


def test_a_price_needs_welfares_of_one_sign():
    facts = es.info(es.games.symmetric([[1, -5], [2, -1]]))
    assert facts.price_of_stability is None
    assert "not both gains or both costs" in str(facts)


def test_the_command(equisel):
    assert "Price of anarchy: 6/5 = 1.2" in equisel("info", "congestion").out
    document = json.loads(equisel("info", "sensor-allocation", "--json").out)
    assert (document["nash"]["count"], document["potential"]) == (2, "exact")
    assert sorted(set(document["local"]["welfare"])) == [2.25, 3, 3.5]
    assert equisel("info", "nine-states").code == 2
    assert "would list" in equisel("info", "sudoku", "--exhaustive").err


def test_the_result_pickles_and_makes_a_table():
    facts = pickle.loads(pickle.dumps(es.info(es.games.network_formation(3, 0.5))))
    table = facts.to_pandas()
    assert table.welfare.tolist() == [4.5, 4.5, 4, 4, 4]
    assert table.strict.tolist() == table.optimal.tolist() == [True, True, False, False, False]
    assert facts.anarchy == Fraction(9, 8)


def test_of_a_large_game_it_says_only_what_it_can_show():
    game = es.games.network_formation(8, 0.5)
    facts = es.info(game)
    assert (facts.enumerated, facts.optima, facts.price_of_anarchy) == (False, None, None)
    assert facts.potential == "none"
    gains = gains_around(game, facts.witness.cycle)
    assert min(gains) >= 0
    assert sum(gains) == facts.witness.gain > 0
    assert len(facts.nash) > len(facts.strict) > 0
    assert all(nx.is_strongly_connected(nx.DiGraph(game.links(x))) for x in facts.nash)
    assert all(len(game.links(x)) == 8 for x in facts.strict)


def test_a_large_sparse_network_gives_its_own_witness():
    graph = nx.empty_graph(5000)
    graph.add_edge(7, 4000)
    game = es.games.network([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], graph)
    facts = es.info(game)
    assert facts.potential == "not exact"
    assert sum(gains_around(game, facts.witness.cycle)) == facts.witness.gain > 0


@pytest.mark.slow
def test_a_search_never_claims_a_potential():
    def payoff(i, x, weight):
        return (1 + weight * i) * 0.1 * x[i] * x.sum()

    for weight, kind in ((0, "unknown"), (1, "not exact")):
        game = es.games.from_function(lambda i, x, w=weight: payoff(i, x, w), [2] * 30)
        assert es.info(game).potential == kind
    assert es.info(es.example("sudoku")).potential == "exact"


@pytest.mark.parametrize(
    ("second", "kind"),
    [([[1, 0, 0], [0, 2, 2]], "weighted"), ([[1, 0, 0], [0, 2, 2.1]], "ordinal")],
)
def test_two_populations_have_the_potential_of_their_players(second, kind):
    pair = np.array([[[3, 0, 0], [0, 2, 2]], second])
    facts = es.info(es.games.populations(pair, (1, 2)))
    first = (pair[0][:, :, np.newaxis] + pair[0][:, np.newaxis]) / 2
    others = np.broadcast_arrays(first, pair[1][:, :, np.newaxis], pair[1][:, np.newaxis])
    players = es.info(es.games.normal_form(np.array(others)))
    assert facts.potential == players.potential == kind
    assert facts.weights == (players.weights and players.weights[:2])
