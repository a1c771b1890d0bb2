"""The files and objects of other programs."""

import gzip
from functools import partial
from pathlib import Path

import nashpy
import networkx as nx
import numpy as np
import pandas as pd
import quantecon
from scipy import sparse

import equisel as es
from benchmarks.corners.jobs import RULE, Jobs, command, numbers, patient, signed_edges


def graphs(size: int, folder: Path) -> Jobs:
    edges = signed_edges(size // 2)
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges.tolist())
    nx.write_gml(graph, folder / "links.gml")
    nx.write_pajek(graph, folder / "links.net")
    nx.write_graphml(graph, folder / "links.graphml")
    counted = edges + np.array([1, 1, 0])
    heading = f"{len(graph)} {len(edges)}"
    np.savetxt(folder / "gset.txt", counted, "%d", header=heading, comments="")
    dimacs = {"header": f"p edge {heading}", "comments": ""}
    np.savetxt(folder / "dimacs.col", counted[:, :2], "e %d %d", **dimacs)
    for name in ("links.gml", "links.net", "links.graphml", "gset.txt", "dimacs.col"):
        yield f"load {name}", partial(es.load, folder / name, game="stag-hunt")
    states = np.arange(size // 2)
    ahead = sparse.csr_array((np.full(len(states), 0.25), (states, np.roll(states, -1))))
    walk = (ahead + 3 * ahead.T).tocoo()
    sparse.save_npz(folder / "walk.npz", walk)
    moves = np.column_stack([walk.row, walk.col, walk.data])
    heading = f"{len(states)} {walk.nnz}"
    np.savetxt(folder / "walk.tra", moves, "%d %d %g", header=heading, comments="")
    yield "load walk.npz", partial(es.load, folder / "walk.npz")
    yield "load walk.tra", partial(es.load, folder / "walk.tra")
    yield command("stable", folder / "walk.tra")
    yield "rows='rescale'", partial(es.MarkovChain, 7 * walk, rows="rescale")
    yield "from_rates, hitting_time", lambda: es.hitting_time(es.MarkovChain.from_rates(walk), [0])
    yield "convert a QuantEcon chain", partial(es.convert, quantecon.MarkovChain(walk.tocsr()))


def tables(size: int, folder: Path) -> Jobs:
    side = round(size**0.5)
    generator = np.random.default_rng(9)
    agents = max(3, side // 5)
    first = generator.integers(0, agents, size)
    second = (first + generator.integers(1, agents, size)) % agents
    names = np.array([f"model {number}" for number in range(agents)])
    winners = generator.choice(["model_a", "model_b", "draw"], size)
    log = pd.DataFrame({"model_a": names[first], "model_b": names[second], "winner": winners})
    log.to_parquet(folder / "log.parquet")
    log[: size // 10 + 30].to_excel(folder / "tenth.xlsx", index=False)
    (folder / "log.csv.gz").write_bytes(gzip.compress(log.to_csv(index=False).encode(), 1))
    np.save(folder / "matrix.npy", numbers(side, side))
    for name in ("log.parquet", "tenth.xlsx", "log.csv.gz", "matrix.npy"):
        yield f"load {name}", partial(es.load, folder / name)
    yield "convert a log", partial(es.convert, log)
    thin = es.convert(log[: 6 * agents])
    for missing in ("drop", "model"):
        yield f"alpharank, missing={missing}", partial(es.alpharank, thin, missing=missing)
    yield command("rank --bootstrap 40", folder / "log.parquet")
    payoffs = numbers(2, side, side)
    yield "convert a DataFrame", partial(es.convert, pd.DataFrame(payoffs[0]), "symmetric")
    yield "convert a Nashpy game", partial(es.convert, nashpy.Game(*payoffs))
    game = quantecon.game_theory.NormalFormGame(np.moveaxis(payoffs, 0, -1))
    yield "convert a QuantEcon game", partial(es.convert, game)


def roads(size: int, folder: Path) -> Jobs:
    """A grid of streets, with ten trips for each street that runs across."""
    side = round((size / 4) ** 0.5)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side), 1).to_directed()
    times = numbers(len(grid.edges))
    links = (
        f"{u} {v} 60 1 {time} 0.15 4 0 0 1 ;\n"
        for (u, v), time in zip(grid.edges, times, strict=True)
    )
    metadata = f"<FIRST THRU NODE> 1\n<NUMBER OF LINKS> {len(times)}\n<END OF METADATA>\n"
    path = folder / "town_net.tntp"
    path.write_text(metadata + "".join(links))
    generator = np.random.default_rng(9)
    lines = ["<END OF METADATA>\n"]
    for origin in generator.choice(len(grid), side, replace=False):
        ends = (origin + 1 + generator.choice(len(grid) - 1, 10, replace=False)) % len(grid)
        lines += [f"Origin {origin + 1}\n", *(f" {end + 1} : 30.0;\n" for end in ends)]
    (folder / "town_trips.tntp").write_text("".join(lines))
    games: list[es.games.Game] = []
    yield "load TNTP", lambda: games.append(es.load(path))
    yield "load TNTP, marginal tolls", partial(es.load, path, tolls="marginal")
    yield patient("info", lambda: es.info(games[0]))
    yield "a million steps", lambda: es.simulate(games[0], RULE, 1, 1e6, seed=1)
    yield patient("optimum", lambda: es.optimum(games[0]))


GROUPS = {
    graphs: ("Networks and chains from elsewhere, by edges", (20, 20_000, 200_000)),
    tables: ("Logs and matrices from elsewhere, by rows or cells", (100, 100_000, 1_000_000)),
    roads: ("Roads, by links", (64, 200, 2000)),
}
