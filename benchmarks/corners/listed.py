"""Games and chains that can be listed, and what is computed from them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import equisel as es
from benchmarks.corners.jobs import HUNT, RULE, Jobs, command, numbers, shape_of, shown, table_game


def building(size: int, _: Path) -> Jobs:
    games = es.games
    shape = shape_of(size)
    side = round(size**0.5)
    payoffs = numbers(len(shape), *shape)
    ring = nx.cycle_graph(size)
    yield "normal_form", lambda: games.normal_form(payoffs)
    yield "common_payoff, from lists", partial(games.common_payoff, payoffs[0].tolist())
    yield "symmetric", partial(games.symmetric, numbers(side, side))
    yield "network", lambda: games.network(HUNT, ring)
    yield "population, nash", lambda: games.population(HUNT, size).nash()
    yield "from_function, nash", lambda: games.from_function(_payoff, shape).nash()
    yield "from_welfare, optima", lambda: games.from_welfare(_welfare, shape).optima()
    routes = [[[player], [player + 1]] for player in range(size // 10)]
    yield "congestion", partial(games.congestion, routes, [[1, 3]] * (len(routes) + 1))
    grid = nx.grid_2d_graph(6, 6)
    trips = [((0, 0), (2, 2))] * side
    nx.set_edge_attributes(grid, 1, "cost")
    yield "road_congestion", lambda: games.road_congestion(grid, trips, routes=3)
    places = numbers(side, 2) * side / 10
    axis = np.arange(side)
    yield "sensor_coverage", lambda: games.sensor_coverage(places, [0, 2], [0, 1], [axis, axis])
    yield "sensor_allocation", partial(games.sensor_allocation, numbers(side, side), 9, [1, 0.5])
    yield "network_formation", lambda: games.network_formation(len(shape) * 2, 0.5)
    moves = {0: {action: [(action + 1) % side] for action in range(side)}}
    yield "constrained", partial(games.constrained, games.symmetric(numbers(side, side)), moves)
    energy = dict(enumerate(numbers(size).tolist()))
    costs = {x: {(x + 1) % size: cost, (x - 1) % size: 1} for x, cost in energy.items()}
    yield "Chain.from_costs", lambda: es.Chain.from_costs(costs).graph
    yield "Chain.from_landscape", lambda: es.Chain.from_landscape(energy, ring).graph
    walk = partial(_walk, size // 10)
    yield "Chain.explore, a tenth as many", lambda: es.Chain.explore(0, walk).graph
    yield "MarkovChain", partial(es.MarkovChain, es.Chain.from_costs(costs).at(T=2).to_sparse())
    yield (
        "self_assembly",
        lambda: str(es.stability(es.self_assembly(nx.path_graph(3), len(shape) * 3))),
    )


def _payoff(player: int, profile: Any) -> float:
    return (profile[player] * 7 + profile[player - 1] * 3) % 11


def _welfare(profile: Any) -> float:
    return (profile[0] * 7 + profile[1] * 3 + profile[-1]) % 11


def _walk(size: int, state: int, eps: Any) -> Any:
    return [((state + 1) % size, eps / 2), ((state - 1) % size, eps**2 / 2)]


def zero_noise(size: int, _: Path) -> Jobs:
    game = table_game(size)
    chain = es.chain(game, RULE)
    first = game.states[0]
    last = game.states[-1]
    yield "nash, optima, prices", lambda: (game.nash(), game.optima(), game.price_of_anarchy())
    yield from shown("info", lambda: es.info(game))
    yield "chain", lambda: chain.graph
    yield from shown("stability", lambda: es.stability(chain))
    s = es.stability(chain)
    h = es.hierarchy(chain)
    some = game.states[:: size // 30]
    yield "classes, distribution", lambda: (s.classes, s.distribution)
    yield "tree", lambda: s.tree(s.stable[0])
    yield "resistance, path", lambda: (s.resistance(first, last), s.path(first, last))
    yield "three radii", lambda: [f(s.stable) for f in (s.radius, s.coradius, s.modified_coradius)]
    yield "30 potentials by state", lambda: [s.potential[x] for x in some]
    yield from shown("hierarchy", lambda: es.hierarchy(chain))
    yield "30 altitudes and cycles", lambda: [(h.altitude(first, x), h.nested(x)) for x in some]
    yield "every cycle's exit height", lambda: [cycle.exit_height for cycle in h]
    yield "level, traps, passage", lambda: (h.level(1), h.traps(5), h.passage(first, s.stable))
    yield from shown("first_order", lambda: es.first_order(game))
    yield from shown("shared_cycles", lambda: es.shared_cycles(game))
    yield "threshold", lambda: es.foresight.threshold(game, game.nash(strict=True)[0])


def finite_noise(size: int, _: Path) -> Jobs:
    game = table_game(size)
    chain = es.chain(game, RULE)
    first = game.states[0]
    best = game.optima()
    yield "chain.at", lambda: chain.at(T=2).to_sparse()
    P = chain.at(T=2)
    half = game.states[: size // 2]
    yield from shown("stationary", lambda: es.stationary(P))
    law = es.stationary(P)
    yield "every value by state", lambda: [law[x] for x in law]
    yield "hitting_time", lambda: str(es.hitting_time(P, best))
    yield "exit_time", lambda: str(es.exit_time(P, half))
    yield "committor", lambda: es.committor(P, best, [first])
    yield "first_hit", lambda: es.first_hit(P, best, first)
    yield "distribution", lambda: es.distribution(P, law, 300)
    yield "expectations", lambda: es.expectations(P, first, [10, 300], [game.welfares()])
    yield "hitting_probability", lambda: es.hitting_probability(P, best, 300)
    yield "hitting_curve", lambda: es.hitting_curve(P, best, first, [10, 300])
    yield "relaxation_time", lambda: es.relaxation_time(P)


def odd_chains(size: int, _: Path) -> Jobs:
    shape = shape_of(size)
    games = {
        "all ties": es.games.common_payoff(np.ones(shape)),
        "no potential": es.games.normal_form(numbers(len(shape), *shape)),
        "one long path": es.games.population(HUNT, size),
    }
    for name, game in games.items():
        for study in (es.info, es.compare):
            yield f"{name}: {study.__name__}", partial(_written, study, game)
        for study in (es.stability, es.hierarchy):
            yield f"{name}: {study.__name__}", partial(_written, study, es.chain(game, RULE))


def _written(study: Callable[[Any], Any], subject: Any) -> Any:
    result = study(subject)
    return str(result), result.to_json(), result.to_pandas()


def shapes(size: int, _: Path) -> Jobs:
    for axes in (2, 3):
        lattice = nx.grid_graph([round(size ** (1 / axes))] * axes)
        energy = dict(zip(lattice, numbers(len(lattice)).tolist(), strict=True))
        P = es.Chain.from_landscape(energy, lattice).at(T=0.02)
        yield f"cold lattice, {axes} axes: hitting_time", partial(es.hitting_time, P, [P.states[0]])
        yield f"cold lattice, {axes} axes: relaxation_time", partial(es.relaxation_time, P)
    side = round((size * 10) ** 0.5)
    yield "two players, ten times as many: nash", es.games.common_payoff(numbers(side, side)).nash
    everyone = es.chain(es.games.population(HUNT, 2 + size // 10), "best-reply:revision=all")
    yield "all revise, a tenth as many: stationary", lambda: es.stationary(everyone.at(T=1))
    roads = es.games.congestion([[[0, 1], [2], [0, 3]]] * size, [abs, size / 2, abs, 1])
    pooled = partial(es.simulate, roads, "neighbourhood-logit", T=1, steps=size, seed=1)
    yield "neighbourhood logit, as many drivers and steps", pooled


def studies(size: int, folder: Path) -> Jobs:
    game = table_game(size)
    path = folder / "game.nfg"
    few = _hunters(2 + size // 30, 5).at(T=2)
    yield "mixing_time, a thirtieth as many", lambda: es.mixing_time(few)
    yield from shown("compare", lambda: es.compare(game))
    yield "html_report", partial(es.html_report, es.compare(game))
    yield from shown("tune", lambda: es.tune(game, [RULE], horizon=100))
    yield from shown("sweep", lambda: es.sweep(game, [RULE], T=[1, 2]))
    yield "phases", lambda: es.phases(partial(_hunters, size), 4.5, 9)
    yield "check_conformance", lambda: es.check_conformance(game, es.rules.LogLinear())
    es.save(game, path)
    for line in ("compare", "tune --rule log-linear --horizon 100", "sweep -T 1,2"):
        yield command(line, path)


def _hunters(size: int, prize: float) -> Any:
    return es.chain(es.games.population([[prize, 0], [4, 2]], size), RULE)


def files(size: int, folder: Path) -> Jobs:
    game = table_game(size)
    chain = es.chain(es.games.population(HUNT, size), RULE)
    things = {"game.nfg": game, "game.csv": game, "costs.csv": chain, "costs.json": chain}
    things |= {"matrix.mtx": chain.at(T=2), "stability.json": es.stability(chain)}
    for name, thing in things.items():
        yield f"save {name}", partial(es.save, thing, folder / name)
        yield f"load {name}", partial(es.load, folder / name)
    nx.write_edgelist(nx.cycle_graph(size), folder / "ring.edges")
    yield "load ring.edges", partial(es.load, folder / "ring.edges", game="stag-hunt")
    yield "example", partial(es.example, "sudoku")
    yield command("examples")
    for line in ("info", "stable", "stable --json", "cycles", "simulate -T 1 --steps 1000"):
        yield command(line, folder / "game.nfg")


def sampling(size: int, _: Path) -> Jobs:
    game = table_game(300)
    ring = es.games.network(HUNT, nx.cycle_graph(size))
    run = partial(es.simulate, rule=RULE, T=1, seed=1)
    yield from shown("simulate, runs", lambda: run(game, steps=100, runs=size))
    yield from shown("simulate, players", lambda: run(ring, steps=size))
    yield from shown("info, players", lambda: es.info(ring))
    few = es.games.network(HUNT, nx.cycle_graph(3 + size // 10))
    yield "compare, a tenth as many players", lambda: es.compare(few, [RULE], T=1, horizon=100)
    yield "stability, players", lambda: str(es.stability(es.chain(ring, RULE)))
    yield "stationary, players", lambda: es.stationary(es.chain(ring, RULE).at(T=1))


def ranking(size: int, folder: Path) -> Jobs:
    game = es.games.symmetric(numbers(size, size))
    yield from shown("alpharank", lambda: es.alpharank(game))
    yield from shown("alpharank_sweep", lambda: es.alpharank_sweep(game, [0.1, 1, 10]))
    pairs = np.random.default_rng(9).integers(0, size, (size * size, 3)).tolist()
    rows = (f"a{x},a{y},{z % 2}\n" for x, y, z in pairs if x != y)
    (folder / "matches.csv").write_text("agent,opponent,result\n" + "".join(rows))
    yield "load matches.csv", partial(es.load, folder / "matches.csv")
    np.savetxt(folder / "matrix.csv", numbers(size, size), "%g", ",")
    yield command("rank", folder / "matrix.csv")


def fields(size: int, folder: Path) -> Jobs:
    game = es.games.symmetric(np.eye(size) * 20 + numbers(size, size) + 1)
    start = np.full(size, 1 / size)
    yield from shown("replicator", lambda: es.foresight.replicator(game, start, 5))
    yield from shown("mean_field", lambda: es.foresight.mean_field(game, [start, start], 5))
    yield "window", lambda: es.foresight.window(es.games.symmetric(1 - np.eye(size)))
    yield "rest_point", lambda: es.foresight.rest_point(game, (0, 0))
    yield "dominance", lambda: str(es.foresight.dominance(game))
    es.save(game, folder / "game.nfg")
    yield command("foresight", folder / "game.nfg")


GROUPS = {
    building: ("Building, by profiles, nodes or states", (30, 30_000, 300_000)),
    zero_noise: ("Zero noise, by profiles", (30, 30_000, 300_000)),
    finite_noise: ("Finite noise, by profiles", (30, 3000, 30_000)),
    odd_chains: ("Odd games, with text, JSON and table, by states", (30, 3000, 30_000)),
    shapes: ("Lattices, many actions and crowds, by states", (30, 3000, 30_000)),
    studies: ("Studies, by profiles", (30, 3000, 30_000)),
    files: ("Files and commands, by states", (30, 30_000, 300_000)),
    sampling: ("Simulation and large games, by runs or players", (10, 30_000, 300_000)),
    ranking: ("Ranking, by agents", (5, 70, 700)),
    fields: ("Foresight, by actions", (3, 6, 60)),
}
