"""A driver's best path, when it pays one price on the roads of its own path and another elsewhere.

The prices differ for each path, so each needs a search of its own. That goes back from the trip's
end, and leaves out a node where a lower bound on the rest of the way shows that nothing is gained.
Near an equilibrium this is most of the map.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from equisel.games.families.resource_usage import Route
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.jit import scalar_kernel

Path = tuple[int, ...]
"""Arcs, in order."""
_CALL_SECONDS = 1.5e-5
_NODE_SECONDS = 5e-10
_ARC_SECONDS = 1e-8


@dataclass(frozen=True, eq=False)
class RoadMap:
    """A road that runs both ways has two arcs."""

    nodes: int
    roads: int
    tails: Longs
    heads: Longs
    road_of: Longs


class _Work(NamedTuple):
    """The arcs into a node are `inward[starts[node] : starts[node + 1]]`."""

    starts: Longs
    inward: Longs
    tails: Longs
    heads: Longs
    road_of: Longs
    is_own: Bools
    costs: Floats
    onward: Longs
    queue: Longs
    is_queued: Bools
    path: Longs


class Detours:
    """A detour costs less than `share` of the path that it replaces."""

    def __init__(self, road_map: RoadMap, share: float) -> None:
        nodes = road_map.nodes
        inward = np.argsort(road_map.heads, kind="stable")
        self._share = share
        self._work = _Work(
            road_map.heads[inward].searchsorted(np.arange(nodes + 1)),
            inward,
            road_map.tails.copy(),
            road_map.heads.copy(),
            road_map.road_of.copy(),
            is_own=np.zeros(road_map.roads, np.bool_),
            costs=np.empty(nodes),
            onward=np.empty(nodes, np.int64),
            queue=np.empty(nodes, np.int64),
            is_queued=np.zeros(nodes, np.bool_),
            path=np.empty(nodes, np.int64),
        )

    def find(
        self, origin: int, end: int, own: Route, staying: Floats, joining: Floats, least: Floats
    ) -> tuple[Path, float]:
        """The best detour or (), and the seconds of work. `least` bounds costs from `origin`."""
        roads = np.array(own, np.int64)
        length, seen = _search(self._work, origin, end, roads, staying, joining, least, self._share)
        seconds = _CALL_SECONDS + len(least) * _NODE_SECONDS + seen * _ARC_SECONDS
        return tuple(self._work.path[:length].tolist()), seconds


@scalar_kernel
def _search(
    work: _Work,
    origin: int,
    end: int,
    own: Longs,
    staying: Floats,
    joining: Floats,
    least: Floats,
    share: float,
) -> tuple[int, int]:
    """Bellman and Ford's, with a queue. Returns the length of `work.path`, and the arcs seen."""
    nodes = len(least)
    for node in range(nodes):
        work.costs[node] = np.inf
    bound = 0.0
    for road in own:
        work.is_own[road] = True
        bound += staying[road]
    bound *= share
    work.costs[end] = 0.0
    work.queue[0] = end
    taken = 0
    queued = 1
    seen = 0
    while taken < queued:
        node = work.queue[taken % nodes]
        taken += 1
        work.is_queued[node] = False
        for place in range(work.starts[node], work.starts[node + 1]):
            seen += 1
            arc = work.inward[place]
            tail = work.tails[arc]
            road = work.road_of[arc]
            cost = work.costs[node] + (staying[road] if work.is_own[road] else joining[road])
            if not (cost < work.costs[tail] and cost + least[tail] < bound):
                continue
            work.costs[tail] = cost
            work.onward[tail] = arc
            if tail == origin:
                bound = cost
            elif not work.is_queued[tail]:
                work.is_queued[tail] = True
                work.queue[queued % nodes] = tail
                queued += 1
    for road in own:
        work.is_own[road] = False
    length = 0
    node = origin
    while node != end and work.costs[node] < np.inf:
        work.path[length] = work.onward[node]
        node = work.heads[work.onward[node]]
        length += 1
    return length, seen
