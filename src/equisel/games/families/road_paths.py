"""The paths that each trip on a road map may take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.families.congestion import marginal_costs
from equisel.games.families.resource_usage import load_row
from equisel.markov.states import State
from equisel.numerics.arrays import Floats
from equisel.numerics.ticks import read_number

if TYPE_CHECKING:
    import networkx as nx

Place = Hashable
Cost = Callable[[int], float]
Paths = dict[tuple[Place, Place], list[tuple[Place, ...]]]
"""By origin and destination."""
_MOST_ROUTES = 200


class Trip(NamedTuple):
    origin: Place
    destination: Place
    drivers: int


def listed_paths(graph: nx.Graph, trips: list[Trip], zones: set[Place], kept: int | None) -> Paths:
    import networkx as nx

    paths: Paths = {}
    most = min(kept or _MOST_ROUTES + 1, 2**62)
    for ends in dict.fromkeys(trip[:2] for trip in trips):
        open_roads = nx.restricted_view(graph, zones - set(ends), ()) if zones else graph
        if not nx.has_path(open_roads, *ends):
            raise _no_road(ends, zones)
        cheapest_first = nx.shortest_simple_paths(open_roads, *ends, weight="alone")
        paths[ends] = [tuple(path) for path in islice(cheapest_first, most)]
        if kept is None and len(paths[ends]) > _MOST_ROUTES:
            raise TooLargeError(
                f"more than {_MOST_ROUTES} paths lead {_format(ends)}; say how many to keep, as in "
                "routes=10, or have them found as they are needed, with routes='generated'"
            )
    return paths


def generated_paths(
    graph: nx.Graph,
    trips: list[Trip],
    zones: set[Place],
    costs: Mapping[Any, Cost],
    tolls: str | Mapping[Any, Cost] | None,
) -> tuple[Paths, State]:
    """Also the equilibrium under `tolls`. With none and with marginal ones, the paths are equal."""
    from equisel.games.families.route_generation import Assignment, RoadMap

    # Roads into a zone end at a copy of it, from which none leads on.
    places = [*graph, *(place for place in graph if place in zones)]
    leaving = {place: number for number, place in enumerate(graph)}
    arriving = {place: number for number, place in enumerate(places)}
    arcs = [(*road, number) for number, road in enumerate(costs) if road[0] != road[1]]
    if not graph.is_directed():
        arcs += [(head, tail, number) for tail, head, number in arcs]
    numbered = [(leaving[tail], arriving[head], road) for tail, head, road in arcs]
    tails, heads, roads = np.array(numbered, np.int64).reshape(-1, 3).T
    demand: Counter[tuple[Place, Place]] = Counter()
    for trip in trips:
        demand[trip[:2]] += trip.drivers
    assignment = Assignment(
        RoadMap(len(places), len(costs), tails, heads, roads),
        [(leaving[a], (leaving if a == b else arriving)[b], n) for (a, b), n in demand.items()],
    )

    paths: dict[tuple[Place, Place], dict[tuple[Place, ...], None]] = {x: {} for x in demand}
    taken: dict[tuple[Place, Place], list[tuple[Place, ...]]] = {}
    for design in [None, "marginal", *[tolls] * isinstance(tolls, Mapping)]:
        assignment.equilibrate(partial(_prices, list(costs.items()), design))
        for ends, found in zip(demand, assignment.paths, strict=True):
            for steps, drivers in found.items():
                path = ends[0], *(arcs[arc][1] for arc in steps)
                if path[-1] != ends[1]:
                    raise _no_road(ends, zones)
                paths[ends][path] = None
                if design == tolls:
                    taken.setdefault(ends, []).extend([path] * drivers)
    queues = {ends: iter(drivers) for ends, drivers in taken.items()}
    state = tuple(path for trip in trips for path in islice(queues[trip[:2]], trip.drivers))
    return {ends: list(found) for ends, found in paths.items()}, state


def _prices(
    costs: list[tuple[Any, Cost]], tolls: str | Mapping[Any, Cost] | None, road: int, load: int
) -> Floats:
    name, cost = costs[road]
    row = _floats(cost, load, name)
    if isinstance(tolls, str):
        return marginal_costs(row, np.diff(row, prepend=0.0), np.arange(load + 1))
    return row + _floats(tolls[name], load, name) if tolls and name in tolls else row


def _floats(cost: Cost, load: int, road: Any) -> Floats:
    row = load_row(cost, load, "costs", road)
    if isinstance(row, np.ndarray):
        return row
    return np.array([float(read_number(x, "costs")) for x in row])


def _no_road(ends: tuple[Place, Place], zones: set[Place]) -> InputError:
    return InputError(f"no road leads {_format(ends)}" + " without passing a zone" * bool(zones))


def _format(ends: tuple[Place, Place]) -> str:
    return f"from {ends[0]!r:.40} to {ends[1]!r:.40}"
