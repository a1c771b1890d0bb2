"""Shapes that would defeat recursion, a quadratic method or rounding."""

import numpy as np
import pytest
from scipy import sparse

import equisel as es

SIZE = 200_000
LINKS = sparse.diags_array([np.ones(SIZE - 1)] * 2, offsets=[-1, 1])


@pytest.mark.parametrize("direction", [1, -1])
def test_a_slope_nests_as_deep_as_it_is_long(direction):
    chain = es.Chain.from_landscape(np.arange(SIZE)[::direction], LINKS)
    found, result = es.hierarchy(chain), es.stability(chain)
    assert (found.root.order, found.root.mixing_height) == (SIZE - 1, SIZE - 1)
    assert np.array_equal(result.height, np.arange(SIZE)[::direction])
    assert found.level(SIZE // 2)[0 if direction > 0 else -1].size == SIZE // 2 + 1
    assert len(str(found).splitlines()) + len(str(result).splitlines()) < 30


def test_rounding_does_not_build_up_along_a_rough_path():
    energy = np.random.default_rng(0).normal(size=SIZE) * np.pi
    energy[[0, -1]] = -20 * np.e
    energy[SIZE // 2] = -20 * np.e + 1e-12
    chain = es.Chain.from_landscape(energy, LINKS)
    result = es.stability(chain)
    assert result.stable == [0, SIZE - 1]
    assert np.abs(np.asarray(result.height) - (energy - energy.min())).max() < 3e-14
    assert result.distribution[0] == pytest.approx(0.5)
    assert len(str(es.hierarchy(chain)).splitlines()) <= 22


def test_a_long_ring_that_is_not_reversible():
    """Only the steps of 1 are ever taken, so each state weighs as much as it waits."""
    waits = np.random.default_rng(0).integers(1000, size=SIZE)
    forward = np.arange(SIZE)
    targets = np.concatenate([(forward + 1) % SIZE, (forward + 7) % SIZE])
    costs = sparse.coo_array((np.concatenate([waits, waits + 1]), (np.tile(forward, 2), targets)))
    result = es.stability(es.Chain.from_costs(costs))
    assert np.array_equal(result.height, waits.max() - waits)
    stable = result.stable_indices
    assert np.asarray(result.distribution)[stable] == pytest.approx(1 / len(stable))


def test_a_star_with_many_leaves():
    leaves = np.random.default_rng(0).permutation(np.arange(1, SIZE))
    links = sparse.coo_array((np.ones(SIZE - 1), (leaves, 0 * leaves)), shape=(SIZE, SIZE))
    energy = np.concatenate([[2.0], np.random.default_rng(1).random(SIZE - 1)])
    found = es.hierarchy(es.Chain.from_landscape(energy, links + links.T))
    assert (len(found), found.weakly_reversible) == (SIZE + 1, True)
    assert found.critical_depth == pytest.approx(2 - np.sort(energy)[1], abs=1e-15)
