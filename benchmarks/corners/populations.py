"""Many players who are alike, and the results that go into a paper."""

from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import equisel as es
from benchmarks.corners.jobs import HUNT, RULE, Jobs, numbers, patient, shown, table_game
from benchmarks.corners.large import drawn


def counts(size: int, _: Path) -> Jobs:
    side = round(size**0.5)
    sides = es.games.populations(numbers(2, 2, 2), (side, side))
    volunteers = partial(es.games.from_counts, _volunteering, 2, size)
    drivers = partial(es.games.congestion, [[[0], [1]]] * size, [abs, size * 0.7])
    star = es.games.network(HUNT, nx.star_graph(30 + size // 30))
    yield "populations: stability", lambda: str(es.stability(es.chain(sides, "best-reply")))
    yield "populations: stationary", lambda: es.stationary(es.chain(sides, RULE).at(1))
    yield "populations: info", lambda: str(es.info(sides))
    yield "from_counts: nash", lambda: volunteers().nash()
    yield "from_counts, groups of 5: nash", lambda: volunteers(group=5).nash()
    yield "lumped drivers: prices", lambda: [drivers().price(x) for x in ("anarchy", "stability")]
    yield "lumped drivers, tolls: nash", lambda: drivers(tolls="marginal").nash()
    yield "lumped drivers: stability", lambda: str(es.stability(es.chain(drivers(), RULE)))
    # A table has a profile for each state, so it grows as the square of the players.
    yield from shown(
        "lumped star, a 30th as many", lambda: es.stationary(es.chain(star, RULE).at(1))
    )
    five = es.games.population(numbers(5, 5), size)
    yield patient("five actions: optimum", partial(es.optimum, five))
    yield patient("five actions: gibbs", partial(es.gibbs, _symmetrised(size), 1))


def _volunteering(action: int, others: Any) -> int:
    return 3 if action == 0 else 4 * (others[0] > 0)


def _symmetrised(size: int) -> Any:
    return es.games.population(numbers(5, 5) + numbers(5, 5).T, size)


def imitation(size: int, _: Path) -> Jobs:
    fermi = es.rules.Fermi(0.1)
    moran = es.rules.Moran(0.1)
    side = round(size**0.5)
    hunters = es.games.population(HUNT, size)
    wide = es.games.population(numbers(side, side), 50)
    three = es.games.population(numbers(3, 3), side)
    ring = es.games.network(HUNT, nx.cycle_graph(round(np.log2(size))))
    yield from shown("fixation, Fermi", partial(es.fixation, hunters, fermi))
    yield "fixation, Moran", partial(es.fixation, hunters, moran)
    yield from shown("fixation, as many pairs of actions", partial(es.fixation, wide, fermi))
    yield "its plot", partial(drawn, es.fixation(wide, fermi))
    yield "fixation on a ring, as many states", partial(es.fixation, ring, fermi)
    for rule in (fermi, moran, es.rules.ImitateBest()):
        chain = es.chain(three, rule)
        name = f"three actions, {type(rule).__name__}"
        yield f"{name}: stationary", lambda chain=chain: es.stationary(chain.at(eps=0.01))
        yield f"{name}: stability", lambda chain=chain: str(es.stability(chain))
    yield "gradient plot", partial(drawn, es.chain(three, fermi), eps=0.01)


def papers(size: int, folder: Path) -> Jobs:
    game = table_game(size)
    found = es.stability(es.chain(game, RULE))
    some = game.states[:: size // 30]
    yield "certificate, saved", lambda: es.save(found.certificate(), folder / "proof.json")
    few = es.stability(es.chain(table_game(max(30, size // 10)), RULE))
    yield "class_tree as TikZ, a tenth as many", lambda: few.class_tree().to_tikz()
    yield "30 potentials as fractions", lambda: [found.potential_fraction(x) for x in some]
    yield "resistance_fraction", partial(found.resistance_fraction, some[0], some[-1])
    clocks = es.rules.LogLinear(clocks=list(range(1, len(game.shape) + 1)))
    yield "clocks: stationary", lambda: es.stationary(es.chain(game, clocks).at(2))
    memory = round(np.log(size) / np.log(4))
    adaptive = es.chain(es.games.symmetric(HUNT), es.rules.AdaptivePlay(memory, (1, 2)))
    yield "unequal samples: stability", lambda: str(es.stability(adaptive))
    players = round(np.log(size) / np.log(6))
    moody = es.games.normal_form(numbers(players, *[2] * players) / 10)
    yield "MardenYoungPao: stability", lambda: es.stability(es.chain(moody, "marden-young-pao"))
    grid = round((size / 30) ** 0.5) + 1
    ranges = {"prize": (3, 7), "safe": (1, 3)}
    diagrams: list[Any] = []
    draw = partial(es.phase_diagram, _dilemma, ranges, grid=grid, halvings=1)
    yield "phase_diagram, a thirtieth as many cells", lambda: diagrams.append(draw())
    yield "its plot", lambda: drawn(diagrams[0])


def _dilemma(prize: float, safe: float) -> Any:
    return es.chain(es.games.symmetric([[prize, 0], [safe, safe]]), RULE)


GROUPS = {
    counts: ("Populations and lumping, by players or states", (30, 10_000, 100_000)),
    imitation: ("Imitation, by players or states", (30, 10_000, 100_000)),
    papers: ("Certificates, trees and diagrams, by states", (30, 3000, 30_000)),
}
