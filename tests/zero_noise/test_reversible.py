"""Weakly reversible chains are contracted by a method of their own."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import equisel as es
from equisel.markov.contraction.reversibility import inducing_potential, unbalanced_move
from equisel.markov.graph import CostGraph
from equisel.numerics.ticks import Scale
from tests.zero_noise.references import algorithm_one, cycles_of, leads_into


@st.composite
def landscapes(draw, barriers=True):
    """Energies, and costs over passes between them. Few levels make many ties."""
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    size, levels = draw(st.sampled_from(range(24, 0, -1))), draw(st.sampled_from([3, 2, 9, 99]))
    energy, costs = generator.integers(levels, size=size).tolist(), {x: {} for x in range(size)}
    for x in range(1, size):
        for y in generator.integers(x, size=generator.integers(1, 4)).tolist():
            top = max(energy[x], energy[y]) + barriers * int(generator.integers(levels))
            costs[x][y], costs[y][x] = top - energy[x], top - energy[y]
    return energy, costs


@settings(max_examples=100)
@given(landscapes())
def test_cycles_trees_and_masses_meet_their_definitions(landscape):
    energy, costs = landscape
    chain = es.Chain.from_costs(costs)
    assert inducing_potential(chain.graph) is not None
    assert cycles_of(es.hierarchy(chain)) == algorithm_one(costs)[0]
    limit, above = es.stability(chain), np.array(energy) - min(energy)
    assert np.asarray(limit.height).tolist() == above.tolist()
    assert np.asarray(limit.distribution) == pytest.approx((above == 0) / (above == 0).sum())
    into = nx.DiGraph((y, x, {"weight": c}) for x in costs for y, c in costs[x].items() if x)
    least = nx.minimum_spanning_arborescence(into).size("weight") if len(costs) > 1 else 0
    for root in costs:
        tree = limit.tree(root)
        assert len(tree) == len(costs) - 1
        assert leads_into(tree, root)
        paid = sum(costs[x][y] for x, y in tree.items())
        assert paid == limit.potential[root] == least + energy[root] - energy[0]


@given(landscapes(barriers=False))
def test_irrational_energies_have_the_cycles_of_whole_ones(landscape):
    energy, costs = landscape
    rounded = {x: math.pi * level + math.e for x, level in enumerate(energy)}
    found = cycles_of(es.hierarchy(es.Chain.from_landscape(rounded, nx.from_dict_of_lists(costs))))
    expected = algorithm_one(costs)[0]
    assert found.keys() == expected.keys()
    for cycle, (leaving, mixing, order) in expected.items():
        heights = pytest.approx((math.pi * leaving, math.pi * mixing, order), rel=1e-12, abs=0)
        assert found[cycle] == heights


def test_the_pieces_of_a_landscape_are_named():
    energy = dict(enumerate(np.sqrt([2, 3, 5, 7, 11]).tolist()))
    chain = es.Chain.from_landscape(energy, nx.Graph({0: [3], 1: [4], 2: []}))
    with pytest.raises(es.InputError, match=r"3 closed classes.*\{0, 3\}, \{1, 4\}, \{2\}"):
        es.stability(chain)


@given(st.lists(st.integers(0, 5), min_size=9, max_size=9), st.sampled_from([100, 1e6]))
@example([4, 0, 5, 0, 2, 4, 5, 4, 4], 100)
def test_an_offset_to_irrational_payoffs_breaks_no_tie(entries, offset):
    matrix = np.reshape(entries, (3, 3))
    matrix = np.maximum(matrix, matrix.T)
    games = (es.games.population(A, 9) for A in (matrix, matrix * math.pi + offset))
    chains = [es.chain(game, "log-linear") for game in games]
    assert cycles_of(es.hierarchy(chains[0])).keys() == cycles_of(es.hierarchy(chains[1])).keys()
    whole, rounded = map(es.stability, chains)
    assert rounded.stable == whole.stable
    assert (min(rounded.potential.values()) == 0) == (min(whole.potential.values()) == 0)


@pytest.mark.parametrize("broken", [False, True])
def test_long_rows_in_any_order_are_checked_for_balance(broken):
    generator, size = np.random.default_rng(0), 200
    energy = generator.integers(99, size=size).astype(float)
    targets = np.array([generator.permutation(np.delete(range(size), x)) for x in range(size)])
    costs = np.maximum(energy[targets] - energy[:, None], 0)
    costs[-2, targets[-2] == size - 1] += broken
    starts = np.arange(size + 1) * (size - 1)
    graph = CostGraph(starts, targets.ravel().astype(np.int32), costs.ravel(), Scale())
    move = unbalanced_move(graph, -energy, 0.0)
    assert move == ([size - 2, size - 1] if broken else None)
