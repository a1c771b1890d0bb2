"""Agents in a plain loop, against the exact chain."""

import math

import numpy as np
import pytest

import equisel as es
from equisel.simulation.conformance import misfit

TABLES = np.array([[[3, 1, 2], [1, 2.5, 2]], [[1, 2, 2], [3, 1, 1.5]]])
GAME = es.games.normal_form(TABLES)
MOVES = {0: [0, 1], 1: [0, 1, 2], 2: [1, 2]}
RUNS = 1500
T = 0.8


def options(profile, player):
    return TABLES[0][:, profile[1]] if player == 0 else TABLES[1][profile[0]]


def revise(agents, generator, together, constrained):
    profile = [agent.action for agent in agents]
    for player in range(2) if together else [generator.integers(2)]:
        payoffs = options(profile, player)
        if constrained and player == 1:
            payoffs = {action: payoffs[action] for action in MOVES[profile[1]]}
        agents[player].step(payoffs)


def earn(agents, tables=TABLES):
    earned = tables[:, agents[0].action, agents[1].action]
    for agent, payoff in zip(agents, earned, strict=True):
        agent.step(payoff)


def counts(rule, play, read="action", T=T):
    generator = np.random.default_rng(0)
    seen = np.zeros((2, 3), int)
    for _ in range(RUNS):
        agents = [rule.agent(size, T, start=0, seed=generator) for size in (2, 3)]
        play(agents, generator)
        seen[tuple(getattr(agent, read) for agent in agents)] += 1
    return seen.ravel()


def exact(game, rule, steps, T=T):
    law = es.distribution(es.chain(game, rule).at(T), (0, 0), steps)
    return [law[state] for state in GAME.states]


@pytest.mark.parametrize(
    ("name", "constrained"),
    [
        ("log-linear", False),
        ("metropolis", True),
        ("binary-log-linear:revision=independent,rate=0.3", False),
        ("best-reply:revision=all,ties=stay", False),
    ],
)
def test_revising_agents_follow_the_chain(name, constrained):
    rule = es.rules.parse_rule(name)
    game = es.games.constrained(GAME, {1: MOVES}) if constrained else GAME

    def play(agents, generator):
        for _ in range(3):
            revise(agents, generator, rule.revision != "one", constrained)

    seen = counts(rule, play)
    assert misfit(seen, exact(game, rule, 3)) > 1e-3
    assert misfit(seen, exact(game, rule, 3, T / 3)) < 1e-3


def test_payoff_based_agents_follow_the_chain():
    rule = es.rules.PayoffBased(0.5)
    seen = counts(rule, lambda agents, _: [earn(agents) for _ in range(5)], "baseline")
    assert misfit(seen, exact(GAME, rule, 4)) > 1e-3
    assert misfit(seen, exact(GAME, rule, 4, T / 2)) < 1e-3


def test_moody_agents_follow_the_chain():
    rule = es.rules.MardenYoungPao(1)
    game = es.games.normal_form(TABLES / 4)
    seen = counts(rule, lambda agents, _: [earn(agents, TABLES / 4) for _ in range(4)], T=0.4)
    assert misfit(seen, exact(game, rule, 4, 0.4)) > 1e-3
    assert misfit(seen, exact(game, rule, 4, 0.3)) < 1e-3


@pytest.mark.slow
def test_reinforcing_agents_follow_the_simulation():
    rule = es.rules.Reinforcement(0.5, 0.3, offset=4)
    seen = counts(rule, lambda agents, _: [earn(agents) for _ in range(3)], T=None)
    final = es.simulate(GAME, rule, steps=4, start=(0, 0), runs=200_000, seed=0).final
    assert misfit(seen, np.bincount(final @ [3, 1]) / len(final)) > 1e-3


@pytest.mark.parametrize("name", ["log-linear", "binary-log-linear", "metropolis", "best-reply"])
@pytest.mark.parametrize("T", [0, 0.01, 1, math.inf])
def test_probabilities_are_a_row_of_the_chain(name, T):
    payoffs = [0.1 + 0.2, 0.3, -1, 0.25]
    rule = es.rules.parse_rule(name)
    P = es.chain(es.games.common_payoff(payoffs), rule).at(T)
    for current in range(4):
        row = np.asarray(es.distribution(P, (current,), 1))
        assert rule.probabilities(payoffs, current, T) == pytest.approx(row, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: es.rules.LogLinear().probabilities([1, 2], 2, 1), "0 to 1"),
        (lambda: es.rules.LogLinear().probabilities([1, math.nan], 0, 1), "finite"),
        (lambda: es.rules.LogLinear().agent(2), "give the noise"),
        (lambda: es.rules.LogLinear().agent(2, 1).step(3), "list of the actions' payoffs"),
        (lambda: es.rules.LogLinear().agent(2, 1, start=0).step({1: 3}), "the present 0"),
        (lambda: es.rules.PayoffBased().agent(2, 1), "give the exponent"),
        (lambda: es.rules.PayoffBased(1).agent(2, 1).step([1, 2]), "one finite number"),
        (lambda: es.rules.Reinforcement(step=0.1).agent(2).step(-1), "positive payoffs"),
        (lambda: es.rules.Fermi(1).probabilities([1, 2], 0, 1), "copies others"),
        (lambda: es.rules.NeighbourhoodLogit().agent(2, 1), "has no agent"),
        (lambda: es.rules.MardenYoungPao(3).agent(2, 1).step(1), "not including 1"),
    ],
)
def test_misuse_is_refused_with_the_cause(call, cause):
    with pytest.raises(es.InputError, match=cause):
        call()


@pytest.mark.parametrize("rule", [es.rules.PayoffBased(3), es.rules.MardenYoungPao(3)])
def test_a_rule_with_memory_has_no_probabilities_and_names_its_agent(rule):
    with pytest.raises(es.InputError, match="does not decide its next; use `agent`"):
        rule.probabilities([0.1, 0.2], 0, T=1)
