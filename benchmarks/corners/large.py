"""Games of too many states to list."""

import io
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import equisel as es
from benchmarks.corners.jobs import (
    HUNT,
    PATIENCE,
    RULE,
    Jobs,
    command,
    numbers,
    patient,
    sensors,
    shown,
    signed_edges,
    vehicles,
)

AGREE = [[3, 0], [0, 2]]


def families(size: int, _: Path) -> Jobs:
    games = es.games
    edges = signed_edges(size)
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges.tolist())
    bias = numbers(size, 3)
    available = [[0, 1 + player % 2] for player in range(size)]
    stuck = dict.fromkeys(range(0, size, 3), 0)
    weighted = games.network(AGREE, edges)
    builders = {
        "weighted network": partial(games.network, AGREE, edges),
        "weighted network, from NetworkX": partial(games.network, AGREE, graph),
        "biases, available actions": partial(
            games.network, np.eye(3), edges, bias=bias, available=available
        ),
        "resource_allocation": partial(vehicles, size),
        "resource_allocation, equal shares": partial(vehicles, size, "equal"),
        "noisy": partial(games.noisy, weighted, 1),
        "frozen": partial(weighted.frozen, stuck),
        "with_welfare": partial(weighted.with_welfare, games.network(HUNT, edges)),
    }
    for name, build in builders.items():
        yield name, build
        game = build()
        yield patient(f"{name}: info", partial(es.info, game))
        yield f"{name}: 10 steps each", partial(es.simulate, game, RULE, 1, 10 * size, seed=1)


