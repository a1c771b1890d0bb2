"""A huge penalty neither merges other payoffs nor costs digits, or else the game is refused."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import equisel as es
from equisel.errors import InputError
from equisel.numerics.ticks import settle

ROOT = math.sqrt


@pytest.mark.parametrize(
    "table",
    [
        [[math.pi * 1e-4, -1e12], [math.e * 1e-4, ROOT(2) * 1e-4]],
        [[ROOT(2), -1e15], [ROOT(3), ROOT(5)]],
        [[math.pi * 1e-9, -1e7], [math.e * 1e-9, 0]],
        [[math.pi * 1e-16, -1], [math.e * 1e-16, 0]],
        [[ROOT(2), -1e9], [ROOT(2) + 1e-8, 0]],
        [[ROOT(2), -1e15, -1e10], [ROOT(3), ROOT(3) + 0.01, -1e5]],
        [[ROOT(2), -1e13, -1e8], [ROOT(3), ROOT(3) + 1e-4, -1e3]],
        [[1.5001, -1e13], [1.5, -3e12]],
        [[Fraction(1, 7), -(10**14)], [Fraction(1, 1009), 0]],
    ],
)
def test_payoffs_that_a_penalty_would_blur_are_refused(table):
    with pytest.raises(InputError, match="span too many digits"):
        es.games.common_payoff(table)


def test_a_penalty_rounds_no_short_decimal():
    ticks, scale = settle([1.5001, 1.5, -3e11, 0.1 + 0.2 - 0.3])
    assert scale.exact
    assert [scale.fraction(tick) for tick in ticks] == [Fraction("1.5001"), 1.5, -3e11, 0]


def test_what_rounding_leaves_of_a_zero_is_not_dwarfed_by_a_penalty():
    assert settle([1e7 + 0.1 + 0.2 - (1e7 + 0.3), 1e7, 2e7])[0].tolist() == [0, 1, 2]
    assert settle([math.sin(math.pi), 1, -1])[0].tolist() == [0, 1, -1]


def test_penalties_that_add_up_past_exact_floats_are_refused():
    star = [(0, leaf) for leaf in range(1, 12)]
    with pytest.raises(InputError, match="penalties add up"):
        es.games.network([[2, -1e15], [-1e15, 1]], star)
    with pytest.raises(InputError, match="penalties add up"):
        es.games.population([[1.5, -1e13], [-1e13, 1.4]], 1000)


@pytest.mark.parametrize(("worth", "penalty"), [(1.001, -1e14), (ROOT(2), -1e12)])
def test_a_penalty_among_biases_or_on_weighted_edges_is_refused_too(worth, penalty):
    with pytest.raises(InputError, match="span too many digits"):
        es.games.network([[worth, 0], [0, 1]], [(0, 1)], bias=[[0, 0], [0, penalty]])
    with pytest.raises(InputError, match="span too many digits"):
        es.games.network([[1.5, -1e14], [-1e14, 1.4]], ROOT(2) * (1 - np.eye(2)))


@pytest.mark.parametrize("rule", ["log-linear", "metropolis"])
@pytest.mark.parametrize(("penalty", "T"), [(-1e12, 0.03), (-7e10, 0.011), (-1e9, 1.0)])
def test_wells_that_a_penalty_parts_keep_the_gibbs_law(penalty, T, rule):
    game = es.games.common_payoff([[1.5, penalty], [penalty, 1.4]])
    law = es.stationary(es.chain(game, rule).at(T))
    assert law[1, 1] == pytest.approx(1 / (1 + math.exp(0.1 / T)), rel=1e-11)


def test_an_irreversible_chain_keeps_its_digits_beside_a_penalty():
    huge, T = 10**12, 0.03
    costs = {
        0: {1: huge + Fraction(1, 10), 2: huge},
        1: {2: huge, 0: huge + Fraction(1, 10)},
        2: {0: huge + Fraction(2, 10), 1: huge + Fraction(1, 10)},
    }
    P = es.Chain.from_costs(costs).at(T)
    # The penalty is common to all moves, so it only slows the chain down.
    rates = mpmath.zeros(3)
    for x, row in costs.items():
        for y, cost in row.items():
            rates[x, y] = math.exp(-float(cost - huge) / T)
            rates[x, x] -= rates[x, y]
    system = rates.T
    system[2, :] = mpmath.ones(1, 3)
    expected = [float(mass) for mass in mpmath.lu_solve(system, [0, 0, 1])]
    assert es.stationary(P).values() == pytest.approx(expected, rel=1e-11)
    assert es.committor(P, [1], [2])[0] == pytest.approx(1 / (1 + math.exp(0.1 / T)), rel=1e-11)


@pytest.mark.parametrize("seed", range(12))
def test_each_logarithm_is_right_to_a_share_of_its_own_size(seed):
    generator = np.random.default_rng(seed)
    size, T = 6, (0.03, 0.7, 1e-3)[seed % 3]
    penalties = generator.choice([0, 10**10, 10**10, 3 * 10**10], (size, size))
    tenths = generator.integers(0, 9, (size, size)) + 10 * penalties
    P = es.Chain.from_costs(tenths / 10).at(T)
    with mpmath.workdps(60):
        # State elimination, which subtracts nothing.
        rates = [[mpmath.exp(-mpmath.mpf(int(cost)) / 10 / T) for cost in row] for row in tenths]
        for last in range(size - 1, 0, -1):
            leaving = sum(rates[last][:last])
            for x in range(last):
                rates[x][last] /= leaving
                for y in range(last):
                    rates[x][y] += rates[x][last] * rates[last][y]
        masses = [mpmath.mpf(1)]
        for y in range(1, size):
            masses.append(sum(masses[x] * rates[x][y] for x in range(y)))
        expected = [float(mpmath.log(mass / sum(masses))) for mass in masses]
    assert es.stationary(P).log.values() == pytest.approx(expected, rel=1e-14, abs=1e-10)


def test_a_mean_time_keeps_its_digits_where_a_rare_detour_is_long():
    huge, T = 10**12, 0.03
    costs = {"start": {"goal": 0, "pit": huge}, "pit": {"goal": huge + 0.1}, "goal": {"start": 0}}
    times = es.hitting_time(es.Chain.from_costs(costs).at(T), ["goal"])
    assert times["start"] == pytest.approx(2 + 2 * math.exp(0.1 / T), rel=1e-11)


def test_inexact_payoffs_keep_their_digits_unless_the_answer_hangs_on_the_penalty():
    table = np.array([[ROOT(2), -1e9], [ROOT(3), ROOT(5)]])
    law = es.stationary(es.chain(es.games.common_payoff(table), "log-linear").at(0.03))
    weights = np.exp((table - table.max()) / 0.03).ravel()
    assert law.values() == pytest.approx(weights / weights.sum(), rel=1e-11)
    marginal = es.games.from_welfare(lambda x: (-1e9, ROOT(2), ROOT(3))[x[0]], [3])
    law = es.stationary(es.chain(marginal, "log-linear").at(0.03))
    assert law.log[1,] - law.log[2,] == pytest.approx((ROOT(2) - ROOT(3)) / 0.03, abs=1e-11)
    table[1, 0] = -1e9
    with pytest.raises(InputError, match="hangs on moves through a penalty"):
        es.stationary(es.chain(es.games.common_payoff(table), "log-linear").at(0.03))


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["log-linear", "best-reply"])
def test_a_sampler_that_starts_on_a_penalty_tells_the_other_payoffs_apart(rule):
    game = es.games.from_function(lambda _, profile: (-1e18, 1.0, 2.0)[profile[0]], [3])
    marginal = es.games.from_welfare(lambda profile: (-1e18, 1.0, 2.0)[profile[0]], [3])
    for subject in (game, marginal):
        runs = es.simulate(subject, rule, 0.01, steps=1, start=(0,), runs=200, seed=0)
        assert (runs.final == 2).all()


def test_no_digit_is_printed_beyond_the_error():
    game = es.games.common_payoff([[ROOT(2), 0], [0, ROOT(2) + 1e-11]])
    law = es.stationary(es.chain(game, "log-linear").at(1e-11))
    gap = float(Fraction(ROOT(2) + 1e-11) - Fraction(ROOT(2)))
    printed = str(law).splitlines()[1].split()[-1]
    assert printed == f"{1 / (1 + math.exp(gap / 1e-11)):.4g}"
    sure = es.StateValues(law.states, logs=np.full(4, -2e-16), name="mass")
    assert str(sure.log).split()[-1] == "0"
