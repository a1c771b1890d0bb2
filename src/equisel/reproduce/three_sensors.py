"""The paper's Section VII and Fig. 4, and the conclusion that it draws from them."""

from collections.abc import Iterator
from functools import partial

import equisel as es
from equisel.games.game import Game
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative
from equisel.reproduce.probes import BOTH, LOGIT, METROPOLIS, NEIGHBOURHOOD, braces, renamed

_NAMES = [f"s{number}" for number in range(8)]
_SAME_COSTS = (
    "With two actions for each sensor, log-linear and Metropolis give every move the same cost, "
    "whatever the grid and the prices. The paper describes the neighbourhood logit."
)


def topic() -> Topic:
    game = es.example("three-sensors")
    chains = {rule: es.chain(game, rule) for rule in (*BOTH, NEIGHBOURHOOD)}
    cycles = {rule: es.hierarchy(renamed(chain, _NAMES)) for rule, chain in chains.items()}
    exhibits = [Exhibit("The sensors, at s5.", partial(game.plot, state=game.states[5]))]
    for rule, name, first, panels in (
        (METROPOLIS, "Metropolis and log-linear", 0, "abcdef"),
        (NEIGHBOURHOOD, "the neighbourhood logit", 1, "ghijkl"),
    ):
        exhibits += [
            Exhibit(f"Fig. 4({panel}), under {name}.", cycles[rule].level(k).plot)
            for k, panel in enumerate(panels, first)
        ]
    setting = (
        "The paper gives the positions and the radius. With a grid from 1 to 10 and a cost of 23, "
        f"s0 to s7 have welfare {shown([game.welfare(state) for state in game.states])}."
    )
    claims = (*_cycles(game, cycles), *_times(game, chains))
    return Topic("Three sensors", setting, claims, tuple(exhibits))


def _merged(cycles: es.Hierarchy, level: int) -> es.Cycle:
    return max(cycles.level(level), key=lambda cycle: cycle.size)


def _largest(cycles: es.Hierarchy, *levels: int) -> list[str]:
    return [braces(_merged(cycles, level)) for level in levels]


def _cycles(game: Game, cycles: dict[str, es.Hierarchy]) -> Iterator[Claim]:
    nash, best = ([_NAMES[game.states.index(x)] for x in xs] for xs in (game.nash(), game.optima()))
    yield tentative("equilibria", "Section VII", "The Nash equilibria", ["s3", "s5"], nash)
    yield tentative("maximiser", "Section VII", "The potential's maximiser", ["s5"], best)
    metropolis = cycles[METROPOLIS]
    logit = cycles[NEIGHBOURHOOD]
    statement = "The first cycle under Metropolis"
    published = ["{s1, s3, s5}"]
    yield tentative("figure 4, Metropolis", "Fig. 4", statement, published, _largest(metropolis, 1))
    published = ["{s1, s5}", "{s1, s4, s5}"]
    yield Claim(
        "figure 4, log-linear",
        "Fig. 4",
        "The first two cycles under log-linear learning as Eq. 2 defines it",
        published,
        _largest(cycles[LOGIT], 1, 2),
        why=_SAME_COSTS,
        gist="The rule drawn as log-linear is the neighbourhood logit",
    )
    statement = "The same under the neighbourhood logit"
    yield tentative(
        "figure 4, neighbourhood", "Fig. 4", statement, published, _largest(logit, 1, 2)
    )
    pairs = [(_merged(metropolis, k), _merged(logit, k + 1)) for k in range(2, 6)]
    heights = [shown([cycle.exit_height for cycle in side]) for side in zip(*pairs, strict=True)]
    yield always(
        "later levels",
        "Fig. 4",
        "Metropolis's cycles of levels 2 to 5 are that rule's of 3 to 6, and no harder to leave",
        (a.states == b.states and a.exit_height <= b.exit_height for a, b in pairs),
        "levels",
        detail=f"The exit heights are {heights[0]}, against {heights[1]}.",
        assumed=True,
    )


def _times(game: Game, chains: dict[str, es.Chain]) -> Iterator[Claim]:
    best = game.optima()[0]
    nash = game.nash()
    first = {rule: es.first_hit(c.at(0), nash, game.start)[best] for rule, c in chains.items()}
    yield Claim(
        "first equilibrium",
        "Section VII",
        "The chance that noiseless log-linear play from s0 reaches s5 before s3",
        1,
        first[LOGIT],
        f"It is {shown(first[METROPOLIS])} under Metropolis, and {shown(first[NEIGHBOURHOOD])} "
        "under the neighbourhood logit.",
        _SAME_COSTS,
        gist="Log-linear need not reach the best equilibrium first",
    )
    stays = {rule: es.exit_time(chains[rule].at(1), [best])[best] for rule in BOTH}
    yield Claim(
        "conclusion",
        "Section VIII",
        "Log-linear always takes longer than Metropolis to leave a set of states",
        True,
        stays[LOGIT] > stays[METROPOLIS],
        f"At T = 1, log-linear leaves s5 after {shown(stays[LOGIT])} steps on average, and "
        f"Metropolis after {shown(stays[METROPOLIS])}.",
        "Theorem 6.4 compares exponents, and those are equal. The factors in front decide, and "
        "half of Metropolis's proposals are the action that the sensor already has.",
        gist="Metropolis can take longer to leave a set",
    )