def playing(size: int, _: Path) -> Jobs:
    graph = nx.random_regular_graph(4, size, seed=9)
    game = es.games.network(np.add(HUNT, 1) / 7, graph)
    run = partial(es.simulate, game, T=0.3, steps=10 * size, seed=1)
    rules = es.rules
    yield "Fermi", partial(run, rules.Fermi(1))
    yield "Moran, birth-death", partial(run, rules.Moran(0.5))
    yield "Moran, death-birth", partial(run, rules.Moran(0.5, "death-birth"))
    yield "ImitateBest", partial(run, rules.ImitateBest())
    yield "clocks", lambda: run(rules.LogLinear(clocks=numbers(size).tolist()))
    ring = es.games.network(np.divide(HUNT, 11), nx.cycle_graph(size))
    yield "MardenYoungPao, 10 steps", partial(es.simulate, ring, "marden-young-pao", 0.3, 10)
    yield "until a share", partial(run, RULE, until={"share": 0.9, "action": 0})
    earlier = run(RULE)
    yield "going on from a run", partial(run, RULE, start=earlier)
    many = es.simulate(es.example("stag-hunt"), RULE, 1, until="optimum", runs=size, seed=1)
    yield "median_steps, as many runs", lambda: (many.median_steps, many.quantile(0.9))
    rule = rules.LogLinear()
    generator = np.random.default_rng(9)
    agents: list[Any] = []
    tenth = range(size // 10)
    new_agent = partial(rule.agent, 3, T=1, seed=generator)
    yield "a tenth as many agents", lambda: agents.extend(new_agent() for _ in tenth)
    yield "a step of each", lambda: [agent.step([1, 2.5, 2]) for agent in agents]
    yield "probabilities for each", lambda: [rule.probabilities([1, 2.5, 2], 0, 1) for _ in tenth]
    yield "probabilities, as many actions", partial(rule.probabilities, numbers(size), 0, 1)


def _games(size: int) -> dict[str, Any]:
    edges = signed_edges(size)
    return {
        "frustrated": es.games.network(AGREE, edges),
        "agreeing": es.games.network(AGREE, abs(edges), bias=numbers(size, 2)),
        "sensors": sensors(size),
        "vehicles": vehicles(size),
    }


def best(size: int, _: Path) -> Jobs:
    for name, game in _games(size).items():
        yield patient(f"{name}: optimum", partial(es.optimum, game))
        yield patient(f"{name}: stability", partial(es.stability, es.chain(game, RULE)))
        yield patient(f"{name}: gibbs", partial(es.gibbs, game, 1))
    yield from shown("optimum of a ring", partial(es.optimum, _ring(size)))
    law = es.gibbs(_ring(size), 1)
    yield "gibbs of a ring: 100 samples", partial(law.sample, 100, seed=1)
    yield from shown("gibbs of a ring", partial(es.gibbs, _ring(size), 1))


def _ring(size: int) -> Any:
    return es.games.network(AGREE, nx.cycle_graph(size), bias=numbers(size, 2))


def trapped(size: int, _: Path) -> Jobs:
    for name, game in _games(size).items():
        chain = es.chain(game, RULE)
        cooled = es.simulate(game, RULE, 0, until="nash", seed=1).final[0]
        trap = game.states.decode(cooled[None])[0]
        yield f"{name}: 100 moves", partial(_moves, chain, trap)
        yield patient(f"{name}: escape", partial(es.escape, chain, trap))
        yield patient(f"{name}: passage_time", partial(es.passage_time, chain, trap, None, 0.2, 1))
        yield patient(f"{name}: traps", partial(es.traps, game, T=0.2))


def _moves(chain: Any, state: Any) -> list[Any]:
    return list(islice(chain.moves().out_of(state, T=1), 100))


def deciding(size: int, folder: Path) -> Jobs:
    designs = {utility: vehicles(size, utility) for utility in ("marginal", "equal")}
    horizon = 20 * size
    found: list[Any] = []
    game = sensors(size)
    yield patient("compare", lambda: found.append(es.compare(game, threads=1)) or found[0])
    yield "its report", lambda: es.html_report(found[0])
    yield "its JSON", lambda: found[0].to_json()
    yield patient("compare, designs", partial(es.compare, designs, T=0.5, horizon=horizon))
    yield patient("tune, designs", partial(es.tune, designs, [RULE], horizon, cooling=True))
    edges = "".join(f"{u},{v},{w}\n" for u, v, w in signed_edges(size).tolist())
    (folder / "links.csv").write_text("from,to,weight\n" + edges)
    path = folder / "links.csv:game=stag-hunt"
    for line in ("optimum", "compare --threads 1", f"tune --horizon {10**5} --threads 1"):
        yield command(f"{line} --patience {PATIENCE}", path)


def drawing(size: int, folder: Path) -> Jobs:
    side = round(size**0.5)
    games = {
        "network": es.games.network(AGREE, signed_edges(size)),
        "torus": es.games.network(AGREE, nx.grid_2d_graph(side, side, periodic=True)),
        "sensors": sensors(size),
    }
    for name, game in games.items():
        yield f"{name}: plot", partial(drawn, game)
        runs = es.simulate(game, RULE, 1, size, seed=1, record=["states", "welfare"], times=5)
        yield f"{name}: 5 frames", partial(runs.animate, folder / "run.gif")
    yield "runs: plot", partial(drawn, runs)
    chain = es.chain(games["torus"], RULE)
    with es.patience(PATIENCE):
        way = es.escape(chain, (1,) * side**2)
    yield "escape: plot", partial(drawn, way)


def drawn(thing: Any, **options: Any) -> None:
    thing.plot(**options).savefig(io.BytesIO(), format="png")


GROUPS = {
    families: ("Families of large games, by players", (10, 10_000, 100_000)),
    playing: ("Rules on a network, 10 steps a player, and agents", (10, 10_000, 100_000)),
    best: ("Optima, stable states and Gibbs laws, by players", (10, 1000, 10_000)),
    trapped: ("Traps, by players", (10, 1000, 10_000)),
    deciding: ("Comparing and tuning, by players", (6, 1000, 10_000)),
    drawing: ("Figures, by players", (16, 1000, 10_000)),
}
