"""The paper's Section V and Figs. 2 and 3: Algorithm 1 on nine states."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

import equisel as es
from equisel.markov.zero_noise.level import Level
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative
from equisel.reproduce.figures import landscape
from equisel.reproduce.probes import LOGIT, NEIGHBOURHOOD, braces, renamed

_PHI = dict(zip("abcdefghi", (2, 8, 5, 12, 10, 11, 7, 8, 16), strict=True))
_NAMES = list(_PHI)
_T = 0.05
_DELTA = 0.5
_NEARLY_SURE = 0.999


def topic() -> Topic:
    chain = es.example("nine-states")
    cycles = es.hierarchy(chain)
    logit = es.hierarchy(_neighbourhood_chain())
    exhibits = (
        Exhibit("Fig. 2(a).", partial(landscape, _PHI)),
        *(Exhibit(f"Fig. 2({panel}).", cycles.level(k).plot) for k, panel in enumerate("bcde")),
        Exhibit("Fig. 3, to set beside 2(c): the neighbourhood logit.", logit.level(2).plot),
    )
    setting = (
        "States a to i lie on a path, and a move costs what it loses in potential. What Fig. 3 "
        "calls log-linear is another rule, here called the neighbourhood logit: a single logit "
        "choice among staying and all the neighbouring states."
    )
    claims = (*_algorithm(cycles), *_meaning(chain, cycles), *_figure_three(cycles, logit))
    return Topic("Nine states", setting, claims, exhibits)


def _neighbourhood_chain() -> es.Chain:
    walker = es.games.common_payoff(list(_PHI.values()), [_NAMES])
    moves = {state: _NAMES[max(k - 1, 0) : k + 2] for k, state in enumerate(_NAMES)}
    return renamed(es.chain(es.games.constrained(walker, {0: moves}), NEIGHBOURHOOD), _NAMES)


def _merged(cycles: es.Hierarchy, level: int) -> list[str]:
    return [braces(cycle) for cycle in cycles.level(level) if cycle.size > 1]


def _algorithm(cycles: es.Hierarchy) -> Iterator[Claim]:
    import networkx as nx

    zeroth = cycles.level(0)
    first = cycles.level(1)
    middle, end, wide, widest = (cycles.smallest(*ends) for ends in ("df", "hi", "di", "bi"))
    yield Claim(
        "single exits",
        "Fig. 2(b)",
        "Exit heights of a to i",
        [0, 3, 0, 2, 0, 1, 0, 0, 8],
        [cycle.exit_height for cycle in zeroth],
    )
    yield Claim(
        "excess",
        "Fig. 2(b)",
        "Excess costs from b to a, b to c, c to d, d to c, f to g and h to g",
        [3, 0, 0, 5, 3, 1],
        [zeroth.excess(*move) for move in ("ba", "bc", "cd", "dc", "fg", "hg")],
    )
    likely = nx.DiGraph((*x, *y) for x, y, _, excess in zeroth.moves() if excess == 0)
    groups = sorted(map(sorted, nx.strongly_connected_components(likely)))
    yield Claim(
        "components",
        "Fig. 2(b)",
        "The groups that the moves of no excess connect both ways",
        [braces("bc"), braces("def"), braces("hi")],
        [braces(group) for group in groups if len(group) > 1],
    )
    published = [braces("def"), braces("hi")]
    yield Claim("level 1", "Fig. 2(c)", "The sets merged at level 1", published, _merged(cycles, 1))
    heights = [middle.mixing_height, end.mixing_height]
    yield Claim("level 1 mixing", "Fig. 2(c)", "Their mixing heights", [2, 8], heights)
    yield Claim(
        "level 1 costs",
        "Fig. 2(c)",
        "Costs from {d, e, f} to c and to g, and from {h, i} to g",
        [7, 5, 9],
        [first.cost(*move) for move in ("dc", "dg", "hg")],
    )
    yield Claim(
        "level 2",
        "Fig. 2(d)",
        "The cycle of level 2, and its exit height",
        [braces("defghi"), 11],
        [*_merged(cycles, 2), wide.exit_height],
    )
    yield Claim(
        "level 3",
        "Fig. 2(e)",
        "The cycle of level 3, and its exit and mixing heights",
        [braces("bcdefghi"), 14, 11],
        [*_merged(cycles, 3), widest.exit_height, widest.mixing_height],
    )


def _meaning(chain: es.Chain, cycles: es.Hierarchy) -> Iterator[Claim]:
    """The heights against exact probabilities at one low temperature."""
    cold = chain.at(_T)
    found = [cycle.states for cycle in cycles]

    def outside(states: list[str]) -> list[str]:
        return [state for state in _NAMES if state not in states]

    def toured(states: list[str]) -> float:
        chances = (es.committor(cold, goal, outside(states)) for goal in states)
        return min(chance[start] for chance in chances for start in states)

    def sooner(goals: list[str], start: str, height: float) -> float:
        return es.hitting_probability(cold, goals, int(math.exp(height / _T)))[start]

    stretches = [_NAMES[low : high + 1] for low, high in combinations(range(len(_NAMES)), 2)]
    yield always(
        "algorithm",
        "Algorithm 1",
        "It finds just the sets that play tours before it leaves (Definition 5.2)",
        ((toured(states) > _NEARLY_SURE) == (states in found) for states in stretches),
        f"stretches of the path, at T = {_T}",
    )
    proper = [cycle for cycle in cycles if cycle.parent is not None]
    leaving = [
        sooner(outside(cycle.states), start, cycle.exit_height + _DELTA)
        - sooner(outside(cycle.states), start, cycle.exit_height - _DELTA)
        for cycle in proper
        for start in cycle
    ]
    # The goal comes first and in time, unless the way out comes first or neither comes in time.
    touring = [
        toured(cycle.states) - 1 + sooner([goal, *outside(cycle.states)], start, height)
        for cycle, height in ((cycle, cycle.mixing_height + _DELTA) for cycle in proper)
        if cycle.size > 1
        for start in cycle
        for goal in cycle
    ]
    for key, statement, chances in (
        ("exit time", "A cycle is left after about exp(exit height / T) steps", leaving),
        ("tour", "It is toured first, within about exp(mixing height / T) steps", touring),
    ):
        yield Claim(
            key,
            "Theorem 5.1",
            f"{statement}: the chance of that",
            1,
            min(chances),
            f"At least this from every start in every cycle, at T = {_T} and delta = {_DELTA}.",
            tolerance=1 - _NEARLY_SURE,
        )


def _figure_three(cycles: es.Hierarchy, logit: es.Hierarchy) -> Iterator[Claim]:
    # The path as a staircase through a game of two players. All else is far too bad to visit.
    stairs = {state: (k // 2, (k + 1) // 2) for k, state in enumerate(_NAMES)}
    table = np.full((5, 5), -100)
    for state, profile in stairs.items():
        table[profile] = _PHI[state]
    proper = es.hierarchy(es.chain(es.games.common_payoff(table), LOGIT))
    yield Claim(
        "figure 3, log-linear",
        "Fig. 3",
        "Exit height of {d, e, f} under log-linear learning as Eq. 2 defines it",
        6,
        proper.smallest(stairs["d"], stairs["f"]).exit_height,
        "The paper gives a chain and no game, so the path is laid as a staircase through a 5x5 "
        "one. Under Metropolis the height is "
        f"{shown(cycles.smallest('d', 'f').exit_height)}.",
        "In every potential game, log-linear and Metropolis have the same cycles and heights. "
        "The figure prices a move against the best of all neighbours, and Eq. 2 against the best "
        "of one player's.",
        gist="The rule drawn as log-linear is the neighbourhood logit",
    )
    yield tentative(
        "figure 3, neighbourhood",
        "Fig. 3",
        "The cycles of level 2 and that exit height, under the neighbourhood logit",
        [braces("def"), braces("hi"), 6],
        [*_merged(logit, 2), logit.smallest("d", "f").exit_height],
    )
    forks = [
        [braces(cycle) for cycle in level if _is_free(level, state, cycle)]
        for level in (cycles.level(1), logit.level(2))
        for state in "cg"
    ]
    yield tentative(
        "forks",
        "Fig. 3",
        "Where play goes from c and from g: under Metropolis, then under the neighbourhood logit",
        ["{b} or {d, e, f}", "{d, e, f} or {h, i}", "{d, e, f}", "{d, e, f}"],
        [" or ".join(fork) for fork in forks],
    )


def _is_free(level: Level, state: str, cycle: es.Cycle) -> bool:
    return state not in cycle and level.excess(state, cycle) == 0
