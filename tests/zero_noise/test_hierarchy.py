import itertools
import json
import math
import pickle

import mpmath
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import equisel as es
from tests.zero_noise import references
from tests.zero_noise.references import algorithm_one, chains, cycles_of, random_costs

PHI = dict(zip("abcdefghi", [2, 8, 5, 12, 10, 11, 7, 8, 16], strict=True))


def hierarchy(costs):
    return es.hierarchy(es.Chain.from_costs(costs))


def landscape(potential, graph):
    return es.hierarchy(es.Chain.from_landscape({x: -v for x, v in potential.items()}, graph))


def spelled(cycles):
    return ["".join(cycle.states) for cycle in cycles]


@pytest.fixture
def nine():
    return landscape(PHI, nx.path_graph(PHI))


def test_nine_states_under_metropolis_costs(nine):
    singles = {x: ({"b": 3, "d": 2, "f": 1, "i": 8}.get(x, 0), 0, 0) for x in PHI}
    larger = {"def": (5, 2, 1), "hi": (9, 8, 1), "defghi": (11, 9, 2), "bcdefghi": (14, 11, 3)}
    expected = singles | larger | {"abcdefghi": (math.inf, 14, 4)}
    assert spelled(nine) == list(expected)
    assert list(cycles_of(nine).values()) == list(expected.values())
    assert nine.critical_depth == 5
    assert spelled(nine.traps()) == ["def", "b", "f"]
    assert spelled(nine.traps(3, nested=True)) == ["def", "b", "d"]
    assert spelled(nine.nested("e")) == ["e", "def", "defghi", "bcdefghi", "abcdefghi"]


def test_nine_states_under_neighbourhood_costs():
    around = nx.path_graph(PHI)
    costs = {x: {y: max(PHI[z] for z in [x, *around[x]]) - PHI[y] for y in around[x]} for x in PHI}
    larger = {cycle: v for cycle, v in cycles_of(hierarchy(costs)).items() if len(cycle) > 1}
    assert larger == {
        frozenset("de"): (3, 2, 1),
        frozenset("hi"): (17, 8, 1),
        frozenset("def"): (6, 3, 2),
        frozenset("defg"): (7, 6, 3),
        frozenset("cdefg"): (9, 7, 4),
        frozenset("cdefghi"): (19, 17, 5),
        frozenset("bcdefghi"): (22, 19, 6),
        frozenset("abcdefghi"): (math.inf, 22, 7),
    }


def test_the_first_level_has_the_costs_that_the_paper_works_out(nine):
    level = nine.level(1)
    assert spelled(level) == ["a", "b", "c", "def", "g", "hi"]
    assert [level.cost(level[3], "c"), level.cost("e", "g"), level.cost("i", "g")] == [7, 5, 9]
    assert [level.excess("d", "c"), level.cost("a", "i")] == [2, math.inf]
    assert len(level.to_pandas()) == len(json.loads(level.to_json())["moves"]["cost"]) == 10
    with pytest.raises(es.InputError, match="not a cycle of level 1"):
        level.cost(nine.root, "a")
    with pytest.raises(es.InputError, match="from 0 to 4"):
        nine.level(5)


@given(chains(14))
def test_every_level_is_that_of_algorithm_one(costs):
    found, (cycles, levels) = hierarchy(costs), algorithm_one(costs)
    assert cycles_of(found) == cycles
    assert found.root.order == len(levels) - 1
    for k, (cost, excess) in enumerate(levels):
        moves = {(frozenset(a), frozenset(b)): both for a, b, *both in found.level(k).moves()}
        assert moves == {pair: [cost[pair], excess[pair]] for pair in cost}
    for cycle in found:
        assert all(child.parent == cycle for child in cycle.children)
        assert sorted(x for child in cycle.children or [cycle] for x in child) == cycle.states
        assert [x for x in costs if x in cycle] == cycle.states


@pytest.mark.parametrize(("degree", "highest"), [(1, 1000), (6, 3), (40, 1000)])
def test_larger_chains_equal_algorithm_one(degree, highest):
    costs = random_costs(degree, 70, degree, highest)
    assert cycles_of(hierarchy(costs)) == algorithm_one(costs)[0]


