"""The one test that ties samplers, matrices and costs together, over every game family and rule.

Each pair is a kernel of its own to compile. So in the quick set every family and every rule appears
in some pair, and all the other pairs are marked slow.
"""

import copy
import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import equisel as es
from equisel.games.families.table import TableGame, TablePlay
from equisel.process.sampling.local_pool import LocalPool
from equisel.rules.choice import Acceptance
from equisel.rules.revision import RevisionRule
from equisel.simulation.game_checks import ConformanceError, check_game

MATRIX = [[3, 0, 1], [1, 2, 0], [0, 1, 5]]
TABLE = es.games.normal_form(np.random.default_rng(0).integers(1, 5, (2, 2, 3)))
GAMES = {
    "table": lambda: TABLE,
    "population": lambda: es.games.population(MATRIX, 6),
    "populations": lambda: es.games.populations(TABLE, (3, 2)),
    "network": lambda: es.games.network(MATRIX, [(0, 1), (1, 2), (1, 3), (3, 4)]),
    "coverage": lambda: es.games.sensor_coverage(
        [[1, 1], [3, 2], [2, 4]], [0, 1, 2], [0, 2, 7], range(6)
    ),
    "congestion": lambda: es.games.congestion(
        [[[0], [1], [0, 2]]] * 3, [[1, 2, 3], 2.5, [0, 1, 4]]
    ),
    "sudoku": lambda: es.games.sudoku("..34 .412 2143 4321"),
    "allocation": lambda: es.example("sensor-allocation"),
    "formation": lambda: es.games.network_formation(3, 0.5, shift=1),
    "constrained": lambda: es.example("constrained"),
    "function": lambda: es.games.from_function(lambda i, a: a[i] * (a.sum() - 2.5), (2, 3, 2)),
    "welfare": lambda: es.games.from_welfare(lambda a: a.sum() % 3, (2, 3, 2)),
}
PAIRS = [
    ("table", "log-linear"),
    ("table", "adaptive-play:memory=2,sample=1"),
    ("table", "payoff-based:exponent=1"),
    ("population", "best-reply:revision=all"),
    ("populations", "log-linear:clocks=1/4"),
    ("network", "fermi:intensity=0.7"),
    ("coverage", "log-linear"),
    ("congestion", "neighbourhood-logit"),
    ("sudoku", "best-reply:ties=stay"),
    ("allocation", "binary-log-linear"),
    ("formation", "reinforcement"),
    ("constrained", "metropolis"),
    ("function", "log-linear:revision=independent,rate=0.4"),
    ("welfare", "fixation"),
]
LEAPING = {"population", "populations", "network"}
RULES = dict.fromkeys(rule for _, rule in PAIRS)
OTHER_PAIRS = [pair for pair in itertools.product(GAMES, RULES) if pair not in PAIRS]
EVERY_CHECK = {"running totals", "fresh runs", "announced moves", "rows", "costs", "sampler"}


@pytest.mark.parametrize(("family", "rule"), PAIRS)
def test_conformance(family, rule):
    passed = es.check_conformance(GAMES[family](), rule, leaps=family in LEAPING)
    on_the_chain = {"rows", "costs", "sampler"} if rule == "reinforcement" else set()
    assert EVERY_CHECK - on_the_chain <= set(passed)


@pytest.mark.slow
@pytest.mark.parametrize(("family", "rule"), OTHER_PAIRS)
def test_the_conformance_of_every_other_pair(family, rule):
    game = GAMES[family]()
    if "clocks" in rule:
        rule = es.rules.LogLinear(clocks=np.arange(len(game.actions)) % 3 + 1)
    try:
        es.rules.parse_rule(rule).dynamics(game)
    except es.InputError as reason:
        pytest.skip(str(reason))
    passed = es.check_conformance(game, rule)
    assert {"running totals", "fresh runs", "announced moves"} <= set(passed)


@pytest.mark.slow
def test_the_pooled_choice_where_a_move_matters_to_few():
    game, rule = (
        es.games.network([[2, 0], [1, 2]], [(0, 1), (1, 2), (3, 4), (4, 11)]),
        "neighbourhood-logit",
    )
    assert isinstance(es.rules.parse_rule(rule).dynamics(game), LocalPool)
    assert "leaps" in es.check_conformance(game, rule)


