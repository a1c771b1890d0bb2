"""What the groups of jobs share."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import equisel as es
from equisel.cli.main import app

PATIENCE = 1
Jobs = Iterator[tuple[str, Callable[[], Any]]]
"""Names and calls. What happens between two jobs prepares the next, and is not timed."""
HUNT = [[5, 0], [4, 2]]
RULE = "log-linear"


def numbers(*shape: int) -> Any:
    return np.random.default_rng(9).integers(1, 1000, shape) / 100


def shape_of(profiles: int) -> tuple[int, ...]:
    return (3, *[10] * round(np.log10(profiles / 3)))


def table_game(profiles: int) -> Any:
    return es.games.common_payoff(numbers(*shape_of(profiles)))


def shown(name: str, job: Callable[[], Any]) -> Jobs:
    """A job with its text, and then the other ways out of its result."""
    results: list[Any] = []
    yield f"{name}, printed", lambda: (results.append(job()), str(results[0]))
    for way in ("to_json", "to_pandas"):
        if results and hasattr(results[0], way):
            yield f"{name}: {way}", getattr(results[0], way)


def command(line: str, *files: Path) -> tuple[str, Callable[[], Any]]:
    def run() -> None:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            app([*line.split(), *map(str, files)], standalone_mode=False)

    return f"equisel {line}", run


def patient(name: str, job: Callable[[], Any]) -> tuple[str, Callable[[], Any]]:
    """A job that may spend all its patience, with its text."""

    def run() -> None:
        with es.patience(PATIENCE):
            str(job())

    return f"{name}, patience {PATIENCE}", run


def signed_edges(players: int) -> Any:
    """Rows of two nodes and a weight from -3 to 3, on a ring with some long edges."""
    edges = np.array(nx.connected_watts_strogatz_graph(players, 4, 0.2, seed=9).edges)
    weights = np.random.default_rng(9).choice([-3, -2, -1, 1, 2, 3], len(edges))
    return np.column_stack([edges, weights])


def sensors(players: int) -> Any:
    side = round(5.5 * players**0.5)
    places = np.random.default_rng(9).uniform(0, side, (players, 2)).round(1)
    return es.games.sensor_coverage(places, [0, 3, 4], [0, 9, 13], range(side + 1))


def vehicles(players: int, utility: str = "marginal") -> Any:
    """Each has three targets near it to choose from."""
    offsets = np.random.default_rng(9).integers(1, 4, (players, 3)).cumsum(axis=1)
    choices = (np.arange(players)[:, None] + offsets)[..., None].tolist()
    return es.games.resource_allocation(choices, numbers(players + 10).tolist(), utility)