@given(st.lists(st.integers(0, 6), min_size=8, max_size=8))
def test_altitudes_are_the_best_over_all_paths(values):
    potential, graph = dict(enumerate(values)), nx.cubical_graph()
    found = landscape(potential, graph)
    for x, y in itertools.product([0, 3], potential):
        paths = nx.all_simple_paths(graph, x, y)
        assert found.altitude(x, y) == max(min(potential[z] for z in path) for path in paths)
    for cycle in found:
        assert cycle.potential == max(potential[x] for x in cycle)
        assert cycle.bottom == [x for x in cycle if potential[x] == cycle.potential]
        assert all(cycle.altitude == c.potential - c.exit_height for c in cycle.children)


@pytest.mark.parametrize("size", [4, 80])
def test_weak_reversibility_is_found_from_the_costs_alone(size):
    generator = np.random.default_rng(size)
    barriers, potential = generator.integers(9, size=(size, size)), generator.integers(9, size=size)
    costs = potential[:, None] + barriers + barriers.T
    potentials = [cycle.potential for cycle in hierarchy(costs).level(0)]
    assert potentials == (potential - potential.max()).tolist()
    costs[2, 1] += 1
    assert not hierarchy(costs).weakly_reversible
    with pytest.raises(es.InputError, match="weakly reversible"):
        hierarchy(costs).altitude(0, 1)


def test_a_move_with_no_reverse_is_not_weakly_reversible():
    assert not hierarchy({0: {1: 1}, 1: {2: 1}, 2: {0: 1}}).weakly_reversible


@given(chains(7), st.sets(st.integers(0, 6), min_size=1, max_size=2))
def test_time_exponents_are_the_slopes_of_log_mean_time(costs, targets):
    targets, found = sorted({x % len(costs) for x in targets}), hierarchy(costs)
    others = [x for x in costs if x not in targets]
    with mpmath.workdps(1500):
        cold, colder = (references.mean_times(costs, mpmath.exp(-b), targets) for b in (40, 41))
        slopes = [round(float(mpmath.log(colder[x] / cold[x])), 9) for x in others]
    passages = [found.passage(x, targets) for x in others]
    assert [passage.exponent for passage in passages] == slopes
    assert not others or found.exit_height(others) == max(slopes)
    for start, passage in zip(others, passages, strict=True):
        assert start in passage.path[0]
        assert passage.path[-1].states[0] in targets
        assert set(passage.path[:-1]) <= set(passage.tube)


def test_a_rare_detour_raises_the_mean_time_but_not_the_typical():
    passage = hierarchy({"s": {"t": 1, "p": 3}, "p": {"s": 9}, "t": {"s": 0}}).passage("s", "t")
    assert (passage.exponent, passage.typical_exponent) == (7, 1)
    assert spelled(passage.path) == ["s", "t"]
    assert "rare detours" in " ".join(str(passage).split())


def test_the_typical_path_through_the_nine_states(nine):
    assert spelled(nine.passage("a", "i").path) == ["a", "b", "c", "def", "g", "h", "i"]
    assert nine.passage("i", "i").exponent == 0


def test_maximal_partitions(nine):
    assert spelled(nine.partition(list("bcdefh"))) == ["b", "c", "def", "h"]
    assert spelled(nine.partition(list("def"))) == ["d", "e", "f"]
    assert spelled(nine.partition(nine.root)) == ["a", "bcdefghi"]
    assert nine.exit_height(list(PHI)) == math.inf


def test_transient_cycles_hang_from_a_root_that_never_mixes():
    found = hierarchy({"a": {"b": 2}, "b": {"a": 1, "c": 4}, "c": {"d": 1}, "d": {"c": 3}})
    assert [(c.states, c.exit_height) for c in found.root.children] == [
        (["a", "b"], 5),
        (["c", "d"], math.inf),
    ]
    assert (found.root.mixing_height, found.root.bottom, found.critical_depth) == (
        math.inf,
        ["d"],
        5,
    )
    assert found.passage("c", "a").exponent == math.inf


def test_results_survive_pickling_and_json(nine):
    assert cycles_of(pickle.loads(pickle.dumps(nine))) == cycles_of(nine)
    document = json.loads(nine.to_json())
    assert [cycle["exit_height"] for cycle in document["cycles"][-2:]] == [14, "inf"]
    assert nine.to_pandas().loc[nine.smallest("d", "f").number, "altitude"] == 10
