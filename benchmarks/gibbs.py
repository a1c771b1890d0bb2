"""How often the estimates of `gibbs` hold the exact law's figures: python -m benchmarks.gibbs"""

from collections import defaultdict

import networkx as nx
import numpy as np

import equisel as es
from equisel.studies.gibbs.annealing import by_annealing

FIGURES = ("log_partition", "mean_potential", "mean_welfare", "at_optimum")


def narrow_game(seed: int):
    """Thirty sensors, a frustrated strip of 60 players, or 40 drivers of two kinds."""
    generator = np.random.default_rng(seed)
    if seed % 3 == 0:
        positions = generator.uniform(0, 28, (30, 2)).round(2)
        return es.games.sensor_coverage(positions, [0, 3, 5], [0, 8, 17], range(29))
    if seed % 3 == 1:
        strip = nx.grid_2d_graph(5, 12)
        nx.set_edge_attributes(strip, {e: generator.integers(-4, 5) for e in strip.edges}, "weight")
        return es.games.network([[2, 0], [0, 2]], strip, bias=generator.integers(0, 3, (60, 2)))
    routes = [[[0], [1], [2]]] * 20 + [[[1, 3], [2], [0, 3]]] * 20
    return es.games.congestion(routes, generator.integers(0, 4, (4, 40)).cumsum(axis=1))


def coverage(games: int, seconds: float = 0.4) -> dict[str, list[float]]:
    held = defaultdict(list)
    for seed in range(games):
        game = narrow_game(seed)
        T = [0.3, 1, 2, 5][seed // 3 % 4]
        exact = es.gibbs(game, T)
        guess = by_annealing(game, T, seconds, seed)
        for name in FIGURES:
            if estimate := getattr(guess, name):
                held[name].append(estimate.low <= getattr(exact, name) <= estimate.high)
        low, high = guess.marginal_intervals
        truth = np.array(exact.marginals)
        held["marginals"].append(np.mean((low <= truth + 1e-12) & (truth - 1e-12 <= high)))
    return held


if __name__ == "__main__":
    from benchmarks.harness import print_table

    rows = [[name, len(x), f"{np.mean(x):.1%}"] for name, x in coverage(240).items()]
    print_table(["interval", "cases", "covered"], rows)
