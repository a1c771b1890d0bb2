import itertools
import math
import pickle
from collections import defaultdict
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import equisel as es
from tests.literal import log_row, next_profile_law

RULES = [
    "log-linear",
    "metropolis",
    "binary-log-linear",
    "best-reply",
    "best-reply:ties=stay",
    "neighbourhood-logit",
    "log-linear:revision=all",
    "log-linear:revision=independent,rate=0.3",
    "best-reply:revision=all",
    "best-reply:revision=independent,ties=stay",
]


def assert_same_law(log_probabilities, law):
    assert log_probabilities.keys() == law.keys()
    for target, probability in law.items():
        expected = float(mpmath.log(probability))
        assert log_probabilities[target] == pytest.approx(expected, rel=1e-13, abs=1e-13)


@pytest.mark.parametrize("temperature", [0.7, 0.001])
@pytest.mark.parametrize("name", RULES)
def test_a_table_game_follows_the_definition(name, temperature):
    rule, shape = es.rules.parse_rule(name), (2, 3, 1, 2)
    tables = np.random.default_rng(1).integers(0, 4, (4, *shape)) / 2
    chain = es.chain(es.games.normal_form(tables), rule).at(temperature)
    for profile in np.ndindex(shape):
        law = next_profile_law(rule, lambda i, a: tables[i][a], shape, profile, temperature)
        assert_same_law(log_row(chain, profile), law)


@pytest.mark.parametrize("temperature", [0.7, 0.001])
@pytest.mark.parametrize("name", RULES)
def test_a_population_is_its_players_counted(name, temperature):
    rule, size = es.rules.parse_rule(name), 3
    matrix = [[3, 0, 1], [2, 2, 0], [1, 1, 2]]
    chain = es.chain(es.games.population(matrix, size), rule).at(temperature)

    def payoff(player, profile):
        against_all = sum(matrix[profile[player]][other] for other in profile)
        return (against_all - matrix[profile[player]][profile[player]]) / (size - 1)

    def counts(profile):
        return tuple(map(profile.count, range(3)))

    for profile in itertools.combinations_with_replacement(range(3), size):
        law = defaultdict(int)
        for target, p in next_profile_law(rule, payoff, (3,) * size, profile, temperature).items():
            law[counts(target)] += p
        assert_same_law(log_row(chain, counts(profile)), law)


def test_noiseless_play_keeps_only_free_moves():
    chain = es.chain(es.games.common_payoff([[0.1 + 0.2, 0.3], [0, 1]]), "log-linear").at(0)
    assert log_row(chain, (0, 0)) == pytest.approx({(0, 0): math.log(0.75), (0, 1): math.log(0.25)})


def test_irrational_payoffs_tie_within_rounding():
    root = math.sqrt(2)
    game = es.games.common_payoff([root * root * math.pi, 2 * math.pi, 1])
    assert es.chain(game, "best-reply").graph.costs.tolist() == [0, 1, 0, 1, 0, 0]


def test_a_count_of_mistakes_does_not_tie_at_the_size_of_the_payoffs():
    matrix = np.array([[3, 3, 3], [0, 0, 0], [3, 1, 0]])
    small, large = (
        es.chain(es.games.population(size * matrix, 4), "best-reply:revision=all,ties=stay")
        for size in (1, math.pi * 1e17)
    )
    assert not large.game.scale.exact
    assert small.graph.costs.tolist() == large.graph.costs.tolist()


@pytest.mark.parametrize(
    "rule",
    [es.rules.LogLinear("independent", rate=Fraction(1, 3)), es.rules.PayoffBased(Fraction(5, 2))],
)
def test_a_fraction_survives_the_rules_name(rule):
    assert es.rules.parse_rule(rule.name) == rule


def test_a_chain_is_built_on_first_use_and_refused_when_too_large():
    chain = es.chain(es.games.population(np.eye(9), 10**6), "log-linear")
    with pytest.raises(es.TooLargeError, match="simulate"):
        chain.at(1)


def test_a_chain_survives_pickling():
    chain = es.chain(es.games.symmetric([[3, 0], [1, 1]], "SH"), "metropolis")
    before = log_row(chain.at(1), ("S", "H"))
    assert log_row(pickle.loads(pickle.dumps(chain)).at(1), ("S", "H")) == before
