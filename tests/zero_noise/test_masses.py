"""The limiting masses, which depend on the prefactors of the moves."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

import equisel as es
from tests.zero_noise import references
from tests.zero_noise.references import random_costs


def weighted(seed, size, degree, highest):
    """Costs, prefactors and their chain. The rows are shifted so that many states are stable."""
    costs, generator = random_costs(seed, size, degree, highest), np.random.default_rng(seed)
    heights = es.stability(es.Chain.from_costs(costs)).height
    for x in costs:
        lift = int(heights[x]) * int(generator.random() < 0.4)
        costs[x] = {y: c + lift for y, c in costs[x].items()}
    factors = {
        x: {y: Fraction(int(generator.integers(1, 10)), 90) for y in costs[x]} for x in costs
    }

    def moves(x, eps):
        return [(y, factors[x][y] * eps**c) for y, c in costs[x].items()]

    return costs, factors, es.Chain.explore(0, moves)


@pytest.mark.parametrize("seed", range(40))
def test_masses_are_the_limit_of_the_stationary_law(seed):
    costs, factors, chain = weighted(seed, 3 + seed % 10, 1 + seed % 4, 1 + seed % 3)
    with mpmath.workdps(1000):
        law = references.stationary_law(costs, mpmath.mpf(10) ** -20, factors)
    masses = es.stability(chain).distribution
    assert [masses[x] for x in costs] == pytest.approx([float(mass) for mass in law], abs=1e-13)


def test_a_product_of_irreversible_chains_has_the_product_of_their_masses():
    parts = [weighted(seed, 8, 2, 2) for seed in (1, 2, 3, 4)]

    def moves(state, eps):
        for axis, (x, (costs, factors, _)) in enumerate(zip(state, parts, strict=True)):
            for y, cost in costs[x].items():
                yield (*state[:axis], y, *state[axis + 1 :]), factors[x][y] / 4 * eps**cost

    with mpmath.workdps(1000):
        laws = [references.stationary_law(c, mpmath.mpf(10) ** -20, f) for c, f, _ in parts]
    chain = es.Chain.explore((0, 0, 0, 0), moves)
    expected = [
        np.prod([float(law[x]) for law, x in zip(laws, s, strict=True)]) for s in chain.states
    ]
    assert len(expected) == 4096
    assert not es.hierarchy(chain).weakly_reversible
    assert len({round(mass, 9) for mass in expected}) > 10
    assert es.stability(chain).distribution.values() == pytest.approx(
        expected, rel=1e-10, abs=1e-15
    )


def test_a_reversible_chain_keeps_masses_far_outside_the_range_of_floats():
    def moves(x, eps):
        return [(y, p * eps) for y, p in [(x + 1, 0.05), (x - 1, 0.5)] if 0 <= y < 500]

    masses = es.stability(es.Chain.explore(0, moves)).distribution
    assert np.asarray(masses.log) == pytest.approx(np.log(0.9) - np.log(10) * np.arange(500))
