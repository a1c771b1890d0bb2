"""The hierarchy and all stochastic potentials beside spanning-tree peers, and the hard shapes.

``--huge`` adds 2^24 states, which takes minutes and up to 16 GB.
"""

import argparse
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

import equisel as es
from benchmarks.harness import alone, print_table, seconds, standard_game, standard_payoffs, verdict

KINDS = ("random", "potential", "mixed")


def logit_chain(payoffs: list[Any]) -> Any:
    return es.chain(standard_game(payoffs), es.rules.LogLinear())


def analyse(chain: Any) -> Any:
    return es.hierarchy(chain), np.asarray(es.stability(chain).potential)


def own_seconds(kind: str, players: int, repeats: int) -> float:
    """From arrays of payoffs to the answers: the game and its chain are built in the time."""
    analyse(logit_chain(standard_payoffs(kind, 4)))
    payoffs = standard_payoffs(kind, players)
    return seconds(lambda: analyse(logit_chain(payoffs)), repeats)


def peer_matrix(kind: str, players: int) -> Any:
    """The same graph. A peer would take a cost of 0 for no edge, so each is raised by 1."""
    starts, targets, costs, _ = logit_chain(standard_payoffs(kind, players)).graph
    return sparse.csr_array((costs + 1, targets, starts.astype(np.int32)))


def large() -> None:
    rows = []
    # A new process inherits its parent's peak memory, so these come before the peer has run.
    measured = [alone(own_seconds, kind, 20, 2) for kind in KINDS]
    for kind, (ours, peak) in zip(KINDS, measured, strict=True):
        matrix = peer_matrix(kind, 20)
        # Every pair of neighbours has a free move one way, so on the costs themselves SciPy sorts
        # mostly ties. The sum of the two costs gives it a tree to find.
        peers = [
            seconds(lambda weights=weights: minimum_spanning_tree(weights), 1)
            for weights in (matrix, matrix + matrix.T)
        ]
        ratios = [f"{peer:.3g} s, {verdict(peer / ours, 2)}" for peer in peers]
        rows.append([f"{kind}, 2^20 states", ours, peak, *ratios])
    peers = ["SciPy spanning tree, on the costs", "on the sum of both ways' costs"]
    print_table(["Game", "equisel (s)", "Peak GB", *peers], rows)


def small() -> None:
    rows = []
    for kind in KINDS:
        ours = own_seconds(kind, 8, 30)
        graph = nx.from_scipy_sparse_array(peer_matrix(kind, 8).T, create_using=nx.DiGraph)
        graph.remove_edges_from(list(graph.in_edges(0)))
        peer = seconds(lambda graph=graph: nx.minimum_spanning_arborescence(graph), 1)
        rows.append([f"{kind}, 2^8 states", 1000 * ours, peer, verdict(peer / ours, 1000)])
    print_table(["Game", "equisel (ms)", "NetworkX, one root (s)", "Ratio"], rows)


def path(size: int) -> Any:
    """A rough slope, whose cycles nest about as deep as it is long."""
    energy = np.arange(size) + 2 * np.random.default_rng(0).random(size)
    links = sparse.diags_array([np.ones(size - 1)] * 2, offsets=[-1, 1])
    return es.Chain.from_landscape(energy, links)


def nearly_all_ties(players: int) -> Any:
    return logit_chain([1.0 * (standard_payoffs("potential", players)[0] < 0.001)])


def tied_potential(players: int) -> Any:
    """The potential game, with its first profile raised to tie with the best."""
    common = standard_payoffs("potential", players)[0]
    common.flat[0] = common.max()
    return logit_chain([common])


def tied_mixed(players: int) -> Any:
    """The mixed game's costs, with every tenth state held back until it is stable too."""
    chain = logit_chain(standard_payoffs("mixed", players))
    starts, targets, costs, _ = chain.graph
    ticks = np.rint(costs * 2**30)

    def with_costs(costs: Any) -> Any:
        return es.Chain.from_costs(sparse.csr_array((costs, targets, starts)))

    heights = np.asarray(es.stability(with_costs(ticks)).height)
    return with_costs(ticks + np.repeat(heights * (np.arange(len(heights)) % 10 == 0), players))


def shapes() -> None:
    rows = []
    for name, build, size in [
        ("path of 10^6 states", path, 10**6),
        ("2^20 states, 99.9% of payoffs tied", nearly_all_ties, 20),
    ]:
        analyse(build(4))
        took = seconds(lambda build=build, size=size: analyse(build(size)), 1)
        rows.append([name, took])
    print_table(["Hierarchy and potentials, with set-up", "Seconds"], rows)


def masses() -> None:
    rows = []
    for name, build, players in [
        ("potential game, 2^20 states, two maxima", tied_potential, 20),
        ("2^20 states, 99.9% of payoffs tied", nearly_all_ties, 20),
        ("irreversible, 4,096 states", tied_mixed, 12),
    ]:
        np.asarray(es.stability(build(7)).distribution)
        result = es.stability(build(players))
        took = seconds(lambda result=result: result.distribution, 1)
        logs = np.asarray(result.distribution.log)[result.stable_indices]
        rows.append([name, len(logs), float(np.exp(np.ptp(logs))), took])
    print_table(["Limiting masses", "Stable states", "Largest / least mass", "Seconds"], rows)


def huge() -> None:
    rows = [[f"{kind}, 2^24 states", *alone(own_seconds, kind, 24, 1)] for kind in KINDS]
    print_table(["Game", "equisel (s)", "Peak GB (target 16)"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true")
    for part in [large, small, shapes, masses] + [huge] * parser.parse_args().huge:
        part()
