"""Slow and literal definitions on {x: {y: cost}}, which share no code with equisel."""

import itertools
from fractions import Fraction
from math import inf

import mpmath
import networkx as nx
import numpy as np
from hypothesis import strategies as st


def algorithm_one(costs):
    """Algorithm 1 of Jaleel and Shamma, line by line.

    Returns {cycle: (exit height, mixing height, order)} and each level's (V, V*).
    """
    level = [frozenset([x]) for x in costs]
    cost = {(frozenset([x]), frozenset([y])): c for x in costs for y, c in costs[x].items()}
    mixing, found, levels = dict.fromkeys(level, 0), {}, []
    while True:
        leaving = {a: min((c for (x, _), c in cost.items() if x == a), default=inf) for a in level}
        for a in level:
            found.setdefault(a, (leaving[a], mixing[a], len(levels)))
        excess = {(a, b): c - leaving[a] for (a, b), c in cost.items()}
        levels.append((cost, excess))
        if len(level) == 1:
            return found, levels
        graph = nx.DiGraph([pair for pair, c in excess.items() if c == 0])
        above = {a: a for a in level}
        for component in nx.attracting_components(graph):
            above |= dict.fromkeys(component, frozenset().union(*component))
        mixing = {b: max(leaving[a] for a in level if above[a] == b) for b in above.values()}
        level, cost = list(mixing), {}
        for (a, b), c in excess.items():
            pair = above[a], above[b]
            if pair[0] != pair[1]:
                cost[pair] = min(cost.get(pair, inf), mixing[pair[0]] + c)


def leads_into(successors, root):
    graph = nx.DiGraph([(after, x) for x, after in successors.items()])
    graph.add_node(root)
    return root not in successors and nx.descendants(graph, root) == set(successors)


def tree_costs(costs):
    """The least cost of a tree into each state, by listing all the trees."""
    least = dict.fromkeys(costs, inf)
    for root in costs:
        others = [x for x in costs if x != root]
        for choice in itertools.product(*(costs[x] for x in others)):
            successors = dict(zip(others, choice, strict=True))
            total = sum(costs[x][y] for x, y in successors.items())
            if total < least[root] and leads_into(successors, root):
                least[root] = total
    return least


def distances(costs):
    table = {x: {y: 0 if x == y else costs[x].get(y, inf) for y in costs} for x in costs}
    for via, x, y in itertools.product(costs, repeat=3):
        table[x][y] = min(table[x][y], table[x][via] + table[via][y])
    return table


def recurrent_classes(costs):
    graph = nx.DiGraph([(x, y) for x in costs for y, c in costs[x].items() if c == 0])
    graph.add_nodes_from(costs)
    return sorted(sorted(component) for component in nx.attracting_components(graph))


def ellison(costs, chosen):
    """The radius, coradius and modified coradius of a list of classes."""
    far, classes = distances(costs), recurrent_classes(costs)
    inside = [x for states in chosen for x in states]

    def radius(states):
        escaped = [
            y
            for y in costs
            if any(far[y][z] == 0 and min(far[z][x] for x in states) > 0 for z in costs)
        ]
        return min((far[x][y] for x in states for y in escaped), default=inf)

    others = [states for states in classes if states not in chosen]
    radii = {states[0]: radius(states) for states in others}

    def modified(start):
        rest = [x for x in radii if x != start]
        return min(
            sum(far[x][y] for x, y in itertools.pairwise([start, *passed, end]))
            - sum(radii[x] for x in passed)
            for count in range(len(rest) + 1)
            for passed in itertools.permutations(rest, count)
            for end in inside
        )

    coradius = max(min(far[x][y] for y in inside) for x in costs)
    return radius(inside), coradius, max(map(modified, radii), default=0)


def _generator(costs, eps, factors=None):
    """P - I, on states 0, 1, and so on."""
    matrix = mpmath.zeros(len(costs))
    for x in costs:
        for y, c in costs[x].items():
            factor = (
                mpmath.mpf(factors[x][y].numerator) / factors[x][y].denominator if factors else 1
            )
            matrix[x, y] = factor * eps**c
            matrix[x, x] -= matrix[x, y]
    return matrix


def stationary_law(costs, eps, factors=None):
    matrix, total = _generator(costs, eps, factors).T, mpmath.zeros(len(costs), 1)
    matrix[0, :], total[0] = mpmath.ones(1, len(costs)), 1
    return list(mpmath.lu_solve(matrix, total))


def mean_times(costs, eps, targets):
    matrix, steps = -_generator(costs, eps), mpmath.ones(len(costs), 1)
    for x in targets:
        matrix[x, :], steps[x] = mpmath.eye(len(costs))[x, :], 0
    return list(mpmath.lu_solve(matrix, steps))


def random_costs(seed, size, degree, highest):
    """An irreducible chain with whole costs up to `highest`: the lower that is, the more ties."""
    generator = np.random.default_rng(seed)
    ring = generator.permutation(size).tolist()
    costs = {x: {} for x in range(size)}
    for x, after in zip(ring, ring[1:] + ring[:1], strict=True):
        for y in {after, *generator.integers(size, size=degree).tolist()} - {x}:
            costs[x][y] = int(generator.integers(highest + 1))
    return costs


def chains(most, degree=3):
    return st.builds(
        random_costs,
        st.integers(0, 10**6),
        st.sampled_from(range(most, 0, -1)),
        st.sampled_from(range(degree, -1, -1)),
        st.sampled_from([2, 1, 4, 9]),
    )


def game_costs(payoffs, rule):
    """The costs of log-linear, Metropolis or neighbourhood logit, from their definitions."""
    costs = {}
    for profile in np.ndindex(payoffs[0].shape):
        gains = {}
        for player, table in enumerate(payoffs):
            for action in range(table.shape[player]):
                other = (*profile[:player], action, *profile[player + 1 :])
                gains[player, other] = Fraction(table[other].item()) - Fraction(
                    table[profile].item()
                )
        costs[profile] = {}
        for (player, other), gain in gains.items():
            best = {
                "LogLinear": max(g for (mover, _), g in gains.items() if mover == player),
                "Metropolis": max(0, gain),
                "NeighbourhoodLogit": max(gains.values()),
            }[rule]
            if other != profile:
                costs[profile][other] = best - gain
    return costs


def cycles_of(hierarchy):
    return {frozenset(c.states): (c.exit_height, c.mixing_height, c.order) for c in hierarchy}
