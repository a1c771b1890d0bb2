from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import log

import equisel as es
from tests.literal import log_row, next_profile_law

RULES = [
    es.rules.LogLinear(),
    es.rules.Metropolis(),
    es.rules.BinaryLogLinear(),
    es.rules.NeighbourhoodLogit(),
    es.rules.BestReply(),
    es.rules.LogLinear(revision="independent"),
]


def potentials(game, rule):
    stability = es.stability(es.chain(game, rule))
    return [stability.potential[state] for state in game.states]


def test_constraints_lead_log_linear_learning_away_from_the_optimum():
    game = es.example("constrained")
    chain = es.chain(game, "log-linear")
    stability = es.stability(chain)
    assert potentials(game, "log-linear") == [28, 19, 10, 18, 29, 29]
    assert list(stability.stable) == [("U", "R")]
    assert stability.resistance(("U", "R"), ("D", "L")) == 18
    assert stability.resistance(("D", "L"), ("U", "R")) == 10
    assert es.stationary(chain.at(T=1))["U", "R"] == pytest.approx(0.99896, abs=5e-6)


def test_binary_or_unconstrained_learning_finds_it():
    game = es.example("constrained")
    assert potentials(game, "binary-log-linear") == [19, 19, 10, 9, 29, 29]
    assert potentials(game.unconstrained(), "log-linear") == [19, 19, 10, 9, 29, 29]
    gibbs = np.exp([0, 0, 9, 10, -10, -10])
    law = es.stationary(es.chain(game, "binary-log-linear").at(T=1))
    assert np.asarray(law) == pytest.approx(gibbs / gibbs.sum(), rel=1e-12)


@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_every_rule_keeps_to_the_allowed_moves(seed, rule):
    generator, shape = np.random.default_rng(seed), (4, 2, 3)
    tables = generator.integers(0, 4, (3, *shape))
    moves = {
        player: {
            action: generator.permutation(shape[player])[: generator.integers(3)].tolist()
            for action in range(shape[player])
            if generator.random() < 0.8
        }
        for player in (2, 0)
    }

    def allowed(player, action):
        return sorted({action, *moves.get(player, {}).get(action, range(shape[player]))})

    game = es.games.constrained(es.games.normal_form(tables), moves)
    matrix = es.chain(game, rule).at(T=0.7)
    for state in game.states[::5]:
        law = next_profile_law(rule, lambda i, x: int(tables[i][x]), shape, state, 0.7, allowed)
        assert log_row(matrix, state) == pytest.approx({x: float(log(p)) for x, p in law.items()})


def test_nash_equilibria_are_against_every_action():
    hills = es.games.common_payoff([[1], [0], [2]])
    game = es.games.constrained(hills, {0: {0: [1], 2: [1]}})
    assert game.nash() == [(2, 0)]
    assert game.local_equilibria() == [(0, 0), (2, 0)]
    assert game.is_local_equilibrium((0, 0), strict=True)
    assert not game.is_nash((0, 0))


def test_a_second_constraint_adds_to_the_first():
    game = es.games.constrained(es.example("constrained"), {"1": {"L": ["R"], "M": ["L"]}})
    assert [game.allowed(1, action) for action in "LMR"] == [["L"], ["L", "M"], ["M", "R"]]
    assert game.allowed(0, "U") == ["U", "D"]
    assert game.play().most_choices(1) == 2
    assert game.unconstrained().allowed(1, "L") == ["L", "M", "R"]


def test_equal_keys_promise_equal_choices_and_gains():
    line, ring = {0: [1], 1: [0, 2], 2: [1]}, {0: [1], 1: [2], 2: [0]}
    free = es.games.network([[3, 0, 1], [1, 2, 0], [0, 1, 5]], [(0, 1), (1, 2), (2, 3), (3, 0)])
    game = es.games.constrained(free, {0: line, 1: ring, 2: dict(line)})
    play, menus, holders = game.play(), {}, defaultdict(set)
    for state in game.states:
        play.state[:] = state
        play.reset()
        for player in range(4):
            choices = [play.choice(player, option) for option in range(play.choices(player))]
            menu = state[player], [(action, play.payoff(player, action)) for action in choices]
            assert menus.setdefault(play.situation(player), menu) == menu
            holders[play.situation(player)].add(player)
    assert min(menus) >= 0
    assert set(map(frozenset, holders.values())) == set(map(frozenset, [{0, 2}, {1}, {3}]))


def test_a_files_text_keys_name_numbered_actions():
    game = es.games.constrained(es.example("two-by-three"), {"1": {"0": [1]}})
    assert game.allowed(1, 0) == [0, 1]


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ({2: {}}, "no player 2"),
        ({0: {"X": ["S"]}}, "no action 'X'"),
        ({0: {"S": ["X"]}}, "no action 'X'"),
        ({0: {"S": "H"}}, "needs a list"),
        ({0: {}, "0": {}}, "twice"),
        ([["S"]], "moves must be"),
    ],
)
def test_bad_moves_are_refused_with_the_cause(moves, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.constrained(es.example("stag-hunt"), moves)


def test_a_population_cannot_be_constrained():
    with pytest.raises(es.InputError, match="counts"):
        es.games.constrained(es.example("population"), {})
