"""Bounds on a barrier under a Gibbs rule.

The local search (`flood.py`) gives the lower bound. It is too hopeful only where it joins clusters
as if each could be made with the other away. So the players that it used are searched plainly,
which gives a real route and the upper bound. If the two differ, those players are all made
neighbours, which keeps the proof and rules out that hope, and the local search starts again.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from equisel.metastability.interactions import connected_parts, graph_of, interactions
from equisel.metastability.landscape import Landscape
from equisel.metastability.routes import Route, follow, greedy, pruned
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.budget import patience
from equisel.optimisation.optimum import optimum

_MOST_GOALS = 64
_MOST_PARTS = 200
_NO_STEPS = np.zeros((0, 2), np.int32)


class Barrier:
    """From the landscape's origin to any of its goals or, with none, to a better state.

    With `needs_route`, a search that finds none is followed by one for the optimum.

    Attributes
    ----------
    low : float
        In ticks.
    route : Route or None
        The lowest that was found.
    """

    def __init__(self, landscape: Landscape, needs_route: bool = True) -> None:
        self.low = 0.0
        self.route: Route | None = None
        self._land = landscape
        self._graph = interactions(landscape.game)
        if len(landscape.goals):
            self._reach_goals()
        else:
            self._reach_better(needs_route)
        if self._is_settled():
            self.low = self.high

    @property
    def high(self) -> float:
        return math.inf if self.route is None else self.route.height

    def _is_settled(self) -> bool:
        return self.low >= self.high - self._land.tolerance

    def _offer(self, route: Route | None) -> None:
        if route is not None and route.height < self.high:
            self.route = route

    def _reach_better(self, needs_route: bool) -> None:
        if self._graph is None:
            self._search_plainly(share=0.6)
        else:
            self._offer(self._search_locally(self._graph, share=0.6))
        if needs_route and self.route is None and not self._is_settled():
            self._head_for_optimum()
        if self.route is not None:
            self.route = pruned(self._land.position, self.route, -self._land.tolerance)

    def _reach_goals(self) -> None:
        self._complete(_NO_STEPS)
        if self._graph is not None and len(self._land.goals) <= _MOST_GOALS:
            graph = sum(map(self._links, self._land.goals), self._graph)
            if (route := self._search_locally(graph, share=0.7)) is not None:
                self._complete(route.steps)
        self._search_plainly(share=1.0)

    def _complete(self, steps: Ints) -> None:
        """Go on greedily to the nearest goals."""
        land = self._land
        follow(land.position, steps)
        distances = np.count_nonzero(land.goals != land.position.play.state, axis=1)
        for goal in land.goals[np.argsort(distances, kind="stable")[:4]]:
            self._offer(greedy(land.position, steps, goal, self._graph))

    def _parts(self, goal: Ints) -> list[Longs]:
        """The clusters of a state."""
        changed = np.flatnonzero(goal != self._land.origin)
        return [changed] if self._graph is None else connected_parts(self._graph, changed)

    def _links(self, goal: Ints) -> csr_array:
        """Edges that make the goal one cluster."""
        firsts = np.concatenate([part[:1] for part in self._parts(goal)])
        return graph_of(len(goal), firsts[:-1], firsts[1:])

    def _search_plainly(self, share: float) -> None:
        self.low, _, route = self._land.search(self.low, self.high, share)
        self._offer(route)

    def _search_locally(self, graph: csr_array, share: float) -> Route | None:
        """Raises `low`. Returns the lowest route found to a goal or to a better state."""
        land = self._land
        reserve = land.seconds * (1 - share)
        best = None
        high = self.high
        while self.low < high - land.tolerance and land.seconds > reserve:
            self.low, window, route = land.search(self.low, high, 1 - reserve / land.seconds, graph)
            if window is None:
                break
            route = route or land.search(self.low, high, 0.3, window=window).route
            if route is not None and route.height < high:
                best = route
                high = route.height
            pairs = np.reshape(np.meshgrid(window, window), (2, -1))
            graph = graph + graph_of(len(land.origin), *pairs)
        return best

    def _head_for_optimum(self) -> None:
        """Unless the origin is optimal, some cluster of the optimum is better than the origin."""
        land = self._land
        game = land.game
        start = game.states.decode([land.origin])[0]
        with patience(max(land.seconds, 1e-3)):
            best = optimum(game, "potential", start=start)
        if best.proved and best.value - game.potential(start) <= game.scale.value(land.tolerance):
            self.low = math.inf
            return
        goal = game.states.encode(best.state)
        windows = []
        for part in sorted(self._parts(goal), key=len)[:_MOST_PARTS]:
            partly = land.origin.copy()
            partly[part] = goal[part]
            route = greedy(land.position, _NO_STEPS, partly, self._graph)
            if route.energies.min() < -land.tolerance:
                self._offer(route.until_below(-land.tolerance))
                windows.append(part.astype(np.int32))
        for window in windows:
            self._offer(land.search(self.low, self.high, 0.5, window=window).route)
