"""Games in which each player picks a set of resources, and all depends on the resources' loads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.structure import Loads, Objective, Options, Structure, Tabulated
from equisel.markov.states import State
from equisel.numerics.arithmetic import two_sum
from equisel.numerics.arrays import Floats, Ints, Longs, rows_of
from equisel.numerics.record import Record
from equisel.numerics.ticks import Scale


class Routes(Record):
    """A route is a set of resources. Players with the same routes share them."""

    first_route: Longs
    """By player."""
    starts: Longs
    """By route."""
    resources: Ints
    table_starts: Longs
    """By resource: where its entry for no users is in the two tables. That entry is 0."""
    payoffs: Floats
    """What each of k users gets."""
    added: Floats
    """What the k-th user adds to the welfare."""

    def play(self, state: Ints, shape: Ints) -> "ResourcePlay":
        """Called in Python only."""
        count = len(self.table_starts)
        marks = np.full(count + 1, -1, dtype=np.int64)
        return ResourcePlay(state, shape, self, np.zeros(count, np.int64), marks, np.zeros((2, 2)))

    def loads(self, users: Longs) -> Longs:
        """By resource, from the users of each route. Called in Python only."""
        weights = np.repeat(users, np.diff(self.starts))
        return np.bincount(self.resources, weights, len(self.table_starts)).astype(np.int64)


class ResourcePlay(Play):
    routes: Routes
    places: Longs
    """By resource: where its present load is in the tables."""
    marks: Longs
    """By resource: a route that it lies on. Last of all, the route that is marked throughout."""
    totals: Floats
    """The welfare and the potential, each as a rounded sum and what rounding lost."""

    def payoff(self, mover: int, action: int) -> float:
        routes = self.routes
        own = routes.first_route[mover] + self.state[mover]
        if self.marks[-1] != own:
            self.marks[-1] = own
            for entry in range(routes.starts[own], routes.starts[own + 1]):
                self.marks[routes.resources[entry]] = own
        route = routes.first_route[mover] + action
        total = 0.0
        for entry in range(routes.starts[route], routes.starts[route + 1]):
            resource = routes.resources[entry]
            total += routes.payoffs[self.places[resource] + (self.marks[resource] != own)]
        return total

    def move(self, mover: int, action: int) -> None:
        self.load(mover, -1)
        self.state[mover] = action
        self.load(mover, 1)

    def interchangeable(self) -> Longs | None:
        return self.routes.first_route

    def load(self, player: int, change: int) -> None:
        """Put the player on its route, or take it off."""
        routes = self.routes
        route = routes.first_route[player] + self.state[player]
        for entry in range(routes.starts[route], routes.starts[route + 1]):
            resource = routes.resources[entry]
            fuller = self.places[resource] + (change > 0)
            self.places[resource] += change
            self.add(0, change * routes.added[fuller])
            self.add(1, change * routes.payoffs[fuller])

    def add(self, total: int, amount: float) -> None:
        """Keeps the rounding error, so that the totals do not drift however long the run."""
        self.totals[total, 0], lost = two_sum(self.totals[total, 0], amount)
        self.totals[total, 1] += lost

    def reset(self) -> None:
        for resource in range(len(self.places)):
            self.places[resource] = self.routes.table_starts[resource]
        for total in range(2):
            self.totals[total, 0] = self.totals[total, 1] = 0.0
        for player in range(len(self.state)):
            self.load(player, 1)

    def welfare(self) -> float:
        return self.totals[0, 0] + self.totals[0, 1]

    def potential(self) -> float:
        return self.totals[1, 0] + self.totals[1, 1]


@dataclass(frozen=True, eq=False, repr=False)
class ResourceGame(Game):
    resources: tuple[Any, ...]
    """Their names."""
    _routes: Routes
    _welfare_scale: Scale

    def play(self) -> Play:
        return self._routes.play(*self.blank())

    @property
    def welfare_scale(self) -> Scale:
        return self._welfare_scale

    def payoff_seconds(self) -> float:
        roads = len(self._routes.resources) / (len(self._routes.starts) - 1)
        return 5e-9 * (1 + roads)

    def structure(self, of: Objective) -> Structure:
        """Like players are one kind, and an option is a route."""
        routes = self._routes
        kinds = np.unique(routes.first_route, return_inverse=True)[1]
        steps = routes.added if of == "welfare" else routes.payoffs
        ends = np.append(routes.table_starts, len(steps))
        lengths = np.diff(ends)
        totals = np.empty(len(steps))
        for length in np.unique(lengths):
            rows = routes.table_starts[lengths == length, np.newaxis] + np.arange(length)
            totals[rows] = steps[rows].cumsum(axis=1, dtype=np.longdouble)
        worth = Tabulated(ends, totals)
        uses = rows_of(routes.starts).astype(np.int64), routes.resources.astype(np.int64)
        return Structure(Options.of(self.states, kinds), loads=Loads(*uses, worth))

    def loads(self, profile: State) -> dict[Any, int]:
        """The number of users of each resource."""
        routes = self._routes
        taken = routes.first_route + self.states.encode(profile)
        loads = routes.loads(np.bincount(taken, minlength=len(routes.starts) - 1))
        return dict(zip(self.resources, loads.tolist(), strict=True))
