"""A user's rule sees gains, costs and beta in the payoffs' own units."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import equisel as es
from equisel.rules.choice import Acceptance, Weights
from equisel.rules.revision import RevisionRule

HUNT = es.games.symmetric([[4.01, 0], [3, 3]])
CAP = 10.0


class Curved(Acceptance):
    cap: float
    power: float

    def acceptance(self, gain, beta):
        return min(self.cap, max(0.0, -gain) ** self.power), 1 / (1 + math.exp(-beta))


@dataclass(frozen=True)
class Curving(RevisionRule):
    cap: float = math.inf
    power: float = 1.0

    def choice(self):
        return Curved(float(self.cap), float(self.power))


class SquaredRegret(Weights):
    def weight(self, menu, option, beta):
        return (menu.best - menu.gains[option]) ** 2, 1.0


@dataclass(frozen=True)
class Regretful(RevisionRule):
    def choice(self):
        return SquaredRegret()


def test_costs_that_are_not_proportional_to_losses():
    assert es.stability(es.chain(HUNT, Curving(cap=10))).stable == [(1, 1)]
    assert es.stability(es.chain(HUNT, Curving(cap=1))).stable == [(0, 0), (1, 1)]
    squared = es.stability(es.chain(HUNT, Curving(power=2)))
    assert squared.resistance((1, 1), (0, 0)) == 9
    assert squared.resistance((0, 0), (1, 1)) == 1.0201


def test_the_matrix_is_in_the_payoffs_units():
    P = es.chain(HUNT, Curving(power=2)).at(2.0).to_dense()
    assert P[0, 1] == pytest.approx(math.exp(-1.0201 / 2) / (1 + math.exp(-1 / 2)) / 4, rel=1e-13)


@pytest.mark.parametrize("unit", [Fraction(1, 10), math.pi])
def test_sums_of_costs_tie(unit):
    # Leaving (0,) takes losses of 3 and 4, and leaving (3,) one of 5: their squares add up alike.
    path = {0: {0: [1], 1: [0, 2], 2: [1, 3], 3: [2]}}
    game = es.games.constrained(es.games.common_payoff([k * unit for k in (7, 4, 0, 5)]), path)
    assert es.stability(es.chain(game, Curving(power=2))).stable == [(0,), (3,)]


def test_a_cost_that_would_be_lost_is_refused():
    game = es.games.common_payoff([0, 1e-9, math.pi])
    with pytest.raises(es.InputError, match="span too many digits"):
        es.stability(es.chain(game, Curving(power=2)))


def test_the_sampler_is_in_the_payoffs_units():
    runs = es.simulate(HUNT, Curving(power=2), 2.0, steps=1, start=(0, 0), runs=20_000, seed=0)
    leaving = math.exp(-1.0201 / 2) / (1 + math.exp(-1 / 2)) / 2
    assert runs.final.any(axis=1).mean() == pytest.approx(leaving, abs=0.012)


@pytest.mark.slow
@pytest.mark.parametrize("revision", ["one", "independent"])
def test_weights_in_a_population(revision):
    game = es.games.population([[4.01, 0, 1], [3, 3, 0.5], [0, 1, 2]], 4)
    assert "sampler" in es.check_conformance(game, Regretful(revision))
    P = es.chain(es.games.common_payoff([0, 0.5, 1.5]), Regretful()).at(2.0).to_dense()
    weights = np.exp(-np.array([2.25, 1, 0]) / 2)
    assert P[0] == pytest.approx(weights / weights.sum(), rel=1e-13)


def test_a_rule_whose_global_has_changed_is_refused(monkeypatch):
    class Capped(Acceptance):
        def acceptance(self, gain, beta):
            return min(CAP, max(0.0, -gain)), 1.0

    Capped()
    monkeypatch.setitem(globals(), "CAP", 1.0)
    with pytest.raises(es.InputError, match="reads `CAP`"):
        Capped()


class NeverWorse(Acceptance):
    def acceptance(self, gain, beta):
        return (np.inf if gain < 0 else 0.0), 1.0


@dataclass(frozen=True)
class Climbing(RevisionRule):
    def choice(self):
        return NeverWorse()


@pytest.mark.slow
@pytest.mark.parametrize("revision", ["one", "independent"])
@pytest.mark.parametrize("family", ["symmetric", "population"])
def test_an_option_of_infinite_cost_is_no_move(family, revision):
    sizes = [4] * (family == "population")
    game = getattr(es.games, family)([[3, 0, 1], [1, 2, 0], [0, 1, 5]], *sizes)
    chain = es.chain(game, Climbing(revision))
    noiseless = es.chain(game, es.rules.Metropolis(revision)).at(0)
    np.testing.assert_allclose(chain.at(1).to_dense(), noiseless.to_dense(), rtol=1e-12)
    assert len(chain.graph.targets) == len(noiseless.targets)
    assert "sampler" in es.check_conformance(game, Climbing(revision), leaps=False)


@pytest.mark.parametrize("cap", [[1.0], np.ones(1)])
def test_a_setting_that_cannot_be_hashed_is_refused_with_its_remedy(cap):
    with pytest.raises(es.InputError, match="as a tuple"):
        es.compare(HUNT, Curving(cap=cap), T=1)
