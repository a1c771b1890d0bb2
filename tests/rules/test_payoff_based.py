import math

import numpy as np
import pytest

import equisel as es
from equisel.rules import PayoffBased
from tests.literal import log_row
from tests.process.literal_memory import payoff_based_law, same_law

LINE = {0: [0, 1], 1: [0, 1, 2], 2: [1, 2]}
THREE = es.games.common_payoff(np.array([4, 0, 2, 3])[np.indices((2, 2, 2)).sum(axis=0)])


@pytest.mark.parametrize("temperature", [0.7, 0.001])
@pytest.mark.parametrize(
    ("shape", "exponent", "constrained"),
    [((2, 3), 1.25, False), ((2, 3), math.pi, True), ((2, 1, 2), 2, False)],
)
def test_the_chain_follows_the_definition(shape, exponent, constrained, temperature):
    tables = np.random.default_rng(3).integers(0, 5, (len(shape), *shape)) / 2
    game = es.games.normal_form(tables)
    game = es.games.constrained(game, {1: LINE}) if constrained else game

    def allowed(player, action):
        return LINE[action] if constrained and player == 1 else range(shape[player])

    chain = es.chain(game, PayoffBased(exponent)).at(temperature)
    for state in chain.states:
        law = payoff_based_law(lambda i, a: tables[i][a], allowed, state, exponent, temperature)
        assert same_law(log_row(chain, state), law)


@pytest.mark.parametrize(
    ("exponent", "mass"), [(1, 1), (2.999, 1), (3, 1 / 3), (0.1 * 30, 1 / 3), (3.001, 0), (None, 0)]
)
def test_frequent_experiments_select_wrongly(exponent, mass):
    law = es.stability(es.chain(THREE, PayoffBased(exponent))).distribution
    assert (law[1, 1, 1], law[0, 0, 0]) == pytest.approx((mass, 1 - mass))


@pytest.mark.parametrize(("exponent", "mass"), [(1, 16 / 45), (8.9, 16 / 45), (9.1, 0), (None, 0)])
def test_the_two_by_three_game(exponent, mass):
    law = es.stability(es.chain(es.example("payoff-based"), PayoffBased(exponent))).distribution
    assert (law["U", "R"], law["D", "L"]) == pytest.approx((mass, 1 - mass))


@pytest.mark.parametrize("seed", range(12))
def test_the_default_selects_as_binary_log_linear_does(seed):
    generator, shape = np.random.default_rng(seed), [(3, 3), (2, 2, 2)][seed % 2]
    tables = generator.integers(0, 9, (len(shape), *shape))
    if seed % 3:
        # A potential game in which the others can change a player's payoff by far more.
        aside = [30 * table.take([0], axis=player) for player, table in enumerate(tables)]
        tables = [tables[0] + own for own in aside]
    game = es.games.normal_form(tables)
    expected = es.stability(es.chain(game, "binary-log-linear")).stable
    assert es.stability(es.chain(game, PayoffBased())).stable == expected


def test_the_rate_of_experiments_is_reported(equisel):
    assert PayoffBased().exponent_for(THREE) == 5
    assert PayoffBased().experiment_rate(THREE, T=0.5) == pytest.approx(math.exp(-10))
    assert "exp(-25/T)" in equisel("stable", "payoff-based").out


@pytest.mark.parametrize("size", [1, 1e18, math.e * 1e17])
def test_an_experiment_is_never_free(size):
    indifferent = es.games.symmetric([[0, size], [0, size]])
    assert len(es.stability(es.chain(indifferent, PayoffBased())).classes) == 4
    with pytest.raises(es.InputError, match="cannot be told from 0"):
        es.stability(es.chain(indifferent, PayoffBased(size * 1e-17)))


def test_a_large_game_needs_an_exponent():
    with pytest.raises(es.InputError, match="exponent=10"):
        PayoffBased().dynamics(es.games.population(np.eye(5), 1000))


@pytest.mark.parametrize("exponent", [0, -1, math.inf, math.nan, "2", True])
def test_bad_exponents_are_refused(exponent):
    with pytest.raises(es.InputError, match="exponent"):
        PayoffBased(exponent)


def test_the_sampler_conforms():
    table = es.games.normal_form(np.random.default_rng(0).integers(0, 3, (2, 2, 3)))
    assert {"sampler", "leaps"} <= set(es.check_conformance(table, PayoffBased(1)))
