import json
import math

import mpmath
import numpy as np
import pytest
from scipy import sparse

import equisel as es
from tests.finite_noise.chains import from_edges, log_error, logit_cube, precise_logs, precise_moves

SPLIT = es.MarkovChain([[1, 0, 0], [0.1, 0.6, 0.3], [0, 0, 1]])


def logit(payoff, T):
    return es.chain(es.games.common_payoff(payoff), es.rules.LogLinear()).at(T)


def test_several_closed_classes_need_a_start():
    P = es.MarkovChain([[1, 0, 0, 0], [0.2, 0.5, 0.3, 0], [0, 0, 0, 1], [0, 0, 1 / 3, 2 / 3]])
    with pytest.raises(es.InputError, match=r"\{0\}, \{2, 3\}.*start"):
        es.stationary(P)
    assert es.stationary(P, 1).values() == pytest.approx([2 / 5, 0, 3 / 20, 9 / 20])
    assert es.stationary(P, 2).values() == pytest.approx([0, 0, 1 / 4, 3 / 4])


def test_irreversible_closed_classes_share_one_solve():
    turn = np.roll(np.eye(3), 1, axis=1)
    matrix = sparse.block_diag([turn, np.roll(np.eye(4), 1, axis=1)])
    law = es.stationary(es.MarkovChain(matrix), {0: 0.6, 4: 0.4})
    assert law.values() == pytest.approx([0.2] * 3 + [0.1] * 4)


def test_a_target_that_may_be_missed_takes_for_ever():
    assert es.hitting_time(SPLIT, 0).values() == [0, math.inf, math.inf]
    assert es.hitting_time(SPLIT, 0).variance.values() == [0, math.inf, math.inf]
    assert es.hitting_time(SPLIT, {0, 2})[1] == pytest.approx(5 / 2)
    assert es.exit_time(SPLIT, 1).variance[1] == pytest.approx(0.6 / 0.4**2)
    assert es.committor(SPLIT, 0, []).values() == pytest.approx([1, 1 / 4, 0])
    first = es.first_hit(SPLIT, 0, start=1)
    assert (first[0], first[2], first.never) == pytest.approx((1 / 4, 0, 3 / 4))
    assert "probability 0.75" in str(first)
    assert json.loads(first.to_json())["never"] == pytest.approx(0.75)
    assert es.first_hit(SPLIT, [0, 2]).values() == pytest.approx([5 / 12, 0, 7 / 12])


def test_one_state_and_all_states():
    P = es.MarkovChain([[1]])
    assert (es.stationary(P)[0], es.hitting_time(P, 0)[0], es.first_hit(P, 0)[0]) == (1, 0, 1)
    assert es.exit_time(P, 0)[0] == math.inf


def test_bad_sets_are_refused():
    with pytest.raises(es.InputError, match="empty"):
        es.hitting_time(SPLIT, [])
    with pytest.raises(es.InputError, match="both hold 2"):
        es.committor(SPLIT, [0, 2], 2)
    with pytest.raises(es.InputError, match="7 is not a state"):
        es.first_hit(SPLIT, 7)


def test_overflow_and_underflow():
    weights = np.exp([4, 0, 0, 2])
    law = es.stationary(logit(np.array([[2, 0], [0, 1]]) + 1e6, 0.5))
    assert law.values() == pytest.approx(weights / weights.sum(), rel=1e-13)
    P = logit([[3, 0], [0, 2]], 0.001)
    assert log_error(es.stationary(P), [0, -3000, -3000, -1000]) < 1
    assert es.hitting_time(P, (0, 0)).log[1, 1] == pytest.approx(2000 + math.log(2), abs=1e-10)


def test_a_long_chain_stays_sparse():
    size = 200_000
    bands = [[0.4] * (size - 1), [0.8] + [0.4] * (size - 2) + [0.6], [0.2] * (size - 1)]
    P = es.MarkovChain(sparse.diags_array(bands, offsets=[-1, 0, 1]))
    assert log_error(es.stationary(P), -math.log(2) * np.arange(1, size + 1)) < 1
    times = es.hitting_time(P, 0)
    assert times.method == "sparse elimination"
    assert times[size - 1] == pytest.approx(5 * (size - 1) - 5, rel=1e-10)


def test_a_step_is_one_revision():
    game = es.games.common_payoff(np.indices((2,) * 4).sum(axis=0))
    times = es.hitting_time(es.chain(game, es.rules.BestReply()).at(T=0), (1, 1, 1, 1))
    assert (times[0, 0, 0, 0], times.unit) == (pytest.approx(25 / 3), "steps")


