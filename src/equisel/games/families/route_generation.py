"""The paths that drivers need, by column generation.

Drivers settle among the paths known so far, and then each looks over the whole map for a better
one. Drivers on one trip are alike, so only their number on each path is kept. Every move raises
the potential, so this ends, and in a state in which no driver has a better path.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from equisel.errors import InputError
from equisel.games.families.detours import Detours, Path, RoadMap
from equisel.games.families.resource_usage import Route, pack
from equisel.games.families.resources import ResourcePlay, Routes
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.numerics.budget import require_time
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import RELATIVE_TOLERANCE

Prices = Callable[[int, int], Floats]
"""From a road and a load: what each driver pays on it, for no drivers and up to that load."""
_TIE = 2 * RELATIVE_TOLERANCE
_SWEEPS = 50
# Seconds for a search of the map: to set it up, and for each arc. Then for a path, and a payoff.
_SEARCH_SECONDS = 1e-4
_ARC_SECONDS = 4e-8
_PATH_SECONDS = 2e-5
_PAYOFF_SECONDS = 5e-8


class Assignment:
    """`paths[t]` maps each path of trip t to its drivers. A trip is (origin, end, drivers)."""

    def __init__(self, road_map: RoadMap, trips: list[tuple[int, int, int]]) -> None:
        self.map = road_map
        self.trips = trips
        self.paths: list[dict[Path, int]] = [{} for _ in trips]
        ends = list(zip(road_map.tails.tolist(), road_map.heads.tolist(), strict=True))
        self._arc_of = {pair: arc for arc, pair in enumerate(ends)}
        self._road_of: list[int] = road_map.road_of.tolist()
        self._routes: dict[Path, Route] = {}
        numbers = np.arange(1, len(ends) + 1)
        shape = (road_map.nodes, road_map.nodes)
        self._graph = sparse.csr_array((numbers, (road_map.tails, road_map.heads)), shape)
        self._entry_roads = road_map.road_of[self._graph.data - 1]
        self._by_origin: dict[int, list[int]] = {}
        for number, (origin, _, _) in enumerate(trips):
            self._by_origin.setdefault(origin, []).append(number)
        self._detours = Detours(road_map, 1 - _TIE)
        self._seconds = 0.0

    def equilibrate(self, prices: Prices) -> None:
        """Go on from the present paths, until no driver has a better one at these prices."""
        rows = [prices(road, 1) for road in range(self.map.roads)]
        if not any(self.paths):
            for number, path in self._cheapest(np.array([row[1] for row in rows])):
                self.paths[number][path] = self.trips[number][2]
        while True:
            play, is_at_rest = self._settle(prices, rows)
            staying = -play.routes.payoffs[play.places]
            joining = -play.routes.payoffs[play.places + 1]
            is_used = play.places > play.routes.table_starts
            if not self._add_paths(staying, joining, is_used) and is_at_rest:
                return

    def _settle(self, prices: Prices, rows: list[Floats]) -> tuple[ResourcePlay, bool]:
        """Some sweeps among the known paths. Each trip is one player, who stands in for any."""
        routes = self._tabulate(prices, rows)
        drivers = np.array([count for known in self.paths for count in known.values()], np.int64)
        shape: Ints = np.array(list(map(len, self.paths)), np.int32)
        play = routes.play(np.zeros_like(shape), shape)
        play.places[:] = routes.table_starts + routes.loads(drivers)
        is_at_rest, payoffs = _sweep(play, drivers, _SWEEPS)
        counts = iter(drivers.tolist())
        self.paths = [{path: n for path in known if (n := next(counts))} for known in self.paths]
        self._spend(payoffs * _PAYOFF_SECONDS + len(drivers) * _PATH_SECONDS)
        return play, is_at_rest

    def _tabulate(self, prices: Prices, rows: list[Floats]) -> Routes:
        """`rows` is lengthened to one driver more than each road can get."""
        menus = [list(map(self._route, known)) for known in self.paths]
        most = np.ones(self.map.roads, np.int64)
        for menu, (_, _, drivers) in zip(menus, self.trips, strict=True):
            most[list(set().union(*menu))] += drivers
        require_memory(80.0 * most.sum(), "the costs at every load", "give fewer drivers")
        for road, load in enumerate(most.tolist()):
            if len(rows[road]) <= load:
                rows[road] = prices(road, load)
        payoffs = -np.concatenate(rows)
        table_starts = np.cumsum([0, *map(len, rows[:-1])], dtype=np.int64)
        first_route = np.cumsum([0, *map(len, menus[:-1])], dtype=np.int64)
        routes = [route for menu in menus for route in menu]
        return pack(first_route, routes, table_starts, payoffs, payoffs)

    def _add_paths(self, staying: Floats, joining: Floats, is_used: Bools) -> bool:
        """A driver pays `staying` on the roads of its own path, and `joining` on the others."""
        # An empty road has no price for staying.
        floor = np.where(is_used, np.minimum(staying, joining), joining)
        found: list[tuple[int, Path]] = []
        for origin, numbers in self._by_origin.items():
            least = self._search(floor, origin)[0]
            for number in numbers:
                end = self.trips[number][1]
                for path in self.paths[number]:
                    own = self._route(path)
                    best, seconds = self._detours.find(origin, end, own, staying, joining, least)
                    self._seconds += seconds
                    if best and self._is_better(number, best, own, staying, joining):
                        found.append((number, best))
        for number, path in found:
            self.paths[number].setdefault(path, 0)
        return bool(found)

    def _is_better(
        self, number: int, path: Path, own: Route, staying: Floats, joining: Floats
    ) -> bool:
        """Summed as the play sums, so that a driver who is offered the path does take it."""
        if path in self.paths[number]:
            return False
        shared = set(own)
        cost = sum(staying[road] if road in shared else joining[road] for road in self._route(path))
        return bool(cost < sum(staying[road] for road in own) * (1 - 2 * _TIE))

    def _cheapest(self, weights: Floats) -> Iterator[tuple[int, Path]]:
        for origin, numbers in self._by_origin.items():
            before = self._search(weights, origin)[1].tolist()
            for number in numbers:
                yield number, self._trace(before, self.trips[number][1])

    def _search(self, weights: Floats, origin: int) -> tuple[Floats, Ints]:
        if weights.min() < 0:
            raise InputError(
                "routes cannot be generated: a cost, with its toll or its marginal toll, is below 0"
            )
        self._spend(_SEARCH_SECONDS + len(self._entry_roads) * _ARC_SECONDS)
        self._graph.data = weights[self._entry_roads]
        return dijkstra(self._graph, indices=origin, return_predecessors=True)

    def _trace(self, before: list[int], node: int) -> Path:
        arcs = []
        while before[node] >= 0:
            arcs.append(self._arc_of[before[node], node])
            node = before[node]
        return tuple(reversed(arcs))

    def _route(self, path: Path) -> Route:
        if (route := self._routes.get(path)) is None:
            route = self._routes[path] = tuple(sorted(map(self._road_of.__getitem__, path)))
        return route

    def _spend(self, seconds: float) -> None:
        self._seconds += seconds
        require_time(self._seconds, "even a part of finding the routes", "give fewer trips")


@scalar_kernel
def _sweep(play: ResourcePlay, drivers: Longs, sweeps: int) -> tuple[bool, int]:
    """Move drivers one by one while they gain. Returns whether none does, and the payoffs seen."""
    seen = 0
    for _ in range(sweeps):
        is_at_rest = True
        for trip in range(len(play.state)):
            first = play.routes.first_route[trip]
            for own in range(play.shape[trip]):
                for other in range(play.shape[trip]):
                    while other != own and drivers[first + own] > 0:
                        play.state[trip] = own
                        seen += 2
                        if play.payoff(trip, other) <= play.payoff(trip, own) * (1 - _TIE):
                            break
                        play.move(trip, other)
                        drivers[first + own] -= 1
                        drivers[first + other] += 1
                        is_at_rest = False
        if is_at_rest:
            return True, seen
    return False, seen