@pytest.mark.parametrize("name", ["nine-states", "self-assembly"])
def test_a_chain_alone(name):
    assert {"rows", "costs", "sampler"} <= set(es.check_conformance(es.example(name), leaps=False))


class FaultyPlay(TablePlay):
    fault: int

    def move(self, mover, action):
        if self.fault != 0:
            self.index[0] += (action - self.state[mover]) * self.strides[mover]
        self.state[mover] = action

    def payoff(self, mover, action):
        index = self.index[0] + (action - self.state[mover]) * self.strides[mover]
        return self.payoffs[index % len(self.payoffs)]

    def potential(self):
        return self.welfare() * (2 if self.fault == 1 else 1)

    def situation(self, mover):
        return mover if self.fault == 2 else -1

    def influences(self, mover):
        return 1 if self.fault == 3 else self.movers()


@pytest.mark.parametrize(
    ("fault", "words"),
    list(enumerate(["running totals", "potential", "situation keys", "influence"])),
)
def test_a_faulty_game_is_caught(fault, words):
    class FaultyGame(TableGame):
        def play(self):
            play = super().play()
            return FaultyPlay(*(getattr(play, name) for name in play.__dataclass_fields__), fault)

    game = es.games.common_payoff(MATRIX)
    with pytest.raises(ConformanceError, match=f"^{words}"):
        check_game(
            FaultyGame(game.states, game._tables, is_common=True, scale=game.scale),
            np.random.default_rng(0),
        )


def test_a_biased_sampler_is_caught():
    @dataclass(frozen=True)
    class Biased(es.rules.LogLinear):
        def dynamics(self, game):
            tables = game.payoff_ticks()[0].copy()
            tables[0, 0] += 0.5
            return super().dynamics(TableGame(game.states, tables, scale=game.scale))

    with pytest.raises(ConformanceError, match=r"^sampler"):
        es.check_conformance(TABLE, Biased())


@pytest.mark.parametrize("fault", ["rows", "costs"])
def test_a_faulty_chain_is_caught(fault):
    true = es.example("nine-states")
    chain = copy.copy(true)

    def log_factors(T):
        moves, stay = true.log_factors(T)
        if fault == "rows":
            return moves + 0.01, stay
        # The probabilities stay right, but the costs that are declared are twice the true ones.
        return moves + (true.graph.costs * true.graph.scale.beta(T) if T else 0), stay

    chain.log_factors = log_factors
    chain.graph = true.graph.with_weights(true.graph.costs * (2 if fault == "costs" else 1))
    with pytest.raises(ConformanceError, match=f"^{fault}"):
        es.check_conformance(chain)


class FaultyAcceptance(Acceptance):
    fault: int

    def acceptance(self, gain, beta):
        loss = max(0.0, -gain)
        costs = (loss, loss * (1 + np.exp(-beta)), -gain, loss)
        return costs[self.fault], (1.5, 1.0, 1.0, 1.0 * (loss == 0))[self.fault]


@pytest.mark.parametrize(("fault", "words"), [*enumerate(["factors", "costs", "costs", "factors"])])
def test_a_faulty_choice_is_caught_in_a_game_too_large_to_list(fault, words):
    @dataclass(frozen=True)
    class Faulty(RevisionRule):
        def choice(self):
            return FaultyAcceptance(fault)

    with pytest.raises(ConformanceError, match=f"^{words}"):
        es.check_conformance(es.games.population([[4, 0], [3, 3]], 10**6), Faulty())


class CarelessPlay(es.games.Play):
    worth: np.ndarray
    fault: int

    def payoff(self, mover, action):
        if self.fault == 0:
            return self.worth[action + 1]
        if self.fault == 1:
            return self.worth[action] / (1 + self.state[mover])
        if self.fault == 2:
            return np.nan
        self.worth[action] += 1
        return self.worth[action]


@pytest.mark.parametrize(
    ("fault", "words"), [*enumerate(["indices", "offered", "finite", "fixed"])]
)
def test_a_careless_payoff_is_caught(fault, words):
    class Careless(es.games.Game):
        def play(self):
            return CarelessPlay(*self.blank(), np.array([1.0, 2.0]), fault)

    with pytest.raises(ConformanceError, match=f"^{words}"):
        es.check_conformance(Careless(es.games.Profiles([2, 2])), "log-linear")
