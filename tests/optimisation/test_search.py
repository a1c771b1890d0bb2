"""The search, against listing."""

import numpy as np
import pytest

import equisel as es
from equisel.optimisation.search import search
from equisel.optimisation.search_pairs import pair_walk


def state_found(game, of="welfare", seconds=0.05, seed=0, **options):
    return game.states.decode([search(game, of, seconds, seed, **options)])[0]


@pytest.mark.parametrize("seed", range(5))
def test_finds_the_best_welfare_of_random_tables(seed):
    tables = np.random.default_rng(seed).normal(size=(4, 3, 4, 2, 5))
    game = es.games.normal_form(tables)
    total = tables.sum(axis=0)
    assert state_found(game, seed=seed) == np.unravel_index(total.argmax(), total.shape)


def test_uses_only_allowed_actions_and_ignores_constrained_moves():
    generator = np.random.default_rng(2)
    phi = generator.permutation(125).reshape(5, 5, 5)
    allowed = np.ones((3, 5), bool)
    allowed[range(3), np.unravel_index(phi.argmax(), phi.shape)] = False
    stuck = es.games.constrained(es.games.common_payoff(phi), {0: {a: [] for a in range(5)}})
    assert phi[state_found(stuck, allowed=allowed)] == phi[np.ix_(*allowed)].max()
    only = np.eye(3, 5, dtype=bool)
    assert state_found(stuck, allowed=only) == (0, 1, 2)


def test_moves_a_million_players_to_an_interior_optimum():
    game = es.games.population([[0, 1, 1], [1, 0, 1], [1, 1, 0]], 999_999)
    assert state_found(game) == state_found(game, "potential") == (333_333,) * 3


def test_work_is_counted_and_a_target_ends_it():
    calls = []

    def welfare(profile):
        calls.append(1)
        return float(profile.sum())

    game = es.games.from_welfare(welfare, [3] * 30)
    seconds = 5000 * game.payoff_seconds()
    assert state_found(game, seconds=seconds) == (2,) * 30
    in_full = len(calls)
    assert in_full <= 5000
    calls.clear()
    assert state_found(game, seconds=seconds, target=60) == (2,) * 30
    assert len(calls) < in_full / 5


def test_a_seed_decides_the_result():
    game = es.games.common_payoff(np.random.default_rng(3).normal(size=[2] * 16))
    first, again = ([state_found(game, seconds=1e-5, seed=k) for k in range(4)] for _ in range(2))
    assert first == again
    assert len(set(first)) > 1


def random_network(seed, players, kinds, restricted=False):
    generator = np.random.default_rng(seed)
    weights = np.triu(generator.normal(size=(players, players)), 1)
    A = generator.normal(size=(kinds, kinds))
    sizes = generator.integers(1, kinds + 1, players)
    return es.games.network(
        A + A.T + generator.normal(size=kinds),
        weights + weights.T,
        bias=generator.normal(size=(players, kinds)),
        available=[generator.permutation(kinds)[:size] for size in sizes] if restricted else None,
    )


@pytest.mark.parametrize("restricted", [False, True])
@pytest.mark.parametrize(("players", "kinds"), [(12, 2), (8, 3), (4, 11), (3, 1)])
def test_pairs_are_searched_as_listing_finds(players, kinds, restricted):
    game = random_network(players, players, kinds, restricted)
    assert pair_walk(game, "welfare", None, 0) is not None
    assert state_found(game) == game.optima()[0]
    assert state_found(game, "potential") == game.states[int(game.potential_ticks().argmax())]
    allowed = np.random.default_rng(0).random((players, kinds)) < 0.6
    allowed[:, 0] = True
    is_allowed = allowed[range(players), game.states.vectors(range(game.states.size))].all(axis=1)
    best = np.where(is_allowed, game.welfares(), -np.inf).argmax()
    assert state_found(game, allowed=allowed) == game.states[int(best)]


@pytest.mark.parametrize("kinds", [2, 11])
def test_a_walk_over_pairs_knows_its_value_and_ends_on_a_local_optimum(kinds):
    game = random_network(0, 150, kinds, restricted=True)
    walk = pair_walk(game, "potential", None, 0)
    walk.wander(5.0, 1e-3)
    (best,) = game.states.decode([walk.best_state])
    assert game.scale.value(walk.best_value[0]) == pytest.approx(game.potential(best), 1e-11)
    assert game.is_nash(state_found(game, "potential", 0.002))


def test_annealing_finds_a_planted_colouring_that_climbing_misses():
    generator = np.random.default_rng(0)
    edges = generator.integers(400, size=(4000, 2))
    game = es.games.network(-np.eye(5), edges[edges[:, 0] % 5 != edges[:, 1] % 5])
    climber = pair_walk(game, "welfare", None, 0)
    assert climber.climb(1.0)[1]
    assert climber.value[0] < -100
    assert game.welfare(state_found(game, seconds=0.2, target=0)) == 0


@pytest.mark.slow
def test_finds_the_best_coverage_from_the_sensors_own_gains():
    positions = np.random.default_rng(2).uniform(0, 14, (9, 2))
    game = es.games.sensor_coverage(positions, [0, 3, 5], [0, 8.5, 17], range(15))
    found = search(game, "welfare", 0.01, seed=1)
    assert game.welfare(tuple(found)) == game.welfares().max()


@pytest.mark.slow
def test_annealing_reaches_every_part_of_a_game_too_large_for_the_cache():
    # Each pair has an optimum of 5 and a trap of 4, in which a climb leaves a quarter or more.
    pairs = 9000
    choices = [[[3 * pair], [3 * pair + other]] for pair in range(pairs) for other in (1, 2)]
    game = es.games.resource_allocation(choices, [3, 2, 1] * pairs, "marginal")
    is_best = (search(game, "welfare", 0.2, 0).reshape(10, -1, 2) == (1, 0)).all(axis=2)
    assert is_best.mean(axis=1).min() > 0.85