@mpmath.workdps(700)
def precise_variances(P):
    """Of the time to state 0, by the textbook formula, with digits to spare."""
    moves = precise_moves(P)
    system = mpmath.matrix((np.diag(moves.sum(axis=1)) - moves)[1:, 1:].tolist())
    means = mpmath.lu_solve(system, mpmath.ones(P.size - 1, 1))
    squares = mpmath.lu_solve(system, 2 * means - 1)
    return [
        -np.inf,
        *precise_logs(square - mean**2 for square, mean in zip(squares, means, strict=True)),
    ]


@pytest.mark.parametrize("T", [1, 0.02, 0.001])
def test_variance_agrees_with_mpmath(T):
    P, _ = logit_cube(3, T, conflict=0.3)
    assert log_error(es.hitting_time(P, 0).variance, precise_variances(P)) < 1


@pytest.mark.parametrize(("slip", "escape"), [(-5, -1), (-900, -1), (-900, -400), (-500, -400)])
def test_variance_of_a_nearly_certain_time(slip, escape):
    # The path 3, 2, 1, 0, but for a rare slip from 2 into the trap 4.
    sources, targets = np.array([[3, 2, 2, 1, 4], [2, 1, 4, 0, 1]])
    logs = np.array([0, math.log1p(-math.exp(slip)), slip, 0, escape], dtype=float)
    P = from_edges(5, sources, targets, logs)
    # From 2 or 3 the time is a constant plus, with chance p, a geometric time of mean 1/q.
    with mpmath.workdps(50):
        p, q = mpmath.exp(slip), mpmath.exp(escape)
        variances = [0, 0, *[p * (2 - q) / q**2 - (p / q) ** 2] * 2, (1 - q) / q**2]
        expected = precise_logs(variances)
    assert log_error(es.hitting_time(P, 0).variance, expected) < 1


@pytest.mark.parametrize(
    ("rule", "T", "to_nash", "to_optimum"),
    [("LogLinear", 0.441, 43.6016588, 5.04452937e7), ("Metropolis", 1.764, 102.401196, 2783.08520)],
)
def test_sensor_coverage_on_all_its_states(rule, T, to_nash, to_optimum):
    game = es.example("sensor-coverage")
    P = es.chain(game, getattr(es.rules, rule)()).at(T)
    off = P.states[0]
    assert es.hitting_time(P, game.nash())[off] == pytest.approx(to_nash, rel=1e-8)
    assert es.hitting_time(P, game.optima())[off] == pytest.approx(to_optimum, rel=1e-8)
    first, (one, *others) = es.first_hit(P, game.nash(), off), game.nash()
    assert sum(first.values()) == pytest.approx(1, abs=1e-11)
    assert first[one] == pytest.approx(es.committor(P, one, others)[off], rel=1e-10)


@pytest.mark.parametrize("rule", ["Metropolis", "LogLinear", "NeighbourhoodLogit"])
def test_times_approach_the_heights_of_cycles(rule):
    """Jaleel and Shamma's Theorem 5.1, on a game with no potential."""
    payoffs = np.random.default_rng(5).integers(0, 9, (3, 2, 3, 2))
    chain = es.chain(
        es.games.normal_form(list(payoffs + 3 * payoffs[0])), getattr(es.rules, rule)()
    )
    cycles = [cycle for cycle in es.hierarchy(chain) if cycle.size > 1]
    assert any(0 < cycle.mixing_height < cycle.exit_height < math.inf for cycle in cycles)
    for T in (0.1, 1e-3, 1e-6):
        P = chain.at(T)
        for cycle in cycles:
            inside = P.states.mask(cycle.states)
            if not inside.all():
                exponents = T * np.asarray(es.exit_time(P, inside).log)[inside]
                assert exponents == pytest.approx(cycle.exit_height, abs=8 * T)
            visits = [es.hitting_time(P, ~inside | P.states.mask([x])) for x in cycle.states]
            slowest = T * np.array([times.log for times in visits]).max()
            assert slowest == pytest.approx(cycle.mixing_height, abs=8 * T)
            # It is all but certain that each state is visited before the cycle is left.
            for state in cycle.states if T < 0.1 else []:
                assert np.asarray(es.committor(P, [state], ~inside))[inside] == pytest.approx(1)
