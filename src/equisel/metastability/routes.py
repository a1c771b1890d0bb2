"""Sequences of moves from the origin: checking one, shortening one, and making one greedily."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from equisel.metastability.heap import Heap, new_heap
from equisel.metastability.interactions import neighbour_lists
from equisel.metastability.position import Position
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, scalar_kernel

_LONGEST_PRUNED = 200


class Route(NamedTuple):
    steps: Ints
    """Each row is a player and the action that it takes."""
    energies: Floats
    """At the origin and after each step; infinite from a step that is not allowed."""

    @property
    def height(self) -> float:
        return float(self.energies.max())

    def until_below(self, energy: float) -> "Route":
        """Up to the first state below `energy`, which it must have."""
        end = int(np.argmax(self.energies < energy))
        return Route(self.steps[:end], self.energies[: end + 1])


def follow(position: Position, steps: Ints) -> Route:
    """Leaves the position at the route's end."""
    steps = np.ascontiguousarray(steps, np.int32).reshape(-1, 2)
    energies = np.zeros(len(steps) + 1)
    _follow(position, steps, energies)
    return Route(steps, energies)


def pruned(position: Position, route: Route, better: float) -> Route:
    """A route to an energy below `better`, less each player whom it can do without."""
    if len(route.steps) > _LONGEST_PRUNED:
        return route
    for player in np.unique(route.steps[:, 0]):
        shorter = follow(position, route.steps[route.steps[:, 0] != player])
        if shorter.energies.min() < better and shorter.until_below(better).height <= route.height:
            return pruned(position, shorter.until_below(better), better)
    return route


def greedy(position: Position, first: Ints, goal: Ints, graph: csr_array | None) -> Route:
    """The steps `first`, and then each player straight to its action in `goal`, cheapest first."""
    follow(position, first)
    waiting = np.flatnonzero(position.play.state != goal)
    starts, others = neighbour_lists(graph)
    others = waiting.astype(np.int32) if graph is None else others
    order = np.empty(len(waiting), np.int32)
    queue = new_heap(len(waiting) + len(others))
    _order_greedily(position, goal, starts, others, queue, order)
    return follow(position, np.concatenate([first, np.column_stack([order, goal[order]])]))


@inlined
def _rise(position: Position, player: int, action: int) -> float:
    play = position.play
    for option in range(play.choices(player)):
        if play.choice(player, option) == action:
            return play.payoff(player, position.action(player)) - play.payoff(player, action)
    return math.inf


@scalar_kernel
def _follow(position: Position, steps: Ints, energies: Floats) -> None:
    while position.size[0] > 0:
        position.undo(as_int(position.changed[0]))
    for step in range(len(steps)):
        player = as_int(steps[step, 0])
        action = as_int(steps[step, 1])
        energies[step + 1] = energies[step] + _rise(position, player, action)
        position.move(player, action)


@scalar_kernel
def _order_greedily(
    position: Position, goal: Ints, starts: Longs, others: Ints, queue: Heap, order: Ints
) -> None:
    """A move matters to the mover's row of `others` or, with no `starts`, to all of them."""
    for player in range(len(goal)):
        if position.action(player) != goal[player]:
            queue.push(_rise(position, player, as_int(goal[player])), player)
    done = 0
    while done < len(order):
        rise, player = queue.pop()
        action = as_int(goal[player])
        if position.action(player) == action:
            continue
        if rise < _rise(position, player, action):
            queue.push(_rise(position, player, action), player)
            continue
        position.move(player, action)
        order[done] = player
        done += 1
        if len(starts) == 0:
            queue.size[0] = 0
        first, end = (starts[player], starts[player + 1]) if len(starts) else (0, len(others))
        for edge in range(first, end):
            other = as_int(others[edge])
            if position.action(other) != goal[other]:
                queue.push(_rise(position, other, as_int(goal[other])), other)
